//! What connections need of the loop that accepts them.

use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::Level;
use tokio::sync::{Notify, watch};

use crate::state::Host;

pub(super) struct Server {
    pub host: Arc<Host>,
    /// Whether the agent endpoint is open.
    pub agents_open: watch::Sender<bool>,
    pub stop: Notify,
}

impl Server {
    /// Waits until the agent endpoint is open or closed as the settings say.
    pub async fn endpoints_settled(&self) {
        let wanted = self.host.settings.current().access.observe != Level::Off;
        let mut open = self.agents_open.subscribe();
        let _ = tokio::time::timeout(Duration::from_secs(1), open.wait_for(|open| *open == wanted))
            .await;
    }
}
