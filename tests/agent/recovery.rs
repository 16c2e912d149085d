//! A shell whose prompt, hooks or terminal a command has meddled with still gives true results.

use oriel_test_support::{Instance, json, require, wait_until};

use crate::{assert_has, run, shells, string, with_shell};

#[test]
fn a_command_that_runs_the_prompts_hooks_has_not_ended() {
    let calls = [
        ("bash", r#"eval "$PROMPT_COMMAND""#),
        ("bash", r#"for hook in "${PROMPT_COMMAND[@]}"; do eval "$hook"; done"#),
        ("bash", r#"echo 'eval "$PROMPT_COMMAND"' >file; . ./file"#),
        ("bash", "history -c"),
        ("zsh", r#"print -P "$PROMPT_EOL_MARK$PS1""#),
    ];
    for (shell, call) in calls.into_iter().filter(|(shell, _)| require(shell)) {
        let oriel = Instance::open();
        oriel.write(".bashrc", "PROMPT_COMMAND=true");
        let session = oriel.spawn(&[shell]);
        let result = run(&oriel, &session, &format!("{call}; sleep 0.05; echo last; (exit 7)"));
        assert_eq!(result["exit_code"], 7, "{call}: {result:#}");
        assert!(string(&result["output"]).ends_with("last"), "{result:#}");
    }
}

#[test]
fn a_hook_that_fails_does_not_hide_a_commands_end() {
    if !require("zsh") {
        return;
    }
    let hook = "precmd() { echo no-such-file-* }";
    for start_up in ["", hook] {
        let oriel = Instance::open();
        oriel.write(".zshrc", start_up);
        let session = oriel.spawn(&["zsh"]);
        for line in [format!("{hook}; echo a; false"), "echo a; false".into()] {
            assert_has(&run(&oriel, &session, &line), json!({ "exit_code": 1, "output": "a" }));
        }
    }
}

#[test]
fn a_bash_that_has_lost_both_hooks_and_marks_gets_them_back() {
    let removal = "unset PROMPT_COMMAND; PS1='$ '";
    for line in [removal, ". ./plain"] {
        let (oriel, session) = with_shell("bash");
        oriel.write("plain", removal);
        assert_eq!(run(&oriel, &session, line)["exit_code"], json!(null));
        for _ in 0..2 {
            let result = run(&oriel, &session, "echo a; (exit 3)");
            assert_has(&result, json!({ "exit_code": 3, "output": "a" }));
        }
    }
}

#[test]
fn a_bash_whose_ps0_is_read_only_runs_commands_as_an_old_one_does() {
    let oriel = Instance::open();
    oriel.write(".bashrc", "readonly PS0");
    let session = oriel.spawn(&["bash"]);
    for _ in 0..2 {
        let result = run(&oriel, &session, "echo a; (exit 3)");
        assert_has(&result, json!({ "exit_code": 3, "output": "a" }));
    }
}

#[test]
fn an_old_bash_works_with_a_theme_and_stops_at_an_error_or_ctrl_c() {
    let oriel = Instance::open();
    oriel.write(".bashrc", r#"readonly PS0; PROMPT_COMMAND='echo hook; PS1="\w $ "'"#);
    let session = oriel.spawn(&["bash"]);
    for _ in 0..2 {
        let result = run(&oriel, &session, "echo a\n(exit 3)");
        assert_has(&result, json!({ "exit_code": 3, "output": "a" }));
    }
    assert_eq!(run(&oriel, &session, "if then\ntouch ran")["exit_code"], 2);
    let command = "sh -c 'echo up; exec sleep 100'\ntouch ran";
    oriel.call("run_command", json!({ "session": session, "command": command, "until": "^up" }));
    oriel.call("send_input", json!({ "session": session, "keys": ["ctrl+c"] }));
    assert_eq!(oriel.call("run_command", json!({ "session": session }))["exit_code"], 130);
    assert!(!oriel.home().join("ran").exists());
}

#[test]
fn bash_goes_on_when_a_command_turns_prompt_expansion_off() {
    let (oriel, session) = with_shell("bash");
    run(&oriel, &session, "shopt -u promptvars");
    assert_eq!(run(&oriel, &session, "(exit 3)")["exit_code"], 3);
    assert!(!oriel.screen(&session).contains("oriel_"));
}

#[test]
fn a_program_that_fails_in_raw_mode_leaves_a_sane_line() {
    for shell in ["bash", "zsh", "dash"].into_iter().filter(|shell| require(shell)) {
        let (oriel, session) = with_shell(shell);
        let settings = |line| run(&oriel, &session, &format!("{line}; stty -a"))["output"].clone();
        settings("stty -iexten");
        run(&oriel, &session, "false");
        assert!(string(&settings(":")).contains("-iexten"), "{shell} lost a setting of the user's");
        run(&oriel, &session, "sh -c 'stty raw -echo; exit 1'");
        let settings = settings(":");
        let words: Vec<_> = string(&settings).split_whitespace().collect();
        for flag in ["isig", "icanon", "echo", "opost"] {
            assert!(words.contains(&flag), "{shell} lacks {flag}: {settings}");
        }
    }
}

#[test]
fn a_jobs_output_after_the_prompt_is_no_draft_once_ctrl_c_has_been_pressed() {
    for shell in shells() {
        let (oriel, session) = with_shell(shell);
        run(&oriel, &session, "sh -c '(until [ -e go ]; do sleep 0.01; done; echo noise) &'");
        oriel.call("send_input", json!({ "session": session, "keys": ["enter"] }));
        oriel.write("go", "");
        wait_until("the job prints", || oriel.screen(&session).ends_with("noise"));
        oriel.call("send_input", json!({ "session": session, "keys": ["ctrl+c"] }));
        assert_has(&run(&oriel, &session, "echo a\necho b"), json!({ "output": "a\nb" }));
    }
}

#[test]
fn no_mark_of_fish_is_lost_to_a_signal() {
    if !require("fish") || !require("strace") {
        return;
    }
    let oriel = Instance::new();
    oriel.write("oriel.fish", include_str!("../../assets/shell/oriel.fish"));
    // Every second write fails as if a signal had come.
    let mut fish = oriel.program("strace");
    fish.args(["-f", "-o", "/dev/null", "-e", "inject=write:error=EINTR:when=1+2", "fish", "-Nc"]);
    fish.arg("source oriel.fish; for round in 1 2 3 4; __oriel_mark C; end");
    assert_eq!(oriel_test_support::run(&mut fish).stdout.matches("]133;C").count(), 4);
}
