//! Lays out one row: backgrounds, underlines, glyphs, then what is drawn over them.

use std::ops::Range;

use oriel_screen::{Attrs, CursorShape, Fit, Rgb, Row, Style, Underline, VisualOrder};

use super::chrome::border_rects;
use super::colors::{PaneColors, ResolvedStyle};
use super::glyph_writer::GlyphWriter;
use super::reorder::{visual_row, visual_view};
use super::syllables::long_syllables;
use super::{CursorStyle, Drawing, Highlight, Quad};
use crate::color::has_contrast;
use crate::figures::Figure;

use crate::glyphs::Glyphs;
use crate::{Rect, Rgba};

/// The cursor, in the row that has it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct RowCursor {
    pub col: u32,
    pub style: CursorStyle,
    /// Its cell is read from right to left, so a bar stands at the right.
    pub is_reversed: bool,
}

/// How a viewer shows a row, beyond what the row itself says.
#[derive(Default, PartialEq, Eq, Hash)]
pub(super) struct RowView {
    pub highlights: Vec<Highlight>,
    pub cursor: Option<RowCursor>,
    /// Blinking text is in its off phase.
    pub blinked_off: bool,
    /// The program has ordered and joined any right-to-left text itself.
    pub explicit_bidi: bool,
}

impl RowView {
    fn ranges(&self) -> impl Iterator<Item = Range<u32>> {
        let highlights = self.highlights.iter().map(|highlight| highlight.cols.clone());
        highlights.chain(self.cursor.map(|cursor| cursor.col..cursor.col + 1))
    }

    /// The first column after `col` at which a highlight or the cursor starts or ends.
    pub fn next_edge(&self, col: u32) -> Option<u32> {
        self.ranges().flat_map(|cols| [cols.start, cols.end]).filter(|&edge| edge > col).min()
    }
}

/// Neighbouring cells that look alike.
struct Run<'a> {
    text: &'a str,
    /// The rest of the row's text.
    after: &'a str,
    fit: Fit,
    cols: Range<u32>,
    style: &'a Style,
}

/// The quads of the row being built, in three planes. Its buffers serve one row after another.
#[derive(Default)]
pub(super) struct RowBuilder {
    below: Vec<Quad>,
    text: Vec<Quad>,
    above: Vec<Quad>,
}

impl RowBuilder {
    pub fn build(
        &mut self,
        glyphs: &mut Glyphs,
        row: &Row,
        colors: &PaneColors,
        view: &RowView,
    ) -> Drawing {
        if !view.explicit_bidi
            && let order = VisualOrder::of(row)
            && !order.is_plain()
        {
            let row = visual_row(row, &order, view);
            return self.left_to_right(glyphs, &row, colors, &visual_view(view, &order));
        }
        self.left_to_right(glyphs, row, colors, view)
    }

    fn left_to_right(
        &mut self,
        glyphs: &mut Glyphs,
        row: &Row,
        colors: &PaneColors,
        view: &RowView,
    ) -> Drawing {
        self.below.clear();
        let mut col = 0;
        let mut offset = 0;
        let mut span_end = 0;
        let mut syllables = long_syllables(row, view).into_iter().peekable();
        for (text, span) in row.spans() {
            span_end += text.len();
            while offset < span_end {
                let syllable = syllables.next_if(|syllable| syllable.col == col);
                let style = syllable.as_ref().map_or(&span.style, |syllable| &syllable.style);
                let (fit, len, cols) = match &syllable {
                    Some(syllable) => (Fit::WideCluster, syllable.len, syllable.cols),
                    None => {
                        let next_syllable = syllables.peek().map(|syllable| syllable.col);
                        let edge = view.next_edge(col).into_iter().chain(next_syllable).min();
                        let room = edge.map(|edge| edge - col);
                        let (len, cols) = measure(&row.text()[offset..span_end], span.fit, room);
                        (span.fit, len, cols)
                    }
                };
                let (text, after) = row.text()[offset..].split_at(len);
                let run = Run { text, after, fit, cols: col..col + cols, style };
                self.run(glyphs, &run, colors, view);
                offset += len;
                col += cols;
            }
        }
        // Highlights and the cursor may lie past the end of the text.
        while let Some(edge) = view.next_edge(col) {
            let run = Run {
                text: "",
                after: "",
                fit: Fit::Narrow,
                cols: col..edge,
                style: &Style::default(),
            };
            self.run(glyphs, &run, colors, view);
            col = edge;
        }
        self.below.append(&mut self.text);
        self.below.append(&mut self.above);
        Drawing::new(&self.below)
    }

