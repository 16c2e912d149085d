//! Drawing one image on another, which is how the frames of an animation are made.

use bytes::Bytes;
use oriel_screen::{PixelRect, PixelSize};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blend {
    /// What is below shows through.
    Over,
    Replace,
}

/// Pixels that can be changed.
#[derive(Clone)]
pub struct Canvas {
    size: PixelSize,
    pixels: Vec<[u8; 4]>,
}

impl Canvas {
    /// `color` is `0xRRGGBBAA`.
    pub fn filled(size: PixelSize, color: u32) -> Self {
        Self { size, pixels: vec![color.to_be_bytes(); size.area() as usize] }
    }

    /// A copy of `rgba`, which fills `size`.
    pub fn of(size: PixelSize, rgba: &[u8]) -> Self {
        Self { size, pixels: rgba.as_chunks().0.to_vec() }
    }

    pub fn into_rgba(self) -> Bytes {
        self.pixels.into_flattened().into()
    }

    /// Fills `place` from the pixels of `rgba`, which has `size`, starting at the corner `from`.
    /// They must reach that far. What lies right of the canvas or below it is left out.
    pub fn draw(
        &mut self,
        place: PixelRect,
        rgba: &[u8],
        size: PixelSize,
        from: (u32, u32),
        blend: Blend,
    ) {
        let rows = self.pixels.chunks_mut(self.size.width as usize).skip(place.y as usize);
        let source = rgba.as_chunks::<4>().0.chunks(size.width.max(1) as usize);
        for (row, source) in rows.zip(source.skip(from.1 as usize)).take(place.height as usize) {
            let row = row.get_mut(place.x as usize..).unwrap_or_default();
            let source = &source[from.0 as usize..][..place.width as usize];
            for (below, &above) in row.iter_mut().zip(source) {
                *below = if blend == Blend::Over { over(above, *below) } else { above };
            }
        }
    }
}

/// In whole numbers, so that every processor gives the same pixels.
#[inline]
fn over(above: [u8; 4], below: [u8; 4]) -> [u8; 4] {
    match (above[3], below[3]) {
        (255, _) | (_, 0) => return above,
        (0, _) => return below,
        _ => {}
    }
    let above_weight = 255 * u32::from(above[3]);
    let below_weight = u32::from(255 - above[3]) * u32::from(below[3]);
    let total = above_weight + below_weight;
    let mix = |channel: usize| {
        let sum =
            u32::from(above[channel]) * above_weight + u32::from(below[channel]) * below_weight;
        ((sum + total / 2) / total) as u8
    };
    [mix(0), mix(1), mix(2), ((total + 127) / 255) as u8]
}
