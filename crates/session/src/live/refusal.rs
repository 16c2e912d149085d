//! Why a command was not typed, and what works instead.

use oriel_protocol::{Error, ErrorCode, Status, WaitKind};

use super::plumbing::Unanswered;
use super::state::State;
use crate::model::{Phase, Readiness};
use crate::programs;

const IN_MULTIPLEXER: &str = "tmux, screen and mosh redraw their shells' output, so no exit code \
    can be known. Use send_input with `until`, or detach and run the command outside.";

pub(super) fn busy(why: &str) -> Error {
    ErrorCode::SessionBusy.with(format!("{why} Nothing was typed."))
}

pub(super) fn draft() -> Error {
    busy("part of a line is typed at the prompt. If it is yours, clear it with send_input ctrl+c.")
}

pub(super) fn lost_shell() -> Error {
    busy(
        "by all signs the shell that you were using has ended, perhaps with its connection, and this \
         is another. To run the command here, call again.",
    )
}

impl Unanswered {
    pub fn error(self) -> Error {
        let why = match self {
            Self::NoShell => {
                "no shell answered a test line at this prompt, and a program may have taken that line as \
                 input. Read the screen, and use send_input."
            }
            Self::Redrawn => IN_MULTIPLEXER,
            Self::NotLoaded => {
                "this shell did not take Oriel's integration. Read the screen, and use send_input with `until`."
            }
        };
        ErrorCode::Unsupported.with(format!("{why} The command was not typed."))
    }
}

impl State {
    /// Why no command can be typed. This blocks.
    pub fn refusal(&mut self, readiness: Readiness) -> Error {
        match readiness {
            Readiness::Draft | Readiness::StrayInput => return draft(),
            Readiness::Unsettled | Readiness::Unconfirmed | Readiness::Ready => {
                return busy("the shell is still reading earlier input. Read the screen.");
            }
            Readiness::PromptComing | Readiness::NoPrompt => self.probe(),
        }
        let status = self.model.summary().status.clone();
        let program = status.foreground.unwrap_or_default();
        let probe = self.model.evidence().probe();
        if programs::is_multiplexer(&program) {
            return ErrorCode::Unsupported.with(format!("{IN_MULTIPLEXER} Nothing was typed."));
        }
        if probe.alternate && programs::is_relay(&program) {
            return ErrorCode::Unsupported.with(format!(
                "a full-screen program runs in {program}; send_input types into it. \
                 {IN_MULTIPLEXER} Nothing was typed."
            ));
        }
        if status.kind == Some(WaitKind::Password) || probe.asks_for_password() {
            return busy(&format!("{program} asks for a password. Leave that to the person."));
        }
        let is_guessed_idle = status.status == Status::Idle && !self.model.status().is_precise();
        if is_guessed_idle && programs::is_cmd(&program) {
            return ErrorCode::Unsupported.with(
                "cmd.exe tells no exit code. Nothing was typed. Use send_input with `until`, or PowerShell.",
            );
        }
        if is_guessed_idle && !self.may_adopt {
            return ErrorCode::Unsupported.with(format!(
                "shell integration is off, so {program} tells no exit code. Nothing was typed. \
                 Use send_input with `until`."
            ));
        }
        match self.model.phase() {
            Phase::Submitted => busy(
                "the shell has not finished with the last line. Read the screen; send_input ctrl+c drops it.",
            ),
            Phase::Prompting => busy("the shell has not drawn its prompt yet. Read the screen."),
            _ => {
                let has_command = self.model.is_integrated();
                let pick_up =
                    if has_command { "run_command without `command` waits for it; " } else { "" };
                let status = status.status;
                busy(&format!(
                    "{program} has the terminal ({status}). {pick_up}send_input types into it."
                ))
            }
        }
    }
}
