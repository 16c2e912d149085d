//! Draws a cell's text in one face, and places it in the cell.

use std::panic::{AssertUnwindSafe, catch_unwind};

use swash::scale::{Render, ScaleContext, Source, StrikeWith};
use swash::shape::ShapeContext;
use swash::zeno::{Placement, Transform};
use swash::{GlyphId, Setting, Style, Weight};

use super::gridfit::Strokes;
use super::joined::keeps_height;
use super::shape::Shaped;
use super::{Cluster, Face, FontFeature, FontStyle, Metrics};
use crate::{Image, Pixels, Rect, Sprite};

/// How far italic text leans when the family has no italic face.
const SLANT: f32 = 0.2;

/// How many characters of a cell are drawn: more than any script or emoji needs.
pub(super) const MAX_CLUSTER: usize = 16;

/// How a glyph is placed in its cell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum GlyphFit {
    /// The cells were measured from this font, so whatever sticks out of them is meant to.
    AsDesigned,
    /// The glyph is from another font, so it is centred, and shrunk if it is too large.
    Fitted,
}

/// What a face must fake to show a style.
pub(super) struct FakedStyle {
    pub weight: Option<Setting<f32>>,
    embolden: bool,
    slant: bool,
}

impl FakedStyle {
    pub fn new(face: &Face, style: FontStyle) -> Self {
        let has = face.font().attributes();
        let weight = if style.bold { 700.0 } else { 400.0 };
        let weight = has.has_weight_variation().then(|| ("wght", weight).into());
        Self {
            embolden: style.bold && weight.is_none() && has.weight() < Weight::SEMI_BOLD,
            slant: style.italic && has.style() == Style::Normal,
            weight,
        }
    }
}

#[derive(Default)]
pub(super) struct Rasterizer {
    pub shaper: ShapeContext,
    scaler: ScaleContext,
}

impl Rasterizer {
    /// Runs `work`, and turns a panic into `None`. swash panics on some odd clusters and damaged
    /// fonts, and any program can print such text, so that must cost no more than the glyph.
    pub fn catching_panics<T>(&mut self, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        catch_unwind(AssertUnwindSafe(|| work(self))).unwrap_or_else(|_| {
            *self = Self::default();
            None
        })
    }

    /// One glyph, placed in its cell.
    pub fn glyph(
        &mut self,
        face: &Face,
        id: GlyphId,
        style: FontStyle,
        cell: &Metrics,
        hint: Option<Strokes>,
    ) -> Option<Sprite> {
        let glyph = Shaped::alone(id, 0.0);
        let sprite = self.outlines(face, &[glyph], style, cell.size, hint)?;
        Some(Sprite { rect: sprite.rect.offset(0, cell.baseline as i32), ..sprite })
    }

    /// A cell's text, placed in its cell. `None` if this face cannot draw it.
    pub fn cluster(
        &mut self,
        face: &Face,
        cluster: Cluster<'_>,
        fit: GlyphFit,
        cell: &Metrics,
        features: &[FontFeature],
    ) -> Option<Sprite> {
        let base = cluster.base();
        if face.glyph(base) == 0 {
            return None;
        }
        if keeps_height(base) {
            return self.joined(face, cluster, cell);
        }
        let mut style = cluster.style;
        if fit == GlyphFit::Fitted && !base.is_alphanumeric() {
            // A faked style only smudges a symbol.
            style = FontStyle::default();
        }
        let size = cell.size;
        let glyphs = self.layout(face, Cluster { style, ..cluster }, size, features);
        let own = Rect::new(0, 0, cell.width * cluster.cols, cell.height);
        let space = Rect { width: own.width + cell.width * u32::from(cluster.may_spill), ..own };
        if let Some(image) = glyphs.iter().find_map(|glyph| self.color(face, glyph.id, size)) {
            let image = image.fitted(space.width, space.height.min((size * 1.2) as u32));
            let x = (space.width - image.width) / 2;
            let y = (space.height - image.height) / 2;
            let rect = image.bounds().offset(x as i32, y as i32);
            return Some(Sprite { rect, pixels: Pixels::Color(image.pixels) });
        }
        let mut sprite = self.outlines(face, &glyphs, style, size, Strokes::of(base))?;
        let mut ink = sprite.rect.offset(0, cell.baseline as i32);
        if fit == GlyphFit::Fitted {
            let advance: f32 = glyphs.iter().map(|glyph| glyph.advance).sum();
            ink.x += ((own.width as f32 - advance) / 2.0).round() as i32;
            // Its faint outermost pixels may stick out.
            let limit = space.inset(-1);
            if ink.width > limit.width || ink.height > space.height {
                let ratio = |room: u32, ink: u32| room as f32 / ink as f32;
                let size =
                    size * ratio(space.width + 1, ink.width).min(ratio(space.height, ink.height));
                let glyphs = self.layout(face, Cluster { style, ..cluster }, size, features);
                sprite = self.outlines(face, &glyphs, style, size, None)?;
                let Rect { width, height, .. } = sprite.rect;
                let middle = (ink.y + ink.bottom() - height as i32) / 2;
                let y = if base.is_alphanumeric() {
                    cell.baseline as i32 + sprite.rect.y
                } else {
                    middle
                };
                ink = Rect::new((own.width as i32 - width as i32) / 2, y, width, height);
            }
            ink.x = ink.x.min(limit.right() - ink.width as i32).max(limit.x);
            ink.y = ink.y.min(space.bottom() - ink.height as i32).max(0);
        }
        Some(Sprite { rect: ink, ..sprite })
    }

