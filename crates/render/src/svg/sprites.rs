//! Sprites in an SVG file. Each is defined once, and used wherever it shows.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::io;

use oriel_screen::Rgb;

use super::{data_url, opaque};
use crate::color::unpremultiply;
use crate::image::rgba_png;
use crate::{HashMap, Pixels, Rect, Rgba, Sprite, SpriteId};

#[derive(Default)]
pub(super) struct Sprites {
    /// The contents of `<defs>`.
    pub definitions: String,
    /// The number of each definition.
    figures: HashMap<SpriteId, usize>,
    glyphs: HashMap<(SpriteId, Rgb), usize>,
}

impl Sprites {
    /// The element that shows a figure. It is made of rectangles, so lines meet at any zoom.
    pub fn figure(&mut self, id: SpriteId, sprite: &Sprite, place: Rect, color: Rgba) -> String {
        let next = self.figures.len();
        let number = *self.figures.entry(id).or_insert(next);
        if number == next
            && let Pixels::Mask(mask) = &sprite.pixels
        {
            let paths = paths(mask, sprite.rect.width as usize);
            _ = writeln!(self.definitions, "<g id=\"f{number}\">{paths}</g>");
        }
        let Rect { x, y, .. } = place;
        format!("<use href=\"#f{number}\" x=\"{x}\" y=\"{y}\" fill=\"{}\"/>\n", opaque(color))
    }

    /// The element that shows a font's glyph as a picture.
    pub fn glyph(
        &mut self,
        id: SpriteId,
        sprite: &Sprite,
        place: Rect,
        color: Rgba,
    ) -> io::Result<String> {
        let Rect { x, y, width, height } = place;
        let next = self.glyphs.len();
        let number = *self.glyphs.entry((id, opaque(color))).or_insert(next);
        if number == next {
            let url = data_url("image/png", &to_png(sprite, opaque(color))?);
            _ = writeln!(
                self.definitions,
                "<image id=\"g{number}\" width=\"{width}\" height=\"{height}\" href=\"{url}\"/>"
            );
        }
        Ok(format!("<use href=\"#g{number}\" x=\"{x}\" y=\"{y}\"/>\n"))
    }
}

/// A mask as one path for each level of coverage that it has.
fn paths(mask: &[u8], width: usize) -> String {
    let mut outlines = BTreeMap::<u8, String>::new();
    let rows: Vec<_> = mask.chunks_exact(width).collect();
    let mut y = 0;
    for equal_rows in rows.chunk_by(|upper, lower| upper == lower) {
        let height = equal_rows.len();
        let mut x = 0;
        for run in equal_rows[0].chunk_by(|left, right| left == right) {
            let length = run.len();
            if run[0] > 0 {
                let outline = outlines.entry(run[0]).or_default();
                _ = write!(outline, "M{x} {y}h{length}v{height}h-{length}z");
            }
            x += length;
        }
        y += height;
    }
    let mut paths = String::new();
    for (coverage, outline) in outlines {
        let opacity = f32::from(coverage) / 255.0;
        _ = write!(paths, "<path fill-opacity=\"{opacity:.3}\" d=\"{outline}\"/>");
    }
    paths
}

/// A sprite as a translucent PNG file. A mask gets the colour `ink`.
fn to_png(sprite: &Sprite, ink: Rgb) -> io::Result<Vec<u8>> {
    let Rgb(red, green, blue) = ink;
    let samples: Vec<[u8; 4]> = match &sprite.pixels {
        Pixels::Mask(mask) => mask.iter().map(|&alpha| [red, green, blue, alpha]).collect(),
        Pixels::Color(pixels) => pixels.iter().map(|&pixel| unpremultiply(pixel)).collect(),
    };
    rgba_png(sprite.rect.size(), &samples, png::Compression::default())
}
