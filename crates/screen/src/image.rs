//! Images: their pixels, and the frames of an animation.

use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A width and a height in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct PixelSize {
    pub width: u32,
    pub height: u32,
}

impl PixelSize {
    /// The number of pixels.
    pub fn area(self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }
}

impl fmt::Display for PixelSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

/// A digest of what a bitmap was made from. Equal ids mean equal pixels, in any session and process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BitmapId(pub u64);

impl BitmapId {
    /// The id of a bitmap of `size` that is made from `bytes`.
    pub fn of(size: PixelSize, bytes: &[u8]) -> Self {
        Self(xxh3_64_with_seed(bytes, u64::from(size.width) << 32 | u64::from(size.height)))
    }
}

/// Pixels that never change. Clones share them, and compare by id.
#[derive(Clone)]
pub struct Bitmap {
    id: BitmapId,
    size: PixelSize,
    pixels: Pixels,
}

#[derive(Clone)]
enum Pixels {
    Ready(Bytes),
    /// The red cross that stands for an image which could not be decoded.
    DamageSign(Bytes),
    Deferred(Arc<Deferred>),
}

struct Deferred {
    decode: Box<dyn Fn() -> Option<Bytes> + Send + Sync + RefUnwindSafe>,
    decoded: OnceLock<Bytes>,
    /// Known once it has been decoded, even if the pixels were not kept.
    is_damaged: OnceLock<bool>,
}

impl Deferred {
    fn try_decode(&self, size: PixelSize) -> Option<Bytes> {
        (self.decode)().filter(|rgba| rgba.len() as u64 == 4 * size.area())
    }

    fn decode(&self, size: PixelSize) -> Bytes {
        let rgba = self.try_decode(size);
        self.is_damaged.get_or_init(|| rgba.is_none());
        rgba.unwrap_or_else(|| damage_sign(size))
    }
}

const GREY: [u8; 4] = [96, 96, 96, 255];

/// What shows in place of an image that cannot be decoded: a red cross on grey.
fn damage_sign(PixelSize { width, height }: PixelSize) -> Bytes {
    const RED: [u8; 4] = [224, 48, 48, 255];
    let width = width as usize;
    let height = height as usize;
    let stroke = (width / 32).max(width.div_ceil(height));
    let mut pixels = vec![GREY; width * height];
    for (y, row) in pixels.chunks_exact_mut(width).enumerate() {
        let start = y * width / height;
        for x in start..width.min(start + stroke) {
            row[x] = RED;
            row[width - 1 - x] = RED;
        }
    }
    pixels.into_flattened().into()
}

impl Bitmap {
    /// A bitmap that is named after its pixels; `None` if it is empty or they do not fill `size`.
    pub fn new(size: PixelSize, rgba: impl Into<Bytes>) -> Option<Self> {
        let rgba = rgba.into();
        Self::with_id(BitmapId::of(size, &rgba), size, rgba)
    }

    /// Like [`Bitmap::new`], for pixels whose id is known.
    pub fn with_id(id: BitmapId, size: PixelSize, rgba: Bytes) -> Option<Self> {
        let fills = size.area().checked_mul(4) == Some(rgba.len() as u64);
        (fills && !rgba.is_empty()).then_some(Self { id, size, pixels: Pixels::Ready(rgba) })
    }

    /// A bitmap of a `size` that is not empty, whose pixels are decoded when they are first wanted.
    /// If that fails, they show a red cross on grey.
    pub fn deferred(
        id: BitmapId,
        size: PixelSize,
        decode: impl Fn() -> Option<Bytes> + Send + Sync + RefUnwindSafe + 'static,
    ) -> Self {
        let deferred = Deferred {
            decode: Box::new(decode),
            decoded: OnceLock::new(),
            is_damaged: OnceLock::new(),
        };
        Self { id, size, pixels: Pixels::Deferred(Arc::new(deferred)) }
    }

    /// An equal bitmap that has its pixels. This one does not come to hold them.
    pub fn decoded(&self) -> Self {
        let Pixels::Deferred(deferred) = &self.pixels else { return self.clone() };
        let rgba = deferred.decoded.get().cloned().unwrap_or_else(|| deferred.decode(self.size));
        Self { pixels: Pixels::Ready(rgba), ..*self }.marked_damaged(self.is_damaged())
    }

    /// The same bitmap, which says whether its pixels are only the sign of damage.
    pub fn marked_damaged(self, is_damaged: bool) -> Self {
        match self.pixels {
            Pixels::Ready(rgba) if is_damaged => Self { pixels: Pixels::DamageSign(rgba), ..self },
            _ => self,
        }
    }

