//! One call: who makes it, what the gate has let it reach, and the arguments that tools share.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use oriel_link::message::{CommandNews, ToRemote};
use oriel_protocol::agent::Earlier;
use oriel_protocol::handshake::ClientId;
use oriel_protocol::tools::{
    DEFAULT_TIMEOUT_MS, MAX_MCP_TIMEOUT_MS, MAX_RESULT_BYTES, Needs, Tool,
};
use oriel_protocol::viewer::Activity;
use oriel_protocol::{Access, Call, Error, ErrorCode, Format, Front, Level, Reply};
use oriel_screen::text::one_line;
use oriel_session::Cursor;
use serde::Serialize;
use serde_json::json;
use tokio::sync::OnceCell;
use tokio::time::Instant;

use super::acted::Acted;
use super::journaling;
use super::linked::Linked;
pub(super) use crate::pattern::pattern;
use crate::state::{
    self, AnySession, Client, Current, Host, Hosted, JournaledCommand, Reader, Spawn,
};
use crate::{gate, lock};

/// A result's size unless the caller says: about 8,000 tokens of terminal text.
const DEFAULT_BYTES: usize = 24_000;
const BYTES: std::ops::RangeInclusive<usize> = 100..=MAX_RESULT_BYTES;
const MAX_WAIT_MS: u64 = 365 * 24 * 3600 * 1000;

pub(super) type Outcome = Result<Reply, Error>;

/// Who makes the calls on one connection. One `oriel mcp` process is one caller.
pub(super) struct Caller {
    client: Client,
    /// Its [`Client::lineage`], once a call has needed it.
    lineage: OnceCell<Vec<u32>>,
    /// It has read as an MCP server, so sessions hold cursors for it.
    has_cursors: AtomicBool,
}

impl Caller {
    pub fn new(client: Client) -> Self {
        Self { client, lineage: OnceCell::new(), has_cursors: AtomicBool::new(false) }
    }

    /// It has gone for good, so what it has been told no longer matters.
    pub fn leave(&self, host: &Host) {
        if self.has_cursors.load(Ordering::Relaxed) {
            host.forget_reader(Reader::Mcp(self.client.id));
            for link in host.machines.all().iter().filter_map(|machine| machine.route.link().ok()) {
                link.tell(&ToRemote::Left { caller: self.client.id });
            }
        }
    }
}

pub(super) struct Context<'a> {
    pub host: &'a Arc<Host>,
    pub caller: &'a Caller,
    pub call: &'a Call,
    pub needs: Needs,
    pub acted: Acted,
    /// How long it has been with earlier hosts.
    pub waited: Duration,
    /// Set if the host of another machine has passed the call on.
    pub linked: Option<&'a Linked>,
    /// What the gate has allowed so far, by the names that the caller used.
    pub held: Mutex<Vec<(AnySession, String)>>,
    journaled: AtomicBool,
    /// Locked during a step that must reach the journal as done, because it cannot be taken back.
    acting: tokio::sync::Mutex<()>,
}

impl<'a> Context<'a> {
    pub fn new(host: &'a Arc<Host>, caller: &'a Caller, call: &'a Call, earlier: Earlier) -> Self {
        let acted = Acted::new(earlier.receipt);
        Self {
            host,
            caller,
            call,
            needs: Tool::named(&call.tool).map_or(Needs::Observe, |tool| tool.needs),
            held: Mutex::default(),
            journaled: AtomicBool::new(acted.earlier().is_some()),
            acted,
            waited: earlier.waited,
            linked: None,
            acting: tokio::sync::Mutex::default(),
        }
    }

    /// The same call as one that another host has judged and journaled.
    pub fn over(self, linked: &'a Linked) -> Self {
        Self { linked: Some(linked), journaled: AtomicBool::new(true), ..self }
    }

    /// What is in force for this call.
    pub fn current(&self) -> Current {
        let mut current = self.host.settings.current();
        if self.linked.is_some() {
            current.access = Access::ALL;
        }
        current
    }

    /// Waits until the call is at a point where it may be stopped.
    pub async fn interruptible(&self) {
        drop(self.acting.lock().await);
    }

    /// The caller's process, directory and environment.
    pub fn client(&self) -> &Client {
        &self.caller.client
    }

