//! Sizes of screens and places in their text.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A screen's size in cells, written `COLSxROWS`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Size {
    /// The width.
    pub cols: u16,
    /// The height.
    pub rows: u16,
}

impl Size {
    /// The smallest screen: a wide character needs two columns.
    pub const MIN: Self = Self { cols: 2, rows: 1 };
    /// The largest screen.
    pub const MAX: Self = Self { cols: 2000, rows: 1000 };

    /// The size, or a message that states the limits.
    pub fn checked(cols: u64, rows: u64) -> Result<Self, String> {
        let size = Self::clamped(cols, rows);
        if (u64::from(size.cols), u64::from(size.rows)) == (cols, rows) {
            Ok(size)
        } else {
            Err(format!("the size {cols}x{rows} is outside {} to {}", Self::MIN, Self::MAX))
        }
    }

    /// The nearest size within the limits.
    pub fn clamped(cols: u64, rows: u64) -> Self {
        Self {
            cols: cols.clamp(Self::MIN.cols.into(), Self::MAX.cols.into()) as u16,
            rows: rows.clamp(Self::MIN.rows.into(), Self::MAX.rows.into()) as u16,
        }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.cols, self.rows)
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (cols, rows) = text
            .split_once(['x', 'X', '×'])
            .and_then(|(cols, rows)| Some((cols.trim().parse().ok()?, rows.trim().parse().ok()?)))
            .ok_or_else(|| format!("{text:?} is not a size; write it as COLSxROWS, like 120x40"))?;
        Self::checked(cols, rows)
    }
}

/// A cell of a logical line. Neither scrolling nor rewrapping changes it.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Position {
    /// The logical line's number, counted from the start of the session.
    pub line: u64,
    /// Cells from the start of that line.
    pub col: u32,
}

impl Position {
    /// The first cell of `line`.
    pub fn start_of(line: u64) -> Self {
        Self { line, col: 0 }
    }
}
