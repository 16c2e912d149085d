//! The text that stands for an image.

use std::collections::BTreeMap;
use std::sync::Arc;

use oriel_render::Rect;
use oriel_screen::{Attrs, Fit, IMAGE_PLACEHOLDER, Placement, Row, Style};

/// Placeholders name images that the outer terminal does not have, so they become spaces.
pub fn blank_placeholders(rows: &mut [Arc<Row>]) {
    for row in rows.iter_mut().filter(|row| row.text().contains(IMAGE_PLACEHOLDER)) {
        let mut blanked = Row::default();
        for cell in row.cells() {
            if cell.text.starts_with(IMAGE_PLACEHOLDER) {
                blanked.push(&"  "[..cell.width as usize], Fit::Narrow, cell.span.style, None);
            } else {
                blanked.push(cell.text, cell.span.fit, cell.span.style, cell.span.link.as_ref());
            }
        }
        *row = Arc::new(blanked);
    }
}

/// Draws a box around each image, with its size on top. Only blank cells of the image are used.
pub fn draw(images: &[Placement], rows: &mut [Arc<Row>]) {
    let mut wholes = BTreeMap::<u32, Rect>::new();
    for piece in images {
        let whole = wholes.entry(piece.id).or_default();
        *whole = whole.union(piece.cells.into());
    }
    for (y, row) in (0..).zip(rows) {
        let mut characters = BTreeMap::new();
        for piece in images {
            let cells = Rect::from(piece.cells);
            if (cells.y..cells.bottom()).contains(&y) {
                let whole = wholes[&piece.id];
                let line = line_of_box(whole, y, &format!("image {}", piece.image.sent_size()));
                let all = (whole.x as u32..).zip(line);
                characters
                    .extend(all.skip((cells.x - whole.x) as usize).take(cells.width as usize));
            }
        }
        if !characters.is_empty() {
            *row = Arc::new(filled(row, &characters));
        }
    }
}

/// Row `y` of the box around `whole`.
fn line_of_box(whole: Rect, y: i32, label: &str) -> Vec<char> {
    let (ends, label, fill) = match (y == whole.y, y + 1 == whole.bottom()) {
        (true, true) => (['[', ']'], label, ' '),
        (true, false) => (['┌', '┐'], label, '─'),
        (false, true) => (['└', '┘'], "", '─'),
        (false, false) => (['│', '│'], "", ' '),
    };
    let [left, right] = ends;
    let Some(inside) = (whole.width as usize).checked_sub(2) else { return vec!['□'] };
    // A size that is cut short would be a wrong one.
    let label = if label.len() > inside { label.trim_end_matches(|c| c != ' ') } else { label };
    let middle = label.trim_end().chars().chain(std::iter::repeat(fill)).take(inside);
    [left].into_iter().chain(middle).chain([right]).collect()
}

/// `row` with these characters, by column, wherever it has a blank.
fn filled(row: &Row, characters: &BTreeMap<u32, char>) -> Row {
    let end = characters.last_key_value().map_or(0, |(col, _)| col + 1);
    let mut padded = row.clone();
    let blanks = " ".repeat(end.saturating_sub(row.width()) as usize);
    padded.push(&blanks, Fit::Narrow, Style::default(), None);
    let mut filled = Row::default();
    for cell in padded.cells() {
        match characters.get(&cell.col).filter(|_| cell.text == " ") {
            Some(character) => {
                let style = Style { attrs: Attrs::DIM, bg: cell.span.style.bg, ..Style::default() };
                filled.push(character.encode_utf8(&mut [0; 4]), Fit::Narrow, style, None);
            }
            None => filled.push(cell.text, cell.span.fit, cell.span.style, cell.span.link.as_ref()),
        }
    }
    filled
}
