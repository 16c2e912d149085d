//! The agent's process, and ending it together with whatever it started.

use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::time::timeout;

use crate::Setup;
use crate::event::{EndReason, Ending};

/// How long an agent has to end after being asked. Whoever hangs up on us may follow with a kill
/// within a second, and the agent must be gone by then.
const TERMINATE_WITHIN: Duration = Duration::from_millis(300);

/// A running agent. Dropping it kills all of its processes.
pub struct Process {
    child: Child,
    tree: system::ProcessTree,
}

/// The agent's standard streams.
pub struct Pipes {
    pub stdin: ChildStdin,
    pub stdout: ChildStdout,
    pub stderr: ChildStderr,
}

impl Process {
    pub fn spawn(setup: &Setup) -> Result<(Self, Pipes), Ending> {
        let provider = &setup.provider;
        let program = provider
            .program()
            .ok_or_else(|| EndReason::NotInstalled.because(provider.not_installed_message()))?;
        let mut command = Command::new(&program);
        command.args(&provider.command[1..]).current_dir(&setup.cwd).kill_on_drop(true);
        // With these, Claude Code takes itself for a subprocess of another Claude Code.
        command
            .env_remove("CLAUDECODE")
            .env_remove("CLAUDE_CODE_CHILD_SESSION")
            .envs(&provider.env);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (mut child, tree) = system::ProcessTree::spawn(&mut command).map_err(|error| {
            EndReason::StartFailed.because(format!("cannot run {}: {error}", program.display()))
        })?;
        let piped = "all three streams are piped";
        let pipes = Pipes {
            stdin: child.stdin.take().expect(piped),
            stdout: child.stdout.take().expect(piped),
            stderr: child.stderr.take().expect(piped),
        };
        Ok((Self { child, tree }, pipes))
    }

    /// Completes when the agent's own process has ended.
    pub async fn exited(&mut self) {
        let _ = self.child.wait().await;
    }

    /// Gives the agent `grace` to end by itself, then ends it and everything it started. Returns
    /// its exit status if it ended by itself.
    pub async fn stop(mut self, grace: Duration) -> Option<ExitStatus> {
        let by_itself = timeout(grace, self.child.wait()).await.ok().and_then(Result::ok);
        self.tree.terminate();
        let _ = timeout(TERMINATE_WITHIN, self.child.wait()).await;
        drop(self.tree);
        let _ = timeout(TERMINATE_WITHIN, self.child.wait()).await;
        by_itself
    }
}

#[cfg(unix)]
mod system {
    use std::io;

    use rustix::process::{Pid, Signal, kill_process_group, setsid};
    use tokio::process::{Child, Command};

    /// The agent's process group. It has its own session too, so that no command it runs can
    /// read the person's keys or write to their terminal behind our back.
    pub struct ProcessTree(Pid);

    impl ProcessTree {
        pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
            let detach = || {
                setsid()?;
                #[cfg(target_os = "linux")]
                rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
                Ok(())
            };
            // SAFETY: the closure makes only system calls, which is allowed between fork and exec.
            let child = unsafe { command.pre_exec(detach) }.spawn()?;
            let leader = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
            Ok((child, Self(leader.ok_or(io::ErrorKind::NotFound)?)))
        }

        pub fn terminate(&self) {
            let _ = kill_process_group(self.0, Signal::TERM);
        }
    }

    impl Drop for ProcessTree {
        fn drop(&mut self) {
            let _ = kill_process_group(self.0, Signal::KILL);
        }
    }
}

#[cfg(windows)]
mod system {
    use std::io;
    use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
    use std::ptr::null;

    use tokio::process::{Child, Command};
    use windows_sys::Win32::System::JobObjects::{
        AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_BREAKAWAY_OK,
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
        JobObjectExtendedLimitInformation, SetInformationJobObject, TerminateJobObject,
    };
    use windows_sys::Win32::System::Threading::CREATE_NO_WINDOW;

    /// A job object whose processes die when its handle is closed, also by our own death. They
    /// get a hidden console instead of the person's.
    pub struct ProcessTree(OwnedHandle);

    impl ProcessTree {
        pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
            // SAFETY: both arguments may be null, and the result is null or a handle that we own.
            let job = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(null(), null())) };
            let job = OwnedHandle::try_from(job).map_err(|_| io::Error::last_os_error())?;
            let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
            // A host that the agent's `oriel mcp` starts must be able to outlive the agent.
            limits.BasicLimitInformation.LimitFlags =
                JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_BREAKAWAY_OK;
            let child = command.creation_flags(CREATE_NO_WINDOW).spawn()?;
            let process = child.raw_handle().ok_or(io::ErrorKind::NotFound)?;
            let class = JobObjectExtendedLimitInformation;
            let size = size_of_val(&limits) as u32;
            // SAFETY: both handles are open, and `limits` is the structure that `class` names.
            let joined = unsafe {
                SetInformationJobObject(
                    job.as_raw_handle(),
                    class,
                    (&raw const limits).cast(),
                    size,
                ) != 0
                    && AssignProcessToJobObject(job.as_raw_handle(), process) != 0
            };
            if joined { Ok((child, Self(job))) } else { Err(io::Error::last_os_error()) }
        }

        pub fn terminate(&self) {
            // SAFETY: the handle is open.
            unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
        }
    }
}
