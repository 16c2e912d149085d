//! The terminal's state, and what each token does to it.
//!
//! `dispatch` routes tokens. The other modules each add the methods for one family of sequences.
//! Where standards differ, we do what xterm does.

mod charset;
mod color;
mod dispatch;
mod dump;
mod edit;
mod held;
mod images;
mod mode;
mod motion;
mod notify;
mod osc;
mod print;
mod prompt;
mod rect;
mod repair;
mod repeat;
mod report;
mod resize;
mod restore;
mod sgr;

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use oriel_screen::{ColorOverrides, CursorShape, Position, Progress, Row, Size, Snapshot};

use self::charset::Charsets;
pub use self::dump::{Scope, dump_lines};
use self::edit::Erase;
pub use self::held::Held;
use self::images::Images;
pub use self::mode::Mode;
use self::mode::ScreenKind;
use self::notify::PartialNotification;
use crate::event::Outbox;
use crate::image::MAX_GALLERY_BYTES;
use crate::pen::Pen;
use crate::store::{Grid, History, LineMut};
use crate::{Event, Options, Transcript};

const TAB_WIDTH: usize = 8;

/// Everything that DECSC saves.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Cursor {
    row: usize,
    col: usize,
    /// The last column has been written, so the next character wraps first.
    pending_wrap: bool,
    /// DECOM: positions count from the margins.
    origin: bool,
    pen: Pen,
    charsets: Charsets,
}

/// What the primary and the alternate screen each have for themselves.
#[derive(Debug)]
struct Screen {
    grid: Grid,
    saved: Cursor,
    /// The kitty keyboard protocol's stack of flags.
    keyboard: Vec<u8>,
}

impl Screen {
    fn new(grid: Grid) -> Self {
        Self { grid, saved: Cursor::default(), keyboard: Vec::new() }
    }
}

/// The character that was printed last, while nothing else has come since.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Printed {
    c: char,
    /// Its cell is not plain, so even a plain character might join it.
    sticky: bool,
}

#[derive(Debug)]
pub struct Emulator {
    pub options: Options,
    pub outbox: Outbox,
    /// A synchronized update has begun since this was last cleared.
    pub update_began: bool,
    /// A shell mark or a whole image has come since this was last cleared.
    pub marked: bool,
    cols: usize,
    rows: usize,
    /// The screen that is shown.
    screen: Screen,
    /// The other one of the primary and the alternate screen. The latter has no rows until its first use.
    hidden: Screen,
    pub history: History,
    pub images: Images,
    cursor: Cursor,
    printed: Option<Printed>,
    /// The rows between the top and bottom margins.
    region: Range<usize>,
    /// The columns between the left and right margins.
    margins: Range<usize>,
    tabs: Vec<bool>,
    modes: Mode,
    /// What XTSAVE saved.
    saved_modes: Mode,
    modify_other_keys: u8,
    cursor_shape: Option<CursorShape>,
    cursor_blink: Option<bool>,
    /// SPA has come since the last reset, so erasing respects its protection.
    guarded: bool,
    /// DECSACE: attribute changes apply to a rectangle, not to a stream of cells.
    exact_extent: bool,
    colors: Arc<ColorOverrides>,
    title: String,
    /// The titles that the program has saved, oldest first.
    titles: Vec<String>,
    progress: Option<Progress>,
    /// The lines of the prompt that the shell has said it redraws, until its next mark.
    redrawn_lines: Option<RangeInclusive<u64>>,
    partial_notification: PartialNotification,
}

impl Emulator {
    pub fn new(size: Size, options: Options) -> Self {
        let size = options.clamp(size);
        let primary = Grid::blank(size.cols.into(), size.rows.into());
        Self::on_grids([primary, Grid::blank(0, 0)], size, options)
    }

    /// A new terminal on two blank grids.
    fn on_grids([primary, alternate]: [Grid; 2], size: Size, options: Options) -> Self {
        let cols = size.cols.into();
        let rows = size.rows.into();
        let mut history = History::default();
        history.configure(&options);
        Self {
            options,
            outbox: Outbox::default(),
            update_began: false,
            marked: false,
            cols,
            rows,
            screen: Screen::new(primary),
            hidden: Screen::new(alternate),
            history,
            images: Images::default(),
            cursor: Cursor::default(),
            printed: None,
            region: 0..rows,
            margins: 0..cols,
            tabs: (0..cols).map(|col| col % TAB_WIDTH == 0).collect(),
            modes: Mode::INITIAL,
            saved_modes: Mode::INITIAL,
            modify_other_keys: 0,
            cursor_shape: None,
            cursor_blink: None,
            guarded: false,
            exact_extent: false,
            colors: Arc::default(),
            title: String::new(),
            titles: Vec::new(),
            progress: None,
            redrawn_lines: None,
            partial_notification: PartialNotification::default(),
        }
    }

    pub fn size(&self) -> Size {
        Size { cols: self.cols as u16, rows: self.rows as u16 }
    }

