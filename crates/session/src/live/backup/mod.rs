//! A copy of a session in memory that outlives this process, from which the next host rebuilds it.
//!
//! The copy is a log. It starts at the session's [`Origin`](super::Origin) or at a *checkpoint*, which
//! is the saved model, and goes on with each piece of output and each other [`Step`] that changed the
//! model. A checkpoint is taken when that costs little beside the output that it replaces.

mod replay;
mod step;

use std::sync::Arc;
use std::time::Duration;

use oriel_keeper::{Landing, Log};
use serde::{Deserialize, Serialize};
pub(super) use step::Step;

use super::state::State;
use super::{Session, blocking};
use crate::text::TypedLines;

/// In a flood, a checkpoint follows this much output, or its own size if that is more.
const FLOOD_BYTES: usize = 1 << 20;
/// Otherwise it follows this much, or an eighth of its own size, and comes no oftener than `REST`.
const SLOW_BYTES: usize = 32 << 10;
const REST: Duration = Duration::from_secs(2);

/// What a record holds. Each is its time, its kind, and some bytes. A new kind goes at the end.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum Kind {
    /// The bytes are the program's.
    Output,
    /// They are a [`Step`] in JSON.
    Step,
    /// They are a [`Checkpoint`] in JSON, and the saved model follows.
    Checkpoint,
    /// The model was too large to be saved.
    Lost,
    /// They are the program's, and are held back from the model while we talk to a shell.
    Held,
    /// They are text that the model is given during such a talk.
    Shown,
}

/// What a checkpoint holds besides the saved model.
#[derive(Serialize, Deserialize)]
struct Checkpoint {
    /// The steps that concern what is outside the model.
    steps: Vec<Step>,
    typed_lines: TypedLines,
    last_bytes: [u8; 3],
}

pub(super) struct Backup {
    log: Log,
    /// The length of the checkpoint's record, and its time.
    checkpoint_bytes: usize,
    checkpoint_time: Duration,
    /// The end of the output, which may be the start of a character.
    last_bytes: [u8; 3],
    /// The last revision that the log knows agents to have been told.
    revision: Option<u64>,
    /// The last [`Step::Resume`].
    resume: String,
    /// A record did not fit, so a checkpoint must follow at once.
    has_gap: bool,
    /// The latest checkpoint did not fit.
    is_lost: bool,
    /// The log holds on to the memory of records that have been replaced.
    has_spare_memory: bool,
}

impl Backup {
    pub fn new(log: Log) -> Self {
        Self {
            log,
            checkpoint_bytes: 0,
            checkpoint_time: Duration::ZERO,
            last_bytes: [0; 3],
            revision: None,
            resume: String::new(),
            has_gap: false,
            is_lost: false,
            has_spare_memory: false,
        }
    }

    fn step(&mut self, time: Duration, step: &Step) {
        let json = serde_json::to_string(step).expect("steps are plain data");
        self.has_gap |= self.log.append(&(time, Kind::Step, json)).is_err();
    }

    fn bytes_since_checkpoint(&self) -> usize {
        self.log.records().len().saturating_sub(self.checkpoint_bytes)
    }

    fn is_worth_a_checkpoint(&self) -> bool {
        !self.is_lost && self.bytes_since_checkpoint() >= SLOW_BYTES.max(self.checkpoint_bytes / 8)
    }

    fn erase_replaced(&mut self) {
        self.log.erase_replaced();
        self.has_spare_memory = false;
    }
}

/// Keeps the last bytes of a stream that has grown by `bytes`.
fn shift_in(last: &mut [u8; 3], bytes: &[u8]) {
    for &byte in &bytes[bytes.len().saturating_sub(last.len())..] {
        *last = [last[1], last[2], byte];
    }
}

impl State {
    /// Adds a step to the backup, if there is one.
    pub fn back_up(&mut self, step: Step) {
        let now = self.now();
        self.back_up_at(now, &step);
    }

    pub fn back_up_at(&mut self, time: Duration, step: &Step) {
        if let Some(backup) = &mut self.backup {
            backup.step(time, step);
        }
    }

    /// Takes the `length` bytes of output that have been read into `landing`.
    pub fn back_up_output(&mut self, time: Duration, landing: &mut Landing, length: usize) {
        let Some(backup) = &mut self.backup else { return };
        let kind = if self.plumbing.is_some() { Kind::Held } else { Kind::Output };
        shift_in(&mut backup.last_bytes, &landing.buffer()[..length]);
        backup.has_gap |= landing.commit(length, &(time, kind), &mut backup.log).is_err();
    }

