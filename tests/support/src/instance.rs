//! One Oriel, kept apart from the user's and from every other test's.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use serde_json::{Value, json};

use crate::wait::poll;
use crate::{McpClient, Output, Running, find_program, run, run_with_input, signal};

/// The settings that allow agents everything.
pub const ALL_ACCESS: &str = "[access]\nobserve = 'all'\nact = 'all'\nexport = 'on'\n";

/// The `oriel` that Cargo built for this test.
pub fn binary() -> PathBuf {
    env::var_os("CARGO_BIN_EXE_oriel").map(PathBuf::from).unwrap_or_else(|| {
        let test = env::current_exe().unwrap();
        test.ancestors().nth(2).unwrap().join(format!("oriel{}", env::consts::EXE_SUFFIX))
    })
}

/// A throw-away `HOME` and `ORIEL_HOME`. Dropping it stops its host and removes both.
pub struct Instance {
    home: PathBuf,
    oriel_home: PathBuf,
    _directory: tempfile::TempDir,
}

impl Default for Instance {
    fn default() -> Self {
        Self::new()
    }
}

impl Instance {
    /// An instance with no settings, so that access is off.
    pub fn new() -> Self {
        let directory = tempfile::Builder::new().prefix("oriel-").tempdir().unwrap();
        // Resolved, so that it equals what the kernel reports as a process's directory.
        let root = if cfg!(unix) {
            directory.path().canonicalize().unwrap()
        } else {
            directory.path().into()
        };
        let home = root.join("home");
        let oriel_home = root.join("oriel");
        fs::create_dir(&home).unwrap();
        fs::create_dir(&oriel_home).unwrap();
        Self { home, oriel_home, _directory: directory }
    }

    /// An instance that allows agents everything.
    pub fn open() -> Self {
        Self::open_with("")
    }

    /// An instance with these settings, followed by [`ALL_ACCESS`].
    pub fn open_with(settings: &str) -> Self {
        Self::with_settings(&format!("{settings}\n{ALL_ACCESS}"))
    }

    /// An instance with just these settings.
    pub fn with_settings(settings: &str) -> Self {
        let instance = Self::new();
        instance.write_settings(settings);
        instance
    }

    /// Its `HOME`, which is also where its commands start.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// Its `ORIEL_HOME`.
    pub fn oriel_home(&self) -> &Path {
        &self.oriel_home
    }

    /// The directory of its sockets, journal, log and exports.
    pub fn state(&self) -> PathBuf {
        self.oriel_home.join("state")
    }

    /// Its settings file.
    pub fn settings(&self) -> PathBuf {
        self.oriel_home.join("config.toml")
    }

    /// Replaces its settings in one step.
    pub fn write_settings(&self, text: &str) {
        let temporary = self.oriel_home.join("temporary.toml");
        fs::write(&temporary, text).unwrap();
        fs::rename(temporary, self.settings()).unwrap();
    }

    /// Writes a file below its `HOME`, and gives the path.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.home.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// Writes an executable shell script below its `HOME`, and gives the path.
    pub fn write_script(&self, name: &str, body: &str) -> PathBuf {
        let path = self.write(name, "");
        // Through a child: while this process has the file open for writing, a test that forks on
        // another thread would keep it from being executed.
        let mut writer = self.program("sh");
        writer.args(["-c", r#"cat >"$0" && chmod +x "$0""#]).arg(&path);
        run_with_input(&mut writer, format!("#!/bin/sh\n{body}\n").as_bytes()).success();
        path
    }

    /// Any program, with only this instance's environment: `HOME`, `ORIEL_HOME`, `PATH`, `LANG`,
    /// `TERM`, bash as `SHELL`, and the address of a session bus of its own.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        let kept = ["PATH", "SystemRoot", "PATHEXT", "LLVM_PROFILE_FILE"];
        command.env_clear().envs(kept.iter().filter_map(|name| Some((name, env::var_os(name)?))));
        command.env("HOME", &self.home).env("ORIEL_HOME", &self.oriel_home).current_dir(&self.home);
        command.env("LANG", "C.UTF-8").env("TERM", "xterm-256color");
        command.env("DBUS_SESSION_BUS_ADDRESS", self.session_bus_address());
        if cfg!(unix)
            && let Some(bash) = find_program("bash")
        {
            command.env("SHELL", bash);
        }
        command
    }

    /// Where this instance's programs look for a session bus, so that they never reach that of the
    /// person who runs the tests. Nothing listens there unless the test starts a bus.
    pub fn session_bus_address(&self) -> String {
        format!("unix:path={}", self.home.join("bus").display())
    }

    /// `oriel`, in this instance's environment.
    pub fn command(&self) -> Command {
        self.program(binary())
    }

    /// Runs `oriel` with these arguments.
    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> Output {
        run(self.command().args(arguments))
    }

    /// Runs `oriel ctl --json` with these words, which must succeed.
    #[track_caller]
    pub fn ctl(&self, words: &[&str]) -> Value {
        run(self.command().args(["ctl", "--json"]).args(words)).json()
    }

    #[track_caller]
    fn invoke(&self, tool: &str, arguments: &Value, flags: &[&str]) -> Output {
        let mut command = self.command();
        run_with_input(
            command.args(["ctl", tool, "--args", "-"]).args(flags),
            arguments.to_string().as_bytes(),
        )
    }

    /// Calls a tool through `oriel ctl`, and gives its JSON result or its refusal (`code: message`).
    #[track_caller]
    pub fn try_call(&self, tool: &str, arguments: Value) -> Result<Value, String> {
        let output = self.invoke(tool, &arguments, &["--json"]);
        if output.code == 0 { Ok(output.json()) } else { Err(output.stderr.trim_end().into()) }
    }

    /// Calls a tool that must succeed, and gives its JSON result.
    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Value) -> Value {
        self.invoke(tool, &arguments, &["--json"]).json()
    }

