//! Windows processes: the job object that holds a session's, and the system's list of all.

use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle, RawHandle};
use std::path::Path;
use std::ptr::{null, null_mut};

use windows_sys::Win32::Foundation::{FILETIME, HANDLE, INVALID_HANDLE_VALUE};
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, PROCESSENTRY32W, Process32FirstW, Process32NextW, TH32CS_SNAPPROCESS,
};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_BREAKAWAY_OK,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectBasicProcessIdList,
    JobObjectExtendedLimitInformation, QueryInformationJobObject, SetInformationJobObject,
    TerminateJobObject,
};
use windows_sys::Win32::System::SystemInformation::GetSystemTimeAsFileTime;
use windows_sys::Win32::System::Threading::{
    GetProcessTimes, OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION,
};

use crate::process_tree::Member;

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

pub fn open(pid: u32, access: u32) -> Option<OwnedHandle> {
    // SAFETY: the new handle is ours.
    unsafe { owned(OpenProcess(access, 0, pid)) }.ok()
}

fn ticks(time: FILETIME) -> u64 {
    u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime)
}

/// The present, by the coarse clock, so that no process which starts later seems older.
pub fn now() -> u64 {
    let mut time = FILETIME::default();
    // SAFETY: `time` outlives the call.
    unsafe { GetSystemTimeAsFileTime(&mut time) };
    ticks(time)
}

fn start_time(pid: u32) -> Option<u64> {
    let process = open(pid, PROCESS_QUERY_LIMITED_INFORMATION)?;
    let [mut start, mut end, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: the handle is open, and the four times outlive the call.
    let told = unsafe {
        GetProcessTimes(process.as_raw_handle(), &mut start, &mut end, &mut kernel, &mut user)
    };
    (told != 0).then(|| ticks(start))
}

/// A session's processes. Descendants join by themselves, unless they ask to break away.
pub struct Job(OwnedHandle);

const MAX_MEMBERS: usize = 1024;

/// A `JOBOBJECT_BASIC_PROCESS_ID_LIST` with room for more than one id.
#[repr(C)]
struct PidList {
    assigned: u32,
    listed: u32,
    pids: [usize; MAX_MEMBERS],
}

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

    /// The ids of its processes, or of the first [`MAX_MEMBERS`].
    pub fn pids(&self) -> Vec<u32> {
        let mut list = PidList { assigned: 0, listed: 0, pids: [0; MAX_MEMBERS] };
        let class = JobObjectBasicProcessIdList;
        let size = size_of_val(&list) as u32;
        let job = self.0.as_raw_handle();
        // SAFETY: the structure has the class and size that we state.
        unsafe { QueryInformationJobObject(job, class, (&raw mut list).cast(), size, null_mut()) };
        list.pids.iter().take(list.listed as usize).map(|&pid| pid as u32).collect()
    }

    /// Its processes, if there is any but `leader`. Listing the system's is slow, so it is avoided.
    pub fn members_if_not_only(&self, leader: u32) -> Vec<Member> {
        let pids = self.pids();
        if pids.iter().all(|&pid| pid == leader) {
            return Vec::new();
        }
        let member = |Process { pid, parent, name }| {
            Some(Member { pid, parent, name, started: start_time(pid)? })
        };
        all().into_iter().filter(|process| pids.contains(&process.pid)).filter_map(member).collect()
    }

    pub fn kill(&self) {
        // SAFETY: takes only our open handle and an exit code.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }
}

struct Process {
    pid: u32,
    parent: u32,
    name: String,
}

/// What a program's file is called here. Windows ignores case, and spells some names in capitals.
pub fn program_name(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Every process, oldest first.
fn all() -> Vec<Process> {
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
        let name = program_name(file.as_ref());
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
