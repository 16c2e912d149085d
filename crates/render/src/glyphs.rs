//! Every sprite in use, each made once and then found by what it shows.

use std::sync::Arc;

use oriel_screen::IMAGE_PLACEHOLDER;
use swash::GlyphId;
use swash::text::{Category, Codepoint};

use crate::figures::Figure;
use crate::fonts::{Cluster, Face, FontStyle, Fonts};
use crate::{FontOptions, HashMap, Metrics, Pixels, Rect, Sprite, SpriteEpoch, SpriteId};

/// Past this many bytes, the cache starts afresh with the next frame.
const MAX_BYTES: usize = 48 << 20;

/// Roughly what remembering one key costs.
const ENTRY_BYTES: usize = 128;

/// A sprite, and where it goes relative to its cell.
#[derive(Clone, Copy)]
pub(crate) struct Glyph {
    pub id: SpriteId,
    pub rect: Rect,
    /// It has colours of its own.
    pub colored: bool,
}

/// What made a sprite.
pub(crate) enum Origin {
    Font(Arc<Face>),
    Figure,
    /// It stands in for a character that no font has.
    Missing(char),
}

pub(crate) struct Glyphs {
    pub fonts: Fonts,
    pub epoch: SpriteEpoch,
    shades: Option<u8>,
    cache: Cache,
}

type ByText<T> = HashMap<Box<str>, Option<T>>;

/// Everything besides its text that decides how a cluster is drawn.
#[derive(PartialEq, Eq, Hash)]
struct ClusterKind {
    style: FontStyle,
    cols: u32,
    may_spill: bool,
}

struct CachedSprite {
    sprite: Sprite,
    origin: Origin,
}

/// Each map holds `None` for text that draws nothing, such as a space.
#[derive(Default)]
struct Cache {
    sprites: Vec<CachedSprite>,
    bytes: usize,
    /// Indexed by style and then by character. The outer `None` means that it was never drawn.
    ascii: Vec<Option<Option<Glyph>>>,
    clusters: HashMap<ClusterKind, ByText<Glyph>>,
    ligatures: [ByText<Arc<[Glyph]>>; 4],
    ligature_parts: HashMap<(FontStyle, GlyphId), Option<Glyph>>,
    figures: HashMap<Figure, Option<Glyph>>,
}

impl Cache {
    fn new() -> Self {
        Self { ascii: vec![None; FontStyle::ALL.len() * 128], ..Self::default() }
    }
}

impl Glyphs {
    pub fn new(options: &FontOptions) -> Self {
        Self {
            fonts: Fonts::new(options),
            epoch: SpriteEpoch::next(),
            shades: None,
            cache: Cache::new(),
        }
    }

    pub fn clear(&mut self) {
        self.epoch = SpriteEpoch::next();
        self.cache = Cache::new();
    }

    pub fn is_overfull(&self) -> bool {
        self.cache.bytes > MAX_BYTES
    }

    /// Rounds the coverage of masks made from now on to this many levels.
    pub fn limit_shades(&mut self, shades: u8) {
        self.shades = Some(shades);
    }

    pub fn metrics(&self) -> Metrics {
        self.fonts.metrics
    }

    pub fn len(&self) -> usize {
        self.cache.sprites.len()
    }

    #[inline]
    pub fn sprite(&self, id: SpriteId) -> &Sprite {
        &self.cache.sprites[id.index()].sprite
    }

    pub fn origin(&self, id: SpriteId) -> &Origin {
        &self.cache.sprites[id.index()].origin
    }

    /// The same as [`Glyphs::cluster`] for a narrow ASCII character, only faster.
    #[inline]
    pub fn ascii(&mut self, byte: u8, style: FontStyle) -> Option<Glyph> {
        let index = style.index() * 128 + usize::from(byte);
        self.cache.ascii[index].unwrap_or_else(|| {
            let mut buffer = [0; 4];
            let text = char::from(byte).encode_utf8(&mut buffer);
            let glyph = self.draw(Cluster { text, style, cols: 1, may_spill: false });
            *self.cache.ascii[index].insert(glyph)
        })
    }

