//! `--expect`: compares the result with a golden file, and shows how they differ.

use std::fmt::Write;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use oriel_screen::text::show_controls;
use similar::TextDiff;

use crate::failure::Failure;
use crate::{output, output_file};

const MAX_DIFF_LINES: usize = 120;
/// After this long the search for the shortest diff settles for a longer one.
const DIFF_TIME: Duration = Duration::from_secs(1);
const HINT: &str = "If the change is right, add --update.";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GoldenMode {
    Compare,
    /// The golden is written instead.
    Update,
}

pub struct Golden<'a> {
    path: &'a Path,
    mode: GoldenMode,
}

impl<'a> Golden<'a> {
    pub fn new(path: &'a Path, mode: GoldenMode) -> Self {
        Self { path, mode }
    }

    pub fn is_text(&self) -> bool {
        !self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"))
    }

    /// Fails unless the golden has `actual`, which is text or a PNG as the golden is.
    pub fn check(&self, actual: &[u8]) -> Result<(), Failure> {
        let name = self.path.display();
        if self.mode == GoldenMode::Update {
            output_file::write(self.path, actual)?;
            output::note(format!("wrote {name}"));
            return Ok(());
        }
        let expected = fs::read(self.path).map_err(|error| match error.kind() {
            ErrorKind::NotFound => {
                Failure::failed(format!("the golden {name} is missing; add --update to write it"))
            }
            _ => Failure::usage(format!("cannot read {name}: {error}")),
        })?;
        if self.is_text() {
            self.check_text(&expected, actual)
        } else {
            self.check_picture(&expected, actual)
        }
    }

    fn check_text(&self, expected: &[u8], actual: &[u8]) -> Result<(), Failure> {
        let name = self.path.display();
        let expected = str::from_utf8(expected).map_err(|_| {
            Failure::usage(format!("{name} is not UTF-8 text; a picture's name must end in .png"))
        })?;
        let actual = String::from_utf8_lossy(actual);
        let expected = lines(expected);
        let actual = lines(&actual);
        if expected == actual {
            return Ok(());
        }
        let diff = diff(&expected, &actual);
        Err(Failure::failed(format!("different from {name} (- expected, + actual):\n{diff}{HINT}")))
    }

    fn check_picture(&self, expected: &[u8], actual: &[u8]) -> Result<(), Failure> {
        let name = self.path.display();
        let [diff_path, actual_path] =
            ["diff.png", "actual.png"].map(|end| self.path.with_extension(end));
        let compared = oriel_render::compare(expected, actual);
        let Some(difference) =
            compared.map_err(|error| Failure::usage(format!("{name}: {error}")))?
        else {
            return Ok(());
        };
        output_file::write(&diff_path, &difference.png)?;
        output_file::write(&actual_path, actual)?;
        let diff_path = diff_path.display();
        let actual_path = actual_path.display();
        Err(Failure::failed(format!(
            "different from {name}: {difference}. See {diff_path} and {actual_path}. {HINT}"
        )))
    }
}

/// The lines, without what editors and Git add or remove: a byte order mark, carriage returns,
/// trailing blanks and blank lines at the end.
fn lines(text: &str) -> Vec<&str> {
    const BLANKS: [char; 3] = [' ', '\r', '\n'];
    let text = text.strip_prefix('\u{feff}').unwrap_or(text).trim_end_matches(BLANKS);
    text.lines().map(|line| line.trim_end_matches(BLANKS)).collect()
}

/// The hunks of a unified diff, cut to [`MAX_DIFF_LINES`].
fn diff(expected: &[&str], actual: &[&str]) -> String {
    let changes = TextDiff::configure().timeout(DIFF_TIME).diff_slices(expected, actual);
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
    shown
}
