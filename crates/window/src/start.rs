//! What the command line asks of a window.

use std::ffi::OsString;
use std::path::PathBuf;

use oriel_config::Override;

/// What the window starts with. If nothing names what to run or show, it brings back a kept layout or
/// runs a shell.
#[derive(Clone, Debug, Default)]
pub struct Start {
    /// A program and its arguments.
    pub command: Vec<OsString>,
    /// An absolute directory.
    pub cwd: Option<PathBuf>,
    /// A profile's name.
    pub profile: Option<String>,
    /// The first tab's name.
    pub title: Option<String>,
    /// The id or the name of a session to go to.
    pub session: Option<String>,
    /// Whether the first pane stays when its program has exited.
    pub hold: bool,
    /// The window's class or app id, in place of `oriel`.
    pub class: Option<String>,
    /// Whether the window starts maximized.
    pub maximized: bool,
    /// Settings that count over those of the file.
    pub overrides: Vec<Override>,
}

impl Start {
    pub(crate) fn is_plain(&self) -> bool {
        self.command.is_empty()
            && self.cwd.is_none()
            && self.profile.is_none()
            && self.title.is_none()
            && self.session.is_none()
            && self.class.is_none()
            && !self.hold
    }

    /// The flags of a window that another one opens.
    pub(crate) fn arguments(&self) -> Vec<OsString> {
        let mut arguments = Vec::new();
        if let Some(cwd) = &self.cwd {
            arguments.extend(["--cwd".into(), cwd.into()]);
        }
        if let Some(session) = &self.session {
            arguments.extend(["--session".into(), session.into()]);
        }
        if let Some(class) = &self.class {
            arguments.push(format!("--class={class}").into());
        }
        for setting in &self.overrides {
            arguments.extend(["-o".into(), setting.to_string().into()]);
        }
        arguments
    }
}
