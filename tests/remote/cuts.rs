//! The link drops, and nothing is lost, doubled or told stale.

use std::time::{Duration, Instant};

use oriel_protocol::viewer::{NoticeKind, Restore, ToHost, ToViewer};
use oriel_protocol::{ErrorCode, SessionId, Status};
use oriel_test_support::{Instance, TwoMachines, Viewer, json, signal, wait_until};

use crate::{copied_by, copy_all, next_failure, open_pane, own_id, wait_for_info};

/// Prints numbered lines, now slowly and now in bursts, until the file `stop` exists.
const COUNTER: &str = "n=1; until [ -e stop ]; do \
    for size in 1 3 40 1 2500 2; do seq -f 'line %.0f' $n $((n + size - 1)); n=$((n + size)); sleep 0.05; done; \
    done; echo \"counted to $((n - 1))\"";

/// All of a session's text as a viewer can select it.
fn all_text(viewer: &mut Viewer, session: SessionId) -> String {
    copied_by(viewer, &copy_all(session)).0
}

/// `ORIEL_CUTS=100` makes it long.
#[test]
fn after_cuts_at_random_moments_both_sides_have_the_same_history_and_screen() {
    let cuts = std::env::var("ORIEL_CUTS").map_or(5, |count| count.parse().unwrap());
    let Some(machines) = TwoMachines::apart() else { return };
    let TwoMachines { local, sshd, remote } = &machines;
    for instance in [local, remote] {
        let settings = std::fs::read_to_string(instance.settings()).unwrap();
        instance.write_settings(&format!("scrollback_lines = 5000000\n{settings}"));
    }
    sshd.set_round_trip(Duration::from_millis(10));
    machines.connect();
    sshd.set_rate(Some(1_000_000));
    let mut viewer = Viewer::connect(local);
    let session = open_pane(&mut viewer, None);
    viewer.type_text(session, &format!("{COUNTER}\r"));
    viewer.wait_for_text(session, "line 4");
    let mut random = fastrand::Rng::with_seed(15);
    for cut in 0..cuts {
        // Every third cut falls into the reconnection itself.
        if cut % 3 != 2 {
            wait_until("it has logged in again", || sshd.connection_count() > 0);
            machines.wait_for_link();
        }
        std::thread::sleep(Duration::from_millis(random.u64(..600)));
        sshd.disconnect();
    }
    remote.write("stop", "");
    let own = own_id(&session.to_string()).to_owned();
    remote.wait_for_text(&own, "counted to");
    remote.wait_for_status(&own, "idle");

    let mut remote_viewer = Viewer::connect(remote);
    let truth = all_text(&mut remote_viewer, own.parse().unwrap());
    let numbers: Vec<u64> =
        truth.lines().filter_map(|line| line.strip_prefix("line ")?.parse().ok()).collect();
    assert!(numbers.iter().copied().eq(1..=numbers.len() as u64));
    assert!(truth.contains(&format!("counted to {}\n", numbers.len())));
    wait_until("the histories are the same", || all_text(&mut viewer, session) == truth);
    let hash = remote.call("read_screen", json!({ "session": own }))["hash"].take();
    wait_until("the screens are the same", || {
        viewer.sync();
        hash == viewer.wait_for_text(session, "").hash()
    });
    println!("{cuts} cuts, {} lines, hash {hash}", numbers.len());
}

/// After a refused key, others are taken only after this long without any.
const PAUSE: Duration = Duration::from_secs(1);

/// A pane whose program copies its input to the file `typed`.
fn pane_that_keeps_typing(viewer: &mut Viewer) -> SessionId {
    let session = open_pane(viewer, None);
    viewer.type_text(session, "stty -echo; echo rea''dy; cat >typed\r");
    viewer.wait_for_text(session, "ready");
    session
}

/// Types a line, and gives it unless it was refused.
fn type_line(viewer: &mut Viewer, session: SessionId, line: String) -> Option<String> {
    viewer.type_text(session, &line);
    viewer.send(&ToHost::Sync);
    let mut is_synced = || {
        viewer.receive(|_, message| match message {
            ToViewer::Failed(_) => Some(false),
            ToViewer::Synced => Some(true),
            _ => None,
        })
    };
    if is_synced() {
        return Some(line);
    }
    assert!(is_synced(), "one line is refused once");
    None
}

