//! Passing a call that the gate has allowed to the host of another machine, which has the session.
//!
//! So a result is as true as a local one, however far behind the pane is. When the link drops, a call
//! that only reads or waits goes on over the next. So does one whose receipt says that it has acted.
//! Any other is never sent again.

use std::time::Duration;

use oriel_link::message::{Called, CommandNews, Request, ToolCall};
use oriel_link::{Answer, Asked, Progress};
use oriel_protocol::agent::Earlier;
use oriel_protocol::tools::Needs;
use oriel_protocol::{Call, Error, ErrorCode, Format, Front, Reply, SessionId};
use oriel_screen::text::show_controls;
use oriel_session::CommandId;
use serde_json::{Map, Value};
use tokio::time::Instant;

use super::acted::HAS_ACTED;
use super::context::{Context, Outcome};
use crate::blocking;
use crate::state::{JournaledCommand, Machine, RemoteSession, not_connected};

/// How many links a call that does not wait may see end. It may be what ends them.
const MAX_LOSSES: u32 = 2;
/// A longer result is read on another thread.
const QUICK_BYTES: usize = 64 << 10;

/// Whether a tool's result names a file. Such a call is passed on for both formats.
pub(super) fn makes_file(tool: &str) -> bool {
    matches!(tool, "capture_screen" | "export_replay")
}

/// A call that is to be passed on.
pub(super) struct Forward {
    pub tool: String,
    pub arguments: Map<String, Value>,
    pub format: Format,
    /// Until when it waits, if it is one that does.
    pub deadline: Option<Instant>,
    /// The session's time from which the caller may know what happened.
    pub access_from: Duration,
}

/// The result of a call that was passed on. What was not asked for is empty.
#[derive(Default)]
pub(super) struct Forwarded {
    pub result: Map<String, Value>,
    pub text: String,
    pub file: Vec<u8>,
    pub image: Option<Vec<u8>>,
    command: Option<CommandNews>,
    asked: Option<Asked>,
}

impl Forward {
    /// The call in `context`, as it was made.
    pub fn of(context: &Context) -> Self {
        let call = context.call;
        Self {
            tool: call.tool.clone(),
            arguments: serde_json::from_str(&call.arguments).unwrap_or_default(),
            format: if makes_file(&call.tool) { Format::Both } else { call.format },
            deadline: None,
            access_from: Duration::ZERO,
        }
    }

    /// Makes the call on a session.
    pub async fn on(
        mut self,
        context: &Context<'_>,
        session: &RemoteSession,
    ) -> Result<Forwarded, Error> {
        let name = session.route.machine;
        let machine =
            context.host.machines.get(name).ok_or_else(|| not_connected(name.as_str()))?;
        self.arguments.insert("session".into(), session.id.to_string().into());
        let mut forwarded = self.send(context, &machine, Some(session)).await?;
        if let Some(named) = forwarded.result.get_mut("session") {
            *named = session.id.to_string().into();
        }
        Ok(forwarded)
    }

    /// Makes the call on a machine.
    pub async fn send(
        self,
        context: &Context<'_>,
        machine: &Machine,
        target: Option<&RemoteSession>,
    ) -> Result<Forwarded, Error> {
        let session = target.map(|target| target.id);
        let route = &machine.route;
        let acts = context.needs == Needs::Act;
        let arguments = Value::Object(self.arguments).to_string();
        let call = Call { tool: self.tool, arguments, format: self.format, ..context.call.clone() };
        let caller = if call.front == Front::Ctl { machine.client } else { context.reader_id() };
        let began = Instant::now();
        let mut receipt = context.acted.earlier().cloned();
        let mut losses = 0;
        loop {
            let waits_until = self.deadline.filter(|_| !acts || receipt.is_some());
            let link = route.link_by(waits_until.unwrap_or(began)).await.map_err(|mut error| {
                error.message += match receipt {
                    Some(_) => HAS_ACTED,
                    None if acts => " Nothing was sent.",
                    None => "",
                };
                error
            })?;
            if let Some(target) = target
                && machine.session(target.id.number).is_some_and(|now| now.nonce != target.nonce)
            {
                return Err(ErrorCode::SessionNotFound.with(format!(
                    "{} has gone while the link was down. Its id now names another session.",
                    target.id
                )));
            }
            let earlier =
                Earlier { waited: context.waited + began.elapsed(), receipt: receipt.clone() };
            let access_from = self.access_from;
            let request =
                Request::Call(ToolCall { call: call.clone(), caller, access_from, earlier });
            let mut asked = link.ask(request, &[])?;
            context.acted.set_on_its_way(acts && receipt.is_none());
            loop {
                let progress = tokio::select! {
                    biased;
                    progress = asked.next() => progress,
                    () = route.down_after(self.deadline.unwrap_or(began)) => Progress::Lost,
                };
                context.acted.set_on_its_way(false);
                match progress {
                    Progress::Acted { receipt: given, command } => {
                        journal_command(context, session, command);
                        context.journal("ok");
                        context.acted.pass_on(given.clone());
                        receipt = Some(given);
                    }
                    Progress::Answered(answer) => {
                        let forwarded = read(answer?, self.format).await;
                        let forwarded = forwarded.ok_or_else(|| route.garbled())?;
                        journal_command(context, session, forwarded.command);
                        return Ok(Forwarded { asked: Some(asked), ..forwarded });
                    }
                    Progress::Lost => break,
                }
            }
            losses += 1;
            let has_time = self.deadline.is_some_and(|deadline| Instant::now() < deadline);
            if acts && receipt.is_none() || losses > MAX_LOSSES && !has_time {
                return Err(route.lost());
            }
        }
    }
}

impl Forwarded {
    /// The caller is about to be given this, and is not to be told the same again.
    pub fn use_up(&mut self) {
        if let Some(asked) = self.asked.take() {
            asked.pass_on();
        }
    }

    /// Gives the caller the result.
    pub fn reply(mut self, context: &Context) -> Outcome {
        self.use_up();
        Ok(Reply { image: self.image, ..context.reply(self.result, |_| self.text)? })
    }
}

fn journal_command(context: &Context, session: Option<SessionId>, news: Option<CommandNews>) {
    let (Some(session), Some(news)) = (session, news) else { return };
    let command = JournaledCommand { session, id: CommandId(news.id) };
    context.journal_command(command);
    if news.has_ended {
        context.journal_end(command, news.exit_code);
    }
}

async fn read(answer: Answer, format: Format) -> Option<Forwarded> {
    if answer.payload.len() <= QUICK_BYTES {
        return parse(answer, format);
    }
    blocking(move || parse(answer, format)).await
}

fn parse(answer: Answer, format: Format) -> Option<Forwarded> {
    let called: Called = serde_json::from_value(answer.value).ok()?;
    let (body, rest) = answer.payload.split_at_checked(called.body_bytes)?;
    let (file, image) = rest.split_at_checked(called.file_bytes)?;
    let (result, text) = match format {
        Format::Text => (Map::new(), String::from_utf8_lossy(body).into_owned()),
        Format::Json => (serde_json::from_slice(body).ok()?, String::new()),
        Format::Both => {
            let mut both: Map<String, Value> = serde_json::from_slice(body).ok()?;
            let text = both.get("text")?.as_str()?.to_owned();
            (serde_json::from_value(both.remove("result")?).ok()?, text)
        }
    };
    Some(Forwarded {
        result,
        text: show_controls(&text),
        file: file.to_vec(),
        image: (!image.is_empty()).then(|| image.to_vec()),
        command: called.command,
        asked: None,
    })
}
