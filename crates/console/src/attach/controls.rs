//! Decides what each key is for: the session's program, or `attach` itself.

use std::fmt;
use std::str::FromStr;

use oriel_input::{CopyKeys, Meaning, Token};
use oriel_protocol::viewer::{Readable, Reader, Scroll};
use oriel_screen::copy::{CopyCommand, Motion, Way};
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
    /// Copy mode, in which some keys still scroll as a pager's do.
    History,
    /// Copy mode with vi's keys.
    Copy,
}

#[derive(Debug)]
pub enum Action {
    Nothing,
    /// Pass the bytes on.
    Forward,
    /// Have the host encode this.
    Send(Input),
    Scroll(Scroll),
    Copy(Vec<CopyCommand>),
    /// Paste what was copied last.
    Paste,
    Read(Readable, Reader),
    /// Give the session this terminal's size.
    Fit,
    Detach,
    /// Show the session this many places after the current one, in order of age.
    Switch(isize),
    NewShell,
}

pub struct Controls {
    pub prefix: Prefix,
    pub mode: Mode,
    pub copy_keys: CopyKeys,
}

impl Controls {
    pub fn is_copying(&self) -> bool {
        matches!(self.mode, Mode::History | Mode::Copy)
    }

    pub fn decide(&mut self, token: &Token, screen: &Snapshot) -> Action {
        let page = i64::from(screen.size.rows - 1).max(1);
        let scroll_by = |count| Action::Scroll(Scroll::Rows(count));
        let has_history = !screen.modes.alternate_screen;
        let is_prefix = token.meaning == Meaning::Key(Key::Char(self.prefix.0), Mods::CTRL);
        let has_mouse = screen.modes.mouse != MouseTracking::Off && !self.is_copying();
        match (self.mode, token.meaning) {
            (_, Meaning::Focus(focused)) => Action::Send(Input::Focus(focused)),
            (_, Meaning::Mouse(event)) if has_mouse => Action::Send(Input::Mouse(event)),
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
                let leave = self.is_copying().then_some(CopyCommand::Leave);
                self.mode = Mode::Command;
                Action::Copy(leave.into_iter().collect())
            }
            (Mode::Live, Meaning::Key(Key::PageUp, Mods::SHIFT)) if has_history => scroll_by(-page),
            (Mode::Live, Meaning::Key(Key::PageDown, Mods::SHIFT)) if has_history => {
                scroll_by(page)
            }
            (Mode::Live, _) => Action::Forward,
            (Mode::Command, Meaning::Key(key, _)) => self.command(key),
            (Mode::History | Mode::Copy, Meaning::Key(key, mods)) => self.copy_key(key, mods),
            (Mode::Copy, Meaning::Text | Meaning::Pasted) => {
                Action::Copy(self.copy_keys.text(&String::from_utf8_lossy(&token.bytes)))
            }
            (Mode::Command | Mode::History | Mode::Copy, _) => Action::Nothing,
        }
    }

    fn command(&mut self, key: Key) -> Action {
        self.copy_keys = CopyKeys::default();
        self.mode = match key {
            Key::Char('[') | Key::PageUp => Mode::History,
            Key::Char('v') => Mode::Copy,
            _ => Mode::Live,
        };
        match key {
            Key::Char('d') => Action::Detach,
            Key::Char('n') => Action::Switch(1),
            Key::Char('p') => Action::Switch(-1),
            Key::Char('c') => Action::NewShell,
            Key::Char('f') => Action::Fit,
            Key::Char(']') => Action::Paste,
            Key::Char('h') => Action::Read(Readable::History, Reader::Pager),
            Key::Char('o') => Action::Read(Readable::LastOutput, Reader::Pager),
            Key::Char('H') => Action::Read(Readable::History, Reader::Editor),
            Key::Char('O') => Action::Read(Readable::LastOutput, Reader::Editor),
            Key::Char('[' | 'v') => Action::Copy(vec![CopyCommand::Enter]),
            Key::PageUp => {
                Action::Copy(vec![CopyCommand::Enter, once(Motion::ScrollPage(Way::Back))])
            }
            _ => Action::Nothing,
        }
    }

    fn copy_key(&mut self, key: Key, mods: Mods) -> Action {
        let is_pagers = self.mode == Mode::History && mods.is_empty();
        if let Some(motion) = history_motion(key).filter(|_| is_pagers) {
            let refresh = (motion == Motion::Bottom).then_some(CopyCommand::Refresh);
            return Action::Copy(refresh.into_iter().chain([once(motion)]).collect());
        }
        let commands = self.copy_keys.key(key, mods);
        self.mode = if self.copy_keys.has_left() { Mode::Live } else { Mode::Copy };
        Action::Copy(commands)
    }
}

fn once(motion: Motion) -> CopyCommand {
    CopyCommand::Move { motion, count: 1 }
}

fn history_motion(key: Key) -> Option<Motion> {
    Some(match key {
        Key::Up | Key::Char('k') => Motion::ScrollRow(Way::Back),
        Key::Down | Key::Char('j') => Motion::ScrollRow(Way::Ahead),
        Key::PageUp | Key::Char('b') => Motion::ScrollPage(Way::Back),
        Key::PageDown | Key::Char(' ') => Motion::ScrollPage(Way::Ahead),
        Key::Home | Key::Char('g') => Motion::Top,
        Key::End | Key::Char('G') => Motion::Bottom,
        Key::Left | Key::Char('[') => Motion::Prompt(Way::Back),
        Key::Right | Key::Char(']') => Motion::Prompt(Way::Ahead),
        _ => return None,
    })
}
