//! Presents with the CPU painter: only what changed is painted and sent to the display.

use std::num::NonZeroU32;
use std::sync::Arc;

use oriel_render::{Rect, Scene, paint};
use winit::window::Window;

use super::{Outcome, PaintError};

pub(super) struct Software {
    surface: softbuffer::Surface<Arc<Window>, Arc<Window>>,
    /// The last frame's damage. Where two buffers take turns, the next one has missed it.
    previous: Vec<Rect>,
}

impl From<softbuffer::SoftBufferError> for PaintError {
    fn from(error: softbuffer::SoftBufferError) -> Self {
        Self::Cpu(error.to_string())
    }
}

impl Software {
    pub fn new(window: Arc<Window>) -> Result<Self, PaintError> {
        let context = softbuffer::Context::new(window.clone())?;
        Ok(Self { surface: softbuffer::Surface::new(&context, window)?, previous: Vec::new() })
    }

    pub fn present(&mut self, scene: &Scene, damage: &[Rect]) -> Result<Outcome, PaintError> {
        let bounds = scene.bounds();
        let Some(whole) = region(bounds) else { return Ok(Outcome::Skipped) };
        self.surface.resize(whole.width, whole.height)?;
        let window = self.surface.window().clone();
        let mut buffer = self.surface.buffer_mut()?;
        let missed = match buffer.age() {
            1 => &[],
            2 => self.previous.as_slice(),
            _ => &[bounds],
        };
        let outside = |rect: &&Rect, others: &[Rect]| {
            others.iter().all(|other| other.union(**rect) != *other)
        };
        let missed: Vec<_> = missed.iter().filter(|rect| outside(rect, damage)).copied().collect();
        for area in damage.iter().filter(|rect| outside(rect, &missed)).chain(&missed) {
            paint(scene, &mut buffer, bounds, *area);
        }
        window.pre_present_notify();
        buffer
            .present_with_damage(&damage.iter().copied().filter_map(region).collect::<Vec<_>>())?;
        damage.clone_into(&mut self.previous);
        Ok(Outcome::Shown)
    }
}

fn region(rect: Rect) -> Option<softbuffer::Rect> {
    let (width, height) = (NonZeroU32::new(rect.width)?, NonZeroU32::new(rect.height)?);
    Some(softbuffer::Rect { x: rect.x as u32, y: rect.y as u32, width, height })
}
