//! Access levels, revocation and the journal.

use oriel_protocol::viewer::ToHost;
use oriel_test_support::{Instance, Viewer, binary, json, require, skip, wait_for, wait_until};

use crate::{assert_has, run, string, with_shell};

const SHARED: &str = "[access]\nobserve = 'shared'\nact = 'shared'\nexport = 'on'\n";

#[test]
fn a_pane_that_is_not_shared_does_not_exist() {
    let oriel = Instance::with_settings(SHARED);
    let mut person = Viewer::connect(&oriel);
    let id = person.spawn(Viewer::launch(&["sh", "-c", "printf '\\a'; cat"]), None);
    let pane = json!({ "session": id });
    assert_eq!(oriel.call("list_sessions", json!({}))["sessions"], json!([]));
    assert_eq!(oriel.call("wait_for_events", json!({ "timeout_ms": 200 }))["events"], json!([]));
    for tool in ["read_screen", "close_session", "export_replay"] {
        let hidden = oriel.refused(tool, pane.clone(), "session_not_found");
        let missing = oriel.refused(tool, json!({ "session": "s99" }), "session_not_found");
        assert_eq!(hidden.replace(&id.to_string(), "s99"), missing);
    }

    person.send(&ToHost::Share { session: id, shared: true });
    wait_for("the pane", || oriel.try_call("read_screen", pane.clone()).ok());
    oriel.refused("read_screen", json!({ "session": id, "at": 0.001 }), "invalid_request");
    assert_has(&oriel.call("export_replay", pane.clone()), json!({ "complete": false }));
    oriel.refused("close_session", pane, "session_busy");
    oriel.call("close_session", json!({ "session": id, "force": true }));
}

#[test]
fn each_setting_opens_only_its_own_tools() {
    let oriel = Instance::open();
    let own = oriel.spawn(&["cat"]);
    let persons = Viewer::connect(&oriel).spawn(Viewer::launch(&["cat"]), None).to_string();
    let typing = |session: &str| json!({ "session": session, "text": "x", "timeout_ms": 0 });
    oriel.run(&["access", "act=shared", "export=off"]).success();
    oriel.call("send_input", typing(&own));
    oriel.refused("send_input", typing(&persons), "act_disabled");
    oriel.refused("export_replay", json!({ "session": own }), "export_disabled");
    for tool in ["read_screen", "capture_screen"] {
        oriel.call(tool, json!({ "session": persons }));
        oriel.refused(tool, json!({ "session": own, "at": -0.01 }), "export_disabled");
    }
    oriel.run(&["access", "observe=shared", "act=all"]).success();
    oriel.refused("send_input", typing(&persons), "session_not_found");
    oriel.run(&["access", "act=off"]).success();
    oriel.refused("send_input", typing(&own), "act_disabled");
    oriel.refused("spawn_session", json!({}), "act_disabled");
}

#[test]
fn revoking_or_unsharing_ends_waits_in_flight() {
    let oriel = Instance::with_settings(SHARED);
    let (mut person, mut mcp) = (Viewer::connect(&oriel), oriel.mcp());
    let pane = person.spawn(Viewer::launch(&["cat"]), None);
    person.send(&ToHost::Share { session: pane, shared: true });
    wait_for("the pane", || oriel.try_call("read_screen", json!({ "session": pane })).ok());
    let shell = oriel.spawn(&["bash"]);
    let on_pane = mcp.begin_call(
        "wait_for",
        json!({ "session": pane, "pattern": "never", "timeout_ms": 280_000 }),
    );
    let command = mcp.begin_call(
        "run_command",
        json!({ "session": shell, "command": "sleep 500", "timeout_ms": 280_000 }),
    );
    let on_shell = mcp.begin_call(
        "wait_for",
        json!({ "session": shell, "pattern": "never", "timeout_ms": 280_000 }),
    );
    wait_until("all three calls", || {
        oriel
            .journal()
            .iter()
            .filter(|entry| entry["tool"] == "wait_for" || entry["tool"] == "run_command")
            .count()
            == 3
    });

    person.send(&ToHost::Share { session: pane, shared: false });
    assert!(mcp.finish_call(on_pane).text.starts_with("session_not_found:"));
    oriel.run(&["access", "act=off"]).success();
    assert!(mcp.finish_call(command).text.starts_with("act_disabled:"));
    oriel.write_settings("[access]\nobserve = 'off'\n");
    assert!(mcp.finish_call(on_shell).text.starts_with("observe_disabled:"));
}

