//! History, line numbers, marks and resizing.

use oriel_screen::{MarkKind, Position, Size};
use oriel_vt::{Direction, Event, Options, Terminal};

use crate::{fed, screen, transcript};

fn resized(terminal: &mut Terminal, cols: u16, rows: u16) -> (String, u16, u16) {
    terminal.resize(Size { cols, rows });
    let cursor = terminal.snapshot().cursor;
    (screen(terminal), cursor.row, cursor.col)
}

#[test]
fn narrowing_and_widening_again_gives_the_same_screen() {
    let mut terminal = fed(8, 3, "old\r\nabcdefgh\r\n日本語\r\n$ ");
    assert_eq!(resized(&mut terminal, 3, 3), ("本|語|$".into(), 2, 2));
    assert_eq!(resized(&mut terminal, 8, 3), ("abcdefgh|日本語|$".into(), 2, 2));
    assert_eq!(resized(&mut terminal, 8, 5), ("old|abcdefgh|日本語|$|".into(), 3, 2));
}

#[test]
fn a_prompt_after_unfinished_output_stays_on_its_own_line() {
    for fresh in ["\x1b[J", "\x1b]133;A\x07"] {
        let mut terminal = fed(6, 3, &format!("out%     \r{fresh}$ "));
        assert_eq!(resized(&mut terminal, 20, 3), ("out%|$|".into(), 1, 2));
    }
}

#[test]
fn a_shell_that_redraws_its_prompt_after_a_resize_finds_its_start() {
    let prompt = "\x1b]133;A\x07$ \x1b]133;B\x07echo 1234567890";
    // Where a shell cannot keep up, several resizes come before one redraw.
    for widths in [&[4][..], &[30], &[30, 4], &[4, 30], &[30, 40, 10]] {
        let mut terminal = fed(10, 6, &format!("{}{prompt}", "out\r\n".repeat(6)));
        for &cols in widths {
            terminal.resize(Size { cols, rows: 6 });
        }
        terminal.feed(&format!("\r\x1b[A\x1b[J{prompt}"));
        let expected = format!("{}$ echo 1234567890", "out|".repeat(6));
        assert_eq!(transcript(&mut terminal), expected, "{widths:?}");
    }
}

/// Resizes a terminal that shows `prompt` below some output, and gives it `redraw` after each step.
fn assert_one_whole_prompt(prompt: &str, redraw: impl Fn(u16) -> String) {
    for widths in [&[8][..], &[8, 4, 20], &[4, 5, 30, 6]] {
        let mut terminal = fed(20, 8, &format!("{}{prompt}", "out\r\n".repeat(8)));
        let mut old_cols = 20;
        for &cols in widths {
            terminal.resize(Size { cols, rows: 8 });
            terminal.feed(&redraw(old_cols));
            old_cols = cols;
        }
        let expected = format!("{}the-first-line|$ x", "out|".repeat(8));
        assert_eq!(transcript(&mut terminal), expected, "{widths:?}");
    }
}

#[test]
fn a_shell_that_redraws_only_the_last_line_of_its_prompt_keeps_the_others() {
    let last_line = "$ \x1b]133;B;redraw=last\x07x";
    let prompt = format!("\x1b]133;A\x07the-first-line\r\n{last_line}");
    assert_one_whole_prompt(&prompt, |_| format!("\r\x1b[K{last_line}"));
}

#[test]
fn a_prompt_that_is_repainted_without_its_marks_is_still_found() {
    let prompt = "\x1b]133;A\x07the-first-line\r\n$ \x1b]133;B;redraw=all\x07x";
    assert_one_whole_prompt(prompt, |old_cols| {
        format!("\r\x1b[{}A\x1b[Jthe-first-line\r\n$ x", 14_u16.div_ceil(old_cols))
    });
}

#[test]
fn at_a_continuation_prompt_the_cursor_follows_its_text() {
    let mut terminal = fed(10, 4, "\x1b]133;A\x07$ \x1b]133;B;redraw=last\x07echo 'a\r\n> b");
    assert_eq!(resized(&mut terminal, 5, 4), ("$ ech|o 'a|> b|".into(), 2, 3));
}

