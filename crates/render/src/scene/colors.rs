//! From the colours that a program names to those on the screen.

use std::sync::Arc;

use oriel_screen::{Attrs, Color, ColorOverrides, Palette, Rgb, Style, Underline};

use super::Highlight;
use crate::color::mix_levels;
use crate::contrast::legible;
use crate::fonts::FontStyle;

/// How far SGR 2 fades text into its background, out of 255.
const FAINT: u8 = 105;

/// All that decides the colours of a pane.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct PaneColors {
    pub palette: Palette,
    pub overrides: Arc<ColorOverrides>,
    pub reverse_video: bool,
    /// How far everything fades into the background, out of 255.
    pub dim: u8,
    /// The least contrast of text, in tenths.
    pub contrast_tenths: u8,
}

/// A cell's [`Style`] with its colours looked up, as it is drawn.
#[derive(Clone, Copy)]
pub(super) struct ResolvedStyle {
    pub foreground: Rgb,
    /// `None` leaves the pane's background, which may be translucent.
    pub background: Option<Rgb>,
    pub underline: Underline,
    /// `None` follows the foreground.
    pub underline_color: Option<Rgb>,
    pub attrs: Attrs,
}

impl ResolvedStyle {
    pub fn font(&self) -> FontStyle {
        FontStyle::of(self.attrs)
    }

    pub fn highlight(&mut self, highlight: &Highlight) {
        self.background = highlight.background.or(self.background);
        self.foreground = highlight.foreground.unwrap_or(self.foreground);
        if highlight.underline {
            self.underline = Underline::Single;
        }
    }
}

impl PaneColors {
    /// The colour of text that names none.
    fn foreground(&self) -> Rgb {
        if self.reverse_video { self.unreversed_background() } else { self.unreversed_foreground() }
    }

    /// The colour behind cells that name none.
    pub fn background(&self) -> Rgb {
        if self.reverse_video { self.unreversed_foreground() } else { self.unreversed_background() }
    }

    fn unreversed_foreground(&self) -> Rgb {
        self.overrides.foreground.unwrap_or(self.palette.foreground)
    }

    fn unreversed_background(&self) -> Rgb {
        self.overrides.background.unwrap_or(self.palette.background)
    }

    fn resolve(&self, color: Color) -> Option<Rgb> {
        match color {
            Color::Default => None,
            Color::Indexed(index) => {
                let changed = self.overrides.indexed.get(&index).copied();
                changed.or_else(|| Some(self.palette.indexed(index)))
            }
            Color::Rgb(rgb) => Some(rgb),
        }
    }

    pub fn resolve_style(&self, style: &Style) -> ResolvedStyle {
        let mut foreground = self.resolve(style.fg).unwrap_or(self.foreground());
        let mut background = self.resolve(style.bg);
        if style.attrs.contains(Attrs::INVERSE) {
            foreground = background.replace(foreground).unwrap_or(self.background());
        }
        if style.attrs.contains(Attrs::DIM) {
            foreground = mix_levels(foreground, background.unwrap_or(self.background()), FAINT);
        }
        let underline_color = self.resolve(style.underline_color);
        ResolvedStyle {
            foreground,
            background,
            underline: style.underline,
            underline_color,
            attrs: style.attrs,
        }
    }

    /// The colour in which letters of this style can be read. A theme's author chose its colours for
    /// its background, where the faint ones are meant to be so, and a program did not.
    pub fn legible(&self, style: &ResolvedStyle) -> Rgb {
        let least = f32::from(self.contrast_tenths) / 10.0;
        match style.background {
            _ if least <= 1.0 => style.foreground,
            Some(background) => legible(style.foreground, background, least),
            None => legible(style.foreground, self.background(), least * 2.0 / 3.0),
        }
    }

    /// A colour as this pane shows it.
    pub fn dimmed(&self, color: Rgb) -> Rgb {
        if self.dim == 0 { color } else { mix_levels(color, self.background(), self.dim) }
    }
}
