//! Revisions: numbers for the screens that have been read.
//!
//! A snapshot is taken only when someone reads, so a flood that nobody watches costs none, and a
//! revision grows only if the screen really differs.

use std::collections::VecDeque;
use std::sync::Arc;

use oriel_screen::{Size, Snapshot};
use oriel_vt::Terminal;
use serde::{Deserialize, Serialize};

use crate::text::Moment;

/// How many of the revisions that agents were told are remembered, and how many with their screen.
const REMEMBERED: usize = 1024;
const REMEMBERED_WHOLE: usize = 16;

#[derive(Clone, Serialize, Deserialize)]
struct Told {
    revision: u64,
    moment: Moment,
}

pub(super) struct Revisions {
    revision: u64,
    snapshot: Arc<Snapshot>,
    stale: bool,
    /// The revision at which each row last changed.
    row_changes: Vec<u64>,
    told: VecDeque<Told>,
}

/// The revisions in a saved model. Only the last that was told keeps its screen.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedRevisions {
    revision: u64,
    stale: bool,
    row_changes: Vec<u64>,
    told: VecDeque<Told>,
}

impl Revisions {
    pub fn new(size: Size) -> Self {
        Self {
            revision: 0,
            snapshot: Arc::new(Snapshot::blank(size)),
            stale: true,
            row_changes: Vec::new(),
            told: VecDeque::new(),
        }
    }

    pub fn saved(&self) -> SavedRevisions {
        let mut told = self.told.clone();
        for older in told.iter_mut().rev().skip(1) {
            older.moment.forget_screens();
        }
        let row_changes = self.row_changes.clone();
        SavedRevisions { revision: self.revision, stale: self.stale, row_changes, told }
    }

    pub fn restore(saved: SavedRevisions, terminal: &mut Terminal) -> Self {
        let SavedRevisions { revision, stale, row_changes, told } = saved;
        // A restored terminal shows an open update as far as it is drawn, which the saved one did not.
        let stale = stale || terminal.open_update().is_some();
        let snapshot = if stale { Snapshot::blank(terminal.size()) } else { terminal.snapshot() };
        Self { revision, snapshot: Arc::new(snapshot), stale, row_changes, told }
    }

    /// Gives the latest snapshot a higher revision.
    pub fn skip_to(&mut self, number: u64) {
        self.revision = self.revision.max(number);
    }

    pub fn last_told(&self) -> Option<u64> {
        self.told.back().map(|told| told.revision)
    }

    /// The terminal may have changed.
    pub fn touch(&mut self) {
        self.stale = true;
    }

    /// The revision of the latest [`Revisions::snapshot`].
    pub fn number(&self) -> u64 {
        self.revision
    }

    pub fn snapshot(&mut self, terminal: &mut Terminal) -> Arc<Snapshot> {
        if std::mem::take(&mut self.stale) {
            let new = terminal.snapshot();
            let old = &self.snapshot;
            let next = self.revision + 1;
            self.row_changes.resize(new.rows.len(), next);
            let mut changed = (new.size, new.cursor, new.top) != (old.size, old.cursor, old.top)
                || new.colors != old.colors
                || new.modes.reverse_video != old.modes.reverse_video
                || new.modes.explicit_bidi != old.modes.explicit_bidi
                || new.images != old.images;
            for (index, row) in new.rows.iter().enumerate() {
                if old.rows.get(index) != Some(row) {
                    self.row_changes[index] = next;
                    changed = true;
                }
            }
            self.revision += u64::from(changed);
            self.snapshot = Arc::new(new);
        }
        self.snapshot.clone()
    }

    /// The rows that have changed after `revision`.
    pub fn rows_changed_after(&self, revision: u64) -> Vec<u16> {
        (0..).zip(&self.row_changes).filter(|(_, at)| **at > revision).map(|(row, _)| row).collect()
    }

    /// An agent is told the current revision, and may pass it back as `since`.
    pub fn remember(&mut self, moment: Moment) {
        if self.told.back().is_some_and(|told| told.revision == self.revision) {
            return;
        }
        self.told.push_back(Told { revision: self.revision, moment });
        if let Some(older) = self.told.len().checked_sub(REMEMBERED_WHOLE + 1) {
            self.told[older].moment.forget_screens();
        }
        if self.told.len() > REMEMBERED {
            self.told.pop_front();
        }
    }

    /// The moment of `revision`, or the nearest remembered one before it.
    pub fn recall(&self, revision: u64) -> Moment {
        let earlier = self.told.iter().rfind(|told| told.revision <= revision);
        earlier.map(|told| told.moment.clone()).unwrap_or_default()
    }
}
