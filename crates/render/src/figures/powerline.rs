//! The Powerline separators, U+E0B0 to U+E0BF.

use tiny_skia::{LineCap, PathBuilder};

use super::mask::{ARC, Mask};
use crate::Metrics;

/// The outline that four neighbouring code points share.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Arrow,
    HalfCircle,
    LowerTriangle,
    UpperTriangle,
}

/// Each shape comes solid and then thin, both attached to the left edge, and then as the mirror
/// images of those two.
pub(super) fn draw(mask: &mut Mask, character: char, cell: &Metrics) {
    let index = character as u32 - 0xe0b0;
    let shape = match index / 4 {
        0 => Shape::Arrow,
        1 => Shape::HalfCircle,
        2 => Shape::LowerTriangle,
        _ => Shape::UpperTriangle,
    };
    let thin = index & 1 != 0;
    let mirrored = index & 2 != 0;
    let (width, height) = mask.size();
    let stroke = cell.stroke as f32;
    let inset = if thin { stroke / 2.0 } else { 0.0 };
    let tip = width - inset;
    let top = inset;
    let middle = height / 2.0;
    let bottom = height - inset;
    let edge = |path: &mut PathBuilder| match shape {
        Shape::Arrow => {
            path.move_to(0.0, 0.0);
            path.line_to(tip, middle);
            path.line_to(0.0, height);
        }
        Shape::HalfCircle => {
            let handle = (middle - top) * ARC;
            path.move_to(0.0, top);
            path.cubic_to(tip * ARC, top, tip, middle - handle, tip, middle);
            path.cubic_to(tip, middle + handle, tip * ARC, bottom, 0.0, bottom);
        }
        Shape::LowerTriangle | Shape::UpperTriangle => {
            path.move_to(0.0, 0.0);
            path.line_to(width, height);
        }
    };
    if thin {
        mask.stroke(stroke, LineCap::Square, edge);
    } else {
        mask.fill(|path| {
            edge(path);
            path.line_to(0.0, height);
            path.close();
        });
    }
    if mirrored {
        mask.flip_horizontally();
    }
    if shape == Shape::UpperTriangle {
        mask.flip_vertically();
    }
}
