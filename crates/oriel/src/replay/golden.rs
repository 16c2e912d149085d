//! `--expect`: compares the result with a golden file, and shows how they differ.

use std::fmt::Write;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use oriel_screen::text::printable;

use crate::failure::Failure;
use crate::output;
use crate::output_file;

/// How many lines of each side a diff shows.
const MAX_SHOWN: usize = 40;
const HINT: &str = "If the change is right, add --update.";

pub struct Golden<'a> {
    path: &'a Path,
    update: bool,
}

impl<'a> Golden<'a> {
    pub fn new(path: &'a Path, update: bool) -> Self {
        Self { path, update }
    }

    pub fn is_text(&self) -> bool {
        !self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"))
    }

    /// Fails unless the golden has `actual`, which is text or a PNG as the golden is.
    pub fn check(&self, actual: &[u8]) -> Result<(), Failure> {
        let name = self.path.display();
        if self.update {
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
        let (expected, actual) = (lines(expected), lines(&actual));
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
        let (diff_path, actual_path) = (diff_path.display(), actual_path.display());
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

/// The lines that differ, with their numbers from 1. Where both sides have as many, as screens do,
/// they come in pairs; otherwise lines were added or lost, and each side comes as a block.
fn diff(expected: &[&str], actual: &[&str]) -> String {
    let same = |(a, b): &(&&str, &&str)| a == b;
    let start = expected.iter().zip(actual).take_while(same).count();
    let (expected, actual) = (&expected[start..], &actual[start..]);
    let end = expected.iter().rev().zip(actual.iter().rev()).take_while(same).count();
    let (expected, actual) = (&expected[..expected.len() - end], &actual[..actual.len() - end]);

    let mut changed: Vec<(usize, char, &str)> = Vec::new();
    for (sign, own, other) in [('-', expected, actual), ('+', actual, expected)] {
        let numbered = own.iter().enumerate().filter(|&(at, line)| other.get(at) != Some(line));
        changed.extend(numbered.map(|(at, line)| (start + at + 1, sign, *line)));
    }
    if expected.len() == actual.len() {
        changed.sort_by_key(|&(number, ..)| number);
    }
    let (mut out, mut shown) = (String::new(), [0, 0]);
    for (number, sign, line) in changed {
        let count = &mut shown[usize::from(sign == '+')];
        *count += 1;
        if *count <= MAX_SHOWN {
            _ = writeln!(out, "{sign}{number:>4} | {}", printable(line));
        }
    }
    let hidden: usize = shown.iter().map(|count| count.saturating_sub(MAX_SHOWN)).sum();
    if hidden > 0 {
        _ = writeln!(out, "and {hidden} more lines");
    }
    out
}
