//! The clipboard, the primary selection and dropped files on Wayland.
//!
//! winit offers none of them. They all come through one data device, and some compositors serve only
//! one device for each client, so a clipboard library could not be used beside our own drop target.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::{Arc, Mutex, mpsc};

use oriel_protocol::viewer::ClipboardKind;
use oriel_render::Point;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use wayland_backend::client::Backend;
use wayland_client::globals::{GlobalListContents, registry_queue_init};
use wayland_client::protocol::wl_data_device_manager::{DndAction, WlDataDeviceManager};
use wayland_client::protocol::wl_data_offer::WlDataOffer;
use wayland_client::protocol::{
    wl_callback, wl_data_device, wl_data_offer, wl_data_source, wl_keyboard, wl_pointer,
    wl_registry, wl_seat,
};
use wayland_client::{
    Connection, Dispatch, Proxy, QueueHandle, WEnum, delegate_noop, event_created_child,
};
use wayland_protocols::wp::primary_selection::zv1::client::{
    zwp_primary_selection_device_manager_v1::ZwpPrimarySelectionDeviceManagerV1 as PrimaryManager,
    zwp_primary_selection_device_v1 as primary_device,
    zwp_primary_selection_offer_v1::{
        self as primary_offer, ZwpPrimarySelectionOfferV1 as PrimaryOffer,
    },
    zwp_primary_selection_source_v1 as primary_source,
};
use winit::dpi::LogicalPosition;
use winit::raw_window_handle::{HasDisplayHandle, RawDisplayHandle};
use winit::window::Window;

use super::{FILES, OnDrop, files_in};

/// The media types of text, best first.
const TEXT: [&str; 3] = ["text/plain;charset=utf-8", "UTF8_STRING", "text/plain"];
const LONGEST_SILENCE: Timespec = Timespec { tv_sec: 3, tv_nsec: 0 };

/// The media types of an offer.
type MediaTypes = Mutex<Vec<String>>;

/// What the compositor offers for pasting, as the listening thread last heard it.
#[derive(Clone, Default)]
struct Offers {
    /// The serial number of the latest input event. The compositor wants it as proof that the
    /// person asked to copy.
    serial: u32,
    clipboard: Option<WlDataOffer>,
    primary: Option<PrimaryOffer>,
}

struct Listener {
    offers: Offers,
    dragged: Option<WlDataOffer>,
    dragged_to: LogicalPosition<f64>,
    dropped: OnDrop,
    keyboard: Option<wl_keyboard::WlKeyboard>,
    pointer: Option<wl_pointer::WlPointer>,
    /// It also keeps the display connected.
    window: Arc<Window>,
}

pub struct WaylandClipboard {
    connection: Connection,
    queue: QueueHandle<Listener>,
    clipboard: (WlDataDeviceManager, wl_data_device::WlDataDevice),
    primary: Option<(PrimaryManager, primary_device::ZwpPrimarySelectionDeviceV1)>,
    seat: wl_seat::WlSeat,
    window: Arc<Window>,
}

impl WaylandClipboard {
    /// `None` if the window is not on Wayland, or there is no seat.
    pub fn connect(window: Arc<Window>, dropped: OnDrop) -> Option<Self> {
        let RawDisplayHandle::Wayland(handle) = window.display_handle().ok()?.as_raw() else {
            return None;
        };
        // SAFETY: the display lives as long as the window, which both users of it hold on to.
        let backend = unsafe { Backend::from_foreign_display(handle.display.as_ptr().cast()) };
        let connection = Connection::from_backend(backend);
        let (globals, mut events) = registry_queue_init(&connection).ok()?;
        let queue = events.handle();
        let seat: wl_seat::WlSeat = globals.bind(&queue, 3..=5, ()).ok()?;
        let manager: WlDataDeviceManager = globals.bind(&queue, 3..=3, ()).ok()?;
        let clipboard = (manager.clone(), manager.get_data_device(&seat, &queue, ()));
        let manager: Option<PrimaryManager> = globals.bind(&queue, 1..=1, ()).ok();
        let primary =
            manager.map(|manager| (manager.clone(), manager.get_device(&seat, &queue, ())));
        let mut listener = Listener {
            offers: Offers::default(),
            dragged: None,
            dragged_to: LogicalPosition::default(),
            dropped,
            keyboard: None,
            pointer: None,
            window: window.clone(),
        };
        std::thread::spawn(move || while events.blocking_dispatch(&mut listener).is_ok() {});
        Some(Self { connection, queue, clipboard, primary, seat, window })
    }

