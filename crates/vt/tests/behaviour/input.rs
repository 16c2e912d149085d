//! The bytes that keys, the mouse, focus and paste become.

use oriel_screen::{
    Input, Key, KeyAction, KeyEvent, Keypad, ModifierKey, Mods, MouseAction, MouseButton,
    MouseEvent,
};

use crate::fed;

/// What `input` becomes after `modes`, with ESC written `E`.
fn sent(modes: &str, input: Input) -> String {
    let bytes = fed(300, 50, &modes.replace('E', "\x1b")).encode(&input);
    String::from_utf8_lossy(&bytes).replace('\x1b', "E")
}

fn named(name: &str) -> KeyEvent {
    name.parse().unwrap()
}

fn pressed(key: Key) -> KeyEvent {
    KeyEvent { key, ..named("enter") }
}

#[track_caller]
fn check(modes: &str, keys: &[(&str, &str)]) {
    for (name, expected) in keys {
        assert_eq!(sent(modes, Input::Key(named(name))), *expected, "{name} after {modes}");
    }
}

#[test]
fn legacy_keys() {
    check("", &[("a", "a"), ("A", "A"), ("é", "é"), ("alt+x", "Ex"), ("super+x", "")]);
    check(
        "",
        &[("ctrl+c", "\x03"), ("ctrl+space", "\0"), ("ctrl+/", "\x1f"), ("ctrl+alt+a", "E\x01")],
    );
    check("", &[("enter", "\r"), ("shift+enter", "\r"), ("shift+tab", "E[Z"), ("escape", "E")]);
    check("", &[("backspace", "\x7f"), ("ctrl+backspace", "\x08"), ("alt+backspace", "E\x7f")]);
    check("", &[("up", "E[A"), ("ctrl+left", "E[1;5D"), ("home", "E[H"), ("delete", "E[3~")]);
    check("", &[("f1", "EOP"), ("shift+f3", "E[1;2R"), ("f5", "E[15~"), ("alt+f12", "E[24;3~")]);
    check("E[?1h", &[("up", "EOA"), ("end", "EOF"), ("shift+up", "E[1;2A")]);
    check("E[20hE[?67h", &[("enter", "\r\n"), ("backspace", "\x08")]);
}

#[test]
fn ctrl_follows_the_keys_place_in_other_scripts() {
    let key = KeyEvent { base: Some('c'), ..named("ctrl+с") };
    assert_eq!(sent("", Input::Key(key.clone())), "\x03");
    assert_eq!(sent("E[>5u", Input::Key(key)), "E[1089::99;5u");
}

#[test]
fn the_keypad() {
    let keys = [Keypad::Digit(7), Keypad::Add, Keypad::Enter, Keypad::Up];
    let all = |modes| keys.map(|key| sent(modes, Input::Key(pressed(Key::Keypad(key)))));
    assert_eq!(all("E="), ["7", "+", "\r", "E[A"]);
    assert_eq!(all("E=E[?1035l"), ["EOw", "EOk", "EOM", "E[A"]);
    assert_eq!(all("E[>1u"), ["7", "+", "E[57414u", "E[57419u"]);
    assert_eq!(all("E[>8u")[..2], ["E[57406u", "E[57413u"]);
}

#[test]
fn modify_other_keys() {
    check(
        "E[>4;1m",
        &[("ctrl+c", "\x03"), ("ctrl+,", "E[27;5;44~"), ("shift+enter", "E[27;2;13~")],
    );
    check(
        "E[>4;2m",
        &[("ctrl+c", "E[27;5;99~"), ("alt+A", "E[27;4;65~"), ("A", "A"), ("up", "E[A")],
    );
    check("E[>4;2mE[>4m", &[("ctrl+c", "\x03")]);
}

#[test]
fn a_pseudoconsole_gets_records_for_the_keys_that_it_would_misread() {
    check(
        "E[?7580;9001h",
        &[
            ("shift+enter", "E[13;0;13;1;16;1_E[13;0;13;0;16;1_"),
            ("ctrl+enter", "E[13;0;10;1;8;1_E[13;0;10;0;8;1_"),
            ("escape", "E[27;0;27;1;0;1_E[27;0;27;0;0;1_"),
            ("ctrl+[", "E[27;0;27;1;0;1_E[27;0;27;0;0;1_"),
            ("alt+x", "E[88;0;120;1;2;1_E[88;0;120;0;2;1_"),
            ("alt+backspace", "E[8;0;8;1;2;1_E[8;0;8;0;2;1_"),
        ],
    );
    check("E[?7580;9001h", &[("a", "a"), ("enter", "\r"), ("ctrl+c", "\x03"), ("up", "E[A")]);
    check("E[?7580;9001hE[>1u", &[("shift+enter", "E[13;2u")]);
    check("E[?9001h", &[("escape", "E")]);
}

