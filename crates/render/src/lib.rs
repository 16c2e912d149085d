//! From snapshots to pixels.
//!
//! A [`Scene`] is one frame, described back to front: [`Pane`]s of terminal cells, shapes and
//! labels. It decides layout, glyphs and colours, and reduces them to [`Layer`]s of [`Quad`]s, each
//! a plain rectangle or a [`Sprite`]. A row that has not changed keeps its quads from the last frame.
//! An image that a program has placed becomes layers too, one for each [`Tile`] of it.
//!
//! Painters only draw quads. [`paint`] is the CPU painter, the window has one for the GPU, and
//! [`Damage`] tells either what has changed. [`capture`] and [`Gif`] put the CPU painter's pixels
//! in files. That painter uses integer arithmetic only, so a capture is the same on every
//! processor. [`svg`] writes the same scene as vectors and text.

mod animation;
mod capture;
mod color;
mod compare;
mod contrast;
mod cpu;
mod details;
mod error;
mod figures;
mod fonts;
mod glyphs;
mod image;
mod placed;
mod rect;
mod resize;
mod scene;
mod sprite;
mod svg;

pub use animation::Gif;
pub use capture::{CAPTURE_CELL, Capture, CaptureOptions, Capturer, MAX_PIXELS, capture};
pub use color::{Rgba, mix};
pub use compare::{Difference, compare};
pub use contrast::{contrast, legible};
pub use cpu::paint;
pub use details::{FontUse, RenderDetails};
pub use error::RenderError;
pub use fonts::{FontFeature, FontOptions, Metrics};
pub use image::Image;
pub use placed::{
    CellGrid, ImageClock, ImageTiles, PlacedTile, Tile, crop_images, hide_images, sixel,
};
pub use rect::{PixelSize, Point, Rect};
pub use scene::{
    BLINK_MS, Backdrop, CursorStyle, Damage, Highlight, Label, Layer, Pane, Quad, ScaledBackdrop,
    Scene, blink_on, has_blinking_text, label_cols,
};
pub use sprite::{Pixels, Sprite, SpriteEpoch, SpriteId};
pub use svg::{Svg, svg};

/// Glyph lookups sit on the hottest path, where the standard hasher is too slow.
type HashMap<K, V> = std::collections::HashMap<K, V, foldhash::fast::RandomState>;
