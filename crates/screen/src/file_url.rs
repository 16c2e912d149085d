//! `file:` URLs, as shells report their directory (OSC 7) and as programs link to files (OSC 8).

use std::borrow::Cow;
use std::path::PathBuf;

use percent_encoding::percent_decode_str;

const MAX_PATH_BYTES: usize = 4096;

/// A file or directory on some machine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileUrl {
    /// The machine's name as the URL gives it; empty if it gives none.
    pub host: String,
    /// The path from that machine's root, of at most 4096 bytes. Bytes that are not UTF-8 have
    /// become U+FFFD.
    pub path: PathBuf,
}

impl FileUrl {
    /// Parses the directory that a shell reports: a `file:` URL, or a `kitty-shell-cwd:` URL, whose
    /// path is not percent-encoded. Many prompts leave `?` and `#` unencoded, so those count as part
    /// of the path.
    pub fn parse(url: &str) -> Option<Self> {
        let (scheme, rest) = url.split_once(':')?;
        let (host, path) = match rest.strip_prefix("//") {
            Some(rest) => rest.split_at(rest.find('/')?),
            None => ("", rest),
        };
        let path = if scheme.eq_ignore_ascii_case("file") {
            percent_decode_str(path).decode_utf8_lossy()
        } else if scheme.eq_ignore_ascii_case("kitty-shell-cwd") {
            Cow::Borrowed(path)
        } else {
            return None;
        };
        if !path.starts_with('/') || path.len() > MAX_PATH_BYTES {
            return None;
        }
        // Windows would go to the network for such a path, and log in to whichever host it names.
        if cfg!(windows) && path[1..].starts_with(['/', '\\']) {
            return None;
        }
        Some(Self { host: host.into(), path: native_path(&path) })
    }

    /// Parses the target of a hyperlink, leaving out its query and its fragment.
    pub fn parse_link(url: &str) -> Option<Self> {
        let end = url.find(['?', '#']).unwrap_or(url.len());
        Self::parse(&url[..end])
    }
}

/// A URL writes the Windows path `C:/Users` as `/C:/Users`.
fn native_path(path: &str) -> PathBuf {
    let has_drive = cfg!(windows) && path.get(2..3) == Some(":");
    if has_drive { path[1..].into() } else { path.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(host: &str, path: &str) -> Option<FileUrl> {
        Some(FileUrl { host: host.into(), path: path.into() })
    }

    #[test]
    fn a_url_gives_its_host_and_its_decoded_path() {
        assert_eq!(FileUrl::parse("file://box/a%20b/100%"), url("box", "/a b/100%"));
        assert_eq!(FileUrl::parse("FILE:///a"), url("", "/a"));
        assert_eq!(FileUrl::parse("file:/a"), url("", "/a"));
        assert_eq!(FileUrl::parse("kitty-shell-cwd://box/a%20b"), url("box", "/a%20b"));
    }

    #[test]
    fn only_a_link_has_a_query_or_a_fragment() {
        assert_eq!(FileUrl::parse("file://box/c#/why?"), url("box", "/c#/why?"));
        assert_eq!(FileUrl::parse_link("file://box/c%23?a#1"), url("box", "/c#"));
    }

    #[test]
    fn what_names_no_absolute_path_is_refused() {
        let too_long = format!("file:///{}", "a".repeat(MAX_PATH_BYTES));
        for text in ["", "/a", "file:a", "file://box", "https://box/a", &too_long] {
            assert_eq!(FileUrl::parse(text), None, "{text}");
        }
    }
}
