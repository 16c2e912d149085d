//! The recording that `replay` reads, from a file or a pipe, and what is said when it is faulty.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use oriel_replay::{Entry, ReadError, Reader};
use oriel_screen::Size;

use crate::Error;
use crate::compression::{Stream, decompressed};

/// What is known only after reading the whole recording.
#[derive(Clone, Copy)]
pub struct Survey {
    /// The most columns and the most rows.
    pub canvas: Size,
    /// The last entry's time.
    pub end: Duration,
}

/// How far an [`Input`] has been read.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// The bytes so far.
    pub read: u64,
    /// All the bytes, unless it is a pipe.
    pub total: Option<u64>,
}

/// Counts the bytes of the file itself, which a compressed one has fewer of than its recording.
struct Counted {
    stream: Stream,
    count: Arc<AtomicU64>,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.stream.read(buffer)?;
        self.count.fetch_add(length as u64, Ordering::Relaxed);
        Ok(length)
    }
}

/// A recording to read.
pub struct Input<'a> {
    /// `None` for standard input.
    path: Option<&'a Path>,
    raw: Option<Size>,
    /// A pipe's contents, when they must be read twice.
    spool: Option<File>,
    /// `None` for a pipe.
    length: Option<u64>,
    bytes_read: Arc<AtomicU64>,
}

impl<'a> Input<'a> {
    /// The file, or standard input for `-`. With a `raw` size it holds bare output for such a screen.
    pub fn new(file: &'a Path, raw: Option<Size>) -> Self {
        let path = Some(file).filter(|file| file.as_os_str() != "-");
        let metadata = path.and_then(|path| path.metadata().ok());
        let length = metadata.filter(|metadata| metadata.is_file()).map(|metadata| metadata.len());
        Self { path, raw, spool: None, length, bytes_read: Arc::default() }
    }

    /// Starts reading it.
    pub fn open(&self) -> Result<Reader<'static>, Error> {
        let open = || {
            self.bytes_read.store(0, Ordering::Relaxed);
            let stream = Counted { stream: self.stream()?, count: self.bytes_read.clone() };
            match self.raw {
                Some(size) => Ok(Reader::raw(stream, size)),
                None => Reader::new(decompressed(Box::new(stream))?),
            }
        };
        open().map_err(|error| self.failure(error))
    }

    /// The reader's next entry, or an error that names the file.
    pub fn next<'r>(&self, reader: &'r mut Reader) -> Result<Option<(Duration, Entry<'r>)>, Error> {
        reader.next_entry().map_err(|error| self.failure(error))
    }

    /// Reads it all without playing it. It can still be opened afterwards.
    pub fn survey(&mut self, progress: &mut dyn FnMut(Progress)) -> Result<Survey, Error> {
        if self.length.is_none() {
            self.copy_to_spool().map_err(|error| self.failure(error.into()))?;
        }
        let mut reader = self.open()?;
        let mut survey = Survey { canvas: reader.size(), end: Duration::ZERO };
        while let Some((time, entry)) = self.next(&mut reader)? {
            survey.end = survey.end.max(time);
            if let Entry::Resize(Size { cols, rows }) = entry {
                survey.canvas.cols = survey.canvas.cols.max(cols);
                survey.canvas.rows = survey.canvas.rows.max(rows);
            }
            progress(self.progress());
        }
        Ok(survey)
    }

    /// How far it has been read.
    pub fn progress(&self) -> Progress {
        Progress { read: self.bytes_read.load(Ordering::Relaxed), total: self.length }
    }

    /// What to tell the person if the file was cut off in this line.
    pub fn cut_warning(&self, cut_at: Option<u64>) -> Option<String> {
        Some(format!("{} is cut off in line {}; played up to the cut", self.name(), cut_at?))
    }

    fn copy_to_spool(&mut self) -> io::Result<()> {
        let mut spool = tempfile::tempfile()?;
        self.length = Some(io::copy(&mut self.stream()?, &mut spool)?);
        self.spool = Some(spool);
        Ok(())
    }

    fn stream(&self) -> io::Result<Stream> {
        Ok(match (&self.spool, self.path) {
            (Some(spool), _) => {
                let mut spool = spool.try_clone()?;
                spool.rewind()?;
                Box::new(spool)
            }
            (None, Some(path)) => Box::new(File::open(path)?),
            (None, None) => Box::new(io::stdin()),
        })
    }

    fn name(&self) -> String {
        self.path.map_or("standard input".into(), |path| path.display().to_string())
    }

    pub(crate) fn failure(&self, error: ReadError) -> Error {
        let name = self.name();
        Error::invalid(match error {
            ReadError::Io(error) => format!("cannot read {name}: {error}"),
            ReadError::NotACast(_) => {
                format!("{name} is {error}. For raw terminal output, add --size COLSxROWS.")
            }
            ReadError::Damaged { .. } => format!("{name}, {error}"),
        })
    }
}
