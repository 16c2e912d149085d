//! Property tests that need the crate's insides: the tokenizer against `vte`, and each fast path
//! against the simple one.

#[path = "../tests/properties/generate.rs"]
mod generate;

use std::ops::ControlFlow;

use fastrand::Rng;
use oriel_screen::Size;

use crate::Options;
use crate::emulator::Emulator;
use crate::parser::{Csi, Handler, Parser};

/// Tokens in words that both tokenizers can give.
#[derive(Debug, Default, PartialEq)]
struct Tokens(Vec<String>);

impl Handler for Tokens {
    fn print(&mut self, text: &str, ascii: bool) {
        assert_eq!(ascii, text.is_ascii());
        self.0.extend(text.chars().map(|c| format!("{c:?}")));
    }

    fn control(&mut self, byte: u8) {
        self.0.push(format!("{:?}", char::from(byte)));
    }

    fn escape(&mut self, intermediate: u8, last: u8) {
        self.0.push(format!("ESC {intermediate} {last}"));
    }

    fn csi(&mut self, csi: &Csi, last: u8) -> ControlFlow<()> {
        let mut groups = Vec::new();
        let mut index = 0;
        while index < csi.params().len() {
            groups.push(&csi.params()[index..=index + csi.subparams(index)]);
            index += 1 + csi.subparams(index);
        }
        self.0.push(format!("CSI {} {groups:?} {} {last}", csi.marker, csi.intermediate));
        ControlFlow::Continue(())
    }

    fn osc(&mut self, body: &str, terminator: &'static str) -> ControlFlow<()> {
        self.0.push(format!("OSC {body} {}", terminator == "\x07"));
        ControlFlow::Continue(())
    }

    fn dcs(&mut self, _: &str) -> ControlFlow<()> {
        self.0.push("DCS".into());
        ControlFlow::Continue(())
    }
}

/// `vte` also reports what we drop: DEL, a string's terminator, and sequences with more
/// intermediates than any that exists.
impl vte::Perform for Tokens {
    fn print(&mut self, c: char) {
        if c != '\x7f' {
            self.0.push(format!("{c:?}"));
        }
    }

    fn execute(&mut self, byte: u8) {
        self.control(byte);
    }

    fn esc_dispatch(&mut self, intermediates: &[u8], _: bool, last: u8) {
        match (intermediates, last) {
            ([], b'\\') => {}
            ([], _) => self.escape(0, last),
            ([intermediate], _) => self.escape(*intermediate, last),
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, params: &vte::Params, bytes: &[u8], ignored: bool, last: char) {
        let (marker, intermediate) = match *bytes {
            _ if ignored => return,
            [] => (0, 0),
            [marker @ b'<'..=b'?'] => (marker, 0),
            [intermediate] => (0, intermediate),
            [marker @ b'<'..=b'?', intermediate] => (marker, intermediate),
            _ => return,
        };
        let groups: Vec<_> = params.iter().collect();
        self.0.push(format!("CSI {marker} {groups:?} {intermediate} {}", last as u8));
    }

    fn osc_dispatch(&mut self, fields: &[&[u8]], bell: bool) {
        self.0.push(format!("OSC {} {bell}", String::from_utf8_lossy(&fields.join(&b';'))));
    }

    fn unhook(&mut self) {
        self.0.push("DCS".into());
    }
}

fn is_open_string(token: &str) -> bool {
    let opens = ["\x1bP", "\x1b_", "\x1b]"].iter().any(|start| token.starts_with(start));
    opens && !token.ends_with("\x1b\\") && !token.ends_with('\x07')
}

/// Every string here is terminated, because xterm and we drop one that is not, while `vte` acts
/// on it.
#[test]
fn the_tokenizer_agrees_with_vte() {
    for seed in 0..1500 {
        let rng = &mut Rng::with_seed(seed);
        let token = |rng: &mut Rng| match generate::token(rng) {
            token if token == "\x1b]2;" => "\x1b[".into(),
            token if is_open_string(&token) => String::new(),
            // After a lone ESC, these would open a string.
            token if token.starts_with(['P', 'X', '^', '_', ']']) => String::new(),
            _ if rng.u8(..4) == 0 => generate::pick(rng, "\x1b[|1|;|:|?| |$|m|\n|\x1a|é").into(),
            token => token,
        };
        let stream: String = (0..40).map(|_| token(rng)).collect();
        let mut ours = Tokens::default();
        let mut theirs = Tokens::default();
        let mut parser = Parser::default();
        for chunk in generate::chunks(rng, &stream) {
            parser.advance(chunk, &mut ours);
        }
        vte::Parser::new().advance(&mut theirs, stream.as_bytes());
        assert_eq!(ours, theirs, "seed {seed}: {stream:?}");
    }
}

/// Prints a character at a time, into cells.
struct Simple(Emulator);

impl Handler for Simple {
    fn print(&mut self, text: &str, _: bool) {
        for c in text.chars() {
            self.0.print_simply(c);
        }
    }

