//! What a window draws around and over its panes: shapes and labels.

use std::sync::Arc;

use oriel_screen::text::printable;
use oriel_screen::unicode::clusters;
use oriel_screen::{Attrs, Color, Fit, Palette, Rgb, Row, Style, Underline};

use super::colors::PaneColors;
use super::row::RowView;
use super::{Drawing, Layer, Quad, Scene};
use crate::figures::{Corner, Figure};
use crate::{Rect, Rgba};

/// How to draw a line of text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label {
    /// Its colour.
    pub color: Rgb,
    /// Bold.
    pub bold: bool,
    /// Italic.
    pub italic: bool,
    /// Underlined.
    pub underline: bool,
    /// Longer text is cut, and ends in an ellipsis.
    pub max_width: Option<u32>,
}

impl Label {
    /// Plain text of any length.
    pub fn new(color: Rgb) -> Self {
        Self { color, bold: false, italic: false, underline: false, max_width: None }
    }

    fn style(&self) -> Style {
        let mut attrs = Attrs::empty();
        attrs.set(Attrs::BOLD, self.bold);
        attrs.set(Attrs::ITALIC, self.italic);
        let underline = if self.underline { Underline::Single } else { Underline::None };
        Style { fg: Color::Rgb(self.color), underline, attrs, ..Style::default() }
    }
}

/// What [`Scene::repeat_or_describe`] repeats.
pub(super) struct KeptLayers {
    version: u64,
    layers: Vec<Layer>,
}

/// The cells of a label's [`printable`] text, each with its width in columns.
fn cells(text: &str) -> impl Iterator<Item = (&str, u32)> {
    let cells = clusters(text).map(|(cell, cols)| (cell, cols as u32));
    cells.filter(|&(_, cols)| cols > 0)
}

/// How many cells wide [`Scene::label`] draws a text that it does not have to cut.
pub fn label_cols(text: &str) -> u32 {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.len() as u32;
    }
    cells(&printable(text)).map(|(_, cols)| cols).sum()
}

/// Rectangles that do not overlap and cover the border of `rect`, except its rounded corners.
pub(super) fn border_rects(rect: Rect, thickness: u32, radius: u32) -> [Rect; 6] {
    let [left, top, right, bottom] = rect.edges();
    let thickness = thickness.min(rect.width.min(rect.height).div_ceil(2)) as i32;
    let radius = radius as i32;
    let inner_top = (top + thickness).min(bottom);
    let inner_bottom = (bottom - thickness).max(top + thickness);
    let inner_left = (left + thickness).min(right);
    let inner_right = (right - thickness).max(left + thickness);
    let below_corners = top + radius;
    let above_corners = bottom - radius;
    [
        Rect::between(left + radius, top, right - radius, inner_top.min(below_corners)),
        Rect::between(left + radius, inner_bottom.max(above_corners), right - radius, bottom),
        Rect::between(left, below_corners, inner_left, above_corners),
        Rect::between(inner_right, below_corners, right, above_corners),
        // What a border thicker than its radius covers beyond those.
        Rect::between(inner_left, below_corners, inner_right, inner_top.min(above_corners)),
        Rect::between(inner_left, inner_bottom, inner_right, above_corners),
    ]
}

/// The same picture in as few layers as can be, since every layer costs each frame some work.
fn joined(layers: &[Layer]) -> Vec<Layer> {
    let placed = |layer: &Layer| {
        let Layer { x, y, .. } = *layer;
        let moved = |quad: &Quad| Quad { rect: quad.rect.offset(x, y), ..*quad };
        layer.quads.iter().map(moved).collect::<Vec<_>>()
    };
    let is_whole = |layer: &Layer| {
        let is_inside = |quad: &Quad| {
            let rect = quad.rect.offset(layer.x, layer.y);
            layer.bounds.union(rect) == layer.bounds
        };
        layer.tile.is_none() && layer.quads.iter().all(is_inside)
    };
    let join = |run: &[Layer]| match run {
        [only] => only.clone(),
        _ => {
            let bounds = run.iter().fold(Rect::default(), |all, layer| all.union(layer.bounds));
            Layer { quads: run.iter().flat_map(placed).collect(), tile: None, x: 0, y: 0, bounds }
        }
    };
    layers.chunk_by(|one, next| is_whole(one) && is_whole(next)).map(join).collect()
}