    pub fn back_up_shown(&mut self, time: Duration, text: &str) {
        if let Some(backup) = &mut self.backup {
            backup.has_gap |= backup.log.append(&(time, Kind::Shown, text)).is_err();
        }
    }

    /// Notes a revision that an agent is about to be told, so that it keeps its meaning.
    pub fn back_up_revision(&mut self) {
        let told = self.model.last_told_revision();
        if let Some(backup) = &mut self.backup
            && std::mem::replace(&mut backup.revision, told) != told
            && let Some(number) = told
        {
            self.back_up(Step::Revision(number));
        }
    }

    /// Notes what is known of resuming the program, if that has changed.
    pub fn back_up_resume(&mut self) {
        let Some(backup) = &mut self.backup else { return };
        let saved = self.model.saved_resume();
        if saved != backup.resume {
            backup.resume.clone_from(&saved);
            self.back_up(Step::Resume(saved));
        }
    }

    /// Takes a checkpoint if one is due. Gives the time at which to ask again.
    pub fn checkpoint_if_due(&mut self, now: Duration) -> Option<Duration> {
        let backup = self.backup.as_ref()?;
        // A checkpoint inside a long control string would only copy it, several times over.
        let open_string = self.model.terminal().open_string_bytes();
        let flood_bytes = FLOOD_BYTES.max(backup.checkpoint_bytes).max(2 * open_string);
        let is_flooded = !backup.is_lost && backup.bytes_since_checkpoint() >= flood_bytes;
        if backup.has_gap || is_flooded {
            self.checkpoint(now);
        }
        let backup = self.backup.as_ref()?;
        if !backup.has_spare_memory && !backup.is_worth_a_checkpoint() {
            return None;
        }
        let due = backup.checkpoint_time + REST;
        if now < due {
            return Some(due);
        }
        self.shrink_backup(now);
        None
    }

    /// Brings the backup down to about the size of the model.
    pub fn shrink_backup(&mut self, now: Duration) {
        if self.backup.as_ref().is_some_and(Backup::is_worth_a_checkpoint) {
            self.checkpoint(now);
        }
        if let Some(backup) = self.backup.as_mut().filter(|backup| backup.has_spare_memory) {
            backup.erase_replaced();
        }
    }

    /// Leaves nothing in the backup but the model as it is, after that has forgotten something.
    pub fn restart_backup(&mut self) {
        self.checkpoint(self.now());
        if let Some(backup) = &mut self.backup {
            backup.erase_replaced();
        }
    }

    fn checkpoint(&mut self, now: Duration) {
        let steps = self.standing_steps();
        let Some(backup) = &mut self.backup else { return };
        let typed_lines = self.model.typed_lines().clone();
        let checkpoint = Checkpoint { steps, typed_lines, last_bytes: backup.last_bytes };
        let json = serde_json::to_string(&checkpoint).expect("it is plain data");
        // Reading the screen brings its revision up to date.
        self.model.snapshot();
        let record = (now, Kind::Checkpoint, json, self.model.saved(now));
        backup.is_lost = backup.log.replace(&record).is_err();
        if backup.is_lost {
            backup.log.replace(&(now, Kind::Lost, "")).expect("it is a few bytes");
        }
        backup.checkpoint_bytes = backup.log.records().len();
        backup.checkpoint_time = now;
        backup.has_gap = false;
        backup.has_spare_memory = true;
    }
}

impl Session {
    /// Whether another host could go on with all that is known of this session.
    pub async fn is_backed_up(&self) -> bool {
        self.with(|state| state.backup.as_ref().is_some_and(|backup| !backup.is_lost)).await
    }

    /// Makes the backup quick to go on from, and stops the session in this process for good: whatever
    /// uses it from now on waits for ever. Its program runs on.
    pub async fn freeze(self: &Arc<Self>) {
        let session = self.clone();
        blocking(move || {
            let mut state = session.state.blocking_lock();
            state.show_held_output();
            if state.backup.as_ref().is_some_and(Backup::is_worth_a_checkpoint) {
                let now = state.now();
                state.checkpoint(now);
            }
            let unwritten = session.pty.take_unwritten();
            if !unwritten.is_empty() {
                state.back_up(Step::Unwritten(unwritten));
            }
            std::mem::forget(state);
        })
        .await;
    }
}
