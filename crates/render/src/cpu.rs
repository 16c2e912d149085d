//! The CPU painter.

use crate::color::{fade, over};
use crate::{Pixels, Quad, Rect, Scene, Tile};

/// Paints the part `area` of a scene into `pixels`, which hold the part `bounds` of it, row by row,
/// as premultiplied `0xAARRGGBB`. Pixels outside `area` stay as they are.
///
/// # Panics
/// If `pixels` is too short for `bounds`.
pub fn paint(scene: &Scene, pixels: &mut [u32], bounds: Rect, area: Rect) {
    let area = area.intersect(bounds).intersect(scene.bounds());
    if area.is_empty() {
        return;
    }
    let mut canvas = Canvas { pixels: &mut pixels[..bounds.area()], bounds };
    let backdrop = scene.scaled_backdrop();
    match &backdrop.image {
        Some(image) => canvas.copy(rows(image.pixels(), image.bounds(), area), area),
        None => {
            for row in canvas.rows(area) {
                row.fill(backdrop.color.pixel());
            }
        }
    }
    for layer in scene.layers() {
        let clip = layer.bounds.intersect(area);
        if !clip.is_empty() {
            for quad in layer.quads.iter() {
                let rect = quad.rect.offset(layer.x, layer.y);
                match &layer.tile {
                    Some(tile) => canvas.draw_tile(tile, &Quad { rect, ..*quad }, clip),
                    None => canvas.draw(scene, &Quad { rect, ..*quad }, clip),
                }
            }
        }
    }
}

struct Canvas<'a> {
    pixels: &'a mut [u32],
    bounds: Rect,
}

impl Canvas<'_> {
    #[inline]
    fn rows(&mut self, area: Rect) -> impl Iterator<Item = &mut [u32]> {
        self.pixels[start(self.bounds, area)..]
            .chunks_mut(self.bounds.width as usize)
            .take(area.height as usize)
            .map(move |row| &mut row[..area.width as usize])
    }

    #[inline]
    fn draw(&mut self, scene: &Scene, quad: &Quad, clip: Rect) {
        let area = quad.rect.intersect(clip);
        if area.is_empty() {
            return;
        }
        let color = quad.color.pixel();
        let opacity = (color >> 24) as u8;
        let Some(sprite) = quad.sprite.map(|id| scene.sprite(id)) else {
            for row in self.rows(area) {
                if opacity == 255 {
                    row.fill(color);
                } else {
                    for pixel in row {
                        *pixel = over(color, *pixel);
                    }
                }
            }
            return;
        };
        match &sprite.pixels {
            Pixels::Mask(mask) => {
                for (to, from) in self.rows(area).zip(rows(mask, quad.rect, area)) {
                    for (pixel, &coverage) in to.iter_mut().zip(from) {
                        *pixel = over(fade(color, coverage), *pixel);
                    }
                }
            }
            Pixels::Color(pixels) => self.blend(rows(pixels, quad.rect, area), area, opacity),
        }
    }

    /// `area` lies within the quad.
    fn draw_tile(&mut self, tile: &Tile, quad: &Quad, area: Rect) {
        let picture = rows(tile.image.pixels(), quad.rect, area);
        match (quad.color.pixel() >> 24) as u8 {
            255 if tile.is_opaque => self.copy(picture, area),
            opacity => self.blend(picture, area, opacity),
        }
    }

    fn copy<'a>(&mut self, picture: impl Iterator<Item = &'a [u32]>, area: Rect) {
        for (to, from) in self.rows(area).zip(picture) {
            to.copy_from_slice(from);
        }
    }

    fn blend<'a>(&mut self, picture: impl Iterator<Item = &'a [u32]>, area: Rect, opacity: u8) {
        for (to, from) in self.rows(area).zip(picture) {
            for (pixel, &top) in to.iter_mut().zip(from) {
                *pixel = over(fade(top, opacity), *pixel);
            }
        }
    }
}

/// The rows of `area`, out of a picture that covers `bounds`.
#[inline]
pub(crate) fn rows<T>(picture: &[T], bounds: Rect, area: Rect) -> impl Iterator<Item = &[T]> {
    picture[start(bounds, area)..]
        .chunks(bounds.width as usize)
        .take(area.height as usize)
        .map(move |row| &row[..area.width as usize])
}

/// The index of the first pixel of `area` in a picture that covers `bounds`.
#[inline]
fn start(bounds: Rect, area: Rect) -> usize {
    (area.y - bounds.y) as usize * bounds.width as usize + (area.x - bounds.x) as usize
}
