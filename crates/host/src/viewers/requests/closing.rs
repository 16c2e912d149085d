//! Closing a pane or a window.

use oriel_config::appearance::OnClose;
use oriel_protocol::viewer::ToViewer;
use oriel_protocol::{Error, ErrorCode, Owner, SessionId};

use super::Requests;
use crate::viewers::close::{close, close_if_idle, close_if_untouched};
use crate::viewers::queue::Lane;

impl Requests {
    pub(super) async fn close(&mut self, session: SessionId, force: bool) {
        let Some(target) = self.host.any_session(session) else { return };
        if force {
            return close(&self.host, target);
        }
        let host = self.host.clone();
        let viewer = self.viewer.clone();
        let patience = self.queue.patience();
        let job = async move {
            // A question that came later would meet keys that are meant for something else.
            let closing = tokio::select! {
                biased;
                closing = close_if_idle(&host, target) => closing,
                () = patience.run_out() => return viewer.report(Err(not_closed(session))),
            };
            match closing {
                Ok(Some(job)) => viewer.send(ToViewer::ConfirmClose { session, job }),
                Ok(None) => {}
                // Its machine cannot be asked, so it only leaves the window.
                Err(error) => {
                    host.viewers.remove_pane(session);
                    viewer.report(Err(error));
                }
            }
        };
        self.push_close(session, job).await;
    }

    pub(super) async fn close_window(&mut self) {
        let on_close = self.host.settings.current().settings.window.on_close;
        let window = self.host.viewers.state().windows.of(self.viewer.id).cloned();
        let pane_count = window.map_or(0, |window| window.whole_layout().sessions().len());
        if on_close == OnClose::Keep && pane_count > 1 {
            return;
        }
        for hosted in self.window_sessions() {
            if hosted.exposure.owner == Owner::Person {
                self.push_close(hosted.id, close_if_untouched(self.host.clone(), hosted)).await;
            }
        }
    }

    /// Closing follows the session's input, which may start a job.
    async fn push_close(
        &mut self,
        session: SessionId,
        job: impl Future<Output = ()> + Send + 'static,
    ) {
        self.queue.push(Lane::Close(session), &[Lane::Input(session)], 0, job).await;
    }
}

fn not_closed(session: SessionId) -> Error {
    ErrorCode::MachineUnavailable
        .with(format!("{session} was not closed, because no answer came to whether it has a job."))
}
