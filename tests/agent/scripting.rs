//! What scripts need of `oriel ctl`, and what the journal keeps of their commands.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use oriel_test_support::{Running, Value, json, wait_until};

use crate::{assert_has, run, with_shell};

#[test]
fn the_exit_status_is_the_commands_in_every_format() {
    let (oriel, session) = with_shell("bash");
    let ctl = |flags: &[&str], command| {
        oriel.run(
            &[&["ctl", "run-command", &session, "--exit-status"], flags, &["--", command]].concat(),
        )
    };
    let text = ctl(&[], "echo out; (exit 7)");
    assert_eq!(text.code, 7);
    assert!(text.stdout.starts_with("[finished") && text.stdout.ends_with("]\nout\n"));
    let as_json = ctl(&["--json"], "false");
    assert_eq!(as_json.code, 1);
    assert_has(&serde_json::from_str(&as_json.stdout).unwrap(), json!({ "exit_code": 1 }));
    assert_eq!(ctl(&[], "true").code, 0);

    assert_eq!(ctl(&[], "read -r; sleep 100").code, 125);
    let send = |flags: &[&str]| {
        oriel.run(&[&["ctl", "--exit-status", "send-input", &session], flags].concat()).code
    };
    assert_eq!(send(&["--submit", "--until", "never", "--timeout-ms", "100"]), 124);
    let wait = ["ctl", "run-command", &session, "--exit-status", "--timeout-ms", "0"];
    assert_eq!(oriel.run(&wait).code, 124);
    assert_eq!(send(&["--keys", "ctrl+c", "--timeout-ms", "20000"]), 130);
}

#[test]
fn a_wait_for_a_status_does_not_pass_an_unknown_code_for_a_success() {
    let (oriel, session) = with_shell("bash");
    oriel.run(&["ctl", "run-command", &session, "--", "dash"]).success();
    let command = "echo begun; until [ -e go ]; do sleep 0.05; done; kill -9 $$";
    oriel.run(&["ctl", "run-command", &session, "--until", "^begun", "--", command]).success();
    oriel.write("go", "");
    let waited = oriel.run(&["ctl", "wait-for", &session, "--status", "idle", "--exit-status"]);
    assert_eq!(waited.code, 125, "{}", waited.stdout);
}

#[test]
fn the_output_alone_is_whole_and_ends_its_line() {
    let (oriel, session) = with_shell("bash");
    let output = |flags: &[&str], command| {
        oriel.run(
            &[&["ctl", "run-command", &session, "--output-only"], flags, &["--", command]].concat(),
        )
    };
    assert_eq!(output(&[], r"printf 'a\tb'; false").success(), "a\tb\n");
    assert_eq!(output(&[], "true").success(), "");
    let numbers: String = (1..=20_000).map(|number| format!("{number}\n")).collect();
    assert!(output(&[], "seq 20000").success() == numbers);
    assert!(output(&["--max-bytes", "1000"], "seq 20000").stderr.contains("cut"));

    let read = ["ctl", "read-scrollback", &session, "--pattern", "^1999$", "--command-id", "-1"];
    assert_eq!(oriel.run(&[&read[..], &["--output-only"]].concat()).success(), "1999\n");
    let screen = oriel.run(&["ctl", "read-screen", &session, "--output-only"]).success();
    assert_eq!(screen, oriel.screen(&session) + "\n");
}

#[test]
fn events_are_followed_as_they_come_until_access_ends() {
    let (oriel, session) = with_shell("bash");
    let mut follower = oriel.command();
    follower.args(["ctl", "wait-for-events", "--follow", "--json"]);
    let mut follower = Running::start(follower.stdout(Stdio::piped()).stderr(Stdio::null()));
    let lines = BufReader::new(follower.stdout.take().unwrap()).lines();
    let mut events = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    for code in [3, 4] {
        run(&oriel, &session, &format!("(exit {code})"));
        let finished = events.find(|event| event["kind"] == "command_finished").unwrap();
        assert_eq!(finished["exit_code"], code);
    }
    let text = oriel.run(&["ctl", "wait-for-events", "--follow", "--timeout-ms", "0"]).success();
    assert!(text.lines().all(|line| line.starts_with(&session)), "{text}");
    assert_eq!(text.matches("command_finished").count(), 2, "{text}");

    oriel.run(&["access", "observe=off"]).success();
    assert_eq!(follower.finish(), 1);
}

#[test]
fn the_journal_gives_a_commands_id_and_its_code_whenever_that_comes() {
    let (oriel, session) = with_shell("bash");
    let id = run(&oriel, &session, "(exit 3)")["command_id"].clone();
    assert_has(oriel.journal().last().unwrap(), json!({ "command_id": id, "exit_code": 3 }));
    let printed = oriel.run(&["journal"]).success();
    assert!(printed.ends_with(&format!("ok  command {id}, exit code 3\n")), "{printed}");

    let slow = "until [ -e go ]; do sleep 0.05; done; (exit 200)";
    let begun = json!({ "session": session, "command": slow, "timeout_ms": 0 });
    let id = oriel.call("run_command", begun)["command_id"].clone();
    oriel.spawn(&["true"]);
    assert_has(&oriel.journal()[2], json!({ "command_id": id, "exit_code": null }));
    oriel.write("go", "");
    wait_until("the code", || oriel.journal()[2]["exit_code"] == 200);
    assert_eq!(oriel.journal().len(), 4);
}
