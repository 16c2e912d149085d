//! Shows the CPU painter's pixels through softbuffer: on Wayland, macOS and Windows.

use std::num::NonZeroU32;
use std::sync::Arc;

use oriel_render::{Rect, Scene, paint};
use winit::window::Window;

use crate::paint::{Outcome, PaintError};

pub struct Buffers {
    surface: softbuffer::Surface<Arc<Window>, Arc<Window>>,
    /// The last frame's damage. Where two buffers take turns, the next one has missed it.
    previous: Vec<Rect>,
}

impl From<softbuffer::SoftBufferError> for PaintError {
    fn from(error: softbuffer::SoftBufferError) -> Self {
        Self::Cpu(error.to_string())
    }
}

impl Buffers {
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
        for area in stale_areas(buffer.age(), bounds, damage, &self.previous) {
            paint(scene, &mut buffer, bounds, area);
        }
        window.pre_present_notify();
        buffer
            .present_with_damage(&damage.iter().copied().filter_map(region).collect::<Vec<_>>())?;
        damage.clone_into(&mut self.previous);
        Ok(Outcome::Shown)
    }
}

/// What to paint in a buffer that holds the frame of `age` frames ago; at 0, it holds none.
fn stale_areas(age: u8, bounds: Rect, damage: &[Rect], previous: &[Rect]) -> Vec<Rect> {
    match age {
        1 => damage.to_vec(),
        2 => {
            let covered = |rect: Rect| damage.iter().any(|new| new.union(rect) == *new);
            previous.iter().filter(|rect| !covered(**rect)).chain(damage).copied().collect()
        }
        _ => vec![bounds],
    }
}

fn region(rect: Rect) -> Option<softbuffer::Rect> {
    let width = NonZeroU32::new(rect.width)?;
    let height = NonZeroU32::new(rect.height)?;
    Some(softbuffer::Rect { x: rect.x as u32, y: rect.y as u32, width, height })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_older_buffer_also_gets_what_it_missed() {
        let [bounds, first, second] =
            [(0, 90), (0, 20), (40, 20)].map(|(y, height)| Rect::new(0, y, 100, height));
        let stale = |age| stale_areas(age, bounds, &[second], &[first, second.inset(2)]);
        assert_eq!(stale(1), [second]);
        assert_eq!(stale(2), [first, second]);
        assert_eq!([stale(0), stale(3)], [[bounds]; 2]);
    }
}
