//! The rules that all waits share: used-up matches, prompts, background jobs, and several readers.

use oriel_test_support::{Instance, Viewer, json, require};

use crate::{assert_has, run, shells, string, submit, with_shell};

const GO: &str = "sh -c 'until [ -e go ]; do sleep 0.02; done'";

#[test]
fn a_match_is_used_up_for_its_caller_alone() {
    let (oriel, session) = with_shell("bash");
    let pattern = "Build (OK|FAILED)";
    let command = format!("echo Build OK; {GO}; echo Build FAILED; sleep 99");
    let first = oriel
        .call("run_command", json!({ "session": session, "command": command, "until": pattern }));
    assert_has(&first, json!({ "outcome": "matched", "matched": "Build OK" }));
    let wait = |timeout| json!({ "session": session, "pattern": pattern, "timeout_ms": timeout });
    assert_has(&oriel.call("wait_for", wait(300)), json!({ "outcome": "timeout" }));
    oriel.write("go", "");
    assert_has(&oriel.call("wait_for", wait(20_000)), json!({ "matched": "Build FAILED" }));

    let other = oriel.mcp_json().call("wait_for", wait(0)).json;
    assert_has(&other, json!({ "matched": "Build OK", "newest_match": "Build FAILED" }));
    assert!(other["line_age_ms"].as_u64().unwrap() >= 300, "{other}");
    let again =
        oriel.text("wait_for", json!({ "session": session, "pattern": pattern, "since": 0 }));
    assert!(
        again.contains("\"Build OK\", printed ") && again.contains("\"Build FAILED\""),
        "{again}"
    );
}

#[test]
fn typing_ahead_of_a_slow_prompt_is_never_matched() {
    let slow = [
        ("bash", ".bashrc", "PROMPT_COMMAND='sleep 0.2'"),
        ("zsh", ".zshrc", "precmd() { sleep 0.2 }"),
        ("fish", ".config/fish/config.fish", "function fish_prompt; sleep 0.2; printf '> '; end"),
    ];
    for (shell, file, contents) in slow.into_iter().filter(|(shell, ..)| require(shell)) {
        let oriel = Instance::open();
        oriel.write(file, contents);
        let session = oriel.spawn(&[shell]);
        run(&oriel, &session, "true");
        let typed = json!({
            "session": session, "text": format!("{GO}; echo READY"), "submit": true,
            "until": "READY", "timeout_ms": 900,
        });
        assert_has(&oriel.call("send_input", typed), json!({ "matched": false, "settled": false }));
        oriel.write("go", "");
        let later = oriel.call("wait_for", json!({ "session": session, "pattern": "READY" }));
        assert_has(&later, json!({ "matched": "READY" }));
    }
}

#[test]
fn each_client_sees_everything_whatever_another_has_been_told() {
    let (oriel, session) = with_shell("bash");
    let mut runner = oriel.mcp_json();
    let mut watcher = oriel.mcp_json();
    for code in 0..20 {
        let wait =
            watcher.begin_call("wait_for", json!({ "session": session, "pattern": "never" }));
        let command = format!("echo {code}; (exit {code})");
        runner.call("run_command", json!({ "session": session, "command": command }));
        assert_has(
            &watcher.finish_call(wait).json,
            json!({ "outcome": "finished", "exit_code": code }),
        );
        let output = watcher.call("run_command", json!({ "session": session })).json;
        assert_has(&output, json!({ "output": code.to_string() }));
    }
}

#[test]
fn a_wait_outlasts_a_command_for_as_long_as_what_it_left_behind() {
    let (oriel, session) = with_shell("bash");
    let lines = [
        "(sleep 0.3; echo UP) & disown",
        "((sleep 0.3; echo UP) &)",
        "(sleep 0.3; echo UP) & false",
        "setsid sh -c 'sleep 0.3; echo UP' # in a session of its own",
    ];
    for line in lines {
        let typed = json!({ "session": session, "text": line, "submit": true, "until": "^UP$" });
        assert_has(&oriel.call("send_input", typed), json!({ "matched": true }));
        let ran = json!({ "session": session, "command": line, "until": "UP$" });
        assert_has(&oriel.call("run_command", ran), json!({ "outcome": "matched" }));
    }
    run(&oriel, &session, "sleep 100 &");
    for line in ["true", "sleep 0.2 &", "sh -c 'sleep 100 & exit 1'"] {
        let ran =
            json!({ "session": session, "command": line, "until": "UP$", "timeout_ms": 200_000 });
        assert_has(&oriel.call("run_command", ran), json!({ "outcome": "finished" }));
    }
}

