//! Shows the CPU painter's pixels on X11: through shared memory where the server has that, and else
//! inside the requests, as over `ssh -X`. A display that stores pixels in another way than the painter, as
//! one of 16 or 30 bits does, gets them converted, and so inside the requests too.
//!
//! It has a connection of its own, so that the server's answers never wake the event loop.

use std::error::Error;
use std::fs::File;

use memmap2::{MmapMut, MmapOptions};
use oriel_render::{Rect, Scene, paint};
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::net::{AddressFamily, getsockname};
use x11rb::connection::{Connection, RequestConnection};
use x11rb::image::{BitsPerPixel, ColorComponent, Image, ImageOrder, PixelLayout, ScanlinePad};
use x11rb::protocol::Event;
use x11rb::protocol::shm::{self, ConnectionExt as _};
use x11rb::protocol::xproto::{
    ConnectionExt as _, CreateGCAux, Gcontext, ImageFormat, Setup, Visualid, Window,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use crate::paint::PaintError;

/// Room for what a request to put an image holds besides its pixels.
const REQUEST_HEADER_BYTES: usize = 32;

const OUR_BYTE_ORDER: ImageOrder =
    if cfg!(target_endian = "big") { ImageOrder::MsbFirst } else { ImageOrder::LsbFirst };

/// Whatever has gone wrong with the server.
type Failure = Box<dyn Error>;

impl From<Failure> for PaintError {
    fn from(failure: Failure) -> Self {
        Self::Cpu(failure.to_string())
    }
}

/// One window, as something to put pixels on.
pub struct Surface {
    server: RustConnection,
    window: Window,
    context: Gcontext,
    format: Format,
    /// Whether the server may be able to read our memory. The first attempt that fails ends that.
    may_share: bool,
    shared: Option<SharedPixels>,
    /// The server has not yet said that it has read the last frame from the shared pixels.
    is_being_read: bool,
}

/// How the server stores a window's pixels.
struct Format {
    depth: u8,
    layout: PixelLayout,
    /// It takes them as the painter writes them.
    is_like_ours: bool,
}

/// Memory that the server has mapped too. It need not hold a whole frame: the server reads only the
/// parts that have just been painted.
struct SharedPixels {
    id: shm::Seg,
    memory: MmapMut,
}

impl Surface {
    pub fn new(window: Window) -> Result<Self, Failure> {
        let (server, _) = x11rb::connect(None)?;
        server.prefetch_extension_information(shm::X11_EXTENSION_NAME)?;
        let context = server.generate_id()?;
        server.create_gc(context, window, &CreateGCAux::new().graphics_exposures(0))?;
        let visual = server.get_window_attributes(window)?.reply()?.visual;
        let format = Format::of(server.setup(), visual)
            .ok_or("the display has no true colour; give it a depth of 16 bits or more")?;
        // Only a local socket can carry the memory's file descriptor.
        let is_local = getsockname(server.stream())?.address_family() == AddressFamily::UNIX;
        let may_share = is_local && format.is_like_ours;
        Ok(Self { server, window, context, format, may_share, shared: None, is_being_read: false })
    }

    /// Paints and shows the parts `damage` of a scene. It does not wait until they show.
    pub fn present(&mut self, scene: &Scene, damage: &[Rect]) -> Result<(), Failure> {
        self.finish_last_frame()?;
        self.make_room_for(scene.bounds())?;
        for &area in damage {
            self.put(scene, area, damage.last() == Some(&area))?;
        }
        Ok(self.server.flush()?)
    }

    /// As a rule the server's word has long since come, and this only reads it. An error comes in its
    /// place when the window has been destroyed, of which the event loop hears by itself.
    fn finish_last_frame(&mut self) -> Result<(), Failure> {
        while self.is_being_read {
            let event = self.server.wait_for_event()?;
            self.is_being_read = !matches!(event, Event::ShmCompletion(_) | Event::Error(_));
        }
        // Every client is told of some things, such as a change of the keyboard's layout.
        if self.shared.is_none() {
            while self.server.poll_for_event()?.is_some() {}
        }
        Ok(())
    }

    fn make_room_for(&mut self, frame: Rect) -> Result<(), Failure> {
        let bytes = frame.area() * size_of::<u32>();
        if let Some(too_small) = self.shared.take_if(|shared| shared.memory.len() < bytes) {
            self.server.shm_detach(too_small.id)?;
        }
        if self.may_share && self.shared.is_none() {
            self.shared = SharedPixels::new(&self.server, bytes).ok();
            self.may_share = self.shared.is_some();
        }
        Ok(())
    }

    fn put(&mut self, scene: &Scene, area: Rect, is_last: bool) -> Result<(), Failure> {
        let Some(shared) = &mut self.shared else { return self.put_in_requests(scene, area) };
        let frame = scene.bounds();
        paint(scene, bytemuck::cast_slice_mut(&mut shared.memory), frame, area);
        let request = shm::PutImageRequest {
            drawable: self.window,
            gc: self.context,
            total_width: frame.width.try_into()?,
            total_height: frame.height.try_into()?,
            src_x: area.x.try_into()?,
            src_y: area.y.try_into()?,
            src_width: area.width.try_into()?,
            src_height: area.height.try_into()?,
            dst_x: area.x.try_into()?,
            dst_y: area.y.try_into()?,
            depth: self.format.depth,
            format: ImageFormat::Z_PIXMAP.into(),
            send_event: is_last,
            shmseg: shared.id,
            offset: 0,
        };
        self.server.send_trait_request_without_reply(request)?;
        self.is_being_read = is_last;
        Ok(())
    }

    /// Sends `area` in bands, each of which fits in one request.
    fn put_in_requests(&self, scene: &Scene, area: Rect) -> Result<(), Failure> {
        let room = self.server.maximum_request_bytes() - REQUEST_HEADER_BYTES;
        let rows = (room / size_of::<u32>() / area.width as usize).max(1);
        for y in (area.y..area.bottom()).step_by(rows) {
            let band = Rect { y, height: rows as u32, ..area }.intersect(area);
            let mut pixels = vec![0; band.area()];
            paint(scene, &mut pixels, band, band);
            let image = Image::new(
                band.width.try_into()?,
                band.height.try_into()?,
                ScanlinePad::Pad32,
                self.format.depth,
                BitsPerPixel::B32,
                OUR_BYTE_ORDER,
                bytemuck::cast_slice(&pixels).into(),
            )?;
            let image = image.reencode(our_layout(), self.format.layout, self.server.setup())?;
            let (x, y) = (band.x.try_into()?, band.y.try_into()?);
            image.put(&self.server, self.window, self.context, x, y)?;
        }
        Ok(())
    }
}

impl Drop for Surface {
    /// The GPU may take the window over, and our last frame must not land on top of its first.
    fn drop(&mut self) {
        _ = self.server.sync();
    }
}

impl SharedPixels {
    fn new(server: &RustConnection, bytes: usize) -> Result<Self, Failure> {
        let file = File::from(memfd_create("oriel-frame", MemfdFlags::CLOEXEC)?);
        file.set_len(bytes as u64)?;
        // SAFETY: only the server gets the file, and it only reads.
        let memory = unsafe { MmapOptions::new().populate().map_mut(&file) }?;
        let id = server.generate_id()?;
        server.shm_attach_fd(id, file, true)?.check()?;
        Ok(Self { id, memory })
    }
}

impl Format {
    /// `None` if the visual's colours come from a palette, or cannot be converted to.
    fn of(setup: &Setup, visual: Visualid) -> Option<Self> {
        let mut depths = setup.roots.iter().flat_map(|screen| &screen.allowed_depths);
        let (depth, visual) = depths.find_map(|depth| {
            Some((depth.depth, depth.visuals.iter().find(|it| it.visual_id == visual)?))
        })?;
        let layout = PixelLayout::from_visual_type(*visual).ok()?;
        let storage = setup.pixmap_formats.iter().find(|format| format.depth == depth)?;
        let is_like_ours = layout == our_layout()
            && storage.bits_per_pixel == 32
            && setup.image_byte_order.try_into() == Ok(OUR_BYTE_ORDER);
        // A conversion keeps only the colours, and so cannot fill a visual that also has alpha.
        let is_usable = layout == our_layout() || layout.depth() == depth;
        is_usable.then_some(Self { depth, layout, is_like_ours })
    }
}

/// The painter writes `0xAARRGGBB`.
fn our_layout() -> PixelLayout {
    let byte_at = |shift| ColorComponent::new(8, shift).expect("a byte fits in a pixel");
    PixelLayout::new(byte_at(16), byte_at(8), byte_at(0))
}
