//! What `attach` does with each message of the host.

use std::time::Duration;

use oriel_protocol::Status;
use oriel_protocol::viewer::{Activity, ClipboardKind, Frame, INPUT_LOST, NoticeKind, ToViewer};

use super::View;
use crate::attach::{Ending, Error, overlay};

/// The least time between frames, so that a flood does not fill a slow line.
const FRAME_INTERVAL: Duration = Duration::from_millis(12);

impl View {
    pub(super) fn handle_host_message(&mut self, message: ToViewer) -> Result<(), Error> {
        let was_running = self.connection.exited(self.session).is_none();
        self.connection.track_sessions(&message);
        let session = self.session;
        match message {
            ToViewer::Frames(frames) => {
                self.timers.ready = Some(self.last_ready + FRAME_INTERVAL);
                for frame in frames {
                    if frame.session == session {
                        self.apply_frame(frame);
                    }
                }
            }
            ToViewer::Session(info) if info.id == session && info.status == Status::Exited => {
                self.ending = was_running.then_some(Ending::Exited(session, info.exit_code));
            }
            // Its link may have dropped, or come back.
            ToViewer::Session(info) if info.id == session => self.needs_drawing = true,
            ToViewer::Gone(id) if id == session => self.ending = Some(Ending::Closed(id)),
            ToViewer::Synced if !self.connection.sessions.contains_key(&session) => {
                return Err(Error::SessionLost(session));
            }
            ToViewer::Stopping => self.ending = Some(Ending::HostStopped),
            ToViewer::Spawned(id) => self.show(id)?,
            ToViewer::InputLost => self.notify(INPUT_LOST.into()),
            ToViewer::Failed(error) => self.notify(error.message),
            ToViewer::Activity { session: id, activity } if id == session => {
                let notice = if activity == Activity::Read {
                    "an agent read this"
                } else {
                    "an agent typed here"
                };
                self.notify(notice.into());
            }
            ToViewer::Bell(id) if id == session => {
                self.outer.write("\x07").map_err(Error::Terminal)?
            }
            ToViewer::SetClipboard { clipboard, text } => {
                self.outer
                    .write(&overlay::set_clipboard(clipboard, &text))
                    .map_err(Error::Terminal)?;
            }
            ToViewer::Text { text, .. } if !text.is_empty() => {
                self.outer
                    .write(&overlay::set_clipboard(ClipboardKind::Clipboard, &text))
                    .map_err(Error::Terminal)?;
                self.notify(format!("copied · {} then ] pastes", self.controls.prefix));
                self.copied = text;
            }
            ToViewer::Notice(notice) => {
                self.outer.write(&overlay::notification(&notice)).map_err(Error::Terminal)?;
                if notice.session != session || notice.kind != NoticeKind::Program {
                    self.notify(notice.title);
                }
            }
            _ => {}
        }
        // A pager may even have ended before it could be shown.
        let is_over =
            self.connection.sessions.get(&self.session).is_none_or(|info| info.has_exited());
        if let Some(back) = self.reading.take_if(|back| *back != self.session && is_over) {
            self.ending.take_if(|ending| matches!(ending, Ending::Exited(..) | Ending::Closed(_)));
            self.show(back)?;
        }
        Ok(())
    }

    fn apply_frame(&mut self, frame: Frame) {
        let screen = frame.screen.apply(self.screen.as_ref());
        self.scrolled = frame.scrolled.then(|| frame.history.end.saturating_sub(screen.top.line));
        self.screen = Some(screen);
        self.copy = frame.copy;
        self.needs_drawing = true;
    }
}
