//! What the window asks before something is lost or shared.

use oriel_test_support::{json, require, wait_for, wait_until};

use crate::desktop::{Desktop, cell, id};

const HISTORY: &str = "echo secret; seq 40; printf ready; read; echo later; seq 40; echo end; read";

#[test]
fn clearing_the_history_asks_first() {
    let Some(desktop) = Desktop::new("") else { return };
    let (_window, session) = desktop.script(HISTORY);
    let history =
        || desktop.oriel.call("read_scrollback", json!({ "session": session })).to_string();
    desktop.keys("ctrl+shift+k Escape ctrl+shift+k Left Return Return");
    desktop.oriel.wait_for_text(&session, "end");
    assert!(history().contains("secret"));
    desktop.keys("ctrl+shift+k Return");
    wait_until("the history to go", || !history().contains("secret"));
}

#[test]
fn a_pane_shared_from_now_on_keeps_its_history_from_every_tool_and_host() {
    let Some(desktop) = Desktop::new("") else { return };
    let (_window, session) = desktop.script(HISTORY);
    desktop.oriel.run(&["access", "observe=shared", "act=shared"]).success();
    desktop.keys("ctrl+shift+s Escape ctrl+shift+s Return");
    desktop.visible(1);
    desktop.keys("Return");
    desktop.oriel.wait_for_text(&session, "end");
    let history = || {
        let from_start = json!({ "session": session, "from_line": 0 });
        desktop.oriel.call("read_scrollback", from_start).to_string()
    };
    for _ in 0..2 {
        assert!(history().contains("later") && !history().contains("secret"));
        let wait = json!({ "session": session, "pattern": "sec.et", "since": 0, "timeout_ms": 0 });
        assert!(!desktop.oriel.call("wait_for", wait).to_string().contains("secret"));
        desktop.oriel.kill_host();
    }

    desktop.wait_for_focus(&session);
    desktop.keys("shift+Home");
    let capture = json!({ "session": session, "mode": "live" });
    wait_until("a picture of that history to be refused", || {
        format!("{:?}", desktop.oriel.try_call("capture_screen", capture.clone()))
            .contains("not shared")
    });

    desktop.keys("ctrl+shift+s");
    desktop.visible(0);
    desktop.keys("ctrl+shift+s Left Return");
    desktop.visible(1);
    wait_until("the whole history", || history().contains("secret"));
}

#[test]
fn a_helper_of_the_start_up_files_is_no_job() {
    for (shell, file) in [("bash", ".bashrc"), ("zsh", ".zshrc")] {
        let desktop = Desktop::new(&format!("shell = '{shell}'"));
        let Some(desktop) = desktop.filter(|_| require(shell)) else { return };
        desktop.oriel.write(file, "PS1='$ '; (sleep 600 &); sh -c 'while sleep 1; do :; done' &\n");
        let (mut window, first) = desktop.shell();
        desktop.type_text("sleep 500 & echo started$?\n");
        desktop.oriel.wait_for_text(&first, "started0");
        desktop.keys("ctrl+shift+t");
        let second = wait_for("a second shell", || desktop.sessions().get(1).map(id));
        desktop.oriel.wait_for_text(&second, "$");
        desktop.type_text("echo ran$?\n");
        desktop.oriel.wait_for_text(&second, "ran0");
        desktop.oriel.wait_for_status(&second, "idle");

        desktop.keys("ctrl+shift+w");
        desktop.wait_for_focus(&first);
        desktop.keys("ctrl+shift+w");
        wait_until("the question", || {
            desktop.picture().pixel(cell(20, 50)) != crate::desktop::DARK
        });
        desktop.keys("Return");
        assert_eq!(window.process.finish(), 0);
    }
}
