//! Paths as compilers, tracebacks and diffs print them.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::targets::Destination;

/// What follows a path to name a place in it: `:3:9`, `(3,9)`, `", line 3` or ` line 3`, and `#L3`.
static LOCATION: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r":(\d+)(?:[:.](\d+))?",
        r"\((\d+)(?:, ?(\d+))?\)",
        r#"["']?,? (?:on )?line (\d+)(?:, col(?:umn)? (\d+))?"#,
        r"#L?(\d+)(?:[C:](\d+))?",
    ];
    Regex::new(&format!("^(?:{})", forms.join("|"))).expect("a valid pattern")
});

/// What Git puts before the paths in a diff, by default and with `diff.mnemonicPrefix`.
const DIFF_PREFIXES: [&str; 6] = ["a/", "b/", "c/", "i/", "o/", "w/"];

/// A place in a file. Both numbers count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    pub line: u32,
    pub column: u32,
}

impl Location {
    const START: Self = Self { line: 1, column: 1 };

    /// The location at the start of `text`, and how many bytes it takes.
    pub fn parse(text: &str) -> Option<(Self, usize)> {
        let found = LOCATION.captures(text)?;
        let mut numbers =
            found.iter().skip(1).flatten().map(|digits| digits.as_str().parse::<u32>());
        let line = numbers.next()?.ok()?.max(1);
        let column = numbers.next().and_then(Result::ok).unwrap_or(1).max(1);
        Some((Self { line, column }, found[0].len()))
    }
}

/// The file or directory that `text` names, if it exists.
pub(super) fn destination(
    text: &str,
    location: Option<Location>,
    cwd: Option<&Path>,
) -> Option<Destination> {
    let looks_like_one = location.is_some() || text.contains(['/', '.', std::path::MAIN_SEPARATOR]);
    if !looks_like_one || !text.contains(char::is_alphanumeric) {
        return None;
    }
    if let Some(path) = existing(text, cwd) {
        return Some(Destination::of_path(path, location));
    }
    let in_diff = DIFF_PREFIXES.iter().find_map(|prefix| text.strip_prefix(prefix))?;
    Some(Destination::of_path(existing(in_diff, cwd)?, location.or(Some(Location::START))))
}

fn existing(text: &str, cwd: Option<&Path>) -> Option<PathBuf> {
    // To look for `\\host\share`, Windows would log in to whichever host a program has printed.
    if cfg!(windows) && text.bytes().take(2).all(|byte| matches!(byte, b'/' | b'\\')) {
        return None;
    }
    let path = match text.strip_prefix("~/") {
        Some(rest) => std::env::home_dir()?.join(rest),
        None if Path::new(text).is_absolute() => text.into(),
        None => return relative(text, cwd?),
    };
    path.exists().then_some(path)
}

/// Git and Cargo print paths from the top of the project, wherever they are run. So inside a
/// repository the directories above count too, nearest first.
fn relative(text: &str, cwd: &Path) -> Option<PathBuf> {
    let above = cwd.ancestors().position(|directory| directory.join(".git").exists());
    let starts = cwd.ancestors().take(1 + above.unwrap_or(0));
    starts.map(|start| start.join(text)).find(|path| path.exists())
}
