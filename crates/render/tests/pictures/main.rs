//! What the crate draws, checked by its pixels.

mod captures;
mod cells;
mod fonts;
mod gifs;
mod images;
mod scenes;
mod scripts;
mod support;
