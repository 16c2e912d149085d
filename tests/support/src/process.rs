//! Running programs so that none hangs a test or outlives it.

use std::io::{Read, Write};
use std::ops::{Deref, DerefMut};
use std::process::{Child, Command, Stdio};
use std::thread;

use serde_json::Value;

use crate::wait::poll;

/// What a program left when it ended.
#[derive(Clone, Debug)]
pub struct Output {
    /// Its exit code; -1 if a signal ended it.
    pub code: i32,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

impl Output {
    /// The standard output of a program that must have succeeded.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.code, 0, "{self:#?}");
        self.stdout
    }

    /// The same, as JSON.
    #[track_caller]
    pub fn json(self) -> Value {
        let text = self.success();
        let Ok(value) = serde_json::from_str(&text) else { panic!("not JSON: {text}") };
        value
    }

    /// Asserts that it ended with `code` and that its standard error holds `message`.
    #[track_caller]
    pub fn assert_fails(&self, code: i32, message: &str) {
        assert!(
            self.code == code && self.stderr.contains(message),
            "expected {code} and {message:?}: {self:#?}"
        );
    }
}

/// Runs a command to its end, with no input.
#[track_caller]
pub fn run(command: &mut Command) -> Output {
    run_with_input(command, b"")
}

/// Runs a command to its end, with `input` on a pipe.
#[track_caller]
pub fn run_with_input(command: &mut Command, input: &[u8]) -> Output {
    let mut child =
        Running::start(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()));
    let mut stdin = child.stdin.take().unwrap();
    let input = input.to_vec();
    thread::spawn(move || stdin.write_all(&input));
    let stdout = collect(child.stdout.take().unwrap());
    let stderr = collect(child.stderr.take().unwrap());
    let status =
        poll(|| child.try_wait().unwrap().filter(|_| stdout.is_finished() && stderr.is_finished()));
    let Some(status) = status else { panic!("{command:?} did not end, or left its output open") };
    Output {
        code: status.code().unwrap_or(-1),
        stdout: stdout.join().unwrap(),
        stderr: stderr.join().unwrap(),
    }
}

fn collect(mut pipe: impl Read + Send + 'static) -> thread::JoinHandle<String> {
    thread::spawn(move || {
        let mut bytes = Vec::new();
        _ = pipe.read_to_end(&mut bytes);
        String::from_utf8_lossy(&bytes).into_owned()
    })
}

/// A child that is killed when this is dropped.
pub struct Running(Child);

impl Running {
    /// Starts a command.
    #[track_caller]
    pub fn start(command: &mut Command) -> Self {
        match command.spawn() {
            Ok(child) => Self(child),
            Err(error) => panic!("cannot start {command:?}: {error}"),
        }
    }

    /// Waits for it to end by itself, and gives its exit code; -1 if a signal ended it.
    #[track_caller]
    pub fn finish(&mut self) -> i32 {
        crate::wait_for("a child to end", || self.0.try_wait().unwrap()).code().unwrap_or(-1)
    }
}

impl Deref for Running {
    type Target = Child;

    fn deref(&self) -> &Child {
        &self.0
    }
}

impl DerefMut for Running {
    fn deref_mut(&mut self) -> &mut Child {
        &mut self.0
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// Sends a signal, such as `"KILL"` or `"STOP"`, to a process that the test started. Unix only.
pub fn signal(pid: u32, name: &str) {
    run(Command::new("sh").args(["-c", &format!("kill -s {name} {pid}")]));
}

/// Stops a process that the test started, and waits until none of its threads runs. Unix only.
pub fn suspend(pid: u32) {
    let runs = |thread: std::fs::DirEntry| {
        let status = std::fs::read_to_string(thread.path().join("status"));
        status.is_ok_and(|status| !status.contains("State:\tT"))
    };
    crate::wait_until("a process to stop", || {
        // A host continues its keeper whenever it has something to tell it.
        signal(pid, "STOP");
        !std::fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten().any(runs)
    });
}

/// Whether a process exists and has not ended. Unix only.
pub fn is_alive(pid: u32) -> bool {
    if cfg!(target_os = "linux") {
        // Until its last thread has gone, a zombie still holds its descriptors.
        let status = std::fs::read_to_string(format!("/proc/{pid}/status"));
        return status.is_ok_and(|status| {
            !(status.contains("State:\tZ") && status.contains("Threads:\t1\n"))
        });
    }
    let state = run(Command::new("ps").args(["-o", "state=", "-p", &pid.to_string()]));
    state.code == 0 && !state.stdout.starts_with('Z')
}
