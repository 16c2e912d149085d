//! What connections need of the loop that accepts them.

use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::Level;
use oriel_protocol::endpoint::Endpoint;
use tokio::sync::{Notify, watch};

use crate::blocking;
use crate::links::Peers;
use crate::state::Host;

pub(super) struct Server {
    pub host: Arc<Host>,
    /// The links from other machines.
    pub peers: Peers,
    /// Whether the agent endpoint is open.
    pub agents_open: watch::Sender<bool>,
    /// Told when an endpoint's socket may have been deleted.
    pub check_endpoints: Notify,
    /// Set once the host is to end.
    pub ending: watch::Sender<Option<Ending>>,
}

/// How a host ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    /// It takes its sessions along.
    Stopped,
    /// It leaves them to another host.
    Replaced,
}

impl Server {
    pub fn new(host: Arc<Host>) -> Self {
        let agents_open = watch::Sender::new(false);
        Self {
            host,
            peers: Peers::default(),
            agents_open,
            check_endpoints: Notify::new(),
            ending: watch::Sender::new(None),
        }
    }

    pub fn end(&self, ending: Ending) {
        self.ending.send_replace(Some(ending));
    }

    /// Waits until the agent endpoint is open or closed as the settings say.
    pub async fn endpoints_settled(&self) {
        let wanted = self.host.settings.current().access.observe != Level::Off;
        let mut open = self.agents_open.subscribe();
        let settled = async {
            let _ = open.wait_for(|open| *open == wanted).await;
            let is_in_place = || {
                let home = self.host.home.clone();
                blocking(move || Endpoint::Agent.is_in_place(&home))
            };
            while wanted && !is_in_place().await {
                self.check_endpoints.notify_one();
                let _ = open.changed().await;
            }
        };
        let _ = tokio::time::timeout(Duration::from_secs(1), settled).await;
    }
}
