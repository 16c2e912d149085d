//! Sending the bytes of the images that a session's dumps name, each once.
//!
//! Those in view go before their dump. The others follow while the session's output goes on, and
//! then another dump puts them in place. So a history full of images holds up no screen.

use std::collections::BTreeSet;

use oriel_link::Outlet;
use oriel_link::message::FromRemote;
use oriel_vt::{DataId, ImageData};

const SMALLEST_PIECE: u64 = 8 << 10;
const LARGEST_PIECE: u64 = 256 << 10;

pub(super) struct ImageSender {
    session: u64,
    /// What the mirror has.
    known: BTreeSet<DataId>,
    /// What the last dump named and the mirror lacks.
    waiting: ImageData,
    /// How much of the first of those has gone.
    sent_bytes: usize,
}

impl ImageSender {
    pub fn new(session: u64) -> Self {
        Self { session, known: BTreeSet::new(), waiting: ImageData::new(), sent_bytes: 0 }
    }

    pub fn is_done(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Makes ready for a dump that names `all`, by sending `urgent`.
    pub async fn prepare(&mut self, all: ImageData, urgent: ImageData, outlet: &Outlet) {
        self.known.retain(|id| all.contains_key(id));
        self.queue(urgent);
        while !self.is_done() {
            self.send_piece(outlet).await;
        }
        self.queue(all);
    }

    fn queue(&mut self, mut images: ImageData) {
        images.retain(|id, _| !self.known.contains(id));
        self.waiting = images;
        self.sent_bytes = 0;
    }

    pub async fn send_piece(&mut self, outlet: &Outlet) {
        let Some(image) = self.waiting.first_entry() else { return };
        let turn = outlet.turn().await;
        let rest = &image.get()[self.sent_bytes..];
        let piece =
            &rest[..rest.len().min(turn.room.clamp(SMALLEST_PIECE, LARGEST_PIECE) as usize)];
        let is_first = self.sent_bytes == 0;
        let is_last = piece.len() == rest.len();
        outlet.send(&FromRemote::ImageData { session: self.session, is_first, is_last }, piece);
        self.sent_bytes += piece.len();
        if is_last {
            self.known.insert(image.remove_entry().0);
            self.sent_bytes = 0;
        }
    }
}
