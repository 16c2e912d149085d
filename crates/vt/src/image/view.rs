//! From some rows and the gallery to what a painter draws.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use oriel_screen::{
    Bitmap, BitmapId, CellRect, IMAGE_PLACEHOLDER, Image, ImageFrame, ImageStrip, PixelRect,
    PixelSize, Placement, Playback, Row, Size,
};

use super::format::without_panic;
use super::placeholder::placeholders;
use super::{Anchor, Format, Frame, Gallery, MAX_PIXELS_IN_VIEW, StoredImage, gif};

/// All the placements of a screen together cover its cells at most this many times.
const MAX_LAYERS: u64 = 16;

/// A cell, counted from the screen's top left. It may lie off the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Corner {
    row: i64,
    col: i64,
}

/// A rectangle of a screen that shows part of a placement.
#[derive(Clone, Debug)]
pub struct Piece {
    pub placement: u32,
    /// Where the placement's first cell would be.
    corner: Corner,
    pub rows: Range<i64>,
    pub cols: Range<i64>,
}

fn overlap(one: &Range<i64>, other: Range<i64>) -> Range<i64> {
    one.start.max(other.start)..one.end.min(other.end)
}

impl Gallery {
    /// What `rows` show of the placements, in as few pieces as stacking rows gives.
    pub fn pieces(&self, rows: &[Arc<Row>], size: Size, on_alternate: bool) -> Vec<Piece> {
        let mut pieces = Vec::new();
        let prototypes = self.prototypes(on_alternate);
        for (row, line) in (0..).zip(rows) {
            pieces.extend(strip_pieces(row, line));
            if !prototypes.is_empty() {
                add_placeholder_pieces(row, line, &prototypes, &mut pieces);
            }
        }
        self.add_relative_pieces(&mut pieces);
        pieces.retain_mut(|piece| self.clip(piece, size));
        pieces.sort_by_key(|p| (p.placement, p.corner, p.cols.start, p.cols.end, p.rows.start));
        pieces.dedup_by(|next, last| {
            let joins = (next.placement, next.corner, &next.cols)
                == (last.placement, last.corner, &last.cols)
                && next.rows.start <= last.rows.end;
            if joins {
                last.rows.end = last.rows.end.max(next.rows.end);
            }
            joins
        });
        pieces
    }

    /// The image that ends a line of the primary screen, if it is made of placeholders and the line
    /// is wider than `cols`. As a strip it is cut off like other images, where text would wrap.
    pub fn overhanging_strip(&self, line: &Row, cols: usize) -> Option<ImageStrip> {
        let width = line.width();
        if width as usize <= cols || !line.text().contains(IMAGE_PLACEHOLDER) {
            return None;
        }
        let mut pieces = Vec::new();
        add_placeholder_pieces(0, line, &self.prototypes(false), &mut pieces);
        let Piece { placement, corner, cols, .. } = pieces.pop()?;
        let part = CellRect {
            row: (-corner.row).try_into().ok()?,
            col: (cols.start - corner.col).try_into().ok()?,
            rows: 1,
            cols: (cols.end - cols.start).try_into().ok()?,
        };
        let strip = ImageStrip { placement, col: cols.start as u32, part, is_inline: true };
        (cols.end >= line.col_of(line.trimmed().len()).into()).then_some(strip)
    }

    /// `line`, with its [overhanging strip](Gallery::overhanging_strip) in place of those placeholders.
    pub fn fit_line(&self, line: Row, cols: u16) -> Row {
        let Some(strip) = self.overhanging_strip(&line, cols.into()) else { return line };
        let mut fitted = Row::default();
        for cell in line.cells().take_while(|cell| cell.col < strip.col) {
            fitted.push(cell.text, cell.span.fit, cell.span.style, cell.span.link.as_ref());
        }
        fitted.trim_end();
        fitted.marks = line.marks;
        fitted.strips = line.strips;
        fitted.strips.push(strip);
        fitted
    }

