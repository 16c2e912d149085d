//! `wait_for`.

use oriel_test_support::{Instance, json, require};

use crate::{assert_has, run, shells, string, submit, with_shell};

#[test]
fn case_1_a_wait_matches_neither_the_echo_nor_an_earlier_run() {
    for shell in shells().chain(["sh"]) {
        let (oriel, session) = with_shell(shell);
        let wait = |timeout| {
            oriel.call(
                "wait_for",
                json!({ "session": session, "pattern": "READY", "timeout_ms": timeout }),
            )
        };
        for gate in ["first", "second"] {
            submit(
                &oriel,
                &session,
                &format!("sh -c 'until [ -e {gate} ]; do sleep 0.05; done'; echo READY"),
            );
            assert_has(&wait(400), json!({ "outcome": "timeout" }));
            oriel.write(gate, "");
            assert_has(&wait(20_000), json!({ "outcome": "matched", "matched": "READY" }));
            oriel.wait_for_status(&session, "idle");
        }
    }
}

#[test]
fn output_that_equals_the_input_matches_once_it_is_more_than_the_echo() {
    let oriel = Instance::open();
    let session = oriel.spawn(&[
        "sh",
        "-c",
        "read line; until [ -e go ]; do sleep 0.05; done; echo $line; cat",
    ]);
    let arguments = json!({ "session": session, "text": "ping", "submit": true, "until": "^ping$", "timeout_ms": 300 });
    assert_has(&oriel.call("send_input", arguments), json!({ "matched": false, "settled": false }));
    oriel.write("go", "");
    assert_has(
        &oriel.call("wait_for", json!({ "session": session, "pattern": "^ping$" })),
        json!({ "outcome": "matched" }),
    );
}

#[test]
fn echo_is_known_however_the_line_was_put_together() {
    let oriel = Instance::open();
    let session = oriel.spawn(&["sh", "-c", "cat >/dev/null"]);
    let lines = [
        [
            json!({ "text": "first", "submit": true }),
            json!({ "keys": ["ctrl+u"] }),
            json!({ "text": "say READY" }),
        ],
        [json!({ "keys": ["enter"] }), json!({ "text": "say REA" }), json!({ "text": "DY now" })],
        [
            json!({ "keys": ["enter"] }),
            json!({ "text": "or " }),
            json!({ "keys": ["R", "E", "A", "D", "Y"] }),
        ],
    ];
    for mut arguments in lines.into_iter().flatten() {
        (arguments["session"], arguments["timeout_ms"]) = (session.clone().into(), 150.into());
        oriel.call("send_input", arguments);
    }
    oriel.wait_for_text(&session, "or READY");
    let wait = json!({ "session": session, "pattern": "READY", "since": 0, "timeout_ms": 0 });
    assert_has(&oriel.call("wait_for", wait), json!({ "outcome": "timeout" }));
}

#[test]
fn a_pattern_sees_wrapped_lines_and_those_that_scrolled_away() {
    let oriel = Instance::open();
    let session = oriel.spawn(&["sh", "-c", "printf 'begin%0300dend\\n' 0; seq 20000; cat"]);
    oriel.wait_for_text(&session, "20000");
    let result =
        oriel.call("wait_for", json!({ "session": session, "pattern": "^begin0{300}end$" }));
    assert_has(&result, json!({ "outcome": "matched" }));
    let later = json!({ "session": session, "pattern": "begin|20000", "since": result["revision"], "timeout_ms": 100 });
    assert_has(&oriel.call("wait_for", later), json!({ "outcome": "timeout", "output": "" }));
}

#[test]
fn a_command_that_ends_first_is_finished_unless_that_was_told_or_it_went_to_the_background() {
    let (oriel, session) = with_shell("bash");
    let wait = |timeout| {
        oriel.call(
            "wait_for",
            json!({ "session": session, "pattern": "listening", "timeout_ms": timeout }),
        )
    };
    submit(&oriel, &session, "echo crashed; (exit 2)");
    let crashed = wait(200_000);
    assert_has(&crashed, json!({ "outcome": "finished", "exit_code": 2, "status": "idle" }));
    assert!(string(&crashed["output"]).contains("\ncrashed"));
    run(&oriel, &session, "true");
    assert_has(&wait(100), json!({ "outcome": "timeout" }));
    submit(&oriel, &session, "(sleep 0.3; echo listening) &");
    assert_has(&wait(20_000), json!({ "outcome": "matched" }));
}

