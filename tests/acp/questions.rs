//! Permission requests, forms and logins: each is answered exactly once. The fixture agent fails
//! on any answer that it does not expect, so `finish` also shows that there was no second one.

use serde_json::{Value, json};

use crate::harness::harness;
use crate::script::Script;

fn answer(question: u64, answer: impl Into<Value>) -> Value {
    json!({"op": "answer", "question": question, "answer": answer.into()})
}

#[test]
fn a_permission_request_stays_open_in_order_until_an_offered_answer() {
    let harness = harness!();
    let script = Script::ready()
        .prompted("go")
        .says("before")
        .asks_permission("p", "Delete it")
        .says("after");
    let mut acp =
        harness.json(&script.waits_for_list().permitted("p", "once").stops("end_turn"), &[]);
    acp.prompt("go");
    acp.until(|event| event["update"]["content"]["text"] == "after");
    let kinds: Vec<_> =
        acp.events.iter().rev().take(4).map(|event| event["event"].clone()).collect();
    assert_eq!(kinds, ["update", "status", "question", "update"]);
    assert_eq!(acp.call(json!({"op": "list"})), "done");
    assert_eq!(acp.call(answer(1, "maybe")), "not_offered");
    assert_eq!(acp.call(json!({"op": "decline", "question": 1})), "not_offered");
    assert_eq!(acp.seen("status", "/state").last().unwrap(), "blocked");
    assert_eq!(acp.call(answer(1, "once")), "done");
    assert_eq!(acp.call(answer(1, "once")), "no_such_question");
    acp.finish();
}

#[test]
fn a_cancel_answers_the_open_questions_and_those_that_cross_it() {
    let harness = harness!();
    let script =
        Script::ready().prompted("go").asks_permission("p", "One").asks_form("f").cancelled();
    let script = script.permission_cancelled("p").answered("f", json!({"action": "cancel"}));
    let script =
        script.asks_permission("late", "Two").permission_cancelled("late").stops("cancelled");
    let mut acp = harness.json(&script, &[]);
    acp.prompt("go");
    acp.until(|event| event["kind"] == "form");
    acp.send(json!({"op": "cancel"}));
    acp.next("turn_ended");
    assert_eq!(acp.call(answer(1, "once")), "no_such_question");
    acp.finish();
    assert_eq!(acp.seen("answered", "/by"), ["cancel"; 3]);
}

#[test]
fn the_agent_can_withdraw_a_question() {
    let harness = harness!();
    let withdraw = json!({"send": {"method": "$/cancel_request", "params": {"requestId": "p"}}});
    let script = Script::ready()
        .prompted("go")
        .asks_permission("p", "One")
        .step(withdraw.clone())
        .step(withdraw);
    let mut acp = harness.json(&script.permission_cancelled("p").stops("end_turn"), &[]);
    acp.prompt("go");
    assert_eq!(acp.next("answered")["by"], "agent");
    acp.finish();
}

#[test]
fn a_policy_answers_for_this_once_and_leaves_forms_to_the_person() {
    let harness = harness!();
    for (policy, option) in [("allow", "once"), ("deny", "no")] {
        let script =
            Script::ready().prompted("go").asks_permission("p", "One").permitted("p", option);
        let script =
            script.asks_form("f").answered("f", json!({"action": "decline"})).stops("end_turn");
        let mut acp = harness.json(&script, &["--permissions", policy]);
        acp.prompt("go");
        acp.until(|event| event["state"] == "blocked");
        assert_eq!(acp.call(json!({"op": "decline", "question": 2})), "done");
        acp.finish();
        assert_eq!(acp.seen("answered", "/by"), ["policy", "person"]);
    }
}

