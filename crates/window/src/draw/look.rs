//! The colours of the window's own parts, all derived from the theme.

use oriel_config::appearance::Colors;
use oriel_protocol::viewer::Activity;
use oriel_render::{Rgba, mix};
use oriel_screen::Rgb;

const BLACK: Rgb = Rgb(0, 0, 0);

#[derive(Clone, Copy)]
pub struct Look {
    pub background: Rgb,
    pub text: Rgb,
    /// Secondary text.
    pub faint: Rgb,
    /// Dividers and borders.
    pub line: Rgb,
    /// Laid over the background, so that a picture or the desktop still shows.
    pub bar: Rgba,
    /// The active tab, menus and dialogs.
    pub raised: Rgb,
    /// Under the pointer.
    pub hover: Rgba,
    pub shadow: Rgba,
    pub accent: Rgb,
    pub good: Rgb,
    pub warning: Rgb,
    pub bad: Rgb,
    reading: Rgb,
    typing: Rgb,
}

impl Look {
    pub fn new(&Colors { palette, accent, .. }: &Colors) -> Self {
        let (background, text) = (palette.background, palette.foreground);
        let dark = background.is_dark();
        Self {
            background,
            text,
            faint: mix(background, text, if dark { 0.58 } else { 0.66 }),
            line: mix(background, text, 0.15),
            bar: Rgba::new(BLACK, if dark { 0.28 } else { 0.055 }),
            raised: if dark {
                mix(background, text, 0.09)
            } else {
                mix(background, Rgb(255, 255, 255), 0.7)
            },
            hover: Rgba::new(text, 0.07),
            shadow: Rgba::new(BLACK, if dark { 0.35 } else { 0.12 }),
            accent,
            good: palette.ansi[2],
            warning: palette.ansi[3],
            bad: palette.ansi[1],
            reading: palette.ansi[6],
            typing: palette.ansi[5],
        }
    }

    /// The colour and the words for what an agent is doing to a session.
    pub fn activity(&self, activity: Activity) -> (Rgb, &'static str) {
        match activity {
            Activity::Read => (self.reading, "agent reading"),
            Activity::Typed => (self.typing, "agent typing"),
        }
    }
}
