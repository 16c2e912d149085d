//! `wait_for_events`.

use oriel_test_support::{Instance, Value, Viewer, json};

use crate::{assert_has, run, string};

/// Reads from `cursor` until an event of `last`'s kind, and says whether there was a gap.
fn read_until(oriel: &Instance, mut cursor: Value, last: &str) -> (Vec<Value>, bool) {
    let (mut events, mut gap) = (Vec::<Value>::new(), false);
    while !events.iter().any(|event| event["kind"] == last) {
        let page = oriel.call("wait_for_events", json!({ "cursor": cursor }));
        assert_ne!(page["events"], json!([]), "no {last} came");
        events.extend(page["events"].as_array().unwrap().iter().cloned());
        (cursor, gap) = (page["cursor"].clone(), gap || page["gap"] == true);
    }
    (events, gap)
}

fn cursor(oriel: &Instance) -> Value {
    oriel.call("list_sessions", json!({}))["cursor"].clone()
}

#[test]
fn case_15_a_session_that_is_never_shown_has_a_size_answers_queries_and_emits_events() {
    let oriel = Instance::open();
    let start = cursor(&oriel);
    let session = oriel.spawn(&["bash"]);
    let asked = r"stty size; IFS= read -rsd R -p $'\e[6n' at; echo ${at#*;}; printf '\a\e]777;notify;Build;done\a'; (exit 3)";
    assert_has(&run(&oriel, &session, asked), json!({ "output": "40 120\n1" }));
    run(&oriel, &session, "exit");
    let (events, gap) = read_until(&oriel, start, "session_exited");
    let kinds =
        events.iter().map(|event| string(&event["kind"])).filter(|kind| *kind != "status_changed");
    assert_eq!(
        kinds.collect::<Vec<_>>(),
        ["session_opened", "bell", "notification", "command_finished", "session_exited"]
    );
    let of = |kind: &str| events.iter().find(|event| event["kind"] == kind).unwrap();
    assert_has(of("notification"), json!({ "title": "Build", "body": "done", "session": session }));
    assert_has(of("command_finished"), json!({ "exit_code": 3, "command_id": 1 }));
    assert!(!gap);
}

#[test]
fn case_17_a_reader_that_was_away_gets_every_event_or_a_gap() {
    for (count, kept) in [(5000, true), (20_000, false)] {
        let oriel = Instance::open();
        let start = cursor(&oriel);
        let session =
            oriel.spawn(&["sh", "-c", &format!("printf '\\033]9;n%s\\007' $(seq {count})")]);
        oriel.wait_for_status(&session, "exited");
        let (events, gap) = read_until(&oriel, start, "session_exited");
        let notifications = events.iter().filter(|event| event["kind"] == "notification").count();
        assert_eq!((notifications == count, gap), (kept, !kept));
    }
}

#[test]
fn a_flood_costs_no_other_session_its_events_and_an_unshared_one_causes_no_gap() {
    let oriel = Instance::with_settings("[access]\nobserve = 'shared'\nact = 'shared'\n");
    let start = cursor(&oriel);
    let quiet = oriel.spawn(&["printf", r"\033]9;kept\007"]);
    oriel.wait_for_status(&quiet, "exited");
    let flood = ["sh", "-c", r"printf '\a\033]9;n%s\007' $(seq 20000); echo flooded; exec cat"];
    let read = |session: Option<&str>| {
        let mut arguments = json!({ "cursor": start });
        if let Some(session) = session {
            arguments["session"] = session.into();
        }
        oriel.call("wait_for_events", arguments)
    };
    let before = read(None)["events"].clone();
    assert!(before.as_array().unwrap().iter().any(|event| event["body"] == "kept"));

    let mut person = Viewer::connect(&oriel);
    let unshared = person.spawn(Viewer::launch(&flood), None);
    person.view(unshared);
    person.wait_for_text(unshared, "flooded");
    assert_has(&read(None), json!({ "events": before, "gap": false }));

    oriel.wait_for_text(&oriel.spawn(&flood), "flooded");
    assert_has(&read(Some(&quiet)), json!({ "events": before, "gap": false }));
    assert_eq!(read(None)["gap"], true);
}

#[test]
fn a_stall_fires_once_for_each_silence_and_only_while_running() {
    let oriel = Instance::open_with("stall_seconds = 0.4\n");
    let (idle, start) = (oriel.spawn(&["bash"]), cursor(&oriel));
    oriel.spawn(&["sh", "-c", "sleep 1.5; echo awake; sleep 1.5"]);
    let (events, _) = read_until(&oriel, start, "session_exited");
    let stalls: Vec<_> = events.iter().filter(|event| event["kind"] == "stalled").collect();
    assert!(
        stalls.len() == 2 && stalls.iter().all(|stall| stall["session"] != *idle),
        "{stalls:?}"
    );
}

#[test]
fn a_wait_with_nothing_to_tell_times_out_normally() {
    let oriel = Instance::open();
    let start = cursor(&oriel);
    let result = oriel.call("wait_for_events", json!({ "cursor": start, "timeout_ms": 50 }));
    assert_has(&result, json!({ "events": [], "cursor": start, "gap": false }));
}
