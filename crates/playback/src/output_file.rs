//! Output files that appear whole or not at all, so that a failure never spoils an earlier one.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use oriel_files::{PendingFile, Readers};

use crate::Error;

/// A file that takes its name in [`OutputFile::commit`], and is otherwise removed.
pub struct OutputFile {
    path: PathBuf,
    /// `None` when the path is a link, a pipe or a device, which is written to directly.
    pending: Option<PendingFile>,
}

impl OutputFile {
    /// Opens the file, and creates its directory if that is missing.
    pub fn create(path: &Path) -> Result<(Self, File), Error> {
        let (pending, file) = open(path).map_err(|error| cannot_write(path, error))?;
        Ok((Self { path: path.into(), pending }, file))
    }

    /// The error of a failed write to it.
    pub fn failure(&self, error: impl Display) -> Error {
        cannot_write(&self.path, error)
    }

    /// Gives the file its name.
    pub fn commit(self) -> Result<(), Error> {
        let Some(pending) = self.pending else { return Ok(()) };
        pending.commit().map_err(|error| cannot_write(&self.path, error))
    }
}

fn open(path: &Path) -> io::Result<(Option<PendingFile>, File)> {
    if path.symlink_metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Ok((None, File::create(path)?));
    }
    if let Some(directory) = path.parent() {
        fs::create_dir_all(directory)?;
    }
    let (pending, file) = PendingFile::create(path, Readers::Usual)?;
    Ok((Some(pending), file))
}

/// Writes a whole file.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let (output, mut file) = OutputFile::create(path)?;
    file.write_all(bytes).map_err(|error| output.failure(error))?;
    drop(file);
    output.commit()
}

/// The error of a failed write to `path`.
pub fn cannot_write(path: &Path, error: impl Display) -> Error {
    Error::failed(format!("cannot write {}: {error}", path.display()))
}
