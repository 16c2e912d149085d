//! Box drawing: straight arms on whole pixels, dashes, arcs and diagonals.

use std::ops::Range;

use tiny_skia::LineCap;

use super::stencil::{ARC, Stencil};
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

pub(super) fn draw(stencil: &mut Stencil, character: char, cell: &Metrics) {
    let stroke = cell.stroke as i32;
    let index = (character as usize).wrapping_sub(0x2500);
    let weight = if index.is_multiple_of(2) { Arm::Light } else { Arm::Heavy };
    let (width, height) = stencil.size();
    match character {
        '┄'..='┇' => dashes(stencil, 3, weight, index & 2 != 0, stroke),
        '┈'..='┋' => dashes(stencil, 4, weight, index & 2 != 0, stroke),
        '╌'..='╏' => dashes(stencil, 2, weight, index & 2 != 0, stroke),
        '╭'..='╰' => arc(stencil, matches!(character, '╭' | '╰'), character <= '╮', stroke),
        '╱'..='╳' => {
            if character != '╲' {
                stencil.line(stroke as f32, (0.0, height), (width, 0.0));
            }
            if character != '╱' {
                stencil.line(stroke as f32, (0.0, 0.0), (width, height));
            }
        }
        '⎯' => draw(stencil, '─', cell),
        '⎺'..='⎽' => {
            let quarter = [0, 1, 3, 4][character as usize - '⎺' as usize];
            let y = (stencil.height - stroke) * quarter / 4;
            stencil.set(0..stencil.width, y..y + stroke, 255);
        }
        '⎿' => {
            let (x, baseline) = (Arm::Light.across(stencil.width, stroke), cell.baseline as i32);
            stencil.set(x.start..stencil.width, baseline - stroke..baseline, 255);
            stencil.set(x, 0..baseline, 255);
        }
        _ => {
            let arms = [0, 1, 2, 3].map(|side| match ARMS.as_bytes()[5 * index + side] {
                b'l' => Arm::Light,
                b'h' => Arm::Heavy,
                b'd' => Arm::Double,
                _ => Arm::None,
            });
            junction(stencil, arms, stroke);
        }
    }
}

/// A double arm is a wide band with its middle then cut out, so that any two of them meet properly.
fn junction(stencil: &mut Stencil, arms: [Arm; 4], stroke: i32) {
    let crossing = |side: usize| if side < 2 { [arms[2], arms[3]] } else { [arms[0], arms[1]] };
    let widest = |side: usize| crossing(side)[0].max(crossing(side)[1]);
    // Draws from a side's edge over the middle to the far side of `reach`, less `short`.
    let mut bar = |side: usize, arm: Arm, reach: Arm, short: i32, coverage: u8| {
        let (width, height) = (stencil.width, stencil.height);
        let (length, breadth) = if side < 2 { (width, height) } else { (height, width) };
        let middle = reach.across(length, stroke);
        let along = if side.is_multiple_of(2) {
            0..middle.end - short
        } else {
            middle.start + short..length
        };
        let across = arm.across(breadth, stroke);
        let (x, y) = if side < 2 { (along, across) } else { (across, along) };
        stencil.set(x, y, coverage);
    };
    let doubles = || (0..4).filter(|&side| arms[side] == Arm::Double);
    doubles().for_each(|side| bar(side, Arm::Double, widest(side), 0, 255));
    doubles().for_each(|side| bar(side, Arm::Light, Arm::Light, 0, 0));
    for side in (0..4).filter(|&side| matches!(arms[side], Arm::Light | Arm::Heavy)) {
        let ends_at_double = crossing(side) == [Arm::Double; 2] && arms[side ^ 1] == Arm::None;
        bar(side, arms[side], widest(side), if ends_at_double { 2 * stroke } else { 0 }, 255);
    }
}

fn dashes(stencil: &mut Stencil, count: i32, arm: Arm, vertical: bool, stroke: i32) {
    let (width, height) = (stencil.width, stencil.height);
    let (length, breadth) = if vertical { (height, width) } else { (width, height) };
    let gap = (length / count * 2 / 5).max(1);
    for dash in 0..count {
        let along = length * dash / count + gap / 2..length * (dash + 1) / count - (gap + 1) / 2;
        let across = arm.across(breadth, stroke);
        let (x, y) = if vertical { (across, along) } else { (along, across) };
        stencil.set(x, y, 255);
    }
}

fn arc(stencil: &mut Stencil, rightwards: bool, downwards: bool, stroke: i32) {
    let middle = |length| Arm::Light.across(length, stroke).start as f32 + stroke as f32 / 2.0;
    let (x, y) = (middle(stencil.width), middle(stencil.height));
    let (width, height) = stencil.size();
    let radius = x.min(y);
    let (dx, edge_x) = if rightwards { (radius, width + 1.0) } else { (-radius, -1.0) };
    let (dy, edge_y) = if downwards { (radius, height + 1.0) } else { (-radius, -1.0) };
    stencil.stroke(stroke as f32, LineCap::Butt, |path| {
        path.move_to(x, edge_y);
        path.line_to(x, y + dy);
        path.cubic_to(x, y + dy * (1.0 - ARC), x + dx * (1.0 - ARC), y, x + dx, y);
        path.line_to(edge_x, y);
    });
}
