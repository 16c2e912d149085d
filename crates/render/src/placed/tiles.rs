//! Images at the size at which they show, cut into tiles.
//!
//! Only tiles in view are made. So neither an image's own size nor its size on the screen matters to
//! a painter, and scrolling scales nothing twice.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use oriel_screen::{Bitmap, BitmapId, ImageLayer, PixelRect, Placement, Rgb};

use super::ImageClock;
use super::translucency::pixel_over;
use crate::color::premultiply;
use crate::resize::resample;
use crate::{HashMap, Image, PixelSize, Point, Rect};

/// The longest side of a tile. Any GPU takes a texture of four times this.
const SIDE: u32 = 512;

/// How many bytes of tiles are kept for frames of animations that will show again.
const SPARE_BYTES: usize = 128 << 20;

/// The most that one screen's images may cost: a unit for each pixel that is read or drawn, and for
/// each byte of a tile. Past it, the lowest images are left out.
const MAX_COST: u64 = 1 << 28;

/// Tiles that cost this much to make are worth another thread.
const COST_PER_THREAD: u64 = 1 << 21;

/// A target with an edge further out than this is not drawn, since no `i32` would hold its size.
const FARTHEST: i64 = 1 << 29;

/// A part of an image, ready to copy.
#[derive(Debug, PartialEq, Eq)]
pub struct Tile {
    /// Its pixels.
    pub image: Image,
    /// Whether it hides all that is under it.
    pub is_opaque: bool,
}

/// A tile on a screen.
#[derive(Clone, Debug)]
pub struct PlacedTile {
    /// What it shows. While it stays in view, it keeps its allocation.
    pub tile: Arc<Tile>,
    /// Its top left corner.
    pub origin: Point,
    /// The part of the screen that it shows in, which lies within it and is not empty.
    pub bounds: Rect,
    /// What it is drawn over and under.
    pub layer: ImageLayer,
}

impl PartialEq for PlacedTile {
    fn eq(&self, other: &Self) -> bool {
        let key = |placed: &Self| (Arc::as_ptr(&placed.tile), placed.origin, placed.bounds);
        key(self) == key(other) && self.layer == other.layer
    }
}

/// Where a screen's cells lie.
#[derive(Clone, Copy, Debug)]
pub struct CellGrid {
    /// The top left corner of the first cell.
    pub origin: Point,
    /// The size of each.
    pub cell: PixelSize,
    /// Nothing shows outside this.
    pub clip: Rect,
    /// The colour that translucent pixels will be painted over. `None` leaves them as they are, for
    /// another terminal to mix.
    pub background: Option<Rgb>,
}

impl CellGrid {
    /// The pixels that show of a rectangle of columns and rows.
    pub fn pixels(&self, cells: Rect) -> Rect {
        let PixelSize { width, height } = self.cell;
        let x = self.origin.x + cells.x * width as i32;
        let y = self.origin.y + cells.y * height as i32;
        Rect::new(x, y, cells.width * width, cells.height * height).intersect(self.clip)
    }

    /// A placement's target, scaled with the cells. Each edge is rounded by itself, and always in the
    /// same direction, so that the pieces of one image join.
    fn target(&self, placement: &Placement) -> Option<Rect> {
        let Placement { cells, target, cell_size, .. } = *placement;
        let edge = |origin: i32, cell: u16, pixels: i64, from: u32, to: u32| {
            let scaled =
                (pixels * i64::from(to) + i64::from(from / 2)).checked_div_euclid(from.into())?;
            let edge = i64::from(origin) + i64::from(cell) * i64::from(to) + scaled;
            (edge.abs() <= FARTHEST).then_some(edge as i32)
        };
        let across = |x| edge(self.origin.x, cells.col, x, cell_size.width, self.cell.width);
        let down = |y| edge(self.origin.y, cells.row, y, cell_size.height, self.cell.height);
        let left = across(target.x.into())?;
        let top = down(target.y.into())?;
        let right = across(i64::from(target.x) + i64::from(target.width))?;
        let bottom = down(i64::from(target.y) + i64::from(target.height))?;
        Some(Rect::between(left, top, right.max(left + 1), bottom.max(top + 1)))
    }
}

/// All that a tile's pixels depend on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct TileKey {
    bitmap: BitmapId,
    source: PixelRect,
    /// What all of `source` is scaled to. It lies at the origin.
    scaled: Rect,
    /// The tile's part of that.
    part: Rect,
    background: Option<Rgb>,
}

impl TileKey {
    fn cost_to_make(&self) -> u64 {
        let source = u64::from(self.source.width) * u64::from(self.source.height);
        let pixels = self.part.area() as u64;
        4 * pixels + source * pixels / self.scaled.area() as u64
    }

    fn make(&self, bitmap: &Bitmap) -> Tile {
        let Self { source, scaled, part, background, .. } = *self;
        let (samples, _) = bitmap.rgba().as_chunks::<4>();
        let read = |start: Point, row: &mut [u32]| {
            let x = (source.x + start.x) as usize;
            let y = (source.y + start.y) as usize;
            convert(&samples[y * bitmap.size().width as usize + x..][..row.len()], background, row);
        };
        let image =
            resample(PixelSize::new(source.width, source.height), scaled.size(), part, read);
        let is_opaque = image.pixels.iter().fold(u32::MAX, |all, pixel| all & pixel) >> 24 == 255;
        Tile { image, is_opaque }
    }
}

