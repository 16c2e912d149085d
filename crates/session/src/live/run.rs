//! Running a command: typing it at an empty prompt and only there, and following it to its end.

use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::{Error, ErrorCode, Status};
use regex::Regex;
use tokio::time::Instant;

use super::state::State;
use super::watch::{Check, Watch};
use super::{Session, Waited, blocking};
use crate::model::{Command, CommandId, Phase, Readiness};
use crate::programs;
use crate::text::{CommandOutput, Printed};
use crate::wait::{Cursor, Scope, Wait};

/// How long a shell may take to start, to draw its next prompt, or to show what it has been sent.
const PROMPT_PATIENCE: Duration = Duration::from_secs(10);
/// How long after its prompt a line editor may take to turn bracketed paste on.
const EDITOR_PATIENCE: Duration = Duration::from_secs(1);
/// The keys that are tried in turn on a stray reply. Ctrl+C empties a command line in every shell,
/// but the reply may have put a vi key map into a mode that only Escape leaves.
const CLEARING_KEYS: [&[u8]; 3] = [b"\x03", b"\x1b", b"\x03"];
/// How long a line editor waits for more after an Escape.
const ESCAPE_TIMEOUT: Duration = Duration::from_millis(150);

/// What became of a command.
pub struct CommandResult {
    /// The command, as it was when its output was taken.
    pub command: Command,
    /// How the wait for it ended.
    pub waited: Waited,
    /// The output that the reader had not been given.
    pub printed: Printed,
}

impl Session {
    /// Types a command line at the shell's prompt, and gives its id. If the line cannot be typed so
    /// that exactly it runs, nothing is typed.
    pub async fn run(self: &Arc<Self>, line: &str) -> Result<CommandId, Error> {
        let line = line.replace("\r\n", "\n");
        let line = line.trim_matches(['\n', '\r']);
        let is_key = |c: char| c.is_control() && !matches!(c, '\n' | '\t');
        if line.trim().is_empty() || line.contains(is_key) {
            return Err(ErrorCode::InvalidRequest.with(
                "`command` must be text, not empty and with no control characters. For keys, use send_input.",
            ));
        }
        let deadline = Instant::now() + PROMPT_PATIENCE;
        let mut attempt = self.try_to_submit(line, deadline).await?;
        for key in CLEARING_KEYS {
            if attempt != Err(Readiness::StrayReply) {
                break;
            }
            self.with(|state| state.press_on_stray_reply(key)).await?;
            if key == b"\x1b" {
                tokio::time::sleep(ESCAPE_TIMEOUT).await;
            }
            attempt = self.try_to_submit(line, deadline).await?;
        }
        match attempt {
            Ok(id) => Ok(id),
            Err(readiness) => {
                let is_shell = self.is_shell();
                Err(self.with_blocking(move |state| state.refusal(readiness, is_shell)).await)
            }
        }
    }

    /// Waits for a prompt that is on its way, and types the line if it is then empty.
    async fn try_to_submit(
        &self,
        line: &str,
        deadline: Instant,
    ) -> Result<Result<CommandId, Readiness>, Error> {
        let _alone = self.agent_input.lock().await;
        let mut last = Readiness::NoPrompt;
        let submit = |state: &mut State| {
            if let Err(error) = state.admit_agent() {
                return Check::Done(Err(error));
            }
            last = state.model.readiness();
            match last {
                Readiness::PromptComing | Readiness::Unsettled => Check::Again(None),
                Readiness::Ready => match state.paste_expected_by(line) {
                    Some(time) => Check::Again(Some(time)),
                    None => Check::Done(state.submit(line).map(Ok)),
                },
                other => Check::Done(Ok(Err(other))),
            }
        };
        let submitted = Watch::new(self).until(deadline, submit).await;
        submitted.unwrap_or(Ok(Err(last)))
    }

    /// Waits until a command ends, asks for input or prints a line that matches `until`, and reads the
    /// output that the reader has not been given. The reader's access reaches back to `access_from`.
    pub async fn follow(
        self: &Arc<Self>,
        id: CommandId,
        until: Option<Regex>,
        cursor: &Cursor,
        access_from: Duration,
        deadline: Instant,
    ) -> Option<CommandResult> {
        let wait = Wait { pattern: until, scope: Scope::Command(id), ..Wait::default() };
        let mut waited = self.wait(wait, cursor, deadline).await;
        let (output, moment) = self
            .with(|state| {
                let output =
                    state.model.output_after(id, cursor.output.as_ref(), Some(access_from));
                (output, state.model.moment(state.now()))
            })
            .await;
        let output = output?;
        let command = output.command().clone();
        let printed = read(output).await;
        let told = &mut waited.told;
        told.output = Some(printed.cursor.clone());
        told.output_moment = told.after_match.is_none().then_some(moment);
        told.commands_ended = command.end.as_ref().map_or(0, |end| end.order);
        Some(CommandResult { command, waited, printed })
    }

