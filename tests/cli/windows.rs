//! Sessions on Windows, with nothing but `cmd.exe` and `ping`.

use std::path::Path;

use oriel_test_support::{Instance, Value, binary, json, wait_until};

/// A job that runs until it is interrupted, and shows that it has begun.
const ENDLESS: &str = "ping -n 600 127.0.0.1";

fn at_a_prompt(oriel: &Instance) -> String {
    let session = oriel.spawn(&["cmd"]);
    oriel.wait_for_status(&session, "idle");
    session
}

fn enter(oriel: &Instance, session: &str, line: &str) {
    oriel.call("send_input", json!({ "session": session, "text": line, "submit": true }));
}

fn status(oriel: &Instance, session: &str) -> Value {
    oriel.call("get_session_status", json!({ "session": session }))
}

#[test]
fn cmd_runs_a_line_and_passes_on_its_exit_code() {
    let oriel = Instance::open();
    let session = at_a_prompt(&oriel);
    enter(&oriel, &session, "echo an^swer");
    oriel.wait_for_text(&session, "answer");
    enter(&oriel, &session, "exit 7");
    assert_eq!(oriel.wait_for_status(&session, "exited")["exit_code"], 7);
}

#[test]
fn ctrl_c_ends_a_program() {
    let oriel = Instance::open();
    let session = oriel.spawn(&ENDLESS.split(' ').collect::<Vec<_>>());
    oriel.wait_for_text(&session, "127.0.0.1");
    oriel.call("send_input", json!({ "session": session, "keys": ["ctrl+c"] }));
    oriel.wait_for_status(&session, "exited");
}

#[test]
fn a_helper_from_the_start_is_no_job_but_a_typed_command_is() {
    let oriel = Instance::open();
    oriel.write("startup.cmd", format!("@start /b {ENDLESS}\r\n"));
    let session = oriel.spawn(&["cmd", "/k", "startup.cmd"]);
    oriel.wait_for_text(&session, "127.0.0.1");
    assert_eq!(status(&oriel, &session)["foreground"], "cmd");
    enter(&oriel, &session, ENDLESS);
    wait_until("the job", || status(&oriel, &session)["foreground"] == "ping");
}

#[test]
fn the_directory_follows_cd() {
    let oriel = Instance::open();
    oriel.write("my project/file", "");
    let session = at_a_prompt(&oriel);
    enter(&oriel, &session, "cd \"my project\"");
    wait_until("the new directory", || {
        let metadata = oriel.call("read_metadata", json!({ "session": session }));
        Path::new(metadata["cwd"].as_str().unwrap()).ends_with("my project")
    });
}

#[test]
fn a_command_that_npm_has_installed_gets_its_arguments_as_text() {
    let oriel = Instance::open();
    oriel.write("bin dir/tool", "#!/bin/sh\n");
    let script = oriel.write("bin dir/tool.cmd", "@echo got %*\r\n");
    // The name's case differs from that of the variable which is there already.
    let env = json!({ "path": script.parent() });
    let launch = json!({ "command": ["tool", "plain", "a & echo b"], "env": env });
    let session = oriel.call("spawn_session", launch)["session"].as_str().unwrap().to_owned();
    oriel.wait_for_text(&session, r#"got plain "a & echo b""#);
    oriel.refused("spawn_session", json!({ "command": ["no-such-program"] }), "spawn_failed");
}

#[test]
fn an_agents_session_cannot_change_access() {
    let oriel = Instance::open();
    let session = at_a_prompt(&oriel);
    enter(&oriel, &session, &format!("\"{}\" access act=all", binary().display()));
    oriel.wait_for_text(&session, "refused");
}

#[test]
fn a_host_starts_although_its_log_is_full() {
    let oriel = Instance::open();
    std::fs::create_dir(oriel.state()).unwrap();
    std::fs::write(oriel.state().join("host.log"), vec![b'x'; 2 << 20]).unwrap();
    oriel.call("list_sessions", json!({}));
    assert!(oriel.host_log().len() < 1 << 20);
}
