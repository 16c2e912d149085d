//! Letters whose strokes must meet those of their neighbours, as in Arabic and Devanagari, or that
//! are so broad that shrinking them to their cells would leave them too small to read.

use swash::text::{BidiClass, Codepoint, JoiningType, Script};

use super::gridfit::Strokes;
use super::raster::Rasterizer;
use super::{Cluster, Face, Metrics};
use crate::Sprite;

/// At the start of a cell's text, it joins the letter to the one on its right. At the end, to the left.
pub(crate) const JOINER: char = '\u{200d}';

/// Whether [`Rasterizer::joined`] draws `letter`.
pub(super) fn keeps_height(letter: char) -> bool {
    let is_cursive = !matches!(letter.joining_type(), JoiningType::U | JoiningType::T)
        && matches!(letter.bidi_class(), BidiClass::R | BidiClass::AL);
    is_cursive || is_broad(letter) || has_headline(letter)
}

/// Whether `letter` is of a script whose syllables are often much wider than their cells, but not taller.
fn is_broad(letter: char) -> bool {
    let broad = [Script::Kannada, Script::Malayalam, Script::Sinhala, Script::Tamil];
    letter.is_alphabetic() && broad.contains(&letter.script())
}

/// Whether `letter` hangs from a line that runs through the whole word.
fn has_headline(letter: char) -> bool {
    letter.is_alphabetic()
        && matches!(letter.script(), Script::Devanagari | Script::Bengali | Script::Gurmukhi)
}

impl Rasterizer {
    /// A letter that reaches each edge of its cell at which it joins. Only its width is changed, so
    /// that the strokes of all letters lie at the same height.
    pub(super) fn joined(
        &mut self,
        face: &Face,
        cluster: Cluster<'_>,
        cell: &Metrics,
    ) -> Option<Sprite> {
        let mut glyphs = self.layout(face, cluster, cell.size, &[]);
        let advance = glyphs.iter().map(|glyph| glyph.advance).sum::<f32>().max(1.0);
        let room = (cluster.cols * cell.width) as f32;
        let joins_right = cluster.text.starts_with(JOINER) || has_headline(cluster.base());
        let joins_left = cluster.text.ends_with(JOINER) || has_headline(cluster.base());
        // A ligature of two cells is widened too, or it would leave what looks like a space.
        let least = (room - cell.width as f32) * 1.8;
        let width = if joins_left && joins_right { room } else { advance.max(least).min(room) };
        let left = match (joins_left, joins_right) {
            (true, _) => 0.0,
            (false, true) => room - width,
            (false, false) => (room - width) / 2.0,
        };
        for glyph in &mut glyphs {
            glyph.stretch = width / advance;
            glyph.x = left + glyph.x * glyph.stretch;
        }
        let hint = Strokes::of(cluster.base());
        let sprite = self.outlines(face, &glyphs, cluster.style, cell.size, hint)?;
        Some(Sprite { rect: sprite.rect.offset(0, cell.baseline as i32), ..sprite })
    }
}
