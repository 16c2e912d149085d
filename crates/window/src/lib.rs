//! The window: one process that shows one layout of the host's sessions.
//!
//! It has no emulator and owns no session. `link` receives changed rows from the host; `ui` holds
//! all state and turns input into requests, without needing a window; `chrome` describes that state
//! as a `tree` of nodes, which the pointer is tested against and `draw` makes a scene of; `paint` puts
//! the scene on screen with the GPU or the CPU. `app` joins these to winit, and `desktop` to the
//! clipboard, notifications and other programs.

mod app;
mod chrome;
mod desktop;
mod draw;
mod geometry;
mod input;
mod link;
pub mod paint;
mod text;
mod throttle;
mod tree;
mod ui;
mod widget;

use std::ffi::OsString;
use std::path::PathBuf;

pub use app::run;
#[cfg(all(unix, not(target_os = "macos")))]
pub use desktop::services::DesktopServices;

/// What the window starts with. If no field is set, it brings back a kept layout or runs a shell.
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
}

impl Start {
    fn is_plain(&self) -> bool {
        self.command.is_empty()
            && self.cwd.is_none()
            && self.profile.is_none()
            && self.title.is_none()
    }
}

/// The painter and adapter that a window would use with this setting.
pub fn describe_painter(setting: oriel_config::appearance::Painter) -> String {
    paint::describe(setting)
}
