//! What agents may do on another machine, which the local host decides.

use oriel_protocol::viewer::{ToHost, ToViewer};
use oriel_test_support::{ALL_ACCESS, TwoMachines, Viewer, binary, json, wait_until};

use crate::open_pane;

#[test]
fn agents_reach_only_a_connected_machine_and_act_only_where_its_profile_allows() {
    let Some(machines) = TwoMachines::apart() else { return };
    let local = &machines.local;
    let spawn = json!({ "machine": "box" });
    local.refused("spawn_session", spawn.clone(), "machine_unavailable");
    local.refused("read_screen", json!({ "session": "box:s1" }), "machine_unavailable");
    let own = local.spawn(&[]);
    let connect =
        json!({ "session": own, "command": format!("{} connect box", binary().display()) });
    let tried = local.call("run_command", connect);
    assert!(tried["output"].as_str().unwrap().starts_with("act_disabled"), "{tried}");
    assert_eq!(machines.sshd.connection_count(), 1, "only the server's own check has logged in");

    machines.connect();
    let session = machines.spawn(&[]);
    machines.set_settings("", ALL_ACCESS);
    local.refused("spawn_session", spawn, "profile_not_allowed");
    local.refused("send_input", json!({ "session": session, "text": "x" }), "profile_not_allowed");
    let entry = local.journal().pop().unwrap();
    assert_eq!([&entry["target"], &entry["outcome"]], [&session, "profile_not_allowed"]);
    local.wait_for_status(&session, "idle");

    local.run(&["disconnect", "box"]).success();
    local.refused("read_screen", json!({ "session": session }), "machine_unavailable");
    machines.remote.wait_for_status("s1", "idle");
}

#[test]
fn a_persons_remote_pane_is_hidden_until_shared_and_its_past_stays_so() {
    let Some(machines) = TwoMachines::apart() else { return };
    let local = &machines.local;
    machines.set_settings(
        "allow_agents = true",
        "[access]\nobserve = 'shared'\nact = 'shared'\nexport = 'on'",
    );
    machines.connect();
    let mut viewer = Viewer::connect(local);
    let session = open_pane(&mut viewer, None);
    viewer.type_text(session, "echo sec''ret; read; clear; echo pub''lic\r");
    viewer.wait_for_text(session, "secret");
    viewer.type_text(session, "\r");
    viewer.wait_for_text(session, "public");
    let read = json!({ "session": session });
    local.refused("read_screen", read.clone(), "session_not_found");
    assert_eq!(local.call("list_sessions", json!({}))["sessions"], json!([]));

    viewer.send(&ToHost::Share { session, shared: true });
    viewer.sync();
    local.refused("read_screen", json!({ "session": session, "at": 0.001 }), "invalid_request");
    let export = local.call("export_replay", read.clone());
    let recording = std::fs::read_to_string(export["path"].as_str().unwrap()).unwrap();
    assert!(recording.contains("public") && !recording.contains("secret"), "{recording}");

    local.run(&["host", "restart"]).success();
    wait_until("it is still shared", || local.try_call("read_screen", read.clone()).is_ok());
}

#[test]
fn a_remote_pane_can_be_shared_without_its_history() {
    let Some(machines) = TwoMachines::apart() else { return };
    machines.set_settings("allow_agents = true", "[access]\nobserve = 'shared'");
    machines.connect();
    let mut viewer = Viewer::connect(&machines.local);
    let session = open_pane(&mut viewer, None);
    viewer.type_text(session, "echo sec''ret; seq 200; echo pub''lic\r");
    viewer.wait_for_text(session, "public");
    let whole = json!({ "session": session, "from_line": 0, "count": 1000 });
    let history = || machines.local.call("read_scrollback", whole.clone()).to_string();

    viewer.send(&ToHost::ShareFromNowOn(session));
    viewer.sync();
    assert!(history().contains("public") && !history().contains("secret"));
    viewer.send(&ToHost::Share { session, shared: true });
    viewer.sync();
    assert!(history().contains("secret"));
}

#[test]
fn a_call_that_is_on_its_way_when_access_goes_is_not_said_to_be_refused() {
    let Some(machines) = TwoMachines::connected() else { return };
    let local = &machines.local;
    let session = machines.spawn(&["bash"]);
    let mut viewer = Viewer::connect(local);
    machines.sshd.set_silent(true);
    let refusal = std::thread::scope(|scope| {
        let command = json!({ "session": session, "command": "touch ran" });
        let call = scope.spawn(|| local.refused("run_command", command, "profile_not_allowed"));
        viewer.receive(|_, message| matches!(message, ToViewer::Activity { .. }).then_some(()));
        machines.set_settings("", ALL_ACCESS);
        call.join().unwrap()
    });
    assert!(refusal.contains("outcome is unknown"), "{refusal}");
    assert_eq!(local.journal().pop().unwrap()["outcome"], "unknown");
}