#[test]
fn a_prompt_that_appears_ends_a_wait_unless_the_job_only_polls() {
    let (oriel, session) = with_shell("bash");
    let asks = "sleep 0.1; read -p 'Continue? '; sleep 0.1; read -p 'Sure? '; sleep 0.5; read -p 'Really? '";
    let ran =
        json!({ "session": session, "command": asks, "until": "never", "timeout_ms": 200_000 });
    assert_has(&oriel.call("run_command", ran), json!({ "outcome": "awaiting_input" }));
    let typed =
        json!({ "session": session, "submit": true, "until": "never", "timeout_ms": 200_000 });
    assert_has(
        &oriel.call("send_input", typed),
        json!({ "matched": false, "status": "awaiting_input" }),
    );
    let mut mcp = oriel.mcp_json();
    let wait = mcp.begin_call("wait_for", json!({ "session": session, "pattern": "never" }));
    submit(&oriel, &session, "y");
    assert_has(&mcp.finish_call(wait).json, json!({ "outcome": "awaiting_input" }));

    if require("python3") {
        let session = oriel.spawn(&["bash"]);
        let polls = "python3 -c 'import select; print(end=\"press h: \", flush=True); \
                     select.select([0], [], [], 0.8); print(\"up\"); input()'";
        let ran = json!({ "session": session, "command": polls, "until": "up$" });
        assert_has(&oriel.call("run_command", ran), json!({ "outcome": "matched" }));
    }
}

#[test]
fn send_input_returns_when_the_program_waits_again() {
    let oriel = Instance::open();
    let reads =
        oriel.spawn(&["sh", "-c", "while printf '> '; read x; do sleep 0.4; echo got $x; done"]);
    let step = oriel.call("send_input", json!({ "session": reads, "text": "a", "submit": true }));
    assert_has(
        &step,
        json!({ "output": "> a\ngot a\n>", "status": "awaiting_input", "settled": true }),
    );
    let quiet = json!({ "session": reads, "text": "b", "submit": true, "quiet_ms": 50 });
    assert_has(&oriel.call("send_input", quiet), json!({ "output": "> b", "status": "running" }));
    for shell in shells() {
        let session = oriel.spawn(&[shell]);
        let typed = json!({ "session": session, "text": "sh -c 'sleep 0.4; exit 5'", "submit": true, "timeout_ms": 20_000 });
        assert_has(&oriel.call("send_input", typed), json!({ "exit_code": 5, "status": "idle" }));
    }
}

#[test]
fn a_wait_for_all_returns_when_every_session_has_met_a_condition() {
    let oriel = Instance::open();
    let quick = oriel.spawn(&["sh", "-c", "echo done; sleep 100"]);
    let slow = oriel.spawn(&["sh", "-c", &format!("{GO}; echo done; sleep 100")]);
    let wait = |timeout| json!({ "sessions": [quick, slow], "all": true, "pattern": "done", "timeout_ms": timeout });
    let early = oriel.mcp_json().call("wait_for", wait(200)).json;
    assert_has(&early, json!({ "outcome": "timeout", "session": slow }));
    assert_has(&early["sessions"][0], json!({ "outcome": "matched", "session": quick }));
    oriel.write("go", "");
    let late = oriel.call("wait_for", wait(20_000));
    assert_has(&late, json!({ "outcome": "matched" }));
    assert_has(&late["sessions"][1], json!({ "matched": "done", "session": slow }));
}

#[test]
fn every_text_result_gives_the_revision_and_the_name() {
    let oriel = Instance::open();
    let spawned = oriel.text("spawn_session", json!({ "name": "build" }));
    let calls = [
        ("run_command", json!({ "command": "(exit 3)" })),
        ("send_input", json!({ "text": "(exit 3)", "submit": true })),
        ("wait_for", json!({})),
        ("read_screen", json!({})),
        ("read_scrollback", json!({})),
        ("get_session_status", json!({})),
        ("resize_session", json!({ "cols": 50, "rows": 9 })),
        ("capture_screen", json!({})),
        ("export_replay", json!({})),
        ("close_session", json!({})),
    ];
    let texts = calls.map(|(tool, mut arguments)| {
        arguments["session"] = "build".into();
        oriel.text(tool, arguments)
    });
    for text in texts.iter().chain([&spawned]) {
        let heading = text.lines().next().unwrap();
        assert!(heading.contains("\"build\"") && heading.contains("revision "), "{heading}");
    }
    assert!(texts[..3].iter().all(|text| text.contains("exit code 3")), "{texts:?}");
}

#[test]
fn the_person_types_on_while_an_agent_sends_escapes() {
    let oriel = Instance::open();
    let session = oriel.spawn(&["sh", "-c", "stty raw -echo; echo ready; cat -v"]);
    oriel.wait_for_text(&session, "ready");
    let mut person = Viewer::connect(&oriel);
    let mut mcp = oriel.mcp_json();
    let escapes =
        mcp.begin_call("send_input", json!({ "session": session, "keys": vec!["escape"; 50] }));
    oriel.wait_for_text(&session, "^[");
    for letter in ["a", "b", "c"] {
        person.type_text(session.parse().unwrap(), letter);
    }
    let screen = oriel.wait_for_text(&session, "c");
    assert!(screen.matches("^[").count() < 50, "{screen}");
    let output = mcp.finish_call(escapes).json["output"].take();
    assert_eq!(string(&output).matches("^[").count(), 50);
    assert_eq!(string(&output).replace("^[", "").trim(), "abc");
}

