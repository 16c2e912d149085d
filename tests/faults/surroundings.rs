//! The host is started under restrictions, stopped by a signal, or robbed of its files.

use std::fs;

use oriel_test_support::{
    Instance, Output, binary, is_alive, json, require, run, signal, skip, wait_until,
};

use crate::probe::Host;
use crate::restarts::CHANGES;

const RESTRICTED: &str =
    r#"umask 000; ulimit -n 500; exec nice -n 7 setpriv --no-new-privs "$0" "$@""#;
const PLAIN: &str = r#"exec "$0" "$@""#;
const OFFLINE: &str = r#"exec unshare -rn "$0" "$@""#;
const REPORT: &str = "umask; nice; ulimit -n; ulimit -f; grep -c NoNewPrivs:.1 /proc/self/status";

/// Runs `oriel` at the end of a script that is given it as `$0`.
fn run_through(oriel: &Instance, script: &str, arguments: &[&str]) -> Output {
    run(oriel.program("sh").args(["-c", script]).arg(binary()).args(arguments))
}

/// What a session reports that is asked for through `script`, and what a plain child does.
fn reports(oriel: &Instance, script: &str) -> (String, String) {
    let command = format!("{REPORT}; echo end; exec cat");
    let arguments = ["ctl", "--json", "spawn-session", "--", "sh", "-c", &command];
    let spawned = run_through(oriel, script, &arguments).json();
    let screen = oriel.wait_for_text(spawned["session"].as_str().unwrap(), "end");
    let plain = run(oriel.program("sh").args(["-c", script, "sh", "-c", REPORT])).stdout;
    (screen, plain + "end")
}

#[test]
fn a_session_has_the_restrictions_of_its_client_and_not_those_of_the_host() {
    if !require("setpriv") {
        return;
    }
    for scripts in [[RESTRICTED, PLAIN], [PLAIN, RESTRICTED]] {
        let oriel = Instance::open();
        let mut seen = Vec::new();
        for script in scripts {
            let (session, child) = reports(&oriel, script);
            assert_eq!(session, child);
            seen.push(session);
        }
        assert_ne!(seen[0], seen[1]);
        for change in CHANGES {
            change(&oriel);
            assert_eq!([oriel.screen("s1"), oriel.screen("s2")], seen[..]);
        }
        oriel.run(&["host", "stop"]).success();
        wait_until("the keepers to end", || oriel.keeper_pids().is_empty());
    }
}

/// Whether a program can be run through `script`. If not, the test counts as skipped.
fn can_unshare(oriel: &Instance, script: &str) -> bool {
    let works = run(oriel.program("sh").args(["-c", script, "true"])).code == 0;
    if !works {
        skip("this user cannot make namespaces");
    }
    works
}

#[test]
fn a_session_is_in_the_namespaces_of_its_client_whoever_came_first() {
    for scripts in [[OFFLINE, PLAIN, OFFLINE], [PLAIN, OFFLINE, PLAIN]] {
        let oriel = Instance::open();
        if !can_unshare(&oriel, OFFLINE) {
            return;
        }
        for script in scripts {
            let compare = r#"readlink /proc/self/ns/net; echo "$1"; echo end; exec cat"#;
            let spawn =
                r#""$0" ctl --json spawn-session -- sh -c "$1" sh "$(readlink /proc/self/ns/net)""#;
            let mut client = oriel.program("sh");
            client.args(["-c", script, "sh", "-c", spawn]).arg(binary()).arg(compare);
            let spawned = run(&mut client).json();
            let screen = oriel.wait_for_text(spawned["session"].as_str().unwrap(), "end");
            let lines: Vec<_> = screen.lines().collect();
            assert!(lines[0].starts_with("net:") && lines[0] == lines[1], "{screen}");
        }
    }
}

