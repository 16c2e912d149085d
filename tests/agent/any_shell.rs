//! `run_command` in shells that Oriel did not start: nested, replaced, plain, and on another machine.

use std::time::{Duration, Instant};

use oriel_test_support::{ALL_ACCESS, Instance, Sshd, Value, Viewer, json, require, wait_until};

use crate::{assert_has, run, string, submit, with_shell};

const SHELLS: [&str; 5] = ["bash", "zsh", "fish", "dash", "busybox sh"];

fn installed() -> impl Iterator<Item = &'static str> {
    SHELLS.into_iter().filter(|shell| require(shell.split(' ').next().unwrap()))
}

/// A session of bash, in a home in which no shell does anything special at its first start.
fn outer_shell() -> (Instance, String) {
    let (oriel, session) = with_shell("bash");
    oriel.write(".zshrc", "HISTFILE=~/.zsh_history HISTSIZE=99 SAVEHIST=99; setopt share_history");
    oriel.write(".local/share/fish/generated_completions/none", "");
    (oriel, session)
}

fn refusal(oriel: &Instance, session: &str, code: &str) -> String {
    let message =
        oriel.refused("run_command", json!({ "session": session, "command": "touch ran" }), code);
    assert!(!oriel.screen(session).contains("touch ran"), "the command was typed");
    message
}

fn status(oriel: &Instance, session: &str) -> Value {
    oriel.call("get_session_status", json!({ "session": session }))
}

fn history(oriel: &Instance, session: &str) -> Vec<String> {
    let read = oriel.call("read_scrollback", json!({ "session": session, "count": 9999 }));
    let text = |line: &Value| line["text"].as_str().unwrap().trim_end().to_owned();
    read["lines"].as_array().unwrap().iter().map(text).collect()
}

#[track_caller]
fn assert_works(oriel: &Instance, session: &str) {
    let failed = run(oriel, session, "cd /usr; export KEPT=yes; printf 'a\\tb\\n'; sh -c 'exit 7'");
    assert_has(&failed, json!({ "outcome": "finished", "exit_code": 7, "output": "a\tb" }));
    assert_eq!(oriel.call("list_sessions", json!({}))["sessions"][0]["cwd"], "/usr");
    assert_has(&status(oriel, session), json!({ "status": "idle", "confidence": "precise" }));
    let kept = run(oriel, session, "echo $KEPT\npwd");
    assert_has(&kept, json!({ "exit_code": 0, "output": "yes\n/usr" }));
    let screen = oriel.screen(session);
    assert!(screen.contains("echo $KEPT") && !screen.contains("__oriel"), "{screen}");
}

#[test]
fn a_nested_shell_runs_commands_and_gives_way_to_the_outer_one() {
    for shell in installed() {
        let (oriel, session) = outer_shell();
        run(&oriel, &session, &format!("OUTER=here; {shell}"));
        assert_works(&oriel, &session);
        assert_has(&run(&oriel, &session, "exit 3"), json!({ "exit_code": 3 }));
        assert_eq!(run(&oriel, &session, "echo $OUTER $KEPT")["output"], "here", "{shell}");
    }
}

#[test]
fn a_shell_that_replaces_the_first_is_idle_and_runs_commands() {
    for shell in installed() {
        let (oriel, session) = outer_shell();
        let replaced = run(&oriel, &session, &format!("cd /tmp && exec {shell}"));
        assert_has(&replaced, json!({ "outcome": "finished", "exit_code": null }));
        assert_works(&oriel, &session);
        assert_eq!(run(&oriel, &session, "sh -c 'exit 9'; exit")["exit_code"], 9, "{shell}");
    }
}

#[test]
fn a_shell_without_its_line_editor_runs_commands() {
    let shells =
        ["bash --noediting", "bash --noediting --norc", "bash --noediting -l", "zsh -f +Z"];
    for shell in shells.into_iter().filter(|shell| require(shell.split(' ').next().unwrap())) {
        for entry in [None, Some(""), Some("exec ")] {
            let (oriel, outer) = outer_shell();
            let session = match entry {
                Some(entry) => {
                    run(&oriel, &outer, &format!("{entry}{shell}"));
                    outer
                }
                None => oriel.spawn(&shell.split(' ').collect::<Vec<_>>()),
            };
            let result = run(&oriel, &session, "set -o | grep -E '^(emacs.*on|zle.*on)'; (exit 7)");
            assert_has(&result, json!({ "outcome": "finished", "exit_code": 7, "output": "" }));
            let asking = run(&oriel, &session, "printf 'price in $ '; read answer");
            assert_eq!(asking["outcome"], "awaiting_input", "{entry:?} {shell}");
            refusal(&oriel, &session, "session_busy");
        }
    }
}