#[test]
fn what_is_typed_around_a_cut_arrives_once_unless_it_is_refused() {
    let Some(machines) = TwoMachines::connected() else { return };
    let TwoMachines { local, sshd, remote } = &machines;
    let mut viewer = Viewer::connect(local);
    let session = pane_that_keeps_typing(&mut viewer);
    sshd.set_round_trip(Duration::from_millis(40));
    let mut random = fastrand::Rng::with_seed(15);
    let mut taken = String::new();
    for cut in 0..3 {
        // At the cut, some lines are on their way there, and for others the tally is on its way back.
        for line in 0..30 {
            taken.extend(type_line(&mut viewer, session, format!("{cut} {line}\n")));
            std::thread::sleep(Duration::from_millis(random.u64(..6)));
        }
        sshd.disconnect();
        taken.extend(type_line(&mut viewer, session, format!("{cut} after\n")));
        wait_until("it has logged in again", || sshd.connection_count() > 0);
        machines.wait_for_link();
        std::thread::sleep(PAUSE);
    }
    taken.extend(type_line(&mut viewer, session, "end\n".into()));
    local.run(&["host", "restart"]).success();
    let typed = || std::fs::read_to_string(remote.home().join("typed")).unwrap();
    wait_until("the last line has come", || typed().ends_with("end\n"));
    assert_eq!(typed(), taken);
}

#[test]
fn once_a_key_is_refused_so_is_the_rest_until_a_pause() {
    let Some(machines) = TwoMachines::connected() else { return };
    let TwoMachines { local, sshd, .. } = &machines;
    let mut viewer = Viewer::connect(local);
    let session = pane_that_keeps_typing(&mut viewer);
    sshd.set_silent(true);
    sshd.disconnect();
    wait_for_info(&mut viewer, session, |info| info.link_down.is_some());
    let mut typed_at = Instant::now();
    assert_eq!(type_line(&mut viewer, session, "x".into()), None);
    sshd.set_silent(false);
    wait_until("a key has been typed with the link back", || {
        let is_back = machines.link()["down"].is_null();
        let typed_before = std::mem::replace(&mut typed_at, Instant::now());
        let is_taken = type_line(&mut viewer, session, "x".into()).is_some();
        assert!(!is_taken || typed_before.elapsed() >= PAUSE);
        is_back
    });
    std::thread::sleep(PAUSE);
    assert!(type_line(&mut viewer, session, "x".into()).is_some());
}

#[test]
fn typing_whose_fate_is_unknown_is_said_to_be_so_and_is_not_sent_again() {
    lose_typing_to_a_restart(|machines| &machines.remote);
    lose_typing_to_a_restart(|machines| &machines.local);
}

fn lose_typing_to_a_restart(host: fn(&TwoMachines) -> &Instance) {
    let Some(machines) = TwoMachines::connected() else { return };
    let TwoMachines { local, sshd, remote } = &machines;
    let mut viewer = Viewer::connect(local);
    let session = pane_that_keeps_typing(&mut viewer);
    sshd.set_silent(true);
    type_line(&mut viewer, session, "unsure\n".into()).unwrap();
    host(&machines).run(&["host", "restart"]).success();
    let mut viewer = Viewer::connect(local);
    viewer.view(session);
    viewer.sync();
    sshd.disconnect();
    sshd.set_silent(false);
    viewer.receive(|_, message| match message {
        ToViewer::Failed(error) => error.message.contains("may not have arrived").then_some(()),
        _ => None,
    });
    machines.wait_for_link();
    type_line(&mut viewer, session, "sure\n".into()).unwrap();
    let typed = || std::fs::read_to_string(remote.home().join("typed")).unwrap();
    wait_until("a line has come", || typed().ends_with('\n'));
    assert_eq!(typed(), "sure\n");
}

#[test]
fn a_command_runs_once_and_its_call_outlasts_a_cut_and_a_restart_of_either_host() {
    let Some(machines) = TwoMachines::connected() else { return };
    let TwoMachines { local, sshd, remote } = &machines;
    let session = machines.spawn(&[]);
    let mut client = local.mcp_json();
    let command =
        "echo x >>runs; echo before; until [ -e go ]; do sleep 0.05; done; echo after; (exit 7)";
    let call = client.begin_call(
        "run_command",
        json!({ "session": session, "command": command, "timeout_ms": 200_000 }),
    );
    wait_until("it has acted", || {
        local.journal().iter().any(|entry| entry["tool"] == "run_command")
    });
    sshd.disconnect();
    wait_until("it has logged in again", || sshd.connection_count() == 1);
    for host in [remote, local] {
        machines.wait_for_link();
        host.run(&["host", "restart"]).success();
    }
    machines.wait_for_link();
    signal(remote.host_pid().unwrap(), "KILL");
    remote.write("go", "");
    let result = client.finish_call(call).json;
    assert_eq!((&result["output"], &result["exit_code"]), (&json!("before\nafter"), &json!(7)));
    assert_eq!(std::fs::read_to_string(remote.home().join("runs")).unwrap(), "x\n");
}

