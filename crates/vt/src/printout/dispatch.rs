//! Routes each token to the page that it is meant for. Modes, styles and queries are ignored.

use std::ops::ControlFlow;

use oriel_screen::Size;

use super::FullScreen;
use super::page::{Page, SavedCursor};
use crate::parser::{Csi, Handler};

/// The most lines that the alternate screen keeps of what scrolls off it.
const MAX_ALTERNATE_LINES: usize = 100_000;
/// An excursion that writes more lines than this is not going to return.
const MAX_ASIDE_LINES: usize = 2000;
/// Output with more invalid bytes than this is a binary file, whose sequences are there by chance.
const MAX_INVALID_BYTES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Target {
    Main,
    Aside,
    Alternate,
}

#[derive(Clone, Debug)]
pub struct Pages {
    pub main: Page,
    /// What is drawn elsewhere between saving and restoring the cursor, such as a status bar.
    pub aside: Page,
    pub alternate: Page,
    pub full_screen: FullScreen,
    target: Target,
    saved: Option<SavedCursor>,
    last_char: Option<char>,
    invalid_bytes: usize,
}

impl Pages {
    pub fn new(size: Size) -> Self {
        Self {
            main: Page::new(size),
            aside: Page::new(size),
            alternate: Page::new(size),
            full_screen: FullScreen::Kept,
            target: Target::Main,
            saved: None,
            last_char: None,
            invalid_bytes: 0,
        }
    }

    pub fn size(&self) -> Size {
        self.main.size
    }

    pub fn resize(&mut self, size: Size) {
        for page in [&mut self.main, &mut self.aside, &mut self.alternate] {
            page.size = size;
        }
    }

    fn page(&mut self) -> &mut Page {
        match self.target {
            Target::Main => &mut self.main,
            Target::Aside => &mut self.aside,
            Target::Alternate => &mut self.alternate,
        }
    }

    fn print_plain(&mut self, text: &str) {
        self.last_char = text.chars().next_back();
        self.page().print(text);
    }

    /// Whether sequences are ignored, so that those in a binary file cannot draw over true output.
    fn is_binary(&self) -> bool {
        self.invalid_bytes > MAX_INVALID_BYTES && self.target != Target::Alternate
    }

    fn line_feed(&mut self) {
        self.page().line_feed();
        if self.target == Target::Aside && self.aside.len() > MAX_ASIDE_LINES {
            self.stay_aside();
        }
        if self.alternate.len() > MAX_ALTERNATE_LINES && self.alternate.pop_settled().is_some() {
            self.full_screen = FullScreen::Dropped;
        }
    }

    /// The cursor is not coming back, so what was drawn aside is simply the output that follows.
    fn stay_aside(&mut self) {
        if self.target == Target::Aside {
            let aside = std::mem::replace(&mut self.aside, Page::new(self.main.size));
            self.main.extend(aside);
            self.target = Target::Main;
        }
        self.saved = None;
    }

    fn go_to(&mut self, row: usize, col: usize) {
        if self.target == Target::Main && self.saved.is_some() {
            self.target = Target::Aside;
        }
        // Going home to draw over everything is one more way to clear the screen.
        if self.target == Target::Main && (row, col) == (0, 0) {
            self.main.start_afresh();
        }
        self.page().go_to(row, col);
    }

    fn save_cursor(&mut self) {
        if self.target != Target::Alternate {
            self.stay_aside();
            self.saved = Some(self.main.save());
        }
    }

    fn restore_cursor(&mut self) {
        if self.target != Target::Alternate
            && let Some(saved) = self.saved.take()
        {
            self.target = Target::Main;
            self.main.restore(saved);
        }
    }

    /// Clearing the primary screen keeps its text. On the alternate one it is part of redrawing.
    fn clear(&mut self) {
        if self.target == Target::Alternate {
            return self.wipe_alternate();
        }
        self.stay_aside();
        self.main.start_afresh();
    }

    fn wipe_alternate(&mut self) {
        if self.alternate.has_text() {
            self.full_screen = FullScreen::Dropped;
        }
        self.alternate = Page::new(self.size());
    }

