//! Unicode placeholders: cells of text that each stand for one cell of an image.
//!
//! The foreground colour gives the image's id and the underline colour the placement's. Up to three
//! marks give the row, the column and the id's highest byte. Those left out follow from the cell before.

use oriel_screen::{Color, IMAGE_PLACEHOLDER, Rgb, Row, placeholder_number};

fn id_in(color: Color) -> u32 {
    match color {
        Color::Default => 0,
        Color::Indexed(index) => index.into(),
        Color::Rgb(Rgb(red, green, blue)) => u32::from_be_bytes([0, red, green, blue]),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placeholder {
    /// Its column on the screen.
    pub screen_col: u32,
    /// The program's ids.
    pub image: u32,
    pub placement: u32,
    /// The cell of the placement that it shows.
    pub row: u32,
    pub col: u32,
}

/// The placeholders in a row, from left to right.
pub fn placeholders(line: &Row) -> Vec<Placeholder> {
    const LOW_BYTES: u32 = 0xff_ffff;
    let mut found: Vec<Placeholder> = Vec::new();
    if !line.text().contains(IMAGE_PLACEHOLDER) {
        return found;
    }
    for cell in line.cells() {
        let Some(marks) = cell.text.strip_prefix(IMAGE_PLACEHOLDER) else { continue };
        let mut numbers = marks.chars().map(placeholder_number);
        let [row, col, high_byte] = [(); 3].map(|()| numbers.next().flatten());
        let low_bytes = id_in(cell.span.style.fg);
        let placement = id_in(cell.span.style.underline_color);
        let left = found.last().filter(|left| {
            left.screen_col + 1 == cell.col
                && (left.image & LOW_BYTES, left.placement) == (low_bytes, placement)
                && row.is_none_or(|row| row == left.row)
                && col.is_none_or(|col| col == left.col + 1)
        });
        let high_byte = high_byte.or(left.map(|left| left.image >> 24)).unwrap_or(0);
        found.push(Placeholder {
            screen_col: cell.col,
            image: high_byte << 24 | low_bytes,
            placement,
            row: row.or(left.map(|left| left.row)).unwrap_or(0),
            col: col.or(left.map(|left| left.col + 1)).unwrap_or(0),
        });
    }
    found
}