#[test]
fn nothing_passes_to_another_session_that_has_come_to_have_the_same_id() {
    let Some(machines) = TwoMachines::connected() else { return };
    let TwoMachines { local, sshd, remote } = &machines;
    let mut viewer = Viewer::connect(local);
    local.call("spawn_session", json!({ "machine": "box", "name": "old" }));
    viewer.send(&ToHost::Open { launch: Viewer::launch(&[]), restore: Restore::No });
    viewer.sync();
    let mut client = local.mcp_json();
    let waiting = json!({ "session": "old", "command": "sleep 99", "timeout_ms": 200_000 });
    let call = client.begin_call("run_command", waiting);
    wait_until("it has acted", || {
        local.journal().iter().any(|entry| entry["tool"] == "run_command")
    });
    let cursor = local.call("list_sessions", json!({}))["cursor"].take();
    sshd.set_silent(true);
    sshd.disconnect();
    remote.run(&["host", "stop"]).success();
    std::fs::remove_file(remote.state().join("last-session")).unwrap();
    assert_eq!(remote.spawn(&[]), "s1");
    remote.call("run_command", json!({ "session": "s1", "command": "echo other" }));
    sshd.set_silent(false);

    let result = client.finish_call(call);
    assert!(result.is_error && result.text.contains("outcome is unknown"), "{}", result.text);
    assert!(next_failure(&mut viewer).starts_with("A session on box ended"));
    local.refused("read_screen", json!({ "session": "old" }), "session_not_found");
    let events = json!({ "cursor": cursor, "timeout_ms": 0 });
    assert_eq!(local.call("wait_for_events", events)["gap"], true);
}

#[test]
fn missed_events_keep_their_times_and_an_end_is_told_once() {
    let Some(machines) = TwoMachines::connected() else { return };
    let TwoMachines { local, sshd, remote } = &machines;
    let session = machines.spawn(&[]);
    let own = own_id(&session);
    sshd.set_silent(true);
    remote.call("run_command", json!({ "session": own, "command": "true" }));
    sshd.disconnect();
    wait_until("it is down", || {
        local.call("list_sessions", json!({}))["sessions"][0]["status"] == "unknown"
    });
    remote.call("run_command", json!({ "session": own, "command": "exit 3" }));
    remote.call("close_session", json!({ "session": own }));
    sshd.set_silent(false);
    machines.wait_for_link();
    let times_of = |host: &Instance, kind: &str| {
        let events = host.call("wait_for_events", json!({ "timeout_ms": 0 }))["events"].take();
        let of_kind = events.as_array().unwrap().iter().filter(|event| event["kind"] == kind);
        Vec::from_iter(of_kind.map(|event| (event["time"].as_f64().unwrap() * 1e3).round()))
    };
    for kind in ["command_finished", "session_exited"] {
        assert_eq!(times_of(local, kind), times_of(remote, kind), "{kind}");
        assert_eq!(times_of(local, kind).len(), 1, "{kind}");
    }
}

#[test]
fn the_events_between_disconnect_and_connect_are_a_gap() {
    let Some(machines) = TwoMachines::connected() else { return };
    let session = machines.spawn(&[]);
    let cursor = machines.local.call("list_sessions", json!({}))["cursor"].take();
    machines.local.run(&["disconnect", "box"]).success();
    machines.connect();
    let events = json!({ "session": session, "cursor": cursor, "timeout_ms": 0 });
    assert_eq!(machines.local.call("wait_for_events", events)["gap"], true);
}

#[test]
fn a_session_that_ends_with_its_machine_is_told_to_have_ended() {
    let Some(machines) = TwoMachines::connected() else { return };
    let TwoMachines { local, sshd, remote } = &machines;
    let session = machines.spawn(&[]);
    let cursor = local.call("list_sessions", json!({}))["cursor"].take();
    sshd.set_silent(true);
    sshd.disconnect();
    remote.run(&["host", "stop"]).success();
    sshd.set_silent(false);
    wait_until("it has gone", || local.call("list_sessions", json!({}))["sessions"] == json!([]));
    let events = local.call("wait_for_events", json!({ "cursor": cursor }));
    let last = events["events"].as_array().unwrap().last().unwrap();
    assert_eq!([&last["session"], &last["kind"]], [&session, "session_exited"]);
    assert_eq!(last.get("exit_code"), None);
}

#[test]
fn an_acting_call_whose_fate_is_unknown_says_so_and_is_not_sent_again() {
    let Some(machines) = TwoMachines::connected() else { return };
    let TwoMachines { local, sshd, remote } = &machines;
    let session = machines.spawn(&[]);
    let mut client = local.mcp_json();
    client.call("read_screen", json!({ "session": session }));
    sshd.set_silent(true);
    let before = sshd.carried_bytes();
    let command = format!("echo x >>runs # {}", "padding ".repeat(200));
    let call = client.begin_call("run_command", json!({ "session": session, "command": command }));
    wait_until("the call is on its way", || sshd.carried_bytes() > before + 1600);
    sshd.disconnect();
    sshd.set_silent(false);
    let refusal = client.finish_call(call).text;
    assert!(
        refusal.contains("machine_unavailable") && refusal.contains("outcome is unknown"),
        "{refusal}"
    );
    machines.wait_for_link();
    local.call("run_command", json!({ "session": session, "command": "echo y >>runs" }));
    assert_eq!(std::fs::read_to_string(remote.home().join("runs")).unwrap(), "y\n");
}

