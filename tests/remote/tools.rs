//! Every tool, on a session of the other machine.

use std::path::Path;

use oriel_test_support::{TwoMachines, json, run, wait_until};

use crate::own_id;

#[test]
fn the_tools_work_there_and_name_the_session_as_it_is_known_here() {
    let Some(machines) = TwoMachines::connected() else { return };
    let TwoMachines { local, remote, .. } = &machines;
    // The remote settings are for the agents there.
    remote.run(&["access", "observe=off", "act=off", "export=off"]).success();
    remote.write("app/.git/HEAD", "ref: refs/heads/there\n");
    remote.write("app/.git/objects/.keep", "");
    let spawned =
        local.text("spawn_session", json!({ "machine": "box", "cwd": "~/app", "name": "dev" }));
    assert!(spawned.starts_with("[spawned box:s1 \"dev\", idle"), "{spawned}");

    let ran = local.call("run_command", json!({ "session": "dev", "command": "pwd; (exit 3)" }));
    let directory = remote.home().join("app").display().to_string();
    assert_eq!((&ran["output"], &ran["exit_code"]), (&json!(directory), &json!(3)));
    let entry = local.journal().pop().unwrap();
    assert_eq!([&entry["tool"], &entry["target"]], ["run_command", "box:s1"]);
    assert_eq!(entry["exit_code"], 3);

    let list = local.call("list_sessions", json!({}));
    let listed = &list["sessions"][0];
    assert_eq!(
        [&listed["session"], &listed["machine"], &listed["branch"]],
        ["box:s1", "box", "there"]
    );
    assert_eq!((&listed["failed"], &list["machines"]), (&json!(true), &json!(["box"])));
    let events = local.call("wait_for_events", json!({ "session": "box:dev" }));
    let finished = events["events"]
        .as_array()
        .unwrap()
        .iter()
        .find(|event| event["kind"] == "command_finished");
    assert_eq!(finished.unwrap()["exit_code"], 3);

    let typed = json!({ "session": "box:s1", "text": "seq 300", "submit": true, "until": "^300$" });
    assert_eq!(local.call("send_input", typed)["matched"], true);
    let found = local.text("read_scrollback", json!({ "session": "dev", "pattern": "^17$" }));
    assert!(found.contains("box:s1") && found.ends_with("| 17\n"), "{found}");
    let resized = local.call("resize_session", json!({ "session": "dev", "cols": 90, "rows": 20 }));
    assert_eq!(resized["exact"], true);
    assert_eq!(local.call("read_metadata", json!({ "session": "dev" }))["cwd"], directory);

    let capture = local.call("capture_screen", json!({ "session": "dev" }));
    let picture = Path::new(capture["path"].as_str().unwrap());
    assert!(
        picture.starts_with(local.state())
            && std::fs::read(picture).unwrap().starts_with(b"\x89PNG")
    );
    let export = local.text("export_replay", json!({ "session": "dev" }));
    let file = export.lines().nth(1).unwrap();
    assert!(Path::new(file).starts_with(local.state()), "{export}");
    assert_eq!(local.run(&["replay", file]).success().trim_end(), local.screen("dev"));
    assert_eq!(remote.state().join("exports").read_dir().unwrap().count(), 0);

    assert!(local.text("close_session", json!({ "session": "dev" })).contains("closed box:s1"));
    wait_until("it has gone", || local.call("list_sessions", json!({}))["sessions"] == json!([]));
}

