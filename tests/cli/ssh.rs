//! SSH profiles, through the system's `ssh` to an `sshd` of the test's own on loopback.

use std::net::TcpListener;
use std::os::fd::OwnedFd;
use std::process::Stdio;

use oriel_test_support::{
    ALL_ACCESS, Instance, Running, Viewer, find_program, json, require, run, skip,
};

struct Remote {
    oriel: Instance,
    /// The lines of a profile that reach the server.
    profile: String,
}

impl Remote {
    fn start() -> Option<Self> {
        if !["sshd", "ssh", "ssh-keygen"].into_iter().all(require) {
            return None;
        }
        let oriel = Instance::new();
        let home = oriel.home().display();
        for key in ["host_key", "user_key"] {
            run(oriel.program("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "", "-f", key]))
                .success();
        }
        let config = oriel.write(
            "sshd_config",
            format!(
                "HostKey {home}/host_key\nAuthorizedKeysFile {home}/user_key.pub\nStrictModes no\nUsePAM no\n\
                 PasswordAuthentication no\nKbdInteractiveAuthentication no\nPermitUserRC no\nPrintLastLog no\n\
                 SetEnv HOME={home}\n"
            ),
        );
        // Run as root, sshd wants the empty directory that its service would have made.
        _ = std::fs::create_dir("/run/sshd");
        // The test listens and hands over each connection, so there is no race for a port.
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let mut sshd = oriel.program(find_program("sshd").unwrap());
        sshd.args(["-i", "-e", "-f"]).arg(config);
        sshd.stderr(std::fs::File::create(oriel.home().join("sshd.log")).unwrap());
        std::thread::spawn(move || {
            let mut servers = Vec::new();
            for connection in listener.incoming().flatten().map(OwnedFd::from) {
                servers.push(Running::start(
                    sshd.stdin(connection.try_clone().unwrap()).stdout(connection),
                ));
                sshd.stdin(Stdio::null()).stdout(Stdio::null());
            }
        });
        let host_key = std::fs::read_to_string(oriel.home().join("host_key.pub")).unwrap();
        oriel.write("known_hosts", format!("[127.0.0.1]:{port} {host_key}"));
        // `ssh` finds its settings through the password database, not HOME, so it must be told to read none.
        let ssh = oriel.write_script(
            "bin/ssh",
            &format!("exec {} -F none \"$@\"", find_program("ssh").unwrap().display()),
        );
        let profile = format!(
            "ssh = '127.0.0.1'\nport = {port}\nidentity_file = '{home}/user_key'\n\
             ssh_options = ['UserKnownHostsFile={home}/known_hosts', 'IdentitiesOnly=yes', 'BatchMode=yes']\n"
        );
        let login = format!(
            "-tt -p {port} -i user_key -o UserKnownHostsFile=known_hosts -o BatchMode=yes 127.0.0.1 true"
        );
        if run(oriel.program(ssh).args(login.split(' '))).code != 0 {
            let log = std::fs::read_to_string(oriel.home().join("sshd.log")).unwrap();
            skip(&format!("plain ssh cannot get a terminal as this user: {log}"));
            return None;
        }
        Some(Self { oriel, profile })
    }

    fn configure(&self, rest: &str) {
        self.oriel.write_settings(&format!("{ALL_ACCESS}[profiles.box]\n{}{rest}", self.profile));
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
fn a_remote_shell_gives_a_true_exit_code_or_says_that_it_cannot() {
    let Some(remote) = Remote::start() else { return };
    remote.configure("allow_agents = true\nenv.PS1 = 'far> '\ncommand = 'sh'");
    remote.spawn().success();
    remote.oriel.wait_for_text("box", "far>");
    match remote.oriel.try_call("run_command", json!({ "session": "box", "command": "(exit 3)" })) {
        Ok(result) => {
            assert_eq!((&result["outcome"], &result["exit_code"]), (&json!("finished"), &json!(3)))
        }
        Err(refusal) => assert!(refusal.starts_with("unsupported: "), "{refusal}"),
    }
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
    for withdrawn in [format!("{ALL_ACCESS}[profiles.box]\n{}", remote.profile), ALL_ACCESS.into()]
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
