//! Windows processes: the job object that holds a session's, and the system's list of all.

use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle, RawHandle};
use std::ptr::{null, null_mut};

use windows_sys::Win32::Foundation::{HANDLE, INVALID_HANDLE_VALUE};
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, PROCESSENTRY32W, Process32FirstW, Process32NextW, TH32CS_SNAPPROCESS,
};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, IsProcessInJob, JOB_OBJECT_LIMIT_BREAKAWAY_OK,
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectBasicAccountingInformation, JobObjectExtendedLimitInformation,
    QueryInformationJobObject, SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION};

/// Takes over a handle that a call has just returned.
///
/// # Safety
///
/// Nothing else may own `handle`.
unsafe fn owned(handle: HANDLE) -> io::Result<OwnedHandle> {
    if handle.is_null() || handle == INVALID_HANDLE_VALUE {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: it is valid, and the caller gives it up.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

/// A session's processes. Descendants join by themselves, unless they ask to break away.
pub struct Job(OwnedHandle);

impl Job {
    pub fn new() -> io::Result<Self> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_BREAKAWAY_OK;
        // SAFETY: the new handle is ours, and the structure has the class and size that we state.
        unsafe {
            let job = owned(CreateJobObjectW(null(), null()))?;
            let class = JobObjectExtendedLimitInformation;
            let size = size_of_val(&limits) as u32;
            SetInformationJobObject(job.as_raw_handle(), class, (&raw const limits).cast(), size);
            Ok(Self(job))
        }
    }

    pub fn adopt(&self, process: RawHandle) -> io::Result<()> {
        // SAFETY: takes only handles, and refuses invalid ones.
        let adopted = unsafe { AssignProcessToJobObject(self.0.as_raw_handle(), process) };
        if adopted == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
    }

    pub fn contains(&self, pid: u32) -> bool {
        let mut inside = 0;
        // SAFETY: the new handle is ours, and `inside` outlives the call.
        unsafe {
            if let Ok(process) = owned(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, pid)) {
                IsProcessInJob(process.as_raw_handle(), self.0.as_raw_handle(), &mut inside);
            }
        }
        inside != 0
    }

    pub fn active(&self) -> u32 {
        let mut info = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        let class = JobObjectBasicAccountingInformation;
        let size = size_of_val(&info) as u32;
        // SAFETY: the structure has the class and size that we state.
        unsafe {
            QueryInformationJobObject(
                self.0.as_raw_handle(),
                class,
                (&raw mut info).cast(),
                size,
                null_mut(),
            )
        };
        info.ActiveProcesses
    }

    pub fn kill(&self) {
        // SAFETY: takes only our open handle and an exit code.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }
}

pub struct Process {
    pub pid: u32,
    pub parent: u32,
    pub name: String,
}

/// Every process, oldest first.
pub fn all() -> Vec<Process> {
    // SAFETY: the new handle is ours.
    let Ok(snapshot) = (unsafe { owned(CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0)) }) else {
        return Vec::new();
    };
    let mut entry =
        PROCESSENTRY32W { dwSize: size_of::<PROCESSENTRY32W>() as u32, ..Default::default() };
    let mut all = Vec::new();
    // SAFETY: the snapshot is open, and the entry states its size.
    let mut more = unsafe { Process32FirstW(snapshot.as_raw_handle(), &mut entry) };
    while more != 0 {
        let file = String::from_utf16_lossy(
            entry.szExeFile.split(|&unit| unit == 0).next().unwrap_or_default(),
        );
        let name = file.strip_suffix(".exe").unwrap_or(&file).to_owned();
        all.push(Process { pid: entry.th32ProcessID, parent: entry.th32ParentProcessID, name });
        // SAFETY: as above.
        more = unsafe { Process32NextW(snapshot.as_raw_handle(), &mut entry) };
    }
    all
}

/// The process and its ancestors. It holds [`Pty::pid`](super::Pty::pid) when the process runs inside that terminal.
pub fn lineage(pid: u32) -> Vec<u32> {
    let all = all();
    let mut ids = vec![pid];
    let mut older = &all[..];
    // A parent is older than its child; a younger process with the parent's id has only reused it.
    while let Some(index) = older.iter().position(|process| Some(&process.pid) == ids.last()) {
        let parent = older[index].parent;
        older = &older[..index];
        if parent != 0 && older.iter().any(|process| process.pid == parent) {
            ids.push(parent);
        }
    }
    ids
}
