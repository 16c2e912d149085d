//! `send_input`, and how an agent and the person share a session.

use oriel_test_support::{Instance, Viewer, json, require, wait_for};

use crate::{assert_has, run, shells, string, with_shell};

/// A session in raw mode that sets `modes` and then copies its input to the file `got`.
fn receiver(oriel: &Instance, modes: &str) -> String {
    let session =
        oriel.spawn(&["sh", "-c", &format!("stty raw -echo; printf '{modes}ready'; cat >got")]);
    oriel.wait_for_text(&session, "ready");
    session
}

fn received(oriel: &Instance, length: usize) -> String {
    wait_for("the input", || {
        std::fs::read_to_string(oriel.home().join("got")).ok().filter(|got| got.len() >= length)
    })
}

#[test]
fn the_parts_of_a_call_arrive_in_order_encoded_for_the_modes() {
    let oriel = Instance::open();
    let session = receiver(&oriel, r"\033[?2004h\033[?1h\033[?1000;1006h");
    let arguments = json!({
        "session": session, "submit": true, "mouse": { "row": 2, "col": 4 }, "keys": ["escape", "up", "Ctrl+C"],
        "paste": "p", "text": "é\t\u{1b}", "timeout_ms": 0,
    });
    oriel.call("send_input", arguments);
    let expected = "é\t\x1b\x1b[200~p\x1b[201~\x1b\x1bOA\x03\x1b[<0;5;3M\x1b[<0;5;3m\r";
    assert_eq!(received(&oriel, expected.len()), expected);
}

#[test]
fn case_21_shift_enter_is_its_own_key_for_a_program_that_asks() {
    let oriel = Instance::open();
    let session = receiver(&oriel, r"\033[>5u");
    oriel.call(
        "send_input",
        json!({ "session": session, "keys": ["shift+enter", "enter"], "timeout_ms": 0 }),
    );
    assert_eq!(received(&oriel, 8), "\x1b[13;2u\r");
}

#[test]
fn calls_made_at_once_are_never_mixed() {
    let oriel = Instance::open();
    let (session, mut mcp) = (receiver(&oriel, ""), oriel.mcp());
    let calls = ["a", "b", "c"].map(|letter| {
        mcp.begin_call(
            "send_input",
            json!({ "session": session, "keys": [letter, "escape", letter], "timeout_ms": 0 }),
        )
    });
    assert!(calls.iter().all(|call| !mcp.finish_call(*call).is_error));
    let got = received(&oriel, 9);
    assert!(got.as_bytes().chunks(3).all(|call| call[0] == call[2] && call[1] == 0x1b), "{got:?}");
}

#[test]
fn case_9_a_megabyte_reaches_a_slow_reader_and_an_overlong_line_is_refused() {
    let oriel = Instance::open();
    let slow = oriel.spawn(&[
        "sh",
        "-c",
        "stty raw -echo; echo ready; until [ -e go ]; do sleep 0.05; done; cat >got",
    ]);
    oriel.wait_for_text(&slow, "ready");
    let text: String = (0..150_000).map(|number| format!("{number},")).collect();
    let mut mcp = oriel.mcp();
    mcp.call("send_input", json!({ "session": slow, "text": text, "timeout_ms": 0 }));

    let canonical = oriel.spawn(&["cat"]);
    let half = json!({ "session": canonical, "text": "x".repeat(3000), "timeout_ms": 0 });
    oriel.refused(
        "send_input",
        json!({ "session": canonical, "text": "x".repeat(10_000), "submit": true }),
        "limit_exceeded",
    );
    assert_eq!(oriel.screen(&canonical).trim(), "");
    oriel.call("send_input", half.clone());
    oriel.refused("send_input", half, "limit_exceeded");

    oriel.write("go", "");
    assert!(received(&oriel, text.len()) == text);
}

#[test]
fn if_revision_refuses_once_the_screen_has_changed() {
    let oriel = Instance::open();
    let session = oriel.spawn(&["cat"]);
    let seen = oriel.call("read_screen", json!({ "session": session }))["revision"].clone();
    let sent = oriel.call(
        "send_input",
        json!({ "session": session, "text": "one", "if_revision": seen, "timeout_ms": 20_000 }),
    );
    assert_has(&sent, json!({ "revision_before": seen, "settled": true, "output": "one" }));
    oriel.refused(
        "send_input",
        json!({ "session": session, "text": "two", "if_revision": seen }),
        "stale_revision",
    );
    assert_eq!(oriel.screen(&session).trim(), "one");
}

#[test]
fn bad_input_is_refused_whole() {
    let oriel = Instance::open();
    let session = oriel.spawn(&["cat"]);
    for (mut arguments, code) in [
        (json!({ "text": "a", "keys": ["hyperspace"] }), "invalid_request"),
        (json!({ "text": "a", "until": "(" }), "invalid_request"),
        (json!({ "text": "a", "mouse": { "row": 40, "col": 0 } }), "invalid_request"),
        (json!({ "text": "a", "mouse": { "row": 0, "col": 0 } }), "unsupported"),
        (json!({}), "invalid_request"),
    ] {
        arguments["session"] = session.clone().into();
        oriel.refused("send_input", arguments, code);
    }
    assert_eq!(oriel.screen(&session).trim(), "");
}

#[test]
fn case_6_a_persons_keystroke_and_then_their_draft_hold_an_agent_off() {
    for shell in shells() {
        let oriel = Instance::open();
        let mut person = Viewer::connect(&oriel);
        let id = person.spawn(Viewer::launch(&[shell]), None);
        let session = id.to_string();
        run(&oriel, &session, "true");
        person.type_text(id, "echo half");
        oriel.wait_for_text(&session, "echo half");
        let command = json!({ "session": session, "command": "echo mine" });
        let refusal = || oriel.refused("run_command", command.clone(), "session_busy");
        wait_for("the keystroke to age", || refusal().contains("part of a line").then_some(()));
        assert!(!oriel.screen(&session).contains("mine"));

        person.type_text(id, "\x15");
        let typing = json!({ "session": session, "keys": ["ctrl+e"], "timeout_ms": 0 });
        wait_for("the keystroke to hold", || {
            oriel
                .try_call("send_input", typing.clone())
                .err()
                .filter(|text| text.contains("is typing"))
        });
        let ran =
            wait_for("the empty prompt", || oriel.try_call("run_command", command.clone()).ok());
        assert_eq!(string(&ran["output"]), "mine");
    }
}

#[test]
fn a_suggestion_is_not_passed_off_as_typed() {
    if require("fish") {
        let (oriel, session) = with_shell("fish");
        oriel.write("suggested", "");
        let typed = json!({ "session": session, "text": "cat sugg", "until": "ested" });
        assert_eq!(oriel.call("send_input", typed)["suggestion"], "ested");
    }
}
