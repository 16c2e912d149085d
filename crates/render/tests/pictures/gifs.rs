//! GIFs, played back by a decoder.

use std::sync::Arc;
use std::time::Duration;

use oriel_render::Gif;
use oriel_screen::{Color, Palette, Playback, Rgb, Row, Size, Snapshot, Style};

use crate::support::*;

fn encode(canvas: Size, frames: &[(u64, Snapshot)], end: u64) -> Vec<u8> {
    let mut file = Vec::new();
    let mut gif = Gif::new(&mut file, canvas, &Palette::default(), &BUNDLED).unwrap();
    for (time, snapshot) in frames {
        gif.frame(Duration::from_millis(*time), snapshot).unwrap();
    }
    gif.finish(Duration::from_millis(end)).unwrap();
    file
}

/// Each frame's delay in hundredths of a second, and the whole picture that it leaves.
fn play(file: &[u8]) -> Vec<(u16, Vec<u32>)> {
    let mut decoder = gif::DecodeOptions::new().read_info(file).unwrap();
    let width = usize::from(decoder.width());
    let mut shown = vec![0; width * usize::from(decoder.height())];
    let mut frames = Vec::new();
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        assert_eq!(frame.dispose, gif::DisposalMethod::Keep);
        let palette = frame.palette.as_ref().unwrap().as_chunks().0;
        let across = usize::from(frame.width);
        for (at, &index) in
            frame.buffer.iter().enumerate().filter(|(_, i)| Some(**i) != frame.transparent)
        {
            let [red, green, blue] = palette[usize::from(index)];
            let x = usize::from(frame.left) + at % across;
            let y = usize::from(frame.top) + at / across;
            shown[y * width + x] = pixel(Rgb(red, green, blue));
        }
        frames.push((frame.delay, shown.clone()));
    }
    frames
}

fn largest_difference(one: &[u32], other: &[u32]) -> u8 {
    let channels = |(a, b): (&u32, &u32)| a.to_be_bytes().into_iter().zip(b.to_be_bytes());
    one.iter().zip(other).flat_map(channels).map(|(a, b)| a.abs_diff(b)).max().unwrap()
}

#[test]
fn every_frame_shows_its_screen() {
    let mut random = fastrand::Rng::with_seed(6);
    let size = Size { cols: 24, rows: 5 };
    let mut snapshot = Snapshot::blank(size);
    let frames: Vec<_> = (0..30)
        .map(|index| {
            snapshot.rows.rotate_left(usize::from(random.u8(..4) == 0));
            snapshot.rows[random.usize(..5)] = Arc::new(random_row(&mut random));
            snapshot.cursor.visible = true;
            snapshot.cursor.col = index % 24;
            (u64::from(index) * 100, snapshot.clone())
        })
        .collect();
    let played = play(&encode(size, &frames, 3000));
    assert_eq!(played.len(), frames.len());
    for ((delay, shown), (time, snapshot)) in played.iter().zip(&frames) {
        assert_eq!(*delay, 10);
        // The edges of glyphs have six shades, so they are off by up to a tenth.
        let difference = largest_difference(shown, picture(snapshot, &BUNDLED).pixels());
        assert!(difference <= 32, "off by {difference} at {time} ms");
    }
}

#[test]
fn unchanged_screens_lengthen_a_frame_and_short_ones_do_not_shift_later_ones() {
    let frames = [(0, "a "), (400, "a "), (1000, "b "), (1003, "c "), (1500, "d ")];
    let file = encode(Size::MIN, &frames.map(|(time, text)| (time, plain(text))), 2000);
    assert!(play(&file).iter().map(|(delay, _)| *delay).eq([100, 2, 48, 50]));
}

#[test]
fn a_frame_with_too_many_colours_stays_close() {
    let row = |y: u8| {
        let mut row = Row::default();
        for x in 0..40 {
            write(
                &mut row,
                " ",
                Style { bg: Color::Rgb(Rgb(x * 6, y * 12, 99)), ..Style::default() },
            );
        }
        row
    };
    let snapshot = screen_of((0..20).map(row).collect());
    let (_, shown) = play(&encode(snapshot.size, &[(0, snapshot.clone())], 100)).remove(0);
    assert!(largest_difference(&shown, picture(&snapshot, &BUNDLED).pixels()) <= 18);
    assert_eq!(shown[0], background());
}

#[test]
fn screens_of_any_size_or_none_make_a_picture() {
    let canvas = Size { cols: 4, rows: 2 };
    let played =
        play(&encode(canvas, &[(0, plain("█████████\n█\n█\n█")), (100, plain("  "))], 200));
    let [(_, too_large), (_, too_small)] = &played[..] else { panic!("not two frames") };
    assert!(too_large.contains(&foreground()));
    assert!(too_small.iter().all(|&shown| shown == background()));
    let (_, blank) = play(&encode(canvas, &[], 0)).remove(0);
    assert!(blank.iter().all(|&shown| shown == background()));
}

#[test]
fn a_failing_writer_is_an_error() {
    let mut room = [0; 100];
    let mut gif = Gif::new(&mut room[..], Size::MIN, &Palette::default(), &BUNDLED).unwrap();
    let written = gif.frame(Duration::ZERO, &plain("@#")).and_then(|()| gif.finish(Duration::ZERO));
    assert!(written.is_err());
}

#[test]
fn an_animated_image_moves_between_screens_and_after_the_last() {
    let [red, blue] = [0xffff_0000, 0xff00_00ff];
    let blank = Snapshot::blank(Size::MIN);
    let moving =
        Snapshot { images: vec![animation(&[red, blue], 200, Playback::Forever)], ..blank.clone() };
    let frames = [(0, blank.clone()), (100, moving.clone()), (600, blank), (700, moving)];
    let shown = play(&encode(Size::MIN, &frames, 1000)).into_iter().map(|(delay, pixels)| {
        (delay, [red, blue].into_iter().find(|color| pixels.contains(color)))
    });
    let [red, blue] = [red, blue].map(Some);
    let expected =
        [(10, None), (20, red), (20, blue), (10, red), (10, None), (20, red), (10, blue)];
    assert_eq!(shown.collect::<Vec<_>>(), expected);
}