    /// The placements that placeholders can name, by the ids of image and placement.
    fn prototypes(&self, on_alternate: bool) -> HashMap<(u32, u32), u32> {
        let mut prototypes = HashMap::new();
        for (&serial, placement) in &self.placements {
            if placement.anchor == Anchor::Placeholders
                && let image = &self.images[&placement.image]
                && image.on_alternate == on_alternate
            {
                prototypes.extend([((image.id, placement.id), serial), ((image.id, 0), serial)]);
            }
        }
        prototypes
    }

    fn add_relative_pieces(&self, pieces: &mut Vec<Piece>) {
        let mut corners = BTreeMap::new();
        for piece in pieces.iter() {
            let corner = match self.placements.get(&piece.placement).map(|parent| parent.anchor) {
                Some(Anchor::Placeholders) => {
                    Corner { row: piece.rows.start, col: piece.cols.start }
                }
                _ => piece.corner,
            };
            let least: &mut Corner = corners.entry(piece.placement).or_insert(corner);
            *least = Corner { row: least.row.min(corner.row), col: least.col.min(corner.col) };
        }
        for (&placement, _) in self.placements.iter().filter(|(_, it)| it.parent().is_some()) {
            let mut offset = Corner { row: 0, col: 0 };
            for (serial, above) in self.lineage(placement) {
                if let Anchor::Relative { cols, rows, .. } = above.anchor {
                    offset.row += i64::from(rows);
                    offset.col += i64::from(cols);
                } else if let Some(root) = corners.get(&serial) {
                    let corner = Corner { row: root.row + offset.row, col: root.col + offset.col };
                    pieces.push(Piece { placement, corner, rows: 0..i64::MAX, cols: 0..i64::MAX });
                }
            }
        }
    }

    /// Cuts a piece to the screen and to its placement, and says whether anything is left.
    fn clip(&self, piece: &mut Piece, size: Size) -> bool {
        let Some(placement) = self.placements.get(&piece.placement) else { return false };
        let Corner { row, col } = piece.corner;
        let own_rows = row..row + i64::from(placement.layout.rows);
        let own_cols = col..col + i64::from(placement.layout.cols);
        piece.rows = overlap(&overlap(&piece.rows, own_rows), 0..size.rows.into());
        piece.cols = overlap(&overlap(&piece.cols, own_cols), 0..size.cols.into());
        !piece.rows.is_empty() && !piece.cols.is_empty()
    }

    /// What to draw over `rows`, from the bottom up. Past `MAX_LAYERS` the lowest is left out. Bitmaps
    /// that `earlier` has are shared with it, so that they are not decoded again.
    pub fn view(
        &self,
        rows: &[Arc<Row>],
        size: Size,
        on_alternate: bool,
        earlier: &[Placement],
    ) -> Vec<Placement> {
        if self.placements.is_empty() {
            return Vec::new();
        }
        let mut pieces = self.pieces(rows, size, on_alternate);
        pieces.sort_by_key(|piece| {
            let placement = &self.placements[&piece.placement];
            (placement.z, self.images[&placement.image].id, piece.placement)
        });
        let known = Placement::bitmaps(earlier);
        let mut cells_left = MAX_LAYERS * u64::from(size.cols) * u64::from(size.rows);
        let mut pixels_left = MAX_PIXELS_IN_VIEW;
        let mut images = HashMap::new();
        let mut view = Vec::new();
        for piece in pieces.iter().rev() {
            let cells = piece.cells();
            let area = u64::from(cells.rows) * u64::from(cells.cols);
            let Some(left) = cells_left.checked_sub(area) else { break };
            cells_left = left;
            let placement = &self.placements[&piece.placement];
            let image = images
                .entry(placement.image)
                .or_insert_with(|| self.image(placement.image, &mut pixels_left, &known));
            let layout = placement.layout;
            let source =
                if image.stands_for.is_some() { image.size().into() } else { layout.source };
            let skipped = |cells: i64, pixels: u32| (cells * i64::from(pixels)) as i32;
            let x =
                layout.target.x - skipped(piece.cols.start - piece.corner.col, layout.cell.width);
            let y =
                layout.target.y - skipped(piece.rows.start - piece.corner.row, layout.cell.height);
            view.push(Placement {
                id: piece.placement,
                image: image.clone(),
                cells,
                source,
                target: PixelRect { x, y, ..layout.target },
                cell_size: layout.cell,
                z: placement.z,
            });
        }
        view.reverse();
        view
    }

