//! Whole pictures: reading them, resizing them and writing them as PNG.

use std::fmt;
use std::io::{self, Cursor, Write};
use std::path::Path;

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::color::premultiply;
use crate::cpu::rows;
use crate::{MAX_PIXELS, Rect, RenderError};

/// A picture of at least one pixel.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) pixels: Vec<u32>,
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({}x{})", self.width, self.height)
    }
}

/// Refuses a size that is empty or over the budget, before anything is allocated for it.
pub(crate) fn check_size(width: u32, height: u32) -> Result<(), RenderError> {
    match u64::from(width) * u64::from(height) {
        0 => Err(RenderError::Width),
        pixels if pixels <= MAX_PIXELS && width.max(height) <= u16::MAX.into() => Ok(()),
        _ => Err(RenderError::TooLarge { width, height }),
    }
}

fn check_file_size(width: u32, height: u32) -> Result<(), RenderError> {
    let advice = format!("the picture is {width}x{height}; use one of 1 to {MAX_PIXELS} pixels");
    check_size(width, height).map_err(|_| RenderError::Image(advice))
}

impl Image {
    /// Reads a PNG or JPEG file.
    pub fn load(path: &Path) -> Result<Self, RenderError> {
        let image = std::fs::read(path).map_err(RenderError::Io).and_then(|b| Self::decode(&b));
        image.map_err(|error| RenderError::Image(format!("{}: {error}", path.display())))
    }

    /// Reads the contents of a PNG or JPEG file.
    pub fn decode(bytes: &[u8]) -> Result<Self, RenderError> {
        match bytes {
            [0x89, b'P', b'N', b'G', ..] => Self::decode_png(bytes),
            [0xff, 0xd8, ..] => Self::decode_jpeg(bytes),
            _ => Err(RenderError::Image("not a PNG or JPEG picture".into())),
        }
    }

    fn decode_png(bytes: &[u8]) -> Result<Self, RenderError> {
        let damaged = |error| RenderError::Image(format!("damaged PNG picture: {error}"));
        let mut decoder = png::Decoder::new(Cursor::new(bytes));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info().map_err(damaged)?;
        let (width, height) = reader.info().size();
        check_file_size(width, height)?;
        let mut samples = vec![0; reader.output_buffer_size().unwrap_or_default()];
        let channels = reader.next_frame(&mut samples).map_err(damaged)?.color_type.samples();
        Ok(Self::from_samples(width, height, &samples, channels))
    }

    fn decode_jpeg(bytes: &[u8]) -> Result<Self, RenderError> {
        let damaged = |error| RenderError::Image(format!("damaged JPEG picture: {error}"));
        let options = DecoderOptions::default().jpeg_set_out_colorspace(ColorSpace::RGB);
        let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
        decoder.decode_headers().map_err(damaged)?;
        let (width, height) = decoder.dimensions().unwrap_or_default();
        check_file_size(width as u32, height as u32)?;
        let samples = decoder.decode().map_err(damaged)?;
        let channels = samples.len() / (width * height);
        Ok(Self::from_samples(width as u32, height as u32, &samples, channels))
    }

    /// From grey or RGB bytes, with or without an alpha that is not premultiplied.
    pub(crate) fn from_samples(width: u32, height: u32, samples: &[u8], channels: usize) -> Self {
        let pixels = samples.chunks_exact(channels).map(|sample| match *sample {
            [red, green, blue, alpha] => premultiply([red, green, blue, alpha]),
            [red, green, blue] => u32::from_be_bytes([255, red, green, blue]),
            [grey, alpha] => premultiply([grey, grey, grey, alpha]),
            _ => premultiply([sample[0], sample[0], sample[0], 255]),
        });
        Self { width, height, pixels: pixels.collect() }
    }

    /// Its size, at the origin.
    pub fn bounds(&self) -> Rect {
        Rect::new(0, 0, self.width, self.height)
    }

    /// Its pixels, row by row, as premultiplied `0xAARRGGBB`.
    pub fn pixels(&self) -> &[u32] {
        &self.pixels
    }

