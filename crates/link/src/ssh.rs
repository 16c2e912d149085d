//! The system's `ssh`, with the person's own configuration.
//!
//! `oriel connect` logs in once, in the person's terminal, where `ssh` can ask what it likes. That
//! login stays as a master connection, and all else goes through it. When it has gone, the host logs
//! in by itself, which never asks. The `ssh` of Windows has no master connections.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};

use oriel_protocol::{Home, MachineName};

/// The variable that names the socket of an SSH agent.
pub const AGENT_VARIABLE: &str = "SSH_AUTH_SOCK";
/// Where `--install` puts Oriel, below the remote home. It is looked for there first.
pub const INSTALL_PATH: &str = ".local/bin/oriel";
/// The exit code of [`Ssh::link_script`] if no Oriel that has links is found.
const MISSING: i32 = 127;
/// How long the master connection outlives its last user. The next host has started by then.
const MASTER_SECONDS: u32 = 120;

/// How to reach one machine.
#[derive(Clone, Debug)]
pub struct Ssh {
    arguments: Vec<String>,
    master: Option<PathBuf>,
    env: Vec<(OsString, OsString)>,
}

/// Whether the link's script has ended because the machine has no Oriel that it can run.
pub fn is_missing(status: ExitStatus) -> bool {
    status.code() == Some(MISSING)
}

impl Ssh {
    /// Reaches the machine `name` by `arguments`, which end with the destination. `env` is added to
    /// this process's.
    pub fn new(
        home: &Home,
        name: MachineName,
        arguments: Vec<String>,
        env: Vec<(OsString, OsString)>,
    ) -> Self {
        // A profile that has been changed must not get the connection that it had before.
        let master = home.ssh_socket(&format!("{name}\0{}", arguments.join("\0"))).ok();
        Self { arguments, master, env }
    }

    /// The arguments that it was made with.
    pub fn arguments(&self) -> &[String] {
        &self.arguments
    }

    /// The environment that it was made with.
    pub fn env(&self) -> &[(OsString, OsString)] {
        &self.env
    }

    /// The agent's socket in that environment.
    pub fn agent_socket(&self) -> Option<PathBuf> {
        self.env.iter().find(|(name, _)| name == AGENT_VARIABLE).map(|(_, path)| path.into())
    }

    /// Changes it.
    pub fn set_agent_socket(&mut self, socket: &OsStr) {
        self.env.retain(|(name, _)| name != AGENT_VARIABLE);
        self.env.push((AGENT_VARIABLE.into(), socket.into()));
    }

    /// The script that joins its input and output to the remote host. A command of `ssh` does not get
    /// a login's `PATH`, so the usual places are tried too.
    pub fn link_script() -> String {
        format!(
            "for oriel in \"$HOME/{INSTALL_PATH}\" oriel \"$HOME/.cargo/bin/oriel\" \
             /usr/local/bin/oriel /opt/homebrew/bin/oriel; do \
             \"$oriel\" host link --help >/dev/null 2>&1 && exec \"$oriel\" host link; \
             done; exit {MISSING}"
        )
    }

    /// Runs `script` there, and may ask the person on this terminal in order to log in.
    pub fn asking(&self, script: &str) -> Command {
        let mut command = Command::new("ssh");
        if self.master.is_some() {
            // A proxy command must outlive the terminal, as the master connection does.
            command = Command::new("sh");
            command.args(["-c", "trap '' HUP; exec ssh \"$@\"", "sh"]);
            let persist = format!("ControlPersist={MASTER_SECONDS}");
            command.args(["-o", "ControlMaster=auto", "-o", &persist]);
        }
        self.add_destination(&mut command);
        command.arg(for_any_shell(script));
        command
    }

    /// Runs `script` there, or fails if a login would need the person.
    pub fn never_asking(&self, script: &str) -> Command {
        let mut command = Command::new("ssh");
        command.args(["-o", "BatchMode=yes", "-o", "ControlMaster=no", "-o", "ConnectTimeout=10"]);
        self.add_destination(&mut command);
        // The host has no console, so Windows would open one. The flag is `CREATE_NO_WINDOW`.
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(&mut command, 0x0800_0000);
        // The `ssh` of a jump host is not given our options, but it reads this.
        command.env("SSH_ASKPASS_REQUIRE", "never").arg(for_any_shell(script));
        command
    }

    /// Ends the master connection, if there can be one.
    pub fn ending_master(&self) -> Option<Command> {
        self.master.as_ref()?;
        let mut command = Command::new("ssh");
        command
            .args(["-O", "exit"])
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        self.add_destination(&mut command);
        Some(command)
    }

    /// Of an option that is given twice, `ssh` takes the first, so ours stand before the profile's.
    fn add_destination(&self, command: &mut Command) {
        if let Some(master) = &self.master {
            command.arg("-S").arg(master.to_string_lossy().replace('%', "%%"));
        }
        command.args(["-T", "-o", "RemoteCommand=none"]).args(&self.arguments);
        command.envs(self.env.iter().map(|(name, value)| (name, value)));
    }
}

/// A line that fish, csh and every POSIX shell read as a call of `sh` with `script`.
fn for_any_shell(script: &str) -> String {
    assert!(!script.contains(['\'', '\\', '!', '\n']), "shells differ on these in quotes");
    format!("exec sh -c '{script}'")
}
