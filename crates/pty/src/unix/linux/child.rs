//! Starting a child without copying this process's page tables, as `posix_spawn` does.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::io;
use std::mem::MaybeUninit;

use rustix::io::Errno;
use rustix::process::{Pid, WaitOptions, waitpid};

const STACK_BYTES: usize = 128 << 10;

struct Task<'a> {
    execute: &'a dyn Fn() -> Errno,
    failure: Cell<Option<Errno>>,
}

extern "C" fn run(task: *mut c_void) -> c_int {
    // SAFETY: `in_child` passes its task, and is suspended until this process executes or ends.
    let task = unsafe { &*task.cast::<Task<'_>>() };
    task.failure.set(Some((task.execute)()));
    127
}

/// Calls `execute` in a new process, with every signal blocked. It returns only to say why it
/// could not execute a program.
///
/// # Safety
///
/// `execute` shares our memory, so it must do nothing but make system calls.
pub unsafe fn in_child(execute: &dyn Fn() -> Errno) -> io::Result<Pid> {
    let task = Task { execute, failure: Cell::new(None) };
    // The element type aligns the stack, which grows down from its end.
    let mut stack = Box::<[u128]>::new_uninit_slice(STACK_BYTES / size_of::<u128>());
    let top = stack.as_mut_ptr_range().end.cast();
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    let mut all = MaybeUninit::uninit();
    let mut before = MaybeUninit::uninit();
    // SAFETY: each set is filled before it is read. This thread waits while the child uses the stack
    // and the task, and no handler of ours can run in the child.
    let started = unsafe {
        libc::sigfillset(all.as_mut_ptr());
        libc::pthread_sigmask(libc::SIG_SETMASK, all.as_ptr(), before.as_mut_ptr());
        let pid = libc::clone(run, top, flags, (&raw const task).cast_mut().cast());
        let started = Pid::from_raw(pid.max(0)).ok_or_else(io::Error::last_os_error);
        libc::pthread_sigmask(libc::SIG_SETMASK, before.as_ptr(), std::ptr::null_mut());
        started
    };
    let pid = started?;
    let Some(failure) = task.failure.get() else { return Ok(pid) };
    _ = rustix::io::retry_on_intr(|| waitpid(Some(pid), WaitOptions::empty()));
    Err(failure.into())
}

/// Marks every descriptor above the standard three as close-on-exec, if the kernel can do so at once.
pub fn close_all_on_exec() -> bool {
    // SAFETY: takes only integers, and closes nothing yet.
    unsafe { libc::syscall(libc::SYS_close_range, 3u32, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) == 0 }
}