    /// An image for painters. If only one frame fits in `pixels_left`, it stands still, and if none
    /// does, it gets a stand-in.
    fn image(
        &self,
        serial: u32,
        pixels_left: &mut u64,
        known: &HashMap<BitmapId, &Bitmap>,
    ) -> Arc<Image> {
        let StoredImage { size, ref frames, current, playback, .. } = self.images[&serial];
        let all_fit = size.area() * frames.len() as u64 <= *pixels_left;
        let (frames, current, playback) = match all_fit {
            true => (&frames[..], current, playback),
            false => (&frames[current..=current], 0, Playback::Stopped),
        };
        let Some(left) = pixels_left.checked_sub(size.area() * frames.len() as u64) else {
            return Arc::new(Image::stand_in(serial, size));
        };
        *pixels_left = left;
        let mut gifs = HashMap::new();
        let frames = frames.iter().map(|frame| {
            let id = bitmap_id(frame, size);
            let bitmap = match known.get(&id) {
                Some(&bitmap) => bitmap.clone(),
                None => self.bitmap(id, frame, size, &mut gifs),
            };
            ImageFrame { bitmap, gap: Duration::from_millis(frame.gap_ms.into()) }
        });
        let frames = frames.collect();
        Arc::new(Image { id: serial, frames, current, playback, stands_for: None })
    }

    /// The frames of one GIF share a decoder, which is kept in `gifs`.
    fn bitmap(
        &self,
        id: BitmapId,
        &Frame { data, format, index, .. }: &Frame,
        size: PixelSize,
        gifs: &mut HashMap<super::DataId, Arc<Mutex<gif::Frames>>>,
    ) -> Bitmap {
        let bytes = self.data[&data].0.clone();
        if format != Format::Gif {
            let spare = self.spare.clone();
            return Bitmap::deferred(id, size, move || spare.take_or_decode(format, &bytes, size));
        }
        let new = || Arc::new(Mutex::new(gif::Frames::new(bytes, size)));
        let frames = gifs.entry(data).or_insert_with(new).clone();
        Bitmap::deferred(id, size, move || without_panic(|| frames.lock().ok()?.get(index)))
    }
}

impl Piece {
    fn cells(&self) -> CellRect {
        CellRect {
            row: self.rows.start as u16,
            col: self.cols.start as u16,
            rows: (self.rows.end - self.rows.start) as u16,
            cols: (self.cols.end - self.cols.start) as u16,
        }
    }
}

/// Recordings store hashes of these, so the numbers of the formats are fixed.
fn bitmap_id(frame: &Frame, size: PixelSize) -> BitmapId {
    let parts = [frame.data.0, frame.format as u64, frame.index.into()];
    BitmapId::of(size, parts.map(u64::to_le_bytes).as_flattened())
}

fn strip_pieces(row: i64, line: &Row) -> impl Iterator<Item = Piece> {
    line.strips.iter().map(move |strip| {
        let col = i64::from(strip.col);
        let part = strip.part;
        Piece {
            placement: strip.placement,
            corner: Corner { row: row - i64::from(part.row), col: col - i64::from(part.col) },
            rows: row..row + i64::from(part.rows),
            cols: col..col + i64::from(part.cols),
        }
    })
}

fn add_placeholder_pieces(
    row: i64,
    line: &Row,
    prototypes: &HashMap<(u32, u32), u32>,
    pieces: &mut Vec<Piece>,
) {
    for cell in placeholders(line) {
        let Some(&placement) = prototypes.get(&(cell.image, cell.placement)) else { continue };
        let col = i64::from(cell.screen_col);
        let corner = Corner { row: row - i64::from(cell.row), col: col - i64::from(cell.col) };
        match pieces.last_mut() {
            Some(last)
                if (last.placement, last.corner) == (placement, corner)
                    && (last.rows.start, last.cols.end) == (row, col) =>
            {
                last.cols.end += 1;
            }
            _ => pieces.push(Piece { placement, corner, rows: row..row + 1, cols: col..col + 1 }),
        }
    }
}
