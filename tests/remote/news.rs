//! What the person is told of a remote agent, across a lost link and a crash of the local host.

use oriel_test_support::{TwoMachines, Value, json, wait_for, wait_until};

const AGENT: &str = r#"report() { printf '\033]7501;state=%s\a' "$1"; }
    report working; echo ready
    until [ -e ~/go ]; do sleep 0.05; done
    report error; touch ~/reported
    read line; report blocked; cat"#;

#[test]
fn news_from_while_the_link_was_down_is_told_once_and_with_its_status() {
    let Some(machines) = TwoMachines::connected() else { return };
    let TwoMachines { local, remote, sshd } = &machines;
    let settings = std::fs::read_to_string(local.settings()).unwrap();
    local
        .write_settings(&format!("{settings}\n[hooks]\non_attention = ['sh', '-c', 'cat >>told']"));
    let told = |count: usize| {
        wait_for("the hook", || {
            let log = std::fs::read_to_string(local.home().join("told")).ok()?;
            let runs = log.lines().map_while(|line| line.parse::<Value>().ok());
            let statuses: Vec<_> =
                runs.map(|run| (run["status"].clone(), run["failed"].clone())).collect();
            (statuses.len() >= count).then_some(statuses)
        })
    };
    let session = machines.spawn(&["sh", "-c", AGENT]);
    local.wait_for_text(&session, "ready");
    sshd.set_silent(true);
    remote.write("go", "");
    wait_until("the agent has failed", || remote.home().join("reported").exists());
    wait_until("the link is down", || {
        local.call("list_sessions", json!({}))["sessions"][0]["status"] == "unknown"
    });
    sshd.set_silent(false);
    let failure = (json!("idle"), json!(true));
    assert_eq!(told(1), std::slice::from_ref(&failure));

    let stored = || std::fs::read_to_string(local.state().join("machines.json")).unwrap();
    wait_until("the notice is stored as told", || !stored().contains(r#""noticed":null"#));
    local.kill_host();
    local.call("send_input", json!({ "session": session, "submit": true }));
    assert_eq!(told(2), [failure, (json!("awaiting_input"), json!(false))]);
}
