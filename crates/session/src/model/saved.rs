//! Saving a model as bytes, and going on from them.
//!
//! The terminal is saved as output that rebuilds it and the knowledge as JSON, so neither depends on
//! how one release holds them in memory. What agents typed is left out, and so is cleared history.

use std::time::Duration;

use oriel_replay::Recorder;
use oriel_vt::Terminal;
use serde::{Deserialize, Serialize};

use super::revisions::Revisions;
use super::{Knowledge, Model, ModelOptions};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Saved {
    time: Duration,
    revision: u64,
    knowledge: String,
    terminal: String,
    recorder: Recorder,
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
    /// Everything that [`Model::restore`] needs to go on from `now`. It holds the screen's text.
    pub fn save(&self, now: Duration) -> Vec<u8> {
        let saved = Saved {
            time: now,
            revision: self.revisions.number(),
            knowledge: serde_json::to_string(&self.known).expect("it is plain data"),
            terminal: self.terminal.dump_with_history(),
            recorder: self.recorder.clone(),
        };
        postcard::to_stdvec(&(VERSION, saved)).expect("it is plain data")
    }

    /// The model that was saved, and the time at which that was.
    pub fn restore(bytes: &[u8], options: ModelOptions) -> Result<(Self, Duration), RestoreError> {
        let (version, rest) = postcard::take_from_bytes(bytes).map_err(damaged)?;
        if version != VERSION {
            return Err(RestoreError::Version(version));
        }
        let saved: Saved = postcard::from_bytes(rest).map_err(damaged)?;
        let known: Knowledge = serde_json::from_str(&saved.knowledge).map_err(damaged)?;
        let size = known.summary.size;
        let mut terminal = Terminal::new(size, options.terminal.clone());
        terminal.feed(&saved.terminal);
        // What rebuilding sets off has been told and answered before.
        terminal.take_events();
        terminal.take_replies();
        let revisions = Revisions::new(size, saved.revision);
        let mut model = Self::from_parts(options, terminal, saved.recorder, revisions, known);
        model.update_timer.follow(saved.time, &model.terminal);
        model.known.assessment.verdict = model.verdict(saved.time);
        Ok((model, saved.time))
    }
}