#[test]
fn a_history_that_is_cleared_over_a_dying_link_is_said_to_be_maybe_still_there() {
    let Some(machines) = TwoMachines::connected() else { return };
    let TwoMachines { local, sshd, .. } = &machines;
    let mut viewer = Viewer::connect(local);
    let session = open_pane(&mut viewer, None);
    viewer.type_text(session, "seq -f 'secret %.0f' 100\r");
    viewer.wait_for_text(session, "secret 100");
    let mut onlooker = Viewer::connect(local);
    let mut is_here = || all_text(&mut onlooker, session).contains("secret 7\n");
    wait_until("the history has come", &mut is_here);
    sshd.set_silent(true);
    viewer.send(&ToHost::ClearHistory(session));
    wait_until("it is cleared here", || !is_here());
    sshd.disconnect();
    sshd.set_silent(false);
    let told = next_failure(&mut viewer);
    assert!(told.contains("may still be on box"), "{told}");

    machines.wait_for_link();
    wait_until("the pane shows what is still there", &mut is_here);
    viewer.send(&ToHost::ClearHistory(session));
    viewer.sync();
    let search = json!({ "session": session, "pattern": "^secret 7$" });
    assert_eq!(local.call("read_scrollback", search)["lines"], json!([]));
}

#[test]
fn a_call_on_a_silent_link_ends_before_that_link_is_given_up() {
    let Some(machines) = TwoMachines::connected() else { return };
    let TwoMachines { local, sshd, .. } = &machines;
    let session = machines.spawn(&[]);
    sshd.set_silent(true);
    let late = json!({ "session": session, "command": "true", "timeout_ms": 100 });
    assert!(local.refused("run_command", late, "machine_unavailable").contains("unknown"));
    // A link that had been given up would not come back without a new login.
    let logins = sshd.connection_count();
    sshd.set_silent(false);
    machines.wait_for_link();
    assert_eq!(sshd.connection_count(), logins);
}

#[test]
fn a_silent_link_is_said_to_be_down_takes_no_keys_and_brings_what_was_missed() {
    let Some(machines) = TwoMachines::connected() else { return };
    let TwoMachines { local, sshd, remote } = &machines;
    let mut viewer = Viewer::connect(local);
    let session = open_pane(&mut viewer, None);
    let asks = r"printf '\e]7501;state=blocked:kind=permission:app=robot\e\\'";
    viewer.type_text(
        session,
        &format!("echo wait''ing; until [ -e go ]; do sleep 0.05; done; {asks}; cat\r"),
    );
    viewer.wait_for_text(session, "waiting");
    let cursor = local.call("list_sessions", json!({}))["cursor"].take();

    sshd.set_silent(true);
    remote.write("go", "");
    assert_eq!(local.call("list_sessions", json!({}))["sessions"][0]["status"], "unknown");
    let info = wait_for_info(&mut viewer, session, |info| info.link_down.is_some());
    assert_eq!(info.status, Status::Unknown);
    viewer.type_text(session, "never");
    let refusal = viewer.receive(|_, message| match message {
        ToViewer::Failed(error) => Some(error.code),
        _ => None,
    });
    assert_eq!(refusal, ErrorCode::MachineUnavailable);
    assert!(all_text(&mut viewer, session).contains("waiting"));

    remote.wait_for_status("s1", "awaiting_input");
    sshd.disconnect();
    sshd.set_silent(false);
    let notice = viewer.receive(|_, message| match message {
        ToViewer::Notice(notice) => Some(notice.clone()),
        _ => None,
    });
    assert_eq!(
        (notice.kind, notice.title.as_str()),
        (NoticeKind::Blocked, "box:s1: robot needs permission")
    );
    machines.wait_for_link();
    let events = local.call("wait_for_events", json!({ "cursor": cursor }));
    let statuses: Vec<_> = events["events"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|event| event["status"].as_str())
        .collect();
    assert!(statuses.contains(&"unknown") && statuses.ends_with(&["awaiting_input"]), "{events}");
    assert!(!statuses.ends_with(&["awaiting_input"; 2]), "one question is told twice: {events}");
    std::thread::sleep(PAUSE);
    viewer.type_text(session, "later");
    assert!(!viewer.wait_for_text(session, "later").text().contains("never"));
}