    /// As an opaque PNG file: translucent pixels are shown over black.
    pub(crate) fn to_png(&self) -> io::Result<Vec<u8>> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width, self.height);
        encoder.set_color(png::ColorType::Rgb);
        // Unfiltered, the rows of glyphs repeat exactly, which even the fastest level finds.
        encoder.set_deflate_compression(png::DeflateCompression::Level(1));
        encoder.set_filter(png::Filter::NoFilter);
        let mut writer = encoder.write_header()?;
        let mut stream = writer.stream_writer_with_size(1 << 16)?;
        let mut samples = vec![[0; 3]; self.width as usize];
        for row in self.pixels.chunks_exact(self.width as usize) {
            for (sample, pixel) in samples.iter_mut().zip(row) {
                let [_, color @ ..] = pixel.to_be_bytes();
                *sample = color;
            }
            stream.write_all(samples.as_flattened())?;
        }
        stream.finish()?;
        writer.finish()?;
        Ok(file)
    }

    /// The largest picture of the same shape that fits the given size.
    pub(crate) fn fitted(&self, max_width: u32, max_height: u32) -> Self {
        let (width, height) = fit((self.width, self.height), (max_width, max_height));
        self.resized(self.bounds(), width, height)
    }

    /// Scaled to cover the given size, with what sticks out cut off evenly.
    pub(crate) fn covering(&self, width: u32, height: u32) -> Self {
        let (across, down) = fit((width, height), (self.width, self.height));
        let (x, y) = ((self.width - across) / 2, (self.height - down) / 2);
        self.resized(Rect::new(x as i32, y as i32, across, down), width, height)
    }

    /// The part `source` at another size. Shrinking averages by area; enlarging is bilinear.
    fn resized(&self, source: Rect, width: u32, height: u32) -> Self {
        let across = taps(source.width, width);
        let mut pixels = Vec::with_capacity(width as usize * height as usize);
        let mut sums = vec![[0u32; 4]; source.width as usize];
        for tap in taps(source.height, height) {
            sums.fill([0; 4]);
            let band = Rect { y: source.y + tap.first as i32, height: u32::MAX, ..source };
            for (weight, row) in tap.weights.iter().zip(rows(&self.pixels, self.bounds(), band)) {
                for (sum, pixel) in sums.iter_mut().zip(row) {
                    accumulate(sum, pixel.to_le_bytes().map(u32::from), *weight);
                }
            }
            pixels.extend(across.iter().map(|tap| {
                let mut total = [WHOLE * WHOLE / 2; 4];
                for (weight, sum) in tap.weights.iter().zip(&sums[tap.first..]) {
                    accumulate(&mut total, *sum, *weight);
                }
                u32::from_le_bytes(total.map(|channel| (channel / (WHOLE * WHOLE)) as u8))
            }));
        }
        Self { width, height, pixels }
    }
}

/// The largest size with the proportions of `shape` that fits in `room`.
fn fit(shape: (u32, u32), room: (u32, u32)) -> (u32, u32) {
    let follow = |side: u32, from: u32, to: u32| {
        let (side, from, to) = (u64::from(side), u64::from(from), u64::from(to));
        ((side * to + from / 2) / from).clamp(1, u32::MAX.into()) as u32
    };
    match follow(shape.1, shape.0, room.0) {
        height if height <= room.1 => (room.0, height),
        _ => (follow(shape.0, shape.1, room.1).min(room.0), room.1),
    }
}

/// What the weights of a [`Tap`] add up to. A byte times its square still fits a `u32`.
const WHOLE: u32 = 1 << 12;

/// The neighbouring source pixels that make one pixel.
struct Tap {
    first: usize,
    weights: Vec<u32>,
}

fn taps(from: u32, to: u32) -> Vec<Tap> {
    let step = f64::from(from) / f64::from(to);
    let reach = step.max(1.0) / 2.0;
    let tap = |index: u32| {
        let centre = (f64::from(index) + 0.5) * step;
        let (low, high) = ((centre - reach).max(0.0), (centre + reach).min(from.into()));
        let share_before = |edge: usize| {
            (((edge as f64 - low) / (high - low)).clamp(0.0, 1.0) * f64::from(WHOLE)).round() as u32
        };
        let sources = low as usize..high.ceil() as usize;
        let weights = sources.map(|pixel| share_before(pixel + 1) - share_before(pixel)).collect();
        Tap { first: low as usize, weights }
    };
    (0..to).map(tap).collect()
}

#[inline(always)]
fn accumulate(sum: &mut [u32; 4], channels: [u32; 4], weight: u32) {
    for (sum, channel) in sum.iter_mut().zip(channels) {
        *sum += channel * weight;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resizing_keeps_a_plain_colour_at_any_size() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100 {
            let [width, height, to_width, to_height] = [(); 4].map(|()| random.u32(1..40));
            let color = random.u32(..) | 0xff00_0000;
            let image = Image { width, height, pixels: vec![color; (width * height) as usize] };
            let covering = image.covering(to_width, to_height);
            assert_eq!(covering.pixels, vec![color; (to_width * to_height) as usize]);
            let fitted = image.fitted(to_width, to_height);
            assert!(fitted.width <= to_width && fitted.height <= to_height);
            assert!(fitted.width == to_width || fitted.height == to_height);
        }
    }

    #[test]
    fn shrinking_averages_and_covering_cuts_the_sides() {
        let [black, grey, white] = [0xff00_0000, 0xff80_8080, 0xffff_ffff];
        let image = Image { width: 4, height: 1, pixels: vec![black, white, white, black] };
        assert_eq!(image.fitted(2, 1).pixels, [grey, grey]);
        assert_eq!(image.covering(2, 1).pixels, [white, white]);
    }
}
