//! What sequences draw.

use std::sync::Arc;

use oriel_screen::{CursorShape, Rgb};

use crate::{fed, screen};

#[test]
fn sequences_draw_what_xterm_draws() {
    let filled = "abcde\r\nfghij\r\nklmno";
    for (what, output, expected) in [
        ("a large DCH keeps what is left of the cursor", "\x1b[1;3H\x1b[99P", "ab|fghij|klmno"),
        ("ED 1 on the second row clears the first", "\x1b[2;2H\x1b[1J", "|  hij|klmno"),
        ("CUU in origin mode stays in the region", "\x1b[2;3r\x1b[?6h\x1b[AX", "abcde|Xghij|klmno"),
        ("side margins scroll", "\x1b[?69h\x1b[2;4s\x1b[S", "aghie|flmnj|k   o"),
        ("side margins wrap", "\x1b[?69h\x1b[2;3s\x1b[1;2HXYZ", "aXYde|fZhij|klmno"),
        ("DECIC", "\x1b[1;2H\x1b[2'}", "a  bc|f  gh|k  lm"),
        ("reverse wrap", "\x1b[?45h\x1b[2;1H\x08X", "abcdX|fghij|klmno"),
        ("DECFRA", "\x1b[42;2;2;3;3$x", "abcde|f**ij|k**no"),
        ("DECCRA that overlaps", "\x1b[1;1;2;3;1;2;2;1$v", "abcde|fabcj|kfgho"),
        ("DECERA", "\x1b[1;4;2;9$z", "abc|fgh|klmno"),
        ("DECSED spares DECSCA", "\x1b[H\x1b[1\"qX\x1b[0\"q\x1b[?2J", "X||"),
        ("ED spares only SPA", "\x1b[H\x1b[1\"qX\x1b[0\"q\x1bVY\x1bW\x1b[H\x1b[J", " Y||"),
        ("line drawing", "\x1b[H\x1b(0lqk\x1b(Bq", "┌─┐qe|fghij|klmno"),
        ("OSC 133;L starts one fresh line", "\x1b]133;L\x07\x1b]133;L\x07X", "fghij|klmno|X"),
        ("DECSTR ends SPA's protection", "\x1b[H\x1bVY\x1b[!p\x1b[H\x1b[J", "||"),
        ("REP", "\x1b[HX\x1b[2b", "XXXde|fghij|klmno"),
        ("insert mode", "\x1b[H\x1b[4hXY", "XYabc|fghij|klmno"),
        ("1049 restores the screen", "\x1b[H\x1b[?1049h\nhi\x1b[?1049lX", "Xbcde|fghij|klmno"),
        ("47 keeps the alternate screen", "\x1b[?47h\x1b[Hhi\x1b[?47l\x1b[?47h", "hi||"),
        ("1047 clears it", "\x1b[?1047h\x1b[Hhi\x1b[?1047l\x1b[?47h", "||"),
        ("a wide character does not split", "\x1b[1;5H日", "abcd|日hij|klmno"),
        ("half of one cannot stay", "\x1b[H日本\x1b[1;2HXY", " XY e|fghij|klmno"),
        ("APC is skipped", "\x1b[H\x1b_Gi=1;AAAA\x1b\\X", "Xbcde|fghij|klmno"),
    ] {
        assert_eq!(screen(&mut fed(5, 3, &format!("{filled}{output}"))), expected, "{what}");
    }
}

#[test]
fn a_cluster_is_one_cell_of_the_right_width() {
    for (text, width) in [
        ("e\u{301}", 1),
        ("👨‍👩‍👧‍👦", 2),
        ("🇩🇪", 2),
        ("👍🏽", 2),
        ("❤", 1),
        ("❤\u{fe0f}", 2),
        ("1\u{fe0f}\u{20e3}", 2),
        ("⌚\u{fe0e}", 1),
        ("a\u{fe0f}", 1),
        ("🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}", 2),
        ("\u{1100}\u{1161}\u{11a8}", 2),
        ("\u{995}\u{9be}", 2),
        ("\u{b95}\u{bbe}", 2),
        ("\u{c95}\u{cc0}", 2),
        ("\u{a98f}\u{a9c0}", 1),
        ("\u{a98f}\u{a9c0}\u{a98f}", 2),
        ("\u{1f1e6}", 2),
        ("\u{3297}\u{fe0e}", 1),
        ("\u{605}", 1),
        ("\u{17d8}", 1),
    ] {
        let screen = fed(10, 1, text).snapshot();
        let cells: Vec<_> = screen.rows[0].cells().map(|cell| (cell.text, cell.width)).collect();
        assert_eq!((cells, screen.cursor.col.into()), (vec![(text, width)], width));
    }
}

