//! A layout of version 1.

use oriel_protocol::layout::{Axis, Node};
use oriel_protocol::viewer::{Restore, ToHost, ToViewer};
use oriel_test_support::{Viewer, json};

use crate::instance_with_state;

#[test]
fn a_window_gets_its_tabs_splits_directories_and_profiles_back() {
    let oriel = instance_with_state("layout.json");
    let mut window = Viewer::connect(&oriel);
    window.send(&ToHost::Open { launch: Viewer::launch(&[]), restore: Restore::Any });
    window.receive(|_, message| matches!(message, ToViewer::Opened { .. }).then_some(()));

    let layout = window.layout.clone();
    let sessions = layout.sessions();
    assert_eq!(layout.tabs.len(), 2);
    assert_eq!(layout.active, 1);
    assert_eq!(layout.tabs[0].title.as_deref(), Some("work"));
    assert_eq!(layout.tabs[0].focus, sessions[1]);
    assert!(matches!(layout.tabs[0].root, Node::Split { axis: Axis::Horizontal, ratio: 0.5, .. }));

    let list = oriel.call("list_sessions", json!({}));
    let listed = list["sessions"].as_array().unwrap();
    for (session, directory) in sessions.iter().zip(["/usr", "/etc", "/usr/share"]) {
        let entry = listed.iter().find(|entry| entry["session"] == json!(session)).unwrap();
        assert!(entry["cwd"].as_str().unwrap().ends_with(directory), "{entry}");
    }

    // Only the profile `docs` sets this variable.
    window.type_text(sessions[2], "echo pager=$PAGER\r");
    oriel.wait_for_text(&sessions[2].to_string(), "pager=cat");
}
