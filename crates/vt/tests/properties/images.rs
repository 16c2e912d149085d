//! Damaged commands and files, and pixels that go through an encoder.

use base64::prelude::{BASE64_STANDARD, Engine};
use fastrand::Rng;
use oriel_screen::{Position, Size, Snapshot};

use crate::generate::images::{png, token};
use crate::{for_seeds, generate, terminal};

/// Checks all that a painter relies on.
fn check(snapshot: &Snapshot) {
    for placement in &snapshot.images {
        let (cells, source, size) = (placement.cells, placement.source, placement.image.size());
        assert!(cells.rows > 0 && cells.row + cells.rows <= snapshot.size.rows);
        assert!(cells.cols > 0 && cells.col + cells.cols <= snapshot.size.cols);
        assert!(source.x >= 0 && (1..=size.width - source.x as u32).contains(&source.width));
        assert!(source.y >= 0 && (1..=size.height - source.y as u32).contains(&source.height));
        assert!(placement.target.width > 0 && placement.target.height > 0);
        for frame in placement.image.frames.iter().filter(|_| size.area() < 1 << 20) {
            assert_eq!(frame.bitmap.rgba().len() as u64, 4 * size.area());
        }
    }
}

fn damage(rng: &mut Rng, bytes: &mut Vec<u8>, alphabet: &[u8]) {
    for _ in 0..rng.usize(1..6) {
        let at = rng.usize(..bytes.len());
        let byte = alphabet[rng.usize(..alphabet.len())];
        match rng.u8(..3) {
            0 => bytes[at] = byte,
            1 => bytes.insert(at, byte),
            _ if bytes.len() > 1 => _ = bytes.remove(at),
            _ => {}
        }
    }
}

#[test]
fn damaged_commands_and_dumps_leave_only_sound_placements() {
    let seen = std::cell::Cell::new(0);
    for_seeds(600, |rng| {
        let size = generate::size(rng);
        let mut output: String = (0..8).map(|_| token(rng) + &generate::token(rng)).collect();
        if rng.bool() {
            let mut original = terminal(size);
            original.feed(&output);
            output = original.dump() + &token(rng);
        }
        let mut bytes = output.into_bytes();
        damage(rng, &mut bytes, b"0011249999-,;=\x1b");
        let mut terminal = terminal(size);
        terminal.feed(&String::from_utf8_lossy(&bytes));
        terminal.publish();
        check(&terminal.snapshot());
        terminal.resize(generate::size(rng));
        let mut screen = terminal.snapshot();
        check(&screen);
        seen.set(seen.get() + screen.images.len());
        let transcript = terminal.transcript();
        let rows = transcript.view(Position::default(), screen.size);
        screen.images = transcript.images(&rows, screen.size);
        check(&screen);
    });
    assert!(seen.get() > 0);
}

#[test]
fn a_damaged_file_is_refused_or_fills_its_size() {
    let mut tiff = std::io::Cursor::new(Vec::new());
    let mut encoder = tiff::encoder::TiffEncoder::new(&mut tiff).unwrap();
    encoder.write_image::<tiff::encoder::colortype::RGB8>(2, 2, &[7; 12]).unwrap();
    let mut gif = Vec::new();
    let mut encoder = gif::Encoder::new(&mut gif, 3, 3, &[1, 2, 3, 4, 5, 6]).unwrap();
    for side in 1..4 {
        let pixels = vec![1; usize::from(side * side)];
        encoder.write_frame(&gif::Frame::from_indexed_pixels(side, side, pixels, Some(0))).unwrap();
    }
    drop(encoder);
    for_seeds(1000, |rng| {
        let mut files = [png(rng), gif.clone(), tiff.get_ref().clone()];
        let file = &mut files[rng.usize(..3)];
        damage(rng, file, &[0, 0, 1, 2, 3, 8, 44, 128, 255]);
        let mut terminal = terminal(Size { cols: 9, rows: 4 });
        terminal.feed(&format!("\x1b]1337;File=inline=1:{}\x07", BASE64_STANDARD.encode(file)));
        check(&terminal.snapshot());
    });
}

#[test]
fn random_pixels_come_back_from_sixel() {
    for_seeds(100, |rng| {
        let (width, height) = (rng.usize(1..30), rng.usize(1..30));
        let levels: Vec<u8> = (0..width * height).map(|_| rng.u8(..6)).collect();
        let mut data = String::new();
        for (top, level) in (0..height).step_by(6).flat_map(|top| (0..6).map(move |l| (top, l))) {
            let bit = |x, y| u8::from(levels.get((top + y) * width + x) == Some(&level)) << y;
            let columns: Vec<u8> = (0..width).map(|x| (0..6).map(|y| bit(x, y)).sum()).collect();
            data += &format!("#{level};2;{};0;100", 20 * level);
            for run in columns.chunk_by(|one, other| one == other) {
                data += &format!("!{}{}", run.len(), char::from(b'?' + run[0]));
            }
            data.push(if level == 5 { '-' } else { '$' });
        }
        let mut terminal = terminal(Size { cols: 9, rows: 9 });
        terminal.feed(&format!("\x1bP9q{data}\x1b\\"));
        let expected: Vec<u8> = levels.iter().flat_map(|level| [51 * level, 0, 255, 255]).collect();
        assert_eq!(terminal.snapshot().images[0].image.bitmap().rgba(), &expected);
    });
}
