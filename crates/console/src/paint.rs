//! Draws snapshots in another terminal, sending only the rows that changed.

use std::fmt::Write;
use std::sync::Arc;

use oriel_render::{Rect, crop_images, hide_images};
use oriel_screen::text::printable;
use oriel_screen::unicode::{self, Class, Joining};
use oriel_screen::{Attrs, Color, ColorOverrides, Fit, Link, Row, Size, Snapshot, Style};

use crate::images::ImagePainter;

/// Our own words, drawn in inverse over the screen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Label {
    /// At the right of the top row.
    Corner(String),
    /// Across the bottom row, which the screen does not use.
    Bar(String),
}

/// What the outer terminal shows.
#[derive(Default)]
pub struct Painter {
    size: Option<Size>,
    rows: Vec<Option<Arc<Row>>>,
    colors: Arc<ColorOverrides>,
    pub images: ImagePainter,
    /// The screen's row that is at the top, when not all of them fit.
    pub first_row: u16,
    /// Whether the person chose that row. Until then it follows the cursor.
    pub panned: bool,
}

impl Painter {
    /// Makes the next painting draw everything.
    pub fn invalidate(&mut self) {
        self.size = None;
        self.images.invalidate();
    }

    /// Writes what makes a terminal of `size` show `screen`, cut to fit with the cursor in view.
    pub fn paint(
        &mut self,
        screen: &Snapshot,
        size: Size,
        label: Option<&Label>,
        out: &mut String,
    ) {
        if self.size.replace(size) != Some(size) || self.colors != screen.colors {
            self.rows = vec![None; size.rows.into()];
            self.colors = screen.colors.clone();
        }
        let usable_rows = size.rows - u16::from(matches!(label, Some(Label::Bar(_))));
        let cursor = screen.cursor;
        if !self.panned {
            self.first_row =
                self.first_row.min(cursor.row).max((cursor.row + 1).saturating_sub(usable_rows));
        }
        self.first_row = self.first_row.min(screen.size.rows.saturating_sub(usable_rows));

        out.push_str("\x1b[?25l");
        let row = |index| screen.rows.get(usize::from(self.first_row + index)).cloned();
        let mut rows: Vec<_> = (0..size.rows).map(|index| row(index).unwrap_or_default()).collect();
        let in_view = Rect::new(0, self.first_row.into(), size.cols.into(), usable_rows.into());
        let mut images = crop_images(&screen.images, in_view);
        match label {
            Some(Label::Bar(text)) => {
                rows[usize::from(usable_rows)] = Arc::new(bar(text, size.cols))
            }
            Some(Label::Corner(text)) => {
                rows[0] = Arc::new(with_corner_label(&rows[0], text, size.cols));
                let right = i32::from(size.cols);
                let left = right - label_row(text).width() as i32;
                hide_images(&mut images, Rect::between(left, 0, right, 1));
            }
            None => {}
        }
        let stale = self.images.prepare(&images, &mut rows, size, out);
        let mut rewritten = Vec::new();
        for ((index, shown), row) in (0..).zip(&mut self.rows).zip(rows) {
            let has_row = |cells: &Rect| (cells.y..cells.bottom()).contains(&i32::from(index));
            if shown.as_ref() != Some(&row) || stale.iter().any(has_row) {
                _ = write!(out, "\x1b[{}H", index + 1);
                paint_row(&row, size.cols.into(), &self.colors, out);
                *shown = Some(row);
                rewritten.push(index);
            }
        }
        self.images.finish(&rewritten, out);
        if cursor.col < size.cols
            && (self.first_row..self.first_row + usable_rows).contains(&cursor.row)
        {
            _ = write!(out, "\x1b[{};{}H", cursor.row - self.first_row + 1, cursor.col + 1);
            if cursor.visible {
                out.push_str("\x1b[?25h");
            }
        }
    }
}

