//! `--expect` and `--verify`, and our own recordings in `replays/` against their goldens.

use std::fs;
use std::path::Path;

use oriel_test_support::{Instance, run};

use crate::{cast, replay};

fn showing(text: &str) -> String {
    cast(&[(1.0, "o", text)])
}

#[test]
fn a_text_golden_must_exist_and_a_difference_is_a_unified_diff() {
    let oriel = Instance::new();
    let file = showing("one\r\ntwo\r\nthree");
    let expect = ["--expect", "new/golden.txt"];
    replay(&oriel, &file, &expect).assert_fails(1, "--update");
    replay(&oriel, &file, &[&expect[..], &["--update"]].concat()).success();
    assert_eq!(fs::read_to_string(oriel.home().join(expect[1])).unwrap(), "one\ntwo\nthree\n\n");
    assert_eq!(replay(&oriel, &file, &expect).success(), "");
    replay(&oriel, showing("one\r\n2\r\nthree"), &expect)
        .assert_fails(1, ":\n@@ -1,3 +1,3 @@\n one\n-two\n+2\n three\nIf");
    replay(&oriel, showing("one\r\ntwo"), &expect)
        .assert_fails(1, ":\n@@ -1,3 +1,2 @@\n one\n two\n-three\nIf");
    replay(&oriel, showing("\r\none\r\ntwo\r\nthree"), &expect)
        .assert_fails(1, ":\n@@ -1,3 +1,4 @@\n+\n one\n two\n three\nIf");
    replay(&oriel, showing(""), &expect).assert_fails(1, "the screen is blank");
}

#[test]
fn a_long_diff_is_cut_and_shows_a_goldens_controls() {
    let oriel = Instance::new();
    oriel.write("golden", "\x1b[2Jold\n".repeat(200));
    let output = replay(&oriel, showing("new"), &["--expect", "golden"]);
    output.assert_fails(1, "\n-␛[2Jold\nand 82 more lines\nIf");
}

#[test]
fn a_text_golden_matches_however_it_was_saved() {
    let oriel = Instance::new();
    for saved in ["one\ntwo", "one\r\ntwo\r\n\r\n\r\n", "one\rtwo\r", "\u{feff}one  \ntwo\n"] {
        oriel.write("golden", saved);
        replay(&oriel, showing("one\r\ntwo"), &["--expect", "golden"]).success();
    }
}

#[test]
fn a_difference_that_may_not_show_is_spelled_out() {
    let oriel = Instance::new();
    for (saved, note) in [
        ("cafe\u{301} 1", "Line 1 first differs where U+0065 U+0301 is expected, and U+00E9 is"),
        ("caf\u{e9}\u{a0}1", "U+00A0 is expected, and U+0020 is"),
        ("caf\u{e9} 1\u{200b}", "U+200B is expected, and U+0020 is"),
    ] {
        oriel.write("golden", saved);
        replay(&oriel, showing("caf\u{e9} 1"), &["--expect", "golden"]).assert_fails(1, note);
    }
}

#[test]
fn a_golden_with_attributes_notices_a_colour() {
    let oriel = Instance::new();
    let expect = ["--attributes", "--expect", "golden.txt"];
    replay(&oriel, showing("\x1b[31mword"), &[&expect[..], &["--update"]].concat()).success();
    replay(&oriel, showing("\x1b[32mword"), &expect).assert_fails(1, "0:0-3 fg=2");
}

#[test]
fn a_picture_that_differs_leaves_a_diff_image() {
    let oriel = Instance::new();
    let expect = ["--expect", "golden.png"];
    replay(&oriel, showing("word"), &expect).assert_fails(1, "missing");
    replay(&oriel, showing("word"), &[&expect[..], &["--update"]].concat()).success();
    replay(&oriel, showing("word"), &expect).success();
    replay(&oriel, showing("\x1b[1mword"), &expect).assert_fails(1, "golden.diff.png");
    for name in ["golden.diff.png", "golden.actual.png"] {
        assert!(fs::read(oriel.home().join(name)).unwrap().starts_with(b"\x89PNG"));
    }
    oriel.write("golden.png", "no picture");
    replay(&oriel, showing("word"), &expect).assert_fails(2, "golden.png");
}

#[test]
fn verify_fails_for_a_changed_cut_or_foreign_recording() {
    let oriel = Instance::new();
    let file = include_str!("../../replays/shell.cast");
    replay(&oriel, file, &["--verify"]).success();
    replay(&oriel, format!("{file}[0, \"o\", \"more\"]\n"), &["--verify"])
        .assert_fails(1, "recording says");
    let cut = &file[..file.find("# oriel-hash").unwrap()];
    replay(&oriel, cut, &["--verify"]).assert_fails(1, "its end is missing");
    replay(&oriel, showing("word"), &["--verify"]).assert_fails(1, "only Oriel's own");
}

/// `NAME.cast` verifies, `NAME.timeline` is its timeline, and `NAME.MARKER.txt` and
/// `NAME.MARKER.png` are its screen at that marker.
#[test]
fn our_recordings_match_their_goldens() {
    let oriel = Instance::new();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../replays");
    let mut checked = 0;
    for entry in fs::read_dir(&folder).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let (recording, options) = match name.split('.').collect::<Vec<_>>()[..] {
            [recording, "cast"] => (recording, vec!["--verify"]),
            [recording, "timeline"] => (recording, vec!["--timeline", "--expect", &name]),
            [recording, marker, "txt"] => {
                (recording, vec!["--at", marker, "--attributes", "--expect", &name])
            }
            [recording, marker, "png"] => {
                (recording, vec!["--at", marker, "--bundled-fonts", "--expect", &name])
            }
            _ => continue,
        };
        let mut command = oriel.command();
        run(command
            .current_dir(&folder)
            .args(["replay", &format!("{recording}.cast")])
            .args(options))
        .success();
        checked += 1;
    }
    assert!(checked >= 10, "only {checked} files in {}", folder.display());
}
