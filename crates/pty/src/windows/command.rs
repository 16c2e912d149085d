//! Finding a launch's program, and wording it for `portable-pty`.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use portable_pty::CommandBuilder;

use crate::{Launch, SpawnError, batch};

/// The variable that carries a batch file's command line.
const BATCH_LINE: &str = "ORIEL_BATCH_LINE";

/// `portable-pty` would take a file with no extension first, such as the shell script that npm puts
/// beside each batch file.
pub fn find_program(launch: &Launch) -> Result<PathBuf, SpawnError> {
    let program = launch.checked_program()?;
    which::which_in(program, variable(launch, "PATH"), &launch.cwd)
        .map_err(|_| SpawnError::NotFound(program.clone()))
}

pub fn build(launch: &Launch, program: &Path) -> Result<CommandBuilder, SpawnError> {
    let arguments = &launch.argv[1..];
    let is_batch_file = batch::is_batch_file(program);
    let mut command = CommandBuilder::new(if is_batch_file { cmd() } else { program.into() });
    command.cwd(&launch.cwd);
    command.env_clear();
    for (name, value) in &launch.env {
        command.env(name, value);
    }
    if is_batch_file {
        let line = batch::command_line(program, arguments)
            .map_err(|source| SpawnError::Program { program: program.into(), source })?;
        command.env(BATCH_LINE, line);
        command.args(["/d", "/v:off", "/c", &format!("%{BATCH_LINE}%")]);
    } else {
        command.args(arguments);
    }
    Ok(command)
}

fn variable<'a>(launch: &'a Launch, name: &str) -> Option<&'a OsStr> {
    let (_, value) = launch.env.iter().rfind(|(known, _)| known.eq_ignore_ascii_case(name))?;
    Some(value)
}

fn cmd() -> PathBuf {
    let root = std::env::var_os("SystemRoot").unwrap_or_else(|| r"C:\Windows".into());
    Path::new(&root).join(r"System32\cmd.exe")
}
