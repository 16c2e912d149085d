//! A screen or a field as plain text, with its caret and its selection.

use std::ops::Range;

use oriel_render::label_cols;
use oriel_screen::{Attrs, IMAGE_PLACEHOLDER, Position, Row, RowMap, Snapshot, Style, VisualOrder};

use super::words;
use crate::ui::Pane;
use crate::widget::field::Field;

/// What a caret steps over at once.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Character {
    /// In bytes.
    pub len: u8,
    pub col: u32,
    /// In cells.
    pub width: u32,
    /// The leftmost column in which it is drawn.
    pub drawn_col: u32,
    /// It is read from right to left.
    pub is_reversed: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TextRow {
    /// Stays the same while the row scrolls or is edited.
    pub id: usize,
    pub start: Position,
    pub text: String,
    pub characters: Vec<Character>,
    /// Its line goes on in the next row.
    pub wraps: bool,
}

/// The gap before a character.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    pub row_id: usize,
    pub index: usize,
}

/// With nothing selected, both ends are the same.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Selected {
    pub anchor: Place,
    pub caret: Place,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    /// At least one.
    pub rows: Vec<TextRow>,
    pub selected: Option<Selected>,
    /// The line that the terminal's cursor is in, if the text is that of a whole screen.
    pub cursor_line: Option<u64>,
}

impl TextRow {
    /// Without what the program has concealed, and without the blanks that end a line. Blanks stay up
    /// to the column `keep`.
    pub fn of(row: &Row, keep: u32) -> Self {
        let mut made = Self { wraps: row.wrapped, ..Self::default() };
        for cell in row.cells() {
            let is_unseen = cell.span.style.attrs.contains(Attrs::HIDDEN)
                || cell.text.starts_with(IMAGE_PLACEHOLDER);
            made.push(if is_unseen { " " } else { cell.text }, cell.width);
        }
        while !made.wraps
            && made.text.ends_with(' ')
            && made.characters.pop_if(|last| last.len == 1).is_some()
        {
            made.text.pop();
        }
        while made.width() < keep {
            made.push(" ", 1);
        }
        made
    }

    fn push(&mut self, cluster: &str, width: u32) {
        let cluster = &cluster[..cluster.floor_char_boundary(u8::MAX.into())];
        let len = cluster.len() as u8;
        let col = self.width();
        self.characters.push(Character { len, col, width, drawn_col: col, is_reversed: false });
        self.text.push_str(cluster);
    }

    fn drawn_in(mut self, order: &VisualOrder) -> Self {
        for character in &mut self.characters {
            let last_col = character.col + character.width - 1;
            character.drawn_col = order.visual(character.col).min(order.visual(last_col));
            character.is_reversed = order.is_reversed(character.col);
        }
        self
    }

    fn push_words(&mut self, words: &str) {
        for cell in Row::of_text(words, Style::default()).cells() {
            self.push(cell.text, cell.width);
        }
    }

    pub fn width(&self) -> u32 {
        self.characters.last().map_or(0, |last| last.col + last.width)
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    /// The gap before the character that lies in this column.
    fn place(&self, col: u32) -> Place {
        let index = self.characters.partition_point(|before| before.col + before.width <= col);
        Place { row_id: self.id, index }
    }
}

impl Text {
    /// The pane's rows, down to the last that has text or the cursor. Their ids count from 0.
    pub fn of_pane(pane: &Pane) -> Self {
        let screen = &pane.screen;
        let cursor_row = usize::from(screen.cursor.row).min(screen.rows.len() - 1);
        let cursor_col = u32::from(screen.cursor.col);
        let mut rows = Vec::new();
        for (id, (start, row)) in screen.row_positions().zip(&screen.rows).enumerate() {
            let keep = if id == cursor_row { cursor_col } else { 0 };
            rows.push(
                TextRow { id, start, ..TextRow::of(row, keep) }
                    .drawn_in(&screen.visual_order(id as u16)),
            );
        }
        name_images(&mut rows, screen);
        let last = rows.iter().rposition(|row| !row.is_blank()).unwrap_or(0).max(cursor_row);
        rows.truncate(last + 1);

        let place = |row: u16, col: u32| match rows.get(usize::from(row)) {
            Some(row) => row.place(col),
            None => rows[last].place(u32::MAX),
        };
        let cursor = rows[cursor_row].place(cursor_col);
        let cells = selected_cells(pane);
        let selected = match (cells.first(), cells.last()) {
            (Some((top, top_cols)), Some((bottom, bottom_cols))) => {
                let start = place(*top, top_cols.start);
                let end = place(*bottom, bottom_cols.end);
                let grows_backwards = pane.copy.is_some() && cursor == start;
                if grows_backwards {
                    Selected { anchor: end, caret: start }
                } else {
                    Selected { anchor: start, caret: end }
                }
            }
            _ => Selected { anchor: cursor, caret: cursor },
        };
        Self { cursor_line: Some(rows[cursor_row].start.line), rows, selected: Some(selected) }
    }

    pub fn of_field(field: &Field) -> Self {
        let mut row = TextRow::default();
        row.push_words(field.text());
        let caret = row.place(label_cols(field.before_caret()));
        Self {
            rows: vec![row],
            selected: Some(Selected { anchor: caret, caret }),
            cursor_line: None,
        }
    }
}

/// An image is named in its last row, which is the last to scroll away.
fn name_images(rows: &mut [TextRow], screen: &Snapshot) {
    for (name, cells) in words::images(screen) {
        if let Some(row) = rows.get_mut(usize::from(cells.row + cells.rows - 1)) {
            row.push_words(&format!("[{name}]"));
        }
    }
}

fn selected_cells(pane: &Pane) -> Vec<(u16, Range<u32>)> {
    match (&pane.copy, &pane.selection) {
        (Some(copy), _) if !copy.selected.is_empty() => copy.selected.clone(),
        (_, Some(selection)) => selection.cells(&RowMap::new(&pane.screen)).collect(),
        _ => Vec::new(),
    }
}
