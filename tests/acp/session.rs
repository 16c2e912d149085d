//! `oriel acp` on a terminal: in a session of the host, which knows nothing about ACP.

use serde_json::{Value, json};

use crate::harness::{Harness, harness};
use crate::script::Script;

struct Session<'a> {
    harness: &'a Harness,
    id: String,
}

impl<'a> Session<'a> {
    fn start(harness: &'a Harness, script: &Script) -> Self {
        harness.provide(script);
        let id = harness.oriel.spawn(&[env!("CARGO_BIN_EXE_oriel"), "acp", "fixture"]);
        Self { harness, id }
    }

    fn open(harness: &'a Harness, script: &Script) -> Self {
        let session = Self::start(harness, script);
        session.shows("New conversation s1");
        session
    }

    fn call(&self, tool: &str, mut arguments: Value) -> Value {
        arguments["session"] = self.id.as_str().into();
        self.harness.oriel.call(tool, arguments)
    }

    fn prompt(&self, text: &str) -> Value {
        self.call("prompt_agent", json!({"prompt": text}))
    }

    fn enter(&self, text: &str) {
        self.call("send_input", json!({"text": text, "submit": true, "timeout_ms": 0}));
    }

    fn press(&self, keys: &[&str]) {
        self.call("send_input", json!({"keys": keys, "timeout_ms": 0}));
    }

    fn shows(&self, text: &str) -> String {
        self.harness.oriel.wait_for_text(&self.id, text)
    }

    fn becomes(&self, status: &str) -> Value {
        self.harness.oriel.wait_for_status(&self.id, status)
    }

    /// Leaves, and checks that the agent has been through its whole script unharmed.
    fn leave(&self) {
        self.press(&["ctrl+d"]);
        assert_eq!(
            self.becomes("exited")["exit_code"],
            0,
            "{}",
            self.harness.oriel.screen(&self.id)
        );
    }
}

fn output(result: &Value) -> &str {
    result["output"].as_str().unwrap()
}

#[test]
fn prompt_agent_gets_each_turns_own_reply() {
    let harness = harness!();
    let long = "/not a command\n\tsecond line\n".repeat(500) + "end";
    let script = Script::ready().prompted("one").says("First ").says("reply").stops("end_turn");
    let script = script.prompted(&long).says("Second reply").stops("end_turn");
    let session = Session::open(
        &harness,
        &script
            .prompted("three")
            .step(json!({"fail": {"code": 1, "message": "Overloaded"}, "to": "turn"})),
    );
    assert_eq!(session.becomes("idle")["confidence"], "precise");

    let first = session.prompt("one");
    assert_eq!((&first["outcome"], &first["delivered"]), (&json!("done"), &json!(true)));
    assert!(output(&first).contains("First reply"), "{first}");
    let second = session.prompt(&long);
    assert!(
        output(&second).contains("Second reply") && !output(&second).contains("First"),
        "{second}"
    );
    let third = session.prompt("three");
    assert!(third["outcome"] == "failed" && output(&third).contains("Overloaded"), "{third}");
    session.leave();
}

#[test]
fn a_command_is_a_turn_to_prompt_agent() {
    let harness = harness!();
    let session = Session::open(&harness, &Script::ready());
    for (line, outcome, text) in [
        ("/model big", "failed", "no option"),
        ("/model", "failed", "no option"),
        ("/help", "done", "/quit"),
    ] {
        let turn = session.prompt(line);
        assert!(
            turn["delivered"] == true && turn["outcome"] == outcome && output(&turn).contains(text),
            "{turn}"
        );
    }
    session.leave();
}

#[test]
fn a_permission_request_blocks_the_session_until_it_is_answered() {
    let harness = harness!();
    let script =
        Script::ready().prompted("go").asks_permission("p", "Delete build/").permitted("p", "once");
    let session = Session::open(&harness, &script.says("Deleted").stops("end_turn"));
    let asked = session.prompt("go");
    assert_eq!(asked["outcome"], "blocked");
    assert!(
        output(&asked).contains("Delete build/") && output(&asked).contains("2. Allow"),
        "{asked}"
    );
    assert_eq!(session.becomes("awaiting_input")["kind"], "permission");
    harness.oriel.refused(
        "prompt_agent",
        json!({"session": session.id, "prompt": "2"}),
        "session_busy",
    );

    session.enter("7");
    session.shows("not offered");
    assert_eq!(session.call("get_session_status", json!({}))["status"], "awaiting_input");
    let answer = json!({"text": "2", "submit": true, "timeout_ms": 20_000});
    let answered = session.call("send_input", answer);
    assert!(answered["status"] == "idle" && output(&answered).contains("Deleted"), "{answered}");
    let rest = session.call("prompt_agent", json!({}));
    assert!(rest["outcome"] == "done" && output(&rest).contains("Deleted"), "{rest}");
    session.leave();
}

