//! The clipboard and the primary selection, on a thread of their own: reading waits for whichever
//! program owns the text, and that program may hang.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};

pub use oriel_protocol::viewer::ClipboardKind as Board;
use winit::window::Window;

type Job = Box<dyn FnOnce(&mut Boards) + Send>;

/// A handle to the thread.
pub struct Clipboard(Sender<Job>);

impl Clipboard {
    /// On Wayland, dropped files come the same way as pastes; `dropped` gets those.
    #[cfg_attr(not(all(unix, not(target_os = "macos"))), expect(unused_variables))]
    pub fn new(window: Arc<Window>, dropped: Box<dyn Fn(PathBuf) + Send>) -> Self {
        let (jobs, queue) = channel::<Job>();
        std::thread::spawn(move || {
            let mut boards = Boards {
                #[cfg(all(unix, not(target_os = "macos")))]
                wayland: super::wayland::Exchange::connect(window, dropped),
                ..Boards::default()
            };
            queue.into_iter().for_each(|job| job(&mut boards));
        });
        Self(jobs)
    }

    pub fn store(&self, board: Board, text: String) {
        self.0.send(Box::new(move |boards| _ = boards.store(board, text))).ok();
    }

    /// Calls `done` with the text, which is empty if there is none.
    pub fn load(&self, board: Board, done: impl FnOnce(String) + Send + 'static) {
        self.0.send(Box::new(move |boards| done(boards.load(board).unwrap_or_default()))).ok();
    }
}

#[derive(Default)]
struct Boards {
    #[cfg(all(unix, not(target_os = "macos")))]
    wayland: Option<super::wayland::Exchange>,
    /// Connected on first use.
    system: Option<arboard::Clipboard>,
    /// macOS and Windows have no primary selection, so there the window keeps its own.
    #[cfg(not(all(unix, not(target_os = "macos"))))]
    primary: String,
}

impl Boards {
    fn system(&mut self) -> Option<&mut arboard::Clipboard> {
        self.system = self.system.take().or_else(|| arboard::Clipboard::new().ok());
        self.system.as_mut()
    }
}

#[cfg(all(unix, not(target_os = "macos")))]
impl Boards {
    fn store(&mut self, board: Board, text: String) -> Option<()> {
        use arboard::SetExtLinux;
        match &self.wayland {
            Some(wayland) => wayland.store(board, text),
            None => self.system()?.set().clipboard(Self::kind(board)).text(text).ok(),
        }
    }

    fn load(&mut self, board: Board) -> Option<String> {
        use arboard::GetExtLinux;
        match &self.wayland {
            Some(wayland) => wayland.load(board),
            None => self.system()?.get().clipboard(Self::kind(board)).text().ok(),
        }
    }

    fn kind(board: Board) -> arboard::LinuxClipboardKind {
        match board {
            Board::Clipboard => arboard::LinuxClipboardKind::Clipboard,
            Board::Primary => arboard::LinuxClipboardKind::Primary,
        }
    }
}

#[cfg(not(all(unix, not(target_os = "macos"))))]
impl Boards {
    fn store(&mut self, board: Board, text: String) -> Option<()> {
        match board {
            Board::Clipboard => self.system()?.set_text(text).ok()?,
            Board::Primary => self.primary = text,
        }
        Some(())
    }

    fn load(&mut self, board: Board) -> Option<String> {
        match board {
            Board::Clipboard => self.system()?.get_text().ok(),
            Board::Primary => Some(self.primary.clone()),
        }
    }
}
