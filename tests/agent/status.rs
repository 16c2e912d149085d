//! Status from reports, marks and the kernel, in live sessions.

use oriel_test_support::{Instance, json, require};

use crate::{assert_has, run, shells, string, submit, with_shell};

#[test]
fn jobs_that_ask_are_awaiting_input() {
    let asking = [
        ("sh", "sh -c 'read x'", "input"),
        ("sh", "sh -c 'stty -echo; printf Password:; read x'", "password"),
        ("python3", "python3", "input"),
        ("python3", "python3 -c 'import getpass; getpass.getpass()'", "password"),
        ("less", "seq 1000 | less", "input"),
        ("htop", "htop", "input"),
        ("tmux", "tmux -S tmux.sock new \\; set destroy-unattached", "input"),
    ];
    for shell in shells() {
        let oriel = Instance::open();
        for (_, command, kind) in asking.into_iter().filter(|(program, ..)| require(program)) {
            let session = oriel.spawn(&[shell]);
            assert_has(
                &run(&oriel, &session, command),
                json!({ "outcome": "awaiting_input", "kind": kind }),
            );
            let text = oriel.text("get_session_status", json!({ "session": session }));
            assert_eq!(
                text.contains("Leave the password to the person"),
                kind == "password",
                "{text}"
            );
        }
    }
}

#[test]
fn sleeping_computing_and_serving_are_running() {
    let server = "python3 -c 'import select, tty; print(\"up\"); tty.setcbreak(0); select.select([0], [], [])'";
    let oriel = Instance::open();
    let jobs = [("sleep", "sleep 100"), ("sh", "sh -c 'while :; do :; done'"), ("python3", server)];
    for (program, command) in jobs.into_iter().filter(|(program, _)| require(program)) {
        let session = oriel.spawn(&["bash"]);
        let result = oriel.call(
            "run_command",
            json!({ "session": session, "command": command, "timeout_ms": 800 }),
        );
        assert_has(&result, json!({ "outcome": "running" }));
        let status = oriel.call("get_session_status", json!({ "session": session }));
        assert_has(&status, json!({ "status": "running" }));
        assert!(string(&status["foreground"]).starts_with(program), "{status}");
        oriel.call("close_session", json!({ "session": session }));
    }
}

#[test]
fn a_prompt_is_precise_with_marks_and_heuristic_without() {
    let oriel = Instance::open();
    for (shell, confidence) in [("bash", "precise"), ("sh", "heuristic")] {
        let session = oriel.spawn(&[shell]);
        let status = || oriel.call("get_session_status", json!({ "session": session }));
        assert_has(&status(), json!({ "status": "idle", "confidence": confidence }));
        submit(&oriel, &session, "cat");
        assert_has(
            &oriel.wait_for_status(&session, "awaiting_input"),
            json!({ "foreground": "cat" }),
        );
        oriel.call("send_input", json!({ "session": session, "keys": ["ctrl+d"] }));
        oriel.wait_for_status(&session, "idle");
    }
}

#[test]
fn case_10_and_11_status_follows_reports_and_neither_silence_nor_prose() {
    let (oriel, session) = with_shell("bash");
    let script = r#"stty -echo; while read -r state; do printf '\033]7501;%s\033\\Do you want to proceed? 1. Yes\nsent %s\n' "$state" "$state"; done"#;
    oriel.write_script("reporter", script);
    run(&oriel, &session, "./reporter");
    for (report, status, kind) in [
        ("state=working", "running", None),
        ("state=done:id=sub", "running", None),
        ("state=blocked:id=sub:kind=question", "awaiting_input", Some("question")),
        ("state=clear:id=sub", "running", None),
        ("state=idle", "idle", None),
        ("state=working:app=x", "running", None),
    ] {
        oriel.call(
            "send_input",
            json!({ "session": session, "text": report, "submit": true, "until": "^sent " }),
        );
        let result = oriel.call("wait_for", json!({ "session": session, "quiet_ms": 300 }));
        assert_has(&result, json!({ "status": status, "kind": kind, "confidence": "precise" }));
    }
    oriel.call("send_input", json!({ "session": session, "keys": ["ctrl+c"] }));
    assert_has(&oriel.wait_for_status(&session, "idle"), json!({ "foreground": "bash" }));
}

#[test]
fn an_exit_is_told_after_the_last_output_with_its_code_or_signal() {
    let oriel = Instance::open();
    for (end, code, signal) in [("exit 42", Some(42), None), ("kill -9 $$", None, Some(9))] {
        let session = oriel.spawn(&["sh", "-c", &format!("seq 50000; {end}")]);
        let result = oriel.call("wait_for", json!({ "session": session }));
        assert_has(
            &result,
            json!({ "outcome": "exited", "confidence": "precise", "exit_code": code, "signal": signal }),
        );
        let output = string(&result["output"]);
        assert!(output.ends_with("\n50000"));
        let cut: usize =
            output.split('[').nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
        assert_eq!(output.lines().count() - 1 + cut, 50_000);
    }
}
