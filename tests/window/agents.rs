//! What the person sees of agents and controls, and the tools that need a window.

use oriel_test_support::{json, wait_until};

use crate::desktop::{BAR, BLOCKED, Desktop, SHOW_BYTES, cell, id, report};
use crate::session_bus::SessionBus;

/// The default theme's colours for reading and typing.
const READING: u32 = 0x62cdd6;
const TYPING: u32 = 0xc792ea;

const SHARED: &str = "[access]\nobserve = 'shared'\nact = 'shared'\n";

#[test]
fn the_person_sets_access_shares_a_pane_and_cuts_access() {
    let Some(desktop) = Desktop::with_settings("") else { return };
    let _window = desktop.launch(&mut desktop.command());
    let access = || desktop.oriel.run(&["access"]).success();
    let indicator = || desktop.picture().pixel((900, 8));
    desktop.wait_for_pixel(cell(9, 9), crate::desktop::DARK);
    let off = indicator();

    desktop.keys("ctrl+shift+i Down Down Return");
    wait_until("shared access", || access().contains("observe=shared act=shared"));
    wait_until("the indicator to light", || indicator() != off);
    assert!(desktop.sessions().is_empty());
    desktop.keys("ctrl+shift+s Return");
    desktop.visible(1);
    desktop.keys("ctrl+shift+s");
    desktop.visible(0);

    desktop.keys("ctrl+shift+BackSpace");
    wait_until("no access", || access().contains("observe=off act=off"));
    desktop.oriel.refused("list_sessions", json!({}), "observe_disabled");
    wait_until("the indicator to go out", || indicator() == off);
}

#[test]
fn a_pane_lights_up_while_an_agent_reads_or_types() {
    let Some(desktop) = Desktop::new("") else { return };
    let (_window, session) = desktop.script(SHOW_BYTES);
    let border = (0, 300);
    desktop.wait_for_pixel(border, crate::desktop::DARK);
    wait_until("the light for reading", || {
        desktop.oriel.screen(&session);
        desktop.picture().pixel(border) == READING
    });
    wait_until("the light for typing", || {
        desktop
            .oriel
            .call("send_input", json!({ "session": session, "text": "x", "timeout_ms": 0 }));
        desktop.picture().pixel(border) == TYPING
    });
}

#[test]
fn the_indicator_lights_up_for_a_session_without_a_window() {
    let Some(desktop) = Desktop::new("") else { return };
    let windowless = desktop.oriel.spawn(&["cat"]);
    let _window = desktop.launch(desktop.command().args(["-e", "cat"]));
    desktop.wait_for_pixel(cell(9, 9), crate::desktop::DARK);
    let green = || desktop.picture().pixel((900, 8)) >> 8 & 0xff;
    wait_until("the light of the spawn to go out", || green() < 0x60);
    wait_until("the light", || {
        desktop.oriel.screen(&windowless);
        green() > 0x90
    });
}

#[test]
fn an_agents_session_appears_without_taking_the_focus_and_calls_when_it_blocks() {
    let Some(desktop) = Desktop::new("") else { return };
    let Some(bus) = SessionBus::start(&desktop.oriel) else { return };
    let notifications = bus.serve_notifications();
    let (_window, mine) = desktop.shell();
    let script = format!(
        "{}; read; {}; read; {}; read",
        report("working"),
        report("blocked:kind=permission"),
        report("done")
    );
    let spawned = desktop
        .oriel
        .call("spawn_session", json!({ "command": ["bash", "-c", script], "name": "-<b>fixer" }));
    let agent = id(&spawned);
    desktop.oriel.wait_for_status(&agent, "running");
    desktop.type_text("echo $((6 * 7))\n");
    desktop.oriel.wait_for_text(&mine, "42");
    assert!(!desktop.picture().has(BLOCKED, 0..BAR));

    desktop.oriel.call("send_input", json!({ "session": agent, "submit": true, "timeout_ms": 0 }));
    wait_until("its tab to show that it waits", || desktop.picture().has(BLOCKED, 0..BAR));
    let notification = notifications.wait_for_first();
    assert!(notification.title.ends_with("permission"), "{notification:?}");
    assert!(notification.title.starts_with("-<b>fixer: "), "{notification:?}");

    desktop.keys("ctrl+shift+j Return");
    desktop.oriel.wait_for_status(&agent, "idle");
    desktop.catch_up(&agent);
    assert_eq!(notifications.count(), 1, "the person was looking");
}

#[test]
fn a_long_command_notifies_only_when_asked_to() {
    let Some(desktop) = Desktop::new("[notifications]\nlong_command_seconds = 1") else { return };
    let Some(bus) = SessionBus::start(&desktop.oriel) else { return };
    let notifications = bus.serve_notifications();
    let (_window, session) = desktop.shell();
    desktop.type_text("read -t 0.1; until [ -e go ]; do sleep 1.1; done\n");
    desktop.keys("ctrl+shift+t");
    wait_until("another tab", || !desktop.has_focus(&session));
    wait_until("the loop", || desktop.sessions()[0]["foreground"] == "sleep");
    desktop.oriel.write("go", "");
    notifications.wait_for_first();
}

