//! Which agent is launched.

use serde_json::{Value, json};

use crate::harness::{Json, rig};
use crate::script::Script;

#[test]
fn the_list_shows_what_is_installed_and_settings_replace_built_in_providers() {
    let rig = rig!();
    let own = json!([env!("CARGO_BIN_EXE_oriel")]);
    rig.oriel.write_settings(&format!("[acp.providers.codex]\ncommand = {own}\n"));
    let output = rig.command(&["--list", "--json"]).env("PATH", rig.oriel.home()).output().unwrap();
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
    let rig = rig!();
    let mut command = rig.command(&["Claude", "--json"]);
    command.env("PATH", rig.oriel.home());
    let (ended, code) = Json::of(command).ending();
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
    let rig = rig!();
    for (args, message) in [
        (&["nobody"][..], "Choose from amp, claude"),
        (&[], "required"),
        (&["--timeout", "0", "--", "x"], "above 0"),
        (&["--cwd", "nowhere", "--", "x"], "cannot work in nowhere"),
    ] {
        oriel_test_support::run(&mut rig.command(args)).assert_fails(2, message);
    }
}

#[test]
fn a_command_can_be_given_in_place_of_a_name() {
    let rig = rig!();
    let mut command = rig.command(&["--json", "-p", "go", "--"]);
    command.args(rig.agent(&Script::ready().prompted("go").stops("end_turn")));
    Json::of(command).finish();
}

#[cfg(unix)]
#[test]
fn the_agent_gets_its_variables_and_no_marker_of_another_agent() {
    let rig = rig!();
    let provider =
        "command = ['sh', '-c', 'echo \"$GREETING [$CLAUDECODE]\" >&2']\nenv = { GREETING = 'hi' }";
    rig.oriel.write_settings(&format!("[acp.providers.own]\n{provider}\n"));
    let mut command = rig.command(&["own", "--json"]);
    command.env("CLAUDECODE", "1");
    assert_eq!(Json::of(command).ending().0["stderr"], json!(["hi []"]));
}
