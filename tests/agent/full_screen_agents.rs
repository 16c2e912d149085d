//! `prompt_agent`, against a small agent that uses the alternate screen as the real ones do.

use oriel_test_support::{Instance, Value, json, require};

use crate::{assert_has, string};

struct Agent {
    oriel: Instance,
    session: String,
}

impl Agent {
    fn start() -> Option<Self> {
        if !require("python3") {
            return None;
        }
        let oriel = Instance::open();
        oriel.write("agent.py", include_str!("full_screen_agent.py"));
        let session = oriel.spawn(&["python3", "agent.py"]);
        oriel.wait_for_status(&session, "idle");
        oriel.wait_for_text(&session, "Welcome");
        Some(Self { oriel, session })
    }

    #[track_caller]
    fn call(&self, tool: &str, mut arguments: Value) -> Value {
        arguments["session"] = self.session.as_str().into();
        self.oriel.call(tool, arguments)
    }

    #[track_caller]
    fn prompt(&self, prompt: &str) -> Value {
        self.call("prompt_agent", json!({ "prompt": prompt }))
    }
}

fn numbered(word: &str, count: usize) -> String {
    (1..=count).map(|number| format!("\n  {word} {number}")).collect()
}

#[test]
fn an_answer_of_any_height_comes_whole_and_alone() {
    let Some(agent) = Agent::start() else { return };
    // The same prompt and answer twice leave the screen as it was.
    for count in [3, 3, 35, 36, 37, 38, 120, 120, 1500] {
        let turn = agent.prompt(&format!("count {count}"));
        let output = format!("> count {count}\n{}", numbered("line", count));
        assert_has(&turn, json!({ "outcome": "done", "truncated": false, "output": output }));
    }
    let same = agent.prompt("same 100");
    assert_has(&same, json!({ "output": format!("> same 100\n{}", "\n  same".repeat(100)) }));
    let rest = agent.call("prompt_agent", json!({}));
    assert_has(&rest, json!({ "output": "" }));

    let screen = agent.call("read_screen", json!({}));
    assert_has(&screen, json!({ "rows": 40, "revision": rest["revision"] }));
    assert_has(&screen["cursor"], json!({ "row": 39 }));
    assert_eq!(screen["lines"][0], "> same 100");
    let recording = agent.call("export_replay", json!({}));
    let recording = std::fs::read_to_string(string(&recording["path"])).unwrap();
    assert!(!recording.contains(r#""r","#), "reading the answer must not resize the recording");
}

#[test]
fn a_view_that_has_been_scrolled_up_may_lack_the_end_and_says_so() {
    let Some(agent) = Agent::start() else { return };
    agent.prompt("count 3");
    agent.call("send_input", json!({ "keys": ["pageup"] }));
    let rest = agent.call("prompt_agent", json!({}));
    assert!(string(&rest["missing"][0]).contains("scrolled up"), "{rest}");
}

#[test]
fn what_does_not_fit_the_result_comes_with_the_next() {
    let Some(agent) = Agent::start() else { return };
    let mut turn = agent.call("prompt_agent", json!({ "prompt": "count 200", "max_bytes": 1400 }));
    let mut pieces = vec![string(&turn["output"]).to_owned()];
    while turn["truncated"] == true {
        assert!(string(&turn["missing"][0]).contains("more lines"), "{turn}");
        turn = agent.call("prompt_agent", json!({ "max_bytes": 1400 }));
        pieces.push(string(&turn["output"]).to_owned());
    }
    assert!(pieces.len() > 1);
    assert_eq!(pieces.join("\n"), format!("> count 200\n{}", numbered("line", 200)));
}

#[test]
fn a_dialog_divides_a_tall_turn_without_a_line_lost_or_repeated() {
    let Some(agent) = Agent::start() else { return };
    let asked = agent.prompt("ask 60");
    let output = format!("> ask 60\n{}\n\nAllow it?\n> 1. Yes", numbered("before", 60));
    assert_has(&asked, json!({ "outcome": "blocked", "output": output }));
    agent.call("send_input", json!({ "submit": true }));
    let rest = agent.call("prompt_agent", json!({}));
    assert_has(&rest, json!({ "outcome": "done", "output": numbered("line", 60)[1..] }));
}

#[test]
fn an_answer_whose_start_cannot_be_had_says_so() {
    let Some(agent) = Agent::start() else { return };
    let turn = agent.prompt("rigid 120");
    assert_has(&turn, json!({ "outcome": "done", "truncated": true }));
    assert!(string(&turn["missing"][0]).contains("scrolled off"), "{turn}");
    assert!(string(&turn["output"]).contains("line 120"), "{turn}");
}

#[test]
fn what_an_agent_does_without_a_report_is_done() {
    let Some(agent) = Agent::start() else { return };
    agent.prompt("count 1");
    for (prompt, shown) in [("quick", "at once"), ("/clear", "Cleared"), ("/status", "Version 1")] {
        let turn = agent.prompt(prompt);
        assert_has(&turn, json!({ "outcome": "done", "delivered": true, "truncated": false }));
        assert!(string(&turn["output"]).contains(shown), "{turn}");
    }
    let next = json!({ "session": agent.session, "prompt": "count 1" });
    assert!(agent.oriel.refused("prompt_agent", next, "session_busy").contains("dialog"));
    agent.call("send_input", json!({ "keys": ["escape"] }));
    assert_has(&agent.call("prompt_agent", json!({})), json!({ "outcome": "done" }));
    assert_has(&agent.prompt("count 1"), json!({ "outcome": "done" }));
}

#[test]
fn a_turn_that_is_stopped_is_interrupted() {
    let Some(agent) = Agent::start() else { return };
    for key in ["escape", "ctrl+c"] {
        let begun = agent.call("prompt_agent", json!({ "prompt": "slow", "timeout_ms": 0 }));
        assert_has(&begun, json!({ "outcome": "running" }));
        agent.call("send_input", json!({ "keys": [key] }));
        assert_has(&agent.call("prompt_agent", json!({})), json!({ "outcome": "interrupted" }));
        assert_has(&agent.prompt("count 1"), json!({ "outcome": "done" }));
    }
}

#[test]
fn an_earlier_answer_to_the_same_prompt_is_not_this_turns() {
    let Some(agent) = Agent::start() else { return };
    agent.prompt("count 2");
    agent.oriel.write("hold", "");
    let begun = agent.call("prompt_agent", json!({ "prompt": "count 2", "timeout_ms": 0 }));
    assert!(begun["outcome"] == "running" && !string(&begun["output"]).contains("line"), "{begun}");
    agent.call("send_input", json!({ "submit": true }));
    let output = format!("> count 2\n{}", numbered("line", 2));
    assert_has(&agent.call("prompt_agent", json!({})), json!({ "output": output }));
}

#[test]
fn a_prompt_that_stays_in_the_box_is_not_done_and_a_backslash_keeps_none_there() {
    let Some(agent) = Agent::start() else { return };
    let turn = agent.prompt(r"count 1 \");
    assert_has(&turn, json!({ "outcome": "done", "output": "> count 1 \\\n\n  line 1" }));
    assert_has(&agent.prompt("stuck"), json!({ "outcome": "failed", "delivered": false }));
}

#[test]
fn a_prompt_that_is_still_in_the_box_is_not_the_start_of_its_turn() {
    let Some(agent) = Agent::start() else { return };
    agent.oriel.write("hold", "");
    agent.oriel.write("undrawn", "");
    for _ in 0..2 {
        let begun = agent.call("prompt_agent", json!({ "prompt": "count 2", "timeout_ms": 0 }));
        assert_has(&begun, json!({ "outcome": "running", "output": "" }));
        agent.call("send_input", json!({ "submit": true }));
        let output = format!("> count 2\n{}", numbered("line", 2));
        assert_has(&agent.call("prompt_agent", json!({})), json!({ "output": output }));
    }
}

#[test]
fn a_command_that_is_not_repeated_has_its_whole_answer_too() {
    let Some(agent) = Agent::start() else { return };
    agent.prompt("count 1");
    for count in [5, 5, 100, 3] {
        let turn = agent.prompt(&format!("/review {count}"));
        assert_has(&turn, json!({ "truncated": false, "output": numbered("line", count)[1..] }));
    }
    // This answer holds the whole screen before it, so there is no telling where it starts.
    agent.prompt("/review 200");
    let turn = agent.prompt("/review 201");
    assert!(string(&turn["missing"][0]).contains("scrolled off"), "{turn}");
}

#[test]
fn a_dialog_that_is_held_back_is_waited_for() {
    let Some(agent) = Agent::start() else { return };
    let turn = agent.prompt("late");
    assert_has(&turn, json!({ "outcome": "blocked", "output": "> late\n\nAllow it?\n> 1. Yes" }));
}

#[test]
fn enter_accepts_no_completion_of_the_last_word() {
    let Some(agent) = Agent::start() else { return };
    assert_has(&agent.prompt("count 1 :80"), json!({ "output": "> count 1 :80\n\n  line 1" }));
}

#[test]
fn a_shell_command_is_a_turn_however_often_it_is_repeated() {
    let Some(agent) = Agent::start() else { return };
    for _ in 0..3 {
        let output = format!("! count 60\n{}", numbered("line", 60));
        assert_has(&agent.prompt("!count 60"), json!({ "truncated": false, "output": output }));
    }
}

#[test]
fn a_dialog_that_has_just_been_answered_does_not_block() {
    let Some(agent) = Agent::start() else { return };
    assert_has(&agent.prompt("ask 60"), json!({ "outcome": "blocked" }));
    agent.call("send_input", json!({ "submit": true, "timeout_ms": 0 }));
    assert_has(&agent.call("prompt_agent", json!({})), json!({ "outcome": "done" }));
}

#[test]
fn an_answer_that_quotes_its_prompt_keeps_its_start() {
    let Some(agent) = Agent::start() else { return };
    for count in [2, 2, 90, 90, 3] {
        let prompt = format!("quote {count}");
        let expected = format!("> {prompt}\n\n  You asked:\n> {prompt}{}", numbered("line", count));
        assert_eq!(agent.prompt(&prompt)["output"], expected);
    }
}
