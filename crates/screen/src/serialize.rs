//! The one serializer of snapshots: plain text, attribute runs and the hash.

use std::borrow::Cow;
use std::fmt::{self, Write};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::{Color, IMAGE_PLACEHOLDER, Row, Snapshot, Style, Underline};

/// Neighbouring cells that share a style other than the default, or a link.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StyledRun {
    /// Its row, from 0.
    pub row: u16,
    /// Its first column, from 0.
    pub col: u32,
    /// Its columns.
    pub width: u32,
    /// Its text.
    pub text: String,
    /// The style in words, such as `bold fg=1 bg=#102030`.
    pub style: String,
    /// Its link's target.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
}

impl fmt::Display for StyledRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}-{}", self.row, self.col, self.col + self.width - 1)?;
        if !self.style.is_empty() {
            write!(f, " {}", self.style)?;
        }
        if let Some(link) = &self.link {
            write!(f, " link={link}")?;
        }
        Ok(())
    }
}

impl fmt::Display for Style {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut words: Vec<_> = self.attrs.iter_names().map(|(n, _)| n.to_lowercase()).collect();
        match self.underline {
            Underline::None => {}
            Underline::Single => words.push("underline".into()),
            other => words.push(format!("underline={other:?}").to_lowercase()),
        }
        for (name, color) in [("fg", self.fg), ("bg", self.bg), ("ul", self.underline_color)] {
            match color {
                Color::Default => {}
                Color::Indexed(index) => words.push(format!("{name}={index}")),
                Color::Rgb(rgb) => words.push(format!("{name}={rgb}")),
            }
        }
        f.write_str(&words.join(" "))
    }
}

impl Row {
    /// The styled runs of this row, labelled as row `index`.
    pub fn styled_runs(&self, index: u16) -> Vec<StyledRun> {
        let mut runs: Vec<StyledRun> = Vec::new();
        let mut previous = None;
        for cell in self.cells() {
            let style = cell.span.style;
            let link = cell.span.link.as_ref().map(|link| &link.uri);
            let continues = previous.replace((style, link)) == Some((style, link));
            if style == Style::default() && link.is_none() {
                continue;
            }
            let text = if cell.text.starts_with(IMAGE_PLACEHOLDER) { " " } else { cell.text };
            match runs.last_mut() {
                Some(run) if continues => {
                    run.width += cell.width;
                    run.text.push_str(text);
                }
                _ => runs.push(StyledRun {
                    row: index,
                    col: cell.col,
                    width: cell.width,
                    text: text.into(),
                    style: style.to_string(),
                    link: link.cloned(),
                }),
            }
        }
        runs
    }
}

impl Snapshot {
    /// Each row's [plain text](Row::plain_text).
    pub fn lines(&self) -> impl Iterator<Item = Cow<'_, str>> {
        self.rows.iter().map(|row| row.plain_text())
    }

    /// [`Snapshot::lines`], each ended by a newline.
    pub fn text(&self) -> String {
        self.lines().flat_map(|line| [line, "\n".into()]).collect()
    }

    /// Every styled run, in reading order.
    pub fn styled_runs(&self) -> Vec<StyledRun> {
        (0..).zip(&self.rows).flat_map(|(index, row)| row.styled_runs(index)).collect()
    }

    /// A digest of the size, cells, attributes, cursor and images.
    ///
    /// Recordings store it, so it is taken over the text forms, which do not depend on the platform
    /// or on how rows are held in memory.
    pub fn hash(&self) -> String {
        let cursor = self.cursor;
        let mut form = format!("{} {} {} {}\n", self.size, cursor.row, cursor.col, cursor.visible);
        form.extend(self.rows.iter().flat_map(|row| [row.trimmed(), "\n"]));
        for run in self.styled_runs() {
            let _ = writeln!(form, "{run}");
        }
        for placement in &self.images {
            let _ = writeln!(form, "{placement}");
        }
        format!("{:032x}", xxh3_128(form.as_bytes()))
    }
}
