//! The order in which the cells of a row with right-to-left text are drawn.
//!
//! A row runs from left to right, and so do its *fields*: what lies between borders and wide gaps.
//! The bidirectional algorithm orders each field by itself, so text never leaves its column of a
//! table or its pane of a full-screen program.

use unicode_bidi::{Level, ParagraphBidiInfo};

use crate::text::is_bidi_control;
use crate::unicode::{RIGHT_TO_LEFT_MARK, without_leading_mark};
use crate::{Cell, Row};

/// Where the columns of a row are drawn. The default leaves each in its place.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct VisualOrder {
    /// One for each column of the text, in logical order.
    places: Vec<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Place {
    col: u32,
    is_reversed: bool,
}

impl VisualOrder {
    /// The order of `row`. Embeddings, overrides and isolates have no effect, so that no output can
    /// make left-to-right text read as something that it is not.
    pub fn of(row: &Row) -> Self {
        let mut order = Self::default();
        if has_right_to_left(row.text()) {
            let cells: Vec<_> = row.cells().collect();
            let mut start = 0;
            for end in (0..cells.len()).filter(|&index| parts_fields(&cells, index)) {
                order.add_field(&cells[start..end]);
                order.add_field(&cells[end..=end]);
                start = end + 1;
            }
            order.add_field(&cells[start..]);
        }
        order
    }

    fn add_field(&mut self, cells: &[Cell<'_>]) {
        let levels = column_levels(cells);
        let start = self.places.len();
        let unplaced = |level: &Level| Place { col: 0, is_reversed: level.is_rtl() };
        self.places.extend(levels.iter().map(unplaced));
        for (visual, logical) in ParagraphBidiInfo::reorder_visual(&levels).into_iter().enumerate()
        {
            self.places[start + logical].col = (start + visual) as u32;
        }
    }

    /// Whether the row has no right-to-left text, and is drawn as it is.
    pub fn is_plain(&self) -> bool {
        self.places.is_empty()
    }

    /// The column in which the row's column `col` is drawn.
    pub fn visual(&self, col: u32) -> u32 {
        self.places.get(col as usize).map_or(col, |place| place.col)
    }

    /// The inverse of [`VisualOrder::visual`].
    pub fn logical(&self, visual: u32) -> u32 {
        self.places.iter().position(|place| place.col == visual).map_or(visual, |col| col as u32)
    }

    /// The edge between drawn columns at which a caret stands that has `col` columns before it.
    pub fn caret(&self, col: u32) -> u32 {
        match col.checked_sub(1) {
            Some(before) => self.visual(before) + u32::from(!self.is_reversed(before)),
            None => self.visual(0) + u32::from(self.is_reversed(0)),
        }
    }

    /// Whether the text runs from right to left in the row's column `col`.
    pub fn is_reversed(&self, col: u32) -> bool {
        self.places.get(col as usize).is_some_and(|place| place.is_reversed)
    }
}

/// Whether `text` has a character of the blocks that Unicode sets aside for right-to-left scripts. Marks
/// alone do not count, or they could swap the words of a Latin file name.
fn has_right_to_left(text: &str) -> bool {
    let is_in_blocks = |c: char| {
        matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefe}')
            || matches!(c, '\u{10800}'..='\u{10fff}' | '\u{1e800}'..='\u{1efff}')
    };
    !text.is_ascii() && text.chars().any(is_in_blocks)
}

