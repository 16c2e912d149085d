//! [`Session::wait`]: a `Waiter` on the live model, with its searches and the kernel's say.

use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::{Status, StatusReport};
use oriel_pty::Background;
use oriel_screen::Size;
use tokio::time::Instant;

use super::settling::settle_screen;
use super::state::State;
use super::watch::{LONGEST_FLOOD_PAUSE, Watch};
use super::{Session, blocking};
use crate::model::CommandEnd;
use crate::text::{Moment, Text};
use crate::wait::{Cursor, Ending, Progress, Scope, Start, Wait, Waiter};

/// How often a wait asks whether the background jobs that keep it going still run.
const BACKGROUND_CHECK: Duration = Duration::from_millis(100);
/// The longest that a wait gives a flood to run dry.
const LONGEST_CATCH_UP: Duration = Duration::from_millis(50);
/// The least time between two searches of a flood for all waits.
const SIEVE_GAP: Duration = Duration::from_millis(8);

/// How a wait ended, and what the session was like then.
pub struct Waited {
    /// Why it ended.
    pub ending: Ending,
    /// The status. Its `exit_code` is also that of `command_end`.
    pub status: StatusReport,
    /// The end of a command that ended during the call, or that the reader had not been told of.
    pub command_end: Option<CommandEnd>,
    /// The command has ended, and the wait went on because of what it left running.
    pub has_background: bool,
    /// How many lines left the history before they could be searched.
    pub unsearched_lines: u64,
    /// The text.
    pub text: Text,
    /// From when text was new.
    pub since: Moment,
    /// The screen's revision.
    pub revision: u64,
    /// What the reader is told, for [`Cursor::advance`].
    pub told: Cursor,
}

/// What the kernel last said of the processes that a command left.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Leftovers {
    NotAsked,
    RunningAt(Duration),
    /// There are none, and what they printed has been read.
    Gone,
}

impl Session {
    /// Waits until one of the conditions is met, or until `deadline`. Dropping the future changes nothing.
    pub async fn wait(self: &Arc<Self>, wait: Wait, cursor: &Cursor, deadline: Instant) -> Waited {
        if !wait.statuses.is_empty() {
            self.probe().await;
        }
        let is_about_job = wait.scope != Scope::Output;
        let is_about_command = matches!(wait.scope, Scope::Command(_));
        let mut watch = Watch::new(self);
        let mut waiter =
            watch.look(|state| Waiter::new(wait, cursor, &state.model, state.now())).await;
        let mut leftovers = Leftovers::NotAsked;
        let (ending, mut status) = loop {
            let expired = Instant::now() >= deadline;
            let is_sifted = !expired && watch.sees_flood() && self.sift(&mut waiter).await;
            let (search, progress, status) = watch
                .look(|state| {
                    let now = state.now();
                    let (search, progress) = match waiter.progress(&mut state.model, now) {
                        // What has come since the sieve's pass must be searched even if it is the last.
                        Progress::Pending(time) if is_sifted => {
                            let soon = now + LONGEST_FLOOD_PAUSE;
                            (
                                None,
                                Progress::Pending(Some(time.map_or(soon, |time| time.min(soon)))),
                            )
                        }
                        progress => (waiter.search(&mut state.model, now), progress),
                    };
                    (search, progress, state.model.summary().status.clone())
                })
                .await;
            if let Some(search) = search
                && let Some(found) = blocking(move || search.run()).await
            {
                break (Ending::Matched(Box::new(found)), status);
            }
            let look_again_at = match progress {
                Progress::Ended(ending) => break (ending, status),
                Progress::EndedUnless(ending, _) if leftovers == Leftovers::Gone => {
                    break (ending, status);
                }
                Progress::EndedUnless(_, least) => {
                    leftovers = self.check_leftovers(leftovers, least).await;
                    let Leftovers::RunningAt(time) = leftovers else { continue };
                    Some(time + BACKGROUND_CHECK)
                }
                Progress::Pending(time) => {
                    leftovers = Leftovers::NotAsked;
                    time
                }
            };
            if expired {
                break (Ending::Timeout, status);
            }
            watch.changed(look_again_at, deadline).await;
        };
        let ended_shell =
            |state: &mut State| waiter.command_end(&state.model).is_some_and(|end| end.shell_ended);
        match ending {
            // After `exec`, the new shell is about to be known to be at its prompt.
            Ending::Finished
                if status.status == Status::Running && watch.look(ended_shell).await =>
            {
                self.settle_status(&mut watch, deadline).await;
                status = self.summary().status;
            }
            Ending::Matched(_) if is_about_job => {
                self.settle_status(&mut watch, deadline).await;
                status = self.summary().status;
            }
            Ending::Status | Ending::Prompt if self.summary().reported => {
                settle_screen(&mut watch, deadline).await;
                // The job that was last seen in the foreground may have been one of its tools.
                self.probe().await;
                status.foreground = self.summary().status.foreground.or(status.foreground);
            }
            _ => {}
        }
        let has_background = matches!(leftovers, Leftovers::RunningAt(_));
        watch
            .look(|state| {
                let mut command_end = waiter.command_end(&state.model).cloned();
                if let Some(end) = &mut command_end {
                    let is_last = is_about_command || !end.precedes_unmarked_line;
                    end.exit_code = end.exit_code.filter(|_| is_last && !end.held_lost_shell);
                }
                let exit_code =
                    status.exit_code.or(command_end.as_ref().and_then(|end| end.exit_code));
                let exit_code_unknown =
                    command_end.is_some() && exit_code.or(status.signal).is_none();
                let now = state.now();
                Waited {
                    told: told(&ending, command_end.as_ref()),
                    ending,
                    status: StatusReport { exit_code, exit_code_unknown, ..status },
                    command_end,
                    has_background,
                    unsearched_lines: waiter.unsearched_lines,
                    text: state.model.text(),
                    since: waiter.since,
                    revision: state.model.revision(now),
                }
            })
            .await
    }

