//! The ways in which a session comes to the shell under test.

use std::time::Duration;

use oriel_test_support::{ALL_ACCESS, Instance, Sshd, Value, json, require};

use crate::other_shells::{nushell, powershell};

#[derive(Clone, Copy, Debug)]
pub struct Route {
    pub shell: &'static str,
    way: Way,
}

#[derive(Clone, Copy, Debug)]
enum Way {
    Direct,
    /// This line, typed in bash, leads to the shell.
    Entered(&'static str),
    Ssh {
        round_trip_ms: u64,
    },
    Profile,
}

/// The routes of our own, or the one that `ORIEL_ENTER` gives: a line that leads to a Bourne shell.
pub fn indirect() -> Vec<Route> {
    if let Ok(line) = std::env::var("ORIEL_ENTER") {
        return vec![Route { shell: "dash", way: Way::Entered(line.leak()) }];
    }
    let routes = [
        ("dash", Way::Direct),
        ("busybox sh", Way::Entered("busybox sh")),
        ("bash", Way::Entered("bash")),
        ("zsh", Way::Entered("exec zsh")),
        ("fish", Way::Entered("fish")),
        ("bash", Way::Ssh { round_trip_ms: 0 }),
        ("zsh", Way::Ssh { round_trip_ms: 0 }),
        ("fish", Way::Ssh { round_trip_ms: 0 }),
        ("dash", Way::Ssh { round_trip_ms: 0 }),
        ("bash", Way::Ssh { round_trip_ms: 100 }),
        ("busybox sh", Way::Ssh { round_trip_ms: 100 }),
        ("zsh", Way::Ssh { round_trip_ms: 300 }),
        ("bash", Way::Profile),
        ("pwsh", Way::Direct),
        ("nu", Way::Direct),
        ("nu", Way::Ssh { round_trip_ms: 0 }),
    ];
    let is_installed = |route: &Route| require(route.shell.split(' ').next().unwrap());
    routes.into_iter().map(|(shell, way)| Route { shell, way }).filter(is_installed).collect()
}

impl Route {
    pub fn direct(shell: &'static str) -> Self {
        Self { shell, way: Way::Direct }
    }

    /// Whether the shell has a syntax of its own, so that it must run the commands as a script.
    pub fn needs_script(self) -> bool {
        matches!(self.shell, "pwsh" | "nu")
    }

    /// Starts a session with these arguments, and goes on to the shell under test. Gives the server
    /// that this needs, if any.
    pub fn follow(self, oriel: &Instance, mut arguments: Value) -> Option<Sshd> {
        let session = arguments["name"].clone();
        let run =
            |line: &str| oriel.call("run_command", json!({ "session": session, "command": line }));
        let go_home = format!("cd {}", oriel.home().display());
        if let Way::Profile = self.way {
            let sshd = Sshd::start(oriel)?;
            let profile = format!("[profiles.box]\n{}allow_agents = true", sshd.profile);
            oriel.write_settings(&format!("{ALL_ACCESS}{profile}"));
            arguments["profile"] = "box".into();
            let mut spawn = oriel.command();
            spawn.env("PATH", format!("{}/bin:/usr/bin:/bin", oriel.home().display()));
            spawn.args(["ctl", "spawn-session", "--args", &arguments.to_string()]);
            oriel_test_support::run(&mut spawn).success();
            run(&go_home);
            return Some(sshd);
        }
        arguments["command"] = match (self.way, self.shell) {
            (Way::Direct, "pwsh") => json!([powershell(oriel), "-nologo"]),
            (Way::Direct, "nu") => json!(["nu", "--no-config-file"]),
            (Way::Direct, shell) => json!([shell]),
            _ => json!(["bash"]),
        };
        oriel.call("spawn_session", arguments);
        match self.way {
            Way::Direct | Way::Profile => {}
            Way::Entered(line) => {
                run(line);
                run(&go_home);
            }
            Way::Ssh { round_trip_ms } => {
                let sshd = Sshd::start(oriel)?;
                let shell = match self.shell {
                    "nu" => nushell(),
                    shell => shell.to_owned(),
                };
                run(&format!("{} -t 'cd && exec {shell}'", sshd.login));
                sshd.set_round_trip(Duration::from_millis(round_trip_ms));
                return Some(sshd);
            }
        }
        None
    }
}
