//! Commands of kitty's protocol that name a file or shared memory in place of their data.
//!
//! The emulator refuses them all, since it does no I/O. Whoever feeds it may find them first, read the
//! file, and give it a command with the data instead. A recording then needs no file either.

use std::ops::Range;

use bytes::Bytes;
use memchr::memmem::Finder;

use super::{Checked, Keys, MAX_IMAGE_BYTES, Payload, push_base64};

const INTRODUCER: &str = "\x1b_G";
const TERMINATOR: &str = "\x1b\\";
const ESC: u8 = 0x1b;
/// Abandons a control string.
const CANCEL: char = '\x18';
/// No command with a path is longer.
const MAX_COMMAND_BYTES: usize = 8 << 10;
/// What fits in the 4096 characters that the protocol allows a chunk.
const CHUNK_BYTES: usize = 3072;

/// Where a program has put an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Medium {
    /// In a file that stays.
    File,
    /// In a file that the terminal is to remove.
    TemporaryFile,
    /// In POSIX shared memory, which the terminal is to remove.
    SharedMemory,
}

/// A command that names a file.
#[derive(Debug)]
pub struct FileRequest {
    /// Where the command, or the last part of it, lies in the output.
    pub range: Range<usize>,
    /// What kind of file it is.
    pub medium: Medium,
    /// The path, or the name of the shared memory.
    pub name: Bytes,
    /// Where in the file the image starts.
    pub offset: u64,
    /// How many bytes to read at most. Unless the command says, it is more than an image may have.
    pub max_bytes: u64,
    /// The command began in earlier output.
    is_cut: bool,
    control: String,
    keys: Keys,
}

impl FileRequest {
    fn parse(body: &str, range: Range<usize>, is_cut: bool) -> Option<Self> {
        let (control, payload) = body.split_once(';')?;
        let keys = Keys::parse(control).filter(Keys::has_data)?;
        let medium = match keys.letter('t')? {
            'f' => Medium::File,
            't' => Medium::TemporaryFile,
            's' => Medium::SharedMemory,
            _ => return None,
        };
        // Inside a string the emulator skips controls, such as the line breaks of `base64`.
        let payload = payload.replace(['\r', '\n'], "");
        let stated = keys.raw_bytes().or(keys.given('S').map(u64::from));
        Some(Self {
            range,
            medium,
            name: Payload::default().finish(&payload).ok()?,
            offset: keys.get('O').into(),
            max_bytes: stated.unwrap_or(u64::MAX).min(MAX_IMAGE_BYTES as u64 + 1),
            is_cut,
            control: control.into(),
            keys,
        })
    }

    /// Whether the program says that the file is a PNG, and not plain pixels.
    pub fn is_png(&self) -> bool {
        self.keys.get('f') == 100
    }

    /// Whether the program only asks if the file would be taken.
    pub fn is_query(&self) -> bool {
        self.keys.action() == 'q'
    }

    /// Appends the output that takes the place of [`FileRequest::range`], and says whether it could.
    /// It cannot if `data` is no image, and nothing of such a file may be passed on.
    pub fn push_with_data(&self, data: Bytes, out: &mut String) -> bool {
        if data.len() > MAX_IMAGE_BYTES || Checked::kitty(&self.keys, data.clone()).is_err() {
            return false;
        }
        if self.is_cut {
            out.push(CANCEL);
        }
        let pairs = self.control.split(',').filter(|pair| !pair.is_empty());
        let kept = pairs.filter(|pair| !pair.starts_with(['t', 'S', 'O', 'm']));
        let mut keys: String = kept.flat_map(|pair| [pair, ","]).collect();
        out.reserve(data.len() / 2 * 3);
        let mut chunks = data.chunks(CHUNK_BYTES).peekable();
        while let Some(chunk) = chunks.next() {
            let more = if chunks.peek().is_some() { "m=1;" } else { "m=0;" };
            out.extend([INTRODUCER, &keys, more]);
            push_base64(out, chunk);
            out.push_str(TERMINATOR);
            keys.clear();
            if self.keys.action() == 'f' {
                keys.push_str("a=f,");
            }
        }
        true
    }
}

/// Finds [`FileRequest`]s in a stream of output. It holds nothing back.
pub struct FileScanner {
    finder: Finder<'static>,
    /// The end of the output so far, if that may be the start of a request.
    open: String,
}

impl Default for FileScanner {
    fn default() -> Self {
        Self { finder: Finder::new(INTRODUCER), open: String::new() }
    }
}

impl FileScanner {
    /// The requests that end in `output`, in order.
    pub fn scan(&mut self, output: &str) -> Vec<FileRequest> {
        let mut joined = std::mem::take(&mut self.open);
        let earlier = joined.len();
        let may_go_on =
            earlier > 1 || earlier == 1 && (output.is_empty() || output.starts_with('_'));
        let (text, earlier) = if may_go_on {
            joined.push_str(output);
            (joined.as_str(), earlier)
        } else {
            (output, 0)
        };
        let mut requests = Vec::new();
        let Some(first) = memchr::memchr(ESC, text.as_bytes()) else { return requests };
        for start in self.finder.find_iter(&text.as_bytes()[first..]).map(|at| first + at) {
            let after = &text[start + INTRODUCER.len()..];
            let (body, rest) =
                after.split_at(memchr::memchr(ESC, after.as_bytes()).unwrap_or(after.len()));
            if !may_name_file(body) {
                continue;
            }
            if rest.starts_with(TERMINATOR) {
                let end = text.len() - rest.len() + TERMINATOR.len();
                let range = start.saturating_sub(earlier)..end - earlier;
                requests.extend(FileRequest::parse(body, range, start < earlier));
            } else if TERMINATOR.starts_with(rest) {
                self.open = text[start..].into();
                return requests;
            }
        }
        let mut starts = [&INTRODUCER[..1], &INTRODUCER[..2]].into_iter();
        self.open = starts.find(|start| text.ends_with(start)).unwrap_or_default().into();
        requests
    }
}

fn may_name_file(body: &str) -> bool {
    body.len() <= MAX_COMMAND_BYTES
        && body.split_once(';').is_none_or(|(control, _)| control.contains("t="))
}
