//! Scales pictures, with integer weights so that the result is the same on every processor.

use crate::cpu::rows;
use crate::{Image, PixelSize, Rect};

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
    weights: Vec<u32>,
}

/// One tap for each pixel of a row or column that is resized from `from` pixels to `to`.
fn taps(from: u32, to: u32) -> Vec<Tap> {
    let step = f64::from(from) / f64::from(to);
    let reach = step.max(1.0) / 2.0;
    let tap = |index: u32| {
        let centre = (f64::from(index) + 0.5) * step;
        let low = (centre - reach).max(0.0);
        let high = (centre + reach).min(from.into());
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