    /// Whether its pixels cannot be decoded. The first call may take as long as decoding does.
    pub fn is_damaged(&self) -> bool {
        match &self.pixels {
            Pixels::Ready(_) => false,
            Pixels::DamageSign(_) => true,
            Pixels::Deferred(it) => {
                *it.is_damaged.get_or_init(|| it.try_decode(self.size).is_none())
            }
        }
    }

    /// What a cache of textures can go by.
    pub fn id(&self) -> BitmapId {
        self.id
    }

    /// Its size, which is at least one pixel.
    pub fn size(&self) -> PixelSize {
        self.size
    }

    /// Four bytes for each pixel, top row first: sRGB, with alpha that is not premultiplied.
    /// The first call may take as long as decoding does.
    pub fn rgba(&self) -> &Bytes {
        match &self.pixels {
            Pixels::Ready(rgba) | Pixels::DamageSign(rgba) => rgba,
            Pixels::Deferred(it) => it.decoded.get_or_init(|| it.decode(self.size)),
        }
    }
}

impl PartialEq for Bitmap {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Bitmap {}

impl fmt::Debug for Bitmap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Bitmap({:016x}, {})", self.id.0, self.size)
    }
}

/// One whole picture of an [`Image`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImageFrame {
    /// Its pixels.
    pub bitmap: Bitmap,
    /// How long it shows while the animation runs. A frame with no gap is skipped.
    pub gap: Duration,
}

/// Whether an image's frames follow each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Playback {
    /// The current frame stays.
    #[default]
    Stopped,
    /// It reaches the last frame this many times, and stays there.
    Times(u32),
    /// It goes round without end.
    Forever,
}

/// What an image shows at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ShownFrame<'a> {
    /// The pixels to draw.
    pub bitmap: &'a Bitmap,
    /// How long until another frame is due, if one ever is.
    pub next_in: Option<Duration>,
}

/// A picture, still or animated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    /// Tells it from the other images of its terminal. It stays the same while frames are added.
    pub id: u32,
    /// At least one frame. All have the same size.
    pub frames: Vec<ImageFrame>,
    /// The index of the frame that shows first.
    pub current: usize,
    /// Whether the others follow.
    pub playback: Playback,
    /// Its frames only stand in for an image of this size, which there was no room to draw.
    pub stands_for: Option<PixelSize>,
}

impl Image {
    /// An image of one frame.
    pub fn still(id: u32, bitmap: Bitmap) -> Self {
        let frames = vec![ImageFrame { bitmap, gap: Duration::ZERO }];
        Self { id, frames, current: 0, playback: Playback::Stopped, stands_for: None }
    }

    /// One grey pixel, to stretch over the place of an image of `size` that is not drawn.
    pub fn stand_in(id: u32, size: PixelSize) -> Self {
        let pixel = PixelSize { width: 1, height: 1 };
        let bitmap = Bitmap::new(pixel, GREY.to_vec()).expect("it fills one pixel");
        Self { stands_for: Some(size), ..Self::still(id, bitmap) }
    }

    /// The size that the program gave it, even if it is not drawn.
    pub fn sent_size(&self) -> PixelSize {
        self.stands_for.unwrap_or_else(|| self.size())
    }

    /// The pixels of the current frame, which is what a still picture of the screen shows.
    pub fn bitmap(&self) -> &Bitmap {
        &self.frames[self.current].bitmap
    }

    /// The size of each frame.
    pub fn size(&self) -> PixelSize {
        self.bitmap().size()
    }

    /// What shows `elapsed` after the current frame did. The terminal has no clock, so whoever draws
    /// keeps the time.
    pub fn frame_at(&self, elapsed: Duration) -> ShownFrame<'_> {
        let total = |frames: &[ImageFrame]| frames.iter().map(|frame| frame.gap.as_nanos()).sum();
        let round: u128 = total(&self.frames);
        let timed = || self.frames.iter().filter(|frame| !frame.gap.is_zero());
        let last = timed().next_back().filter(|_| self.playback != Playback::Stopped);
        let Some(last) = last else {
            return ShownFrame { bitmap: self.bitmap(), next_in: None };
        };
        let time = elapsed.as_nanos() + total(&self.frames[..self.current]);
        let has_ended = match self.playback {
            Playback::Times(times) => time + last.gap.as_nanos() >= round * u128::from(times),
            _ => round == last.gap.as_nanos(),
        };
        let mut left = Duration::from_nanos((time % round) as u64);
        for frame in timed().filter(|_| !has_ended) {
            if left < frame.gap {
                return ShownFrame { bitmap: &frame.bitmap, next_in: Some(frame.gap - left) };
            }
            left -= frame.gap;
        }
        ShownFrame { bitmap: &last.bitmap, next_in: None }
    }
}
