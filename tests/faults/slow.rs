//! One slow thing holds up nothing else. A named pipe in place of a file stands in for a hung disk.

use std::fs::{self, File};
use std::path::Path;

use oriel_protocol::SessionId;
use oriel_protocol::layout::Edit;
use oriel_protocol::viewer::{ToHost, ToViewer};
use oriel_test_support::{Instance, Viewer, json, run, wait_until};

/// Makes whoever opens `path` wait, until someone else opens its other end.
fn hang(oriel: &Instance, path: &Path) {
    let pipe = path.with_extension("pipe");
    run(oriel.program("mkfifo").arg(&pipe)).success();
    fs::rename(pipe, path).unwrap();
}

/// A viewer that shows a session of `cat`.
fn person_at_cat(oriel: &Instance) -> (Viewer, SessionId) {
    let mut person = Viewer::connect(oriel);
    let session = person.spawn(Viewer::launch(&["cat"]), None);
    person.view(session);
    (person, session)
}

/// Each word needs a key to go in, and a `Ready` and a frame to come out.
fn assert_echoes(person: &mut Viewer, session: SessionId) {
    for word in ["one", "two", "three"] {
        person.type_text(session, word);
        person.wait_for_text(session, word);
    }
}

#[test]
fn input_that_is_held_up_delays_no_other_session_and_loses_no_key() {
    let oriel = Instance::open();
    let (mut person, free) = person_at_cat(&oriel);
    let mut mcp = oriel.mcp_json();
    let held = oriel.spawn(&["cat"]);
    let keys = vec!["escape"; 50];
    let escapes = mcp.begin_call("send_input", json!({ "session": held, "keys": keys }));
    oriel.wait_for_text(&held, "^[");

    let typed: String = ('a'..='z').cycle().take(500).collect();
    for key in typed.chars() {
        person.type_text(held.parse().unwrap(), &key.to_string());
    }
    assert_echoes(&mut person, free);
    let screen = || oriel.screen(&held).replace('\n', "");
    assert!(screen().matches("^[").count() < 50, "the other session waited for the Escapes");

    mcp.finish_call(escapes);
    wait_until("every key, in order", || screen().replace("^[", "") == typed);
}

#[test]
fn a_spawn_that_hangs_holds_up_only_a_sync() {
    let oriel = Instance::open();
    let (mut person, session) = person_at_cat(&oriel);
    let ids = oriel.state().join("last-session");
    hang(&oriel, &ids);
    person.send(&ToHost::Spawn { launch: Viewer::launch(&["cat"]), place: None });
    person.send(&ToHost::Sync);
    assert_echoes(&mut person, session);
    oriel.wait_for_text(&session.to_string(), "three");
    let next_answer = |_: &Viewer, message: &ToViewer| match message {
        ToViewer::Spawned(_) => Some("spawned"),
        ToViewer::Synced => Some("synced"),
        _ => None,
    };
    person.send(&ToHost::Edit(Edit::ToggleZoom));
    person.send(&ToHost::Confirm);
    assert_eq!(person.receive(next_answer), "synced");

    let _other_end = File::open(ids).unwrap();
    assert_eq!([(); 2].map(|()| person.receive(next_answer)), ["spawned", "synced"]);
}

#[test]
fn sessions_that_are_still_starting_hold_their_names_and_count() {
    let oriel = Instance::open_with("max_agent_sessions = 2");
    let mut mcp = oriel.mcp_json();
    mcp.call("list_sessions", json!({}));
    let ids = oriel.state().join("last-session");
    hang(&oriel, &ids);
    let calls = ["a", "a", "b", "c"]
        .map(|name| mcp.begin_call("spawn_session", json!({ "command": ["cat"], "name": name })));
    assert!(mcp.finish_call(calls[1]).text.contains("is named \"a\" already"));
    assert!(mcp.finish_call(calls[3]).text.starts_with("limit_exceeded: agents hold 2 sessions"));

    // A spawn that is cancelled too late has still happened, and the journal says so.
    mcp.notify("notifications/cancelled", json!({ "requestId": calls[2] }));
    let _other_end = File::open(ids).unwrap();
    assert!(!mcp.finish_call(calls[0]).is_error);
    let spawned = || oriel.journal().iter().filter(|entry| entry["outcome"] == "ok").count();
    wait_until("both spawns to be journaled", || spawned() == 2);
}

#[test]
fn a_journal_that_hangs_holds_up_only_the_replies_of_acting_calls() {
    let oriel = Instance::open();
    let (mut person, session) = person_at_cat(&oriel);
    // The host reads the older file before its first entry, to go on counting.
    let older = oriel.state().join("journal.old.jsonl");
    hang(&oriel, &older);
    let mut mcp = oriel.mcp_json();
    let input = json!({ "session": session, "text": "acted", "timeout_ms": 0 });
    let acting = mcp.begin_call("send_input", input);
    person.wait_for_text(session, "acted");
    assert_echoes(&mut person, session);
    let listing = mcp.begin_call("list_sessions", json!({}));
    assert_eq!(mcp.receive(|message| message["id"].is_u64())["id"], listing);

    fs::write(older, "").unwrap();
    assert!(!mcp.finish_call(acting).is_error);
    let journal = fs::read_to_string(oriel.state().join("journal.jsonl")).unwrap();
    assert!(journal.contains("send_input"), "{journal}");
}
