//! What a released Oriel stored still opens, verifies and matches. `README.md` describes the files.

#[cfg(unix)]
mod layout;
mod settings;

use std::fs;
use std::path::{Path, PathBuf};

use oriel_test_support::Instance;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/released/0.1.0").join(name)
}

/// An instance with the released settings, and with this released file in its state directory.
fn instance_with_state(name: &str) -> Instance {
    let oriel = Instance::with_settings(&fs::read_to_string(fixture("config.toml")).unwrap());
    oriel_protocol::Home::at(oriel.oriel_home()).prepare().unwrap();
    fs::copy(fixture(name), oriel.state().join(name)).unwrap();
    oriel
}

#[test]
fn a_recording_from_a_wrapped_recorder_verifies_and_matches_its_goldens() {
    let oriel = Instance::new();
    // These are copies because a picture that differs leaves files beside its golden.
    let copy = |name| oriel.write(name, fs::read(fixture(name)).unwrap());
    copy("wrapped.cast");
    oriel.run(&["replay", "wrapped.cast", "--verify"]).success();
    for (option, golden) in [
        ("--attributes", "wrapped.txt"),
        ("--scrollback", "wrapped.scrollback"),
        ("--timeline", "wrapped.timeline"),
        ("--bundled-fonts", "wrapped.png"),
    ] {
        copy(golden);
        oriel.run(&["replay", "wrapped.cast", option, "--expect", golden]).success();
    }
}

#[test]
fn a_recording_keeps_its_window_names_as_text_and_its_cleared_lines_cleared() {
    let oriel = Instance::new();
    let copy = |name| oriel.write(name, fs::read(fixture(name)).unwrap());
    copy("names.cast");
    for (option, golden) in [("--attributes", "names.txt"), ("--scrollback", "names.scrollback")] {
        copy(golden);
        oriel.run(&["replay", "names.cast", "--verify", option, "--expect", golden]).success();
    }
}

#[test]
fn a_recording_keeps_the_widths_of_syllables_at_a_prompt_and_on_the_alternate_screen() {
    let oriel = Instance::new();
    for name in ["hindi-prompt.cast", "hindi-vim.cast"] {
        oriel.run(&["replay", fixture(name).to_str().unwrap(), "--verify"]).success();
    }
}

#[test]
fn a_journal_reads_the_same_and_a_new_host_adds_to_it() {
    let oriel = instance_with_state("journal.jsonl");
    let printed = fs::read_to_string(fixture("journal.txt")).unwrap();
    assert_eq!(oriel.run(&["journal"]).success(), printed);

    let old = oriel.journal();
    // The released settings name bash as the shell.
    let session = oriel.spawn(if cfg!(windows) { &["cmd"] } else { &[] });
    let all = oriel.journal();
    assert_eq!(all[..old.len()], old);
    let added = &all[old.len()];
    assert_eq!(added["seq"], old.len() + 1);
    assert_eq!(added["tool"], "spawn_session");
    assert_eq!(added["target"], session);
}
