//! The sending half of a viewer's connection: session lists, queued messages and frames.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::endpoint::Stream;
use oriel_protocol::packet;
use oriel_protocol::viewer::{Answer, ToViewer, ViewerCall};
use tokio::io::AsyncWriteExt;

use super::frames::Frames;
use crate::state::{Host, Viewer, listing};

/// How long a window may take to read the clipboard for a program.
const CLIPBOARD_PATIENCE: Duration = Duration::from_secs(2);
/// How long the count of a viewer's typing waits for something to be sent with.
const ECHO_TIME: Duration = Duration::from_millis(20);

/// Sends the viewer whatever there is for it, until a write fails or it has been told that the
/// host is leaving.
pub(super) async fn send_all(
    host: &Arc<Host>,
    viewer: &Arc<Viewer>,
    mut writer: &Stream,
) -> io::Result<()> {
    let mut frames = Frames::new(viewer.clone());
    let mut typing_told = 0;
    let mut is_count_due = false;
    loop {
        let mut out = Vec::new();
        // Taken before the sessions are, so that an exit is told before the layout that follows it.
        let messages = viewer.take_messages();
        append_sessions(host, viewer, &mut out);
        let is_last = messages.iter().any(|message| matches!(message, ToViewer::Leaving));
        for message in messages {
            packet::append(&mut out, &message);
        }
        answer_clipboard_requests(host);

        frames.follow_view(host);
        let mut drawing = viewer.state().drawing;
        let next = if drawing { Vec::new() } else { frames.next().await };
        // The count goes with the echo if it can, so that a key costs no write of its own.
        let has_news = !out.is_empty() || !next.is_empty();
        let typing_done = viewer.state().typing_done;
        if typing_done != typing_told && (std::mem::take(&mut is_count_due) || has_news) {
            packet::append(&mut out, &ToViewer::Typed(typing_done));
            typing_told = typing_done;
        }
        let pixels: Vec<_> = next.iter().flat_map(|frame| frame.screen.pixels()).cloned().collect();
        if !next.is_empty() {
            drawing = true;
            viewer.state().drawing = true;
            packet::append(&mut out, &ToViewer::Frames(next));
        }
        writer.write_all(&out).await?;
        for rgba in pixels {
            writer.write_all(&rgba).await?;
        }
        if is_last {
            return Ok(());
        }
        tokio::select! {
            () = viewer.wake.notified() => {}
            () = frames.changed(), if !drawing => {}
            () = tokio::time::sleep(ECHO_TIME), if typing_done != typing_told => is_count_due = true,
        }
    }
}

/// Tells of the sessions that have changed.
fn append_sessions(host: &Host, viewer: &Viewer, out: &mut Vec<u8>) {
    let changed = std::mem::take(&mut viewer.state().changed_sessions);
    if changed.is_empty() {
        return;
    }
    let mut placements = host.viewers.state().windows.placements();
    for id in changed {
        let message = match host.any_session(id) {
            Some(session) => ToViewer::Session(listing::info(
                host,
                &session,
                placements.remove(&id).unwrap_or_default(),
            )),
            None => ToViewer::Gone(id),
        };
        packet::append(out, &message);
    }
}

/// Asks the window for the clipboard on behalf of programs that may read it.
fn answer_clipboard_requests(host: &Arc<Host>) {
    let requests = std::mem::take(&mut host.viewers.state().clipboard_requests);
    for (session, clipboard) in requests {
        let host = host.clone();
        tokio::spawn(async move {
            let call = ViewerCall::ReadClipboard { session, clipboard };
            let answer = host.viewers.call(session, call, CLIPBOARD_PATIENCE).await;
            if let (Ok(Answer::Text(text)), Some(hosted)) = (answer, host.session(session)) {
                let reply = oriel_vt::clipboard_reply(clipboard, &text);
                // A program that has ended needs no answer.
                let _ = hosted.session.send_reply(&reply).await;
            }
        });
    }
}
