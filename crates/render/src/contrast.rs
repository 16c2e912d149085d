//! Contrast as WCAG measures it, and the nearest colour that has enough.

use std::sync::LazyLock;

use oriel_screen::Rgb;

use crate::color::mix_levels;

/// The light that each level of an sRGB channel gives, from 0 to 1.
pub(crate) static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|level| match level as f32 / 255.0 {
        dark if dark <= 0.04045 => dark / 12.92,
        value => ((value + 0.055) / 1.055).powf(2.4),
    })
});

/// A colour's luminance, with the room's light that WCAG adds to it.
fn brightness(Rgb(red, green, blue): Rgb) -> f32 {
    let [red, green, blue] = [red, green, blue].map(|level| LINEAR[usize::from(level)]);
    0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05
}

/// From 1, for equal brightness, to 21 for black and white.
pub fn contrast(one: Rgb, other: Rgb) -> f32 {
    let ratio = brightness(one) / brightness(other);
    ratio.max(1.0 / ratio)
}

/// `text`, moved towards black or white just far enough to have the contrast `least` on `background`,
/// or else as far as it goes.
pub fn legible(text: Rgb, background: Rgb, least: f32) -> Rgb {
    if contrast(text, background) >= least {
        return text;
    }
    let [black, white] = [Rgb::hex(0), Rgb::hex(0xffffff)];
    let is_lighter = brightness(text) > brightness(background);
    let [same_side, other_side] = if is_lighter { [white, black] } else { [black, white] };
    let reach = contrast(same_side, background);
    let is_enough = reach >= least || reach >= contrast(other_side, background);
    let target = if is_enough { same_side } else { other_side };
    // The greatest amount that is too little, found bit by bit.
    let mut amount = 0u8;
    for bit in (0..8).rev() {
        let more = amount | 1 << bit;
        if contrast(mix_levels(text, target, more), background) < least {
            amount = more;
        }
    }
    mix_levels(text, target, amount.saturating_add(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_becomes_legible_and_legible_text_stays() {
        assert!((contrast(Rgb::hex(0x767676), Rgb::hex(0xffffff)) - 4.54).abs() < 0.01);
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let [text, background] = [(); 2].map(|()| Rgb::hex(random.u32(..)));
            let shown = legible(text, background, 4.5);
            if contrast(text, background) >= 4.5 {
                assert_eq!(shown, text);
            } else {
                let reached = contrast(shown, background);
                assert!((4.5..4.7).contains(&reached), "{text} on {background}: {reached}");
            }
        }
    }
}
