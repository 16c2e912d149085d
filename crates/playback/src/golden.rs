//! `--expect`: compares the result with a golden file, and shows how they differ.

use std::fmt::Write;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use oriel_screen::text::show_controls;
use similar::TextDiff;
use unicode_segmentation::UnicodeSegmentation;

use crate::{Error, output_file};

const MAX_DIFF_LINES: usize = 120;
/// After this long the search for the shortest diff settles for a longer one.
const DIFF_TIME: Duration = Duration::from_secs(1);

/// What a check does with its golden.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GoldenMode {
    /// It compares the result with it.
    Compare,
    /// It writes the result to it.
    Update,
}

/// A result in the form that a golden holds.
#[derive(Debug, PartialEq, Eq)]
pub struct Actual {
    /// The text, or the PNG file.
    pub bytes: Vec<u8>,
    /// It stands for a screen that shows nothing.
    pub is_of_blank_screen: bool,
}

/// A file that holds what a result should be: a picture if its name ends in `.png`, else text.
pub struct Golden<'a> {
    path: &'a Path,
    /// How the person asks for an update, such as `add --update`.
    how_to_update: &'a str,
}

impl<'a> Golden<'a> {
    /// The golden at `path`. Messages tell the person to `how_to_update`, such as `add --update`.
    pub fn new(path: &'a Path, how_to_update: &'a str) -> Self {
        Self { path, how_to_update }
    }

    /// Whether it holds text.
    pub fn is_text(&self) -> bool {
        !Self::is_picture(self.path)
    }

    /// Whether a golden of this name holds a picture.
    pub fn is_picture(path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"))
    }

    /// The files that a difference leaves beside it: none for text.
    pub fn evidence(&self) -> Vec<PathBuf> {
        if self.is_text() { Vec::new() } else { self.picture_evidence().into() }
    }

    /// Removes what an earlier difference left, which would be taken for this run's.
    pub fn remove_evidence(&self) {
        for path in self.evidence() {
            // A check must still work in a directory that cannot be written.
            _ = fs::remove_file(path);
        }
    }

    fn picture_evidence(&self) -> [PathBuf; 2] {
        ["diff.png", "actual.png"].map(|end| self.path.with_extension(end))
    }

    /// Whether `actual` may replace it. A blank golden would pass for every program that clears its
    /// screen as it exits, so only the person can make one.
    pub fn can_become(&self, actual: &Actual) -> bool {
        let is_empty = self.is_text() && lines(&String::from_utf8_lossy(&actual.bytes)).is_empty();
        let is_blank = is_empty || actual.is_of_blank_screen;
        !is_blank || self.read().is_ok_and(|held| self.agrees(&held, &actual.bytes))
    }

    /// Replaces it with `actual`, if it [can become](Self::can_become) that.
    pub fn write(&self, actual: &Actual) -> Result<(), Error> {
        if !self.can_become(actual) {
            return Err(Error::failed(format!(
                "{} was not written, because it would be blank. If you mean to check that nothing \
                 is shown, use an empty file as a text golden",
                self.path.display()
            )));
        }
        output_file::write(self.path, &actual.bytes)
    }

    /// What it holds.
    pub fn read(&self) -> Result<Vec<u8>, Error> {
        let name = self.path.display();
        fs::read(self.path).map_err(|error| match error.kind() {
            ErrorKind::NotFound => Error::failed(format!(
                "the golden {name} is missing; {} to write it",
                self.how_to_update
            )),
            _ => Error::invalid(format!("cannot read {name}: {error}")),
        })
    }

    /// Whether `actual` would pass against the `expected` that was [read](Self::read).
    pub fn agrees(&self, expected: &[u8], actual: &[u8]) -> bool {
        if self.is_text() {
            lines(&String::from_utf8_lossy(expected)) == lines(&String::from_utf8_lossy(actual))
        } else {
            matches!(oriel_render::compare(expected, actual), Ok(None))
        }
    }

    /// Fails unless it holds `actual`. The error shows how text differs; for a picture it names the
    /// two files that were written beside the golden.
    pub fn compare(&self, actual: &[u8]) -> Result<(), Error> {
        let expected = self.read()?;
        if self.is_text() {
            self.check_text(&expected, actual)
        } else {
            self.check_picture(&expected, actual)
        }
    }

