//! How the text of a run, which has one pen, is cut into cells.

use oriel_screen::{Fit, Row};

use crate::pen::Pen;
use crate::unicode::{self, Joining};

/// How a run's text fills cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    /// As [`unicode::cells`] cuts it.
    #[default]
    Plain,
    /// As [`unicode::joined_cells`] cuts it. No cell of it has become narrower as it grew.
    Joined(Joining),
    /// It is one cell of this width.
    Cluster(u8),
}

impl Kind {
    /// The cells of a run of this kind, each with its width.
    pub fn cells(self, text: &str) -> impl Iterator<Item = (&str, usize)> {
        let (plain, (joined, joining), cluster) = match self {
            Self::Plain => (text, ("", Joining::Marks), None),
            Self::Joined(joining) => ("", (text, joining), None),
            Self::Cluster(width) => ("", ("", Joining::Marks), Some((text, width.into()))),
        };
        unicode::cells(plain).chain(unicode::joined_cells(joined, joining)).chain(cluster)
    }

    /// The bytes and columns of as many of a run's cells as fit in `room` columns.
    pub fn fit(self, text: &str, room: usize) -> (usize, usize) {
        let bytes = text.as_bytes();
        // One byte more shows that no mark follows the last cell.
        if self == Self::Plain && bytes[..bytes.len().min(room.saturating_add(1))].is_ascii() {
            return (text.len().min(room), text.len().min(room));
        }
        let ends = self.cells(text).scan((0, 0), |(len, cols), (cell, width)| {
            (*len, *cols) = (*len + cell.len(), *cols + width);
            Some((*len, *cols))
        });
        ends.take_while(|&(_, cols)| cols <= room).last().unwrap_or_default()
    }

    /// The columns of a run of this kind.
    pub fn width(self, text: &str) -> usize {
        self.fit(text, usize::MAX).1
    }

    /// Appends a run of this kind to `row`.
    pub fn push(self, text: &str, pen: &Pen, row: &mut Row) {
        let (style, link) = (pen.style(), pen.link.as_ref());
        if self == Self::Plain && text.is_ascii() {
            return row.push(text, Fit::Narrow, style, link);
        }
        let (mut start, mut end, mut fit) = (0, 0, Fit::Narrow);
        for (cell, width) in self.cells(text) {
            let next = Fit::of_cell(cell, width == 2);
            if next != fit || !matches!(next, Fit::Narrow | Fit::Wide) {
                row.push(&text[start..end], fit, style, link);
                (start, fit) = (end, next);
            }
            end += cell.len();
        }
        row.push(&text[start..], fit, style, link);
    }
}
