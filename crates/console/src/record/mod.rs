//! `oriel record`: gives a recorded program its input, from a script, a terminal or a pipe.

mod relay;

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};

use oriel_screen::{Palette, Size};
use oriel_testing::{
    Attendance, DEFAULT_SIZE, Driver, DriverOptions, Recording, RecordingOptions, Script,
    ScriptEnd, Visibility,
};
use tokio::sync::mpsc::{self, Receiver};

use crate::outer_modes;
use crate::tty::{self, Event, RawMode};

/// What to record, and how.
pub struct Options {
    /// The program and its arguments; empty for the user's shell.
    pub command: Vec<OsString>,
    /// A fixed size.
    pub size: Option<Size>,
    /// The recording's colours.
    pub palette: Palette,
    /// The recording's title.
    pub title: Option<String>,
    /// The steps that drive the program, in place of standard input.
    pub script: Option<Script>,
    /// How they are performed.
    pub driver: DriverOptions,
}

/// Why recording failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The program, the file or a step of the script failed.
    #[error(transparent)]
    Recording(#[from] oriel_testing::Error),
    /// The program cannot take what came from standard input.
    #[error("cannot pass on the input: {}", .0.message)]
    Input(oriel_protocol::Error),
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Recording(error.into())
    }
}

/// Why recording ends.
enum Ending {
    Exited,
    /// The script said so.
    Passed,
    /// This signal came, or the terminal went away.
    Interrupted(Option<i32>),
}

/// Who gives the program its input.
enum InputSource {
    Script(Script, DriverOptions),
    /// A person, whose terminal also shows the output and answers the program's queries.
    Terminal {
        _raw: RawMode,
        fixed: Option<Size>,
    },
    Pipe,
}

/// A recording, and where its program's input comes from.
pub struct Run {
    recording: Recording,
    source: InputSource,
    events: Receiver<Event>,
}

impl Run {
    /// Starts the program.
    pub fn start(options: Options, out: Box<dyn Write + Send>) -> Result<Self, Error> {
        let Options { command, size: fixed, palette, title, script, driver } = options;
        let attended = script.is_none() && io::stdin().is_terminal() && io::stdout().is_terminal();
        let attendance = if attended {
            Attendance::InTerminal { show, cell_pixels: tty::cell_pixels() }
        } else {
            Attendance::Unattended
        };
        let options = RecordingOptions {
            command,
            size: fixed.or_else(|| tty::size().filter(|_| attended)).unwrap_or(DEFAULT_SIZE),
            palette,
            title,
            attendance,
            visibility: script.as_ref().map_or(Visibility::Shown, Script::first_visibility),
            ..RecordingOptions::default()
        };

        let (sender, events) = mpsc::channel(16);
        let report = move |event| _ = sender.blocking_send(event);
        let source = if attended {
            let _raw = RawMode::enter()?;
            tty::listen(report)?;
            InputSource::Terminal { _raw, fixed }
        } else {
            tty::listen_for_signals(report)?;
            script.map_or(InputSource::Pipe, |script| InputSource::Script(script, driver))
        };
        Ok(Self { recording: Recording::start(options, out)?, source, events })
    }

    /// Drives the program to its end, completes the file, and gives the exit code to pass on.
    /// The file is complete after a failed step too.
    pub fn finish(mut self) -> Result<i32, Error> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
        runtime.block_on(async {
            let ending = self.drive().await;
            let written = self.recording.finish_file().await;
            let session = self.recording.session();
            let ended = match ending {
                Ok(Ending::Exited) => session.ended().await,
                _ => session.terminate().await,
            };
            if matches!(self.source, InputSource::Terminal { .. }) {
                show(&outer_modes::undo(&*session.snapshot().await));
            }
            written?;
            Ok(match ending? {
                Ending::Exited => ended.shell_code().unwrap_or(1),
                Ending::Passed => 0,
                Ending::Interrupted(signal) => signal.map_or(1, |signal| 128 + signal),
            })
        })
    }

    async fn drive(&mut self) -> Result<Ending, Error> {
        let Self { recording, events, source } = self;
        let session = recording.session();
        match source {
            InputSource::Script(script, options) => {
                let mut driver = Driver::new(*options);
                tokio::select! {
                    end = driver.run(std::mem::take(script), recording) => Ok(match end? {
                        ScriptEnd::Unjudged => Ending::Exited,
                        ScriptEnd::Passed => Ending::Passed,
                    }),
                    signal = signalled(events) => Ok(Ending::Interrupted(signal)),
                }
            }
            InputSource::Terminal { fixed, .. } => tokio::select! {
                _ = session.ended() => Ok(Ending::Exited),
                signal = relay::terminal(session, events, *fixed) => Ok(Ending::Interrupted(signal)),
            },
            InputSource::Pipe => tokio::select! {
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
