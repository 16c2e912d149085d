//! Saving a model as bytes, and going on from them.
//!
//! The screen is saved as output that rebuilds it and the knowledge as JSON, so neither depends on how
//! one release holds them in memory. The history's pages, the images' bytes and the recorder's blocks
//! are saved as they are. Those *chunks* are nearly all of it and never change, so they can be taken out and kept apart.
//! What agents typed is left out.

use std::ops::RangeInclusive;
use std::time::Duration;

use bytes::Bytes;
use oriel_replay::Recorder;
use oriel_vt::{Chunk, SavedTerminal, Terminal};
use serde::{Deserialize, Serialize};

use super::revisions::Revisions;
use super::{Knowledge, Model, ModelOptions};

/// The version of all that one host leaves in a keeper for the next. Once it is released, it grows with
/// any change to that, as the tests called `saved_form` make sure.
pub const SAVED_VERSION: u32 = 1;
/// The newest version that a release writes. Set this to [`SAVED_VERSION`] for each release.
pub const RELEASED_SAVED_VERSION: u32 = 0;
/// The versions that this release can go on from. A host with any other does not make way for it.
pub const READABLE_VERSIONS: RangeInclusive<u32> = 1..=SAVED_VERSION;

/// Everything that [`Model::restore`] needs, to be written in postcard. It holds the screen's text.
#[derive(Serialize)]
pub struct SavedModel {
    version: u32,
    saved: Saved,
}

impl SavedModel {
    /// Takes out the chunks, for [`Model::restore_with`].
    pub(crate) fn take_chunks(&mut self) -> Vec<Bytes> {
        self.saved.chunks_mut().map(|chunk| std::mem::take(&mut chunk.0)).collect()
    }

    /// How much of it is JSON, which takes far longer to write than the rest.
    pub(crate) fn json_bytes(&self) -> usize {
        self.saved.knowledge.len() + self.saved.revisions.len()
    }
}

#[derive(Serialize, Deserialize)]
struct Saved {
    time: Duration,
    revisions: String,
    knowledge: String,
    terminal: SavedTerminal,
    recorder: Recorder,
    replies: Vec<u8>,
}

impl Saved {
    fn chunks_mut(&mut self) -> impl Iterator<Item = &mut Chunk> {
        self.terminal.chunks_mut().chain(self.recorder.chunks_mut())
    }
}

/// Why bytes are no saved model.
#[derive(Debug, thiserror::Error)]
pub enum RestoreError {
    /// Another release saved it in a form that this one does not know.
    #[error("another release saved it, in version {0}, which this one cannot read")]
    Version(u32),
    /// It is cut off or damaged.
    #[error("what was saved of it is damaged: {0}")]
    Damaged(String),
}

pub(crate) fn damaged(error: impl ToString) -> RestoreError {
    RestoreError::Damaged(error.to_string())
}

/// Reads the version at the start of `bytes`, and gives what follows if this release can read that.
pub(crate) fn after_version(bytes: &[u8]) -> Result<&[u8], RestoreError> {
    let (version, rest) = postcard::take_from_bytes(bytes).map_err(damaged)?;
    if READABLE_VERSIONS.contains(&version) {
        Ok(rest)
    } else {
        Err(RestoreError::Version(version))
    }
}

impl Model {
    /// The model as it is `now`.
    pub fn saved(&self, now: Duration) -> SavedModel {
        let saved = Saved {
            time: now,
            revisions: serde_json::to_string(&self.revisions.saved()).expect("it is plain data"),
            knowledge: serde_json::to_string(&self.known).expect("it is plain data"),
            terminal: self.terminal.saved(),
            recorder: self.recorder.clone(),
            replies: self.replies.clone(),
        };
        SavedModel { version: SAVED_VERSION, saved }
    }

    /// Offers each chunk to `keep`, which says whether it has moved that to other memory just now. If
    /// it has not, the history's older chunks are not offered.
    ///
    /// # Safety
    ///
    /// `keep` must leave the bytes equal.
    pub(crate) unsafe fn move_chunks(&mut self, mut keep: impl FnMut(&mut Bytes) -> bool) {
        // SAFETY: the caller vouches for `keep`.
        for chunk in unsafe { self.terminal.chunks_mut() } {
            if !keep(&mut chunk.0) {
                break;
            }
        }
        let mut has_moved_image = false;
        for chunk in self.terminal.image_chunks_mut() {
            has_moved_image |= keep(&mut chunk.0);
        }
        if has_moved_image {
            self.recorder.share_images_with(&self.terminal);
        }
        for chunk in self.recorder.chunks_mut() {
            keep(&mut chunk.0);
        }
    }

    /// The model that is saved at the start of `bytes`, and the bytes that follow it.
    pub fn restore(bytes: &[u8], options: ModelOptions) -> Result<(Self, &[u8]), RestoreError> {
        Self::restore_with(bytes, Vec::new(), options)
    }

    /// The same, with the `chunks` that were taken out of it.
    pub(crate) fn restore_with(
        bytes: &[u8],
        chunks: Vec<Bytes>,
        options: ModelOptions,
    ) -> Result<(Self, &[u8]), RestoreError> {
        let (mut saved, rest): (Saved, _) =
            postcard::take_from_bytes(after_version(bytes)?).map_err(damaged)?;
        let mut chunks = chunks.into_iter();
        for empty in saved.chunks_mut().filter(|chunk| chunk.is_empty()) {
            empty.0 = chunks.next().ok_or_else(|| damaged("a chunk is missing"))?;
        }
        let known: Knowledge = serde_json::from_str(&saved.knowledge).map_err(damaged)?;
        let revisions = serde_json::from_str(&saved.revisions).map_err(damaged)?;
        let mut terminal = Terminal::restore(saved.terminal, options.terminal.clone());
        let revisions = Revisions::restore(revisions, &mut terminal);
        let mut model = Self::from_parts(options, terminal, saved.recorder, revisions, known);
        model.replies = saved.replies;
        model.update_timer.follow(saved.time, &model.terminal);
        model.known.assessment.verdict = model.verdict(saved.time);
        Ok((model, rest))
    }
}

/// Adds the shapes of a saved model.
#[cfg(all(test, unix))]
pub(crate) fn walk_saved(shapes: &mut oriel_shapes::Shapes) {
    // A flattened struct cannot be walked, so its parts are.
    shapes.use_sample(&super::Probe::default());
    shapes.walk::<oriel_pty::Facts>();
    shapes.walk::<crate::CursorLine>();
    shapes.walk::<Saved>();
    shapes.walk::<Knowledge>();
    shapes.walk::<super::revisions::SavedRevisions>();
}

/// A path in JSON, even if it is not UTF-8.
pub(crate) mod exact_path {
    use std::ffi::OsString;
    use std::path::{Path, PathBuf};

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
        path.as_os_str().serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PathBuf, D::Error> {
        OsString::deserialize(deserializer).map(PathBuf::from)
    }
}
