//! Figures that are not characters: underlines, rounded corners and the box for a missing glyph.

use oriel_screen::Underline;
use tiny_skia::LineCap;

use super::Corner;
use super::mask::Mask;
use crate::Metrics;

pub(super) fn underline(mask: &mut Mask, shape: Underline, cell: &Metrics) {
    let width = mask.width;
    let top = cell.underline as i32;
    let stroke = cell.stroke as i32;
    let line = top..top + stroke;
    // Taller shapes move up as far as they must to stay in the cell.
    let top_for = |tall: i32| (top - stroke).min(cell.height as i32 - tall);
    match shape {
        Underline::None => {}
        Underline::Single => mask.set(0..width, line, 255),
        Underline::Double => {
            for y in [0, 2 * stroke].map(|y| y + top_for(3 * stroke)) {
                mask.set(0..width, y..y + stroke, 255);
            }
        }
        Underline::Dotted => {
            let dots = ((width + stroke) / (3 * stroke)).max(1);
            for x in (0..dots).map(|dot| width * dot / dots) {
                mask.set(x..x + stroke, line.clone(), 255);
            }
        }
        Underline::Dashed => mask.set(width / 6..width - (width + 3) / 5, line, 255),
        Underline::Curly => {
            let period = width as f32;
            let thickness = stroke as f32;
            let crest = top_for(4 * stroke) as f32 + thickness * 0.6;
            let trough = crest + thickness * 2.6;
            // It starts and ends outside the cell, so that neighbours join smoothly.
            mask.stroke(thickness * 1.1, LineCap::Butt, |path| {
                path.move_to(-period / 2.0, crest);
                for half in -1..3 {
                    let (from, to) = if half % 2 == 0 { (trough, crest) } else { (crest, trough) };
                    let x = |part: f32| (half as f32 + part) * period / 2.0;
                    path.cubic_to(x(0.36), from, x(0.64), to, x(1.0), to);
                }
            });
        }
    }
}

pub(super) fn missing(mask: &mut Mask, cell: &Metrics) {
    let stroke = cell.stroke as i32;
    let bottom = cell.baseline as i32;
    let top = (bottom - (cell.size * 0.73).round() as i32).max(0);
    let left = stroke.min(mask.width / 4);
    let right = mask.width - left;
    mask.set(left..right, top..bottom, 255);
    mask.set(left + stroke..right - stroke, top + stroke..bottom - stroke, 0);
}

/// Draws the top left quarter of a ring, and mirrors it into `corner`.
pub(super) fn rounded_corner(mask: &mut Mask, corner: Corner, thickness: u32) {
    let (radius, _) = mask.size();
    mask.fill(|path| {
        path.push_circle(radius, radius, radius);
        path.push_circle(radius, radius, (radius - thickness as f32).max(0.0));
    });
    if corner.is_right() {
        mask.flip_horizontally();
    }
    if corner.is_bottom() {
        mask.flip_vertically();
    }
}