    /// The offers as they are once the compositor has handled every request so far.
    fn offers(&self) -> Option<Offers> {
        let (answer, offers) = mpsc::channel();
        self.connection.display().sync(&self.queue, answer);
        self.connection.flush().ok()?;
        offers.recv().ok()
    }

    /// Lets another window take the focus. Like copying, that takes the proof of an input event.
    pub fn activation_token(&self) -> Option<String> {
        super::activation::request_token(&self.window, &self.seat, self.offers()?.serial)
    }

    pub fn store(&self, kind: ClipboardKind, text: String) -> Option<()> {
        let serial = self.offers()?.serial;
        let text = Arc::new(text);
        if kind == ClipboardKind::Clipboard {
            let (manager, device) = &self.clipboard;
            let source = manager.create_data_source(&self.queue, text);
            for media_type in TEXT {
                source.offer(media_type.into());
            }
            device.set_selection(Some(&source), serial);
        } else {
            let (manager, device) = self.primary.as_ref()?;
            let source = manager.create_source(&self.queue, text);
            for media_type in TEXT {
                source.offer(media_type.into());
            }
            device.set_selection(Some(&source), serial);
        }
        self.connection.flush().ok()
    }

    pub fn load(&self, kind: ClipboardKind) -> Option<String> {
        let Offers { clipboard, primary, .. } = self.offers()?;
        if kind == ClipboardKind::Clipboard {
            let offer = clipboard?;
            let media_type = offered(&offer, &TEXT)?;
            receive(&self.connection, |pipe| offer.receive(media_type, pipe))
        } else {
            let offer = primary?;
            let media_type = offered(&offer, &TEXT)?;
            receive(&self.connection, |pipe| offer.receive(media_type, pipe))
        }
    }

    pub fn load_png(&self) -> Option<Vec<u8>> {
        let offer = self.offers()?.clipboard?;
        let media_type = offered(&offer, &["image/png"])?;
        receive_bytes(&self.connection, |pipe| offer.receive(media_type, pipe))
    }
}

fn offered(offer: &impl Proxy, wanted: &[&str]) -> Option<String> {
    let media_types = offer.data::<MediaTypes>()?.lock().ok()?;
    wanted
        .iter()
        .find_map(|&wanted| media_types.iter().find(|media_type| *media_type == wanted))
        .cloned()
}

