//! The parts of Wayland that Weston 10 lacks: the primary selection, scaling, input methods and
//! raising a window.

use std::fs::File;

use oriel_test_support::{Running, binary, json, run, wait_for, wait_until};

use crate::desktop::{DARK, SHOW_BYTES, cell, report};
use crate::session_bus::SessionBus;
use crate::sway::Sway;

/// Starts a window with a script. What the window and the compositor say to each other goes to
/// `~/NAME.log`.
fn start(sway: &Sway, name: &str, script: &str) -> Running {
    let log = File::create(sway.desktop.oriel.home().join(format!("{name}.log"))).unwrap();
    let mut command = sway.program(binary());
    command.args(["-T", name, "-e", "bash", "-c", script]).env("WAYLAND_DEBUG", "client");
    Running::start(command.stderr(log))
}

/// A window with a script that has printed `ready`, and its session.
fn window(sway: &Sway, name: &str, script: &str) -> (Running, String) {
    let desktop = &sway.desktop;
    let before = desktop.sessions().first().map(crate::desktop::id).unwrap_or_default();
    let process = start(sway, name, script);
    let session = desktop.focus_leaves(&before);
    desktop.oriel.wait_for_text(&session, "ready");
    desktop.catch_up(&session);
    (process, session)
}

fn has_said(sway: &Sway, name: &str, words: &str) -> bool {
    let log = sway.desktop.oriel.home().join(format!("{name}.log"));
    String::from_utf8_lossy(&std::fs::read(log).unwrap()).contains(words)
}

fn primary(sway: &Sway) -> String {
    run(sway.program("wl-paste").args(["--primary", "--no-newline"])).stdout
}

#[test]
fn a_window_shows_although_its_program_writes_nothing() {
    let Some(sway) = Sway::start() else { return };
    let _window = start(&sway, "a", "read");
    sway.desktop.wait_for_pixel(cell(5, 5), DARK);
}

#[test]
fn the_primary_selection_goes_both_ways() {
    let Some(sway) = Sway::start() else { return };
    let (_window, session) = window(&sway, "a", SHOW_BYTES);
    sway.desktop.drag(cell(0, 5), (cell(0, 0).0 - 3, cell(0, 0).1));
    wait_until("the selection", || primary(&sway) == "ready");

    let _owner =
        Running::start(sway.program("wl-copy").args(["--primary", "--foreground", "theirs"]));
    wait_until("the other program's selection", || primary(&sway) == "theirs");
    sway.desktop.click(cell(3, 3), 2, 1);
    sway.desktop.oriel.wait_for_text(&session, "ready\ntheirs");
}

#[test]
fn at_a_fractional_scale_cells_are_drawn_and_hit_where_they_belong() {
    let Some(sway) = Sway::start() else { return };
    let desktop = &sway.desktop;
    let script = r"printf 'ready\n\n\n\n\n\033[48;2;255;0;0m  \033[m word'; read";
    let (_window, session) = window(&sway, "a", script);
    assert!(sway.message("output * scale 1.5"));
    let scaled = |(x, y): (u32, u32)| (x * 3 / 2, y * 3 / 2);
    desktop.wait_for_size(&session, |cols, rows| (69..=75).contains(&cols) && rows == 20);
    desktop.wait_for_pixel(scaled(cell(5, 1)), 0xff0000);
    desktop.drag(scaled(cell(5, 9)), scaled((cell(5, 3).0 - 3, cell(5, 3).1)));
    wait_until("the selection", || primary(&sway) == "word");
}

#[test]
fn an_input_method_composes_at_the_cursor_and_only_its_result_is_typed() {
    let Some(sway) = Sway::start() else { return };
    let desktop = &sway.desktop;
    let mut input_method = sway.input_method();
    let (_window, session) = window(&sway, "a", "echo ready; exec cat");
    // Beside the cursor, which covers only the first cell.
    let corner = (cell(1, 3).0, cell(1, 3).1 - 9);
    let is_composing = || desktop.picture().pixel(corner) != crate::desktop::DARK;
    wait_until("the window", || !is_composing());
    // A compositor may drop what is sent while the window moves the input method's popup.
    wait_until("the composition to show", || {
        input_method.send("", "nihongo");
        is_composing()
    });
    let screen = wait_for("the result", || {
        input_method.send("日本語", "");
        Some(desktop.oriel.screen(&session)).filter(|screen| screen.contains("日本語"))
    });
    assert!(!screen.contains("nihongo"), "{screen}");
}

#[test]
fn a_dead_key_with_ctrl_is_a_shortcut_here_too() {
    let Some(sway) = Sway::start() else { return };
    assert!(sway.message("input * xkb_layout fr"));
    let (_window, session) = window(&sway, "a", SHOW_BYTES);
    crate::keyboard::check_french_dead_key(&sway.desktop, &session);
}

#[test]
fn choosing_a_session_or_clicking_its_notification_raises_its_window() {
    let Some(sway) = Sway::start() else { return };
    let desktop = &sway.desktop;
    let Some(bus) = SessionBus::start(&desktop.oriel) else { return };
    let notifications = bus.serve_notifications();
    let (_first, zebra) = window(&sway, "zebra", SHOW_BYTES);
    let asks = format!("echo ready; read; {}; read", report("blocked:kind=permission"));
    let (_second, agent) = window(&sway, "agent", &asks);

    desktop.keys("ctrl+shift+b");
    desktop.type_text("zebra\n");
    desktop.wait_for_focus(&zebra);
    assert!(has_said(&sway, "agent", ".set_serial("), "newer compositors want the key's serial");

    wait_until("the other window to lose the focus", || !desktop.has_focus(&agent));
    desktop.oriel.call("send_input", json!({ "session": agent, "submit": true, "timeout_ms": 0 }));
    let notification = notifications.wait_for_title("permission");
    notifications.give_token(&notification, "of-the-click");
    notifications.click(&notification);
    wait_until("the token to be spent", || has_said(&sway, "agent", ".activate(\"of-the-click\""));
}