    /// Brings the status of a wait that ended a while ago up to the present.
    pub async fn update_status(self: &Arc<Self>, waited: &mut Waited) {
        let start = Start::Revision(waited.revision);
        let look = Wait { start, scope: Scope::Job, ..Wait::default() };
        let now = self.wait(look, &waited.told, Instant::now()).await;
        if now.command_end.is_some() || now.status.status != waited.status.status {
            waited.status = now.status;
            waited.command_end = now.command_end;
        }
    }

    /// Has the search that all waits share go on. Says whether that spares `waiter` its own.
    async fn sift(&self, waiter: &mut Waiter) -> bool {
        let Some(pattern) = &waiter.pattern else { return false };
        let mut sieve = self.sieve.clone().lock_owned().await;
        if !sieve.enter(pattern) {
            return false;
        }
        let now = self.now();
        if now >= sieve.time + SIEVE_GAP {
            let text = self.with(|state| state.model.text()).await;
            let pass = move || {
                sieve.pass(&text, now);
                sieve
            };
            sieve = blocking(pass).await;
        }
        sieve.cleared().is_some_and(|lines| waiter.skip(lines))
    }

    /// Waits until there has been no output for `length`, counting from now at the earliest.
    pub async fn silence(self: &Arc<Self>, length: Duration, deadline: Instant) {
        let wait = Wait { silence: Some(length), ..Wait::default() };
        self.wait(wait, &Cursor::default(), deadline).await;
    }

    /// Waits until someone has given the terminal this size.
    pub async fn resized_to(&self, size: Size, deadline: Instant) {
        let has_size =
            |state: &mut State| (state.model.summary().size == size).then_some(()).into();
        Watch::new(self).until(deadline, has_size).await;
    }

    /// Asks whether at least `least` has been left running, unless that has only just been asked.
    async fn check_leftovers(&self, before: Leftovers, least: Background) -> Leftovers {
        let now = self.now();
        if matches!(before, Leftovers::RunningAt(time) if now < time + BACKGROUND_CHECK) {
            return before;
        }
        let epoch = self.with(|state| state.line_epoch).await;
        let pty = self.pty.clone();
        if blocking(move || pty.background_since(epoch)).await >= least {
            return Leftovers::RunningAt(now);
        }
        self.catch_up().await;
        Leftovers::Gone
    }

    /// Waits until the model has been given all that the program has written so far.
    async fn catch_up(&self) {
        self.with(|state| state.probing.catching_up = true).await;
        self.pty.wake();
        let deadline = Instant::now() + LONGEST_CATCH_UP;
        let mut watch = Watch::new(self);
        watch.until(deadline, |state| (!state.probing.catching_up).then_some(()).into()).await;
    }
}

fn told(ending: &Ending, command_end: Option<&CommandEnd>) -> Cursor {
    match (ending, command_end) {
        (Ending::Matched(found), _) => {
            Cursor { after_match: Some(found.after.clone()), ..Cursor::default() }
        }
        (Ending::Finished, Some(end)) => Cursor { commands_ended: end.order, ..Cursor::default() },
        _ => Cursor::default(),
    }
}
