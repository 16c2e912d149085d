//! Another process's current directory, which Windows keeps only in that process's memory.

use std::ffi::{OsString, c_void};
use std::os::windows::ffi::OsStringExt;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::path::{Component, PathBuf, Prefix};
use std::ptr::null_mut;

use windows_sys::Wdk::System::Threading::{NtQueryInformationProcess, ProcessBasicInformation};
use windows_sys::Win32::Foundation::UNICODE_STRING;
use windows_sys::Win32::System::Diagnostics::Debug::ReadProcessMemory;
use windows_sys::Win32::System::Threading::{
    IsWow64Process, PEB, PROCESS_BASIC_INFORMATION, PROCESS_QUERY_LIMITED_INFORMATION,
    PROCESS_VM_READ,
};

use super::processes;

/// The start of `RTL_USER_PROCESS_PARAMETERS`, which the published headers leave unnamed.
#[repr(C)]
#[derive(Clone, Default)]
struct Parameters {
    lengths_and_flags: [u32; 4],
    console_and_standard_handles: [usize; 5],
    directory: UNICODE_STRING,
}

/// Only a directory on a drive is given, since looking at any other may reach into the network.
pub fn of_process(pid: u32) -> Option<PathBuf> {
    let process = processes::open(pid, PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_VM_READ)?;
    let mut info = PROCESS_BASIC_INFORMATION::default();
    let mut is_32_bit = 0;
    // SAFETY: the handle is open, `info` has the class and size that we state, and all that is read
    // is plain C data.
    let units = unsafe {
        let handle = process.as_raw_handle();
        let size = size_of_val(&info) as u32;
        let class = ProcessBasicInformation;
        NtQueryInformationProcess(handle, class, (&raw mut info).cast(), size, null_mut());
        IsWow64Process(handle, &mut is_32_bit);
        // A 32-bit process keeps a second copy of its parameters, and updates only that.
        if is_32_bit != 0 {
            return None;
        }
        let block = read::<PEB>(&process, info.PebBaseAddress.cast(), 1)?.pop()?;
        let parameters = read::<Parameters>(&process, block.ProcessParameters.cast(), 1)?.pop()?;
        let text = parameters.directory;
        read::<u16>(&process, text.Buffer.cast(), usize::from(text.Length) / 2)?
    };
    // Going through the components drops the backslash at the end.
    let path: PathBuf = PathBuf::from(OsString::from_wide(&units)).components().collect();
    let Component::Prefix(prefix) = path.components().next()? else { return None };
    matches!(prefix.kind(), Prefix::Disk(_)).then_some(path)
}

/// Copies `count` values out of the process.
///
/// # Safety
///
/// Any bytes must make a valid `T`.
unsafe fn read<T: Clone + Default>(
    process: &OwnedHandle,
    address: *const c_void,
    count: usize,
) -> Option<Vec<T>> {
    let mut values = vec![T::default(); count];
    let size = size_of_val(&values[..]);
    let buffer = values.as_mut_ptr().cast();
    // SAFETY: the buffer has `size` bytes, and the system checks the other process's address.
    let copied =
        unsafe { ReadProcessMemory(process.as_raw_handle(), address, buffer, size, null_mut()) };
    (copied != 0).then_some(values)
}