/// Whether a cell is a border, or one of several blanks.
fn parts_fields(cells: &[Cell<'_>], index: usize) -> bool {
    let is_blank = |index: usize| cells.get(index).is_some_and(|cell| cell.text == " ");
    // Box drawing and blocks, Powerline's separators, and the bar of tables in ASCII.
    let is_border = |c: char| matches!(c, '─'..='▟' | '\u{e0b0}'..='\u{e0bf}' | '|');
    cells[index].text.starts_with(is_border)
        || is_blank(index) && (is_blank(index + 1) || is_blank(index.wrapping_sub(1)))
}

/// The embedding level of each column of a field.
fn column_levels(cells: &[Cell<'_>]) -> Vec<Level> {
    let mut text = String::new();
    let mut starts = Vec::new();
    for cell in cells {
        let start = text.len() + cell.text.len() - without_leading_mark(cell.text).len();
        starts.extend(std::iter::repeat_n(start, cell.width as usize));
        let neutral = |c| if is_bidi_control(c) { '\u{200b}' } else { c };
        text.extend(cell.text.chars().map(neutral));
    }
    if !has_right_to_left(&text) {
        return vec![Level::ltr(); starts.len()];
    }
    let direction = if text.starts_with(RIGHT_TO_LEFT_MARK) { Level::rtl() } else { Level::ltr() };
    let levels = ParagraphBidiInfo::new(&text, Some(direction)).reordered_levels(0..text.len());
    starts.into_iter().map(|start| levels[start]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Style;

    /// Capitals stand for Hebrew letters, so that this file reads the same in any editor.
    fn hebrew(text: &str) -> String {
        let letter = |c: char| char::from_u32(0x5d0 + c as u32 - 'A' as u32).unwrap();
        text.chars().map(|c| if c.is_ascii_uppercase() { letter(c) } else { c }).collect()
    }

    fn drawn(text: &str) -> String {
        let row = Row::of_text(text, Style::default());
        let order = VisualOrder::of(&row);
        let mut cells: Vec<_> = row.cells().collect();
        cells.sort_by_key(|cell| order.visual(cell.col));
        cells.iter().map(|cell| cell.text).collect()
    }

    #[test]
    fn fields_are_ordered_each_by_itself() {
        for (written, expected) in [
            ("ABC DE", "ED CBA"),
            ("say ABC 123 DE now", "say ED 123 CBA now"),
            ("AB (CD) EF.", "FE )DC( BA."),
            ("AB 😀 CD", "DC 😀 BA"),
            ("AB!\u{200f}", "!\u{200f}BA"),
            ("│ AB CD │ EF │ 12 │", "│ DC BA │ FE │ 12 │"),
            ("| AB | CD |", "| BA | DC |"),
            ("AB  CD   42", "BA  DC   42"),
            ("AB x\u{202e}yz", "BA x\u{202e}yz"),
        ] {
            assert_eq!(drawn(&hebrew(written)), hebrew(expected), "{written}");
        }
    }

    #[test]
    fn any_field_is_drawn_as_the_algorithm_orders_its_text() {
        let mut random = fastrand::Rng::with_seed(1);
        let words = ["AB", "C ", "ab ", "12", "(", ")", "-", "$", "日", "😀", "عرب", "٣٤ "];
        for _ in 0..2000 {
            let text: String = (0..8).map(|_| hebrew(random.choice(words).unwrap())).collect();
            let paragraph = ParagraphBidiInfo::new(&text, Some(Level::ltr()));
            let (levels, runs) = paragraph.visual_runs(0..text.len());
            let run_text = |run: std::ops::Range<usize>| match levels[run.start].is_rtl() {
                true => text[run].chars().rev().collect(),
                false => text[run].to_owned(),
            };
            assert_eq!(drawn(&text), runs.into_iter().map(run_text).collect::<String>());
            let order = VisualOrder::of(&Row::of_text(&text, Style::default()));
            assert!((0..40).all(|col| order.logical(order.visual(col)) == col), "{text}");
        }
    }

    #[test]
    fn a_caret_follows_what_was_typed_last() {
        let order = VisualOrder::of(&Row::of_text(&hebrew("AB c"), Style::default()));
        assert_eq!([0, 1, 2, 3, 4].map(|col| order.caret(col)), [2, 1, 0, 3, 4]);
    }

    #[test]
    fn no_right_to_left_letter_is_outside_the_blocks() {
        use unicode_bidi::BidiClass::{AL, AN, R};
        for c in '\0'..'\u{20000}' {
            let is_letter =
                matches!(unicode_bidi::bidi_class(c), R | AL | AN) && c != RIGHT_TO_LEFT_MARK;
            assert!(!is_letter || has_right_to_left(c.encode_utf8(&mut [0; 4])), "{c:?}");
        }
    }
}
