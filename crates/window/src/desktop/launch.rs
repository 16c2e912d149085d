//! Starts other programs: an opener, or another window. No shell is involved, so text
//! from a session is only ever one argument.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::{Command, Stdio};

#[cfg(windows)]
use super::windows::open as open_with_system;
use crate::Start;
use crate::text::targets::Destination;

/// Opens a link or file with `opener`, or with the system's if that is empty.
pub fn open(destination: &Destination, opener: &[String]) -> Result<(), String> {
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
    match opener.split_first() {
        Some((program, arguments)) => spawn(Command::new(program).args(arguments).arg(argument)),
        None => open_with_system(argument),
    }
}

#[cfg(unix)]
fn open_with_system(target: &OsStr) -> Result<(), String> {
    spawn(Command::new(if cfg!(target_os = "macos") { "open" } else { "xdg-open" }).arg(target))
}

/// Runs a program that has a window of its own.
pub fn run(command: &[OsString]) -> Result<(), String> {
    spawn(Command::new(&command[0]).args(&command[1..]))
}

fn is_program(path: &Path) -> bool {
    const LAUNCHERS: &str = "app bat cmd com command desktop exe hta jar lnk msi scr terminal vbs";
    // Elsewhere these open in an editor.
    const ON_WINDOWS: &str = "appref-ms cpl js jse msc pif py pyw reg url vbe wsf wsh";
    let extension = path.extension().unwrap_or_default();
    #[cfg(unix)]
    if let Ok(file) = path.metadata() {
        use std::os::unix::fs::PermissionsExt;
        if file.is_file() && file.permissions().mode() & 0o111 != 0 {
            return true;
        }
    }
    let mut launchers = LAUNCHERS.split(' ').chain(ON_WINDOWS.split(' ').filter(|_| cfg!(windows)));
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
    // We may have no console, and then Windows would open one.
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(
        command,
        windows_sys::Win32::System::Threading::CREATE_NO_WINDOW,
    );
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