#[test]
fn once_the_command_runs_the_cursor_follows_its_text() {
    let mut terminal =
        fed(10, 6, "\x1b]133;A\x07$ \x1b]133;B\x07echo 1234567890\r\n\x1b]133;C\x07");
    assert_eq!(resized(&mut terminal, 30, 3), ("$ echo 1234567890||".into(), 1, 0));
}

#[test]
fn text_below_the_cursor_survives_shrinking() {
    let mut terminal = fed(4, 4, "a\r\nb\r\nc\r\nd\x1b[H");
    assert_eq!(resized(&mut terminal, 4, 2), ("c|d".into(), 0, 0));
    assert_eq!(transcript(&mut terminal), "a|b|c|d");
}

#[test]
fn the_primary_screen_is_rewrapped_under_the_alternate_one() {
    let mut terminal = fed(8, 3, "abcdef\r\n$ \x1b[?1049h\x1b[H12345678");
    assert_eq!(resized(&mut terminal, 4, 3).0, "1234||");
    terminal.feed("\x1b[?1049lx");
    assert_eq!(screen(&mut terminal), "abcd|ef|$ x");
}

#[test]
fn clearing_the_screen_keeps_its_text_and_a_resize_does_not_bring_it_back() {
    let mut terminal = fed(8, 2, "a\r\nb\x1b[H\x1b[2Jc\r\nd");
    assert_eq!(transcript(&mut terminal), "a|b|c|d");
    assert_eq!(resized(&mut terminal, 8, 4).0, "c|d||");
}

#[test]
fn line_numbers_go_on_after_the_history_is_cleared() {
    for clear in ["\x1b[H\x1b[2J\x1b[3J", "\x1bc"] {
        let mut terminal = fed(8, 2, &format!("a\r\nb\r\nc{clear}d"));
        assert_eq!((transcript(&mut terminal), terminal.transcript().range()), ("d".into(), 3..4));
        assert!(terminal.take_events().contains(&Event::HistoryCleared));
        assert_eq!(terminal.transcript().with_cleared_from(1).range(), 1..4);
        terminal.clear_history();
        assert_eq!(terminal.transcript().with_cleared_from(1).range(), 3..4);
    }
}

#[test]
fn a_region_at_the_top_scrolls_into_the_history() {
    assert_eq!(transcript(&mut fed(8, 3, "\x1b[3Hbar\x1b[1;2ra\r\nb\r\nc")), "a|b|c|bar");
    assert_eq!(transcript(&mut fed(8, 1, "a\x1b[?1049hb\r\nc\r\n")), "a");
}

#[test]
fn the_history_keeps_its_limit_and_a_transcript_does_not_change() {
    let options = Options { history_lines: 5000, ..Options::default() };
    let mut terminal = Terminal::new(Size { cols: 20, rows: 2 }, options);
    let count =
        |range: std::ops::Range<u32>| range.map(|n| format!("line {n}\r\n")).collect::<String>();
    terminal.feed(&count(0..20_000));
    let early = terminal.transcript();
    terminal.feed(&count(20_000..40_000));
    assert_eq!((early.range(), terminal.transcript().range()), (14_999..20_001, 34_999..40_001));
    assert!(early.lines(0..20_000).all(|(n, row)| row.text() == format!("line {n}")));
}

#[test]
fn marks_keep_their_places_in_the_history() {
    let command = format!(
        "\x1b]133;A\x07$ \x1b]133;B\x07ls\r\n\x1b]133;C\x07\r\x1b[K{}",
        "out\r\n".repeat(9000)
    );
    let mut terminal = fed(3, 2, &command.repeat(2));
    let at = |line, col| Position { line, col };
    let input = Event::Mark { kind: MarkKind::Input, at: at(9001, 2), params: String::new() };
    assert_eq!(terminal.take_events()[4], input);
    let transcript = terminal.transcript();
    assert_eq!(
        transcript.find_mark(MarkKind::Input, at(0, 2), Direction::Forwards),
        Some(at(9001, 2))
    );
    assert_eq!(
        transcript.find_mark(MarkKind::Output, at(9002, 0), Direction::Backwards),
        Some(at(1, 0))
    );
    assert_eq!(transcript.find_mark(MarkKind::End, at(u64::MAX, 0), Direction::Backwards), None);
}

