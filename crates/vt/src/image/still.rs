//! PNG, JPEG and TIFF, each through its crate.

use std::io::Cursor;

use bytes::Bytes;
use oriel_screen::PixelSize;
use tiff::ColorType;
use tiff::decoder::DecodingResult;
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::format::{push_widened, widen};
use super::{Checked, Format, Refusal, allowed_size};

/// Each scan of a progressive JPEG goes over all its pixels. Encoders write about ten.
const MAX_JPEG_SCANS: usize = 32;

fn unreadable<E>(_: E) -> Refusal {
    Refusal::Unreadable
}

type PngReader<'a> = png::Reader<Cursor<&'a [u8]>>;

fn open_png(bytes: &[u8]) -> Result<(PngReader<'_>, PixelSize), Refusal> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let (width, height) = decoder.read_header_info().map_err(unreadable)?.size();
    let size = allowed_size(width, height)?;
    Ok((decoder.read_info().map_err(unreadable)?, size))
}

/// Verifies every chunk's checksum, and inflates nothing.
pub fn check_png(bytes: Bytes) -> Result<Checked, Refusal> {
    let (mut reader, size) = open_png(&bytes)?;
    let is_opaque = matches!(reader.output_color_type().0.samples(), 1 | 3);
    reader.finish().map_err(unreadable)?;
    Ok(Checked::still(Format::Png, bytes, size, is_opaque))
}

pub fn decode_png(bytes: &[u8], size: PixelSize) -> Option<Bytes> {
    let (mut reader, _) = open_png(bytes).ok().filter(|(_, found)| *found == size)?;
    let channels = reader.output_color_type().0.samples();
    if channels == 4 || reader.info().interlaced {
        let mut samples = vec![0; reader.output_buffer_size()?];
        reader.next_frame(&mut samples).ok()?;
        return Some(if channels == 4 { samples.into() } else { widen(&samples, channels) });
    }
    // Row by row, there is no second copy of the whole image.
    let mut pixels = Vec::with_capacity(size.area() as usize);
    while let Some(row) = reader.next_row().ok()? {
        push_widened(&mut pixels, row.data(), channels);
    }
    Some(pixels.into_flattened().into())
}

/// How a camera was held, as EXIF tells it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Orientation {
    swaps_axes: bool,
    flips_x: bool,
    flips_y: bool,
}

impl Orientation {
    /// Looks through the first directory of EXIF data, which has the form of a TIFF file.
    fn of(exif: &[u8]) -> Option<Self> {
        const TAG: usize = 0x112;
        const ENTRY_BYTES: usize = 12;
        let number = |at: usize, len: usize| {
            let bytes = exif.get(at..at.checked_add(len)?)?.iter();
            let push = |number, &byte| number << 8 | usize::from(byte);
            Some(if exif[0] == b'I' { bytes.rfold(0, push) } else { bytes.fold(0, push) })
        };
        let directory = number(4, 4)?;
        let mut entries = (0..number(directory, 2)?).map(|i| directory + 2 + i * ENTRY_BYTES);
        let value = number(entries.find(|&entry| number(entry, 2) == Some(TAG))? + 8, 2)?;
        Some(Self {
            swaps_axes: matches!(value, 5..=8),
            flips_x: matches!(value, 2 | 3 | 7 | 8),
            flips_y: matches!(value, 3 | 4 | 6 | 7),
        })
    }

    /// The stored size from the upright one, or the other way round.
    fn turn(self, size: PixelSize) -> PixelSize {
        if self.swaps_axes { PixelSize { width: size.height, height: size.width } } else { size }
    }

    /// The stored pixels, turned upright to `size`.
    fn upright(self, rgba: Bytes, size: PixelSize) -> Bytes {
        if self == Self::default() {
            return rgba;
        }
        let stored = self.turn(size);
        let pixels = rgba.as_chunks::<4>().0;
        let pixel = |x, y| {
            let (x, y) = if self.swaps_axes { (y, x) } else { (x, y) };
            let x = if self.flips_x { stored.width - 1 - x } else { x };
            let y = if self.flips_y { stored.height - 1 - y } else { y };
            pixels[(y * stored.width + x) as usize]
        };
        let places = (0..size.height).flat_map(|y| (0..size.width).map(move |x| (x, y)));
        places.map(|(x, y)| pixel(x, y)).collect::<Vec<_>>().into_flattened().into()
    }
}

struct Jpeg<'a> {
    decoder: JpegDecoder<ZCursor<&'a [u8]>>,
    orientation: Orientation,
    /// When it is upright.
    size: PixelSize,
}

fn open_jpeg(bytes: &[u8]) -> Result<Jpeg<'_>, Refusal> {
    let options = DecoderOptions::default()
        .set_max_width(u16::MAX.into())
        .set_max_height(u16::MAX.into())
        .jpeg_set_max_scans(MAX_JPEG_SCANS)
        .jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().map_err(unreadable)?;
    let info = decoder.info().ok_or(Refusal::Unreadable)?;
    let orientation = decoder.exif().and_then(|exif| Orientation::of(exif)).unwrap_or_default();
    let size = orientation.turn(allowed_size(info.width.into(), info.height.into())?);
    Ok(Jpeg { decoder, orientation, size })
}

pub fn check_jpeg(bytes: Bytes) -> Result<Checked, Refusal> {
    let size = open_jpeg(&bytes)?.size;
    Ok(Checked::still(Format::Jpeg, bytes, size, true))
}

pub fn decode_jpeg(bytes: &[u8], size: PixelSize) -> Option<Bytes> {
    let mut jpeg = open_jpeg(bytes).ok().filter(|jpeg| jpeg.size == size)?;
    let samples = jpeg.decoder.decode().ok()?;
    let rgba = widen(&samples, samples.len() / size.area() as usize);
    Some(jpeg.orientation.upright(rgba, size))
}

struct Tiff<'a> {
    decoder: tiff::decoder::Decoder<Cursor<&'a [u8]>>,
    size: PixelSize,
    channels: usize,
}

fn open_tiff(bytes: &[u8]) -> Result<Tiff<'_>, Refusal> {
    let mut decoder = tiff::decoder::Decoder::new(Cursor::new(bytes)).map_err(unreadable)?;
    let (width, height) = decoder.dimensions().map_err(unreadable)?;
    let channels = match decoder.colortype().map_err(unreadable)? {
        ColorType::Gray(8 | 16) => 1,
        ColorType::GrayA(8 | 16) => 2,
        ColorType::RGB(8 | 16) => 3,
        ColorType::RGBA(8 | 16) => 4,
        _ => return Err(Refusal::Unreadable),
    };
    Ok(Tiff { decoder, size: allowed_size(width, height)?, channels })
}

pub fn check_tiff(bytes: Bytes) -> Result<Checked, Refusal> {
    let Tiff { size, channels, .. } = open_tiff(&bytes)?;
    Ok(Checked::still(Format::Tiff, bytes, size, matches!(channels, 1 | 3)))
}

pub fn decode_tiff(bytes: &[u8], size: PixelSize) -> Option<Bytes> {
    let mut tiff = open_tiff(bytes).ok().filter(|tiff| tiff.size == size)?;
    let samples = match tiff.decoder.read_image().ok()? {
        DecodingResult::U8(samples) => samples,
        DecodingResult::U16(samples) => samples.iter().map(|wide| (wide >> 8) as u8).collect(),
        _ => return None,
    };
    Some(widen(&samples, tiff.channels))
}
