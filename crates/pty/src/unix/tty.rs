//! The two ends of a pseudoterminal, and the settings of the line between them.

use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::path::Path;

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use rustix::termios::{
    self, InputModes, LocalModes, OptionalActions, QueueSelector, SpecialCodeIndex, Winsize,
};

use crate::WindowSize;
use crate::input::Queue;

pub struct Tty {
    pub master: OwnedFd,
    /// Held so that the master never reports a hang-up: a program may close its terminal and open
    /// it again. It does not block, and is not the description that the child gets.
    pub slave: OwnedFd,
}

#[derive(Default)]
pub struct Discipline {
    pub canonical: bool,
    pub echo: bool,
    pub raw: bool,
}

impl Tty {
    /// A new terminal, and a blocking descriptor of it for the child.
    pub fn open(size: WindowSize) -> io::Result<(Self, OwnedFd)> {
        // The crate's error is prose; errno still holds the cause.
        let pair = portable_pty::native_pty_system()
            .openpty(size.into())
            .map_err(|_| io::Error::last_os_error())?;
        let (Some(master), Some(path)) = (pair.master.as_raw_fd(), pair.master.tty_name()) else {
            return Err(io::Error::other("the new terminal has no name"));
        };
        // SAFETY: `pair` keeps the descriptor open until this function returns.
        let master = unsafe { BorrowedFd::borrow_raw(master) }.try_clone_to_owned()?;
        rustix::io::ioctl_fionbio(&master, true)?;
        let slave = open_slave(&path, OFlags::NONBLOCK)?;
        let mut settings = termios::tcgetattr(&slave)?;
        // Backspace in canonical mode then erases a whole character.
        settings.input_modes |= InputModes::IUTF8;
        termios::tcsetattr(&slave, OptionalActions::Now, &settings)?;
        Ok((Self { master, slave }, open_slave(&path, OFlags::empty())?))
    }

    /// One read; 0 if nothing is waiting. Filling the buffer with several would be slower: the kernel
    /// holds only a few KiB, and refills them on another core while the caller deals with these.
    pub fn read(&self, buffer: &mut [u8]) -> usize {
        rustix::io::retry_on_intr(|| rustix::io::read(&self.master, &mut *buffer)).unwrap_or(0)
    }

    /// Writes as much of the queue as the terminal has room for.
    pub fn write(&self, input: &mut Queue) {
        while input.len() > 0 {
            match rustix::io::write(&self.master, input.front()) {
                Err(Errno::INTR) => {}
                Ok(0) | Err(Errno::AGAIN) => break,
                Ok(count) => input.consume(count),
                Err(_) => input.close(),
            }
        }
    }

    pub fn resize(&self, size: WindowSize) {
        let size = portable_pty::PtySize::from(size);
        let size = Winsize {
            ws_col: size.cols,
            ws_row: size.rows,
            ws_xpixel: size.pixel_width,
            ws_ypixel: size.pixel_height,
        };
        // This cannot fail on an open master, and `size` tells the truth if it does.
        _ = termios::tcsetwinsize(&self.master, size);
    }

    pub fn size(&self) -> Option<WindowSize> {
        let Winsize { ws_col: cols, ws_row: rows, ws_xpixel, ws_ypixel } =
            termios::tcgetwinsize(&self.master).ok()?;
        Some(WindowSize {
            cols,
            rows,
            cell_pixels: (ws_xpixel / cols.max(1), ws_ypixel / rows.max(1)),
        })
    }

    pub fn discipline(&self) -> Discipline {
        let Ok(settings) = termios::tcgetattr(&self.master) else { return Discipline::default() };
        let modes = settings.local_modes;
        Discipline {
            canonical: modes.contains(LocalModes::ICANON),
            echo: modes.contains(LocalModes::ECHO),
            raw: !modes.intersects(LocalModes::ICANON | LocalModes::ISIG)
                && !settings.output_modes.contains(termios::OutputModes::OPOST),
        }
    }

    pub fn foreground_group(&self) -> Option<u32> {
        use std::os::fd::AsRawFd;
        // SAFETY: takes only a descriptor, which is open. It gives 0 or -1 when there is no group.
        u32::try_from(unsafe { libc::tcgetpgrp(self.master.as_raw_fd()) })
            .ok()
            .filter(|&group| group > 0)
    }

    /// Whether a read by the job would return at once.
    pub fn has_input(&self) -> bool {
        is_readable(&self.slave)
    }

    /// Whether there is output that has not been read.
    pub fn has_output(&self) -> bool {
        is_readable(&self.master)
    }

    /// Whether `byte` raises a signal and discards the input before it, as Ctrl+C usually does.
    pub fn interrupts_at(&self, byte: u8) -> bool {
        let Ok(settings) = termios::tcgetattr(&self.master) else { return false };
        let keys = [SpecialCodeIndex::VINTR, SpecialCodeIndex::VQUIT, SpecialCodeIndex::VSUSP];
        settings.local_modes & (LocalModes::ISIG | LocalModes::NOFLSH) == LocalModes::ISIG
            && keys.into_iter().any(|key| settings.special_codes[key] == byte)
    }

    pub fn discard_input(&self) {
        _ = termios::tcflush(&self.slave, QueueSelector::IFlush);
    }
}

/// Unlike FIONREAD, this first lets bytes in flight arrive.
fn is_readable(end: &OwnedFd) -> bool {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    let mut ends = [PollFd::new(end, PollFlags::IN)];
    poll(&mut ends, Some(&Timespec::default())).is_ok() && ends[0].revents() == PollFlags::IN
}

fn open_slave(path: &Path, flags: OFlags) -> io::Result<OwnedFd> {
    Ok(rustix::fs::open(
        path,
        OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC | flags,
        Mode::empty(),
    )?)
}