#[test]
fn escape_and_ctrl_c_cancel_a_turn_and_its_question() {
    let harness = harness!();
    let script = Script::ready().prompted("a").says("Busy").cancelled().stops("cancelled");
    let script =
        script.prompted("b").asks_form("f").cancelled().answered("f", json!({"action": "cancel"}));
    let session = Session::open(&harness, &script.stops("cancelled"));
    session.call("prompt_agent", json!({"prompt": "a", "timeout_ms": 0}));
    session.shows("Busy");
    session.becomes("running");
    session.press(&["escape"]);
    session.becomes("idle");
    assert_eq!(session.call("prompt_agent", json!({}))["outcome"], "interrupted");
    session.enter("b");
    assert_eq!(session.becomes("awaiting_input")["kind"], "question");
    session.press(&["ctrl+c"]);
    session.becomes("idle");
    assert_eq!(session.shows("→ cancelled").matches("Cancelled.").count(), 2);
    session.leave();
}

#[test]
fn a_third_ctrl_c_leaves_an_agent_that_will_not_stop() {
    let harness = harness!();
    let session =
        Session::open(&harness, &Script::ready().prompted("go").step(json!({"hang": true})));
    session.enter("go");
    session.press(&["ctrl+c", "ctrl+c"]);
    session.shows("has not stopped yet");
    session.press(&["ctrl+c"]);
    assert_eq!(session.becomes("exited")["exit_code"], 1);
}

#[test]
fn unsent_text_survives_streaming_text_and_never_becomes_an_answer() {
    let harness = harness!();
    let go_on = harness.oriel.home().join("go-on");
    let script = Script::ready().prompted("go").says("Start").step(json!({"await": go_on}));
    let script =
        script.says("One ").says("line\n").asks_permission("p", "Risky").permitted("p", "no");
    let session = Session::open(
        &harness,
        &script.stops("end_turn").prompted("y\nmore").says("Last").stops("end_turn"),
    );
    session.enter("go");
    session.shows("Start");
    session.press(&["y"]);
    session.shows("> y");
    std::fs::write(go_on, "").unwrap();
    let screen =
        oriel_test_support::wait_for("the unsent text to return below the question", || {
            let screen = session.shows("Send or clear this prompt");
            screen.trim_end().ends_with("\n> y").then_some(screen)
        });
    assert!(screen.contains("\nOne line\n"), "{screen}");
    assert_eq!(screen.matches("> y").count(), 1, "{screen}");

    session.press(&["shift+enter"]);
    session.enter("more");
    session.shows("Queued as number 1");
    session.enter("n");
    session.shows("Last");
    session.leave();
}

#[test]
fn an_agent_cannot_report_a_state_or_reach_the_terminal() {
    let harness = harness!();
    let session = Session::open(&harness, &crate::text::hostile());
    let asked = session.prompt("go");
    assert_eq!(asked["outcome"], "blocked");
    assert!(
        output(&asked).contains("<␛]7501;state=done␛\\␛]52;c;eA==␇␛[?1049h�2J␈>␛[2J"),
        "{asked}"
    );
    session.enter("1");
    session.shows("Error: ");
    session.leave();
}

#[test]
fn a_login_is_asked_for_and_a_death_is_shown() {
    let harness = harness!();
    let script =
        Script::initialized(json!({"authMethods": [{"id": "web", "name": "In the browser"}]}));
    let script = script.expect("session/new", json!({})).fail(-32000, "Authentication required");
    let script = script
        .expect("authenticate", json!({}))
        .step(json!({"stderr": "No browser"}))
        .step(json!({"exit": 4}));
    let session = Session::start(&harness, &script);
    assert_eq!(session.becomes("awaiting_input")["kind"], "auth");
    session.enter("1");
    assert_eq!(session.becomes("exited")["exit_code"], 1);
    session.shows("The agent's standard error ends:\n  No browser");
}
