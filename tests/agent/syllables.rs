//! Programs that count the letters of an Indic syllable get the screen that they mean.

use oriel_test_support::{Instance, json, require};

use crate::{run, submit, with_shell};

/// Words whose syllables have two, three and four letters with a column each.
const WORDS: &str = "का क्षि स्त्री";

fn press(oriel: &Instance, session: &str, keys: &[&str]) {
    oriel.call("send_input", json!({ "session": session, "keys": keys, "timeout_ms": 0 }));
}

#[test]
fn a_shell_edits_a_line_of_them() {
    edit_in_shells(WORDS);
}

#[test]
fn a_shell_edits_a_line_of_emoji_with_several_parts() {
    edit_in_shells("👍🏽 👨‍👩‍👧 ❤\u{fe0f} 🇮🇳 end");
}

fn edit_in_shells(words: &str) {
    for shell in ["bash", "zsh", "fish"].into_iter().filter(|shell| require(shell)) {
        let (oriel, session) = with_shell(shell);
        if shell == "zsh" {
            run(&oriel, &session, "bindkey -e; setopt combining_chars");
        }
        oriel.wait_for_status(&session, "idle");
        oriel.call("send_input", json!({ "session": session, "paste": words }));
        oriel.wait_for_text(&session, words);
        press(&oriel, &session, &["ctrl+a", "<", "ctrl+e", ">"]);
        oriel.wait_for_text(&session, &format!(" <{words}>"));
    }
}

#[test]
fn vim_changes_the_text_after_them() {
    if !require("vim") {
        return;
    }
    let oriel = Instance::open();
    let file = oriel.write("words", format!("{WORDS} end\n"));
    let session = oriel.spawn(&["vim", "-u", "NONE", "-N", file.to_str().unwrap()]);
    oriel.wait_for_text(&session, "end");
    press(&oriel, &session, &["$", "r", "D"]);
    oriel.wait_for_text(&session, &format!("{WORDS} enD\n"));
}

#[test]
fn tmux_changes_the_text_after_them() {
    if !require("tmux") {
        return;
    }
    let (oriel, session) = with_shell("bash");
    let script =
        format!(r"stty -echo; printf '{WORDS} end'; read line; printf '\033[14GE'; read line");
    oriel.write("script", script);
    submit(&oriel, &session, "tmux -S ~/socket new 'sh ~/script' \\; set destroy-unattached");
    oriel.wait_for_text(&session, " end");
    press(&oriel, &session, &["enter"]);
    oriel.wait_for_text(&session, &format!("{WORDS} eEd\n"));
}
