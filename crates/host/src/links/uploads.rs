//! Files that the person drops or pastes on a pane of this machine's, from another machine.

use std::collections::HashMap;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Mutex;

use oriel_protocol::{Error, ErrorCode, Home};

use crate::state::outputs::OutputKind;
use crate::{blocking, lock};

/// The most that the unfinished uploads of one link may hold.
const MAX_BYTES: usize = 512 << 20;
/// The most of a file's name that is kept, counted from its end.
const NAME_CHARS: usize = 50;

#[derive(Default)]
pub(super) struct Uploads(Mutex<HashMap<u64, Vec<u8>>>);

impl Uploads {
    pub fn add(&self, upload: u64, piece: &[u8]) -> Result<(), Error> {
        let mut unfinished = lock(&self.0);
        if unfinished.values().map(Vec::len).sum::<usize>() + piece.len() > MAX_BYTES {
            unfinished.remove(&upload);
            return Err(ErrorCode::LimitExceeded.with("too much is being uploaded at once"));
        }
        unfinished.entry(upload).or_default().extend_from_slice(piece);
        Ok(())
    }

    pub fn forget(&self, upload: u64) {
        lock(&self.0).remove(&upload);
    }

    /// Stores an upload under a plain form of `name`, and gives its path.
    pub async fn finish(&self, home: &Home, upload: u64, name: &str) -> Result<PathBuf, Error> {
        let bytes = lock(&self.0).remove(&upload).unwrap_or_default();
        let plain = |c: char| if c.is_alphanumeric() || ".-".contains(c) { c } else { '_' };
        let excess = name.chars().count().saturating_sub(NAME_CHARS);
        let name: String = name.chars().skip(excess).map(plain).collect();
        let name = format!("{:08x}-{name}", fastrand::u32(..));
        let home = home.clone();
        let write =
            move || OutputKind::Upload.add_named(&home, &name, |file| file.write_all(&bytes));
        let (path, ()) = blocking(write).await.map_err(|error| {
            ErrorCode::LimitExceeded.with(format!("the upload cannot be saved there: {error}"))
        })?;
        Ok(path)
    }
}
