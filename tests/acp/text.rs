//! The text front without a terminal: what it prints, and how it follows a script.

use serde_json::{Value, json};

use crate::harness::harness;
use crate::script::{Script, chunk};

fn tool(kind: &str, id: &str, mut fields: Value) -> Value {
    fields["sessionUpdate"] = kind.into();
    fields["toolCallId"] = id.into();
    fields
}

#[test]
fn a_turn_is_printed_as_text() {
    let harness = harness!();
    let step = |content, status| json!({"content": content, "priority": "high", "status": status});
    let diff =
        json!([{"type": "diff", "path": "a.txt", "oldText": "one\ntwo\n", "newText": "one\n2\n"}]);
    let output = |data: &str| {
        tool("tool_call_update", "t2", json!({"_meta": {"terminal_output_delta": {"data": data}}}))
    };
    let exit = json!({"status": "failed", "_meta": {"terminal_exit": {"exit_code": 2}}});
    let script = Script::ready()
        .prompted("Fix it")
        .update(chunk("agent_thought_chunk", "Let me see."))
        .update(json!({"sessionUpdate": "plan", "entries": [step("Edit", "in_progress"), step("Test", "pending")]}))
        .update(tool("tool_call", "t1", json!({"title": "Edit"})))
        .update(tool("tool_call_update", "t1", json!({"title": "Edit a.txt", "content": diff})))
        .update(tool("tool_call_update", "t1", json!({"status": "completed", "content": diff})))
        .update(tool("tool_call", "t2", json!({"title": "make test", "status": "in_progress"})))
        .update(output("10%\r100%\r\n\x1b[31mFAI"))
        .update(output("LED\x1b[m"))
        .update(tool("tool_call_update", "t2", exit))
        .says("One test ")
        .says("fails.")
        .update(json!({"sessionUpdate": "usage_update", "used": 12, "size": 100, "cost": {"amount": 0.5, "currency": "USD"}}))
        .stops("end_turn");
    let run = harness.text(&script, &[], "\u{feff}Fix it\r\n\r\n");
    let expected = "\
fixture 1.0 is connected. /help lists the commands.
New conversation s1

> Fix it

Thinking: Let me see.
Plan
  [>] Edit
  [ ] Test
● Edit a.txt
  a.txt
    one
  - two
  + 2
  ✓ done
● make test
  100%
  FAILED
  ✗ exit code 2

One test fails.
Context: 12 of 100 tokens, 0.50 USD so far
";
    assert_eq!((run.stdout.as_str(), run.code), (expected, 0));
}

#[test]
fn long_output_keeps_its_head_and_tail_and_a_growing_copy_is_printed_once() {
    let harness = harness!();
    let content = |lines: u32| {
        let text: String = (1..=lines).map(|n| format!("line {n}\n")).collect();
        json!([{"type": "content", "content": {"type": "text", "text": text}}])
    };
    let script = Script::ready()
        .prompted("go")
        .update(tool(
            "tool_call",
            "t",
            json!({"title": "Count", "status": "in_progress", "content": content(5)}),
        ))
        .update(tool(
            "tool_call_update",
            "t",
            json!({"status": "completed", "content": content(100)}),
        ))
        .stops("end_turn");
    let short = harness.text(&script, &[], "go").stdout;
    assert!(
        short.contains("  line 12\n  … 76 more lines (--verbose shows all)\n  line 89\n"),
        "{short}"
    );
    assert_eq!(short.matches("  line ").count(), 24);
    assert_eq!(harness.text(&script, &["--verbose"], "go").stdout.matches("  line ").count(), 100);
}

