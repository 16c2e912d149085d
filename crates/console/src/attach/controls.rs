//! Decides what each key is for: the session's program, or `attach` itself.

use std::fmt;
use std::str::FromStr;

use oriel_protocol::viewer::Scroll;
use oriel_screen::{Input, Key, KeyEvent, Mods, MouseAction, MouseButton, MouseTracking, Snapshot};

use crate::keys::Meaning;

const WHEEL_ROWS: i64 = 3;

/// A control key, such as `ctrl+\`, that every terminal can send.
#[derive(Clone, Copy, Debug)]
pub struct Prefix(char);

impl FromStr for Prefix {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name.parse::<KeyEvent>()? {
            // Ctrl with i or m is Tab or Enter to most terminals.
            KeyEvent {
                key: Key::Char(key @ ('a'..='z' | '\\' | ']')), mods: Mods::CTRL, ..
            } if !matches!(key, 'i' | 'm') => Ok(Self(key)),
            _ => Err("use ctrl with \\, ] or a letter other than i and m, as in ctrl+a".into()),
        }
    }
}

impl fmt::Display for Prefix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Ctrl+{}", self.0.to_ascii_uppercase())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Keys go to the program.
    Live,
    /// The prefix was pressed; the next key is a command.
    Command,
    /// Keys move through history.
    History,
}

#[derive(Debug)]
pub enum Action {
    Nothing,
    /// Pass the bytes on.
    Forward,
    /// Have the host encode this.
    Send(Input),
    Scroll(Scroll),
    Detach,
    /// Show the session that many places on.
    Switch(isize),
    NewShell,
}

pub struct Controls {
    pub prefix: Prefix,
    pub mode: Mode,
}

impl Controls {
    pub fn decide(&mut self, meaning: Meaning, screen: &Snapshot) -> Action {
        let page = i64::from(screen.size.rows - 1).max(1);
        let rows = |count| Action::Scroll(Scroll::Rows(count));
        let primary = !screen.modes.alternate_screen;
        match (self.mode, meaning) {
            (_, Meaning::Focus(focused)) => Action::Send(Input::Focus(focused)),
            (_, Meaning::Mouse(event)) if screen.modes.mouse != MouseTracking::Off => {
                Action::Send(Input::Mouse(event))
            }
            (_, Meaning::Mouse(event)) => match event.action {
                MouseAction::Press(MouseButton::WheelUp) => rows(-WHEEL_ROWS),
                MouseAction::Press(MouseButton::WheelDown) => rows(WHEEL_ROWS),
                _ => Action::Nothing,
            },
            (mode, Meaning::Key(Key::Char(key), Mods::CTRL)) if key == self.prefix.0 => {
                let twice = mode == Mode::Command;
                self.mode = if twice { Mode::Live } else { Mode::Command };
                if twice { Action::Forward } else { Action::Nothing }
            }
            (Mode::Live, Meaning::Key(Key::PageUp, Mods::SHIFT)) if primary => rows(-page),
            (Mode::Live, Meaning::Key(Key::PageDown, Mods::SHIFT)) if primary => rows(page),
            (Mode::Live, _) => Action::Forward,
            (_, Meaning::Other) => Action::Nothing,
            (Mode::Command, Meaning::Key(key, _)) => {
                let history = matches!(key, Key::Char('[') | Key::PageUp);
                self.mode = if history { Mode::History } else { Mode::Live };
                match key {
                    Key::Char('d') => Action::Detach,
                    Key::Char('n') => Action::Switch(1),
                    Key::Char('p') => Action::Switch(-1),
                    Key::Char('c') => Action::NewShell,
                    Key::PageUp => rows(-page),
                    _ => Action::Nothing,
                }
            }
            (Mode::History, Meaning::Key(key, mods)) => match (key, mods) {
                (Key::Up | Key::Char('k'), _) => rows(-1),
                (Key::Down | Key::Char('j'), _) => rows(1),
                (Key::PageUp | Key::Char('b'), _) => rows(-page),
                (Key::PageDown | Key::Char(' ' | 'f'), _) => rows(page),
                (Key::Home | Key::Char('g'), _) => Action::Scroll(Scroll::Line(0)),
                (Key::End | Key::Char('G'), _) => Action::Scroll(Scroll::Bottom),
                (Key::Left | Key::Char('['), _) => Action::Scroll(Scroll::PreviousPrompt),
                (Key::Right | Key::Char(']'), _) => Action::Scroll(Scroll::NextPrompt),
                (Key::Escape | Key::Enter | Key::Char('q'), _) | (Key::Char('c'), Mods::CTRL) => {
                    self.mode = Mode::Live;
                    Action::Scroll(Scroll::Bottom)
                }
                _ => Action::Nothing,
            },
        }
    }
}
