//! A screen as a PNG file, with no window or display.

use std::time::Duration;

use oriel_screen::{Palette, Size, Snapshot};

use crate::details::FontUsage;
use crate::image::check_size;
use crate::{
    Backdrop, CursorStyle, FontOptions, Image, ImageClock, Pane, Point, Rect, RenderDetails,
    RenderError, Scene, blink_on, paint,
};

/// A cell's width and height in a capture at scale 1.
pub const CAPTURE_CELL: (u16, u16) = (9, 20);

/// The most device pixels that a picture may have: a little more than an 8K display.
pub const MAX_PIXELS: u64 = 1 << 25;

pub(crate) const MAX_SCALE: u8 = 3;

/// How to capture a screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CaptureOptions {
    /// Device pixels to a pixel: 1, 2 or 3.
    pub scale: u8,
    /// A wider picture is shrunk to this width.
    pub max_width: Option<u32>,
    /// The time that animations, blinking text and cursors are shown at; see [`blink_on`].
    pub presentation_time_ms: u64,
    /// Use no font of this machine, so that the result is the same on any other.
    pub bundled_only: bool,
}

impl Default for CaptureOptions {
    fn default() -> Self {
        Self { scale: 1, max_width: None, presentation_time_ms: 0, bundled_only: false }
    }
}

impl CaptureOptions {
    pub(crate) fn presentation_time(&self) -> Duration {
        Duration::from_millis(self.presentation_time_ms)
    }
}

/// A picture of a screen.
#[derive(Clone, Debug, PartialEq)]
pub struct Capture {
    /// The PNG file.
    pub png: Vec<u8>,
    /// Its width.
    pub width: u32,
    /// Its height.
    pub height: u32,
    /// How it was made.
    pub details: RenderDetails,
}

impl Capture {
    fn encode(image: &Image, details: RenderDetails) -> Result<Self, RenderError> {
        Ok(Self { png: image.to_png()?, width: image.width, height: image.height, details })
    }

    /// The same picture, made smaller if need be, so that no side is longer than `max_side` and the
    /// file is at most `max_bytes`.
    pub fn shrunk(&self, max_side: u32, max_bytes: usize) -> Result<Self, RenderError> {
        let longest = self.width.max(self.height);
        if longest <= max_side && self.png.len() <= max_bytes {
            return Ok(self.clone());
        }
        let image = Image::decode(&self.png)?;
        let mut side = max_side.min(longest - 1);
        while side > 0 {
            let smaller = Self::encode(&image.fitted(side, side), self.details.clone())?;
            if smaller.png.len() <= max_bytes {
                return Ok(smaller);
            }
            let factor = (max_bytes as f64 / smaller.png.len() as f64).sqrt().min(0.9);
            side = (f64::from(side) * factor) as u32;
        }
        Err(RenderError::Width)
    }
}

/// Draws a screen. The same arguments give the same bytes.
pub fn capture(
    snapshot: &Snapshot,
    palette: &Palette,
    options: &CaptureOptions,
) -> Result<Capture, RenderError> {
    Capturer::default().capture(snapshot, palette, options)
}

/// Makes captures, and keeps fonts and glyphs from one to the next.
#[derive(Default)]
pub struct Capturer {
    scene: Option<Scene>,
}

impl Capturer {
    /// The same as [`capture`], only faster after the first time.
    pub fn capture(
        &mut self,
        snapshot: &Snapshot,
        palette: &Palette,
        options: &CaptureOptions,
    ) -> Result<Capture, RenderError> {
        let layout = CaptureLayout::new(snapshot.size, options)?;
        let fonts = layout.fonts(options);
        let scene = self.scene.get_or_insert_with(|| Scene::new(&fonts));
        scene.set_fonts(&fonts);
        let clock = ImageClock::at(options.presentation_time());
        layout
            .compose(scene, &layout.pane(snapshot, palette, options.presentation_time_ms, &clock));
        let mut capture = scene.capture(layout.bounds, palette, options)?;
        capture.details.padding = layout.padding;
        capture.details.scale = layout.scale;
        Ok(capture)
    }
}

