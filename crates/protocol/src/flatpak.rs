//! In a Flatpak only the window runs in the sandbox. The host runs outside it, where it can see the
//! user's programs and processes. The launcher names a copy of this program there in `ORIEL_OUTSIDE`.

use std::ffi::OsString;
use std::process::Command;

use crate::Home;

pub(crate) fn is_inside() -> bool {
    std::env::var_os("ORIEL_OUTSIDE").is_some()
}

/// A command that runs this program outside the sandbox, detached; `None` if there is no sandbox.
pub(crate) fn command_outside(home: &Home) -> Option<Command> {
    let program = std::env::var_os("ORIEL_OUTSIDE")?;
    let mut command = Command::new("flatpak-spawn");
    command.arg("--host");
    if let Some(root) = home.root() {
        let mut variable = OsString::from("--env=ORIEL_HOME=");
        variable.push(root);
        command.arg(variable);
    }
    command.args(["setsid", "-f"]).arg(program);
    Some(command)
}

/// The user's environment outside the sandbox; `None` if there is no sandbox.
pub(crate) fn environment() -> Option<Vec<(OsString, OsString)>> {
    std::env::var_os("ORIEL_OUTSIDE")?;
    let listed = Command::new("flatpak-spawn").args(["--host", "env", "-0"]).output().ok()?;
    let listed = String::from_utf8_lossy(&listed.stdout);
    let pairs = listed.split('\0').filter_map(|pair| pair.split_once('='));
    Some(pairs.map(|(name, value)| (name.into(), value.into())).collect())
}