#[test]
fn a_dump_holds_only_what_a_resize_could_pull_back() {
    let lines: String = (0..500).map(|n| format!("<{n}>\r\n")).collect();
    let mut terminal = fed(10, 2, &lines);
    let dump = terminal.dump();
    assert!(dump.contains("<399>") && !dump.contains("<398>"));
    assert!(resized(&mut terminal, 10, 1000).0.starts_with("<399>|"));
}

#[test]
fn a_dump_of_what_is_shown_holds_nothing_else() {
    let terminal =
        fed(10, 1, "secret\r\nsecret\x1b]2;secret\x07\x1b[22t\x1b]2;vim\x07\x1b[?1049h\rshown");
    assert_eq!(terminal.dump().matches("secret").count(), 3);
    assert!(terminal.dump_shown().contains("shown") && !terminal.dump_shown().contains("secret"));
}

#[test]
fn a_program_cannot_renumber_lines_once_there_are_any() {
    assert_eq!(fed(10, 1, "a\r\n\x1b]7799;line;50\x07").transcript().range(), 0..2);
}

#[test]
fn lines_below_an_overlong_one_keep_their_numbers_as_it_scrolls_away() {
    let mut terminal = fed(120, 40, &format!("{}\r\nnext", "x".repeat(66_000)));
    let at = terminal.cursor_position();
    terminal.feed(&"\r\n".repeat(60));
    let (_, line) = terminal.transcript().lines(at.line..at.line + 1).next().unwrap();
    assert_eq!(line.text(), "next");
}

#[test]
fn a_dump_with_the_history_rebuilds_every_line_and_recalls_no_more() {
    let lines: String = (0..500).map(|n| format!("<{n}>\r\n")).collect();
    let mut terminal = fed(10, 2, &format!("gone\r\n\r\n\x1b[3J{lines}\x1b[2Ja\r\nb"));
    let mut copy = fed(10, 2, &terminal.dump_with_history());
    assert_eq!(transcript(&mut copy), transcript(&mut terminal));
    assert_eq!(copy.transcript().range(), terminal.transcript().range());
    assert_eq!(resized(&mut copy, 10, 9), resized(&mut terminal, 10, 9));
}

#[test]
fn feeding_can_stop_at_each_mark() {
    let mut terminal = fed(10, 2, "a\x1b]13");
    assert_eq!(terminal.feed_to_mark("3;C\x07b\x1b]133;D\x1b\\c"), 4);
    assert_eq!(terminal.feed_to_mark("b\x1b]133;D\x1b\\c"), 10);
    assert_eq!(screen(&mut terminal), "ab|");
}

#[test]
fn a_pseudoconsole_gets_no_history_back_when_the_screen_grows() {
    let grown = |modes: &str| resized(&mut fed(10, 2, &format!("{modes}a\r\nb\r\nc")), 10, 4);
    assert_eq!(grown(""), ("a|b|c|".into(), 2, 1));
    assert_eq!(grown("\x1b[?9001h"), grown(""));
    assert_eq!(grown("\x1b[?7580h"), ("b|c||".into(), 1, 1));
    assert_eq!(grown("\x1b[?7580h\x1bc"), ("b|c||".into(), 1, 1));
}

#[test]
fn a_guarded_row_that_outlasts_clearing_is_not_in_the_history_too() {
    let mut terminal = fed(4, 3, "\x1bVkept\x1bW\r\ngone\x1b[2J\x1b[2J");
    assert_eq!(transcript(&mut terminal), "gone|kept|");
}
