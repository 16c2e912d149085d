//! A search follows the text of a remote pane as it arrives.

use oriel_config::appearance::Action;
use oriel_protocol::viewer::{Frame, ToHost, ToViewer};
use oriel_protocol::{ScreenUpdate, SessionId};
use oriel_screen::Position;
use oriel_screen::copy::MatchCount;

use super::test_window::TestWindow;
use crate::ui::*;

/// Gives the window a message, and says from where it searches in answer.
fn search_after(window: &mut TestWindow, message: ToViewer) -> Option<Position> {
    window.ui.receive(message);
    window.ui.effects.drain(..).find_map(|effect| match effect {
        Effect::Send(ToHost::Find { from, backwards: true, .. }) => Some(from),
        _ => None,
    })
}

#[test]
fn a_search_that_lacked_text_is_repeated_as_that_arrives_and_keeps_its_match() {
    let session = SessionId::local(1);
    let frame = |first_line| {
        let screen = ScreenUpdate::between(None, &crate::text::screen(40, &["x"]));
        let history = first_line..100;
        ToViewer::Frames(vec![Frame { session, screen, history, scrolled: true, copy: None }])
    };
    let at = |col| Position { line: 90, col };
    let answer = |found, lacks_text| {
        let count = MatchCount { lacks_text, ..MatchCount::default() };
        ToViewer::Found { session, found, count }
    };
    let window = &mut TestWindow::new();
    window.show(1, |_| {});
    window.action(Action::Search);
    window.ui.edit_search(|field| field.insert("x"));
    window.ui.effects.clear();

    assert_eq!(search_after(window, answer(None, true)), None);
    assert!(search_after(window, frame(80)).is_some());
    assert_eq!(search_after(window, frame(60)), None, "one search at a time");
    assert_eq!(search_after(window, answer(Some(at(3)..at(4)), true)), Some(at(4)));
    assert_eq!(search_after(window, answer(Some(at(3)..at(4)), true)), None);
    assert_eq!(search_after(window, frame(60)), None, "the person has only scrolled");
    assert_eq!(search_after(window, frame(0)), Some(at(4)));
    assert_eq!(search_after(window, answer(Some(at(3)..at(4)), false)), None);
    assert_eq!(search_after(window, frame(5)), None, "it had all the text");
}
