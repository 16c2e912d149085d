//! A link's requests: many at once, each in a task of its own.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use oriel_link::message::{FromRemote, Request, ToolCall};
use oriel_link::{Answer, Outlet, deflate};
use oriel_protocol::agent::RequestId;
use oriel_protocol::{Error, ErrorCode, MachineName, Owner, Release, SessionId};
use oriel_screen::Size;
use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::news::News;
use super::uploads::Uploads;
use crate::state::{self, AnySession, Host, Hosted, Spawn, Viewer, Visibility, listing};
use crate::tools::{Told, call_for_link};
use crate::viewers::directory_of;
use crate::{blocking, gate, lock};

/// The most history that one request gets.
const MAX_HISTORY_BYTES: usize = 1 << 20;

/// What a link's requests share.
struct Shared {
    host: Arc<Host>,
    viewer: Arc<Viewer>,
    outlet: Arc<Outlet>,
    news: Arc<News>,
    /// What the other host calls this machine.
    machine: MachineName,
    uploads: Uploads,
    /// What the answers to calls tell, until the other host says what became of them.
    unconfirmed: Mutex<HashMap<RequestId, Told>>,
}

/// Dropping it cancels every request.
pub(super) struct Requests {
    shared: Arc<Shared>,
    /// Dropping a request's sender cancels it.
    wanted: HashMap<RequestId, oneshot::Sender<()>>,
}

impl Requests {
    pub fn new(
        host: &Arc<Host>,
        viewer: &Arc<Viewer>,
        outlet: &Arc<Outlet>,
        news: &Arc<News>,
        machine: MachineName,
    ) -> Self {
        let shared = Shared {
            host: host.clone(),
            viewer: viewer.clone(),
            outlet: outlet.clone(),
            news: news.clone(),
            machine,
            uploads: Uploads::default(),
            unconfirmed: Mutex::default(),
        };
        Self { shared: Arc::new(shared), wanted: HashMap::new() }
    }

    pub fn start(&mut self, id: RequestId, request: Request, payload: Vec<u8>) {
        self.wanted.retain(|_, wanted| !wanted.is_closed());
        let (wanted, cancelled) = oneshot::channel();
        self.wanted.insert(id, wanted);
        // This is done here, so that the pieces stay in order.
        let accepted = match request {
            Request::Upload { upload, .. } => self.shared.uploads.add(upload, &payload),
            _ => Ok(()),
        };
        tokio::spawn(self.shared.clone().serve(id, accepted.map(|()| request), cancelled));
    }

    pub fn cancel(&mut self, id: RequestId) {
        self.wanted.remove(&id);
        lock(&self.shared.unconfirmed).remove(&id);
    }

    pub fn forget_upload(&self, upload: u64) {
        self.shared.uploads.forget(upload);
    }

    /// The answer to a call has reached its caller.
    pub fn confirm(&self, id: RequestId) {
        let told = lock(&self.shared.unconfirmed).remove(&id);
        told.unwrap_or_default().confirm();
    }
}

impl Shared {
    async fn serve(
        self: Arc<Self>,
        id: RequestId,
        request: Result<Request, Error>,
        mut cancelled: oneshot::Receiver<()>,
    ) {
        let answer = match request {
            Ok(Request::Call(call)) => self.call(id, call, &mut cancelled).await,
            Ok(request) => Some(self.answer(request).await),
            Err(error) => Some(Err(error)),
        };
        let Some(answer) = answer.filter(|_| !cancelled.is_terminated()) else {
            return drop(lock(&self.unconfirmed).remove(&id));
        };
        self.news.tell_of_sessions();
        tokio::select! {
            biased;
            _ = cancelled => drop(lock(&self.unconfirmed).remove(&id)),
            () = self.outlet.answer(id, answer) => {}
        }
    }

    async fn call(
        &self,
        id: RequestId,
        call: ToolCall,
        cancelled: &mut oneshot::Receiver<()>,
    ) -> Option<Result<Answer, Error>> {
        let acted =
            |receipt, command| self.outlet.send(&FromRemote::Acted { id, receipt, command }, &[]);
        let client = &self.viewer.client;
        let called =
            call_for_link(&self.host, client, self.machine, call, acted, cancelled).await?;
        Some(called.map(|(answer, told)| {
            lock(&self.unconfirmed).insert(id, told);
            answer
        }))
    }

    async fn answer(&self, request: Request) -> Result<Answer, Error> {
        let host = &self.host;
        match request {
            Request::Refresh => {
                listing::read_checkouts(host).await;
                value(())
            }
            Request::Spawn { command, cwd, beside, env, size } => {
                host.refresh().await;
                let inherited_cwd = directory_of(host, beside.map(SessionId::local)).await;
                let spawn = Spawn {
                    owner: Owner::Person,
                    visibility: Visibility::ByAccess,
                    command: command.into_iter().map(Into::into).collect(),
                    profile: None,
                    cwd: cwd.filter(|_| inherited_cwd.is_none()).map(Into::into),
                    inherited_cwd,
                    env: env.into_iter().collect(),
                    size: Size::clamped(size.cols.into(), size.rows.into()),
                    name: None,
                    restored: None,
                };
                value(state::spawn(host, &self.viewer.client, spawn).await?.id.number)
            }
            Request::Job { session } => value(self.session(session)?.session.job().await),
            Request::Close { session } => value(host.close(self.session(session)?).await),
            Request::LastOutput { session } => {
                let output = AnySession::Local(self.session(session)?).last_output().await?;
                Ok(Answer { value: Value::Null, payload: output.into() })
            }
            Request::History { session, lines, max_bytes } => {
                let (screen, transcript) =
                    self.session(session)?.session.snapshot_and_transcript().await;
                let cols = screen.size.cols;
                let max_bytes = max_bytes.min(MAX_HISTORY_BYTES);
                let dump = move || deflate(&transcript.dump_history(lines, cols, max_bytes));
                Ok(Answer { value: json!(cols), payload: blocking(dump).await })
            }
            Request::ClearHistory { session } => {
                self.session(session)?.session.clear_history().await;
                host.pane_text.clear(&host.home, SessionId::local(session)).await;
                value(())
            }
            Request::WithholdHistory { session } => {
                self.session(session)?.session.withhold_history().await;
                value(())
            }
            Request::ReleaseHistory { session } => {
                self.session(session)?.session.release_history().await;
                value(())
            }
            Request::WithheldBefore { session } => {
                value(self.session(session)?.session.withheld_before().await)
            }
            Request::AgentInput { session, inputs } => {
                value(AnySession::Local(self.session(session)?).send_as_handled(inputs).await?)
            }
            Request::Upload { name: None, .. } => value(()),
            Request::Upload { upload, name: Some(name) } => {
                value(self.uploads.finish(&host.home, upload, &name).await?.to_string_lossy())
            }
            Request::Call(_) | Request::Other => Err(ErrorCode::VersionMismatch.with(format!(
                "Oriel {} on {machine} is too old for this. The person can run `oriel connect \
                 {machine} --install`.",
                Release::current(),
                machine = self.machine
            ))),
        }
    }

    fn session(&self, number: u64) -> Result<Arc<Hosted>, Error> {
        let named = SessionId { machine: Some(self.machine), number };
        self.host
            .session(SessionId::local(number))
            .ok_or_else(|| gate::not_found(&named.to_string()))
    }
}

fn value(value: impl Serialize) -> Result<Answer, Error> {
    Ok(Answer { value: json!(value), payload: Vec::new() })
}
