//! Two instances, of which one reaches the other through a real `sshd`.

use std::ffi::OsString;
use std::process::Command;

use serde_json::{Value, json};

use crate::{ALL_ACCESS, Instance, Sshd, binary, run, wait_until};

/// A `local` instance whose profile `box` leads to `remote`. Both allow agents everything.
pub struct TwoMachines {
    /// Where the person sits. It is dropped first, so that it starts no remote host again.
    pub local: Instance,
    /// The server, and the network to it.
    pub sshd: Sshd,
    /// The other machine.
    pub remote: Instance,
}

impl TwoMachines {
    /// Two with no Oriel on the remote one yet, or `None` if the test is skipped.
    pub fn bare() -> Option<Self> {
        let remote = Instance::open();
        let sshd = Sshd::start(&remote)?;
        let config = remote.home().join("sshd_config");
        let lines = std::fs::read_to_string(&config).unwrap();
        let variable = format!("SetEnv ORIEL_HOME={} ", remote.oriel_home().display());
        std::fs::write(config, lines.replace("SetEnv ", &variable)).unwrap();
        let machines = Self { local: Instance::new(), sshd, remote };
        machines.set_settings("allow_agents = true", ALL_ACCESS);
        Some(machines)
    }

    /// Two with this build on both, and not yet connected.
    pub fn apart() -> Option<Self> {
        let machines = Self::bare()?;
        let directory = machines.remote.home().join(".local/bin");
        std::fs::create_dir_all(&directory).unwrap();
        std::os::unix::fs::symlink(binary(), directory.join("oriel")).unwrap();
        Some(machines)
    }

    /// Two that are connected.
    pub fn connected() -> Option<Self> {
        let machines = Self::apart()?;
        machines.connect();
        Some(machines)
    }

    /// Writes the local settings: more lines of the profile, and what follows it.
    pub fn set_settings(&self, profile: &str, rest: &str) {
        self.local
            .write_settings(&format!("[profiles.box]\n{}{profile}\n{rest}", self.sshd.profile));
    }

    /// A `PATH` on which `ssh` reads nobody's own configuration.
    pub fn path(&self) -> OsString {
        let mut path = self.remote.home().join("bin").into_os_string();
        path.push(":");
        path.push(std::env::var_os("PATH").unwrap_or_default());
        path
    }

    /// The local `oriel`, with that `PATH`.
    pub fn oriel(&self, arguments: &[&str]) -> Command {
        let mut command = self.local.command();
        command.env("PATH", self.path()).args(arguments);
        command
    }

    /// Runs `oriel connect box`, which must succeed.
    #[track_caller]
    pub fn connect(&self) {
        run(&mut self.oriel(&["connect", "box"])).success();
    }

    /// What `oriel connect --list` says of the machine.
    #[track_caller]
    pub fn link(&self) -> Value {
        self.local.run(&["connect", "--list", "--json"]).json()[0].clone()
    }

    /// Waits until the link is up.
    #[track_caller]
    pub fn wait_for_link(&self) {
        wait_until("the link is up", || self.link()["version"].is_string());
    }

    /// Spawns a session there for a local agent, of the shell if `command` is empty, and gives its id.
    #[track_caller]
    pub fn spawn(&self, command: &[&str]) -> String {
        let arguments = json!({ "machine": "box", "command": command });
        self.local.call("spawn_session", arguments)["session"].as_str().unwrap().into()
    }
}
