//! Writes tiles as a sixel picture, for a terminal that shows no other kind.

use std::fmt::Write;

use oriel_screen::Rgb;

use super::PlacedTile;
use crate::animation::palette::Indexer;
use crate::color::over;
use crate::cpu::rows;
use crate::{Rect, Rgba};

/// The control string that draws the part `area` of `tiles` at the cursor, in up to 255 colours.
/// Sixel has no translucency, so a pixel is either left as it is or mixed with `background`.
pub fn sixel(tiles: &[PlacedTile], area: Rect, background: Rgb) -> String {
    let width = area.width as usize;
    let mut pixels = vec![0; area.area()];
    for PlacedTile { tile, origin, bounds, .. } in tiles {
        let part = bounds.intersect(area);
        if part.is_empty() {
            continue;
        }
        let from = rows(tile.image.pixels(), tile.image.bounds().offset(origin.x, origin.y), part);
        let to = pixels.chunks_exact_mut(width).skip((part.y - area.y) as usize);
        for (to, from) in to.zip(from) {
            for (pixel, &top) in to[(part.x - area.x) as usize..].iter_mut().zip(from) {
                *pixel = over(top, *pixel);
            }
        }
    }
    for pixel in pixels.iter_mut().filter(|pixel| **pixel != 0) {
        *pixel = over(*pixel, Rgba::from(background).pixel());
    }
    let mut indexer = Indexer::default();
    indexer.start(area);
    indexer.add(area, pixels.chunks_exact(width));
    let indexed = indexer.finish();

    let mut out = format!("\x1bP0;1q\"1;1;{};{}", area.width, area.height);
    for (index, color) in indexed.palette.as_chunks::<3>().0.iter().enumerate().skip(1) {
        let [red, green, blue] = color.map(|level| (u32::from(level) * 100 + 127) / 255);
        _ = write!(out, "#{index};2;{red};{green};{blue}");
    }
    for (number, band) in indexed.pixels.chunks(6 * width).enumerate() {
        if number > 0 {
            out.push('-');
        }
        write_band(band, width, &mut out);
    }
    out + "\x1b\\"
}

/// Writes up to six rows of indices, one colour after another. Index 0 is transparent.
fn write_band(band: &[u8], width: usize, out: &mut String) {
    let mut by_color = vec![Vec::new(); 256];
    for (bit, row) in band.chunks_exact(width).enumerate() {
        for (x, &index) in row.iter().enumerate() {
            let columns = &mut by_color[usize::from(index)];
            if columns.len() <= x {
                columns.resize(x + 1, 0u8);
            }
            columns[x] |= 1 << bit;
        }
    }
    for (index, columns) in by_color.iter().enumerate().skip(1) {
        if columns.is_empty() {
            continue;
        }
        _ = write!(out, "#{index}");
        for run in columns.chunk_by(|left, right| left == right) {
            let character = char::from(b'?' + run[0]);
            match run.len() {
                short @ ..4 => out.extend(std::iter::repeat_n(character, short)),
                long => _ = write!(out, "!{long}{character}"),
            }
        }
        out.push('$');
    }
}
