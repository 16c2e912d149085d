//! What windows and `oriel attach` say to the host, and what it tells them.
//!
//! After [`connect`] the host sends [`ToViewer::Access`], one [`ToViewer::Session`] for each
//! session, and [`ToViewer::Synced`]; from then on, whatever changes. A viewer names the sessions
//! that it has on screen with [`ToHost::View`] and gets [`ToViewer::Frames`] for those only. After
//! each `Frames` the host sends no other until [`ToHost::Ready`], so the viewer sets the pace, and
//! a slow one simply gets a newer frame.

mod to_host;
mod to_viewer;

pub use oriel_screen::ClipboardKind;
use serde::{Deserialize, Serialize};
pub use to_host::*;
pub use to_viewer::*;

pub use crate::link::{Receiver, Sender, connect};

/// Names a window's layout, which outlasts both the window's process and the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WindowId(pub u64);

/// The size of a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WindowSize {
    /// Its width in logical pixels, when it is not maximized.
    pub width: u32,
    /// Its height, likewise.
    pub height: u32,
    /// Whether it is maximized.
    pub maximized: bool,
    /// Whether it has the sidebar, if the person has opened or closed that.
    #[serde(default)]
    pub sidebar: Option<bool>,
}

/// Pairs a [`ToViewer::Call`] with its [`ToHost::Answer`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CallId(pub u64);
