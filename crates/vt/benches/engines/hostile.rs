//! The time that one read of the costliest output takes: each short sequence that acts on a whole
//! row or screen, repeated.

use oriel_screen::Size;

use crate::{SIZE, oriel, seconds};

/// The size of a 4K display. It gets 4 KiB, as much as a PTY gives at once.
const LARGE: Size = Size { cols: 480, rows: 135 };

pub fn run() {
    let link = format!("\x1b]8;;{}\x07", "u".repeat(4000));
    let margins = "\x1b#8\x1b[?69h\x1b[2;999s\x1b[999;2H";
    let wide = "日\x1b[65535b\x1b[H";
    let marks = &"e\u{301}".repeat(70_000);
    let colors = &"\x1b[31ma\x1b[32mb\x1b[33mc\x1b[34md\x1b[35me".repeat(14_000);
    let colors_in_margins = &format!("{colors}\x1b[?69h\x1b[2;999s\x1b[999;2H");
    let marks_in_margins = &format!("{marks}\x1b[?69h\x1b[2;999s\x1b[999;2H");
    let shade = |n: u32| format!("\x1b[38;2;{};{};1;48;5;{}mx", n % 256, n / 256 % 256, n % 7);
    let shades = &(0..70_000).map(shade).collect::<String>();
    let shades_in_margins = &format!("{shades}\x1b[?69h\x1b[2;999s\x1b[999;2H");
    let shades_in_half = &format!("{shades}\x1b[?69h\x1b[30;90s\x1b[999;30H");
    let half_protected = &("\x1b[1\"qa\x1b[\"qb".repeat(35_000) + "\x1b[H");
    let guarded_shades = &format!("\x1bV{shades}");
    // Each case is a name, what comes first, and what is repeated.
    let cases = [
        ("repeat", "", "x\x1b[65535b"),
        ("repeat wide", "", "日\x1b[65535b"),
        ("repeat two-byte", "", "é\x1b[65535b"),
        ("repeat half a flag", "", "🇩\x1b[65535b"),
        ("repeat a vowel sign", "", "ि\x1b[65535b"),
        ("repeat line drawing", "\x1b(0", "q\x1b[65535b"),
        ("repeat over text", "", "\x1b[H日\x1b[2300b"),
        ("repeat in insert mode", "\x1b[4h", "x\x1b[65535b"),
        ("repeat without wrap", "\x1b[?7l", "x\x1b[65535b"),
        ("repeat within margins", margins, "x\x1b[65535b"),
        ("repeat within narrow margins", "\x1b[?69h\x1b[2;3s", "x\x1b[65535b"),
        ("repeat without clusters", "\x1b[?2027l", "🇩\x1b[65535b"),
        ("repeat a link", &link, "x\x1b[65535b"),
        ("scroll", "\x1b[41m", "\x1b[999S"),
        ("scroll down", "\x1b[41m", "\x1b[999T"),
        ("feed lines in colour", "\x1b[41m", "\n"),
        ("scroll within margins", margins, "\n"),
        ("scroll colours within margins", colors_in_margins, "\x1b[S\x1b[T"),
        ("scroll shades within margins", shades_in_margins, "\x1b[S\x1b[T"),
        ("scroll half the columns", shades_in_half, "\n"),
        ("scroll marks within margins", marks_in_margins, "\x1b[S\x1b[T"),
        ("scroll sideways", "\x1b#8", "\x1b6"),
        ("insert lines", "\x1b[41m", "\x1b[99L"),
        ("insert characters", colors, "\r\x1b[@"),
        ("insert columns", colors, "\r\x1b['}"),
        ("clear", "\x1b[41m", "\x1b[2J"),
        ("clear below", "\x1b[41m", "\x1b[J"),
        ("clear selectively", "\x1b[1\"q\x1b[88$x", "\x1b[?J"),
        ("clear guarded", "\x1bV\x1b[88$x", "\x1b[2J"),
        ("clear every other cell", half_protected, "\x1b[?J"),
        ("clear guarded shades", guarded_shades, "\x1b[2J"),
        ("alignment", "", "\x1b#8"),
        ("alignment and clear", "", "\x1b#8\x1b[2J"),
        ("reset", "", "\x1bc"),
        ("alternate screen", "\x1b[41m", "\x1b[?1049;1049;1049;1049;1049;1049h"),
        ("restyle", "", "\x1b[$t"),
        ("restyle colours", colors, "\x1b[$t"),
        ("restyle shades", shades, "\x1b[$t"),
        ("erase a rectangle selectively", colors, "\x1b[${"),
        ("copy", "\x1b#8", "\x1b[$v"),
        ("copy colours", colors, "\x1b[;;;;;;2$v"),
        ("copy wide", wide, "\x1b[;;;;;2$v"),
        ("copy marks", marks, "\x1b[;;;;;2$v"),
        ("synchronized updates", "", "x\n\x1b[?2026h\x1b[?2026;1l"),
        ("queries", "", "\x1b[c"),
        ("long link", &link, "x\n"),
        ("combining marks", "e", "\u{301}"),
    ];
    println!("| Output, ms | 64 KiB at {SIZE} | 4 KiB at {LARGE} |");
    println!("|---|--:|--:|");
    for (name, start, unit) in cases {
        let [usual, large] = [(SIZE, 64 << 10), (LARGE, 4 << 10)].map(|(size, bytes)| {
            let text = unit.repeat(bytes / unit.len());
            let mut engine = oriel(size);
            engine(start);
            seconds(|| engine(&text)) * 1e3
        });
        println!("| {name} | {usual:.1} | {large:.1} |");
    }
}