    /// Calls a tool that must succeed, and gives the text that a model would read.
    #[track_caller]
    pub fn text(&self, tool: &str, arguments: Value) -> String {
        self.invoke(tool, &arguments, &[]).success()
    }

    /// Calls a tool that must be refused with `code`, and gives the refusal.
    #[track_caller]
    pub fn refused(&self, tool: &str, arguments: Value, code: &str) -> String {
        match self.try_call(tool, arguments) {
            Err(refusal) if refusal.starts_with(&format!("{code}: ")) => refusal,
            other => panic!("{tool} should have been refused with {code}: {other:?}"),
        }
    }

    /// Spawns a session, of the shell if `command` is empty, and gives its id.
    #[track_caller]
    pub fn spawn(&self, command: &[&str]) -> String {
        let arguments = if command.is_empty() { json!({}) } else { json!({ "command": command }) };
        self.call("spawn_session", arguments)["session"].as_str().unwrap().into()
    }

    /// A session's screen, one line per row, without the blank rows at the end.
    #[track_caller]
    pub fn screen(&self, session: &str) -> String {
        let screen = self.call("read_screen", json!({ "session": session }));
        let lines: Vec<_> =
            screen["lines"].as_array().unwrap().iter().map(|line| line.as_str().unwrap()).collect();
        lines.join("\n").trim_end().into()
    }

    /// Waits until a session's screen holds `text`, and gives the screen.
    #[track_caller]
    pub fn wait_for_text(&self, session: &str, text: &str) -> String {
        let found = poll(|| Some(self.screen(session)).filter(|screen| screen.contains(text)));
        let Some(screen) = found else {
            panic!("{text:?} never appeared on:\n{}", self.screen(session))
        };
        screen
    }

    /// Waits until a session has this status, and gives the `get_session_status` result.
    #[track_caller]
    pub fn wait_for_status(&self, session: &str, status: &str) -> Value {
        let report = || self.call("get_session_status", json!({ "session": session }));
        let found = poll(|| Some(report()).filter(|report| report["status"] == status));
        let Some(report) = found else {
            panic!("never {status}, but {}:\n{}", report(), self.screen(session))
        };
        report
    }

    /// The journal's entries, oldest first.
    #[track_caller]
    pub fn journal(&self) -> Vec<Value> {
        self.run(&["journal", "--json"])
            .success()
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// The process id of its host, if one runs.
    pub fn host_pid(&self) -> Option<u32> {
        let status: Value =
            serde_json::from_str(&self.run(&["host", "status", "--json"]).stdout).ok()?;
        status["pid"].as_u64().map(|pid| pid as u32)
    }

    /// A client of `oriel mcp`, whose results are text for a model.
    pub fn mcp(&self) -> McpClient {
        McpClient::connect(self.command().arg("mcp"))
    }

    /// A client of `oriel mcp --json`.
    pub fn mcp_json(&self) -> McpClient {
        McpClient::connect(self.command().args(["mcp", "--json"]))
    }

    /// What its host has written to its log.
    pub fn host_log(&self) -> String {
        fs::read_to_string(self.state().join("host.log")).unwrap_or_default()
    }

    /// On Linux, the host of this instance even if it no longer answers.
    fn stuck_host(&self) -> Option<u32> {
        let lock = self.state().join("host.lock");
        let holds_lock = |process: &fs::DirEntry| {
            let mut files = fs::read_dir(process.path().join("fd")).into_iter().flatten().flatten();
            files.any(|file| fs::read_link(file.path()).is_ok_and(|path| path == lock))
        };
        let pid = fs::read_dir("/proc")
            .ok()?
            .flatten()
            .find(holds_lock)?
            .file_name()
            .to_str()?
            .parse()
            .ok()?;
        Some(pid).filter(|&pid| pid != std::process::id())
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        if !self.state().exists() {
            return;
        }
        if std::thread::panicking() && !self.host_log().is_empty() {
            eprintln!("The host's log:\n{}", self.host_log());
        }
        let mut stop = Running::start(
            self.command().args(["host", "stop"]).stdout(Stdio::null()).stderr(Stdio::null()),
        );
        let stopped =
            poll(|| stop.try_wait().ok().flatten()).is_some_and(|status| status.success());
        if !stopped && let Some(pid) = self.stuck_host() {
            signal(pid, "KILL");
        }
    }
}
