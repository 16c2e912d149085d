//! A syllable is one cell, except for programs that count its letters.

use oriel_screen::VisualOrder;

use crate::{fed, screen};

/// Four letters of one column each, two of them with a virama.
const SYLLABLE: &str = "स्त्री";
const ALTERNATE: &str = "\x1b[?1049h";
const PROMPT: &str = "\x1b]133;A\x07\x1b]133;B\x07";

/// The columns that `text` takes after `before`, which must also hold after a dump.
fn width(before: &str, text: &str) -> u16 {
    let mut terminal = fed(20, 2, before);
    let mut rebuilt = fed(20, 2, &terminal.dump());
    terminal.feed(text);
    rebuilt.feed(text);
    assert_eq!(rebuilt.snapshot(), terminal.snapshot(), "{before:?}");
    assert_eq!(fed(20, 2, &terminal.dump()).snapshot(), terminal.snapshot(), "{before:?}");
    terminal.snapshot().cursor.col
}

#[test]
fn letters_add_up_on_the_alternate_screen_and_at_a_prompt() {
    assert_eq!(width("", SYLLABLE), 2);
    let editor = ("\x1b[?2004h", "\x1b[?2004l");
    for (enter, leave) in [(ALTERNATE, "\x1b[?1049l"), (PROMPT, "\x1b]133;C\x07"), editor] {
        assert_eq!(width(enter, SYLLABLE), 4);
        assert_eq!(width(&format!("{enter}{leave}"), SYLLABLE), 2);
    }
}

#[test]
fn emoji_stay_whole_where_letters_add_up() {
    for emoji in
        ["👨‍👩‍👧", "🇩🇪", "👍🏽", "❤\u{fe0f}", "❤\u{fe0f}\u{200d}🔥", "🏳\u{fe0f}\u{200d}⚧\u{fe0f}"]
    {
        assert_eq!(width(ALTERNATE, emoji), 2, "{emoji}");
    }
}

#[test]
fn a_program_that_knows_mode_2027_gets_clusters_until_it_ends() {
    for knowing in ["\x1b[?2027h", "\x1b[?2027$p"] {
        assert_eq!(width(&format!("{knowing}{ALTERNATE}"), SYLLABLE), 2);
        assert_eq!(width(&format!("{ALTERNATE}{knowing}"), SYLLABLE), 2);
        for end in ["\x1b[?1049l", "\x1b]133;D\x07"] {
            assert_eq!(width(&format!("{ALTERNATE}{knowing}{end}{ALTERNATE}"), SYLLABLE), 4);
        }
    }
}

#[test]
fn erasing_a_vowel_leaves_its_consonant() {
    assert_eq!(screen(&mut fed(20, 1, &format!("{PROMPT}का\x08\x1b[K"))), "क");
}

#[test]
fn emoji_add_up_only_in_a_shells_command_line() {
    let line = "\x1b]133;A\x07\x1b]133;B;redraw=last\x07";
    for (emoji, sum) in [("👨‍👩‍👧", 6), ("👍🏽", 4), ("🇩🇪", 2), ("❤\u{fe0f}", 1)]
    {
        assert_eq!(width(line, emoji), sum, "{emoji}");
        for next in ["\x1b]133;C\x07", PROMPT, ALTERNATE] {
            assert_eq!(width(&format!("{line}{next}"), emoji), 2, "{emoji} {next:?}");
        }
    }
}

#[test]
fn an_emoji_stays_if_a_program_has_counted_one_column_for_it() {
    for (emoji, expected) in [("⚠\u{fe0f}", "[⚠\u{fe0f}]"), ("⌚\u{fe0f}", "[ ]"), ("👍", "[ ]")]
    {
        let output = format!("{ALTERNATE}[{emoji}\x1b[3G]");
        assert_eq!(screen(&mut fed(20, 1, &output)), expected);
        assert_eq!(width(&output, ""), 3);
    }
}

#[test]
fn a_mark_reaches_its_letter_after_a_line_editor_has_gone_to_the_next_row() {
    assert_eq!(fed(4, 2, "abce \r\u{301}z").snapshot().text(), "abce\u{301}\nz\n");
    assert_eq!(fed(4, 2, "abce\r\n\u{301}z").snapshot().text(), "abce\nz\n");
}

#[test]
fn a_right_to_left_mark_that_starts_a_line_leads_its_first_cell() {
    assert_eq!(width("\u{200f}\x1b[31m\x1b[K", "- א"), 3);
    let mut terminal = fed(20, 3, "\u{200f}\x1b[31m- א\r\n\u{200f}\r\n- א");
    assert_eq!(screen(&mut terminal), "\u{200f}- א||- א");
    let snapshot = terminal.snapshot();
    let column_of_dash = |row: usize| VisualOrder::of(&snapshot.rows[row]).visual(0);
    assert_eq!([column_of_dash(0), column_of_dash(2)], [2, 0]);
    let latin = fed(20, 1, "\u{200f}pdf\u{200f}.\u{200f}sh").snapshot();
    assert!(VisualOrder::of(&latin.rows[0]).is_plain());
    let quoted = fed(20, 1, "\u{200f}'א' git").snapshot();
    let order = VisualOrder::of(&quoted.rows[0]);
    assert_eq!([0, 1, 2, 4].map(|col| order.visual(col)), [6, 5, 4, 0]);
}

#[test]
fn in_the_command_line_of_fish_they_add_up_as_its_string_length_gives() {
    let line = "\x1b]133;A\x07\x1b]133;B;widths=fish\x07";
    for (emoji, sum) in [("👨‍👩‍👧", 6), ("👍🏽", 2), ("🇩🇪", 2), ("❤\u{fe0f}", 2), ("⌚\u{fe0e}", 2)]
    {
        assert_eq!(width(line, emoji), sum, "{emoji}");
    }
}
