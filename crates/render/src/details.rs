//! What went into a picture: its fonts, palette and geometry.

use std::collections::BTreeSet;
use std::path::PathBuf;

use oriel_screen::Palette;
use serde::{Deserialize, Serialize};

use crate::Scene;
use crate::glyphs::Origin;

/// How many missing characters are named.
const MAX_MISSING: usize = 64;

/// A font that drew at least one glyph.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FontUse {
    /// Its family, and its style unless that is regular.
    pub name: String,
    /// Its file; `None` for a bundled font.
    pub path: Option<PathBuf>,
}

/// How a picture was made. Lengths are device pixels, before any shrinking to a `max_width`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RenderDetails {
    /// The fonts that were really used, by name.
    pub fonts: Vec<FontUse>,
    /// The first characters that no font had, as `U+4E2D`. Each is drawn as a hollow box.
    pub missing: Vec<String>,
    /// The theme's colours.
    pub palette: Palette,
    /// The size of the em.
    pub font_size: f32,
    /// A cell's width.
    pub cell_width: u32,
    /// A cell's height.
    pub cell_height: u32,
    /// The margin to the left and right of the cells, and that above and below them.
    pub padding: [u32; 2],
    /// The scale that it was painted at.
    pub scale: u8,
}

impl RenderDetails {
    /// The names of the fonts that came from this machine, and may differ on another.
    pub fn system_fonts(&self) -> impl Iterator<Item = &str> {
        self.fonts.iter().filter(|font| font.path.is_some()).map(|font| font.name.as_str())
    }
}

/// Gathers the fonts of one or more frames.
#[derive(Default)]
pub(crate) struct FontUsage {
    fonts: BTreeSet<FontUse>,
    missing: BTreeSet<char>,
}

impl FontUsage {
    /// Notes what the scene shows in `area`.
    pub fn add(&mut self, scene: &Scene, area: crate::Rect) {
        let mut seen = vec![false; scene.glyphs.len()];
        let layers = scene.layers().iter().filter(|layer| !layer.bounds.intersect(area).is_empty());
        for id in layers.flat_map(|layer| layer.quads.iter()).filter_map(|quad| quad.sprite) {
            if std::mem::replace(&mut seen[id.index()], true) {
                continue;
            }
            match scene.glyphs.origin(id) {
                Origin::Font(face) if !self.fonts.contains(&face.source) => {
                    self.fonts.insert(face.source.clone());
                }
                Origin::Missing(character) if self.missing.len() < MAX_MISSING => {
                    self.missing.insert(*character);
                }
                _ => {}
            }
        }
    }

    pub fn details(
        self,
        scene: &Scene,
        palette: Palette,
        padding: [u32; 2],
        scale: u8,
    ) -> RenderDetails {
        let metrics = scene.metrics();
        RenderDetails {
            fonts: self.fonts.into_iter().collect(),
            missing: self.missing.into_iter().map(|c| format!("U+{:04X}", u32::from(c))).collect(),
            palette,
            font_size: metrics.size,
            cell_width: metrics.width,
            cell_height: metrics.height,
            padding,
            scale,
        }
    }
}
