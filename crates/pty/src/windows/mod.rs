//! The Windows [`Pty`], on ConPTY. Its pipes only block, so three threads read, write and wait for the child.

mod processes;

use std::collections::VecDeque;
use std::io::{self, Read as _, Write};
use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use portable_pty::{CommandBuilder, MasterPty};

use crate::input::Queue;
use crate::{Background, Exit, Facts, Launch, Read, SpawnError, WindowSize, WriteError, lock};
use processes::Job;
pub use processes::lineage;

/// How much output the reading thread may hold before the program has to wait.
const MAX_UNREAD: usize = 256 << 10;

/// A child on a pseudoconsole. Dropping it while the child runs terminates the session.
pub struct Pty {
    pid: u32,
    job: Job,
    shared: Arc<Shared>,
}

struct Shared {
    /// Closing it ends the output, which a pseudoconsole does not do when its child ends.
    console: Mutex<Option<Box<dyn MasterPty + Send>>>,
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    output: VecDeque<u8>,
    output_ended: bool,
    input: Queue,
    size: WindowSize,
    woken: bool,
    exit: Option<Exit>,
    dropped: bool,
}

impl Shared {
    fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut lock(&self.state));
        self.changed.notify_all();
        result
    }

    fn wait_until(
        &self,
        timeout: Option<Duration>,
        ready: impl Fn(&State) -> bool,
    ) -> MutexGuard<'_, State> {
        let timeout = timeout.unwrap_or(Duration::MAX);
        let waited =
            self.changed.wait_timeout_while(lock(&self.state), timeout, |state| !ready(state));
        let (state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        state
    }

    fn pump_output(&self, mut pipe: Box<dyn io::Read + Send>) {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(count @ 1..) = pipe.read(&mut buffer) {
            // With nobody left to read, output is discarded: the console cannot close while it has some.
            if !self
                .wait_until(None, |state| state.output.len() < MAX_UNREAD || state.dropped)
                .dropped
            {
                self.update(|state| state.output.extend(&buffer[..count]));
            }
        }
        self.update(|state| state.output_ended = true);
    }

    fn pump_input(&self, mut pipe: Box<dyn Write + Send>) {
        loop {
            let state =
                self.wait_until(None, |state| state.input.len() > 0 || state.exit.is_some());
            let chunk: Vec<u8> = state.input.front().iter().take(16 << 10).copied().collect();
            drop(state);
            if chunk.is_empty() || pipe.write_all(&chunk).is_err() {
                break;
            }
            lock(&self.state).input.consume(chunk.len());
        }
        lock(&self.state).input.close();
        // Closing the input would make the console quit before its last output.
        drop(self.wait_until(None, |state| state.output_ended));
    }
}

impl Pty {
    /// Starts the program, and returns once it has been executed.
    pub fn spawn(launch: &Launch) -> Result<Self, SpawnError> {
        let program = launch.checked_program()?;
        let pair =
            portable_pty::native_pty_system().openpty(launch.size.into()).map_err(exhausted)?;
        let reader = pair.master.try_clone_reader().map_err(exhausted)?;
        let writer = pair.master.take_writer().map_err(exhausted)?;
        let job = Job::new().map_err(SpawnError::Exhausted)?;
        let mut command = CommandBuilder::from_argv(launch.argv.clone());
        command.env_clear();
        for (name, value) in &launch.env {
            command.env(name, value);
        }
        command.cwd(&launch.cwd);
        let mut child =
            pair.slave.spawn_command(command).map_err(|error| match error.to_string() {
                text if text.ends_with("(os error 2)") => SpawnError::NotFound(program.clone()),
                text => {
                    SpawnError::Program { program: program.clone(), source: io::Error::other(text) }
                }
            })?;
        drop(pair.slave);
        if let Err(source) = job.adopt(child.as_raw_handle().unwrap_or_default()) {
            // A child that has ended already cannot be adopted, and need not be.
            if !matches!(child.try_wait(), Ok(Some(_))) {
                _ = child.kill();
                return Err(SpawnError::Program { program: program.clone(), source });
            }
        }
        let state = State {
            output: VecDeque::new(),
            output_ended: false,
            input: Queue::default(),
            size: launch.size,
            woken: false,
            exit: None,
            dropped: false,
        };
        let shared = Shared {
            console: Mutex::new(Some(pair.master)),
            state: Mutex::new(state),
            changed: Condvar::new(),
        };
        let pty = Self { pid: child.process_id().unwrap_or(0), job, shared: Arc::new(shared) };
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
        self.pid
    }

    /// Nothing: PowerShell's location is not its process's directory, so only shell integration knows it.
    pub fn cwd(&self) -> Option<PathBuf> {
        None
    }

    /// Nothing: a pseudoconsole has no canonical mode.
    pub fn line_limit(&self) -> Option<usize> {
        None
    }

    /// A console has no foreground group, so the child's latest child stands for it.
    pub fn facts(&self) -> Facts {
        let all = processes::all();
        let job = all
            .iter()
            .rfind(|process| process.parent == self.pid && self.job.contains(process.pid));
        let shown = job.or_else(|| all.iter().find(|process| process.pid == self.pid));
        let foreground = shown.map(|process| process.name.clone()).unwrap_or_default();
        Facts { foreground, leader_in_foreground: job.is_none(), echo: true, ..Facts::default() }
    }

    /// Nothing: a console has no setting for tabs.
    pub fn keep_tabs(&self) {}

    /// Whether the console has taken all input.
    pub fn input_is_read(&self) -> bool {
        self.unwritten() == 0
    }

    /// False: nothing is known of the job's threads.
    pub fn job_is_working(&self) -> bool {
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
        self.job.active() > u32::from(lock(&self.shared.state).exit.is_none())
    }

    /// What to call a job that still runs. Windows is not asked when it started, or for its name.
    pub fn job_since(&self, _: Epoch) -> Option<String> {
        self.has_jobs().then(|| "a background job".into())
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

/// A moment among the starts of processes, which nothing on Windows needs to tell apart.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub struct Epoch;

impl Epoch {
    /// The present.
    pub fn now() -> Self {
        Self
    }
}

/// Windows does not tell another process's command line or directory.
pub fn program(_: u32) -> Option<crate::Program> {
    None
}

/// Likewise.
pub fn programs_in(_: u32) -> Vec<crate::Program> {
    Vec::new()
}

/// This machine's name.
pub fn host_name() -> String {
    std::env::var("COMPUTERNAME").unwrap_or_default()
}

/// PowerShell 7 if it is installed, else Windows PowerShell.
pub fn login_shell() -> PathBuf {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let mut candidates = std::env::split_paths(&path).map(|directory| directory.join("pwsh.exe"));
    candidates.find(|shell| shell.is_file()).unwrap_or_else(|| "powershell.exe".into())
}

/// Windows has no signals; this names one that a recording from elsewhere mentions.
pub fn signal_name(signal: i32) -> String {
    format!("SIG{signal}")
}
