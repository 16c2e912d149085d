//! Access is off until the person turns it on, and changes nothing for the programs in a session.

use oriel_protocol::tools::TOOLS;
use oriel_test_support::{ALL_ACCESS, Instance, Running, Viewer, json};

#[test]
fn with_access_off_nothing_is_served_and_nothing_is_journaled() {
    let oriel = Instance::new();
    let mut person = Viewer::connect(&oriel);
    let session = person.spawn(Viewer::launch(&["sh", "-c", "echo private; exec cat"]), None);
    person.view(session);
    let before = person.wait_for_text(session, "private");

    let mut mcp = oriel.mcp();
    assert_eq!(
        mcp.request("tools/list", json!({}))["result"]["tools"].as_array().unwrap().len(),
        14
    );
    for tool in TOOLS {
        let arguments = json!({ "session": session, "cols": 30, "rows": 10 });
        oriel.refused(tool.name, arguments.clone(), "observe_disabled");
        let result = mcp.try_call(tool.name, arguments);
        assert!(result.is_error && result.text.starts_with("observe_disabled: "), "{result:?}");
        assert!(result.text.contains("oriel access observe="), "{result:?}");
    }
    assert!(!oriel.state().join("agent.sock").exists());
    assert!(oriel.journal().is_empty());

    oriel.run(&["access", "observe=all"]).success();
    assert_eq!(oriel.call("read_screen", json!({ "session": session }))["hash"], before.hash());
}

#[test]
fn a_change_reaches_a_running_server_at_once_in_both_directions() {
    let oriel = Instance::new();
    let mut mcp = oriel.mcp();
    let mut refusal = |tool| {
        let result = mcp.try_call(tool, json!({}));
        result.is_error.then(|| result.text.split(':').next().unwrap().to_owned())
    };
    assert_eq!(oriel.run(&["access"]).success(), "observe=off act=off export=off\n");
    assert_eq!(refusal("list_sessions").as_deref(), Some("observe_disabled"));

    assert_eq!(
        oriel.run(&["access", "Observe=SHARED"]).success(),
        "observe=shared act=off export=off\n"
    );
    assert_eq!(
        (refusal("list_sessions"), refusal("spawn_session").as_deref()),
        (None, Some("act_disabled"))
    );

    oriel.run(&["access", "act=shared", "export=on"]).success();
    assert_eq!(
        oriel.run(&["access", "--json"]).json(),
        json!({ "observe": "shared", "act": "shared", "export": true })
    );
    assert_eq!(refusal("spawn_session"), None);

    oriel.run(&["access", "off"]).success();
    assert_eq!(refusal("list_sessions").as_deref(), Some("observe_disabled"));
}

#[test]
fn settings_that_cannot_be_read_mean_off_and_are_left_alone() {
    let oriel = Instance::open();
    let session = oriel.spawn(&["cat"]);
    let broken = format!("{ALL_ACCESS}[font\n");
    oriel.write_settings(&broken);
    oriel.refused("list_sessions", json!({}), "observe_disabled");
    let shown = oriel.run(&["access"]);
    assert!(
        shown.stdout.starts_with("observe=off") && shown.stderr.contains("line 5"),
        "{shown:?}"
    );
    let set = oriel.run(&["access", "observe=all"]);
    assert!(set.code != 0 && set.stderr.contains("line 5"), "{set:?}");
    assert_eq!(std::fs::read_to_string(oriel.settings()).unwrap(), broken);

    oriel.write_settings(ALL_ACCESS);
    assert_eq!(oriel.call("list_sessions", json!({}))["sessions"][0]["session"], session);
}

#[test]
fn a_session_has_the_same_environment_and_screen_with_access_on_or_off() {
    let oriel = Instance::new();
    oriel.write(".bashrc", "PS1='ready> '");
    let mut person = Viewer::connect(&oriel);
    let mut observe = || {
        let session = person.spawn(Viewer::launch(&[]), None);
        person.view(session);
        person.wait_for_text(session, "ready>");
        person.type_text(
            session,
            "env >env; stty -a; ls -m /dev/fd/; printf '\\e[1;31mend%s\\n' ed; read\r",
        );
        let screen = person.wait_for_text(session, "ended");
        let env = std::fs::read_to_string(oriel.home().join("env")).unwrap();
        assert!(env.contains(&format!("ORIEL_SESSION={session}\n")), "{env}");
        let env: Vec<_> = env
            .lines()
            .filter(|line| {
                !line.starts_with("ORIEL_SESSION=") && !line.starts_with("OSC7577_TOKEN=")
            })
            .map(String::from)
            .collect();
        (
            env,
            screen.lines().map(String::from).collect::<Vec<_>>(),
            format!("{:?}", screen.styled_runs()),
        )
    };
    let off = observe();
    oriel.run(&["access", "observe=all", "act=all", "export=on"]).success();
    assert_eq!(observe(), off);
}

#[test]
fn the_journal_can_be_followed() {
    let oriel = Instance::open();
    let session = oriel.spawn(&["cat"]);
    let log = oriel.write("followed", "");
    let _follower = Running::start(
        oriel.command().args(["journal", "--follow"]).stdout(std::fs::File::create(&log).unwrap()),
    );
    let shown = |tool: &str| std::fs::read_to_string(&log).unwrap().matches(tool).count();
    oriel_test_support::wait_until("the old entry", || shown("spawn_session") > 0);
    oriel.call("close_session", json!({ "session": session }));
    oriel_test_support::wait_until("the new entry", || shown("close_session") > 0);
    assert_eq!(shown("spawn_session"), 1);
}
