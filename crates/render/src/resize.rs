//! Scales pictures, with integer weights so that the result is the same on every processor.

use std::ops::Range;

use crate::{Image, PixelSize, Point, Rect};

impl Image {
    /// The largest picture of the same shape that fits the given size.
    pub(crate) fn fitted(&self, max_width: u32, max_height: u32) -> Self {
        let PixelSize { width, height } =
            fit(self.bounds().size(), PixelSize::new(max_width, max_height));
        self.resized(self.bounds(), width, height)
    }

    /// Scaled to cover the given size, with what sticks out cut off evenly.
    pub(crate) fn covering(&self, width: u32, height: u32) -> Self {
        let shown = fit(PixelSize::new(width, height), self.bounds().size());
        let x = (self.width - shown.width) / 2;
        let y = (self.height - shown.height) / 2;
        self.resized(Rect::new(x as i32, y as i32, shown.width, shown.height), width, height)
    }

    /// The part `source` at another size.
    fn resized(&self, source: Rect, width: u32, height: u32) -> Self {
        let read = |start: Point, row: &mut [u32]| {
            let first = (source.y + start.y) as usize * self.width as usize;
            let first = first + (source.x + start.x) as usize;
            row.copy_from_slice(&self.pixels[first..][..row.len()]);
        };
        let whole = Rect::new(0, 0, width, height);
        resample(source.size(), whole.size(), whole, read)
    }
}

/// The `part` of a picture of size `from` once that is scaled to size `to`. Shrinking averages by
/// area; enlarging is bilinear. `read` fills a row with the picture's pixels from a point on.
pub(crate) fn resample(
    from: PixelSize,
    to: PixelSize,
    part: Rect,
    read: impl Fn(Point, &mut [u32]),
) -> Image {
    let mut pixels = vec![0; part.area()];
    let rows = pixels.chunks_exact_mut(part.width as usize);
    if from == to {
        for (y, row) in (part.y..).zip(rows) {
            read(Point::new(part.x, y), row);
        }
        return Image { width: part.width, height: part.height, pixels };
    }
    let across = taps(from.width, to.width, part.x..part.right());
    let left = across[0].first;
    let right = across.iter().map(|tap| tap.first + tap.weights.len()).max().unwrap_or(left);
    let mut source_row = vec![0u32; right - left];
    let mut sums = vec![[0u32; 4]; right - left];
    for (down, row) in taps(from.height, to.height, part.y..part.bottom()).iter().zip(rows) {
        sums.fill([0; 4]);
        for (y, &weight) in (down.first..).zip(&down.weights) {
            read(Point::new(left as i32, y as i32), &mut source_row);
            let channels: &[u8] = bytemuck::cast_slice(&source_row);
            for (sum, &channel) in sums.as_flattened_mut().iter_mut().zip(channels) {
                *sum += u32::from(channel) * u32::from(weight);
            }
        }
        for (pixel, tap) in row.iter_mut().zip(&across) {
            let mut total = [WHOLE * WHOLE / 2; 4];
            for (&weight, sum) in tap.weights.iter().zip(&sums[tap.first - left..]) {
                for (total, channel) in total.iter_mut().zip(sum) {
                    *total += channel * u32::from(weight);
                }
            }
            *pixel = u32::from_ne_bytes(total.map(|channel| (channel / (WHOLE * WHOLE)) as u8));
        }
    }
    Image { width: part.width, height: part.height, pixels }
}

/// The largest size with the proportions of `shape` that fits in `room`.
fn fit(shape: PixelSize, room: PixelSize) -> PixelSize {
    let scaled = |side: u32, from: u32, to: u32| {
        let side = u64::from(side);
        let from = u64::from(from);
        let to = u64::from(to);
        ((side * to + from / 2) / from).clamp(1, u32::MAX.into()) as u32
    };
    let height = scaled(shape.height, shape.width, room.width);
    if height <= room.height {
        return PixelSize { height, ..room };
    }
    let width = scaled(shape.width, shape.height, room.height);
    PixelSize { width: width.min(room.width), ..room }
}

/// What the weights of a [`Tap`] add up to. A byte times its square still fits a `u32`.
const WHOLE: u32 = 1 << 12;

/// The neighbouring source pixels that make one pixel.
struct Tap {
    first: usize,
    weights: Vec<u16>,
}

/// One tap for each of `pixels`, in a row or column that is resized from `from` pixels to `to`.
fn taps(from: u32, to: u32, pixels: Range<i32>) -> Vec<Tap> {
    let step = f64::from(from) / f64::from(to);
    let reach = step.max(1.0) / 2.0;
    let tap = |index: i32| {
        let centre = (f64::from(index) + 0.5) * step;
        let low = (centre - reach).max(0.0);
        let high = (centre + reach).min(from.into());
        let share_before = |edge: usize| {
            (((edge as f64 - low) / (high - low)).clamp(0.0, 1.0) * f64::from(WHOLE)).round() as u16
        };
        let sources = low as usize..high.ceil() as usize;
        let weights = sources.map(|pixel| share_before(pixel + 1) - share_before(pixel)).collect();
        Tap { first: low as usize, weights }
    };
    pixels.map(tap).collect()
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
