//! Translucent colours, and the arithmetic of pixels.
//!
//! A pixel is a `u32`, `0xAARRGGBB`, in sRGB, with its colour premultiplied by its alpha.

use oriel_screen::Rgb;

/// A colour with an opacity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rgba(u32);

impl Rgba {
    /// `color` at an opacity from 0 to 1.
    pub fn new(color: Rgb, opacity: f32) -> Self {
        Self::from(color).faded(opacity)
    }

    /// With its opacity multiplied by a factor from 0 to 1.
    pub fn faded(self, factor: f32) -> Self {
        Self(fade(self.0, level(factor)))
    }

    /// As a premultiplied `0xAARRGGBB` pixel.
    #[inline]
    pub const fn pixel(self) -> u32 {
        self.0
    }
}

impl From<Rgb> for Rgba {
    #[inline]
    fn from(Rgb(red, green, blue): Rgb) -> Self {
        Self(u32::from_be_bytes([255, red, green, blue]))
    }
}

/// The colour that lies `amount` (0 to 1) of the way from one to another.
pub fn mix(from: Rgb, to: Rgb, amount: f32) -> Rgb {
    mix_levels(from, to, level(amount))
}

/// [`mix`] with an amount from 0 to 255.
pub(crate) fn mix_levels(from: Rgb, to: Rgb, amount: u8) -> Rgb {
    let mixed = over(fade(Rgba::from(to).0, amount), Rgba::from(from).0);
    let [_, red, green, blue] = mixed.to_be_bytes();
    Rgb(red, green, blue)
}

/// Whether two colours differ enough in brightness for a shape in one to show on the other.
pub(crate) fn has_contrast(one: Rgb, other: Rgb) -> bool {
    let luma = |Rgb(red, green, blue)| 3 * u32::from(red) + 6 * u32::from(green) + u32::from(blue);
    luma(one).abs_diff(luma(other)) >= 400
}

/// A fraction from 0 to 1 as a byte.
pub(crate) fn level(fraction: f32) -> u8 {
    (fraction * 255.0).round() as u8
}

/// A pixel from bytes whose colour is not premultiplied.
pub(crate) fn premultiply([red, green, blue, alpha]: [u8; 4]) -> u32 {
    fade(u32::from_be_bytes([255, red, green, blue]), alpha)
}

/// The reverse of [`premultiply`].
pub(crate) fn unpremultiply(pixel: u32) -> [u8; 4] {
    let [alpha, red, green, blue] = pixel.to_be_bytes();
    let full = |level: u8| (u32::from(level) * 255 / u32::from(alpha.max(1))).min(255) as u8;
    [full(red), full(green), full(blue), alpha]
}

/// Multiplies every channel by `alpha / 255`, rounding to nearest, two channels at a time.
#[inline(always)]
pub(crate) fn fade(pixel: u32, alpha: u8) -> u32 {
    const LANES: u32 = 0x00ff_00ff;
    let scale = |pair: u32| {
        let product = (pair & LANES) * u32::from(alpha) + 0x0080_0080;
        ((product + ((product >> 8) & LANES)) >> 8) & LANES
    };
    scale(pixel) | (scale(pixel >> 8) << 8)
}

/// `top` drawn over `bottom`.
#[inline(always)]
pub(crate) fn over(top: u32, bottom: u32) -> u32 {
    top + fade(bottom, !(top >> 24) as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fading_rounds_to_nearest() {
        for value in 0..=255u32 {
            for alpha in 0..=255u8 {
                let expected = (value * u32::from(alpha) + 127) / 255;
                assert_eq!(fade(value * 0x0101_0101, alpha), expected * 0x0101_0101);
            }
        }
    }
}
