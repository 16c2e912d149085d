//! The host is killed: clients say so, and the next one starts clean with the layout restored.

use std::fs;

use oriel_protocol::layout::{Axis, Node, Place};
use oriel_protocol::viewer::{Launch, Restore, ToHost, ToViewer};
use oriel_test_support::{Instance, Viewer, is_alive, json, signal, wait_until};

use crate::probe::Host;

fn kill(Host(pid): Host) {
    signal(pid, "KILL");
    wait_until("the host to end", || !is_alive(pid));
}

#[test]
fn calls_in_flight_say_so_nothing_is_resent_and_cursors_report_a_gap() {
    let oriel = Instance::open();
    let mut mcp = oriel.mcp_json();
    let session = oriel.spawn(&[]);
    let cursor = mcp.call("list_sessions", json!({})).json["cursor"].clone();
    let acting = mcp.begin_call(
        "run_command",
        json!({ "session": session, "command": "echo $$ >>ran; sleep 600" }),
    );
    let ran = || fs::read_to_string(oriel.home().join("ran")).unwrap_or_default();
    wait_until("the command to start", || ran().ends_with('\n'));
    // A second connection, which will be idle and dead when it is next needed.
    mcp.call("list_sessions", json!({}));
    kill(Host::of(&oriel));

    let lost = mcp.finish_call(acting);
    assert!(
        lost.text.starts_with("host_unavailable: ") && lost.text.contains("unknown"),
        "{lost:?}"
    );
    let fresh = mcp.call("spawn_session", json!({})).json["session"].clone();
    assert_ne!(fresh, session, "an old id must not name a new session");
    assert_eq!(
        mcp.call("wait_for_events", json!({ "cursor": cursor, "timeout_ms": 0 })).json["gap"],
        true
    );
    let shell = ran().trim().parse().expect("it ran once");
    wait_until("the old shell to be hung up on", || !is_alive(shell));
}

#[test]
fn the_next_window_gets_the_layout_and_directories_back() {
    let oriel = Instance::open();
    let open = |restore| {
        let mut window = Viewer::connect(&oriel);
        window.send(&ToHost::Open { launch: Viewer::launch(&[]), restore });
        window.receive(|_, message| matches!(message, ToViewer::Opened { .. }).then_some(()));
        window
    };
    let directories = |window: &Viewer| {
        let list = oriel.call("list_sessions", json!({}));
        let of = |id| {
            list["sessions"]
                .as_array()
                .unwrap()
                .iter()
                .find(|entry| entry["session"] == json!(id))
                .unwrap()["cwd"]
                .clone()
        };
        window.layout.sessions().into_iter().map(of).collect::<Vec<_>>()
    };
    let mut window = open(Restore::No);
    let first = window.layout.sessions()[0];
    let at = |directory: &str| Launch { cwd: Some(directory.into()), ..Viewer::launch(&[]) };
    window.spawn(at("/usr"), Some(Place::Split { beside: first, axis: Axis::Vertical }));
    window.spawn(at("/etc"), Some(Place::Tab));
    window.type_text(first, "cd /usr/share\r");
    let saved = || fs::read_to_string(oriel.state().join("layout.json")).unwrap_or_default();
    wait_until("the layout to be saved", || {
        saved().contains("/usr/share") && saved().contains("/etc")
    });
    kill(Host::of(&oriel));

    let window = open(Restore::Any);
    assert_eq!(directories(&window), ["/usr/share", "/usr", "/etc"]);
    assert!(
        matches!(window.layout.tabs[0].root, Node::Split { axis: Axis::Vertical, .. })
            && window.layout.active == 1
    );
}

#[test]
fn a_kill_at_any_moment_leaves_no_half_written_file() {
    let oriel = Instance::open_with("# A comment to keep.");
    let mut random = fastrand::Rng::with_seed(2);
    let mut exports = std::collections::BTreeSet::new();
    for _ in 0..8 {
        let session = oriel.spawn(&["sh", "-c", "seq 20000; echo ready; exec cat"]);
        oriel.wait_for_text(&session, "ready");
        let (host, mut mcp, mut person) =
            (Host::of(&oriel), oriel.mcp_json(), Viewer::connect(&oriel));
        let first = mcp.call("export_replay", json!({ "session": session })).json;
        let directory =
            std::path::Path::new(first["path"].as_str().unwrap()).parent().unwrap().to_owned();
        let calls: Vec<_> = (0..6)
            .map(|_| mcp.begin_call("export_replay", json!({ "session": session })))
            .collect();
        for act in [oriel_protocol::Level::Shared, oriel_protocol::Level::All].repeat(20) {
            person.send(&ToHost::SetAccess(oriel_protocol::AccessChange {
                act: Some(act),
                ..Default::default()
            }));
        }
        calls.iter().take(random.usize(..3)).for_each(|&call| drop(mcp.finish_call(call)));
        kill(host);
        drop(mcp);

        assert!(fs::read_to_string(oriel.settings()).unwrap().starts_with("# A comment to keep."));
        assert!(oriel.run(&["access"]).success().starts_with("observe=all act="));
        exports.extend(directory.read_dir().unwrap().map(|entry| entry.unwrap().path()));
    }
    for export in exports
        .iter()
        .filter(|path| path.exists() && path.extension().is_some_and(|end| end == "cast"))
    {
        oriel.run(&["replay", export.to_str().unwrap(), "--verify"]).success();
    }
    crate::exhaustion::assert_journal_is_whole(&oriel);
}
