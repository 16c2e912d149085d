//! A screen's images in an SVG file.

use std::io;

use oriel_screen::{ImageLayer, Palette, Snapshot};

use super::data_url;
use crate::capture::CaptureLayout;
use crate::{Backdrop, CaptureOptions, Image, ImageClock, Rect, Scene, paint};

/// The element that shows all images of one layer, or nothing if there is none. It holds the pixels
/// that a capture shows and no others, so what a mask has hidden is not in the file.
pub(super) fn element(
    layer: ImageLayer,
    snapshot: &Snapshot,
    palette: &Palette,
    layout: &CaptureLayout,
    options: &CaptureOptions,
) -> io::Result<String> {
    let mut only_images = Snapshot { rows: Vec::new(), ..snapshot.clone() };
    only_images.images.retain(|placement| placement.layer() == layer);
    if only_images.images.is_empty() {
        return Ok(String::new());
    }
    let clock = ImageClock::at(options.presentation_time());
    let pane = layout.pane(&only_images, palette, options.presentation_time_ms, &clock);
    let mut scene = Scene::new(&layout.fonts(options));
    let clear = Backdrop { opacity: 0.0, ..Backdrop::solid(pane.background()) };
    scene.begin(layout.bounds.width, layout.bounds.height, clear);
    scene.pane(&pane);
    let area = scene.layers().iter().fold(Rect::default(), |area, layer| area.union(layer.bounds));
    if area.is_empty() {
        return Ok(String::new());
    }
    let Rect { x, y, width, height } = area;
    let mut image = Image { width, height, pixels: vec![0; area.area()] };
    paint(&scene, &mut image.pixels, area, area);
    let url = data_url("image/png", &image.to_translucent_png()?);
    Ok(format!(
        "<image x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" href=\"{url}\"/>\n"
    ))
}
