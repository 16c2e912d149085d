//! `--mask` and `--mask-area`.

use std::fs;

use oriel_test_support::Instance;

use crate::{cast, replay};

const MASKS: [&str; 4] = ["--mask", r"\d+:\d+", "--mask-area", "1,4,1x5"];

/// A clock, which also goes into a title and a marker, and a process id in a colour of its own.
fn run_at(clock: &str, pid: u32, word: &str) -> String {
    let first = format!("\x1b]2;{clock}\x07\x1b[1m{clock}\x1b[m {word}\r\n");
    let second = format!("pid \x1b[4{}m{pid:5}\x1b[m ok", pid % 8);
    cast(&[(1.0, "o", &first), (1.5, "m", &format!("at {clock}")), (2.0, "o", &second)])
}

/// Each printed output and each file.
fn outputs(file: &str, masks: &[&str]) -> Vec<Vec<u8>> {
    let oriel = Instance::new();
    let run = |options: &str| {
        let options: Vec<_> = options.split(' ').chain(masks.iter().copied()).collect();
        replay(&oriel, file, &options).success().into_bytes()
    };
    let mut outputs = vec![run("--attributes"), run("--json --attributes"), run("--scrollback")];
    run("--png a.png --svg a.svg --gif a.gif --frames frames");
    for name in ["a.png", "a.svg", "a.gif", "frames/000002-2.000s.png"] {
        outputs.push(fs::read(oriel.home().join(name)).unwrap());
    }
    outputs
}

#[test]
fn masked_cells_make_no_difference_to_any_output_and_all_others_do() {
    let differing = |one: &[Vec<u8>], other: &[Vec<u8>]| {
        one.iter().zip(other).filter(|(one, other)| one != other).count()
    };
    let first = run_at("09:15", 7, "up");
    let second = run_at("23:48", 31250, "up");
    let masked = outputs(&first, &MASKS);
    assert_eq!(differing(&outputs(&first, &[]), &outputs(&second, &[])), masked.len());
    assert_eq!(differing(&masked, &outputs(&second, &MASKS)), 0);
    assert_eq!(differing(&masked, &outputs(&run_at("09:15", 7, "on"), &MASKS)), masked.len());
    assert_eq!(masked[0], b"      up\npid       ok\n\n\nattributes (row:columns style):\n");
}

#[test]
fn a_pattern_also_masks_the_timeline_and_the_history() {
    let oriel = Instance::new();
    let file = cast(&[(1.0, "m", "key-1 sent"), (2.0, "o", &"a key-2 b\r\n".repeat(30))]);
    let printed = |listing| replay(&oriel, &file, &[listing, "--mask", r"key-\d"]).success();
    assert_eq!(printed("--timeline").trim(), "1.000  marker:       sent");
    assert_eq!(printed("--scrollback"), "a       b\n".repeat(30));
}

#[test]
fn the_stored_hash_is_that_of_the_unmasked_screen() {
    let file = include_str!("../../replays/shell.cast");
    replay(&Instance::new(), file, &["--verify", "--mask", "."]).success();
}

#[test]
fn a_bad_mask_is_wrong_usage() {
    let oriel = Instance::new();
    replay(&oriel, cast(&[]), &["--mask", "("]).assert_fails(2, "unclosed group");
    replay(&oriel, cast(&[]), &["--mask-area", "3x4"]).assert_fails(2, "ROW,COL,ROWSxCOLS");
}
