//! The settings file, changed while the window is open, and the editor that opens it.

use oriel_test_support::{ALL_ACCESS, json, run, wait_until};

use crate::desktop::{Desktop, LIGHT, SHOW_BYTES, cell};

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

#[test]
fn the_settings_open_in_an_editor_whose_quoted_path_has_spaces() {
    let Some(desktop) = Desktop::new("") else { return };
    let arguments = desktop.spy("my editor");
    let editor = format!("\"{}\" --title 'a b'", arguments.with_extension("").display());
    let _window = desktop.launch(desktop.command().env("VISUAL", " ").env("EDITOR", editor));
    desktop.focused();
    desktop.keys("ctrl+comma");
    let expected = format!("[--title][a b][{}]\n", desktop.oriel.settings().display());
    wait_until("the editor", || std::fs::read_to_string(&arguments).unwrap() == expected);
    let file = std::fs::read_to_string(desktop.oriel.settings()).unwrap();
    assert!(file.contains("# [font]") && file.ends_with(ALL_ACCESS), "{file}");
}
