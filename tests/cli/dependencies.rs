//! Which crate may use which.

use std::collections::BTreeSet;
use std::process::Command;

use oriel_test_support::run;

use crate::root;

/// Each crate in `crates/`, and the others that it may use.
const RULES: &[(&str, &str)] = &[
    ("screen", ""),
    ("files", ""),
    ("input", "screen"),
    ("vt", "screen"),
    ("pty", ""),
    ("replay", "vt screen"),
    ("render", "screen"),
    ("config", "screen files"),
    ("protocol", "screen config"),
    ("keeper", "pty protocol"),
    ("link", "screen vt replay protocol"),
    ("session", "screen files vt pty replay protocol keeper"),
    ("playback", "screen files vt replay render session"),
    ("testing", "screen vt pty replay render protocol session playback"),
    ("host", "screen files vt pty replay render config protocol keeper link session"),
    ("mcp", "protocol"),
    ("acp", "input screen config"),
    ("console", "input screen files vt pty replay render protocol session playback testing"),
    ("window", "input protocol render config screen"),
    (
        "oriel",
        "input screen files vt pty replay render config protocol keeper link session playback testing host mcp acp console window",
    ),
];

fn cargo(arguments: &str) -> oriel_test_support::Output {
    let mut cargo = Command::new(env!("CARGO"));
    // Features are resolved as for `cargo install`, whatever this build was told.
    cargo.env_remove("CARGO_RESOLVER_FEATURE_UNIFICATION");
    run(cargo.args(arguments.split(' ')).arg("--offline").current_dir(root()))
}

#[test]
fn each_crate_uses_only_what_the_architecture_allows() {
    let metadata = cargo("metadata --no-deps --format-version 1").json();
    let short = |name: &str| name.trim_start_matches("oriel-").to_owned();
    let mut checked = BTreeSet::new();
    for package in metadata["packages"].as_array().unwrap() {
        let name = short(package["name"].as_str().unwrap());
        let Some((_, allowed)) = RULES.iter().find(|(known, _)| *known == name) else { continue };
        for dependency in package["dependencies"].as_array().unwrap() {
            let used = short(dependency["name"].as_str().unwrap());
            let is_ours = dependency["path"].is_string() && dependency["kind"] != "dev";
            assert!(
                !is_ours || allowed.split(' ').any(|allowed| allowed == used),
                "{name} may not use {used}"
            );
        }
        checked.insert(name);
    }
    let present = root()
        .join("crates")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    assert_eq!(checked, present.collect(), "every crate needs a rule");
}

#[test]
fn only_the_window_feature_brings_in_winit_and_wgpu() {
    let graphics = |flags: &str| {
        let tree = cargo(&format!("tree -p oriel -e normal --prefix none{flags}")).success();
        ["winit ", "wgpu "].map(|name| tree.lines().any(|line| line.starts_with(name)))
    };
    assert_eq!(graphics(" --no-default-features"), [false, false]);
    if cfg!(feature = "window") {
        assert_eq!(graphics(""), [true, true]);
    }
}

#[test]
fn the_library_for_tests_needs_no_host_window_or_gpu() {
    let tree = cargo("tree -p oriel-testing -e normal --prefix none").success();
    let uses = |name| tree.lines().any(|line| line.starts_with(name));
    assert!(uses("oriel-session "));
    assert_eq!(["oriel-host ", "oriel-window ", "winit ", "wgpu "].map(uses), [false; 4]);
}
