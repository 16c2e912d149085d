//! What recordings made with other tools, and in other terminals, hold.

use std::fs;

use oriel_test_support::{Instance, json, require, run};

use crate::{cast, replay};

#[test]
fn scrollback_has_what_was_printed_however_it_was_cleared() {
    let oriel = Instance::new();
    let clears = [
        "\x1b[H\x1b[2J\x1b[3J",
        "\x1b[3J\x1b[H\x1b[2J",
        "\x1bc",
        "\x1b[H\x1b[J",
        "\x1b[H\x1b[J\x1b[3J",
        "\x1b[1;1H\x1b[0J",
    ];
    for clear in clears {
        let mut expected = String::new();
        let mut pieces = Vec::new();
        for (round, count) in [100_000, 2, 0, 9].into_iter().enumerate() {
            let lines: String = (0..count).map(|line| format!("{round}.{line}\n")).collect();
            expected += &lines;
            pieces.push(lines.replace('\n', "\r\n"));
            // A sequence can be cut anywhere.
            let (start, end) = clear.split_at(clear.len().saturating_sub(round));
            pieces.extend([start.into(), end.into()]);
        }
        pieces.push("\x1b[?1049h\x1b[H\x1b[Jfull screen\x1b[H\x1b[J\x1b[?1049llast".into());
        let events: Vec<_> = pieces.iter().map(|text| (0.0, "o", &**text)).collect();
        let printed = replay(&oriel, cast(&events), &["--scrollback"]).success();
        let end: Vec<_> = printed.lines().rev().take(20).collect();
        assert!(printed == expected + "last\n", "after {clear:?}, the end is {end:?}");
    }
}

#[test]
fn a_size_of_zero_is_that_of_a_terminal_that_was_never_given_one() {
    let oriel = Instance::new();
    let size = |file: String| {
        let screen = replay(&oriel, file, &["--json"]).json();
        format!("{}x{}", screen["cols"], screen["rows"])
    };
    assert_eq!(
        size(json!({"version": 1, "width": 0, "height": 0, "stdout": []}).to_string()),
        "80x24"
    );
    assert_eq!(size(json!({"version": 2, "width": 50, "height": 0}).to_string()), "50x24");
    assert_eq!(size(json!({"version": 3, "term": {"cols": 0, "rows": 9}}).to_string()), "80x9");
    assert_eq!(size(cast(&[(1.0, "r", "0x0")])), "80x24");
}

#[test]
fn a_compressed_recording_plays_from_a_file_or_a_pipe_even_if_it_was_appended_to() {
    let oriel = Instance::new();
    let text: String = (0..40_000).map(|line| format!("{line}\r\n")).collect();
    let file = cast(&[(1.0, "o", &text), (2.0, "o", "end")]);
    let (first, second) = file.split_at(file.len() / 2);
    oriel.write("first", first);
    oriel.write("second", second);
    for compressor in ["zstd", "pzstd", "gzip"] {
        if !require(compressor) {
            continue;
        }
        let compress = "$0 -c <first >packed && $0 -c <second >>packed";
        run(oriel.program("sh").args(["-c", compress, compressor])).success();
        let printed = oriel.run(&["replay", "packed", "--scrollback"]).success();
        assert!(printed == text.replace('\r', "") + "end\n", "{compressor}");
        let packed = fs::read(oriel.home().join("packed")).unwrap();
        assert_eq!(replay(&oriel, &packed, &["--at", "-0.5"]).success(), "39997\n39998\n39999\n\n");
        replay(&oriel, &packed[..packed.len() - 100], &[]).assert_fails(2, "cannot read");
    }
}

#[test]
fn what_was_meant_for_tmux_or_screen_is_not_text() {
    let oriel = Instance::new();
    let file = cast(&[
        (1.0, "o", "a\x1bkvim notes\x1b\\b\x1b"),
        (2.0, "o", "k~/src\x1b"),
        (3.0, "o", "\\c\x1bPtmux;\x1b\x1b]2;title\x07\x1b\\d\x1bg\x1b_status\x1b\\e"),
    ]);
    assert_eq!(replay(&oriel, file, &[]).success().trim(), "abcde");
}
