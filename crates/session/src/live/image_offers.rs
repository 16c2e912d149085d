//! Which files a program's output may have read as images, or removed.
//!
//! Output does not tell who wrote it: it may come from another machine, or have been saved there long
//! ago. So a name in the output is never enough. The running command must have offered the file in a
//! way that output cannot, by making it or by having it among its words.

use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::io::{Read, Seek, SeekFrom};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use oriel_vt::{FileRequest, Medium};

use super::state::State;
use crate::programs::{passes_output_on, program_name};

/// The protocol lets a terminal remove only files with this in their path.
const TEMPORARY_MARK: &str = "tty-graphics-protocol";
/// Where Linux keeps POSIX shared memory. macOS does not tell when that was made, so none is read there.
const SHARED_MEMORY: &str = "/dev/shm";
/// A command may run for days. A file that is older than this was not made to be shown now.
const MAX_AGE: Duration = Duration::from_secs(60);
/// Files get their times from a clock that may be this far behind.
const FILE_CLOCK_STEP: Duration = Duration::from_millis(10);
/// A session's program may have run for this long before the session is set up.
const HEAD_START: Duration = Duration::from_secs(1);

/// The files that the running command offers.
pub(super) struct OfferedFiles {
    /// What the user has made or changed within this time is the command's work.
    new_within: Duration,
    /// Each word of the command, as a path.
    named: Vec<PathBuf>,
}

/// A word of a command, and the directory in which it was given.
struct Word {
    text: String,
    directory: PathBuf,
}

impl State {
    /// `None` while a program such as `ssh` is part of the command. Whoever is behind it could
    /// otherwise keep guessing at the files that the user makes meanwhile.
    pub fn offered_files(&self) -> Option<OfferedFiles> {
        let words = self.command_words();
        let mut names = oriel_pty::names_in(self.pty.pid());
        names.push(self.model.program().into());
        names.extend(words.iter().map(|word| program_name(word.text.as_ref())));
        if self.model.is_relayed() || names.iter().any(|name| passes_output_on(name)) {
            return None;
        }
        let new_within = MAX_AGE.min(self.command_age() + FILE_CLOCK_STEP);
        Some(OfferedFiles { new_within, named: words.iter().map(Word::path).collect() })
    }

    /// How long ago the running command was entered. Output cannot make that longer.
    fn command_age(&self) -> Duration {
        if self.first_line_epoch.is_none() {
            return self.now() + HEAD_START;
        }
        // A line that a script reads counts as one for a shell too, but starts no command.
        let began = self.model.signed_command().map_or(self.now(), |command| command.began);
        self.line_epoch.age().max(self.now().saturating_sub(began))
    }

    /// The arguments of the terminal's processes, and the command line. A program that shows a file
    /// has often ended before its output is read, and then only the line is left.
    fn command_words(&self) -> Vec<Word> {
        let mut words = Vec::new();
        for program in oriel_pty::programs_in(self.pty.pid()) {
            let mut texts = program.argv;
            if program.pid == self.pty.pid()
                && let Some(command) = self.model.signed_command()
            {
                texts.push(command.text.clone());
            }
            // An argument can be a command line too, as that of `sh -c` is.
            let parts: Vec<_> = texts.iter().flat_map(|text| split_line(text)).collect();
            let word = |text| Word { text, directory: program.cwd.clone() };
            words.extend(texts.into_iter().chain(parts).map(word));
        }
        words
    }
}

/// The words of a command line, without the operators that touch them.
fn split_line(line: &str) -> Vec<String> {
    let words = shell_words::split(line).unwrap_or_default();
    let parts = words.iter().flat_map(|word| word.split([';', '&', '|', '(', ')', '<', '`']));
    parts.map(String::from).chain(words.clone()).collect()
}

impl Word {
    fn path(&self) -> PathBuf {
        match (self.text.strip_prefix("~/"), std::env::home_dir()) {
            (Some(rest), Some(home)) => home.join(rest),
            _ => self.directory.join(&self.text),
        }
    }
}

