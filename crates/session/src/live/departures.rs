//! Noticing that a shell or a program has gone without a word.
//!
//! Mostly the next marked prompt tells that. But after `ssh host || sleep 9`, or in a shell without our
//! integration, none comes, and input that is meant for the one that has gone would reach another.

use std::time::Duration;

use oriel_protocol::Error;
use oriel_pty::{Blocked, Facts};
use tokio::time::Instant;

use super::Session;
use super::backup::Step;
use super::send::enter;
use super::state::State;
use super::watch::Watch;
use crate::model::{Note, Observation, PromptId, Readiness};

/// How long the last output of what has gone, and the marks of the shell around it, may take to come.
const LAST_WORDS: Duration = Duration::from_millis(100);
/// How long a shell may take to answer an empty line.
const PROMPT_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct Departures {
    /// The interactive program that has the terminal while reports stand.
    reporter: Option<u32>,
    /// When something was first found to have gone that the model still counts on.
    noticed: Option<Duration>,
}

impl Session {
    /// Has a shell that may have gone unseen draw a new prompt, by an empty line. If none comes, it has gone.
    pub(super) async fn confirm_shell(&self) -> Result<(), Error> {
        let _alone = self.agent_input.lock().await;
        let mut watch = Watch::new(self);
        let Some(before) = watch.look(State::enter_empty_line).await? else { return Ok(()) };
        let has_answered =
            |state: &mut State| state.model.has_prompted_since(&before).then_some(()).into();
        if watch.until(Instant::now() + PROMPT_PATIENCE, has_answered).await.is_none() {
            let ended = Note::ShellEnded { key: before.key };
            watch.look(|state| state.observe(Observation::Note(ended))).await;
        }
        Ok(())
    }
}

impl State {
    /// Gives the prompt that is meant to get it.
    fn enter_empty_line(&mut self) -> Result<Option<PromptId>, Error> {
        if self.model.readiness() != Readiness::Unconfirmed {
            return Ok(None);
        }
        self.write(&self.model.terminal().encode(&enter()))?;
        self.model.reset_key_written(self.now());
        self.back_up(Step::ResetKey);
        self.input_written();
        Ok(self.model.prompt_id())
    }

    /// The key of the outermost inner shell whose process has ended. This does not block.
    fn ended_shell(&self) -> Option<&str> {
        let mut adoptions = self.model.inner_adoptions();
        let ended = adoptions.find(|it| it.process.is_some_and(|pid| !self.pty.has_process(pid)));
        ended.map(|adoption| adoption.key.as_str())
    }

    /// Whether the program whose reports stand no longer has the terminal. This does not block.
    fn reporter_has_left(&mut self) -> bool {
        let reporter = self.probing.departures.reporter;
        let has_left = reporter.is_some_and(|pid| !self.pty.has_in_foreground(pid));
        self.model.reports() && (has_left || self.model.shows_unmarked_prompt())
    }

    /// Whether another process of its job reads the terminal in its place, as its editor does. This blocks.
    pub fn reporter_has_lent_terminal(&self) -> bool {
        let is_read = self.model.evidence().probe().facts.blocked >= Blocked::Polling;
        let reporter = self.probing.departures.reporter.filter(|_| is_read);
        reporter.is_some_and(|pid| self.pty.reader().is_some_and(|reader| reader != pid))
    }

    /// Whether the model has yet to hear of a departure, which the session's thread is then woken for.
    pub fn has_untold_departure(&mut self) -> bool {
        let has_one = self.ended_shell().is_some() || self.reporter_has_left();
        if has_one && self.probing.departures.noticed.is_none() {
            self.probing.departures.noticed = Some(self.now());
            self.probing.schedule.stimulate(self.now());
            self.pty.wake();
        }
        has_one
    }

    /// Whether probes must go on, although the status rests on a mark or a report.
    pub fn expects_departure(&self) -> bool {
        self.probing.departures.noticed.is_some()
    }

    /// Tells the model of what has gone. `facts` are fresh. This blocks.
    pub fn follow_departures(&mut self, facts: &Facts) {
        let is_interactive = !facts.canonical && facts.blocked != Blocked::Elsewhere;
        if !self.model.reports() {
            self.probing.departures.reporter = None;
        } else if self.probing.departures.reporter.is_none() && is_interactive {
            self.probing.departures.reporter = self.pty.reader();
        }
        if !self.has_untold_departure() {
            self.probing.departures.noticed = None;
            return;
        }
        let is_due = |noticed: Duration| noticed + LAST_WORDS <= self.now();
        if !self.probing.departures.noticed.is_some_and(is_due) {
            return;
        }
        let note = match self.ended_shell() {
            Some(key) => Note::ShellEnded { key: key.to_owned() },
            None => Note::JobEnded,
        };
        self.observe(Observation::Note(note));
        self.probing.departures = Departures::default();
    }
}
