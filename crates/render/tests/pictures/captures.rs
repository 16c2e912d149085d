//! PNG captures, their options and their comparison.

use std::sync::Arc;

use oriel_render::{CaptureOptions, Capturer, Image, Rect, RenderError, capture, compare};
use oriel_screen::{Attrs, ColorOverrides, Palette, Rgb, Size, Snapshot};

use crate::support::*;

fn png(snapshot: &Snapshot, options: &CaptureOptions) -> Vec<u8> {
    capture(snapshot, &Palette::default(), options).unwrap().png
}

#[test]
fn a_capture_does_not_depend_on_those_before_it() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut capturer = Capturer::default();
    for _ in 0..20 {
        let snapshot = screen_of((0..3).map(|_| random_row(&mut random)).collect());
        let options = CaptureOptions { scale: random.u8(1..=2), ..BUNDLED };
        let palette = Palette { background: Rgb(random.u8(..2), 0, 0), ..Palette::default() };
        let fresh = capture(&snapshot, &palette, &options).unwrap();
        assert!(capturer.capture(&snapshot, &palette, &options).unwrap() == fresh);
    }
}

#[test]
fn every_length_multiplies_with_the_scale() {
    for scale in 1..=3 {
        let shot =
            capture(&plain("abc\nd"), &Palette::default(), &CaptureOptions { scale, ..BUNDLED })
                .unwrap();
        let n = u32::from(scale);
        let details = shot.details;
        assert_eq!((shot.width, shot.height), (45 * n, 60 * n));
        assert_eq!((details.cell_width, details.cell_height), (9 * n, 20 * n));
        assert_eq!((details.padding, details.scale), ([9 * n, 10 * n], scale));
        assert_eq!(Image::decode(&shot.png).unwrap().bounds(), Rect::new(0, 0, 45 * n, 60 * n));
    }
}

#[test]
fn max_width_shrinks_in_proportion_and_never_enlarges() {
    let snapshot = plain("twelve cells");
    let size = |scale, width| {
        let bounds =
            picture(&snapshot, &CaptureOptions { scale, max_width: Some(width), ..BUNDLED })
                .bounds();
        (bounds.width, bounds.height)
    };
    assert_eq!(size(1, 63), (63, 20));
    assert_eq!(size(3, 189), (189, 60));
    assert_eq!(size(1, 5000), (126, 40));
    assert_eq!(size(2, 1), (1, 1));
}

#[test]
fn impossible_options_are_refused() {
    let error = |snapshot: &Snapshot, options| {
        capture(snapshot, &Palette::default(), &options).unwrap_err()
    };
    let small = plain("ab");
    assert!(matches!(error(&small, CaptureOptions { scale: 0, ..BUNDLED }), RenderError::Scale(0)));
    assert!(matches!(error(&small, CaptureOptions { scale: 4, ..BUNDLED }), RenderError::Scale(4)));
    assert!(matches!(
        error(&small, CaptureOptions { max_width: Some(0), ..BUNDLED }),
        RenderError::Width
    ));
    // The budget counts device pixels: this screen is within it at scale 1.
    let large = Snapshot::blank(Size { cols: 400, rows: 100 });
    let refusal = error(&large, CaptureOptions { scale: 3, ..BUNDLED });
    assert!(matches!(refusal, RenderError::TooLarge { width: 10854, height: 6060 }));
}

#[test]
fn shrinking_meets_both_limits() {
    let mut random = fastrand::Rng::with_seed(2);
    let snapshot = screen_of((0..12).map(|_| random_row(&mut random)).collect());
    let shot = capture(&snapshot, &Palette::default(), &BUNDLED).unwrap();
    assert!(shot.shrunk(5000, shot.png.len()).unwrap() == shot);
    assert_eq!(shot.shrunk(100, usize::MAX).unwrap().height, 100);
    assert!(shot.shrunk(5000, shot.png.len() / 5).unwrap().png.len() <= shot.png.len() / 5);
    assert!(shot.shrunk(5000, 10).is_err());
}

#[test]
fn the_presentation_time_picks_the_blink_phase() {
    let at = |snapshot: &Snapshot, presentation_time_ms| {
        png(snapshot, &CaptureOptions { presentation_time_ms, ..BUNDLED })
    };
    let blinking = styled("ab", with(Attrs::BLINK));
    for (time, shown) in [(0, "ab"), (499, "ab"), (500, "  "), (999, "  "), (1000, "ab")] {
        assert!(at(&blinking, time) == at(&plain(shown), 0), "at {time} ms");
    }
    let mut with_cursor = plain("ab");
    with_cursor.cursor.visible = true;
    assert!(at(&with_cursor, 500) != at(&plain("ab"), 0));
    with_cursor.cursor.blink = Some(true);
    assert!(at(&with_cursor, 500) == at(&plain("ab"), 0));
}

#[test]
fn the_programs_colours_reach_the_margin() {
    let mut snapshot = plain("ab");
    snapshot.modes.reverse_video = true;
    assert_eq!(picture(&snapshot, &BUNDLED).pixels()[0], foreground());
    snapshot.colors =
        Arc::new(ColorOverrides { foreground: Some(Rgb(1, 2, 3)), ..Default::default() });
    assert_eq!(picture(&snapshot, &BUNDLED).pixels()[0], 0xff01_0203);
}

#[test]
fn a_comparison_finds_the_cell_that_differs() {
    let golden = png(&plain("a  "), &BUNDLED);
    assert_eq!(compare(&golden, &golden).unwrap(), None);
    let difference = compare(&golden, &png(&plain("a █"), &BUNDLED)).unwrap().unwrap();
    assert_eq!(difference.to_string(), "180 pixels differ, within 9x20 at 27,10");
    let marked = Image::decode(&difference.png).unwrap();
    assert_eq!(marked.pixels().iter().filter(|&&pixel| pixel == 0xffff_00ff).count(), 180);

    let wider = compare(&golden, &png(&plain("a   "), &BUNDLED)).unwrap().unwrap();
    assert!(wider.to_string().starts_with("the picture is 54x40, not 45x40; 360 pixels"));
}

#[test]
fn a_jpeg_file_is_read() {
    let image = Image::decode(include_bytes!("blue.jpg")).unwrap();
    assert_eq!(image.bounds(), Rect::new(0, 0, 16, 8));
    let mut channels = image.pixels()[0].to_be_bytes().into_iter().zip([0xff, 0x30, 0x80, 0xc0]);
    assert!(channels.all(|(read, written)| read.abs_diff(written) <= 2));
}

#[test]
fn a_damaged_picture_is_an_error() {
    let golden = png(&plain("ab"), &BUNDLED);
    for len in [0, 3, 20, golden.len() / 2] {
        assert!(matches!(compare(&golden[..len], &golden), Err(RenderError::Image(_))));
    }
    assert!(matches!(Image::decode(b"\xff\xd8\xff junk"), Err(RenderError::Image(_))));
    let missing = tempfile::tempdir().unwrap().path().join("wall.png");
    assert!(Image::load(&missing).unwrap_err().to_string().contains("wall.png"));
}
