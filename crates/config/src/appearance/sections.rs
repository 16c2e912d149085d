//! The plain sections: `[font]`, `[window]`, `[cursor]`, `[mouse]` and `[notifications]`.

use std::path::PathBuf;

use oriel_screen::{CursorShape, Size};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

/// `[font]`
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Font {
    /// An installed font family. Default: the bundled JetBrains Mono.
    pub family: Option<String>,
    /// Families to try, in order, for characters that `family` lacks, before any other font.
    pub fallback: Vec<String>,
    /// The size in points, 4 to 144. Default 11, on macOS 13.
    #[serde(deserialize_with = "hundredths::<_, 400, 14400>")]
    pub size: f32,
    /// The height of a row, as a multiple of the font's own, 0.8 to 3. Default 1.
    #[serde(deserialize_with = "hundredths::<_, 80, 300>")]
    pub line_height: f32,
    /// Whether sequences such as `=>` are joined. Default true.
    pub ligatures: bool,
    /// OpenType features of `family` to turn on or off.
    pub features: Vec<FontFeature>,
}

/// An OpenType feature, written `zero` or `+zero`, `-calt` or `cv01=2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct FontFeature {
    /// Its four letters.
    pub tag: [u8; 4],
    /// 0 is off and 1 is on. Some features have further variants.
    pub value: u16,
}

impl TryFrom<String> for FontFeature {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (tag, value) = match (text.split_once('='), text.strip_prefix('-')) {
            (Some((tag, value)), _) => (tag, value.trim().parse().ok()),
            (None, Some(tag)) => (tag, Some(0)),
            (None, None) => (text.trim_start_matches('+'), Some(1)),
        };
        match (tag.trim().as_bytes().try_into(), value) {
            (Ok(tag), Some(value)) => Ok(Self { tag, value }),
            _ => Err(format!(
                "{text:?} is not a font feature; write each like \"zero\", \"-calt\" or \"cv01=2\""
            )),
        }
    }
}

impl Default for Font {
    fn default() -> Self {
        let size = if cfg!(target_os = "macos") { 13.0 } else { 11.0 };
        Self {
            family: None,
            fallback: Vec::new(),
            size,
            line_height: 1.0,
            ligatures: true,
            features: Vec::new(),
        }
    }
}

/// What draws the window.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Painter {
    /// The GPU where there is a real one, else the CPU.
    #[default]
    Auto,
    /// wgpu, even on an adapter that runs in software.
    Gpu,
    /// The CPU.
    Cpu,
}

/// Which Option keys act as Alt on macOS, instead of typing accented letters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum OptionAsAlt {
    None,
    #[default]
    Left,
    Right,
    Both,
}

/// What closing a window does to the person's panes. Those with a job are always kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OnClose {
    /// All are kept, unless the window is one pane at an idle prompt.
    #[default]
    Keep,
    /// The idle ones end.
    End,
}

/// `[window]`
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Window {
    /// A new window's size in cells. Default `"100x30"`.
    #[serde(deserialize_with = "size")]
    pub size: Size,
    /// The space around each pane's text, in logical pixels, 0 to 200. Default 8.
    #[serde(deserialize_with = "hundredths::<_, 0, 20000>")]
    pub padding: f32,
    /// How opaque the background is, 0 to 1. Default 1.
    #[serde(deserialize_with = "hundredths::<_, 0, 100>")]
    pub opacity: f32,
    /// A PNG or JPEG picture that covers the background. `~` is the home directory, and a relative
    /// path starts at the settings file.
    pub background_image: Option<PathBuf>,
    /// How strongly the picture shows over the background colour, 0 to 1. Default 0.2.
    #[serde(deserialize_with = "hundredths::<_, 0, 100>")]
    pub background_image_opacity: f32,
    /// Whether the system draws a title bar and borders. Default true.
    pub decorations: bool,
    /// `"keep"` (default) or `"end"`.
    pub on_close: OnClose,
    /// Whether to ask before closing a pane or tab in which a job runs. Default true.
    pub confirm_close: bool,
    /// Whether to ask before a paste that could run commands. Default true.
    pub confirm_paste: bool,
    /// `"auto"` (default), `"gpu"` or `"cpu"`. New windows use it.
    pub painter: Painter,
    /// macOS only: `"left"` (default), `"right"`, `"both"` or `"none"`.
    pub option_as_alt: OptionAsAlt,
    /// The program, with arguments, that is given a link or path to open. Default: the system's.
    pub opener: Vec<String>,
    /// The program, with arguments, that edits files. Default: `$VISUAL`, or else `$EDITOR`.
    pub editor: Vec<String>,
    /// Whether a new window has the sidebar in place of the tab bar. Default false.
    pub sidebar: bool,
    /// The sidebar's width in cells, 20 to 100. Default 36.
    #[serde(deserialize_with = "hundredths::<_, 2000, 10000>")]
    pub sidebar_width: f32,
    /// Whether the tab bar is left out while there is only one tab. Default false.
    pub hide_bar_for_one_tab: bool,
}

