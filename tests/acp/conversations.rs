//! Capabilities, and opening, listing, configuring and closing conversations.

use serde_json::{Value, json};

use crate::harness::harness;
use crate::script::{Script, chunk};

#[test]
fn we_advertise_only_what_we_serve_and_hand_over_our_mcp_server() {
    let harness = harness!();
    let served = json!({
        "fs": {"readTextFile": false, "writeTextFile": false},
        "terminal": false,
        "auth": {"terminal": false},
        "elicitation": {"form": {}, "url": null},
    });
    let home = [json!({"name": "ORIEL_HOME", "value": harness.oriel.oriel_home()})];
    let server = json!({"name": "oriel", "type": null, "command": env!("CARGO_BIN_EXE_oriel"), "args": ["mcp"], "env": home});
    for (flags, servers) in [(&[][..], json!([server])), (&["--no-mcp"], json!([]))] {
        let script = Script::default().expect("initialize", json!({"clientCapabilities": served}));
        let script = script.reply(json!({"protocolVersion": 1}));
        let script = script
            .expect("session/new", json!({"cwd": harness.oriel.home(), "mcpServers": servers}));
        let flags = [flags, &["--cwd", harness.oriel.home().to_str().unwrap()]].concat();
        harness.json(&script.reply(json!({"sessionId": "s1"})), &flags).finish();
    }
}

#[test]
fn what_was_not_advertised_is_refused_before_a_byte_is_sent() {
    let harness = harness!();
    let mut acp = harness.json(&Script::initialized(json!({})).opens("s1"), &[]);
    let image = json!({"type": "image", "data": "", "mimeType": "image/png"});
    for operation in [
        json!({"op": "load", "session": "old"}),
        json!({"op": "resume", "session": "old"}),
        json!({"op": "fork"}),
        json!({"op": "list"}),
        json!({"op": "close"}),
        json!({"op": "set", "option": "model", "value": "big"}),
        json!({"op": "prompt", "content": [image]}),
    ] {
        assert_eq!(acp.call(operation.clone()), "unsupported", "{operation}");
    }
    assert_eq!(acp.call(json!({"op": "authenticate", "method": "key"})), "not_offered");
    acp.finish();
}

#[test]
fn method_not_found_for_what_was_advertised_ends_the_connection() {
    let harness = harness!();
    let script = Script::ready().expect("session/load", json!({})).fail(-32601, "Method not found");
    let mut acp = harness.json(&script, &[]);
    assert_eq!(acp.call(json!({"op": "load", "session": "old"})), "ended");
    let (ended, code) = acp.ending();
    assert_eq!(
        (&ended["reason"], &ended["exit_code"], code),
        (&json!("protocol_violation"), &json!(0), 1)
    );
    assert!(ended["message"].as_str().unwrap().contains("session/load"));
}

#[test]
fn another_protocol_version_ends_the_connection() {
    let harness = harness!();
    let script =
        Script::default().expect("initialize", json!({})).reply(json!({"protocolVersion": 2}));
    let (ended, _) = harness.json(&script, &[]).ending();
    assert_eq!((&ended["reason"], &ended["exit_code"]), (&json!("protocol_violation"), &json!(0)));
}

#[test]
fn updates_ahead_of_a_load_response_are_kept() {
    let harness = harness!();
    let script = Script::capable().expect("session/load", json!({"sessionId": "old"}));
    let script = script.update_of("old", chunk("user_message_chunk", "Hi"));
    let script = script.update_of("other", chunk("agent_message_chunk", "stray"));
    let script = script.update_of("old", chunk("agent_message_chunk", "Hello"));
    let script = script.update_of(
        "old",
        json!({"sessionUpdate": "config_option_update", "configOptions": [model("big")]}),
    );
    let script = script.reply(Value::Null).update_of("old", chunk("agent_message_chunk", "live"));
    let mut acp = harness.json(&script.waits_for_list(), &["--load", "old"]);
    assert_eq!(acp.call(json!({"op": "list"})), "done");
    acp.finish();
    assert_eq!(acp.seen("update", "/update/content/text"), ["Hi", "Hello", "live"]);
    assert_eq!(acp.seen("update", "/history"), [true, true, false]);
    assert_eq!(acp.seen("options", "/options/0/current").last().unwrap(), "big");
}

