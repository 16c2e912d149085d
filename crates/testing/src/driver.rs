//! Performs the steps of a script on a recorded program.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use oriel_playback::named_files::resolve;
use oriel_playback::{GoldenMode, Masks};
use oriel_session::Session;
use tokio::time::{Instant, timeout};

use crate::check::Check;
use crate::script::Step;
use crate::stillness::come_to_rest;
use crate::typing::Keyboard;
use crate::wait::{exit_code, exited, wait_for, wait_until_gone};
use crate::{Error, Recording, Script, Visibility, mouse};

/// A marker or a cut waits for this much silence, so that it does not fall inside a redraw.
const MARK_QUIET: Duration = Duration::from_millis(100);
/// It waits no longer than this for a program that never falls silent.
const MARK_PATIENCE: Duration = Duration::from_secs(1);
/// The exit code of a program that Ctrl+C has ended.
const INTERRUPTED: i32 = 130;

/// How steps are performed.
#[derive(Clone, Copy, Debug)]
pub struct DriverOptions {
    /// The longest that a step waits for anything.
    pub timeout: Duration,
    /// What `check` does.
    pub golden_mode: GoldenMode,
    /// What messages tell the person to do to write goldens, such as `add --update`.
    pub how_to_update: &'static str,
    /// Tells the person something that is no failure.
    pub note: fn(&str),
}

/// What a script that has not failed says of the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScriptEnd {
    /// Nothing, so its own exit code is the verdict.
    Unjudged,
    /// It has passed: the script has stopped it, or found the exit code that it expects.
    Passed,
}

/// What steps leave for later ones.
pub struct Driver {
    options: DriverOptions,
    keyboard: Keyboard,
    pub(crate) masks: Masks,
    /// The goldens that this run has written.
    written: HashSet<PathBuf>,
    end: ScriptEnd,
}

impl Driver {
    /// A driver with no masks, which types at once.
    pub fn new(options: DriverOptions) -> Self {
        let keyboard = Keyboard::default();
        Self {
            options,
            keyboard,
            masks: Masks::default(),
            written: HashSet::new(),
            end: ScriptEnd::Unjudged,
        }
    }

    /// Performs each step, and then waits for the program to exit, unless the script says `stop`.
    pub async fn run(&mut self, script: Script, recording: &Recording) -> Result<ScriptEnd, Error> {
        for (line, step) in script.steps {
            if let Err(problem) = self.perform(step, recording).await {
                return Err(failure(format!("line {line}: {problem}"), recording).await);
            }
        }
        let longest = self.options.timeout;
        if self.end == ScriptEnd::Unjudged
            && timeout(longest, recording.session().ended()).await.is_err()
        {
            let problem = format!(
                "the program still runs {} s after the last step. Make it quit, end the script \
                 with `stop`, or raise the timeout",
                longest.as_secs_f64()
            );
            return Err(failure(problem, recording).await);
        }
        Ok(self.end)
    }

    pub(crate) async fn perform(
        &mut self,
        step: Step,
        recording: &Recording,
    ) -> Result<(), String> {
        let session = recording.session();
        let longest = self.options.timeout;
        match step {
            Step::Wait(pattern) => {
                let submitted = self.keyboard.submitted.as_ref();
                let line = wait_for(&pattern, submitted, longest, session).await?;
                self.keyboard.answers.push(line);
            }
            Step::WaitGone(pattern) => {
                wait_until_gone(&pattern, self.keyboard.has_seen(&pattern), longest, session)
                    .await?;
            }
            Step::Type(inputs) => self.keyboard.type_in(session, inputs).await?,
            Step::Mouse(inputs) => self.keyboard.send(session, inputs).await?,
            Step::Click(pattern) => {
                let click = mouse::click_on(&pattern, longest, session).await?;
                self.keyboard.send(session, click).await?;
            }
            Step::Resize(size) => {
                // A signal would overtake unread keys, and a busy program can miss it, as vim does.
                come_to_rest(session).await;
                session.resize(size).await;
            }
            Step::Mask(mask) => {
                mask.require_on_screen(session.snapshot().await.size)?;
                self.masks.0.push(mask);
            }
            Step::Check { golden, detail } => {
                let options = self.options_for(&golden);
                let check = self.check(session, &options);
                let checked = check.golden(&golden, detail).await;
                session.add_marker(&format!("check {}", golden.display())).await;
                for note in checked? {
                    (self.options.note)(&note);
                }
                if options.golden_mode == GoldenMode::Update {
                    self.written.insert(resolve(&golden));
                }
            }
            Step::CheckText(expected) => {
                self.check(session, &self.options).text(&expected).await?;
            }
            Step::ExitCode(expected) => {
                exit_code(expected, longest, session).await?;
                self.end = ScriptEnd::Passed;
            }
            Step::Mark(label) => {
                session.silence(MARK_QUIET, Instant::now() + MARK_PATIENCE).await;
                session.add_marker(&label).await;
            }
            Step::SetVisibility(visibility) => {
                session.silence(MARK_QUIET, Instant::now() + MARK_PATIENCE).await;
                recording.set_visibility(visibility).await;
            }
            Step::Pace(pace) => self.keyboard.pace = pace,
            Step::Sleep(time) => _ = timeout(time, session.ended()).await,
            Step::Stop => self.stop(session).await,
        }
        Ok(())
    }

    fn check<'a>(&'a self, session: &'a Session, options: &'a DriverOptions) -> Check<'a> {
        let follows_wait = !self.keyboard.answers.is_empty();
        Check { session, masks: &self.masks, options, follows_wait }
    }

    /// A golden that this run has written is compared with, or no later run could pass both checks.
    fn options_for(&self, golden: &Path) -> DriverOptions {
        if !self.written.contains(&resolve(golden)) {
            return self.options;
        }
        DriverOptions {
            golden_mode: GoldenMode::Compare,
            how_to_update: "give this check a golden of its own, since an earlier one wrote that",
            ..self.options
        }
    }

    /// Passes the program, unless it has failed by itself, perhaps of the last key.
    async fn stop(&mut self, session: &Session) {
        come_to_rest(session).await;
        let code = session.summary().ended().map(|ended| ended.shell_code().unwrap_or(1));
        if matches!(code, None | Some(0 | INTERRUPTED)) {
            self.end = ScriptEnd::Passed;
        } else if self.end == ScriptEnd::Unjudged {
            (self.options.note)(&format!("{} before `stop`", exited(session)));
        }
    }
}

/// The error of a failed step. The recording shows the screen of a failure even in a hidden part.
pub(crate) async fn failure(problem: String, recording: &Recording) -> Error {
    recording.set_visibility(Visibility::Shown).await;
    Error::Step { problem, screen: recording.session().snapshot().await.text() }
}
