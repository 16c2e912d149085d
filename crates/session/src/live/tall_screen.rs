//! Reading what a full-screen program would show on a taller screen.
//!
//! The alternate screen has no history, so only the program knows what has scrolled off it. For a
//! moment it is told that the terminal is taller, and what it then draws is also fed to a scratch
//! terminal of that height. The session's own terminal keeps its size and misses no output, and the
//! program redraws it when the true size is back.

use std::sync::Arc;
use std::time::Duration;

use oriel_replay::{Bookmark, Clip, Entry};
use oriel_screen::{Size, Snapshot};
use oriel_vt::Terminal;
use tokio::time::Instant;

use super::state::State;
use super::watch::Watch;
use super::{Session, blocking};
use crate::model::Model;

/// The heights that are tried in turn, as far as they stay within the cells of [`Size::MAX`].
/// Claude Code ignores any height over 2,048.
const HEIGHTS: [u16; 3] = [400, 2048, 16_000];
/// How long a program may take to answer a resize, and then to draw.
const REACTION: Duration = Duration::from_secs(2);
const LONGEST_DRAWING: Duration = Duration::from_secs(5);
/// The silence after which it has drawn a frame.
const DRAWN: Duration = Duration::from_millis(120);

/// What a reader makes of one tall screen.
pub(super) enum Reading<T> {
    Found(T),
    /// What is sought may be above it.
    TooLow,
    /// The program has not filled it yet.
    Undrawn,
}

/// A copy of the session's terminal that has the height which the program is told of.
struct Scratch {
    terminal: Terminal,
    /// How far it has been given the session's output.
    fed: Bookmark,
}

impl Session {
    /// Shows `read` ever taller screens until it finds what it seeks. The true size is back and
    /// redrawn when this returns, and comes back even if the caller stops waiting.
    pub(super) async fn read_taller<T: Send + 'static>(
        self: &Arc<Self>,
        read: impl Fn(&Snapshot) -> Reading<T> + Send + Sync + 'static,
    ) -> Option<T> {
        let session = self.clone();
        let reading = tokio::spawn(async move {
            // No other agent may act on the screen as it is meanwhile.
            let _alone = session.agent_input.lock().await;
            let found = session.try_heights(read).await;
            let restore = |state: &mut State| {
                state.pretended_rows = None;
                state.model.bookmark()
            };
            session.redrawn_since(session.with(restore).await).await;
            found
        });
        reading.await.ok()?
    }

    async fn try_heights<T>(self: &Arc<Self>, read: impl Fn(&Snapshot) -> Reading<T>) -> Option<T> {
        let mut scratch = self.with(|state| Scratch::copy_of(&state.model)).await;
        let Size { cols, rows: true_rows } = scratch.terminal.size();
        let max_cells = usize::from(Size::MAX.cols) * usize::from(Size::MAX.rows);
        let fits =
            |&rows: &u16| rows > true_rows && usize::from(rows) * usize::from(cols) <= max_cells;
        for rows in HEIGHTS.into_iter().filter(fits) {
            self.with(|state| state.pretended_rows = Some(rows)).await;
            let deadline = Instant::now() + LONGEST_DRAWING;
            loop {
                if Instant::now() >= deadline || !self.redrawn_since(scratch.fed).await {
                    return None;
                }
                let clip = self.with(|state| scratch.take_clip(&state.model)).await?;
                let screen;
                (scratch, screen) = blocking(move || {
                    let screen = scratch.play(Size { cols, rows }, &clip);
                    (scratch, screen)
                })
                .await;
                match read(&screen) {
                    Reading::Found(found) => return Some(found),
                    Reading::TooLow => break,
                    Reading::Undrawn => {}
                }
            }
        }
        None
    }

    /// Waits for output after a bookmark and for its end. Says whether any came.
    async fn redrawn_since(self: &Arc<Self>, bookmark: Bookmark) -> bool {
        let has_output = |state: &mut State| {
            (state.model.bookmark().bytes_since(bookmark) > 0).then_some(()).into()
        };
        if Watch::new(self).until(Instant::now() + REACTION, has_output).await.is_none() {
            return false;
        }
        self.silence(DRAWN, Instant::now() + REACTION).await;
        true
    }
}

impl Scratch {
    fn copy_of(model: &Model) -> Self {
        let options = oriel_vt::Options { max_rows: u16::MAX, ..Default::default() };
        let mut terminal = Terminal::new(model.terminal().size(), options);
        terminal.feed(&model.terminal().dump_shown());
        Self { terminal, fed: model.bookmark() }
    }

    /// The output since the last call, if the recorder still holds it.
    fn take_clip(&mut self, model: &Model) -> Option<Clip> {
        let from = std::mem::replace(&mut self.fed, model.bookmark());
        model.clip(from, self.fed)
    }

    /// The screen that the output draws at this size.
    fn play(&mut self, size: Size, clip: &Clip) -> Snapshot {
        if self.terminal.size() != size {
            self.terminal.resize(size);
        }
        clip.for_each(|_, entry| {
            if let Entry::Output(text) = entry {
                self.terminal.feed(text);
            }
        });
        self.terminal.snapshot()
    }
}
