//! Hostile output meets limits. Memory is counted for each thread, so that tests do not mix.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use oriel_screen::{ClipboardKind, Size};
use oriel_vt::{Event, Options, Terminal};

use crate::{fed, screen};

thread_local!(static IN_USE: Cell<isize> = const { Cell::new(0) });

struct Counting;

// SAFETY: every call is passed on unchanged to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        IN_USE.set(IN_USE.get() + layout.size() as isize);
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        IN_USE.set(IN_USE.get() - layout.size() as isize);
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The bytes that a terminal holds after `start` and `count` times `unit(index)`.
fn held(history_lines: usize, start: &str, count: u32, unit: impl Fn(u32) -> String) -> isize {
    let before = IN_USE.get();
    let options = Options { history_lines, ..Options::default() };
    let mut terminal = Terminal::new(Size { cols: 120, rows: 40 }, options);
    terminal.feed(start);
    for index in 0..count {
        terminal.feed(&unit(index));
    }
    terminal.snapshot();
    IN_USE.get() - before
}

#[test]
fn an_idle_terminal_is_small() {
    assert!(held(100_000, "$ ", 0, |_| String::new()) < 64 << 10);
}

#[test]
fn only_the_rows_that_are_edited_take_cells() {
    let edited = |rows| held(100_000, "", rows, |_| "$ ab\x08c\r\n".into());
    assert!(edited(1) - edited(0) < 4 << 10);
    let cleared =
        held(10, "", 40, |row| format!("ab\rc\r\n{}", if row == 39 { "\x1b[2J" } else { "" }));
    assert!(edited(40) - cleared > 30 << 10);
}

#[test]
fn a_line_of_history_takes_less_than_56_bytes() {
    let line = |n: u32| {
        let hash = n.wrapping_mul(2_654_435_761);
        format!(
            "\x1b[1;32m   Compiling\x1b[m crate-{} v0.{}.0 (\x1b[38;5;208m/src/{hash:x}\x1b[m)\r\n",
            hash % 997,
            n % 31
        )
    };
    assert!(held(100_000, "", 20_000, line) < 56 * 20_000);
}

#[test]
fn floods_leave_memory_bounded() {
    let repeated = |start, unit: &str| held(10, start, 300, |_| unit.repeat(4096 / unit.len()));
    for (what, bytes) in [
        ("an endless title", repeated("\x1b]2;", "x")),
        ("an endless DCS", repeated("\x1bP", "x")),
        ("an endless APC", repeated("\x1b_", "x")),
        ("endless parameters", repeated("\x1b[", "1;")),
        ("endless combining marks", repeated("e", "\u{301}\u{302}\r\x1b[C")),
        ("keyboard modes", repeated("", "\x1b[>1u")),
        ("titles", repeated("\x1b]2;a long title\x07", "\x1b[22t")),
        ("unread replies", repeated("", "\x1b[c")),
        ("one endless line", repeated("", "x")),
        ("styles", held(10, "", 30_000, |n| format!("\r\x1b[38;2;{};{};0mx", n >> 8, n & 255))),
        ("clusters", repeated("", "\re\u{301}\u{302}")),
        ("links", held(10, "", 30_000, |n| format!("\r\x1b]8;;http://{n:0100}\x07x"))),
    ] {
        assert!(bytes < 900 << 10, "{what}: {bytes} bytes");
    }
}

#[test]
fn unread_events_give_way_to_newer_ones() {
    let mut terminal = fed(10, 1, &format!("{}\x1b]7;last\x07", "\x1b]7;\x07".repeat(70_000)));
    let events = terminal.take_events();
    assert_eq!((events.len(), events.last()), (65_536, Some(&Event::Directory("last".into()))));
}

#[test]
fn a_string_past_its_limit_is_dropped_whole() {
    let mut terminal = fed(10, 1, &format!("\x1b]7;{}\x07ok", "x".repeat(20_000)));
    assert_eq!((screen(&mut terminal), terminal.take_events()), ("ok".into(), vec![]));
    terminal.feed(&format!("\x1b]52;c;{}\x07", "QUFB".repeat(50_000)));
    let text = "A".repeat(150_000);
    assert_eq!(
        terminal.take_events(),
        [Event::ClipboardStore { kind: ClipboardKind::Clipboard, text }]
    );
}

#[test]
fn an_endless_line_is_split_without_loss() {
    let transcript = fed(100, 2, &"x".repeat(150_000)).transcript();
    let lengths: Vec<_> = transcript.lines(0..9).map(|(_, row)| row.text().len()).collect();
    assert_eq!(lengths, [65_600, 65_600, 18_800]);
}

#[test]
fn the_widest_row_can_have_a_style_for_each_cell() {
    let row = |blue| (0..2000).map(move |n| format!("\x1b[38;2;{};{};{blue}mx", n >> 8, n & 255));
    let twice: String = row(0).chain(["\r".into()]).chain(row(1)).collect();
    assert_eq!(
        fed(2000, 1, &twice).snapshot(),
        fed(2000, 1, &row(1).collect::<String>()).snapshot()
    );
}
