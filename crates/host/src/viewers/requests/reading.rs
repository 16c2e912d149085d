//! Scrolling, searching and copying. Each follows the changes to its session that came before it.

use oriel_protocol::SessionId;
use oriel_protocol::viewer::{CopyPurpose, Scroll, Selection, ToViewer};
use oriel_screen::Position;
use oriel_screen::copy::{CopyCommand, Way};

use super::Requests;
use crate::viewers::find::find;
use crate::viewers::queue::Lane;
use crate::viewers::{copy_mode, select};

impl Requests {
    pub(super) async fn scroll(&mut self, session: SessionId, scroll: Scroll) {
        let host = self.host.clone();
        let viewer = self.viewer.clone();
        let job = async move {
            select::scroll(&host, &viewer, session, scroll).await;
            copy_mode::step(&host, &viewer, session, None).await;
        };
        self.push_read(session, 0, job).await;
    }

    pub(super) async fn text(
        &mut self,
        session: SessionId,
        selection: Selection,
        token: CopyPurpose,
    ) {
        let host = self.host.clone();
        let viewer = self.viewer.clone();
        let is_remote_output =
            session.machine.is_some() && matches!(selection, Selection::LastOutput);
        let job = async move {
            viewer.room_for_answers().await;
            let text = select::text(&host, &viewer, session, selection).await;
            viewer.report(text.as_ref().map(drop).map_err(Clone::clone));
            viewer.send(ToViewer::Text { token, text: text.unwrap_or_default() });
        };
        if is_remote_output {
            return self.queue.push_unconfirmed(Lane::Output(session), job).await;
        }
        self.push_read(session, 0, job).await;
    }

    pub(super) async fn find(
        &mut self,
        session: SessionId,
        pattern: String,
        from: Position,
        way: Way,
    ) {
        let host = self.host.clone();
        let viewer = self.viewer.clone();
        let bytes = pattern.len();
        let job = async move {
            let (found, count) = find(&host, &viewer, session, &pattern, from, way).await;
            viewer.send(ToViewer::Found { session, found, count });
        };
        self.push_read(session, bytes, job).await;
    }

    pub(super) async fn copy_step(
        &mut self,
        session: SessionId,
        command: CopyCommand,
        bytes: usize,
    ) {
        let host = self.host.clone();
        let viewer = self.viewer.clone();
        let job = async move { copy_mode::step(&host, &viewer, session, Some(command)).await };
        self.push_read(session, bytes, job).await;
    }

    async fn push_read(
        &mut self,
        session: SessionId,
        bytes: usize,
        job: impl Future<Output = ()> + Send + 'static,
    ) {
        self.queue.push(Lane::Read(session), &[Lane::Change(session)], bytes, job).await;
    }
}