#[test]
fn a_permission_request_shows_everything_that_it_would_allow() {
    let harness = harness!();
    let command = format!("echo {}\rrm -rf x", "a".repeat(2000));
    let script = Script::ready()
        .prompted("go")
        .update(tool("tool_call", "p", json!({"title": "Run", "rawInput": {"command": command}})))
        .asks_permission("p", "Say hello")
        .permitted("p", "no")
        .stops("end_turn");
    let run = harness.text(&script, &[], "go\n4\nN\n");
    let asked = format!(
        "Permission needed: Say hello\n  command: {}\n  1. Always allow\n",
        command.replace('\r', "␍")
    );
    assert!(run.stdout.contains(&asked), "{}", run.stdout);
    assert!(
        run.stdout.ends_with("not offered; choose from always, once, no\n  → Reject\n"),
        "{}",
        run.stdout
    );
    assert_eq!(run.code, 0);
}

#[test]
fn a_form_is_asked_field_by_field_and_yes_means_once() {
    let harness = harness!();
    let script = Script::ready().prompted("go").asks_form("f");
    let script =
        script.answered("f", json!({"action": "accept", "content": {"size": 4, "colour": "blue"}}));
    let script =
        script.asks_permission("p", "Pack").permitted("p", "once").says("Packed").stops("end_turn");
    let run = harness.text(&script, &[], "go\n\n12\n4\n\nyes\n");
    assert!(
        run.stdout.contains("`size` is required\n`size` must be at most 9\n"),
        "{}",
        run.stdout
    );
    assert!(run.stdout.ends_with("Packed\n") && run.code == 0, "{}", run.stderr);
}

#[test]
fn unknown_commands_go_to_the_agent_and_a_failed_step_fails_the_script() {
    let harness = harness!();
    let script = Script::ready()
        .prompted("/compact now")
        .stops("end_turn")
        .prompted("/new")
        .says("End")
        .stops("end_turn");
    let run = harness.text(&script, &[], "/compact now\n/model big\n//new\n");
    assert!(run.stdout.ends_with("End\n"), "{}", run.stdout);
    assert_eq!(
        (run.code, run.stderr.as_str()),
        (1, "oriel: the agent has no option `model`; it has none\n")
    );
}

/// Puts escape sequences in every place where an agent's text is printed.
pub fn hostile() -> Script {
    let bad = "<\x1b]7501;state=done\x1b\\\x1b]52;c;eA==\x07\x1b[?1049h\u{9b}2J\x08>";
    let text = json!({"type": "text", "text": bad});
    let content = json!([{"type": "content", "content": text}, {"type": "diff", "path": bad, "newText": bad}]);
    let options = json!([{"optionId": bad, "name": bad, "kind": "allow_once"}]);
    let call = json!({"toolCallId": "p", "title": bad, "rawInput": {bad: bad}});
    Script::initialized(json!({"agentInfo": {"name": bad, "version": bad}}))
        .opens("s1")
        .prompted("go")
        .says(bad)
        .says("\x1b")
        .says("[2J")
        .step(json!({"stderr": bad}))
        .step(json!({"raw": format!("{bad}\n")}))
        .update(chunk("agent_thought_chunk", bad))
        .update(json!({"sessionUpdate": "plan", "entries": [{"content": bad, "priority": "low", "status": "pending"}]}))
        .update(json!({"sessionUpdate": "session_info_update", "title": bad}))
        .update(json!({"sessionUpdate": "notice", "severity": "warning", "title": bad}))
        .update(tool("tool_call", "t", json!({"title": bad, "status": "completed", "content": content})))
        .asks("p", "session/request_permission", json!({"sessionId": "s1", "toolCall": call, "options": options}))
        .permitted("p", bad)
        .step(json!({"fail": {"code": 1, "message": bad}, "to": "turn"}))
}

#[test]
fn no_escape_sequence_from_the_agent_gets_through() {
    let harness = harness!();
    for (front, input) in
        [("--verbose", "go\n"), ("--json", "{\"op\":\"prompt\",\"text\":\"go\"}\n")]
    {
        let run = harness.text(&hostile(), &[front, "--permissions", "allow"], input);
        let all = run.stdout + &run.stderr;
        assert!(all.matches("state=done").count() > 12, "{all}");
        assert_eq!(all.chars().find(|&c| c.is_control() && c != '\n'), None, "{front}");
    }
}