#[test]
fn one_wait_covers_both_machines_and_uses_up_only_the_match_that_it_gives() {
    let Some(machines) = TwoMachines::connected() else { return };
    let local = &machines.local;
    let script = ["sh", "-c", "echo ready; exec cat"];
    let sessions = [local.spawn(&script), machines.spawn(&script)];
    let wait = json!({ "sessions": sessions, "pattern": "^ready$" });
    let mut matched =
        [(); 2].map(|()| local.call("wait_for", wait.clone())["session"].take().to_string());
    matched.sort();
    assert_eq!(matched, ["\"box:s1\"", "\"s1\""]);
    let again =
        json!({ "sessions": sessions, "pattern": "^ready$", "timeout_ms": 50, "all": true });
    let again = local.call("wait_for", again);
    let outcomes: Vec<_> =
        again["sessions"].as_array().unwrap().iter().map(|one| &one["outcome"]).collect();
    assert!(outcomes.len() == 2 && outcomes.iter().all(|outcome| *outcome != "matched"), "{again}");
}

#[test]
fn a_session_there_has_the_logins_and_the_profiles_environment_and_not_ours() {
    let Some(machines) = TwoMachines::apart() else { return };
    machines.set_settings(
        "allow_agents = true\nenv = { OF_PROFILE = 'p' }",
        oriel_test_support::ALL_ACCESS,
    );
    machines.remote.write(".profile", "echo Welcome; export OF_LOGIN=l");
    run(machines.oriel(&["connect", "box"]).env("OF_LAPTOP", "secret")).success();
    let spawn = ["ctl", "spawn-session", "--machine", "box", "--", "sh", "-c", "env; exec cat"];
    run(machines.oriel(&spawn).env("OF_LAPTOP", "secret")).success();
    machines.local.wait_for_status("box:s1", "awaiting_input");
    let found = json!({ "session": own_id("box:s1"), "pattern": "^(OF_|ORIEL_LINK)" });
    let found = machines.remote.call("read_scrollback", found);
    let mut lines: Vec<_> = found["lines"]
        .as_array()
        .unwrap()
        .iter()
        .map(|line| line["text"].as_str().unwrap())
        .collect();
    lines.sort();
    assert_eq!(lines, ["OF_LOGIN=l", "OF_PROFILE=p"]);
}

#[test]
fn a_name_that_is_taken_there_is_refused_with_the_id_that_its_holder_has_here() {
    let Some(machines) = TwoMachines::connected() else { return };
    let TwoMachines { local, remote, .. } = &machines;
    remote.run(&["access", "observe=all", "act=all"]).success();
    remote.call("spawn_session", json!({ "name": "dev" }));
    let status = json!({ "session": "box:dev" });
    wait_until("it is known here", || local.try_call("get_session_status", status.clone()).is_ok());
    let again = json!({ "machine": "box", "name": "dev" });
    let refusal = local.refused("spawn_session", again, "invalid_request");
    assert!(refusal.contains("box:s1 is named"), "{refusal}");
}

#[test]
fn a_name_that_needs_its_machine_is_refused_with_that() {
    let Some(machines) = TwoMachines::connected() else { return };
    let local = &machines.local;
    local.call("spawn_session", json!({ "machine": "box", "name": "dev" }));
    local.run(&["disconnect", "box"]).success();
    machines.connect();
    let refusal = || local.refused("read_screen", json!({ "session": "dev" }), "session_not_found");
    assert!(refusal().contains(r#"Call it "box:dev""#), "{}", refusal());
    local.call("read_screen", json!({ "session": "box:dev" }));
}

#[test]
fn an_agents_session_there_has_the_colours_of_the_theme_here() {
    let Some(machines) = TwoMachines::apart() else { return };
    let local = &machines.local;
    let theme = local.write("dusk.conf", "background #010203\ncolor16 #040506");
    let settings = std::fs::read_to_string(local.settings()).unwrap();
    local.write_settings(&format!("{settings}\n[theme]\ndark = {theme:?}"));
    local.run(&["connect", "box"]).success();
    let session = machines.spawn(&["sh", "-c", r"printf '\033]11;?\a\033]4;16;?\a'; cat"]);
    local.wait_for_text(&session, "rgb:0101/0202/0303");
    local.wait_for_text(&session, "rgb:0404/0505/0606");
}