#[test]
fn kitty_keys() {
    check(
        "E[>1u",
        &[("a", "a"), ("A", "A"), ("enter", "\r"), ("escape", "E[27u"), ("f3", "E[13~")],
    );
    check("E[>1u", &[("shift+enter", "E[13;2u"), ("ctrl+c", "E[99;5u"), ("shift+tab", "E[9;2u")]);
    check(
        "E[>1uE[?1h",
        &[("up", "E[A"), ("ctrl+up", "E[1;5A"), ("f1", "E[P"), ("f13", "E[57376u")],
    );
    check("E[>5u", &[("ctrl+shift+a", "E[97:65;6u")]);
    check("E[>8u", &[("a", "E[97u"), ("enter", "E[13u"), ("A", "E[97;2u")]);
    check("E[>24u", &[("a", "E[97;;97u"), ("A", "E[97;2;65u"), ("ctrl+a", "E[97;5u")]);
}

#[test]
fn releases_repeats_and_modifier_keys_are_sent_only_on_request() {
    let with = |modes, name, action| sent(modes, Input::Key(KeyEvent { action, ..named(name) }));
    assert_eq!(["", "E[>1u"].map(|modes| with(modes, "a", KeyAction::Release)), ["", ""]);
    assert_eq!(with("E[>3u", "a", KeyAction::Release), "E[97;1:3u");
    assert_eq!(with("E[>3u", "up", KeyAction::Repeat), "E[1;1:2A");
    assert_eq!(with("E[>3u", "enter", KeyAction::Release), "");
    assert_eq!(with("E[>11u", "enter", KeyAction::Release), "E[13;1:3u");
    assert_eq!(with("E[?8l", "a", KeyAction::Repeat), "");
    let shift = KeyEvent { mods: Mods::SHIFT, ..pressed(Key::Modifier(ModifierKey::LeftShift)) };
    let all = ["", "E[>7u", "E[>8u"].map(|modes| sent(modes, Input::Key(shift.clone())));
    assert_eq!(all, ["", "", "E[57441;2u"]);
}

#[test]
fn lock_keys_do_not_change_what_types() {
    for name in ["a", "enter", "backspace"] {
        let locked = KeyEvent { mods: Mods::NUM_LOCK, ..named(name) };
        assert_eq!(sent("E[>1u", Input::Key(locked)), sent("", Input::Key(named(name))));
    }
}

#[test]
fn the_mouse() {
    use MouseAction::{Move, Press, Release};
    use MouseButton::{Left, Right, WheelUp};
    for (modes, action, col, expected) in [
        ("", Press(Left), 1, ""),
        ("", Press(WheelUp), 1, ""),
        ("E[?1049h", Press(WheelUp), 1, "E[A"),
        ("E[?1049hE[?1007l", Press(WheelUp), 1, ""),
        ("E[?9h", Press(Right), 1, "E[M\"\"#"),
        ("E[?9h", Release(Right), 1, ""),
        ("E[?1000h", Release(Right), 1, "E[M3\"#"),
        ("E[?1000h", Press(Left), 250, ""),
        ("E[?1000;1005h", Press(Left), 250, "E[M0ě#"),
        ("E[?1000;1015h", Press(Left), 250, "E[48;251;3M"),
        ("E[?1000;1006h", Release(Right), 1, "E[<18;2;3m"),
        ("E[?1000;1006h", Release(WheelUp), 1, ""),
        ("E[?1000;1006h", Move(Some(Left)), 1, ""),
        ("E[?1002;1006h", Move(Some(Left)), 999, "E[<48;300;3M"),
        ("E[?1002;1006h", Move(None), 1, ""),
        ("E[?1003;1016h", Move(None), 1, "E[<51;13;41M"),
    ] {
        let event = MouseEvent { action, row: 2, col, pixel: None, mods: Mods::CTRL };
        assert_eq!(sent(modes, Input::Mouse(event)), expected, "{action:?} after {modes}");
    }
}

#[test]
fn focus_is_reported_on_request() {
    assert_eq!(sent("", Input::Focus(true)), "");
    assert_eq!([true, false].map(|gained| sent("E[?1004h", Input::Focus(gained))), ["E[I", "E[O"]);
}

#[test]
fn a_paste_cannot_leave_its_brackets() {
    let paste = || Input::Paste("a\r\nb\n\t\x1b\x1b[201~\u{9b}201~\x03".into());
    assert_eq!(sent("E[?2004h", paste()), "E[200~a\nb\n\t[201~201~E[201~");
    assert_eq!(sent("", paste()), "a\rb\r\t[201~201~");
}
