//! A recording's header, in each version's JSON.

use std::collections::BTreeMap;
use std::time::Duration;

use oriel_screen::{Palette, Rgb, Size};
use serde_json::{Map, Value, json};

/// The field that marks our own recordings. Its value is the version of our additions.
const SIGNATURE: &str = "oriel";
/// Our field in a theme, with its colours from 16 on.
const EXTENDED: &str = "oriel_extended";

/// Which rules a recording is played by. One keeps those that it was made under, so that its hash
/// and its goldens hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rules {
    /// Those of `"oriel": 1`: the name in `ESC k NAME ST` is text, cleared lines are gone, no
    /// image shows, and a syllable is always one cell.
    First,
    /// Those of a live session.
    #[default]
    Current,
}

/// What a recording says about itself, besides its size.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Header {
    /// The colours that it was shown in.
    pub palette: Option<Palette>,
    /// Its title.
    pub title: Option<String>,
    /// The command that was recorded.
    pub command: Option<String>,
    /// When it began, in seconds since 1970.
    pub timestamp: Option<u64>,
    /// The longest pause that an animation should keep.
    pub idle_limit: Option<Duration>,
    /// Whether another program made it, so that its markers do not tell commands and status.
    pub foreign: bool,
    /// How it is played.
    pub rules: Rules,
}

impl Header {
    /// Reads the fields of any version. They are decoration, so one that makes no sense is left out.
    pub(super) fn from_json(fields: &Value) -> Self {
        let text = |key: &str| fields[key].as_str().map(String::from);
        Self {
            palette: palette(&fields["term"]["theme"]).or_else(|| palette(&fields["theme"])),
            title: text("title"),
            command: text("command"),
            timestamp: fields["timestamp"].as_u64(),
            idle_limit: fields["idle_time_limit"]
                .as_f64()
                .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
                .filter(|limit| !limit.is_zero()),
            foreign: fields.get(SIGNATURE).is_none(),
            rules: if fields[SIGNATURE] == 1 { Rules::First } else { Rules::Current },
        }
    }

    /// The first line of a version 3 file.
    pub(super) fn to_json(&self, size: Size) -> Map<String, Value> {
        let mut term = json!({"cols": size.cols, "rows": size.rows, "type": "xterm-256color"});
        if let Some(palette) = &self.palette {
            term["theme"] = json!({
                "fg": palette.foreground.to_string(),
                "bg": palette.background.to_string(),
                "palette": palette.ansi.map(|color| color.to_string()).join(":"),
            });
            if !palette.extended.is_empty() {
                let entries =
                    palette.extended.iter().map(|(index, color)| (index, color.to_string()));
                term["theme"][EXTENDED] = json!(BTreeMap::from_iter(entries));
            }
        }
        let version = match self.rules {
            Rules::First => 1,
            Rules::Current => 2,
        };
        let fields = [
            ("version", json!(3)),
            ("term", term),
            ("timestamp", json!(self.timestamp)),
            ("idle_time_limit", json!(self.idle_limit.map(|limit| limit.as_secs_f64()))),
            ("command", json!(self.command)),
            ("title", json!(self.title)),
            (SIGNATURE, json!((!self.foreign).then_some(version))),
        ];
        fields.into_iter().filter(|(_, v)| !v.is_null()).map(|(k, v)| (k.into(), v)).collect()
    }
}

/// A theme has 16 colours, or 8 that also serve as the bright ones.
fn palette(theme: &Value) -> Option<Palette> {
    let color = |key: &str| theme[key].as_str()?.parse().ok();
    let colors: Vec<Rgb> =
        theme["palette"].as_str()?.split(':').map(|c| c.parse().ok()).collect::<Option<_>>()?;
    if !matches!(colors.len(), 8 | 16) {
        return None;
    }
    let entries = theme[EXTENDED].as_object().into_iter().flatten();
    let extended = entries
        .filter_map(|(index, color)| Some((index.parse().ok()?, color.as_str()?.parse().ok()?)));
    Some(Palette {
        extended: extended.collect(),
        cursor: None,
        foreground: color("fg")?,
        background: color("bg")?,
        ansi: std::array::from_fn(|index| colors[index % colors.len()]),
    })
}

/// The size that a file states. Other terminals can be one column wide; ours takes that as two.
/// A terminal that was never given a size says 0, and its programs then assume 80x24.
pub(super) fn size(cols: u64, rows: u64) -> Result<Size, String> {
    let cols = match cols {
        0 => 80,
        1 => 2,
        _ => cols,
    };
    Size::checked(cols, if rows == 0 { 24 } else { rows })
}