    fn run(&mut self, glyphs: &mut Glyphs, run: &Run<'_>, colors: &PaneColors, view: &RowView) {
        let cell = glyphs.metrics();
        let rect = Rect::new(
            (run.cols.start * cell.width) as i32,
            0,
            run.cols.len() as u32 * cell.width,
            cell.height,
        );
        let mut style = colors.resolve_style(run.style);
        // Text in the colour of its background is meant not to be read.
        let is_concealed = style.foreground == style.background.unwrap_or(colors.background());
        for highlight in &view.highlights {
            if highlight.cols.start.max(run.cols.start) < highlight.cols.end.min(run.cols.end) {
                style.highlight(highlight);
            }
        }
        if let Some(cursor) = view.cursor
            && run.cols.contains(&cursor.col)
        {
            self.cursor(cursor, rect, cell.stroke, &mut style, colors);
        }
        if let Some(background) = style.background {
            push_background(&mut self.below, Quad::solid(rect, colors.dimmed(background)));
        }
        let blinked_off = view.blinked_off && style.attrs.contains(Attrs::BLINK);
        if blinked_off || style.attrs.contains(Attrs::HIDDEN) {
            return;
        }
        let legible = if is_concealed { style.foreground } else { colors.legible(&style) };
        let color = Rgba::from(colors.dimmed(legible));
        let line = |y: u32| Rect { y: y as i32, height: cell.stroke, ..rect };
        let underline_color = style.underline_color.map_or(color, |own| colors.dimmed(own).into());
        match style.underline {
            Underline::None => {}
            Underline::Single => self.text.push(Quad::solid(line(cell.underline), underline_color)),
            shape => {
                if let Some(piece) = glyphs.figure(Figure::Underline(shape)) {
                    let cells = (rect.x..rect.right()).step_by(cell.width as usize);
                    self.text.extend(cells.map(|x| Quad::glyph(piece, x, 0, underline_color)));
                }
            }
        }
        for (attr, y) in [(Attrs::STRIKE, cell.strike), (Attrs::OVERLINE, 0)] {
            if style.attrs.contains(attr) {
                self.above.push(Quad::solid(line(y), color));
            }
        }
        let mut writer = GlyphWriter {
            glyphs,
            quads: &mut self.text,
            x: rect.x,
            style: style.font(),
            color,
            fill: colors.dimmed(style.foreground).into(),
            dim: colors.dim,
        };
        if matches!(run.fit, Fit::NarrowCluster | Fit::WideCluster) {
            writer.cluster(run.text, run.cols.len() as u32, run.after);
        } else {
            writer.write(run.text, run.fit.cell_width(), run.after);
        }
    }

    fn cursor(
        &mut self,
        RowCursor { style: cursor, is_reversed, .. }: RowCursor,
        cell: Rect,
        stroke: u32,
        style: &mut ResolvedStyle,
        colors: &PaneColors,
    ) {
        let behind = style.background.unwrap_or(colors.background());
        // The cursor must show on any background that a program paints.
        let color = match cursor.color {
            Some(color) if has_contrast(color, behind) => color,
            _ if has_contrast(style.foreground, behind) => style.foreground,
            _ if behind.is_dark() => Rgb::hex(0xffffff),
            _ => Rgb::hex(0),
        };
        let thick = 2 * stroke;
        let mut draw = |rect: Rect| self.above.push(Quad::solid(rect, colors.dimmed(color)));
        match cursor.shape {
            _ if cursor.hollow => {
                for side in border_rects(cell, stroke, 0) {
                    draw(side);
                }
            }
            CursorShape::Bar if is_reversed => {
                draw(Rect { x: cell.right() - thick as i32, width: thick, ..cell })
            }
            CursorShape::Bar => draw(Rect { width: thick, ..cell }),
            CursorShape::Underline => {
                draw(Rect { y: cell.bottom() - thick as i32, height: thick, ..cell })
            }
            CursorShape::Block => {
                style.foreground = behind;
                style.background = Some(color);
            }
        }
    }
}

/// The bytes and columns of the longest start of `text` that fits in `room`; at least one cell.
fn measure(text: &str, fit: Fit, room: Option<u32>) -> (usize, u32) {
    let width = fit.cell_width();
    if matches!(fit, Fit::NarrowCluster | Fit::WideCluster) {
        return (text.len(), width);
    }
    let cut = room
        .map(|room| (room / width).max(1))
        .and_then(|cells| text.char_indices().nth(cells as usize));
    let head = cut.map_or(text, |(offset, _)| &text[..offset]);
    (head.len(), head.chars().count() as u32 * width)
}

/// Adds a background, as part of the last one if it continues that.
fn push_background(backgrounds: &mut Vec<Quad>, quad: Quad) {
    match backgrounds.last_mut() {
        Some(last) if last.color == quad.color && last.rect.right() == quad.rect.x => {
            last.rect.width += quad.rect.width;
        }
        _ => backgrounds.push(quad),
    }
}