#[test]
fn unused_keepers_make_room_and_a_client_that_can_have_none_is_refused() {
    let oriel = Instance::open();
    if !can_unshare(&oriel, OFFLINE) {
        return;
    }
    let spawn = ["ctl", "spawn-session", "--", "sh", "-c", "echo kept; exec cat"];
    oriel.run(&spawn).success();
    for _ in 0..9 {
        run_through(&oriel, OFFLINE, &["ctl", "list-sessions"]).success();
    }
    for _ in 0..7 {
        run_through(&oriel, OFFLINE, &spawn).success();
    }
    run_through(&oriel, OFFLINE, &spawn).assert_fails(1, "no keeper has this client's namespaces");
    oriel.kill_host();
    for number in 1..=8 {
        oriel.wait_for_text(&format!("s{number}"), "kept");
    }
}

#[test]
fn a_client_with_process_ids_of_its_own_is_told_that_its_session_has_other_namespaces() {
    let oriel = Instance::open();
    let sandboxed = r#"exec unshare -rpf "$0" "$@""#;
    if !can_unshare(&oriel, sandboxed) {
        return;
    }
    let spawn = ["ctl", "spawn-session", "cat"];
    assert!(!oriel.run(&spawn).success().contains("sandbox"));
    assert!(run_through(&oriel, sandboxed, &spawn).success().contains("namespaces, not yours"));
}

#[test]
fn a_limit_on_file_size_is_an_error_and_not_the_hosts_end() {
    let oriel = Instance::open();
    let limited = r#"ulimit -f 8; exec "$0" "$@""#;
    let script = "seq 5000; echo $$ >pid; exec cat";
    run_through(&oriel, limited, &["ctl", "spawn-session", "--", "sh", "-c", script]).success();
    let host = Host::of(&oriel);
    oriel.wait_for_text("s1", "5000");
    let refusal = oriel.try_call("export_replay", json!({ "session": "s1" })).unwrap_err();
    assert!(refusal.contains("too large"), "{refusal}");
    host.assert_well(&oriel);

    // Such a limit also denies the session its shared memory. Its process is still kept.
    oriel.run(&["host", "restart"]).assert_fails(1, "could not go on with s1");
    oriel.kill_host();
    oriel.call("send_input", json!({ "session": "s1", "text": "typed", "timeout_ms": 0 }));
    assert!(oriel.wait_for_text("s1", "typed").contains("lost this screen"));
}

#[test]
fn clients_of_a_stopped_host_get_an_error_and_access_and_stop_still_work() {
    let oriel = Instance::open();
    let session = oriel.spawn(&["sh", "-c", "echo $$ kept; exec cat"]);
    let job = oriel.wait_for_text(&session, "kept").split(' ').next().unwrap().parse().unwrap();
    let mut mcp = oriel.mcp();
    mcp.call("list_sessions", json!({}));
    let host = oriel.host_pid().unwrap();
    signal(host, "STOP");
    let call = mcp.begin_call("list_sessions", json!({}));
    std::thread::scope(|scope| {
        for arguments in [&["ctl", "list-sessions"], &["attach", "--list"], &["host", "status"]] {
            scope.spawn(|| oriel.run(arguments).assert_fails(1, "has not answered"));
        }
    });
    assert!(mcp.finish_call(call).text.contains("oriel host restart"));

    assert!(oriel.run(&["access", "act=off"]).success().contains("act=off"));
    wait_until("the stopped host to end", || !is_alive(host));
    oriel.wait_for_text(&session, "kept");
    oriel.refused("close_session", json!({ "session": session }), "act_disabled");

    let host = oriel.host_pid().unwrap();
    signal(host, "STOP");
    assert_eq!(oriel.run(&["host", "stop", "--json"]).json()["pid"], host);
    assert!(!is_alive(host) && !is_alive(job));
    wait_until("the keeper to end", || oriel.keeper_pids().is_empty());
}