impl OfferedFiles {
    /// Reads at most `room` bytes for a request, and removes the file if that is asked for.
    pub fn take(&self, request: &FileRequest, room: u64) -> Option<Vec<u8>> {
        let path = locate(request)?;
        // Any file can pass for plain pixels, a key as well as a picture.
        if !request.is_png() && !is_temporary(&path) {
            return None;
        }
        let flags = libc::O_NONBLOCK | libc::O_NOFOLLOW | libc::O_NOCTTY;
        let file = File::options().read(true).custom_flags(flags).open(&path).ok()?;
        let metadata = file.metadata().ok().filter(Metadata::is_file)?;
        let is_new = self.has_made(&metadata, request.medium);
        if !is_new && !self.names(&path) {
            return None;
        }
        if is_new && may_be_removed(&path, request.medium) {
            let _ = fs::remove_file(&path);
        }
        // Programs ask in this way whether they may name any file at all, and they may not.
        if request.is_query() && request.medium == Medium::TemporaryFile {
            return None;
        }
        read(&file, metadata.len(), request, room)
    }

    fn has_made(&self, metadata: &Metadata, medium: Medium) -> bool {
        let time = match medium {
            // Other programs keep theirs for long, and change it all the time.
            Medium::SharedMemory => metadata.created().or(metadata.modified()),
            Medium::File | Medium::TemporaryFile => metadata.modified(),
        };
        let age = time.ok().and_then(|time| time.elapsed().ok());
        // SAFETY: takes nothing, and cannot fail.
        let user = unsafe { libc::geteuid() };
        metadata.uid() == user && age.is_some_and(|age| age <= self.new_within)
    }

    fn names(&self, path: &Path) -> bool {
        self.named.iter().any(|named| named.canonicalize().is_ok_and(|named| named == path))
    }
}

/// The real path of the regular file that a request names.
fn locate(request: &FileRequest) -> Option<PathBuf> {
    let name = Path::new(OsStr::from_bytes(&request.name));
    let path = if request.medium == Medium::SharedMemory {
        let name = name.strip_prefix("/").unwrap_or(name);
        Path::new(SHARED_MEMORY).join(name.file_name().filter(|last| *last == name)?)
    } else {
        Some(name).filter(|name| name.is_absolute())?.canonicalize().ok()?
    };
    let is_kernels = ["/proc", "/sys", "/dev"].iter().any(|root| path.starts_with(root));
    // Merely opening a device can set something off, so the kind is checked before that too.
    (path.is_file() && (!is_kernels || path.starts_with(SHARED_MEMORY))).then_some(path)
}

fn is_temporary(path: &Path) -> bool {
    let directories = ["/tmp", "/var/tmp", SHARED_MEMORY].map(PathBuf::from);
    let directories = directories.into_iter().chain([std::env::temp_dir()]);
    let mut directories = directories.filter_map(|directory| directory.canonicalize().ok());
    directories.any(|directory| path.starts_with(directory))
}

/// The protocol's own rule.
fn may_be_removed(path: &Path, medium: Medium) -> bool {
    match medium {
        Medium::File => false,
        Medium::TemporaryFile => {
            path.to_string_lossy().contains(TEMPORARY_MARK) && is_temporary(path)
        }
        Medium::SharedMemory => true,
    }
}

/// The part that a request takes from a file of `size` bytes, unless that is more than `room`.
fn read(mut file: &File, size: u64, request: &FileRequest, room: u64) -> Option<Vec<u8>> {
    let length = size.checked_sub(request.offset)?.min(request.max_bytes);
    if !(1..=room).contains(&length) {
        return None;
    }
    let mut bytes = Vec::with_capacity(length as usize);
    file.seek(SeekFrom::Start(request.offset)).ok()?;
    file.take(length).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}