impl Scene {
    /// A part of the frame as it was last described. Of the options, only `max_width` counts.
    pub fn capture(
        &self,
        area: Rect,
        palette: &Palette,
        options: &CaptureOptions,
    ) -> Result<Capture, RenderError> {
        let area = area.intersect(self.bounds());
        check_size(area.width, area.height)?;
        let mut image =
            Image { width: area.width, height: area.height, pixels: vec![0; area.area()] };
        paint(self, &mut image.pixels, area, area);
        match options.max_width {
            Some(0) => return Err(RenderError::Width),
            Some(width) if width < image.width => image = image.fitted(width, image.height),
            _ => {}
        }
        let mut usage = FontUsage::default();
        usage.add(self, area);
        Capture::encode(&image, usage.details(self, palette.clone(), [0, 0], 1))
    }
}

/// The geometry of a picture of one screen: its cells, in a margin of a column and half a row.
pub(crate) struct CaptureLayout {
    pub scale: u8,
    pub bounds: Rect,
    pub padding: [u32; 2],
}

impl CaptureLayout {
    pub fn new(size: Size, options: &CaptureOptions) -> Result<Self, RenderError> {
        if !(1..=MAX_SCALE).contains(&options.scale) {
            return Err(RenderError::Scale(options.scale));
        }
        let at_scale = |scale| Self::at_scale(size, scale);
        // A smaller scale is used if `max_width` would throw the extra detail away.
        let wide_enough =
            |layout: &Self| options.max_width.is_some_and(|max| layout.bounds.width >= max);
        let smaller = (1..options.scale).map(at_scale).find(wide_enough);
        let layout = smaller.unwrap_or(at_scale(options.scale));
        check_size(layout.bounds.width, layout.bounds.height)?;
        Ok(layout)
    }

    /// The layout at a scale, however many pixels that takes.
    pub fn at_scale(size: Size, scale: u8) -> Self {
        let (cell_width, cell_height) = CAPTURE_CELL;
        let width = u32::from(cell_width) * u32::from(scale);
        let height = u32::from(cell_height) * u32::from(scale);
        let cols = u32::from(size.cols) + 2;
        let rows = u32::from(size.rows) + 1;
        let bounds = Rect::new(0, 0, cols * width, rows * height);
        Self { scale, bounds, padding: [width, height / 2] }
    }

    pub fn fonts(&self, options: &CaptureOptions) -> FontOptions {
        let (_, cell_height) = CAPTURE_CELL;
        FontOptions {
            size: 15.0 * f32::from(self.scale),
            // The font asks for 19.8 pixels; a whole number multiplies exactly with the scale.
            line_height: f32::from(cell_height) / 19.8,
            bundled_only: options.bundled_only,
            ..FontOptions::default()
        }
    }

    /// The screen as a capture shows it, with blinking things as they are at the given time.
    pub fn pane<'a>(
        &self,
        snapshot: &'a Snapshot,
        palette: &'a Palette,
        presentation_time_ms: u64,
        clock: &'a ImageClock,
    ) -> Pane<'a> {
        let blink_on = blink_on(presentation_time_ms);
        let [left, top] = self.padding;
        let cursor = snapshot.cursor;
        let style =
            CursorStyle { shape: cursor.shape.unwrap_or_default(), hollow: false, color: None };
        Pane {
            area: self.bounds,
            origin: Point::new(left as i32, top as i32),
            cursor: (blink_on || cursor.blink != Some(true)).then_some(style),
            blink_on,
            clock,
            ..Pane::new(snapshot, palette)
        }
    }

    /// Describes a frame that holds only `pane`.
    pub fn compose(&self, scene: &mut Scene, pane: &Pane<'_>) {
        scene.begin(self.bounds.width, self.bounds.height, Backdrop::solid(pane.background()));
        scene.pane(pane);
    }
}
