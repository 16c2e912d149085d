//! The status on macOS and Windows, whose kernels do not say what a job waits for.

use std::time::Duration;

use oriel_protocol::{Status, WaitKind};
use oriel_pty::Facts;
use oriel_screen::Size;

use super::TestShell;
use crate::status::Verdict;
use crate::{Model, ModelOptions, Note, Observation};

/// The verdict on a shell that makes no marks, once it has printed `output` and fallen silent.
fn verdict_after(output: &str, facts: Facts) -> Verdict {
    let size = Size { cols: 40, rows: 5 };
    let model = Model::new("shell", "/start".into(), size, ModelOptions::default());
    let mut shell = TestShell { model, now: Duration::ZERO, serial: 0 };
    shell.observe(Observation::Note(Note::Shell { key: None }));
    shell.print(output);
    let probe = shell.model.changed_probe(facts).unwrap();
    shell.observe(Observation::Note(Note::Probe(probe)));
    shell.pass(300);
    shell.model.status()
}

fn on_windows(foreground: &str) -> Facts {
    let leader_in_foreground = foreground == "cmd";
    Facts { foreground: foreground.into(), leader_in_foreground, echo: true, ..Facts::default() }
}

#[test]
fn the_old_bash_of_macos_is_idle_at_any_prompt() {
    let editing =
        Facts { foreground: "bash".into(), leader_in_foreground: true, ..Facts::default() };
    for prompt in ["mac:src me$ ", "src :) ", "➜ src "] {
        assert_eq!(verdict_after(prompt, editing.clone()).status, Status::Idle, "{prompt}");
    }
    let looping = Facts { canonical: true, echo: true, ..editing };
    assert_eq!(verdict_after("working", looping).status, Status::Running);
}

#[test]
fn cmd_is_idle_only_at_an_empty_prompt() {
    assert_eq!(verdict_after(r"C:\Users\me>", on_windows("cmd")).status, Status::Idle);
    assert_eq!(verdict_after(r"C:\Users\me>dir >", on_windows("cmd")).status, Status::Running);
    assert_eq!(verdict_after(r"C:\Users\me>", on_windows("ping")).status, Status::Running);
}

#[test]
fn a_question_is_told_from_progress_by_its_look() {
    for (output, kind) in [
        ("Continue? [y/N] ", Some(WaitKind::Input)),
        (">>> ", Some(WaitKind::Input)),
        ("\x1b[?1049h~", Some(WaitKind::Input)),
        ("Password: ", Some(WaitKind::Password)),
        ("Compiling...", None),
        ("Receiving 50% ", None),
        ("Done:\n", None),
    ] {
        assert_eq!(verdict_after(output, on_windows("job")).kind, kind, "{output:?}");
    }
}
