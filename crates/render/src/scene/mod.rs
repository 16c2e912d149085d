//! One frame, reduced to layers of quads that any painter can draw.

mod backdrop;
mod chrome;
mod colors;
mod damage;
mod glyph_writer;
mod images;
mod pane;
mod reorder;
mod row;
mod syllables;

use std::sync::Arc;

use crate::glyphs::{Glyph, Glyphs};
use crate::{FontOptions, ImageTiles, Metrics, Rect, Rgba, Sprite, SpriteEpoch, SpriteId, Tile};
pub use backdrop::{Backdrop, ScaledBackdrop};
use chrome::KeptLayers;
pub use chrome::{Label, label_cols};
pub use damage::Damage;
pub(crate) use images::background_count;
use pane::RowCache;
pub use pane::{BLINK_MS, CursorStyle, Highlight, Pane, blink_on, has_blinking_text};

/// A rectangle in one colour, or a sprite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quad {
    /// Where it is in its layer. With a sprite, it has the sprite's size.
    pub rect: Rect,
    /// Its colour.
    pub color: Rgba,
    /// What it shows; `None` fills it.
    pub sprite: Option<SpriteId>,
}

impl Quad {
    fn solid(rect: Rect, color: impl Into<Rgba>) -> Self {
        Self { rect, color: color.into(), sprite: None }
    }

    #[inline]
    fn glyph(glyph: Glyph, x: i32, y: i32, color: Rgba) -> Self {
        Self { rect: glyph.rect.offset(x, y), color, sprite: Some(glyph.id) }
    }
}

/// Quads that are drawn in order, such as one row of a pane.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layer {
    /// A row that has not changed has the same allocation as in the last frame, wherever it moved.
    pub quads: Arc<[Quad]>,
    /// A part of an image. The layer then has one quad, which shows this at the opacity of its colour.
    pub tile: Option<Arc<Tile>>,
    /// How far right the quads are moved.
    pub x: i32,
    /// How far down the quads are moved.
    pub y: i32,
    /// The quads are cut to this part of the frame.
    pub bounds: Rect,
}

/// Quads, and the smallest rectangle around them.
#[derive(Clone)]
struct Drawing {
    quads: Arc<[Quad]>,
    extent: Rect,
}

impl Drawing {
    fn new(quads: &[Quad]) -> Self {
        let [mut left, mut top] = [i32::MAX; 2];
        let [mut right, mut bottom] = [i32::MIN; 2];
        for Quad { rect, .. } in quads {
            left = left.min(rect.x);
            top = top.min(rect.y);
            right = right.max(rect.right());
            bottom = bottom.max(rect.bottom());
        }
        let extent = if quads.is_empty() {
            Rect::default()
        } else {
            Rect::between(left, top, right, bottom)
        };
        Self { quads: quads.into(), extent }
    }
}

/// A frame, and the fonts and caches that carry over to the next.
///
/// Call [`Scene::begin`], then describe everything that the frame shows, back to front.
pub struct Scene {
    pub(crate) glyphs: Glyphs,
    bounds: Rect,
    backdrop: Backdrop,
    scaled_backdrop: ScaledBackdrop,
    layers: Vec<Layer>,
    clip: Rect,
    rows: RowCache,
    tiles: ImageTiles,
    kept: Option<KeptLayers>,
}

impl Scene {
    /// An empty scene. The bundled font stands in for a family that this machine lacks.
    pub fn new(options: &FontOptions) -> Self {
        Self {
            glyphs: Glyphs::new(options),
            bounds: Rect::default(),
            backdrop: Backdrop::solid(Default::default()),
            scaled_backdrop: ScaledBackdrop::default(),
            layers: Vec::new(),
            clip: Rect::default(),
            rows: RowCache::default(),
            tiles: ImageTiles::default(),
            kept: None,
        }
    }

    /// Changes the fonts or their size. If they differ, the frame must be described again.
    pub fn set_fonts(&mut self, options: &FontOptions) {
        if self.glyphs.fonts.options != *options {
            self.glyphs.fonts.set_options(options);
            self.clear_caches();
        }
    }

    /// Takes in the fonts that have been installed since this machine's were listed. Says whether there
    /// may be any, in which case the frame must be described again.
    pub fn find_new_fonts(&mut self) -> bool {
        let fonts = &mut self.glyphs.fonts;
        if !fonts.are_outdated() {
            return false;
        }
        *fonts = crate::fonts::Fonts::new(&fonts.options);
        self.clear_caches();
        true
    }

    fn clear_caches(&mut self) {
        self.glyphs.clear();
        self.rows = RowCache::default();
        self.kept = None;
        self.layers.clear();
    }

    /// The families in the options that this machine lacks.
    pub fn missing_families(&self) -> &[String] {
        &self.glyphs.fonts.missing
    }

    /// The measures of a cell.
    pub fn metrics(&self) -> Metrics {
        self.glyphs.metrics()
    }

    /// Starts a frame.
    pub fn begin(&mut self, width: u32, height: u32, backdrop: Backdrop) {
        if self.glyphs.is_overfull() {
            self.clear_caches();
        }
        let bounds = Rect::new(0, 0, width, height);
        if bounds != self.bounds || backdrop != self.backdrop {
            self.scaled_backdrop = backdrop.scaled_to(bounds);
        }
        self.bounds = bounds;
        self.clip = bounds;
        self.backdrop = backdrop;
        self.layers.clear();
        self.rows.next_frame();
        self.tiles.next_frame();
    }

    /// Cuts all that follows to a rectangle; `None` ends that.
    pub fn clip(&mut self, clip: Option<Rect>) {
        self.clip = clip.map_or(self.bounds, |clip| clip.intersect(self.bounds));
    }

    fn push(&mut self, drawing: Drawing, x: i32, y: i32, clip: Rect) {
        let bounds = drawing.extent.offset(x, y).intersect(clip).intersect(self.clip);
        self.layers.push(Layer { quads: drawing.quads, tile: None, x, y, bounds });
    }

    /// The frame's size, at the origin.
    pub fn bounds(&self) -> Rect {
        self.bounds
    }

    /// What is behind the layers.
    pub fn scaled_backdrop(&self) -> &ScaledBackdrop {
        &self.scaled_backdrop
    }

    /// The layers, back to front.
    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    /// The sprite of one of this frame's quads.
    #[inline]
    pub fn sprite(&self, id: SpriteId) -> &Sprite {
        self.glyphs.sprite(id)
    }

    /// As long as the epoch stays the same, each [`SpriteId`] keeps naming the same sprite.
    pub fn epoch(&self) -> SpriteEpoch {
        self.glyphs.epoch
    }
}
