//! A screen as an SVG file whose text is text.
//!
//! It is made from the scene that a capture is painted from, so the two agree on every place and
//! colour. Letters of the bundled text font are set in an embedded subset of it. Whatever else a
//! cell shows is drawn from its sprite, with the cell's text lying invisibly on top, so the file
//! needs no font of the viewer's and all of it can be selected and searched.

mod images;
mod sprites;
mod text;

use std::fmt::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use oriel_screen::{ImageLayer, Palette, Rgb, Row, Snapshot};

use self::sprites::Sprites;
use self::text::{Text, take_letters};
use crate::capture::{CaptureLayout, MAX_SCALE};
use crate::details::FontUsage;
use crate::glyphs::Origin;
use crate::scene::background_count;
use crate::{
    CaptureOptions, ImageClock, Point, Quad, Rect, RenderDetails, RenderError, Rgba, Scene,
};

/// A screen as a vector picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Svg {
    /// The SVG file.
    pub document: String,
    /// How it was made.
    pub details: RenderDetails,
}

/// Draws a screen as [`capture`](crate::capture) does, and at the same size. `max_width` has no
/// effect.
pub fn svg(
    snapshot: &Snapshot,
    palette: &Palette,
    options: &CaptureOptions,
) -> Result<Svg, RenderError> {
    let cells = Snapshot { images: Vec::new(), ..snapshot.clone() };
    let clock = ImageClock::default();
    let compose = |layout: &CaptureLayout| {
        let mut scene = Scene::new(&layout.fonts(options));
        layout.compose(
            &mut scene,
            &layout.pane(&cells, palette, options.presentation_time_ms, &clock),
        );
        scene
    };
    let layout =
        CaptureLayout::new(snapshot.size, &CaptureOptions { max_width: None, ..*options })?;
    let mut scene = compose(&layout);
    let mut sprites = Sprites::default();
    let mut text = Text::new(scene.metrics());

    let images = |layer| images::element(layer, snapshot, palette, &layout, options);
    let under_text = images(ImageLayer::UnderText)?;

    let mut backgrounds = rectangle(layout.bounds, scene.scaled_backdrop().color);
    backgrounds += &images(ImageLayer::UnderBackgrounds)?;
    let mut shapes = String::new();
    for DrawnRow { row, mut quads, origin } in rows(&scene, snapshot) {
        // Without such an image the order stays row by row, which files of earlier releases have.
        if !under_text.is_empty() {
            for quad in quads.drain(..background_count(&quads, scene.metrics().height)) {
                backgrounds += &rectangle(quad.rect.offset(origin.x, origin.y), quad.color);
            }
        }
        let letters = take_letters(&mut scene.glyphs, row, &mut quads);
        text.add_row(row, &letters, origin);
        for quad in quads {
            let rect = quad.rect.offset(origin.x, origin.y);
            match quad.sprite {
                None => shapes += &rectangle(rect, quad.color),
                Some(id) if matches!(scene.glyphs.origin(id), Origin::Font(_)) => {}
                Some(id) => shapes += &sprites.figure(id, scene.sprite(id), rect, quad.color),
            }
        }
    }

    // Glyphs that must be pictures come from the largest scale, to stay sharp on a dense display.
    let mut sharp = compose(&CaptureLayout::at_scale(snapshot.size, MAX_SCALE));
    let mut glyphs = String::new();
    for DrawnRow { row, mut quads, origin } in rows(&sharp, snapshot) {
        take_letters(&mut sharp.glyphs, row, &mut quads);
        for quad in quads {
            if let Some(id) = quad.sprite
                && matches!(sharp.glyphs.origin(id), Origin::Font(_))
            {
                let rect = quad.rect.offset(origin.x, origin.y);
                glyphs += &sprites.glyph(id, sharp.sprite(id), rect, quad.color)?;
            }
        }
    }

    let Rect { width, height, .. } = layout.bounds;
    let shrink = f64::from(layout.scale) / f64::from(MAX_SCALE);
    let mut document = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" xml:space=\"preserve\">\n"
    );
    _ = writeln!(document, "<style>\n{}</style>", text.style_sheet(&scene.glyphs.fonts)?);
    _ = writeln!(document, "<defs>\n{}</defs>", sprites.definitions);
    _ = writeln!(
        document,
        "<g shape-rendering=\"crispEdges\">\n{backgrounds}{under_text}{shapes}</g>"
    );
    _ = writeln!(document, "<g transform=\"scale({shrink:.8})\">\n{glyphs}</g>");
    _ = writeln!(document, "{}{}</svg>", text.elements, images(ImageLayer::OverText)?);

    let mut usage = FontUsage::default();
    usage.add(&scene, layout.bounds);
    let details = usage.details(&scene, palette.clone(), layout.padding, layout.scale);
    Ok(Svg { document, details })
}

/// A row of the screen, and what a scene draws for it.
struct DrawnRow<'a> {
    row: &'a Row,
    quads: Vec<Quad>,
    /// The point that the quads count from.
    origin: Point,
}

/// Without images, a capture's scene has one layer for each row, and no other.
fn rows<'a>(scene: &Scene, snapshot: &'a Snapshot) -> Vec<DrawnRow<'a>> {
    let mut rows = Vec::new();
    for (layer, row) in scene.layers().iter().zip(&snapshot.rows) {
        let origin = Point::new(layer.x, layer.y);
        rows.push(DrawnRow { row, quads: layer.quads.to_vec(), origin });
    }
    rows
}

fn rectangle(Rect { x, y, width, height }: Rect, color: Rgba) -> String {
    let fill = opaque(color);
    format!("<rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" fill=\"{fill}\"/>\n")
}

/// No colour in a capture is translucent.
fn opaque(color: Rgba) -> Rgb {
    Rgb::hex(color.pixel())
}

fn data_url(media_type: &str, file: &[u8]) -> String {
    format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(file))
}
