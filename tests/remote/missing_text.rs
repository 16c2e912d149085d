//! Text that is not on this machine is said to be missing, and never taken for text that does not exist.

use oriel_protocol::SessionId;
use oriel_protocol::viewer::{CopyPurpose, Readable, Reader, Selection, ToHost, ToViewer};
use oriel_screen::copy::{CopyCommand, Motion, Shape, Way};
use oriel_screen::{Position, Size};
use oriel_test_support::{TwoMachines, Viewer, json, signal, wait_until};

use crate::{answers_to, copied_by, copy_all, open_pane, wait_for_info};

const ROWS: &str = "seq -f 'row %.0f' 1000";
const NOT_HERE: &str = "text is not all here";

/// What the search bar says.
fn search(viewer: &mut Viewer, session: SessionId, pattern: &str) -> String {
    let from = Position::start_of(0);
    let find = ToHost::Find { session, pattern: pattern.into(), from, backwards: false };
    let count = answers_to(viewer, &find).into_iter().find_map(|message| match message {
        ToViewer::Found { count, .. } => Some(count),
        _ => None,
    });
    count.unwrap().to_string()
}

fn open_history(session: SessionId) -> ToHost {
    let size = Size { cols: 100, rows: 24 };
    ToHost::Read { session, text: Readable::History, reader: Reader::Pager, size, place: None }
}

fn cut_for_long(machines: &TwoMachines) {
    machines.sshd.set_silent(true);
    machines.sshd.disconnect();
}

#[test]
fn after_a_crash_here_with_the_link_down_every_reader_says_that_the_text_is_not_here() {
    let Some(machines) = TwoMachines::connected() else { return };
    let local = &machines.local;
    let mut viewer = Viewer::connect(local);
    let session = open_pane(&mut viewer, None);
    viewer.type_text(session, &format!("{ROWS}\r"));
    viewer.wait_for_text(session, "row 1000");
    let stored = || std::fs::read_to_string(local.state().join("machines.json")).unwrap();
    wait_until("the session is stored", || stored().contains("\"number\""));
    cut_for_long(&machines);
    let host = local.host_pid();
    signal(host.unwrap(), "KILL");
    wait_until("the next host", || {
        local.run(&["ctl", "list-sessions"]);
        local.host_pid().is_some_and(|next| Some(next) != host)
    });

    let mut viewer = Viewer::connect(local);
    viewer.view(session);
    viewer.wait_for_text(session, "text has not arrived");
    for pattern in ["row", "Oriel"] {
        assert_eq!(search(&mut viewer, session, pattern), NOT_HERE);
    }
    let steps = [
        CopyCommand::Enter,
        CopyCommand::Select(Some(Shape::Lines)),
        CopyCommand::Search("row".into()),
        CopyCommand::Move { motion: Motion::Match(Way::Back), count: 1 },
    ];
    for command in steps {
        viewer.send(&ToHost::Copy { session, command });
    }
    let count = viewer.receive(|_, message| match message {
        ToViewer::Frames(frames) => frames[0].copy.as_ref()?.count,
        _ => None,
    });
    assert_eq!(count.to_string(), NOT_HERE);
    let token = CopyPurpose::LastOutput(1);
    for (request, reason) in [
        (ToHost::Copy { session, command: CopyCommand::Copy }, "has not arrived"),
        (copy_all(session), "has not arrived"),
        (open_history(session), "has not arrived"),
        (ToHost::Text { session, selection: Selection::LastOutput, token }, "link to box is down"),
    ] {
        let (copied, told) = copied_by(&mut viewer, &request);
        assert!(copied.is_empty() && told.contains(reason), "{request:?}: {copied:?}, {told:?}");
    }
    for (tool, arguments) in [
        ("read_scrollback", json!({ "session": session, "pattern": "row" })),
        ("capture_screen", json!({ "session": session, "mode": "live" })),
    ] {
        local.refused(tool, arguments, "machine_unavailable");
    }

    machines.sshd.set_silent(false);
    viewer.wait_for_text(session, "row 1000");
    wait_until("the history is back", || search(&mut viewer, session, "^row 7$") == "1 of 1");
    assert_eq!(search(&mut viewer, session, "absent"), "no match");
}

#[test]
fn history_that_has_not_arrived_is_said_to_be_missing() {
    let Some(machines) = TwoMachines::apart() else { return };
    let TwoMachines { local, remote, .. } = &machines;
    let own = remote.spawn(&["sh", "-c", &format!("{ROWS}; exec cat")]);
    remote.wait_for_text(&own, "row 1000");
    machines.connect();
    // A pane that is not on screen gets its screen, but no older history.
    let session = "box:s1".parse().unwrap();
    let mut viewer = Viewer::connect(local);
    wait_until("the screen", || search(&mut viewer, session, "^row 999$") == "1 of 1 so far");
    cut_for_long(&machines);
    wait_for_info(&mut viewer, session, |info| info.link_down.is_some());

    assert_eq!(search(&mut viewer, session, "^row 7$"), NOT_HERE);
    let (copied, told) = copied_by(&mut viewer, &copy_all(session));
    assert!(copied.contains("row 999") && told.starts_with("Older lines have not"), "{told:?}");
    answers_to(&mut viewer, &open_history(session));
    let file = local.state().join("reading").read_dir().unwrap().next().unwrap().unwrap();
    assert!(std::fs::read_to_string(file.path()).unwrap().starts_with("[Oriel: Older lines"));
}

#[test]
fn a_history_of_many_batches_arrives_whole_though_its_older_lines_are_longer() {
    let Some(machines) = TwoMachines::apart() else { return };
    let TwoMachines { local, remote, .. } = &machines;
    let long_lines = (0..6000).map(|number| format!("{number:0300}\n"));
    let short_lines = (0..32_000).map(|number| format!("{number:0100}\n"));
    let text: String = long_lines.chain(short_lines).chain(["the end".into()]).collect();
    let print = format!("cat {}; exec cat", remote.write("lines", &text).display());
    let own = remote.spawn(&["sh", "-c", &print]);
    remote.wait_for_text(&own, "the end");
    machines.connect();

    let session = "box:s1".parse().unwrap();
    let mut viewer = Viewer::connect(local);
    viewer.view(session);
    viewer.receive(|_, message| match message {
        ToViewer::Frames(frames) => {
            let held = &frames[0].history;
            (held.start == 0 && !held.is_empty()).then_some(())
        }
        _ => None,
    });
    let (copied, told) = copied_by(&mut viewer, &copy_all(session));
    assert!(copied.trim_end() == text, "{} bytes of {}: {told}", copied.len(), text.len());
}
