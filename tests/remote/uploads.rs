//! Files and images that the person drops or pastes on a remote pane.

use oriel_protocol::SessionId;
use oriel_protocol::viewer::{ToHost, Upload};
use oriel_screen::Input;
use oriel_test_support::{TwoMachines, Viewer, json, wait_for};

use crate::{next_failure, open_pane, wait_for_info};

fn press(viewer: &mut Viewer, session: SessionId, key: &str) {
    viewer.send(&ToHost::Input { session, input: Input::Key(key.parse().unwrap()) });
}

/// Drops a file that keys do not wait for, and gives its content.
fn drop_large_file(machines: &TwoMachines, viewer: &mut Viewer, session: SessionId) -> Vec<u8> {
    let mut content = vec![0; 2_200_000];
    fastrand::Rng::with_seed(1).fill(&mut content);
    let file = machines.local.write("large", &content);
    viewer.send(&ToHost::Upload { session, upload: Upload::File(file.into()) });
    content
}

/// The same over a link that is too slow for it, until some of it is shown to have gone.
fn begin_slow_upload(machines: &TwoMachines, viewer: &mut Viewer, session: SessionId) -> Vec<u8> {
    machines.sshd.set_rate(Some(100_000));
    let content = drop_large_file(machines, viewer, session);
    let has_begun = |sent| sent > 150_000;
    let info =
        wait_for_info(viewer, session, |info| info.upload.is_some_and(|it| has_begun(it.sent)));
    let progress = info.upload.unwrap();
    assert_eq!((progress.files, progress.total), (1, content.len() as u64));
    assert!(progress.sent < progress.total);
    content
}

/// A pane whose program prints each line that it reads, in brackets, and dies of Ctrl+C.
fn pane_that_reads_lines(viewer: &mut Viewer) -> SessionId {
    let session = open_pane(viewer, None);
    viewer.type_text(session, "echo rea''dy; sed 's/.*/[&]/'\r");
    viewer.wait_for_text(session, "ready");
    session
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
fn the_path_of_a_large_file_is_not_pasted_into_a_later_line() {
    let Some(machines) = TwoMachines::connected() else { return };
    let mut viewer = Viewer::connect(&machines.local);
    let session = open_pane(&mut viewer, None);
    let line_ends = [
        ToHost::Input { session, input: Input::Key("enter".parse().unwrap()) },
        ToHost::Input { session, input: Input::Paste("true\n".into()) },
        ToHost::Raw { session, bytes: b"\x03".into() },
    ];
    for line_end in line_ends {
        machines.sshd.set_silent(true);
        drop_large_file(&machines, &mut viewer, session);
        viewer.send(&line_end);
        viewer.sync();
        machines.sshd.set_silent(false);
        let told = next_failure(&mut viewer);
        assert!(told.contains("-large. That was not pasted"), "{told}");
    }
}

#[test]
fn an_upload_shows_its_progress_and_ctrl_c_cancels_it_and_nothing_else() {
    let Some(machines) = TwoMachines::connected() else { return };
    let mut viewer = Viewer::connect(&machines.local);
    let session = pane_that_reads_lines(&mut viewer);
    viewer.type_text(session, "draft");
    begin_slow_upload(&machines, &mut viewer, session);
    press(&mut viewer, session, "ctrl+c");
    assert_eq!(next_failure(&mut viewer), "The upload to box was cancelled.");
    machines.sshd.set_rate(None);
    press(&mut viewer, session, "enter");
    viewer.wait_for_text(session, "[draft]");
    assert_eq!(
        wait_for_info(&mut Viewer::connect(&machines.local), session, |_| true).upload,
        None
    );
    assert!(!machines.remote.state().join("uploads").exists());
    press(&mut viewer, session, "ctrl+c");
    machines.remote.wait_for_status("s1", "idle");
}

#[test]
fn keys_that_wait_for_a_path_do_not_go_without_it() {
    let Some(machines) = TwoMachines::connected() else { return };
    let mut viewer = Viewer::connect(&machines.local);
    let session = pane_that_reads_lines(&mut viewer);
    machines.sshd.set_silent(true);
    viewer.type_text(session, "move ");
    viewer.send(&ToHost::Upload { session, upload: Upload::Image(vec![7; 100]) });
    viewer.type_text(session, "here\r");
    press(&mut viewer, session, "ctrl+c");
    assert!(next_failure(&mut viewer).contains("cancelled"));
    assert!(next_failure(&mut viewer).contains("What you typed during the upload was dropped"));
    machines.sshd.set_silent(false);
    viewer.type_text(session, "nothing\r");
    viewer.wait_for_text(session, "[move nothing]");
}

#[test]
fn a_large_file_arrives_whole_though_the_link_drops() {
    let Some(machines) = TwoMachines::connected() else { return };
    let mut viewer = Viewer::connect(&machines.local);
    let session = open_pane(&mut viewer, None);
    machines.remote.wait_for_status("s1", "idle");
    viewer.type_text(session, "cp ");
    let content = begin_slow_upload(&machines, &mut viewer, session);
    machines.sshd.disconnect();
    machines.sshd.set_rate(None);
    wait_for_info(&mut viewer, session, |info| info.upload.is_none());
    viewer.type_text(session, "part; mv part whole\r");
    assert!(
        wait_for("the copy", || std::fs::read(machines.remote.home().join("whole")).ok())
            == content
    );
}

#[test]
fn an_upload_does_not_go_on_unseen_once_its_pane_is_closed() {
    let Some(machines) = TwoMachines::connected() else { return };
    let mut viewer = Viewer::connect(&machines.local);
    let session = open_pane(&mut viewer, None);
    begin_slow_upload(&machines, &mut viewer, session);
    viewer.send(&ToHost::Close { session, force: true });
    assert_eq!(next_failure(&mut viewer), "The upload to box has ended with its session.");
}

#[test]
fn the_rest_of_a_line_does_not_go_after_its_upload_has_failed() {
    let Some(machines) = TwoMachines::connected() else { return };
    let mut viewer = Viewer::connect(&machines.local);
    let session = pane_that_reads_lines(&mut viewer);
    std::fs::write(machines.remote.state().join("uploads"), "in the way").unwrap();
    viewer.type_text(session, "remove ");
    viewer.send(&ToHost::Upload { session, upload: Upload::Image(vec![7; 100]) });
    next_failure(&mut viewer);
    viewer.type_text(session, "all\r");
    assert!(next_failure(&mut viewer).contains("lacks the path"));
}

#[test]
fn an_agent_does_not_type_into_a_line_that_waits_for_a_path() {
    let Some(machines) = TwoMachines::connected() else { return };
    let mut viewer = Viewer::connect(&machines.local);
    let session = machines.spawn(&["bash"]).parse().unwrap();
    begin_slow_upload(&machines, &mut viewer, session);
    let command = json!({ "session": session, "command": "true" });
    let refusal = machines.local.refused("run_command", command, "session_busy");
    assert!(refusal.contains("uploading"), "{refusal}");
}
