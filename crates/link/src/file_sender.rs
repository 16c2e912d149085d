//! Sending a file to the remote host, at the pace of the link, so that keys do not wait behind it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use oriel_protocol::Error;
use serde_json::Value;

use crate::message::{Request, ToRemote};
use crate::pace::Pace;
use crate::{Asked, Link};

const PIECE_BYTES: usize = 16 << 10;
/// Most files are small, and would be there before a smaller window had grown.
const FIRST_WINDOW: u64 = 128 << 10;

/// Why a file has not arrived.
pub enum NotSent {
    /// The link has ended, and the remote host has forgotten the pieces with it.
    LinkLost,
    /// Sending it again would not help.
    Refused(Error),
}

impl From<Error> for NotSent {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

struct Piece {
    asked: Asked,
    /// The bytes of the file up to its end.
    end: u64,
}

/// One file on its way over one link. Dropping it makes the remote host forget what is unfinished.
pub struct FileSender {
    link: Arc<Link>,
    upload: u64,
    began: Instant,
    pace: Pace,
    on_their_way: VecDeque<Piece>,
    sent: u64,
}

impl FileSender {
    /// `upload` must differ from the number of any other file on the link.
    pub fn new(link: Arc<Link>, upload: u64) -> Self {
        let pace = Pace::with_window(FIRST_WINDOW);
        Self { link, upload, began: Instant::now(), pace, on_their_way: VecDeque::new(), sent: 0 }
    }

    /// Sends the file's next bytes, and tells `progress` how many have gone so far.
    pub async fn send(&mut self, bytes: &[u8], progress: impl Fn(u64)) -> Result<(), NotSent> {
        for piece in bytes.chunks(PIECE_BYTES) {
            while self.pace.room() <= 0 {
                self.await_oldest().await?;
            }
            let asked =
                self.link.ask(Request::Upload { upload: self.upload, name: None }, piece)?;
            self.pace.sent(self.began.elapsed(), piece.len());
            self.sent += piece.len() as u64;
            self.on_their_way.push_back(Piece { asked, end: self.sent });
            progress(self.sent);
        }
        Ok(())
    }

    /// Has the file stored under `name`, and gives what the remote host says is its path.
    pub async fn finish(mut self, name: &str) -> Result<Value, NotSent> {
        while !self.on_their_way.is_empty() {
            self.await_oldest().await?;
        }
        let request = Request::Upload { upload: self.upload, name: Some(name.into()) };
        Ok(self.link.ask(request, &[])?.answer().await.ok_or(NotSent::LinkLost)??.value)
    }

    async fn await_oldest(&mut self) -> Result<(), NotSent> {
        if let Some(Piece { asked, end }) = self.on_their_way.pop_front() {
            asked.answer().await.ok_or(NotSent::LinkLost)??;
            self.pace.received(self.began.elapsed(), end);
        }
        Ok(())
    }
}

impl Drop for FileSender {
    fn drop(&mut self) {
        self.link.tell(&ToRemote::ForgetUpload { upload: self.upload });
    }
}
