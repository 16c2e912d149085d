//! Tabs, splits and windows.

use oriel_test_support::{is_alive, json, wait_for, wait_until};

use crate::desktop::{Desktop, id};

#[test]
fn tabs_splits_and_windows_open_in_the_current_directory() {
    let Some(desktop) = Desktop::new("") else { return };
    let project = desktop.oriel.write("my project/file", "").with_file_name("");
    let (_window, first) = desktop.shell();
    desktop.type_text("cd my*; echo in$?\n");
    desktop.oriel.wait_for_text(&first, "in0\n$");
    desktop.keys("ctrl+shift+t ctrl+shift+d ctrl+shift+n");
    desktop.visible(3);
    let sessions = desktop.sessions();
    assert_eq!(sessions.len(), 4);
    for session in sessions {
        assert_eq!(std::path::Path::new(session["cwd"].as_str().unwrap()), project);
    }
}

#[test]
fn as_on_macos_windows_share_a_process_and_close_one_by_one() {
    let Some(desktop) = Desktop::new("") else { return };
    let mut window = desktop.launch(desktop.command().env("ORIEL_TEST_ONE_PROCESS", "1"));
    let first = desktop.focused();
    desktop.keys("ctrl+shift+n");
    let second = desktop.focus_leaves(&first);
    desktop.visible(2);
    let search =
        format!("search --all --onlyvisible --pid {} --class ^oriel$", window.process.id());
    wait_until("two windows of one process", || desktop.xdotool(&search).lines().count() == 2);
    desktop.type_text("echo in$((1 + 1))\n");
    desktop.oriel.wait_for_text(&second, "in2");
    assert!(!desktop.oriel.screen(&first).contains("echo"));

    // The first window goes, and the second carries on without it.
    desktop.oriel.call("close_session", json!({ "session": first, "force": true }));
    wait_until("one window", || desktop.xdotool(&search).lines().count() == 1);
    wait_until("the host to see one", || {
        desktop.oriel.run(&["host", "status", "--json"]).json()["viewers"] == 1
    });
    desktop.type_text("exit\n");
    assert_eq!(window.process.finish(), 0);
}

#[test]
fn keys_follow_the_focus_however_fast_they_come() {
    let Some(desktop) = Desktop::new("shell = 'cat'") else { return };
    let _window = desktop.launch(&mut desktop.command());
    desktop.keys(
        "a ctrl+shift+d b ctrl+shift+e c ctrl+shift+t d alt+1 e ctrl+shift+Up f ctrl+shift+Left g ctrl+Tab h",
    );
    let sessions =
        wait_for("four sessions", || Some(desktop.sessions()).filter(|all| all.len() == 4));
    for (session, text) in sessions.iter().zip(["ag", "bf", "ce", "dh"]) {
        assert_eq!(desktop.oriel.wait_for_text(&id(session), text), text);
    }
}

#[test]
fn splits_resize_by_key_and_mouse_and_zoom() {
    let Some(desktop) = Desktop::new("") else { return };
    let (_window, left) = desktop.shell();
    desktop.keys("ctrl+shift+d");
    desktop.wait_for_size(&left, |cols, _| cols == 49);
    desktop.keys("ctrl+alt+shift+Left");
    desktop.wait_for_size(&left, |cols, _| cols == 47);
    desktop.drag((440, 300), (8 + 20 * 9 + 8, 300));
    desktop.wait_for_size(&left, |cols, _| cols == 20);

    desktop.click((50, 300), 1, 1);
    desktop.keys("ctrl+shift+Return");
    desktop.wait_for_size(&left, |cols, _| cols == 100);
    assert_eq!(id(&desktop.visible(1)[0]), left);
    desktop.keys("ctrl+shift+Return");
    desktop.visible(2);
}

#[test]
fn tabs_are_clicked_dragged_and_closed_with_the_mouse() {
    let Some(desktop) = Desktop::new("") else { return };
    let (_window, first) = desktop.shell();
    desktop.click((250, 18), 1, 1);
    let second = wait_for("a new tab", || Some(desktop.focused()).filter(|id| *id != first));
    desktop.catch_up(&second);
    desktop.drag((100, 18), (330, 18));
    wait_until("the first tab", || desktop.has_focus(&first));
    desktop.keys("alt+1");
    wait_until("the second tab, now first", || desktop.has_focus(&second));
    desktop.click((330, 18), 2, 1);
    wait_until("the first shell to end", || desktop.sessions().iter().map(id).eq([second.clone()]));
}

#[test]
fn closing_a_pane_asks_first_if_a_job_runs() {
    let Some(desktop) = Desktop::new("") else { return };
    let (mut window, session) = desktop.shell();
    desktop.type_text("sh -c 'echo pid $$ of $((1 + 1)); exec cat'\n");
    let screen = desktop.oriel.wait_for_text(&session, "of 2");
    let job = screen.lines().last().unwrap().split(' ').nth(1).unwrap().parse().unwrap();

    desktop.keys("ctrl+shift+w Escape o k");
    desktop.oriel.wait_for_text(&session, "of 2\nok");
    desktop.keys("ctrl+shift+w Return");
    assert_eq!(window.process.finish(), 0);
    wait_until("the job to end", || !is_alive(job));
}

#[test]
fn the_palette_starts_a_profile_and_brings_back_a_hidden_pane() {
    let Some(desktop) = Desktop::new("[profiles.echoer]\ncommand = ['cat']") else { return };
    let (_window, shell) = desktop.shell();
    desktop.keys("ctrl+shift+p");
    desktop.type_text("echoer\nhi");
    let cat = wait_for("the profile", || desktop.sessions().get(1).map(id));
    desktop.oriel.wait_for_text(&cat, "hi");

    desktop.keys("ctrl+shift+p");
    desktop.type_text("hide pane\n");
    wait_until("the shell", || desktop.has_focus(&shell));
    desktop.keys("ctrl+shift+p");
    desktop.type_text(&format!("{cat} no window\n again"));
    desktop.oriel.wait_for_text(&cat, "hi again");
}