    /// The whole output of a command so far. An agent's access reaches back to `access_from`; the
    /// person gives `None`.
    pub async fn output_of(&self, id: CommandId, access_from: Option<Duration>) -> Option<Printed> {
        let output = self.with(|state| state.model.output_after(id, None, access_from)).await?;
        Some(read(output).await)
    }
}

async fn read(output: CommandOutput) -> Printed {
    if output.is_small() { output.read() } else { blocking(move || output.read()).await }
}

fn needs_paste(line: &str) -> bool {
    line.contains(['\t', '\n'])
}

fn busy(why: &str) -> Error {
    ErrorCode::SessionBusy.with(format!("{why} Nothing was typed."))
}

impl State {
    /// Until when it is worth waiting for bracketed paste. Without it a line editor acts on each
    /// character as a key, and may expand an abbreviation or close a bracket.
    fn paste_expected_by(&self, line: &str) -> Option<Duration> {
        let is_expected = needs_paste(line) || self.model.shell_has_pasted();
        let due = self.model.prompt_time() + EDITOR_PATIENCE;
        let is_off = !self.model.terminal().modes().bracketed_paste;
        (is_expected && is_off && self.now() < due).then_some(due)
    }

    /// This is no typing, so the line stays a stray reply's until it is empty.
    fn press_on_stray_reply(&mut self, key: &[u8]) -> Result<(), Error> {
        if self.model.readiness() == Readiness::StrayReply {
            self.write_report(key)?;
            self.input_written();
        }
        Ok(())
    }

    fn submit(&mut self, line: &str) -> Result<CommandId, Error> {
        let shell = self.model.summary().status.foreground.clone().unwrap_or_default();
        if line.contains('\t') && programs::drops_pasted_tabs(&shell) {
            return Err(ErrorCode::Unsupported.with(format!(
                r"{shell} drops tabs from a pasted line. Nothing was typed. Write each as \t."
            )));
        }
        if needs_paste(line) && !self.model.terminal().modes().bracketed_paste {
            return Err(ErrorCode::Unsupported.with(
                "this shell has bracketed paste off, so it would act on newlines and tabs as keys. Give one line.",
            ));
        }
        self.write_command_line(line)?;
        Ok(self.model.latest_command().expect("it has just been added").id)
    }

    /// Why no command can be typed.
    fn refusal(&mut self, readiness: Readiness, session_is_shell: bool) -> Error {
        match readiness {
            Readiness::Draft | Readiness::StrayReply => {
                return busy(
                    "part of a line is typed at the prompt. If it is yours, clear it with send_input ctrl+c.",
                );
            }
            Readiness::Unsettled | Readiness::Ready => {
                return busy("the shell is still reading earlier input. Read the screen.");
            }
            Readiness::PromptComing | Readiness::NoPrompt => self.probe(),
        }
        let status = self.model.summary().status.clone();
        let program = status.foreground.unwrap_or_default();
        let is_integrated = self.model.is_integrated();
        let is_leader = self.model.evidence().probe().facts.leader_in_foreground;
        let is_other_shell = programs::is_shell(&program)
            && status.status != Status::Running
            && !(is_integrated && is_leader);
        if is_other_shell
            || programs::is_remote_login(&program)
            || session_is_shell && !is_integrated && is_leader
        {
            return ErrorCode::Unsupported.with(format!(
                "{program} here has no Oriel shell integration, so no exit code can be known. Nothing \
                 was typed. Use send_input with `until`, or spawn a bash, zsh or fish session."
            ));
        }
        match self.model.phase() {
            Phase::Submitted => busy(
                "the shell has not finished with the last line. Read the screen; send_input ctrl+c drops it.",
            ),
            Phase::Prompting => busy("the shell has not drawn its prompt yet. Read the screen."),
            _ => {
                let pick_up =
                    if is_integrated { "run_command without `command` waits for it; " } else { "" };
                let status = status.status;
                busy(&format!(
                    "{program} has the terminal ({status}). {pick_up}send_input types into it."
                ))
            }
        }
    }
}
