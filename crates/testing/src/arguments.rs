//! The arguments of steps, less those that a shell's habits would turn into a test of nothing.

use std::path::PathBuf;
use std::time::Duration;

use oriel_playback::{Detail, Golden, parse_time};

use crate::script::Step;

/// What a pattern is enclosed in elsewhere.
const QUOTES: [char; 4] = ['"', '\'', '`', '/'];
/// Names with these ends promise something that a golden never holds.
const OTHER_FORMATS: [&str; 9] =
    ["svg", "gif", "jpg", "jpeg", "webp", "bmp", "pdf", "html", "cast"];

/// The rest of a line as a pattern, if it can mean only one thing.
pub fn plain_pattern(pattern: &str) -> Result<&str, String> {
    if pattern != pattern.trim() {
        return Err("the pattern begins or ends with a blank; remove it, or write it as [ ]".into());
    }
    if pattern.split_whitespace().skip(1).any(|word| word.starts_with('#')) {
        return Err("a comment needs a line of its own; write a # of the pattern as [#]".into());
    }
    let encloses = |quote: &char| {
        pattern.len() > 1 && pattern.starts_with(*quote) && pattern.ends_with(*quote)
    };
    if let Some(quote) = QUOTES.into_iter().find(encloses) {
        return Err(format!(
            "a pattern has no {quote} around it; if they are on the screen, write the first as [{quote}]"
        ));
    }
    Ok(pattern)
}

/// Parses a pace. Bare seconds, which other times can be, would be taken for milliseconds here.
pub fn parse_pace(pace: &str) -> Result<Duration, String> {
    if pace.parse::<f64>().is_ok() {
        return Err("a pace needs its unit, as in 70ms".into());
    }
    parse_time(pace)
}

/// Parses what follows `check`.
pub fn parse_check(argument: &str) -> Result<Step, String> {
    let words: Vec<_> = argument.split_whitespace().collect();
    let is_name = |word: &str| !word.starts_with(['-', '#']) && !word.contains(['"', '\'']);
    match words[..] {
        [name] if is_name(name) => check(name.into(), Detail::Characters),
        ["--attributes", name] | [name, "--attributes"] if is_name(name) => {
            check(name.into(), Detail::Attributes)
        }
        _ => Err("write it as `check GOLDEN` or `check --attributes GOLDEN`, with no blank or \
                  quote in the name and no comment after it"
            .into()),
    }
}

/// The step that checks `golden`, if a file of that name can hold what is asked for.
pub fn check(golden: PathBuf, detail: Detail) -> Result<Step, String> {
    let extension = golden.extension().unwrap_or_default();
    if let Some(format) = OTHER_FORMATS.iter().find(|format| extension.eq_ignore_ascii_case(format))
    {
        return Err(format!("a golden is text or a .png picture, and cannot be a .{format} file"));
    }
    if detail == Detail::Attributes && Golden::is_picture(&golden) {
        return Err("attributes are listed only in a text golden; a picture shows them".into());
    }
    Ok(Step::Check { golden, detail })
}
