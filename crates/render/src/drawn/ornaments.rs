//! Figures that are not characters: underlines, rounded corners and the box for a missing glyph.

use oriel_screen::Underline;
use tiny_skia::LineCap;

use super::stencil::Stencil;
use crate::Metrics;

pub(super) fn underline(stencil: &mut Stencil, shape: Underline, cell: &Metrics) {
    let (width, top, stroke) = (stencil.width, cell.underline as i32, cell.stroke as i32);
    let line = top..top + stroke;
    // Taller shapes move up as far as they must to stay in the cell.
    let top_for = |tall: i32| (top - stroke).min(cell.height as i32 - tall);
    match shape {
        Underline::None => {}
        Underline::Single => stencil.set(0..width, line, 255),
        Underline::Double => {
            for y in [0, 2 * stroke].map(|y| y + top_for(3 * stroke)) {
                stencil.set(0..width, y..y + stroke, 255);
            }
        }
        Underline::Dotted => {
            let dots = ((width + stroke) / (3 * stroke)).max(1);
            for x in (0..dots).map(|dot| width * dot / dots) {
                stencil.set(x..x + stroke, line.clone(), 255);
            }
        }
        Underline::Dashed => stencil.set(width / 6..width - (width + 3) / 5, line, 255),
        Underline::Curly => {
            let (period, thickness) = (width as f32, stroke as f32);
            let crest = top_for(4 * stroke) as f32 + thickness * 0.6;
            let trough = crest + thickness * 2.6;
            // It starts and ends outside the cell, so that neighbours join smoothly.
            stencil.stroke(thickness * 1.1, LineCap::Butt, |path| {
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

pub(super) fn missing(stencil: &mut Stencil, cell: &Metrics) {
    let (stroke, bottom) = (cell.stroke as i32, cell.baseline as i32);
    let top = (bottom - (cell.size * 0.73).round() as i32).max(0);
    let (left, right) =
        (stroke.min(stencil.width / 4), stencil.width - stroke.min(stencil.width / 4));
    stencil.set(left..right, top..bottom, 255);
    stencil.set(left + stroke..right - stroke, top + stroke..bottom - stroke, 0);
}

/// The top left quarter of a ring.
pub(super) fn corner(stencil: &mut Stencil, thickness: u32) {
    let (radius, _) = stencil.size();
    stencil.fill(|path| {
        path.push_circle(radius, radius, radius);
        path.push_circle(radius, radius, (radius - thickness as f32).max(0.0));
    });
}
