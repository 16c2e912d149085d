//! The Unix [`Pty`]: a non-blocking master descriptor, and a child that leads a session of its own.
//!
//! `os` is what differs between Linux and macOS: how to start a child, wait, and look at a process.

mod adoption;
mod jobs;
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(not(target_os = "macos"), path = "linux/mod.rs")]
mod os;
mod programs;
mod spawn;
mod tty;

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use rustix::process::{Pid, WaitOptions, waitpid};

use crate::input::Queue;
use crate::{
    Background, Blocked, Exit, Facts, Launch, Read, SpawnError, WindowSize, WriteError, lock,
};
pub use adoption::{Ends, Parent, reap, start_child};
pub use jobs::{host_name, lineage, signal_name};
pub use os::Epoch;
pub use programs::{names_in, program, programs_in};
pub use spawn::{login_shell, prepare_process};
use tty::Tty;

/// More than any kernel buffers for a terminal. Output past this, after the child's end, is a background job's.
const LAST_OUTPUT_LIMIT: usize = 1 << 20;

/// During a flood, how often a read also looks for the child's exit and for room for input.
const READS_PER_WAIT: usize = 8;

/// A child on a pseudoterminal. Dropping it while our own child runs terminates the session.
pub struct Pty {
    pid: u32,
    /// The child's parent, unless that is this process.
    parent: Option<Arc<dyn Parent>>,
    /// Released with the last output, so that an exited session holds no descriptor.
    open: Mutex<Option<Arc<Open>>>,
    input: Mutex<Queue>,
    last_size: Mutex<WindowSize>,
    woken: AtomicBool,
    ended: OnceLock<Ended>,
    read_since_end: AtomicUsize,
    reads_without_wait: AtomicUsize,
}

struct Open {
    tty: Tty,
    waiter: os::Waiter,
}

struct Ended {
    exit: Exit,
    /// What the child left behind. While one of these lives, the session's id cannot have been reused.
    survivors: Vec<jobs::Process>,
}

/// Why a wait ended.
#[derive(Default)]
struct Ready {
    output: bool,
    /// The terminal can take more input.
    room: bool,
    /// The child may have ended.
    exit: bool,
}

impl Pty {
    /// Starts the program, and returns once it has been executed.
    pub fn spawn(launch: &Launch) -> Result<Self, SpawnError> {
        let mut waiter = os::Waiter::new().map_err(SpawnError::Exhausted)?;
        // SAFETY: nothing is to be prepared.
        let (pid, Ends { master, slave }) = unsafe { start_child(launch, &|| ()) }?;
        waiter.watch(pid);
        Ok(Self::new(pid, Some(Open { tty: Tty { master, slave }, waiter }), launch.size, None))
    }

    fn new(
        pid: u32,
        open: Option<Open>,
        size: WindowSize,
        parent: Option<Arc<dyn Parent>>,
    ) -> Self {
        Self {
            pid,
            parent,
            open: Mutex::new(open.map(Arc::new)),
            input: Mutex::default(),
            last_size: Mutex::new(size),
            woken: AtomicBool::new(false),
            ended: OnceLock::new(),
            read_since_end: AtomicUsize::new(0),
            reads_without_wait: AtomicUsize::new(0),
        }
    }

    /// Waits for output and takes one piece of it, meanwhile passing on queued input.
    /// Only one thread may call this, with a buffer that is not empty.
    pub fn read(&self, buffer: &mut [u8], timeout: Option<Duration>) -> Read {
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        loop {
            if let Some(ended) = self.ended.get() {
                return self.read_last(buffer, ended.exit);
            }
            let Some(open) = self.open() else { return Read::Idle };
            if self.woken.swap(false, Ordering::AcqRel) {
                return Read::Idle;
            }
            // In a flood the next output is there already, so most waits can be left out.
            let unwaited = self.reads_without_wait.swap(0, Ordering::Relaxed);
            if unwaited > 0
                && let count @ 1.. = open.tty.read(buffer)
            {
                self.reads_without_wait.store(unwaited - 1, Ordering::Relaxed);
                return Read::Data(count);
            }
            let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
            let ready = open.waiter.wait(&open.tty.master, self.unwritten() > 0, left);
            if ready.room {
                open.tty.write(&mut lock(&self.input));
            }
            if ready.exit && self.reap() {
                continue;
            }
            let count = if ready.output { open.tty.read(buffer) } else { 0 };
            match count {
                0 if deadline.is_some_and(|deadline| Instant::now() >= deadline) => {
                    return Read::Idle;
                }
                0 => {}
                count => {
                    self.reads_without_wait.store(READS_PER_WAIT - 1, Ordering::Relaxed);
                    return Read::Data(count);
                }
            }
        }
    }

