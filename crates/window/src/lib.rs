//! The window: it shows one layout of the host's sessions.
//!
//! It has no emulator and owns no session. `link` receives changed rows from the host; `ui` holds
//! all state and turns input into requests, without needing a window; `chrome` describes that state
//! as a `tree` of nodes, which the pointer is tested against and `draw` makes a scene of; `paint` puts
//! the scene on screen with the GPU or the CPU, and `reader` tells the tree to a screen reader. `app`
//! joins these to winit, and `desktop` to the clipboard, notifications and other programs.

mod app;
mod chrome;
mod desktop;
mod draw;
mod geometry;
mod input;
mod link;
pub mod paint;
mod reader;
mod regions;
mod start;
mod text;
mod throttle;
mod tree;
mod ui;
mod widget;

pub use app::run;
pub use desktop::notifications::show_notification;
#[cfg(all(unix, not(target_os = "macos")))]
pub use desktop::services::DesktopServices;
pub use start::Start;

/// The painter and adapter that a window would use with this setting.
pub fn describe_painter(setting: oriel_config::appearance::Painter) -> String {
    paint::describe(setting)
}
