//! A program in a session of its own, with no host, and the file that its recording goes to.

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use oriel_protocol::Owner;
use oriel_replay::{Entry, Header, Player};
use oriel_screen::{Palette, Size};
use oriel_session::launch::{Environment, Plan};
use oriel_session::{ModelOptions, Session};

use crate::Error;
use crate::cast_file::CastFile;

/// The size when nothing gives one. Agents' sessions have the same.
pub const DEFAULT_SIZE: Size = Size { cols: 120, rows: 40 };

/// Whether a person watches the program.
#[derive(Clone, Copy, Debug)]
pub enum Attendance {
    /// Nobody does, and Oriel answers the program's queries.
    Unattended,
    /// A person does, in a terminal that answers them.
    InTerminal {
        /// Writes the program's output to that terminal.
        show: fn(&str),
        /// The size of its cells, if it tells.
        cell_pixels: Option<(u16, u16)>,
    },
}

/// Whether what the program does goes into the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    /// It does.
    Shown,
    /// Neither its output nor the time that it takes does.
    Hidden,
}

/// What to record.
#[derive(Clone, Debug)]
pub struct RecordingOptions {
    /// The program and its arguments; empty for the user's shell.
    pub command: Vec<OsString>,
    /// Its directory; by default ours.
    pub directory: Option<PathBuf>,
    /// Variables that it gets beside ours.
    pub variables: Vec<(OsString, OsString)>,
    /// The first size.
    pub size: Size,
    /// The colours that the program is told of, and that the file names.
    pub palette: Palette,
    /// The recording's title.
    pub title: Option<String>,
    /// Who watches.
    pub attendance: Attendance,
    /// How the file begins.
    pub visibility: Visibility,
}

impl Default for RecordingOptions {
    fn default() -> Self {
        Self {
            command: Vec::new(),
            directory: None,
            variables: Vec::new(),
            size: DEFAULT_SIZE,
            palette: Palette::default(),
            title: None,
            attendance: Attendance::Unattended,
            visibility: Visibility::Shown,
        }
    }
}

/// A program that is being recorded.
pub struct Recording {
    session: Arc<Session>,
    file: Arc<Mutex<CastFile>>,
    /// Holds the shell integration.
    _scripts: tempfile::TempDir,
}

impl Recording {
    /// Starts the program. An asciicast file is written to `out` as it runs.
    pub fn start(options: RecordingOptions, out: Box<dyn Write + Send>) -> Result<Self, Error> {
        let RecordingOptions { size, palette, attendance, .. } = options;
        // The arguments stay out of the header: they can hold secrets, and recordings get shared.
        let header = Header {
            palette: Some(palette.clone()),
            title: options.title,
            timestamp: SystemTime::UNIX_EPOCH.elapsed().ok().map(|since| since.as_secs()),
            ..Header::default()
        };
        let mut file = CastFile::new(out, size, &header).map_err(Error::Write)?;
        if options.visibility == Visibility::Hidden {
            file.hide(Duration::ZERO, Player::new(size).snapshot());
        }
        let file = Arc::new(Mutex::new(file));

        let mut terminal = oriel_vt::Options { palette, ..Default::default() };
        let mut owner = Owner::Agent;
        if let Attendance::InTerminal { cell_pixels, .. } = attendance {
            terminal.cell_pixels = cell_pixels.unwrap_or(terminal.cell_pixels);
            owner = Owner::Person;
        }
        let mut environment = Environment::of_client(std::env::vars_os());
        for (name, value) in options.variables {
            environment.set(name, value);
        }
        let scripts = tempfile::tempdir()?;
        let plan = Plan {
            argv: options.command,
            cwd: options.directory.map_or_else(std::env::current_dir, std::path::absolute)?,
            environment,
            size,
            owner,
            scripts: Some(scripts.path().into()),
        };

        let tapped = file.clone();
        let tap = move |time: Duration, entry: Entry| {
            if let (Attendance::InTerminal { show, .. }, Entry::Output(text)) = (attendance, entry)
            {
                show(text);
            }
            lock(&tapped).write(time, entry);
        };
        let session_options = oriel_session::Options {
            model: ModelOptions { terminal, ..ModelOptions::default() },
            answer_queries: matches!(attendance, Attendance::Unattended),
            remote_login: None,
            tap: Some(Box::new(tap)),
            ..oriel_session::Options::default()
        };
        Ok(Self { session: Session::start(plan, session_options)?, file, _scripts: scripts })
    }

    /// The program and its terminal.
    pub fn session(&self) -> &Arc<Session> {
        &self.session
    }

    /// Leaves out what follows, or goes on with the screen as it now is.
    pub async fn set_visibility(&self, visibility: Visibility) {
        let change = |time, screen: &_, terminal: &_| match visibility {
            Visibility::Hidden => lock(&self.file).hide(time, Clone::clone(screen)),
            Visibility::Shown => lock(&self.file).show(time, terminal),
        };
        self.session.between_entries(change).await;
    }

    /// Completes the file. Call it before ending the program, whose last words would wipe its screen.
    pub async fn finish_file(&self) -> Result<(), Error> {
        let screen = self.session.close_tap().await;
        lock(&self.file).finish(&screen).map_err(Error::Write)
    }
}

fn lock(file: &Mutex<CastFile>) -> MutexGuard<'_, CastFile> {
    file.lock().unwrap_or_else(PoisonError::into_inner)
}
