//! Starting this program in the background, as a host or a keeper.

use std::io::{self, BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use crate::{Home, flatpak, login, platform};

/// The line that a background process prints once it listens, or has found that another host was
/// elected. Anything else that it prints is why it could not start.
pub const READY: &str = "ready";

/// A running host keeps its log far shorter. This bounds what hosts that fail to start leave there.
const MAX_LOG: u64 = 1 << 20;

/// What a background process is for.
#[derive(Clone, Copy)]
pub enum Task {
    /// To be the host, unless there is one.
    Host,
    /// To be the host in place of the running one.
    Successor,
    /// To be a keeper.
    Keeper,
}

/// Starts the process, and waits until it is ready.
pub fn start(home: &Home, task: Task) -> io::Result<()> {
    if let Some(command) = flatpak::command_outside(home) {
        return run(home, task, command);
    }
    let program = program()?;
    // A scope that cannot be had must not keep the person from their terminal.
    if let Some(command) = login::command_in_own_scope(&program) {
        match run(home, task, command) {
            Err(error) if error.kind() != io::ErrorKind::Other => {}
            started => return started,
        }
    }
    let mut command = Command::new(program);
    platform::detach(&mut command);
    run(home, task, command)
}

/// The error's kind is `Other` if the process has said why it cannot start.
fn run(home: &Home, task: Task, mut command: Command) -> io::Result<()> {
    home.prepare()?;
    let log = platform::private_file().append(true).create(true).open(home.log())?;
    if log.metadata()?.len() > MAX_LOG {
        // Windows does not let a file be cut through a handle that appends.
        platform::private_file().write(true).truncate(true).open(home.log())?;
    }
    let word = match task {
        Task::Host => "run",
        Task::Successor => "succeed",
        Task::Keeper => "keep",
    };
    command.args(["host", word]).envs(home.root().map(|root| ("ORIEL_HOME", root)));
    let mut child =
        platform::start(command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(log))?;
    let mut line = String::new();
    if let Some(stdout) = child.stdout.take() {
        BufReader::new(stdout.take(4096)).read_line(&mut line)?;
    }
    if cfg!(unix) {
        // This child has forked the process and exits at once.
        child.wait()?;
    }
    match line.trim_end() {
        READY => Ok(()),
        "" => Err(io::Error::new(io::ErrorKind::UnexpectedEof, "it ended at once")),
        reason => Err(io::Error::other(reason.to_owned())),
    }
}

/// This program's path. Once an upgrade has replaced the file, Linux appends a note to the name.
pub fn program() -> io::Result<PathBuf> {
    let path = std::env::current_exe()?;
    match path.to_str().and_then(|path| path.strip_suffix(" (deleted)")) {
        Some(replaced) => Ok(replaced.into()),
        None => Ok(path),
    }
}