/// Turns a bitmap's samples into pixels. Most rows are opaque, and need only their bytes moved.
fn convert(samples: &[[u8; 4]], background: Option<Rgb>, row: &mut [u32]) {
    let mut all = u32::MAX;
    for (pixel, sample) in row.iter_mut().zip(samples) {
        let abgr = u32::from_le_bytes(*sample);
        *pixel = abgr & 0xff00_ff00 | (abgr & 0xff) << 16 | (abgr >> 16) & 0xff;
        all &= abgr;
    }
    if all >> 24 != 255 {
        for (pixel, sample) in row.iter_mut().zip(samples) {
            *pixel = match background {
                Some(background) => pixel_over(*sample, background),
                None => premultiply(*sample),
            };
        }
    }
}

struct CachedTile {
    tile: Arc<Tile>,
    /// The number of the last frame that showed it.
    shown_in: u64,
}

/// Makes tiles, and keeps them from one frame to the next.
#[derive(Default)]
pub struct ImageTiles {
    cached: HashMap<TileKey, CachedTile>,
    frame: u64,
    /// Every bitmap of the animations in this frame.
    animated: HashSet<BitmapId>,
}

impl ImageTiles {
    /// Starts a frame, and drops the tiles that the last one had no use for.
    pub fn next_frame(&mut self) {
        let mut spare = 0;
        self.cached.retain(|key, cached| {
            if cached.shown_in == self.frame {
                return true;
            }
            if !self.animated.contains(&key.bitmap) {
                return false;
            }
            spare += 4 * key.part.area();
            spare <= SPARE_BYTES
        });
        self.animated.clear();
        self.frame += 1;
    }

    /// The tiles that show `placements`, back to front.
    pub fn place(
        &mut self,
        placements: &[Placement],
        clock: &ImageClock,
        grid: CellGrid,
    ) -> Vec<PlacedTile> {
        let mut wanted = Vec::new();
        let mut missing = HashMap::default();
        let mut cost = 0;
        for placement in placements.iter().rev() {
            let Some(target) = grid.target(placement) else { continue };
            let shown = grid.pixels(placement.cells.into()).intersect(target);
            let bitmap = clock.bitmap(&placement.image);
            if shown.is_empty() || !lies_within(placement.source, bitmap) {
                continue;
            }
            if placement.image.frames.len() > 1 && !self.animated.contains(&bitmap.id()) {
                self.animated.extend(placement.image.frames.iter().map(|frame| frame.bitmap.id()));
            }
            let scaled = Rect::new(0, 0, target.width, target.height);
            for part in squares_over(shown.offset(-target.x, -target.y)) {
                let part = part.intersect(scaled);
                let key = TileKey {
                    bitmap: bitmap.id(),
                    source: placement.source,
                    scaled,
                    part,
                    background: grid.background,
                };
                let place = part.offset(target.x, target.y);
                let bounds = place.intersect(shown);
                // A tile from an earlier frame counts too, so that what shows never depends on the past.
                let is_paid = missing.contains_key(&key)
                    || self.cached.get(&key).is_some_and(|old| old.shown_in == self.frame);
                cost += bounds.area() as u64 + if is_paid { 0 } else { key.cost_to_make() };
                if cost > MAX_COST {
                    break;
                }
                match self.cached.get_mut(&key) {
                    Some(cached) => cached.shown_in = self.frame,
                    None => _ = missing.insert(key, bitmap),
                }
                wanted.push((key, place.origin(), bounds, placement.layer()));
            }
        }
        for (key, tile) in make_all(&Vec::from_iter(missing)) {
            self.cached.insert(key, CachedTile { tile: Arc::new(tile), shown_in: self.frame });
        }
        let placed = wanted.into_iter().rev().map(|(key, origin, bounds, layer)| PlacedTile {
            tile: self.cached[&key].tile.clone(),
            origin,
            bounds,
            layer,
        });
        placed.collect()
    }
}

/// Makes tiles, on several processors if there is much to do.
fn make_all(tiles: &[(TileKey, &Bitmap)]) -> Vec<(TileKey, Tile)> {
    let next = AtomicUsize::new(0);
    let work = || {
        let taken = std::iter::from_fn(|| tiles.get(next.fetch_add(1, Ordering::Relaxed)));
        taken.map(|(key, bitmap)| (*key, key.make(bitmap))).collect::<Vec<_>>()
    };
    let cost: u64 = tiles.iter().map(|(key, _)| key.cost_to_make()).sum();
    let worth = (cost / COST_PER_THREAD) as usize;
    if worth < 2 {
        return work();
    }
    let threads = thread::available_parallelism().map_or(1, usize::from).min(worth);
    thread::scope(|scope| {
        // If the system has no thread to spare, this one does it all.
        let start = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
        let others: Vec<_> = (1..threads).filter_map(start).collect();
        let mut made = work();
        for other in others {
            made.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        made
    })
}

/// The emulator promises this, but a window must outlive a host that is wrong.
fn lies_within(PixelRect { x, y, width, height }: PixelRect, bitmap: &Bitmap) -> bool {
    let source = Rect::new(x, y, width, height);
    let whole = Rect::new(0, 0, bitmap.size().width, bitmap.size().height);
    !source.is_empty() && whole.intersect(source) == source
}

/// The squares that `area` touches, of a grid that starts at the origin.
fn squares_over(area: Rect) -> impl Iterator<Item = Rect> {
    let starts = |from: i32, to: i32| (from - from % SIDE as i32..to).step_by(SIDE as usize);
    starts(area.y, area.bottom())
        .flat_map(move |y| starts(area.x, area.right()).map(move |x| Rect::new(x, y, SIDE, SIDE)))
}
