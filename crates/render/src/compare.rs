//! Compares a picture with its golden.

use std::fmt;

use crate::color::{fade, over};
use crate::image::check_size;
use crate::{Image, Rect, RenderError};

/// How two pictures differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// How many pixels differ, counting those that only one picture has.
    pub pixels: u64,
    /// The smallest rectangle around them.
    pub area: Rect,
    /// The golden's width and height.
    pub expected: (u32, u32),
    /// The other picture's width and height.
    pub actual: (u32, u32),
    /// A PNG of the other picture, faded, with those pixels in magenta.
    pub png: Vec<u8>,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { pixels, area: Rect { x, y, width, height }, expected, actual, .. } = self;
        if expected != actual {
            let ((width, height), (golden_width, golden_height)) = (actual, expected);
            write!(f, "the picture is {width}x{height}, not {golden_width}x{golden_height}; ")?;
        }
        let count = if *pixels == 1 { "pixel differs" } else { "pixels differ" };
        write!(f, "{pixels} {count}, within {width}x{height} at {x},{y}")
    }
}

/// Compares two PNG files by their pixels, so a golden may be recompressed. `None` if they agree.
pub fn compare(expected_png: &[u8], actual_png: &[u8]) -> Result<Option<Difference>, RenderError> {
    const MAGENTA: u32 = 0xffff_00ff;
    let (expected, actual) = (Image::decode(expected_png)?, Image::decode(actual_png)?);
    if expected == actual {
        return Ok(None);
    }
    let (width, height) = (expected.width.max(actual.width), expected.height.max(actual.height));
    check_size(width, height)?;
    let pixel = |image: &Image, x: u32, y: u32| {
        (x < image.width && y < image.height).then(|| image.pixels[(y * image.width + x) as usize])
    };
    let (mut count, mut area) = (0, Rect::default());
    let pixels = (0..height).flat_map(|y| (0..width).map(move |x| (x, y))).map(|(x, y)| {
        let shown = pixel(&actual, x, y);
        if shown == pixel(&expected, x, y) {
            return over(fade(shown.unwrap_or_default(), 80), 0xff20_2020);
        }
        count += 1;
        area = area.union(Rect::new(x as i32, y as i32, 1, 1));
        MAGENTA
    });
    let png = Image { width, height, pixels: pixels.collect() }.to_png()?;
    let size = |image: &Image| (image.width, image.height);
    Ok(Some(Difference {
        pixels: count,
        area,
        expected: size(&expected),
        actual: size(&actual),
        png,
    }))
}
