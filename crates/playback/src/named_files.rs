//! The files that one command names, so that none is written over another.

use std::path::{Component, Path, PathBuf};

use crate::frames::is_frame_in;
use crate::{Error, Golden};

/// Files, each with what it is for, such as `the script` or `--svg`.
#[derive(Default)]
pub struct NamedFiles(Vec<NamedFile>);

struct NamedFile {
    role: &'static str,
    path: PathBuf,
}

impl NamedFiles {
    /// Adds a file that is read, where `-` is standard input, which may come from a file.
    pub fn add_input(&mut self, role: &'static str, path: &Path) -> Result<(), Error> {
        self.add(role, if path.as_os_str() == "-" { Path::new("/dev/stdin") } else { path })
    }

    /// Adds a file, unless it has another role already. A pipe or a device may have several.
    pub fn add(&mut self, role: &'static str, path: &Path) -> Result<(), Error> {
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return Ok(());
        }
        let resolved = resolve(path);
        if let Some(other) = self.0.iter().find(|file| file.path == resolved && file.role != role) {
            return Err(clash(path, other.role, role));
        }
        self.0.push(NamedFile { role, path: resolved });
        Ok(())
    }

    /// Adds a program. A bare name is looked for in `PATH`, and is no file of this directory.
    pub fn add_program(&mut self, path: &Path) -> Result<(), Error> {
        if path.components().count() > 1 { self.add("the command", path) } else { Ok(()) }
    }

    /// Adds a golden, and the files that a failed check writes beside it.
    pub fn add_golden(&mut self, path: &Path) -> Result<(), Error> {
        self.add("a golden", path)?;
        for evidence in Golden::new(path, "").evidence() {
            self.add("what a failed check writes", &evidence)?;
        }
        Ok(())
    }

    /// Refuses a directory in which frames would replace one of the files.
    pub fn allow_frames_in(&self, directory: &Path) -> Result<(), Error> {
        match self.0.iter().find(|file| is_frame_in(directory, &file.path)) {
            Some(file) => Err(clash(&file.path, file.role, "a frame")),
            None => Ok(()),
        }
    }
}

fn clash(path: &Path, one: &str, other: &str) -> Error {
    let name = path.display();
    Error::invalid(format!("{name} is both {one} and {other}; one would overwrite the other"))
}

/// One spelling for all that lead to a file, whether or not it or its directory exists yet.
pub fn resolve(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        match component {
            Component::ParentDir => _ = resolved.pop(),
            _ => resolved.push(component),
        }
        if resolved.has_root()
            && let Ok(real) = resolved.canonicalize()
        {
            resolved = real;
        }
    }
    resolved
}
