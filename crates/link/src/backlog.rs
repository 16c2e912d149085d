//! The bytes that wait to be written to one direction of a link.

use std::io;
use std::sync::Mutex;

use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::sync::Notify;

use crate::lock;

#[derive(Default)]
pub struct Backlog {
    bytes: Mutex<Vec<u8>>,
    has_grown: Notify,
}

impl Backlog {
    pub fn len(&self) -> usize {
        lock(&self.bytes).len()
    }

    pub fn push(&self, packet: &[u8]) {
        lock(&self.bytes).extend_from_slice(packet);
        self.has_grown.notify_one();
    }

    /// Writes whatever is pushed, until that fails.
    pub async fn write_to(&self, mut writer: impl AsyncWrite + Unpin) -> io::Error {
        loop {
            self.has_grown.notified().await;
            let bytes = std::mem::take(&mut *lock(&self.bytes));
            if let Err(error) = writer.write_all(&bytes).await {
                return error;
            }
        }
    }
}
