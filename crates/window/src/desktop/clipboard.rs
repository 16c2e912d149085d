//! The clipboard and the primary selection, on a thread of their own: reading waits for whichever
//! program owns the text, and that program may hang.

use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};

use oriel_protocol::viewer::ClipboardKind;
use winit::window::Window;

use super::OnDrop;
#[cfg(all(unix, not(target_os = "macos")))]
use super::x11_selection::Selection;

type Job = Box<dyn FnOnce(&mut Clipboards) + Send>;

/// What the clipboard holds.
#[derive(PartialEq, Eq)]
pub enum Content {
    Text(String),
    Png(Vec<u8>),
}

/// A handle to the thread.
pub struct Clipboard {
    jobs: Sender<Job>,
}

impl Clipboard {
    /// On Wayland and X11, dropped files come the same way as pastes; `dropped` gets those.
    #[cfg_attr(not(all(unix, not(target_os = "macos"))), expect(unused_variables))]
    pub fn new(window: Arc<Window>, dropped: OnDrop) -> Self {
        let (jobs, queue) = channel::<Job>();
        std::thread::spawn(move || {
            let mut clipboards = Clipboards {
                #[cfg(all(unix, not(target_os = "macos")))]
                wayland: Clipboards::listen(window, dropped),
                ..Clipboards::default()
            };
            for job in queue {
                job(&mut clipboards);
            }
        });
        Self { jobs }
    }

    pub fn store(&self, kind: ClipboardKind, text: String) {
        self.jobs.send(Box::new(move |clipboards| _ = clipboards.store(kind, text))).ok();
    }

    /// Calls `done` with the text, which is empty if there is none.
    pub fn load(&self, kind: ClipboardKind, done: impl FnOnce(String) + Send + 'static) {
        self.jobs
            .send(Box::new(move |clipboards| done(clipboards.load(kind).unwrap_or_default())))
            .ok();
    }

    /// Calls `done` with the clipboard's text, or with its image if it has no text.
    pub fn load_text_or_image(&self, done: impl FnOnce(Content) + Send + 'static) {
        self.jobs.send(Box::new(move |clipboards| done(clipboards.content()))).ok();
    }

    /// Notes what the clipboard holds now, for [`Clipboard::store_unless_changed`].
    pub fn note(&self) {
        self.jobs.send(Box::new(|clipboards| clipboards.noted = Some(clipboards.content()))).ok();
    }

    /// Stores `text` if the clipboard still holds what was noted. Tells `done` whether it did.
    pub fn store_unless_changed(&self, text: String, done: impl FnOnce(bool) + Send + 'static) {
        let job = move |clipboards: &mut Clipboards| {
            let content = clipboards.content();
            // On X11 the clipboard empties when the program that owns it ends.
            let is_empty = content == Content::Text(String::new());
            let may_store = clipboards.noted.take() == Some(content) || is_empty;
            if may_store {
                clipboards.store(ClipboardKind::Clipboard, text);
            }
            done(may_store);
        };
        self.jobs.send(Box::new(job)).ok();
    }

    /// Calls `done` with a token that lets another window take the focus, if Wayland gives one.
    #[cfg(all(unix, not(target_os = "macos")))]
    pub fn request_activation_token(&self, done: impl FnOnce(Option<String>) + Send + 'static) {
        let job = move |clipboards: &mut Clipboards| {
            done(clipboards.wayland.as_ref().and_then(|wayland| wayland.activation_token()));
        };
        self.jobs.send(Box::new(job)).ok();
    }
}

#[derive(Default)]
struct Clipboards {
    #[cfg(all(unix, not(target_os = "macos")))]
    wayland: Option<super::wayland::WaylandClipboard>,
    /// Connected on first use.
    system: Option<arboard::Clipboard>,
    noted: Option<Content>,
    /// macOS and Windows have no primary selection, so there the window keeps its own.
    #[cfg(not(all(unix, not(target_os = "macos"))))]
    primary: String,
}

impl Clipboards {
    fn system(&mut self) -> Option<&mut arboard::Clipboard> {
        if self.system.is_none() {
            self.system = arboard::Clipboard::new().ok();
        }
        self.system.as_mut()
    }

    /// The clipboard's text, or its image if it has no text.
    fn content(&mut self) -> Content {
        let text = self.load(ClipboardKind::Clipboard).unwrap_or_default();
        let png = if text.is_empty() { self.load_png() } else { None };
        png.map_or(Content::Text(text), Content::Png)
    }
}

#[cfg(all(unix, not(target_os = "macos")))]
impl Clipboards {
    /// Begins to take dropped files. On Wayland, the same connection has the clipboards.
    fn listen(window: Arc<Window>, dropped: OnDrop) -> Option<super::wayland::WaylandClipboard> {
        let Some(id) = super::x11::id_of(&window) else {
            return super::wayland::WaylandClipboard::connect(window, dropped);
        };
        std::thread::spawn(move || super::xdnd::take_drops(id, &dropped).ok());
        None
    }

    fn store(&mut self, kind: ClipboardKind, text: String) -> Option<()> {
        use arboard::SetExtLinux;
        match &self.wayland {
            Some(wayland) => wayland.store(kind, text),
            None => self.system()?.set().clipboard(Self::for_arboard(kind)).text(text).ok(),
        }
    }

    fn load(&mut self, kind: ClipboardKind) -> Option<String> {
        use arboard::GetExtLinux;
        match &self.wayland {
            Some(wayland) => wayland.load(kind),
            None if Selection::connect(kind)?.has_image_and_no_text() => None,
            None => self.system()?.get().clipboard(Self::for_arboard(kind)).text().ok(),
        }
    }

    fn load_png(&self) -> Option<Vec<u8>> {
        match &self.wayland {
            Some(wayland) => wayland.load_png(),
            None => Selection::connect(ClipboardKind::Clipboard)?.load_png(),
        }
    }

    fn for_arboard(kind: ClipboardKind) -> arboard::LinuxClipboardKind {
        match kind {
            ClipboardKind::Clipboard => arboard::LinuxClipboardKind::Clipboard,
            ClipboardKind::Primary => arboard::LinuxClipboardKind::Primary,
        }
    }
}

#[cfg(not(all(unix, not(target_os = "macos"))))]
impl Clipboards {
    fn store(&mut self, kind: ClipboardKind, text: String) -> Option<()> {
        match kind {
            ClipboardKind::Clipboard => self.system()?.set_text(text).ok()?,
            ClipboardKind::Primary => self.primary = text,
        }
        Some(())
    }

    fn load(&mut self, kind: ClipboardKind) -> Option<String> {
        match kind {
            ClipboardKind::Clipboard => self.system()?.get_text().ok(),
            ClipboardKind::Primary => Some(self.primary.clone()),
        }
    }

    fn load_png(&mut self) -> Option<Vec<u8>> {
        let image = self.system()?.get_image().ok()?;
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, image.width as u32, image.height as u32);
        encoder.set_color(png::ColorType::Rgba);
        encoder.write_header().ok()?.write_image_data(&image.bytes).ok()?;
        Some(file)
    }
}
