//! Draws screens in the recording's colours, and tells which fonts that took.

use std::collections::BTreeSet;

use oriel_render::{CaptureOptions, Capturer, RenderDetails};
use oriel_replay::Header;
use oriel_screen::{Palette, Snapshot};

use super::Args;
use crate::failure::Failure;
use crate::output;

pub struct Pictures {
    pub palette: Palette,
    pub options: CaptureOptions,
    capturer: Capturer,
    system_fonts: BTreeSet<String>,
    missing: BTreeSet<String>,
}

impl Pictures {
    pub fn new(header: &Header, args: &Args) -> Self {
        Self {
            palette: header.palette.unwrap_or_default(),
            options: CaptureOptions {
                scale: args.scale,
                bundled_only: args.bundled_fonts,
                ..CaptureOptions::default()
            },
            capturer: Capturer::default(),
            system_fonts: BTreeSet::new(),
            missing: BTreeSet::new(),
        }
    }

    /// The screen as a PNG.
    pub fn capture(&mut self, screen: &Snapshot) -> Result<Vec<u8>, Failure> {
        let capture = self.capturer.capture(screen, &self.palette, &self.options);
        let capture = capture.map_err(Failure::usage)?;
        self.note_fonts(&capture.details);
        Ok(capture.png)
    }

    pub fn note_fonts(&mut self, details: &RenderDetails) {
        self.system_fonts.extend(details.system_fonts().map(String::from));
        self.missing.extend(details.missing.iter().cloned());
    }

    /// Says what would make the pictures differ on another machine, and what could not be drawn.
    pub fn report_fonts(&self) {
        let list = |names: &BTreeSet<String>| {
            let first: Vec<_> = names.iter().take(16).map(String::as_str).collect();
            first.join(", ") + if names.len() > first.len() { " and more" } else { "" }
        };
        if !self.system_fonts.is_empty() {
            output::note(format!(
                "oriel: used system fonts: {}. Pictures may differ on another machine; \
                 --bundled-fonts forbids them.",
                list(&self.system_fonts)
            ));
        }
        if !self.missing.is_empty() {
            let which = if self.options.bundled_only { "bundled " } else { "" };
            let missing = list(&self.missing);
            output::note(format!("oriel: no {which}font has {missing}; each is drawn as a box"));
        }
    }
}
