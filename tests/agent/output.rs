//! A command's output and exit code, whatever state it finds or leaves the terminal in.

use oriel_test_support::{Instance, json, require};

use crate::{assert_has, run, shells, string, submit, with_shell};

#[test]
fn a_command_taller_than_the_screen_runs_and_is_reported() {
    for shell in shells().filter(|shell| *shell != "fish") {
        let (oriel, session) = with_shell(shell);
        for height in [39, 40, 41, 400] {
            let body: Vec<_> = (0..height).map(|number| format!("line {number}")).collect();
            let command = format!("cat <<EOF; (exit 3)\n{}\nEOF", body.join("\n"));
            let result = run(&oriel, &session, &command);
            assert_has(&result, json!({ "exit_code": 3, "output": body.join("\n") }));
        }
    }
}

#[test]
fn printing_the_prompt_or_a_log_of_the_session_ends_nothing() {
    for shell in shells().filter(|shell| *shell != "fish") {
        let (oriel, session) = with_shell(shell);
        run(&oriel, &session, "export PS1");
        let export = oriel.call("export_replay", json!({ "session": session }));
        let cast = std::fs::read_to_string(string(&export["path"])).unwrap();
        let events = cast.lines().filter_map(|line| serde_json::from_str(line).ok());
        let log: String = events.map(|(_, _, text): (f64, String, String)| text).collect();
        oriel.write("log", log);
        let result =
            run(&oriel, &session, "env; echo -e \"$PS1\"; cat log; sleep .05; echo late; false");
        assert_has(&result, json!({ "outcome": "finished", "exit_code": 1 }));
        assert!(string(&result["output"]).ends_with("late"), "{result}");
    }
}

#[test]
fn an_answer_that_nobody_reads_reaches_neither_the_output_nor_the_next_command() {
    let raw = r#"sh -c 'stty raw -echo; printf "a\033Z\033[6nb"; sleep 0.1; stty -raw echo'"#;
    for shell in shells() {
        for keys in ["true", if shell == "fish" { "fish_vi_key_bindings" } else { "set -o vi" }] {
            let (oriel, session) = with_shell(shell);
            run(&oriel, &session, keys);
            for query in [r"printf 'a\033Zb'", r"printf 'a\033Zb'; sleep 0.1", raw] {
                assert_has(&run(&oriel, &session, query), json!({ "output": "ab" }));
                let next = run(&oriel, &session, "echo hello");
                assert_has(&next, json!({ "output": "hello", "exit_code": 0 }));
            }
        }
    }
}

#[test]
fn after_a_killed_full_screen_program_the_terminal_is_sane() {
    for shell in shells() {
        let (oriel, session) = with_shell(shell);
        let modes = || {
            oriel.wait_for_status(&session, "idle");
            let mut modes =
                oriel.call("read_metadata", json!({ "session": session }))["modes"].take();
            ["alternate_screen", "mouse", "kitty_keyboard"].map(|name| modes[name].take())
        };
        let sane = modes();
        let killed =
            r#"sh -c 'stty raw -echo; printf "\033[?1049h\033[>5u\033[?1003h"; kill -9 $$'"#;
        assert_has(&run(&oriel, &session, killed), json!({ "exit_code": 137 }));
        let lines = run(&oriel, &session, "seq 200");
        assert_eq!(string(&lines["output"]).lines().count(), 200);
        assert_eq!(modes(), sane);
        let sleeps = json!({ "session": session, "command": "sh -c 'echo up; exec sleep 100'", "until": "up" });
        oriel.call("run_command", sleeps);
        let interrupted =
            oriel.call("send_input", json!({ "session": session, "keys": ["ctrl+c"] }));
        assert_has(&interrupted, json!({ "exit_code": 130, "status": "idle" }));

        let export = oriel.call("export_replay", json!({ "session": session }));
        oriel.run(&["replay", string(&export["path"]), "--verify"]).success();
    }
}

#[test]
fn ctrl_c_stops_every_line_of_a_command() {
    for shell in shells() {
        let (oriel, session) = with_shell(shell);
        let command = "sh -c 'echo up; exec sleep 100'\ntouch ran";
        oriel.call("run_command", json!({ "session": session, "command": command, "until": "up" }));
        oriel.call("send_input", json!({ "session": session, "keys": ["ctrl+c"] }));
        let ended = oriel.call("run_command", json!({ "session": session }));
        assert_has(&ended, json!({ "outcome": "finished", "exit_code": 130 }));
        assert_has(&run(&oriel, &session, "test -e ran"), json!({ "exit_code": 1 }));
        let uninterrupted = run(&oriel, &session, "sh -c 'exit 130'\necho on");
        assert_has(&uninterrupted, json!({ "output": "on", "exit_code": 0 }));
    }
}

