//! Figures that come from no font, because they must meet their neighbours exactly.

mod blocks;
mod decorations;
mod lines;
mod mask;
mod powerline;

use oriel_screen::Underline;

use crate::{Metrics, Sprite};
use mask::Mask;

/// One of the corners of a rectangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Corner {
    TopLeft,
    TopRight,
    BottomLeft,
    BottomRight,
}

impl Corner {
    pub const ALL: [Self; 4] = [Self::TopLeft, Self::TopRight, Self::BottomLeft, Self::BottomRight];

    pub fn is_right(self) -> bool {
        matches!(self, Self::TopRight | Self::BottomRight)
    }

    pub fn is_bottom(self) -> bool {
        matches!(self, Self::BottomLeft | Self::BottomRight)
    }
}

/// A shape that is drawn by code, and not taken from a font.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Figure {
    /// Box drawing.
    Line(char),
    /// Blocks, shades, sextants, octants and braille.
    Block(char),
    Powerline(char),
    /// One cell's length of an underline.
    Underline(Underline),
    /// The box for a character that no font has, this many columns wide.
    Missing(u32),
    /// A quarter of a ring, in a square as large as its radius.
    RoundedCorner {
        corner: Corner,
        radius: u32,
        thickness: u32,
    },
}

impl Figure {
    pub fn of(character: char) -> Option<Self> {
        match character {
            '─'..='╿' | '⎿' | '⎯' | '⎺'..='⎽' => Some(Self::Line(character)),
            '▀'..='▟' | '\u{2800}'..='⣿' | '\u{1fb00}'..='\u{1fb3b}' => {
                Some(Self::Block(character))
            }
            _ if blocks::octant(character).is_some() => Some(Self::Block(character)),
            '\u{e0b0}'..='\u{e0bf}' => Some(Self::Powerline(character)),
            _ => None,
        }
    }

    /// Returns `None` if the figure covers no pixel.
    pub fn draw(self, cell: &Metrics) -> Option<Sprite> {
        let mut mask = match self {
            Self::RoundedCorner { radius, .. } => Mask::new(radius, radius),
            Self::Missing(cols) => Mask::new(cols * cell.width, cell.height),
            _ => Mask::new(cell.width, cell.height),
        };
        match self {
            Self::Line(character) => lines::draw(&mut mask, character, cell),
            Self::Block(character) => blocks::draw(&mut mask, character),
            Self::Powerline(character) => powerline::draw(&mut mask, character, cell),
            Self::Underline(shape) => decorations::underline(&mut mask, shape, cell),
            Self::Missing(_) => decorations::missing(&mut mask, cell),
            Self::RoundedCorner { corner, thickness, .. } => {
                decorations::rounded_corner(&mut mask, corner, thickness)
            }
        }
        mask.into_sprite()
    }
}
