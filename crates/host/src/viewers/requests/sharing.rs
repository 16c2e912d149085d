//! Sharing a session with agents. In its lane of changes, a history that was cleared just before is gone.

use std::time::Duration;

use oriel_protocol::{ErrorCode, SessionId};

use super::Requests;
use crate::viewers::queue::Lane;

/// A pane must not become shared long after the person has asked for that, and has perhaps given up.
const PATIENCE: Duration = Duration::from_secs(4);

impl Requests {
    pub(super) async fn share(&mut self, session: SessionId, shared: bool) {
        let Some(target) = self.host.any_session(session) else { return };
        let host = self.host.clone();
        let share = async move { host.share(session, shared) };
        self.queue.push(Lane::Change(session), &[], 0, share).await;

        let viewer = self.viewer.clone();
        let release_history = async move {
            let released = target.release_history().await;
            // Unsharing has done what matters, even if the session's machine is out of reach.
            if shared {
                viewer.report(released);
            }
        };
        self.push_change(session, release_history).await;
    }

    pub(super) async fn share_from_now_on(&mut self, session: SessionId) {
        let Some(target) = self.host.any_session(session) else { return };
        let host = self.host.clone();
        let viewer = self.viewer.clone();
        let job = async move {
            let withheld = tokio::time::timeout(PATIENCE, target.withhold_history()).await;
            let late =
                ErrorCode::MachineUnavailable.with("Not shared: its machine does not answer.");
            let withheld = withheld.unwrap_or(Err(late));
            viewer.report(withheld.map(|()| host.share(session, true)));
        };
        self.push_change(session, job).await;
    }

    async fn push_change(
        &mut self,
        session: SessionId,
        job: impl Future<Output = ()> + Send + 'static,
    ) {
        let lane = Lane::Change(session);
        match session.machine {
            Some(_) => self.queue.push_unconfirmed(lane, job).await,
            None => self.queue.push(lane, &[], 0, job).await,
        }
    }
}
