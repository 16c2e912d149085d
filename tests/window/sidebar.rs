//! The sidebar, and the window without a bar.

use oriel_test_support::{json, wait_until};

use crate::desktop::{BLOCKED, DARK, Desktop, id, report};

const OPEN: &str = "window = { sidebar = true, size = '60x30' }";
const WIDTH: usize = 36 * 9;
/// Where the list starts, and the heights of a heading and of a row with no message.
const LIST_TOP: u32 = 44;
const HEADING: u32 = 30;
const ROW: u32 = 50;

/// Starts a shell in a new repository with this branch.
fn shell_in(desktop: &Desktop, repository: &str, branch: &str) -> String {
    for folder in ["objects", "refs"] {
        desktop.oriel.write(&format!("{repository}/.git/{folder}/none"), "");
    }
    desktop.oriel.write(&format!("{repository}/.git/HEAD"), format!("ref: refs/heads/{branch}\n"));
    let cwd = desktop.oriel.home().join(repository);
    let session = id(&desktop.oriel.call("spawn_session", json!({ "cwd": cwd })));
    wait_until("its branch", || desktop.sessions().iter().any(|listed| listed["branch"] == branch));
    session
}

#[test]
fn one_key_opens_it_in_place_of_the_bar_and_it_comes_back_with_the_window() {
    let Some(desktop) = Desktop::new("") else { return };
    let (window, session) = desktop.shell();
    desktop.keys("ctrl+shift+b");
    desktop.wait_for_size(&session, |cols, rows| (cols, rows) == (64, 31));
    desktop.keys("x Escape y");
    desktop.oriel.wait_for_text(&session, "$ y");
    drop(window);
    desktop.visible(0);

    let _window = desktop.launch(&mut desktop.command());
    desktop.keys("ctrl+shift+t");
    let second = desktop.focus_leaves(&session);
    desktop.wait_for_size(&second, |cols, _| cols == 64);
    desktop.keys("ctrl+shift+b ctrl+shift+b");
    desktop.wait_for_size(&second, |cols, rows| (cols, rows) == (100, 30));
}

#[test]
fn sessions_are_grouped_by_repository_and_reached_by_key_filter_and_mouse() {
    let Some(desktop) = Desktop::new(OPEN) else { return };
    let web = shell_in(&desktop, "web", "dark-mode");
    let api = shell_in(&desktop, "api", "rate-limits");
    let (_window, own) = desktop.shell();

    // The order is api, web, and then the window's own shell, which is in no repository.
    desktop.keys("ctrl+shift+b Up Return");
    desktop.wait_for_focus(&web);
    desktop.keys("ctrl+shift+b");
    desktop.type_text("LIMITS api\n");
    desktop.wait_for_focus(&api);
    desktop.click((150, LIST_TOP + 3 * HEADING + 2 * ROW + ROW / 2), 1, 1);
    desktop.wait_for_focus(&own);

    // With the first group folded, the second one's row moves up.
    desktop.click((150, LIST_TOP + HEADING / 2), 1, 1);
    desktop.click((150, LIST_TOP + 2 * HEADING + ROW / 2), 1, 1);
    desktop.wait_for_focus(&web);
}

#[test]
fn a_row_is_dragged_out_of_another_window_into_a_split() {
    let Some(desktop) = Desktop::new(OPEN) else { return };
    let (mut other, wanted) = desktop.shell();
    let _window = desktop.launch(desktop.command().args(["--cwd", "."]));
    let own = desktop.focus_leaves(&wanted);
    desktop.catch_up(&own);
    desktop.drag((150, LIST_TOP + HEADING + ROW + ROW / 2), (600, 590));
    assert_eq!(other.process.finish(), 0);
    desktop.wait_for_focus(&wanted);
    desktop.wait_for_size(&own, |cols, rows| cols == 60 && rows < 15);
}

#[test]
fn a_session_that_waits_stays_in_sight_however_long_the_list() {
    let Some(desktop) = Desktop::new(OPEN) else { return };
    for _ in 0..24 {
        desktop.oriel.spawn(&["cat"]);
    }
    let script = format!("{}; read", report("blocked:kind=permission"));
    let waiting = desktop.oriel.spawn(&["bash", "-c", &script]);
    desktop.oriel.wait_for_status(&waiting, "awaiting_input");
    let (_window, _) = desktop.shell();
    let first_row = LIST_TOP + HEADING..LIST_TOP + HEADING + ROW;
    wait_until("its mark in the first row", || {
        desktop.picture().has_mark(BLOCKED, 0..WIDTH / 8, first_row.clone())
    });
    desktop.click((150, 400), 5, 10);
    desktop.click((150, first_row.start + 10), 1, 1);
    desktop.wait_for_focus(&waiting);
}

#[test]
fn it_lets_an_idle_window_sleep() {
    let Some(desktop) = Desktop::new(OPEN) else { return };
    let (window, _) = desktop.shell();
    desktop.oriel.spawn(&["bash", "-c", &format!("{}; read", report("working"))]);
    wait_until("the window to sleep", || desktop.sleeps_undisturbed(&window));
}

#[test]
fn one_tab_needs_no_bar_and_no_program_can_cover_the_access_light() {
    let Some(desktop) = Desktop::new("window.hide_bar_for_one_tab = true") else { return };
    let (window, session) = desktop.script("printf 'ready\\033]11;#f0707a\\a'; read");
    assert!(desktop.xdotool(&format!("getwindowgeometry {}", window.id)).contains("916x616"));
    desktop.wait_for_pixel((400, 300), 0xf0707a);
    let light = (909, 7);
    wait_until("the light and its ring", || {
        let picture = desktop.picture();
        picture.pixel(light) == 0xf0707a && picture.pixel((909, 2)) == DARK
    });
    desktop.keys("ctrl+shift+t alt+1");
    desktop.wait_for_size(&session, |_, rows| rows == 28);
    desktop.keys("alt+2 ctrl+shift+w");
    desktop.wait_for_size(&session, |_, rows| rows == 30);

    desktop.click(light, 1, 1);
    desktop.type_text("off\n");
    wait_until("no access", || desktop.oriel.run(&["access"]).success().contains("observe=off"));
}

#[test]
fn its_rows_show_whether_or_not_the_first_program_writes_any_text() {
    for first in ["true", "echo ready"] {
        let Some(desktop) = Desktop::new(OPEN) else { return };
        let script = format!("{first}; {}; read", report("blocked"));
        let _window = desktop.launch(desktop.command().args(["-e", "bash", "-c", &script]));
        desktop.wait_for_color(BLOCKED, true);
    }
}
