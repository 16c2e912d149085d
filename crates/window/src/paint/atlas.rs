//! One texture that holds the sprites in use, packed on shelves.

use oriel_render::{Pixels, Rect, Scene, SpriteId};

use super::device::Gpu;

/// The atlas has no room for a sprite.
pub(super) struct Full;

/// A band of the atlas that fills from the left with sprites of about its height.
struct Shelf {
    top: u32,
    height: u32,
    used: u32,
}

pub(super) struct Atlas {
    pub texture: wgpu::Texture,
    shelves: Vec<Shelf>,
    /// Where each sprite is, by its index.
    places: Vec<Option<[u16; 2]>>,
}

impl Atlas {
    /// An empty, square atlas.
    pub fn new(gpu: &Gpu, side: u32) -> Self {
        Self { texture: sampled(gpu, side, side), shelves: Vec::new(), places: Vec::new() }
    }

    pub fn side(&self) -> u32 {
        self.texture.width()
    }

    /// The top left corner of a sprite, which is uploaded if it is new.
    #[inline]
    pub fn place(&mut self, gpu: &Gpu, scene: &Scene, id: SpriteId) -> Result<[u16; 2], Full> {
        match self.places.get(id.index()) {
            Some(Some(place)) => Ok(*place),
            _ => self.add(gpu, scene, id),
        }
    }

    #[cold]
    fn add(&mut self, gpu: &Gpu, scene: &Scene, id: SpriteId) -> Result<[u16; 2], Full> {
        let sprite = scene.sprite(id);
        let rect = self.allocate(sprite.rect.width, sprite.rect.height)?;
        match &sprite.pixels {
            Pixels::Color(pixels) => upload(gpu, &self.texture, rect, pixels),
            Pixels::Mask(mask) => {
                let white: Vec<_> =
                    mask.iter().map(|&coverage| u32::from_ne_bytes([coverage; 4])).collect();
                upload(gpu, &self.texture, rect, &white);
            }
        }
        self.places.resize(self.places.len().max(id.index() + 1), None);
        Ok(*self.places[id.index()].insert([rect.x as u16, rect.y as u16]))
    }

    fn allocate(&mut self, width: u32, height: u32) -> Result<Rect, Full> {
        let side = self.side();
        let shelf_height = height.next_multiple_of(4);
        let fits = |shelf: &Shelf| shelf.height == shelf_height && shelf.used + width <= side;
        let index = self.shelves.iter().rposition(fits).unwrap_or(self.shelves.len());
        if index == self.shelves.len() {
            let top = self.shelves.last().map_or(0, |shelf| shelf.top + shelf.height);
            if top + shelf_height > side || width > side {
                return Err(Full);
            }
            self.shelves.push(Shelf { top, height: shelf_height, used: 0 });
        }
        let shelf = &mut self.shelves[index];
        shelf.used += width;
        Ok(Rect::new((shelf.used - width) as i32, shelf.top as i32, width, height))
    }
}

/// A texture for the shader to read.
pub(super) fn sampled(gpu: &Gpu, width: u32, height: u32) -> wgpu::Texture {
    let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
    gpu.texture(width, height, wgpu::TextureFormat::Rgba8Unorm, usage)
}

/// Writes `0xAARRGGBB` pixels as they are; the shader puts their channels in order.
pub(super) fn upload(gpu: &Gpu, texture: &wgpu::Texture, rect: Rect, pixels: &[u32]) {
    let origin = wgpu::Origin3d { x: rect.x as u32, y: rect.y as u32, z: 0 };
    gpu.queue.write_texture(
        wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() },
        bytemuck::cast_slice(pixels),
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * rect.width), ..Default::default() },
        wgpu::Extent3d { width: rect.width, height: rect.height, depth_or_array_layers: 1 },
    );
}
