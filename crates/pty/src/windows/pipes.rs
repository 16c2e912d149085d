//! What a [`Pty`](super::Pty) shares with the threads that serve the console's pipes.

use std::collections::VecDeque;
use std::io::{self, Read as _, Write};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use portable_pty::MasterPty;

use crate::input::Queue;
use crate::{Exit, WindowSize, lock};

/// How much output the reading thread may hold before the program has to wait.
const MAX_UNREAD: usize = 256 << 10;

/// Tells the emulator what it is dealing with. As output, it also tells every replay.
const PSEUDOCONSOLE_MODE: &str = "\x1b[?7580h";

pub struct Shared {
    /// Closing it ends the output, which a pseudoconsole does not do when its child ends.
    pub console: Mutex<Option<Box<dyn MasterPty + Send>>>,
    pub state: Mutex<State>,
    pub changed: Condvar,
}

pub struct State {
    pub output: VecDeque<u8>,
    pub output_ended: bool,
    pub input: Queue,
    pub size: WindowSize,
    pub woken: bool,
    pub exit: Option<Exit>,
    pub dropped: bool,
}

impl Shared {
    pub fn new(console: Box<dyn MasterPty + Send>, size: WindowSize) -> Self {
        let state = State {
            output: PSEUDOCONSOLE_MODE.bytes().collect(),
            output_ended: false,
            input: Queue::default(),
            size,
            woken: false,
            exit: None,
            dropped: false,
        };
        Self {
            console: Mutex::new(Some(console)),
            state: Mutex::new(state),
            changed: Condvar::new(),
        }
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut lock(&self.state));
        self.changed.notify_all();
        result
    }

    pub fn wait_until(
        &self,
        timeout: Option<Duration>,
        ready: impl Fn(&State) -> bool,
    ) -> MutexGuard<'_, State> {
        let timeout = timeout.unwrap_or(Duration::MAX);
        let waited =
            self.changed.wait_timeout_while(lock(&self.state), timeout, |state| !ready(state));
        let (state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        state
    }

    pub fn pump_output(&self, mut pipe: Box<dyn io::Read + Send>) {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(count @ 1..) = pipe.read(&mut buffer) {
            // With nobody left to read, output is discarded: the console cannot close while it has some.
            if !self
                .wait_until(None, |state| state.output.len() < MAX_UNREAD || state.dropped)
                .dropped
            {
                self.update(|state| state.output.extend(&buffer[..count]));
            }
        }
        self.update(|state| state.output_ended = true);
    }

    pub fn pump_input(&self, mut pipe: Box<dyn Write + Send>) {
        loop {
            let state =
                self.wait_until(None, |state| state.input.len() > 0 || state.exit.is_some());
            let chunk: Vec<u8> = state.input.front().iter().take(16 << 10).copied().collect();
            drop(state);
            if chunk.is_empty() || pipe.write_all(&chunk).is_err() {
                break;
            }
            lock(&self.state).input.consume(chunk.len());
        }
        lock(&self.state).input.close();
        // Closing the input would make the console quit before its last output.
        drop(self.wait_until(None, |state| state.output_ended));
    }
}
