//! Turns text in one style into quads, one for each glyph.

use oriel_screen::Rgb;
use oriel_screen::unicode::without_leading_mark;

use super::Quad;
use crate::Rgba;
use crate::figures::Figure;
use crate::fonts::{Cluster, FontStyle, is_icon};
use crate::glyphs::Glyphs;

/// Writes the glyphs of one run.
pub(super) struct GlyphWriter<'a> {
    pub glyphs: &'a mut Glyphs,
    pub quads: &'a mut Vec<Quad>,
    /// The left edge of the next cell.
    pub x: i32,
    pub style: FontStyle,
    pub color: Rgba,
    /// The colour of blocks and Powerline shapes, which must match the backgrounds beside them.
    pub fill: Rgba,
    /// How far glyphs with colours of their own are faded, out of 255.
    pub dim: u8,
}

impl GlyphWriter<'_> {
    /// Writes `text`, each of whose characters takes `cols` columns. `after` is the rest of the row.
    pub fn write(&mut self, text: &str, cols: u32, after: &str) {
        let mut rest = text;
        while let Some(character) = rest.chars().next() {
            let ascii = if cols == 1 { rest.bytes().take_while(u8::is_ascii).count() } else { 0 };
            let (head, tail) = rest.split_at(ascii.max(character.len_utf8()));
            if ascii > 0 {
                self.ascii(head);
            } else {
                self.cluster(head, cols, if tail.is_empty() { after } else { tail });
            }
            rest = tail;
        }
    }

    /// Programming ligatures join only punctuation, so only runs of punctuation are shaped. The
    /// same few runs come again and again, and are nearly always in the cache.
    fn ascii(&mut self, text: &str) {
        let bytes = text.as_bytes();
        let advance = self.glyphs.metrics().width as i32;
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

    /// Writes `text` as one glyph of `cols` columns.
    pub fn cluster(&mut self, text: &str, cols: u32, after: &str) {
        let text = without_leading_mark(text);
        let may_spill = cols == 1
            && after.starts_with(' ')
            && (text.starts_with(is_icon) || text.contains('\u{fe0f}'));
        if let Some(glyph) =
            self.glyphs.cluster(Cluster { text, style: self.style, cols, may_spill })
        {
            let color = if glyph.colored {
                Rgba::new(Rgb::hex(0xffffff), 1.0 - f32::from(self.dim) / 255.0)
            } else if self.fill != self.color && text.starts_with(is_fill) {
                self.fill
            } else {
                self.color
            };
            self.quads.push(Quad::glyph(glyph, self.x, 0, color));
        }
        self.x += (cols * self.glyphs.metrics().width) as i32;
    }
}

fn is_fill(character: char) -> bool {
    matches!(Figure::of(character), Some(Figure::Block(_) | Figure::Powerline(_)))
}