    pub fn set_options(&mut self, options: Options) {
        let old = std::mem::replace(&mut self.options, options);
        self.history.configure(&self.options);
        if old.palette != self.options.palette && self.modes.contains(Mode::THEME_REPORTS) {
            self.report_theme();
        }
        if old.cell_pixels != self.options.cell_pixels {
            self.report_resize();
        }
    }

    fn on_alternate(&self) -> bool {
        self.modes.contains(Mode::ALTERNATE)
    }

    /// The line under the cursor.
    #[inline]
    fn line(&mut self) -> LineMut<'_> {
        self.screen.grid.at(self.cursor.row)
    }

    /// The primary screen and its cursor, which under the alternate screen is the saved one.
    fn primary(&self) -> (&Screen, &Cursor) {
        if self.on_alternate() {
            (&self.hidden, &self.hidden.saved)
        } else {
            (&self.screen, &self.cursor)
        }
    }

    /// The position of the first cell in a row of the primary screen.
    fn row_position(&self, row: usize) -> Position {
        let (screen, _) = self.primary();
        let above = (0..row).map(|row| screen.grid.get(row));
        above.fold(self.history.end(), |at, line| match line.wrap_at() {
            0 => Position::start_of(at.line + 1),
            width => Position { col: at.col + width as u32, ..at },
        })
    }

    pub fn cursor_position(&self) -> Position {
        let (_, cursor) = self.primary();
        let start = self.row_position(cursor.row);
        Position { col: start.col + cursor.col as u32 + u32::from(cursor.pending_wrap), ..start }
    }

    pub fn is_wrap_pending(&self) -> bool {
        self.cursor.pending_wrap
    }

    pub fn snapshot(&mut self) -> Snapshot {
        let rows = self.screen.grid.snapshot(self.rows);
        self.snapshot_with(rows)
    }

    fn snapshot_with(&mut self, rows: Vec<Arc<Row>>) -> Snapshot {
        Snapshot {
            size: self.size(),
            images: self.images_in_view(&rows),
            rows,
            top: if self.on_alternate() { Position::default() } else { self.history.end() },
            cursor: oriel_screen::Cursor {
                row: self.cursor.row as u16,
                col: self.cursor.col as u16,
                visible: self.modes.contains(Mode::CURSOR_VISIBLE),
                shape: self.cursor_shape,
                blink: self.cursor_blink,
            },
            modes: self.modes(),
            colors: self.colors.clone(),
            title: self.title.clone(),
            progress: self.progress,
        }
    }

    /// The position of the primary screen's top left cell, and its rows.
    pub fn primary_rows(&mut self) -> (Position, Vec<Arc<Row>>) {
        let screen = if self.on_alternate() { &mut self.hidden } else { &mut self.screen };
        (self.history.end(), screen.grid.snapshot(self.rows))
    }

    /// How many rows of the primary screen are part of the transcript.
    fn transcript_rows(&self) -> usize {
        let (screen, cursor) = self.primary();
        screen.grid.used_rows().max(cursor.row + 1)
    }

    pub fn transcript(&mut self) -> Transcript {
        let used = self.transcript_rows();
        let gallery = self.images.gallery.clone();
        let screen = if self.on_alternate() { &mut self.hidden } else { &mut self.screen };
        Transcript::new(self.history.archive(), screen.grid.printed_rows(used), gallery)
    }

    /// Removes the history for good.
    pub fn forget_history(&mut self) {
        self.history.restart(self.history.end().line);
        self.forget_unseen_images();
    }

    /// ED 3. The lines leave the transcript, but stay for [`Transcript::with_cleared_from`].
    fn clear_history(&mut self) {
        self.history.clear();
        self.tidy_images(MAX_GALLERY_BYTES, None);
        self.outbox.event(Event::HistoryCleared);
    }

    /// DECSTR.
    fn soft_reset(&mut self) {
        self.modes = (self.modes - Mode::SOFT_RESET) | (Mode::INITIAL & Mode::SOFT_RESET);
        self.reset_margins();
        let Cursor { row, col, pending_wrap, .. } = self.cursor;
        self.cursor = Cursor { row, col, pending_wrap, ..Cursor::default() };
        self.screen.saved = Cursor::default();
        self.guarded = false;
        self.cursor_shape = None;
        self.cursor_blink = None;
        self.modify_other_keys = 0;
    }

    /// RIS: a new terminal, except that line numbers go on counting.
    fn reset(&mut self) {
        if self.modes.contains(Mode::WIDE) {
            self.set_private_mode(3, false);
        }
        self.set_title("");
        self.set_progress(None);
        self.switch_screen(ScreenKind::Primary);
        self.erase_screen(Erase::All);
        self.clear_history();
        let grids = [self.screen.grid.take_cleared(), self.hidden.grid.take_cleared()];
        let old = std::mem::replace(self, Self::on_grids(grids, self.size(), self.options.clone()));
        self.modes |= old.modes & Mode::OF_PSEUDOCONSOLE;
        self.history = old.history;
        self.images = old.images.after_reset();
        self.outbox = old.outbox;
        self.outbox.event(Event::Reset);
    }
}
