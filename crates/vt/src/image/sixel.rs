//! DEC's sixel graphics: bands six pixels high, painted one colour at a time.
//!
//! An image is measured when it comes, and painted only when it is drawn.

use std::hint::select_unpredictable;

use bytes::Bytes;
use oriel_screen::PixelSize;

use super::{Checked, Format, MAX_IMAGE_BYTES, MAX_PIXELS, Refusal, allowed_size};

/// Each image has a palette of its own.
pub const COLOR_REGISTERS: usize = 1024;
/// A few bytes can paint a band again and again, so the pixels painted are bounded too.
const MAX_PAINTED: u64 = 4 * MAX_PIXELS;
const BAND: u32 = 6;
const MAX_NUMBER: u32 = 1 << 24;

/// The colours that a VT340 starts with, in percent.
#[rustfmt::skip]
const VT340: [[u32; 3]; 16] = [
    [0, 0, 0], [20, 20, 80], [80, 13, 13], [20, 80, 20],
    [80, 20, 80], [20, 80, 80], [80, 80, 20], [53, 53, 53],
    [26, 26, 26], [33, 33, 60], [60, 26, 26], [33, 60, 33],
    [60, 33, 60], [33, 60, 60], [60, 60, 33], [80, 80, 80],
];

/// Whether a device control string that starts like this is an image.
pub fn is_sixel(body: &str) -> bool {
    body.bytes().take(32).find(|byte| !matches!(byte, b'0'..=b'9' | b';')) == Some(b'q')
}

/// An image that has been measured.
pub struct Sixel {
    pub image: Checked,
    /// How many times as high as wide each pixel is shown.
    pub aspect: u32,
    /// What lies under the pixels that it does not paint stays.
    pub is_transparent: bool,
    /// The row of pixels in which its last band starts, which may be below the last that it paints.
    pub last_band: u32,
}

impl Sixel {
    /// Reads a device control string that [`is_sixel`].
    pub fn check(body: &str) -> Result<Self, Refusal> {
        let (header, data) = body.split_once('q').ok_or(Refusal::Unreadable)?;
        let [shape, background] = numbers(&mut header.as_bytes());
        let extent = Extent::of(data.as_bytes());
        let [tall, wide, width, height] = extent.attributes;
        let size = allowed_size(extent.width.max(width), extent.height.max(height))?;
        if extent.painted > MAX_PAINTED || data.len() > MAX_IMAGE_BYTES {
            return Err(Refusal::TooLarge);
        }
        let aspect = match (tall, shape) {
            (1.., _) => tall.div_ceil(wide.max(1)).min(10),
            (0, 2) => 5,
            (0, 3 | 4) => 3,
            (0, 7..=9) => 1,
            (0, _) => 2,
        };
        let bytes = Bytes::copy_from_slice(data.as_bytes());
        let image = Checked::still(Format::Sixel, bytes, size, extent.painted == size.area());
        Ok(Self { image, aspect, is_transparent: background == 1, last_band: extent.last_band })
    }
}

pub fn decode(data: &[u8], size: PixelSize) -> Bytes {
    let mut painter = Painter::new(size);
    painter.read(data);
    painter.pixels.into_flattened().into()
}

/// Takes numbers with semicolons between them. Missing ones are 0, and those past `N` are skipped.
#[inline(always)]
fn numbers<const N: usize>(data: &mut &[u8]) -> [u32; N] {
    let mut numbers = [0u32; N];
    let mut index = 0;
    while let Some((&byte @ (b'0'..=b'9' | b';'), rest)) = data.split_first() {
        *data = rest;
        if byte == b';' {
            index += 1;
        } else if let Some(number) = numbers.get_mut(index) {
            *number = (*number * 10 + u32::from(byte - b'0')).min(MAX_NUMBER);
        }
    }
    numbers
}

/// How far the data of an image reaches.
#[derive(Default)]
struct Extent {
    width: u32,
    height: u32,
    /// How many pixels are painted. One that is painted twice counts twice.
    painted: u64,
    /// The raster attributes: a pixel's height and width, and the image's width and height.
    attributes: [u32; 4],
    /// The row of pixels in which the last band starts.
    last_band: u32,
}

impl Extent {
    /// Output waits for this. Sixels, counts and colours follow each other with no pattern, so it
    /// tells them apart without a branch.
    fn of(mut data: &[u8]) -> Self {
        let mut extent = Self::default();
        let mut x = 0;
        let mut width = 0;
        let mut band_bits = 0;
        // The number after the latest `!`, until a sixel uses it.
        let mut count = 0;
        let mut is_in_count = false;
        while let Some(&byte) = data.split_off_first() {
            let Meaning { columns, bits, pixels, is_rare } = MEANINGS[usize::from(byte)];
            let repeats = u64::from(count.max(1));
            x += repeats * u64::from(columns);
            extent.painted += repeats * u64::from(pixels);
            width = width.max(select_unpredictable(bits != 0, x, 0));
            band_bits |= bits;

            let digit = byte.wrapping_sub(b'0');
            let starts_count = byte == b'!';
            let goes_on = is_in_count & (digit < 10);
            let longer = MAX_NUMBER.min(count * 10 + u32::from(digit));
            let kept = select_unpredictable(starts_count | (columns != 0), 0, count);
            count = select_unpredictable(goes_on, longer, kept);
            is_in_count = starts_count | goes_on;

            if !is_rare {
                continue;
            }
            if byte == b'"' {
                extent.attributes = numbers(&mut data);
                continue;
            }
            x = 0;
            if byte == b'-' {
                extent.include_band(std::mem::take(&mut band_bits));
                extent.last_band = extent.last_band.saturating_add(BAND);
            }
        }
        extent.include_band(band_bits);
        Self { width: width.try_into().unwrap_or(u32::MAX), ..extent }
    }

