//! The remote host's end of one connection, through which all that it sends goes.
//!
//! What is small and urgent, such as an echo or a status, only waits for [`Outlet::slack`]. What is
//! large takes a [`Turn`] for each packet, so that it shares the link and fills no queue.

use std::io;
use std::sync::Mutex;
use std::time::Instant;

use oriel_protocol::Error;
use oriel_protocol::agent::RequestId;
use tokio::io::AsyncWrite;
use tokio::sync::{MutexGuard, Notify};

use crate::backlog::Backlog;
use crate::message::FromRemote;
use crate::pace::Pace;
use crate::{Answer, lock, packet};

/// How far small packets may go beyond the window.
const SLACK_BYTES: i64 = 256 << 10;
/// A longer payload of an answer goes in pieces.
const PIECE_BYTES: usize = 8 << 10;

/// Sends packets at the pace of the link.
pub struct Outlet {
    backlog: Backlog,
    began: Instant,
    pace: Mutex<Pace>,
    has_room: Notify,
    /// Those who wait for a turn get it in the order in which they came.
    turns: tokio::sync::Mutex<()>,
    /// Held by the one of those who is in no hurry.
    unhurried: tokio::sync::Mutex<()>,
}

/// The right to send something large. Nobody else has it until this is dropped.
pub struct Turn<'a> {
    /// The bytes that the window has room for.
    pub room: u64,
    _alone: MutexGuard<'a, ()>,
}

impl Default for Outlet {
    fn default() -> Self {
        Self {
            backlog: Backlog::default(),
            began: Instant::now(),
            pace: Mutex::default(),
            has_room: Notify::new(),
            turns: tokio::sync::Mutex::default(),
            unhurried: tokio::sync::Mutex::default(),
        }
    }
}

impl Outlet {
    /// Queues a packet.
    pub fn send(&self, message: &FromRemote, payload: &[u8]) {
        let packet = packet::encode(message, payload);
        lock(&self.pace).sent(self.began.elapsed(), packet.len());
        self.backlog.push(&packet);
    }

    /// Sends the answer to a request.
    pub async fn answer(&self, id: RequestId, answer: Result<Answer, Error>) {
        let (result, payload) = match answer {
            Ok(Answer { value, payload }) => (Ok(value), payload),
            Err(error) => (Err(error), Vec::new()),
        };
        let mut pieces = payload.chunks(PIECE_BYTES);
        let last_piece = pieces.next_back().unwrap_or_default();
        for piece in pieces {
            let _turn = self.turn().await;
            self.send(&FromRemote::Part { id }, piece);
        }
        self.slack().await;
        self.send(&FromRemote::Answer { id, result }, last_piece);
    }

    /// The other side has received `total` bytes so far.
    pub fn received(&self, total: u64) {
        lock(&self.pace).received(self.began.elapsed(), total);
        self.has_room.notify_waiters();
    }

    /// Waits while the link is so far behind that not even a small packet should be added.
    pub async fn slack(&self) {
        self.room_above(-SLACK_BYTES).await;
    }

    /// Waits until those who came earlier have sent, and the window has room.
    pub async fn turn(&self) -> Turn<'_> {
        let alone = self.turns.lock().await;
        Turn { room: self.room_above(0).await as u64, _alone: alone }
    }

    /// The same, for what nobody looks at. However many wait here, only one is ahead of any other turn.
    pub async fn unhurried_turn(&self) -> Turn<'_> {
        let _only_one = self.unhurried.lock().await;
        self.turn().await
    }

    async fn room_above(&self, least: i64) -> i64 {
        loop {
            let has_room = self.has_room.notified();
            let room = lock(&self.pace).room();
            if room > least {
                return room;
            }
            has_room.await;
        }
    }

    /// Writes the packets, until that fails.
    pub async fn write_to(&self, writer: impl AsyncWrite + Unpin) -> io::Error {
        self.backlog.write_to(writer).await
    }
}
