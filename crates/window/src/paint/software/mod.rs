//! Presents with the CPU painter: only what changed is painted and sent to the display.

mod buffers;
#[cfg(all(unix, not(target_os = "macos")))]
mod x11;

use std::sync::Arc;

use oriel_render::{Rect, Scene};
use winit::window::Window;

use super::{Outcome, PaintError};
use buffers::Buffers;

/// The way by which the pixels reach the display.
pub(super) enum Software {
    Buffers(Box<Buffers>),
    #[cfg(all(unix, not(target_os = "macos")))]
    X11(Box<x11::Surface>),
}

impl Software {
    pub fn new(window: Arc<Window>) -> Result<Self, PaintError> {
        #[cfg(all(unix, not(target_os = "macos")))]
        if let Some(id) = crate::desktop::x11::id_of(&window) {
            return Ok(Self::X11(Box::new(x11::Surface::new(id)?)));
        }
        Ok(Self::Buffers(Box::new(Buffers::new(window)?)))
    }

    pub fn present(&mut self, scene: &Scene, damage: &[Rect]) -> Result<Outcome, PaintError> {
        match self {
            Self::Buffers(buffers) => buffers.present(scene, damage),
            #[cfg(all(unix, not(target_os = "macos")))]
            Self::X11(surface) => Ok(surface.present(scene, damage).map(|()| Outcome::Shown)?),
        }
    }
}
