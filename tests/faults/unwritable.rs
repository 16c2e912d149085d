//! Files that cannot be written, and work that nobody waits for any more.

use std::fs;

use oriel_protocol::layout::Place;
use oriel_protocol::viewer::Launch;
use oriel_test_support::{ALL_ACCESS, Instance, Viewer, binary, json, require, run, wait_until};

use crate::keepers::{doctor_says, warnings};
use crate::probe::Host;
use crate::shutdown::{end_host, open_window, stored_layout};

/// Starts a host that can add to no file. A limit on file size stands in for a full disk.
fn host_on_a_full_disk(oriel: &Instance) -> Host {
    let start = r#"trap '' XFSZ; exec "$0" ctl list-sessions"#;
    run(oriel.program("sh").args(["-c", start]).arg(binary())).success();
    let host = Host::of(oriel);
    oriel.spawn(&["cat"]);
    host.limit(oriel, "fsize", 0);
    host
}

#[test]
fn access_that_was_withdrawn_stays_so_though_the_settings_still_grant_it() {
    if !require("prlimit") {
        return;
    }
    let oriel = Instance::open();
    host_on_a_full_disk(&oriel);
    oriel.run(&["access", "off"]).assert_fails(1, "Access is now observe=off");
    oriel.write_settings(&format!("# Saved again.\n{ALL_ACCESS}"));
    oriel.refused("list_sessions", json!({}), "observe_disabled");
    oriel.run(&["host", "stop"]).success();
    oriel.refused("list_sessions", json!({}), "observe_disabled");
    let shown = oriel.run(&["access"]);
    assert_eq!(shown.stdout, "observe=off act=off export=off\n");
    assert!(shown.stderr.contains("could not be written"), "{shown:?}");

    assert_eq!(oriel.run(&["access", "observe=all"]).success(), "observe=all act=off export=off\n");
    oriel.refused("spawn_session", json!({}), "act_disabled");
    // Now that the file has agreed, it decides again.
    oriel.write_settings(ALL_ACCESS);
    oriel.spawn(&["cat"]);
    assert_eq!(oriel.run(&["access"]).stderr, "");
}

#[test]
fn a_call_that_cannot_be_journaled_says_so_and_is_journaled_later() {
    if !require("prlimit") {
        return;
    }
    let oriel = Instance::open();
    let host = host_on_a_full_disk(&oriel);
    let input = json!({ "session": "s1", "text": "x", "timeout_ms": 0 });
    let warning = oriel.call("send_input", input.clone())["warning"].to_string();
    assert!(warning.contains("journal") && warning.contains("too large"), "{warning}");
    assert!(oriel.text("send_input", input.clone()).starts_with("[warning: the journal"));
    assert!(oriel.run(&["journal"]).stderr.contains("could not be written"));

    host.limit(&oriel, "fsize", "unlimited");
    wait_until("the entries", || oriel.run(&["journal"]).stderr.is_empty());
    assert_eq!(oriel.journal().iter().filter(|entry| entry["tool"] == "send_input").count(), 2);
    assert!(oriel.call("send_input", input.clone()).get("warning").is_none());

    host.limit(&oriel, "fsize", 0);
    oriel.call("send_input", input);
    oriel.run(&["host", "stop"]).success();
    Host::of(&oriel);
    wait_until("the loss", || oriel.journal().last().unwrap()["outcome"] == "entries_lost");
}

#[test]
fn a_cancelled_export_stops_and_leaves_no_file() {
    let oriel = Instance::open_with("recorder_bytes = 100_000_000");
    let session = oriel.spawn(&["sh", "-c", "seq 1500000; echo done; exec cat"]);
    oriel.wait_for_text(&session, "done");
    let files = || fs::read_dir(oriel.state().join("exports")).map_or(0, Iterator::count);
    let mut mcp = oriel.mcp();
    let call = mcp.begin_call("export_replay", json!({ "session": session }));
    wait_until("the export to begin", || files() == 1);
    mcp.notify("notifications/cancelled", json!({ "requestId": call }));
    wait_until("its file to be removed", || files() == 0);
}

#[test]
fn a_layout_and_text_that_cannot_be_saved_are_warned_of_and_saved_later() {
    if !require("prlimit") {
        return;
    }
    for shutdown in [None, Some("TERM"), Some("HUP")] {
        let oriel = Instance::open_with("restore.text = true");
        let mut window = open_window(&oriel);
        let first = window.layout.sessions()[0];
        wait_until("the first pane to be stored", || !stored_layout(&oriel).is_empty());
        let host = Host::of(&oriel);
        host.limit(&oriel, "fsize", 0);
        window.type_text(first, "echo late-$((6 * 7))\r");
        oriel.wait_for_text(&first.to_string(), "late-42");
        window.spawn(Launch { cwd: Some("/etc".into()), ..Viewer::launch(&[]) }, Some(Place::Tab));
        for what in ["the layout is not saved", "the panes' text is not saved"] {
            wait_until(what, || warnings(&oriel).contains(what));
        }
        assert!(doctor_says(&oriel, "the layout is not saved"));

        host.limit(&oriel, "fsize", "unlimited");
        match shutdown {
            Some(signal) => end_host(&oriel, signal),
            None => wait_until("the warnings to go", || warnings(&oriel).is_empty()),
        }
        assert!(stored_layout(&oriel).contains("/etc"));
        let text = fs::read_to_string(oriel.state().join(format!("text/{first}"))).unwrap();
        assert!(text.contains("late-42"), "{text}");
        wait_until("the log", || oriel.host_log().contains("the layout is saved again"));
    }
}
