//! Running a program that talks to the person, but whose background processes must outlive their terminal.
//!
//! Closing a pane ends every process of its session. So the program gets a terminal of its own, and
//! keys and output are passed between the two.

use std::io::{self, Read as _, Write};
use std::process::Command;
use std::time::Duration;

use oriel_pty::{Exit, Launch, Pty, Read, WindowSize};
use oriel_screen::Size;
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::tty::{self, RawMode};

/// The longest that a key waits. No thread reads the keys, since it would go on taking them afterwards.
const KEY_PAUSE: Duration = Duration::from_millis(15);

/// Runs the program and the arguments of `command` to its end. It gives `None`, and runs nothing, if
/// this process has no terminal.
pub fn run(command: &Command) -> io::Result<Option<Exit>> {
    let Ok(mut keyboard) = tty::keyboard() else { return Ok(None) };
    let Size { cols, rows } = tty::size().unwrap_or(Size { cols: 80, rows: 24 });
    let words = [command.get_program()].into_iter().chain(command.get_args());
    let launch = Launch {
        argv: words.map(Into::into).collect(),
        cwd: std::env::current_dir().unwrap_or_else(|_| "/".into()),
        env: std::env::vars_os().collect(),
        size: WindowSize { cols, rows, cell_pixels: (0, 0) },
    };
    let pty = Pty::spawn(&launch).map_err(io::Error::other)?;
    let _raw = RawMode::enter()?;
    let mut buffer = [0; 4096];
    loop {
        match pty.read(&mut buffer, Some(KEY_PAUSE)) {
            Read::Data(length) => io::stderr().write_all(&buffer[..length])?,
            Read::Idle => {}
            Read::Exited(exit) => return Ok(Some(exit)),
        }
        let mut keys = [PollFd::new(&keyboard, PollFlags::IN)];
        if poll(&mut keys, Some(&Timespec::default())).is_ok_and(|ready| ready > 0) {
            let length = keyboard.read(&mut buffer)?;
            if length == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            // As in any terminal, what the program's side cannot take is lost.
            let _ = pty.write(&buffer[..length]);
        }
    }
}