    fn read_last(&self, buffer: &mut [u8], exit: Exit) -> Read {
        let count = self.open().map_or(0, |open| open.tty.read(buffer));
        if count == 0 || self.read_since_end.fetch_add(count, Ordering::Relaxed) > LAST_OUTPUT_LIMIT
        {
            // This stores the size, which cannot be asked for once the terminal is closed.
            self.size();
            *lock(&self.open) = None;
            if let Some(parent) = &self.parent {
                parent.close_terminal();
            }
        }
        if count == 0 { Read::Exited(exit) } else { Read::Data(count) }
    }

    /// Collects the child's status if it has ended.
    fn reap(&self) -> bool {
        let exit = match &self.parent {
            None => reap(self.pid),
            // A parent that has gone has taken the status along.
            Some(parent) => parent
                .reap()
                .unwrap_or_else(|_| os::process(self.pid).is_none().then(Exit::default)),
        };
        let Some(exit) = exit else { return false };
        self.set_ended(Ended { exit, survivors: jobs::session(self.pid) });
        true
    }

    fn set_ended(&self, ended: Ended) {
        lock(&self.input).close();
        self.ended.get_or_init(|| ended);
    }

    fn open(&self) -> Option<Arc<Open>> {
        lock(&self.open).clone()
    }

    /// Makes the current or next [`read`](Self::read) return [`Read::Idle`].
    pub fn wake(&self) {
        self.woken.store(true, Ordering::Release);
        if let Some(open) = self.open() {
            open.waiter.interrupt();
        }
    }

    /// Takes all of `bytes` or none, without blocking. What the terminal has no room for waits in order.
    ///
    /// A key that raises a signal, written alone, does not wait. The terminal would discard the
    /// input before it on its arrival, so that is done at once.
    pub fn write(&self, bytes: &[u8]) -> Result<(), WriteError> {
        let open = self.open().ok_or(WriteError::Closed)?;
        let mut input = lock(&self.input);
        if let &[key @ 1..0x20] = bytes
            && open.tty.interrupts_at(key)
        {
            let waiting = input.len();
            input.consume(waiting);
            open.tty.discard_input();
        }
        input.push(bytes)?;
        open.tty.write(&mut input);
        if input.len() > 0 {
            open.waiter.interrupt();
        }
        Ok(())
    }

    /// How many bytes of input wait for room in the terminal.
    pub fn unwritten(&self) -> usize {
        lock(&self.input).len()
    }

    /// Takes back the input that waits for room, so that it is never written from here.
    pub fn take_unwritten(&self) -> Vec<u8> {
        lock(&self.input).take()
    }

    /// Sets the size; the kernel tells the foreground job.
    pub fn resize(&self, size: WindowSize) {
        if let Some(open) = self.open() {
            open.tty.resize(size);
        }
    }

    /// The size as the kernel has it, which a program may also have set.
    pub fn size(&self) -> WindowSize {
        let mut last = lock(&self.last_size);
        *last = self.open().and_then(|open| open.tty.size()).unwrap_or(*last);
        *last
    }

    /// The child's process id, which is also its session's id.
    pub fn pid(&self) -> u32 {
        self.pid
    }

    /// Whether a process runs in this terminal's session.
    pub fn contains(&self, pid: u32) -> bool {
        jobs::session_of(pid) == Some(self.pid)
    }

    /// The directory of the foreground job, else that of the child.
    pub fn cwd(&self) -> Option<PathBuf> {
        let open = self.open().filter(|_| self.ended.get().is_none())?;
        open.tty.foreground_group().and_then(os::cwd).or_else(|| os::cwd(self.pid))
    }

    /// In canonical mode, the longest line that the terminal takes; it drops the rest of a longer one.
    pub fn line_limit(&self) -> Option<usize> {
        self.open()?.tty.discipline().canonical.then_some(os::LINE_LIMIT)
    }

    /// Asks the kernel about the foreground job.
    pub fn facts(&self) -> Facts {
        let Some(open) = self.open() else { return Facts::default() };
        let tty::Discipline { canonical, echo, raw } = open.tty.discipline();
        let Some(group) = open.tty.foreground_group() else {
            return Facts { canonical, echo, raw, ..Facts::default() };
        };
        // A job with input to take is about to wake, even if it still sleeps. Asked first, this
        // leaves no moment after a write at which the job seems to be waiting still.
        let has_input = open.tty.has_input();
        let members = os::group(self.pid, group);
        let (blocked, waiting) =
            if has_input { (Blocked::Elsewhere, None) } else { os::blocked(&members, &open.tty) };
        let foreground = waiting
            .or_else(|| jobs::principal(&members, group))
            .map(jobs::name)
            .unwrap_or_default();
        let leader_in_foreground = group == self.pid;
        let threaded = waiting.is_some_and(|process| process.threads > 1);
        Facts { foreground, leader_in_foreground, canonical, echo, raw, blocked, threaded }
    }

