//! The programs that hold sessions with no window: Oriel's host, tmux and zellij.

use std::process::Command;

use oriel_test_support::{Instance, McpClient, Running};
use serde_json::{Value, json};

use super::process::{on_discarding_pty, quietly};

/// A host of its own, and an MCP client of it.
pub struct Oriel {
    pub mcp: McpClient,
    pub instance: Instance,
}

impl Oriel {
    pub fn new(settings: &str) -> Self {
        let instance = Instance::open_with(&format!("max_agent_sessions = 1000\n{settings}"));
        Self { mcp: instance.mcp_json(), instance }
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.mcp.call(tool, arguments).json
    }

    /// Starts a 120x40 session, of the shell if `argv` is empty.
    pub fn spawn(&mut self, argv: &[String]) -> Value {
        let arguments = if argv.is_empty() { json!({}) } else { json!({ "command": argv }) };
        self.call("spawn_session", arguments)["session"].take()
    }

    pub fn pid(&self) -> u32 {
        self.instance.host_pid().expect("a running host")
    }
}

/// A tmux server of its own, with as much history as Oriel has by default.
pub struct Tmux {
    instance: Instance,
}

impl Tmux {
    pub fn new() -> Self {
        let instance = Instance::new();
        instance.write(".tmux.conf", "set -g history-limit 100000\n");
        Self { instance }
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.instance.program("tmux");
        command.arg("-S").arg(self.instance.home().join("tmux.sock"));
        command.arg("-f").arg(self.instance.home().join(".tmux.conf")).args(arguments);
        command
    }

    pub fn run(&self, arguments: &[&str]) {
        quietly(&mut self.command(arguments));
    }

    /// Starts a 120x40 session, of the shell if `argv` is empty.
    pub fn spawn(&self, argv: &[String]) {
        quietly(self.command(&["new-session", "-d", "-x120", "-y40"]).args(argv));
    }

    pub fn pid(&self) -> u32 {
        let output = self.command(&["display-message", "-p", "#{pid}"]).output().unwrap();
        String::from_utf8_lossy(&output.stdout).trim().parse().expect("a running server")
    }
}

impl Drop for Tmux {
    fn drop(&mut self) {
        let _ = self.command(&["kill-server"]).output();
    }
}

/// A zellij with one pane and no chrome. Zellij takes the size of its panes from a client, so one
/// is attached.
pub struct Zellij {
    instance: Instance,
    _client: Running,
}

impl Zellij {
    fn command(instance: &Instance) -> Command {
        let mut command = instance.program("zellij");
        command.env("ZELLIJ_SOCKET_DIR", instance.home()).env("TMPDIR", instance.home());
        command
    }

    pub fn new(argv: &[String]) -> Self {
        let instance = Instance::new();
        let words: Vec<_> = argv.iter().map(|word| format!("{word:?}")).collect();
        let pane = format!(
            "pane borderless=true command={} {{ args {}; }}",
            words[0],
            words[1..].join(" ")
        );
        instance.write(".config/zellij/layouts/default.kdl", format!("layout {{\n{pane}\n}}\n"));
        let settings =
            "show_startup_tips false\nshow_release_notes false\nsession_serialization false\n";
        instance.write(".config/zellij/config.kdl", settings);
        Self { _client: on_discarding_pty(&mut Self::command(&instance)), instance }
    }
}

impl Drop for Zellij {
    fn drop(&mut self) {
        let _ = Self::command(&self.instance).args(["kill-all-sessions", "--yes"]).output();
    }
}
