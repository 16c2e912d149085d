//! Spawning, resizing and closing.

use oriel_protocol::layout::{Axis, Node};
use oriel_protocol::viewer::{Restore, ToHost};
use oriel_test_support::{
    Instance, McpClient, Viewer, is_alive, json, require, signal, wait_until,
};

use crate::{assert_has, run, string, with_shell};

#[test]
fn a_session_gets_its_callers_environment_less_the_agents_markers() {
    let oriel = Instance::open();
    oriel.spawn(&["true"]);
    let mut server = oriel.command();
    server.args(["mcp", "--json"]).envs([
        ("MINE", "1"),
        ("CLAUDECODE", "1"),
        ("CLAUDE_CODE_CHILD_SESSION", "1"),
    ]);
    std::fs::create_dir(oriel.home().join("sub")).unwrap();
    let arguments =
        json!({ "command": ["bash"], "cwd": "sub", "env": { "EXTRA": "a b" }, "name": "work" });
    let id =
        McpClient::connect(&mut server).call("spawn_session", arguments).json["session"].clone();
    let shown = run(
        &oriel,
        "work",
        "echo $MINE/$CLAUDECODE$CLAUDE_CODE_CHILD_SESSION/$EXTRA/$PAGER/$GIT_PAGER/$ORIEL_SESSION/${PWD##*/}",
    );
    assert_eq!(shown["output"], format!("1//a b/cat/cat/{}/sub", string(&id)));
    oriel.refused("spawn_session", json!({ "name": "work" }), "invalid_request");
    oriel.refused("spawn_session", json!({ "name": "s1" }), "invalid_request");
}

#[test]
fn model_credentials_reach_only_a_coding_agent_or_what_the_settings_name() {
    let oriel = Instance::open_with("agent_keeps_env = ['GEMINI_API_KEY']\n");
    let mut server = oriel.command();
    server.args(["mcp", "--json"]);
    server.envs([("ANTHROPIC_API_KEY", "a"), ("OPENAI_API_KEY", "o"), ("GEMINI_API_KEY", "g")]);
    let mut mcp = McpClient::connect(&mut server);
    let show = r#"echo "<$ANTHROPIC_API_KEY/$OPENAI_API_KEY/$GEMINI_API_KEY>""#;
    let program = oriel.write_script("server", show);
    let agent = oriel.write_script("codex", show);
    for (arguments, withheld, shown) in [
        (json!({ "command": [program] }), json!(["ANTHROPIC_API_KEY", "OPENAI_API_KEY"]), "<//g>"),
        (
            json!({ "command": [program], "env": { "OPENAI_API_KEY": "own" } }),
            json!(["ANTHROPIC_API_KEY"]),
            "</own/g>",
        ),
        (json!({ "command": [agent] }), json!(null), "<a/o/g>"),
    ] {
        let spawned = mcp.call("spawn_session", arguments).json;
        assert_eq!(spawned["withheld_env"], withheld);
        oriel.wait_for_text(string(&spawned["session"]), shown);
    }
}

#[test]
fn a_session_beside_a_pane_is_a_split_that_takes_no_focus() {
    let oriel = Instance::with_settings("[access]\nobserve = 'shared'\nact = 'shared'\n");
    let windowless = oriel.spawn(&["cat"]);
    let beside = |session: &str| json!({ "command": ["cat"], "beside": session, "side": "down" });
    assert_eq!(oriel.call("spawn_session", beside(&windowless))["split"], false);

    let mut window = Viewer::connect(&oriel);
    window.send(&ToHost::Open { launch: Viewer::launch(&[]), restore: Restore::No });
    let persons = window.receive(|window, _| window.layout.sessions().first().copied());
    oriel.refused("spawn_session", beside(&persons.to_string()), "session_not_found");

    let first = oriel.spawn(&["cat"]);
    let second = oriel.call("spawn_session", beside(&first));
    assert_eq!(second["split"], true);
    let panes = [&first, string(&second["session"])].map(|id| Node::Pane(id.parse().unwrap()));
    let split = Node::Split { axis: Axis::Vertical, ratio: 0.5, children: Box::new(panes) };
    window.receive(|window, _| (window.layout.tabs.last()?.root == split).then_some(()));
    assert_eq!(window.layout.tabs.len(), 2);
    assert_eq!(window.layout.active_tab().unwrap().focus, persons);
    assert_eq!(window.layout.tabs[1].focus.to_string(), first);
}

#[test]
fn the_limit_on_sessions_names_the_idle_ones_and_does_not_count_the_exited() {
    let oriel = Instance::open_with("max_agent_sessions = 2\n");
    oriel.wait_for_status(&oriel.spawn(&["true"]), "exited");
    let (busy, idle) = (oriel.spawn(&["sleep", "100"]), oriel.spawn(&["bash"]));
    let refusal = oriel.refused("spawn_session", json!({}), "limit_exceeded");
    assert!(refusal.contains(&idle) && !refusal.contains(&busy), "{refusal}");
    oriel.call("close_session", json!({ "session": idle }));
    oriel.spawn(&["true"]);
}

#[test]
fn a_resize_reaches_the_program() {
    let (oriel, session) = with_shell("bash");
    let resized =
        oriel.call("resize_session", json!({ "session": session, "cols": 77, "rows": 11 }));
    assert_has(&resized, json!({ "cols": 77, "rows": 11, "exact": true }));
    assert_has(&run(&oriel, &session, "stty size"), json!({ "output": "11 77" }));
    oriel.refused(
        "resize_session",
        json!({ "session": session, "cols": 1, "rows": 11 }),
        "invalid_request",
    );
}

#[test]
fn case_14_closing_ends_every_job_but_what_left_the_session() {
    if !require("setsid") {
        return;
    }
    let (oriel, session) = with_shell("bash");
    let start = |launcher: &str, name: &str| {
        run(
            &oriel,
            &session,
            &format!("{launcher} sh -c 'trap \"\" HUP TERM; sleep 300 & echo $! >{name}; wait' &"),
        );
        let read = || std::fs::read_to_string(oriel.home().join(name)).ok()?.trim().parse().ok();
        oriel_test_support::wait_for("its process id", read)
    };
    let (grandchild, hidden, leaver) = (start("", "a"), start("nohup", "b"), start("setsid", "c"));
    assert_has(&oriel.call("close_session", json!({ "session": session })), json!({ "signal": 1 }));
    wait_until("the jobs to end", || !is_alive(grandchild) && !is_alive(hidden));
    assert!(is_alive(leaver));
    signal(leaver, "KILL");
    oriel.refused("read_screen", json!({ "session": session }), "session_not_found");
}

#[test]
fn case_20_sessions_outlive_the_replacement_of_the_binary() {
    let oriel = Instance::open();
    let copy = oriel.home().join("oriel");
    let install = || {
        oriel_test_support::run(
            oriel.program("install").arg(oriel_test_support::binary()).arg(&copy),
        )
        .success()
    };
    install();
    oriel_test_support::run(oriel.program(&copy).args(["ctl", "spawn-session", "--name", "kept"]))
        .success();
    install();
    assert_has(&run(&oriel, "kept", "echo alive"), json!({ "output": "alive" }));
    assert_has(&run(&oriel, &oriel.spawn(&["bash"]), "echo new"), json!({ "output": "new" }));
}
