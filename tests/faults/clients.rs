//! Clients that are killed or stopped lose nothing, and keep nobody waiting.

use oriel_protocol::viewer::ToHost;
use oriel_test_support::{Instance, Viewer, json, signal, wait_until};

use crate::probe::{Host, all_lines, events};

#[test]
fn servers_and_viewers_killed_at_any_moment_lose_no_output_and_no_event() {
    let oriel = Instance::open();
    let host = Host::of(&oriel);
    let script = r"stty -echo; echo ready; while read n; do seq -f $n.%g 200; printf '\033]9;round %s\a' $n; done";
    let session = oriel.spawn(&["sh", "-c", script]);
    oriel.wait_for_text(&session, "ready");
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..20 {
        let (mut mcp, mut viewer) = (oriel.mcp(), Viewer::connect(&oriel));
        viewer.view(session.parse().unwrap());
        mcp.call(
            "send_input",
            json!({ "session": session, "text": format!("{round}\n"), "timeout_ms": 0 }),
        );
        let calls = [
            "read_scrollback",
            "read_screen",
            "wait_for_events",
            "capture_screen",
            "export_replay",
        ];
        let ids: Vec<_> =
            calls.iter().map(|tool| mcp.begin_call(tool, json!({ "session": session }))).collect();
        mcp.begin_call("wait_for", json!({ "session": session, "pattern": "never" }));
        ids.iter().take(random.usize(..3)).for_each(|&id| drop(mcp.finish_call(id)));
        if random.bool() {
            viewer.wait_for_text(session.parse().unwrap(), &format!("{round}."));
        }
    }
    wait_until("the last event", || events(&oriel, &session, "notification").len() >= 20);
    let bodies: Vec<_> = events(&oriel, &session, "notification")
        .iter()
        .map(|event| event["body"].clone())
        .collect();
    assert_eq!(bodies, (0..20).map(|round| format!("round {round}")).collect::<Vec<_>>());
    let expected = (0..20).flat_map(|round| (1..=200).map(move |line| format!("{round}.{line}")));
    assert!(all_lines(&oriel, &session).into_iter().filter(|line| line.contains('.')).eq(expected));
    host.assert_well(&oriel);
}

#[test]
fn a_stopped_server_and_a_viewer_that_never_reads_hold_up_nobody() {
    let oriel = Instance::open();
    let host = Host::of(&oriel);
    let script = r"seq -f %0100g 9000; echo ready; read go; seq 30000 | sed 's/.*/\x1b]2;&\a&/'; echo finished; exec cat";
    let session = oriel.spawn(&["sh", "-c", script]);
    oriel.wait_for_text(&session, "ready");

    // Each is owed far more than a socket holds.
    let mut stuck = Viewer::connect(&oriel);
    stuck.view(session.parse().unwrap());
    (0..200).for_each(|_| stuck.send(&ToHost::Ready));
    let mut stopped = oriel.mcp_json();
    let everything = json!({ "session": session, "count": 9000, "max_bytes": 1_000_000 });
    let calls: Vec<_> =
        (0..8).map(|_| stopped.begin_call("read_scrollback", everything.clone())).collect();
    stopped.finish_call(calls[0]);
    signal(stopped.pid(), "STOP");

    oriel.call("send_input", json!({ "session": session, "submit": true, "timeout_ms": 0 }));
    oriel.wait_for_text(&session, "finished");
    host.assert_well(&oriel);

    signal(stopped.pid(), "CONT");
    calls[1..].iter().for_each(|&call| assert!(!stopped.finish_call(call).is_error));
    stuck.wait_for_text(session.parse().unwrap(), "finished");
}

#[test]
fn fifty_waiting_clients_are_all_woken() {
    let oriel = Instance::open();
    let session = oriel.spawn(&["sh", "-c", "read go; echo released; exec sleep 600"]);
    let mut mcp = oriel.mcp_json();
    let wait = json!({ "session": session, "pattern": "^released", "timeout_ms": 120_000 });
    let waits: Vec<_> = (0..50).map(|_| mcp.begin_call("wait_for", wait.clone())).collect();
    mcp.call("send_input", json!({ "session": session, "submit": true, "timeout_ms": 0 }));
    waits.into_iter().for_each(|id| assert_eq!(mcp.finish_call(id).json["outcome"], "matched"));
}
