//! Things on the screen that can be opened or copied: hyperlinks, URLs, paths and hashes.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use oriel_protocol::SessionId;
use oriel_screen::file_url::FileUrl;
use oriel_screen::{Attrs, Position, Snapshot, Span};
use regex::Regex;

use super::Line;
use super::paths::{self, Location};

static URL_OR_WORD: LazyLock<Regex> = LazyLock::new(|| {
    let in_url = r#"[^\s<>"`{}\\^\u2500-\u259f。、，；：！？「」『』（）【】《》]"#;
    let url = format!("(?<url>(?:(?:https?|ftp|file|ssh|git)://|mailto:){in_url}+)");
    let in_word = r#"[^\s<>"'`{}()\[\]|,;:=*\u200e\u200f\u2500-\u259f]"#;
    // Chinese and Japanese put no blank before a URL.
    let lead = format!(r"(?:{in_word}*[^\s[:ascii:]])?");
    let drive = if cfg!(windows) { r"(?:[A-Za-z]:[\\/])?" } else { "" };
    Regex::new(&format!("{lead}{url}|{drive}{in_word}+")).expect("a valid pattern")
});

/// Where a target leads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    /// A URL, which always starts with a scheme.
    Url(String),
    /// A file or directory that exists.
    Path(PathBuf),
    /// A place in a file that exists.
    Source(PathBuf, Location),
}

impl Destination {
    pub(super) fn of_path(path: PathBuf, location: Option<Location>) -> Self {
        match location.filter(|_| path.is_file()) {
            Some(location) => Self::Source(path, location),
            None => Self::Path(path),
        }
    }
}

/// Something on the screen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub range: Range<Position>,
    /// What copying it gives.
    pub text: String,
    /// What opening it opens.
    pub destination: Option<Destination>,
}

impl Target {
    /// A path in a session of another machine is that machine's, and opens no file of this one.
    pub fn keep_to_machine_of(&mut self, session: SessionId) {
        if session.machine.is_some() && !matches!(self.destination, Some(Destination::Url(_))) {
            self.destination = None;
        }
    }
}

/// Every visible target, top first. Relative paths start at `cwd`.
pub fn all(screen: &Snapshot, cwd: Option<&Path>) -> Vec<Target> {
    let lines = screen.logical_lines().into_iter().map(Line::new);
    lines.flat_map(|line| in_line(&line, cwd, |_| true)).collect()
}

/// The target at a position that can be opened.
pub fn at(screen: &Snapshot, cwd: Option<&Path>, position: Position) -> Option<Target> {
    let line = Line::containing(screen, position)?;
    let found = in_line(&line, cwd, |range| range.contains(&position));
    found.into_iter().find(|target| target.destination.is_some())
}

/// The targets of a line whose range is `wanted`. The others cost no lookup on the disk.
fn in_line(
    line: &Line,
    cwd: Option<&Path>,
    wanted: impl Fn(&Range<Position>) -> bool,
) -> Vec<Target> {
    let mut targets = hyperlinks(line);
    targets.retain(|target| wanted(&target.range));
    let links = targets.len();
    for found in URL_OR_WORD.captures_iter(line.row.text()) {
        let whole = found.name("url").unwrap_or_else(|| found.get_match());
        let is_url = found.name("url").is_some();
        let text = without_punctuation(whole.as_str());
        let text = if is_url { text } else { without_line_anchor(text) };
        let end = whole.start() + text.len();
        let (location, length) =
            Location::parse(&line.row.text()[end..]).filter(|_| !is_url).unzip();
        let range = line.range(whole.start()..end + length.unwrap_or(0));
        let overlaps = |link: &Target| overlap(&link.range, &range);
        if text.is_empty() || !wanted(&range) || targets[..links].iter().any(overlaps) {
            continue;
        }
        let destination = if is_url { url(text) } else { paths::destination(text, location, cwd) };
        if destination.is_some() || is_worth_copying(text) {
            // Only a place that can be opened includes its line.
            let is_source = matches!(destination, Some(Destination::Source(..)));
            let range = if is_source { range } else { line.range(whole.start()..end) };
            targets.push(Target { range, text: text.into(), destination });
        }
    }
    targets.retain(|target| !is_concealed(line, &target.range));
    targets.sort_by_key(|target| target.range.start);
    targets
}

fn is_concealed(line: &Line, range: &Range<Position>) -> bool {
    let mut concealed = spans(line).filter(|(_, span)| span.style.attrs.contains(Attrs::HIDDEN));
    concealed.any(|(place, _)| overlap(&place, range))
}

/// The spans of a line, each with its place.
fn spans(line: &Line) -> impl Iterator<Item = (Range<Position>, &Span)> {
    let mut end = 0;
    line.row.spans().map(move |(text, span)| {
        let start = end;
        end += text.len();
        (line.range(start..end), span)
    })
}

fn overlap(one: &Range<Position>, other: &Range<Position>) -> bool {
    one.start < other.end && other.start < one.end
}

fn hyperlinks(line: &Line) -> Vec<Target> {
    let mut targets: Vec<Target> = Vec::new();
    for (range, span) in spans(line) {
        let Some(link) = &span.link else { continue };
        match targets.last_mut() {
            Some(last) if last.range.end == range.start && last.text == link.uri => {
                last.range.end = range.end;
            }
            _ => {
                targets.push(Target { range, text: link.uri.clone(), destination: url(&link.uri) })
            }
        }
    }
    targets
}

/// Drops what belongs to the sentence around a URL or path.
fn without_punctuation(mut text: &str) -> &str {
    loop {
        let unpaired = |open, close| text.matches(open).count() < text.matches(close).count();
        match text.chars().next_back() {
            Some('.' | ',' | ';' | ':' | '!' | '?' | '#' | '$' | '\'') => {}
            Some(')') if unpaired('(', ')') => {}
            Some(']') if unpaired('[', ']') => {}
            _ => return text,
        }
        text = &text[..text.len() - 1];
    }
}

