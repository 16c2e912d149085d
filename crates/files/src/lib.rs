//! Writes a file whole or not at all: under a temporary name beside it, and then renamed.
//!
//! [`replace`] does so in one call, and a [`PendingFile`] serves a writer that takes longer. No
//! reader, killed process or full disk then leaves half a file. To outlast a power cut as well,
//! call [`File::sync_all`] after the last write.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

const TEMPORARY_PREFIX: &str = ".draft-";

/// Who may read a new file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Readers {
    /// Only this user.
    Owner,
    /// Whoever may read any other file that this process creates.
    Usual,
}

/// A file that takes its name in [`PendingFile::commit`], and is removed if this is dropped first.
#[derive(Debug)]
pub struct PendingFile {
    path: PathBuf,
    temporary: TempPath,
}

impl PendingFile {
    /// Opens an empty file that will replace `path`. The directory must exist.
    pub fn create(path: &Path, readers: Readers) -> io::Result<(Self, File)> {
        let path = std::path::absolute(path)?;
        let directory = path.parent().unwrap_or(&path);
        let mut builder = tempfile::Builder::new();
        builder.prefix(TEMPORARY_PREFIX);
        let created = match readers {
            Readers::Owner => builder.tempfile_in(directory)?,
            Readers::Usual => builder.make_in(directory, |path| File::create_new(path))?,
        };
        let (file, temporary) = created.into_parts();
        Ok((Self { path, temporary }, file))
    }

    /// Gives the file its name, in place of whatever had that name.
    pub fn commit(self) -> io::Result<()> {
        Ok(self.temporary.persist(&self.path)?)
    }
}

/// Replaces `path` with what `write` writes. If anything fails, `path` stays as it was.
pub fn replace<T>(
    path: &Path,
    readers: Readers,
    write: impl FnOnce(&mut File) -> io::Result<T>,
) -> io::Result<T> {
    let (pending, mut file) = PendingFile::create(path, readers)?;
    let value = write(&mut file)?;
    drop(file);
    pending.commit()?;
    Ok(value)
}

/// Removes the temporary files that a killed process left in `directory`, as far as it can. No
/// other process may be writing there.
pub fn remove_unfinished(directory: &Path) {
    let Ok(entries) = fs::read_dir(directory) else { return };
    for entry in entries.flatten() {
        if entry.file_name().to_string_lossy().starts_with(TEMPORARY_PREFIX) {
            _ = fs::remove_file(entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_write_that_fails_or_is_killed_leaves_the_old_file() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("file");
        let count = || directory.path().read_dir().unwrap().count();
        replace(&path, Readers::Usual, |file| file.write_all(b"old")).unwrap();

        let failed = replace(&path, Readers::Usual, |file| -> io::Result<()> {
            file.write_all(b"half")?;
            Err(io::Error::other("the disk is full"))
        });
        assert!(failed.is_err());
        assert_eq!(count(), 1);

        let (pending, _) = PendingFile::create(&path, Readers::Owner).unwrap();
        std::mem::forget(pending);
        assert_eq!(count(), 2);
        remove_unfinished(directory.path());
        assert_eq!(count(), 1);
        assert_eq!(fs::read(&path).unwrap(), b"old");
    }

    #[cfg(unix)]
    #[test]
    fn a_file_has_the_readers_that_were_asked_for() {
        use std::os::unix::fs::MetadataExt;

        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("file");
        let mode = || path.metadata().unwrap().mode() & 0o777;
        File::create(&path).unwrap();
        let usual = mode();
        replace(&path, Readers::Owner, |_| Ok(())).unwrap();
        assert_eq!(mode(), 0o600);
        replace(&path, Readers::Usual, |_| Ok(())).unwrap();
        assert_eq!(mode(), usual);
    }
}
