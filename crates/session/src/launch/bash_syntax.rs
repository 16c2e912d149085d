//! Making bash take several lines as one command.
//!
//! Bash takes pasted lines one by one. After an error it runs the next, even from inside a broken `if`.
//! An `eval` stops there, as a script would.

use std::io::Write;
use std::process::{Command, Stdio};

/// Whether `lines` may hold a syntax error. An incomplete command is no error: the shell asks for
/// the rest. This blocks.
pub fn may_hold_error(lines: &str) -> bool {
    // Where there is no bash to ask, any command may hold an error.
    complaint(lines).is_none_or(|complaint| {
        complaint.contains("syntax error") && !complaint.contains("unexpected end of file")
    })
}

/// A line without tabs that runs `lines`, in bash and in zsh.
pub fn as_eval(lines: &str) -> String {
    // Only within a loop does Ctrl+C stop the whole of an `eval`.
    let mut line = String::from("for _ in 1; do eval $'");
    for character in lines.chars() {
        match character {
            '\n' => line += r"\n",
            '\t' => line += r"\t",
            '\\' => line += r"\\",
            // History expansion would take `\'` for the end of the quotes.
            '\'' => line += r"\047",
            other => line.push(other),
        }
    }
    line + "'; done"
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
