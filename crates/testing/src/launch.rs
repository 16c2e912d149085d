//! Saying what a test runs.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use oriel_playback::GoldenMode;
use oriel_playback::named_files::NamedFiles;
use oriel_playback::output_file::OutputFile;
use oriel_screen::Size;

use crate::{Driver, DriverOptions, Error, Program, Recording, RecordingOptions};

/// A program to start, in the manner of [`std::process::Command`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Launch {
    recording: RecordingOptions,
    driver: DriverOptions,
    record_to: Option<PathBuf>,
}

impl Launch {
    /// A path, or a name in `PATH`. It gets a screen of 120x40, and our environment and directory.
    /// Goldens are written instead of compared if the variable `ORIEL_UPDATE` is `1`.
    pub fn new(program: impl Into<OsString>) -> Self {
        let updates = std::env::var_os("ORIEL_UPDATE").is_some_and(|value| value == "1");
        Self {
            recording: RecordingOptions { command: vec![program.into()], ..Default::default() },
            driver: DriverOptions {
                timeout: Duration::from_secs(15),
                golden_mode: if updates { GoldenMode::Update } else { GoldenMode::Compare },
                how_to_update: "set ORIEL_UPDATE=1",
                note: |note| eprintln!("{note}"),
            },
            record_to: None,
        }
    }

    /// Adds arguments.
    pub fn args(mut self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.recording.command.extend(arguments.into_iter().map(Into::into));
        self
    }

    /// Sets a variable.
    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.recording.variables.push((name.into(), value.into()));
        self
    }

    /// Sets the program's directory. Goldens are still found from ours.
    pub fn current_dir(mut self, directory: impl Into<PathBuf>) -> Self {
        self.recording.directory = Some(directory.into());
        self
    }

    /// Sets the screen's size.
    pub fn size(mut self, cols: u16, rows: u16) -> Self {
        self.recording.size = Size { cols, rows };
        self
    }

    /// Sets the longest that a step waits, which is otherwise 15 s.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.driver.timeout = timeout;
        self
    }

    /// Says what [`Program::check`] does, whatever `ORIEL_UPDATE` is.
    pub fn goldens(mut self, mode: GoldenMode) -> Self {
        self.driver.golden_mode = mode;
        self
    }

    /// Writes a recording there, for `oriel replay`. An earlier one is replaced only once the program
    /// has started, and neither the program nor a golden can be that file.
    pub fn record_to(mut self, path: impl Into<PathBuf>) -> Self {
        self.record_to = Some(path.into());
        self
    }

    /// Starts the program.
    pub fn spawn(self) -> Result<Program, Error> {
        let Size { cols, rows } = self.recording.size;
        Size::checked(cols.into(), rows.into()).map_err(Error::Invalid)?;
        let files = self.named_files().map_err(|error| Error::Invalid(error.to_string()))?;
        let cannot_write = |error: oriel_playback::Error| Error::Write(io::Error::other(error));
        let created = self.record_to.as_deref().map(OutputFile::create);
        let (output_file, file) = created.transpose().map_err(cannot_write)?.unzip();
        let out: Box<dyn Write + Send> = match file {
            Some(file) => Box::new(file),
            None => Box::new(io::sink()),
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
        let recording = Recording::start(self.recording, out)?;
        let program = Program { runtime, recording, driver: Driver::new(self.driver), files };
        output_file.map(OutputFile::commit).transpose().map_err(cannot_write)?;
        Ok(program)
    }

    fn named_files(&self) -> Result<NamedFiles, oriel_playback::Error> {
        let mut files = NamedFiles::default();
        if let Some(path) = &self.record_to {
            files.add("the recording", path)?;
        }
        files.add_program(Path::new(&self.recording.command[0]))?;
        Ok(files)
    }
}
