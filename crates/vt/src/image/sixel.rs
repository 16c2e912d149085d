//! DEC's sixel graphics: bands six pixels high, painted one colour at a time.
//!
//! One reader serves twice: to measure an image when it comes, and to paint it when it is drawn.

use bytes::Bytes;
use oriel_screen::PixelSize;

use super::{Checked, Format, MAX_IMAGE_BYTES, MAX_PIXELS, Refusal, allowed_size};

/// Each image has a palette of its own.
pub const COLOR_REGISTERS: usize = 1024;
/// A few bytes can paint a band again and again, so the pixels painted are bounded too.
const MAX_PAINTED: u64 = 4 * MAX_PIXELS;
const BAND: u32 = 6;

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
        let mut extent = Extent::default();
        let ending = read(data.as_bytes(), &mut extent);
        let [tall, wide, width, height] = ending.attributes;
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
        Ok(Self { image, aspect, is_transparent: background == 1, last_band: ending.y })
    }
}

pub fn decode(data: &[u8], size: PixelSize) -> Bytes {
    let mut palette = vec![rgb([0; 3]); COLOR_REGISTERS];
    palette[..VT340.len()].copy_from_slice(&VT340.map(rgb));
    let pixels = vec![[0; 4]; size.area() as usize];
    let mut painter = Painter { size, pixels, color: palette[0], palette, room: MAX_PAINTED };
    read(data, &mut painter);
    painter.pixels.into_flattened().into()
}

trait Visitor {
    /// Paints the rows of the band at `y` that `bits` names, in `count` columns from `x`.
    fn paint(&mut self, x: u32, y: u32, bits: u8, count: u32);
    /// Selects a register, and sets its colour if a colour space follows.
    fn color(&mut self, parameters: [u32; 5]);
}

struct Ending {
    /// The raster attributes: a pixel's height and width, and the image's width and height.
    attributes: [u32; 4],
    y: u32,
}

#[inline(always)]
fn read(mut data: &[u8], visitor: &mut impl Visitor) -> Ending {
    let mut attributes = [0; 4];
    let mut x: u32 = 0;
    let mut y: u32 = 0;
    let mut count = 1;
    while let Some(&byte) = data.split_off_first() {
        match byte {
            b'?'..=b'~' => {
                if byte != b'?' {
                    visitor.paint(x, y, byte - b'?', count);
                }
                x = x.saturating_add(std::mem::replace(&mut count, 1));
            }
            b'!' => count = numbers::<1>(&mut data)[0].max(1),
            b'#' => visitor.color(numbers(&mut data)),
            b'"' => attributes = numbers(&mut data),
            b'$' => x = 0,
            b'-' => {
                x = 0;
                y = y.saturating_add(BAND);
            }
            _ => {}
        }
    }
    Ending { attributes, y }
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
            *number = (*number * 10 + u32::from(byte - b'0')).min(1 << 24);
        }
    }
    numbers
}

#[derive(Default)]
struct Extent {
    width: u32,
    height: u32,
    painted: u64,
}

impl Visitor for Extent {
    #[inline(always)]
    fn paint(&mut self, x: u32, y: u32, bits: u8, count: u32) {
        self.width = self.width.max(x.saturating_add(count));
        self.height = self.height.max(y.saturating_add(u8::BITS - bits.leading_zeros()));
        self.painted += u64::from(count) * u64::from(bits.count_ones());
    }

    fn color(&mut self, _: [u32; 5]) {}
}

struct Painter {
    size: PixelSize,
    pixels: Vec<[u8; 4]>,
    palette: Vec<[u8; 4]>,
    color: [u8; 4],
    /// How many more pixels may be painted. Data from a dump has not been measured.
    room: u64,
}

impl Visitor for Painter {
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