#[test]
fn a_form_takes_only_values_that_fit_it() {
    let harness = harness!();
    let content = json!({"size": 3, "colour": "red"});
    let script = Script::ready().prompted("go").asks_form("f");
    let script =
        script.answered("f", json!({"action": "accept", "content": content})).stops("end_turn");
    let mut acp = harness.json(&script, &[]);
    acp.prompt("go");
    assert_eq!(acp.next("question")["fields"][0]["name"], "size");
    let wrong = json!([{}, {"size": 10}, {"size": 1.5}, {"size": "3"}, {"size": 3, "colour": "green"}, {"size": 3, "x": 1}, "red"]);
    for values in wrong.as_array().unwrap() {
        assert_eq!(acp.call(answer(1, values.clone())), "not_offered", "{values}");
    }
    assert_eq!(acp.call(answer(1, content)), "done");
    acp.finish();
}

#[test]
fn what_we_did_not_advertise_is_declined_or_unknown() {
    let harness = harness!();
    let url = json!({"mode": "url", "sessionId": "s1", "message": "Open", "elicitationId": "e", "url": "https://example.com/"});
    let script = Script::ready().prompted("go").asks("u", "elicitation/create", url);
    let script = script.answered("u", json!({"action": "decline"}));
    let script = ["terminal/create", "fs/read_text_file", "mcp/message"].into_iter().fold(
        script,
        |script, method| {
            let refused = json!({"expect": {"id": method, "error": {"code": -32601}}});
            script.asks(method, method, json!({"sessionId": "s1", "command": "true"})).step(refused)
        },
    );
    let script = script.asks("bad", "session/request_permission", json!({"sessionId": "s1"}));
    let script = script.step(json!({"expect": {"id": "bad", "error": {"code": -32602}}}));
    let mut acp = harness.json(&script.stops("end_turn"), &[]);
    acp.prompt("go");
    acp.finish();
    assert_eq!((acp.seen("question", "").len(), acp.seen("log", "").len()), (0, 5));
}

#[test]
fn a_question_that_nobody_can_answer_cancels_its_turn() {
    let harness = harness!();
    let script = Script::ready().prompted("go").asks_permission("p", "Delete it").cancelled();
    let mut acp = harness.json(&script.permission_cancelled("p").stops("cancelled"), &[]);
    acp.prompt("go");
    drop(acp.child.stdin.take());
    let (ended, code) = acp.ending();
    assert_eq!((&ended["reason"], &ended["exit_code"], code), (&json!("incomplete"), &json!(0), 1));
}

fn with_logins() -> Script {
    let command =
        json!({"type": "terminal", "id": "command", "name": "Run this", "args": ["--login"]});
    Script::initialized(json!({"authMethods": [{"id": "key", "name": "API key"}, command]}))
}

#[test]
fn a_demand_for_a_login_is_a_question_and_the_call_is_sent_again() {
    let harness = harness!();
    let script =
        with_logins().expect("session/new", json!({})).fail(-32000, "Authentication required");
    let script =
        script.expect("authenticate", json!({"methodId": "key"})).fail(-32603, "No key is set");
    let script = script.expect("authenticate", json!({"methodId": "key"})).reply(json!({}));
    let mut acp = harness.json(&script.opens("s1").prompted("go").stops("end_turn"), &[]);
    acp.prompt("go");
    assert_eq!(acp.next("question")["choices"], json!([{"id": "key", "name": "API key"}]));
    assert_eq!(acp.call(answer(1, "command")), "not_offered");
    assert_eq!(acp.call(answer(1, "key")), "agent_error");
    assert_eq!(acp.call(json!({"op": "authenticate", "method": "key"})), "done");
    acp.finish();
}

#[test]
fn a_login_can_come_first_and_one_that_hangs_can_be_cancelled() {
    let harness = harness!();
    let script = with_logins()
        .expect("authenticate", json!({"methodId": "key"}))
        .reply(Value::Null)
        .opens("s1");
    let script =
        script.expect("authenticate", json!({})).says("waiting").prompted("go").stops("end_turn");
    let mut acp = harness.json(&script, &["--login", "key"]);
    acp.send(json!({"op": "authenticate", "method": "key", "id": "again"}));
    acp.next("update");
    acp.send(json!({"op": "cancel"}));
    assert_eq!(acp.outcome("again"), "cancelled");
    acp.prompt("go");
    acp.finish();
}
