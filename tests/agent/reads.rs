//! `read_screen`, `read_scrollback` and `read-metadata`.

use oriel_test_support::{Instance, Value, json};

use crate::{assert_has, run, string, with_shell};

/// A session that has printed `format` and waits.
fn showing(oriel: &Instance, format: &str) -> String {
    let session = oriel.spawn(&["sh", "-c", &format!("printf '{format}'; cat")]);
    oriel.wait_for_status(&session, "awaiting_input");
    session
}

fn texts(result: &Value) -> Vec<&str> {
    result["lines"].as_array().unwrap().iter().map(|line| string(&line["text"])).collect()
}

#[test]
fn since_gives_only_the_rows_that_changed() {
    let oriel = Instance::open();
    let session = showing(&oriel, r"one\ntwo\n");
    let first = oriel.call("read_screen", json!({ "session": session }));
    let since = json!({ "session": session, "since": first["revision"] });
    assert_has(
        &oriel.call("read_screen", since.clone()),
        json!({ "changed": [], "revision": first["revision"], "hash": first["hash"] }),
    );
    oriel.call("send_input", json!({ "session": session, "text": "three", "timeout_ms": 20_000 }));
    assert_has(
        &oriel.call("read_screen", since),
        json!({ "changed": [{ "row": 2, "text": "three" }], "lines": null }),
    );
    oriel.refused("read_screen", json!({ "session": session, "since": 999 }), "invalid_request");
}

#[test]
fn case_8_a_dim_suggestion_is_told_from_typed_text() {
    let oriel = Instance::open();
    for style in ["2", "90", "38;2;85;85;85"] {
        let session = showing(&oriel, &format!(r"$ git \033[{style}mpush -f\033[m\033[7D"));
        let text = oriel.text("read_screen", json!({ "session": session }));
        assert!(text.contains(r#""push -f" after the cursor is a dim suggestion"#), "{text}");
    }
    let typed = showing(&oriel, r"$ git push -f\033[7D");
    assert!(!oriel.text("read_screen", json!({ "session": typed })).contains("suggestion"));
}

#[test]
fn an_agent_never_sees_half_a_synchronized_update() {
    let oriel = Instance::open();
    let frames = r"i=0; while :; do i=$((i+1)); printf '\033[?2026h\033[H%s\n' $i; printf '%s\033[?2026l' $i; done";
    let (session, mut mcp) = (oriel.spawn(&["sh", "-c", frames]), oriel.mcp_json());
    let mut seen = std::collections::BTreeSet::new();
    oriel_test_support::wait_until("a hundred frames", || {
        let lines = mcp.call("read_screen", json!({ "session": session })).json["lines"].clone();
        assert_eq!(lines[0], lines[1]);
        seen.insert(lines[0].to_string());
        seen.len() > 100
    });
    oriel.wait_for_text(&showing(&oriel, r"\033[?2026hleft open"), "left open");
}

#[test]
fn a_huge_screen_is_cut_to_the_budget_and_says_so() {
    let oriel = Instance::open();
    let fill = "yes $(printf %0999d 0) | head -400; echo end; cat";
    let session = oriel
        .call("spawn_session", json!({ "command": ["sh", "-c", fill], "cols": 1000, "rows": 500 }))
        ["session"]
        .clone();
    oriel.call("wait_for", json!({ "session": session, "pattern": "end" }));
    let text = oriel.text("read_screen", json!({ "session": session }));
    assert!(text.len() <= 24_000 && text.contains("max_bytes"));
    let whole = oriel.call("read_screen", json!({ "session": session, "max_bytes": 1_000_000 }));
    assert_eq!(
        (whole["lines"].as_array().unwrap().len(), &whole["truncated"]),
        (500, &Value::Null)
    );
}

#[test]
fn scrollback_is_read_by_range_pattern_and_command() {
    let (oriel, session) = with_shell("bash");
    let id = run(&oriel, &session, "seq 3000")["command_id"].clone();
    run(&oriel, &session, "printf 'last\\nwords'");
    let read = |mut arguments: Value| {
        arguments["session"] = session.clone().into();
        oriel.call("read_scrollback", arguments)
    };
    assert_eq!(texts(&read(json!({ "command_id": -1 }))), ["last", "words"]);
    assert_eq!(texts(&read(json!({ "command_id": id, "count": 2 }))), ["2999", "3000"]);
    assert_eq!(
        texts(&read(json!({ "pattern": "^[12]000$", "context": 1 }))),
        ["999", "1000", "1001", "1999", "2000", "2001"]
    );
    assert_eq!(texts(&read(json!({ "pattern": "^[12]000$", "count": 1 }))), ["2000"]);

    let (mut all, mut from) = (Vec::new(), json!(0));
    loop {
        let page = read(json!({ "command_id": id, "from_line": from, "max_bytes": 9000 }));
        all.extend(texts(&page).into_iter().map(|text| text.parse::<u32>().unwrap()));
        from = page["next_line"].clone();
        if page["truncated"] == false {
            break;
        }
    }
    assert_eq!(all, Vec::from_iter(1..=3000));
}

#[test]
fn lines_keep_their_numbers_through_a_resize_and_lost_ones_are_said() {
    let oriel = Instance::open_with("scrollback_lines = 500\n");
    let session = oriel.spawn(&["bash"]);
    let flood = run(&oriel, &session, "seq -f %0100g 30000");
    assert!(flood["truncated"] == true && string(&flood["output"]).contains(" lines cut: "));
    let find = || {
        oriel.call("read_scrollback", json!({ "session": session, "pattern": "0029990$" }))["lines"]
            .clone()
    };
    let before = find();
    assert_eq!(before.as_array().unwrap().len(), 1);
    oriel.call("resize_session", json!({ "session": session, "cols": 33, "rows": 10 }));
    assert_eq!(find(), before);
    let oldest =
        oriel.call("read_scrollback", json!({ "session": session, "from_line": 0, "count": 1 }));
    assert!(
        oldest["first_line"].as_u64() > Some(0)
            && oldest["lines"][0]["line"] == oldest["first_line"]
    );
    assert!(
        oldest["truncated"] == true && string(&oldest["missing"][0]).contains("left the history")
    );
}

#[test]
fn metadata_has_the_title_directory_links_progress_and_modes() {
    let oriel = Instance::open();
    let sequences = r"\033]2;my title\007\033]7;file://localhost/a%%20b\007\033]9;4;1;40\007\033[?2004h\033]8;;https://example.com\007link\033]8;;\007";
    let metadata = oriel.call("read_metadata", json!({ "session": showing(&oriel, sequences) }));
    assert_has(
        &metadata,
        json!({ "title": "my title", "cwd": "/a b", "progress": { "normal": 40 }, "focused": false }),
    );
    assert_has(&metadata["links"][0], json!({ "text": "link", "link": "https://example.com" }));
    assert_eq!(metadata["modes"]["bracketed_paste"], true);
}

#[test]
fn a_line_that_is_only_shortened_points_to_no_earlier_lines() {
    let (oriel, session) = crate::with_shell("bash");
    crate::run(&oriel, &session, "printf '%05000d\\n' 0");
    let read = json!({ "session": session, "command_id": -1, "max_bytes": 1000 });
    let text = oriel.text("read_scrollback", read);
    assert!(text.contains("bytes cut") && !text.contains("from_line"), "{text}");
}