    /// Whether some thread of the foreground job is known to be at work this instant, even if another
    /// waits for the terminal.
    pub fn job_is_working(&self) -> bool {
        let Some(group) = self.open().and_then(|open| open.tty.foreground_group()) else {
            return false;
        };
        os::group(self.pid, group).iter().any(|member| os::is_working(member.pid))
    }

    /// The id of the process that waits for the terminal, or else of the foreground job's leader.
    pub fn reader(&self) -> Option<u32> {
        let open = self.open()?;
        let group = open.tty.foreground_group()?;
        let members = os::group(self.pid, group);
        let (_, waiting) = os::blocked(&members, &open.tty);
        let leader = || members.iter().find(|process| process.pid == group);
        waiting.or_else(leader).map(|process| process.pid)
    }

    /// Whether the process still exists in this terminal. This does not block.
    pub fn has_process(&self, pid: u32) -> bool {
        jobs::session_of(pid) == Some(self.pid)
    }

    /// Whether the process belongs to the foreground job. This does not block.
    pub fn has_in_foreground(&self, pid: u32) -> bool {
        let group = self.open().and_then(|open| open.tty.foreground_group());
        group.is_some() && jobs::group_of(pid) == group
    }

    /// Whether the job has read all input that it can.
    pub fn input_is_read(&self) -> bool {
        self.unwritten() == 0 && self.open().is_none_or(|open| !open.tty.has_input())
    }

    /// Whether [`read`](Self::read) has taken all output so far.
    pub fn output_is_read(&self) -> bool {
        self.open().is_none_or(|open| !open.tty.has_output())
    }

    /// Bytes that change when the child replaces its program with `exec`, if the system tells.
    pub fn image(&self) -> Option<Vec<u8>> {
        os::image(self.pid)
    }

    /// What has been started since `epoch`, still runs behind the foreground job, and can print here.
    pub fn background_since(&self, epoch: Epoch) -> Background {
        let Some(open) = self.open() else { return Background::Nothing };
        let Some(foreground) = open.tty.foreground_group() else { return Background::Nothing };
        let mut found = Background::Nothing;
        for process in epoch.newer_processes(self.pid) {
            let is_behind = process.group != foreground && !process.stopped;
            let can_print = || {
                jobs::session_of(process.pid) == Some(self.pid)
                    || os::prints_to(process.pid, &open.tty)
            };
            if is_behind && can_print() {
                let is_job = process.parent == foreground;
                found = found.max(if is_job { Background::Job } else { Background::Orphans });
            }
        }
        found
    }

    /// Whether the session has any process besides the child, in the background too.
    pub fn has_jobs(&self) -> bool {
        self.owns_session() && jobs::session(self.pid).iter().any(|process| process.pid != self.pid)
    }

    /// The name of a job that has been started since `epoch`, and still runs.
    pub fn job_since(&self, epoch: Epoch) -> Option<String> {
        let mut members = if self.owns_session() { jobs::session(self.pid) } else { Vec::new() };
        members.retain(|process| process.pid != self.pid);
        jobs::name_of_newer(members, |process| epoch.precedes(process))
    }

    /// Hangs up on every process of the session, and kills those that are still there after half a
    /// second. What has left by `setsid` stays. Blocks until they are gone, for at most a second.
    pub fn terminate(&self) {
        if self.owns_session() {
            jobs::terminate(self.pid);
        }
    }

    fn owns_session(&self) -> bool {
        self.ended.get().is_none_or(|ended| {
            ended.survivors.iter().any(|process| process.is_in_session(self.pid))
        })
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        if self.ended.get().is_some() || self.parent.is_some() {
            return;
        }
        // Closed first: on macOS a process cannot finish exiting while its output is unread.
        *lock(&self.open) = None;
        self.terminate();
        let pid = Pid::from_raw(self.pid as i32);
        if let Ok(None) = waitpid(pid, WaitOptions::NOHANG) {
            // It is stuck in the kernel, or not ours to signal, as under `sudo`. Reap it when it goes.
            _ = std::thread::Builder::new().spawn(move || waitpid(pid, WaitOptions::empty()));
        }
    }
}
