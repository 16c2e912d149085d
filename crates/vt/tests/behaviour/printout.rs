//! The lines that output wrote.

use oriel_screen::Size;
use oriel_vt::{FileScanner, FullScreen, Printout};

fn read(cols: u16, output: &str) -> (String, FullScreen) {
    let mut lines = Vec::new();
    let mut take = |_, text: &str| lines.push(text.to_owned());
    let mut printout = Printout::new(Size { cols, rows: 5 }, 0);
    printout.feed(&output.replace('\n', "\r\n"), &mut take);
    printout.finish(&mut take);
    (lines.join("|"), printout.full_screen())
}

#[track_caller]
fn assert_at_any_width(cases: &[(&str, &str)]) {
    for (output, expected) in cases {
        for cols in [10, 20, 200] {
            assert_eq!(read(cols, output), (expected.to_string(), FullScreen::Kept), "{output:?}");
        }
    }
}

#[test]
fn text_is_kept_whatever_the_screen_would_make_of_it() {
    assert_at_any_width(&[
        ("a\tb\t\tc\t\n\n\td", "a\tb\t\tc\t||\td"),
        ("-a  \n \n+b \x1b[m\nlong\rok  \nName: ", "-a  | |+b |ok|Name:"),
        ("error\n\x1b[H\x1b[2J\x1b[3Jsecond\n", "error|second"),
        ("one\x1bctwo\n\x1b[H\x1b[Jthree\n\x1b[H\x1b[Jfour", "one|two|three|four"),
        ("a\n\x1b[Hb\n\x1b[Hc\n", "a|b|c"),
        ("\x1b[Ha line that is long 1%\ra line that is long 100%\n", "a line that is long 100%"),
        ("a\n\x1b[9Ab\n", "a|b"),
        ("\x1b[?7l\x1b[2;3r\x1b(0\x1b[4ha line that is long\n", "a line that is long"),
        ("\x1b[31me\u{301}日本\x1b[m\x1b[K\u{9b}\n", "e\u{301}日本"),
        ("\x1b[?1049hnever\nleft\n", "never|left"),
    ]);
}

#[test]
fn a_redrawn_line_reads_as_it_ended() {
    assert_at_any_width(&[
        ("10%\r50%\r100%\n", "100%"),
        ("a long line of progress, 10%\r\x1b[Kdone\n", "done"),
        ("a long line of progress, 10%\x1b[2K\x1b[Gdone\n", "done"),
        (
            "a long line of progress, 10%\ra long line of progress, 99%\n",
            "a long line of progress, 99%",
        ),
        ("first\na: 1\nb: 1\n\x1b[2Aa: 2\nb: 2\n", "first|a: 2|b: 2"),
        ("N\x08NA\x08A_\x08me", "NAme"),
        ("a\tb\rx\n日本\rx", "x\tb|x 本"),
        ("wait\x1b7 1\x1b8 2\n", "wait 2"),
        ("a\x1b7\x1b[5;1Hbar\x1b8b\n\x1b7\x1b[5;1H\x1b[K\x1b8c", "ab|c"),
    ]);
}

#[test]
fn a_program_that_counts_wrapped_rows_is_followed() {
    assert_eq!(read(10, "keep\n0123456789abc\r\x1b[K\x1b[A\x1b[Knew\n").0, "keep|new");
    assert_eq!(read(10, "keep\n0123456789abc\n\x1b[2A\x1b[Jnew\n").0, "keep|new");
    assert_eq!(read(10, ">>> 456789 \rabc\n").0, ">>> 456789abc");
}

#[test]
fn a_string_goes_only_if_it_is_closed() {
    assert_at_any_width(&[
        ("a\x1b]2;title\x07b\x1bPq#0\n-\x1b\\c", "abc"),
        ("a\x1b_junk\ndone\n", "ajunk|done"),
        ("a\x1b]junk\ndone\x1b[m\n\x1b]133;D\x07", "ajunk|done"),
    ]);
}

#[test]
fn a_full_screen_display_that_was_closed_is_said_to_be_missing() {
    let output = "wait\x1b[?1049h\x1b[Hpage\x1b[?1049l\r\x1b[KA\nB\n";
    assert_eq!(read(20, output), ("A|B".into(), FullScreen::Dropped));
}

#[test]
fn a_line_is_given_again_only_if_it_changed_or_is_unfinished() {
    let mut printout = Printout::new(Size { cols: 20, rows: 5 }, 7);
    let mut step = |output: &str| {
        let mut lines = Vec::new();
        let mut take = |number, text: &str| lines.push(format!("{number} {text}"));
        printout.feed(output, &mut take);
        printout.peek(&mut take);
        lines.join("|")
    };
    assert_eq!(step("a\r\nb\r\nName? "), "7 a|8 b|9 Name?");
    assert_eq!(step("Ada\r\n"), "9 Name? Ada");
    assert_eq!(step(""), "");
    assert_eq!(step("\x1b[2AB\x1b[2B\r"), "8 B");
}

#[test]
fn a_binary_file_neither_swallows_nor_draws_over_the_lines_around_it() {
    let junk = "\u{fffd}".repeat(20);
    for sequence in ["\x1b\x0e\u{fffd}^", "\x1bM\x1bM", "\x1b[9A", "\x1b[2;1H"] {
        let (lines, _) = read(80, &format!("one\ntwo\n{junk}{sequence}\nend\n"));
        assert!(lines.starts_with("one|two|") && lines.ends_with("|end"), "{lines:?}");
    }
}

#[test]
fn an_image_from_a_file_is_whole_wherever_a_read_has_cut_its_command() {
    let output = "before\x1b_Ga=T,f=24,s=1,v=1,t=f;L3RtcC9h\x1b\\after";
    for cut in 0..=output.find("\\after").unwrap() {
        let (first, second) = output.split_at(cut);
        let mut scanner = FileScanner::default();
        scanner.scan(first);
        let request = scanner.scan(second).remove(0);
        let mut rest = second[..request.range.start].to_owned();
        assert!(request.push_with_data("rgb".into(), &mut rest));
        rest.push_str(&second[request.range.end..]);

        let mut lines = Vec::new();
        let mut take = |_, text: &str| lines.push(text.to_owned());
        let mut printout = Printout::new(Size { cols: 80, rows: 5 }, 0);
        printout.feed(first, &mut take);
        printout.feed(&rest, &mut take);
        printout.finish(&mut take);
        assert_eq!(lines, ["beforeafter"], "{first:?}");
        assert!(!printout.has_cut_image(), "{first:?}");
    }
}
