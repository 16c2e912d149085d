//! What the person has hidden, withdrawn or half typed stays out of an agent's reach.

use std::fs;

use oriel_protocol::viewer::{ToHost, ToViewer};
use oriel_test_support::{ALL_ACCESS, Instance, Viewer, json, wait_for, wait_until};

use crate::string;

#[test]
fn a_pane_that_ended_out_of_reach_never_comes_within_it() {
    for (while_running, afterwards) in [("off", "off"), ("shared", "shared"), ("all", "off")] {
        let oriel = Instance::new();
        oriel.run(&["access", &format!("observe={while_running}")]).success();
        let mut person = Viewer::connect(&oriel);
        let script = r"printf 'private\033]9;private\a'; cat";
        let [ended, closed] = [(); 2].map(|()| {
            let session = person.spawn(Viewer::launch(&["sh", "-c", script]), None);
            person.view(session);
            person.wait_for_text(session, "private");
            session
        });
        person.type_text(ended, "\x04");
        person.receive(|_, message| match message {
            ToViewer::Session(info) if info.id == ended => info.exit_code,
            _ => None,
        });
        person.send(&ToHost::Close { session: closed, force: true });
        person.receive(|_, message| matches!(message, ToViewer::Gone(_)).then_some(()));

        oriel.run(&["access", &format!("observe={afterwards}")]).success();
        oriel.run(&["access", "observe=all", "export=on"]).success();
        assert_eq!(oriel.call("list_sessions", json!({}))["sessions"], json!([]));
        assert_eq!(oriel.call("wait_for_events", json!({ "timeout_ms": 0 }))["events"], json!([]));
        for tool in ["read_screen", "read_scrollback", "export_replay"] {
            oriel.refused(tool, json!({ "session": ended }), "session_not_found");
        }
    }
}

#[test]
fn the_time_while_access_was_off_is_not_exported() {
    let oriel = Instance::open();
    let mut person = Viewer::connect(&oriel);
    let script = r"read x; echo private; read x; printf '\033[H\033[2Jpublic'; cat";
    let session = person.spawn(Viewer::launch(&["sh", "-c", script]), None);
    person.view(session);
    oriel.run(&["access", "off"]).success();
    for shown in ["private", "public"] {
        person.type_text(session, "\r");
        person.wait_for_text(session, shown);
    }
    oriel.run(&["access", "observe=all", "export=on"]).success();

    let export = oriel.call("export_replay", json!({ "session": session }));
    let recording = fs::read_to_string(string(&export["path"])).unwrap();
    assert!(recording.contains("public") && !recording.contains("private"), "{recording}");
    assert_eq!(export["complete"], false);
    oriel.refused("read_screen", json!({ "session": session, "at": 0.001 }), "invalid_request");
}

#[test]
fn a_slow_save_ends_no_wait_and_a_mistake_is_named() {
    let oriel = Instance::open();
    let session = oriel.spawn(&["cat"]);
    let mut mcp = oriel.mcp();
    let wait_for_text =
        |pattern| json!({ "session": session, "pattern": pattern, "timeout_ms": 60_000 });
    let waits_begun = || {
        oriel
            .journal()
            .iter()
            .filter_map(|entry| entry["count"].as_u64().filter(|_| entry["tool"] == "wait_for"))
            .sum::<u64>()
    };

    let wait = mcp.begin_call("wait_for", wait_for_text("saved"));
    wait_until("the wait to begin", || waits_begun() == 1);
    for half_written in [Some(""), None, Some("[font]\nsize = 9\n"), Some("[acc")] {
        match half_written {
            Some(text) => fs::write(oriel.settings(), text).unwrap(),
            None => fs::remove_file(oriel.settings()).unwrap(),
        }
        // This is the editor's slowness, not a wait for the host.
        std::thread::sleep(std::time::Duration::from_millis(100));
        fs::write(oriel.settings(), format!("[font]\nsize = 'large'\n{ALL_ACCESS}")).unwrap();
        oriel.call("list_sessions", json!({}));
    }
    oriel.call("send_input", json!({ "session": session, "text": "saved", "submit": true }));
    let result = mcp.finish_call(wait);
    assert!(!result.is_error, "{result:?}");

    let wait = mcp.begin_call("wait_for", wait_for_text("never"));
    wait_until("the wait to begin", || waits_begun() == 2);
    oriel.write_settings(&format!("{ALL_ACCESS}[font]\nfamily = Fira Code\n"));
    let ended = mcp.finish_call(wait).text;
    let later = oriel.refused("list_sessions", json!({}), "observe_disabled");
    for refusal in [ended, later] {
        assert!(refusal.contains("config.toml, line 6: "), "{refusal}");
    }
}

