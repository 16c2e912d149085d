//! The settings file, changed while the window is open, and the desktop's theme.

use oriel_test_support::{ALL_ACCESS, json, run, wait_until};

use crate::desktop::{DARK, Desktop, LIGHT, SHOW_BYTES, cell};

/// The light theme's colour for a mistake.
const MISTAKE: u32 = 0xc4303f;

#[test]
fn settings_apply_at_once_and_a_mistake_keeps_the_last_good_ones() {
    let Some(desktop) = Desktop::new("") else { return };
    let (_window, session) = desktop.script(SHOW_BYTES);
    let good =
        "[theme]\nmode = 'light'\n[keys]\nF2 = { text = 'bound' }\n'ctrl+shift+t' = 'none'\n";
    desktop.oriel.write_settings(&format!("{good}{ALL_ACCESS}"));
    desktop.wait_for_pixel(cell(9, 9), LIGHT);
    let shows_mistake = || desktop.picture().has(MISTAKE, 500..650);
    assert!(!shows_mistake());

    desktop.oriel.write_settings(&format!("[font]\nsize = 'big'\n{ALL_ACCESS}"));
    wait_until("the mistake to show", shows_mistake);
    assert_eq!(desktop.picture().pixel(cell(9, 9)), LIGHT);
    desktop.keys("ctrl+shift+t F2");
    desktop.oriel.wait_for_text(&session, "bound");
    assert_eq!(desktop.sessions().len(), 1);

    desktop.oriel.write_settings(&format!("{good}{ALL_ACCESS}"));
    wait_until("the mistake to go", || !shows_mistake());
    desktop.oriel.write_settings("[access\nobserve = 'all'");
    wait_until("the mistake to show", shows_mistake);
    desktop.oriel.refused("list_sessions", json!({}), "observe_disabled");
}

#[test]
fn a_picture_shows_behind_the_text() {
    let Some(desktop) = Desktop::new("") else { return };
    let cast = desktop.oriel.write("red", "\x1b]11;#ff0000\x07\x1b[?25l");
    let picture = desktop.oriel.oriel_home().join("red.png");
    run(desktop.command().args(["replay", "--size", "9x3"]).arg(cast).arg("--png").arg(picture))
        .success();
    let _window = desktop.shell();
    desktop
        .oriel
        .write_settings("[window]\nbackground_image = 'red.png'\nbackground_image_opacity = 1");
    desktop.wait_for_pixel(cell(9, 9), 0xff0000);
}

/// Stands in for `gdbus` and the portal behind it: light at first, then whatever `~/scheme` says.
const PORTAL: &str = r#"#!/bin/sh
case $1 in
call) echo '(<<uint32 2>>,)' ;;
monitor) read -r scheme < "$HOME/scheme"
  echo "/org/freedesktop/portal/desktop: org.freedesktop.portal.Settings.SettingChanged ('org.freedesktop.appearance', 'color-scheme', <uint32 $scheme>)" ;;
esac
"#;

#[test]
fn the_theme_follows_the_desktop_and_programs_are_told() {
    let Some(desktop) = Desktop::new("") else { return };
    desktop.spy("gdbus");
    desktop.oriel.write("bin/gdbus", PORTAL);
    run(desktop.program("mkfifo").arg("scheme")).success();
    let mut command = desktop.command();
    command.env("DBUS_SESSION_BUS_ADDRESS", "disabled:");
    let _window = desktop.launch(command.args([
        "-e",
        "bash",
        "-c",
        &format!("printf '\\033[?2031h'; {SHOW_BYTES}"),
    ]));
    let session = desktop.focused();
    desktop.oriel.wait_for_text(&session, "ready");
    desktop.wait_for_pixel(cell(9, 9), LIGHT);
    desktop.oriel.write("scheme", "1\n");
    desktop.wait_for_pixel(cell(9, 9), DARK);
    desktop.oriel.wait_for_text(&session, "^[[?997;1n");
}
