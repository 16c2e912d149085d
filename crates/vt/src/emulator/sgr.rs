//! SGR: the sequence that sets the pen's style.

use oriel_screen::{Attrs, Color, Rgb};

use crate::parser::Csi;
use crate::pen::Pen;

/// The colour that the parameters after 38, 48 or 58 give, and how many of them it takes.
#[inline]
fn extended_color(params: &[u16], colons: bool) -> (Option<Color>, usize) {
    let direct = |r: u16, g: u16, b: u16| {
        ((r | g | b) < 256).then_some(Color::Rgb(Rgb(r as u8, g as u8, b as u8)))
    };
    match *params {
        [5, index, ..] => (u8::try_from(index).ok().map(Color::Indexed), 2),
        // The standard form has a colour space, which most programs leave out.
        [2, _, r, g, b, ..] if colons => (direct(r, g, b), 5),
        [2, r, g, b, ..] => (direct(r, g, b), 4),
        _ => (None, params.len()),
    }
}

#[inline]
pub fn apply(csi: &Csi, pen: &mut Pen) {
    let params = csi.params();
    let mut index = 0;
    while let Some(&code) = params.get(index) {
        let subparams = csi.subparams(index);
        let mut taken = subparams;
        match code {
            0 => pen.reset_style(),
            1 => pen.set_attrs(Attrs::BOLD, true),
            2 => pen.set_attrs(Attrs::DIM, true),
            3 | 23 => pen.set_attrs(Attrs::ITALIC, code == 3),
            4 => pen.set_underline(if subparams > 0 { params[index + 1] } else { 1 }),
            5 | 6 | 25 => pen.set_attrs(Attrs::BLINK, code != 25),
            7 | 27 => pen.set_attrs(Attrs::INVERSE, code == 7),
            8 | 28 => pen.set_attrs(Attrs::HIDDEN, code == 8),
            9 | 29 => pen.set_attrs(Attrs::STRIKE, code == 9),
            21 => pen.set_underline(2),
            22 => pen.set_attrs(Attrs::BOLD | Attrs::DIM, false),
            24 => pen.set_underline(0),
            30..=37 => pen.set_fg(Color::Indexed(code as u8 - 30)),
            39 => pen.set_fg(Color::Default),
            40..=47 => pen.set_bg(Color::Indexed(code as u8 - 40)),
            49 => pen.set_bg(Color::Default),
            53 | 55 => pen.set_attrs(Attrs::OVERLINE, code == 53),
            59 => pen.set_underline_color(Color::Default),
            90..=97 => pen.set_fg(Color::Indexed(code as u8 - 82)),
            100..=107 => pen.set_bg(Color::Indexed(code as u8 - 92)),
            38 | 48 | 58 => {
                let end = if subparams > 0 { index + 1 + subparams } else { params.len() };
                let (color, len) = extended_color(&params[index + 1..end], subparams > 0);
                taken = taken.max(len);
                match (color, code) {
                    (None, _) => {}
                    (Some(color), 38) => pen.set_fg(color),
                    (Some(color), 48) => pen.set_bg(color),
                    (Some(color), _) => pen.set_underline_color(color),
                }
            }
            _ => {}
        }
        index += 1 + taken;
    }
}