    /// Notes that the last band has been painted in the rows that `bits` names.
    fn include_band(&mut self, bits: u8) {
        if bits != 0 {
            self.height = self.last_band.saturating_add(u8::BITS - bits.leading_zeros());
        }
    }
}

/// What a byte of the data does to an [`Extent`].
#[derive(Clone, Copy)]
struct Meaning {
    /// 1 for a sixel, and otherwise 0.
    columns: u8,
    /// The rows that it paints, and how many those are.
    bits: u8,
    pixels: u8,
    /// It starts the raster attributes, or goes back to the left edge.
    is_rare: bool,
}

static MEANINGS: [Meaning; 256] = {
    let nothing = Meaning { columns: 0, bits: 0, pixels: 0, is_rare: false };
    let mut all = [nothing; 256];
    let mut bits: u8 = 0;
    while bits < 1 << BAND {
        let pixels = bits.count_ones() as u8;
        all[(b'?' + bits) as usize] = Meaning { columns: 1, bits, pixels, ..nothing };
        bits += 1;
    }
    all[b'"' as usize].is_rare = true;
    all[b'$' as usize].is_rare = true;
    all[b'-' as usize].is_rare = true;
    all
};

struct Painter {
    size: PixelSize,
    pixels: Vec<[u8; 4]>,
    palette: Vec<[u8; 4]>,
    color: [u8; 4],
    /// How many more pixels may be painted. Data from a dump has not been measured.
    room: u64,
}

impl Painter {
    fn new(size: PixelSize) -> Self {
        let mut palette = vec![rgb([0; 3]); COLOR_REGISTERS];
        palette[..VT340.len()].copy_from_slice(&VT340.map(rgb));
        let pixels = vec![[0; 4]; size.area() as usize];
        Self { size, pixels, color: palette[0], palette, room: MAX_PAINTED }
    }

    fn read(&mut self, mut data: &[u8]) {
        let mut x: u32 = 0;
        let mut y: u32 = 0;
        let mut count = 1;
        while let Some(&byte) = data.split_off_first() {
            match byte {
                b'?'..=b'~' => {
                    if byte != b'?' {
                        self.paint(x, y, byte - b'?', count);
                    }
                    x = x.saturating_add(std::mem::replace(&mut count, 1));
                }
                b'!' => count = numbers::<1>(&mut data)[0].max(1),
                b'#' => self.color(numbers(&mut data)),
                b'$' => x = 0,
                b'-' => {
                    x = 0;
                    y = y.saturating_add(BAND);
                }
                _ => {}
            }
        }
    }

    /// Paints the rows of the band at `y` that `bits` names, in `count` columns from `x`.
    #[inline(always)]
    fn paint(&mut self, x: u32, y: u32, mut bits: u8, count: u32) {
        let width = self.size.width as usize;
        let count = count.min(self.size.width.saturating_sub(x)) as usize;
        while bits != 0 && y < self.size.height && self.room >= count as u64 {
            let start = (y + bits.trailing_zeros()) as usize * width + x as usize;
            match self.pixels.get_mut(start..start + count) {
                Some([pixel]) => *pixel = self.color,
                Some(pixels) => pixels.fill(self.color),
                None => {}
            }
            self.room -= count as u64;
            bits &= bits - 1;
        }
    }

    /// Selects a register, and sets its colour if a colour space follows.
    #[inline]
    fn color(&mut self, [register, space, first, second, third]: [u32; 5]) {
        let color = &mut self.palette[register as usize % COLOR_REGISTERS];
        match space {
            1 => *color = hls(first, second, third),
            2 => *color = rgb([first, second, third]),
            _ => {}
        }
        self.color = *color;
    }
}

fn rgb(percent: [u32; 3]) -> [u8; 4] {
    let [red, green, blue] = percent.map(|part| ((part.min(100) * 255 + 50) / 100) as u8);
    [red, green, blue, 255]
}

/// DEC's hue starts at blue, with red at 120 degrees and green at 240.
fn hls(hue: u32, lightness: u32, saturation: u32) -> [u8; 4] {
    const WHOLE: i32 = 100 * 100 * 30;
    let lightness = lightness.min(100) as i32;
    let reach = saturation.min(100) as i32 * lightness.min(100 - lightness);
    let channel = |own_hue: i32| {
        let distance = 180 - ((hue as i32 - own_hue).rem_euclid(360) - 180).abs();
        let value = lightness * 100 * 30 + reach * (90 - distance).clamp(-30, 30);
        ((value * 255 + WHOLE / 2) / WHOLE) as u8
    };
    [channel(120), channel(240), channel(0), 255]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_image_measures_what_it_paints() {
        const PIECES: [&str; 14] =
            ["?", "~", "@", "_", "K", "!", "!3", "!0", "#", "#2", ";1", "$", "-", "\"1;1"];
        let mut random = fastrand::Rng::with_seed(1);
        let size = PixelSize { width: 128, height: 200 };
        for _ in 0..500 {
            let data: String = (0..30).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
            let mut painter = Painter::new(size);
            painter.read(data.as_bytes());
            let painted = (0..).zip(&painter.pixels).filter(|(_, pixel)| pixel[3] != 0);
            let width = painted.clone().map(|(at, _)| at % size.width + 1).max().unwrap_or(0);
            let height = painted.map(|(at, _)| at / size.width + 1).max().unwrap_or(0);
            let extent = Extent::of(data.as_bytes());
            let expected = (width, height, MAX_PAINTED - painter.room);
            assert_eq!((extent.width, extent.height, extent.painted), expected, "{data}");
        }
    }
}
