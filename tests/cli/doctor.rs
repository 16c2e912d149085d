//! `oriel doctor`.

use std::collections::BTreeMap;

use oriel_test_support::{Instance, Value, binary, run};

/// The exit code, and each check's `state: detail`.
fn doctor(oriel: &Instance) -> (i32, BTreeMap<String, String>) {
    let output =
        run(oriel.command().env("PATH", oriel.home().join("bin")).args(["doctor", "--json"]));
    let report: Value = serde_json::from_str(&output.stdout).unwrap();
    let entry = |check: &Value| {
        let [name, state, detail] =
            ["check", "state", "detail"].map(|key| check[key].as_str().unwrap());
        (name.to_owned(), format!("{state}: {detail}"))
    };
    (output.code, report["checks"].as_array().unwrap().iter().map(entry).collect())
}

#[test]
fn a_fresh_install_has_no_problem_and_is_left_untouched() {
    let oriel = Instance::new();
    let (code, checks) = doctor(&oriel);
    assert_eq!(code, 0, "{checks:#?}");
    let names: Vec<_> = checks.keys().map(String::as_str).collect();
    assert_eq!(
        names.join(" "),
        "access claude codex desktop display fonts gemini gpu host logout settings shell"
    );
    assert!(checks["access"].contains("oriel access observe=shared"), "{checks:#?}");
    assert_eq!(oriel.oriel_home().read_dir().unwrap().count(), 0);
}

#[test]
fn what_is_broken_is_named_with_its_remedy() {
    let oriel = Instance::with_settings("shell = '/no/such/shell'\nfont.family = 'No Such Font'");
    oriel.write(".codex/config.toml", "[mcp_servers.oriel]\ncommand = '/gone/oriel'");
    oriel.write(
        ".claude.json",
        serde_json::json!({ "mcpServers": { "oriel": { "command": binary() } } }).to_string(),
    );
    oriel.write("bin/gemini", "");
    let (code, checks) = doctor(&oriel);
    assert_eq!(code, 1);
    for (check, state, detail) in [
        ("shell", "problem", "/no/such/shell"),
        ("fonts", "problem", "No Such Font"),
        ("codex", "problem", "oriel setup codex"),
        ("gemini", "note", "oriel setup gemini"),
        ("claude", "ok", "registered"),
    ] {
        assert!(
            checks[check].starts_with(state) && checks[check].contains(detail),
            "{check}: {}",
            checks[check]
        );
    }
    oriel.write_settings("\n[font]\nsise = 9");
    assert!(doctor(&oriel).1["settings"].contains("line 3"));
    oriel.write_settings("keys.f5 = { profile = 'no' }");
    let finding = &doctor(&oriel).1["settings"];
    assert!(finding.starts_with("note") && finding.contains("no such profile"), "{finding}");
}
