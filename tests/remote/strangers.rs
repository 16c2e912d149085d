//! A remote host of another release, and one that says what it should not.

use oriel_link::packet;
use oriel_protocol::viewer::{ToHost, ToViewer};
use oriel_test_support::{TwoMachines, Value, Viewer, json, run, wait_until};

/// Makes the remote Oriel one that greets, sends these packets, and then only listens.
fn impersonate(machines: &TwoMachines, greeting: &str, packets: &[Vec<u8>]) {
    machines.remote.write("packets", packets.concat());
    let script = format!(
        "[ \"$3\" = --help ] && exit; echo '{greeting}'; cat ~/packets; exec cat >>~/heard"
    );
    machines.remote.write_script(".local/bin/oriel", &script);
}

fn said(message: Value) -> Vec<u8> {
    packet::encode(&message, &[])
}

fn session(number: u64, name: &str) -> Vec<u8> {
    let time = json!({ "secs": u64::MAX, "nanos": 0 });
    said(json!({
        "is": "session", "session": number, "nonce": 7, "name": name, "owner": "agent",
        "age": time, "since": time,
        "status": { "status": "idle", "confidence": "precise", "reason": "", "added_later": 1 },
        "reported": false, "title": "\u{1b}]52;c;?\u{7}".repeat(1000), "cwd": "/",
        "size": { "cols": 65535, "rows": 0 },
    }))
}

#[test]
fn releases_that_share_no_version_say_which_to_upgrade() {
    let Some(machines) = TwoMachines::bare() else { return };
    impersonate(&machines, "ORIELLINK 7 9 3.0.0", &[]);
    run(&mut machines.oriel(&["connect", "box"])).assert_fails(1, "Install 3.0.0 here");
    impersonate(&machines, "ORIELLINK 0 0 0.0.1", &[]);
    run(&mut machines.oriel(&["connect", "box"]))
        .assert_fails(1, "Run `oriel connect box --install`");
    assert_eq!(machines.link(), Value::Null);
}

#[test]
fn what_a_remote_host_says_is_bounded_and_reaches_nothing_of_this_machine() {
    let Some(machines) = TwoMachines::bare() else { return };
    let local = &machines.local;
    local.write_settings(
        &(std::fs::read_to_string(local.settings()).unwrap() + "[vt]\nclipboard_read = true\n"),
    );
    local.call("spawn_session", json!({ "name": "build" }));
    let size = json!({ "cols": 80, "rows": 24 });
    let packets = [
        session(1, "build"),
        session(2, "deploy"),
        said(json!({ "is": "added_later", "session": 1 })),
        said(
            json!({ "is": "event", "session": 1, "seq": 1, "time": { "secs": 0, "nanos": 0 }, "what": { "kind": "added_later" } }),
        ),
        packet::encode(
            &json!({ "is": "dump", "session": 2, "size": size, "first_line": 0 }),
            &oriel_link::deflate("\x1b]52;c;?\x07\x1b[cshown"),
        ),
        packet::encode(&json!({ "is": "output", "session": 2 }), b"\x1b]52;c;?\x07\xff"),
        said(json!({ "is": "gone", "session": 1 })),
        said(json!({ "is": "answer", "id": 99, "result": { "Ok": null } })),
        said(json!({ "is": "synced", "events": 1 })),
    ];
    impersonate(&machines, "noise ORIELLINK 1 5 9.0.0", &packets);
    machines.connect();

    let mut viewer = Viewer::connect(local);
    let remote = "box:s2".parse().unwrap();
    let info = crate::wait_for_info(&mut viewer, remote, |_| true);
    assert!(info.title.len() < 1100 && !info.title.contains(char::is_control));
    viewer.view(remote);
    viewer.wait_for_text(remote, "shown");
    viewer.type_text(remote, "typed");
    viewer.send(&ToHost::Sync);
    viewer.receive(|_, message| match message {
        ToViewer::Call { call, .. } => panic!("the window was asked for {call:?}"),
        other => matches!(other, ToViewer::Synced).then_some(()),
    });
    let heard = || {
        String::from_utf8_lossy(&std::fs::read(machines.remote.home().join("heard")).unwrap())
            .into_owned()
    };
    wait_until("the keys have come", || heard().contains("typed"));
    assert!(!heard().contains("u001b"), "no query is answered: {}", heard());
    local.wait_for_status("build", "idle");
    local.refused("read_screen", json!({ "session": "deploy" }), "session_not_found");
}

#[test]
fn a_packet_that_is_too_long_ends_the_link() {
    let Some(machines) = TwoMachines::bare() else { return };
    impersonate(&machines, "ORIELLINK 1 1 0.1.0", &[vec![0xff; 8]]);
    run(&mut machines.oriel(&["connect", "box"])).assert_fails(1, "over the limit");
}
