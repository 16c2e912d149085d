//! Opens the GPU on another thread, since loading its driver takes longer than all the rest of a start.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, TryRecvError};

use winit::window::Window;

use super::hardware::Hardware;
use super::{GpuFailure, PainterChoice};

/// A GPU that is being opened. The window is asked to redraw when that has ended.
pub(super) struct Opening {
    outcome: Receiver<Result<Hardware, GpuFailure>>,
}

impl Opening {
    pub fn start(window: Arc<Window>, choice: PainterChoice) -> Self {
        let (sender, outcome) = mpsc::channel();
        std::thread::spawn(move || {
            _ = sender.send(Hardware::new(window.clone(), choice));
            window.request_redraw();
        });
        Self { outcome }
    }

    /// The outcome, if there is one yet.
    pub fn poll(&self) -> Option<Result<Hardware, GpuFailure>> {
        match self.outcome.try_recv() {
            Ok(outcome) => Some(outcome),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(Err("its driver failed to start".into())),
        }
    }
}

impl Drop for Opening {
    /// A driver can crash a process that exits while it is being loaded.
    fn drop(&mut self) {
        while self.outcome.recv().is_ok() {}
    }
}
