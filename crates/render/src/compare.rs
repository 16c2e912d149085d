//! Compares a picture with its golden.

use std::fmt;

use crate::color::{fade, over};
use crate::image::check_size;
use crate::{Image, PixelSize, Rect, RenderError};

/// How two pictures differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// How many pixels differ, counting those that only one picture has.
    pub pixels: u64,
    /// The smallest rectangle around them.
    pub area: Rect,
    /// The golden's width and height.
    pub expected: PixelSize,
    /// The other picture's width and height.
    pub actual: PixelSize,
    /// A PNG of the other picture, faded, with those pixels in magenta.
    pub png: Vec<u8>,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { pixels, area: Rect { x, y, width, height }, expected, actual, .. } = self;
        if expected != actual {
            write!(f, "the picture is {actual}, not {expected}; ")?;
        }
        let count = if *pixels == 1 { "pixel differs" } else { "pixels differ" };
        write!(f, "{pixels} {count}, within {width}x{height} at {x},{y}")
    }
}

/// Compares two PNG files by their pixels, so a golden may be recompressed. `None` if they agree.
pub fn compare(expected_png: &[u8], actual_png: &[u8]) -> Result<Option<Difference>, RenderError> {
    const MAGENTA: u32 = 0xffff_00ff;
    const DARK_GREY: u32 = 0xff20_2020;
    let expected = Image::decode(expected_png)?;
    let actual = Image::decode(actual_png)?;
    if expected == actual {
        return Ok(None);
    }
    let width = expected.width.max(actual.width);
    let height = expected.height.max(actual.height);
    check_size(width, height)?;
    let pixel = |image: &Image, x: u32, y: u32| {
        (x < image.width && y < image.height).then(|| image.pixels[(y * image.width + x) as usize])
    };
    let mut count = 0;
    let mut area = Rect::default();
    let mut pixels = Vec::with_capacity(width as usize * height as usize);
    for y in 0..height {
        for x in 0..width {
            let shown = pixel(&actual, x, y);
            if shown == pixel(&expected, x, y) {
                pixels.push(over(fade(shown.unwrap_or_default(), 80), DARK_GREY));
            } else {
                pixels.push(MAGENTA);
                count += 1;
                area = area.union(Rect::new(x as i32, y as i32, 1, 1));
            }
        }
    }
    let png = Image { width, height, pixels }.to_png()?;
    Ok(Some(Difference {
        pixels: count,
        area,
        expected: expected.bounds().size(),
        actual: actual.bounds().size(),
        png,
    }))
}
