//! The quads of each layer, kept on the GPU for as long as scenes show that layer.
//!
//! New layers are appended to one buffer. When it is full, it starts again with those in use.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use oriel_render::{Layer, Quad, Scene};

use super::atlas::{Atlas, Full};
use super::device::Gpu;

/// A quad as the shader takes it.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Instance {
    /// Left, top, right and bottom.
    edges: [i32; 4],
    /// The sprite's corner in the texture, or [`SOLID`].
    texel: [u16; 2],
    color: u32,
}

const SOLID: [u16; 2] = [u16::MAX; 2];

/// The first instance in the buffer shows a whole texture as it is.
pub(super) const WHOLE_TEXTURE: Range<u32> = 0..1;

impl Instance {
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![0 => Sint32x4, 1 => Uint16x2, 2 => Unorm8x4],
    };
}

pub(super) struct Instances {
    pub buffer: wgpu::Buffer,
    /// How many instances the buffer holds.
    pub used: usize,
    /// Where each layer is in the buffer, by the address of its quads. The entry keeps the quads
    /// alive, so that no other layer can get that address.
    ranges: HashMap<usize, (Arc<[Quad]>, Range<u32>)>,
    staged: Vec<Instance>,
}

fn address(quads: &Arc<[Quad]>) -> usize {
    Arc::as_ptr(quads).addr()
}

impl Instances {
    pub fn new(gpu: &Gpu) -> Self {
        Self { buffer: allocate(gpu, 1 << 12), used: 0, ranges: HashMap::new(), staged: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.used = 0;
        self.ranges.clear();
    }

    /// The instances of a layer of the scene that was last uploaded.
    pub fn range(&self, quads: &Arc<[Quad]>) -> Range<u32> {
        self.ranges.get(&address(quads)).map_or(0..0, |(_, range)| range.clone())
    }

    /// Uploads the layers that the GPU does not have. After a failure, the caller must
    /// [`Instances::clear`].
    pub fn upload(&mut self, gpu: &Gpu, scene: &Scene, atlas: &mut Atlas) -> Result<(), Full> {
        let shown = || scene.layers().iter().filter(|layer| !layer.bounds.is_empty());
        let layers = || shown().map(|layer| &layer.quads);
        let capacity = self.buffer.size() as usize / size_of::<Instance>();
        let new = layers().filter(|quads| !self.ranges.contains_key(&address(quads)));
        if 1 + self.used + new.map(|quads| quads.len()).sum::<usize>() > capacity {
            self.clear();
            let needed = 1 + layers().map(|quads| quads.len()).sum::<usize>();
            if 2 * needed > capacity {
                self.buffer = allocate(gpu, (2 * needed).next_power_of_two());
            }
        }
        self.staged.clear();
        if self.used == 0 {
            self.staged.push(Instance {
                edges: [0, 0, 1 << 16, 1 << 16],
                texel: [0, 0],
                color: u32::MAX,
            });
        }
        for Layer { quads, tile, .. } in shown() {
            if self.ranges.contains_key(&address(quads)) {
                continue;
            }
            let start = (self.used + self.staged.len()) as u32;
            self.staged.reserve(quads.len());
            let without_sprite = if tile.is_some() { [0, 0] } else { SOLID };
            for &Quad { rect, color, sprite } in quads.iter() {
                let texel = sprite.map_or(Ok(without_sprite), |id| atlas.place(gpu, scene, id))?;
                let edges = rect.edges();
                self.staged.push(Instance { edges, texel, color: color.pixel() });
            }
            self.ranges.insert(address(quads), (quads.clone(), start..start + quads.len() as u32));
        }
        let offset = (self.used * size_of::<Instance>()) as u64;
        gpu.queue.write_buffer(&self.buffer, offset, bytemuck::cast_slice(&self.staged));
        self.used += self.staged.len();
        Ok(())
    }
}

fn allocate(gpu: &Gpu, instances: usize) -> wgpu::Buffer {
    gpu.buffer(instances * size_of::<Instance>(), wgpu::BufferUsages::VERTEX)
}
