//! Agreement with other implementations: the Unicode crates, and Alacritty's `Term`.

use alacritty_terminal::event::VoidListener;
use alacritty_terminal::index::{Column, Line};
use alacritty_terminal::term::cell::Flags;
use alacritty_terminal::term::test::TermSize;
use alacritty_terminal::term::{Config, Term};
use alacritty_terminal::vte::ansi::Processor;
use oriel_screen::Size;
use unicode_segmentation::UnicodeSegmentation;

use crate::generate::{self, pick};
use crate::{for_seeds, terminal};

#[test]
fn cells_are_the_grapheme_clusters_of_the_text() {
    for_seeds(1000, |rng| {
        let pieces = "a|é|日|😀|\u{301}|\u{200d}|👨|🇩|🇪|❤|\u{fe0f}|🏽|क|्|ष|ि|ᄀ|각|ำ";
        let text: String = ["x"].into_iter().chain((0..10).map(|_| pick(rng, pieces))).collect();
        let mut terminal = terminal(Size { cols: 40, rows: 1 });
        terminal.feed(&text);
        let screen = terminal.snapshot();
        let cells: Vec<_> = screen.rows[0].cells().map(|cell| cell.text).collect();
        assert_eq!(cells, text.graphemes(true).collect::<Vec<_>>());
    });
}

/// The sequences here are those on which `Term` follows xterm.
#[test]
fn common_sequences_draw_what_alacritty_draws() {
    for_seeds(500, |rng| {
        let size = generate::size(rng);
        let stream: String = (0..60)
            .map(|_| match rng.u8(..8) {
                0..4 => pick(rng, "a|bc|hello| |é|0123456789|\r\n|\r").into(),
                4 => format!("\x1b[{};{}H", rng.u8(..9), rng.u8(..15)),
                5 => format!("\x1b[{}{}", rng.u8(..4), pick(rng, "A|B|C|D|E|F|G|d|S|T")),
                6 => format!("\r\x1b[{}C\x1b[{}", rng.u8(..9), pick(rng, "K|1K|2K|J|X|3X|@|2@|P")),
                _ => format!("\r{}", pick(rng, "\x1b[L|\x1b[2M|\x1bM|\x1bD|\x1b[4h|\x1b[4l")),
            })
            .collect();
        let mut ours = terminal(size);
        ours.feed(&stream);
        let dimensions = TermSize::new(size.cols.into(), size.rows.into());
        let mut theirs = Term::new(Config::default(), &dimensions, VoidListener);
        <Processor>::new().advance(&mut theirs, stream.as_bytes());
        for (row, line) in (0..).zip(ours.snapshot().lines()) {
            let cells = (0..size.cols.into()).map(|col| &theirs.grid()[Line(row)][Column(col)]);
            let cells = cells.filter(|cell| !cell.flags.contains(Flags::WIDE_CHAR_SPACER));
            let expected: String = cells.map(|cell| cell.c).collect();
            assert_eq!(line, expected.trim_end(), "row {row} of {size} after {stream:?}");
        }
    });
}
