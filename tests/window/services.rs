//! The window and the session bus: the desktop's theme, notifications, and a bus that fails.

use oriel_test_support::{Instance, json, signal, wait_until};

use crate::desktop::{DARK, Desktop, LIGHT, SHOW_BYTES, cell};
use crate::session_bus::{NO_PREFERENCE, PREFER_DARK, PREFER_LIGHT, SessionBus};

/// The dark theme's colour for the panel behind a message.
const PANEL: u32 = 0x27292e;

/// Has a program notify the person from a session that does not have the keyboard.
fn notify(desktop: &Desktop, title: &str, body: &str) {
    let script = r#"printf '\033]777;notify;%s;%s\a' "$1" "$2"; echo sent; read"#;
    let session = desktop.oriel.spawn(&["bash", "-c", script, "bash", title, body]);
    desktop.oriel.wait_for_text(&session, "sent");
}

fn shows_a_message(desktop: &Desktop) -> bool {
    let picture = desktop.picture();
    (600..650).any(|y| picture.pixel((458, y)) == PANEL)
}

/// The line that `oriel doctor` prints about the desktop's services.
fn diagnosis(oriel: &Instance) -> String {
    let mut doctor = oriel.command();
    doctor.arg("doctor").env("PATH", oriel.home().join("bin"));
    let report = oriel_test_support::run(&mut doctor).stdout;
    report.lines().find(|line| line.contains(" desktop  ")).expect("a check of the desktop").into()
}

#[test]
fn the_theme_follows_the_desktop_and_programs_are_told() {
    let Some(desktop) = Desktop::new("") else { return };
    let Some(bus) = SessionBus::start(&desktop.oriel) else { return };
    let portal = bus.serve_portal(PREFER_LIGHT);
    let (_window, session) = desktop.script(&format!("printf '\\033[?2031h'; {SHOW_BYTES}"));
    desktop.wait_for_pixel(cell(9, 9), LIGHT);

    portal.announce_color_scheme(PREFER_DARK);
    desktop.wait_for_pixel(cell(9, 9), DARK);
    desktop.oriel.wait_for_text(&session, "^[[?997;1n");

    portal.announce_color_scheme(NO_PREFERENCE);
    desktop.wait_for_pixel(cell(9, 9), LIGHT);
    desktop.oriel.wait_for_text(&session, "^[[?997;1n^[[?997;2n");
}

#[test]
fn a_programs_text_stays_text_in_a_notification() {
    let Some(desktop) = Desktop::new("") else { return };
    let Some(bus) = SessionBus::start(&desktop.oriel) else { return };
    let notifications = bus.serve_notifications();
    let _window = desktop.shell();
    notify(&desktop, "--urgent", r"-u <b>a & b</b> C:\new");

    let notification = notifications.wait_for_first();
    assert_eq!(notification.application, "Oriel");
    assert_eq!(notification.title, "s2: --urgent");
    let first_line = notification.body.lines().next().unwrap();
    assert_eq!(first_line, r"-u &lt;b&gt;a &amp; b&lt;/b&gt; C:\new");

    // GNOME takes a notification down as soon as its sender leaves the bus.
    notify(&desktop, "second", "body");
    wait_until("a second notification", || notifications.count() == 2);
    assert!(notifications.sender_is_connected(&notification));
}

#[test]
fn without_a_bus_the_window_says_that_it_cannot_notify() {
    let Some(desktop) = Desktop::new("") else { return };
    let _window = desktop.shell();
    desktop.wait_for_pixel(cell(9, 9), DARK);
    assert!(!shows_a_message(&desktop));
    notify(&desktop, "title", "body");
    wait_until("the message", || shows_a_message(&desktop));
}

#[test]
fn a_hung_bus_blocks_neither_starting_nor_typing_nor_closing() {
    let Some(desktop) = Desktop::new("") else { return };
    let Some(bus) = SessionBus::start(&desktop.oriel) else { return };
    signal(bus.daemon.id(), "STOP");
    let (mut window, session) = desktop.shell();
    desktop.wait_for_pixel(cell(9, 9), DARK);

    notify(&desktop, "title", "body");
    wait_until("the window to say so", || shows_a_message(&desktop));
    desktop.oriel.call("close_session", json!({ "session": "s2" }));
    desktop.type_text("echo $((6 * 7))\n");
    desktop.oriel.wait_for_text(&session, "42");
    desktop.type_text("exit\n");
    assert_eq!(window.process.finish(), 0);
}

#[test]
fn the_doctor_says_which_services_are_missing() {
    let oriel = Instance::new();
    assert!(diagnosis(&oriel).contains("cannot reach the session bus"));

    let Some(bus) = SessionBus::start(&oriel) else { return };
    assert!(diagnosis(&oriel).contains("no notification service"));
    let _notifications = bus.serve_notifications();
    let without_portal = diagnosis(&oriel);
    assert!(without_portal.contains("no settings portal"), "{without_portal}");
    assert!(!without_portal.contains("no notification service"), "{without_portal}");
    let _portal = bus.serve_portal(PREFER_DARK);
    assert!(diagnosis(&oriel).starts_with("ok"));

    signal(bus.daemon.id(), "STOP");
    assert!(diagnosis(&oriel).contains("does not answer"));
}