    fn leave_alternate(&mut self) {
        if self.target == Target::Alternate {
            self.wipe_alternate();
            self.target = Target::Main;
        }
    }

    fn repeat(&mut self, count: usize) {
        if let Some(c) = self.last_char {
            let count = count.min(Size::MAX.cols.into());
            self.page().print(&c.to_string().repeat(count));
        }
    }

    fn plain_csi(&mut self, csi: &Csi, last: u8) {
        let count = csi.or(0, 1);
        let page = self.page();
        match (last, csi.get(0)) {
            (b'@', _) => page.insert_cells(count),
            (b'A', _) => page.up(count),
            (b'B' | b'e', _) => page.down(count),
            (b'C' | b'a', _) => page.right(count),
            (b'D', _) => page.left(count),
            (b'E', _) => {
                page.down(count);
                page.carriage_return();
            }
            (b'F', _) => {
                page.up(count);
                page.carriage_return();
            }
            (b'G' | b'`', _) => page.go_to_col(count - 1),
            (b'H' | b'f', _) => self.go_to(count - 1, csi.or(1, 1) - 1),
            (b'J', 0) if page.is_home() => self.clear(),
            (b'J', 0) => self.page().erase_below(),
            (b'J', 2) => self.clear(),
            (b'K', 0) => page.erase_right(),
            (b'K', 1) => page.erase_left(),
            (b'K', 2) => page.erase_row(),
            (b'L', _) => page.insert_lines(count),
            (b'M', _) => page.delete_lines(count),
            (b'P', _) => page.delete_cells(count),
            (b'X', _) => page.erase_cells(count),
            (b'b', _) => self.repeat(count),
            (b'd', _) => {
                let col = page.screen_col();
                self.go_to(count - 1, col);
            }
            (b's', 0) => self.save_cursor(),
            (b'u', 0) => self.restore_cursor(),
            _ => {}
        }
    }
}

impl Handler for Pages {
    fn print(&mut self, text: &str, ascii: bool) {
        if !ascii && !self.is_binary() {
            self.invalid_bytes += text.matches(char::REPLACEMENT_CHARACTER).count();
        }
        // In UTF-8 every C1 control starts with this byte.
        if ascii || memchr::memchr(0xc2, text.as_bytes()).is_none() {
            return self.print_plain(text);
        }
        for piece in text.split(char::is_control).filter(|piece| !piece.is_empty()) {
            self.print_plain(piece);
        }
    }

    fn control(&mut self, byte: u8) {
        match byte {
            b'\r' => self.page().carriage_return(),
            b'\n' | 0x0b | 0x0c => self.line_feed(),
            b'\t' => self.page().tab(),
            0x08 => self.page().left(1),
            _ => {}
        }
    }

    fn escape(&mut self, intermediate: u8, last: u8) {
        match (intermediate, last) {
            _ if self.is_binary() => {}
            (0, b'7') => self.save_cursor(),
            (0, b'8') => self.restore_cursor(),
            (0, b'D') => self.line_feed(),
            (0, b'E') => {
                self.page().carriage_return();
                self.line_feed();
            }
            (0, b'M') => self.page().up(1),
            (0, b'c') => {
                self.leave_alternate();
                self.clear();
            }
            _ => {}
        }
    }

    fn csi(&mut self, csi: &Csi, last: u8) -> ControlFlow<()> {
        let switches = || csi.params().iter().any(|mode| matches!(mode, 47 | 1047 | 1049));
        match (csi.marker, csi.intermediate, last) {
            (0, 0, b'm') => {}
            (0, 0, _) if !self.is_binary() => self.plain_csi(csi, last),
            (b'?', 0, b'h') if switches() => {
                self.stay_aside();
                self.target = Target::Alternate;
            }
            (b'?', 0, b'l') if switches() => self.leave_alternate(),
            _ => {}
        }
        ControlFlow::Continue(())
    }

    fn osc(&mut self, _: &str, _: &'static str) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    fn dcs(&mut self, _: &str) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}
