//! Takes over the outer terminal, and gives it back as it was however we end.

use std::io::{self, IsTerminal, Write};
use std::time::Instant;

use oriel_screen::text::printable;
use oriel_screen::{Rgb, Size, Snapshot};

use crate::images::{self, Abilities};
use crate::outer_modes::OuterModes;
use crate::paint::{Label, Painter};
use crate::tty::{self, RawMode};

/// Saves the title, enters the alternate screen, stops wrapping and asks for a cell for each cluster.
pub const ENTER: &str = "\x1b[22;0t\x1b[?1049h\x1b[?7l\x1b[?2027s\x1b[?2027h";
const LEAVE: &str = "\x1b[?2027r\x1b[m\x1b[?7h\x1b[?25h\x1b[?1049l\x1b[23;0t";
/// For a terminal that does not know its size, such as one on a serial line.
const FALLBACK_SIZE: Size = Size { cols: 80, rows: 24 };

/// The whole of the outer terminal, in raw mode and on its alternate screen until this is dropped.
pub struct FullScreen {
    painter: Painter,
    abilities: Abilities,
    modes: OuterModes,
    title: String,
    size: Size,
    _raw: RawMode,
}

impl FullScreen {
    /// Fails unless standard output is a terminal.
    pub fn require_terminal() -> io::Result<()> {
        let message = "standard output is not a terminal (over SSH, use `ssh -t`)";
        if io::stdout().is_terminal() { Ok(()) } else { Err(io::Error::other(message)) }
    }

    /// The outer terminal's size now.
    pub fn terminal_size() -> Size {
        tty::size().unwrap_or(FALLBACK_SIZE)
    }

    pub fn enter() -> io::Result<Self> {
        let full_screen = Self {
            painter: Painter::default(),
            abilities: Abilities::default(),
            modes: OuterModes::default(),
            title: String::new(),
            size: Self::terminal_size(),
            _raw: RawMode::enter()?,
        };
        full_screen.write(ENTER)?;
        Ok(full_screen)
    }

    pub fn size(&self) -> Size {
        self.size
    }

    /// Follows a resize, after which nothing of what the terminal shows can be trusted.
    pub fn resized(&mut self) {
        self.size = Self::terminal_size();
        self.painter.invalidate();
        self.painter.images.graphics = self.abilities.graphics(tty::cell_pixels());
    }

    /// Asks how the terminal takes images, unless it has been asked. Until it says, they show as boxes.
    pub fn ask_about_images(&mut self) -> io::Result<()> {
        if std::mem::replace(&mut self.abilities.is_asked, true) {
            return Ok(());
        }
        // tmux takes kitty's part of the question for a title, and some terminals print it.
        self.painter.invalidate();
        self.write(&format!("{}\x1b]2;{}\x07", images::QUESTION, printable(&self.title)))
    }

    /// Takes any reply of the terminal, and says whether images will now show in another way.
    pub fn take_reply(&mut self, reply: &[u8], background: Rgb) -> bool {
        self.abilities.take(reply);
        self.painter.images.background = background;
        let graphics = self.abilities.graphics(tty::cell_pixels());
        std::mem::replace(&mut self.painter.images.graphics, graphics) != graphics
    }

    /// When to show the screen again, for the next frame of an animation.
    pub fn next_image_frame(&self) -> Option<Instant> {
        self.painter.images.next_frame
    }

    /// The screen's row that is shown at the top.
    pub fn first_row(&self) -> u16 {
        self.painter.first_row
    }

    /// Moves down or up a screen that is taller than the terminal.
    pub fn pan(&mut self, rows: i16) {
        self.painter.first_row = self.painter.first_row.saturating_add_signed(rows);
        self.painter.panned = true;
    }

    /// Draws `screen` in one synchronized update, and sets the modes.
    pub fn show(
        &mut self,
        screen: &Snapshot,
        modes: OuterModes,
        label: Option<&Label>,
    ) -> io::Result<()> {
        let mut out = String::from("\x1b[?2026h");
        self.modes.change(modes, &mut out);
        if self.title != screen.title {
            self.title.clone_from(&screen.title);
            out.push_str(&format!("\x1b]2;{}\x07", printable(&self.title)));
        }
        self.painter.paint(screen, self.size, label, &mut out);
        out.push_str("\x1b[?2026l");
        self.write(&out)
    }

    /// Writes a sequence that draws nothing.
    pub fn write(&self, text: &str) -> io::Result<()> {
        let mut out = io::stdout().lock();
        out.write_all(text.as_bytes())?;
        out.flush()
    }
}

impl Drop for FullScreen {
    fn drop(&mut self) {
        let mut out = String::new();
        self.painter.images.remove_all(&mut out);
        self.modes.change(OuterModes::default(), &mut out);
        _ = self.write(&(out + LEAVE));
    }
}
