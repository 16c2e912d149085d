//! The recording that `replay` reads, from a file or a pipe, and what is said when it is faulty.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::time::Duration;

use oriel_replay::{Entry, ReadError, Reader};
use oriel_screen::Size;

use super::progress::Progress;
use crate::failure::Failure;
use crate::output;

/// What is known only after reading the whole recording.
#[derive(Clone, Copy)]
pub struct Survey {
    /// The most columns and the most rows.
    pub canvas: Size,
    /// The last entry's time.
    pub end: Duration,
}

pub struct Input<'a> {
    /// `None` for standard input.
    path: Option<&'a Path>,
    raw: Option<Size>,
    /// A pipe's contents, when they must be read twice.
    spool: Option<File>,
}

impl<'a> Input<'a> {
    pub fn new(file: &'a Path, raw: Option<Size>) -> Self {
        Self { path: Some(file).filter(|file| file.as_os_str() != "-"), raw, spool: None }
    }

    pub fn open(&self) -> Result<Reader<'static>, Failure> {
        let stream = self.stream().map_err(|error| self.failure(error.into()))?;
        match self.raw {
            Some(size) => Ok(Reader::raw(stream, size)),
            None => Reader::new(stream).map_err(|error| self.failure(error)),
        }
    }

    pub fn next<'r>(
        &self,
        reader: &'r mut Reader,
    ) -> Result<Option<(Duration, Entry<'r>)>, Failure> {
        reader.next_entry().map_err(|error| self.failure(error))
    }

    /// Reads it all without playing it. It can still be opened afterwards.
    pub fn survey(&mut self) -> Result<Survey, Failure> {
        if self.length().is_none() {
            let copy = || {
                let mut spool = tempfile::tempfile()?;
                io::copy(&mut self.stream()?, &mut spool).map(|_| spool)
            };
            self.spool = Some(copy().map_err(|error| self.failure(error.into()))?);
        }
        let mut reader = self.open()?;
        let mut progress = self.progress();
        let mut survey = Survey { canvas: reader.size(), end: Duration::ZERO };
        while let Some((time, entry)) = self.next(&mut reader)? {
            survey.end = survey.end.max(time);
            if let Entry::Resize(Size { cols, rows }) = entry {
                survey.canvas.cols = survey.canvas.cols.max(cols);
                survey.canvas.rows = survey.canvas.rows.max(rows);
            }
            progress.show(reader.bytes_read());
        }
        Ok(survey)
    }

    pub fn progress(&self) -> Progress {
        Progress::new(self.length())
    }

    pub fn warn_if_cut(&self, cut_at: Option<u64>) {
        if let Some(line) = cut_at {
            let name = self.name();
            output::note(format!("oriel: {name} is cut off in line {line}; played up to the cut"));
        }
    }

    fn stream(&self) -> io::Result<Box<dyn Read + Send>> {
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

    /// `None` for a pipe.
    fn length(&self) -> Option<u64> {
        let metadata = match &self.spool {
            Some(spool) => spool.metadata(),
            None => self.path?.metadata(),
        };
        metadata.ok().filter(|metadata| metadata.is_file()).map(|metadata| metadata.len())
    }

    fn name(&self) -> String {
        self.path.map_or("standard input".into(), |path| path.display().to_string())
    }

    pub fn failure(&self, error: ReadError) -> Failure {
        let name = self.name();
        Failure::usage(match error {
            ReadError::Io(error) => format!("cannot read {name}: {error}"),
            ReadError::NotACast(_) => {
                format!("{name} is {error}. For raw terminal output, add --size COLSxROWS.")
            }
            ReadError::Damaged { .. } => format!("{name}, {error}"),
        })
    }
}
