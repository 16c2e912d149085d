//! `oriel setup`, against stand-ins for the agents' programs. `tests/clients` runs the real ones.

use oriel_test_support::{Instance, Output, Value, binary, json, run_with_input};

/// Runs `oriel setup` with nothing in `PATH` but the instance's `bin`.
fn setup(oriel: &Instance, arguments: &[&str], answer: &str) -> Output {
    run_with_input(
        oriel.command().env("PATH", oriel.home().join("bin")).arg("setup").args(arguments),
        answer.as_bytes(),
    )
}

fn install(oriel: &Instance, client: &str, then: &str) {
    oriel.write_script(&format!("bin/{client}"), &format!("echo \"$*\" >>\"$HOME/calls\"\n{then}"));
}

fn calls(oriel: &Instance) -> String {
    let text = std::fs::read_to_string(oriel.home().join("calls")).unwrap_or_default();
    let own = binary().canonicalize().unwrap();
    text.replace(own.to_str().unwrap(), "/ORIEL")
        .replace(oriel.oriel_home().to_str().unwrap(), "/HOME")
}

#[test]
fn each_client_is_given_the_absolute_path_and_this_instance() {
    for (client, expected) in [
        ("claude", "mcp add --env ORIEL_HOME=/HOME --scope user oriel -- /ORIEL mcp\n"),
        ("codex", "mcp add oriel --env ORIEL_HOME=/HOME -- /ORIEL mcp\n"),
        ("gemini", "mcp add --env ORIEL_HOME=/HOME --scope user oriel /ORIEL mcp\n"),
    ] {
        let oriel = Instance::new();
        install(&oriel, client, "");
        assert!(
            setup(&oriel, &[client, "--print"], "y\n")
                .success()
                .starts_with(&format!("{client} mcp add "))
        );
        assert_eq!(
            (calls(&oriel), oriel.settings().exists()),
            (String::new(), false),
            "--print changes nothing"
        );
        setup(&oriel, &[client], "").success();
        assert_eq!(calls(&oriel), expected);
    }
}

#[test]
fn only_a_yes_allows_access_and_none_is_taken_away() {
    for (before, answer, after) in [
        ("", "", "observe=off act=off"),
        ("", "\n", "observe=off act=off"),
        ("", "nay\n", "observe=off act=off"),
        ("", " Yes\r\n", "observe=shared act=shared"),
        ("access.observe = 'all'", "y\n", "observe=all act=shared"),
    ] {
        let oriel = Instance::with_settings(before);
        install(&oriel, "codex", "");
        assert!(setup(&oriel, &["codex"], answer).stderr.contains("[y/N]"));
        assert_eq!(oriel.run(&["access"]).success(), format!("{after} export=off\n"), "{answer:?}");
    }
}

#[test]
fn a_link_in_path_is_registered_rather_than_the_file_behind_it() {
    let oriel = Instance::new();
    install(&oriel, "codex", "");
    let link = oriel.home().join("bin/oriel");
    std::os::unix::fs::symlink(binary(), &link).unwrap();
    assert!(
        setup(&oriel, &["codex", "--print"], "")
            .success()
            .ends_with(&format!("{} mcp\n", link.display()))
    );
}

#[test]
fn an_old_registration_is_replaced() {
    let oriel = Instance::new();
    oriel.write(".claude.json", r#"{"mcpServers": {"oriel": {"command": "/old/oriel"}}}"#);
    install(
        &oriel,
        "claude",
        r#"if [ "$2" = remove ]; then : >"$HOME/.claude.json"; else [ ! -s "$HOME/.claude.json" ]; fi"#,
    );
    setup(&oriel, &["claude"], "").success();
    assert_eq!(
        calls(&oriel).lines().map(|line| line.split(' ').nth(1).unwrap()).collect::<Vec<_>>(),
        ["add", "remove", "add"]
    );
}

#[test]
fn a_missing_or_failing_client_is_reported_and_access_stays_off() {
    let oriel = Instance::new();
    setup(&oriel, &["claude"], "y\n").assert_fails(1, "claude mcp add");
    install(&oriel, "claude", "echo 'its own complaint' >&2; exit 3");
    setup(&oriel, &["claude"], "y\n").assert_fails(1, "its own complaint");
    assert!(!oriel.settings().exists());
}

#[test]
fn only_a_yes_adds_the_hook_once_and_the_rest_of_the_file_stays() {
    let own = json!({ "matcher": "startup", "hooks": [{ "type": "command", "command": "mine" }] });
    let before = json!({ "model": "x", "hooks": { "SessionStart": [own] } }).to_string();
    for (client, file) in [("claude", ".claude/settings.json"), ("codex", ".codex/hooks.json")] {
        let oriel = Instance::open();
        install(&oriel, client, "");
        let path = oriel.write(file, &before);
        let read = || std::fs::read_to_string(&path).unwrap();
        assert!(setup(&oriel, &[client], "\n").stderr.contains("Add that hook"));
        assert_eq!(read(), before);

        setup(&oriel, &[client], "y\n").success();
        let added = read();
        let settings: Value = serde_json::from_str(&added).unwrap();
        let groups = settings["hooks"]["SessionStart"].as_array().unwrap();
        let command = format!("{} hook {client}", binary().canonicalize().unwrap().display());
        assert_eq!((&settings["model"], &groups[0], groups.len()), (&json!("x"), &own, 2));
        assert_eq!(groups[1]["hooks"][0]["command"], command);

        oriel.write(file, added.replace(&command, &format!("/old/oriel hook {client}")));
        assert!(!setup(&oriel, &[client], "").stderr.contains("[y/N]"));
        assert_eq!(read(), added);

        for damaged in ["{ // mine", "[]", r#"{"hooks": 1}"#, r#"{"hooks": {"SessionStart": 1}}"#] {
            oriel.write(file, damaged);
            setup(&oriel, &[client], "y\n").assert_fails(1, "cannot add the hook");
            assert_eq!(read(), damaged);
        }
    }
}

#[test]
fn the_hook_is_silent_outside_oriel_and_starts_no_host() {
    let oriel = Instance::new();
    for input in [r#"{"session_id": "a", "cwd": "/"}"#, "[]", "not JSON", ""] {
        let output = run_with_input(oriel.command().args(["hook", "claude"]), input.as_bytes());
        assert_eq!((output.code, &*output.stdout, &*output.stderr), (0, "", ""));
    }
    assert_eq!(oriel.host_pid(), None);
}
