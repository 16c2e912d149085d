//! The text of an SVG file, and the fonts that it embeds for it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use oriel_screen::{Cell, Fit, Rgb, Row, VisualOrder};

use super::{data_url, opaque};
use crate::figures::Figure;
use crate::fonts::{Cluster, FontStyle, Fonts, is_icon};
use crate::glyphs::{Glyph, Glyphs};
use crate::{HashMap, Metrics, Point, Quad, RenderError};

/// How a cell is set whose character the embedded font draws.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Letter {
    style: FontStyle,
    color: Rgb,
}

/// Removes the quads that are plain letters of the text font, and gives those by column.
pub(super) fn take_letters(
    glyphs: &mut Glyphs,
    row: &Row,
    quads: &mut Vec<Quad>,
) -> BTreeMap<u32, Letter> {
    // A viewer would reorder and mirror the letters beside right-to-left text by rules of its own.
    if !VisualOrder::of(row).is_plain() {
        return BTreeMap::new();
    }
    let mut candidates = HashMap::default();
    for cell in row.cells() {
        let style = FontStyle::of(cell.span.style.attrs);
        if let Some(glyph) = plain_glyph(glyphs, &cell, style) {
            let x = glyph.rect.x + (cell.col * glyphs.metrics().width) as i32;
            candidates.insert((Some(glyph.id), x), (cell.col, style));
        }
    }
    // A candidate has no quad if it is hidden, or has been joined into a ligature.
    let mut letters = BTreeMap::new();
    quads.retain(|quad| {
        let Some(&(col, style)) = candidates.get(&(quad.sprite, quad.rect.x)) else { return true };
        letters.insert(col, Letter { style, color: opaque(quad.color) });
        false
    });
    letters
}

/// The glyph of a cell that holds one narrow character of the text font.
fn plain_glyph(glyphs: &mut Glyphs, cell: &Cell, style: FontStyle) -> Option<Glyph> {
    let character = cell.text.chars().next().filter(|_| cell.span.fit == Fit::Narrow)?;
    if character.is_ascii() {
        return glyphs.ascii(character as u8, style);
    }
    let is_in_font = glyphs.fonts.text_face(style).glyph(character) != 0;
    if !is_in_font || is_icon(character) || Figure::of(character).is_some() {
        return None;
    }
    glyphs.cluster(Cluster { text: cell.text, style, cols: 1, may_spill: false })
}

/// Neighbouring cells that make one `<tspan>`.
struct Span {
    col: u32,
    text: String,
    /// `None` for text that is drawn by other means, or not at all.
    letter: Option<Letter>,
}

pub(super) struct Text {
    /// A `<text>` for each row.
    pub elements: String,
    metrics: Metrics,
    /// The characters that each style shows, in the order of [`FontStyle::index`].
    characters: [BTreeSet<char>; 4],
}

impl Text {
    pub fn new(metrics: Metrics) -> Self {
        Self { elements: String::new(), metrics, characters: Default::default() }
    }

    pub fn add_row(&mut self, row: &Row, letters: &BTreeMap<u32, Letter>, origin: Point) {
        if row.trimmed().is_empty() {
            return;
        }
        _ = write!(self.elements, "<text y=\"{}\">", origin.y + self.metrics.baseline as i32);
        for Span { col, text, letter } in spans(row, letters) {
            let x = origin.x + (col * self.metrics.width) as i32;
            let appearance = match letter {
                Some(Letter { style, color }) => {
                    self.characters[style.index()].extend(text.chars());
                    format!("class=\"s{}\" fill=\"{color}\"", style.index())
                }
                None => "fill-opacity=\"0\"".into(),
            };
            _ = write!(self.elements, "<tspan x=\"{x}\" {appearance}>{}</tspan>", escape(&text));
        }
        self.elements.push_str("</text>\n");
    }

    /// The rules for the text, with as much of each font as it uses.
    pub fn style_sheet(&self, fonts: &Fonts) -> Result<String, RenderError> {
        let mut sheet = format!(
            "text{{font:{}px monospace;white-space:pre;text-rendering:geometricPrecision}}\n",
            self.metrics.size
        );
        for style in FontStyle::ALL {
            let index = style.index();
            if self.characters[index].is_empty() {
                continue;
            }
            let subset = font_subset::Font::opentype(fonts.text_face(style).font().data)
                .and_then(|font| font.subset(&self.characters[index]))
                .map_err(|error| RenderError::Image(format!("cannot embed the font: {error}")))?;
            let url = data_url("font/ttf", &subset.to_opentype());
            _ = writeln!(sheet, "@font-face{{font-family:oriel{index};src:url({url})}}");
            _ = writeln!(sheet, ".s{index}{{font-family:oriel{index},monospace}}");
        }
        Ok(sheet)
    }
}

/// Cuts a row where its letters change their look. Only ASCII is sure to advance by exactly one
/// cell, so a visible span also ends after any other character.
fn spans(row: &Row, letters: &BTreeMap<u32, Letter>) -> Vec<Span> {
    let end = row.trimmed().len();
    let mut spans: Vec<Span> = Vec::new();
    for cell in row.cells().take_while(|cell| cell.offset < end) {
        let letter = letters.get(&cell.col).copied();
        let continues = |last: &&mut Span| match last.letter {
            None => letter.is_none(),
            Some(_) if !last.text.ends_with(|last: char| last.is_ascii()) => false,
            Some(_) => letter == last.letter || cell.text == " ",
        };
        match spans.last_mut().filter(continues) {
            Some(last) => last.text.push_str(cell.text),
            None => spans.push(Span { col: cell.col, text: cell.text.into(), letter }),
        }
    }
    spans
}

/// A program's text as XML character data.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => escaped.push(char::REPLACEMENT_CHARACTER),
            _ => escaped.push(character),
        }
    }
    escaped
}
