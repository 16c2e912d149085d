//! Presents with wgpu: keeps the window's swap chain configured and draws into it.

use std::sync::Arc;

use oriel_render::{Rect, Scene};
use wgpu::{CompositeAlphaMode, CurrentSurfaceTexture, PresentMode, TextureFormat, TextureUsages};
use winit::window::Window;

use super::device::Gpu;
use super::kept_frame::KeptFrame;
use super::quads::QuadRenderer;
use super::{GpuFailure, Outcome, PainterChoice};

pub(super) struct Hardware {
    pub surface: wgpu::Surface<'static>,
    /// What the surface is set to, unless `stale`.
    config: wgpu::SurfaceConfiguration,
    stale: bool,
    /// How to show a frame that is not opaque.
    translucent: CompositeAlphaMode,
    quads: QuadRenderer,
    /// `None` where each frame is drawn whole.
    kept: Option<KeptFrame>,
    pub gpu: Gpu,
    window: Arc<Window>,
}

/// The first of `wanted` that is `offered`.
fn prefer<T: PartialEq, const N: usize>(wanted: [T; N], offered: &[T]) -> Option<T> {
    wanted.into_iter().find(|item| offered.contains(item))
}

impl Hardware {
    pub fn new(window: Arc<Window>, choice: PainterChoice) -> Result<Self, GpuFailure> {
        use CompositeAlphaMode::{Auto, Inherit, PostMultiplied, PreMultiplied};
        let (gpu, surface) = Gpu::open(choice, Some(&window))?;
        let surface = surface.ok_or("the window has no surface")?;
        let offered = surface.get_capabilities(&gpu.adapter);
        // Not an sRGB format: colours are blended as they are written, as the CPU painter does.
        let format =
            prefer([TextureFormat::Bgra8Unorm, TextureFormat::Rgba8Unorm], &offered.formats);
        let format = format.ok_or("the window has no 8-bit format")?;
        let keeps_frame = gpu.is_software && offered.usages.contains(TextureUsages::COPY_DST);
        let mut usage = TextureUsages::RENDER_ATTACHMENT;
        usage.set(TextureUsages::COPY_DST, keeps_frame);
        let config = wgpu::SurfaceConfiguration {
            usage,
            format,
            color_space: Default::default(),
            width: 0,
            height: 0,
            // Neither mode tears, and with Mailbox a key's echo never waits behind an older frame.
            present_mode: prefer([PresentMode::Mailbox], &offered.present_modes)
                .unwrap_or(PresentMode::Fifo),
            desired_maximum_frame_latency: 1,
            alpha_mode: Auto,
            view_formats: Vec::new(),
        };
        let translucent =
            prefer([PreMultiplied, PostMultiplied, Inherit], &offered.alpha_modes).unwrap_or(Auto);
        let quads = QuadRenderer::new(&gpu, format);
        let kept = keeps_frame.then(KeptFrame::default);
        gpu.check()?;
        Ok(Self { surface, config, stale: true, translucent, quads, kept, gpu, window })
    }

    pub fn present(&mut self, scene: &Scene, damage: &[Rect]) -> Result<Outcome, GpuFailure> {
        let Some(frame) = self.acquire(scene)? else { return Ok(Outcome::Skipped) };
        match &mut self.kept {
            Some(kept) => kept.draw(&self.gpu, &mut self.quads, scene, damage, &frame.texture)?,
            None => self.quads.draw(&self.gpu, scene, scene.bounds(), &frame.texture)?,
        }
        let region =
            |r: &Rect| wgpu::Rect { x: r.x as u32, y: r.y as u32, w: r.width, h: r.height };
        self.window.pre_present_notify();
        self.gpu.queue.present_with_damage(frame, &damage.iter().map(region).collect::<Vec<_>>());
        self.gpu.check()?;
        Ok(Outcome::Shown)
    }

    /// The texture to draw this scene on; `None` if the window takes no frame just now.
    fn acquire(&mut self, scene: &Scene) -> Result<Option<wgpu::SurfaceTexture>, GpuFailure> {
        let Rect { width, height, .. } = scene.bounds();
        let opaque = scene.scaled_backdrop().color.pixel() >> 24 == 255;
        let alpha_mode = if opaque { CompositeAlphaMode::Auto } else { self.translucent };
        let config =
            wgpu::SurfaceConfiguration { width, height, alpha_mode, ..self.config.clone() };
        self.stale |= config != self.config;
        self.config = config;
        for _ in 0..2 {
            if std::mem::take(&mut self.stale) {
                self.surface.configure(&self.gpu.device, &self.config);
            }
            self.gpu.check()?;
            match self.surface.get_current_texture() {
                CurrentSurfaceTexture::Success(frame) => return Ok(Some(frame)),
                CurrentSurfaceTexture::Suboptimal(frame) => {
                    self.stale = true;
                    return Ok(Some(frame));
                }
                CurrentSurfaceTexture::Outdated => self.stale = true,
                CurrentSurfaceTexture::Timeout => break,
                CurrentSurfaceTexture::Occluded => return Ok(None),
                CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => {
                    self.gpu.check()?;
                    return Err("the surface was lost".into());
                }
            }
        }
        self.window.request_redraw();
        Ok(None)
    }
}
