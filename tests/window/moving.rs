//! Moving, swapping, breaking out and joining panes.

use oriel_test_support::{Value, json, wait_for, wait_until};

use crate::desktop::{BAR, Desktop, Window};

/// Waits until the stored windows look like `wanted`: `|` between windows, `,` between tabs, and
/// brackets around the halves of a split, round ones if those are one above the other.
#[track_caller]
fn wait_for_layout(desktop: &Desktop, wanted: &str) {
    fn node(tree: &Value) -> String {
        let halves = &tree["split"]["children"];
        match (tree["pane"].as_str(), tree["split"]["axis"].as_str()) {
            (Some(session), _) => session.into(),
            (_, Some("vertical")) => format!("({} {})", node(&halves[0]), node(&halves[1])),
            _ => format!("[{} {}]", node(&halves[0]), node(&halves[1])),
        }
    }
    let each = |list: &Value, between, item: &dyn Fn(&Value) -> String| {
        Vec::from_iter(list.as_array().into_iter().flatten().map(item)).join(between)
    };
    let mut last = String::new();
    wait_until(wanted, || {
        let text = std::fs::read_to_string(desktop.oriel.oriel_home().join("state/layout.json"));
        let stored: Value = text.ok().and_then(|text| text.parse().ok()).unwrap_or_default();
        let tabs = |window: &Value| each(&window["layout"]["tabs"], ",", &|tab| node(&tab["root"]));
        let now = each(&stored["windows"], "|", &tabs);
        if std::mem::replace(&mut last, now.clone()) != now {
            println!("the layout is {now}");
        }
        now == wanted
    });
}

/// A window whose one tab has s1 on the left and s2 on the right.
fn split_window(desktop: &Desktop) -> Window {
    let (window, _) = desktop.shell();
    desktop.keys("ctrl+shift+d");
    desktop.wait_for_focus("s2");
    desktop.catch_up("s2");
    window
}

/// Waits until another window than this one has the keyboard, and gives its id.
fn next_focused_window(desktop: &Desktop, before: &str) -> String {
    wait_for("another window to have the keyboard", || {
        Some(desktop.xdotool("getwindowfocus -f").trim().to_owned()).filter(|id| id != before)
    })
}

#[test]
fn keys_swap_break_out_and_join_panes_across_tabs_and_windows() {
    let Some(desktop) = Desktop::new("") else { return };
    let first = split_window(&desktop);
    desktop.keys("ctrl+alt+shift+h");
    wait_for_layout(&desktop, "[s2 s1]");
    desktop.keys("ctrl+alt+shift+t");
    wait_for_layout(&desktop, "s1,s2");
    desktop.keys("ctrl+shift+m s 1 shift+Return");
    wait_for_layout(&desktop, "(s1 s2)");

    desktop.keys("ctrl+shift+t ctrl+alt+shift+s s 1 Return");
    wait_for_layout(&desktop, "(s3 s2),s1");
    desktop.keys("ctrl+alt+shift+n");
    wait_for_layout(&desktop, "(s3 s2)|s1");
    let second = next_focused_window(&desktop, &first.id);
    desktop.keys("ctrl+alt+shift+m s 3 Return");
    wait_for_layout(&desktop, "s2|[s1 s3]");

    // The keyboard follows a pane that is sent to another window.
    desktop.keys("ctrl+shift+m s 2 Return");
    wait_for_layout(&desktop, "[s2 s3]|s1");
    assert_eq!(next_focused_window(&desktop, &second), first.id);
    desktop.wait_for_size("s2", |cols, _| cols == 49);
    desktop.type_text("echo $((6 * 7))\n");
    desktop.oriel.wait_for_text("s3", "42");
}

#[test]
fn headers_and_tabs_are_dragged_to_swap_split_break_out_and_join() {
    let Some(desktop) = Desktop::new("") else { return };
    let _window = split_window(&desktop);
    let header = |x| (x, BAR + 12);
    let drag = |from, to, layout| {
        desktop.drag(from, to);
        wait_for_layout(&desktop, layout);
        desktop.catch_up(&desktop.focused());
    };
    drag(header(200), (690, 350), "[s2 s1]");
    drag(header(700), (230, 80), "(s1 s2)");
    drag(header(200), (450, 18), "s2,s1");
    drag((100, 18), (20, 350), "[s2 s1]");

    desktop.xdotool("mousemove 300 48 mousedown 1 mousemove 900 350");
    desktop.keys("Escape");
    desktop.xdotool("mouseup 1");
    desktop.keys("ctrl+shift+t");
    wait_for_layout(&desktop, "[s2 s1],s3");
}

#[test]
fn a_pane_that_is_dragged_outside_joins_the_window_there_or_gets_its_own() {
    let Some(desktop) = Desktop::new("window.size = '50x12'") else { return };
    let first = split_window(&desktop);
    desktop.drag((350, BAR + 12), (900, 100));
    wait_for_layout(&desktop, "s1|s2");
    let second = next_focused_window(&desktop, &first.id);
    desktop.wait_for_size("s2", |cols, _| cols == 50);
    desktop.catch_up("s2");
    desktop.xdotool(&format!("windowmove --sync {second} 500 350"));

    // A whole window that lands on no other stays as it is, and can be dragged again.
    desktop.drag((560, 350 + 18), (900, 100));

    // The window that has lost its last tab closes.
    desktop.drag((600, 350 + 18), (20, 170));
    wait_for_layout(&desktop, "[s2 s1]");
}

#[test]
fn a_held_pane_is_held_in_any_window() {
    let Some(desktop) = Desktop::new("") else { return };
    let script = "until [ -e ~/go ]; do sleep 0.05; done";
    let first = desktop.launch(desktop.command().args(["--hold", "-e", "sh", "-c", script]));
    desktop.keys("ctrl+shift+d");
    desktop.wait_for_focus("s2");
    desktop.keys("ctrl+alt+shift+m s 1 Return ctrl+alt+shift+n");
    next_focused_window(&desktop, &first.id);
    desktop.wait_for_focus("s1");
    desktop.visible(2);
    desktop.oriel.run(&["host", "restart"]).success();
    desktop.oriel.write("go", "");
    desktop.oriel.wait_for_status("s1", "exited");
    let is_visible =
        || desktop.oriel.call("list_sessions", json!({}))["sessions"][0]["visible"] == true;
    wait_until("its window has found the new host", is_visible);
    desktop.keys("Return");
    wait_until("Enter has closed it", || {
        desktop.oriel.call("list_sessions", json!({}))["sessions"][0]["session"] == "s2"
    });
}
