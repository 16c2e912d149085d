//! The decoder, against the emulator's encoder and against input that is cut anywhere.

use oriel_input::{Decoder, Meaning};
use oriel_screen::{
    Input, Key, KeyAction, KeyEvent, Mods, MouseAction, MouseButton, MouseEvent, Size,
};
use oriel_vt::{Options, Terminal};

fn meanings(modes: &str, input: Input) -> Vec<Meaning> {
    let mut terminal = Terminal::new(Size { cols: 300, rows: 50 }, Options::default());
    terminal.feed(modes);
    let tokens = Decoder::default().push_eagerly(&terminal.encode(&input));
    tokens.into_iter().map(|token| token.meaning).collect()
}

/// What `input` means when it comes in two pieces, for each place at which it can be cut.
fn meanings_at_each_cut(input: &[u8]) -> impl Iterator<Item = Vec<Meaning>> {
    (0..input.len()).map(|cut| {
        let mut decoder = Decoder::default();
        let mut tokens = decoder.push(&input[..cut]);
        tokens.extend(decoder.push(&input[cut..]));
        tokens.into_iter().map(|token| token.meaning).collect()
    })
}

#[test]
fn a_key_means_the_same_in_every_encoding_and_its_release_means_nothing() {
    for modes in ["", "\x1b[?1h", "\x1b[>4;2m", "\x1b[>1u", "\x1b[>7u", "\x1b[>31u"] {
        for (name, key, mods) in [
            ("ctrl+\\", Key::Char('\\'), Mods::CTRL),
            ("ctrl+a", Key::Char('a'), Mods::CTRL),
            ("d", Key::Char('d'), Mods::empty()),
            ("G", Key::Char('G'), Mods::empty()),
            ("escape", Key::Escape, Mods::empty()),
            ("alt+b", Key::Char('b'), Mods::ALT),
            ("alt+enter", Key::Enter, Mods::ALT),
            ("delete", Key::Delete, Mods::empty()),
            ("up", Key::Up, Mods::empty()),
            ("end", Key::End, Mods::empty()),
            ("shift+pageup", Key::PageUp, Mods::SHIFT),
        ] {
            let press: KeyEvent = name.parse().unwrap();
            let release = KeyEvent { action: KeyAction::Release, ..press.clone() };
            assert_eq!(meanings(modes, Input::Key(press)), [Meaning::Key(key, mods)], "{modes:?}");
            assert!(meanings(modes, Input::Key(release)).iter().all(|m| *m == Meaning::Other));
        }
    }
}

#[test]
fn mouse_reports_decode_to_the_events_that_made_them() {
    for action in [
        MouseAction::Press(MouseButton::Right),
        MouseAction::Release(MouseButton::Left),
        MouseAction::Press(MouseButton::WheelDown),
        MouseAction::Press(MouseButton::Forward),
        MouseAction::Move(None),
        MouseAction::Move(Some(MouseButton::Middle)),
    ] {
        let mods = Mods::CTRL | Mods::ALT;
        let event = MouseEvent { action, row: 7, col: 250, pixel: None, mods };
        assert_eq!(meanings("\x1b[?1003;1006h", Input::Mouse(event)), [Meaning::Mouse(event)]);
    }
}

#[test]
fn nothing_in_a_paste_is_a_key_wherever_it_is_cut() {
    let input = b"\x1b[200~a\x1cd\x1b[A\x1b[201~x";
    for mut meanings in meanings_at_each_cut(input) {
        meanings.dedup();
        let key = Meaning::Key(Key::Char('x'), Mods::empty());
        assert_eq!(meanings, [Meaning::PasteStart, Meaning::Pasted, Meaning::PasteEnd, key]);
    }
}

#[test]
fn no_byte_is_lost_or_reordered() {
    let mut random = fastrand::Rng::with_seed(1);
    let pieces: [&[u8]; 12] = [
        b"\x1b",
        b"[",
        b"O",
        b"<",
        b"9",
        b";",
        b"M",
        b"u",
        b"\xc3",
        b"\x03",
        b"\x1b[200~",
        b"\x1b[201~",
    ];
    for _ in 0..3000 {
        let input: Vec<u8> = (0..20).flat_map(|_| pieces[random.usize(..12)]).copied().collect();
        let mut decoder = Decoder::default();
        let mut tokens = Vec::new();
        for chunk in input.chunks(random.usize(1..9)) {
            tokens.extend(decoder.push(chunk));
        }
        tokens.extend(decoder.flush());
        let output: Vec<u8> = tokens.into_iter().flat_map(|token| token.bytes).collect();
        assert_eq!(output, input);
    }
}

#[test]
fn answers_about_images_are_no_typing_wherever_they_are_cut() {
    let input = b"\x1b_Gi=1;OK\x1b\\\x1b[6;20;9t\x1b_x";
    for meanings in meanings_at_each_cut(input) {
        let keys = [('_', Mods::ALT), ('x', Mods::empty())];
        let keys = keys.map(|(character, mods)| Meaning::Key(Key::Char(character), mods));
        assert_eq!(meanings, [[Meaning::Reply; 2], keys].concat());
    }
}
