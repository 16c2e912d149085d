//! `oriel connect`: logging in, installing, and staying linked.

use std::os::unix::fs::PermissionsExt;

use oriel_test_support::{
    ALL_ACCESS, Running, TwoMachines, Viewer, binary, find_program, json, require, run,
    run_with_input, wait_until,
};

#[test]
fn it_installs_only_after_asking_and_only_what_runs_there_even_through_fish() {
    let Some(machines) = TwoMachines::bare().filter(|_| require("fish")) else { return };
    let config = machines.remote.home().join("sshd_config");
    let fish = find_program("fish").unwrap().display().to_string();
    let lines = std::fs::read_to_string(&config).unwrap();
    let through_fish =
        format!("ForceCommand SHELL={fish} exec {fish} -c \"$SSH_ORIGINAL_COMMAND\"\n");
    std::fs::write(config, lines + &through_fish).unwrap();
    let installed = machines.remote.home().join(".local/bin/oriel");
    let install = |file: &std::path::Path, answer: &str| {
        let mut command = machines.oriel(&["connect", "box", "--install", "--binary"]);
        run_with_input(command.arg(file), answer.as_bytes())
    };
    // The real program is too large to be copied quickly.
    let launcher =
        machines.local.write("oriel", format!("#!/bin/sh\nexec {} \"$@\"\n", binary().display()));

    run(&mut machines.oriel(&["connect", "box"])).assert_fails(1, "`oriel connect box --install`");
    install(&launcher, "n\n").assert_fails(1, "nothing was installed");
    install(&machines.local.write("other", "#!/bin/sh\nexit 2\n"), "y\n")
        .assert_fails(1, "does not run on box");
    assert_eq!(installed.parent().unwrap().read_dir().unwrap().count(), 0);
    assert!(install(&launcher, "y\n").success().starts_with("box: connected"));
    assert_eq!(installed.metadata().unwrap().permissions().mode() & 0o777, 0o755);

    let session = machines.spawn(&[]);
    let ran = machines
        .local
        .call("run_command", json!({ "session": session, "command": "status fish-path" }));
    assert!(ran["output"].as_str().unwrap().ends_with("fish"), "{ran}");
}

#[test]
fn it_names_the_build_to_fetch_for_another_processor() {
    let Some(machines) = TwoMachines::bare() else { return };
    let fake = machines.remote.write_script("fake/uname", "echo Linux riscv64");
    let config = machines.remote.home().join("sshd_config");
    let path = format!("SetEnv PATH={}:/usr/bin:/bin ", fake.parent().unwrap().display());
    std::fs::write(&config, std::fs::read_to_string(&config).unwrap().replace("SetEnv ", &path))
        .unwrap();
    let refused = run(&mut machines.oriel(&["connect", "box", "--install", "--yes"]));
    refused.assert_fails(
        1,
        &format!("oriel-headless-{}-riscv64-unknown-linux-gnu.tar.gz", env!("CARGO_PKG_VERSION")),
    );
}

#[test]
fn a_passphrase_is_asked_once_and_a_reconnection_never_asks() {
    let Some(machines) = TwoMachines::apart() else { return };
    let TwoMachines { local, sshd, remote } = &machines;
    run(remote
        .program("ssh-keygen")
        .args(["-q", "-p", "-a", "1", "-N", "sesame", "-f", "user_key"]))
    .success();
    // The connection goes through a proxy command, which must outlive the tab that has started it.
    let settings = std::fs::read_to_string(local.settings()).unwrap();
    let relay = remote.write("relay.py", include_str!("relay.py"));
    let proxy = format!("ProxyCommand=python3 {} %h %p", relay.display());
    local.write_settings(&settings.replace("BatchMode=yes", &proxy));
    let mut viewer = Viewer::connect(local);
    let path = format!("PATH={}", machines.path().display());
    let oriel = binary().display().to_string();
    let tab = viewer.spawn(Viewer::launch(&["env", &path, &oriel, "connect", "box"]), None);
    viewer.view(tab);
    viewer.wait_for_text(tab, "Enter passphrase");
    viewer.type_text(tab, "sesame\r");
    assert_eq!(local.wait_for_status(&tab.to_string(), "exited")["exit_code"], 0);
    local.call("close_session", json!({ "session": tab, "force": true }));
    let session = machines.spawn(&[]);

    local.run(&["host", "restart"]).success();
    machines.wait_for_link();
    remote.run(&["host", "restart"]).success();
    local.call("wait_for", json!({ "session": session, "status": ["idle"] }));
    assert_eq!(sshd.connection_count(), 2, "the server's own check, and one login");

    sshd.disconnect();
    wait_until("it needs the person", || {
        machines.link()["down"].as_str().is_some_and(|why| why.contains("run `oriel connect box`"))
    });
    let refusal =
        local.refused("read_screen", json!({ "session": session }), "machine_unavailable");
    assert!(refusal.contains("Only the person"), "{refusal}");
}

#[test]
fn a_forwarded_agent_keeps_working_in_a_shell_that_outlives_its_login() {
    let Some(machines) = TwoMachines::apart().filter(|_| require("ssh-agent")) else { return };
    let TwoMachines { local, sshd, remote } = &machines;
    let profile = sshd.profile.replace("ssh_options = [", "ssh_options = ['ForwardAgent=yes', ");
    local.write_settings(&format!("[profiles.box]\n{profile}allow_agents = true\n{ALL_ACCESS}"));
    let socket = local.home().join("agent");
    let mut agent = local.program("ssh-agent");
    let _agent =
        Running::start(agent.arg("-D").arg("-a").arg(&socket).stdout(std::process::Stdio::null()));
    wait_until("the agent listens", || socket.exists());
    run(remote.program("ssh-add").arg("user_key").env("SSH_AUTH_SOCK", &socket)).success();
    run(machines.oriel(&["connect", "box"]).env("SSH_AUTH_SOCK", &socket)).success();
    let session = machines.spawn(&[]);
    let list_keys = json!({ "session": session, "command": "ssh-add -l" });
    assert_eq!(local.call("run_command", list_keys.clone())["exit_code"], 0);

    sshd.disconnect();
    wait_until("it has logged in again", || sshd.connection_count() == 1);
    machines.wait_for_link();
    assert_eq!(local.call("run_command", list_keys)["exit_code"], 0);
}

#[test]
fn a_proxy_that_closes_is_not_given_a_made_up_address() {
    let Some(machines) = TwoMachines::apart() else { return };
    let TwoMachines { local, sshd, remote } = &machines;
    let settings = std::fs::read_to_string(local.settings()).unwrap();
    let relay = remote.write("relay.py", include_str!("relay.py"));
    let proxy = format!("ProxyCommand=python3 {} %h %p", relay.display());
    local.write_settings(&settings.replace("BatchMode=yes", &proxy));
    machines.connect();
    std::fs::write(relay, "input()").unwrap();
    sshd.disconnect();
    wait_until("ssh's reason", || machines.link()["down"] == "Connection closed");
}
