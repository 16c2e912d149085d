//! Decides what each key is for: the session's program, or `attach` itself.

use std::fmt;
use std::str::FromStr;

use oriel_input::Meaning;
use oriel_protocol::viewer::Scroll;
use oriel_screen::{Input, Key, KeyEvent, Mods, MouseAction, MouseButton, MouseTracking, Snapshot};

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
    /// Show the session this many places after the current one, in order of age.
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
        let scroll_by = |count| Action::Scroll(Scroll::Rows(count));
        let has_history = !screen.modes.alternate_screen;
        let is_prefix = meaning == Meaning::Key(Key::Char(self.prefix.0), Mods::CTRL);
        match (self.mode, meaning) {
            (_, Meaning::Focus(focused)) => Action::Send(Input::Focus(focused)),
            (_, Meaning::Mouse(event)) if screen.modes.mouse != MouseTracking::Off => {
                Action::Send(Input::Mouse(event))
            }
            (_, Meaning::Mouse(event)) => match event.action {
                MouseAction::Press(MouseButton::WheelUp) => scroll_by(-WHEEL_ROWS),
                MouseAction::Press(MouseButton::WheelDown) => scroll_by(WHEEL_ROWS),
                _ => Action::Nothing,
            },
            // Pressing the prefix twice sends it to the program.
            (Mode::Command, _) if is_prefix => {
                self.mode = Mode::Live;
                Action::Forward
            }
            _ if is_prefix => {
                self.mode = Mode::Command;
                Action::Nothing
            }
            (Mode::Live, Meaning::Key(Key::PageUp, Mods::SHIFT)) if has_history => scroll_by(-page),
            (Mode::Live, Meaning::Key(Key::PageDown, Mods::SHIFT)) if has_history => {
                scroll_by(page)
            }
            (Mode::Live, _) => Action::Forward,
            (Mode::Command, Meaning::Key(key, _)) => {
                let history = matches!(key, Key::Char('[') | Key::PageUp);
                self.mode = if history { Mode::History } else { Mode::Live };
                match key {
                    Key::Char('d') => Action::Detach,
                    Key::Char('n') => Action::Switch(1),
                    Key::Char('p') => Action::Switch(-1),
                    Key::Char('c') => Action::NewShell,
                    Key::PageUp => scroll_by(-page),
                    _ => Action::Nothing,
                }
            }
            (Mode::History, Meaning::Key(key, mods)) => match (key, mods) {
                (Key::Up | Key::Char('k'), _) => scroll_by(-1),
                (Key::Down | Key::Char('j'), _) => scroll_by(1),
                (Key::PageUp | Key::Char('b'), _) => scroll_by(-page),
                (Key::PageDown | Key::Char(' ' | 'f'), _) => scroll_by(page),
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
            (Mode::Command | Mode::History, _) => Action::Nothing,
        }
    }
}
