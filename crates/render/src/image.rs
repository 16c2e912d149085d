//! Whole pictures: reading them, and writing them as PNG.

use std::fmt;
use std::io::{self, Cursor, Write};
use std::path::Path;

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::color::{premultiply, unpremultiply};
use crate::{MAX_PIXELS, PixelSize, Rect, RenderError};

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
        let bytes = std::fs::read(path).map_err(RenderError::Io);
        let image = bytes.and_then(|bytes| Self::decode(&bytes));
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

    /// As a PNG file with an alpha channel.
    pub fn to_translucent_png(&self) -> io::Result<Vec<u8>> {
        let samples: Vec<_> = self.pixels.iter().map(|&pixel| unpremultiply(pixel)).collect();
        rgba_png(self.bounds().size(), &samples, png::Compression::Fast)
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
}

/// A PNG file of samples whose alpha is not premultiplied.
pub(crate) fn rgba_png(
    size: PixelSize,
    samples: &[[u8; 4]],
    compression: png::Compression,
) -> io::Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size.width, size.height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(compression);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(samples.as_flattened())?;
    writer.finish()?;
    Ok(file)
}
