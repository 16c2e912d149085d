//! The ways in which a session comes to the shell under test.

use std::time::Duration;

use oriel_test_support::{Instance, Sshd, json, require};

#[derive(Clone, Copy, Debug)]
pub struct Route {
    pub shell: &'static str,
    way: Way,
}

#[derive(Clone, Copy, Debug)]
enum Way {
    Direct,
    Nested,
    Replacing,
    Ssh { round_trip_ms: u64 },
}

pub fn indirect() -> Vec<Route> {
    let routes = [
        ("dash", Way::Direct),
        ("busybox sh", Way::Nested),
        ("bash", Way::Nested),
        ("zsh", Way::Replacing),
        ("fish", Way::Nested),
        ("bash", Way::Ssh { round_trip_ms: 0 }),
        ("zsh", Way::Ssh { round_trip_ms: 0 }),
        ("fish", Way::Ssh { round_trip_ms: 0 }),
        ("dash", Way::Ssh { round_trip_ms: 0 }),
        ("bash", Way::Ssh { round_trip_ms: 100 }),
        ("busybox sh", Way::Ssh { round_trip_ms: 100 }),
    ];
    let is_installed = |route: &Route| require(route.shell.split(' ').next().unwrap());
    routes.into_iter().map(|(shell, way)| Route { shell, way }).filter(is_installed).collect()
}

impl Route {
    pub fn direct(shell: &'static str) -> Self {
        Self { shell, way: Way::Direct }
    }

    /// The program that the session starts with.
    pub fn first_shell(self) -> &'static str {
        if matches!(self.way, Way::Direct) { self.shell } else { "bash" }
    }

    /// Goes on to the shell under test. Gives the server that this needs, if any.
    pub fn follow(self, oriel: &Instance, session: &str) -> Option<Sshd> {
        let run =
            |line: &str| oriel.call("run_command", json!({ "session": session, "command": line }));
        match self.way {
            Way::Direct => {}
            Way::Nested => _ = run(self.shell),
            Way::Replacing => _ = run(&format!("exec {}", self.shell)),
            Way::Ssh { round_trip_ms } => {
                let sshd = Sshd::start(oriel)?;
                run(&format!("{} -t 'cd && exec {}'", sshd.login, self.shell));
                sshd.set_round_trip(Duration::from_millis(round_trip_ms));
                return Some(sshd);
            }
        }
        None
    }
}
