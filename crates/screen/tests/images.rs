//! Images as plain data.

use std::sync::Arc;
use std::time::Duration;

use oriel_screen::{Bitmap, Image, ImageFrame, PixelSize, Placement, Playback, Size, Snapshot};

fn dot(red: u8) -> Bitmap {
    Bitmap::new(PixelSize { width: 1, height: 1 }, vec![red, 0, 0, 255]).unwrap()
}

#[test]
fn an_animation_skips_frames_without_a_gap_and_ends_on_its_last() {
    let frame = |(red, gap)| ImageFrame { bitmap: dot(red), gap: Duration::from_millis(gap) };
    let frames = [(0, 10), (1, 0), (2, 20), (3, 30)].map(frame).to_vec();
    let at = |playback, current, millis| {
        let image = Image { id: 1, frames: frames.clone(), current, playback, stands_for: None };
        let shown = image.frame_at(Duration::from_millis(millis));
        (shown.bitmap.rgba()[0], shown.next_in.map(|time| time.as_millis()))
    };
    assert_eq!(at(Playback::Stopped, 1, 500), (1, None));
    assert_eq!(at(Playback::Forever, 0, 10), (2, Some(20)));
    assert_eq!(at(Playback::Forever, 3, 34), (0, Some(6)));
    assert_eq!(at(Playback::Times(2), 0, 45), (3, Some(15)));
    assert_eq!(at(Playback::Times(2), 0, 90), (3, None));
}

/// Recordings store hashes, so the form that is hashed can never change.
#[test]
fn the_hash_covers_images_in_a_fixed_form() {
    let mut screen = Snapshot::blank(Size { cols: 4, rows: 1 });
    let image = Arc::new(Image::still(7, dot(9)));
    screen.images.push(Placement::whole(image, 0, 2, PixelSize { width: 8, height: 16 }));
    let id = xxhash_rust::xxh3::xxh3_64_with_seed(&[9, 0, 0, 255], 1 << 32 | 1);
    let form = format!("4x1 0 0 false\n\n0:2 1x1 image={id:016x} 1x1+0+0 1x1+0+0 8x16 z=0\n");
    assert_eq!(screen.hash(), format!("{:032x}", xxhash_rust::xxh3::xxh3_128(form.as_bytes())));
}
