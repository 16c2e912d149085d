//! The Powerline separators, U+E0B0 to U+E0BF.

use tiny_skia::{LineCap, PathBuilder};

use super::stencil::{ARC, Stencil};
use crate::Metrics;

/// They come in fours: solid and thin, attached to the left edge, then their mirror images.
pub(super) fn draw(stencil: &mut Stencil, character: char, cell: &Metrics) {
    let index = character as u32 - 0xe0b0;
    let (shape, thin, mirrored) = (index / 4, index & 1 != 0, index & 2 != 0);
    let (width, height) = stencil.size();
    let stroke = cell.stroke as f32;
    let inset = if thin { stroke / 2.0 } else { 0.0 };
    let (tip, top, middle, bottom) = (width - inset, inset, height / 2.0, height - inset);
    let edge = |path: &mut PathBuilder| match shape {
        0 => {
            path.move_to(0.0, 0.0);
            path.line_to(tip, middle);
            path.line_to(0.0, height);
        }
        1 => {
            let handle = (middle - top) * ARC;
            path.move_to(0.0, top);
            path.cubic_to(tip * ARC, top, tip, middle - handle, tip, middle);
            path.cubic_to(tip, middle + handle, tip * ARC, bottom, 0.0, bottom);
        }
        _ => {
            path.move_to(0.0, 0.0);
            path.line_to(width, height);
        }
    };
    if thin {
        stencil.stroke(stroke, LineCap::Square, edge);
    } else {
        stencil.fill(|path| {
            edge(path);
            path.line_to(0.0, height);
            path.close();
        });
    }
    stencil.flip(mirrored, shape == 3);
}