#[test]
fn spawning_a_shell_that_can_be_adopted_points_to_run_command() {
    let oriel = Instance::open();
    let mut mcp = oriel.mcp();
    for (command, advice) in [(json!(["dash"]), "run_command"), (json!(["cat"]), "send_input")] {
        let spawned = mcp.call("spawn_session", json!({ "command": command })).text;
        assert!(spawned.contains(advice), "{spawned}");
    }
}

#[test]
fn shells_nest_to_any_depth_behind_any_relay() {
    let (oriel, session) = outer_shell();
    let relay = r#"python3 -c 'import pty; pty.spawn("bash")'"#;
    for entry in ["dash", relay, "exec dash", "bash --norc", "script -qc dash /dev/null"] {
        run(&oriel, &session, entry);
        assert_works(&oriel, &session);
    }
}

#[test]
fn over_ssh_every_shell_works_and_keeps_no_trace() {
    for shell in installed() {
        let (oriel, session) = outer_shell();
        let Some(sshd) = Sshd::start(&oriel) else { return };
        run(&oriel, &session, &format!("{} -t {shell}", sshd.login));
        assert_works(&oriel, &session);
        let until = json!({ "session": session, "command": "sh -c 'sleep 0.2; echo UP' &", "until": "UP$" });
        assert_eq!(oriel.call("run_command", until)["outcome"], "matched", "{shell}");
        run(&oriel, &session, "exit");
        let traces = run(&oriel, &session, "grep -rls __oriel_text ~ --exclude-dir=state");
        assert_eq!(traces["output"], "", "{shell}");
    }
}

#[test]
fn in_the_persons_pane_the_history_keeps_their_lines_and_none_of_ours() {
    for (shell, file) in [("bash", ".bash_history"), ("zsh", ".zsh_history")] {
        let (oriel, _) = outer_shell();
        let mut viewer = Viewer::connect(&oriel);
        let session = viewer.spawn(Viewer::launch(&["sh", "-c", &format!("{shell}; cat")]), None);
        let session = session.to_string();
        oriel.wait_for_status(&session, "idle");
        submit(&oriel, &session, "echo mine");
        assert_eq!(run(&oriel, &session, "echo hi")["output"], "hi");
        submit(&oriel, &session, "exit");
        let history = || std::fs::read_to_string(oriel.home().join(file)).unwrap_or_default();
        wait_until("the history is saved", || history().contains("exit"));
        assert!(history().contains("echo mine") && !history().contains("oriel"), "{}", history());
    }
}

#[test]
fn a_lost_connection_gives_no_code_and_sends_no_command_to_the_wrong_machine() {
    let (oriel, session) = outer_shell();
    let Some(sshd) = Sshd::start(&oriel) else { return };
    run(&oriel, &session, &sshd.login);
    oriel.call(
        "run_command",
        json!({ "session": session, "command": "echo up; sleep 99", "until": "up" }),
    );
    sshd.disconnect();
    let lost = oriel.call("run_command", json!({ "session": session }));
    assert_has(&lost, json!({ "outcome": "finished", "exit_code": null }));

    run(&oriel, &session, &sshd.login);
    run(&oriel, &session, "true");
    oriel.call("send_input", json!({ "session": session, "keys": ["enter"] }));
    sshd.disconnect();
    wait_until("ssh ends", || status(&oriel, &session)["foreground"] == "bash");
    assert!(refusal(&oriel, &session, "session_busy").contains("has ended"));
    assert_eq!(run(&oriel, &session, "echo ${SSH_TTY-local}")["output"], "local");

    // Nobody is waiting when these two end: one is running a command, and one has never run any.
    for server in [Some("echo up; sleep 99"), None] {
        run(&oriel, &session, &sshd.login);
        if let Some(server) = server {
            oriel.call(
                "run_command",
                json!({ "session": session, "command": server, "until": "up" }),
            );
        }
        sshd.disconnect();
        wait_until("ssh ends", || status(&oriel, &session)["foreground"] == "bash");
        assert!(refusal(&oriel, &session, "session_busy").contains("has ended"), "{server:?}");
    }
    run(&oriel, &session, &sshd.login);
    oriel.call(
        "run_command",
        json!({ "session": session, "command": "echo up; sleep 99", "until": "up" }),
    );
    sshd.disconnect();
    let waited = oriel.call("wait_for", json!({ "session": session, "pattern": "never" }));
    assert_eq!(waited["exit_code"], Value::Null, "{waited}");
}