#[test]
fn a_failed_load_starts_anew_and_says_that_the_memory_is_gone() {
    let harness = harness!();
    for (flag, method) in [("--load", "session/load"), ("--resume", "session/resume")] {
        let script =
            Script::capable().expect(method, json!({"sessionId": "old"})).fail(-32002, "Not found");
        let script = script.opens("s1").prompted("go").says("Fresh").stops("end_turn");
        let run = harness.text(&script, &[flag, "old"], "go\n");
        assert_eq!(run.code, 0, "{}", run.stderr);
        assert!(run.stdout.contains("Not found\nIts memory is gone"), "{}", run.stdout);
        assert!(run.stdout.contains("New conversation s1") && run.stdout.contains("Fresh"));
    }
}

#[test]
fn a_conversation_is_attached_once_here_and_elsewhere() {
    let harness = harness!();
    let resumes = |script: Script, id| {
        script.expect("session/resume", json!({"sessionId": id})).reply(json!({}))
    };
    let script =
        resumes(Script::ready(), "old").expect("session/close", json!({"sessionId": "old"}));
    let mut first = harness.json(&script.reply(json!({})), &[]);
    first.send(json!({"op": "resume", "session": "old"}));
    assert_eq!(first.call(json!({"op": "load", "session": "old"})), "already_attached");
    assert_eq!(first.call(json!({"op": "resume", "session": "s1"})), "already_attached");

    let mut second = harness.json(&resumes(Script::ready(), "old"), &[]);
    assert_eq!(second.call(json!({"op": "resume", "session": "old"})), "already_attached");
    assert_eq!(first.call(json!({"op": "close"})), "done");
    assert_eq!(second.call(json!({"op": "resume", "session": "old"})), "done");
    first.finish();
    second.finish();
    assert_eq!(
        std::fs::read_dir(oriel_protocol::Home::at(harness.oriel.oriel_home()).state().join("acp"))
            .unwrap()
            .count(),
        0
    );
}

#[test]
fn fork_switch_close_and_list() {
    let harness = harness!();
    let page = |id: &str, next: Value| json!({"sessions": [{"sessionId": id, "cwd": "/"}], "nextCursor": next});
    let script = Script::ready()
        .expect("session/fork", json!({"sessionId": "s1"}))
        .reply(json!({"sessionId": "s2"}));
    let script =
        script.expect("session/list", json!({"cursor": null})).reply(page("s1", "more".into()));
    let script =
        script.expect("session/list", json!({"cursor": "more"})).reply(page("s2", Value::Null));
    // The agent leaves the turn unanswered when it closes the conversation.
    let script = script
        .prompted("go")
        .cancelled()
        .expect("session/close", json!({"sessionId": "s1"}))
        .reply(json!({}));
    let script = script
        .expect("session/prompt", json!({"sessionId": "s2"}))
        .reply(json!({"stopReason": "end_turn"}));
    let mut acp = harness.json(&script, &[]);
    for operation in
        [json!({"op": "fork"}), json!({"op": "list"}), json!({"op": "switch", "session": "s1"})]
    {
        assert_eq!(acp.call(operation), "done");
    }
    acp.prompt("go");
    acp.send(json!({"op": "close"}));
    assert_eq!(acp.outcome("go"), "cancelled");
    assert_eq!(acp.call(json!({"op": "prompt", "session": "s1", "text": "x"})), "not_attached");
    acp.prompt("in the fork");
    acp.finish();
    assert_eq!(acp.seen("listed", "/sessions/1/sessionId"), ["s2"]);
}

#[test]
fn a_list_goes_on_past_an_empty_page_until_its_cursor_stands_still() {
    let harness = harness!();
    let found = json!([{"sessionId": "old", "cwd": "/"}]);
    let script = Script::ready()
        .expect("session/list", json!({"cursor": null}))
        .reply(json!({"sessions": [], "nextCursor": "a"}))
        .expect("session/list", json!({"cursor": "a"}))
        .reply(json!({"sessions": found, "nextCursor": "b"}))
        .expect("session/list", json!({"cursor": "b"}))
        .reply(json!({"sessions": [], "nextCursor": "b"}));
    let mut acp = harness.json(&script, &[]);
    assert_eq!(acp.call(json!({"op": "list"})), "done");
    acp.finish();
    assert_eq!(acp.seen("listed", "/sessions/0/sessionId"), ["old"]);
    assert_eq!(acp.seen("listed", "/truncated"), [true]);
}

