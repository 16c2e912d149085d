//! Dropped files on X11, by the XDND protocol.
//!
//! winit ignores a list of files that is not spelt exactly as GTK spells it, such as Tk's, and does not
//! say where it was dropped. So the window names a hidden one as its proxy, whose messages come here.
//! What a program sends past the proxy still goes to winit.

use std::error::Error;

use oriel_render::Point;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ChangeWindowAttributesAux, ClientMessageEvent, ConnectionExt, CreateWindowAux,
    EventMask, PropMode, Window, WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use super::{FILES, OnDrop, files_in};

const VERSION: u32 = 5;
/// The most of a property that is read, in units of four bytes.
const MAX_WORDS: u32 = 1 << 20;

x11rb::atom_manager! {
    Atoms: AtomsCookie {
        XdndActionCopy,
        XdndAware,
        XdndDrop,
        XdndEnter,
        XdndFinished,
        XdndPosition,
        XdndProxy,
        XdndSelection,
        XdndStatus,
        XdndTypeList,
        files: FILES.as_bytes(),
    }
}

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// What is being dragged over the window.
#[derive(Default)]
struct Drag {
    source: Window,
    /// The window that the source has addressed, and wants answers from.
    target: Window,
    has_files: bool,
    on_screen: (i16, i16),
}

struct Proxy {
    server: RustConnection,
    atoms: Atoms,
    root: Window,
    window: Window,
    hidden: Window,
    drag: Drag,
}

/// Gives `dropped` each file that is dropped on `window`, until that has gone.
pub fn take_drops(window: Window, dropped: &OnDrop) -> Outcome {
    let mut proxy = Proxy::new(window)?;
    loop {
        proxy.server.flush()?;
        // A step fails if the source has gone, which concerns only that drag.
        _ = match proxy.server.wait_for_event()? {
            Event::ClientMessage(message) => proxy.follow_drag(&message),
            Event::SelectionNotify(_) => proxy.take_files(dropped),
            Event::DestroyNotify(_) => return Ok(()),
            _ => Ok(()),
        };
    }
}

impl Proxy {
    fn new(window: Window) -> Outcome<Self> {
        let (server, screen) = x11rb::connect(None)?;
        let atoms = Atoms::new(&server)?.reply()?;
        let root = server.setup().roots[screen].root;
        let hidden = server.generate_id()?;
        let plain = CreateWindowAux::new();
        server.create_window(0, hidden, root, 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &plain)?;
        let set = |window, name, kind: AtomEnum, value| {
            server.change_property32(PropMode::REPLACE, window, name, kind, &[value]).map(drop)
        };
        set(hidden, atoms.XdndAware, AtomEnum::ATOM, VERSION)?;
        set(hidden, atoms.XdndProxy, AtomEnum::WINDOW, hidden)?;
        set(window, atoms.XdndProxy, AtomEnum::WINDOW, hidden)?;
        let its_end = ChangeWindowAttributesAux::new().event_mask(EventMask::STRUCTURE_NOTIFY);
        server.change_window_attributes(window, &its_end)?;
        Ok(Self { server, atoms, root, window, hidden, drag: Drag::default() })
    }

    fn follow_drag(&mut self, message: &ClientMessageEvent) -> Outcome {
        let atoms = self.atoms;
        let [source, flags, details @ ..] = message.data.as_data32();
        if message.type_ == atoms.XdndEnter {
            self.drag = Drag { source, target: message.window, ..Drag::default() };
            let has_type_list = flags & 1 != 0;
            self.drag.has_files = details.contains(&atoms.files)
                || has_type_list && self.type_list()?.contains(&atoms.files);
        } else if message.type_ == atoms.XdndPosition {
            self.drag.on_screen = ((details[0] >> 16) as i16, details[0] as i16);
            self.answer(atoms.XdndStatus, [self.drag.has_files.into(), 0, 0, self.action()])?;
        } else if message.type_ == atoms.XdndDrop {
            let selection = atoms.XdndSelection;
            let time = details[0];
            self.server.convert_selection(self.hidden, selection, atoms.files, selection, time)?;
        }
        Ok(())
    }

    fn type_list(&self) -> Outcome<Vec<Atom>> {
        let name = self.atoms.XdndTypeList;
        let list = self.server.get_property(
            false,
            self.drag.source,
            name,
            AtomEnum::ATOM,
            0,
            MAX_WORDS,
        )?;
        Ok(list.reply()?.value32().into_iter().flatten().collect())
    }

    /// The source has handed over its list, of whatever type it says that is.
    fn take_files(&self, dropped: &OnDrop) -> Outcome {
        let name = self.atoms.XdndSelection;
        let list =
            self.server.get_property(true, self.hidden, name, AtomEnum::ANY, 0, MAX_WORDS)?;
        let list = list.reply()?.value;
        let (x, y) = self.drag.on_screen;
        let at = self.server.translate_coordinates(self.root, self.window, x, y)?.reply()?;
        for path in files_in(&String::from_utf8_lossy(&list)) {
            dropped(path, Point::new(at.dst_x.into(), at.dst_y.into()));
        }
        self.answer(self.atoms.XdndFinished, [self.drag.has_files.into(), self.action(), 0, 0])
    }

    fn action(&self) -> Atom {
        if self.drag.has_files { self.atoms.XdndActionCopy } else { x11rb::NONE }
    }

    fn answer(&self, kind: Atom, words: [u32; 4]) -> Outcome {
        let Drag { source, target, .. } = self.drag;
        let mut data = [target; 5];
        data[1..].copy_from_slice(&words);
        let message = ClientMessageEvent::new(32, source, kind, data);
        self.server.send_event(false, source, EventMask::NO_EVENT, message)?;
        Ok(())
    }
}
