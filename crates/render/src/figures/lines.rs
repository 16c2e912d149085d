//! Box drawing: straight arms on whole pixels, dashes, arcs and diagonals.

use std::ops::Range;

use tiny_skia::LineCap;

use super::Corner;
use super::mask::{ARC, Mask};
use crate::Metrics;

/// The left, right, upper and lower arm of each character from U+2500: light, heavy, double or none.
const ARMS: &str = concat!(
    "ll.. hh.. ..ll ..hh .... .... .... .... ", // ─ ━ │ ┃ ┄ ┅ ┆ ┇
    ".... .... .... .... .l.l .h.l .l.h .h.h ", // ┈ ┉ ┊ ┋ ┌ ┍ ┎ ┏
    "l..l h..l l..h h..h .ll. .hl. .lh. .hh. ", // ┐ ┑ ┒ ┓ └ ┕ ┖ ┗
    "l.l. h.l. l.h. h.h. .lll .hll .lhl .llh ", // ┘ ┙ ┚ ┛ ├ ┝ ┞ ┟
    ".lhh .hhl .hlh .hhh l.ll h.ll l.hl l.lh ", // ┠ ┡ ┢ ┣ ┤ ┥ ┦ ┧
    "l.hh h.hl h.lh h.hh ll.l hl.l lh.l hh.l ", // ┨ ┩ ┪ ┫ ┬ ┭ ┮ ┯
    "ll.h hl.h lh.h hh.h lll. hll. lhl. hhl. ", // ┰ ┱ ┲ ┳ ┴ ┵ ┶ ┷
    "llh. hlh. lhh. hhh. llll hlll lhll hhll ", // ┸ ┹ ┺ ┻ ┼ ┽ ┾ ┿
    "llhl lllh llhh hlhl lhhl hllh lhlh hhhl ", // ╀ ╁ ╂ ╃ ╄ ╅ ╆ ╇
    "hhlh hlhh lhhh hhhh .... .... .... .... ", // ╈ ╉ ╊ ╋ ╌ ╍ ╎ ╏
    "dd.. ..dd .d.l .l.d .d.d d..l l..d d..d ", // ═ ║ ╒ ╓ ╔ ╕ ╖ ╗
    ".dl. .ld. .dd. d.l. l.d. d.d. .dll .ldd ", // ╘ ╙ ╚ ╛ ╜ ╝ ╞ ╟
    ".ddd d.ll l.dd d.dd dd.l ll.d dd.d ddl. ", // ╠ ╡ ╢ ╣ ╤ ╥ ╦ ╧
    "lld. ddd. ddll lldd dddd .... .... .... ", // ╨ ╩ ╪ ╫ ╬ ╭ ╮ ╯
    ".... .... .... .... l... ..l. .l.. ...l ", // ╰ ╱ ╲ ╳ ╴ ╵ ╶ ╷
    "h... ..h. .h.. ...h lh.. ..lh hl.. ..hl ", // ╸ ╹ ╺ ╻ ╼ ╽ ╾ ╿
);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Arm {
    None,
    Light,
    Heavy,
    Double,
}

impl Arm {
    /// The pixels that it covers across a cell that is `length` long.
    fn across(self, length: i32, stroke: i32) -> Range<i32> {
        let light = (length - stroke) / 2;
        match self {
            Self::None | Self::Light => light..light + stroke,
            Self::Heavy => light - (stroke + 1) / 2..light + stroke + stroke / 2,
            Self::Double => light - stroke..light + 2 * stroke,
        }
    }
}

/// The way that a line runs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Axis {
    Horizontal,
    Vertical,
}

impl Axis {
    /// The size of the mask along this axis, and then across it.
    fn length_and_breadth(self, mask: &Mask) -> (i32, i32) {
        match self {
            Self::Horizontal => (mask.width, mask.height),
            Self::Vertical => (mask.height, mask.width),
        }
    }

    /// Sets the rectangle that lies `along` this axis and `across` it.
    fn set(self, mask: &mut Mask, along: Range<i32>, across: Range<i32>, coverage: u8) {
        match self {
            Self::Horizontal => mask.set(along, across, coverage),
            Self::Vertical => mask.set(across, along, coverage),
        }
    }
}

/// The edge of the cell that an arm reaches, in the order of [`ARMS`].
#[derive(Clone, Copy)]
enum Side {
    Left,
    Right,
    Top,
    Bottom,
}

impl Side {
    const ALL: [Self; 4] = [Self::Left, Self::Right, Self::Top, Self::Bottom];

    fn axis(self) -> Axis {
        match self {
            Self::Left | Self::Right => Axis::Horizontal,
            Self::Top | Self::Bottom => Axis::Vertical,
        }
    }

    fn opposite(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
            Self::Top => Self::Bottom,
            Self::Bottom => Self::Top,
        }
    }
}