#[test]
fn a_model_is_set_through_the_older_models_field() {
    let harness = harness!();
    let offered = json!([{"modelId": "auto", "name": "Auto"}, {"modelId": "pro-1", "name": "Pro"}]);
    let models = json!({"availableModels": offered, "currentModelId": "auto"});
    let script = Script::capable()
        .expect("session/new", json!({}))
        .reply(json!({"sessionId": "s1", "models": models}))
        .expect("session/set_model", json!({"sessionId": "s1", "modelId": "pro-1"}))
        .reply(json!({}));
    let mut acp = harness.json(&script, &["--model", "pro"]);
    assert_eq!(acp.call(json!({"op": "set", "option": "model", "value": "huge"})), "not_offered");
    acp.finish();
    assert_eq!(acp.seen("options", "/options/0/current"), ["auto", "pro-1"]);
}

#[test]
fn a_prompt_behind_a_failed_opening_does_not_go_to_the_conversation_before() {
    let harness = harness!();
    let script = Script::ready().expect("session/new", json!({})).fail(-32603, "No room");
    let mut acp = harness.json(&script, &[]);
    acp.send(format!(
        "{}\n{}",
        json!({"op": "new"}),
        json!({"op": "prompt", "id": "go", "text": "go"})
    ));
    assert_eq!(acp.outcome("go"), "cancelled");
    acp.finish();
}

fn model(current: &str) -> Value {
    let options = json!([{"group": "g", "name": "All", "options": [{"value": "small", "name": "Small"}, {"value": "big", "name": "Big One"}]}]);
    json!({"id": "llm", "name": "Model", "category": "model", "type": "select", "currentValue": current, "options": options})
}

fn with_options() -> Script {
    opens_with_options(Script::capable(), "s1")
}

fn opens_with_options(script: Script, session: &str) -> Script {
    let modes = json!({"currentModeId": "code", "availableModes": [{"id": "code", "name": "Code"}, {"id": "plan", "name": "Plan"}]});
    let opened = json!({"sessionId": session, "modes": modes, "configOptions": [model("small")]});
    script.expect("session/new", json!({})).reply(opened)
}

#[test]
fn model_and_mode_are_set_through_what_the_agent_offers() {
    let harness = harness!();
    let fast = json!({"id": "fast", "name": "Fast", "type": "boolean", "currentValue": false});
    let script = with_options()
        .expect("session/set_config_option", json!({"configId": "llm", "value": "big"}));
    let script = script.reply(json!({"configOptions": [model("big"), fast]}));
    let script = script.expect("session/set_mode", json!({"modeId": "plan"})).reply(json!({}));
    let script = script.expect(
        "session/set_config_option",
        json!({"configId": "fast", "type": "boolean", "value": true}),
    );
    let script = script.reply(json!({"configOptions": [model("big")]}));
    let mut acp = harness.json(&script, &["--model", "big one", "--mode", "PLAN"]);
    assert_eq!(acp.call(json!({"op": "set", "option": "model", "value": "huge"})), "not_offered");
    assert_eq!(acp.call(json!({"op": "set", "option": "fast", "value": true})), "done");
    acp.finish();
    assert_eq!(acp.seen("options", "/options/1/current").last().unwrap(), "plan");
}

#[test]
fn the_command_lines_mode_holds_in_every_conversation() {
    let harness = harness!();
    let plan = |script: Script, id| {
        script
            .expect("session/set_mode", json!({"sessionId": id, "modeId": "plan"}))
            .reply(json!({}))
    };
    let script = plan(opens_with_options(plan(with_options(), "s1"), "s2"), "s2");
    let mut acp = harness.json(&script.prompted("go").stops("end_turn"), &["--mode", "plan"]);
    acp.send(json!({"op": "new"}));
    acp.prompt("go");
    acp.finish();
}

#[test]
fn no_prompt_is_sent_when_the_mode_asked_for_cannot_be_had() {
    let harness = harness!();
    let (ended, code) =
        harness.json(&with_options(), &["--mode", "read-only", "-p", "go"]).ending();
    assert_eq!(
        (&ended["reason"], &ended["exit_code"], code),
        (&json!("start_failed"), &json!(0), 1)
    );
    assert_eq!(ended["message"], "`mode` cannot be `read-only`; choose from code, plan");
}
