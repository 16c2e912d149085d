//! What is behind everything else: a colour, perhaps translucent, and perhaps a picture.

use std::sync::Arc;

use oriel_screen::Rgb;

use crate::color::{fade, level, over};
use crate::{Image, Rect, Rgba};

/// The background that a frame asks for.
#[derive(Clone, Debug)]
pub struct Backdrop {
    /// Its colour. A pane with this background lets the backdrop show.
    pub color: Rgb,
    /// From 0 to 1. Below 1 the desktop shows through.
    pub opacity: f32,
    /// A picture, scaled to cover the frame.
    pub image: Option<Arc<Image>>,
    /// How strongly the picture shows over the colour, from 0 to 1.
    pub image_opacity: f32,
}

/// A [`Backdrop`] at the size of the frame, ready to copy.
#[derive(Clone, Debug, Default)]
pub struct ScaledBackdrop {
    /// The colour of every pixel, if there is no picture.
    pub color: Rgba,
    /// The picture, already mixed with the colour. It keeps its allocation until it changes.
    pub image: Option<Arc<Image>>,
}

impl Backdrop {
    /// An opaque colour.
    pub fn solid(color: Rgb) -> Self {
        Self { color, opacity: 1.0, image: None, image_opacity: 1.0 }
    }

    pub(super) fn scaled_to(&self, bounds: Rect) -> ScaledBackdrop {
        let image = self.image.as_ref().filter(|_| !bounds.is_empty()).map(|image| {
            let mut image = image.covering(bounds.width, bounds.height);
            let color = Rgba::from(self.color).pixel();
            let image_opacity = level(self.image_opacity);
            let opacity = level(self.opacity);
            for pixel in &mut image.pixels {
                *pixel = fade(over(fade(*pixel, image_opacity), color), opacity);
            }
            Arc::new(image)
        });
        ScaledBackdrop { color: Rgba::new(self.color, self.opacity), image }
    }
}

// Pictures are too large to compare every frame, so these compare their addresses.

impl PartialEq for Backdrop {
    fn eq(&self, other: &Self) -> bool {
        let key =
            |b: &Self| (b.color, b.opacity, b.image.as_ref().map(Arc::as_ptr), b.image_opacity);
        key(self) == key(other)
    }
}

impl PartialEq for ScaledBackdrop {
    fn eq(&self, other: &Self) -> bool {
        let key = |backdrop: &Self| (backdrop.color, backdrop.image.as_ref().map(Arc::as_ptr));
        key(self) == key(other)
    }
}
