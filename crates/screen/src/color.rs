//! Colours as programs name them, and the palette that turns them into RGB.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// An sRGB colour, written `#rrggbb`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Rgb(pub u8, pub u8, pub u8);

impl Rgb {
    /// The colour `0xRRGGBB`.
    pub const fn hex(value: u32) -> Self {
        Self((value >> 16) as u8, (value >> 8) as u8, value as u8)
    }

    /// Whether light text reads better on it than dark text.
    pub fn is_dark(self) -> bool {
        let Self(red, green, blue) = self;
        299 * u32::from(red) + 587 * u32::from(green) + 114 * u32::from(blue) < 128_000
    }
}

impl fmt::Display for Rgb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(red, green, blue) = self;
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}

impl FromStr for Rgb {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.strip_prefix('#')
            .filter(|digits| digits.len() == 6 && digits.bytes().all(|b| b.is_ascii_hexdigit()))
            .and_then(|digits| u32::from_str_radix(digits, 16).ok())
            .map(Self::hex)
            .ok_or_else(|| format!("{text:?} is not a colour; write it as #rrggbb"))
    }
}

/// A colour as a program gave it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Color {
    /// The palette's foreground or background; for an underline, the text's colour.
    #[default]
    Default,
    /// One of the 256 palette entries.
    Indexed(u8),
    /// A direct colour.
    Rgb(Rgb),
}

/// The colours of a theme.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Palette {
    /// Default text.
    pub foreground: Rgb,
    /// Default background.
    pub background: Rgb,
    /// Entries 0 to 15.
    pub ansi: [Rgb; 16],
    /// The entries from 16 on that are not xterm's.
    #[serde(default)]
    pub extended: Vec<(u8, Rgb)>,
    /// The cursor. Without it, that has the colour of the text.
    #[serde(default)]
    pub cursor: Option<Rgb>,
}

impl Default for Palette {
    /// Oriel's dark theme.
    fn default() -> Self {
        let ansi = [
            0x2a2e38, 0xf0707a, 0x8fd08a, 0xe8c272, 0x6eaaf5, 0xc792ea, 0x62cdd6, 0xc3c8d4,
            0x6b7385, 0xff8f97, 0xabe6a5, 0xf7d894, 0x92c1ff, 0xdcb0fa, 0x8ae3ea, 0xf4f6fa,
        ];
        Self {
            foreground: Rgb::hex(0xdadee7),
            background: Rgb::hex(0x15171c),
            ansi: ansi.map(Rgb::hex),
            extended: Vec::new(),
            cursor: None,
        }
    }
}

impl Palette {
    /// Entry `index`: the theme's, or else that of xterm's colour cube and grey ramp.
    pub fn indexed(&self, index: u8) -> Rgb {
        if let Some((_, color)) = self.extended.iter().find(|(entry, _)| *entry == index) {
            return *color;
        }
        let level = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
        match index {
            0..16 => self.ansi[usize::from(index)],
            16..232 => {
                let cube = index - 16;
                Rgb(level(cube / 36), level(cube / 6 % 6), level(cube % 6))
            }
            232.. => {
                let grey = 8 + 10 * (index - 232);
                Rgb(grey, grey, grey)
            }
        }
    }
}

/// The colours that the program has changed (OSC 4, 10, 11 and 12). They win over the [`Palette`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ColorOverrides {
    /// Default text.
    pub foreground: Option<Rgb>,
    /// Default background.
    pub background: Option<Rgb>,
    /// The cursor.
    pub cursor: Option<Rgb>,
    /// Palette entries.
    pub indexed: BTreeMap<u8, Rgb>,
}
