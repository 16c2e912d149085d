//! Prompts, their queue, cancelling, and the journal.

use serde_json::json;

use crate::harness::harness;
use crate::script::Script;

#[test]
fn prompts_queue_in_order_and_the_state_follows() {
    let harness = harness!();
    let script = Script::ready().prompted("a").waits_for_list().says("A").stops("end_turn");
    let script = script.prompted("b").stops("max_tokens").prompted("c").stops("end_turn");
    let mut acp = harness.json(&script, &[]);
    acp.until(|event| event["state"] == "idle");
    for text in ["a", "b", "c"] {
        acp.prompt(text);
    }
    acp.send(json!({"op": "list"}));
    acp.finish();
    assert_eq!(acp.seen("queued", "/position"), [1, 2]);
    assert_eq!(acp.seen("turn_ended", "/id"), ["a", "b", "c"]);
    assert_eq!(acp.seen("turn_ended", "/stop_reason"), ["end_turn", "max_tokens", "end_turn"]);
    assert_eq!(acp.seen("status", "/state")[..3], ["starting", "idle", "working"]);
    assert_eq!(acp.seen("update", "/update/content/text"), ["A"]);
}

#[test]
fn a_cancel_stops_the_turn_and_drops_the_queue() {
    let harness = harness!();
    let script = Script::ready().prompted("long").cancelled().stops("cancelled");
    let mut acp = harness.json(&script.prompted("next").stops("end_turn"), &[]);
    acp.prompt("long");
    acp.prompt("queued");
    acp.next("queued");
    acp.send(json!({"op": "cancel"}));
    assert_eq!(acp.outcome("queued"), "cancelled");
    assert_eq!(acp.next("turn_ended")["stop_reason"], "cancelled");
    assert_eq!(acp.next("status")["state"], "idle");
    assert_eq!(acp.call(json!({"op": "cancel"})), "done");
    acp.prompt("next");
    acp.finish();
}

#[test]
fn a_turn_in_one_conversation_holds_up_no_other() {
    let harness = harness!();
    let script = Script::ready().prompted("long").opens("s2");
    let script = script
        .expect("session/prompt", json!({"sessionId": "s2"}))
        .reply(json!({"stopReason": "end_turn"}));
    let mut acp = harness.json(&script.cancelled().stops("cancelled"), &[]);
    acp.prompt("long");
    acp.send(json!({"op": "new"}));
    acp.prompt("short");
    assert_eq!(acp.outcome("short"), "done");
    assert_eq!(acp.call(json!({"op": "cancel", "session": "s1"})), "done");
    acp.finish();
}

#[test]
fn a_failed_turn_is_an_error_and_the_next_one_runs() {
    let harness = harness!();
    let error =
        json!({"code": -32603, "message": "Internal error", "data": {"details": "overloaded"}});
    let script = Script::ready().prompted("a").step(json!({"fail": error, "to": "turn"}));
    let mut acp = harness.json(&script.prompted("b").stops("end_turn"), &[]);
    acp.prompt("a");
    assert_eq!(
        acp.next("failed")["error"]["message"],
        "session/prompt failed: Internal error (overloaded)"
    );
    assert_eq!(acp.next("status")["state"], "error");
    acp.prompt("b");
    acp.until(|event| event["state"] == "done");
    acp.finish();
}

#[test]
fn a_reader_resumes_from_a_cursor_or_is_told_of_the_gap() {
    let harness = harness!();
    let mut acp = harness
        .json(&Script::ready().prompted("go").says("x").times(11_000).stops("end_turn"), &[]);
    acp.prompt("go");
    let last = acp.until(|event| event["state"] == "done")["seq"].as_u64().unwrap();
    let live = acp.events.clone();
    assert!(live.iter().map(|event| event["seq"].as_u64().unwrap()).eq(1..=last));

    let oldest = last - 10_000;
    for (cursor, gap, count) in [
        (last - 3, false, 3),
        (oldest, false, 10_000),
        (oldest - 1, true, 10_000),
        (last + 1, true, 0),
    ] {
        acp.send(json!({"op": "events", "cursor": cursor}));
        let page = acp.next("events");
        assert_eq!((&page["gap"], &page["cursor"]), (&json!(gap), &json!(last)));
        assert!(page["events"].as_array().unwrap()[..] == live[live.len() - count..]);
    }
    acp.finish();
}

#[test]
fn a_reader_that_stalls_loses_nothing_and_can_still_cancel() {
    let harness = harness!();
    let arrived = harness.oriel.home().join("arrived");
    let listen = Script::default().cancelled().step(json!({"create": arrived}));
    let script =
        Script::ready().prompted("go").says(&"x".repeat(10_000)).times(300).meanwhile(listen);
    let mut acp = harness.json(&script.stops("cancelled"), &[]);
    acp.prompt("go");
    acp.next("update");
    // Nobody reads the output now, and the pipes hold far less than the agent is sending.
    acp.send(json!({"op": "cancel"}));
    oriel_test_support::wait_until("the cancel to reach the agent", || arrived.exists());
    acp.finish();
    assert_eq!(acp.seen("update", "/seq").len(), 300);
}

#[test]
fn what_is_no_operation_is_refused_and_the_rest_goes_on() {
    let harness = harness!();
    let mut acp = harness.json(&Script::ready().prompted("fine").stops("end_turn"), &[]);
    for line in
        ["{", "[]", r#"{"op":"explode"}"#, r#"{"op":"new","command":["sh"]}"#, r#"{"op":"prompt"}"#]
    {
        acp.send(line);
        assert_eq!(acp.next("failed")["error"]["code"], "invalid_request", "{line}");
    }
    acp.send("\r\n\u{feff}{\"op\":\"prompt\",\"text\":\"fine\"}\r");
    acp.finish();
}

#[test]
fn the_queue_has_a_limit() {
    let harness = harness!();
    let mut acp = harness.json(&Script::ready().prompted("0").cancelled().stops("cancelled"), &[]);
    acp.next("opened");
    for number in 0..258 {
        acp.prompt(&number.to_string());
    }
    assert_eq!(acp.outcome("257"), "limit_exceeded");
    acp.send(json!({"op": "cancel"}));
    acp.finish();
    assert_eq!(acp.seen("failed", "/id").len(), 257);
}
