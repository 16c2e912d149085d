//! How a cell is drawn.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

use crate::{Color, Rgb};

bitflags::bitflags! {
    /// The on-or-off attributes of SGR.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Attrs: u8 {
        /// SGR 1.
        const BOLD = 1;
        /// SGR 2.
        const DIM = 1 << 1;
        /// SGR 3.
        const ITALIC = 1 << 2;
        /// SGR 5 and 6.
        const BLINK = 1 << 3;
        /// SGR 7.
        const INVERSE = 1 << 4;
        /// SGR 8.
        const HIDDEN = 1 << 5;
        /// SGR 9.
        const STRIKE = 1 << 6;
        /// SGR 53.
        const OVERLINE = 1 << 7;
    }
}

/// The underline styles, in the order of SGR `4:0` to `4:5`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Underline {
    #[default]
    None,
    Single,
    Double,
    Curly,
    Dotted,
    Dashed,
}

/// Everything that SGR sets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Style {
    /// The text's colour.
    pub fg: Color,
    /// The cell's colour.
    pub bg: Color,
    /// The underline's colour.
    pub underline_color: Color,
    /// The underline's shape.
    pub underline: Underline,
    /// Bold, italic and the rest.
    pub attrs: Attrs,
}

impl Style {
    /// Appends the SGR sequence that sets this whole style, whatever the style before it.
    pub fn write_sgr(&self, out: &mut String) {
        out.push_str("\x1b[0");
        // These follow the order of the bits of `Attrs`.
        let codes = [";1", ";2", ";3", ";5", ";7", ";8", ";9", ";53"];
        for attribute in self.attrs.iter() {
            if let Some(code) = codes.get(attribute.bits().ilog2() as usize) {
                out.push_str(code);
            }
        }
        out.push_str(["", ";4", ";4:2", ";4:3", ";4:4", ";4:5"][self.underline as usize]);
        for (base, color) in [(30, self.fg), (40, self.bg)] {
            let _ = match color {
                Color::Default => Ok(()),
                Color::Indexed(index @ 0..8) => write!(out, ";{}", base + index),
                Color::Indexed(index @ 8..16) => write!(out, ";{}", base + 52 + index),
                Color::Indexed(index) => write!(out, ";{};5;{index}", base + 8),
                Color::Rgb(Rgb(r, g, b)) => write!(out, ";{};2;{r};{g};{b}", base + 8),
            };
        }
        // With colons, a terminal that lacks underline colours skips the whole parameter.
        let _ = match self.underline_color {
            Color::Default => Ok(()),
            Color::Indexed(index) => write!(out, ";58:5:{index}"),
            Color::Rgb(Rgb(r, g, b)) => write!(out, ";58:2::{r}:{g}:{b}"),
        };
        out.push('m');
    }
}