    /// Starts a session from `client`'s directory and environment, and journals that.
    pub async fn spawn(&self, client: &Client, spawn: Spawn) -> Result<Arc<Hosted>, Error> {
        let _acting = self.acting.lock().await;
        let hosted = state::spawn(self.host, client, spawn).await?;
        let hosted = self.linked.map_or(hosted.clone(), |linked| hosted.seen_from(linked.machine));
        self.spawned(AnySession::Local(hosted.clone()))?;
        Ok(hosted)
    }

    /// Journals that the call has started a session.
    pub fn spawned(&self, session: AnySession) -> Result<(), Error> {
        let id = session.id();
        lock(&self.held).push((session, id.to_string()));
        self.journal("ok");
        self.allow()?;
        self.host.viewers.activity(id, Activity::Typed);
        Ok(())
    }

    /// Journals how the call ended, where `None` means that it was cancelled. An acting call or an
    /// export is in the file when this returns, or else both the caller and the person are told.
    pub async fn finish(&self, outcome: Option<&mut Outcome>) {
        match &outcome {
            Some(Ok(_)) => self.journal("ok"),
            _ if self.acted.may_act() => self.journal("unknown"),
            Some(Err(error)) => self.journal(&error.code.to_string()),
            None => self.journal("cancelled"),
        }
        if self.journaled.load(Ordering::Relaxed) {
            self.host.journal.written().await;
            let Some(failure) = self.host.journal.failure() else { return };
            let warning = format!("the journal of what agents do cannot be written: {failure}");
            self.host.viewers.warn(ErrorCode::LimitExceeded.with(&warning));
            if let Some(outcome) = outcome {
                journaling::add_warning(outcome, self.call.format, &warning);
            }
        } else if !lock(&self.held).is_empty() {
            self.host.journal.keeping_up().await;
        }
    }

    /// Asks the system for the caller's ancestors, which [`Context::is_caller`] needs.
    pub async fn find_lineage(&self) {
        self.caller.lineage.get_or_init(|| self.caller.client.lineage()).await;
    }

    /// Asks the gate about this call and every session that it has reached.
    pub fn allow(&self) -> Result<(), Error> {
        let current = self.current();
        gate::allow(&current, self.needs)?;
        lock(&self.held)
            .iter()
            .try_for_each(|(hosted, name)| gate::allow_on(&current, self.needs, hosted, name))
    }

    /// Ends when the gate no longer allows the call.
    pub async fn revoked(&self) -> Error {
        let mut changes = self.host.changes.subscribe();
        loop {
            let _ = changes.changed().await;
            if let Err(error) = self.allow() {
                return error;
            }
        }
    }

    /// What the caller has been told of a session so far.
    pub fn cursor(&self, hosted: &Hosted) -> Cursor {
        hosted.notes.cursor(self.reader())
    }

    pub fn reader(&self) -> Reader {
        if self.call.front == Front::Ctl && self.linked.is_none() {
            return Reader::Ctl;
        }
        Reader::Mcp(self.reader_id())
    }

    /// The id under which sessions hold cursors for this caller.
    pub fn reader_id(&self) -> ClientId {
        self.caller.has_cursors.store(true, Ordering::Relaxed);
        self.caller.client.id
    }

    /// Notes what a result tells the caller. Nothing may be awaited between this and the reply, so
    /// that a cancelled call uses nothing up.
    pub fn advance(&self, hosted: &Arc<Hosted>, told: &Cursor) {
        match self.linked {
            Some(linked) => {
                lock(&linked.told).0.push((hosted.clone(), self.reader(), told.clone()))
            }
            None => hosted.notes.advance(self.reader(), told),
        }
    }

    /// Whether the caller runs in this session. An MCP server may have been started by a daemon that
    /// serves several terminals, so for one only its own terminal counts, not its ancestors'.
    pub fn is_caller(&self, hosted: &Hosted) -> bool {
        let lineage =
            self.caller.lineage.get().expect("`dispatch` finds it for the tools that ask");
        let pty = hosted.session.pty();
        let firm = if self.call.front == Front::Mcp { 2 } else { usize::MAX };
        // On Windows the lineage names no terminal, so that is asked too.
        lineage.iter().take(firm).any(|pid| *pid == pty.pid()) || self.caller.client.runs_in(pty)
    }

