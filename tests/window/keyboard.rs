//! Typing, layouts, pasting, and what keys do with history.

use oriel_test_support::{json, require, run, wait_until};

use crate::desktop::{Desktop, SHOW_BYTES};

/// The accent of the default theme, which a dialog's button has, and its colour for a match.
const BUTTON: u32 = 0x6eaaf5;
const MATCH: u32 = 0xe8c272;

#[test]
fn what_is_typed_into_the_window_is_read_through_mcp() {
    let Some(desktop) = Desktop::new("") else { return };
    let (_window, session) = desktop.shell();
    desktop.type_text("echo \"Hello, $((6 * 7))!\"\n");
    let mut mcp = desktop.oriel.mcp();
    wait_until("the output", || {
        mcp.call("read_screen", json!({ "session": session })).text.contains("Hello, 42!")
    });
}

#[test]
fn keys_are_encoded_as_xterm_does() {
    let Some(desktop) = Desktop::new("") else { return };
    let (_window, session) = desktop.script(SHOW_BYTES);
    desktop.keys(
        "Up ctrl+Right shift+Tab F5 alt+b ctrl+c ctrl+space BackSpace Escape KP_Enter Delete A",
    );
    desktop.oriel.wait_for_text(&session, "^[[A^[[1;5C^[[Z^[[15~^[b^C^@^?^[^M^[[3~A");
}

#[test]
fn shift_enter_is_told_from_enter_when_a_program_asks() {
    let Some(desktop) = Desktop::new("") else { return };
    let (_window, session) = desktop.script(&format!("printf '\\033[>1u'; {SHOW_BYTES}"));
    desktop.keys("shift+Return Return");
    desktop.oriel.wait_for_text(&session, "^[[13;2u^M");
}

#[test]
fn a_bound_key_leaks_no_release() {
    let Some(desktop) = Desktop::new("") else { return };
    let (_window, session) = desktop.script(&format!("printf '\\033[>3u'; {SHOW_BYTES}"));
    desktop.keys("ctrl+shift+c a");
    assert_eq!(desktop.oriel.wait_for_text(&session, ":3u"), "ready\na^[[97;1:3u");
}

#[test]
fn dead_keys_altgr_and_other_scripts_type() {
    let Some(desktop) = Desktop::new("").filter(|_| require("setxkbmap")) else { return };
    desktop.keys("shift");
    run(desktop.program("setxkbmap").arg("de")).success();
    let (_window, session) = desktop.script("echo ready; exec cat");
    // By key code: ´ e, ö, y where US has z, and AltGr+q.
    desktop.keys("21 26 47 52");
    desktop.xdotool("keydown 108 key 24 keyup 108");
    desktop.oriel.wait_for_text(&session, "éöy@");

    run(desktop.program("setxkbmap").arg("ru")).success();
    desktop.keys("54");
    desktop.xdotool("keydown 37 keydown 50 key 28 keyup 50 keyup 37");
    desktop.oriel.wait_for_text(&session, "@с");
    wait_until("Ctrl+Shift+T to open a tab", || desktop.sessions().len() == 2);
}

#[test]
fn a_dead_key_with_ctrl_is_a_shortcut_and_leaves_no_accent() {
    let Some(desktop) = Desktop::new("").filter(|_| require("setxkbmap")) else { return };
    desktop.keys("shift");
    run(desktop.program("setxkbmap").arg("fr")).success();
    let (_window, session) = desktop.script(SHOW_BYTES);
    check_french_dead_key(&desktop, &session);
}

/// `session` has printed `ready`, and shows what is typed.
pub fn check_french_dead_key(desktop: &Desktop, session: &str) {
    desktop.keys("ctrl+shift+d");
    desktop.focus_leaves(session);
    // By key code: ^ is where US has [, so with Ctrl and Shift it goes to the previous pane.
    desktop.xdotool("keydown 37 keydown 50 key 34 keyup 50 keyup 37");
    desktop.wait_for_focus(session);
    desktop.keys("26");
    desktop.oriel.wait_for_text(session, "ready\ne");
}

