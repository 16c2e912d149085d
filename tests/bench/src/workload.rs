//! Seeded streams of output for a 120x40 screen. The emulator's own benchmark shares this file.

use std::fmt::Write;

use fastrand::Rng;

/// The streams: log lines, the same in colours, lines in many scripts, and full-screen updates.
pub const NAMES: [&str; 4] = ["plain", "color", "unicode", "tui"];

const WORDS: &str = "passed failed Building lib/parse.c for const void == if while Option<&T> \
    0xdead00 check at -> elapsed 4.71ms ( ) import node.next";
const SCRIPTS: &str = "中文字 déjà Спасибо ← ● 🚀 ひらがなで a\u{308} ─ world";
const STYLES: [&str; 4] = ["1;34", "33", "38;5;141", "38;2;240;120;30"];

/// At least `bytes` of the stream called `name`.
pub fn generate(name: &str, bytes: usize) -> String {
    let mut rng = Rng::with_seed(1);
    let words: Vec<_> = if name == "unicode" { SCRIPTS } else { WORDS }.split(' ').collect();
    let sentence = |rng: &mut Rng, out: &mut String| {
        for index in 0..rng.usize(2..=16) {
            let space = if index == 0 { "" } else { " " };
            let word = words[rng.usize(..words.len())];
            let _ = if name == "color" && rng.u8(..10) < 3 {
                write!(out, "{space}\x1b[{}m{word}\x1b[0m", STYLES[rng.usize(..4)])
            } else {
                write!(out, "{space}{word}")
            };
        }
    };
    let mut out = String::with_capacity(bytes + 8192);
    while out.len() < bytes {
        if name != "tui" {
            sentence(&mut rng, &mut out);
            out.push_str("\r\n");
            continue;
        }
        out.push_str("\x1b[?2026h");
        for row in 1..=40 {
            let _ = write!(out, "\x1b[{row};1H\x1b[38;5;{}m", rng.u8(..));
            let start = out.len();
            sentence(&mut rng, &mut out);
            out.truncate(out.len().min(start + 100));
            out.push_str("\x1b[0m\x1b[K");
        }
        out.push_str("\x1b[?2026l");
    }
    out
}
