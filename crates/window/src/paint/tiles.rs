//! A texture for each tile of an image, for as long as the scene keeps that tile.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use oriel_render::{Image, Scene, Tile};

#[derive(Default)]
pub(super) struct TileTextures {
    /// By the tile's address, which no other can get while the entry points to it.
    pub bindings: HashMap<usize, (Weak<Tile>, wgpu::BindGroup)>,
}

impl TileTextures {
    /// Drops the textures of tiles that are gone, and has `upload` make those that `scene` needs.
    pub fn follow(&mut self, scene: &Scene, upload: impl Fn(&Image) -> wgpu::BindGroup) {
        self.bindings.retain(|_, (tile, _)| tile.strong_count() > 0);
        for tile in scene.layers().iter().filter_map(|layer| layer.tile.as_ref()) {
            let entry = self.bindings.entry(Arc::as_ptr(tile).addr());
            entry.or_insert_with(|| (Arc::downgrade(tile), upload(&tile.image)));
        }
    }

    /// The texture of a tile of the scene that was last followed.
    pub fn binding(&self, tile: &Arc<Tile>) -> &wgpu::BindGroup {
        let (_, binding) = &self.bindings[&Arc::as_ptr(tile).addr()];
        binding
    }
}
