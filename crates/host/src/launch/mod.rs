//! Turning "run this" into a process to start: its environment and its shell integration.

mod environment;
mod integration;

use std::ffi::OsStr;
use std::path::Path;

pub use environment::Environment;
pub use integration::{Shell, integrate};

const SHELLS: [&str; 14] = [
    "sh",
    "bash",
    "zsh",
    "fish",
    "dash",
    "ash",
    "ksh",
    "mksh",
    "csh",
    "tcsh",
    "nu",
    "pwsh",
    "powershell",
    "cmd",
];

/// Whether `name` is that of a shell.
pub(crate) fn is_shell(name: &str) -> bool {
    SHELLS.contains(&name.trim_start_matches('-').trim_end_matches(".exe"))
}

/// Whether a command line starts with a shell's name or `$SHELL`.
pub(crate) fn starts_shell(line: &str) -> bool {
    let program = line.split_whitespace().next().unwrap_or_default();
    program.contains("SHELL") || is_shell(&program_name(program.as_ref()))
}

/// A program's name, without its directory or `.exe`.
pub(crate) fn program_name(program: &OsStr) -> String {
    let name = Path::new(program).file_name().unwrap_or(program).to_string_lossy();
    name.trim_end_matches(".exe").to_owned()
}
