//! Files that are cut, damaged, absurd or not there.

use std::fs;

use oriel_test_support::Instance;

use crate::{cast, replay};

#[test]
fn a_recording_that_is_cut_off_plays_up_to_the_cut_and_says_so() {
    let file = cast(&[(1.0, "o", "kept"), (2.0, "o", "lost")]);
    let output = replay(&Instance::new(), &file[..file.len() - 5], &[]);
    assert!(output.stderr.contains("cut off in line 3"), "{output:?}");
    assert_eq!(output.success().trim(), "kept");
}

#[test]
fn damage_names_its_line_and_spoils_no_earlier_picture() {
    let oriel = Instance::new();
    let file = cast(&[(1.0, "o", "a"), (2.0, "o", "b"), (3.0, "o", "c")]).replace("\"b\"]", "b");
    for (option, name) in [("--png", "old.png"), ("--gif", "old.gif")] {
        let old = oriel.write(name, "old");
        replay(&oriel, &file, &[option, name]).assert_fails(2, "line 3");
        assert_eq!(fs::read_to_string(old).unwrap(), "old");
    }
    assert_eq!(fs::read_dir(oriel.home()).unwrap().count(), 2);
    assert_eq!(replay(&oriel, &file, &["--at", "0.5"]).success().trim(), "");
}

#[test]
fn an_absurd_size_or_duration_is_refused() {
    let oriel = Instance::new();
    let huge = r#"{"version": 3, "term": {"cols": 1000000, "rows": 1000000}}"#;
    replay(&oriel, huge, &[]).assert_fails(2, "line 1: the size 1000000x1000000");
    replay(&oriel, cast(&[(1.0, "r", "65535x65535")]), &[]).assert_fails(2, "line 2");
    replay(&oriel, cast(&[(1e15, "o", "x")]), &["--gif", "a.gif"]).assert_fails(2, "ten years");
    let largest = cast(&[(1.0, "r", "2000x1000")]);
    replay(&oriel, &largest, &["--png", "a.png"]).assert_fails(2, "over the limit");
    replay(&oriel, &largest, &["--gif", "a.gif"]).assert_fails(2, "over the limit");
}

#[test]
fn what_cannot_be_read_or_written_is_named() {
    let oriel = Instance::new();
    oriel.run(&["replay", "missing.cast"]).assert_fails(2, "cannot read missing.cast");
    oriel.run(&["replay", "."]).assert_fails(2, "cannot read .");
    replay(&oriel, "", &[]).assert_fails(2, "it is empty");
    oriel.write("file", "");
    replay(&oriel, cast(&[]), &["--png", "file/a.png"]).assert_fails(1, "cannot write file/a.png");
    replay(&oriel, cast(&[]), &["--step"]).assert_fails(2, "needs a terminal");
    replay(&oriel, cast(&[]), &["--update"]).assert_fails(2, "--expect");
}

#[test]
fn any_line_end_will_do_and_lines_are_counted_alike() {
    let oriel = Instance::new();
    for end in ["\n", "\r\n", "\r"] {
        let file = cast(&[(1.0, "o", "a"), (2.0, "o", "b"), (3.0, "o", "c")]).replace('\n', end);
        assert_eq!(replay(&oriel, &file, &[]).success().trim(), "abc");
        replay(&oriel, file.replace("\"b\"]", "b"), &[]).assert_fails(2, "line 3");
    }
}

#[test]
fn a_version_that_is_no_whole_number_is_quoted() {
    for version in ["2.0", "\"2\""] {
        let file = format!(r#"{{"version": {version}, "width": 20, "height": 4}}"#);
        replay(&Instance::new(), file, &[]).assert_fails(2, &format!("is written {version};"));
    }
}
