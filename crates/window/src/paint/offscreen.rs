//! The wgpu painter without a window, to compare it with the CPU painter and to time it.

use oriel_render::{Rect, Scene};
use wgpu::TextureUsages;

use super::device::Gpu;
use super::quads::QuadRenderer;
use super::{PaintError, PainterChoice};

/// Draws scenes on a texture.
pub struct Offscreen {
    gpu: Gpu,
    pub(super) quads: QuadRenderer,
    target: wgpu::Texture,
}

fn target(gpu: &Gpu, width: u32, height: u32) -> wgpu::Texture {
    let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
    gpu.texture(width, height, wgpu::TextureFormat::Rgba8Unorm, usage)
}

fn failed(error: impl ToString) -> PaintError {
    PaintError::Gpu(error.to_string())
}

impl Offscreen {
    /// Opens the best adapter, even one that only imitates a GPU.
    pub fn new() -> Result<Self, PaintError> {
        let (gpu, _) = Gpu::open(PainterChoice::Gpu, None).map_err(failed)?;
        let target = target(&gpu, 1, 1);
        Ok(Self { quads: QuadRenderer::new(&gpu, target.format()), target, gpu })
    }

    /// The adapter.
    pub fn description(&self) -> &str {
        &self.gpu.description
    }

    /// Starts to draw a scene.
    pub fn submit(&mut self, scene: &Scene) -> Result<(), PaintError> {
        let Rect { width, height, .. } = scene.bounds();
        if (width, height) != (self.target.width(), self.target.height()) {
            self.target = target(&self.gpu, width, height);
        }
        self.quads.draw(&self.gpu, scene, scene.bounds(), &self.target).map_err(failed)
    }

    /// Waits until all that was submitted is drawn.
    pub fn wait(&self) -> Result<(), PaintError> {
        self.gpu.device.poll(wgpu::PollType::wait_indefinitely()).map_err(failed)?;
        self.gpu.check().map_err(failed)
    }

    /// The last scene's pixels, as premultiplied `0xAARRGGBB`.
    pub fn read(&self) -> Result<Vec<u32>, PaintError> {
        let size = self.target.size();
        let stride = (4 * size.width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = self.gpu.buffer((stride * size.height) as usize, wgpu::BufferUsages::MAP_READ);
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            self.target.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            size,
        );
        self.gpu.queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., |_| {});
        self.wait()?;
        let bytes = buffer.get_mapped_range(..).map_err(failed)?;
        let pixels =
            bytes.chunks(stride as usize).flat_map(|row| &row.as_chunks().0[..size.width as usize]);
        Ok(pixels
            .map(|&[red, green, blue, alpha]| u32::from_be_bytes([alpha, red, green, blue]))
            .collect())
    }
}
