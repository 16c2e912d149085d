//! The system runs out of descriptors, terminals or disk: a clear error, and then recovery.

use std::fs;

use oriel_test_support::{Instance, Value, binary, json, require, run, skip, wait_until};

use crate::probe::Host;

#[test]
fn running_out_of_descriptors_is_a_clear_error_at_every_step_of_a_spawn() {
    if !require("prlimit") {
        return;
    }
    let oriel = Instance::open();
    let (host, mut mcp) = (Host::of(&oriel), oriel.mcp_json());
    mcp.call("spawn_session", json!({ "command": ["cat"], "name": "kept" }));
    // The keeper opens the terminal, and the host gets copies of its descriptors.
    for (process, least_steps) in [(Host(oriel.keeper_pids()[0]), 4), (host, 2)] {
        let used = process.descriptors();
        let refusals = (0..).map(|spare| {
            process.limit(&oriel, "nofile", used - 2 + spare);
            mcp.try_call("spawn_session", json!({ "command": ["cat"] }))
        });
        let refusals: Vec<_> = refusals
            .take(40)
            .take_while(|result| result.is_error)
            .map(|result| result.text)
            .collect();
        assert!((least_steps..40).contains(&refusals.len()), "{refusals:#?}");
        assert!(refusals.iter().all(|text| text.contains("file descriptors")), "{refusals:#?}");
        process.limit(&oriel, "nofile", 1024);
    }
    host.assert_well(&oriel);
    mcp.call("read_screen", json!({ "session": "kept" }));
}

#[test]
fn a_client_that_finds_the_host_out_of_descriptors_is_told_so() {
    if !require("prlimit") {
        return;
    }
    let oriel = Instance::open();
    let host = Host::of(&oriel);
    let mut connected = Vec::new();
    host.limit(&oriel, "nofile", host.descriptors() + 8);
    let refusal = loop {
        let mut mcp = oriel.mcp();
        let result = mcp.try_call("list_sessions", json!({}));
        if result.is_error || connected.len() > 40 {
            break result.text;
        }
        connected.push(mcp);
    };
    assert!(refusal.contains("file descriptors") || refusal.contains("open files"), "{refusal}");
    drop(connected);
    host.limit(&oriel, "nofile", 1024);
    host.assert_well(&oriel);
}

#[test]
fn running_out_of_terminals_is_a_clear_error() {
    let oriel = Instance::open();
    // A mount namespace of the test's own, with room for two terminals.
    let inside = |script: &str| {
        let mount = "mount -t devpts -o newinstance,max=2,ptmxmode=666 devpts /dev/pts && mount --bind /dev/pts/ptmx /dev/ptmx";
        run(oriel
            .program("unshare")
            .args(["-rm", "sh", "-c", &format!("{mount} || exit\n{script}")])
            .arg(binary()))
    };
    if !require("unshare") || inside("true").code != 0 {
        return skip("this user cannot make a mount namespace");
    }
    let script = r#"for name in a b c; do "$0" ctl spawn-session --name $name cat >/dev/null; echo $?; done
        "$0" ctl close-session a >/dev/null; "$0" ctl spawn-session cat >/dev/null; echo $?; "$0" host stop >/dev/null"#;
    let output = inside(script);
    assert_eq!(output.stdout, "0\n0\n1\n0\n", "{output:?}");
    assert!(
        output.stderr.contains("out of pseudoterminals") && output.stderr.contains("close some"),
        "{output:?}"
    );
}

/// After one more entry, every line of the journal is a whole entry.
pub fn assert_journal_is_whole(oriel: &Instance) {
    oriel.refused("close_session", json!({ "session": "s999999" }), "session_not_found");
    let text = fs::read_to_string(oriel.state().join("journal.jsonl")).unwrap();
    let entries: Vec<Value> =
        text.lines().map(|line| serde_json::from_str(line).expect(line)).collect();
    assert!(entries.is_sorted_by(|a, b| a["seq"].as_u64() < b["seq"].as_u64()));
    assert_eq!(entries.last().unwrap()["tool"], "close_session");
}

#[test]
fn a_full_disk_leaves_no_half_written_file() {
    if !require("prlimit") {
        return;
    }
    let oriel = Instance::open_with(&"# Enough comment to outgrow the limit.\n".repeat(100));
    // A limit on file size stands in for the disk. With its signal ignored, a write falls short and then fails.
    run(oriel
        .program("sh")
        .args(["-c", r#"trap '' XFSZ; exec "$0" ctl list-sessions"#])
        .arg(binary()))
    .success();
    let host = Host::of(&oriel);
    let session = json!({ "session": oriel.spawn(&["sh", "-c", "seq 5000; exec cat"]) });
    oriel.wait_for_text(session["session"].as_str().unwrap(), "5000");
    let written = ["export_replay", "capture_screen"].map(|tool| oriel.call(tool, session.clone()));
    let directories = written.map(|result| {
        std::path::Path::new(result["path"].as_str().unwrap()).parent().unwrap().to_owned()
    });
    let files = || {
        directories.iter().map(|directory| directory.read_dir().unwrap().count()).sum::<usize>()
            + oriel.oriel_home().read_dir().unwrap().count()
    };
    let (settings, files_before) = (fs::read(oriel.settings()).unwrap(), files());

    host.limit(&oriel, "fsize", oriel.state().join("journal.jsonl").metadata().unwrap().len() + 20);
    for tool in ["export_replay", "capture_screen"] {
        let refusal = oriel.try_call(tool, session.clone()).unwrap_err();
        assert!(refusal.contains("too large"), "{refusal}");
    }
    oriel.run(&["access", "act=shared"]).assert_fails(1, "too large");
    assert_eq!((fs::read(oriel.settings()).unwrap(), files()), (settings, files_before));

    host.limit(&oriel, "fsize", "unlimited");
    wait_until("access to be as stored", || oriel.try_call("list_sessions", json!({})).is_ok());
    assert_journal_is_whole(&oriel);
    host.assert_well(&oriel);
}
