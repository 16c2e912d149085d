//! Draws screens in the recording's colours, and tells which fonts that took.

use std::collections::BTreeSet;

use oriel_render::{CaptureOptions, Capturer, RenderDetails};
use oriel_screen::{Palette, Snapshot};

use crate::Error;

/// How pictures are drawn.
#[derive(Clone, Debug, Default)]
pub struct PictureOptions {
    /// The scale, and which fonts may be used.
    pub capture: CaptureOptions,
    /// Colours that replace those of the recording.
    pub theme: Option<Palette>,
}

/// Draws screens, and remembers the fonts of all of them.
pub struct Pictures {
    pub(crate) palette: Palette,
    pub(crate) options: CaptureOptions,
    capturer: Capturer,
    system_fonts: BTreeSet<String>,
    missing: BTreeSet<String>,
    /// Those of them that are in the latest picture.
    latest_missing: BTreeSet<String>,
}

impl Pictures {
    /// For screens that were shown in the colours of `palette`.
    pub fn new(palette: Palette, options: PictureOptions) -> Self {
        Self {
            palette: options.theme.unwrap_or(palette),
            options: options.capture,
            capturer: Capturer::default(),
            system_fonts: BTreeSet::new(),
            missing: BTreeSet::new(),
            latest_missing: BTreeSet::new(),
        }
    }

    /// The screen as a PNG file.
    pub fn png(&mut self, screen: &Snapshot) -> Result<Vec<u8>, Error> {
        let capture = self.capturer.capture(screen, &self.palette, &self.options);
        let capture = capture.map_err(Error::invalid)?;
        self.note_fonts(&capture.details);
        Ok(capture.png)
    }

    /// Fails if the latest picture has boxes in place of characters. Such a picture is the same
    /// whichever characters they are, so it cannot stand for the screen.
    pub fn require_no_boxes(&self) -> Result<(), Error> {
        if self.latest_missing.is_empty() {
            return Ok(());
        }
        Err(Error::failed(format!(
            "{}, so a picture cannot check them. Mask them, or check the text",
            self.describe_boxes(&self.latest_missing)
        )))
    }

    /// The screen as an SVG file.
    pub fn svg(&mut self, screen: &Snapshot) -> Result<String, Error> {
        let svg =
            oriel_render::svg(screen, &self.palette, &self.options).map_err(Error::invalid)?;
        self.note_fonts(&svg.details);
        Ok(svg.document)
    }

    pub(crate) fn note_fonts(&mut self, details: &RenderDetails) {
        self.system_fonts.extend(details.system_fonts().map(String::from));
        self.missing.extend(details.missing.iter().cloned());
        self.latest_missing = details.missing.iter().cloned().collect();
    }

    /// What would make the pictures differ on another machine, and what could not be drawn.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if !self.system_fonts.is_empty() {
            warnings.push(format!(
                "used system fonts: {}. Pictures may differ on another machine; \
                 --bundled-fonts forbids them.",
                list(&self.system_fonts)
            ));
        }
        if !self.missing.is_empty() {
            warnings.push(self.describe_boxes(&self.missing));
        }
        warnings
    }

    fn describe_boxes(&self, missing: &BTreeSet<String>) -> String {
        let which = if self.options.bundled_only { "bundled " } else { "" };
        format!("no {which}font has {}; each is drawn as a box", list(missing))
    }
}

fn list(names: &BTreeSet<String>) -> String {
    let first: Vec<_> = names.iter().take(16).map(String::as_str).collect();
    first.join(", ") + if names.len() > first.len() { " and more" } else { "" }
}
