//! What a kill cannot leave as it was: a call that is acting, or everything if the keeper goes too.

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
fn an_acting_call_whose_outcome_is_unknown_says_so_and_is_not_sent_again() {
    let oriel = Instance::open();
    let mut mcp = oriel.mcp_json();
    let session = oriel.spawn(&["sh", "-c", "stty raw -echo; echo ready; exec cat >got"]);
    oriel.wait_for_text(&session, "ready");
    // Each Escape is followed by a pause, so the call is still acting when the host is killed.
    let input = json!({ "session": session, "text": "once", "keys": vec!["escape"; 50] });
    let acting = mcp.begin_call("send_input", input);
    let got = || fs::read_to_string(oriel.home().join("got")).unwrap_or_default();
    wait_until("the input to begin", || got().contains("once"));
    oriel.kill_host();

    let lost = mcp.finish_call(acting);
    assert!(
        lost.text.starts_with("host_unavailable: ") && lost.text.contains("unknown"),
        "{lost:?}"
    );
    mcp.call("send_input", json!({ "session": session, "text": "end", "timeout_ms": 0 }));
    wait_until("the later input", || got().ends_with("end"));
    assert_eq!(got().replace('\x1b', ""), "onceend");
}

#[test]
fn when_the_keeper_is_killed_too_sessions_end_and_their_ids_are_not_reused() {
    let oriel = Instance::open();
    let session = oriel.spawn(&[]);
    let ran = oriel.call("run_command", json!({ "session": session, "command": "echo $$" }));
    oriel.kill_everything();
    assert_ne!(oriel.spawn(&[]), session);
    let shell = ran["output"].as_str().unwrap().parse().unwrap();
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
    oriel.kill_everything();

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
