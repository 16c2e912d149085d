//! The last frame, kept so that a driver which draws with the CPU need only draw what has changed.
//!
//! wgpu does not say what a window's next texture holds, so all of that has to be written. A GPU draws
//! it as fast as it could copy it. For a driver such as llvmpipe, the copy is several times cheaper.

use oriel_render::{Rect, Scene};
use wgpu::{Texture, TextureUsages};

use super::GpuFailure;
use super::device::Gpu;
use super::quads::QuadRenderer;

#[derive(Default)]
pub(super) struct KeptFrame {
    texture: Option<Texture>,
}

impl KeptFrame {
    /// Draws the parts `damage` of a scene over the last frame, and copies the whole to `target`.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        quads: &mut QuadRenderer,
        scene: &Scene,
        damage: &[Rect],
        target: &Texture,
    ) -> Result<(), GpuFailure> {
        let canvas = |area: Rect| {
            let usage = TextureUsages::RENDER_ATTACHMENT
                | TextureUsages::COPY_SRC
                | TextureUsages::COPY_DST;
            gpu.texture(area.width, area.height, target.format(), usage)
        };
        let whole = scene.bounds();
        let mut changed = damage.iter().copied().fold(Rect::default(), Rect::union);
        self.texture.take_if(|kept| kept.size() != target.size());
        let kept = self.texture.get_or_insert_with(|| {
            changed = whole;
            canvas(whole)
        });

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        if 2 * changed.area() > whole.area() {
            quads.draw(gpu, scene, whole, kept)?;
        } else {
            // Only a whole texture can be cleared, so the part is drawn on one of its own.
            let patch = canvas(changed);
            quads.draw(gpu, scene, changed, &patch)?;
            let origin = wgpu::Origin3d { x: changed.x as u32, y: changed.y as u32, z: 0 };
            let place = wgpu::TexelCopyTextureInfo { origin, ..kept.as_image_copy() };
            encoder.copy_texture_to_texture(patch.as_image_copy(), place, patch.size());
        }
        encoder.copy_texture_to_texture(kept.as_image_copy(), target.as_image_copy(), kept.size());
        gpu.queue.submit([encoder.finish()]);
        gpu.check()
    }
}