#[test]
fn the_journal_has_every_attempt_and_folded_reads_but_no_input() {
    let (oriel, session) = with_shell("bash");
    run(&oriel, &session, "true hunter2");
    oriel.refused(
        "send_input",
        json!({ "session": "s99", "text": "hunter2" }),
        "session_not_found",
    );
    oriel.refused(
        "spawn_session",
        json!({ "command": ["no-such-program", "hunter2"] }),
        "spawn_failed",
    );
    for _ in 0..3 {
        oriel.screen(&session);
    }
    oriel.call("export_replay", json!({ "session": session }));
    let entries = oriel.journal();
    let lines: Vec<_> = entries
        .iter()
        .map(|entry| {
            format!(
                "{} {} {} {}",
                string(&entry["tool"]),
                string(&entry["target"]),
                string(&entry["outcome"]),
                entry["count"]
            )
        })
        .collect();
    let expected = [
        "spawn_session s1 ok 1",
        "run_command s1 ok 1",
        "send_input s99 session_not_found 1",
        "spawn_session no-such-program spawn_failed 1",
        "read_screen s1 ok 3",
        "export_replay s1 ok 1",
    ];
    assert_eq!(lines, expected);
    let file = oriel.state().join("journal.jsonl");
    assert!(!std::fs::read_to_string(&file).unwrap().contains("hunter2"));
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o777, 0o600);
}

#[test]
fn the_person_can_reach_the_host_from_another_process_namespace() {
    let (oriel, _) = with_shell("bash");
    let inside = |program: &std::path::Path, arguments: &[&str]| {
        oriel_test_support::run(oriel.program("unshare").arg("-cpf").arg(program).args(arguments))
    };
    if !require("unshare") || inside("true".as_ref(), &[]).code != 0 {
        return skip("this user cannot make a process namespace");
    }
    assert!(inside(&binary(), &["access", "act=off"]).stdout.contains("act=off"));
}

#[test]
fn case_16_an_agent_cannot_type_into_or_close_its_own_terminal() {
    let (oriel, session) = with_shell("bash");
    let inside = |arguments: &str| {
        run(&oriel, &session, &format!("'{}' ctl {arguments}", binary().display()))
    };
    for tool in ["send-input --text x", "close-session", "run-command --command true"] {
        let result = inside(&format!("{tool} --session $ORIEL_SESSION"));
        assert!(
            result["exit_code"] == 1 && string(&result["output"]).starts_with("own_session:"),
            "{result}"
        );
    }
    assert!(string(&inside("list-sessions --json")["output"]).contains(r#""is_caller":true"#));
    assert_eq!(oriel.call("list_sessions", json!({}))["sessions"][0]["is_caller"], false);
    for mistyped in ["s", "S1", "s01", "1", ""] {
        oriel.refused("read_screen", json!({ "session": mistyped }), "session_not_found");
    }
}

#[test]
fn case_22_a_process_in_an_agents_session_cannot_act_as_the_person() {
    let oriel = Instance::with_settings(SHARED);
    let mut person = Viewer::connect(&oriel);
    let pane = person.spawn(Viewer::launch(&["bash"]), None);
    person.send(&ToHost::Share { session: pane, shared: true });
    wait_for("the pane", || oriel.try_call("read_screen", json!({ "session": pane })).ok());
    for session in [oriel.spawn(&["bash"]), pane.to_string()] {
        for (command, tool) in
            [("access observe=all", "access"), ("attach", "attach"), ("host stop", "host stop")]
        {
            let result = run(&oriel, &session, &format!("'{}' {command}", binary().display()));
            assert!(
                result["exit_code"] == 1 && string(&result["output"]).contains("an agent controls"),
                "{result}"
            );
            assert_has(
                oriel.journal().last().unwrap(),
                json!({ "tool": tool, "target": session, "outcome": "act_disabled" }),
            );
        }
    }
    assert_eq!(std::fs::read_to_string(oriel.settings()).unwrap(), SHARED);

    person.type_text(pane, &format!("'{}' access act=off\r", binary().display()));
    oriel.wait_for_text(&pane.to_string(), "observe=shared act=off");
}
