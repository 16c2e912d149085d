//! Going to a session wherever it is, and the marks of what happened there unseen.

use oriel_test_support::{Running, json, run, wait_until};

use crate::desktop::{Desktop, FAILED, FINISHED, id, report};

#[test]
fn the_session_list_finds_a_tab_by_name_and_raises_its_window() {
    let Some(desktop) = Desktop::new("") else { return };
    let first = desktop.launch(desktop.command().args(["-T", "zebra"]));
    let wanted = desktop.focused();
    desktop.keys("ctrl+shift+t");
    desktop.focus_leaves(&wanted);
    let _second = desktop.launch(desktop.command().args(["--cwd", "."]));
    desktop.visible(2);

    desktop.keys("ctrl+shift+space");
    desktop.type_text("zebra\n");
    desktop.wait_for_focus(&wanted);
    assert_eq!(desktop.xdotool("getwindowfocus -f").trim(), first.id);
    desktop.visible(2);
}

#[test]
fn a_session_is_opened_by_name_in_its_window_or_in_a_new_one() {
    let Some(desktop) = Desktop::new("") else { return };
    let windowless = id(&desktop.oriel.call("spawn_session", json!({ "name": "api" })));
    let window = desktop.launch(desktop.command().args(["--session", "api"]));
    desktop.wait_for_focus(&windowless);
    desktop.keys("ctrl+shift+t");
    desktop.focus_leaves(&windowless);

    assert_eq!(run(desktop.command().args(["--session", &windowless])).code, 0);
    assert_eq!(id(&desktop.visible(1)[0]), windowless);
    desktop.keys("alt+2");
    desktop.focus_leaves(&windowless);
    drop(window);
    desktop.visible(0);

    let _window = Running::start(desktop.command().args(["--session", "api"]));
    desktop.wait_for_focus(&windowless);
    desktop.keys("alt+2");
    desktop.focus_leaves(&windowless);
    run(desktop.command().args(["--session", "nobody"])).assert_fails(1, "nobody");
}

#[test]
fn unseen_marks_tell_failure_from_success_and_outlast_the_window_and_the_host() {
    let Some(desktop) = Desktop::new("window = { sidebar = true, size = '60x30' }") else { return };
    let (window, _) = desktop.shell();
    let end_turn = |state: &str| {
        let script = format!("{}; read; {}; read", report("working"), report(state));
        let agent = desktop.oriel.spawn(&["bash", "-c", &script]);
        desktop.oriel.wait_for_status(&agent, "running");
        let enter = json!({ "session": agent, "submit": true, "timeout_ms": 0 });
        desktop.oriel.call("send_input", enter);
        desktop.oriel.wait_for_status(&agent, "idle");
    };
    // In the sidebar, the marks are in a column of their own.
    let is_marked = |color| desktop.picture().has_mark(color, 0..30, 0..500);
    end_turn("error");
    wait_until("the mark of a failure", || is_marked(FAILED));
    assert!(!is_marked(FINISHED));
    end_turn("done");
    wait_until("the mark of a success", || is_marked(FINISHED));

    drop(window);
    desktop.visible(0);
    desktop.oriel.run(&["host", "restart"]).success();
    let _window = desktop.launch(&mut desktop.command());
    wait_until("both marks again", || is_marked(FAILED) && is_marked(FINISHED));
    desktop.keys("alt+3");
    wait_until("the mark that was seen to go", || !is_marked(FINISHED));
}
