//! A screen's images on the wire. A bitmap is sent once, and then named for as long as it is in view.
//!
//! Its pixels follow the packet instead of lying in it, so that neither side has to copy them.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Read};
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use oriel_screen::{
    Bitmap, BitmapId, CellRect, Image, ImageFrame, PixelRect, PixelSize, Placement, Playback,
};
use serde::{Deserialize, Serialize};

use crate::packet;

#[derive(Clone, Serialize, Deserialize)]
struct NewBitmap {
    id: BitmapId,
    size: PixelSize,
    is_damaged: bool,
    #[serde(skip)]
    rgba: Bytes,
}

impl std::fmt::Debug for NewBitmap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "NewBitmap({:?}, {})", self.id, self.size)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct SentImage {
    frames: Vec<(BitmapId, Duration)>,
    current: usize,
    playback: Playback,
    stands_for: Option<PixelSize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct SentPlacement {
    id: u32,
    image: u32,
    cells: CellRect,
    source: PixelRect,
    target: PixelRect,
    cell_size: PixelSize,
    z: i32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum ImageUpdate {
    /// They are as before.
    Kept,
    Changed(Changed),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Changed {
    bitmaps: Vec<NewBitmap>,
    images: BTreeMap<u32, SentImage>,
    placements: Vec<SentPlacement>,
}

impl ImageUpdate {
    /// `before` is `None` if the viewer's screen is not known.
    pub fn between(before: Option<&[Placement]>, after: &[Placement]) -> Self {
        if before == Some(after) {
            return Self::Kept;
        }
        let known = Placement::bitmaps(before.unwrap_or_default());
        let mut changed = Changed::default();
        for (id, bitmap) in Placement::bitmaps(after) {
            if !known.contains_key(&id) {
                let rgba = bitmap.rgba().clone();
                changed.bitmaps.push(NewBitmap {
                    id,
                    size: bitmap.size(),
                    is_damaged: bitmap.is_damaged(),
                    rgba,
                });
            }
        }
        for &Placement { id, ref image, cells, source, target, cell_size, z } in after {
            changed.images.entry(image.id).or_insert_with(|| SentImage::of(image));
            let image = image.id;
            changed.placements.push(SentPlacement {
                id,
                image,
                cells,
                source,
                target,
                cell_size,
                z,
            });
        }
        Self::Changed(changed)
    }

    pub fn pixels(&self) -> impl Iterator<Item = &Bytes> {
        let bitmaps = match self {
            Self::Kept => &[][..],
            Self::Changed(changed) => &changed.bitmaps,
        };
        bitmaps.iter().map(|new| &new.rgba)
    }

    pub fn read_pixels(&mut self, reader: &mut impl Read) -> io::Result<()> {
        let Self::Changed(changed) = self else { return Ok(()) };
        for new in &mut changed.bitmaps {
            let length = new.size.area().saturating_mul(4);
            new.rgba = packet::read_bytes(reader, length, packet::MAX_TO_CLIENT)?.into();
        }
        Ok(())
    }

    pub fn apply(self, before: &[Placement]) -> Vec<Placement> {
        let Self::Changed(Changed { bitmaps, images, placements }) = self else {
            return before.to_vec();
        };
        let new = bitmaps.into_iter().filter_map(|new| {
            Some(Bitmap::with_id(new.id, new.size, new.rgba)?.marked_damaged(new.is_damaged))
        });
        let known = Placement::bitmaps(before).into_values().cloned().chain(new);
        let known: HashMap<_, _> = known.map(|bitmap| (bitmap.id(), bitmap)).collect();
        let images = images.into_iter().filter_map(|(id, it)| Some((id, it.unpack(id, &known)?)));
        let images: HashMap<_, _> = images.collect();
        let unpack = |SentPlacement { id, image, cells, source, target, cell_size, z }| {
            let image = images.get(&image)?.clone();
            Some(Placement { id, image, cells, source, target, cell_size, z })
        };
        placements.into_iter().filter_map(unpack).collect()
    }
}

impl SentImage {
    fn of(image: &Image) -> Self {
        let frames = image.frames.iter().map(|frame| (frame.bitmap.id(), frame.gap)).collect();
        let Image { current, playback, stands_for, .. } = *image;
        Self { frames, current, playback, stands_for }
    }

    fn unpack(self, id: u32, bitmaps: &HashMap<BitmapId, Bitmap>) -> Option<Arc<Image>> {
        let Self { frames, current, playback, stands_for } = self;
        let frame = |(id, gap)| Some(ImageFrame { bitmap: bitmaps.get(&id)?.clone(), gap });
        let frames: Vec<_> = frames.into_iter().map(frame).collect::<Option<_>>()?;
        let is_valid = current < frames.len();
        is_valid.then(|| Arc::new(Image { id, frames, current, playback, stands_for }))
    }
}
