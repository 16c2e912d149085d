//! Reading and replacing the settings file, and saying where in it a mistake is.

use std::fmt::{self, Display};
use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use oriel_files::Readers;
use serde::de::DeserializeOwned;
use toml_edit::{DocumentMut, TomlError};

use crate::mistake;

const MAX_BYTES: u64 = 1 << 20;
/// Linux gives up on a chain of symbolic links at the same length.
const MAX_LINKS: usize = 40;

/// A settings file that cannot be read, understood or written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The file.
    pub path: PathBuf,
    /// The line of the mistake, counted from 1.
    pub line: Option<usize>,
    /// What is wrong, in one line.
    pub message: String,
}

impl Error {
    pub(crate) fn new(path: &Path, message: impl Display) -> Self {
        Self {
            path: path.into(),
            line: None,
            message: message.to_string().trim().replace('\n', "; "),
        }
    }

    pub(crate) fn at(path: &Path, text: &str, span: Option<Range<usize>>, message: &str) -> Self {
        let line = span
            .map(|span| 1 + text.bytes().take(span.start).filter(|&byte| byte == b'\n').count());
        Self { line, ..Self::new(path, message) }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}, line {line}: {}", self.path.display(), self.message),
            None => write!(f, "{}: {}", self.path.display(), self.message),
        }
    }
}

impl std::error::Error for Error {}

/// The file's text; none if it is missing.
pub(crate) fn read(path: &Path) -> Result<String, Error> {
    let mut text = String::new();
    match File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_string(&mut text)) {
        Ok(length) if length as u64 > MAX_BYTES => {
            Err(Error::new(path, "settings may take at most 1 MiB"))
        }
        Err(error) if error.kind() == ErrorKind::InvalidData => {
            Err(Error::new(path, "save this file as UTF-8"))
        }
        Err(error) if error.kind() != ErrorKind::NotFound => Err(Error::new(path, error)),
        _ => Ok(text),
    }
}

pub(crate) fn parse<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T, Error> {
    toml_edit::de::from_str(text).map_err(|error| {
        let message = mistake::in_plain_words(text, error.span(), error.message());
        Error::at(path, text, error.span(), &message)
    })
}

/// The text as TOML, whatever its keys.
pub(crate) fn document(path: &Path, text: &str) -> Result<DocumentMut, Error> {
    text.parse().map_err(|error: TomlError| {
        let message = mistake::in_plain_words(text, error.span(), error.message());
        Error::at(path, text, error.span(), &message)
    })
}

/// Replaces a file so that no reader, crash or full disk ever shows half of it. A symbolic link is
/// followed and permissions are kept; what is created is for this user only.
pub fn write_atomically(path: &Path, contents: &[u8]) -> io::Result<()> {
    let mut path = std::path::absolute(path)?;
    // Links are followed by hand, because `canonicalize` fails if the target does not exist yet.
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { break };
        path.pop();
        path.push(target);
    }
    let directory = path.parent().unwrap_or(&path);
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(directory)?;
    oriel_files::replace(&path, Readers::Owner, |file| {
        if let Ok(old) = fs::metadata(&path) {
            file.set_permissions(old.permissions())?;
        }
        file.write_all(contents)?;
        file.sync_all()
    })
}