#[test]
fn a_cluster_that_widens_at_the_edge_wraps() {
    assert_eq!(screen(&mut fed(3, 2, "ab❤\u{fe0f}c")), "ab|❤\u{fe0f}c");
}

#[test]
fn without_mode_2027_widths_add_up() {
    assert_eq!(fed(20, 1, "\x1b[?2027l👨‍👩‍👧❤\u{fe0f}").snapshot().cursor.col, 7);
    assert_eq!(fed(20, 1, "\x1b[?2027l🇩🇪\u{995}\u{9be}").snapshot().cursor.col, 4);
}

#[test]
fn mode_8_leaves_right_to_left_text_to_the_program() {
    let mut terminal = fed(10, 1, "\u{5d0}\u{5d1}\x1b[8$p");
    let ordered = terminal.snapshot();
    terminal.feed("\x1b[8l\x1b[8$p");
    assert_eq!(terminal.take_replies(), b"\x1b[8;1$y\x1b[8;2$y");
    let unordered = fed(10, 1, &terminal.dump()).snapshot();
    assert_eq!([&ordered, &unordered].map(|screen| screen.visual_order(0).visual(0)), [1, 0]);
    assert_eq!(ordered.hash(), unordered.hash());
    assert_eq!(terminal.repair(), "\x1b[8h");
}

#[test]
fn styles_reach_the_snapshot() {
    for (output, expected) in [
        ("\x1b[1;2;3;5;7;8;9;53mx", "0:0-0 bold dim italic blink inverse hidden strike overline"),
        ("\x1b[4:3;58:2::1:2:3mx", "0:0-0 underline=curly ul=#010203"),
        ("\x1b[21;38:2:9:8:7;48;5;200mx", "0:0-0 underline=double fg=#090807 bg=200"),
        ("\x1b[38;5;300;91mx", "0:0-0 fg=9"),
        ("\x1b[1;44m\x1b[K", "0:0-3 bg=4"),
        ("\x1b]8;id=1;http://a/;b\x07x\x1b[my\x1b]8;;\x07z", "0:0-1 link=http://a/;b"),
        ("abcd\x1b[2*x\x1b[1;2;1;3;1;4$r\x1b[1;1;1;4;4$t\x1b[1;1;1;4;24$r", "0:1-2 bold"),
    ] {
        let runs = fed(4, 1, output).snapshot().styled_runs();
        assert_eq!(runs.iter().map(ToString::to_string).collect::<Vec<_>>(), [expected]);
    }
}

#[test]
fn the_cursor_style_can_be_left_to_the_viewer() {
    let style = |output| {
        let cursor = fed(4, 1, output).snapshot().cursor;
        (cursor.shape, cursor.blink)
    };
    assert_eq!(style("\x1b[5 q"), (Some(CursorShape::Bar), Some(true)));
    assert_eq!(style("\x1b[5 q\x1b[0 q"), (None, None));
    assert_eq!(style("\x1b[?12l\x1b[?25h"), (None, None));
}

#[test]
fn colors_are_set_and_reset() {
    let colors = fed(
        4,
        1,
        "\x1b]4;1;#102030;2;rgb:f/8/0\x07\x1b]10;#000;#ffffff\x07\x1b]104;1\x07\x1b]110\x07",
    )
    .snapshot()
    .colors;
    assert_eq!(Vec::from_iter(colors.indexed.clone()), [(2, Rgb(0xff, 0x88, 0))]);
    assert_eq!((colors.foreground, colors.background), (None, Some(Rgb(255, 255, 255))));
}

#[test]
fn rows_that_only_scrolled_are_shared_between_snapshots() {
    let mut terminal = fed(10, 3, "a\r\nb\r\nc");
    let before = terminal.snapshot();
    terminal.feed("\r\nd");
    let after = terminal.snapshot();
    assert!((0..2).all(|row| Arc::ptr_eq(&before.rows[row + 1], &after.rows[row])));
}
