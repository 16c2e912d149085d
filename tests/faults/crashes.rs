//! What cannot be known after a crash is said to be unknown, and what is lost is told.

use oriel_protocol::Home;
use oriel_protocol::handshake::Role;
use oriel_protocol::viewer::{self, ToHost, ToViewer};
use oriel_test_support::{Instance, Value, Viewer, is_alive, json, signal, suspend, wait_until};

use crate::probe::events;
use crate::restarts::{CHANGES, crash, restart};

#[test]
fn what_happened_while_no_host_ran_has_no_age_duration_or_screen() {
    let oriel = Instance::open();
    let session = oriel.spawn(&[]);
    let run = |mut arguments: Value| {
        arguments["session"] = json!(session);
        oriel.call("run_command", arguments)
    };
    // The shell draws its prompt only after it has marked the command's end.
    run(json!({ "command": r#"PS1="$PS1"'$(test -e go && touch ended)'"# }));
    // The pause makes the time without a host a noticeable one.
    let line = "echo early; until [ -e go ]; do sleep .01; done; sleep .2; echo late";
    run(json!({ "command": line, "until": "^early" }));
    oriel.kill_host();
    oriel.write("go", "");
    wait_until("the command to end", || oriel.home().join("ended").exists());

    let wait = |pattern| json!({ "session": session, "pattern": pattern, "since": 0 });
    oriel.wait_for_status(&session, "idle");
    let [gap] = &events(&oriel, &session, "unattended")[..] else { panic!("no gap is told") };
    let [finished] = &events(&oriel, &session, "command_finished")[..] else { panic!("no end") };
    assert!(finished["exit_code"] == 0 && finished["seconds"].is_null(), "{finished}");
    let within = (gap["since"].as_f64().unwrap() + gap["time"].as_f64().unwrap()) / 2.0;
    for change in CHANGES {
        assert!(is_age_a_lower_bound(&oriel));
        assert!(oriel.call("wait_for", wait("^early"))["line_age_ms"].is_u64());
        let late = oriel.call("wait_for", wait("^late"));
        assert!(late["line_age_ms"].is_null() && late["line_age_unknown"] == true, "{late}");
        assert!(oriel.text("wait_for", wait("^late")).contains("printed at an unknown time"));
        let at = json!({ "session": session, "at": within });
        assert!(oriel.refused("read_screen", at, "invalid_request").contains("unknown"));
        change(&oriel);
    }
    run(json!({ "command": "true" }));
    assert!(run(json!({ "command": "echo new", "until": "^new" }))["line_age_ms"].is_u64());
    run(json!({}));
    assert!(events(&oriel, &session, "command_finished").last().unwrap()["seconds"].is_f64());
    assert!(!is_age_a_lower_bound(&oriel));
}

/// What a viewer is told of the one session's status.
fn is_age_a_lower_bound(oriel: &Instance) -> bool {
    let (_sender, mut receiver) =
        viewer::connect(&Home::at(oriel.oriel_home()), Role::Attach).unwrap();
    loop {
        if let ToViewer::Session(info) = receiver.receive().unwrap() {
            return info.maybe_earlier;
        }
    }
}

#[test]
fn input_that_waited_for_the_program_in_a_killed_host_is_told_to_be_lost() {
    let oriel = Instance::open();
    let mut person = Viewer::connect(&oriel);
    let script = "stty raw -echo; echo ready; exec sleep 600";
    let session = person.spawn(Viewer::launch(&["sh", "-c", script]), None);
    let name = session.to_string();
    oriel.wait_for_text(&name, "ready");
    oriel.call(
        "send_input",
        json!({ "session": name, "text": "x".repeat(200_000), "timeout_ms": 0 }),
    );
    crash(&oriel);

    assert_eq!(events(&oriel, &name, "input_lost").len(), 1);
    assert!(oriel.run(&["host", "status"]).success().contains("s1: input that waited"));
    let mut person = Viewer::connect(&oriel);
    person.view(session);
    person.receive(|_, message| matches!(message, ToViewer::InputLost).then_some(()));
    crash(&oriel);
    assert_eq!(events(&oriel, &name, "input_lost").len(), 0, "it is told once");
}

#[test]
fn a_viewer_is_told_of_keys_that_a_killed_host_may_have_lost_and_of_no_others() {
    let oriel = Instance::open();
    let name = oriel.spawn(&["cat"]);
    let key = |key: &str| ToHost::Raw { session: name.parse().unwrap(), bytes: key.into() };
    let home = Home::at(oriel.oriel_home());
    let (mut sender, mut receiver) = viewer::connect(&home, Role::Attach).unwrap();
    let mut is_told_of_loss = |sender: &mut viewer::Sender| {
        while receiver.receive().is_ok() {}
        sender.go_on_with(receiver.reconnect().unwrap());
        matches!(receiver.receive().unwrap(), ToViewer::InputLost)
    };
    sender.send(&key("kept,")).unwrap();
    restart(&oriel);
    sender.send(&key("resent,")).unwrap();
    assert!(!is_told_of_loss(&mut sender));
    oriel.wait_for_text(&name, "kept,resent,");

    let host = oriel.host_pid().unwrap();
    suspend(host);
    sender.send(&key("lost,")).unwrap();
    signal(host, "KILL");
    wait_until("the host to end", || !is_alive(host));
    sender.send(&key("stale,")).unwrap();
    oriel.call("list_sessions", json!({}));
    assert!(is_told_of_loss(&mut sender));
    sender.send(&key("end")).unwrap();
    oriel.wait_for_text(&name, "kept,resent,end");
}

#[test]
fn the_journal_gets_the_code_of_a_command_that_ends_under_a_later_host() {
    for change in CHANGES {
        let oriel = Instance::open();
        for ending in ["(exit 6)", "exit 7"] {
            let line = format!("until [ -e go ]; do sleep .01; done; {ending}");
            let session = oriel.spawn(&[]);
            oriel.call(
                "run_command",
                json!({ "session": session, "command": line, "timeout_ms": 0 }),
            );
        }
        change(&oriel);
        oriel.write("go", "");
        wait_until("both codes", || {
            let codes = oriel.journal().into_iter().filter_map(|entry| entry["exit_code"].as_i64());
            codes.eq([6, 7])
        });
    }
}
