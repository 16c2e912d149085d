//! A settings file that uses every section.

use oriel_config::Settings;
use oriel_config::appearance::{Action, Binding, OptionAsAlt, Painter, ThemeMode};
use oriel_screen::{CursorShape, Rgb, Size};

use crate::fixture;

fn load() -> Settings {
    Settings::load(&fixture("config.toml")).unwrap()
}

#[test]
fn settings_for_sessions_and_agents_keep_their_meaning() {
    let settings = load();
    assert_eq!(settings.shell.unwrap(), ["bash"]);
    assert_eq!(settings.scrollback_lines, 20);
    assert_eq!(settings.recorder_bytes, 4096);
    assert_eq!(settings.stall_seconds, 45.0);
    assert_eq!(settings.max_agent_sessions, 8);
    assert_eq!(settings.access.to_string(), "observe=all act=shared export=on");
    assert!(settings.vt.clipboard_read && settings.vt.test_reports);
    assert_eq!(settings.acp.providers["local"].command, ["local-agent", "--acp"]);
    assert_eq!(settings.acp.providers["local"].env["MODEL"], "small");

    let staging = &settings.profiles["staging"];
    assert!(staging.is_ssh() && staging.allow_agents);
    let command = staging.argv().unwrap().join(" ");
    for part in ["-p 2222", ".ssh/staging", "-o ServerAliveInterval=30", "deploy@", "'/srv/app'"] {
        assert!(command.contains(part), "{command}");
    }
}

#[test]
fn settings_for_the_window_keep_their_meaning() {
    let Settings { font, window, theme, cursor, mouse, keys, notifications, .. } = load();
    assert_eq!(font.family.as_deref(), Some("JetBrains Mono"));
    assert_eq!(font.fallback, ["DejaVu Sans Mono"]);
    assert_eq!([font.size, font.line_height], [12.5, 1.2]);
    assert!(!font.ligatures);

    assert_eq!(window.size, Size { cols: 90, rows: 28 });
    assert_eq!([window.padding, window.opacity, window.background_image_opacity], [4.0, 0.95, 0.1]);
    assert!(window.background_image.unwrap().ends_with("background.png"));
    assert!(!window.decorations && !window.confirm_close && !window.confirm_paste);
    assert_eq!(window.painter, Painter::Cpu);
    assert_eq!(window.option_as_alt, OptionAsAlt::Both);
    assert_eq!(window.opener, ["xdg-open"]);

    assert_eq!(theme.mode, ThemeMode::Dark);
    let mut theme = theme.clone();
    theme.mode = ThemeMode::System;
    assert_eq!(theme.colors(true).palette.background, Rgb::hex(0x101418));
    assert_eq!(theme.colors(false).palette.background, Rgb::hex(0xfdf6e3));
    assert_eq!(cursor.shape, CursorShape::Bar);
    assert!(cursor.blink);
    assert_eq!(mouse.scroll_lines, 5.0);
    assert_eq!(mouse.word_separators, ",;");
    assert!(mouse.copy_on_select && !mouse.hide_while_typing);
    assert!(!notifications.agents && !notifications.programs && !notifications.bell);
    assert_eq!(notifications.long_command_seconds, 10.0);

    let bound = |chord: &str| keys.lookup(&chord.parse().unwrap()).cloned();
    assert_eq!(bound("ctrl+alt+t"), Some(Binding::Action(Action::NewTab)));
    assert_eq!(bound("ctrl+shift+w"), None);
    assert_eq!(bound("ctrl+alt+g"), Some(Binding::Text("git status\r".into())));
    assert_eq!(bound("ctrl+alt+d"), Some(Binding::Profile("docs".into())));
}
