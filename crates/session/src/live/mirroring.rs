//! What a copy of the session's terminal on another machine is made from.

use std::sync::Arc;
use std::time::Duration;

use oriel_replay::{Bookmark, Clip};
use oriel_screen::Size;
use oriel_vt::ImageData;

use super::Session;

/// How long a dump waits for a synchronized update to end, which it would show half drawn.
const UPDATE_PATIENCE: Duration = Duration::from_millis(100);
/// The same for an image, all of which so far it would have to hold.
const IMAGE_PATIENCE: Duration = Duration::from_secs(1);

/// The terminal at one instant.
pub struct Dump {
    /// Its size.
    pub size: Size,
    /// Output that rebuilds it, with only the newest of its history.
    pub output: String,
    /// The oldest line of its history.
    pub first_line: u64,
    /// The bytes of the images that the output names.
    pub image_data: ImageData,
    /// Those of them that are in view.
    pub shown_image_data: ImageData,
    /// The place in the recording from which entries lead on from it.
    pub bookmark: Bookmark,
}

impl Session {
    /// The terminal as it is now, for a caller who has `waited` so long for it. If a better moment is
    /// near, this tells instead how long to wait for that in all.
    pub async fn dump(self: &Arc<Self>, waited: Duration) -> Result<Dump, Duration> {
        self.with_blocking(move |state| {
            let terminal = state.model.terminal();
            if terminal.is_receiving_image() && waited < IMAGE_PATIENCE {
                return Err(IMAGE_PATIENCE);
            }
            if terminal.open_update().is_some() && waited < UPDATE_PATIENCE {
                return Err(UPDATE_PATIENCE);
            }
            let oriel_vt::Dump { output, image_data } = terminal.dump_apart();
            Ok(Dump {
                size: terminal.size(),
                output,
                image_data,
                shown_image_data: terminal.shown_image_data(),
                first_line: state.model.transcript().range().start,
                bookmark: state.model.bookmark(),
            })
        })
        .await
    }

    /// The entries after `from` and the place after them, if they are kept and hold no more than
    /// `max_bytes` of output.
    pub async fn entries_after(&self, from: Bookmark, max_bytes: u64) -> Option<(Clip, Bookmark)> {
        self.with(|state| {
            let to = Some(state.model.bookmark()).filter(|to| to.bytes_since(from) <= max_bytes)?;
            Some((state.model.clip(from, to)?, to))
        })
        .await
    }
}
