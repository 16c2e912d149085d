//! Which font draws a cell, and how large cells are.

mod face;
mod folders;
mod gridfit;
mod joined;
mod marks;
mod partial;
mod raster;
mod shape;
mod system;

use std::sync::Arc;

use swash::GlyphId;
use swash::text::{Codepoint, Script};

use crate::Sprite;
pub(crate) use face::{Face, FontStyle};
use gridfit::Strokes;
pub(crate) use joined::JOINER;
use raster::{GlyphFit, Rasterizer};
use system::SystemFonts;

/// The fonts to draw with.
#[derive(Clone, Debug, PartialEq)]
pub struct FontOptions {
    /// A family of this machine, in any letter case. `None` is the bundled JetBrains Mono.
    pub family: Option<String>,
    /// Families to try first for characters that `family` lacks.
    pub fallback: Vec<String>,
    /// The size of the em in device pixels, kept between 4 and 400.
    pub size: f32,
    /// A factor on the font's own line height, kept between 0.5 and 3.
    pub line_height: f32,
    /// Whether signs such as `->` join, where the font can do that.
    pub ligatures: bool,
    /// OpenType features of the text font.
    pub features: Vec<FontFeature>,
    /// Use no font of this machine, and no icons.
    pub bundled_only: bool,
}

/// An OpenType feature's tag, and its value, of which 0 is off.
pub type FontFeature = ([u8; 4], u16);

impl Default for FontOptions {
    fn default() -> Self {
        Self {
            family: None,
            fallback: Vec::new(),
            size: 15.0,
            line_height: 1.0,
            ligatures: true,
            features: Vec::new(),
            bundled_only: false,
        }
    }
}

/// The measures of a cell, in device pixels. Heights count down from its top.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Metrics {
    /// A cell's width.
    pub width: u32,
    /// A cell's height.
    pub height: u32,
    /// Where letters stand.
    pub baseline: u32,
    /// Where an underline starts.
    pub underline: u32,
    /// Where a line through the text starts.
    pub strike: u32,
    /// The thickness of those lines, and of light box drawing.
    pub stroke: u32,
    /// The size of the em.
    pub size: f32,
}

impl Metrics {
    fn new(face: &Face, options: &FontOptions) -> Self {
        let within = |value: f32, low: f32, high: f32| value.max(low).min(high);
        let size = within(options.size, 4.0, 400.0);
        let font = face.font().metrics(&[]).scale(size);
        let advance = face.font().glyph_metrics(&[]).scale(size).advance_width(face.glyph('0'));
        let natural = within(font.ascent + font.descent + font.leading, size, 2.0 * size);
        let height = (natural * within(options.line_height, 0.5, 3.0)).round();
        let baseline = within(((height + font.ascent - font.descent) / 2.0).round(), 1.0, height);
        let stroke = (size / 15.0).round().max(1.0);
        let line = |y: f32| within(y.round(), 0.0, height - stroke) as u32;
        Self {
            width: within(advance, 2.0, 2.0 * size).round() as u32,
            height: height as u32,
            baseline: baseline as u32,
            underline: line(baseline + (size * 0.11).max(1.0)),
            strike: line(baseline - size * 0.28 - stroke / 2.0),
            stroke: stroke as u32,
            size,
        }
    }
}

/// The text of one cell, and how much room it has.
#[derive(Clone, Copy)]
pub(crate) struct Cluster<'a> {
    pub text: &'a str,
    pub style: FontStyle,
    /// The columns that it takes.
    pub cols: u32,
    /// Whether it may reach into the next column, which is blank.
    pub may_spill: bool,
}

impl Cluster<'_> {
    pub fn base(&self) -> char {
        self.text.chars().find(|&character| character != JOINER).unwrap_or(' ')
    }

    /// Whether `face` has all the characters that are of the base's script.
    fn is_covered_by(&self, face: &Face) -> bool {
        let script = self.base().script();
        self.text.chars().filter(|c| c.script() == script).all(|c| face.glyph(c) != 0)
    }

    fn is_emoji(&self) -> bool {
        let base = self.base();
        let pictorial = base.is_emoji() || base.is_extended_pictographic();
        let asked =
            self.text.contains('\u{fe0f}') || (self.cols >= 2 && !self.text.contains('\u{fe0e}'));
        pictorial && asked
    }
}

/// Whether a character is in a private use area, where icon fonts live.
pub(crate) fn is_icon(character: char) -> bool {
    matches!(character, '\u{e000}'..='\u{f8ff}' | '\u{f0000}'..)
}

/// The chosen fonts at one size.
pub(crate) struct Fonts {
    pub options: FontOptions,
    pub metrics: Metrics,
    /// The chosen families that this machine lacks.
    pub missing: Vec<String>,
    /// The face for each [`FontStyle`].
    text: [Arc<Face>; 4],
    chosen_fallback: Vec<Arc<Face>>,
    bundled_text: [Arc<Face>; 4],
    bundled_symbols: [Arc<Face>; 2],
    /// `None` where pictures must stay as they were in earlier releases.
    bundled_icons: Option<Arc<Face>>,
    /// `None` if only bundled fonts may be used.
    system: Option<SystemFonts>,
    rasterizer: Rasterizer,
}

