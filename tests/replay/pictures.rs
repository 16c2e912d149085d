//! `--png`, `--gif` and `--frames`.

use std::fs;

use oriel_test_support::Instance;

use crate::{cast, replay};

fn png(oriel: &Instance, file: &str, options: &[&str]) -> Vec<u8> {
    assert_eq!(replay(oriel, file, &[&["--png", "out.png"], options].concat()).success(), "");
    fs::read(oriel.home().join("out.png")).unwrap()
}

fn png_size(png: &[u8]) -> [u32; 2] {
    [16, 20].map(|at| u32::from_be_bytes(png[at..at + 4].try_into().unwrap()))
}

struct Gif {
    /// The width and the height.
    size: [u32; 2],
    /// Each frame's delay, in hundredths of a second.
    delays: Vec<u16>,
}

fn gif(oriel: &Instance, file: &str, options: &[&str]) -> Gif {
    replay(oriel, file, &[&["--gif", "out.gif"], options].concat()).success();
    let bytes = fs::read(oriel.home().join("out.gif")).unwrap();
    let number = |at: usize| u16::from_le_bytes([bytes[at], bytes[at + 1]]);
    let table = |flags: u8| if flags & 0x80 == 0 { 0 } else { 3 << ((flags & 7) + 1) };
    let mut at = 13 + table(bytes[10]);
    let mut delays = Vec::new();
    while bytes[at] != b';' {
        if bytes[at..at + 2] == [b'!', 0xf9] {
            delays.push(number(at + 4));
        }
        at += if bytes[at] == b'!' { 2 } else { 11 + table(bytes[at + 9]) };
        while bytes[at] != 0 {
            at += 1 + usize::from(bytes[at]);
        }
        at += 1;
    }
    Gif { size: [6, 8].map(|at| number(at).into()), delays }
}

#[test]
fn a_picture_follows_the_scale_and_the_theme_in_the_header() {
    let oriel = Instance::new();
    let file = cast(&[(1.0, "o", "\x1b[31mred")]);
    let plain = png(&oriel, &file, &[]);
    assert_eq!(png(&oriel, &file, &[]), plain);
    assert_eq!(
        png_size(&png(&oriel, &file, &["--scale", "3"])),
        png_size(&plain).map(|side| 3 * side)
    );
    let colors = ["#123456"; 16].join(":");
    let theme =
        format!(r##"{{"theme": {{"fg": "#000000", "bg": "#ffffff", "palette": "{colors}"}},"##);
    assert_ne!(png(&oriel, &file.replacen('{', &theme, 1), &[]), plain);
    replay(&oriel, &file, &["--png", "out.png", "--scale", "4"]).assert_fails(2, "--scale");
}

#[test]
fn what_the_bundled_fonts_lack_is_said() {
    let oriel = Instance::new();
    let notes = |text, options: &[&str]| {
        replay(&oriel, cast(&[(1.0, "o", text)]), &[&["--png", "out.png"], options].concat()).stderr
    };
    assert_eq!(notes("plain ─ ✓", &[]), "");
    assert!(notes("漢", &["--bundled-fonts"]).contains("no bundled font has U+6F22"));
    let note = notes("漢", &[]);
    assert!(note.contains("used system fonts: ") || note.contains("no font has U+6F22"), "{note}");
}

#[test]
fn a_gif_keeps_time_shortens_pauses_and_has_room_for_the_largest_screen() {
    let oriel = Instance::new();
    let file = cast(&[
        (7.0, "o", "a"),
        (7.01, "o", "b"),
        (7.5, "o", "\x1b]2;unseen\x07"),
        (8.0, "r", "30x2"),
        (8.0, "o", "c"),
        (1e6, "o", "d"),
    ]);
    let Gif { size, delays } = gif(&oriel, &file, &[]);
    assert_eq!(delays, [100, 500, 300]);
    assert_eq!(size, png_size(&png(&oriel, &cast(&[(0.0, "r", "30x4")]), &[])));
    assert_eq!(gif(&oriel, &file, &["--idle-limit", "0.5"]).delays, [100, 50, 300]);
    assert_eq!(gif(&oriel, &file, &["--at", "7.9"]).delays, [350]);
    assert_eq!(gif(&oriel, &cast(&[]), &[]).delays, [300]);
}

#[test]
fn frames_are_the_different_screens_and_replace_only_earlier_frames() {
    let oriel = Instance::new();
    oriel.write("frames/000009-1.000s.png", "stale");
    oriel.write("frames/1-notes.png", "the user's");
    let file = cast(&[
        (1.0, "o", "a"),
        (1.001, "o", "b"),
        (2.0, "o", "\x1b]2;unseen\x07"),
        (3.0, "o", "\x1b[?2026hc"),
        (3.1, "o", "d\x1b[?2026l"),
        (4.0, "o", "\x1b[?2026hleft open"),
    ]);
    replay(&oriel, &file, &["--frames", "frames"]).success();
    let frames = oriel.home().join("frames");
    let mut names: Vec<_> =
        fs::read_dir(&frames).unwrap().map(|e| e.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(
        names,
        ["000001-1.001s.png", "000002-3.100s.png", "000003-4.250s.png", "1-notes.png"]
    );
    for (name, time) in names.iter().zip(["1.001", "3.100", "4.250"]) {
        assert!(
            fs::read(frames.join(name)).unwrap() == png(&oriel, &file, &["--at", time]),
            "{time}"
        );
    }
}
