//! The Windows [`Pty`], on ConPTY. Its pipes only block, so three threads read, write and wait for the child.

mod command;
mod directory;
mod pipes;
mod processes;

use std::io::{self, Read as _};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;

use crate::process_tree::{self, Member};
use crate::{Background, Exit, Facts, Launch, Read, SpawnError, WindowSize, WriteError, lock};
use pipes::{Shared, State};
use processes::Job;
pub use processes::lineage;

/// A child on a pseudoconsole. Dropping it while the child runs terminates the session.
pub struct Pty {
    /// The child, named after the program that was asked for, even if `cmd.exe` runs that.
    child: Member,
    job: Job,
    /// When the first line of input was ended.
    first_line: OnceLock<Epoch>,
    shared: Arc<Shared>,
}

/// A session's processes at one moment.
struct Processes {
    members: Vec<Member>,
    leader: Member,
    foreground: Member,
}

impl Pty {
    /// Starts the program, and returns once it has been executed.
    pub fn spawn(launch: &Launch) -> Result<Self, SpawnError> {
        let program = command::find_program(launch)?;
        let command = command::build(launch, &program)?;
        let refused = |source| SpawnError::Program { program: program.clone().into(), source };
        // Whoever started us may have had us ignore Ctrl+C, which every child would inherit.
        // SAFETY: with no handler, this only clears that flag.
        unsafe { SetConsoleCtrlHandler(None, 0) };
        let pair =
            portable_pty::native_pty_system().openpty(launch.size.into()).map_err(exhausted)?;
        let reader = pair.master.try_clone_reader().map_err(exhausted)?;
        let writer = pair.master.take_writer().map_err(exhausted)?;
        let job = Job::new().map_err(SpawnError::Exhausted)?;
        let started = processes::now();
        let spawned = pair.slave.spawn_command(command);
        let mut child = spawned.map_err(|error| refused(io::Error::other(error.to_string())))?;
        drop(pair.slave);
        if let Err(source) = job.adopt(child.as_raw_handle().unwrap_or_default()) {
            // A child that has ended already cannot be adopted, and need not be.
            if !matches!(child.try_wait(), Ok(Some(_))) {
                _ = child.kill();
                return Err(refused(source));
            }
        }
        let member = Member {
            pid: child.process_id().unwrap_or(0),
            parent: std::process::id(),
            name: processes::program_name(&program),
            started,
        };
        let shared = Arc::new(Shared::new(pair.master, launch.size));
        let pty = Self { child: member, job, first_line: OnceLock::new(), shared };
        pty.start(move |shared| {
            let exit = Exit {
                code: child.wait().ok().map(|status| status.exit_code() as i32),
                signal: None,
            };
            shared.update(|state| {
                state.exit = Some(exit);
                state.input.close();
            });
            let console = lock(&shared.console).take();
            drop(console);
        })?;
        pty.start(move |shared| shared.pump_output(reader))?;
        pty.start(move |shared| shared.pump_input(writer))?;
        Ok(pty)
    }

    fn start(&self, work: impl FnOnce(&Shared) + Send + 'static) -> Result<(), SpawnError> {
        let shared = self.shared.clone();
        thread::Builder::new()
            .name("conpty".into())
            .spawn(move || work(&shared))
            .map(drop)
            .map_err(SpawnError::Exhausted)
    }

    /// Waits for output and takes all that is there and fits.
    /// Only one thread may call this, with a buffer that is not empty.
    pub fn read(&self, buffer: &mut [u8], timeout: Option<Duration>) -> Read {
        let ended = |state: &State| state.exit.filter(|_| state.output_ended);
        let mut state = self.shared.wait_until(timeout, |state| {
            state.woken || !state.output.is_empty() || ended(state).is_some()
        });
        if std::mem::take(&mut state.woken) && ended(&state).is_none() {
            return Read::Idle;
        }
        self.shared.changed.notify_all();
        match state.output.read(buffer) {
            Ok(count @ 1..) => Read::Data(count),
            _ => ended(&state).map_or(Read::Idle, Read::Exited),
        }
    }

    /// Makes the current or next [`read`](Self::read) return [`Read::Idle`].
    pub fn wake(&self) {
        self.shared.update(|state| state.woken = true);
    }

    /// Takes all of `bytes` or none, without blocking. What the terminal has no room for waits in order.
    pub fn write(&self, bytes: &[u8]) -> Result<(), WriteError> {
        if bytes.contains(&b'\r') {
            self.first_line.get_or_init(Epoch::now);
        }
        self.shared.update(|state| state.input.push(bytes))
    }

    /// Takes back the input that waits for room, so that it is never written from here.
    pub fn take_unwritten(&self) -> Vec<u8> {
        lock(&self.shared.state).input.take()
    }

    /// How many bytes of input wait for room in the terminal.
    pub fn unwritten(&self) -> usize {
        lock(&self.shared.state).input.len()
    }

