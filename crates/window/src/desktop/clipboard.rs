//! The clipboard and the primary selection, on a thread of their own: reading waits for whichever
//! program owns the text, and that program may hang.

use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};

use winit::window::Window;

/// Which of the two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Board {
    Clipboard,
    /// What was selected last.
    Primary,
}

impl Board {
    pub fn new(primary: bool) -> Self {
        if primary { Self::Primary } else { Self::Clipboard }
    }
}

enum Job {
    Store(Board, String),
    Load(Board, Box<dyn FnOnce(String) + Send>),
}

/// A handle to the thread.
pub struct Clipboard(Sender<Job>);

impl Clipboard {
    pub fn new(window: Arc<Window>) -> Self {
        let (jobs, queue) = channel();
        std::thread::spawn(move || {
            let mut backend = Backend::connect(&window);
            for job in queue {
                match job {
                    Job::Store(board, text) => backend.store(board, text),
                    Job::Load(board, done) => done(backend.load(board).unwrap_or_default()),
                }
            }
        });
        Self(jobs)
    }

    pub fn store(&self, board: Board, text: String) {
        self.0.send(Job::Store(board, text)).ok();
    }

    /// Calls `done` with the text, which is empty if there is none.
    pub fn load(&self, board: Board, done: impl FnOnce(String) + Send + 'static) {
        self.0.send(Job::Load(board, Box::new(done))).ok();
    }
}

#[cfg(all(unix, not(target_os = "macos")))]
use freedesktop::Backend;

#[cfg(all(unix, not(target_os = "macos")))]
mod freedesktop {
    use arboard::{GetExtLinux, LinuxClipboardKind, SetExtLinux};
    use winit::raw_window_handle::{HasDisplayHandle, RawDisplayHandle};

    use super::{Board, Window};

    pub enum Backend {
        Wayland(smithay_clipboard::Clipboard),
        /// Connected on first use.
        X11(Option<arboard::Clipboard>),
    }

    impl Backend {
        pub fn connect(window: &Window) -> Self {
            match window.display_handle().map(|handle| handle.as_raw()) {
                Ok(RawDisplayHandle::Wayland(handle)) => {
                    // SAFETY: the window keeps its display connected, and outlives the backend.
                    Self::Wayland(unsafe {
                        smithay_clipboard::Clipboard::new(handle.display.as_ptr())
                    })
                }
                _ => Self::X11(None),
            }
        }

        pub fn store(&mut self, board: Board, text: String) {
            match (self, board) {
                (Self::Wayland(wayland), Board::Clipboard) => wayland.store(text),
                (Self::Wayland(wayland), Board::Primary) => wayland.store_primary(text),
                (Self::X11(x11), _) => {
                    connected(x11).map(|x11| x11.set().clipboard(kind(board)).text(text));
                }
            }
        }

        pub fn load(&mut self, board: Board) -> Option<String> {
            match (self, board) {
                (Self::Wayland(wayland), Board::Clipboard) => wayland.load().ok(),
                (Self::Wayland(wayland), Board::Primary) => wayland.load_primary().ok(),
                (Self::X11(x11), _) => connected(x11)?.get().clipboard(kind(board)).text().ok(),
            }
        }
    }

    fn connected(x11: &mut Option<arboard::Clipboard>) -> Option<&mut arboard::Clipboard> {
        *x11 = x11.take().or_else(|| arboard::Clipboard::new().ok());
        x11.as_mut()
    }

    fn kind(board: Board) -> LinuxClipboardKind {
        match board {
            Board::Clipboard => LinuxClipboardKind::Clipboard,
            Board::Primary => LinuxClipboardKind::Primary,
        }
    }
}

/// macOS and Windows have no primary selection, so the window keeps its own.
#[cfg(not(all(unix, not(target_os = "macos"))))]
struct Backend {
    system: Option<arboard::Clipboard>,
    primary: String,
}

#[cfg(not(all(unix, not(target_os = "macos"))))]
impl Backend {
    fn connect(_: &Window) -> Self {
        Self { system: arboard::Clipboard::new().ok(), primary: String::new() }
    }

    fn store(&mut self, board: Board, text: String) {
        match (board, &mut self.system) {
            (Board::Clipboard, Some(system)) => drop(system.set_text(text)),
            (Board::Clipboard, None) => {}
            (Board::Primary, _) => self.primary = text,
        }
    }

    fn load(&mut self, board: Board) -> Option<String> {
        match board {
            Board::Clipboard => self.system.as_mut()?.get_text().ok(),
            Board::Primary => Some(self.primary.clone()),
        }
    }
}
