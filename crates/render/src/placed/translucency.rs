//! Translucent pixels of images, mixed by their light.
//!
//! PNG defines opacity as a share of the light, and kitty draws it so. The painters mix the levels of
//! sRGB instead, which suits text and comes out darker. So each pixel is replaced by the one that,
//! mixed the painters' way, gives the right colour over the pane's background.

use std::sync::LazyLock;

use oriel_screen::Rgb;

use crate::color::fade;
use crate::contrast::LINEAR;

/// The light of the brightest level. With this many steps, each level has its own.
const FULL: usize = (1 << 13) - 1;

struct Tables {
    light_of: [u32; 256],
    level_of: [u8; FULL + 1],
}

static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let light_of = LINEAR.map(|light| (light * FULL as f32).round() as u32);
    let halfway: Vec<_> = light_of.windows(2).map(|pair| (pair[0] + pair[1]) / 2).collect();
    let nearest = |light| halfway.partition_point(|&edge| edge < light as u32) as u8;
    Tables { light_of, level_of: std::array::from_fn(nearest) }
});

/// The pixel to paint for a sample that is to show over `background`.
pub(super) fn pixel_over([red, green, blue, alpha]: [u8; 4], background: Rgb) -> u32 {
    match alpha {
        0 => return 0,
        255 => return u32::from_be_bytes([255, red, green, blue]),
        _ => {}
    }
    let Tables { light_of, level_of } = &*TABLES;
    let light = |level: u8, share: u8| light_of[usize::from(level)] * u32::from(share);
    let mix = |above, below| {
        level_of[((light(above, alpha) + light(below, !alpha) + 127) / 255) as usize]
    };
    let below = [background.0, background.1, background.2];
    let wanted = [mix(red, below[0]), mix(green, below[1]), mix(blue, below[2])];
    let needed = std::iter::zip(wanted, below).map(|(wanted, below)| least_opacity(wanted, below));
    let opacity = needed.fold(alpha, u8::max);
    let own = |channel: usize| {
        let showing_through = fade(below[channel].into(), !opacity) as u8;
        wanted[channel].saturating_sub(showing_through).min(opacity)
    };
    u32::from_be_bytes([opacity, own(0), own(1), own(2)])
}

/// The least opacity with which any colour can turn the level `below` into `wanted`.
fn least_opacity(wanted: u8, below: u8) -> u8 {
    let reach = if wanted > below { 255 - below } else { below };
    (255 * u32::from(wanted.abs_diff(below))).div_ceil(reach.max(1).into()) as u8
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rgba;
    use crate::color::over;

    fn level_of(light: f32) -> f32 {
        255.0
            * if light <= 0.003_130_8 {
                12.92 * light
            } else {
                1.055 * light.powf(1.0 / 2.4) - 0.055
            }
    }

    #[test]
    fn over_the_background_any_sample_gives_its_share_of_the_light() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100_000 {
            let sample = random.u32(..).to_be_bytes();
            let background = Rgba::from(Rgb::hex(random.u32(..))).pixel();
            let pixel = pixel_over(sample, Rgb::hex(background));
            let [_, shown @ ..] = over(pixel, background).to_be_bytes();
            let [_, below @ ..] = background.to_be_bytes();
            let share = f32::from(sample[3]) / 255.0;
            for channel in 0..3 {
                let [above, below] = [sample[channel], below[channel]].map(usize::from);
                let wanted = level_of(LINEAR[above] * share + LINEAR[below] * (1.0 - share));
                let error = (f32::from(shown[channel]) - wanted).abs();
                assert!(error < 1.1, "{sample:?} over {background:x}: {shown:?}");
            }
        }
    }
}
