//! Starts other programs: an opener, or another window. No shell is involved, so text
//! from a session is only ever one argument.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::Start;
use crate::text::targets::Destination;

/// Opens a link or file with `opener`, or with the system's if that is empty.
pub fn open(destination: &Destination, opener: &[String]) -> Result<(), String> {
    let system = match std::env::consts::OS {
        "macos" => "open",
        "windows" => "explorer",
        _ => "xdg-open",
    };
    let argument = match destination {
        Destination::Url(url) => OsStr::new(url),
        // The system's opener might run a program, so it gets the program's directory.
        Destination::Path(path) | Destination::Source(path, _)
            if opener.is_empty() && is_program(path) =>
        {
            path.parent().unwrap_or(path).as_os_str()
        }
        Destination::Path(path) | Destination::Source(path, _) => path.as_os_str(),
    };
    let program = opener.first().map_or(system, String::as_str);
    spawn(Command::new(program).args(opener.iter().skip(1)).arg(argument))
}

/// Runs a program that has a window of its own.
pub fn run(command: &[OsString]) -> Result<(), String> {
    spawn(Command::new(&command[0]).args(&command[1..]))
}

fn is_program(path: &Path) -> bool {
    const LAUNCHERS: &str =
        "app bat cmd com command desktop exe hta jar js lnk msi scr terminal vbs";
    let extension = path.extension().unwrap_or_default();
    #[cfg(unix)]
    if let Ok(file) = path.metadata() {
        use std::os::unix::fs::PermissionsExt;
        if file.is_file() && file.permissions().mode() & 0o111 != 0 {
            return true;
        }
    }
    let mut launchers = LAUNCHERS.split(' ').filter(|&known| cfg!(windows) || known != "js");
    launchers.any(|known| extension.eq_ignore_ascii_case(known))
}

/// Opens another window. The `activation` token lets it take the focus.
pub fn window(start: &Start, activation: Option<String>) -> Result<(), String> {
    let program = std::env::current_exe().map_err(|error| error.to_string())?;
    // After an upgrade, Linux names the replaced binary with this suffix.
    let replaced = program.to_str().and_then(|path| path.strip_suffix(" (deleted)"));
    let mut command = Command::new(replaced.map_or(program.as_path(), Path::new));
    command.args(start.arguments());
    command.envs(activation.map(|token| ("XDG_ACTIVATION_TOKEN", token)));
    spawn(&mut command)
}

/// Starts a program that may outlive the window, and reaps it if it does not.
fn spawn(command: &mut Command) -> Result<(), String> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    let child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    let program = command.get_program().display();
    let mut child = child.map_err(|error| format!("Cannot run {program}: {error}"))?;
    std::thread::spawn(move || child.wait());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn programs_are_told_from_documents() {
        assert!(is_program(&std::env::current_exe().unwrap()));
        assert!(is_program(Path::new("run.Desktop")));
        assert!(!is_program(Path::new(env!("CARGO_MANIFEST_DIR"))));
        assert!(!is_program(Path::new("notes.txt")));
    }
}
