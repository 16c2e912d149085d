//! Finds a GPU, opens it, and notices when it fails.

use std::sync::{Arc, OnceLock};

use winit::window::Window;

use super::{GpuFailure, PainterChoice, adapter};

/// An open device.
pub(super) struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub description: String,
    /// Its driver only imitates a GPU, and draws with the CPU.
    pub is_software: bool,
    /// The first error. wgpu reports them apart from the calls that cause them.
    failure: Arc<OnceLock<GpuFailure>>,
}

impl Gpu {
    /// Fails if it is known without loading any driver that no GPU will draw.
    pub fn is_worth_trying(choice: PainterChoice) -> Result<(), GpuFailure> {
        match choice {
            PainterChoice::Cpu => Err("as the settings ask".into()),
            PainterChoice::Auto if !may_have_gpu() => Err("this machine has no GPU device".into()),
            PainterChoice::Auto | PainterChoice::Gpu => Ok(()),
        }
    }

    /// Opens the best adapter that `choice` allows, with a surface if there is a window.
    pub fn open(
        choice: PainterChoice,
        window: Option<&Arc<Window>>,
    ) -> Result<(Self, Option<wgpu::Surface<'static>>), GpuFailure> {
        Self::is_worth_trying(choice)?;
        // Loading OpenGL's drivers takes time, so they are tried only when needed.
        let attempt = |backends| Self::open_with(backends, choice, window);
        attempt(wgpu::Backends::PRIMARY).or_else(|first| attempt(wgpu::Backends::GL).or(Err(first)))
    }

    fn open_with(
        backends: wgpu::Backends,
        choice: PainterChoice,
        window: Option<&Arc<Window>>,
    ) -> Result<(Self, Option<wgpu::Surface<'static>>), GpuFailure> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends: backends & wgpu::Backends::from_env().unwrap_or(backends),
            flags: wgpu::InstanceFlags::empty().with_env(),
            display: window.map(|window| Box::new(window.clone()) as _),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let surface = window.map(|window| instance.create_surface(window.clone()));
        let surface = surface.transpose().map_err(|_| "no driver can draw to this window")?;
        let adapter =
            adapter::choose(&instance, surface.as_ref()).ok_or("no GPU driver was found")?;
        let wgpu::AdapterInfo { name, backend, device_type, .. } = adapter.get_info();
        let is_software = device_type == wgpu::DeviceType::Cpu;
        if is_software && choice == PainterChoice::Auto {
            return Err(format!("{name} only imitates a GPU"));
        }
        // Older Mesa versions send a software frame as if the X11 window had no alpha channel, and so
        // show nothing on one that has. Such a window is the only kind that cannot be opaque.
        let can_be_opaque = |surface: &wgpu::Surface<'_>| {
            surface
                .get_capabilities(&adapter)
                .alpha_modes
                .contains(&wgpu::CompositeAlphaMode::Opaque)
        };
        if is_software && !surface.as_ref().is_none_or(can_be_opaque) {
            return Err(format!("{name} cannot draw a translucent window"));
        }
        let (device, queue) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        }))
        .map_err(|error| format!("{name}: {error}"))?;

        let failure = Arc::new(OnceLock::new());
        let on_error = failure.clone();
        let on_loss = failure.clone();
        device.on_uncaptured_error(Arc::new(move |error| _ = on_error.set(error.to_string())));
        device.set_device_lost_callback(move |_, why| {
            _ = on_loss.set(format!("the device was lost {why}"))
        });
        let kind = if is_software { "in software" } else { "in hardware" };
        let description = format!("wgpu on {name}, through {backend:?}, {kind}");
        Ok((Self { adapter, device, queue, description, is_software, failure }, surface))
    }

    /// Fails once anything has gone wrong with the device.
    pub fn check(&self) -> Result<(), GpuFailure> {
        match self.failure.get() {
            Some(failure) => Err(failure.clone()),
            None => Ok(()),
        }
    }

    /// A texture with one level.
    pub fn texture(
        &self,
        width: u32,
        height: u32,
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
            texture_binding_view_dimension: None,
        })
    }

    pub fn buffer(&self, bytes: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: bytes as u64,
            usage: usage | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        })
    }
}

/// On Linux a GPU has a device file. Looking for it spares loading drivers only to find none.
fn may_have_gpu() -> bool {
    let render_nodes = std::fs::read_dir("/dev/dri").into_iter().flatten().flatten();
    let mut names = render_nodes.map(|node| node.file_name());
    !cfg!(target_os = "linux")
        || names.any(|name| name.as_encoded_bytes().starts_with(b"renderD"))
        || ["/dev/nvidiactl", "/dev/dxg", "/dev/mali0"]
            .iter()
            .any(|path| std::fs::exists(path).unwrap_or(false))
}
