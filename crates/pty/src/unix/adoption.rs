//! A terminal whose child belongs to another process, so that both can outlive this one.
//!
//! That process calls [`start_child`] and [`reap`], and sends the [`Ends`] here, to [`Pty::adopt`].

use std::io;
use std::os::fd::OwnedFd;
use std::sync::Arc;

use rustix::process::{Pid, WaitOptions, waitpid};

use super::tty::Tty;
use super::{Ended, Open, Pty, os, spawn};
use crate::{Exit, Launch, SpawnError, WindowSize};

/// The two ends of a pseudoterminal.
pub struct Ends {
    /// The end that a terminal emulator reads and writes.
    pub master: OwnedFd,
    /// The child's end.
    pub slave: OwnedFd,
}

/// The process that started a child, and that holds its terminal open too.
pub trait Parent: Send + Sync {
    /// The result of [`reap`] there. It fails if the parent has gone.
    fn reap(&self) -> io::Result<Option<Exit>>;

    /// The child has ended, and its last output has been read.
    fn close_terminal(&self);
}

/// Starts the program on a new terminal, and gives its process id once it has been executed.
///
/// # Safety
///
/// `prepare` runs in the child just before, and must do nothing but make system calls.
pub unsafe fn start_child(launch: &Launch, prepare: &dyn Fn()) -> Result<(u32, Ends), SpawnError> {
    let program = launch.checked_program()?;
    spawn::prepare_process();
    let (tty, for_child) = Tty::open(launch.size).map_err(SpawnError::Exhausted)?;
    // SAFETY: the caller vouches for `prepare`.
    let pid = unsafe { spawn::start(program, launch, &for_child, prepare) }?;
    Ok((pid.as_raw_pid() as u32, Ends { master: tty.master, slave: tty.slave }))
}

/// Collects the status of a child of this process, if it has ended.
pub fn reap(pid: u32) -> Option<Exit> {
    match waitpid(Pid::from_raw(pid as i32), WaitOptions::NOHANG) {
        Ok(None) => None,
        Ok(Some((_, status))) => {
            Some(Exit { code: status.exit_status(), signal: status.terminating_signal() })
        }
        Err(_) => Some(Exit::default()),
    }
}

impl Pty {
    /// Copies of the terminal's descriptors, until its last output has been read.
    pub fn ends(&self) -> Option<io::Result<Ends>> {
        let copy =
            |tty: &Tty| Ok(Ends { master: tty.master.try_clone()?, slave: tty.slave.try_clone()? });
        self.open().map(|open| copy(&open.tty))
    }

    /// Takes over a child of `parent`, which has reaped it already if `exit` is given. Unlike one
    /// that was spawned here, it runs on when this is dropped.
    pub fn adopt(
        pid: u32,
        ends: Option<Ends>,
        exit: Option<Exit>,
        parent: Arc<dyn Parent>,
    ) -> io::Result<Self> {
        let open = match ends {
            Some(Ends { master, slave }) => {
                let mut waiter = os::Waiter::new()?;
                waiter.watch(pid);
                Some(Open { tty: Tty { master, slave }, waiter })
            }
            None => None,
        };
        let exit = exit.or(open.is_none().then(Exit::default));
        let size = WindowSize { cols: 0, rows: 0, cell_pixels: (0, 0) };
        let pty = Self::new(pid, open, size, Some(parent));
        if let Some(exit) = exit {
            pty.set_ended(Ended { exit, survivors: Vec::new() });
        }
        Ok(pty)
    }
}
