//! Characters that are grids of rectangles or dots: blocks, shades, sextants, octants and braille.

use std::ops::Range;

use super::mask::Mask;

/// The filled quarters of U+2596 to U+259F, as bits in reading order.
const QUADRANTS: [u32; 10] = [4, 8, 1, 13, 9, 7, 11, 2, 6, 14];

/// The patterns of two by four tiles that the block of octants leaves out, because other characters
/// have them. So it does with the quadrants, and with the lower quarter and three quarters.
const OTHER_OCTANTS: [(char, u32); 8] = [
    ('\u{1cea8}', 0x01),
    ('\u{1ceab}', 0x02),
    ('\u{1fb82}', 0x03),
    ('\u{1fbe6}', 0x14),
    ('\u{1fbe7}', 0x28),
    ('\u{1fb85}', 0x3f),
    ('\u{1cea3}', 0x40),
    ('\u{1cea0}', 0x80),
];

/// The filled tiles of an octant, as bits in reading order.
pub(super) fn octant(character: char) -> Option<u32> {
    if !('\u{1cd00}'..='\u{1cde5}').contains(&character) {
        return OTHER_OCTANTS.iter().find(|(other, _)| *other == character).map(|&(_, bits)| bits);
    }
    let is_left_out = |bits: u32| {
        let is_quadrant = bits & 0x33 == bits >> 2 & 0x33;
        is_quadrant
            || matches!(bits, 0xc0 | 0xfc)
            || OTHER_OCTANTS.iter().any(|&(_, other)| other == bits)
    };
    (0..256).filter(|&bits| !is_left_out(bits)).nth(character as usize - 0x1cd00)
}

pub(super) fn draw(mask: &mut Mask, character: char) {
    let past = |first: char| character as i32 - first as i32;
    match character {
        '▀' => eighths(mask, 0..8, 0..4),
        '▁'..='█' => eighths(mask, 0..8, 7 - past('▁')..8),
        '▉'..='▏' => eighths(mask, 0..7 - past('▉'), 0..8),
        '▐' => eighths(mask, 4..8, 0..8),
        '░'..='▓' => mask.set(0..mask.width, 0..mask.height, 64 * (past('░') as u8 + 1)),
        '▔' => eighths(mask, 0..8, 0..1),
        '▕' => eighths(mask, 7..8, 0..8),
        '▖'..='▟' => mosaic(mask, 2, QUADRANTS[past('▖') as usize]),
        '\u{2800}'..='⣿' => braille(mask, past('\u{2800}')),
        _ if let Some(bits) = octant(character) => mosaic(mask, 4, bits),
        // Sextants count upwards, leaving out the two patterns that are half blocks.
        _ => mosaic(mask, 3, (past('\u{1fb00}') + 1 + past('\u{1fb00}') / 20).min(62) as u32),
    }
}

/// Divides `length` pixels into `count` equal parts, and returns the pixels that `parts` cover. All
/// figures round in the same way, so their edges meet.
fn parts(length: i32, parts: Range<i32>, count: i32) -> Range<i32> {
    let edge = |part: i32| (length * part + count / 2) / count;
    edge(parts.start).min(length - 1)..edge(parts.end).max(1)
}

fn eighths(mask: &mut Mask, x: Range<i32>, y: Range<i32>) {
    mask.set(parts(mask.width, x, 8), parts(mask.height, y, 8), 255);
}

/// Fills the tiles of a grid two wide whose bits are set, in reading order.
fn mosaic(mask: &mut Mask, rows: i32, bits: u32) {
    for tile in (0..2 * rows).filter(|tile| bits >> tile & 1 == 1) {
        let col = tile % 2;
        let row = tile / 2;
        mask.set(parts(mask.width, col..col + 1, 2), parts(mask.height, row..row + 1, rows), 255);
    }
}

fn braille(mask: &mut Mask, bits: i32) {
    const DOTS: [(i32, i32); 8] = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)];
    let size = ((mask.width / 2).min(mask.height / 4) * 3 / 5).max(1);
    // Evenly spaced over the whole cell, so that plots have no gaps between cells.
    let start = |length: i32, index: i32, count: i32| (length * (2 * index + 1) / count - size) / 2;
    for (_, (col, row)) in (0..).zip(DOTS).filter(|(bit, _)| bits >> bit & 1 == 1) {
        let x = start(mask.width, col, 2);
        let y = start(mask.height, row, 4);
        if size < 4 {
            mask.set(x..x + size, y..y + size, 255);
        } else {
            let radius = size as f32 / 2.0;
            mask.fill(|path| path.push_circle(x as f32 + radius, y as f32 + radius, radius));
        }
    }
}
