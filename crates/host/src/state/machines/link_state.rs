//! Whether a machine can be reached now.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use oriel_link::message::Request;
use oriel_link::{Answer, Link, Unconfirmed};
use oriel_protocol::{Error, ErrorCode, MachineName};
use oriel_screen::text::one_line;
use serde::de::DeserializeOwned;
use tokio::sync::{Notify, watch};
use tokio::time::Instant;

use crate::lock;

/// How long a request waits for a link that is down. One that has only been cut is back by then.
const GRACE: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub(crate) enum LinkState {
    Up { link: Arc<Link>, release: String },
    Down { reason: String, retry: Retry },
}

/// What is being done about a link that is down.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Retry {
    /// The first try is under way.
    First,
    Soon,
    /// It will not work until the person has done something.
    NeedsPerson,
}

impl LinkState {
    pub fn connecting() -> Self {
        Self::Down { reason: "connecting".into(), retry: Retry::First }
    }
}

/// The refusal for a machine that the person has not connected.
pub(crate) fn not_connected(name: &str) -> Error {
    let name = one_line(name, 80);
    ErrorCode::MachineUnavailable.with(format!(
        "no machine {name:?} is connected. Only the person can connect one, with `oriel connect \
         PROFILE`."
    ))
}

/// The way to one machine, over whichever link it has at the time.
pub(crate) struct Route {
    pub machine: MachineName,
    pub state: watch::Sender<LinkState>,
    /// Told when the person wants the next try at once.
    pub hurry: Notify,
    pub typing: Mutex<Unconfirmed>,
}

impl Route {
    pub fn new(machine: MachineName) -> Self {
        Self {
            machine,
            state: watch::Sender::new(LinkState::connecting()),
            hurry: Notify::new(),
            typing: Mutex::default(),
        }
    }

    /// Why the link is down, if it is.
    pub fn down(&self) -> Option<String> {
        match &*self.state.borrow() {
            LinkState::Up { .. } => None,
            LinkState::Down { reason, .. } => Some(reason.clone()),
        }
    }

    /// The link, if it is up.
    pub fn link(&self) -> Result<Arc<Link>, Error> {
        let (reason, retry) = match &*self.state.borrow() {
            LinkState::Up { link, .. } => return Ok(link.clone()),
            LinkState::Down { reason, retry } => (reason.clone(), *retry),
        };
        let advice = match retry {
            Retry::First | Retry::Soon => "Oriel is reconnecting",
            Retry::NeedsPerson => "Only the person can connect it again",
        };
        Err(ErrorCode::MachineUnavailable.with(format!(
            "the link to {} is down ({reason}). {advice}; its sessions run on.",
            self.machine
        )))
    }

    /// The link, once it is up. This waits until `deadline`, and at least a moment.
    pub async fn link_by(&self, deadline: Instant) -> Result<Arc<Link>, Error> {
        let mut state = self.state.subscribe();
        let is_settled = |state: &LinkState| {
            matches!(
                state,
                LinkState::Up { .. } | LinkState::Down { retry: Retry::NeedsPerson, .. }
            )
        };
        let deadline = deadline.max(Instant::now() + GRACE);
        let _ = tokio::time::timeout_at(deadline, state.wait_for(is_settled)).await;
        self.link()
    }

    /// Waits until `deadline` has passed and the link is down. A silent one is not given up at once.
    pub async fn down_after(&self, deadline: Instant) {
        tokio::time::sleep_until(deadline).await;
        let is_down = |state: &LinkState| matches!(state, LinkState::Down { .. });
        let _ = self.state.subscribe().wait_for(is_down).await;
    }

    /// Waits until the typing so far has arrived, unless the link is down.
    pub async fn finish_typing(&self) {
        if let Ok(link) = self.link()
            && !lock(&self.typing).is_empty()
            && let Ok(asked) = link.ask(Request::Refresh, &[])
        {
            asked.answer().await;
        }
    }

    /// Makes a request, which is never sent twice.
    pub async fn ask(&self, request: Request, payload: &[u8]) -> Result<Answer, Error> {
        let asked = self.link_by(Instant::now()).await?.ask(request, payload)?;
        asked.answer().await.ok_or_else(|| self.lost())?
    }

    /// The same, for a request whose answer is only a value.
    pub async fn ask_for<T: DeserializeOwned>(&self, request: Request) -> Result<T, Error> {
        serde_json::from_value(self.ask(request, &[]).await?.value).map_err(|_| self.garbled())
    }

    /// The error for a request that was sent and got no answer.
    pub fn lost(&self) -> Error {
        ErrorCode::MachineUnavailable.with(format!(
            "the link to {} dropped, and the outcome is unknown. Nothing was sent again: look \
             before you repeat it.",
            self.machine
        ))
    }

    /// The error for an answer that has the wrong form.
    pub fn garbled(&self) -> Error {
        ErrorCode::VersionMismatch.with(format!(
            "the Oriel on {0} gave an answer that this one cannot read. The person can run `oriel \
             connect {0} --install`.",
            self.machine
        ))
    }
}