#[test]
fn ctrl_c_interrupts_a_job_that_has_not_read_a_large_paste() {
    let (oriel, session) = with_shell("bash");
    oriel.call(
        "run_command",
        json!({ "session": session, "command": "sh -c 'echo up; exec sleep 100'", "until": "up" }),
    );
    let paste = "touch pasted\n".repeat(16_000);
    oriel.mcp().call("send_input", json!({ "session": session, "paste": paste, "timeout_ms": 0 }));
    let interrupted = oriel.call(
        "send_input",
        json!({ "session": session, "keys": ["ctrl+c"], "timeout_ms": 20_000 }),
    );
    assert_has(&interrupted, json!({ "exit_code": 130 }));
    assert_has(&run(&oriel, &session, "test -e pasted"), json!({ "exit_code": 1 }));
}

#[test]
fn an_empty_line_matches_only_once_it_has_been_printed() {
    let (oriel, session) = with_shell("bash");
    let command = "echo head; sleep 0.3; echo more; echo; sleep 60";
    let result =
        oriel.call("run_command", json!({ "session": session, "command": command, "until": "^$" }));
    assert_has(&result, json!({ "outcome": "matched", "output": "head\nmore" }));
}

#[test]
fn a_pattern_may_name_the_blanks_that_were_printed_at_the_end_of_a_line() {
    let (oriel, session) = with_shell("bash");
    for rest in ["", "seq 500;"] {
        let command = format!("printf 'on:\\non: x\\nlisten on: \\n'; {rest} sleep 99");
        let arguments = json!({ "session": session, "command": command, "until": "on: $" });
        let result = oriel.call("run_command", arguments);
        assert_has(&result, json!({ "outcome": "matched", "matched": "listen on:" }));
        oriel.call("send_input", json!({ "session": session, "keys": ["ctrl+c"] }));
    }
    let wait =
        |pattern| json!({ "session": session, "pattern": pattern, "since": 0, "timeout_ms": 0 });
    assert_has(&oriel.call("wait_for", wait("on: $")), json!({ "matched": "listen on:" }));
    assert_has(&oriel.call("wait_for", wait("^on: $")), json!({ "matched": null }));
}

#[test]
fn a_tab_at_the_end_of_a_line_is_a_tab() {
    let (oriel, session) = with_shell("bash");
    for rest in ["true", "seq 500"] {
        run(&oriel, &session, &format!(r"printf 'Option:\t\na\tb \n'; {rest}"));
        for (pattern, matched) in
            [(r"on:\t$", json!("Option:")), (r"a\tb $", json!("a\tb")), ("on: $", json!(null))]
        {
            let wait =
                json!({ "session": session, "pattern": pattern, "since": 0, "timeout_ms": 0 });
            assert_eq!(oriel.call("wait_for", wait)["matched"], matched, "{pattern}");
        }
    }
}

#[test]
fn a_word_in_the_prompt_is_not_what_a_command_has_printed() {
    let (oriel, session) = with_shell("bash");
    run(&oriel, &session, r"PS1='on ready-branch\nready-app$ '");
    run(&oriel, &session, &format!("({GO}; echo ready now) &"));
    let wait = |pattern, timeout: u64| {
        let wait = json!({ "session": session, "pattern": pattern, "timeout_ms": timeout });
        oriel.call("wait_for", wait)["matched"].take()
    };
    assert_eq!(wait(r"app\$ $", 20_000), "ready-app$");
    run(&oriel, &session, "false");
    assert_eq!(wait("ready", 300), json!(null));
    oriel.write("go", "");
    oriel.wait_for_text(&session, "ready now");
    assert_eq!(wait("ready", 20_000), "ready-app$ ready now");
}

#[test]
fn nor_is_a_word_in_a_prompt_that_the_shell_has_left_behind() {
    if !require("zsh") {
        return;
    }
    let (oriel, session) = with_shell("zsh");
    run(&oriel, &session, &format!("PS1='read''y-app%% '; {GO} &"));
    oriel.write("go", "");
    oriel.wait_for_text(&session, "+ done");
    let wait = json!({ "session": session, "pattern": "ready", "timeout_ms": 300 });
    assert_eq!(oriel.call("wait_for", wait)["matched"], json!(null));
}

#[test]
fn a_wait_for_all_tells_how_each_session_stands_at_its_end() {
    let (oriel, server) = with_shell("bash");
    submit(
        &oriel,
        &server,
        "echo up; until [ -e down ]; do sleep 0.02; done; touch ended; (exit 2)",
    );
    let late =
        "sleep 0.5; touch down; until [ -e ended ]; do sleep 0.02; done; sleep 0.5; echo up; cat";
    let other = oriel.spawn(&["sh", "-c", late]);
    let wait = json!({ "sessions": [server, other], "pattern": "^up", "all": true });
    let first = oriel.call("wait_for", wait)["sessions"][0].take();
    assert_has(&first, json!({ "matched": "up", "status": "idle", "exit_code": 2 }));
}