#[test]
fn an_overlong_line_shifts_no_later_command() {
    let (oriel, session) = with_shell("bash");
    let arguments =
        json!({ "session": session, "command": "printf '%066000d\\n' 0", "max_bytes": 99_000 });
    assert_has(&oriel.call("run_command", arguments), json!({ "output": "0".repeat(66_000) }));
    let second = run(&oriel, &session, "echo SECOND")["command_id"].take();
    run(&oriel, &session, "seq 60");
    let read = oriel.call("read_scrollback", json!({ "session": session, "command_id": second }));
    let line = &read["lines"][0];
    assert_eq!((line["text"].as_str(), read["lines"].get(1)), (Some("SECOND"), None));
    let by_number = json!({ "session": session, "from_line": line["line"], "count": 1 });
    assert_eq!(&oriel.call("read_scrollback", by_number)["lines"][0], line);
}

#[test]
fn whatever_is_missing_from_the_output_is_said() {
    let oriel = Instance::open_with("scrollback_lines = 1000\nrecorder_bytes = 0\n");
    let session = oriel.spawn(&["bash"]);
    let whole = run(&oriel, &session, r"printf 'a\tb\n'; clear; echo c");
    assert_has(&whole, json!({ "output": "a\tb\nc", "truncated": false, "missing": null }));
    let flood = "head -c 3000000 /dev/urandom | base64";
    let full_screen = r"printf '\033[?1049hgone\033[?1049l'";
    for (command, said) in [(flood, "have left the history"), (full_screen, "full-screen")] {
        let arguments = json!({ "session": session, "command": command, "filter": "^$" });
        let result = oriel.call("run_command", arguments.clone());
        assert!(
            result["truncated"] == true && result["missing"].to_string().contains(said),
            "{result}"
        );
        assert!(oriel.text("run_command", arguments).contains(said));
    }
}

#[test]
fn the_timeline_has_each_whole_command_however_it_was_typed() {
    let command = r#"echo "a      b"; rm -f x"#;
    for shell in shells() {
        let (oriel, session) = with_shell(shell);
        run(&oriel, &session, command);
        oriel.call("send_input", json!({ "session": session, "text": command, "submit": true }));
        let export = oriel.call("export_replay", json!({ "session": session }));
        let timeline = oriel.run(&["replay", string(&export["path"]), "--timeline"]).success();
        assert_eq!(timeline.matches(&format!("command: {command}\n")).count(), 2, "{timeline}");
    }
}

#[test]
fn another_machines_directory_is_not_taken_for_ours() {
    let (oriel, session) = with_shell("sh");
    submit(&oriel, &session, r"printf '\033]7;file://elsewhere.example/etc\007pri''nted'");
    oriel.wait_for_text(&session, "printed");
    let metadata = oriel.call("read_metadata", json!({ "session": session }));
    assert_eq!(metadata["cwd"], oriel.home().to_str().unwrap());
}

#[test]
fn what_is_printed_around_a_pager_comes_back_with_the_exit_code() {
    if !require("less") {
        return;
    }
    let (oriel, session) = with_shell("bash");
    oriel.write("file", "page\n");
    run(&oriel, &session, r"printf wait; less file; printf '\r\033[K'; echo A; echo B; (exit 4)");
    let quit = oriel.call("send_input", json!({ "session": session, "text": "q" }));
    assert!(quit["exit_code"] == 4 && string(&quit["output"]).starts_with("A\nB\n"), "{quit}");
    let rest = oriel.call("run_command", json!({ "session": session }));
    assert_has(&rest, json!({ "output": "A\nB", "exit_code": 4 }));
}

#[test]
fn blanks_at_the_end_of_a_line_are_kept_but_need_no_place_in_a_filter() {
    let (oriel, session) = with_shell("bash");
    let call = json!({ "session": session, "command": r"printf 'ok  \nno\n'", "filter": "ok$" });
    assert_eq!(oriel.call("run_command", call)["output"], "ok  ");
}