fn paint_row(row: &Row, cols: u32, colors: &ColorOverrides, out: &mut String) {
    let mut pen = None;
    let mut link = None;
    let mut end = 0;
    // Set once the outer terminal's columns may be others than ours.
    let mut has_drifted = false;
    let mut set_pen = |style: Style, out: &mut String| {
        if pen.replace(style) != Some(style) {
            recolored(style, colors).write_sgr(out);
        }
    };
    for cell in row.cells().take_while(|cell| cell.col + cell.width <= cols) {
        set_pen(cell.span.style, out);
        let target = cell.span.link.as_deref();
        if std::mem::replace(&mut link, target) != target {
            write_link(target, out);
        }
        end = cell.col + cell.width;
        let may_join = cell.text.contains(|c| unicode::class(c) == Class::Special);
        if has_drifted {
            _ = write!(out, "\x1b[{}X{}", cell.width, cell.text);
        } else if cell.span.fit == Fit::Narrow && !may_join {
            out.push_str(cell.text);
        } else if width_of_letters(cell.text) > cell.width {
            // Many terminals give each letter a column, and the next cell would cover the last ones.
            has_drifted = true;
            _ = write!(out, "\x1b[K{}", cell.text);
        } else {
            // Terminals disagree on these widths. Clear the cell, and say where the next one is.
            _ = write!(out, "\x1b[{}X{}\x1b[{}G", cell.width, cell.text, end + 1);
        }
    }
    if link.is_some() {
        write_link(None, out);
    }
    if end < cols {
        set_pen(Style::default(), out);
        out.push_str("\x1b[K");
    }
}

fn width_of_letters(syllable: &str) -> u32 {
    unicode::joined_cells(syllable, Joining::Emoji).map(|(_, width)| width as u32).sum()
}

fn write_link(link: Option<&Link>, out: &mut String) {
    _ = write!(out, "\x1b]8;;{}\x1b\\", printable(link.map_or("", |link| &link.uri)));
}

/// Applies the program's own palette here, so that the outer terminal's is never changed.
fn recolored(style: Style, colors: &ColorOverrides) -> Style {
    let resolve = |color, default| match color {
        Color::Default => default,
        Color::Indexed(index) => colors.indexed.get(&index).copied(),
        Color::Rgb(_) => None,
    };
    Style {
        fg: resolve(style.fg, colors.foreground).map_or(style.fg, Color::Rgb),
        bg: resolve(style.bg, colors.background).map_or(style.bg, Color::Rgb),
        ..style
    }
}

fn label_style() -> Style {
    Style { attrs: Attrs::INVERSE, ..Style::default() }
}

/// `text` with a space on each side, in the labels' style.
fn label_row(text: &str) -> Row {
    Row::of_text(&format!(" {} ", printable(text)), label_style())
}

/// A row that holds only `text`, and is `cols` wide.
fn bar(text: &str, cols: u16) -> Row {
    let mut bar = label_row(text);
    let spare = u32::from(cols).saturating_sub(bar.width());
    bar.push(&" ".repeat(spare as usize), Fit::Narrow, label_style(), None);
    bar
}

/// `row` with `text` over its right end.
fn with_corner_label(row: &Row, text: &str, cols: u16) -> Row {
    let label = label_row(text);
    let spare = u32::from(cols).saturating_sub(label.width());
    let mut left = Row::default();
    for cell in row.cells().take_while(|cell| cell.col + cell.width <= spare) {
        left.push(cell.text, cell.span.fit, cell.span.style, cell.span.link.as_ref());
    }
    left.push(&" ".repeat((spare - left.width()) as usize), Fit::Narrow, Style::default(), None);
    left.append(&label);
    left
}

#[cfg(test)]
mod tests {
    use oriel_screen::{Bitmap, Image, PixelSize, Placement};
    use oriel_vt::{Options, Terminal};

    use super::*;
    use crate::full_screen::ENTER;

    fn painted(inner: &mut Terminal, size: Size, label: Option<&Label>) -> Snapshot {
        let mut out = String::from(ENTER);
        Painter::default().paint(&inner.snapshot(), size, label, &mut out);
        let mut outer = Terminal::new(size, Options::default());
        outer.feed(&out);
        outer.snapshot()
    }

