//! Which agent is launched.

use serde_json::{Value, json};

use crate::harness::{JsonFront, harness};
use crate::script::Script;

#[test]
fn the_list_shows_what_is_installed_and_settings_replace_built_in_providers() {
    let harness = harness!();
    let own = json!([env!("CARGO_BIN_EXE_oriel")]);
    harness.oriel.write_settings(&format!("[acp.providers.codex]\ncommand = {own}\n"));
    let output =
        harness.command(&["--list", "--json"]).env("PATH", harness.oriel.home()).output().unwrap();
    let listed: Vec<Value> =
        serde_json::Deserializer::from_slice(&output.stdout).into_iter().flatten().collect();
    assert_eq!(listed.len(), 12);
    assert!(listed.contains(&json!({"name": "codex", "state": "installed", "command": own})));
    assert!(
        listed.contains(
            &json!({"name": "gemini", "state": "missing", "command": ["gemini", "--acp"]})
        )
    );
}

#[test]
fn a_missing_program_is_a_clear_state() {
    let harness = harness!();
    let mut command = harness.command(&["Claude", "--json"]);
    command.env("PATH", harness.oriel.home());
    let (ended, code) = JsonFront::of(command).ending();
    assert_eq!((&ended["reason"], code), (&json!("not_installed"), 1));
    assert!(
        ended["message"]
            .as_str()
            .unwrap()
            .contains("npm install -g @agentclientprotocol/claude-agent-acp")
    );
}

#[test]
fn wrong_usage_exits_with_2() {
    let harness = harness!();
    for (args, message) in [
        (&["nobody"][..], "Choose from amp, claude"),
        (&[], "required"),
        (&["--timeout", "0", "--", "x"], "above 0"),
        (&["--cwd", "nowhere", "--", "x"], "cannot work in nowhere"),
    ] {
        oriel_test_support::run(&mut harness.command(args)).assert_fails(2, message);
    }
}

#[test]
fn a_command_can_be_given_in_place_of_a_name() {
    let harness = harness!();
    let mut command = harness.command(&["--json", "-p", "go", "--"]);
    command.args(harness.agent(&Script::ready().prompted("go").stops("end_turn")));
    JsonFront::of(command).finish();
}

#[cfg(unix)]
#[test]
fn the_agent_gets_its_variables_and_no_marker_of_another_agent() {
    let harness = harness!();
    let provider =
        "command = ['sh', '-c', 'echo \"$GREETING [$CLAUDECODE]\" >&2']\nenv = { GREETING = 'hi' }";
    harness.oriel.write_settings(&format!("[acp.providers.own]\n{provider}\n"));
    let mut command = harness.command(&["own", "--json"]);
    command.env("CLAUDECODE", "1");
    let (ended, _) = JsonFront::of(command).ending();
    assert_eq!(ended["stderr"], json!(["hi []"]));
}

#[cfg(unix)]
#[test]
fn a_policy_that_is_given_puts_a_known_agent_in_the_mode_in_which_it_asks() {
    let harness = harness!();
    let offered = ["auto", "default", "plan"].map(|id| json!({"id": id, "name": id}));
    let modes = json!({"currentModeId": "auto", "availableModes": offered});
    for (args, mode) in [
        (&["--permissions", "deny"][..], Some("default")),
        (&["--permissions", "ask"], Some("default")),
        (&["--permissions", "ask", "--mode", "plan"], Some("plan")),
        (&["--permissions", "allow"], None),
        (&[], None),
    ] {
        let mut script = Script::capable()
            .expect("session/new", json!({}))
            .reply(json!({"sessionId": "s1", "modes": modes}));
        if let Some(mode) = mode {
            script = script.expect("session/set_mode", json!({"modeId": mode})).reply(json!({}));
        }
        let agent = harness.agent(&script.prompted("go").stops("end_turn")).join("' '");
        harness.oriel.write_script("bin/claude-agent-acp", &format!("exec '{agent}'"));
        let path = std::env::var("PATH").unwrap();
        let mut command = harness.command(&[&["claude", "--json", "-p", "go"], args].concat());
        command.env("PATH", format!("{}/bin:{path}", harness.oriel.home().display()));
        JsonFront::of(command).finish();
    }
}
