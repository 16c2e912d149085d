//! The window: one process that shows one layout of the host's sessions.
//!
//! It has no emulator and owns no session. `link` receives changed rows from the host; `ui` holds
//! all state and turns input into requests, without needing a window; `draw` describes that state
//! as a scene, which `paint` puts on screen with the GPU or the CPU. `app` joins these to winit, and
//! `desktop` to the clipboard and other programs.

mod app;
mod desktop;
mod draw;
mod geometry;
mod input;
mod link;
mod pace;
pub mod paint;
mod text;
mod ui;
mod widget;

use std::ffi::OsString;
use std::path::PathBuf;

use oriel_protocol::Home;
use oriel_protocol::viewer::Launch;
use oriel_screen::Size;

/// What the window starts with. With none of these, it brings back a kept layout or runs a shell.
#[derive(Clone, Debug, Default)]
pub struct Start {
    /// A program and its arguments.
    pub command: Vec<OsString>,
    /// An absolute directory.
    pub cwd: Option<PathBuf>,
    /// A profile's name.
    pub profile: Option<String>,
}

/// Shows the window until it closes. Returns the command's exit code, if there was a command, or a
/// message that says what went wrong. Call it on the main thread, before any other has started.
pub fn run(home: Home, Start { command, cwd, profile }: Start) -> Result<i32, String> {
    app::run(
        home,
        Launch { command, profile, cwd: cwd.map(Into::into), beside: None, size: Size::MIN },
    )
}

/// The painter and adapter that a window would use with this setting.
pub fn describe_painter(setting: oriel_config::appearance::Painter) -> String {
    paint::describe(app::painter_choice(setting))
}
