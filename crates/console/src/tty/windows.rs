//! The outer terminal on Windows: the console, in its virtual terminal modes.

use std::fs::File;
use std::io;
use std::os::windows::io::AsRawHandle;
use std::time::Duration;

use windows_sys::Win32::System::Console::{
    CONSOLE_MODE, CONSOLE_SCREEN_BUFFER_INFO, DISABLE_NEWLINE_AUTO_RETURN, ENABLE_EXTENDED_FLAGS,
    ENABLE_PROCESSED_OUTPUT, ENABLE_VIRTUAL_TERMINAL_INPUT, ENABLE_VIRTUAL_TERMINAL_PROCESSING,
    GetConsoleCP, GetConsoleMode, GetConsoleScreenBufferInfo, SetConsoleCP, SetConsoleMode,
};

use super::Event;

const UTF_8: u32 = 65001;
/// The console reports a resize only among its input records, which reading bytes discards.
const RESIZE_POLL: Duration = Duration::from_millis(100);

/// While it lives, keys arrive at once and unchanged, and are not echoed.
pub struct RawMode {
    _input: Mode,
    _output: Mode,
    code_page: u32,
}

impl RawMode {
    /// Enters raw mode.
    pub fn enter() -> io::Result<Self> {
        let _input = Mode::set(keyboard()?, ENABLE_VIRTUAL_TERMINAL_INPUT | ENABLE_EXTENDED_FLAGS)?;
        let _output = Mode::set(
            console("CONOUT$")?,
            ENABLE_PROCESSED_OUTPUT
                | ENABLE_VIRTUAL_TERMINAL_PROCESSING
                | DISABLE_NEWLINE_AUTO_RETURN,
        )?;
        // SAFETY: neither call takes a pointer.
        let code_page = unsafe {
            let before = GetConsoleCP();
            SetConsoleCP(UTF_8);
            before
        };
        Ok(Self { _input, _output, code_page })
    }
}

impl Drop for RawMode {
    fn drop(&mut self) {
        // SAFETY: the call takes no pointer.
        unsafe { SetConsoleCP(self.code_page) };
    }
}

/// One side of the console, and the mode to give back to it.
struct Mode {
    side: File,
    before: CONSOLE_MODE,
}

impl Mode {
    fn set(side: File, mode: CONSOLE_MODE) -> io::Result<Self> {
        let handle = side.as_raw_handle();
        let mut before = 0;
        // SAFETY: the handle is open, and `before` outlives the call.
        let done = unsafe {
            GetConsoleMode(handle, &mut before) != 0 && SetConsoleMode(handle, mode) != 0
        };
        if done { Ok(Self { side, before }) } else { Err(io::Error::last_os_error()) }
    }
}

impl Drop for Mode {
    fn drop(&mut self) {
        // SAFETY: the handle is open.
        unsafe { SetConsoleMode(self.side.as_raw_handle(), self.before) };
    }
}

fn console(name: &str) -> io::Result<File> {
    File::options().read(true).write(true).open(name)
}

/// The console's input, even when standard input is a pipe.
pub fn keyboard() -> io::Result<File> {
    console("CONIN$")
}

pub fn size() -> Option<(u16, u16)> {
    let output = console("CONOUT$").ok()?;
    let mut info = CONSOLE_SCREEN_BUFFER_INFO::default();
    // SAFETY: the handle is open, and `info` outlives the call.
    let done = unsafe { GetConsoleScreenBufferInfo(output.as_raw_handle(), &mut info) != 0 };
    let window = info.srWindow;
    done.then(|| (window.Right.abs_diff(window.Left) + 1, window.Bottom.abs_diff(window.Top) + 1))
}

pub fn cell_pixels() -> Option<(u16, u16)> {
    None
}

pub fn watch(report: impl Fn(Event) + Send + 'static) -> io::Result<()> {
    let mut known = size();
    let poll = move || {
        loop {
            std::thread::sleep(RESIZE_POLL);
            if std::mem::replace(&mut known, size()) != known {
                report(Event::Resized);
            }
        }
    };
    std::thread::Builder::new().spawn(poll).map(drop)
}