    fn hint(&self) -> String {
        format!("If the change is right, {}.", self.how_to_update)
    }

    fn check_text(&self, expected: &[u8], actual: &[u8]) -> Result<(), Error> {
        let name = self.path.display();
        let expected = str::from_utf8(expected).map_err(|_| {
            Error::invalid(match expected {
                [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => {
                    format!("{name} is UTF-16, and must be saved as UTF-8")
                }
                [0x89, b'P', b'N', b'G', ..] => {
                    format!("{name} is not UTF-8 text; a picture's name must end in .png")
                }
                _ => format!("{name} is not UTF-8 text"),
            })
        })?;
        let actual = String::from_utf8_lossy(actual);
        if lines(expected) == lines(&actual) {
            return Ok(());
        }
        let diff = text_diff(expected, &actual);
        let hint = self.hint();
        Err(Error::failed(format!("different from {name} (- expected, + actual):\n{diff}{hint}")))
    }

    fn check_picture(&self, expected: &[u8], actual: &[u8]) -> Result<(), Error> {
        let name = self.path.display();
        let [diff_path, actual_path] = self.picture_evidence();
        let compared = oriel_render::compare(expected, actual);
        let Some(difference) =
            compared.map_err(|error| Error::invalid(format!("{name}: {error}")))?
        else {
            return Ok(());
        };
        output_file::write(&diff_path, &difference.png)?;
        output_file::write(&actual_path, actual)?;
        let diff_path = diff_path.display();
        let actual_path = actual_path.display();
        Err(Error::failed(format!(
            "different from {name}: {difference}. See {diff_path} and {actual_path}. {}",
            self.hint()
        )))
    }
}

/// The lines, without what editors and Git add or remove: a byte order mark, carriage returns,
/// trailing blanks and blank lines at the end.
fn lines(text: &str) -> Vec<&str> {
    const BLANKS: [char; 3] = [' ', '\r', '\n'];
    let text = text.strip_prefix('\u{feff}').unwrap_or(text).trim_end_matches(BLANKS);
    let lines = text.lines().flat_map(|line| line.trim_end_matches(BLANKS).split('\r'));
    lines.map(|line| line.trim_end_matches(BLANKS)).collect()
}

/// The hunks of a unified diff, cut short if it is long.
pub fn text_diff(expected: &str, actual: &str) -> String {
    let expected = lines(expected);
    let actual = lines(actual);
    let changes = TextDiff::configure().timeout(DIFF_TIME).diff_slices(&expected, &actual);
    let hunks = changes.unified_diff().missing_newline_hint(false).to_string();
    let mut shown = String::new();
    let mut lines = hunks.lines();
    for line in lines.by_ref().take(MAX_DIFF_LINES) {
        _ = writeln!(shown, "{}", show_controls(line));
    }
    let hidden = lines.count();
    if hidden > 0 {
        _ = writeln!(shown, "and {hidden} more lines");
    }
    if let Some(note) = first_difference_in_code_points(&expected, &actual) {
        _ = writeln!(shown, "{note}");
    }
    shown
}

/// Spells out the first difference, unless it is within ASCII. Outside that, different characters can
/// look the same, as a no-break space and a space do, or the two ways to write an accent.
fn first_difference_in_code_points(expected: &[&str], actual: &[&str]) -> Option<String> {
    let mut line_pairs = expected.iter().zip(actual).enumerate();
    let (index, (expected, actual)) = line_pairs.find(|(_, (one, other))| one != other)?;
    // A blank stands for the end of the shorter line, as it does on the screen.
    let mut pairs = expected.graphemes(true).chain([" "]).zip(actual.graphemes(true).chain([" "]));
    let (expected, actual) = pairs.find(|(one, other)| one != other)?;
    if expected.is_ascii() && actual.is_ascii() {
        return None;
    }
    Some(format!(
        "Line {} first differs where {} is expected, and {} is shown.",
        index + 1,
        code_points(expected),
        code_points(actual)
    ))
}

fn code_points(text: &str) -> String {
    let names: Vec<_> = text.chars().take(16).map(|c| format!("U+{:04X}", u32::from(c))).collect();
    names.join(" ")
}
