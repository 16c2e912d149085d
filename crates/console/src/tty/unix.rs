//! The outer terminal on Unix.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::os::fd::AsFd;

use rustix::termios::{OptionalActions, Termios, Winsize, tcgetattr, tcgetwinsize, tcsetattr};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGWINCH};
use signal_hook::iterator::Signals;

use super::Event;

/// While it lives, keys arrive at once and unchanged, and are not echoed.
pub struct RawMode {
    terminal: File,
    before: Termios,
}

impl RawMode {
    /// Enters raw mode.
    pub fn enter() -> io::Result<Self> {
        let terminal = keyboard()?;
        let before = tcgetattr(&terminal)?;
        let mut raw = before.clone();
        raw.make_raw();
        tcsetattr(&terminal, OptionalActions::Now, &raw)?;
        Ok(Self { terminal, before })
    }
}

impl Drop for RawMode {
    fn drop(&mut self) {
        _ = tcsetattr(&self.terminal, OptionalActions::Now, &self.before);
    }
}

/// The terminal's input, even when standard input is a pipe.
pub fn keyboard() -> io::Result<File> {
    if io::stdin().is_terminal() {
        io::stdin().as_fd().try_clone_to_owned().map(File::from)
    } else {
        File::open("/dev/tty")
    }
}

fn window() -> Option<Winsize> {
    tcgetwinsize(io::stdout()).or_else(|_| tcgetwinsize(io::stdin())).ok()
}

pub fn size() -> Option<(u16, u16)> {
    window().map(|window| (window.ws_col, window.ws_row))
}

pub fn cell_pixels() -> Option<(u16, u16)> {
    let window = window()?;
    window.ws_xpixel.checked_div(window.ws_col).zip(window.ws_ypixel.checked_div(window.ws_row))
}

pub fn watch(report: impl Fn(Event) + Send + 'static) -> io::Result<()> {
    let hang_up = Some(SIGHUP).filter(|&signal| !is_ignored(signal));
    let mut signals =
        Signals::new([SIGWINCH, SIGINT, SIGQUIT, SIGTERM].into_iter().chain(hang_up))?;
    std::thread::spawn(move || {
        for signal in signals.forever() {
            report(if signal == SIGWINCH { Event::Resized } else { Event::Ended(Some(signal)) });
        }
    });
    Ok(())
}

/// Whether we were started with `signal` ignored, as `nohup` does it.
fn is_ignored(signal: i32) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills in the old.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}
