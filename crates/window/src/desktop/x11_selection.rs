//! Asking the owner of an X11 selection what it offers, and for its image.
//!
//! `arboard` asks for text without looking at the offer. `xclip` then sends a large image all the same,
//! in pieces that are never taken, and answers nobody again.

use std::time::{Duration, Instant};

use oriel_protocol::viewer::ClipboardKind;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ConnectionExt, CreateWindowAux, EventMask, GetPropertyReply, Property, Window,
    WindowClass,
};
use x11rb::rust_connection::RustConnection;

/// How long an owner may take to list its offer, and to make an image or its next piece.
const OFFER_PATIENCE: Duration = Duration::from_millis(500);
const IMAGE_PATIENCE: Duration = Duration::from_secs(4);
const POLL_GAP: Duration = Duration::from_millis(1);

x11rb::atom_manager! {
    Atoms: AtomsCookie {
        CLIPBOARD,
        INCR,
        STRING,
        TARGETS,
        TEXT,
        UTF8_STRING,
        plain: b"text/plain",
        plain_utf8: b"text/plain;charset=utf-8",
        png: b"image/png",
    }
}

pub struct Selection {
    server: RustConnection,
    atoms: Atoms,
    /// The selection's name, which is also that of the property in which answers come.
    name: Atom,
    hidden: Window,
}

impl Selection {
    pub fn connect(kind: ClipboardKind) -> Option<Self> {
        let (server, screen) = x11rb::connect(None).ok()?;
        let atoms = Atoms::new(&server).ok()?.reply().ok()?;
        let name = match kind {
            ClipboardKind::Clipboard => atoms.CLIPBOARD,
            ClipboardKind::Primary => AtomEnum::PRIMARY.into(),
        };
        let root = server.setup().roots[screen].root;
        let hidden = server.generate_id().ok()?;
        let class = WindowClass::INPUT_ONLY;
        let changes = CreateWindowAux::new().event_mask(EventMask::PROPERTY_CHANGE);
        server.create_window(0, hidden, root, 0, 0, 1, 1, 0, class, 0, &changes).ok()?;
        Some(Self { server, atoms, name, hidden })
    }

    pub fn has_image_and_no_text(&self) -> bool {
        let Atoms { STRING, TARGETS, TEXT, UTF8_STRING, plain, plain_utf8, png, .. } = self.atoms;
        let Some(answer) = self.ask(TARGETS, OFFER_PATIENCE) else { return false };
        let offer: Vec<Atom> = answer.value32().into_iter().flatten().collect();
        let texts = [STRING, TEXT, UTF8_STRING, plain, plain_utf8];
        offer.contains(&png) && !texts.iter().any(|text| offer.contains(text))
    }

    pub fn load_png(&self) -> Option<Vec<u8>> {
        let answer = self.ask(self.atoms.png, IMAGE_PATIENCE)?;
        if answer.type_ != self.atoms.INCR {
            return (answer.type_ == self.atoms.png).then_some(answer.value);
        }
        let is_piece = |event: &Event| {
            let Event::PropertyNotify(change) = event else { return false };
            change.state == Property::NEW_VALUE
        };
        let mut file = Vec::new();
        loop {
            let piece = self.take_after(is_piece, IMAGE_PATIENCE)?.value;
            if piece.is_empty() {
                return Some(file);
            }
            file.extend(piece);
        }
    }

    fn ask(&self, target: Atom, patience: Duration) -> Option<GetPropertyReply> {
        let Self { server, name, hidden, .. } = self;
        server.convert_selection(*hidden, *name, target, *name, x11rb::CURRENT_TIME).ok()?;
        self.take_after(|event| matches!(event, Event::SelectionNotify(_)), patience)
    }

    /// Takes what the owner has sent, once an event has told of that. This asks for the next piece.
    fn take_after(
        &self,
        is_wanted: impl Fn(&Event) -> bool,
        patience: Duration,
    ) -> Option<GetPropertyReply> {
        self.server.flush().ok()?;
        let deadline = Instant::now() + patience;
        loop {
            match self.server.poll_for_event().ok()? {
                Some(event) if is_wanted(&event) => break,
                Some(_) => {}
                None if Instant::now() < deadline => std::thread::sleep(POLL_GAP),
                None => return None,
            }
        }
        let all = u32::MAX / 4;
        let taking = self.server.get_property(true, self.hidden, self.name, AtomEnum::ANY, 0, all);
        taking.ok()?.reply().ok()
    }
}
