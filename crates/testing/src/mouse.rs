//! The `mouse` and `click` steps.

use std::time::Duration;

use oriel_protocol::tools::Mouse;
use oriel_screen::{Input, Mods, MouseTracking, Position, Snapshot};
use oriel_session::{Session, mouse_gesture};
use regex::Regex;
use serde_json::{Value, from_value};

use crate::stillness::{Settled, settle};
use crate::wait::gave_up;

/// Parses a row and a column, and in any order an action, a button and modifiers, which have the
/// names that they have in `send_input`.
pub fn parse(argument: &str) -> Result<Vec<Input>, String> {
    let mut mouse = Mouse { row: 0, col: 0, action: None, button: None, modifiers: None };
    let mut numbers = Vec::new();
    for word in argument.split([' ', '\t', ',']).filter(|word| !word.is_empty()) {
        let name = Value::from(word.to_lowercase().replace('-', "_"));
        if let Ok(number) = word.parse::<u16>() {
            numbers.push(number);
        } else if let (Ok(action), None) = (from_value(name.clone()), mouse.action) {
            mouse.action = Some(action);
        } else if let (Ok(button), None) = (from_value(name), mouse.button) {
            mouse.button = Some(button);
        } else if word.parse::<Mods>().is_ok() && mouse.modifiers.is_none() {
            mouse.modifiers = Some(word.into());
        } else {
            return Err(format!(
                "{word:?} does not fit; mouse takes ROW,COL and at most one action (click, press, \
                 release, move, drag), one button (left, middle, right, wheel_up, wheel_down) \
                 and modifiers such as ctrl+shift"
            ));
        }
    }
    let [row, col] = numbers[..] else {
        return Err("mouse needs one ROW,COL, counted from 0".into());
    };
    mouse_gesture(&Mouse { row, col, ..mouse })
}

/// A click on the first cell of the first match, once that has stopped moving and the program has
/// asked for the mouse.
pub async fn click_on(
    pattern: &Regex,
    timeout: Duration,
    session: &Session,
) -> Result<Vec<Input>, String> {
    let view = |screen: &Snapshot, _: &oriel_vt::Transcript| Target {
        cell: find(pattern, screen),
        takes_mouse: screen.modes.mouse != MouseTracking::Off,
    };
    let is_ready = |target: &Target| target.cell.is_some() && target.takes_mouse;
    match settle(session, timeout, view, is_ready).await {
        Settled::Right(Target { cell: Some((row, col)), .. }) => {
            mouse_gesture(&Mouse { row, col, action: None, button: None, modifiers: None })
        }
        Settled::Wrong(Target { cell: Some(_), .. }) => {
            Err(format!("`{pattern}` is there, but the program has not asked for the mouse"))
        }
        Settled::Changing { .. } => Err(format!("`{pattern}` keeps moving")),
        _ => Err(gave_up(&format!("`{pattern}` to click on"), timeout, session)),
    }
}

#[derive(PartialEq)]
struct Target {
    /// The row and the column.
    cell: Option<(u16, u16)>,
    takes_mouse: bool,
}

/// The row and the column at which the first match starts, with wrapped rows joined.
fn find(pattern: &Regex, screen: &Snapshot) -> Option<(u16, u16)> {
    let start = screen.logical_lines().into_iter().find_map(|(first, line)| {
        let found = pattern.find(line.trimmed())?;
        Some(Position { col: first.col + line.col_of(found.start()), ..first })
    })?;
    let rows = (0..).zip(screen.row_positions());
    let (row, first) = rows.take_while(|(_, first)| *first <= start).last()?;
    Some((row, (start.col - first.col) as u16))
}
