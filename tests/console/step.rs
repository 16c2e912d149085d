//! `oriel replay` in a terminal: the stepping player, and the progress line.

use std::io::Write;

use oriel_test_support::{Instance, run};

use crate::outer::{Outer, signal_oriel};

const FILE: &str = r#"{"version": 2, "width": 40, "height": 30}
[0.5, "o", "\u001b[?1003h\u001b[>1u"]
[1.0, "o", "\u001b[5Hfifth row\u001b[Hone"]
[1.1, "o", "\u001b]2;a title\u0007"]
[1.2, "o", " two"]
[1.3, "m", "halfway"]
[1.4, "o", " three"]
[900.0, "o", " four"]
"#;

#[track_caller]
fn shows(outer: &mut Outer, top: &str, bar: &str) {
    outer.until(&format!("{top:?} over {bar:?}"), |screen| {
        screen.rows[0].trimmed() == top && screen.rows.last().unwrap().text().contains(bar)
    });
}

#[test]
fn it_steps_by_frame_and_by_marker_in_both_directions_and_plays() {
    let oriel = Instance::new();
    oriel.write("a.cast", FILE);
    let mut outer = Outer::run(&oriel, &["replay", "a.cast", "--step"]);
    shows(&mut outer, "one", "paused 1.000/900.000");
    for (key, top, bar) in [
        ("right", "one two", "1.200/"),
        ("right", "one two three", "halfway"),
        ("left", "one two", "1.200/"),
        ("end", "one two three four", "900.000/"),
        ("up", "one two", "1.300/"),
        ("home", "one", "1.000/"),
        ("down", "one two", "halfway"),
        ("j", "fifth row", "40x30 is cut"),
        ("k", "one two", "halfway"),
        ("+", "one two", "×2"),
        ("space", "one two three four", "paused 900.000/"),
    ] {
        outer.press(key);
        shows(&mut outer, top, bar);
    }
    outer.resize(60, 10);
    shows(&mut outer, "one two three four", "paused");
    outer.press("q");
    outer.ends_cleanly(0);
}

#[test]
fn it_starts_at_a_marker_and_restores_the_terminal_when_it_is_killed() {
    let oriel = Instance::new();
    oriel.write("a.cast", FILE);
    let mut outer = Outer::run(&oriel, &["replay", "a.cast", "--step", "--at", "halfway"]);
    shows(&mut outer, "one two", "paused 1.300/");
    signal_oriel(&oriel, "TERM");
    outer.ends_cleanly(0);
}

#[test]
fn long_work_shows_its_progress_and_then_takes_it_away() {
    let oriel = Instance::new();
    run(oriel.program("mkfifo").arg("pipe")).success();
    let mut outer = Outer::run(&oriel, &["replay", "pipe", "--size", "9x1"]);
    let mut pipe = std::fs::File::create(oriel.home().join("pipe")).unwrap();
    outer.until("progress", |screen| {
        pipe.write_all("\rword".repeat(10_000).as_bytes()).unwrap();
        screen.text().contains("replaying: ")
    });
    drop(pipe);
    assert!(outer.ends_cleanly(0).starts_with("before\nword\n"));
}
