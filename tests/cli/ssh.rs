//! SSH profiles, through the system's `ssh` to an `sshd` of the test's own on loopback.

use oriel_test_support::{ALL_ACCESS, Instance, Sshd, Viewer, json, run};

struct Remote {
    oriel: Instance,
    sshd: Sshd,
}

impl Remote {
    fn start() -> Option<Self> {
        let oriel = Instance::new();
        let sshd = Sshd::start(&oriel)?;
        Some(Self { oriel, sshd })
    }

    fn configure(&self, rest: &str) {
        self.oriel
            .write_settings(&format!("{ALL_ACCESS}[profiles.box]\n{}{rest}", self.sshd.profile));
    }

    fn path(&self) -> String {
        format!("{}/bin:/usr/bin:/bin", self.oriel.home().display())
    }

    fn spawn(&self) -> oriel_test_support::Output {
        run(self.oriel.command().env("PATH", self.path()).args([
            "ctl",
            "spawn-session",
            "--profile",
            "box",
            "--name",
            "box",
        ]))
    }
}

#[test]
fn an_allowed_profile_runs_remotely_with_its_directory_environment_size_and_exit_code() {
    let Some(remote) = Remote::start() else { return };
    let script = r#"echo "$PWD $GREETING ${SSH_TTY:+remote} $(stty size)"; read line; exit $line"#;
    remote.configure(&format!("allow_agents = true\ncwd = '/usr'\nenv.GREETING = \"it's $me\"\ncommand = ['sh', '-c', '{script}']"));
    remote.spawn().success();
    remote.oriel.wait_for_text("box", "/usr it's $me remote 40 120");
    remote.oriel.call("send_input", json!({ "session": "box", "text": "7", "submit": true }));
    assert_eq!(remote.oriel.wait_for_status("box", "exited")["exit_code"], 7);
}

#[test]
fn the_shell_that_a_profile_names_gives_a_true_exit_code() {
    let Some(remote) = Remote::start() else { return };
    remote.configure("allow_agents = true\nenv.PS1 = 'far> '\ncommand = 'sh'");
    remote.spawn().success();
    remote.oriel.wait_for_text("box", "far>");
    let result =
        remote.oriel.call("run_command", json!({ "session": "box", "command": "(exit 3)" }));
    assert_eq!((&result["outcome"], &result["exit_code"]), (&json!("finished"), &json!(3)));
}

#[test]
fn without_the_allowance_agents_can_neither_spawn_nor_act_and_it_can_be_withdrawn() {
    let Some(remote) = Remote::start() else { return };
    let (oriel, command) = (&remote.oriel, "command = ['sh', '-c', 'echo connected; exec cat']\n");
    remote.configure(command);
    remote.spawn().assert_fails(1, "profile_not_allowed: ");
    assert_eq!(oriel.journal()[0]["outcome"], "profile_not_allowed");

    remote.configure(&format!("{command}allow_agents = true"));
    remote.spawn().success();
    oriel.wait_for_text("box", "connected");
    let typing = json!({ "session": "box", "text": "x" });
    oriel.call("send_input", typing.clone());
    for withdrawn in
        [format!("{ALL_ACCESS}[profiles.box]\n{}", remote.sshd.profile), ALL_ACCESS.into()]
    {
        oriel.write_settings(&withdrawn);
        oriel.refused("send_input", typing.clone(), "profile_not_allowed");
    }
    assert!(oriel.screen("box").contains("connected"), "reading needs no allowance");
}

#[test]
fn a_command_that_runs_ssh_is_held_to_the_same_rule_in_the_persons_pane_too() {
    let oriel = Instance::open_with("profiles.wrapped.command = ['sh', '-c', 'ssh -V; exec cat']");
    oriel.refused("spawn_session", json!({ "profile": "wrapped" }), "profile_not_allowed");
    let mut person = Viewer::connect(&oriel);
    let launch =
        oriel_protocol::viewer::Launch { profile: Some("wrapped".into()), ..Viewer::launch(&[]) };
    let session = person.spawn(launch, None);
    oriel.refused("send_input", json!({ "session": session, "text": "x" }), "profile_not_allowed");
}
