//! The wgpu painter: one pipeline, and one instanced draw for each layer of a scene.

use oriel_render::{Image, Layer, Rect, ScaledBackdrop, Scene, SpriteEpoch};

use super::GpuFailure;
use super::atlas::{self, Atlas};
use super::device::Gpu;
use super::instances::{Instance, Instances, WHOLE_TEXTURE};
use super::tiles::TileTextures;

const FIRST_ATLAS_SIDE: u32 = 512;

/// Up to this side a full atlas grows. Past it, it grows only if one frame alone overfills it.
const ROOMY_ATLAS_SIDE: u32 = 2048;

/// Where a layer goes. It is given as the four vertices that all the layer's quads share, so moving
/// a row uploads none of its quads, and nothing is bound between draws of text.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Placement {
    clip: [i32; 4],
    offset: [i32; 2],
    frame_size: [f32; 2],
}

impl Placement {
    const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![3 => Sint32x4, 4 => Sint32x2, 5 => Float32x2],
    };
}

pub(super) struct QuadRenderer {
    pipeline: wgpu::RenderPipeline,
    pub atlas: Atlas,
    atlas_binding: wgpu::BindGroup,
    /// The epoch of the sprites in the atlas.
    epoch: Option<SpriteEpoch>,
    pub instances: Instances,
    pub tiles: TileTextures,
    placements: wgpu::Buffer,
    backdrop: ScaledBackdrop,
    backdrop_binding: Option<wgpu::BindGroup>,
}

impl QuadRenderer {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let module = &gpu.device.create_shader_module(wgpu::include_wgsl!("quads.wgsl"));
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[Some(Instance::LAYOUT), Some(Placement::LAYOUT)],
            },
            primitive: wgpu::PrimitiveState {
                topology: wgpu::PrimitiveTopology::TriangleStrip,
                ..Default::default()
            },
            depth_stencil: None,
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState { blend, ..format.into() })],
            }),
            multiview_mask: None,
            cache: None,
        });
        let atlas = Atlas::new(gpu, FIRST_ATLAS_SIDE);
        Self {
            atlas_binding: bind(gpu, &pipeline, &atlas.texture),
            atlas,
            pipeline,
            epoch: None,
            instances: Instances::new(gpu),
            tiles: TileTextures::default(),
            placements: gpu.buffer(1 << 14, wgpu::BufferUsages::VERTEX),
            backdrop: ScaledBackdrop::default(),
            backdrop_binding: None,
        }
    }

    /// Draws the part `area` of a scene, on a texture of that part's size.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        area: Rect,
        target: &wgpu::Texture,
    ) -> Result<(), GpuFailure> {
        self.upload_layers(gpu, scene)?;
        self.upload_backdrop(gpu, scene.scaled_backdrop());
        self.tiles.follow(scene, |image| upload_image(gpu, &self.pipeline, image));
        self.upload_placements(gpu, scene, area);
        gpu.check()?;

        let channels = scene.scaled_backdrop().color.pixel().to_be_bytes();
        let [a, r, g, b] = channels.map(|channel| f64::from(channel) / 255.0);
        let clear = if self.backdrop_binding.is_some() {
            wgpu::Color::TRANSPARENT
        } else {
            wgpu::Color { r, g, b, a }
        };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &target.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(clear),
                    store: wgpu::StoreOp::Store,
                },
            })],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_vertex_buffer(0, self.instances.buffer.slice(..));
        pass.set_vertex_buffer(1, self.placements.slice(..));
        if let Some(picture) = &self.backdrop_binding {
            pass.set_bind_group(0, picture, &[]);
            pass.draw(0..4, WHOLE_TEXTURE);
        }
        pass.set_bind_group(0, &self.atlas_binding, &[]);
        let shows = |(_, layer): &(u32, &Layer)| !layer.bounds.intersect(area).is_empty();
        for (index, layer) in (1..).zip(scene.layers()).filter(shows) {
            if let Some(tile) = &layer.tile {
                pass.set_bind_group(0, self.tiles.binding(tile), &[]);
            }
            pass.draw(4 * index..4 * index + 4, self.instances.range(&layer.quads));
            if layer.tile.is_some() {
                pass.set_bind_group(0, &self.atlas_binding, &[]);
            }
        }
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
        gpu.check()
    }

    fn upload_layers(&mut self, gpu: &Gpu, scene: &Scene) -> Result<(), GpuFailure> {
        if self.epoch.replace(scene.epoch()).is_some_and(|epoch| epoch != scene.epoch()) {
            self.replace_atlas(gpu, self.atlas.side());
        }
        let mut emptied = false;
        while self.instances.upload(gpu, scene, &mut self.atlas).is_err() {
            let side = self.atlas.side();
            let side = if emptied || side < ROOMY_ATLAS_SIDE { 2 * side } else { side };
            if side > gpu.device.limits().max_texture_dimension_2d {
                return Err("the frame's glyphs do not fit in a texture".into());
            }
            self.replace_atlas(gpu, side);
            emptied = true;
        }
        Ok(())
    }

    fn replace_atlas(&mut self, gpu: &Gpu, side: u32) {
        self.atlas = Atlas::new(gpu, side);
        self.atlas_binding = bind(gpu, &self.pipeline, &self.atlas.texture);
        self.instances.clear();
    }

    fn upload_backdrop(&mut self, gpu: &Gpu, backdrop: &ScaledBackdrop) {
        if self.backdrop != *backdrop {
            self.backdrop = backdrop.clone();
            self.backdrop_binding =
                backdrop.image.as_ref().map(|image| upload_image(gpu, &self.pipeline, image));
        }
    }

    /// The backdrop's placement comes first, then each layer's. They count from the corner of `area`.
    fn upload_placements(&mut self, gpu: &Gpu, scene: &Scene, area: Rect) {
        let frame_size = [area.width as f32, area.height as f32];
        let place = |(clip, [x, y]): (Rect, [i32; 2])| {
            let clip = clip.intersect(area).offset(-area.x, -area.y).edges();
            [Placement { clip, offset: [x - area.x, y - area.y], frame_size }; 4]
        };
        let layers = scene.layers().iter().map(|layer| (layer.bounds, [layer.x, layer.y]));
        let placements: Vec<_> =
            [(scene.bounds(), [0, 0])].into_iter().chain(layers).map(place).collect();
        let bytes: &[u8] = bytemuck::cast_slice(&placements);
        if bytes.len() as u64 > self.placements.size() {
            self.placements =
                gpu.buffer(bytes.len().next_power_of_two(), wgpu::BufferUsages::VERTEX);
        }
        gpu.queue.write_buffer(&self.placements, 0, bytes);
    }
}

fn upload_image(gpu: &Gpu, pipeline: &wgpu::RenderPipeline, image: &Image) -> wgpu::BindGroup {
    let texture = atlas::sampled(gpu, image.bounds().width, image.bounds().height);
    atlas::upload(gpu, &texture, image.bounds(), image.pixels());
    bind(gpu, pipeline, &texture)
}

fn bind(gpu: &Gpu, pipeline: &wgpu::RenderPipeline, texture: &wgpu::Texture) -> wgpu::BindGroup {
    let view = texture.create_view(&Default::default());
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[wgpu::BindGroupEntry {
            binding: 0,
            resource: wgpu::BindingResource::TextureView(&view),
        }],
    })
}
