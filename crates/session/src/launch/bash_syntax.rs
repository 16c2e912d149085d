//! Making bash take several lines as one command.
//!
//! Bash takes pasted lines one by one. After an error it runs the next, even from inside a broken `if`.
//! An `eval` stops there, as a script would.

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use regex::Regex;

/// What bash makes of some lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Whole,
    /// The shell will ask for the rest.
    Incomplete,
    /// They may hold a syntax error.
    Broken,
}

impl Syntax {
    /// This blocks.
    pub fn of(lines: &str) -> Self {
        // Where there is no bash to ask, any command may hold an error.
        let Some(complaint) = complaint(lines) else { return Self::Broken };
        if complaint.contains("syntax error") && !complaint.contains("unexpected end of file") {
            Self::Broken
        } else if complaint.is_empty() && !lines.ends_with('\\') {
            Self::Whole
        } else {
            Self::Incomplete
        }
    }
}

/// Whether an expansion in `lines` may fail, as `${DIR:?}` is meant to. That ends only the line that it is in,
/// or the group. In a shell that `is_strict`, every unset variable fails.
pub fn may_fail_to_expand(lines: &str, is_strict: bool) -> bool {
    static FALLIBLE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\$\{[^}]*\?|\$\(\(|\bset +-[a-z]*u|\bnounset\b").expect("it is valid")
    });
    lines.contains('$') && (is_strict || FALLIBLE.is_match(lines))
}

/// The command that runs `lines` up to their first syntax error.
pub fn as_eval(lines: &str) -> String {
    format!("eval {}", shell_words::quote(lines))
}

/// `lines` as one command, between whose parts the shell runs no hooks.
pub fn as_group(lines: &str) -> String {
    let is_code = |line: &str| !line.trim().is_empty() && !line.trim().starts_with('#');
    // A group cannot be empty.
    if lines.lines().any(is_code) { format!("{{ {lines}\n}}") } else { lines.replace('\n', " ") }
}

/// What this machine's bash says when it only reads `lines`.
fn complaint(lines: &str) -> Option<String> {
    let mut bash = Command::new("bash");
    bash.args(["--norc", "-n"])
        .env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    let mut bash =
        bash.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().ok()?;
    // It stops reading at the first error.
    let _ = bash.stdin.take()?.write_all(lines.as_bytes());
    Some(String::from_utf8_lossy(&bash.wait_with_output().ok()?.stderr).into_owned())
}
