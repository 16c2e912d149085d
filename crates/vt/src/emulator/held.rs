//! The state in which a synchronized update began, which readers see until it ends.

use std::sync::Arc;

use oriel_screen::Snapshot;

use super::Emulator;
use crate::Transcript;
use crate::image::Gallery;
use crate::store::{Archive, FrozenRows};

/// Most reads of a full-screen program's output end inside an update, and mostly nobody looks before
/// the next. So this puts off what work it can.
#[derive(Debug)]
pub struct Held {
    /// The snapshot, but for its rows.
    bare: Snapshot,
    shown: FrozenRows,
    /// The primary screen, if it is not the one shown.
    hidden_primary: Option<FrozenRows>,
    archive: Archive,
    gallery: Arc<Gallery>,
    /// How many rows of the primary screen the transcript has.
    transcript_rows: usize,
}

impl Emulator {
    pub fn hold(&mut self) -> Held {
        // Where images are shown is read from the rows.
        let has_images = !self.images.gallery.placements.is_empty();
        Held {
            bare: if has_images { self.snapshot() } else { self.snapshot_with(Vec::new()) },
            gallery: self.images.gallery.clone(),
            shown: FrozenRows::new(&mut self.screen.grid),
            hidden_primary: self.on_alternate().then(|| FrozenRows::new(&mut self.hidden.grid)),
            archive: self.history.archive(),
            transcript_rows: self.transcript_rows(),
        }
    }
}

impl Held {
    pub fn snapshot(&mut self) -> Snapshot {
        Snapshot { rows: self.shown.rows(), ..self.bare.clone() }
    }

    pub fn transcript(&mut self) -> Transcript {
        let mut rows = self.hidden_primary.as_mut().unwrap_or(&mut self.shown).rows();
        rows.truncate(self.transcript_rows);
        Transcript::new(self.archive.clone(), rows, self.gallery.clone())
    }
}
