//! Remote sessions in the person's window.

use std::time::Duration;

use oriel_protocol::layout::{Axis, Place};
use oriel_protocol::viewer::{CopyPurpose, Launch, Restore, Selection, ToHost, ToViewer, Upload};
use oriel_screen::{Input, Position};
use oriel_test_support::{TwoMachines, Viewer, json, wait_for, wait_until};

use crate::open_pane;

fn open_window(machines: &TwoMachines) -> Viewer {
    let mut viewer = Viewer::connect(&machines.local);
    viewer.send(&ToHost::Open { launch: Viewer::launch(&[]), restore: Restore::Any });
    viewer.receive(|_, message| matches!(message, ToViewer::Opened { .. }).then_some(()));
    viewer
}

#[test]
fn its_sessions_become_tabs_a_split_opens_there_and_the_layout_outlasts_the_host() {
    let Some(machines) = TwoMachines::apart() else { return };
    let TwoMachines { local, remote, .. } = &machines;
    let directory = remote.write("project/file", "").parent().unwrap().to_owned();
    remote.call("spawn_session", json!({ "cwd": directory }));
    let mut viewer = open_window(&machines);
    machines.connect();
    let first = "box:s1".parse().unwrap();
    viewer.receive(|viewer, _| viewer.layout.tab_of(first));

    let beside = Launch { beside: Some(first), ..Viewer::launch(&[]) };
    let split =
        viewer.spawn(beside.clone(), Some(Place::Split { beside: first, axis: Axis::Vertical }));
    assert_eq!(split.to_string(), "box:s2");
    viewer.view(split);
    viewer.type_text(split, "echo in $PWD\r");
    viewer.wait_for_text(split, &format!("in {}", directory.display()));
    assert_eq!(viewer.spawn(beside, Some(Place::Tab)).machine, None);

    let layout = viewer.layout.clone();
    drop(viewer);
    local.run(&["host", "restart"]).success();
    let mut viewer = open_window(&machines);
    assert_eq!(viewer.layout, layout);
    viewer.view(split);
    viewer.wait_for_text(split, "in /");
    machines.wait_for_link();
    viewer.type_text(split, "exit\r");
    viewer.receive(|viewer, _| viewer.layout.tab_of(split).is_none().then_some(()));
    viewer.send(&ToHost::Close { session: first, force: false });
    wait_until("it is closed there", || {
        remote.try_call("read_screen", json!({ "session": "s1" })).is_err()
    });
}

#[test]
fn a_dropped_file_and_a_pasted_image_arrive_and_their_paths_are_typed() {
    let Some(machines) = TwoMachines::connected() else { return };
    let mut viewer = Viewer::connect(&machines.local);
    let session = open_pane(&mut viewer, None);
    machines.remote.wait_for_status("s1", "idle");
    let mut random = fastrand::Rng::with_seed(1);
    let content: Vec<u8> = (0..300_000).map(|_| random.u8(..)).collect();
    let file = machines.local.write("it's a $(report).pdf", &content);
    for (upload, copy) in
        [(Upload::File(file.into()), "pdf"), (Upload::Image(content.clone()), "png")]
    {
        viewer.type_text(session, "clear; cp ");
        viewer.send(&ToHost::Upload { session, upload });
        viewer.sync();
        viewer.type_text(session, &format!("{copy}.part; mv {copy}.part {copy}\r"));
        let copied = wait_for("the copy", || std::fs::read(machines.remote.home().join(copy)).ok());
        assert!(copied == content);
    }
}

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
        token: CopyPurpose::LastOutput,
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
fn the_path_of_a_large_file_is_not_pasted_into_a_later_line() {
    let Some(machines) = TwoMachines::connected() else { return };
    let mut viewer = Viewer::connect(&machines.local);
    let session = open_pane(&mut viewer, None);
    let file = machines.local.write("large", vec![7; 1_100_000]);
    machines.sshd.set_silent(true);
    viewer.send(&ToHost::Upload { session, upload: Upload::File(file.into()) });
    viewer.send(&ToHost::Input { session, input: Input::Key("ctrl+c".parse().unwrap()) });
    viewer.sync();
    machines.sshd.set_silent(false);
    let told = viewer.receive(|_, message| match message {
        ToViewer::Failed(error) => Some(error.message.clone()),
        _ => None,
    });
    assert!(told.contains("-large. That was not pasted"), "{told}");
}
