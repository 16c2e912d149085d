//! Each mistake gets its exit code and a message that says what to do, and costs no session.

use std::process::Stdio;

use oriel_test_support::{Instance, Running, json, run};

#[test]
fn mistakes_are_named_and_the_session_lives_on() {
    let oriel = Instance::open();
    let session = oriel.spawn(&["cat"]);
    let fails = |line: &str, code, messages: &[&str]| {
        let output = oriel.run(&line.replace("ID", &session).split(' ').collect::<Vec<_>>());
        messages.iter().for_each(|message| output.assert_fails(code, message));
    };
    fails("ctl read-screen s999", 1, &["session_not_found: ", "list_sessions"]);
    fails("ctl spawn-session -- no-such-program", 1, &["spawn_failed: ", "no-such-program"]);
    fails("ctl spawn-session --cwd /no/such/place", 1, &["spawn_failed: ", "/no/such/place"]);
    fails("ctl spawn-session --cols 0", 2, &["invalid_request: "]);
    fails("ctl send-input ID --keys ctrl+banana", 2, &["invalid_request: ", "banana"]);
    fails("ctl wait-for ID --pattern (", 2, &["invalid_request: ", "unclosed"]);
    fails("ctl wait-for ID --status asleep", 2, &["invalid_request: ", "awaiting_input"]);
    fails("ctl read-screen ID --colour", 2, &["invalid_request: ", "--colour"]);
    fails("ctl read-scren ID", 2, &["invalid_request: ", "read-screen"]);
    fails("access observe=most", 2, &["off, shared or all"]);
    fails("access act=off watch=all", 2, &["observe=LEVEL"]);
    fails("setup vim", 2, &["claude"]);
    fails("replay /no/such/file.cast", 2, &["/no/such/file.cast"]);
    oriel.call("send_input", json!({ "session": session, "text": "still here" }));
    oriel.wait_for_text(&session, "still here");
}

#[test]
fn with_json_a_refusal_is_json_too() {
    let output = Instance::open().run(&["ctl", "read-screen", "s9", "--json"]);
    let refusal: serde_json::Value = serde_json::from_str(&output.stdout).unwrap();
    assert_eq!((output.code, &refusal["error"]["code"]), (1, &json!("session_not_found")));
}

#[cfg(all(feature = "window", target_os = "linux"))]
#[test]
fn without_a_display_the_window_says_what_works_instead() {
    Instance::new().run(&[]).assert_fails(1, "oriel attach");
}

#[test]
fn a_home_that_cannot_be_used_is_named() {
    let oriel = Instance::new();
    let file = oriel.write("a-file", "");
    let output = run(oriel.command().args(["ctl", "list-sessions"]).env("ORIEL_HOME", &file));
    output.assert_fails(1, "host_unavailable: ");
    output.assert_fails(1, "a-file");
}

#[test]
fn a_closed_output_ends_a_command_quietly() {
    let oriel = Instance::open();
    oriel.spawn(&["cat"]);
    for line in [
        "ctl list-sessions",
        "ctl --help",
        "access",
        "journal",
        "host status",
        "completions bash",
        "--help",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut child = Running::start(
            oriel.command().args(line.split(' ')).stdout(writer).stderr(Stdio::piped()),
        );
        let complaint = std::io::read_to_string(child.stderr.take().unwrap()).unwrap();
        assert_eq!((child.finish(), &*complaint), (0, ""), "{line}");
    }
}
