//! Making frames for the panes that a viewer has on screen.
//!
//! A screen that cannot be read at once is left to a task of its own, so a session that is busy, as in
//! a long reflow, only misses frames while the others go on.

use std::collections::BTreeMap;
use std::mem::take;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use oriel_protocol::viewer::Frame;
use oriel_protocol::{ScreenUpdate, SessionId};
use oriel_screen::copy::CopyView;
use oriel_screen::{Placement, Position, Snapshot};
use oriel_vt::Transcript;
use tokio::sync::{oneshot, watch};
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep_until, timeout_at};

use super::{copy_mode, select};
use crate::blocking;
use crate::state::{AnySession, Host, Pages, Viewer};

/// How long the frames of some panes wait for those of the others, to be drawn together.
const GATHER_TIME: Duration = Duration::from_millis(4);
/// Once the frames of some panes have this many bytes of pixels, the others wait for the next turn.
const MAX_PIXEL_BYTES: usize = 64 << 20;
/// Output can flood in and show nothing, as while an image arrives. It makes no frame, so the viewer
/// sets no pace. After this many readings in a row that found nothing new, each waits for a pause.
const MAX_VAIN_READINGS: u32 = 8;
const PAUSE: Duration = Duration::from_millis(1);

/// What a pane shows.
#[derive(PartialEq)]
struct View {
    screen: Arc<Snapshot>,
    history: Range<u64>,
    scrolled: bool,
    copy: Option<CopyView>,
}

/// A view on its way to the viewer.
struct Unsent {
    view: View,
    /// Those who had asked for it when the reading began.
    _waiters: Vec<oneshot::Sender<()>>,
}

/// One pane on the viewer's screen.
struct Shown {
    session: AnySession,
    showing: u64,
    changes: watch::Receiver<()>,
    /// The task that is reading the session's screen.
    reading: Option<JoinHandle<Unsent>>,
    /// A view that has been read, and waits to be sent.
    unsent: Option<Unsent>,
    sent: Option<View>,
    /// How many readings since then have found the same view.
    vain_readings: u32,
    paused_until: Option<Instant>,
}

pub(super) struct Frames {
    viewer: Arc<Viewer>,
    panes: BTreeMap<SessionId, Shown>,
}

impl Frames {
    pub fn new(viewer: Arc<Viewer>) -> Self {
        Self { viewer, panes: BTreeMap::new() }
    }

    /// Brings the panes in line with what the viewer has on screen.
    pub fn follow_view(&mut self, host: &Host) {
        let state = &mut *self.viewer.state();
        self.panes.retain(|id, shown| {
            state.panes.get(id).is_some_and(|pane| pane.showing == shown.showing)
        });
        for (id, pane) in &state.panes {
            if !self.panes.contains_key(id)
                && let Some(session) = host.any_session(*id)
            {
                self.panes.insert(*id, Shown::new(session, pane.showing));
            }
        }
        for id in take(&mut state.moved) {
            if let Some(shown) = self.panes.get_mut(&id) {
                shown.changes.mark_changed();
            }
        }
    }

    /// The frames of the panes that have changed and whose sessions are not busy.
    pub async fn next(&mut self) -> Vec<Frame> {
        let mut started = Vec::new();
        for pane in self.panes.values_mut() {
            if pane.reading.as_ref().is_some_and(JoinHandle::is_finished) {
                pane.finish_reading().await;
            }
            if pane.reading.is_none() && pane.changes.has_changed().unwrap_or(false) {
                pane.changes.mark_unchanged();
                let latest = pane.unsent.as_ref().map(|unsent| &unsent.view).or(pane.sent.as_ref());
                let earlier = latest.map(|view| view.screen.clone());
                let mut reading =
                    Box::pin(read(pane.session.clone(), self.viewer.clone(), earlier));
                if let Some(unsent) = reading.as_mut().now_or_never() {
                    pane.unsent = Some(unsent);
                } else {
                    pane.reading = Some(tokio::spawn(reading));
                    started.push(pane);
                }
            }
        }
        let deadline = Instant::now() + GATHER_TIME;
        for pane in started {
            // One that is late goes out with later frames.
            let _ = timeout_at(deadline, pane.finish_reading()).await;
        }
        let mut frames = Vec::new();
        for frame in self.panes.values_mut().filter_map(Shown::frame) {
            frames.push(frame);
            if pixel_bytes(&frames) >= MAX_PIXEL_BYTES {
                break;
            }
        }
        frames
    }

