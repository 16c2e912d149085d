//! Shells and agents that end with no marked prompt after them.

use oriel_test_support::{Instance, Sshd, Value, Viewer, json, wait_until};

use crate::prompts::AGENT;
use crate::{assert_has, run, shells, string, submit, with_shell};

fn status(oriel: &Instance, session: &str) -> Value {
    oriel.call("get_session_status", json!({ "session": session }))
}

fn wait_for_prompt(oriel: &Instance, session: &str, prompt: &str) {
    wait_until(prompt, || oriel.screen(session).trim_end().ends_with(prompt));
}

#[test]
fn a_command_for_a_lost_connection_reaches_nothing_that_comes_after_it() {
    for (after, program) in [("sleep 99", "sleep"), ("cat", "cat"), ("bash", "bash")] {
        let (oriel, session) = with_shell("bash");
        let Some(sshd) = Sshd::start(&oriel) else { return };
        run(&oriel, &session, &format!("{} -q || {after}", sshd.login));
        run(&oriel, &session, "cd /usr");
        sshd.disconnect();
        wait_until("ssh ends", || status(&oriel, &session)["foreground"] == program);
        let command = json!({ "session": session, "command": "touch ran" });
        assert!(oriel.refused("run_command", command, "session_busy").contains("has ended"));
        assert!(!oriel.screen(&session).contains("touch ran"));
        assert_ne!(status(&oriel, &session)["reason"], "the shell marked its prompt");
        assert_ne!(oriel.call("list_sessions", json!({}))["sessions"][0]["cwd"], "/usr");
    }
}

#[test]
fn a_shell_that_the_person_has_left_is_not_idle_any_more() {
    let (oriel, session) = with_shell("bash");
    run(&oriel, &session, "dash; sleep 99");
    run(&oriel, &session, "true");
    oriel.call("send_input", json!({ "session": session, "keys": ["ctrl+d"], "timeout_ms": 0 }));
    oriel.wait_for_status(&session, "running");
}

#[test]
fn a_prompt_for_an_agent_that_has_ended_does_not_reach_a_shell() {
    for way in ["bash --norc", "ssh", "then sleep"] {
        let (oriel, session) = with_shell("bash");
        let Some(sshd) = Sshd::start(&oriel) else { return };
        let agent = format!("bash {}", oriel.write("toy", AGENT).display());
        if way == "then sleep" {
            submit(&oriel, &session, &format!("{agent}; sleep 99"));
        } else {
            let login = format!("{} -t 'cd && exec bash --norc'", sshd.login);
            run(&oriel, &session, if way == "ssh" { &login } else { way });
            submit(&oriel, &session, &agent);
        }
        wait_for_prompt(&oriel, &session, "toy>");
        let prompt = |text| json!({ "session": session, "prompt": text });
        assert_has(&oriel.call("prompt_agent", prompt("hello")), json!({ "outcome": "done" }));
        submit(&oriel, &session, "/exit");
        wait_until(way, || status(&oriel, &session)["reason"] != "the program reports done");
        oriel.refused("prompt_agent", prompt("touch ran"), "unsupported");
        assert!(!oriel.screen(&session).contains("touch ran"), "{way}");
    }
}

#[test]
fn an_agent_that_ends_at_work_in_a_shell_without_marks_has_failed() {
    let (oriel, session) = with_shell("bash");
    oriel.write("toy", AGENT);
    run(&oriel, &session, "bash --norc");
    submit(&oriel, &session, "bash toy");
    wait_for_prompt(&oriel, &session, "toy>");
    let turn = oriel.call("prompt_agent", json!({ "session": session, "prompt": "quit" }));
    assert_eq!(turn["outcome"], "failed");
    assert_eq!(run(&oriel, &session, "echo here")["output"], "here");
}

#[test]
fn a_shell_two_relays_away_is_asked_whether_it_is_still_there() {
    let (oriel, session) = with_shell("bash");
    let Some(sshd) = Sshd::start(&oriel) else { return };
    run(&oriel, &session, &format!("{} -t bash", sshd.login));
    run(&oriel, &session, "bash; echo Connection clo''sed; sleep 99");
    let pid = run(&oriel, &session, "echo $$")["output"].clone();
    let other = oriel.spawn(&["bash"]);

    run(&oriel, &session, &format!("tty >{}/tty", oriel.home().display()));
    run(&oriel, &other, "echo a job speaks >$(cat tty)");
    oriel.wait_for_text(&session, "a job speaks");
    assert_eq!(run(&oriel, &session, "echo $$")["output"], pid);

    run(&oriel, &other, &format!("kill -HUP {}", string(&pid)));
    oriel.wait_for_text(&session, "Connection closed");
    let command = json!({ "session": session, "command": "touch ran" });
    assert!(oriel.refused("run_command", command, "session_busy").contains("has ended"));
    assert!(!oriel.screen(&session).contains("touch ran"));
}

#[test]
fn a_shell_that_was_never_adopted_is_missed_too() {
    let (oriel, session) = with_shell("bash");
    let Some(sshd) = Sshd::start(&oriel) else { return };
    run(&oriel, &session, "PS1='here$ ' bash --norc");
    submit(&oriel, &session, &format!("{} -t 'PS1=\"there$ \" bash --norc'", sshd.login));
    wait_for_prompt(&oriel, &session, "there$");
    oriel.wait_for_status(&session, "idle");
    sshd.disconnect();
    wait_for_prompt(&oriel, &session, "\nhere$");
    let command = json!({ "session": session, "command": "touch ran" });
    assert!(oriel.refused("run_command", command, "session_busy").contains("has ended"));
    assert!(!oriel.home().join("ran").exists());
}

#[test]
fn one_callers_exit_is_news_to_the_other_and_the_persons_to_all() {
    for shell in shells() {
        let (oriel, session) = with_shell("bash");
        oriel.write(".zshrc", "");
        let mut other = oriel.mcp();
        let command = json!({ "session": session, "command": "true" });
        run(&oriel, &session, shell);
        assert!(other.call("run_command", command.clone()).text.contains("exit code 0"));
        run(&oriel, &session, "exit");
        assert_eq!(run(&oriel, &session, "echo mine")["output"], "mine", "{shell}");
        assert!(
            other.try_call("run_command", command.clone()).text.contains("has ended"),
            "{shell}"
        );

        run(&oriel, &session, shell);
        run(&oriel, &session, "true");
        let mut person = Viewer::connect(&oriel);
        person.type_text(session.parse().unwrap(), "exit\r");
        person.sync();
        wait_until("the person has paused", || {
            oriel.refused("run_command", command.clone(), "session_busy").contains("has ended")
        });
    }
}

#[test]
fn a_prompt_is_not_typed_into_the_agents_editor() {
    let agent = r#"
printf '\033[?1049h> \033]7501;state=idle\033\\'
while read -r -n 1 key; do [[ $key == e ]] && python3 -c 'input("editing\n~ ")'; done
"#;
    for line in ["bash agent", "script -qc 'bash agent' /dev/null"] {
        let (oriel, session) = with_shell("bash");
        oriel.write("agent", agent);
        submit(&oriel, &session, line);
        wait_until("its report", || {
            status(&oriel, &session)["reason"] == "the program reports idle"
        });
        oriel.call("send_input", json!({ "session": session, "text": "\re" }));
        oriel.wait_for_text(&session, "editing");
        let prompt = json!({ "session": session, "prompt": "hello" });
        let refusal = oriel.refused("prompt_agent", prompt, "session_busy");
        assert!(refusal.contains("an editor"), "{line}: {refusal}");
    }
}
