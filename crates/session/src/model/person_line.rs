//! Whether the person has left a line unfinished, which an agent's input would become part of.

use oriel_protocol::{Status, WaitKind};
use serde::{Deserialize, Serialize};

use super::{Model, Phase, Typist};

/// Where the person's latest key went, if it did not end a line. The key itself is not kept.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum PersonLine {
    /// To the terminal, which holds it until the line ends, or to a prompt for a password.
    Held,
    /// To a program that reads single keys, with the cursor on this line. If the cursor leaves the
    /// line, the key was a command, as in a pager.
    Edited(u64),
}

impl Model {
    pub(super) fn person_typed(&mut self, leaves_no_line: bool) {
        let is_password = self.known.summary.status.kind == Some(WaitKind::Password);
        let line = if leaves_no_line {
            None
        } else if is_password || self.known.evidence.probe().facts.canonical {
            Some(PersonLine::Held)
        } else if self.terminal.modes().alternate_screen {
            None
        } else {
            Some(PersonLine::Edited(self.terminal.cursor_position().line))
        };
        self.known.typing.person_line = line;
    }

    /// A line that shows is judged by the screen. One that may not, such as a password, counts until
    /// the person ends it.
    pub(crate) fn person_is_mid_line(&mut self) -> bool {
        if self.known.typing.last != Some(Typist::Person) {
            return false;
        }
        let agent_is_idle = self.reports() && self.status().status == Status::Idle;
        // A shell with no line editor does not show again what was typed before its prompt.
        let is_held_unshown = self.is_posix()
            && self.known.evidence.probe().facts.canonical
            && !self.known.typing.at_prompt;
        if self.phase() == Phase::Prompt && !is_held_unshown || agent_is_idle {
            return self.has_draft();
        }
        match self.known.typing.person_line {
            None => false,
            Some(PersonLine::Held) => true,
            Some(PersonLine::Edited(line)) => {
                let cursor = self.terminal.cursor_position();
                !self.terminal.modes().alternate_screen && cursor.line == line && cursor.col > 0
            }
        }
    }
}