#[test]
fn a_shell_runs_commands_over_a_connection_that_a_master_holds() {
    let (oriel, session) = outer_shell();
    let Some(sshd) = Sshd::start(&oriel) else { return };
    let shared = "-o ControlMaster=auto -o ControlPersist=1 -o ControlPath=~/master";
    run(&oriel, &session, &format!("{} {shared}", sshd.login));
    assert_works(&oriel, &session);
}

#[test]
fn a_profile_is_integrated_from_the_start_with_nothing_typed_or_left() {
    for shell in ["bash", "zsh", "fish"].into_iter().filter(|shell| require(shell)) {
        let (oriel, first) = outer_shell();
        oriel.call("close_session", json!({ "session": first }));
        let Some(sshd) = Sshd::start(&oriel) else { return };
        let home = oriel.home().display();
        oriel.write("tmp/other", "");
        let environment = format!("env = {{ SHELL = '/usr/bin/{shell}', TMPDIR = '{home}/tmp' }}");
        let profile = format!("[profiles.box]\n{}allow_agents = true\n{environment}", sshd.profile);
        oriel.write_settings(&format!("{ALL_ACCESS}{profile}"));
        let mut spawn = oriel.command();
        spawn.env("PATH", format!("{home}/bin:/usr/bin:/bin"));
        spawn.args(["ctl", "spawn-session", "--profile", "box", "--name", "box"]);
        oriel_test_support::run(&mut spawn).success();
        assert_has(&status(&oriel, "box"), json!({ "status": "idle", "confidence": "precise" }));
        assert_eq!(run(&oriel, "box", "ls $TMPDIR | grep -v fish")["output"], "other");
        assert_works(&oriel, "box");
        if shell == "bash" {
            let is_login = run(&oriel, "box", "shopt -q login_shell && ! shopt -oq posix");
            assert_eq!(is_login["exit_code"], 0);
        }
    }
}

#[test]
fn a_level_costs_two_round_trips_once() {
    let (oriel, session) = outer_shell();
    // Long enough that no load on the machine can be mistaken for another round trip.
    let round_trip = Duration::from_millis(1200);
    let Some(sshd) = Sshd::start(&oriel) else { return };
    run(&oriel, &session, &sshd.login);
    sshd.set_round_trip(round_trip);
    for round_trips in [3, 1, 1] {
        let began = Instant::now();
        assert_has(&run(&oriel, &session, "echo hi"), json!({ "output": "hi" }));
        assert_eq!(began.elapsed().div_duration_f32(round_trip) as u32, round_trips);
    }
}

#[test]
fn nothing_is_typed_at_a_password_a_question_or_a_draft() {
    let (oriel, session) = outer_shell();
    let Some(sshd) = Sshd::start(&oriel) else { return };
    run(&oriel, &session, &sshd.login);
    for (read, kind) in [
        ("read -sp 'Password: '", "password"),
        ("read -p 'Sure? '", "input"),
        ("read -p 'Delete all > '", "input"),
    ] {
        let asked = run(&oriel, &session, &format!("{read} line; echo \"got $line\""));
        assert_has(&asked, json!({ "outcome": "awaiting_input", "kind": kind }));
        refusal(&oriel, &session, "session_busy");
        submit(&oriel, &session, "mine");
        let answered = oriel.call("run_command", json!({ "session": session }));
        assert!(string(&answered["output"]).ends_with("got mine"), "{answered}");
    }
    run(&oriel, &session, "dash");
    oriel.call("send_input", json!({ "session": session, "text": "echo $ " }));
    assert!(refusal(&oriel, &session, "session_busy").contains("part of a line"));
}

