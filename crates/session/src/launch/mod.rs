//! Turning "run this" into a process to start: its environment and its shell integration.

pub(crate) mod bash_syntax;
mod credentials;
mod dialect;
mod environment;
mod integration;
mod locale;
pub(crate) mod typed;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

pub use credentials::withhold_credentials;
pub use dialect::Dialect;
pub(crate) use dialect::new_key;
pub use environment::Environment;
pub(crate) use integration::Shell;
pub use integration::starts_shell;
use oriel_protocol::Owner;
use oriel_screen::Size;

/// What to start.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The program and its arguments; empty for the user's shell.
    pub argv: Vec<OsString>,
    /// The directory to start in.
    pub cwd: PathBuf,
    /// The whole environment.
    pub environment: Environment,
    /// The first size.
    pub size: Size,
    /// For whom it is started.
    pub owner: Owner,
    /// A private directory for the integration scripts. Without it, a shell gets no integration.
    pub scripts: Option<PathBuf>,
}

impl Plan {
    /// Fills in the user's shell and its integration. Says whether an interactive shell will start.
    pub(crate) fn complete(&mut self) -> io::Result<Option<Shell>> {
        if self.argv.is_empty() {
            self.argv = user_shell(&self.environment);
        }
        integration::integrate(
            &mut self.argv,
            &mut self.environment,
            self.scripts.as_deref(),
            self.owner,
        )
    }
}

/// The login of an SSH profile, whose shell gets our integration as it starts.
#[derive(Clone, Debug)]
pub struct RemoteLogin {
    pub(crate) key: String,
}

impl RemoteLogin {
    /// A login with a key of its own.
    pub fn with_new_key() -> Self {
        Self { key: new_key() }
    }

    /// What the other machine must run in place of the login shell, quoted for any shell.
    pub fn command(&self) -> String {
        typed::login_command(&self.key)
    }
}

fn user_shell(environment: &Environment) -> Vec<OsString> {
    let named = environment.get("SHELL").filter(|shell| !shell.is_empty()).map(OsString::from);
    let mut argv = vec![named.unwrap_or_else(|| oriel_pty::login_shell().into())];
    // On macOS nothing else reads the user's profile.
    if cfg!(target_os = "macos") {
        argv.push("-l".into());
    }
    argv
}
