//! What a session leaves for the next host, pinned to [`SAVED_VERSION`].
//!
//! To write the goldens again, run `ORIEL_BLESS=1 cargo test -p oriel-session saved_form`.

use std::fs;
use std::panic::catch_unwind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use oriel_replay::{Entry, Recorder};
use oriel_screen::Size;
use oriel_shapes::{Pin, Shapes};
use oriel_vt::{SavedTerminal, Terminal};

use super::Kind;
use super::checkpoint::Checkpoint;
use crate::model::{RELEASED_SAVED_VERSION, SAVED_VERSION, walk_saved};
use crate::{CommandId, Cursor, Origin, READABLE_VERSIONS, Sent};

const HOW_TO_RAISE: &str = "raise `SAVED_VERSION`, and go on reading the version before";

fn golden(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("saved_form").join(name)
}

#[test]
fn no_shape_changes_without_a_new_version() {
    let mut shapes = Shapes::default();
    walk_saved(&mut shapes);
    shapes.walk::<Origin>();
    shapes.walk::<Kind>();
    shapes.walk::<Checkpoint>();
    shapes.walk::<Cursor>();
    shapes.walk::<Sent>();
    shapes.walk::<CommandId>();
    let pin = Pin {
        golden: &golden("shapes.txt"),
        version: SAVED_VERSION,
        released: RELEASED_SAVED_VERSION,
        how_to_raise: HOW_TO_RAISE,
    };
    pin.check(&format!("version {SAVED_VERSION}\n\n{shapes}"));
}

/// A terminal and its recording, with pages and blocks that are compressed and some that are not.
fn sample() -> (Terminal, Recorder) {
    let size = Size { cols: 30, rows: 4 };
    let mut terminal = Terminal::new(size, oriel_vt::Options::default());
    let mut recorder = Recorder::new(size, 1 << 20);
    let line = "\x1b]133;A\x07\x1b[1;31mred\x1b[4:3;38;2;1;2;3;48;5;200m 漢字 e\u{301}\x1b[m\t\
        \x1b]8;;https://example.com\x1b\\link\x1b]8;;\x1b\\ and enough text to wrap the row\r\n";
    let others = [Entry::Marker("marker"), Entry::Note("{}"), Entry::Resize(size), Entry::Exit(3)];
    let entries = others.into_iter().chain([Entry::Output(line); 700]);
    for (milliseconds, entry) in (1..).zip(entries) {
        recorder.apply(Duration::from_millis(milliseconds), entry, &mut terminal);
    }
    (terminal, recorder)
}

/// All that can be read from them.
fn contents(mut terminal: Terminal, recorder: &Recorder) -> impl PartialEq + use<> {
    let start = Recorder::new(terminal.size(), 0).bookmark();
    let mut entries = Vec::new();
    let clip = recorder.clip(start, recorder.bookmark()).unwrap();
    clip.for_each(|time, entry| entries.push(format!("{time:?} {entry:?}")));
    let lines: Vec<_> = terminal.transcript().lines(0..u64::MAX).collect();
    (lines, terminal.snapshot(), entries)
}

/// No type describes the bytes inside a page or a block, so some that were once written must be read.
#[test]
fn the_pages_and_blocks_of_every_readable_version_are_read() {
    for version in READABLE_VERSIONS {
        let path = golden(&format!("history-{version}.bin"));
        let is_read = || {
            let (saved, recorder): (SavedTerminal, _) =
                postcard::from_bytes(&fs::read(&path).unwrap()).unwrap();
            let restored = Terminal::restore(saved, oriel_vt::Options::default());
            let (terminal, expected) = sample();
            contents(restored, &recorder) == contents(terminal, &expected)
        };
        if catch_unwind(is_read).unwrap_or_default() {
            continue;
        }
        assert!(version > RELEASED_SAVED_VERSION, "{path:?} is misread, so {HOW_TO_RAISE}");
        assert!(std::env::var_os("ORIEL_BLESS").is_some(), "run this test with ORIEL_BLESS=1");
        let (terminal, recorder) = sample();
        fs::write(&path, postcard::to_stdvec(&(terminal.saved(), recorder)).unwrap()).unwrap();
        assert!(is_read());
    }
}