#[test]
fn what_follows_a_prompt_is_output_unless_it_was_typed_there() {
    let (oriel, session) = with_shell("bash");
    run(
        &oriel,
        &session,
        "PS1='> '; (until [ -e go ]; do sleep 0.05; done; echo late) & read -rn1",
    );
    let arguments = json!({ "session": session, "text": "q", "until": "> $" });
    assert_has(&oriel.call("send_input", arguments), json!({ "matched": true }));
    run(&oriel, &session, "read -rn1");
    oriel.call("send_input", json!({ "session": session, "text": "q" }));
    let revision = oriel.call("read_screen", json!({ "session": session }))["revision"].clone();
    oriel.write("go", "");
    let late =
        oriel.call("wait_for", json!({ "session": session, "pattern": "late", "since": revision }));
    assert_has(&late, json!({ "outcome": "matched" }));
}

#[test]
fn a_heuristic_status_ends_a_wait_only_if_it_has_no_pattern() {
    let oriel = Instance::open();
    let session = oriel.spawn(&["cat"]);
    let mut arguments = json!({ "session": session, "status": ["awaiting_input"] });
    assert_has(&oriel.call("wait_for", arguments.clone()), json!({ "outcome": "matched" }));
    (arguments["pattern"], arguments["timeout_ms"]) = ("never".into(), 200.into());
    assert_has(&oriel.call("wait_for", arguments), json!({ "outcome": "timeout" }));
}

#[test]
fn of_three_sessions_the_one_that_blocks_first_wins_also_behind_a_flood() {
    let oriel = Instance::open();
    let blocks = r"until [ -e go ]; do sleep 0.05; done; printf '\033]7501;state=blocked:kind=permission\007'; sleep 100";
    let sessions =
        [oriel.spawn(&["yes"]), oriel.spawn(&["sleep", "100"]), oriel.spawn(&["sh", "-c", blocks])];
    let mut mcp = oriel.mcp_json();
    let call =
        mcp.begin_call("wait_for", json!({ "sessions": sessions, "status": ["awaiting_input"] }));
    oriel.write("go", "");
    assert_has(
        &mcp.finish_call(call).json,
        json!({ "outcome": "matched", "session": sessions[2], "kind": "permission" }),
    );
}

#[test]
fn a_debugger_is_stepped_one_call_at_a_time() {
    if !require("python3") {
        return;
    }
    let oriel = Instance::open();
    oriel.write("sum.py", "a = 20\nb = a + 22\nprint(b)\n");
    let session = oriel.spawn(&["python3", "-m", "pdb", "sum.py"]);
    oriel.call("wait_for", json!({ "session": session, "pattern": r"\(Pdb\) $" }));
    for (command, shown) in [("n", "-> b = a + 22"), ("n", "-> print(b)"), ("p b", "\n42\n")] {
        let step = oriel.call(
            "send_input",
            json!({ "session": session, "text": command, "submit": true, "until": r"^\(Pdb\) $" }),
        );
        assert!(step["matched"] == true && string(&step["output"]).contains(shown), "{step}");
    }
}

#[test]
fn on_the_alternate_screen_rows_that_only_moved_are_not_new() {
    if !require("less") {
        return;
    }
    let oriel = Instance::open();
    let session = oriel.spawn(&["sh", "-c", "seq 1000 | sed s/^/row/ | less"]);
    oriel.wait_for_text(&session, "row39");
    let moved = oriel.call(
        "send_input",
        json!({ "session": session, "keys": ["j", "j"], "until": "row(20|41)$" }),
    );
    assert!(string(&moved["output"]).starts_with("row40\nrow41"), "{moved}");
}

#[test]
fn many_waits_on_one_flood_each_find_their_own_line() {
    let oriel = Instance::open();
    let flood = "read go; for n in 0 1 2 3 4 5 6 7; do seq 9000; echo line $n here; done; seq 9000; printf 'more? '; sleep 100";
    let session = oriel.spawn(&["sh", "-c", flood]);
    let mut waits: Vec<_> =
        (0..8).map(|n| (format!("^line {n}"), format!("line {n} here"))).collect();
    waits.push((r"more\? $".into(), "more?".into()));
    let mut calls = Vec::new();
    for (pattern, line) in waits {
        let mut client = oriel.mcp_json();
        let call = client.begin_call("wait_for", json!({ "session": session, "pattern": pattern }));
        calls.push((client, call, line));
    }
    submit(&oriel, &session, "");
    for (mut client, call, line) in calls {
        assert_has(
            &client.finish_call(call).json,
            json!({ "outcome": "matched", "matched": line }),
        );
    }
}

#[test]
fn a_wait_for_the_status_unknown_is_refused() {
    let (oriel, session) = with_shell("bash");
    let wait = json!({ "session": session, "status": ["unknown"] });
    assert!(oriel.refused("wait_for", wait, "invalid_request").contains("unknown"));
}
