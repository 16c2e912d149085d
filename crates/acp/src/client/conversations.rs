//! Opening, listing, configuring and closing conversations, which ACP calls sessions.

use std::collections::VecDeque;
use std::fs::TryLockError;

use agent_client_protocol::v1::schema::{
    AvailableCommand, CloseSessionRequest, EnvVariable, ForkSessionRequest, ListSessionsRequest,
    ListSessionsResponse, LoadSessionRequest, LoadSessionResponse, McpServer, McpServerStdio,
    NewSessionRequest, ResumeSessionRequest, SessionConfigOptionValue, SessionId, SessionInfo,
    SetSessionConfigOptionRequest, SetSessionConfigOptionResponse, SetSessionModeRequest,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::calls::{Call, Purpose, parse};
use super::lock::ConversationLock;
use super::turns::{Prompt, TurnState};
use super::{Client, Ticket};
use crate::event::{Event, Opening, Source};
use crate::operation::{Code, Operation, Refusal};
use crate::options::{Models, Options, Setter};

/// Paging through a list stops once it holds this many conversations.
const MAX_LISTED: usize = 1000;
/// It also stops after this many pages. An agent that filters each page may send many empty ones.
const MAX_PAGES: usize = 1000;

/// The pages of a list that have come so far.
#[derive(Default)]
pub struct Listing {
    found: Vec<SessionInfo>,
    pages: usize,
    /// What asks for the next page.
    cursor: Option<String>,
}

/// A conversation that this client has attached.
pub struct Conversation {
    pub id: SessionId,
    pub options: Options,
    /// The agent's own slash commands.
    pub commands: Vec<AvailableCommand>,
    pub(super) turn: TurnState,
    pub(super) queue: VecDeque<(Ticket, Prompt)>,
    lock: Option<ConversationLock>,
}

/// The conversation whose opening is under way. Its updates may come ahead of the response.
pub struct Attaching {
    pub how: Opening,
    /// For a new conversation or a fork, its id is not known yet.
    pub conversation: Conversation,
}

impl Attaching {
    /// Whether the conversation was named by us, not by the agent's response.
    fn is_named(&self) -> bool {
        matches!(self.how, Opening::Load | Opening::Resume)
    }

    pub fn could_be(&self, session: &SessionId) -> bool {
        !self.is_named() || self.conversation.id == *session
    }
}

/// Refuses to do `what` unless the agent has advertised that it can.
fn require_capability(advertised: bool, what: &str) -> Result<(), Refusal> {
    if advertised {
        Ok(())
    } else {
        Err(Code::Unsupported.because(format!("this agent cannot {what}")))
    }
}

impl Client {
    pub(super) fn open(
        &mut self,
        how: Opening,
        session: Option<SessionId>,
    ) -> Result<Call, Refusal> {
        let capabilities = &self.agent.capabilities.session_capabilities;
        match how {
            Opening::New => Ok(()),
            Opening::Load => {
                require_capability(self.agent.capabilities.load_session, "load a conversation")
            }
            Opening::Resume => {
                require_capability(capabilities.resume.is_some(), "resume a conversation")
            }
            Opening::Fork => require_capability(capabilities.fork.is_some(), "fork a conversation"),
        }?;
        let id = match session {
            Some(session) => session,
            None if how == Opening::Fork => self.conversations[self.attached(None)?].id.clone(),
            None => SessionId::new(""),
        };
        let cwd = &self.setup.cwd;
        let servers = self.servers();
        let purpose = Purpose::Open;
        let call = match how {
            Opening::New => Call::new(NewSessionRequest::new(cwd).mcp_servers(servers), purpose),
            Opening::Load => {
                Call::new(LoadSessionRequest::new(id.clone(), cwd).mcp_servers(servers), purpose)
            }
            Opening::Resume => {
                Call::new(ResumeSessionRequest::new(id.clone(), cwd).mcp_servers(servers), purpose)
            }
            Opening::Fork => {
                Call::new(ForkSessionRequest::new(id.clone(), cwd).mcp_servers(servers), purpose)
            }
        };
        let conversation = Conversation {
            id,
            options: Options::default(),
            commands: Vec::new(),
            turn: TurnState::Idle,
            queue: VecDeque::new(),
            lock: None,
        };
        let mut attaching = Attaching { how, conversation };
        if attaching.is_named() {
            self.refuse_attached(&attaching.conversation.id)?;
            attaching.conversation.lock = self.try_lock(&attaching.conversation.id)?;
        }
        self.attaching = Some(attaching);
        Ok(call)
    }

    fn servers(&self) -> Vec<McpServer> {
        let Some(tools) = &self.setup.tools else { return Vec::new() };
        let env = tools.env.iter().map(|(name, value)| EnvVariable::new(name, value));
        let server = McpServerStdio::new(&tools.name, &tools.program);
        vec![McpServer::Stdio(server.args(tools.args.clone()).env(env.collect()))]
    }

    fn refuse_attached(&self, session: &SessionId) -> Result<(), Refusal> {
        if self.position(session).is_none() {
            return Ok(());
        }
        let message = format!("conversation {session} is already attached here; switch to it");
        Err(Code::AlreadyAttached.because(message))
    }

    /// Gives `None` if locks cannot be made at all, which is only logged.
    fn try_lock(&mut self, session: &SessionId) -> Result<Option<ConversationLock>, Refusal> {
        match ConversationLock::take(&self.setup, session) {
            Ok(lock) => Ok(Some(lock)),
            Err(TryLockError::WouldBlock) => Err(Code::AlreadyAttached.because(format!(
                "conversation {session} is already attached by another `oriel acp`; close it there"
            ))),
            Err(TryLockError::Error(error)) => {
                let place = self.setup.lock_directory.display();
                let message =
                    format!("other clients can attach this conversation too: {place}: {error}");
                self.log(Source::Client, message);
                Ok(None)
            }
        }
    }

    /// Attaches the conversation. The outer error is a response that breaks the protocol.
    pub(super) fn opened(&mut self, result: Value) -> Result<Result<(), Refusal>, String> {
        let mut attaching = self.attaching.take().ok_or("no conversation was being opened")?;
        if !attaching.is_named() {
            let id = SessionId::new(result["sessionId"].as_str().ok_or("there is no sessionId")?);
            if let Err(refusal) = self.refuse_attached(&id) {
                return Ok(Err(refusal));
            }
            // Simple agents number conversations from 1 in every process, so a clash is not an error.
            attaching.conversation.lock = self.try_lock(&id).unwrap_or(None);
            attaching.conversation.id = id;
        }
        // All four responses offer options in the same fields.
        let models = Models::deserialize(&result["models"]).ok();
        let offered: LoadSessionResponse = parse(result)?;
        let session = attaching.conversation.id.clone();
        self.conversations.push(attaching.conversation);
        self.journal.push(Event::Opened { session: session.clone(), how: attaching.how });
        self.change_options(&session, |options| {
            options.modes = offered.modes;
            options.models = models;
            options.config = offered.config_options.unwrap_or(std::mem::take(&mut options.config));
        });
        // Agents open every conversation in their default mode, which may allow more than the user
        // asked for. So the command line's options are set again before anything else is done.
        for (option, value) in self.setup.options.iter().rev() {
            self.waiting.push_front((Ticket::Startup, Operation::set(option, value)));
        }
        Ok(Ok(()))
    }

    pub(super) fn open_failed(&mut self, ticket: Ticket, error: Refusal) {
        let lost = self.attaching.take().filter(Attaching::is_named);
        let Some(lost) = lost.filter(|_| error.code == Code::AgentError) else {
            self.conclude(ticket, Err(error));
            // Prompts that name no conversation were meant for this one, not for the one before it.
            return self.drop_waiting_prompts(|session| session.is_none());
        };
        self.journal
            .push(Event::MemoryLost { session: lost.conversation.id, message: error.message });
        match self.open(Opening::New, None) {
            Ok(call) => self.call(ticket, call),
            Err(refusal) => self.conclude(ticket, Err(refusal)),
        }
    }

    pub(super) fn switch(&mut self, session: SessionId) -> Result<(), Refusal> {
        let index = self.attached(Some(session.clone()))?;
        self.conversations[index..].rotate_left(1);
        self.journal.push(Event::Switched { session });
        Ok(())
    }

    pub(super) fn close(&mut self, session: Option<SessionId>) -> Result<Call, Refusal> {
        require_capability(
            self.agent.capabilities.session_capabilities.close.is_some(),
            "close a conversation",
        )?;
        let session = self.conversations[self.attached(session)?].id.clone();
        self.cancel_turn(&session);
        Ok(Call::new(CloseSessionRequest::new(session.clone()), Purpose::Close(session)))
    }

    pub(super) fn closed(&mut self, session: SessionId) {
        let is_its_prompt =
            |call: &Call| matches!(&call.purpose, Purpose::Prompt(id) if *id == session);
        for call in self.take_calls(is_its_prompt) {
            self.fail(call, Code::Cancelled.because("the conversation was closed"));
        }
        self.cancel_turn(&session);
        let was_current = self.current().is_some_and(|current| current.id == session);
        self.conversations.retain(|conversation| conversation.id != session);
        self.journal.push(Event::Closed { session });
        if was_current && let Some(current) = self.current() {
            let session = current.id.clone();
            self.journal.push(Event::Switched { session });
        }
    }

    pub(super) fn list(&self, listing: Listing) -> Result<Call, Refusal> {
        require_capability(
            self.agent.capabilities.session_capabilities.list.is_some(),
            "list conversations",
        )?;
        let request = ListSessionsRequest::new().cwd(self.setup.cwd.clone());
        Ok(Call::new(request.cursor(listing.cursor.clone()), Purpose::List(listing)))
    }

    /// Takes one page, and gives the request for the next.
    pub(super) fn listed(
        &mut self,
        mut listing: Listing,
        page: ListSessionsResponse,
    ) -> Option<Call> {
        let has_more = page.next_cursor.is_some();
        let has_advanced = page.next_cursor != listing.cursor;
        listing.found.extend(page.sessions);
        listing.pages += 1;
        listing.cursor = page.next_cursor;
        let has_room = listing.found.len() < MAX_LISTED && listing.pages < MAX_PAGES;
        if has_more && has_advanced && has_room {
            return self.list(listing).ok();
        }
        self.journal.push(Event::Listed { sessions: listing.found, truncated: has_more });
        None
    }

    pub(super) fn set(
        &self,
        session: Option<SessionId>,
        name: &str,
        value: &Value,
    ) -> Result<Call, Refusal> {
        let conversation = &self.conversations[self.attached(session)?];
        let session = conversation.id.clone();
        let option = conversation.options.find(name)?;
        let value =
            option.value(&value.as_str().map_or_else(|| value.to_string(), str::to_owned))?;
        let value = match option.setter {
            Setter::Select => SessionConfigOptionValue::ValueId { value: value.into() },
            Setter::Boolean => SessionConfigOptionValue::Boolean { value: value == "true" },
            Setter::Mode => {
                let request = SetSessionModeRequest::new(session.clone(), value.clone());
                return Ok(Call::new(request, Purpose::SetMode(session, value)));
            }
            Setter::Model => {
                let params = json!({"sessionId": session, "modelId": value});
                let purpose = Purpose::SetModel(session, value);
                return Ok(Call::of_method("session/set_model", params, purpose));
            }
        };
        let request = SetSessionConfigOptionRequest::new(session.clone(), option.id, value);
        Ok(Call::new(request, Purpose::SetOption(session)))
    }

    pub(super) fn option_set(
        &mut self,
        session: &SessionId,
        response: SetSessionConfigOptionResponse,
    ) {
        self.change_options(session, |options| options.config = response.config_options);
    }

    /// The attached conversation of this id, or the one being attached if it could be that.
    pub(super) fn addressed(&mut self, session: &SessionId) -> Option<&mut Conversation> {
        let early = self.attaching.as_mut().filter(|attaching| attaching.could_be(session));
        let attached = self.conversations.iter_mut().find(|c| c.id == *session);
        attached.or(early.map(|attaching| &mut attaching.conversation))
    }

    pub(super) fn change_options(
        &mut self,
        session: &SessionId,
        change: impl FnOnce(&mut Options),
    ) {
        let Some(conversation) = self.addressed(session) else { return };
        change(&mut conversation.options);
        let options = conversation.options.all();
        self.journal.push(Event::Options { session: session.clone(), options });
    }
}
