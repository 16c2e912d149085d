//! The forms in which an image can come: checking its bytes, and decoding them.
//!
//! A check takes time in proportion to the bytes, however many pixels they stand for.

use std::panic::{AssertUnwindSafe, catch_unwind};

use bytes::Bytes;
use oriel_screen::{PixelSize, Playback};
use serde::{Deserialize, Serialize};

use super::{Keys, MAX_IMAGE_BYTES, Refusal, allowed_size, gif, sixel, still};

/// Dumps hold these names, and hashes depend on their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Rgb,
    Rgba,
    ZlibRgb,
    ZlibRgba,
    Png,
    Jpeg,
    Gif,
    Tiff,
    Sixel,
}

/// Bytes that have been found to hold an image of an allowed size.
#[derive(Clone, Debug)]
pub struct Checked {
    pub format: Format,
    pub bytes: Bytes,
    pub size: PixelSize,
    /// It is known to hide whatever lies under it.
    pub is_opaque: bool,
    /// How many milliseconds each frame shows for. There is at least one.
    pub gaps: Vec<u32>,
    pub playback: Playback,
}

impl Checked {
    pub fn still(format: Format, bytes: Bytes, size: PixelSize, is_opaque: bool) -> Self {
        Self { format, bytes, size, is_opaque, gaps: vec![0], playback: Playback::Stopped }
    }

    /// A file of any format that we know.
    pub fn file(bytes: Bytes) -> Result<Self, Refusal> {
        let check = || match bytes[..] {
            [0x89, b'P', b'N', b'G', ..] => still::check_png(bytes),
            [0xff, 0xd8, ..] => still::check_jpeg(bytes),
            [b'G', b'I', b'F', ..] => gif::check(bytes),
            [b'I', b'I', ..] | [b'M', b'M', ..] => still::check_tiff(bytes),
            _ => Err(Refusal::Unreadable),
        };
        without_panic(|| Some(check())).unwrap_or(Err(Refusal::Unreadable))
    }

    /// The data of a command in kitty's protocol.
    pub fn kitty(keys: &Keys, mut bytes: Bytes) -> Result<Self, Refusal> {
        let is_compressed = match keys.letter('o') {
            None => false,
            Some('z') => true,
            Some(_) => return Err(Refusal::Invalid("the compression is unknown")),
        };
        let format = match (keys.get('f'), is_compressed) {
            (100, false) => return still::check_png(bytes),
            (100, true) => return still::check_png(inflate(&bytes, MAX_IMAGE_BYTES)?.into()),
            (24, false) => Format::Rgb,
            (24, true) => Format::ZlibRgb,
            (0 | 32, false) => Format::Rgba,
            (0 | 32, true) => Format::ZlibRgba,
            _ => return Err(Refusal::Invalid("the format is unknown")),
        };
        let size = allowed_size(keys.get('s'), keys.get('v'))?;
        match keys.raw_bytes() {
            Some(needed) if needed == bytes.len() as u64 => {}
            // A slice would keep all the rest alive.
            Some(needed) if needed < bytes.len() as u64 => {
                bytes = Bytes::copy_from_slice(&bytes[..needed as usize]);
            }
            None if has_zlib_header(&bytes) => {}
            _ => return Err(Refusal::Unreadable),
        }
        let is_opaque = match format {
            Format::Rgba => is_opaque(&bytes),
            _ => format != Format::ZlibRgba,
        };
        Ok(Self::still(format, bytes, size, is_opaque))
    }
}

impl Format {
    /// Whether bytes that have passed the check are sure to decode.
    pub fn is_raw(self) -> bool {
        matches!(self, Self::Rgb | Self::Rgba)
    }

    /// The pixels, if the bytes hold an image of `size`. Of an animation, the first frame's.
    pub fn decode(self, bytes: &Bytes, size: PixelSize) -> Option<Bytes> {
        let area = size.area() as usize;
        let decode = || match self {
            Self::Rgba => Some(bytes.clone()),
            Self::Rgb => Some(widen(bytes, 3)),
            Self::ZlibRgba => inflate(bytes, 4 * area).ok().map(Bytes::from),
            Self::ZlibRgb => Some(widen(&inflate(bytes, 3 * area).ok()?, 3)),
            Self::Png => still::decode_png(bytes, size),
            Self::Jpeg => still::decode_jpeg(bytes, size),
            Self::Tiff => still::decode_tiff(bytes, size),
            Self::Gif => gif::Frames::new(bytes.clone(), size).get(0),
            Self::Sixel => Some(sixel::decode(bytes, size)),
        };
        without_panic(decode).filter(|rgba| rgba.len() == 4 * area)
    }
}

/// A decoder's bug must cost no more than the image.
pub(super) fn without_panic<T>(decode: impl FnOnce() -> Option<T>) -> Option<T> {
    catch_unwind(AssertUnwindSafe(decode)).ok().flatten()
}

fn has_zlib_header(bytes: &[u8]) -> bool {
    const DEFLATE: u8 = 8;
    bytes.first_chunk().is_some_and(|&header: &[u8; 2]| {
        header[0] & 0xf == DEFLATE && u16::from_be_bytes(header).is_multiple_of(31)
    })
}

fn inflate(bytes: &[u8], max_bytes: usize) -> Result<Vec<u8>, Refusal> {
    fdeflate::decompress_to_vec_bounded(bytes, max_bytes).map_err(|_| Refusal::Unreadable)
}

fn is_opaque(rgba: &[u8]) -> bool {
    // Without an early exit, this compiles to vector instructions.
    let all = rgba.as_chunks().0.iter().fold(u32::MAX, |all, &px| all & u32::from_le_bytes(px));
    all >> 24 == 0xff
}

/// RGBA from samples of grey, grey and alpha, RGB or RGBA.
pub(super) fn widen(samples: &[u8], channels: usize) -> Bytes {
    let mut pixels = Vec::new();
    push_widened(&mut pixels, samples, channels);
    pixels.into_flattened().into()
}

/// The same, after the `pixels` so far.
pub(super) fn push_widened(pixels: &mut Vec<[u8; 4]>, samples: &[u8], channels: usize) {
    fn each<const N: usize>(samples: &[u8]) -> impl Iterator<Item = [u8; N]> {
        samples.as_chunks().0.iter().copied()
    }
    match channels {
        1 => pixels.extend(each(samples).map(|[grey]| [grey, grey, grey, 255])),
        2 => pixels.extend(each(samples).map(|[grey, alpha]| [grey, grey, grey, alpha])),
        3 => pixels.extend(each(samples).map(|[red, green, blue]| [red, green, blue, 255])),
        _ => pixels.extend_from_slice(samples.as_chunks().0),
    }
}
