//! The colours of the window's own parts, all derived from the theme.

use oriel_config::appearance::Colors;
use oriel_protocol::viewer::Activity;
use oriel_render::{Rgba, legible, mix};
use oriel_screen::Rgb;

use crate::ui::Badge;

const BLACK: Rgb = Rgb(0, 0, 0);
/// What WCAG asks of text. Many themes have less.
const LEAST_CONTRAST: f32 = 4.5;

#[derive(Clone, Copy)]
pub struct ChromeColors {
    pub background: Rgb,
    pub text: Rgb,
    /// Secondary text.
    pub faint: Rgb,
    /// Dividers and borders.
    pub line: Rgb,
    /// The tab bar's fill. It is translucent, so that a picture or the desktop still shows.
    pub bar: Rgba,
    /// The active tab, menus and dialogs.
    pub raised: Rgb,
    /// The fill of a control that the pointer is over.
    pub hover: Rgba,
    pub shadow: Rgba,
    pub accent: Rgb,
    pub good: Rgb,
    pub warning: Rgb,
    pub bad: Rgb,
    reading: Rgb,
    typing: Rgb,
}

impl ChromeColors {
    pub fn new(&Colors { ref palette, accent, .. }: &Colors) -> Self {
        let background = palette.background;
        let text = palette.foreground;
        let dark = background.is_dark();
        // The bar and the panels are about this far from the background.
        let fill = mix(background, text, if dark { 0.09 } else { 0.07 });
        let readable = |color| legible(color, fill, LEAST_CONTRAST);
        Self {
            background,
            text: legible(text, fill, 1.5 * LEAST_CONTRAST),
            faint: readable(mix(background, text, if dark { 0.58 } else { 0.66 })),
            line: mix(background, text, 0.15),
            bar: Rgba::new(BLACK, if dark { 0.28 } else { 0.055 }),
            raised: if dark {
                mix(background, text, 0.09)
            } else {
                mix(background, Rgb(255, 255, 255), 0.7)
            },
            hover: Rgba::new(text, 0.07),
            shadow: Rgba::new(BLACK, if dark { 0.35 } else { 0.12 }),
            accent: readable(accent),
            good: readable(palette.ansi[2]),
            warning: readable(palette.ansi[3]),
            bad: readable(palette.ansi[1]),
            reading: palette.ansi[6],
            typing: palette.ansi[5],
        }
    }

    /// The colour of the tab or the row of a session that is in trouble.
    pub fn tint(&self, badge: Badge) -> Option<Rgb> {
        match badge {
            Badge::Blocked => Some(self.warning),
            Badge::NewlyFailed => Some(self.bad),
            _ => None,
        }
    }

    /// That colour as a fill. On a light theme it is a dark one, for text, and would look muddy.
    pub fn wash(&self, tint: Rgb, opacity: f32) -> Rgba {
        if self.background.is_dark() {
            return Rgba::new(tint, opacity);
        }
        let Rgb(red, green, blue) = tint;
        let brightest = u32::from(red.max(green).max(blue).max(1));
        let brighten = |channel: u8| (u32::from(channel) * 255 / brightest) as u8;
        Rgba::new(Rgb(brighten(red), brighten(green), brighten(blue)), 1.4 * opacity)
    }

    /// The colour for what an agent is doing to a session.
    pub fn activity(&self, activity: Activity) -> Rgb {
        match activity {
            Activity::Read => self.reading,
            Activity::Typed => self.typing,
        }
    }
}
