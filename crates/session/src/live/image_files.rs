//! Reading the files and shared memory that kitty's graphics protocol names in place of an image.
//!
//! The model is given the same command with the data in it, so that no recording, backup or mirror
//! needs the file. A request that we do not carry out is left as it is, and the emulator refuses it
//! with the same words whatever the reason.

use oriel_screen::MarkKind;
use oriel_vt::{FileRequest, FileScanner};

use super::Session;
use crate::model::{Mark, Model};
use crate::programs;

/// The most that is read for one piece of output.
const MAX_BYTES: u64 = 128 << 20;
const COMMAND_START: &str = "\x1b]133;C;";

#[derive(Default)]
pub(super) struct ImageFiles {
    scanner: FileScanner,
}

impl ImageFiles {
    /// `output` with data in place of the files that it names, unless it stays as it is.
    pub fn resolve(&mut self, output: &str, session: &Session) -> Option<String> {
        let requests = self.scanner.scan(output);
        if requests.is_empty() || may_be_foreign(output, session) {
            return None;
        }
        let mut resolved = String::new();
        let mut copied = 0;
        let mut room = MAX_BYTES;
        for request in requests {
            let Some(data) = platform::take(&request, room) else { continue };
            room -= data.len() as u64;
            resolved.push_str(&output[copied..request.range.start]);
            let is_image = request.push_with_data(data.into(), &mut resolved);
            copied = if is_image { request.range.end } else { request.range.start };
        }
        Some(resolved + &output[copied..])
    }
}

/// Whether `output` may have come from another machine or another user, who must not reach our files.
fn may_be_foreign(output: &str, session: &Session) -> bool {
    let running = oriel_pty::names_in(session.pty.pid());
    // Such a program may have ended before we have read what it wrote, even before the command's start.
    let mut unread_starts = output.split(COMMAND_START).skip(1).filter_map(|after| {
        let params = after.split(['\x07', '\x1b']).next()?;
        Mark::parse(MarkKind::Output, Default::default(), params).command_line
    });
    running.iter().any(|name| programs::passes_output_on(name))
        || unread_starts.any(|line| programs::may_reach_out(&line))
        || knows_of_relay(&session.state.blocking_lock().model)
}

fn knows_of_relay(model: &Model) -> bool {
    model.is_relayed()
        || programs::passes_output_on(model.program())
        || model.evidence().has_relayed
        || model.open().is_some_and(|command| programs::may_reach_out(&command.text))
}

#[cfg(unix)]
mod platform {
    use std::ffi::{CString, OsStr};
    use std::fs::{self, File, Metadata};
    use std::io::{Read, Seek, SeekFrom};
    use std::os::fd::FromRawFd;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
    use std::path::{Path, PathBuf};
    use std::time::Duration;

    use oriel_vt::Medium;

    use super::FileRequest;

    /// The protocol lets a terminal remove only files with this in their path.
    const TEMPORARY_MARK: &str = "tty-graphics-protocol";
    /// Shared memory has no such mark. What is older than this was not made for us, and stays.
    const NEW: Duration = Duration::from_secs(60);

    /// Reads at most `room` bytes for a request, and removes the file if that is asked for.
    pub fn take(request: &FileRequest, room: u64) -> Option<Vec<u8>> {
        let name = OsStr::from_bytes(&request.name);
        if request.medium == Medium::SharedMemory {
            return take_shared(name, request, room);
        }
        let path = Some(Path::new(name)).filter(|path| path.is_absolute())?.canonicalize().ok()?;
        let is_kernels = ["/proc", "/sys", "/dev"].iter().any(|root| path.starts_with(root));
        // Merely opening a device can set something off, so the kind is checked before that too.
        if is_kernels && !path.starts_with("/dev/shm") || !path.is_file() {
            return None;
        }
        let flags = libc::O_NONBLOCK | libc::O_NOFOLLOW | libc::O_NOCTTY;
        let file = File::options().read(true).custom_flags(flags).open(&path).ok()?;
        let metadata = file.metadata().ok().filter(Metadata::is_file)?;
        if request.medium == Medium::TemporaryFile && is_temporary(&path) {
            let _ = fs::remove_file(&path);
        }
        read(&file, length(&metadata, request, room)?, request.offset)
    }

    fn is_temporary(path: &Path) -> bool {
        let directories = ["/tmp", "/var/tmp", "/dev/shm"].map(PathBuf::from);
        let directories = directories.into_iter().chain([std::env::temp_dir()]);
        let mut directories = directories.filter_map(|directory| directory.canonicalize().ok());
        path.to_string_lossy().contains(TEMPORARY_MARK)
            && directories.any(|directory| path.starts_with(directory))
    }

    fn take_shared(name: &OsStr, request: &FileRequest, room: u64) -> Option<Vec<u8>> {
        let name = CString::new(name.as_bytes()).ok()?;
        // On Linux the name could be that of a pipe.
        let flags = libc::O_RDONLY | if cfg!(target_os = "linux") { libc::O_NONBLOCK } else { 0 };
        // SAFETY: `name` ends in a zero byte.
        let descriptor = unsafe { libc::shm_open(name.as_ptr(), flags, 0) };
        // SAFETY: it has just been opened, and nothing else has it.
        let file = (descriptor >= 0).then(|| unsafe { File::from_raw_fd(descriptor) })?;
        let metadata = file.metadata().ok()?;
        let age = metadata.created().or(metadata.modified()).ok().and_then(|at| at.elapsed().ok());
        // On macOS shared memory has no times.
        if metadata.mtime() == 0 || age.is_none_or(|age| age < NEW) {
            // SAFETY: `name` ends in a zero byte.
            unsafe { libc::shm_unlink(name.as_ptr()) };
        }
        read_shared(&file, length(&metadata, request, room)?, request.offset)
    }

    /// How many bytes a request takes from a file, unless that is more than `room`.
    fn length(metadata: &Metadata, request: &FileRequest, room: u64) -> Option<usize> {
        let length = metadata.len().checked_sub(request.offset)?.min(request.max_bytes);
        (1..=room).contains(&length).then_some(length as usize)
    }

    fn read(mut file: &File, length: usize, offset: u64) -> Option<Vec<u8>> {
        let mut bytes = Vec::with_capacity(length);
        file.seek(SeekFrom::Start(offset)).ok()?;
        file.take(length as u64).read_to_end(&mut bytes).ok()?;
        Some(bytes)
    }

    #[cfg(not(target_os = "macos"))]
    use read as read_shared;

    /// Here shared memory can only be mapped.
    #[cfg(target_os = "macos")]
    fn read_shared(file: &File, length: usize, offset: u64) -> Option<Vec<u8>> {
        // SAFETY: macOS lets nobody shorten it, and bytes that change meanwhile only spoil the image.
        let mapping = unsafe { memmap2::Mmap::map(file) }.ok()?;
        Some(mapping.get(offset as usize..)?.get(..length)?.to_vec())
    }
}

#[cfg(not(unix))]
mod platform {
    /// We cannot tell here what runs in a terminal, so no file is read.
    pub fn take(_: &super::FileRequest, _: u64) -> Option<Vec<u8>> {
        None
    }
}
