//! From text to placed glyphs.
//!
//! `harfrust` shapes the scripts that have rules of their own, which `swash` gets wrong. `swash` keeps
//! the rest, so that pictures of it stay the same to the pixel.

use swash::text::{Codepoint, Script};
use swash::{GlyphId, tag_from_bytes};

use super::raster::{FakedStyle, Rasterizer};
use super::{Face, FontFeature, FontStyle};

/// A glyph and its place, in pixels to the right of the leftmost one's origin and above the baseline.
pub(super) struct Shaped {
    pub id: GlyphId,
    /// The byte offset of its text.
    pub source: u32,
    pub x: f32,
    pub y: f32,
    pub advance: f32,
    /// A factor on its width.
    pub stretch: f32,
}

impl Shaped {
    pub fn alone(id: GlyphId, advance: f32) -> Self {
        Self { id, source: 0, x: 0.0, y: 0.0, advance, stretch: 1.0 }
    }
}

/// Whether `letter` is of a script in which shaping may reorder, join or stack letters.
pub(super) fn is_complex(letter: char) -> bool {
    use Script::{Common, Cyrillic, Greek, Inherited, Latin, Unknown};
    !matches!(letter.script(), Common | Inherited | Unknown | Latin | Greek | Cyrillic)
}

impl Rasterizer {
    pub(super) fn shape(
        &mut self,
        face: &Face,
        text: &str,
        style: FontStyle,
        size: f32,
        features: &[FontFeature],
    ) -> Vec<Shaped> {
        let faked = FakedStyle::new(face, style);
        let mut glyphs = if text.contains(is_complex) {
            shape_complex(face, text, &faked, size, features).unwrap_or_default()
        } else {
            self.shape_simple(face, text, &faked, size, features)
        };
        // So far, each is placed relative to the end of the one before.
        let mut pen = 0.0;
        for glyph in &mut glyphs {
            glyph.x += pen;
            pen += glyph.advance;
        }
        glyphs
    }

    fn shape_simple(
        &mut self,
        face: &Face,
        text: &str,
        faked: &FakedStyle,
        size: f32,
        features: &[FontFeature],
    ) -> Vec<Shaped> {
        let mut scripts = text.chars().map(Codepoint::script);
        let script = scripts.find(|script| !matches!(script, Script::Common | Script::Inherited));
        let builder = self.shaper.builder(face.font()).script(script.unwrap_or(Script::Latin));
        let builder =
            builder.features(features.iter().map(|(tag, value)| (tag_from_bytes(tag), *value)));
        let mut shaper = builder.size(size).variations(faked.weight).build();
        shaper.add_str(text);
        let mut glyphs = Vec::new();
        shaper.shape_with(|cluster| {
            glyphs.extend(cluster.glyphs.iter().map(|glyph| Shaped {
                source: cluster.source.start,
                x: glyph.x,
                y: glyph.y,
                ..Shaped::alone(glyph.id, glyph.advance)
            }));
        });
        glyphs
    }
}

fn shape_complex(
    face: &Face,
    text: &str,
    faked: &FakedStyle,
    size: f32,
    features: &[FontFeature],
) -> Option<Vec<Shaped>> {
    use harfrust::{Buffer, BufferFlags, Feature, ShapeOptions, ShaperFont, Tag};

    let weight = faked.weight.map(|weight| ("wght", weight.value));
    let font = face.shaping_font()?.instance_builder().variations(weight).build();
    let feature = |(tag, value): &FontFeature| Feature::new(Tag::new(tag), (*value).into(), ..);
    let features: Vec<_> = features.iter().map(feature).collect();
    let mut buffer = Buffer::new();
    buffer.push_str(text);
    buffer.guess_segment_properties();
    buffer.set_flags(BufferFlags::REMOVE_DEFAULT_IGNORABLES);
    let options = ShapeOptions::new().features(&features);
    harfrust::shape(&ShaperFont::new(&font), &mut buffer, options).ok()?;

    let pixels = |units: i32| units as f32 * size / f32::from(font.units_per_em());
    let placed = buffer.glyph_infos().iter().zip(buffer.glyph_positions());
    let glyphs = placed.map(|(glyph, place)| Shaped {
        source: glyph.cluster,
        x: pixels(place.x_offset),
        y: pixels(place.y_offset),
        ..Shaped::alone(glyph.glyph_id as GlyphId, pixels(place.x_advance))
    });
    Some(glyphs.collect())
}
