//! The fonts and colours that follow from the settings, the desktop's theme and the zoom.

use std::path::Path;

use oriel_config::Settings;
use oriel_config::appearance::Colors;
use oriel_protocol::viewer::ToHost;
use oriel_render::{FontOptions, PixelSize};
use winit::window::Theme;

use super::Ui;
use crate::chrome::ChromeColors;
use crate::geometry::Measures;

pub struct Appearance {
    /// The theme in use.
    pub colors: Colors,
    /// What follows from it for the window's own parts.
    pub chrome: ChromeColors,
    desktop_theme: Theme,
    /// Points added to the font's size.
    zoom: f32,
}

impl Appearance {
    pub(super) fn new(settings: &Settings) -> Self {
        let colors = settings.theme.colors(true);
        Self { chrome: ChromeColors::new(&colors), colors, desktop_theme: Theme::Dark, zoom: 0.0 }
    }
}

impl Ui {
    /// The fonts that the settings and the zoom ask for.
    pub fn fonts(&self, scale: f32) -> FontOptions {
        let font = &self.settings.font;
        let pixels_per_point = if cfg!(target_os = "macos") { 1.0 } else { 96.0 / 72.0 };
        FontOptions {
            family: font.family.clone(),
            fallback: font.fallback.clone(),
            size: ((font.size + self.appearance.zoom) * pixels_per_point).round() * scale,
            line_height: font.line_height,
            ligatures: font.ligatures,
            features: font.features.iter().map(|feature| (feature.tag, feature.value)).collect(),
            bundled_only: false,
        }
    }

    pub fn measures_for(&self, cell: PixelSize, scale: f32) -> Measures {
        Measures { cell, scale, padding: (self.settings.window.padding * scale).round() as u32 }
    }

    pub(super) fn zoom_by(&mut self, points: f32) {
        self.set_zoom(self.appearance.zoom + points);
    }

    pub(super) fn set_zoom(&mut self, points: f32) {
        let size = self.settings.font.size;
        self.appearance.zoom = points.clamp(4.0 - size, 144.0 - size);
        self.show_toast(format!("{} pt", size + self.appearance.zoom));
    }

    pub fn set_desktop_theme(&mut self, theme: Theme) {
        self.appearance.desktop_theme = theme;
        let colors = self.settings.theme.colors(theme == Theme::Dark);
        if colors.palette != self.appearance.colors.palette {
            self.send(ToHost::Theme(colors.palette.clone()));
        }
        self.appearance.chrome = ChromeColors::new(&colors);
        self.appearance.colors = colors;
        self.dirty = true;
    }

    /// The settings file has changed. With a mistake in it, the last good settings stay.
    pub(super) fn reload_settings(&mut self) {
        match Settings::load_with(self.home.settings(), &self.connection.start.overrides) {
            Ok(settings) => {
                self.settings = settings;
                self.messages.settings_error = None;
            }
            Err(error) => self.messages.settings_error = Some(error.to_string()),
        }
        self.set_desktop_theme(self.appearance.desktop_theme);
        self.lay_out();
    }

    pub fn settings_path(&self) -> &Path {
        self.home.settings()
    }
}
