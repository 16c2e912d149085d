//! Giving a shell a sane terminal.

use crate::{fed, screen};

#[test]
fn a_sane_terminal_needs_no_repair() {
    assert_eq!(fed(20, 4, "\x1b[1mbold\x1b[m\r\n\x1b[5 q\x1b]11;#102030\x07").repair(), "");
    assert_eq!(fed(20, 4, "\x1b[?7580;9001h").repair(), "");
}

#[test]
fn whatever_was_left_on_is_turned_off_and_the_cursor_stays() {
    let left_on = [
        "\x1b[?1049h\x1b[>5u\x1b[?1003h\x1b[?1006h\x1b[Hjunk",
        "\x1b[>1u\x1b[31m\x1b[?1049h\x1b[>3u",
        "\x1b[1;2r\x1b[?6h\x1b[2;1H",
        "\x1b[?69h\x1b[2;5s\x1b[2;1H",
        "\x1b[?7l\x1b[4h\x1b[20h\x1b[?25l\x1b[?5h\x1b[?1h\x1b=\x1b[?2026h",
        "\x1b(0\x1b)0\x0e\x1b[8m\x1b]8;;http://a\x07\x1b[>4;2m\x1b[?1004h\x1b[?2004h",
    ];
    let probe = "a line that is longer than a row\r\nlqk\r\nlast";
    let mut sane = fed(20, 4, &format!("first\r\n{probe}"));
    for modes in left_on {
        let mut terminal = fed(20, 4, &format!("first\r\n{modes}"));
        terminal.feed(&terminal.repair());
        assert_eq!(terminal.repair(), "", "{modes:?}");
        terminal.feed(probe);
        assert_eq!(screen(&mut terminal), screen(&mut sane), "{modes:?}");
        assert_eq!(terminal.snapshot(), sane.snapshot(), "{modes:?}");
    }
}
