//! What closing a window ends, and what it keeps.

use oriel_protocol::layout::Place;
use oriel_protocol::viewer::ToHost;
use oriel_test_support::{Instance, Viewer};

use crate::shutdown::open_window;

/// Gives how many panes are left.
fn close(mut window: Viewer) -> usize {
    window.send(&ToHost::CloseWindow);
    window.sync();
    window.layout.sessions().len()
}

#[test]
fn closing_a_window_keeps_its_panes_unless_it_is_one_idle_pane() {
    for (settings, extra_tabs, kept) in [("", 0, 0), ("", 1, 2), ("window.on_close = 'end'", 1, 0)]
    {
        let oriel = Instance::open_with(settings);
        let mut window = open_window(&oriel);
        for _ in 0..extra_tabs {
            window.spawn(Viewer::launch(&[]), Some(Place::Tab));
        }
        for session in window.layout.sessions() {
            oriel.wait_for_status(&session.to_string(), "idle");
        }
        assert_eq!(close(window), kept, "{settings}");
    }
}

#[test]
fn a_pane_with_a_half_typed_line_is_not_idle() {
    for (settings, keys, kept) in [
        ("", "git commit -m", 1),
        ("", "git commit\x01", 1),
        ("", "sleep 600\r", 1),
        ("", "git commit\x15", 0),
        ("window.on_close = 'end'", "git commit", 1),
        ("shell = 'sh'", "git commit", 1),
    ] {
        let oriel = Instance::open_with(settings);
        let mut window = open_window(&oriel);
        let pane = window.layout.sessions()[0];
        oriel.wait_for_status(&pane.to_string(), "idle");
        window.type_text(pane, keys);
        assert_eq!(close(window), kept, "{keys:?} {settings}");
    }
}
