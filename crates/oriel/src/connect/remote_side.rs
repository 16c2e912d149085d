//! `oriel host link`: what the host of another machine runs here.

use std::io;
use std::process::ExitCode;

use oriel_protocol::{Home, bridge};

use crate::failure::Outcome;

/// Joins this process's input and output to the host.
pub fn link(home: &Home) -> Outcome {
    #[cfg(unix)]
    login::start_again_as_login();
    bridge::run(home, io::stdin(), io::stdout())?;
    Ok(ExitCode::SUCCESS)
}

/// Sessions take this process's environment, and a command of `ssh` has not read the login's files.
#[cfg(unix)]
mod login {
    use std::env;
    use std::os::unix::process::CommandExt;
    use std::path::Path;
    use std::process::Command;

    use oriel_screen::text::shell_quoted;

    /// It is set in the process that has read them. Like all of Oriel's markers, it reaches no session.
    const HAS_LOGGED_IN: &str = "ORIEL_LINK_LOGIN";
    /// The shells that take `-l` together with `-c`.
    const SHELLS: [&str; 8] = ["bash", "zsh", "fish", "sh", "dash", "ash", "ksh", "mksh"];

    /// Replaces this process with a login shell that runs it again. If that cannot be done, it returns.
    pub fn start_again_as_login() {
        let Some(shell) = env::var_os("SHELL").filter(|_| env::var_os(HAS_LOGGED_IN).is_none())
        else {
            return;
        };
        let is_known = SHELLS.iter().any(|name| Path::new(&shell).ends_with(name));
        let program = env::current_exe().unwrap_or_default();
        if let Some(program) = program.to_str().filter(|_| is_known) {
            let line = format!("exec {} host link", shell_quoted(program));
            let _ = Command::new(shell).args(["-l", "-c", &line]).env(HAS_LOGGED_IN, "1").exec();
        }
    }
}
