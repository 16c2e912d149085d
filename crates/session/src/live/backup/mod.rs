//! A copy of a session in memory that outlives this process, from which the next host rebuilds it.
//!
//! The copy is a log. It starts at the session's [`Origin`](super::Origin) or at a *checkpoint*, which
//! is the saved model, and goes on with each piece of output and each other [`Step`] that changed the
//! model. The model's chunks are not copied: it keeps them in the same memory, and a checkpoint only
//! names them. So one is cheap, and the log stays short.

mod backlog;
mod checkpoint;
mod replay;
#[cfg(all(test, unix))]
mod saved_form;
mod step;

use std::sync::Arc;
use std::time::Duration;

pub(super) use backlog::Backlog;
use oriel_keeper::{Landing, Log, Store};
pub use replay::Loss;
pub(super) use replay::Takeover;
use serde::{Deserialize, Serialize};
pub(super) use step::Step;

use self::checkpoint::Pace;
use super::state::State;
use super::{Session, blocking};
use crate::model::SAVED_VERSION;

/// What a record holds. Each is its time, its kind, and some bytes. A new kind goes at the end.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum Kind {
    /// The bytes are the program's.
    Output,
    /// They are a [`Step`] in JSON.
    Step,
    /// They are a `Checkpoint` in JSON. The places of the chunks follow, and then the saved model.
    Checkpoint,
    /// The model was too large to be saved.
    Lost,
    /// They are the program's, and are held back from the model while we talk to a shell, or
    /// because they name the files of images.
    Held,
    /// They are text that the model is given in their place.
    Shown,
    /// They are the [`SAVED_VERSION`] of the host that began the log.
    Version,
}

pub(super) struct Backup {
    log: Log,
    store: Store,
    pace: Pace,
    /// The end of the output, which may be the start of a character.
    last_bytes: [u8; 3],
    /// The last revision that the log knows agents to have been told.
    revision: Option<u64>,
    /// The last [`Step::Resume`].
    resume: String,
    /// The last [`Step::InputWaits`].
    input_waits: bool,
    /// A record did not fit, so a checkpoint must follow at once.
    has_gap: bool,
    /// The latest checkpoint did not fit.
    is_lost: bool,
}

impl Backup {
    pub fn new(log: Log, store: Store) -> Self {
        Self {
            log,
            store,
            pace: Pace::default(),
            last_bytes: [0; 3],
            revision: None,
            resume: String::new(),
            input_waits: false,
            has_gap: false,
            is_lost: false,
        }
    }

    fn append(&mut self, time: Duration, kind: Kind, bytes: impl Serialize) {
        self.has_gap |= self.log.append(&(time, kind, bytes)).is_err();
    }
}

/// Keeps the last bytes of a stream that has grown by `bytes`.
fn shift_in(last: &mut [u8; 3], bytes: &[u8]) {
    for &byte in &bytes[bytes.len().saturating_sub(last.len())..] {
        *last = [last[1], last[2], byte];
    }
}

impl State {
    /// Begins the backup of a session that has just started.
    pub fn begin_backup(&mut self, mut backup: Backup) {
        let version = postcard::to_stdvec(&SAVED_VERSION).expect("it is a number");
        backup.append(Duration::ZERO, Kind::Version, version);
        self.backup = Some(backup);
        for step in self.standing_steps() {
            self.back_up(step);
        }
        self.back_up_resume();
    }

    /// Adds a step to the backup, if there is one.
    pub fn back_up(&mut self, step: Step) {
        let now = self.now();
        self.back_up_at(now, &step);
    }

    pub fn back_up_at(&mut self, time: Duration, step: &Step) {
        if let Some(backup) = &mut self.backup {
            let json = serde_json::to_string(step).expect("steps are plain data");
            backup.append(time, Kind::Step, json);
        }
    }

    /// Takes the `length` bytes of output that have been read into `landing`. If it `is_replaced`, the
    /// model will be shown other text.
    pub fn back_up_output(
        &mut self,
        time: Duration,
        landing: &mut Landing,
        length: usize,
        is_replaced: bool,
    ) {
        let Some(backup) = &mut self.backup else { return };
        let kind = if is_replaced || self.plumbing.is_some() { Kind::Held } else { Kind::Output };
        shift_in(&mut backup.last_bytes, &landing.buffer()[..length]);
        backup.has_gap |= landing.commit(length, &(time, kind), &mut backup.log).is_err();
    }

    pub fn back_up_shown(&mut self, time: Duration, text: &str) {
        if let Some(backup) = &mut self.backup {
            backup.append(time, Kind::Shown, text);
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

    /// Notes whether input waits for room in the terminal, since a crash would lose that.
    pub fn back_up_waiting_input(&mut self) {
        let Some(backup) = &mut self.backup else { return };
        let waits = self.pty.unwritten() > 0;
        if std::mem::replace(&mut backup.input_waits, waits) != waits {
            self.back_up(Step::InputWaits(waits));
        }
    }
}

impl Session {
    /// Whether another host could go on with all that is known of this session.
    pub async fn is_backed_up(&self) -> bool {
        self.with(|state| state.backup.as_ref().is_some_and(|backup| !backup.is_lost)).await
    }

    /// What this host could not take over from the last.
    pub fn loss(&self) -> Option<&Loss> {
        self.loss.as_ref()
    }

    /// Whether it is unknown what the screen showed at `time`, because no host was reading then.
    pub async fn was_unattended(&self, time: Duration) -> bool {
        self.with(|state| state.model.unattended().covers(time)).await
    }

    /// Makes the backup quick to go on from, and stops the session in this process for good: whatever
    /// uses it from now on waits for ever. Its program runs on.
    pub async fn freeze(self: &Arc<Self>) {
        let session = self.clone();
        blocking(move || {
            let mut state = session.state.blocking_lock();
            state.show_held_output();
            let now = state.now();
            state.checkpoint_if_worthwhile(now);
            state.back_up(Step::Unwritten(session.pty.take_unwritten()));
            std::mem::forget(state);
        })
        .await;
    }
}
