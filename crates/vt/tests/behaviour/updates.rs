//! Synchronized updates: no reader sees the middle of one.

use oriel_screen::Size;

use crate::{fed, replies, screen, transcript};

#[test]
fn readers_see_the_last_whole_update() {
    let mut terminal = fed(10, 1, "\x1b[?2026hone\x1b[?2026l\x1b[?2026h\rtw");
    assert_eq!((screen(&mut terminal), transcript(&mut terminal)), ("one".into(), "one".into()));
    let update = terminal.open_update().unwrap();
    assert_eq!((update.number, update.unpublished_bytes), (2, 3));
    terminal.feed("o\x1b[?25;2026l");
    assert_eq!((screen(&mut terminal), terminal.open_update()), ("two".into(), None));
}

#[test]
fn queries_are_answered_inside_an_update() {
    assert_eq!(
        replies(&mut fed(10, 1, "\x1b[?2026hab\x1b[6n\x1b[?2026$p")),
        "\x1b[1;3R\x1b[?2026;1$y"
    );
}

#[test]
fn publishing_and_resizing_give_up_on_an_update() {
    let mut terminal = fed(10, 1, "\x1b[?2026ha");
    terminal.publish();
    terminal.feed("b\x1b[?2026hc");
    assert_eq!(screen(&mut terminal), "ab");
    terminal.resize(Size { cols: 9, rows: 1 });
    assert_eq!((screen(&mut terminal), terminal.open_update()), ("abc".into(), None));
}
