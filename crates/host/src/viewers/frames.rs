//! The sending half of a viewer's connection: session lists, queued messages and frames.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::select_all;
use oriel_protocol::endpoint::Stream;
use oriel_protocol::viewer::{Answer, ClipboardKind, Frame, SessionInfo, ToViewer, ViewerCall};
use oriel_protocol::{Level, ScreenUpdate, SessionId, packet};
use oriel_screen::{Position, Snapshot};
use tokio::io::AsyncWriteExt;
use tokio::sync::watch;

use super::viewer::Viewer;
use crate::host::{Host, Hosted};
use crate::session::State;

/// What a viewer has of one pane.
struct Shown {
    hosted: Arc<Hosted>,
    showing: u64,
    changes: watch::Receiver<()>,
    sent: Option<(Arc<Snapshot>, Range<u64>, bool)>,
}

pub(super) async fn send(host: &Arc<Host>, viewer: &Viewer, mut writer: &Stream) -> io::Result<()> {
    let mut panes: BTreeMap<SessionId, Shown> = BTreeMap::new();
    loop {
        let mut out = Vec::new();
        let (sessions, messages, drawing) = {
            let mut state = viewer.state();
            follow_view(host, &mut panes, &mut state);
            (
                std::mem::take(&mut state.changed_sessions),
                std::mem::take(&mut state.outbox),
                state.drawing,
            )
        };
        if !sessions.is_empty() {
            let in_windows = host.desk.state().windows.open_sessions();
            for id in sessions {
                let info = host.session(id).map(|hosted| info(&hosted, in_windows.contains(&id)));
                packet::append(&mut out, &info.map_or(ToViewer::Gone(id), ToViewer::Session));
            }
        }
        messages.iter().for_each(|message| packet::append(&mut out, message));
        answer_clipboard_requests(host);
        let mut frames = Vec::new();
        for pane in panes
            .values_mut()
            .filter(|pane| !drawing && pane.changes.has_changed().unwrap_or(false))
        {
            frames.extend(pane.frame(viewer).await);
        }
        let drawing = drawing || !frames.is_empty();
        if !frames.is_empty() {
            viewer.state().drawing = true;
            packet::append(&mut out, &ToViewer::Frames(frames));
        }
        writer.write_all(&out).await?;

        let changes: Vec<_> =
            panes.values_mut().filter(|_| !drawing).map(|pane| Box::pin(pane.changed())).collect();
        if changes.is_empty() {
            viewer.wake.notified().await;
        } else {
            tokio::select! {
                () = viewer.wake.notified() => {}
                _ = select_all(changes) => {}
            }
        }
    }
}

/// Brings `panes` in line with what the viewer has on screen.
fn follow_view(
    host: &Host,
    panes: &mut BTreeMap<SessionId, Shown>,
    state: &mut super::viewer::ViewerState,
) {
    panes.retain(|id, shown| state.panes.get(id).is_some_and(|pane| pane.showing == shown.showing));
    for (id, pane) in &state.panes {
        if !panes.contains_key(id)
            && let Some(hosted) = host.session(*id)
        {
            let changes = hosted.session.changes();
            panes.insert(*id, Shown { hosted, showing: pane.showing, changes, sent: None });
            state.moved.insert(*id);
        }
    }
    for id in std::mem::take(&mut state.moved) {
        panes.entry(id).and_modify(|shown| shown.changes.mark_changed());
    }
}

impl Shown {
    async fn changed(&mut self) {
        let _ = self.changes.changed().await;
        self.changes.mark_changed();
    }

    /// The pane's next frame, unless it would be the same as the last.
    async fn frame(&mut self, viewer: &Viewer) -> Option<Frame> {
        let session = self.hosted.id;
        let mut state = self.hosted.session.lock().await;
        self.changes.mark_unchanged();
        let top = viewer.state().tops.get(&session).copied();
        let next = view(&mut state, top);
        drop(state);
        if top.is_some() && !next.2 {
            viewer.scroll_to(session, None);
        }
        if self.sent.as_ref() == Some(&next) {
            return None;
        }
        let screen =
            ScreenUpdate::between(self.sent.as_ref().map(|(snapshot, ..)| &**snapshot), &next.0);
        let frame = Frame { session, screen, history: next.1.clone(), scrolled: next.2 };
        self.sent = Some(next);
        Some(frame)
    }
}

/// The screen from `top` down, the history's extent, and whether that differs from the live screen.
fn view(state: &mut State, top: Option<Position>) -> (Arc<Snapshot>, Range<u64>, bool) {
    let live = state.snapshot();
    if live.modes.alternate_screen {
        return (live, 0..0, false);
    }
    let transcript = state.terminal.transcript();
    let history = transcript.range().start..live.top.line;
    let Some(top) =
        top.map(|top| transcript.scroll(top, 0, live.size.cols)).filter(|top| *top < live.top)
    else {
        return (live, history, false);
    };
    let mut view =
        Snapshot { rows: transcript.view(top, live.size), top, ..Snapshot::clone(&live) };
    let hidden_rows = view.row_positions().position(|position| position >= live.top);
    let row =
        hidden_rows.map(|rows| rows as u16 + live.cursor.row).filter(|row| *row < live.size.rows);
    (view.cursor.row, view.cursor.visible) =
        (row.unwrap_or(0), row.is_some() && live.cursor.visible);
    (Arc::new(view), history, true)
}

fn info(hosted: &Hosted, in_window: bool) -> SessionInfo {
    let summary = hosted.session.summary();
    SessionInfo {
        id: hosted.id,
        name: hosted.name.clone(),
        exit_code: summary.ended().and_then(|ended| ended.shell_code()),
        title: summary.title,
        foreground: summary.status.foreground.unwrap_or_default(),
        cwd: summary.cwd.display().to_string(),
        owner: hosted.exposure.owner,
        shared: hosted.exposure.reached_from(Level::Shared).is_some(),
        in_window,
        status: summary.status.status,
        reported: summary.reported,
        kind: summary.status.kind,
        progress: summary.progress,
    }
}

/// Asks the window for the clipboard on behalf of programs that may read it.
fn answer_clipboard_requests(host: &Arc<Host>) {
    let requests = std::mem::take(&mut host.desk.state().clipboard_requests);
    for (id, clipboard) in requests {
        let host = host.clone();
        tokio::spawn(async move {
            let answer = host
                .desk
                .call(id, ViewerCall::ReadClipboard(clipboard), Duration::from_secs(2))
                .await;
            if let (Ok(Answer::Text(text)), Some(hosted)) = (answer, host.session(id)) {
                let _ = hosted
                    .session
                    .pty()
                    .write(&oriel_vt::clipboard_reply(clipboard == ClipboardKind::Primary, &text));
            }
        });
    }
}
