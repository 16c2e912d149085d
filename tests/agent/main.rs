//! The tools, driven through the built binary against real shells and programs.
//!
//! Tests named `case_N` hold situations in which comparable products have failed their users.
#![cfg(unix)]

mod any_shell;
mod as_given;
mod commands;
mod departures;
mod differential;
mod directories;
mod events;
mod full_screen_agents;
mod gate;
mod image_files;
mod images;
mod input;
mod lifecycle;
mod listing;
mod other_shells;
mod output;
mod prompts;
mod reads;
mod recovery;
mod scripting;
mod shells;
mod status;
mod steps;
mod syllables;
mod transparency;
mod waiting_rules;
mod waits;
mod withdrawal;

use oriel_test_support::{Instance, Value, json, require};

/// The shells with integration that are installed.
fn shells() -> impl Iterator<Item = &'static str> {
    ["bash", "zsh", "fish"].into_iter().filter(|shell| require(shell))
}

/// An instance that allows everything, and a session of `shell` in it.
fn with_shell(shell: &str) -> (Instance, String) {
    let oriel = Instance::open();
    let session = oriel.spawn(&[shell]);
    (oriel, session)
}

#[track_caller]
fn run(oriel: &Instance, session: &str, command: &str) -> Value {
    oriel.call("run_command", json!({ "session": session, "command": command }))
}

/// Types a line and presses Enter, without waiting.
#[track_caller]
fn submit(oriel: &Instance, session: &str, text: &str) -> Value {
    oriel.call(
        "send_input",
        json!({ "session": session, "text": text, "submit": true, "timeout_ms": 0 }),
    )
}

/// Asserts that `result` has every field of `expected`.
#[track_caller]
fn assert_has(result: &Value, expected: Value) {
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&result[field], value, "{field} of {result:#}");
    }
}

#[track_caller]
fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is no string"))
}
