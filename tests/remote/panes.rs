//! Remote sessions in the person's window.

use std::time::Duration;

use oriel_protocol::viewer::{CopyPurpose, Selection, ToHost, ToViewer};
use oriel_screen::Position;
use oriel_test_support::{TwoMachines, Viewer, binary, json, wait_until};

use crate::open_pane;

#[test]
fn a_flood_is_skipped_so_that_it_holds_up_neither_its_program_nor_another_session() {
    let Some(machines) = TwoMachines::connected() else { return };
    let TwoMachines { local, sshd, remote } = &machines;
    let mut viewer = Viewer::connect(local);
    let other = machines.spawn(&[]);
    let flooded = open_pane(&mut viewer, None);
    sshd.set_round_trip(Duration::from_millis(20));
    sshd.set_rate(Some(20_000));
    // The link would need ten minutes for this.
    viewer.type_text(
        flooded,
        "head -c 12000000 /dev/zero | tr '\\0' x | fold -w 4000; touch flooded; yes\r",
    );
    wait_until("the program has written it all", || remote.home().join("flooded").exists());
    assert_eq!(
        local.call("run_command", json!({ "session": other, "command": "echo free" }))["output"],
        "free"
    );
    viewer.type_text(flooded, "\x03");
    viewer.type_text(flooded, "echo stop''ped\r");
    viewer.wait_for_text(flooded, "stopped");
}

#[test]
fn search_copying_the_clipboard_and_clearing_work_on_a_remote_pane() {
    let Some(machines) = TwoMachines::connected() else { return };
    let mut viewer = Viewer::connect(&machines.local);
    let session = open_pane(&mut viewer, None);
    viewer.type_text(session, "seq -f 'row %.0f' 100; printf '\\e]52;c;aGk=\\a'\r");
    let copied = viewer.receive(|_, message| match message {
        ToViewer::SetClipboard { text, .. } => Some(text.clone()),
        _ => None,
    });
    assert_eq!(copied, "hi");
    viewer.wait_for_text(session, "row 100");
    let find = |viewer: &mut Viewer| {
        let from = Position::start_of(0);
        viewer.send(&ToHost::Find { session, pattern: "^row 7$".into(), from, backwards: false });
        viewer.receive(|_, message| match message {
            ToViewer::Found { found, .. } => Some(found.is_some()),
            _ => None,
        })
    };
    wait_until("the history has come", || find(&mut viewer));
    viewer.send(&ToHost::Text {
        session,
        selection: Selection::LastOutput,
        token: CopyPurpose::LastOutput(1),
    });
    let output = viewer.receive(|_, message| match message {
        ToViewer::Text { text, .. } => Some(text.clone()),
        _ => None,
    });
    assert_eq!(output.lines().count(), 100);

    viewer.send(&ToHost::ClearHistory(session));
    assert!(!find(&mut viewer));
    let there = json!({ "session": "s1", "pattern": "^row 7$" });
    wait_until("it is cleared there", || {
        machines.remote.call("read_scrollback", there.clone())["lines"] == json!([])
    });
}

#[test]
fn a_new_shell_of_attach_is_on_the_machine_that_it_shows() {
    let Some(machines) = TwoMachines::connected() else { return };
    let TwoMachines { local, remote, .. } = &machines;
    let directory = remote.write("project/file", "").parent().unwrap().to_owned();
    local.call("spawn_session", json!({ "machine": "box", "cwd": directory }));
    let mut viewer = Viewer::connect(local);
    let oriel = binary().display().to_string();
    let terminal = viewer.spawn(Viewer::launch(&[&oriel, "attach", "box:s1"]), None);
    viewer.view(terminal);
    viewer.wait_for_text(terminal, "detaches");
    viewer.type_text(terminal, "\x1cc");
    viewer.wait_for_text(terminal, "box:s2");
    viewer.type_text(terminal, "touch here\r");
    wait_until("it has run there", || directory.join("here").exists());
}

#[test]
fn a_silent_link_does_not_hold_up_what_a_windows_keys_wait_for() {
    let Some(machines) = TwoMachines::connected() else { return };
    let session = machines.spawn(&["bash"]);
    machines.local.call("run_command", json!({ "session": session, "command": "echo kept" }));
    let mut viewer = Viewer::connect(&machines.local);
    let session = session.parse().unwrap();
    machines.sshd.set_silent(true);
    let token = CopyPurpose::LastOutput(1);
    for request in [
        ToHost::Text { session, selection: Selection::LastOutput, token },
        ToHost::Share { session, shared: false },
    ] {
        viewer.send(&request);
        viewer.send(&ToHost::Confirm);
        viewer.receive(|_, message| match message {
            ToViewer::Synced => Some(()),
            ToViewer::Text { .. } | ToViewer::Failed(_) => panic!("{request:?} was waited for"),
            _ => None,
        });
    }
    machines.sshd.set_silent(false);
    let output = viewer.receive(|_, message| match message {
        ToViewer::Text { text, .. } => Some(text.clone()),
        _ => None,
    });
    assert_eq!(output, "kept");
}

#[test]
fn sharing_from_now_on_is_given_up_on_a_silent_link() {
    let Some(machines) = TwoMachines::connected() else { return };
    let mut viewer = Viewer::connect(&machines.local);
    let session = open_pane(&mut viewer, None);
    machines.sshd.set_silent(true);
    viewer.send(&ToHost::ShareFromNowOn(session));
    assert!(crate::next_failure(&mut viewer).starts_with("Not shared"));
}

#[test]
fn a_closing_that_is_no_longer_waited_for_asks_nothing_later() {
    let Some(machines) = TwoMachines::connected() else { return };
    let mut viewer = Viewer::connect(&machines.local);
    let session = machines.spawn(&["sleep", "100"]).parse().unwrap();
    machines.sshd.set_silent(true);
    viewer.send(&ToHost::Close { session, force: false });
    viewer.send(&ToHost::StopWaiting);
    assert!(crate::next_failure(&mut viewer).contains("was not closed"));
}

#[test]
fn an_ended_session_stays_so_through_a_restart_while_the_link_is_down() {
    let Some(machines) = TwoMachines::connected() else { return };
    let local = &machines.local;
    let session = machines.spawn(&["sh", "-c", "read line; exit 3"]);
    local.call("send_input", json!({ "session": session, "submit": true }));
    let listed = || local.call("list_sessions", json!({}))["sessions"][0].clone();
    wait_until("its end", || listed()["status"] == "exited");
    machines.sshd.set_silent(true);
    local.run(&["host", "restart"]).success();
    assert_eq!(listed()["exit_code"], 3);
}
