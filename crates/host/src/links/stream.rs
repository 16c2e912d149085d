//! Sending one session's output over a link.
//!
//! The program never waits for the link. Its output is sent for as long as the link keeps up. When it
//! does not, what has piled up is skipped, and a dump of the terminal is sent instead.

use std::sync::Arc;
use std::time::Duration;

use oriel_link::message::FromRemote;
use oriel_link::{Outlet, Turn, deflate};
use oriel_replay::{Bookmark, Entry};
use oriel_session::Dump;
use tokio::sync::watch;
use tokio::time::Instant;

use super::image_sender::ImageSender;
use crate::blocking;
use crate::state::Hosted;

/// This much of a session's output in each period waits for no turn, so that an echo passes a flood.
const URGENT_BYTES: u64 = 2 << 10;
const URGENT_PERIOD: Duration = Duration::from_millis(100);
/// This much output is sent however little room there is, since a dump would be no smaller.
const NEVER_SKIPPED_BYTES: u64 = 16 << 10;
/// The pause after output has been skipped, in a session that is on screen and in one that is not.
const SHOWN_PAUSE: Duration = Duration::from_millis(30);
const HIDDEN_PAUSE: Duration = Duration::from_secs(2);
/// This much silence ends the first of these early, so that the end of a flood shows at once.
const FLOOD_OVER: Duration = Duration::from_millis(1);

pub(super) struct Stream {
    hosted: Arc<Hosted>,
    outlet: Arc<Outlet>,
    is_shown: watch::Receiver<bool>,
    changes: watch::Receiver<()>,
    /// How far the other side has been brought.
    sent: Bookmark,
    images: ImageSender,
    urgent_since: Instant,
    urgent_left: u64,
}

impl Stream {
    pub fn new(hosted: Arc<Hosted>, outlet: Arc<Outlet>, is_shown: watch::Receiver<bool>) -> Self {
        Self {
            changes: hosted.session.changes(),
            images: ImageSender::new(hosted.id.number),
            hosted,
            outlet,
            is_shown,
            sent: Bookmark::default(),
            urgent_since: Instant::now(),
            urgent_left: URGENT_BYTES,
        }
    }

    /// Runs until it is dropped.
    pub async fn run(mut self) {
        self.send_dump().await;
        loop {
            self.changes.mark_unchanged();
            if !self.send_urgent().await && !self.send_in_turn().await {
                self.send_dump().await;
                self.pause().await;
                continue;
            }
            if !self.images.is_done() {
                self.images.send_piece(&self.outlet).await;
                if self.images.is_done() {
                    self.send_dump().await;
                }
            } else if self.changes.changed().await.is_err() {
                return;
            }
        }
    }

    async fn send_urgent(&mut self) -> bool {
        self.outlet.slack().await;
        if self.urgent_since.elapsed() >= URGENT_PERIOD {
            self.urgent_since = Instant::now();
            self.urgent_left = URGENT_BYTES;
        }
        let Some(bytes) = self.send_entries(self.urgent_left).await else { return false };
        self.urgent_left -= bytes;
        true
    }

    /// A session that is on screen, or comes there, goes ahead of those that are not.
    async fn turn<'a>(&mut self, outlet: &'a Outlet) -> Turn<'a> {
        tokio::select! {
            biased;
            _ = self.is_shown.wait_for(|shown| *shown) => {}
            turn = outlet.unhurried_turn() => return turn,
        }
        outlet.turn().await
    }

    async fn send_in_turn(&mut self) -> bool {
        let outlet = self.outlet.clone();
        let turn = self.turn(&outlet).await;
        let room = if *self.is_shown.borrow() { turn.room } else { 0 };
        self.send_entries(room.max(NEVER_SKIPPED_BYTES)).await.is_some()
    }

    /// Sends all that is new, unless it is more than `max_bytes` of output. Gives how much it was.
    async fn send_entries(&mut self, max_bytes: u64) -> Option<u64> {
        let (clip, end) = self.hosted.session.entries_after(self.sent, max_bytes).await?;
        self.sent = end;
        let session = self.hosted.id.number;
        let mut output = String::new();
        let send_output = |output: &mut String| {
            if !output.is_empty() {
                self.outlet
                    .send(&FromRemote::Output { session }, std::mem::take(output).as_bytes());
            }
        };
        clip.for_each(|_, entry| match entry {
            Entry::Output(text) => output.push_str(text),
            Entry::Resize(size) => {
                send_output(&mut output);
                self.outlet.send(&FromRemote::Resize { session, size }, &[]);
            }
            Entry::CellPixels(pixels) => {
                send_output(&mut output);
                self.outlet.send(&FromRemote::CellPixels { session, pixels }, &[]);
            }
            Entry::Marker(_) | Entry::Note(_) | Entry::Exit(_) => {}
        });
        send_output(&mut output);
        Some(clip.output_bytes())
    }

    async fn send_dump(&mut self) {
        let outlet = self.outlet.clone();
        let began = Instant::now();
        let (turn, dump) = loop {
            let turn = self.turn(&outlet).await;
            self.changes.mark_unchanged();
            let patience = match self.hosted.session.dump(began.elapsed()).await {
                Ok(dump) => break (turn, dump),
                Err(patience) => patience,
            };
            drop(turn);
            let _ = tokio::time::timeout_at(began + patience, self.changes.changed()).await;
        };
        let Dump { size, output, first_line, image_data, mut shown_image_data, bookmark } = dump;
        if !*self.is_shown.borrow() {
            shown_image_data.clear();
        }
        let payload = blocking(move || deflate(&output)).await;
        let turn = shown_image_data.is_empty().then_some(turn);
        self.images.prepare(image_data, shown_image_data, &outlet).await;
        let _turn = match turn {
            Some(turn) => turn,
            None => self.turn(&outlet).await,
        };
        let session = self.hosted.id.number;
        outlet.send(&FromRemote::Dump { session, size, first_line }, &payload);
        self.sent = bookmark;
    }

    async fn pause(&mut self) {
        let end = Instant::now() + SHOWN_PAUSE;
        while Instant::now() < end {
            self.changes.mark_unchanged();
            tokio::time::sleep(FLOOD_OVER).await;
            if !self.changes.has_changed().unwrap_or_default() {
                break;
            }
        }
        let _ = tokio::time::timeout(HIDDEN_PAUSE, self.is_shown.wait_for(|shown| *shown)).await;
    }
}
