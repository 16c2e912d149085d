//! Files that the host makes for agents: whole or not at all, for this user only, and pruned.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use oriel_files::Readers;
use oriel_protocol::{Home, SessionId};

const MAX_FILES: usize = 200;
const MAX_BYTES: u64 = 1 << 30;
/// The age at which a file is removed, unless the other limits have removed it sooner.
pub(crate) const KEPT_DAYS: u64 = 7;
const MAX_AGE: Duration = Duration::from_secs(KEPT_DAYS * 24 * 3600);

/// A kind of file. Each has a directory and limits of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OutputKind {
    Capture,
    Export,
    /// What the person has dropped on a pane from another machine.
    Upload,
}

impl OutputKind {
    fn directory(self) -> &'static str {
        match self {
            Self::Capture => "captures",
            Self::Export => "exports",
            Self::Upload => "uploads",
        }
    }

    /// Adds a session's capture or export.
    pub fn add<T>(
        self,
        home: &Home,
        session: SessionId,
        write: impl FnOnce(&mut File) -> io::Result<T>,
    ) -> io::Result<(PathBuf, T)> {
        let extension = if self == Self::Capture { "png" } else { "cast" };
        let session = session.to_string().replace(':', "-");
        self.add_named(home, &format!("{session}-{:08x}.{extension}", fastrand::u32(..)), write)
    }

    /// Adds a file, and drops the oldest ones that are over the limits.
    pub fn add_named<T>(
        self,
        home: &Home,
        name: &str,
        write: impl FnOnce(&mut File) -> io::Result<T>,
    ) -> io::Result<(PathBuf, T)> {
        let directory = home.private_dir(self.directory())?;
        prune(&directory)?;
        let path = directory.join(name);
        oriel_files::replace(&path, Readers::Owner, write).map(|value| (path, value))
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

/// Removes the unfinished files that a killed host left.
pub(crate) fn remove_unfinished(home: &Home) {
    let outputs =
        [OutputKind::Capture, OutputKind::Export, OutputKind::Upload].map(OutputKind::directory);
    for directory in ["", "shell"].into_iter().chain(outputs) {
        oriel_files::remove_unfinished(&home.state().join(directory));
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_failed_write_leaves_nothing_and_a_directory_stays_bounded() {
        let root = tempfile::tempdir().unwrap();
        let home = Home::at(root.path());
        let count = || fs::read_dir(home.state().join("exports")).unwrap().count();
        let half =
            |file: &mut File| file.write_all(b"half").and(Err::<(), _>(io::Error::other("full")));
        assert!(OutputKind::Export.add(&home, SessionId::local(1), half).is_err());
        assert_eq!(count(), 0);
        for _ in 0..MAX_FILES + 5 {
            let (path, ()) =
                OutputKind::Export.add(&home, SessionId::local(1), |_| Ok(())).unwrap();
            assert!(path.exists());
        }
        assert_eq!(count(), MAX_FILES);
    }
}
