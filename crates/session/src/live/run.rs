//! Running a command: typing it at an empty prompt and only there, and following it to its end.

use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::{Error, ErrorCode};
use oriel_pty::Epoch;
use oriel_screen::Input;
use regex::Regex;
use tokio::time::Instant;

use super::backup::Step;
use super::send::enter;
use super::state::State;
use super::watch::{Check, Watch};
use super::{Session, Waited, blocking, refusal};
use crate::launch::{Dialect, bash_syntax, typed};
use crate::model::{Command, CommandId, Observation, Readiness, Typist};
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
        if attempt == Err(Readiness::NoPrompt) && self.adopt_shell().await? {
            attempt = self.try_to_submit(line, Instant::now() + PROMPT_PATIENCE).await?;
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
            attempt = self.try_to_submit(line, deadline).await?;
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
        deadline: Instant,
    ) -> Result<Result<CommandId, Readiness>, Error> {
        let _alone = self.agent_input.lock().await;
        let is_broken = self.may_be_broken_in_bash(line).await;
        let mut last = Readiness::NoPrompt;
        let submit = |state: &mut State| {
            if state.is_adopting() {
                return Check::Again(None);
            }
            if let Err(error) = state.admit_agent() {
                return Check::Done(Err(error));
            }
            if state.take_lost_shell() {
                return Check::Done(Err(refusal::lost_shell()));
            }
            last = state.model.readiness();
            match last {
                Readiness::PromptComing | Readiness::Unsettled => Check::Again(None),
                Readiness::Ready => match state.paste_expected_by(line) {
                    Some(time) => Check::Again(Some(time)),
                    None => Check::Done(state.submit(line, is_broken).map(Ok)),
                },
                other => Check::Done(Ok(Err(other))),
            }
        };
        let submitted = Watch::new(self).until(deadline, submit).await;
        submitted.unwrap_or(Ok(Err(last)))
    }

    /// Whether the shell is bash, and `lines` may hold a syntax error that it would go on after.
    async fn may_be_broken_in_bash(&self, lines: &str) -> bool {
        if !lines.contains('\n') || self.with(|state| state.model.dialect()).await != Dialect::Bash
        {
            return false;
        }
        let lines = lines.to_owned();
        blocking(move || bash_syntax::may_hold_error(&lines)).await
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

impl State {
    /// Takes the news that a shell has ended unasked, for a caller who is about to be told.
    pub fn take_lost_shell(&mut self) -> bool {
        let is_lost = self.model.take_lost_shell();
        if is_lost {
            self.back_up(Step::LostShellTold);
        }
        is_lost
    }

    /// Until when it is worth waiting for bracketed paste. Without it a line editor acts on each
    /// character as a key, and may expand an abbreviation or close a bracket.
    fn paste_expected_by(&self, line: &str) -> Option<Duration> {
        let is_expected = typed::needs_paste(line) || self.model.shell_has_pasted();
        let due = self.model.prompt_time() + EDITOR_PATIENCE;
        let asks_for_it =
            matches!(self.model.dialect(), Dialect::Bash | Dialect::Zsh | Dialect::Nushell);
        let is_off = !self.model.terminal().modes().bracketed_paste;
        (is_expected && asks_for_it && is_off && self.now() < due).then_some(due)
    }

    /// This is no typing, so the line stays a stray reply's until it is empty.
    fn press_on_stray_input(&mut self, key: &[u8]) -> Result<(), Error> {
        if self.model.readiness() == Readiness::StrayInput {
            self.write(key)?;
            self.model.reset_key_written(self.now());
            self.back_up(Step::ResetKey);
            self.input_written();
        }
        Ok(())
    }

    fn submit(&mut self, line: &str, is_broken: bool) -> Result<CommandId, Error> {
        let cannot_be_pasted = typed::needs_paste(line) && !self.model.shell_takes_pastes();
        let line = match self.model.dialect() {
            Dialect::Fish if line.contains('\t') => {
                return Err(ErrorCode::Unsupported.with(
                    r"fish drops tabs from a pasted line. Nothing was typed. Write each as \t.",
                ));
            }
            Dialect::Nushell if cannot_be_pasted => {
                return Err(ErrorCode::Unsupported.with(
                    "this shell has bracketed paste off, so it would act on newlines and tabs as keys. Give one line.",
                ));
            }
            Dialect::Bash if is_broken => bash_syntax::as_eval(line),
            Dialect::Bash if cannot_be_pasted && line.contains('\n') => bash_syntax::as_group(line),
            _ => line.to_owned(),
        };
        self.write_command_line(&line)?;
        Ok(self.model.latest_command().expect("it has just been added").id)
    }

    /// Writes a whole command line and its Enter at an empty prompt.
    fn write_command_line(&mut self, line: &str) -> Result<(), Error> {
        let encoded = typed::encoded_command(self.model.dialect(), line);
        let is_encoded = encoded.is_some();
        let bytes = encoded.map_or_else(|| self.pasted_line(line), String::into_bytes);
        self.line_bytes = 0;
        self.checked_line(&bytes, Typist::Agent)?;
        self.line_was_given(Epoch::now());
        self.back_up(Step::LineEpoch(self.line_epoch));
        self.write(&bytes)?;
        self.observe(Observation::CommandLine(line));
        if is_encoded {
            self.hide_encoded_command(line);
        }
        self.input_written();
        Ok(())
    }

    fn pasted_line(&self, line: &str) -> Vec<u8> {
        let terminal = self.model.terminal();
        let paste = match self.model.dialect() {
            // It always takes the brackets, though a Ctrl+C can keep it from asking for them.
            Dialect::Fish => format!("\x1b[200~{line}\x1b[201~").into_bytes(),
            // Its editor may hold a stray reply for a while without showing it.
            Dialect::Nushell => {
                [typed::KILL_LINE.into(), terminal.encode(&Input::Paste(line.into()))].concat()
            }
            // Ctrl+V has their line editors take the next key as text.
            Dialect::Bash | Dialect::Zsh if !terminal.modes().bracketed_paste => {
                line.replace('\t', "\x16\t").replace('\n', "\x16\n").into_bytes()
            }
            _ => terminal.encode(&Input::Paste(line.into())),
        };
        [paste, terminal.encode(&enter())].concat()
    }
}