#[test]
fn the_journal_can_be_read_in_the_window() {
    let Some(desktop) = Desktop::new("") else { return };
    let _window = desktop.shell();
    let session = desktop.oriel.spawn(&["cat"]);
    desktop.oriel.call("send_input", json!({ "session": session, "text": "x", "timeout_ms": 0 }));
    desktop.keys("ctrl+shift+l");
    desktop.type_text("send_input\n");
    wait_until("the entry", || {
        desktop.board("clipboard").contains(&format!("send_input  {session}"))
    });
}

#[test]
fn an_agent_does_not_type_over_the_persons_draft() {
    let Some(desktop) = Desktop::new("") else { return };
    let (_window, session) = desktop.shell();
    desktop.type_text("git comm");
    desktop.oriel.wait_for_text(&session, "git comm");
    desktop.oriel.refused(
        "run_command",
        json!({ "session": session, "command": "ls" }),
        "session_busy",
    );
    assert_eq!(desktop.oriel.screen(&session), "$ git comm");
}

#[test]
fn generated_input_goes_through_the_window_but_not_its_bindings() {
    let Some(desktop) = Desktop::new("") else { return };
    let (_window, session) = desktop.script(&format!("printf '\\033[?1000;1006h'; {SHOW_BYTES}"));
    let _owner = desktop.set_clipboard("secret");
    let generate = |mut arguments: oriel_test_support::Value| {
        arguments["session"] = json!(session);
        desktop.oriel.call("generate_input", arguments)["submitted"] == true
    };
    assert!(generate(json!({ "key": "ctrl+a" })));
    assert!(!generate(json!({ "key": "ctrl+shift+v" })));
    assert!(!generate(json!({ "mouse": { "row": 1, "col": 2, "action": "move" } })));
    assert!(generate(json!({ "mouse": { "row": 1, "col": 2 } })));
    assert!(generate(json!({ "text": "end" })));
    assert_eq!(desktop.oriel.wait_for_text(&session, "end"), "ready\n^A^[[<0;3;2M^[[<0;3;2mend");
}

#[test]
fn a_live_capture_shows_the_selection_but_no_menu_and_needs_a_visible_pane() {
    let Some(desktop) = Desktop::new("") else { return };
    let (_window, session) = desktop.script("printf '\\033[?25lready'; read");
    let capture = json!({ "session": session, "mode": "live" });
    let size = desktop.oriel.call("capture_screen", capture.clone());
    assert_eq!((&size["width"], &size["height"]), (&json!(916), &json!(616)));

    let plain = desktop.live_capture(&session);
    desktop.keys("ctrl+shift+p");
    wait_until("the palette", || desktop.picture().pixel(cell(29, 0)) != crate::desktop::DARK);
    assert!(desktop.live_capture(&session) == plain);
    desktop.keys("Escape ctrl+shift+a");
    wait_until("the selection", || desktop.live_capture(&session) != plain);

    desktop.keys("ctrl+shift+t");
    wait_until("another tab", || id(&desktop.visible(1)[0]) != session);
    assert!(
        desktop.oriel.refused("capture_screen", capture, "capture_unavailable").contains("render")
    );
}

#[test]
fn a_live_capture_is_never_older_than_what_was_read() {
    let Some(desktop) = Desktop::new("") else { return };
    // Each flood uses up the frames that the window takes at once.
    let (_window, session) = desktop.script(
        r"stty -echo; printf '\033[?25lready'
        while read -r word; do seq 30000; printf '\033[H\033[J%s' $word; done",
    );
    let show = |word: &str| {
        let input = json!({ "session": session, "text": word, "submit": true });
        let shown = json!({ "session": session, "pattern": word });
        let mut mcp = desktop.oriel.mcp_json();
        mcp.call("send_input", input);
        mcp.call("wait_for", shown);
        let capture = mcp.call("capture_screen", json!({ "session": session, "mode": "live" }));
        std::fs::read(capture.json["path"].as_str().unwrap()).unwrap()
    };
    for word in ["one", "two", "three", "four"] {
        let at_once = show(word);
        desktop.catch_up(&session);
        assert!(at_once == desktop.live_capture(&session), "{word}");
    }
}

#[test]
fn resizing_a_lone_pane_resizes_its_window_and_a_split_refuses() {
    let Some(desktop) = Desktop::new("") else { return };
    let (window, session) = desktop.shell();
    let resize = json!({ "session": session, "cols": 80, "rows": 24 });
    let result = desktop.oriel.call("resize_session", resize.clone());
    assert_eq!(
        (&result["cols"], &result["rows"], &result["exact"]),
        (&json!(80), &json!(24), &json!(true))
    );
    assert!(desktop.xdotool(&format!("getwindowgeometry {}", window.id)).contains("736x532"));
    desktop.keys("ctrl+shift+d");
    desktop.visible(2);
    desktop.oriel.refused("resize_session", resize, "resize_unavailable");
}

#[test]
fn an_agents_session_cannot_open_a_window_to_get_past_the_gate() {
    let Some(desktop) = Desktop::with_settings(SHARED) else { return };
    let _window = desktop.launch(&mut desktop.command());
    desktop.wait_for_pixel(cell(9, 9), crate::desktop::DARK);
    let oriel = oriel_test_support::binary();
    let session = desktop.oriel.spawn(&[
        "sh",
        "-c",
        "\"$0\"; echo status $?; read x",
        oriel.to_str().unwrap(),
    ]);
    let screen = desktop.oriel.wait_for_text(&session, "status");
    assert!(screen.contains("agent") && screen.contains("status 1"), "{screen}");
}
