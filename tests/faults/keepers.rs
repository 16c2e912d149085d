//! What a keeper holds, and what happens when it is killed.

use std::fs::{self, File};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::os::unix::net::UnixListener;

use oriel_protocol::viewer::ToHost;
use oriel_test_support::{Instance, Viewer, is_alive, json, run, signal, suspend, wait_until};
use rustix::fs::{SeekFrom, seek};

use crate::probe::all_lines;
use crate::restarts::{crash, restart};

/// What `host status` warns of.
pub fn warnings(oriel: &Instance) -> String {
    let status = oriel.run(&["host", "status"]).stdout;
    status.lines().filter(|line| line.starts_with("warning: ")).collect()
}

pub fn doctor_says(oriel: &Instance, words: &str) -> bool {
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
    oriel.kill_keepers();
    assert!(warnings(&oriel).contains("s1: the keeper was killed"));
    wait_until("a new keeper", || warnings(&oriel).contains("another has taken over"));

    for change in [crash, restart] {
        change(&oriel);
        assert_eq!(run("echo $$")["output"], shell);
        assert_eq!(run("(exit 4)")["exit_code"], 4);
    }
    assert!(doctor_says(&oriel, "own exit code will be unknown"));
    // A restart does not wait for the host to act by itself.
    oriel.kill_keepers();
    restart(&oriel);

    oriel.kill_host();
    assert!(doctor_says(&oriel, "its sessions are"));
    let shell = shell.as_str().unwrap().parse().unwrap();
    signal(shell, "KILL");
    wait_until("the shell to end", || !is_alive(shell));
    let ended = oriel.wait_for_status(&session, "exited");
    assert!(ended["exit_code"].is_null() && ended["signal"].is_null(), "{ended}");
    let wait = ["ctl", "wait-for", &session, "--status", "exited", "--exit-status"];
    assert_eq!(oriel.run(&wait).code, 125);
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
        assert!(warnings(&oriel).contains("sessions that it held are lost"));
        assert!(doctor_says(&oriel, "sessions that it held are lost"));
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

#[test]
fn a_host_that_starts_continues_a_stopped_keeper() {
    let oriel = Instance::open();
    let session = oriel.spawn(&["cat"]);
    let keeper = oriel.keeper_pids()[0];
    for command in [["host", "restart"], ["access", "off"], ["host", "stop"]] {
        oriel.kill_host();
        suspend(keeper);
        oriel.run(&command).success();
        if command[1] == "restart" {
            oriel.call("read_screen", json!({ "session": session }));
        }
    }
    wait_until("the keeper to end", || !is_alive(keeper));
}

#[test]
fn access_can_be_withdrawn_but_not_granted_though_no_host_can_start() {
    let oriel = Instance::open();
    fs::create_dir_all(oriel.state()).unwrap();
    let socket = oriel.state().join("keep0.sock");
    let silent_keeper = UnixListener::bind(&socket).unwrap();
    assert_eq!(oriel.run(&["access", "off"]).success(), "observe=off act=off export=off\n");
    oriel.run(&["access", "observe=all"]).assert_fails(1, "cannot be used");
    drop(silent_keeper);
    oriel.refused("list_sessions", json!({}), "observe_disabled");
}

#[test]
fn an_orderly_shutdown_gives_no_warning() {
    for signals in [&["TERM"][..], &["HUP"], &["TERM", "HUP"]] {
        for is_keeper_first in [false, true] {
            let oriel = Instance::open();
            oriel.spawn(&["cat"]);
            let mut processes = [oriel.host_pid().unwrap(), oriel.keeper_pids()[0]];
            // Stopped, each takes its signals together and cannot end of the other's end first.
            for pid in processes {
                suspend(pid);
                for name in signals {
                    signal(pid, name);
                }
            }
            if is_keeper_first {
                processes.reverse();
            }
            for pid in processes {
                // The host may have continued the keeper, which may have gone by now.
                run(oriel.program("sh").args(["-c", &format!("kill -CONT {pid}")]));
                wait_until("it to end", || !is_alive(pid));
            }
            assert_no_warning(&oriel);
        }
    }
}

#[test]
fn a_keeper_of_an_earlier_boot_gives_no_warning() {
    let oriel = Instance::open();
    oriel.spawn(&["cat"]);
    oriel.kill_everything();
    let noted = oriel.state().join("boot-id");
    assert_eq!(fs::read(&noted).unwrap(), fs::read("/proc/sys/kernel/random/boot_id").unwrap());
    fs::write(noted, "an earlier one").unwrap();
    assert_no_warning(&oriel);
}

/// First with no host, and then with the next.
#[track_caller]
fn assert_no_warning(oriel: &Instance) {
    assert_eq!(warnings(oriel), "");
    oriel.call("list_sessions", json!({}));
    assert_eq!(warnings(oriel), "");
}

#[test]
fn a_call_that_has_typed_and_then_loses_its_session_says_so() {
    for is_name_taken in [false, true] {
        let oriel = Instance::open();
        oriel.call("spawn_session", json!({ "name": "a" }));
        let mut mcp = oriel.mcp();
        let line =
            json!({ "session": "a", "command": "touch ran; sleep 600", "timeout_ms": 120_000 });
        let call = mcp.begin_call("run_command", line);
        wait_until("the command to run", || oriel.home().join("ran").exists());
        // A restart makes sure that the caller has its receipt.
        restart(&oriel);
        mcp.call("list_sessions", json!({}));
        suspend(mcp.pid());
        oriel.kill_everything();
        if is_name_taken {
            oriel.call("spawn_session", json!({ "name": "a" }));
        }
        signal(mcp.pid(), "CONT");
        let text = mcp.finish_call(call).text;
        assert!(text.starts_with("host_unavailable: "), "{text}");
        assert!(text.contains("was typed") && text.contains("outcome is unknown"), "{text}");
    }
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
