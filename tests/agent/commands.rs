//! `run_command`.

use oriel_test_support::{Instance, json, require};

use crate::{assert_has, run, shells, string, submit, with_shell};

#[test]
fn case_3_awkward_commands_give_their_true_output_and_exit_code() {
    for shell in shells() {
        let (oriel, session) = with_shell(shell);
        let imitation = r"printf '\033]133;D;0\007\033]133;A\007$ \033]133;B\007'; sh -c 'sleep 0.2; echo late; exit 4'";
        let mut cases = vec![
            ("echo hi; false", "hi", 1),
            ("printf 'no newline'", "no newline", 0),
            ("echo one\necho two\nsh -c 'exit 7'", "one\ntwo", 7),
            ("echo a # comment", "a", 0),
            (r#"echo "wow!really" 日本語"#, "wow!really 日本語", 0),
            (r"printf '10%%\r50%%\r100%%\n'", "100%", 0),
            ("echo before; clear; echo after", "before\nafter", 0),
            (imitation, "$ late", 4),
        ];
        let tabs = "echo 'a\tb' | tr '\t' -";
        if shell == "fish" {
            oriel.refused(
                "run_command",
                json!({ "session": session, "command": tabs }),
                "unsupported",
            );
        } else {
            cases.extend([(tabs, "a-b", 0), ("cat <<'EOF'\n$x\n\n  y\nEOF", "$x\n\n  y", 0)]);
        }
        for (command, output, code) in cases {
            let result = run(&oriel, &session, command);
            assert_has(
                &result,
                json!({ "outcome": "finished", "exit_code": code, "output": output }),
            );
        }
        let long = "x".repeat(5000);
        assert_has(&run(&oriel, &session, &format!("echo {long}")), json!({ "output": long }));
        assert_has(
            &run(&oriel, &session, "sleep 100 &"),
            json!({ "outcome": "finished", "exit_code": 0 }),
        );
        assert!(!oriel.screen(&session).contains("oriel="));
    }
}

#[test]
fn case_3_a_line_that_the_shell_does_not_run_is_said_to_be_so_and_blocks_nothing() {
    for shell in shells() {
        let (oriel, session) = with_shell(shell);
        let refused = run(&oriel, &session, "echo )");
        assert!(refused["exit_code"].as_i64().is_some_and(|code| code != 0), "{shell}: {refused}");
        assert!(string(&refused["output"]).contains(')'), "{refused}");
        assert_has(&run(&oriel, &session, "echo 'open"), json!({ "outcome": "awaiting_input" }));
        oriel.refused(
            "run_command",
            json!({ "session": session, "command": "true" }),
            "session_busy",
        );
        oriel.call("send_input", json!({ "session": session, "keys": ["ctrl+c"] }));
        oriel.wait_for_status(&session, "idle");
        assert_has(
            &run(&oriel, &session, "echo fine"),
            json!({ "output": "fine", "exit_code": 0 }),
        );
    }
}

#[test]
fn output_is_found_wherever_it_is_drawn_and_holds_nothing_of_ours() {
    let (oriel, session) = with_shell("bash");
    assert_has(&run(&oriel, &session, "set -x; true"), json!({ "output": "+ true" }));
    run(&oriel, &session, "set +x");
    for setup in [r"printf '\033[H'", r"printf '\033[?1049h'", "true"] {
        let result = run(&oriel, &session, &format!("{setup}; echo $((6 * 7 + {}))", setup.len()));
        assert!(string(&result["output"]).contains(&(42 + setup.len()).to_string()), "{result}");
    }
}

#[test]
fn case_2_a_program_that_has_the_terminal_is_named_and_not_typed_into() {
    for program in ["vim", "python3"].into_iter().filter(|program| require(program)) {
        let (oriel, session) = with_shell("bash");
        let started = run(&oriel, &session, program);
        assert!(started["outcome"] == "awaiting_input" && started["output"] != "", "{started}");
        let refusal = oriel.refused(
            "run_command",
            json!({ "session": session, "command": "echo zebra" }),
            "session_busy",
        );
        assert!(refusal.contains(program), "{refusal}");
        assert!(!oriel.screen(&session).contains("zebra"));
    }
}

#[test]
fn case_12_a_long_command_is_picked_up_where_it_was_left() {
    let (oriel, session) = with_shell("bash");
    let command = "echo first; until [ -e go ]; do sleep 0.05; done; echo second; (exit 3)";
    let begun = oriel
        .call("run_command", json!({ "session": session, "command": command, "until": "first" }));
    assert_has(&begun, json!({ "outcome": "matched", "output": "first" }));
    let waiting = oriel.call("run_command", json!({ "session": session, "timeout_ms": 100 }));
    assert_has(&waiting, json!({ "outcome": "running", "output": "", "exit_code": null }));
    oriel.write("go", "");
    let ended = oriel.call("run_command", json!({ "session": session }));
    assert_has(
        &ended,
        json!({ "outcome": "finished", "output": "second", "exit_code": 3, "command_id": begun["command_id"] }),
    );
}

#[test]
fn case_13_a_noisy_build_gives_head_tail_and_a_pointer_or_only_the_failures() {
    let (oriel, session) = with_shell("bash");
    let noisy = run(&oriel, &session, "seq 50000");
    let output = string(&noisy["output"]);
    assert!(output.len() < 24_000 && output.starts_with("1\n2\n") && output.ends_with("\n50000"));
    assert_eq!(noisy["truncated"], true);
    let (before, pointer) = output.split_once("\n[").unwrap();
    let from: u64 =
        pointer.split("from_line=").nth(1).unwrap().split(']').next().unwrap().parse().unwrap();
    let rest =
        oriel.call("read_scrollback", json!({ "session": session, "from_line": from, "count": 1 }));
    assert_eq!(rest["lines"][0]["text"], (before.lines().count() + 1).to_string());

    let arguments = json!({ "session": session, "command": "seq 50000", "filter": "^(777|40000)$", "context": 1 });
    assert_has(
        &oriel.call("run_command", arguments),
        json!({ "output": "776\n777\n778\n--\n39999\n40000\n40001" }),
    );
}

#[test]
fn the_context_of_a_filter_is_the_same_wherever_two_calls_divide_the_output() {
    let (oriel, session) = with_shell("bash");
    for cut in 1..=14 {
        let command = format!("seq {cut}; read -sn1; seq {} 15", cut + 1);
        let mut arguments = json!({ "session": session, "filter": "^(4|10)$", "context": 2 });
        let go_on = arguments.clone();
        arguments["command"] = json!(command);
        let first = oriel.call("run_command", arguments);
        assert_has(&first, json!({ "outcome": "awaiting_input" }));
        submit(&oriel, &session, "");
        let second = oriel.call("run_command", go_on);
        assert_has(&second, json!({ "outcome": "finished" }));
        let both = format!("{}\n{}", string(&first["output"]), string(&second["output"]));
        let numbers: Vec<u32> = both.lines().filter_map(|line| line.parse().ok()).collect();
        assert_eq!(numbers, [2, 3, 4, 5, 6, 8, 9, 10, 11, 12], "cut after {cut}");
    }
}

#[test]
fn a_server_that_dies_costs_no_timeout_and_until_ignores_the_echo() {
    let (oriel, session) = with_shell("bash");
    let arguments = json!({ "session": session, "command": "false listening", "until": "listening", "timeout_ms": 200_000 });
    assert_has(
        &oriel.call("run_command", arguments),
        json!({ "outcome": "finished", "exit_code": 1 }),
    );
}

#[test]
fn a_question_is_answered_and_the_command_picked_up() {
    let (oriel, session) = with_shell("bash");
    let asked = run(&oriel, &session, "read -p 'Name? ' name; echo hello $name");
    assert_has(&asked, json!({ "outcome": "awaiting_input", "output": "Name?" }));
    submit(&oriel, &session, "Ada");
    let ended = oriel.call("run_command", json!({ "session": session }));
    assert_has(&ended, json!({ "outcome": "finished", "output": "Name? Ada\nhello Ada" }));
}

#[test]
fn leaving_the_shell_gives_its_code_and_then_a_refusal() {
    let (oriel, session) = with_shell("bash");
    assert_has(&run(&oriel, &session, "exit 9"), json!({ "outcome": "finished", "exit_code": 9 }));
    oriel.refused(
        "run_command",
        json!({ "session": session, "command": "true" }),
        "session_exited",
    );
}

#[test]
fn with_integration_turned_off_a_shell_is_unsupported_and_not_typed_into() {
    let oriel = Instance::open_with("shell_integration = false\n");
    for shell in ["sh", "bash"] {
        let session = oriel.spawn(&[shell]);
        let before = oriel.screen(&session);
        oriel.refused(
            "run_command",
            json!({ "session": session, "command": "echo zebra" }),
            "unsupported",
        );
        assert_eq!(oriel.screen(&session), before);
    }
}

#[test]
fn bash_runs_nothing_after_a_syntax_error() {
    let (oriel, session) = with_shell("bash");
    let result = run(&oriel, &session, "if false; then\n echo (\n touch ran\nfi");
    assert_eq!(result["exit_code"], 2);
    assert!(string(&result["output"]).contains("syntax error"), "{result}");
    assert!(!oriel.home().join("ran").exists());
}

#[test]
fn several_lines_are_one_command_without_bracketed_paste_too() {
    let settings = [
        ("bash", ".inputrc", "set enable-bracketed-paste off"),
        ("zsh", ".zshrc", "unset zle_bracketed_paste"),
    ];
    for (shell, file, contents) in settings.into_iter().filter(|(shell, ..)| require(shell)) {
        let oriel = Instance::open();
        oriel.write(file, contents);
        let session = oriel.spawn(&[shell]);
        let result = run(&oriel, &session, "cat <<'EOF'\n\ta\\n! é\nEOF\n(exit 3)");
        assert_has(&result, json!({ "exit_code": 3, "output": "\ta\\n! é" }));
        let command = "sh -c 'echo up; exec sleep 100'\ntouch ran";
        oriel
            .call("run_command", json!({ "session": session, "command": command, "until": "^up" }));
        oriel.call("send_input", json!({ "session": session, "keys": ["ctrl+c"] }));
        assert_eq!(oriel.call("run_command", json!({ "session": session }))["exit_code"], 130);
        assert!(!oriel.home().join("ran").exists(), "{shell}");
        assert_eq!(run(&oriel, &session, "set -e\n[ -f nope ] && echo x")["exit_code"], 1);
        assert_eq!(run(&oriel, &session, "# only\n# comments")["output"], "");
    }
}

#[test]
fn a_key_that_the_line_editor_still_holds_does_not_change_the_command() {
    for shell in ["bash", "zsh"].into_iter().filter(|shell| require(shell)) {
        let (oriel, session) = with_shell(shell);
        for key in ["escape", "ctrl+x", "ctrl+r", "ctrl+v"] {
            run(&oriel, &session, "echo hi there");
            oriel.call("send_input", json!({ "session": session, "keys": [key] }));
            match oriel.try_call("run_command", json!({ "session": session, "command": "echo hi" }))
            {
                Ok(result) => assert_eq!(result["output"], "hi", "{shell} {key}"),
                Err(refusal) => {
                    assert!(refusal.contains("part of a line"), "{shell} {key}: {refusal}");
                    oriel.call("send_input", json!({ "session": session, "keys": ["ctrl+c"] }));
                }
            }
        }
    }
}

#[test]
fn the_directory_is_known_when_the_command_ends_however_slow_the_prompt() {
    for shell in shells() {
        let (oriel, session) = with_shell(shell);
        let slow = match shell {
            "bash" => "PROMPT_COMMAND='sleep 0.3'",
            "zsh" => "precmd() { sleep 0.3 }",
            _ => "function slow --on-event fish_prompt; sleep 0.3; end",
        };
        run(&oriel, &session, slow);
        run(&oriel, &session, "cd /etc");
        assert_eq!(oriel.call("list_sessions", json!({}))["sessions"][0]["cwd"], "/etc", "{shell}");
    }
}

#[test]
fn no_command_gets_the_code_of_the_one_before() {
    for shell in shells() {
        let (oriel, session) = with_shell(shell);
        let quiet = if shell == "fish" { "set x 1" } else { "x=1" };
        for (line, codes) in [(quiet, &[0][..]), ("echo )", &[1, 2, 123])] {
            run(&oriel, &session, "sh -c 'exit 42'");
            let code = run(&oriel, &session, line)["exit_code"].as_i64().unwrap();
            assert!(codes.contains(&code), "{shell}: {line} gave {code}");
        }
        let job = json!({ "session": session, "command": "sh -c 'echo up; exec sleep 9'", "until": "up" });
        oriel.call("run_command", job);
        oriel.call("send_input", json!({ "session": session, "keys": ["ctrl+z"] }));
        assert_eq!(
            oriel.call("run_command", json!({ "session": session }))["exit_code"],
            148,
            "{shell}"
        );
        assert_has(&oriel.wait_for_status(&session, "idle"), json!({ "failed": false }));
    }
}

#[test]
fn a_command_that_fish_cannot_start_has_not_succeeded() {
    if !require("fish") {
        return;
    }
    let (oriel, session) = with_shell("fish");
    oriel.write("plain", "");
    for (line, code) in
        [("./plain", json!(126)), ("rm *.nope", json!(124)), ("rm *.no", json!(null))]
    {
        assert_eq!(run(&oriel, &session, line)["exit_code"], code, "{line}");
    }
}

#[test]
fn a_command_that_a_hang_up_cuts_off_has_not_succeeded() {
    for shell in shells() {
        let (oriel, session) = with_shell(shell);
        let result = run(&oriel, &session, "sh -c 'kill -HUP $PPID; sleep 1; exit 3'; true");
        assert_eq!(result["outcome"], "finished", "{shell}: {result}");
        assert_ne!(result["exit_code"], 0, "{shell}: {result}");
    }
}

#[test]
fn a_caller_picks_up_its_own_command_after_another_has_run_one() {
    let (oriel, session) = with_shell("bash");
    let mut first = oriel.mcp_json();
    let slow = json!({ "session": session, "command": "sleep 0.2; (exit 3)", "timeout_ms": 0 });
    first.call("run_command", slow);
    oriel.call("run_command", json!({ "session": session }));
    run(&oriel, &session, "true");
    assert_eq!(first.call("run_command", json!({ "session": session })).json["exit_code"], 3);
    assert_eq!(first.call("run_command", json!({ "session": session })).json["exit_code"], 0);
}

#[test]
fn output_that_the_shell_sends_elsewhere_is_said_to_be_missing() {
    for shell in ["bash", "zsh"].into_iter().filter(|shell| require(shell)) {
        let (oriel, session) = with_shell(shell);
        run(&oriel, &session, "exec >log");
        let result = run(&oriel, &session, "echo hi");
        assert!(string(&result["missing"][0]).contains("redirected"), "{shell}: {result}");
    }
}

#[test]
fn a_stray_reply_is_seen_where_it_and_the_prompt_fill_their_rows() {
    if !require("fish") {
        return;
    }
    let oriel = Instance::open();
    let full_row = "function fish_prompt; string repeat -Nn $COLUMNS x; end";
    oriel.write(".config/fish/config.fish", full_row);
    let session = oriel.spawn(&["fish"]);
    for cols in 20..24 {
        oriel.call("resize_session", json!({ "session": session, "cols": cols, "rows": 9 }));
        run(&oriel, &session, r#"sh -c 'stty raw -echo; printf "\033[c"; sleep .1; kill -9 $$'"#);
        assert_eq!(run(&oriel, &session, "echo hi")["output"], "hi", "{cols} columns");
    }
}
