//! Agents that talk nonsense, die or hang.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::harness::harness;
use crate::script::Script;

#[test]
fn what_is_no_message_or_unknown_is_logged_and_skipped() {
    let harness = harness!();
    let script = Script::ready()
        .prompted("go")
        .step(json!({"raw": "Debugger attached\n\n[1]\n{\"id\":1}\n"}));
    let script = script
        .update(json!({"sessionUpdate": "hologram"}))
        .step(json!({"send": {"id": 99, "result": {}}}));
    let script =
        script.step(json!({"send": {"method": "session/dream", "params": {}}})).says("still here");
    let mut acp = harness.json(&script.stops("end_turn"), &[]);
    acp.prompt("go");
    acp.finish();
    let expected = [
        "skipped a line that is no ACP message: Debugger attached",
        "skipped a line that is no ACP message: [1]",
        "skipped a line that is no ACP message: {\"id\":1}",
        "skipped an unknown or malformed update: hologram",
        "skipped a response to no open request (99)",
        "skipped an unknown notification: session/dream",
    ];
    assert_eq!(acp.seen("log", "/message"), expected);
    assert_eq!(acp.seen("update", "/update/content/text"), ["still here"]);
}

#[test]
fn an_agent_that_dies_at_the_start_is_reported_with_its_stderr() {
    let harness = harness!();
    let script =
        Script::default().step(json!({"stderr": "No licence\x1b[2J"})).step(json!({"exit": 7}));
    let run = harness.text(&script, &[], "");
    assert_eq!(run.code, 1);
    assert!(run.stderr.contains("ended before a conversation was open (exit "), "{}", run.stderr);
    assert!(
        run.stderr.ends_with(": 7)\nThe agent's standard error ends:\n  No licence␛[2J\n"),
        "{}",
        run.stderr
    );
}

#[test]
fn a_death_in_a_turn_keeps_its_last_output_and_fails_all_that_waits() {
    let harness = harness!();
    let script = Script::ready()
        .prompted("a")
        .waits_for_list()
        .asks_permission("p", "One")
        .says("last")
        .step(json!({"exit": 9}));
    let mut acp = harness.json(&script, &[]);
    for text in ["a", "b"] {
        acp.prompt(text);
    }
    acp.send(json!({"op": "list"}));
    let (ended, code) = acp.ending();
    assert_eq!(
        (&ended["reason"], &ended["exit_code"], code),
        (&json!("agent_exited"), &json!(9), 1)
    );
    assert_eq!(acp.seen("update", "/update/content/text"), ["last"]);
    assert_eq!(acp.seen("failed", "/id"), ["b", "a"]);
    assert_eq!(acp.seen("answered", "/by"), ["cancel"]);
}

#[cfg(unix)]
mod nothing_is_left_behind {
    use oriel_test_support::{is_alive, signal, wait_until};

    use serde_json::json;

    use crate::harness::{Harness, JsonFront, harness};
    use crate::script::Script;

    /// The agent and its child ignore SIGTERM, and the child holds the agent's output open.
    fn spawning(harness: &Harness, script: Script) -> Script {
        script
            .step(json!({"spawn": harness.oriel.home().join("pids")}))
            .step(json!({"stderr": "spawned"}))
    }

    fn assert_ends(harness: &Harness, acp: &mut JsonFront, reason: &str) {
        let (ended, _) = acp.ending();
        assert_eq!((&ended["reason"], &ended["stderr"]), (&json!(reason), &json!(["spawned"])));
        for pid in std::fs::read_to_string(harness.oriel.home().join("pids")).unwrap().split(' ') {
            wait_until("the agent's processes to go", || !is_alive(pid.parse().unwrap()));
        }
    }

    #[test]
    fn by_an_agent_that_hangs_at_the_start() {
        let harness = harness!();
        let mut acp = harness.json(
            &spawning(&harness, Script::default()).step(json!({"hang": true})),
            &["--timeout", "4"],
        );
        assert_ends(&harness, &mut acp, "timed_out");
    }

    #[test]
    fn by_an_agent_that_dies() {
        let harness = harness!();
        let mut acp =
            harness.json(&spawning(&harness, Script::ready()).step(json!({"exit": 1})), &[]);
        assert_ends(&harness, &mut acp, "agent_exited");
    }

    #[test]
    fn by_an_agent_that_will_not_end() {
        let harness = harness!();
        let mut acp =
            harness.json(&spawning(&harness, Script::ready()).step(json!({"hang": true})), &[]);
        acp.next("log");
        acp.send(json!({"op": "quit"}));
        assert_ends(&harness, &mut acp, "finished");
    }

    #[test]
    fn when_we_are_hung_up_on() {
        let harness = harness!();
        let mut acp =
            harness.json(&spawning(&harness, Script::ready()).step(json!({"hang": true})), &[]);
        acp.next("log");
        signal(acp.child.id(), "HUP");
        assert_ends(&harness, &mut acp, "interrupted");
    }
}

#[test]
fn a_closed_output_ends_the_run_without_a_panic() {
    let harness = harness!();
    harness.provide(&Script::ready());
    let mut command = harness.command(&["fixture", "--json"]);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let stdout = child.stdout.take();
    drop(stdout);
    while stdin.write_all(b"{\"op\":\"cancel\"}\n").is_ok() {}
    let output = child.wait_with_output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "oriel: standard output was closed\n");
}
