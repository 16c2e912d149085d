//! Lays out one row: backgrounds, underlines, glyphs, then what is drawn over them.

use std::ops::Range;

use oriel_screen::{Attrs, CursorShape, Fit, Rgb, Row, Style, Underline};

use super::chrome::frame;
use super::inks::{Inks, Look};
use super::{CursorLook, Drawing, Highlight, Quad};
use crate::color::stands_out;
use crate::drawn::Figure;
use crate::fonts::{Cluster, FontStyle, is_icon};
use crate::glyphs::Glyphs;
use crate::{Rect, Rgba};

/// What a viewer adds to a row.
#[derive(Default, PartialEq, Eq, Hash)]
pub(super) struct Adornments {
    pub highlights: Vec<Highlight>,
    /// The cursor's column and look.
    pub cursor: Option<(u32, CursorLook)>,
    /// Blinking text is in its off phase.
    pub blinked_off: bool,
}

impl Adornments {
    fn ranges(&self) -> impl Iterator<Item = Range<u32>> {
        let highlights = self.highlights.iter().map(|highlight| highlight.cols.clone());
        highlights.chain(self.cursor.map(|(col, _)| col..col + 1))
    }

    /// The first column after `col` at which the look may change.
    fn next_edge(&self, col: u32) -> Option<u32> {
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
        inks: &Inks,
        adornments: &Adornments,
    ) -> Drawing {
        self.below.clear();
        let (mut col, mut rest) = (0, row.text());
        for (mut text, span) in row.spans() {
            while !text.is_empty() {
                let room = adornments.next_edge(col).map(|edge| edge - col);
                let (len, cols) = measure(text, span.fit, room);
                let (head, tail) = text.split_at(len);
                (text, rest) = (tail, &rest[len..]);
                let run = Run {
                    text: head,
                    after: rest,
                    fit: span.fit,
                    cols: col..col + cols,
                    style: &span.style,
                };
                self.run(glyphs, &run, inks, adornments);
                col += cols;
            }
        }
        while let Some(edge) = adornments.next_edge(col) {
            let run = Run {
                text: "",
                after: "",
                fit: Fit::Narrow,
                cols: col..edge,
                style: &Style::default(),
            };
            self.run(glyphs, &run, inks, adornments);
            col = edge;
        }
        self.below.append(&mut self.text);
        self.below.append(&mut self.above);
        Drawing::new(&self.below)
    }

    fn run(&mut self, glyphs: &mut Glyphs, run: &Run<'_>, inks: &Inks, adornments: &Adornments) {
        let cell = glyphs.metrics();
        let rect = Rect::new(
            (run.cols.start * cell.width) as i32,
            0,
            run.cols.len() as u32 * cell.width,
            cell.height,
        );
        let mut look = inks.look(run.style);
        for highlight in &adornments.highlights {
            if highlight.cols.start.max(run.cols.start) < highlight.cols.end.min(run.cols.end) {
                look.highlight(highlight);
            }
        }
        if let Some((_, cursor)) = adornments.cursor.filter(|(col, _)| run.cols.contains(col)) {
            self.cursor(cursor, rect, cell.stroke, &mut look, inks);
        }
        if let Some(background) = look.background {
            extend(&mut self.below, Quad::solid(rect, inks.dimmed(background)));
        }
        let blinked_off = adornments.blinked_off && look.attrs.contains(Attrs::BLINK);
        if blinked_off || look.attrs.contains(Attrs::HIDDEN) {
            return;
        }
        let color = Rgba::from(inks.dimmed(look.foreground));
        let line = |y: u32| Rect { y: y as i32, height: cell.stroke, ..rect };
        let under = look.underline_color.map_or(color, |own| inks.dimmed(own).into());
        match look.underline {
            Underline::None => {}
            Underline::Single => self.text.push(Quad::solid(line(cell.underline), under)),
            shape => {
                let piece = glyphs.figure(Figure::Underline(shape));
                let cells = (rect.x..rect.right()).step_by(cell.width as usize);
                self.text.extend(cells.filter_map(|x| Some(Quad::glyph(piece?, x, 0, under))));
            }
        }
        for (attr, y) in [(Attrs::STRIKE, cell.strike), (Attrs::OVERLINE, 0)] {
            if look.attrs.contains(attr) {
                self.above.push(Quad::solid(line(y), color));
            }
        }
        let mut pen = Pen {
            glyphs,
            quads: &mut self.text,
            x: rect.x,
            style: look.font(),
            color,
            dim: inks.dim,
        };
        pen.write(run);
    }