    /// Sets the size; the console tells its programs.
    pub fn resize(&self, size: WindowSize) {
        if lock(&self.shared.console)
            .as_ref()
            .is_some_and(|console| console.resize(size.into()).is_ok())
        {
            lock(&self.shared.state).size = size;
        }
    }

    /// The last size that the console accepted.
    pub fn size(&self) -> WindowSize {
        lock(&self.shared.state).size
    }

    /// The child's process id.
    pub fn pid(&self) -> u32 {
        self.child.pid
    }

    /// Whether a process runs in this terminal's session.
    pub fn contains(&self, pid: u32) -> bool {
        self.job.pids().contains(&pid)
    }

    /// The directory of the foreground job, if its process knows it.
    pub fn cwd(&self) -> Option<PathBuf> {
        let foreground = self.processes().foreground;
        directory::of_process(foreground.pid).filter(|_| foreground.keeps_its_directory_current())
    }

    fn processes(&self) -> Processes {
        let first_line = self.first_line.get().map_or(u64::MAX, |epoch| epoch.0);
        let members = self.job.members_if_not_only(self.pid());
        let leader = process_tree::behind_launcher(&self.child, &members, first_line).clone();
        let foreground = process_tree::foreground(&leader, &members, first_line).clone();
        Processes { members, leader, foreground }
    }

    /// Nothing: a pseudoconsole has no canonical mode.
    pub fn line_limit(&self) -> Option<usize> {
        None
    }

    /// A console tells neither its modes nor who reads it. So this claims an echo, which leaves the
    /// look of the screen to say whether the job waits.
    pub fn facts(&self) -> Facts {
        let Processes { leader, foreground, .. } = self.processes();
        let leader_in_foreground = foreground.pid == leader.pid;
        Facts { foreground: foreground.name, leader_in_foreground, echo: true, ..Facts::default() }
    }

    /// Whether the console has taken all input.
    pub fn input_is_read(&self) -> bool {
        self.unwritten() == 0
    }

    /// False: nothing is known of the job's threads.
    pub fn job_is_working(&self) -> bool {
        false
    }

    /// None: the system does not say who reads a console.
    pub fn reader(&self) -> Option<u32> {
        None
    }

    /// Whether a [`reader`](Self::reader) still exists. There never is one.
    pub fn has_process(&self, _pid: u32) -> bool {
        false
    }

    /// The same for whether it belongs to the foreground job.
    pub fn has_in_foreground(&self, _pid: u32) -> bool {
        false
    }

    /// Whether [`read`](Self::read) has taken all output so far.
    pub fn output_is_read(&self) -> bool {
        lock(&self.shared.state).output.is_empty()
    }

    /// Nothing: a process on Windows never replaces its program.
    pub fn image(&self) -> Option<Vec<u8>> {
        None
    }

    /// Nothing: a console has no foreground job for others to run behind.
    pub fn background_since(&self, _: Epoch) -> Background {
        Background::Nothing
    }

    /// Whether the session has any process besides the child, in the background too.
    pub fn has_jobs(&self) -> bool {
        self.job.pids().iter().any(|&pid| pid != self.pid())
    }

    /// The name of a job that has been started since `epoch`, and still runs.
    pub fn job_since(&self, epoch: Epoch) -> Option<String> {
        let Processes { members, leader, .. } = self.processes();
        process_tree::job_since(&leader, &members, epoch.0).map(|job| job.name.clone())
    }

    /// Closes the console, and kills what is still there after half a second. What has broken away
    /// from the job stays.
    pub fn terminate(&self) {
        // On a thread, because closing waits for the console's programs.
        _ = self.start(|shared| {
            let console = lock(&shared.console).take();
            drop(console);
        });
        drop(
            self.shared.wait_until(Some(Duration::from_millis(500)), |state| state.exit.is_some()),
        );
        self.job.kill();
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        self.shared.update(|state| state.dropped = true);
        if lock(&self.shared.state).exit.is_none() {
            self.terminate();
        }
    }
}

fn exhausted(error: impl ToString) -> SpawnError {
    SpawnError::Exhausted(io::Error::other(error.to_string()))
}

/// A moment among the starts of processes.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub struct Epoch(u64);

impl Epoch {
    /// The present.
    pub fn now() -> Self {
        Self(processes::now())
    }
}

/// Nothing: no other process's command line is read on Windows.
pub fn program(_: u32) -> Option<crate::Program> {
    None
}

/// Likewise.
pub fn programs_in(_: u32) -> Vec<crate::Program> {
    Vec::new()
}

/// It is not known here.
pub fn names_in(_: u32) -> Vec<String> {
    Vec::new()
}

/// This machine's name.
pub fn host_name() -> String {
    std::env::var("COMPUTERNAME").unwrap_or_default()
}

/// PowerShell 7 if it is installed, else Windows PowerShell.
pub fn login_shell() -> PathBuf {
    which::which("pwsh.exe").unwrap_or_else(|_| "powershell.exe".into())
}

/// Windows has no signals; this names one that a recording from elsewhere mentions.
pub fn signal_name(signal: i32) -> String {
    format!("SIG{signal}")
}
