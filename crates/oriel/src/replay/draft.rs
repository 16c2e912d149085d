//! Output files that appear whole or not at all, so that a failure never spoils an earlier one.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::failure::Failure;

/// A file that takes its name in [`Draft::keep`], and is otherwise removed.
pub struct Draft {
    path: PathBuf,
    /// `None` when the path is a link, a pipe or a device, which is written through.
    temporary: Option<TempPath>,
}

impl Draft {
    pub fn create(path: &Path) -> Result<(Self, File), Failure> {
        let create = || -> io::Result<_> {
            if path.symlink_metadata().is_ok_and(|metadata| !metadata.is_file()) {
                return Ok((File::create(path)?, None));
            }
            let directory = path.parent().filter(|parent| !parent.as_os_str().is_empty());
            let directory = directory.unwrap_or(Path::new("."));
            fs::create_dir_all(directory)?;
            // Unlike tempfile's own files, it has the permissions of any other new file.
            let made =
                tempfile::Builder::new().make_in(directory, |path| File::create_new(path))?;
            let (file, temporary) = made.into_parts();
            Ok((file, Some(temporary)))
        };
        let (file, temporary) = create().map_err(|error| cannot_write(path, error))?;
        Ok((Self { path: path.into(), temporary }, file))
    }

    pub fn fault(&self, error: impl Display) -> Failure {
        cannot_write(&self.path, error)
    }

    pub fn keep(self) -> Result<(), Failure> {
        let Some(temporary) = self.temporary else { return Ok(()) };
        temporary.persist(&self.path).map_err(|refused| cannot_write(&self.path, refused.error))
    }
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    let (draft, mut file) = Draft::create(path)?;
    file.write_all(bytes).map_err(|error| draft.fault(error))?;
    drop(file);
    draft.keep()
}

pub fn cannot_write(path: &Path, error: impl Display) -> Failure {
    Failure::failed(format!("cannot write {}: {error}", path.display()))
}