pub(super) fn draw(mask: &mut Mask, character: char, cell: &Metrics) {
    let stroke = cell.stroke as i32;
    let index = (character as usize).wrapping_sub(0x2500);
    let weight = if index.is_multiple_of(2) { Arm::Light } else { Arm::Heavy };
    let axis = if index & 2 == 0 { Axis::Horizontal } else { Axis::Vertical };
    let (width, height) = mask.size();
    match character {
        '┄'..='┇' => dashes(mask, 3, weight, axis, stroke),
        '┈'..='┋' => dashes(mask, 4, weight, axis, stroke),
        '╌'..='╏' => dashes(mask, 2, weight, axis, stroke),
        '╭' => arc(mask, Corner::TopLeft, stroke),
        '╮' => arc(mask, Corner::TopRight, stroke),
        '╯' => arc(mask, Corner::BottomRight, stroke),
        '╰' => arc(mask, Corner::BottomLeft, stroke),
        '╱'..='╳' => {
            if character != '╲' {
                mask.line(stroke as f32, (0.0, height), (width, 0.0));
            }
            if character != '╱' {
                mask.line(stroke as f32, (0.0, 0.0), (width, height));
            }
        }
        '⎯' => draw(mask, '─', cell),
        '⎺'..='⎽' => {
            let quarter = [0, 1, 3, 4][character as usize - '⎺' as usize];
            let y = (mask.height - stroke) * quarter / 4;
            mask.set(0..mask.width, y..y + stroke, 255);
        }
        '⎿' => {
            let x = Arm::Light.across(mask.width, stroke);
            let baseline = cell.baseline as i32;
            mask.set(x.start..mask.width, baseline - stroke..baseline, 255);
            mask.set(x, 0..baseline, 255);
        }
        _ => {
            let arms = Side::ALL.map(|side| match ARMS.as_bytes()[5 * index + side as usize] {
                b'l' => Arm::Light,
                b'h' => Arm::Heavy,
                b'd' => Arm::Double,
                _ => Arm::None,
            });
            junction(mask, arms, stroke);
        }
    }
}

/// A double arm is a wide band with its middle then cut out, so that any two of them meet properly.
fn junction(mask: &mut Mask, arms: [Arm; 4], stroke: i32) {
    let arm_at = |side: Side| arms[side as usize];
    let crossing = |side: Side| match side.axis() {
        Axis::Horizontal => [arm_at(Side::Top), arm_at(Side::Bottom)],
        Axis::Vertical => [arm_at(Side::Left), arm_at(Side::Right)],
    };
    let widest_crossing = |side: Side| {
        let [one, other] = crossing(side);
        one.max(other)
    };
    // Draws `arm` from the edge at `side`, over the middle, to the far side of a crossing arm as wide
    // as `reach`. It stops `short` pixels before that.
    let mut bar = |side: Side, arm: Arm, reach: Arm, short: i32, coverage: u8| {
        let (length, breadth) = side.axis().length_and_breadth(mask);
        let middle = reach.across(length, stroke);
        let along = match side {
            Side::Left | Side::Top => 0..middle.end - short,
            Side::Right | Side::Bottom => middle.start + short..length,
        };
        side.axis().set(mask, along, arm.across(breadth, stroke), coverage);
    };
    let double_sides = Side::ALL.into_iter().filter(|&side| arm_at(side) == Arm::Double);
    for side in double_sides.clone() {
        bar(side, Arm::Double, widest_crossing(side), 0, 255);
    }
    for side in double_sides {
        bar(side, Arm::Light, Arm::Light, 0, 0);
    }
    for side in Side::ALL {
        if matches!(arm_at(side), Arm::Light | Arm::Heavy) {
            let ends_at_double =
                crossing(side) == [Arm::Double; 2] && arm_at(side.opposite()) == Arm::None;
            let short = if ends_at_double { 2 * stroke } else { 0 };
            bar(side, arm_at(side), widest_crossing(side), short, 255);
        }
    }
}

fn dashes(mask: &mut Mask, count: i32, arm: Arm, axis: Axis, stroke: i32) {
    let (length, breadth) = axis.length_and_breadth(mask);
    let gap = (length / count * 2 / 5).max(1);
    for dash in 0..count {
        let along = length * dash / count + gap / 2..length * (dash + 1) / count - (gap + 1) / 2;
        axis.set(mask, along, arm.across(breadth, stroke), 255);
    }
}

/// Draws a rounded `corner` of a box.
fn arc(mask: &mut Mask, corner: Corner, stroke: i32) {
    let middle = |length| Arm::Light.across(length, stroke).start as f32 + stroke as f32 / 2.0;
    let x = middle(mask.width);
    let y = middle(mask.height);
    let (width, height) = mask.size();
    let radius = x.min(y);
    let (dx, edge_x) = if corner.is_right() { (-radius, -1.0) } else { (radius, width + 1.0) };
    let (dy, edge_y) = if corner.is_bottom() { (-radius, -1.0) } else { (radius, height + 1.0) };
    mask.stroke(stroke as f32, LineCap::Butt, |path| {
        path.move_to(x, edge_y);
        path.line_to(x, y + dy);
        path.cubic_to(x, y + dy * (1.0 - ARC), x + dx * (1.0 - ARC), y, x + dx, y);
        path.line_to(edge_x, y);
    });
}