    /// The glyphs of a cell's text. Loose marks are left out.
    pub(super) fn layout(
        &mut self,
        face: &Face,
        cluster: Cluster<'_>,
        size: f32,
        features: &[FontFeature],
    ) -> Vec<Shaped> {
        let Cluster { text, style, .. } = cluster;
        if features.is_empty()
            && let Ok(character) = text.parse()
        {
            let id = face.glyph(character);
            let advance = face.font().glyph_metrics(&[]).scale(size).advance_width(id);
            return vec![Shaped::alone(id, advance)];
        }
        // The choice of face has already honoured these selectors, and they would break up keycaps.
        let kept = text.chars().filter(|c| !matches!(c, '\u{fe0e}' | '\u{fe0f}'));
        let kept = kept.take(MAX_CLUSTER).filter(|&c| !self.is_loose(face, cluster.base(), c));
        let text: String = kept.collect();
        let mut glyphs = self.shape(face, &text, style, size, features);
        glyphs.retain(|glyph| glyph.id != 0);
        glyphs
    }

    /// Draws glyphs as one mask, placed relative to the start of their baseline.
    pub(super) fn outlines(
        &mut self,
        face: &Face,
        glyphs: &[Shaped],
        style: FontStyle,
        size: f32,
        hint: Option<Strokes>,
    ) -> Option<Sprite> {
        let placed = |glyph: &Shaped, sprite: Sprite| Sprite {
            rect: sprite.rect.offset(glyph.x.round() as i32, -glyph.y.round() as i32),
            ..sprite
        };
        if let Some(outlines) = face.outlines {
            let parts =
                glyphs.iter().filter_map(|g| Some(placed(g, outlines.draw(g.id, size, hint)?)));
            return Sprite::merge(parts.collect());
        }
        let faked = FakedStyle::new(face, style);
        let builder = self.scaler.builder(face.font()).size(size).hint(hint.is_some());
        let mut scaler = builder.variations(faked.weight).build();
        let mut render = Render::new(&[Source::Outline]);
        render.embolden(if faked.embolden { size / 45.0 } else { 0.0 });
        let slant = if faked.slant { SLANT } else { 0.0 };
        let parts = glyphs.iter().filter_map(|glyph| {
            // Leaning about the middle of the letters keeps them in their cells.
            let transform =
                Transform::new(glyph.stretch, 0.0, slant, 1.0, -slant * size * 0.3, 0.0);
            render.transform((faked.slant || glyph.stretch != 1.0).then_some(transform));
            let image = render.render(&mut scaler, glyph.id)?;
            let at = image.placement;
            let rect = Rect::new(at.left, -at.top, at.width, at.height);
            Some(placed(glyph, Sprite { rect, pixels: Pixels::Mask(image.data) }))
        });
        Sprite::merge(parts.collect())
    }

    /// A glyph in its own colours, at whatever size the face has.
    fn color(&mut self, face: &Face, id: GlyphId, size: f32) -> Option<Image> {
        if !face.has_color {
            return None;
        }
        // At size 0 a bitmap comes unscaled, and we shrink it without dark fringes.
        let bitmap = self
            .scaler
            .builder(face.font())
            .build()
            .scale_color_bitmap(id, StrikeWith::LargestSize);
        let picture = bitmap.or_else(|| {
            let mut scaler = self.scaler.builder(face.font()).size(2.0 * size).build();
            Render::new(&[Source::ColorOutline(0)]).render(&mut scaler, id)
        })?;
        let Placement { width, height, .. } = picture.placement;
        let whole = picture.data.len() == 4 * (width * height) as usize && !picture.data.is_empty();
        whole.then(|| Image::from_samples(width, height, &picture.data, 4))
    }
}
