//! The person's keys, pastes and uploads, which a session gets in the order in which they came.

use oriel_protocol::viewer::{Scroll, ToViewer, Upload};
use oriel_protocol::{Error, ErrorCode, SessionId};
use oriel_screen::Input;
use oriel_session::{Loss, is_typing};

use super::{Requests, Typing};
use crate::viewers::queue::Lane;
use crate::viewers::upload::Uploading;

const DROPPED_WITH_UPLOAD: &str =
    "What you typed during the upload was dropped, since the line would lack its path.";

impl Requests {
    pub(super) async fn input(
        &mut self,
        session: SessionId,
        input: Input,
        bytes: usize,
        typing: Option<Typing>,
    ) {
        if let Input::Focus(focused) = input {
            self.viewer.set_focus(session, focused);
            self.host.viewers.note_seen(&self.viewer);
            if focused {
                self.host.attention.seen(session);
                self.host.machines.note_focus(session);
            }
        }
        let Some(target) = self.host.any_session(session) else { return };
        let mut upload_failures = None;
        if is_typing(&input) {
            if let Some(remote) = target.remote() {
                if remote.uploads.cancel_by(&input) {
                    return;
                }
                upload_failures = Some(remote.uploads.failures.subscribe());
            }
            self.typed_in(session).await;
        } else if input != Input::Focus(false) {
            self.host.viewers.used(&self.viewer, None);
        }
        let send = async move {
            if upload_failures.is_some_and(|failures| matches!(failures.has_changed(), Ok(true))) {
                return Err(ErrorCode::MachineUnavailable.with(DROPPED_WITH_UPLOAD));
            }
            target.send_for_person(input).await
        };
        self.push_input(session, bytes, typing, send).await;
    }

    pub(super) async fn raw(
        &mut self,
        session: SessionId,
        raw: Vec<u8>,
        bytes: usize,
        typing: Option<Typing>,
    ) {
        let Some(target) = self.host.any_session(session) else { return };
        self.typed_in(session).await;
        let send = async move { target.send_raw(&raw).await };
        self.push_input(session, bytes, typing, send).await;
    }

    pub(super) async fn upload(&mut self, session: SessionId, upload: Upload, bytes: usize) {
        let Some(target) = self.host.machines.session(session) else { return };
        self.typed_in(session).await;
        let uploading = Uploading::new(self.host.clone(), self.viewer.clone(), target);
        self.queue.push(Lane::Input(session), &[], bytes, uploading.start(upload)).await;
    }

    pub(super) fn tell_of_lost_input(&self, session: SessionId) {
        let hosted = self.host.session(session);
        if hosted.is_some_and(|hosted| hosted.session.loss() == Some(&Loss::Input))
            && self.host.viewers.state().told_of_loss.insert(session)
        {
            self.viewer.send(ToViewer::InputLost);
        }
    }

    /// Typing scrolls a session to the bottom, and gives it this viewer's size.
    async fn typed_in(&mut self, session: SessionId) {
        if self.queue.is_busy(Lane::Read(session)) {
            self.scroll(session, Scroll::Bottom).await;
        } else {
            self.viewer.set_copy_mode(session, None);
            self.viewer.scroll_to(session, None);
        }
        if self.host.viewers.used(&self.viewer, Some(session)) {
            self.fit(session).await;
        }
    }

    /// Input follows the session's changes, so that a program hears of a resize before later keys.
    async fn push_input(
        &mut self,
        session: SessionId,
        bytes: usize,
        typing: Option<Typing>,
        send: impl Future<Output = Result<(), Error>> + Send + 'static,
    ) {
        let viewer = self.viewer.clone();
        let job = async move {
            match send.await {
                // Keys that were on their way when the program ended are no error.
                Err(error) if error.code == ErrorCode::SessionExited => {}
                sent => viewer.report(sent),
            }
            drop(typing);
        };
        self.queue.push(Lane::Input(session), &[Lane::Change(session)], bytes, job).await;
    }
}
