//! Keeping bash from going on after a syntax error.
//!
//! Bash takes pasted lines one by one. After an error it runs the next, even from inside a broken `if`.

use std::io::Write;
use std::process::{Command, Stdio};

/// If `lines` hold a syntax error, the command that runs them only up to it, as a script would. An
/// incomplete command is no error: the shell asks for the rest. This blocks.
pub fn guarded(lines: &str) -> Option<String> {
    // Where there is no bash to ask, any command may hold an error.
    let is_sound = complaint(lines).is_some_and(|complaint| {
        !complaint.contains("syntax error") || complaint.contains("unexpected end of file")
    });
    (!is_sound).then(|| format!("eval {}", shell_words::quote(lines)))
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
