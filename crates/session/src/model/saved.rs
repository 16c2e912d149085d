//! Saving a model as bytes, and going on from them.
//!
//! The screen is saved as output that rebuilds it and the knowledge as JSON, so neither depends on how
//! one release holds them in memory. The history's pages and the recorder's blocks are saved as they
//! are, which takes one copy. What agents typed is left out.

use std::time::Duration;

use oriel_replay::Recorder;
use oriel_vt::{SavedTerminal, Terminal};
use serde::{Deserialize, Serialize};

use super::revisions::Revisions;
use super::{Knowledge, Model, ModelOptions};

/// It grows with any change to [`Saved`] or to the bytes of a page or a block. A release must then go
/// on reading the version before, or an upgrade leaves every session with a blank screen.
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Saved {
    time: Duration,
    revisions: String,
    knowledge: String,
    terminal: SavedTerminal,
    recorder: Recorder,
    replies: Vec<u8>,
}

/// Why bytes are no saved model.
#[derive(Debug, thiserror::Error)]
pub enum RestoreError {
    /// Another release saved it in a form that this one does not know.
    #[error("the saved session has version {0}, and this release reads version {VERSION}")]
    Version(u32),
    /// It is cut off or damaged.
    #[error("the saved session is damaged: {0}")]
    Damaged(String),
}

fn damaged(error: impl ToString) -> RestoreError {
    RestoreError::Damaged(error.to_string())
}

impl Model {
    /// Everything that [`Model::restore`] needs to go on from `now`, to be written in postcard. It
    /// holds the screen's text.
    pub fn saved(&self, now: Duration) -> impl Serialize + use<> {
        let saved = Saved {
            time: now,
            revisions: serde_json::to_string(&self.revisions.saved()).expect("it is plain data"),
            knowledge: serde_json::to_string(&self.known).expect("it is plain data"),
            terminal: self.terminal.saved(),
            recorder: self.recorder.clone(),
            replies: self.replies.clone(),
        };
        (VERSION, saved)
    }

    /// The model that is saved at the start of `bytes`, and the bytes that follow it.
    pub fn restore(bytes: &[u8], options: ModelOptions) -> Result<(Self, &[u8]), RestoreError> {
        let (version, rest) = postcard::take_from_bytes(bytes).map_err(damaged)?;
        if version != VERSION {
            return Err(RestoreError::Version(version));
        }
        let (saved, rest): (Saved, _) = postcard::take_from_bytes(rest).map_err(damaged)?;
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
