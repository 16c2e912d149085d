//! Figures that come from no font, because they must meet their neighbours exactly.

mod blocks;
mod lines;
mod ornaments;
mod powerline;
mod stencil;

use oriel_screen::Underline;

use crate::{Metrics, Sprite};
use stencil::Stencil;

/// Something that we draw ourselves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Figure {
    /// Box drawing.
    Line(char),
    /// Blocks, shades, sextants and braille.
    Block(char),
    Powerline(char),
    /// One cell's length of an underline.
    Underline(Underline),
    /// The box for a character that no font has, this many columns wide.
    Missing(u32),
    /// A quarter of a ring, in a square as large as its radius.
    Corner {
        radius: u32,
        thickness: u32,
        right: bool,
        bottom: bool,
    },
}

impl Figure {
    pub fn of(character: char) -> Option<Self> {
        match character {
            '─'..='╿' | '⎿' | '⎯' | '⎺'..='⎽' => Some(Self::Line(character)),
            '▀'..='▟' | '\u{2800}'..='⣿' | '\u{1fb00}'..='\u{1fb3b}' => {
                Some(Self::Block(character))
            }
            '\u{e0b0}'..='\u{e0bf}' => Some(Self::Powerline(character)),
            _ => None,
        }
    }

    /// `None` if it has no ink.
    pub fn draw(self, cell: &Metrics) -> Option<Sprite> {
        let mut stencil = match self {
            Self::Corner { radius, .. } => Stencil::new(radius, radius),
            Self::Missing(cols) => Stencil::new(cols * cell.width, cell.height),
            _ => Stencil::new(cell.width, cell.height),
        };
        match self {
            Self::Line(character) => lines::draw(&mut stencil, character, cell),
            Self::Block(character) => blocks::draw(&mut stencil, character),
            Self::Powerline(character) => powerline::draw(&mut stencil, character, cell),
            Self::Underline(shape) => ornaments::underline(&mut stencil, shape, cell),
            Self::Missing(_) => ornaments::missing(&mut stencil, cell),
            Self::Corner { thickness, right, bottom, .. } => {
                ornaments::corner(&mut stencil, thickness);
                stencil.flip(right, bottom);
            }
        }
        stencil.into_sprite()
    }
}
