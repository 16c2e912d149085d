//! Many calls on one connection.

use oriel_protocol::agent::MAX_CALLS;
use oriel_test_support::{ALL_ACCESS, Instance, json, wait_until};

use crate::probe::Host;

#[test]
fn one_server_is_one_connection_whose_calls_are_bounded_and_can_be_cancelled() {
    let oriel = Instance::open();
    let session = oriel.spawn(&["sh", "-c", "read go; echo released; exec sleep 600"]);
    let host = Host::of(&oriel);
    let mut mcp = oriel.mcp_json();
    mcp.call("list_sessions", json!({}));
    let descriptors = host.descriptors();

    let wait = json!({ "session": session, "pattern": "released", "timeout_ms": 120_000 });
    let mut waits: Vec<_> =
        (0..=MAX_CALLS).map(|_| mcp.begin_call("wait_for", wait.clone())).collect();
    let refused = mcp.receive(|message| message["id"].is_u64());
    assert_eq!(refused["result"]["structuredContent"]["error"]["code"], "limit_exceeded");
    waits.retain(|id| refused["id"] != *id);
    wait_until("the waits to share one connection", || host.descriptors() <= descriptors);

    mcp.notify("notifications/cancelled", json!({ "requestId": waits.pop() }));
    wait_until("room for a call", || !mcp.try_call("list_sessions", json!({})).is_error);
    oriel.call("send_input", json!({ "session": session, "submit": true, "timeout_ms": 0 }));
    for id in waits {
        assert_eq!(mcp.finish_call(id).json["outcome"], "matched");
    }
}

#[test]
fn a_change_of_the_settings_file_applies_to_the_very_next_call() {
    let oriel = Instance::open();
    let session = json!({ "session": oriel.spawn(&["cat"]) });
    let mut mcp = oriel.mcp();
    for _ in 0..20 {
        mcp.call("read_screen", session.clone());
        oriel.write_settings("");
        let refusal = mcp.try_call("read_screen", session.clone()).text;
        assert!(refusal.starts_with("observe_disabled: "), "{refusal}");
        oriel.write_settings(ALL_ACCESS);
    }
}
