//! What a keeper holds, and what happens when it is killed.

use std::fs::{self, File};
use std::os::unix::fs::{FileExt, MetadataExt};

use oriel_protocol::viewer::ToHost;
use oriel_test_support::{Instance, Viewer, is_alive, json, run, signal, suspend, wait_until};
use rustix::fs::{SeekFrom, seek};

use crate::probe::all_lines;
use crate::restarts::{crash, restart};

fn kill_keeper(oriel: &Instance) {
    let keeper = oriel.keeper_pids()[0];
    signal(keeper, "KILL");
    wait_until("the keeper to end", || !is_alive(keeper));
}

/// What `host status` warns of.
fn warnings(oriel: &Instance) -> String {
    let status = oriel.run(&["host", "status"]).stdout;
    status.lines().filter(|line| line.starts_with("warning: ")).collect()
}

fn doctor_says(oriel: &Instance, words: &str) -> bool {
    let report = oriel.run(&["doctor"]).stdout;
    report.lines().any(|line| line.starts_with("note    host") && line.contains(words))
}

#[test]
fn the_sessions_of_a_killed_keeper_get_another_and_outlive_the_next_host() {
    let oriel = Instance::open();
    let session = oriel.spawn(&[]);
    let run =
        |line: &str| oriel.call("run_command", json!({ "session": session, "command": line }));
    let shell = run("echo $$")["output"].clone();
    assert_eq!(warnings(&oriel), "");
    kill_keeper(&oriel);
    assert!(warnings(&oriel).contains("s1: the keeper was killed"));
    wait_until("a new keeper", || warnings(&oriel).contains("another has taken over"));

    for change in [crash, restart] {
        change(&oriel);
        assert_eq!(run("echo $$")["output"], shell);
        assert_eq!(run("(exit 4)")["exit_code"], 4);
    }
    assert!(doctor_says(&oriel, "own exit code will be unknown"));
    // A restart does not wait for the host to act by itself.
    kill_keeper(&oriel);
    restart(&oriel);

    oriel.kill_host();
    let shell = shell.as_str().unwrap().parse().unwrap();
    signal(shell, "KILL");
    wait_until("the shell to end", || !is_alive(shell));
    let ended = oriel.wait_for_status(&session, "exited");
    assert!(ended["exit_code"].is_null() && ended["signal"].is_null(), "{ended}");
    oriel.run(&["host", "stop"]).success();
    wait_until("the keeper to end", || oriel.keeper_pids().is_empty());
}

#[test]
fn sessions_that_end_with_both_their_keeper_and_their_host_are_told_of() {
    let oriel = Instance::open();
    oriel.spawn(&["cat"]);
    oriel.kill_everything();
    // First with no host, and then with the next.
    for _ in 0..2 {
        assert!(warnings(&oriel).contains("sessions that it held have ended"));
        assert!(doctor_says(&oriel, "sessions that it held have ended"));
        oriel.call("list_sessions", json!({}));
    }
}

#[test]
fn a_keeper_that_has_been_stopped_holds_up_nothing() {
    let oriel = Instance::open();
    oriel.spawn(&["cat"]);
    let keeper = oriel.keeper_pids()[0];
    suspend(keeper);
    let session = oriel.spawn(&["sh", "-c", "exit 3"]);
    assert_eq!(oriel.wait_for_status(&session, "exited")["exit_code"], 3);
    suspend(keeper);
    oriel.run(&["host", "stop"]).success();
    wait_until("the keeper to end", || !is_alive(keeper));
}

/// The one session's shared memory.
fn memory(oriel: &Instance) -> File {
    let descriptors = fs::read_dir(format!("/proc/{}/fd", oriel.keeper_pids()[0])).unwrap();
    let is_memory = |path: &std::path::PathBuf| {
        path.read_link().is_ok_and(|name| name.starts_with("/memfd:oriel-session (deleted)"))
    };
    File::open(descriptors.map(|entry| entry.unwrap().path()).find(is_memory).unwrap()).unwrap()
}

/// The pages of that which exist.
fn kept_text(oriel: &Instance) -> String {
    let file = memory(oriel);
    let mut text = String::new();
    let mut end = 0;
    while let Ok(start) = seek(&file, SeekFrom::Data(end)) {
        end = seek(&file, SeekFrom::Hole(start)).unwrap();
        let mut bytes = vec![0; (end - start) as usize];
        file.read_exact_at(&mut bytes, start).unwrap();
        text += &String::from_utf8_lossy(&bytes);
    }
    text
}

#[test]
fn no_text_reaches_the_disk_and_a_cleared_history_leaves_the_keeper() {
    let oriel = Instance::open();
    let mut person = Viewer::connect(&oriel);
    let script =
        "echo top-$((6 * 7))-secret; seq 50000; stty -echo; echo ready; exec cat >/dev/null";
    let session = person.spawn(Viewer::launch(&["sh", "-c", script]), None);
    oriel.wait_for_text(&session.to_string(), "ready");
    person.type_text(session, "my-password\r");
    person.sync();
    restart(&oriel);
    let found = run(oriel.program("grep").args(["-rl", "top-42"]).arg(oriel.oriel_home()));
    assert_eq!((found.code, found.stdout.as_str()), (1, ""));

    let kept = kept_text(&oriel);
    assert!(kept.contains("top-42-secret") && !kept.contains("my-password"));
    let mut person = Viewer::connect(&oriel);
    person.send(&ToHost::ClearHistory(session));
    person.sync();
    let kept = kept_text(&oriel);
    assert!(kept.contains("ready") && !kept.contains("top-42-secret"));
    // The buffer that output is read into stays, and takes half of this.
    assert!(kept.len() < 128 << 10, "{} bytes stay", kept.len());
}

#[test]
fn a_history_that_turns_over_reuses_its_memory_and_comes_back_whole() {
    let oriel = Instance::open_with("scrollback_lines = 5000\nrecorder_bytes = 0");
    let flood = "seq -f '%.0f is one of the lines of a long flood' 200000; echo end; exec cat";
    let session = oriel.spawn(&["sh", "-c", flood]);
    oriel.wait_for_text(&session, "end");
    // It has printed 9 MB, and keeps 1 MiB of recording and little else.
    let bytes = memory(&oriel).metadata().unwrap().blocks() * 512;
    assert!(bytes < 4 << 20, "{bytes}");
    let lines = all_lines(&oriel, &session);
    assert!(lines.len() >= 5000);
    for change in [crash, restart, crash] {
        change(&oriel);
        assert!(all_lines(&oriel, &session) == lines);
    }
}