fn receive(connection: &Connection, ask: impl FnOnce(BorrowedFd<'_>)) -> Option<String> {
    Some(String::from_utf8_lossy(&receive_bytes(connection, ask)?).into_owned())
}

fn receive_bytes(connection: &Connection, ask: impl FnOnce(BorrowedFd<'_>)) -> Option<Vec<u8>> {
    let (mut reader, writer) = std::io::pipe().ok()?;
    ask(writer.as_fd());
    connection.flush().ok()?;
    drop(writer);
    let mut bytes = Vec::new();
    let mut chunk = vec![0; 1 << 16];
    while poll(&mut [PollFd::new(&reader, PollFlags::IN)], Some(&LONGEST_SILENCE)).ok()? > 0 {
        match reader.read(&mut chunk).ok()? {
            0 => return Some(bytes),
            count => bytes.extend(&chunk[..count]),
        }
    }
    None
}

/// Writes the text on a thread of its own, since the reader may be slow, or may be this window.
fn serve(pipe: OwnedFd, text: Arc<String>) {
    std::thread::spawn(move || {
        rustix::io::ioctl_fionbio(&pipe, false)?;
        File::from(pipe).write_all(text.as_bytes())
    });
}

impl Listener {
    fn take_drop(&mut self, connection: &Connection) {
        let Some(offer) = self.dragged.take() else { return };
        let list = offered(&offer, &[FILES])
            .and_then(|media_type| receive(connection, |pipe| offer.receive(media_type, pipe)));
        if let Some(list) = list {
            let at = self.dragged_to.to_physical(self.window.scale_factor());
            for path in files_in(&list) {
                (self.dropped)(path, Point::new(at.x, at.y));
            }
            offer.finish();
        }
        offer.destroy();
    }
}

/// One `Dispatch` for each line: the interface, its data, and what its events do.
macro_rules! listen {
    ($(
        $interface:ty, $data:ty $(, $opcode:path => $child:ty)?:
        |$listener:pat_param, $proxy:pat_param, $event:pat_param, $own:pat_param, $connection:pat_param, $queue:pat_param| $body:expr;
    )*) => {$(
        impl Dispatch<$interface, $data> for Listener {
            fn event(
                $listener: &mut Self,
                $proxy: &$interface,
                $event: <$interface as Proxy>::Event,
                $own: &$data,
                $connection: &Connection,
                $queue: &QueueHandle<Self>,
            ) {
                $body
            }

            $(event_created_child!(Listener, $interface, [$opcode => ($child, MediaTypes::default())]);)?
        }
    )*};
}

delegate_noop!(Listener: WlDataDeviceManager);
delegate_noop!(Listener: PrimaryManager);

listen! {
    wl_registry::WlRegistry, GlobalListContents: |_, _, _, _, _, _| {};

    wl_callback::WlCallback, mpsc::Sender<Offers>: |listener, _, _, answer, _, _| {
        answer.send(listener.offers.clone()).ok();
    };

    wl_seat::WlSeat, (): |listener, seat, event, _, _, queue| {
        let wl_seat::Event::Capabilities { capabilities: WEnum::Value(has) } = event else { return };
        if let Some(keyboard) = listener.keyboard.take() {
            keyboard.release();
        }
        if let Some(pointer) = listener.pointer.take() {
            pointer.release();
        }
        if has.contains(wl_seat::Capability::Keyboard) {
            listener.keyboard = Some(seat.get_keyboard(queue, ()));
        }
        if has.contains(wl_seat::Capability::Pointer) {
            listener.pointer = Some(seat.get_pointer(queue, ()));
        }
    };

    wl_keyboard::WlKeyboard, (): |listener, _, event, _, _, _| {
        use wl_keyboard::Event::{Enter, Key};
        if let Enter { serial, .. } | Key { serial, .. } = event {
            listener.offers.serial = serial;
        }
    };

    wl_pointer::WlPointer, (): |listener, _, event, _, _, _| {
        if let wl_pointer::Event::Button { serial, .. } = event {
            listener.offers.serial = serial;
        }
    };

    wl_data_device::WlDataDevice, (), wl_data_device::EVT_DATA_OFFER_OPCODE => WlDataOffer:
    |listener, _, event, _, connection, _| match event {
        wl_data_device::Event::Selection { id } => {
            if let Some(old) = std::mem::replace(&mut listener.offers.clipboard, id) {
                old.destroy();
            }
        }
        wl_data_device::Event::Enter { serial, id: Some(offer), x, y, .. } => {
            listener.dragged_to = LogicalPosition::new(x, y);
            offer.accept(serial, offered(&offer, &[FILES]));
            offer.set_actions(DndAction::Copy, DndAction::Copy);
            listener.dragged = Some(offer);
        }
        wl_data_device::Event::Motion { x, y, .. } => listener.dragged_to = LogicalPosition::new(x, y),
        wl_data_device::Event::Leave => {
            if let Some(offer) = listener.dragged.take() {
                offer.destroy();
            }
        }
        wl_data_device::Event::Drop => listener.take_drop(connection),
        _ => {}
    };

    primary_device::ZwpPrimarySelectionDeviceV1, (), primary_device::EVT_DATA_OFFER_OPCODE => PrimaryOffer:
    |listener, _, event, _, _, _| {
        if let primary_device::Event::Selection { id } = event
            && let Some(old) = std::mem::replace(&mut listener.offers.primary, id)
        {
            old.destroy();
        }
    };

    WlDataOffer, MediaTypes: |_, _, event, media_types, _, _| {
        if let wl_data_offer::Event::Offer { mime_type } = event
            && let Ok(mut media_types) = media_types.lock()
        {
            media_types.push(mime_type);
        }
    };

    PrimaryOffer, MediaTypes: |_, _, event, media_types, _, _| {
        if let primary_offer::Event::Offer { mime_type } = event
            && let Ok(mut media_types) = media_types.lock()
        {
            media_types.push(mime_type);
        }
    };

    wl_data_source::WlDataSource, Arc<String>: |_, source, event, text, _, _| match event {
        wl_data_source::Event::Send { fd, .. } => serve(fd, text.clone()),
        wl_data_source::Event::Cancelled => source.destroy(),
        _ => {}
    };

    primary_source::ZwpPrimarySelectionSourceV1, Arc<String>: |_, source, event, text, _, _| match event {
        primary_source::Event::Send { fd, .. } => serve(fd, text.clone()),
        primary_source::Event::Cancelled => source.destroy(),
        _ => {}
    };
}
