//! Files that the host writes: whole or not at all, for this user only, and pruned.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use oriel_protocol::{Home, SessionId};

const DRAFT: &str = ".draft-";
const MAX_FILES: usize = 200;
const MAX_BYTES: u64 = 1 << 30;
const MAX_AGE: Duration = Duration::from_secs(7 * 24 * 3600);

/// Writes `path` under another name, then renames it, so that no kill or full disk leaves half.
pub(crate) fn replace<T>(
    path: &Path,
    write: impl FnOnce(&mut File) -> io::Result<T>,
) -> io::Result<T> {
    let directory = path.parent().unwrap_or(path);
    let mut draft = tempfile::Builder::new().prefix(DRAFT).tempfile_in(directory)?;
    let value = write(draft.as_file_mut())?;
    draft.persist(path)?;
    Ok(value)
}

/// A directory of files made for agents.
#[derive(Clone, Copy)]
pub(crate) enum Shelf {
    Captures,
    Exports,
}

impl Shelf {
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Captures => ("captures", "png"),
            Self::Exports => ("exports", "cast"),
        }
    }

    /// Adds a file, and drops the oldest ones that are over the limits.
    pub fn add<T>(
        self,
        home: &Home,
        session: SessionId,
        write: impl FnOnce(&mut File) -> io::Result<T>,
    ) -> io::Result<(PathBuf, T)> {
        let (directory, extension) = self.names();
        let directory = home.private_dir(directory)?;
        prune(&directory)?;
        let path = directory.join(format!("{session}-{:08x}.{extension}", fastrand::u32(..)));
        replace(&path, write).map(|value| (path, value))
    }
}

fn prune(directory: &Path) -> io::Result<()> {
    let describe = |entry: fs::DirEntry| {
        let metadata = entry.metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len(), entry.path()))
    };
    let mut files: Vec<_> = fs::read_dir(directory)?.flatten().filter_map(describe).collect();
    files.sort_by(|a, b| b.cmp(a));
    let mut bytes = 0;
    for (index, (modified, length, path)) in files.into_iter().enumerate() {
        bytes += length;
        let old = SystemTime::now().duration_since(modified).is_ok_and(|age| age > MAX_AGE);
        if old || index + 1 >= MAX_FILES || bytes > MAX_BYTES {
            // Another call may be pruning too.
            let _ = fs::remove_file(path);
        }
    }
    Ok(())
}

/// Removes the drafts that a killed host left.
pub(crate) fn sweep(home: &Home) {
    for directory in ["", "shell", Shelf::Captures.names().0, Shelf::Exports.names().0] {
        for entry in fs::read_dir(home.state().join(directory)).into_iter().flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with(DRAFT) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_failed_write_leaves_nothing_and_a_shelf_stays_bounded() {
        let root = tempfile::tempdir().unwrap();
        let home = Home::at(root.path());
        let count = || fs::read_dir(home.state().join("exports")).unwrap().count();
        let half =
            |file: &mut File| file.write_all(b"half").and(Err::<(), _>(io::Error::other("full")));
        assert!(Shelf::Exports.add(&home, SessionId(1), half).is_err());
        assert_eq!(count(), 0);
        for _ in 0..MAX_FILES + 5 {
            let (path, ()) = Shelf::Exports.add(&home, SessionId(1), |_| Ok(())).unwrap();
            assert!(path.exists());
        }
        assert_eq!(count(), MAX_FILES);
    }
}
