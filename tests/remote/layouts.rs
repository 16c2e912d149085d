//! Where remote sessions are in the person's window, and that they stay there.

use oriel_protocol::SessionId;
use oriel_protocol::layout::{Axis, Edit, Place};
use oriel_protocol::viewer::{Launch, Restore, ToHost, ToViewer};
use oriel_screen::Input;
use oriel_test_support::{TwoMachines, Viewer, is_alive, json, run, signal, wait_until};

use crate::{next_failure, open_pane};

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

/// A window of two tabs: a local pane beside a remote one, and a named tab of two remote ones.
fn window_with_splits(machines: &TwoMachines) -> (Viewer, [SessionId; 3]) {
    let mut viewer = open_window(machines);
    let local = viewer.layout.sessions()[0];
    let beside =
        open_pane(&mut viewer, Some(Place::Split { beside: local, axis: Axis::Horizontal }));
    let upper = open_pane(&mut viewer, Some(Place::Tab));
    let lower = open_pane(&mut viewer, Some(Place::Split { beside: upper, axis: Axis::Vertical }));
    viewer.send(&ToHost::Edit(Edit::SetRatio { path: Vec::new(), ratio: 0.25 }));
    viewer.send(&ToHost::Edit(Edit::RenameTab(Some("there".into()))));
    viewer.send(&ToHost::Edit(Edit::Focus(local)));
    viewer.sync();
    (viewer, [beside, upper, lower])
}

#[test]
fn connecting_again_puts_the_panes_back_in_their_splits() {
    let Some(machines) = TwoMachines::connected() else { return };
    let (mut viewer, [beside, _, lower]) = window_with_splits(&machines);
    let mut layout = viewer.layout.clone();
    machines.local.run(&["disconnect", "box"]).success();
    viewer.sync();
    assert_eq!(viewer.layout.sessions().len(), 1);
    drop(viewer);
    machines.local.run(&["host", "restart"]).success();
    let mut viewer = open_window(&machines);
    machines.connect();
    viewer.sync();
    assert_eq!(viewer.layout, layout);

    // The palette's way goes to a session, and one has ended meanwhile.
    machines.local.run(&["disconnect", "box"]).success();
    let ended = SessionId::local(lower.number);
    machines.remote.call("close_session", json!({ "session": ended, "force": true }));
    run(&mut machines.oriel(&["connect", "box", "--in-tab"])).success();
    viewer.sync();
    layout.apply(Edit::Hide(lower));
    layout.apply(Edit::Focus(beside));
    assert_eq!(viewer.layout, layout);
}

#[test]
fn after_a_reboot_there_the_person_is_told_and_has_new_shells_in_the_same_splits() {
    let Some(machines) = TwoMachines::connected() else { return };
    let TwoMachines { sshd, remote, .. } = &machines;
    let (mut viewer, old) = window_with_splits(&machines);
    let mut layout = viewer.layout.clone();
    sshd.set_silent(true);
    sshd.disconnect();
    let host = remote.host_pid().unwrap();
    signal(host, "TERM");
    wait_until("the host to end", || !is_alive(host));
    sshd.set_silent(false);
    let told = next_failure(&mut viewer);
    assert!(told.starts_with("3 sessions on box ended") && told.contains("new shells"), "{told}");
    viewer.sync();
    for id in old {
        layout.replace(id, SessionId { number: id.number + 3, ..id });
    }
    assert_eq!(viewer.layout, layout);
}

#[test]
fn logging_in_again_from_the_palette_returns_to_the_pane_that_the_person_was_in() {
    let Some(machines) = TwoMachines::connected() else { return };
    let (mut viewer, [_, _, lower]) = window_with_splits(&machines);
    viewer.send(&ToHost::Input { session: lower, input: Input::Focus(true) });
    viewer.sync();
    machines.sshd.disconnect();
    run(&mut machines.oriel(&["connect", "box", "--in-tab"])).success();
    viewer.sync();
    assert_eq!(viewer.layout.active_tab().unwrap().focus, lower);
}