/// Drops the `#L3` of `src/main.rs#L3`.
fn without_line_anchor(text: &str) -> &str {
    match text.rfind("#L") {
        Some(anchor) if Location::parse(&text[anchor..]).is_some() => &text[..anchor],
        _ => text,
    }
}

/// A `file:` URL counts as a path, so that it gets the same care when it is opened.
fn url(text: &str) -> Option<Destination> {
    let (scheme, _) = text.split_once(':')?;
    if scheme.eq_ignore_ascii_case("file") {
        let path = FileUrl::parse_link(text)?.path;
        // On Windows a path without a drive is not absolute.
        let location = text.find('#').and_then(|anchor| Location::parse(&text[anchor..]));
        let exists = path.is_absolute() && path.exists();
        return exists.then(|| Destination::of_path(path, location.map(|(location, _)| location)));
    }
    let valid = scheme.starts_with(|first: char| first.is_ascii_alphabetic())
        && scheme.len() > 1
        && scheme
            .chars()
            .all(|character| character.is_ascii_alphanumeric() || "+-.".contains(character));
    valid.then(|| Destination::Url(text.into()))
}

/// Whether `text` looks like one of the things that people copy: hashes, UUIDs,
/// addresses and paths on other machines.
fn is_worth_copying(text: &str) -> bool {
    let is_id = text.len() >= 7
        && text.contains(|character: char| character.is_ascii_digit())
        && text.chars().all(|character| character.is_ascii_hexdigit() || ".-".contains(character));
    is_id || (text.contains('/') && text.contains(char::is_alphabetic))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use oriel_screen::{Fit, Link, Row, Style};

    use super::super::screen;
    use super::*;

    fn texts(line: &str) -> Vec<String> {
        all(&screen(12, &[line]), None).into_iter().map(|target| target.text).collect()
    }

    fn linked(uri: &str) -> Option<Destination> {
        let mut row = Row::default();
        let link = Arc::new(Link { id: String::new(), uri: uri.into() });
        row.push("https://a.example", Fit::Narrow, Style::default(), Some(&link));
        let screen = Snapshot { rows: vec![row.into()], ..screen(20, &[""]) };
        at(&screen, None, screen.position(0, 3))?.destination
    }

    #[test]
    fn urls_leave_their_sentence_behind() {
        assert_eq!(texts("(see https://a.example/x_(y))."), ["https://a.example/x_(y)"]);
        assert_eq!(texts("│<http://localhost:3000/?a=1&b>│"), ["http://localhost:3000/?a=1&b"]);
        assert_eq!(texts("commit 4f2a9c1, and... plain words"), ["4f2a9c1"]);
        assert_eq!(texts("見てhttps://a.example/日本。次"), ["https://a.example/日本"]);
        assert_eq!(texts("（https://a.example/x），然后"), ["https://a.example/x"]);
    }

    #[test]
    fn a_direction_mark_is_no_part_of_a_path() {
        assert_eq!(texts("see \u{200f}/usr/lib\u{200e} now"), ["/usr/lib"]);
    }

    #[test]
    fn concealed_text_is_no_target() {
        let mut row = Row::default();
        let concealed = Style { attrs: Attrs::HIDDEN, ..Style::default() };
        row.push("https://a.example ", Fit::Narrow, concealed, None);
        row.push("https://b.example", Fit::Narrow, Style::default(), None);
        let screen = Snapshot { rows: vec![row.into()], ..screen(40, &[""]) };
        let found: Vec<_> = all(&screen, None).into_iter().map(|target| target.text).collect();
        assert_eq!(found, ["https://b.example"]);
    }

    #[test]
    fn a_path_opens_only_if_it_exists() {
        let cwd = Path::new(env!("CARGO_MANIFEST_DIR"));
        let screen = screen(80, &["--> src/lib.rs     src/gone.rs:3"]);
        let destination = |col| at(&screen, Some(cwd), screen.position(0, col))?.destination;
        assert_eq!(destination(6), Some(Destination::Path(cwd.join("src/lib.rs"))));
        assert_eq!(destination(22), None);
    }

    #[test]
    fn a_path_keeps_its_line_however_that_is_written() {
        let root = tempfile::tempdir().unwrap();
        let cwd = root.path().join("src");
        for directory in [&cwd, &root.path().join(".git")] {
            std::fs::create_dir(directory).unwrap();
        }
        let file = cwd.join("main");
        std::fs::write(&file, "").unwrap();
        for (text, line, column) in [
            ("--> src/main:3:9", 3, 9),
            ("    main:12:let x = 1;", 12, 1),
            ("at  ./main(3,9): error", 3, 9),
            ("F \"./main\", line 7, in f", 7, 1),
            ("see src/main#L40.", 40, 1),
            ("--- a/src/main", 1, 1),
            ("+++ w/src/main", 1, 1),
        ] {
            let screen = screen(80, &[text]);
            let found =
                at(&screen, Some(&cwd), screen.position(0, 6)).and_then(|at| at.destination);
            assert_eq!(
                found,
                Some(Destination::Source(file.clone(), Location { line, column })),
                "{text}"
            );
        }
    }

    #[test]
    fn a_hyperlink_wins_over_its_text_and_cannot_be_an_option() {
        assert_eq!(linked("https://b.example"), Some(Destination::Url("https://b.example".into())));
        assert_eq!(linked("--run=x:y"), None);
    }

    #[cfg(unix)]
    #[test]
    fn a_file_url_is_a_path() {
        assert_eq!(linked("file://box/d%65v#1"), Some(Destination::Path("/dev".into())));
    }
}
