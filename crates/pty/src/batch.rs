//! Running a batch file on Windows, which is how npm installs `codex` and its like.
//!
//! `cmd.exe` reads a batch file's arguments by rules of its own, under which `&` starts another command.

use std::ffi::OsString;
use std::io;
use std::path::Path;

pub fn is_batch_file(program: &Path) -> bool {
    let extension = program.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("cmd") || extension.eq_ignore_ascii_case("bat")
}

/// The line that runs `file` with `arguments`. It must reach `cmd.exe` as the value of a variable,
/// since only there a `%` expands nothing.
pub fn command_line(file: &Path, arguments: &[OsString]) -> io::Result<String> {
    let mut line = format!("\"{}\"", file.display());
    for argument in arguments {
        let Some(word) = argument.to_str().filter(|word| !word.contains(['\r', '\n'])) else {
            let reason =
                "it is a batch file, which takes only text with no line break as an argument";
            return Err(io::Error::new(io::ErrorKind::InvalidInput, reason));
        };
        line.push(' ');
        line += &quoted(word);
    }
    Ok(line)
}

/// Quotes a word both for `cmd.exe` and for the program to which the batch file passes it on.
fn quoted(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || r"-_.:/\@+".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.into();
    }
    // A quote is doubled, so that `cmd.exe` never leaves the quoted text. So are the backslashes before one.
    let enclosed = |piece: &str| {
        let backslashes = &piece[piece.trim_end_matches('\\').len()..];
        format!("\"{piece}{backslashes}\"")
    };
    word.split('"').map(enclosed).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(arguments: &[&str]) -> io::Result<String> {
        let arguments: Vec<_> = arguments.iter().map(OsString::from).collect();
        command_line(Path::new(r"C:\Program Files\npm.cmd"), &arguments)
    }

    #[test]
    fn a_batch_file_is_known_by_its_extension() {
        assert!(is_batch_file(Path::new("codex.CMD")) && is_batch_file(Path::new("a.b.bat")));
        assert!(!is_batch_file(Path::new("cmd.exe")) && !is_batch_file(Path::new("cmd")));
    }

    #[test]
    fn arguments_stay_text() {
        assert_eq!(
            line(&["--yes", "", "a&b", r#"say "x" | y"#, r"C:\a b\", r#"\""#, "%PATH%"]).unwrap(),
            r#""C:\Program Files\npm.cmd" --yes "" "a&b" "say ""x"" | y" "C:\a b\\" "\\""" "%PATH%""#
        );
    }

    #[test]
    fn a_line_break_is_refused_because_it_would_cut_the_line() {
        assert!(line(&["one\ntwo"]).is_err());
    }
}
