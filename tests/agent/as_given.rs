//! What runs is the command that was given, in the shell that its caller believes to be in.

use oriel_test_support::{Instance, Sshd, Viewer, json, require, wait_until};

use crate::{assert_has, run, shells, string, submit, with_shell};

fn home_file(oriel: &Instance, name: &str) -> String {
    std::fs::read_to_string(oriel.home().join(name)).unwrap()
}

#[test]
fn ssh_takes_no_line_of_a_command_for_its_escape() {
    let text = "~~~python\n~.\n~? ~~\n";
    let no_pastes = "bind 'set enable-bracketed-paste off'";
    for (shell, setup) in [("bash", ":"), ("bash", no_pastes), ("zsh", ":"), ("dash", ":")] {
        let (oriel, session) = with_shell("bash");
        oriel.write(".zshrc", "");
        let Some(sshd) = Sshd::start(&oriel).filter(|_| require(shell)) else { return };
        run(&oriel, &session, &format!("{} -t {shell}", sshd.login));
        run(&oriel, &session, setup);
        let written = run(&oriel, &session, &format!("cat >~/text <<'E'\n{text}E"));
        assert_has(&written, json!({ "exit_code": 0 }));
        assert_eq!(home_file(&oriel, "text"), text, "{shell}, {setup}");
    }
}

#[test]
fn fish_behind_ssh_is_not_given_such_a_line() {
    let (oriel, session) = with_shell("bash");
    oriel.write(".local/share/fish/generated_completions/none", "");
    let Some(sshd) = Sshd::start(&oriel).filter(|_| require("fish")) else { return };
    run(&oriel, &session, &format!("{} -t fish", sshd.login));
    let command = json!({ "session": session, "command": "echo 'a\n~.'" });
    assert!(oriel.refused("run_command", command, "unsupported").contains("starts with ~"));
}

#[test]
fn no_widget_of_zsh_changes_a_command() {
    if !require("zsh") {
        return;
    }
    let (oriel, session) = with_shell("zsh");
    run(
        &oriel,
        &session,
        "autoload -Uz url-quote-magic bracketed-paste-magic
        zle -N self-insert url-quote-magic; zle -N bracketed-paste bracketed-paste-magic",
    );
    for setup in ["bindkey -e", "bindkey -v", "bindkey -d", "unset zle_bracketed_paste"] {
        run(&oriel, &session, setup);
        let result = run(&oriel, &session, "v=1; echo http://example.com/${v}; false");
        assert_has(&result, json!({ "output": "http://example.com/1", "exit_code": 1 }));
    }
}

#[test]
fn a_command_is_not_added_to_text_that_the_shell_has_put_in_the_line() {
    if !require("zsh") || !require("fish") {
        return;
    }
    let (oriel, session) = with_shell("zsh");
    run(&oriel, &session, "print -z 'echo par''ked '");
    assert_has(&run(&oriel, &session, "false"), json!({ "output": "", "exit_code": 1 }));
    wait_until("the text is back", || oriel.screen(&session).trim_end().ends_with("echo parked"));

    let (oriel, session) = with_shell("fish");
    run(&oriel, &session, "commandline -r 'echo parked '");
    oriel.refused("run_command", json!({ "session": session, "command": "false" }), "session_busy");
}

#[test]
fn the_code_of_the_last_command_outlasts_an_adoption() {
    for shell in shells().chain(["dash"]) {
        let (oriel, session) = with_shell("bash");
        oriel.write(".zshrc", "");
        oriel.write(".local/share/fish/generated_completions/none", "");
        run(&oriel, &session, shell);
        submit(&oriel, &session, "sh -c 'echo $((6 * 7)); exit 7'");
        oriel.wait_for_text(&session, "42");
        oriel.wait_for_status(&session, "idle");
        let echo = if shell == "fish" { "echo $status" } else { "echo $?" };
        assert_eq!(run(&oriel, &session, echo)["output"], "7", "{shell}");
    }
}

#[test]
fn a_line_that_was_typed_ahead_never_answers_for_a_command() {
    if !require("nu") {
        return;
    }
    let (oriel, session) = with_shell("nu");
    let mine = json!({ "session": session, "command": "sh -c 'echo mine; exit 5'" });
    run(&oriel, &session, "true");
    let waits = "sh -c 'echo waits; until [ -e go ]; do sleep 0.02; done'";
    oriel.call("run_command", json!({ "session": session, "command": waits, "until": "^waits" }));
    submit(&oriel, &session, "sh -c 'echo other; exit 99'");
    oriel.write("go", "");
    oriel.call("wait_for", json!({ "session": session, "status": ["idle"] }));
    match oriel.try_call("run_command", mine) {
        Ok(result) if result["exit_code"].is_null() => {
            assert!(string(&result["missing"][0]).contains("typed ahead"), "{result}");
        }
        Ok(result) => assert_has(&result, json!({ "output": "mine", "exit_code": 5 })),
        Err(refusal) => assert!(refusal.to_string().contains("session_busy"), "{refusal}"),
    }
}