#[test]
fn a_bracketed_paste_arrives_whole_and_before_the_next_key() {
    let Some(desktop) = Desktop::new("") else { return };
    let (_window, session) = desktop.script(&format!("printf '\\033[?2004h'; {SHOW_BYTES}"));
    let _owner = desktop.set_clipboard("one\ntwo");
    desktop.keys("ctrl+shift+v x");
    let screen = desktop.oriel.wait_for_text(&session, "^[[201~x");
    assert!(screen.contains("^[[200~one"), "{screen}");
}

#[test]
fn an_unbracketed_paste_of_lines_waits_for_consent() {
    let Some(desktop) = Desktop::new("") else { return };
    let (_window, session) = desktop.script(SHOW_BYTES);
    let _owner = desktop.set_clipboard("one\ntwo");
    desktop.keys("ctrl+shift+v");
    desktop.wait_for_color(BUTTON, true);
    desktop.keys("Escape 1 ctrl+shift+v Return 2");
    assert_eq!(desktop.oriel.wait_for_text(&session, "2"), "ready\n1one^Mtwo2");
}

#[test]
fn a_program_can_set_the_clipboard() {
    let Some(desktop) = Desktop::new("") else { return };
    let _window = desktop.script("echo ready; read; printf '\\033]52;c;aGVsbG8=\\a'; read");
    desktop.keys("Return");
    desktop.wait_for_board("clipboard", "hello");
}

#[test]
fn search_finds_and_highlights_text_deep_in_history() {
    let Some(desktop) = Desktop::new("") else { return };
    let _window = desktop
        .script("echo 'a Needle(1)'; seq 5000; echo 'NEEDLE(2)'; seq 5000; echo ready; read");
    desktop.keys("ctrl+shift+f");
    desktop.type_text("needle(");
    desktop.wait_for_color(MATCH, true);
    desktop.keys("Return Escape ctrl+shift+c");
    desktop.wait_for_board("clipboard", "Needle(");
}

#[test]
fn prompts_can_be_jumped_to_and_the_last_output_copied() {
    let Some(desktop) = Desktop::new("") else { return };
    let (_window, session) = desktop.shell();
    desktop.type_text("seq 100; echo end$?\n");
    desktop.oriel.wait_for_text(&session, "end0\n$");
    desktop.keys("ctrl+shift+g");
    let numbers: String = (1..=100).map(|number| format!("{number}\n")).collect();
    wait_until("the output", || desktop.board("clipboard").trim_end() == format!("{numbers}end0"));

    desktop.keys("ctrl+shift+z");
    desktop.catch_up(&session);
    desktop.click(crate::desktop::cell(0, 3), 1, 3);
    desktop.wait_for_board("primary", "$ seq 100; echo end$?");
}

#[test]
fn clearing_history_also_clears_the_recording() {
    let Some(desktop) = Desktop::new("") else { return };
    let (_window, session) = desktop.script("echo hunter2; seq 500; echo ready; read");
    let exported = || {
        let export = desktop.oriel.call("export_replay", json!({ "session": session }));
        std::fs::read_to_string(export["path"].as_str().unwrap()).unwrap()
    };
    assert!(exported().contains("hunter2"));
    desktop.keys("ctrl+shift+k Return");
    wait_until("the recording to forget", || !exported().contains("hunter2"));
    let found =
        desktop.oriel.call("read_scrollback", json!({ "session": session, "pattern": "hunter2" }));
    assert_eq!(found["lines"], json!([]));
}

#[test]
fn hints_open_and_copy_without_a_shell() {
    let Some(desktop) = Desktop::new("") else { return };
    let opened = desktop.spy("xdg-open");
    let _window = desktop.script("echo 'https://a.example/$(id);x' ready 4f2a9c1; read");
    desktop.keys("ctrl+shift+y a ctrl+shift+o a");
    desktop.wait_for_board("clipboard", "4f2a9c1");
    wait_until("the opener", || {
        std::fs::read_to_string(&opened).unwrap() == "[https://a.example/$(id);x]\n"
    });
}
