//! What the window keeps for a session that it has shown.

use std::ops::Range;

use oriel_protocol::viewer::Frame;
use oriel_render::{ImageClock, Rect};
use oriel_screen::copy::CopyView;
use oriel_screen::{Size, Snapshot};

use crate::geometry::{Measures, PaneArea};
use crate::text::selection::Selection;

/// A pane's latest screen and its selection.
pub struct Pane {
    pub screen: Snapshot,
    pub clock: ImageClock,
    /// The lines from the oldest one that is kept up to the live screen's top line.
    pub history: Range<u64>,
    pub scrolled: bool,
    /// What copy mode shows, while the pane is in it.
    pub copy: Option<CopyView>,
    pub selection: Option<Selection>,
    /// Whether no update has arrived since the pane came into view.
    pub stale: bool,
}

/// A pane's scrollbar.
pub struct Scrollbar {
    pub track: Rect,
    pub thumb: Rect,
    history: Range<u64>,
}

impl Pane {
    pub fn new(size: Size) -> Self {
        Self {
            screen: Snapshot::blank(size),
            clock: ImageClock::default(),
            history: 0..0,
            scrolled: false,
            copy: None,
            selection: None,
            stale: true,
        }
    }

    pub fn update(&mut self, frame: Frame) {
        let screen = frame.screen.apply(Some(&self.screen));
        // The main and the alternate screen number their lines separately, so a selection on one
        // means nothing on the other.
        if screen.modes.alternate_screen != self.screen.modes.alternate_screen {
            self.selection = None;
        }
        self.screen = screen;
        self.history = frame.history;
        self.scrolled = frame.scrolled;
        self.copy = frame.copy;
        self.stale = false;
    }

    /// `None` when there is no history.
    pub fn scrollbar(&self, area: &PaneArea, measures: Measures) -> Option<Scrollbar> {
        let lines = self.history.end.checked_sub(self.history.start).filter(|&lines| lines > 0)?;
        let body = area.body;
        let width = measures.px(10);
        let rows = u64::from(area.size.rows);
        let track = Rect { x: body.right() - width as i32, width, ..body };
        let share = (u64::from(track.height) * rows / (lines + rows)) as u32;
        let height = share.max(measures.px(28)).min(track.height);
        let above = self.screen.top.line.saturating_sub(self.history.start).min(lines);
        let y = track.y + (u64::from(track.height - height) * above / lines) as i32;
        Some(Scrollbar { track, thumb: Rect { y, height, ..track }, history: self.history.clone() })
    }
}

impl Scrollbar {
    /// The top line when the thumb's top is at `y`; `None` for the live screen.
    pub fn line_at(&self, y: i32) -> Option<u64> {
        let travel = u64::from(self.track.height - self.thumb.height);
        let moved = (y - self.track.y).max(0) as u64;
        let lines = self.history.end - self.history.start;
        (moved < travel).then(|| self.history.start + lines * moved / travel)
    }
}
