//! The bounded queue of input that the terminal has not taken yet.

use std::collections::VecDeque;

use crate::WriteError;

/// The most input that may wait for a program to read it.
pub const MAX_UNWRITTEN: usize = 8 << 20;

#[derive(Default)]
pub(crate) struct Queue {
    bytes: VecDeque<u8>,
    closed: bool,
}

impl Queue {
    /// Takes all of `bytes` or none.
    pub fn push(&mut self, bytes: &[u8]) -> Result<(), WriteError> {
        if self.closed {
            return Err(WriteError::Closed);
        }
        if self.bytes.len() + bytes.len() > MAX_UNWRITTEN {
            return Err(WriteError::Full);
        }
        self.bytes.extend(bytes);
        Ok(())
    }

    /// The oldest bytes; empty only when the queue is.
    pub fn front(&self) -> &[u8] {
        self.bytes.as_slices().0
    }

    pub fn consume(&mut self, count: usize) {
        self.bytes.drain(..count.min(self.bytes.len()));
        if self.bytes.is_empty() {
            // Input is not kept, and an idle session holds no memory for it.
            self.bytes = VecDeque::new();
        }
    }

    pub fn take(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.bytes).into()
    }

    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    pub fn close(&mut self) {
        *self = Self { bytes: VecDeque::new(), closed: true };
    }
}