    fn control(&mut self, byte: u8) {
        self.0.control(byte);
    }

    fn escape(&mut self, intermediate: u8, last: u8) {
        self.0.escape(intermediate, last);
    }

    fn csi(&mut self, csi: &Csi, last: u8) -> ControlFlow<()> {
        if (csi.marker, csi.intermediate, last) == (0, 0, b'b') {
            self.0.repeat_simply(csi.or(0, 1));
            return ControlFlow::Continue(());
        }
        self.0.csi(csi, last)
    }

    fn osc(&mut self, body: &str, terminator: &'static str) -> ControlFlow<()> {
        self.0.osc(body, terminator)
    }

    fn dcs(&mut self, body: &str) -> ControlFlow<()> {
        self.0.dcs(body)
    }

    fn apc(&mut self, body: &str) -> ControlFlow<()> {
        self.0.apc(body)
    }

    fn shows_images(&self) -> bool {
        self.0.shows_images()
    }
}

fn feed(mut text: &str, handler: &mut impl Handler) {
    let mut parser = Parser::default();
    while !text.is_empty() {
        text = &text[parser.advance(text, handler)..];
    }
}

fn assert_fast_equals_simple(size: Size, stream: &str) {
    let new = || Emulator::new(size, Options::default());
    let mut fast = new();
    let mut simple = Simple(new());
    feed(stream, &mut fast);
    feed(stream, &mut simple);
    let [fast, simple] = [fast, simple.0].map(|mut emulator| {
        let lines: Vec<_> = emulator.transcript().lines(0..u64::MAX).collect();
        (emulator.snapshot(), lines, emulator.cursor_position())
    });
    assert_eq!(fast, simple, "{size}: {stream:?}");
}

#[test]
fn runs_and_packed_lines_equal_single_characters_in_cells() {
    for seed in 0..1200 {
        let rng = &mut Rng::with_seed(seed);
        let mut size = generate::size(rng);
        size.cols *= rng.choice([1, 1, 9]).unwrap();
        assert_fast_equals_simple(size, &generate::stream(rng, 150));
    }
}

#[test]
fn repeating_by_rows_equals_repeating_by_characters() {
    let settings = "4h|4l|?7l|?7h|?7h|?2027l|?2027h|?69h\x1b[2;4s|?69h\x1b[3;9s|?69l|2;4r|r|9;9H|9H|2;3H|41m|m";
    for seed in 0..3000 {
        let rng = &mut Rng::with_seed(seed);
        let mut stream = generate::stream(rng, 20);
        for _ in 0..4 {
            for _ in 0..rng.usize(..4) {
                stream += &format!("\x1b[{}", generate::pick(rng, settings));
            }
            let count = rng.choice([1, 2, 7, 30, 45, 999]).unwrap();
            stream += &format!("{}\x1b[{count}b", generate::text(rng));
        }
        assert_fast_equals_simple(generate::size(rng), &stream);
    }
}
