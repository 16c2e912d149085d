//! What `replay` prints.

use oriel_test_support::{Instance, json};

use crate::{cast, replay};

fn steps() -> String {
    cast(&[
        (1.0, "o", "one  \r\n"),
        (1.5, "m", "first"),
        (1.5, "o", "\x1b[1;31mtwo\x1b[m\r\n"),
        (2.0, "i", "typed"),
        (3.0, "r", "10x3"),
        (4.0, "o", "three"),
    ])
}

#[test]
fn the_final_screen_is_one_line_to_a_row_whatever_the_settings_and_with_no_host() {
    let oriel = Instance::with_settings("not [valid");
    oriel.write("steps.cast", steps());
    assert_eq!(oriel.run(&["replay", "steps.cast"]).success(), "one\ntwo\nthree\n");
    assert_eq!(replay(&oriel, cast(&[]), &[]).success(), "\n\n\n\n");
    assert!(!oriel.oriel_home().join("state").exists());
}

#[test]
fn at_stops_at_a_time_or_exactly_at_a_marker() {
    let oriel = Instance::new();
    let at = |moment| replay(&oriel, steps(), &["--at", moment]).success();
    assert_eq!(at("0"), "\n\n\n\n");
    assert_eq!(at("1"), "one\n\n\n\n");
    assert_eq!(at("first"), "one\n\n\n\n");
    assert_eq!(at("1.5"), "one\ntwo\n\n\n");
    assert_eq!(at("-0.5"), "one\ntwo\n\n");
    assert_eq!(at("1e9"), "one\ntwo\nthree\n");
    replay(&oriel, steps(), &["--at", "last"]).assert_fails(2, "the recording has \"first\"");
}

#[test]
fn half_a_synchronized_update_is_shown_only_after_the_deadline() {
    let oriel = Instance::new();
    let file = cast(&[(1.0, "o", "old\x1b[?2026h\rnew"), (9.0, "m", "later")]);
    let at = |moment| replay(&oriel, &file, &["--at", moment]).success();
    assert_eq!(
        [at("1.01"), at("5"), at("later")].map(|screen| screen.trim().to_owned()),
        ["old", "new", "new"]
    );
}

#[test]
fn json_is_the_read_screen_result_and_attributes_are_runs() {
    let oriel = Instance::new();
    let screen = replay(&oriel, steps(), &["--json", "--attributes"]).json();
    assert_eq!(screen["lines"], json!(["one", "two", "three"]));
    assert_eq!(screen["cursor"], json!({"row": 2, "col": 5, "visible": true}));
    assert_eq!(
        (&screen["cols"], &screen["rows"], &screen["revision"]),
        (&json!(10), &json!(3), &json!(4))
    );
    assert_eq!(screen["attributes"][0]["text"], "two");
    assert!(replay(&oriel, steps(), &["--attributes"]).success().ends_with("\n1:0-2 bold fg=1\n"));
}

#[test]
fn raw_output_needs_a_size() {
    let oriel = Instance::new();
    let raw = b"\x1b[2;3Hcaf\xc3\xa9 \xff";
    assert_eq!(replay(&oriel, raw, &["--size", "10x2"]).success(), "\n  café \u{fffd}\n");
    replay(&oriel, raw, &[]).assert_fails(2, "--size");
    replay(&oriel, raw, &["--size", "99999x2"]).assert_fails(2, "2000x1000");
}

#[test]
fn scrollback_has_every_line_once_with_wrapped_ones_joined() {
    let oriel = Instance::new();
    let line = |n: u32| if n.is_multiple_of(1000) { format!("{n:-<50}") } else { n.to_string() };
    let lines: Vec<_> = (0..120_000).map(line).collect();
    let pieces: Vec<_> = lines.chunks(7001).map(|lines| lines.join("\r\n") + "\r\n").collect();
    let sizes = ["20x4", "7x60", "33x2"].into_iter().cycle();
    let events =
        pieces.iter().zip(sizes).flat_map(|(text, size)| [(0.0, "o", &**text), (0.0, "r", size)]);
    let printed = replay(&oriel, cast(&events.collect::<Vec<_>>()), &["--scrollback"]).success();
    assert!(printed.lines().eq(&lines), "{} lines", printed.lines().count());
}

#[cfg(unix)]
#[test]
fn a_reader_that_has_had_enough_ends_it_quietly() {
    let oriel = Instance::new();
    oriel.write("long", "line\r\n".repeat(200_000));
    let pipeline = "{ \"$0\" replay long --size 9x9 --scrollback; echo $? >&2; } | head -1";
    let mut shell = oriel.program("sh");
    let output =
        oriel_test_support::run(shell.args(["-c", pipeline]).arg(oriel_test_support::binary()));
    assert_eq!((&*output.stdout, &*output.stderr), ("line\n", "0\n"));
}

#[test]
fn the_timeline_of_a_foreign_recording_tells_its_marks_and_reports() {
    let oriel = Instance::new();
    let file = cast(&[
        (0.5, "o", "\x1b]133;A\x07$ \x1b]133;B\x07"),
        (1.0, "o", "make test\r\n\x1b]133;C\x07"),
        (1.5, "o", "\x1b]7501;state=working\x07"),
        (2.0, "o", "\x1b]7501;state=blocked:kind=permission\x07"),
        (2.5004, "m", "look\x1b[2J"),
        (3.0, "o", "\x1b]133;D;2\x07"),
        (4.0, "x", "7"),
    ]);
    let printed = replay(&oriel, &file, &["--timeline"]).success();
    let lines: Vec<_> = printed.lines().map(str::trim).collect();
    for expected in [
        "1.000  command: make test",
        "1.500  status: running",
        "2.000  status: awaiting_input (permission)",
        "2.501  marker: look [2J",
        "3.000  exit: 2",
        "4.000  ended: 7",
    ] {
        assert!(lines.contains(&expected), "no {expected:?} in:\n{printed}");
    }
    let events = replay(&oriel, &file, &["--timeline", "--json"]).json()["events"].clone();
    assert_eq!(events.as_array().unwrap().len(), lines.len());
    assert!(
        events.as_array().unwrap().contains(&json!({"time": 3.0, "kind": "exit", "text": "2"}))
    );
    assert_eq!(replay(&oriel, cast(&[]), &["--timeline", "--json"]).json(), json!({"events": []}));
}
