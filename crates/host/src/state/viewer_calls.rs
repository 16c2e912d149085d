//! Asking a window for what only it can do, and waiting for its answer.

use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::SessionId;
use oriel_protocol::handshake::Role;
use oriel_protocol::viewer::{Answer, CallId, ToViewer, ViewerCall};
use oriel_screen::Input;
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::viewer::Viewer;
use super::viewers::Viewers;

const NO_ANSWER: &str = "the window does not answer";

impl Viewers {
    /// Asks the window that has a session on screen.
    pub async fn call(
        &self,
        session: SessionId,
        call: ViewerCall,
        patience: Duration,
    ) -> Result<Answer, String> {
        let is_showing =
            |viewer: &&Arc<Viewer>| viewer.role == Role::Window && viewer.shows(session);
        let window = self.state().viewers.iter().find(is_showing).cloned();
        let window = window.ok_or_else(|| format!("no window has {session} on screen"))?;
        // Frames lag behind the screen, and the caller may have waited for what is on it now.
        let depends_on_screen = matches!(
            call,
            ViewerCall::Capture { .. } | ViewerCall::GenerateInput { input: Input::Mouse(_), .. }
        );
        if depends_on_screen && timeout(patience, window.catch_up(session)).await.is_err() {
            return Err(NO_ANSWER.into());
        }
        self.ask(window, call, patience).await
    }

    /// Asks one window.
    pub async fn ask(
        &self,
        viewer: Arc<Viewer>,
        call: ViewerCall,
        patience: Duration,
    ) -> Result<Answer, String> {
        let id = {
            let mut state = self.state();
            state.calls_made += 1;
            CallId(state.calls_made)
        };
        let (answer, answered) = oneshot::channel();
        viewer.state().calls.retain(|_, waiting| !waiting.is_closed());
        viewer.state().calls.insert(id, answer);
        viewer.send(ToViewer::Call { id, call });
        drop(viewer);
        match timeout(patience, answered).await {
            Ok(Ok(answer)) => answer,
            _ => Err(NO_ANSWER.into()),
        }
    }
}