    pub fn cluster(&mut self, cluster: Cluster<'_>) -> Option<Glyph> {
        let kind =
            ClusterKind { style: cluster.style, cols: cluster.cols, may_spill: cluster.may_spill };
        if let Some(known) = self.cache.clusters.get(&kind).and_then(|map| map.get(cluster.text)) {
            return *known;
        }
        let glyph = self.draw(cluster);
        self.cache.bytes += ENTRY_BYTES + cluster.text.len();
        self.cache.clusters.entry(kind).or_default().insert(cluster.text.into(), glyph);
        glyph
    }

    /// The glyphs of a run of ASCII signs, relative to its first cell; `None` if they do not join.
    pub fn ligature(&mut self, signs: &str, style: FontStyle) -> Option<Arc<[Glyph]>> {
        if let Some(known) = self.cache.ligatures[style.index()].get(signs) {
            return known.clone();
        }
        let width = self.metrics().width;
        let glyphs = self.fonts.ligature(signs, style).map(|parts| {
            let placed = parts.into_iter().filter_map(|(col, id)| {
                let glyph = self.ligature_part(id, style)?;
                Some(Glyph { rect: glyph.rect.offset((col * width) as i32, 0), ..glyph })
            });
            placed.collect::<Arc<[Glyph]>>()
        });
        self.cache.bytes += ENTRY_BYTES + signs.len() * (1 + size_of::<Glyph>());
        self.cache.ligatures[style.index()].insert(signs.into(), glyphs.clone());
        glyphs
    }

    fn ligature_part(&mut self, id: GlyphId, style: FontStyle) -> Option<Glyph> {
        if let Some(known) = self.cache.ligature_parts.get(&(style, id)) {
            return *known;
        }
        let origin = Origin::Font(self.fonts.text_face(style).clone());
        let glyph = self.fonts.draw_glyph(id, style).map(|sprite| self.keep(sprite, origin));
        self.cache.ligature_parts.insert((style, id), glyph);
        glyph
    }

    pub fn figure(&mut self, figure: Figure) -> Option<Glyph> {
        if let Some(known) = self.cache.figures.get(&figure) {
            return *known;
        }
        let glyph = figure.draw(&self.metrics()).map(|sprite| self.keep(sprite, Origin::Figure));
        self.cache.figures.insert(figure, glyph);
        glyph
    }

    #[cold]
    fn draw(&mut self, cluster: Cluster<'_>) -> Option<Glyph> {
        let blank = |c: char| {
            let ignorable = matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{115f}' | '\u{3164}');
            c.is_whitespace() || c.is_control() || ignorable || c.category() == Category::Format
        };
        let base = cluster.base();
        if base == IMAGE_PLACEHOLDER || cluster.text.chars().all(blank) {
            return None;
        }
        if let Some(figure) = Figure::of(base) {
            return self.figure(figure);
        }
        let (sprite, origin) = match self.fonts.draw(cluster) {
            Some((sprite, face)) => (sprite, Origin::Font(face)),
            None if blank(base) => return None,
            None => (Figure::Missing(cluster.cols).draw(&self.metrics())?, Origin::Missing(base)),
        };
        Some(self.keep(sprite, origin))
    }

    fn keep(&mut self, mut sprite: Sprite, origin: Origin) -> Glyph {
        if let Some(shades) = self.shades
            && let Pixels::Mask(mask) = &mut sprite.pixels
        {
            let steps = u32::from(shades) - 1;
            for coverage in mask {
                *coverage = ((u32::from(*coverage) * steps + 127) / 255 * 255 / steps) as u8;
            }
        }
        let colored = matches!(sprite.pixels, Pixels::Color(_));
        let glyph = Glyph { id: SpriteId::new(self.len()), rect: sprite.rect, colored };
        self.cache.bytes += ENTRY_BYTES + sprite.bytes();
        self.cache.sprites.push(CachedSprite { sprite, origin });
        glyph
    }
}