#[test]
fn input_is_never_added_to_a_line_that_the_person_has_begun() {
    let oriel = Instance::open();
    let mut person = Viewer::connect(&oriel);
    let read_keys = r"stty -icanon -echo; printf 'Password: '; head -n 1 >line; stty sane";
    let prompts = [
        "read -rsp 'Password: ' x; echo \"$x\" >line",
        "read -rp 'Password: ' x; echo \"$x\" >line",
        read_keys,
    ];
    let sessions = [0, 1, 2].map(|index| {
        let script = format!("mkdir {index}; cd {index}; {}; echo taken; cat", prompts[index]);
        let session = person.spawn(Viewer::launch(&["bash", "-c", &script]), None);
        oriel.wait_for_status(&session.to_string(), "awaiting_input");
        person.type_text(session, "hunt");
        session
    });
    for (index, session) in sessions.into_iter().enumerate() {
        let input = json!({ "session": session, "text": "mine", "submit": true, "timeout_ms": 0 });
        let refusal = || oriel.refused("send_input", input.clone(), "session_busy");
        wait_until("the keystroke to age", || refusal().contains("part of a line"));
        person.type_text(session, "er2\r");
        oriel.wait_for_text(&session.to_string(), "taken");
        let line = fs::read_to_string(oriel.home().join(format!("{index}/line"))).unwrap();
        assert_eq!(line, "hunter2\n");
    }
    for session in sessions {
        let input = json!({ "session": session, "text": "mine", "timeout_ms": 0 });
        wait_for("the ended line to free it", || oriel.try_call("send_input", input.clone()).ok());
    }
}

#[test]
fn a_key_that_a_program_has_acted_on_holds_nothing() {
    let oriel = Instance::open();
    let mut person = Viewer::connect(&oriel);
    let sessions = [r"\033[?1049h", ""].map(|screen| {
        let script = format!(
            r"stty -icanon -echo; printf '{screen}:'; head -c 1 >/dev/null; printf '\nmoved:'; cat"
        );
        let session = person.spawn(Viewer::launch(&["sh", "-c", &script]), None);
        oriel.wait_for_status(&session.to_string(), "awaiting_input");
        person.type_text(session, "j");
        session
    });
    for session in sessions {
        oriel.wait_for_text(&session.to_string(), "moved");
        let input = json!({ "session": session, "text": "q", "timeout_ms": 0 });
        wait_for("the keystroke to age", || oriel.try_call("send_input", input.clone()).ok());
    }
}

#[test]
fn a_call_that_loses_access_after_it_has_typed_is_not_taken_for_refused() {
    let oriel = Instance::open();
    let session = oriel.spawn(&[]);
    let mut client = oriel.mcp();
    let command = json!({ "session": session, "command": "touch ~/ran; sleep 99" });
    let call = client.begin_call("run_command", command.clone());
    wait_until("it runs", || oriel.home().join("ran").exists());
    oriel.run(&["access", "act=off"]).success();
    let ended = client.finish_call(call).text;
    assert!(ended.contains("act_disabled") && ended.contains("had been typed"), "{ended}");
    assert!(!oriel.refused("run_command", command, "act_disabled").contains("had been typed"));
}