    #[test]
    fn the_outer_terminal_always_has_the_hash_of_the_inner() {
        let pieces = [
            "word ",
            "\r\n",
            "漢字",
            "e\u{301}",
            "👩‍💻",
            "क्षि",
            "स्त्री",
            "\x1b[1;31m",
            "\x1b[44;4:3m",
            "\x1b[m",
            "\x1b[K",
            "\x1b[2;9H",
            "\x1b[L",
            "\x1b[?25l",
            "\x1b[?25h",
            "\x1b]8;;file:///a\x07",
            "\x1b]8;;\x07",
            "\x1b[?1049h",
            "\x1b[?1049l",
            "\x1b[2P",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        let size = Size { cols: 13, rows: 5 };
        let [mut inner, mut outer] = [(); 2].map(|()| Terminal::new(size, Options::default()));
        outer.feed(ENTER);
        let mut painter = Painter::default();
        for _ in 0..3000 {
            inner.feed(random.choice(pieces).unwrap());
            let mut out = String::new();
            painter.paint(&inner.snapshot(), size, None, &mut out);
            outer.feed(&out);
            let inner = inner.snapshot();
            let outer = outer.snapshot();
            assert_eq!(outer.text(), inner.text(), "{out:?}");
            assert_eq!(outer.hash(), inner.hash(), "{out:?}");
        }
    }

    #[test]
    fn a_terminal_that_adds_up_letters_shows_every_one() {
        let words = "हिन्दी বাংলা 漢 स्त्री.";
        let size = Size { cols: 30, rows: 1 };
        let mut inner = Terminal::new(size, Options::default());
        inner.feed(words);
        let mut out = format!("{ENTER}\x1b[?2027l");
        Painter::default().paint(&inner.snapshot(), size, None, &mut out);
        let mut outer = Terminal::new(size, Options::default());
        outer.feed(&out);
        assert_eq!(outer.snapshot().text().trim_end(), words);
    }

    #[test]
    fn a_larger_screen_is_cut_with_its_cursor_in_view() {
        let mut inner = Terminal::new(Size { cols: 20, rows: 5 }, Options::default());
        inner.feed("1\r\n2\r\n3 is long漢\r\n4");
        let outer = painted(&mut inner, Size { cols: 10, rows: 2 }, None);
        assert_eq!(outer.text(), "3 is long\n4\n");
        assert_eq!((outer.cursor.row, outer.cursor.col), (1, 1));
    }

    #[test]
    fn an_image_becomes_a_box_that_hides_no_text() {
        let size = Size { cols: 20, rows: 4 };
        let mut inner = Terminal::new(size, Options::default());
        inner.feed("\r\nabcd\u{10eeee}\u{305}");
        let screen = inner.snapshot();
        let pixels = PixelSize { width: 140, height: 30 };
        let image = Arc::new(Image::still(1, Bitmap::new(pixels, vec![9; 140 * 30 * 4]).unwrap()));
        let text = |cell_width| {
            let cell = PixelSize { width: cell_width, height: 10 };
            let images = vec![Placement::whole(image.clone(), 0, 2, cell)];
            let mut out = String::from(ENTER);
            let screen = Snapshot { images, ..screen.clone() };
            Painter::default().paint(&screen, size, None, &mut out);
            let mut outer = Terminal::new(size, Options::default());
            outer.feed(&out);
            outer.snapshot().text()
        };
        assert_eq!(text(9), "  ┌image 140x30──┐\nabcd             │\n  └──────────────┘\n\n");
        assert_eq!(text(14), "  ┌image───┐\nabcd       │\n  └────────┘\n\n");
    }

    #[test]
    fn a_label_is_only_text() {
        let size = Size { cols: 16, rows: 2 };
        let mut inner = Terminal::new(size, Options::default());
        inner.feed("0123456789abcdef");
        let label = Label::Corner("\x1b[2J".into());
        assert_eq!(painted(&mut inner, size, Some(&label)).text(), "0123456789  [2J\n\n");
    }
}
