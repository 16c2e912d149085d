//! Finding the host, or starting it.

use std::io::{self, BufRead, BufReader, Read};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::endpoint::BlockingConnection;
use crate::handshake::Role;
use crate::{Error, ErrorCode, Home, flatpak, platform};

/// The line that `oriel host run` prints once it listens, or has found that another host was
/// elected. Anything else that it prints is why it could not start.
pub const READY: &str = "ready";

const START_TIMEOUT: Duration = Duration::from_secs(10);
/// A running host keeps its log far shorter. This bounds what hosts that fail to start leave there.
const MAX_LOG: u64 = 1 << 20;

/// Connects to the viewer endpoint, starting a host if there is none.
pub(crate) fn connect(home: &Home, role: Role) -> Result<BlockingConnection, Error> {
    let began = Instant::now();
    let mut pause = Duration::ZERO;
    loop {
        if let Some(connection) = BlockingConnection::open(home, role)? {
            return connection.admitted();
        }
        // The elected host may be another client's that is not listening yet, or one that is exiting.
        let started = if began.elapsed() < START_TIMEOUT {
            start(home)
        } else {
            Err(io::Error::other("another host holds the lock but does not answer"))
        };
        started.map_err(|error| {
            ErrorCode::HostUnavailable.with(format!(
                "cannot start Oriel's host: {error}. See {}, or run `oriel doctor`.",
                home.log().display()
            ))
        })?;
        std::thread::sleep(pause);
        pause = pause * 2 + Duration::from_millis(2);
    }
}

fn start(home: &Home) -> io::Result<()> {
    home.prepare()?;
    let log = platform::private_file().append(true).create(true).open(home.log())?;
    if log.metadata()?.len() > MAX_LOG {
        log.set_len(0)?;
    }
    let mut command = match flatpak::command_outside(home) {
        Some(command) => command,
        None => detached_program()?,
    };
    command.args(["host", "run"]).envs(home.root().map(|root| ("ORIEL_HOME", root)));
    let mut child =
        platform::start(command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(log))?;
    let mut line = String::new();
    if let Some(stdout) = child.stdout.take() {
        BufReader::new(stdout.take(4096)).read_line(&mut line)?;
    }
    if cfg!(unix) {
        // This child has forked the host and exits at once.
        child.wait()?;
    }
    match line.trim_end() {
        READY => Ok(()),
        "" => Err(io::Error::other("it ended at once")),
        reason => Err(io::Error::other(reason.to_owned())),
    }
}

/// A command that runs this program so that it outlives its starter.
fn detached_program() -> io::Result<Command> {
    let mut command = Command::new(program()?);
    platform::detach(&mut command);
    Ok(command)
}

/// This program's path. Once an upgrade has replaced the file, Linux appends a note to the name.
fn program() -> io::Result<std::path::PathBuf> {
    let path = std::env::current_exe()?;
    match path.to_str().and_then(|path| path.strip_suffix(" (deleted)")) {
        Some(replaced) => Ok(replaced.into()),
        None => Ok(path),
    }
}
