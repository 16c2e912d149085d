//! Stopping a long write on another thread when the call that asked for it has gone.

use std::fs::File;
use std::io::{self, Write};

use tokio::sync::oneshot::{self, error::TryRecvError};

/// A file whose writes fail once the sender of `cancellation` has been dropped.
pub(super) struct Cancellable<'a> {
    pub file: &'a mut File,
    pub cancellation: oneshot::Receiver<()>,
}

impl Write for Cancellable<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.cancellation.try_recv() {
            Err(TryRecvError::Empty) => self.file.write(bytes),
            _ => Err(io::Error::other("the call was cancelled")),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