#[test]
fn a_user_who_lingers_gets_the_host_and_the_keeper_in_scopes_of_their_own() {
    let oriel = Instance::open();
    // A mount namespace of the test's own, in which files stand for systemd.
    let inside = |script: &str| {
        let systemd = r#"mount -t tmpfs tmpfs /run && mount -t tmpfs tmpfs /var/lib &&
            mkdir -p /run/user/0/systemd /var/lib/systemd/linger &&
            touch /run/user/0/systemd/private /var/lib/systemd/linger/someone"#;
        let script =
            format!("{systemd} || exit\nexport USER=someone PATH=$HOME/bin:$PATH\n{script}");
        run(oriel.program("unshare").args(["-rm", "sh", "-c", &script]).arg(binary()))
    };
    if !require("unshare") || inside("true").code != 0 {
        return skip("this user cannot make a mount namespace");
    }
    let use_it = r#""$0" ctl spawn-session cat && "$0" host stop"#;
    oriel.write_script("bin/systemd-run", r#"echo "$*" >>"$HOME/scopes"; shift 5; exec "$@""#);
    inside(use_it).success();
    let scopes = fs::read_to_string(oriel.home().join("scopes")).unwrap();
    let scope =
        |task| format!("--user --scope --quiet --collect -- {} host {task}\n", binary().display());
    assert_eq!(scopes, scope("run") + &scope("keep"));

    // A manager that refuses keeps nobody from their terminal.
    oriel.write_script("bin/systemd-run", "exit 1");
    inside(use_it).success();
}

#[test]
fn deleted_state_is_put_back() {
    let oriel = Instance::open();
    let session = oriel.spawn(&["sh", "-c", "echo kept; exec cat"]);
    let mut ids = vec![session.clone()];
    for deletion in
        ["rm -r state", "rm state/*.sock", "rm state/agent.sock", "mv state aside", "rm state/*"]
    {
        let host = oriel.host_pid();
        // It fails on a directory in the last case.
        run(oriel.program("sh").args(["-c", deletion]).current_dir(oriel.oriel_home()));
        oriel.wait_for_text(&session, "kept");
        assert_eq!(oriel.host_pid(), host, "after {deletion}");
        wait_until("the keeper's socket", || oriel.state().join("keep0.sock").exists());
        oriel.kill_host();
        oriel.wait_for_text(&session, "kept");
        let new = oriel.spawn(&["true"]);
        oriel.call("close_session", json!({ "session": new }));
        assert!(!ids.contains(&new), "{new} again after {deletion}");
        ids.push(new);
    }

    oriel.kill_host();
    fs::remove_dir_all(oriel.state()).unwrap();
    wait_until("the keeper to be found", || {
        oriel.try_call("read_screen", json!({ "session": session })).is_ok()
    });
}

#[test]
fn the_memory_of_closed_sessions_is_returned_and_that_of_exited_ones_is_bounded() {
    let oriel = Instance::open();
    let host = Host::of(&oriel);
    // Without a session, the host would end.
    let idle = oriel.spawn(&["cat"]);
    let memory = || host.memory("RssAnon") + host.memory("RssShmem");
    let before = memory();
    // Text that does not compress, so that few sessions come to much.
    let script = "head -c 4000000 /dev/urandom | base64";
    let sessions: Vec<_> = (0..10)
        .map(|_| oriel.spawn(&["sh", "-c", &format!("{script}; echo the end; cat")]))
        .collect();
    for session in &sessions {
        oriel.wait_for_text(session, "the end");
    }
    assert!(memory() > before + (85 << 10));
    for session in &sessions {
        oriel.call("send_input", json!({ "session": session, "keys": ["ctrl+d"] }));
    }
    let listed = || oriel.call("list_sessions", json!({}))["sessions"].as_array().unwrap().clone();
    wait_until("the oldest to be dropped", || listed().len() < 9 && memory() < before + (76 << 10));
    oriel.wait_for_text(sessions.last().unwrap(), "the end");
    for entry in listed().iter().filter(|entry| entry["session"] != idle) {
        oriel.call("close_session", json!({ "session": entry["session"] }));
    }
    wait_until("the memory to be returned", || memory() < before + (12 << 10));
}
