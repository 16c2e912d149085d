//! Running a command: typing it at an empty prompt and only there, and following it to its end.

use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::{Error, ErrorCode};
use regex::Regex;
use tokio::time::Instant;

use super::backup::Step;
use super::state::State;
use super::watch::{Check, Watch};
use super::{Session, Waited, blocking, refusal};
use crate::launch::Dialect;
use crate::launch::bash_syntax::Syntax;
use crate::model::{Command, CommandId, Readiness, Typist};
use crate::text::{CommandOutput, Printed};
use crate::wait::{Cursor, Scope, Wait};

/// How long a shell may take to start, to draw its next prompt, or to show what it has been sent.
const PROMPT_PATIENCE: Duration = Duration::from_secs(10);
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
    /// that exactly it runs, nothing is typed. That is also so, once, if the reader's shell has ended
    /// unasked: what this tells the reader goes to `tell`.
    pub async fn run(
        self: &Arc<Self>,
        line: &str,
        cursor: &Cursor,
        tell: impl Fn(&Cursor),
    ) -> Result<CommandId, Error> {
        let admit = |state: &State| {
            let shells_lost = Some(state.model.shells_lost());
            if shells_lost != cursor.shells_lost {
                tell(&Cursor { shells_lost, ..Cursor::default() });
            }
            let own = cursor.output.as_ref().map(|output| output.command);
            if state.model.has_lost_shell(cursor.shells_lost, own) {
                return Err(refusal::lost_shell());
            }
            state.admit_agent()
        };
        let line = line.replace("\r\n", "\n");
        let line = line.trim_matches(['\n', '\r']);
        let is_key = |c: char| c.is_control() && !matches!(c, '\n' | '\t');
        if line.trim().is_empty() || line.contains(is_key) {
            return Err(ErrorCode::InvalidRequest.with(
                "`command` must be text, not empty and with no control characters. For keys, use send_input.",
            ));
        }
        let deadline = Instant::now() + PROMPT_PATIENCE;
        let try_by =
            async |deadline| match self.try_to_submit(line, &admit, deadline, false).await? {
                Err(Readiness::Unconfirmed) => {
                    self.confirm_shell().await?;
                    self.try_to_submit(line, &admit, Instant::now() + PROMPT_PATIENCE, true).await
                }
                attempt => Ok(attempt),
            };
        let mut attempt = try_by(deadline).await?;
        if attempt == Err(Readiness::NoPrompt) && self.adopt_shell().await? {
            attempt = try_by(Instant::now() + PROMPT_PATIENCE).await?;
        }
        for (index, key) in CLEARING_KEYS.into_iter().enumerate() {
            if attempt != Err(Readiness::StrayInput) {
                break;
            }
            self.with(|state| state.press_on_stray_input(key)).await?;
            if index + 1 == CLEARING_KEYS.len() {
                self.with(|state| {
                    state.model.editor_was_reset();
                    state.back_up(Step::EditorReset);
                })
                .await;
            }
            if key == b"\x1b" {
                tokio::time::sleep(ESCAPE_TIMEOUT).await;
            }
            attempt = try_by(deadline).await?;
        }
        match attempt {
            Ok(id) => Ok(id),
            Err(readiness) => Err(self.with_blocking(move |state| state.refusal(readiness)).await),
        }
    }

    /// Waits for a prompt that is on its way, and types the line if it is then empty.
    async fn try_to_submit(
        &self,
        line: &str,
        admit: impl Fn(&State) -> Result<(), Error>,
        deadline: Instant,
        is_confirmed: bool,
    ) -> Result<Result<CommandId, Readiness>, Error> {
        let _alone = self.agent_input.lock().await;
        let syntax = self.syntax_in_bash(line).await;
        let mut last = Readiness::NoPrompt;
        let submit = |state: &mut State| {
            if state.is_adopting() || state.has_untold_departure() {
                return Check::Again(None);
            }
            if let Err(error) = admit(state) {
                return Check::Done(Err(error));
            }
            last = state.model.readiness();
            match last {
                Readiness::PromptComing | Readiness::Unsettled => Check::Again(None),
                Readiness::Unconfirmed if !is_confirmed => Check::Done(Ok(Err(last))),
                Readiness::Ready | Readiness::Unconfirmed => match state.paste_expected_by(line) {
                    Some(time) => Check::Again(Some(time)),
                    None => Check::Done(state.submit(line, syntax).map(Ok)),
                },
                other => Check::Done(Ok(Err(other))),
            }
        };
        let submitted = Watch::new(self).until(deadline, submit).await;
        submitted.unwrap_or(Ok(Err(last)))
    }

    /// What bash makes of `lines`, if there are several and the shell is bash.
    async fn syntax_in_bash(&self, lines: &str) -> Option<Syntax> {
        if !lines.contains('\n') || self.with(|state| state.model.dialect()).await != Dialect::Bash
        {
            return None;
        }
        let lines = lines.to_owned();
        Some(blocking(move || Syntax::of(&lines)).await)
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
        let (output, moment, shells_lost) = self
            .with(|state| {
                let output =
                    state.model.output_after(id, cursor.output.as_ref(), Some(access_from));
                (output, state.model.moment(state.now()), state.model.shells_lost())
            })
            .await;
        let output = output?;
        let command = output.command().clone();
        let printed = read(output).await;
        let told = &mut waited.told;
        told.output = Some(printed.cursor.clone());
        told.output_moment = told.after_match.is_none().then_some(moment);
        told.commands_ended = command.end.as_ref().map_or(0, |end| end.order);
        let tells_of_loss =
            command.end.as_ref().is_some_and(|end| end.shell_ended && end.held_lost_shell);
        told.shells_lost = tells_of_loss.then_some(shells_lost);
        Some(CommandResult { command, waited, printed })
    }

    /// The command that a reader means who names none. That is the latest, unless someone else gave
    /// it and the reader has yet to hear how its own ended.
    pub async fn command_to_follow(&self, cursor: &Cursor) -> Option<CommandId> {
        self.with(|state| {
            let latest = state.model.latest_command()?;
            let is_anothers = latest.is_run || latest.typist == Some(Typist::Person);
            let is_untold = |own: &&Command| {
                own.end.as_ref().is_some_and(|end| end.order > cursor.commands_ended)
            };
            let own = cursor.output.as_ref().and_then(|output| state.model.command(output.command));
            Some(own.filter(is_untold).filter(|_| is_anothers).unwrap_or(latest).id)
        })
        .await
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
