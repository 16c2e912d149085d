//! The outer terminal: its raw mode, its size and what happens to it.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

use std::io::{self, ErrorKind, Read};
use std::thread;

use oriel_screen::Size;
pub use platform::RawMode;
#[cfg(unix)]
pub(crate) use platform::keyboard;

/// What the outer terminal does.
#[derive(Debug)]
pub enum Event {
    /// The person typed.
    Input(Vec<u8>),
    /// Its size changed.
    Resized,
    /// It has gone, or this signal asks the process to end.
    Ended(Option<i32>),
}

/// The terminal's size, unless there is no terminal or it has none.
pub fn size() -> Option<Size> {
    let (cols, rows) = platform::size().filter(|&(cols, rows)| cols > 0 && rows > 0)?;
    Some(Size::clamped(cols.into(), rows.into()))
}

/// The size of one cell in pixels, if the terminal tells it.
pub fn cell_pixels() -> Option<(u16, u16)> {
    platform::cell_pixels().filter(|&(width, height)| width > 0 && height > 0)
}

/// Reports keys, resizes and signals from now on, from threads that last as long as the process.
pub fn listen(report: impl Fn(Event) + Clone + Send + 'static) -> io::Result<()> {
    let keyboard = platform::keyboard()?;
    listen_for_signals(report.clone())?;
    thread::spawn(move || {
        forward(keyboard, |bytes| report(Event::Input(bytes.to_vec())));
        report(Event::Ended(None));
    });
    Ok(())
}

/// [`listen`] without the keys. It needs no terminal.
pub fn listen_for_signals(report: impl Fn(Event) + Send + 'static) -> io::Result<()> {
    platform::watch(report)
}

/// Hands on what `input` gives, until it ends.
pub(crate) fn forward(mut input: impl Read, mut sink: impl FnMut(&[u8])) {
    let mut buffer = [0; 4096];
    loop {
        match input.read(&mut buffer) {
            Ok(length @ 1..) => sink(&buffer[..length]),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            _ => return,
        }
    }
}
