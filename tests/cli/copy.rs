//! The text that the host gives a viewer for a selection.

use oriel_protocol::viewer::{CopyPurpose, Selection, ToHost, ToViewer};
use oriel_screen::{Position, Size};
use oriel_test_support::{Instance, Viewer};

#[test]
fn a_copy_has_the_programs_tabs_after_scrolling_and_resizing() {
    let oriel = Instance::open();
    let makefile = "all:\n\tcc -o\tx        y";
    oriel.write("Makefile", makefile);
    let mut person = Viewer::connect(&oriel);
    let script = "cat Makefile; echo; seq 100; echo done; exec cat";
    let session = person.spawn(Viewer::launch(&["sh", "-c", script]), None);
    oriel.wait_for_text(&session.to_string(), "done");
    let size = Size { cols: 20, rows: 10 };
    person.send(&ToHost::View { panes: vec![(session, size)], cell_pixels: (9, 20) });

    let mut copy = |selection| {
        person.send(&ToHost::Text { session, selection, token: CopyPurpose::Clipboard });
        person.receive(|_, message| match message {
            ToViewer::Text { text, .. } => Some(text.clone()),
            _ => None,
        })
    };
    let first = Position::start_of(0);
    assert_eq!(copy(Selection::Stream(first..Position { line: 1, col: 99 })), makefile);
    let last = Position { line: 1, col: 20 };
    assert_eq!(copy(Selection::Block { first, last, cols: 0..10 }), "all:\n\tcc\n     y");
}