    /// Journals an acting call or an export, once. A call that waits after it has acted does this
    /// as soon as it has acted.
    pub fn journal(&self, outcome: &str) {
        let off = self.host.settings.current().access.observe == Level::Off
            && lock(&self.held).is_empty();
        if self.needs == Needs::Observe || off || self.journaled.swap(true, Ordering::Relaxed) {
            return;
        }
        let held = lock(&self.held).first().map(|(session, _)| session.id().to_string());
        let target = held.unwrap_or_else(|| journaling::target(&self.call.arguments));
        self.host.journal.add(&self.journal_name(), &self.call.tool, &target, outcome);
    }

    /// Journals a call that has typed a command, or that waits for one.
    pub fn journal_command(&self, command: JournaledCommand) {
        if let Some(linked) = self.linked {
            linked.note_command(CommandNews {
                id: command.id.0,
                has_ended: false,
                exit_code: None,
            });
        }
        if !self.journaled.swap(true, Ordering::Relaxed) {
            self.host.journal.add_command(&self.journal_name(), &self.call.tool, command);
        }
    }

    /// Gives the entries of a command its end.
    pub fn journal_end(&self, command: JournaledCommand, exit_code: Option<i32>) {
        match self.linked {
            Some(linked) => {
                linked.note_command(CommandNews { id: command.id.0, has_ended: true, exit_code })
            }
            None => self.host.journal.end_command(command, exit_code),
        }
    }

    pub fn journal_name(&self) -> String {
        let name = one_line(&self.call.caller, 60);
        self.caller.client.pid.map_or(name.clone(), |pid| format!("{name}[{pid}]"))
    }

    /// When a wait of `timeout_ms` ends.
    pub fn deadline(&self, timeout_ms: Option<u64>) -> Result<Instant, Error> {
        let timeout = timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS);
        if self.call.front == Front::Mcp && timeout > MAX_MCP_TIMEOUT_MS {
            return Err(ErrorCode::InvalidRequest.with(format!(
                "timeout_ms is at most {MAX_MCP_TIMEOUT_MS}. Wait that long, then call again."
            )));
        }
        Ok(Instant::now() + millis(timeout).saturating_sub(self.waited))
    }

    /// The bytes that one item of a list adds to the result.
    pub fn cost<T: Serialize>(&self, item: &T, text: impl FnOnce(&T) -> String) -> usize {
        1 + match self.call.format {
            Format::Text | Format::Both => text(item).len(),
            Format::Json => serde_json::to_vec(item).map_or(0, |json| json.len()),
        }
    }

    /// The result in the caller's format.
    pub fn reply<T: Serialize>(
        &self,
        result: T,
        text: impl FnOnce(T) -> String,
    ) -> Result<Reply, Error> {
        let unsupported = |error| ErrorCode::Unsupported.with(error);
        let body = match self.call.format {
            Format::Text => text(result),
            Format::Json => serde_json::to_string(&result).map_err(unsupported)?,
            Format::Both => {
                let object = serde_json::to_value(&result).map_err(unsupported)?;
                json!({ "result": object, "text": text(result) }).to_string()
            }
        };
        Ok(Reply { body, image: None })
    }
}

pub(super) fn millis(count: u64) -> Duration {
    Duration::from_millis(count.min(MAX_WAIT_MS))
}

pub(super) fn invalid(message: impl std::fmt::Display) -> Error {
    ErrorCode::InvalidRequest.with(message)
}

/// The bytes that a result may take.
pub(super) fn budget(max_bytes: Option<usize>) -> Result<usize, Error> {
    let budget = max_bytes.unwrap_or(DEFAULT_BYTES);
    BYTES
        .contains(&budget)
        .then_some(budget)
        .ok_or_else(|| invalid(format!("max_bytes is from {} to {}", BYTES.start(), BYTES.end())))
}

/// Refuses a revision that the session has not reached.
pub(super) fn check_revision(since: Option<u64>, current: u64) -> Result<(), Error> {
    match since.filter(|since| *since > current) {
        Some(since) => {
            Err(invalid(format!("this session is at revision {current}, not yet {since}")))
        }
        None => Ok(()),
    }
}