impl Default for Window {
    fn default() -> Self {
        Self {
            size: Size { cols: 100, rows: 30 },
            padding: 8.0,
            opacity: 1.0,
            background_image: None,
            background_image_opacity: 0.2,
            decorations: true,
            on_close: OnClose::default(),
            confirm_close: true,
            confirm_paste: true,
            painter: Painter::default(),
            option_as_alt: OptionAsAlt::default(),
            opener: Vec::new(),
            editor: Vec::new(),
            sidebar: false,
            sidebar_width: 36.0,
            hide_bar_for_one_tab: false,
        }
    }
}

/// `[cursor]`. A program may ask for another shape, or for blinking.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cursor {
    /// `"block"` (default), `"bar"` or `"underline"`.
    pub shape: CursorShape,
    /// Whether it blinks. Blinking stops 15 seconds after the last key. Default false.
    pub blink: bool,
}

/// `[mouse]`
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mouse {
    /// Rows per notch of the wheel, 0.1 to 100. Default 3.
    #[serde(deserialize_with = "hundredths::<_, 10, 10000>")]
    pub scroll_lines: f32,
    /// Whether selecting also copies to the clipboard, not only to the primary selection. Default
    /// false.
    pub copy_on_select: bool,
    /// Whether the pointer hides while you type. Default true.
    pub hide_while_typing: bool,
    /// Besides spaces, the characters at which a double click's word ends.
    pub word_separators: String,
}

impl Default for Mouse {
    fn default() -> Self {
        Self {
            scroll_lines: 3.0,
            copy_on_select: false,
            hide_while_typing: true,
            word_separators: "\"'`()[]{}<>,;|│".into(),
        }
    }
}

/// `[notifications]`: what a session that you are not looking at may tell the desktop.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Notifications {
    /// When an agent blocks or finishes, or a job asks for a password. Default true.
    pub agents: bool,
    /// When a program sends a notification (OSC 9 or 777). Default true.
    pub programs: bool,
    /// When a command ends that ran for at least this many seconds. Default 0: never.
    #[serde(deserialize_with = "hundredths::<_, 0, 100_000_000>")]
    pub long_command_seconds: f32,
    /// Whether the bell marks its tab and asks for the window manager's attention. Default true.
    pub bell: bool,
}

impl Default for Notifications {
    fn default() -> Self {
        Self { agents: true, programs: true, long_command_seconds: 0.0, bell: true }
    }
}

impl Notifications {
    /// Whether a command that took this long is worth one.
    pub fn asks_for_command(&self, seconds: f64) -> bool {
        self.long_command_seconds > 0.0 && seconds >= f64::from(self.long_command_seconds)
    }
}

/// A number from `MIN / 100` to `MAX / 100`.
pub(crate) fn hundredths<'de, D: Deserializer<'de>, const MIN: u32, const MAX: u32>(
    from: D,
) -> Result<f32, D::Error> {
    let min = MIN as f32 / 100.0;
    let max = MAX as f32 / 100.0;
    let advice = || D::Error::custom(format!("use a number from {min} to {max}, without quotes"));
    let value = f32::deserialize(from).map_err(|_| advice())?;
    if (min..=max).contains(&value) {
        Ok(value)
    } else {
        Err(D::Error::custom(format!("{value} is out of range; use a number from {min} to {max}")))
    }
}

fn size<'de, D: Deserializer<'de>>(from: D) -> Result<Size, D::Error> {
    String::deserialize(from)?.parse().map_err(D::Error::custom)
}

#[cfg(test)]
mod tests {
    use super::super::parse;
    use super::*;

    #[test]
    fn whole_numbers_do_for_sizes() {
        assert_eq!(parse::<Font>("size = 14").unwrap().size, 14.0);
    }

    #[test]
    fn a_number_out_of_range_names_its_line_and_the_range() {
        for value in ["80", "-1", "nan", "'0.5'"] {
            let error = parse::<Window>(&format!("padding = 2\nopacity = {value}")).unwrap_err();
            assert!(error.contains("line 2") && error.contains("from 0 to 1"), "{error}");
        }
    }
}
