//! A copy gives the tabs that a program wrote.

use oriel_screen::Size;
use oriel_vt::Terminal;

use crate::{fed, screen};

/// A copy of the whole transcript, with its lines joined by `|`.
fn copy(terminal: &mut Terminal) -> String {
    let transcript = terminal.transcript();
    let lines = transcript.lines(0..u64::MAX).map(|(_, line)| line.copy_text(0..u32::MAX));
    lines.collect::<Vec<_>>().join("|")
}

#[test]
fn a_tab_over_blanks_is_copied_until_one_of_its_cells_changes() {
    for (output, copied) in [
        ("\tcc -o\t\tx", "\tcc -o\t\tx"),
        ("漢e\u{301}\t\x1b[31mred\x1b[m\x1b[K\tz", "漢e\u{301}\tred\tz"),
        ("a       b", "a       b"),
        ("a       b\ra\t", "a\tb"),
        ("abc\r\tx", "abc     x"),
        ("\x1b[44m\x1b[Ka\tb", "a\tb"),
        ("a\tb\tc\rA", "A\tb\tc"),
        ("a\tb\tc\x1b[4GX", "a  X    b\tc"),
        ("a\tb\ra       ", "a       b"),
        ("a\tb\r\x1b[Ka\x1b[9Gb", "a       b"),
        ("a\tb\x1b[3G\x1b[K\x1b[9Gb", "a       b"),
        ("a\tb\r\x1b[P", "       b"),
        ("a\x1b[Ib", "a       b"),
        ("\x1b[3g\x1b[4G\x1bH\ra\tb", "a\tb"),
        ("a\t", "a"),
    ] {
        assert_eq!(copy(&mut fed(40, 2, output)), copied, "{output:?}");
    }
}

#[test]
fn the_cells_stay_blanks_and_any_part_of_a_tab_copies_it() {
    let mut terminal = fed(20, 1, "a\tb");
    assert_eq!(screen(&mut terminal), "a       b");
    assert_eq!(terminal.snapshot().rows, fed(20, 1, "a       b").snapshot().rows);
    let row = &terminal.snapshot().rows[0];
    let copies = [0..1, 0..3, 4..9, 8..30, 25..30].map(|cols| row.copy_text(cols));
    assert_eq!(copies, ["a", "a\t", "\tb", "b", ""]);
}

#[test]
fn tabs_outlast_scrolling_and_any_resizes() {
    let mut random = fastrand::Rng::with_seed(7);
    let pieces = ["\t", "\t", "word", " ", "漢", "e\u{301}", "👩‍💻"];
    for round in 0..150 {
        let mut terminal = fed(80, 6, "");
        let mut lines = Vec::new();
        // One round has enough lines to fill compressed pages of the history.
        for _ in 0..if round == 0 { 5000 } else { random.usize(1..12) } {
            let mut line = String::from(".");
            for _ in 0..random.usize(..9) {
                let piece = random.choice(pieces).unwrap();
                line.push_str(piece);
            }
            line.push('.');
            terminal.feed(&line.replace("word", "\x1b[1mword\x1b[m"));
            // Writing in place moves the row into cells.
            terminal.feed(if random.bool() { "\r.\r\n" } else { "\r\n" });
            lines.push(line);
        }
        let expected = lines.join("|");
        for _ in 0..4 {
            assert_eq!(copy(&mut terminal).trim_end_matches('|'), expected);
            terminal.resize(Size { cols: random.u16(2..40), rows: random.u16(1..12) });
        }
    }
}
