//! The images that programs place on a screen.
//!
//! An [`ImageClock`] picks the frame of each animation. [`ImageTiles`] scales that frame to the
//! pixels that it will cover, so whoever shows it only copies pixels, and all show the same ones.

mod clock;
mod cut;
mod sixel;
mod tiles;
mod translucency;

pub use clock::ImageClock;
pub use cut::{crop_images, hide_images};
pub use sixel::sixel;
pub use tiles::{CellGrid, ImageTiles, PlacedTile, Tile};
