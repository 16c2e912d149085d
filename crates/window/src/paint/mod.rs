//! Puts a [`Scene`] on a window, with the GPU or the CPU.
//!
//! [`Painter`] chooses between `hardware` (wgpu) and `software` (the CPU painter),
//! and starts afresh when the GPU fails. The scene holds everything that is drawn, so
//! nothing is lost with a device. `quads` is the wgpu drawing itself, which [`Offscreen`] shares.
//! On Linux the CPU draws the first frames, while the GPU is being opened.

mod adapter;
mod atlas;
mod device;
mod hardware;
mod instances;
mod kept_frame;
mod offscreen;
mod opening;
mod quads;
mod software;
#[cfg(test)]
mod tests;
mod tiles;

use std::sync::Arc;

use oriel_config::appearance::Painter as PainterChoice;
use oriel_render::{Damage, Rect, Scene};
use winit::window::Window;

use device::Gpu;
use hardware::Hardware;
pub use offscreen::Offscreen;
use opening::Opening;
use software::Software;

/// Why a window cannot be drawn.
#[derive(Debug, thiserror::Error)]
pub enum PaintError {
    /// wgpu has failed, or has no adapter.
    #[error("the GPU painter cannot draw: {0}; set painter = \"auto\" under [window]")]
    Gpu(String),
    /// The window system takes no pixels.
    #[error("the window cannot be drawn: {0}")]
    Cpu(String),
}

/// Why the GPU cannot be used, in words.
type GpuFailure = String;

/// What became of a frame.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Shown,
    /// The window takes no frame just now.
    Skipped,
}

enum Backend {
    Hardware(Box<Hardware>),
    Software(Software),
}

/// Owns a window's surface.
pub struct Painter {
    window: Arc<Window>,
    choice: PainterChoice,
    /// `None` only while it is being replaced: a window can have one surface at a time.
    backend: Option<Backend>,
    opening: Option<Opening>,
    /// Why the CPU draws, if it does.
    reason: GpuFailure,
    damage: Damage,
}

impl Painter {
    /// Takes over the window's surface.
    pub fn new(window: Arc<Window>, choice: PainterChoice) -> Result<Self, PaintError> {
        let mut painter = Self {
            window,
            choice,
            backend: None,
            opening: None,
            reason: String::new(),
            damage: Damage::default(),
        };
        // Only X11 and Wayland are known to let the GPU take a window over from the CPU.
        let can_hand_over = cfg!(all(unix, not(target_os = "macos")));
        if can_hand_over
            && Gpu::is_worth_trying(choice).is_ok()
            && painter.start_software("the GPU is being opened".into()).is_ok()
        {
            painter.opening = Some(Opening::start(painter.window.clone(), choice));
        } else {
            painter.take_up(Hardware::new(painter.window.clone(), choice))?;
        }
        Ok(painter)
    }

    /// Draws with the GPU from now on, or with the CPU if there is none and the settings allow it.
    fn take_up(&mut self, opened: Result<Hardware, GpuFailure>) -> Result<(), PaintError> {
        self.opening = None;
        self.invalidate();
        match opened {
            Ok(hardware) => self.backend = Some(Backend::Hardware(Box::new(hardware))),
            Err(reason) if self.choice == PainterChoice::Gpu => {
                return Err(PaintError::Gpu(reason));
            }
            Err(reason) => self.start_software(reason)?,
        }
        Ok(())
    }

    fn start_hardware(&mut self) -> Result<(), GpuFailure> {
        self.backend = None;
        let hardware = Hardware::new(self.window.clone(), self.choice)?;
        self.backend = Some(Backend::Hardware(Box::new(hardware)));
        Ok(())
    }

    fn start_software(&mut self, reason: GpuFailure) -> Result<(), PaintError> {
        self.backend = None;
        self.reason = reason;
        self.backend = Some(Backend::Software(Software::new(self.window.clone())?));
        Ok(())
    }

    /// Shows a scene, at the scene's size. Returns whether it drew: if the scene looks like the last
    /// one, it does not. A GPU that fails is started again; if that does not help, the CPU takes over.
    pub fn present(&mut self, scene: &Scene) -> Result<bool, PaintError> {
        if let Some(opened) = self.opening.as_ref().and_then(Opening::poll) {
            self.take_up(opened)?;
        }
        let damage = self.damage.update(scene);
        if damage.is_empty() {
            return Ok(false);
        }
        let outcome = match self.draw(scene, &damage) {
            Err(PaintError::Gpu(_)) => self.recover(scene),
            other => other,
        };
        if !matches!(outcome, Ok(Outcome::Shown)) {
            self.invalidate();
        }
        Ok(outcome? == Outcome::Shown)
    }

    fn draw(&mut self, scene: &Scene, damage: &[Rect]) -> Result<Outcome, PaintError> {
        match &mut self.backend {
            Some(Backend::Hardware(hardware)) => {
                hardware.present(scene, damage).map_err(PaintError::Gpu)
            }
            Some(Backend::Software(software)) => software.present(scene, damage),
            None => Err(PaintError::Gpu("it has no surface".into())),
        }
    }

    fn recover(&mut self, scene: &Scene) -> Result<Outcome, PaintError> {
        let whole = [scene.bounds()];
        let restarted = self.start_hardware().map_err(PaintError::Gpu);
        match restarted.and_then(|()| self.draw(scene, &whole)) {
            Err(PaintError::Gpu(reason)) => {
                self.start_software(reason)?;
                self.draw(scene, &whole)
            }
            other => other,
        }
    }

    /// Makes the next [`Painter::present`] draw everything, as when the window was uncovered.
    pub fn invalidate(&mut self) {
        self.damage = Damage::default();
    }

    /// The painter in use, with its adapter or the reason that there is none.
    pub fn description(&self) -> String {
        match &self.backend {
            Some(Backend::Hardware(hardware)) => hardware.gpu.description.clone(),
            _ => describe_cpu(&self.reason),
        }
    }
}

/// The painter that a window would get, found without opening one.
pub fn describe(choice: PainterChoice) -> String {
    match Gpu::open(choice, None) {
        Ok((gpu, _)) => gpu.description,
        Err(reason) if choice == PainterChoice::Gpu => PaintError::Gpu(reason).to_string(),
        Err(reason) => describe_cpu(&reason),
    }
}

fn describe_cpu(reason: &str) -> String {
    format!("CPU ({reason})")
}