impl Fonts {
    pub fn new(options: &FontOptions) -> Self {
        let bundled_text = Face::bundled_text();
        let mut system = (!options.bundled_only).then(SystemFonts::default);
        let mut missing = Vec::new();
        let mut family = |name: &String| {
            let found = if face::is_bundled_family(name) {
                Some(bundled_text.clone())
            } else {
                system.as_mut().and_then(|system| system.family(name))
            };
            if found.is_none() {
                missing.push(name.clone());
            }
            found
        };
        let text = options.family.as_ref().and_then(&mut family).unwrap_or(bundled_text.clone());
        let chosen_fallback =
            options.fallback.iter().filter_map(family).map(|[regular, ..]| regular).collect();
        Self {
            options: options.clone(),
            metrics: Metrics::new(&text[0], options),
            missing,
            text,
            chosen_fallback,
            bundled_text,
            bundled_symbols: Face::bundled_symbols(),
            bundled_icons: (!options.bundled_only).then(Face::bundled_icons),
            system,
            rasterizer: Rasterizer::default(),
        }
    }

    /// Changes the options. Zooming does not search the machine's fonts again.
    pub fn set_options(&mut self, options: &FontOptions) {
        let FontOptions { size, line_height, ligatures, .. } = *options;
        if *options == (FontOptions { size, line_height, ligatures, ..self.options.clone() }) {
            self.options = options.clone();
            self.metrics = Metrics::new(&self.text[0], options);
        } else {
            *self = Self::new(options);
        }
    }

    /// Whether this machine's fonts may have changed since they were listed.
    pub fn are_outdated(&self) -> bool {
        self.system.as_ref().is_some_and(SystemFonts::is_outdated)
    }

    pub fn text_face(&self, style: FontStyle) -> &Arc<Face> {
        &self.text[style.index()]
    }

    /// Draws a cluster with the first font that has its base. `None` if there is none.
    pub fn draw(&mut self, cluster: Cluster<'_>) -> Option<(Sprite, Arc<Face>)> {
        let (sprite, face) = self.draw_in_one_face(cluster)?;
        Some((self.add_loose_marks(sprite, &face, cluster), face))
    }

    fn draw_in_one_face(&mut self, cluster: Cluster<'_>) -> Option<(Sprite, Arc<Face>)> {
        let primary = &self.text[cluster.style.index()];
        let mut attempt = |face: &Arc<Face>| {
            let in_grid =
                Arc::ptr_eq(face, primary) && cluster.cols == 1 && !is_icon(cluster.base());
            let fit = if in_grid { GlyphFit::AsDesigned } else { GlyphFit::Fitted };
            let features = if in_grid { &self.options.features[..] } else { &[] };
            let sprite = self.rasterizer.catching_panics(|rasterizer| {
                rasterizer.cluster(face, cluster, fit, &self.metrics, features)
            })?;
            Some((sprite, face.clone()))
        };
        let chosen = || std::iter::once(primary).chain(&self.chosen_fallback);
        if cluster.is_emoji() {
            let in_color = chosen().filter(|face| face.has_color).find_map(&mut attempt);
            if let Some(found) = in_color.or_else(|| self.system.as_mut()?.find_emoji(&mut attempt))
            {
                return Some(found);
            }
        }
        // The bundled symbol fonts have a few unrelated glyphs at the code points of icons and CJK
        // letters, which must not hide the machine's fonts for those.
        // The two columns of an Arabic cluster are a lam and an alef.
        let is_wide_letter = cluster.cols == 2
            && cluster.base().is_alphabetic()
            && cluster.base().script() != Script::Arabic;
        let stray = is_icon(cluster.base()) || is_wide_letter;
        let symbols = self.bundled_symbols.iter().filter(|_| !stray || cluster.is_emoji());
        let bundled = std::iter::once(&self.bundled_text[cluster.style.index()]).chain(symbols);
        let icons = self.bundled_icons.iter().filter(|_| is_icon(cluster.base()));
        let found = chosen().chain(bundled).chain(icons).find_map(&mut attempt);
        if found.is_some() {
            return found;
        }
        // A font for another script may have borrowed a consonant, and not its vowel signs.
        let system = self.system.as_mut()?;
        let whole = |face: &Arc<Face>| cluster.is_covered_by(face).then(|| attempt(face))?;
        system.find(cluster.base(), whole).or_else(|| system.find(cluster.base(), attempt))
    }

    /// Shapes ASCII signs in the text font. Returns each glyph with its column, or `None` if the
    /// font does not join them.
    pub fn ligature(&mut self, signs: &str, style: FontStyle) -> Option<Vec<(u32, GlyphId)>> {
        let face = &self.text[style.index()];
        let glyphs = self.rasterizer.catching_panics(|rasterizer| {
            Some(rasterizer.shape(face, signs, style, self.metrics.size, &self.options.features))
        })?;
        let glyphs: Vec<_> = glyphs.iter().map(|glyph| (glyph.source, glyph.id)).collect();
        let plain = (0..).zip(signs.chars().map(|sign| face.glyph(sign)));
        (!plain.eq(glyphs.iter().copied())).then_some(glyphs)
    }

    /// Draws one glyph of [`Fonts::ligature`].
    pub fn draw_glyph(&mut self, id: GlyphId, style: FontStyle) -> Option<Sprite> {
        self.rasterizer.catching_panics(|rasterizer| {
            rasterizer.glyph(
                &self.text[style.index()],
                id,
                style,
                &self.metrics,
                Some(Strokes::Signs),
            )
        })
    }
}
