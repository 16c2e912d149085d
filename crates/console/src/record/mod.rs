//! `oriel record`: runs a program in a session of its own, with no host, and writes its recording.

mod relay;
mod script;
mod steps;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use oriel_protocol::Owner;
use oriel_replay::{Entry, Header, Writer};
use oriel_screen::Size;
use oriel_session::launch::{Environment, Plan};
use oriel_session::{ModelOptions, Session, StartError};
pub use script::Script;
use tokio::sync::mpsc::{self, Receiver};

use crate::outer_modes;
use crate::tty::{self, Event, RawMode};

/// The size when no terminal gives one. Agents' sessions have the same.
const DEFAULT_SIZE: Size = Size { cols: 120, rows: 40 };

/// What to record, and how.
pub struct Options {
    /// The program and its arguments; empty for the user's shell.
    pub command: Vec<OsString>,
    /// A fixed size.
    pub size: Option<Size>,
    /// The recording's title.
    pub title: Option<String>,
    /// The steps that drive the program, in place of standard input.
    pub script: Option<Script>,
    /// The longest that a script waits for anything.
    pub timeout: Duration,
}

/// Why recording failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The program did not start.
    #[error(transparent)]
    Start(#[from] StartError),
    /// The terminal or a temporary file failed.
    #[error("cannot start recording: {0}")]
    Setup(#[from] io::Error),
    /// The file could not be written.
    #[error(transparent)]
    Write(io::Error),
    /// The program cannot take what came from standard input.
    #[error("cannot pass on the input: {}", .0.message)]
    Input(oriel_protocol::Error),
    /// A step of the script failed.
    #[error("{problem}")]
    Script {
        /// The step, and what went wrong.
        problem: String,
        /// The screen at that moment.
        screen: String,
    },
}

/// Why recording ends.
enum Ending {
    Exited,
    /// The script said so.
    Stopped,
    /// This signal came, or the terminal went away.
    Interrupted(Option<i32>),
}

/// Who gives the program its input.
enum Driver {
    Script(Script, Duration),
    /// A person, whose terminal also shows the output and answers the program's queries.
    Terminal {
        _raw: RawMode,
        fixed: Option<Size>,
    },
    Pipe,
}

/// The file. After an error it takes nothing more, and the program runs on.
struct Sink(Mutex<io::Result<Writer<File>>>);

impl Sink {
    fn write(&self, time: Duration, entry: Entry) {
        let mut slot = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Ok(writer) = &mut *slot
            && let Err(error) = writer.write(time, entry).and_then(|()| writer.flush())
        {
            *slot = Err(error);
        }
    }

    fn finish(&self, hash: &str) -> io::Result<()> {
        let mut slot = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        std::mem::replace(&mut *slot, Err(io::ErrorKind::BrokenPipe.into()))?.finish(hash).map(drop)
    }
}

/// A program that is being recorded.
pub struct Recording {
    session: Arc<Session>,
    sink: Arc<Sink>,
    driver: Driver,
    events: Receiver<Event>,
    /// Holds the shell integration.
    _scripts: tempfile::TempDir,
}

impl Recording {
    /// Starts the program.
    pub fn start(options: Options, file: File) -> Result<Self, Error> {
        let Options { command, size: fixed, title, script, timeout } = options;
        let attended = script.is_none() && io::stdin().is_terminal() && io::stdout().is_terminal();
        let size = fixed.or_else(|| tty::size().filter(|_| attended)).unwrap_or(DEFAULT_SIZE);
        let mut terminal = oriel_vt::Options::default();
        if attended {
            terminal.cell_pixels = tty::cell_pixels().unwrap_or(terminal.cell_pixels);
        }
        // The arguments stay out of the header: they can hold secrets, and recordings get shared.
        let header = Header {
            palette: Some(terminal.palette),
            title,
            timestamp: SystemTime::UNIX_EPOCH.elapsed().ok().map(|since| since.as_secs()),
            ..Header::default()
        };
        let sink =
            Arc::new(Sink(Mutex::new(Ok(Writer::new(file, size, &header).map_err(Error::Write)?))));

        let scripts = tempfile::tempdir()?;
        let plan = Plan {
            argv: command,
            cwd: std::env::current_dir()?,
            environment: Environment::of_client(std::env::vars_os()),
            size,
            owner: if attended { Owner::Person } else { Owner::Agent },
            scripts: Some(scripts.path().into()),
        };

        let (sender, events) = mpsc::channel(16);
        let report = move |event| _ = sender.blocking_send(event);
        let driver = if attended {
            let _raw = RawMode::enter()?;
            tty::listen(report)?;
            Driver::Terminal { _raw, fixed }
        } else {
            tty::listen_for_signals(report)?;
            script.map_or(Driver::Pipe, |script| Driver::Script(script, timeout))
        };

        let tapped = sink.clone();
        let tap = move |time: Duration, entry: Entry| {
            if attended && let Entry::Output(text) = entry {
                show(text);
            }
            tapped.write(time, entry);
        };
        let options = oriel_session::Options {
            model: ModelOptions { terminal, ..ModelOptions::default() },
            answer_queries: !attended,
            tap: Some(Box::new(tap)),
            listener: None,
        };
        Ok(Self {
            session: Session::start(plan, options)?,
            sink,
            driver,
            events,
            _scripts: scripts,
        })
    }

    /// Drives the program to its end, completes the file, and gives the exit code to pass on.
    /// The file is complete after a failed step too.
    pub fn finish(mut self) -> Result<i32, Error> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
        runtime.block_on(async {
            let ending = self.drive().await;
            // The file ends first: what a program writes as it is ended would wipe its screen.
            let written = self.sink.finish(&self.session.close_tap().await.hash());
            let ended = match ending {
                Ok(Ending::Exited) => self.session.ended().await,
                _ => self.session.terminate().await,
            };
            if matches!(self.driver, Driver::Terminal { .. }) {
                show(&outer_modes::undo(&*self.session.snapshot().await));
            }
            written.map_err(Error::Write)?;
            Ok(match ending? {
                Ending::Exited => ended.shell_code().unwrap_or(1),
                Ending::Stopped => 0,
                Ending::Interrupted(signal) => signal.map_or(1, |signal| 128 + signal),
            })
        })
    }

    async fn drive(&mut self) -> Result<Ending, Error> {
        let Self { session, events, .. } = self;
        match &mut self.driver {
            Driver::Script(script, timeout) => tokio::select! {
                ending = steps::run(std::mem::take(script), *timeout, session) => ending,
                signal = signalled(events) => Ok(Ending::Interrupted(signal)),
            },
            Driver::Terminal { fixed, .. } => tokio::select! {
                _ = session.ended() => Ok(Ending::Exited),
                signal = relay::terminal(session, events, *fixed) => Ok(Ending::Interrupted(signal)),
            },
            Driver::Pipe => tokio::select! {
                _ = session.ended() => Ok(Ending::Exited),
                error = relay::pipe(session) => Err(Error::Input(error)),
                signal = signalled(events) => Ok(Ending::Interrupted(signal)),
            },
        }
    }
}

async fn signalled(events: &mut Receiver<Event>) -> Option<i32> {
    loop {
        match events.recv().await {
            Some(Event::Ended(signal)) => return signal,
            Some(_) => {}
            None => std::future::pending().await,
        }
    }
}

fn show(text: &str) {
    let mut out = io::stdout().lock();
    _ = out.write_all(text.as_bytes()).and_then(|()| out.flush());
}
