//! Cuts a packed logical line into the rows of a screen.

use oriel_screen::{IMAGE_PLACEHOLDER, ImageStrip, Mark};

use super::tabs::parts_in;
use super::{Kind, Line, PackedLine};
use crate::image::Gallery;
use crate::pen::Pen;

/// The rows of `line` at a width of `cols`, each with the column of the line at which it starts.
/// Trailing blanks are cut, or added, so that no more than `min_width` columns depend on them.
/// With a `gallery`, an image of placeholders that ends the line is cut off instead of wrapped.
pub fn lay_out(
    line: PackedLine<'_>,
    cols: usize,
    min_width: usize,
    gallery: Option<&Gallery>,
) -> Vec<(usize, Box<Line>)> {
    let (mut bytes_left, image) = without_overhanging_image(line, cols, gallery);
    let mut runs = Vec::new();
    line.each_run(|text, kind, pen| {
        let kept = &text[..text.len().min(bytes_left)];
        bytes_left -= kept.len();
        if !kept.is_empty() {
            runs.push((kept, kind, pen.clone()));
        }
    });
    while let Some((text, Kind::Plain | Kind::Joined(_), pen)) = runs.last_mut()
        && pen.is_default()
    {
        *text = text.trim_end_matches(' ');
        if runs.pop_if(|(text, ..)| text.is_empty()).is_none() {
            break;
        }
    }
    let width: usize = runs.iter().map(|(text, kind, _)| kind.width(text)).sum();
    let padding = " ".repeat(min_width.saturating_sub(width));
    runs.push((&padding, Kind::Plain, Pen::DEFAULT));

    let mut rows = Vec::new();
    let (mut row, mut start, mut col) = (Box::<Line>::default(), 0, 0);
    for (mut text, kind, pen) in runs {
        while !text.is_empty() {
            let (len, width) = kind.fit(text, cols - col);
            if len == 0 {
                row.set_wrap(col);
                rows.push((start, std::mem::take(&mut row)));
                (start, col) = (start + col, 0);
            } else {
                row.append(col, &text[..len], width, kind, &pen);
                (text, col) = (&text[len..], col + width);
            }
        }
    }
    rows.push((start, row));

    let tabs: Vec<_> = line.tabs().collect();
    if !tabs.is_empty() {
        let mut offset = 0;
        for (_, row) in &mut rows {
            let end = offset + row.packed.text.len();
            row.packed.set_tabs(parts_in(&tabs, offset..end));
            offset = end;
        }
    }

    for mark in line.marks() {
        let (row, col) = row_at(&mut rows, mark.col);
        row.add_mark(Mark { col, ..mark });
    }
    for strip in line.strips().chain(image) {
        let (row, col) = row_at(&mut rows, strip.col);
        row.push_strip(ImageStrip { col, ..strip });
    }
    rows
}

/// How many bytes of the line stay text, and the strip that takes the place of the rest.
fn without_overhanging_image(
    line: PackedLine<'_>,
    cols: usize,
    gallery: Option<&Gallery>,
) -> (usize, Option<ImageStrip>) {
    if let Some(gallery) = gallery
        && line.text.contains(IMAGE_PLACEHOLDER)
        && let row = line.row(false)
        && let Some(strip) = gallery.overhanging_strip(&row, cols)
    {
        return (row.offset_of(strip.col), Some(strip));
    }
    (line.text.len(), None)
}

/// The row that holds a column of the line, and the column in that row.
fn row_at(rows: &mut [(usize, Box<Line>)], col: u32) -> (&mut Line, u32) {
    let index = rows.partition_point(|&(start, _)| start <= col as usize) - 1;
    let (start, row) = &mut rows[index];
    (row, col - *start as u32)
}