#[test]
fn a_script_that_is_given_to_a_shell_gets_no_line_at_its_question() {
    let (oriel, session) = outer_shell();
    oriel.write("ask", r#"printf 'Enter amount in $ '; read -r line; echo "got $line""#);
    assert_has(&run(&oriel, &session, "sh ~/ask"), json!({ "outcome": "awaiting_input" }));
    refusal(&oriel, &session, "session_busy");
    submit(&oriel, &session, "5");
    oriel.wait_for_text(&session, "got 5");
}

#[test]
fn what_only_looks_like_a_shell_never_gets_the_command() {
    let (oriel, session) = outer_shell();
    oriel.write_script("fake", r#"while printf '$ '; read -r line; do echo "not a shell"; done"#);
    run(&oriel, &session, "script -qc ~/fake /dev/null");
    assert!(refusal(&oriel, &session, "unsupported").contains("no shell answered"));
    assert!(oriel.screen(&session).contains("not a shell"), "its answer is shown");
}

#[test]
fn inside_tmux_the_refusal_says_what_works() {
    if !require("tmux") {
        return;
    }
    let (oriel, session) = outer_shell();
    run(&oriel, &session, "tmux -S ~/socket new bash \\; set destroy-unattached");
    assert!(refusal(&oriel, &session, "unsupported").contains("send_input with `until`"));
}

#[test]
fn a_quiet_command_behind_a_relay_is_not_taken_for_a_question() {
    let (oriel, session) = outer_shell();
    let Some(sshd) = Sshd::start(&oriel) else { return };
    for terminal in ["-t", "-T"] {
        let line = format!("{} {terminal} 'printf busy; sleep 1; exit 3'", sshd.login);
        assert_has(&run(&oriel, &session, &line), json!({ "outcome": "finished", "exit_code": 3 }));
    }
    let line = format!("{} -t 'printf \"Status: \"; sleep 1; exit 4'", sshd.login);
    let guess = oriel.text("run_command", json!({ "session": session, "command": line }));
    assert!(guess.contains("probably awaiting_input"), "{guess}");
    assert_eq!(oriel.call("run_command", json!({ "session": session }))["exit_code"], 4);
}

#[test]
fn a_line_typed_into_dash_is_a_command_too() {
    let (oriel, session) = with_shell("dash");
    run(&oriel, &session, "PS1='changed> '");
    submit(&oriel, &session, "echo typed; read line; (exit 5)");
    oriel.wait_for_status(&session, "awaiting_input");
    submit(&oriel, &session, "");
    let ended = oriel.call("run_command", json!({ "session": session }));
    assert_has(&ended, json!({ "exit_code": 5, "output": "typed" }));
    let long = "x".repeat(9000);
    assert_eq!(run(&oriel, &session, &format!("echo {long}"))["output"], long);
    assert_eq!(run(&oriel, &session, "echo (")["exit_code"], 2);
    assert_eq!(run(&oriel, &session, "echo $?")["output"], "2");
}

#[test]
fn under_set_e_a_plain_shell_ends_only_where_it_would_without_us() {
    let (oriel, session) = with_shell("dash");
    for line in ["set -e; [ -f nope ] && echo x", "! true", "false && true # comment"] {
        assert_has(&run(&oriel, &session, line), json!({ "exit_code": 1, "output": "" }));
        assert_eq!(run(&oriel, &session, "echo $?")["output"], "1");
    }
    assert_eq!(run(&oriel, &session, "(exit 3); echo no")["exit_code"], 3);
    oriel.wait_for_status(&session, "exited");
}

#[test]
fn a_line_that_is_typed_ahead_of_dash_is_not_taken_for_its_prompt() {
    let (oriel, session) = with_shell("dash");
    let until = |file| format!("until [ -e {file} ]; do sleep 0.01; done");
    let first = format!("echo up; {}", until("one"));
    oriel.call("run_command", json!({ "session": session, "command": first, "until": "up" }));
    submit(&oriel, &session, &format!("touch started; {}", until("two")));
    oriel.write("one", "");
    wait_until("the second line runs", || oriel.home().join("started").exists());
    assert_eq!(status(&oriel, &session)["status"], "running");
    oriel.write("two", "");
    oriel.wait_for_status(&session, "idle");
    assert_eq!(run(&oriel, &session, "echo back")["output"], "back");
    assert_has(&status(&oriel, &session), json!({ "status": "idle", "confidence": "precise" }));
}

#[test]
fn a_bash_that_cannot_open_dev_tty_works_too() {
    let (oriel, session) = outer_shell();
    run(&oriel, &session, "script -qc 'setsid -w bash --norc' /dev/null");
    assert_works(&oriel, &session);
}

#[test]
fn the_prompt_of_a_builtin_is_not_the_shells() {
    for (shell, read) in [("bash", "read -ep 'name> '"), ("fish", "read -P 'name> '")] {
        if require(shell) {
            let (oriel, session) = with_shell(shell);
            assert_eq!(run(&oriel, &session, &format!("{read} line"))["kind"], "input", "{shell}");
            refusal(&oriel, &session, "session_busy");
        }
    }
}

#[test]
fn a_shell_that_reads_the_test_line_late_is_not_left_waiting() {
    let (oriel, session) = outer_shell();
    let Some(sshd) = Sshd::start(&oriel) else { return };
    run(&oriel, &session, &sshd.login);
    run(&oriel, &session, "printf '$ '; until [ -e ~/go ]; do sleep 0.05; done");
    refusal(&oriel, &session, "unsupported");
    oriel.write("go", "");
    let echo = json!({ "session": session, "command": "echo back" });
    oriel.wait_for_text(&session, "\noriel");
    wait_until("the shell is back", || oriel.try_call("run_command", echo.clone()).is_ok());
}

#[test]
fn a_question_of_the_shell_about_the_line_is_shown() {
    if require("zsh") {
        let (oriel, session) = with_shell("zsh");
        run(&oriel, &session, "setopt correct");
        let asked = run(&oriel, &session, "ehco hi");
        assert_eq!(asked["outcome"], "awaiting_input");
        assert!(string(&asked["output"]).contains("correct 'ehco' to 'echo'"), "{asked}");
    }
}

#[test]
fn a_question_in_a_dash_that_has_no_marks_yet_is_not_its_prompt() {
    for question in ["Delete all? ", "Name: ", "Sure [y/N] "] {
        let (oriel, session) = with_shell("dash");
        submit(&oriel, &session, &format!("printf '{question}'; read answer"));
        oriel.wait_for_status(&session, "awaiting_input");
        refusal(&oriel, &session, "session_busy");
        submit(&oriel, &session, "mine");
        assert_eq!(run(&oriel, &session, "echo $answer")["output"], "mine");
    }
}

#[test]
fn what_a_job_prints_while_a_shell_is_adopted_is_shown() {
    if !require("python3") {
        return;
    }
    // From the question until the script has been loaded, it prints a line before all that it passes on.
    // Busybox echoes single characters, so a line must not start with one that could be among them.
    let relay = r#"
import os, pty, sys
count = None
def typed(source):
    global count
    text = os.read(source, 4096)
    count = 0 if b"test '" in text else count
    return text
def shown(source):
    global count
    text = os.read(source, 65536)
    if count is None:
        return text
    count += 1
    line = f"§{count}\r\n".encode()
    if b";ready\a" in text:
        open("count", "w").write(str(count))
        count = None
    return line + text
pty.spawn(sys.argv[1:], shown, typed)
"#;
    for shell in installed() {
        let (oriel, session) = outer_shell();
        oriel.write("relay.py", relay);
        oriel.write(".zshrc", "PS1='$ '");
        oriel.write(".bashrc", "PS1='$ '");
        oriel.write(".config/fish/config.fish", "function fish_prompt; printf 'top\\n$ '; end");
        submit(&oriel, &session, &format!("python3 relay.py env PS1='$ ' {shell}"));
        wait_until("its prompt", || oriel.screen(&session).trim_end().ends_with("\n$"));
        let before = history(&oriel, &session).len();
        assert_eq!(run(&oriel, &session, "echo hello")["output"], "hello");
        let count = std::fs::read_to_string(oriel.home().join("count")).unwrap().parse().unwrap();
        let mut lines = history(&oriel, &session).split_off(before - 1);
        lines.retain(|line| line != "top");
        let mut expected: Vec<_> = (1..=count).map(|number: u32| format!("§{number}")).collect();
        expected[0].insert_str(0, "$ ");
        expected.extend(["$ echo hello", "hello", "$"].map(String::from));
        assert_eq!(lines, expected, "{shell}");
    }
}

#[test]
fn a_line_that_is_slow_to_arrive_is_not_incomplete_and_its_shell_is_not_asked_again() {
    for shell in installed() {
        let (oriel, session) = outer_shell();
        let Some(sshd) = Sshd::start(&oriel) else { return };
        run(&oriel, &session, "(until [ -e go ]; do sleep 0.02; done; printf 'ti''ck> ') &");
        run(&oriel, &session, &format!("{} -t {shell}", sshd.login));
        assert_eq!(run(&oriel, &session, "export KEPT=there; true")["exit_code"], 0, "{shell}");
        // The result does not wait for the next prompt, which must not be cut off.
        oriel.call("wait_for", json!({ "session": session, "quiet_ms": 500 }));
        sshd.set_silent(true);
        let stalled = json!({ "session": session, "command": "echo first", "timeout_ms": 2600 });
        assert_has(&oriel.call("run_command", stalled), json!({ "outcome": "running" }));
        oriel.write("go", "");
        let disturbed = json!({ "session": session, "timeout_ms": 2600 });
        assert_has(&oriel.call("run_command", disturbed), json!({ "outcome": "running" }));
        refusal(&oriel, &session, "session_busy");
        sshd.set_silent(false);
        let rest = oriel.call("run_command", json!({ "session": session }));
        assert_has(&rest, json!({ "exit_code": 0, "output": "first" }));
        assert_eq!(run(&oriel, &session, "echo $KEPT")["output"], "there", "{shell}");
    }
}

#[test]
fn a_line_that_has_arrived_and_is_incomplete_is_said_to_be() {
    for shell in ["zsh", "fish"].into_iter().filter(|shell| require(shell)) {
        let (oriel, session) = outer_shell();
        let Some(sshd) = Sshd::start(&oriel) else { return };
        run(&oriel, &session, &format!("{} -t {shell}", sshd.login));
        let tall = format!("echo 'first{}last", "\nmore".repeat(60));
        for line in ["echo 'open", "echo '語", &tall] {
            assert_has(&run(&oriel, &session, line), json!({ "outcome": "awaiting_input" }));
            submit(&oriel, &session, "'");
            let ended = oriel.call("run_command", json!({ "session": session }));
            assert_has(&ended, json!({ "outcome": "finished", "exit_code": 0 }));
        }
    }
}

#[test]
fn a_prompt_that_just_fills_its_row_is_a_prompt() {
    for shell in ["bash --norc", "dash", "busybox sh"] {
        if !require(shell.split(' ').next().unwrap()) {
            continue;
        }
        for width in [29, 30, 31, 60] {
            let (oriel, session) = outer_shell();
            let Some(sshd) = Sshd::start(&oriel) else { return };
            oriel.call("resize_session", json!({ "session": session, "cols": 30, "rows": 10 }));
            let prompt = format!("me@box:/{}# ", "d".repeat(width - 10));
            let login = format!("{} -t \"exec env PS1='{prompt}' {shell}\"", sshd.login);
            let entering = json!({ "session": session, "command": login, "timeout_ms": 10_000 });
            assert_eq!(
                oriel.call("run_command", entering)["outcome"],
                "awaiting_input",
                "{shell}, {width}"
            );
            for _ in 0..2 {
                let ran = run(&oriel, &session, "echo $SSH_TTY | cut -c1-5; (exit 7)");
                assert_has(&ran, json!({ "exit_code": 7, "output": "/dev/" }));
            }
        }
    }
}

#[test]
fn so_is_a_request_for_a_password_but_not_a_progress_bar() {
    let (oriel, session) = outer_shell();
    let Some(sshd) = Sshd::start(&oriel) else { return };
    oriel.call("resize_session", json!({ "session": session, "cols": 30, "rows": 10 }));
    run(&oriel, &session, &format!("{} -t dash", sshd.login));
    let work =
        run(&oriel, &session, "printf '[%027d]' 0; sleep 1.5; printf '\\r[%028d]' 0; sleep 1.5");
    assert_has(&work, json!({ "outcome": "finished" }));
    let asked = run(&oriel, &session, "printf '%30s' Password:; read word");
    assert_has(&asked, json!({ "outcome": "awaiting_input", "kind": "password" }));
}