    fn cursor(
        &mut self,
        cursor: CursorLook,
        cell: Rect,
        stroke: u32,
        look: &mut Look,
        inks: &Inks,
    ) {
        let behind = look.background.unwrap_or(inks.defaults().1);
        // The cursor must show on any background that a program paints.
        let extreme = Rgb::hex(if behind.is_dark() { 0xffffff } else { 0 });
        let mut wishes = cursor.color.into_iter().chain([look.foreground]);
        let color = wishes.find(|&color| stands_out(color, behind)).unwrap_or(extreme);
        let thick = 2 * stroke;
        let mut draw = |rect: Rect| self.above.push(Quad::solid(rect, inks.dimmed(color)));
        match cursor.shape {
            _ if cursor.hollow => frame(cell, stroke, 0).into_iter().for_each(draw),
            CursorShape::Bar => draw(Rect { width: thick, ..cell }),
            CursorShape::Underline => {
                draw(Rect { y: cell.bottom() - thick as i32, height: thick, ..cell })
            }
            CursorShape::Block => (look.foreground, look.background) = (behind, Some(color)),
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
fn extend(backgrounds: &mut Vec<Quad>, quad: Quad) {
    match backgrounds.last_mut() {
        Some(last) if last.color == quad.color && last.rect.right() == quad.rect.x => {
            last.rect.width += quad.rect.width;
        }
        _ => backgrounds.push(quad),
    }
}

/// Writes the glyphs of one run.
struct Pen<'a> {
    glyphs: &'a mut Glyphs,
    quads: &'a mut Vec<Quad>,
    x: i32,
    style: FontStyle,
    color: Rgba,
    dim: u8,
}

impl Pen<'_> {
    fn write(&mut self, run: &Run<'_>) {
        let cols = run.fit.cell_width();
        if matches!(run.fit, Fit::NarrowCluster | Fit::WideCluster) {
            return self.cluster(run.text, cols, run.after);
        }
        let mut rest = run.text;
        while let Some(character) = rest.chars().next() {
            let ascii = if cols == 1 { rest.bytes().take_while(u8::is_ascii).count() } else { 0 };
            let (text, after) = rest.split_at(ascii.max(character.len_utf8()));
            match ascii {
                0 => self.cluster(text, cols, if after.is_empty() { run.after } else { after }),
                _ => self.ascii(text),
            }
            rest = after;
        }
    }

    /// Programming ligatures join signs only, so shaping runs of those alone finds them all, and
    /// the same few runs come again and again.
    fn ascii(&mut self, text: &str) {
        let (bytes, advance) = (text.as_bytes(), self.glyphs.metrics().width as i32);
        let mut unjoined_until = if self.glyphs.fonts.options.ligatures { 0 } else { usize::MAX };
        let mut index = 0;
        while let Some(&byte) = bytes.get(index) {
            let x = self.x + index as i32 * advance;
            if byte.is_ascii_punctuation() && index >= unjoined_until {
                let signs = bytes[index..].iter().take_while(|b| b.is_ascii_punctuation()).count();
                unjoined_until = index + signs;
                if signs > 1
                    && let Some(parts) = self.glyphs.ligature(&text[index..][..signs], self.style)
                {
                    self.quads
                        .extend(parts.iter().map(|part| Quad::glyph(*part, x, 0, self.color)));
                    index += signs;
                    continue;
                }
            }
            if let Some(glyph) = self.glyphs.ascii(byte, self.style) {
                self.quads.push(Quad::glyph(glyph, x, 0, self.color));
            }
            index += 1;
        }
        self.x += index as i32 * advance;
    }

    fn cluster(&mut self, text: &str, cols: u32, after: &str) {
        let may_spill = cols == 1
            && after.starts_with(' ')
            && (text.starts_with(is_icon) || text.ends_with('\u{fe0f}'));
        if let Some(glyph) =
            self.glyphs.cluster(Cluster { text, style: self.style, cols, may_spill })
        {
            let color = match glyph.colored {
                true => Rgba::new(Rgb::hex(0xffffff), 1.0 - f32::from(self.dim) / 255.0),
                false => self.color,
            };
            self.quads.push(Quad::glyph(glyph, self.x, 0, color));
        }
        self.x += (cols * self.glyphs.metrics().width) as i32;
    }
}