impl Scene {
    /// Adds what `describe` adds, or repeats what it added last time if the `version` is the same. This is
    /// for one part of a window that changes seldom.
    pub fn repeat_or_describe(&mut self, version: u64, describe: impl FnOnce(&mut Self)) {
        if let Some(kept) = self.kept.as_ref().filter(|kept| kept.version == version) {
            return self.layers.extend_from_slice(&kept.layers);
        }
        let first = self.layers.len();
        describe(self);
        let described = self.layers.split_off(first);
        let layers = joined(&described);
        self.layers.extend_from_slice(&layers);
        self.kept = Some(KeptLayers { version, layers });
    }

    /// Fills a rectangle.
    pub fn rect(&mut self, rect: Rect, color: impl Into<Rgba>) {
        self.shape(&[Quad::solid(rect, color)]);
    }

    /// Fills a rectangle with rounded corners. A large enough radius makes a circle or a pill.
    pub fn rounded(&mut self, rect: Rect, radius: u32, color: impl Into<Rgba>) {
        self.outline(rect, radius, rect.width.max(rect.height), color);
    }

    /// Draws a border just inside a rectangle with rounded corners.
    pub fn outline(&mut self, rect: Rect, radius: u32, thickness: u32, color: impl Into<Rgba>) {
        let quads = self.border(rect, radius, thickness, color.into());
        self.shape(&quads);
    }

    /// Draws a shadow around a rectangle with rounded corners, fading out over `blur` pixels.
    pub fn shadow(&mut self, rect: Rect, radius: u32, blur: u32, color: impl Into<Rgba>) {
        let color = color.into();
        let radius = radius.min(rect.width.min(rect.height) / 2);
        let mut quads = self.border(rect, radius, rect.width.max(rect.height), color);
        for ring in 1..=blur {
            let nearness = 1.0 - ring as f32 / (blur + 1) as f32;
            let faded = color.faded(nearness * nearness);
            quads.extend(self.border(rect.inset(-(ring as i32)), radius + ring, 1, faded));
        }
        self.shape(&quads);
    }

    fn border(&mut self, rect: Rect, radius: u32, thickness: u32, color: Rgba) -> Vec<Quad> {
        let radius = radius.min(rect.width.min(rect.height) / 2);
        let sides =
            border_rects(rect, thickness, radius).into_iter().filter(|side| !side.is_empty());
        let mut quads: Vec<_> = sides.map(|side| Quad::solid(side, color)).collect();
        for corner in Corner::ALL {
            let x = if corner.is_right() { rect.right() - radius as i32 } else { rect.x };
            let y = if corner.is_bottom() { rect.bottom() - radius as i32 } else { rect.y };
            let figure = Figure::RoundedCorner { corner, radius, thickness: thickness.min(radius) };
            if let Some(glyph) = self.glyphs.figure(figure) {
                quads.push(Quad::glyph(glyph, x, y, color));
            }
        }
        quads
    }

    fn shape(&mut self, quads: &[Quad]) {
        self.push(Drawing::new(quads), 0, 0, self.bounds);
    }

    /// Draws one line of text, a cell high, from its top left corner. Returns its width.
    pub fn label(&mut self, x: i32, y: i32, text: &str, label: Label) -> u32 {
        let text = &printable(text);
        let cell = self.metrics();
        let room = label.max_width.unwrap_or(u32::from(u16::MAX)) / cell.width;
        let mut total = 0;
        let too_long = cells(text).any(|(_, cols)| {
            total += cols;
            total > room
        });
        let style = label.style();
        let mut row = Row::default();
        // A text that is cut gives one column to the ellipsis.
        let mut used = u32::from(too_long);
        for (text, cols) in cells(text) {
            used += cols;
            if used > room {
                break;
            }
            row.push(text, Fit::of_cell(text, cols == 2), style, None);
        }
        if too_long && room > 0 {
            row.push("…", Fit::Narrow, style, None);
        }
        let colors = PaneColors {
            contrast_tenths: 0,
            palette: Palette::default(),
            overrides: Arc::default(),
            reverse_video: false,
            dim: 0,
        };
        let drawing = self.rows.builder.build(&mut self.glyphs, &row, &colors, &RowView::default());
        self.push(drawing, x, y, self.bounds);
        row.width() * cell.width
    }
}
