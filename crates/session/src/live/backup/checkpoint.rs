//! Starting the backup's log over from the saved model, and when that is worth its cost.

use std::time::Duration;

use oriel_keeper::{Full, Place};
use serde::{Deserialize, Serialize};

use super::{Backup, Kind, Step};
use crate::live::state::State;
use crate::model::SavedModel;
use crate::text::TypedLines;

/// In a flood, a checkpoint follows this much output, or more if it is a costly one.
const FLOOD_BYTES: usize = 512 << 10;
/// A byte of JSON takes about as long to save as one of output takes to emulate. So this many must
/// come for each.
const OUTPUT_PER_JSON_BYTE: usize = 16;
/// Otherwise it follows this much, or an eighth of its own size, and comes no oftener than `REST`.
const SLOW_BYTES: usize = 32 << 10;
const REST: Duration = Duration::from_secs(2);
/// New chunks leave the heap after this much output, so that the next ones can take their room.
const MOVE_BYTES: usize = 64 << 10;

/// What a checkpoint holds besides the saved model.
#[derive(Serialize, Deserialize)]
pub(super) struct Checkpoint {
    /// The steps that concern what is outside the model.
    pub steps: Vec<Step>,
    pub typed_lines: TypedLines,
    pub last_bytes: [u8; 3],
}

/// What decides when the next checkpoint comes.
#[derive(Default)]
pub(super) struct Pace {
    /// When the last was taken.
    time: Duration,
    json_bytes: usize,
    /// How much had been appended to the log when chunks were last moved.
    moved_at: usize,
    /// Memory is held for records and chunks that have been replaced.
    pub has_spare_memory: bool,
}

impl Backup {
    fn is_worth_a_checkpoint(&self) -> bool {
        !self.is_lost && self.log.appended().len() >= SLOW_BYTES.max(self.log.first().len() / 8)
    }

    /// `open_string` is the length of a control string that has not ended, which a checkpoint would
    /// only copy several times over.
    fn is_flooded(&self, open_string: usize) -> bool {
        let cost = self.log.first().len() + OUTPUT_PER_JSON_BYTE * self.pace.json_bytes;
        !self.is_lost && self.log.appended().len() >= FLOOD_BYTES.max(cost).max(2 * open_string)
    }

    fn start_over(&mut self, now: Duration, json: &str, mut saved: SavedModel) -> Result<(), Full> {
        let mut chunks = saved.take_chunks();
        let places: Result<Vec<Place>, Full> =
            chunks.iter_mut().map(|chunk| self.store.add(chunk)).collect();
        self.log.replace(&(now, Kind::Checkpoint, json, places?, saved))?;
        self.store.pin(chunks);
        Ok(())
    }

    fn erase_replaced(&mut self) {
        self.log.erase_replaced();
        self.store.erase_free();
        self.pace.has_spare_memory = false;
    }
}

impl State {
    /// Takes a checkpoint if one is due. Gives the time at which to ask again.
    pub fn checkpoint_if_due(&mut self, now: Duration) -> Option<Duration> {
        let backup = self.backup.as_ref()?;
        // Looking for new chunks takes longer the more there are, and so does naming them.
        let move_bytes = MOVE_BYTES.max(backup.log.first().len() / 4);
        if backup.has_gap || backup.is_flooded(self.model.terminal().open_string_bytes()) {
            self.checkpoint(now);
        } else if backup.log.appended().len() >= backup.pace.moved_at + move_bytes {
            self.move_chunks();
        }
        let backup = self.backup.as_ref()?;
        if !backup.pace.has_spare_memory && !backup.is_worth_a_checkpoint() {
            return None;
        }
        let due = backup.pace.time + REST;
        if now < due {
            return Some(due);
        }
        self.shrink_backup(now);
        None
    }

    /// Brings the backup down to about the size of the model.
    pub fn shrink_backup(&mut self, now: Duration) {
        self.checkpoint_if_worthwhile(now);
        if let Some(backup) = self.backup.as_mut().filter(|backup| backup.pace.has_spare_memory) {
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

    pub(super) fn checkpoint_if_worthwhile(&mut self, now: Duration) {
        if self.backup.as_ref().is_some_and(Backup::is_worth_a_checkpoint) {
            self.checkpoint(now);
        }
    }

    /// Has the model keep its new chunks in the store. Those that do not fit stay where they are.
    fn move_chunks(&mut self) {
        let Some(Backup { store, log, pace, .. }) = &mut self.backup else { return };
        let keep = |chunk: &mut _| store.place_of(chunk).is_none() && store.add(chunk).is_ok();
        // SAFETY: the store puts a copy in a chunk's place.
        unsafe { self.model.move_chunks(keep) };
        pace.moved_at = log.appended().len();
    }

    fn checkpoint(&mut self, now: Duration) {
        self.try_checkpoint(now);
        // The chunks of the one before have now been let go. With images, that can make room enough.
        if self.backup.as_ref().is_some_and(|backup| backup.is_lost) {
            self.try_checkpoint(now);
        }
    }

    fn try_checkpoint(&mut self, now: Duration) {
        self.move_chunks();
        let steps = self.standing_steps();
        let Some(backup) = &mut self.backup else { return };
        let typed_lines = self.model.typed_lines().clone();
        let checkpoint = Checkpoint { steps, typed_lines, last_bytes: backup.last_bytes };
        let json = serde_json::to_string(&checkpoint).expect("it is plain data");
        // Reading the screen brings its revision up to date.
        self.model.snapshot();
        let saved = self.model.saved(now);
        let json_bytes = json.len() + saved.json_bytes();
        backup.is_lost = backup.start_over(now, &json, saved).is_err();
        if backup.is_lost {
            backup.log.replace(&(now, Kind::Lost, "")).expect("it is a few bytes");
            backup.store.pin(Vec::new());
        }
        backup.has_gap = false;
        backup.pace = Pace { time: now, json_bytes, moved_at: 0, has_spare_memory: true };
    }
}
