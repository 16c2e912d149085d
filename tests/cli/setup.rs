//! `oriel setup`, against stand-ins for the agents' programs. `tests/clients` runs the real ones.

use oriel_test_support::{Instance, Output, binary, run_with_input};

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
