//! Making bash take several lines as one command.
//!
//! Bash takes pasted lines one by one. After an error it runs the next, even from inside a broken `if`.
//! An `eval` stops at a syntax error, as a script would, and a group at a failed expansion.

use std::io::Write;
use std::process::{Command, Stdio};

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
