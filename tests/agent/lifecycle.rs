//! Spawning, resizing and closing.

use oriel_test_support::{Instance, McpClient, is_alive, json, require, signal, wait_until};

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