#[test]
fn each_caller_is_told_of_a_lost_shell_whatever_happens_meanwhile() {
    for afterwards in ["", " || bash --norc"] {
        let (oriel, session) = with_shell("bash");
        let Some(sshd) = Sshd::start(&oriel) else { return };
        let place = json!({ "session": session, "command": "echo ${SSH_TTY-local}" });
        run(&oriel, &session, &format!("{}{afterwards}", sshd.login));
        let mut other = oriel.mcp_json();
        run(&oriel, &session, "true");
        other.call("run_command", place.clone());
        sshd.disconnect();
        wait_until("another shell prompts", || {
            let screen = oriel.screen(&session);
            let status = oriel.call("get_session_status", json!({ "session": session }));
            status["foreground"] == "bash" && screen.trim_end().ends_with(['$', '#'])
        });

        other.call("wait_for", json!({ "session": session, "status": ["idle"] }));
        assert!(other.try_call("run_command", place.clone()).text.contains("has ended"));
        assert_eq!(other.call("run_command", place.clone()).json["output"], "local");
        oriel.call("send_input", json!({ "session": session, "keys": ["ctrl+c"] }));
        assert!(oriel.refused("run_command", place.clone(), "session_busy").contains("has ended"));
        assert_eq!(oriel.call("run_command", place)["output"], "local");
    }
}

#[test]
fn a_notice_about_a_job_does_not_match_for_what_it_quotes() {
    for shell in shells() {
        let (oriel, session) = with_shell(shell);
        let job = "sh -c 'until [ -e go ]; do sleep 0.02; done; false && echo READY' &";
        run(&oriel, &session, job);
        let until =
            json!({ "session": session, "command": "touch go; wait", "until": "READY|until" });
        assert_eq!(oriel.call("run_command", until)["outcome"], "finished", "{shell}");
    }
}

#[test]
fn a_result_says_when_the_shells_errors_go_elsewhere() {
    for shell in ["bash", "zsh", "busybox sh"] {
        let (oriel, session) = with_shell("bash");
        oriel.write(".zshrc", "");
        if !require(shell.split(' ').next().unwrap()) {
            continue;
        }
        run(&oriel, &session, shell);
        run(&oriel, &session, "exec 2>/dev/null");
        let result = run(&oriel, &session, "echo out; ls /missing");
        assert_has(&result, json!({ "output": "out", "truncated": true }));
        assert!(string(&result["missing"][0]).contains("redirected"), "{shell}: {result}");
    }
}

#[test]
fn the_question_of_a_start_up_file_is_not_answered_by_a_command() {
    let cases = [
        ("zsh", ".zshrc", "printf 'Update? [Y/n] '; read -k 1 key; echo \"got $key\""),
        ("zsh", ".zshrc", "vared -cp 'Name: ' name; echo \"got $name\""),
        ("bash", ".bashrc", "read -n 1 -p 'Press a key...' key; echo \"got $key\""),
        ("bash", ".bashrc", "read -e -p 'Name: ' key; echo \"got $key\""),
        ("fish", ".config/fish/config.fish", "read -P 'Update? [Y/n] ' key; echo got $key"),
    ];
    for (shell, file, text) in cases.into_iter().filter(|(shell, ..)| require(shell)) {
        let oriel = Instance::open();
        oriel.write(".local/share/fish/generated_completions/none", "");
        oriel.write(file, text);
        let session = oriel.spawn(&[shell]);
        oriel.wait_for_status(&session, "awaiting_input");
        let command = json!({ "session": session, "command": "echo hello" });
        oriel.refused("run_command", command, "session_busy");
        submit(&oriel, &session, "n");
        oriel.wait_for_text(&session, "got n");
        oriel.wait_for_status(&session, "idle");
        assert_eq!(run(&oriel, &session, "echo hello")["output"], "hello", "{text}");
    }
}

#[test]
fn zsh_without_its_line_editor_runs_what_it_is_given() {
    if !require("zsh") {
        return;
    }
    let (oriel, session) = with_shell("zsh");
    run(&oriel, &session, "unsetopt zle");
    assert_has(
        &run(&oriel, &session, "echo a; (exit 3)"),
        json!({ "exit_code": 3, "output": "a" }),
    );
    let two_lines = json!({ "session": session, "command": "echo a\necho b" });
    oriel.refused("run_command", two_lines, "unsupported");
}

