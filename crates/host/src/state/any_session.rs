//! A session of this machine or of another, for what serves both alike.

use std::sync::Arc;
use std::time::Duration;

use oriel_link::Arrived;
use oriel_link::message::Request;
use oriel_protocol::{Error, SessionId, Status};
use oriel_screen::{Input, Size};
use tokio::sync::watch;

use super::exposure::Exposure;
use super::hosted::Hosted;
use super::machines::RemoteSession;
use super::pages::Pages;
use crate::blocking;

#[derive(Clone)]
pub(crate) enum AnySession {
    Local(Arc<Hosted>),
    Remote(Arc<RemoteSession>),
}

impl AnySession {
    pub fn id(&self) -> SessionId {
        match self {
            Self::Local(hosted) => hosted.id,
            Self::Remote(remote) => remote.id,
        }
    }

    pub fn remote(&self) -> Option<&RemoteSession> {
        match self {
            Self::Local(_) => None,
            Self::Remote(remote) => Some(remote),
        }
    }

    pub fn exposure(&self) -> &Exposure {
        match self {
            Self::Local(hosted) => &hosted.exposure,
            Self::Remote(remote) => &remote.exposure,
        }
    }

    /// The SSH profile that it leads through, if any.
    pub fn ssh_profile(&self) -> Option<&str> {
        match self {
            Self::Local(hosted) => hosted.ssh_profile.as_deref(),
            Self::Remote(remote) => Some(remote.route.machine.as_str()),
        }
    }

    /// The time since it began.
    pub fn now(&self) -> Duration {
        match self {
            Self::Local(hosted) => hosted.session.now(),
            Self::Remote(remote) => remote.now(),
        }
    }

    /// Whether it awaits input, or its status is unknown.
    pub fn may_await_input(&self) -> bool {
        let report = match self {
            Self::Local(hosted) => hosted.session.summary().status,
            Self::Remote(remote) => remote.state().status,
        };
        matches!(report.status, Status::AwaitingInput | Status::Unknown)
    }

    pub fn size(&self) -> Size {
        match self {
            Self::Local(hosted) => hosted.session.summary().size,
            Self::Remote(remote) => remote.last_heard().size,
        }
    }

    /// A receiver that is told whenever the screen may have changed.
    pub fn changes(&self) -> watch::Receiver<()> {
        match self {
            Self::Local(hosted) => hosted.session.changes(),
            Self::Remote(remote) => remote.changes.subscribe(),
        }
    }

    /// Keeps all that has scrolled off the screen so far from agents.
    pub async fn withhold_history(&self) -> Result<(), Error> {
        match self {
            Self::Local(hosted) => hosted.session.withhold_history().await,
            Self::Remote(remote) => {
                remote
                    .route
                    .ask(Request::WithholdHistory { session: remote.id.number }, &[])
                    .await?;
            }
        }
        Ok(())
    }

    pub async fn release_history(&self) -> Result<(), Error> {
        match self {
            Self::Local(hosted) => hosted.session.release_history().await,
            Self::Remote(remote) => {
                remote
                    .route
                    .ask(Request::ReleaseHistory { session: remote.id.number }, &[])
                    .await?;
            }
        }
        Ok(())
    }

    /// The line before which agents get no history. If its machine cannot say, that is all of it.
    pub async fn withheld_before(&self) -> u64 {
        match self {
            Self::Local(hosted) => hosted.session.withheld_before().await,
            Self::Remote(remote) => {
                let answer = remote
                    .route
                    .ask(Request::WithheldBefore { session: remote.id.number }, &[])
                    .await;
                answer.ok().and_then(|answer| answer.value.as_u64()).unwrap_or(u64::MAX)
            }
        }
    }

    /// Its text, as far as that is on this machine.
    pub async fn pages(&self) -> Pages {
        match self {
            Self::Local(hosted) => {
                let (live, transcript) = hosted.session.snapshot_and_transcript().await;
                Pages { live, transcript, arrived: Arrived::All }
            }
            Self::Remote(remote) => remote.pages().await,
        }
    }

    pub async fn send_for_person(&self, input: Input) -> Result<(), Error> {
        match self {
            Self::Local(hosted) => hosted.session.send_for_person(input).await,
            Self::Remote(remote) => remote.keyboard.send(input),
        }
    }

    pub async fn send_raw(&self, bytes: &[u8]) -> Result<(), Error> {
        match self {
            Self::Local(hosted) => hosted.session.send_raw(bytes).await,
            Self::Remote(remote) => remote.keyboard.send_raw(bytes),
        }
    }

    /// Types for an agent what a window has made of its input, and says whether that came to any bytes.
    pub async fn send_as_handled(&self, inputs: Vec<Input>) -> Result<bool, Error> {
        match self {
            Self::Local(hosted) => Ok(hosted.session.send_as_handled(inputs).await?.wrote_bytes),
            Self::Remote(remote) => {
                let session = remote.id.number;
                remote.route.ask_for(Request::AgentInput { session, inputs }).await
            }
        }
    }

    /// The name of the job that closing it would end, if it has one.
    pub async fn job(&self) -> Result<Option<String>, Error> {
        match self {
            Self::Local(hosted) => Ok(hosted.session.job().await),
            Self::Remote(remote) => {
                // The person is not kept waiting for a link that is down.
                remote.route.link()?;
                let request = Request::Job { session: remote.id.number };
                let job: Option<String> = remote.route.ask_for(request).await?;
                Ok(job.map(|job| oriel_screen::text::one_line(&job, 64)))
            }
        }
    }

    /// The output of its latest command, for the person. It is empty if there is none.
    pub async fn last_output(&self) -> Result<String, Error> {
        match self {
            Self::Local(hosted) => {
                if let Some(latest) = hosted.session.latest_command().await
                    && let Some(printed) = hosted.session.output_of(latest, None).await
                {
                    return Ok(blocking(move || printed.lines.join()).await);
                }
                Ok(String::new())
            }
            Self::Remote(remote) => remote.last_output().await,
        }
    }
}
