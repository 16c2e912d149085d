//! What only the desktop of Windows needs.

use std::ffi::OsStr;
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::ptr::{null, null_mut};

use windows_sys::Win32::Foundation::POINT;
use windows_sys::Win32::System::Console::{FreeConsole, GetConsoleProcessList};
use windows_sys::Win32::UI::Shell::ShellExecuteW;
use windows_sys::Win32::UI::WindowsAndMessaging::{GetCursorPos, SW_SHOWNORMAL};
use winit::dpi::PhysicalPosition;
use winit::window::Window;

/// `ShellExecuteW` returns an error's code up to this, and more if it succeeds.
const LAST_FAILURE: usize = 32;

/// Opens a link or a file as a double click would. `explorer.exe` would split a link at `=` and `,`.
pub fn open(target: &OsStr) -> Result<(), String> {
    let wide: Vec<u16> = target.encode_wide().chain([0]).collect();
    // SAFETY: the text ends in a zero and outlives the call, and the other pointers may be null.
    let result =
        unsafe { ShellExecuteW(null_mut(), null(), wide.as_ptr(), null(), null(), SW_SHOWNORMAL) };
    if result.addr() > LAST_FAILURE {
        return Ok(());
    }
    Err(format!("Cannot open {}: {}", target.display(), io::Error::last_os_error()))
}

pub fn pointer_on_screen(_: &Window) -> Option<PhysicalPosition<i32>> {
    let mut at = POINT::default();
    // SAFETY: `at` may be written to, and outlives the call.
    let is_known = unsafe { GetCursorPos(&mut at) } != 0;
    is_known.then_some(PhysicalPosition::new(at.x, at.y))
}

/// We are a console program, for the sake of the other commands, so Explorer opens a console for us.
/// One that is shared with a shell stays.
pub fn close_own_console() {
    let mut pids = [0; 2];
    // SAFETY: `pids` has room for as many ids as we state.
    unsafe {
        if GetConsoleProcessList(pids.as_mut_ptr(), pids.len() as u32) == 1 {
            FreeConsole();
        }
    }
}