#[test]
fn a_restricted_bash_runs_what_it_is_given() {
    let (oriel, session) = with_shell("bash");
    run(&oriel, &session, "bash --norc -r");
    assert_has(
        &run(&oriel, &session, "echo a; (exit 3)"),
        json!({ "exit_code": 3, "output": "a" }),
    );
}

#[test]
fn an_expansion_that_fails_ends_all_lines_of_a_command() {
    let (oriel, session) = with_shell("bash");
    for (before, failing) in [
        ("true", "cd ${DIR:?}"),
        ("true", ": $((1/0))"),
        ("set -u", "cd $DIR"),
        ("clean() { : ${DIR:?}; }", "clean"),
    ] {
        run(&oriel, &session, before);
        let result = run(&oriel, &session, &format!("{failing}\ntouch ran"));
        assert_eq!(result["exit_code"], 1, "{result}");
    }
    assert!(!oriel.home().join("ran").exists());
}

#[test]
fn a_command_that_the_terminal_would_cut_is_refused() {
    let (oriel, session) = with_shell("bash");
    let Some(sshd) = Sshd::start(&oriel) else { return };
    let long_line = format!(": {}; touch ran", "x".repeat(5000));
    let many_lines = format!("cat <<END\n{}END", "abcdefgh\n".repeat(600));
    let login = format!("set -o emacs; {} -t bash", sshd.login);
    for entry in ["true", &login] {
        run(&oriel, &session, entry);
        run(&oriel, &session, "set +o emacs");
        for command in [&long_line, &many_lines] {
            let arguments = json!({ "session": session, "command": command });
            oriel.refused("run_command", arguments, "limit_exceeded");
        }
        assert_eq!(run(&oriel, &session, "echo short")["output"], "short");
    }
    run(&oriel, &session, "set -o emacs");
    assert_eq!(run(&oriel, &session, &many_lines)["exit_code"], 0);
}

#[test]
fn an_unmarked_line_that_was_typed_ahead_is_not_given_the_code_of_the_one_before() {
    for shell in [&["dash"][..], &["busybox", "sh"]].into_iter().filter(|shell| require(shell[0])) {
        let oriel = Instance::open();
        let session = oriel.spawn(shell);
        run(&oriel, &session, "true");
        let typed = json!({ "session": session, "text": "true\rsh -c 'exit 4'\r" });
        assert_ne!(oriel.call("send_input", typed)["exit_code"], 0);
        assert_eq!(run(&oriel, &session, "echo $?")["output"], "4");
    }
}

#[test]
fn the_persons_half_line_is_not_wiped_in_a_shell_that_does_not_show_it_again() {
    let oriel = Instance::open();
    let session = oriel.spawn(&["dash"]);
    let waiting = "echo up; until [ -e go ]; do sleep 0.05; done; echo";
    oriel.call("run_command", json!({ "session": session, "command": waiting, "until": "up" }));
    Viewer::connect(&oriel).type_text(session.parse().unwrap(), "echo half");
    oriel.wait_for_text(&session, "echo half");
    oriel.write("go", "");
    oriel.wait_for_status(&session, "idle");
    wait_until("the person has paused", || {
        let command = json!({ "session": session, "command": "true" });
        oriel.refused("run_command", command, "session_busy").contains("part of a line")
    });
}

#[test]
fn a_question_that_a_running_command_leaves_unread_takes_none_of_its_output() {
    let (oriel, session) = with_shell("bash");
    let Some(sshd) = Sshd::start(&oriel) else { return };
    run(&oriel, &session, &format!("{} -t bash", sshd.login));
    run(&oriel, &session, "printf '$ '; sleep 1; echo; echo real; (exit 7)");
    oriel.refused("run_command", json!({ "session": session, "command": "true" }), "unsupported");
    wait_until("the shell has read it", || oriel.screen(&session).contains("\noriel"));
    let rest = oriel.call("run_command", json!({ "session": session }));
    assert!(rest["exit_code"] == 7 && string(&rest["output"]).ends_with("real"), "{rest}");
    let read = json!({ "session": session, "command_id": -1 });
    assert!(oriel.call("read_scrollback", read)["lines"].to_string().contains(r#""real""#));
}

#[test]
fn the_last_word_of_a_command_is_there_for_the_next_in_a_shell_without_hooks() {
    for shell in [&["dash"][..], &["busybox", "sh"]].into_iter().filter(|shell| require(shell[0])) {
        let oriel = Instance::open();
        let session = oriel.spawn(shell);
        for command in ["true first", "false first"] {
            run(&oriel, &session, command);
            assert_eq!(run(&oriel, &session, "echo $_")["output"], "first", "{shell:?}");
        }
    }
}