    /// Waits until there may be a new frame.
    pub async fn changed(&mut self) {
        let mut changes: FuturesUnordered<_> =
            self.panes.values_mut().map(Shown::changed).collect();
        if changes.next().await.is_none() {
            std::future::pending().await
        }
    }
}

impl Shown {
    fn new(session: AnySession, showing: u64) -> Self {
        let mut changes = session.changes();
        changes.mark_changed();
        Self {
            session,
            showing,
            changes,
            reading: None,
            unsent: None,
            sent: None,
            vain_readings: 0,
            paused_until: None,
        }
    }

    async fn changed(&mut self) {
        if self.reading.is_some() {
            return self.finish_reading().await;
        }
        if let Some(end) = self.paused_until {
            sleep_until(end).await;
            self.paused_until = None;
        }
        let _ = self.changes.changed().await;
        self.changes.mark_changed();
    }

    async fn finish_reading(&mut self) {
        if let Some(reading) = &mut self.reading {
            self.unsent = reading.await.ok();
            self.reading = None;
        }
    }

    /// The pane's next frame, unless it would be the same as the last.
    fn frame(&mut self) -> Option<Frame> {
        let next = self.unsent.take()?.view;
        if self.sent.as_ref() == Some(&next) {
            self.vain_readings = self.vain_readings.saturating_add(1);
            if self.vain_readings > MAX_VAIN_READINGS {
                self.paused_until = Some(Instant::now() + PAUSE);
            }
            return None;
        }
        self.vain_readings = 0;
        let before = self.sent.as_ref().map(|view| &*view.screen);
        let frame = Frame {
            session: self.session.id(),
            screen: ScreenUpdate::between(before, &next.screen),
            history: next.history.clone(),
            scrolled: next.scrolled,
            copy: next.copy.clone(),
        };
        self.sent = Some(next);
        Some(frame)
    }
}

fn pixel_bytes(frames: &[Frame]) -> usize {
    frames.iter().map(|frame| frame.screen.pixel_bytes()).sum()
}

/// Reads a session's screen at the viewer's place in its history, after the screen `earlier`.
async fn read(session: AnySession, viewer: Arc<Viewer>, earlier: Option<Arc<Snapshot>>) -> Unsent {
    let waiters = viewer.state().panes.get_mut(&session.id()).map(|pane| take(&mut pane.waiters));
    let Pages { live, transcript, .. } = select::pages(&session, &viewer).await;
    let top = viewer.state().tops.get(&session.id()).copied();
    let mode = viewer.state().copying.get(&session.id()).cloned();
    let mut view = view(live, &transcript, top);
    view.copy = mode.map(|mode| copy_mode::view(&mode, Arc::make_mut(&mut view.screen)));
    if top.is_some() && !view.scrolled {
        viewer.scroll_to(session.id(), None);
    }
    if !view.screen.images.is_empty() {
        view.screen = Arc::new(decoded(view.screen, earlier).await);
    }
    Unsent { view, _waiters: waiters.unwrap_or_default() }
}

/// Decodes the images that `earlier` lacks on another thread, so that only this pane waits for it.
async fn decoded(screen: Arc<Snapshot>, earlier: Option<Arc<Snapshot>>) -> Snapshot {
    let known = Placement::bitmaps(earlier.as_ref().map_or(&[], |earlier| &earlier.images));
    let has_new = Placement::bitmaps(&screen.images).keys().any(|id| !known.contains_key(id));
    let decode = move || screen.with_pixels(earlier.as_deref());
    if has_new { blocking(decode).await } else { decode() }
}

/// The screen from `top` down, or the live screen if `top` does not lie above that.
fn view(live: Arc<Snapshot>, transcript: &Transcript, top: Option<Position>) -> View {
    if live.modes.alternate_screen {
        return View { screen: live, history: 0..0, scrolled: false, copy: None };
    }
    let history = transcript.range().start..live.top.line;
    let top = top.map(|top| transcript.scroll(top, 0, live.size.cols));
    let Some(top) = top.filter(|top| *top < live.top) else {
        return View { screen: live, history, scrolled: false, copy: None };
    };
    let rows = transcript.view(top, live.size);
    let images = transcript.images(&rows, live.size);
    let mut screen = Snapshot { rows, images, top, ..Snapshot::clone(&live) };
    let history_rows = screen.row_positions().position(|position| position >= live.top);
    let cursor_row =
        history_rows.map(|rows| rows as u16 + live.cursor.row).filter(|row| *row < live.size.rows);
    screen.cursor.row = cursor_row.unwrap_or(0);
    screen.cursor.visible = cursor_row.is_some() && live.cursor.visible;
    View { screen: Arc::new(screen), history, scrolled: true, copy: None }
}
