//! Small pictures that quads show: glyphs, cell graphics and rounded corners.

use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::Rect;
use crate::cpu::rows;

/// Identifies one numbering of sprites. A scene starts a new epoch whenever it empties its cache of
/// sprites, and no two scenes share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SpriteEpoch(u64);

impl SpriteEpoch {
    pub(crate) fn next() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// Names a sprite of a [`Scene`](crate::Scene), for as long as its [`SpriteEpoch`] lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SpriteId(NonZeroU32);

impl SpriteId {
    pub(crate) fn new(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    /// Sprites are numbered from 0, without gaps.
    #[inline]
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// A sprite's pixels, row by row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pixels {
    /// How much of each pixel the quad's colour covers.
    Mask(Vec<u8>),
    /// Premultiplied `0xAARRGGBB`. Of the quad's colour, only the opacity counts.
    Color(Vec<u32>),
}

/// A small picture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sprite {
    /// Its size, and where it sits relative to the top left corner of its cell.
    pub rect: Rect,
    /// What it shows.
    pub pixels: Pixels,
}

impl Sprite {
    pub(crate) fn bytes(&self) -> usize {
        match &self.pixels {
            Pixels::Mask(mask) => mask.len(),
            Pixels::Color(pixels) => 4 * pixels.len(),
        }
    }

    /// A mask without its empty margins. `None` if the whole mask is empty.
    pub(crate) fn cropped(bounds: Rect, mask: &[u8]) -> Option<Sprite> {
        let lines = (bounds.y..).zip(mask.chunks_exact(bounds.width.max(1) as usize));
        let covered = lines.filter_map(|(y, line)| {
            let first = line.iter().position(|&coverage| coverage > 0)?;
            let last = line.iter().rposition(|&coverage| coverage > 0)?;
            Some(Rect::new(bounds.x + first as i32, y, (last - first + 1) as u32, 1))
        });
        let rect = covered.reduce(Rect::union)?;
        let cropped = rows(mask, bounds, rect).flatten().copied().collect();
        Some(Sprite { rect, pixels: Pixels::Mask(cropped) })
    }

    /// Lays masks over one another. `None` if that leaves nothing to see.
    pub(crate) fn merge(mut parts: Vec<Sprite>) -> Option<Sprite> {
        parts.retain(|part| !part.rect.is_empty());
        if parts.len() < 2 {
            return parts.pop();
        }
        let rect = parts.iter().fold(Rect::default(), |rect, part| rect.union(part.rect));
        let mut merged = vec![0u8; rect.area()];
        for part in &parts {
            let Pixels::Mask(mask) = &part.pixels else { continue };
            let at = part.rect.offset(-rect.x, -rect.y);
            let rows = merged.chunks_exact_mut(rect.width as usize).skip(at.y as usize);
            for (to, from) in rows.zip(mask.chunks_exact(at.width as usize)) {
                for (to, from) in to[at.x as usize..].iter_mut().zip(from) {
                    *to = to.saturating_add(*from);
                }
            }
        }
        Some(Sprite { rect, pixels: Pixels::Mask(merged) })
    }
}
