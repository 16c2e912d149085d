//! The client: every judgement about what may be sent and what an agent's message means.
//!
//! It never waits. Each operation or line is decided at once, in the order of arrival, and leaves
//! frames in the outbox and events in the journal. What waits for the agent is a [`Call`]; what
//! waits for the person is a [`Parked`] question.

mod calls;
mod claim;
mod conversations;
mod incoming;
mod questions;
#[cfg(test)]
mod tests;
mod turns;

use std::collections::{BTreeMap, VecDeque};

use agent_client_protocol::v1::schema::SessionId;
use serde_json::Value;

use crate::event::{Agent, Asks, EndReason, Ending, Event, Opening, Question, Source, Status};
use crate::journal::Journal;
use crate::operation::{Code, Operation, Refusal};
use crate::{Setup, Start};
use calls::{Call, Purpose};
use conversations::Attaching;
pub use conversations::Conversation;
use questions::Parked;

/// How many operations may wait for their turn, and how many questions may be open.
const MAX_WAITING: usize = 256;

/// One connection to one agent.
pub struct Client {
    setup: Setup,
    /// Empty until the agent has answered `initialize`, and unchanged after that.
    agent: Agent,
    /// The current conversation is the last.
    conversations: Vec<Conversation>,
    attaching: Option<Attaching>,
    calls: BTreeMap<i64, Call>,
    last_call: i64,
    /// Operations that depend on the outcome of a call.
    waiting: VecDeque<(Ticket, Operation)>,
    questions: Vec<Parked>,
    last_question: u64,
    status: Option<Status>,
    /// The status to show once nothing is going on.
    at_rest: Status,
    /// How to end once all work is done; set when the input has ended.
    finishing: Option<Ending>,
    ending: Option<Ending>,
    /// Frames that have not been written to the agent yet.
    pub outbox: VecDeque<u8>,
    pub journal: Journal,
}

/// Stands for an operation until it gets its one `done` or `failed`.
#[derive(Debug)]
enum Ticket {
    /// A step that the command line asks for, which the run cannot do without.
    Startup,
    Front(Value),
}

impl Ticket {
    fn id(&self) -> Value {
        match self {
            Self::Startup => Value::Null,
            Self::Front(id) => id.clone(),
        }
    }
}

impl Client {
    /// A client that has begun with `initialize` and has the rest of `setup` lined up.
    pub fn new(setup: Setup) -> Self {
        let login = setup.login.clone().map(|method| Operation::Authenticate { method });
        let open = match &setup.conversation {
            Start::New => Operation::New {},
            Start::Load(id) => Operation::Load { session: id.clone().into() },
            Start::Resume(id) => Operation::Resume { session: id.clone().into() },
        };

        let steps = login.into_iter().chain([open]).map(|op| (Ticket::Startup, op));
        let prompt = setup.prompt.as_deref().map(Operation::prompt);
        let mut client = Self {
            waiting: steps.chain(prompt.map(|op| (Ticket::Front(Value::Null), op))).collect(),
            setup,
            agent: Agent::default(),
            conversations: Vec::new(),
            attaching: None,
            calls: BTreeMap::new(),
            last_call: 0,
            questions: Vec::new(),
            last_question: 0,
            status: None,
            at_rest: Status::Idle,
            finishing: None,
            ending: None,
            outbox: VecDeque::new(),
            journal: Journal::default(),
        };
        client.initialize();
        client.settle();
        client
    }

    /// Takes an operation. Its outcome is an event that carries `id`.
    pub fn operate(&mut self, id: Value, operation: Operation) {
        let ticket = Ticket::Front(id);
        if self.ending.is_some() {
            self.conclude(ticket, Err(Code::Ended.because("the connection has ended")));
        } else if self.is_urgent(&operation) {
            self.perform(ticket, operation);
        } else if self.waiting.len() < MAX_WAITING {
            self.waiting.push_back((ticket, operation));
        } else {
            self.conclude(ticket, Err(too_many()));
        }
        self.settle();
    }

    /// Refuses what a front could not turn into an operation.
    pub fn refuse(&mut self, id: Value, error: Refusal) {
        self.journal.push(Event::Failed { id, error });
    }

    /// Passes through `working`, so that whoever sent a line sees that it arrived, however quickly
    /// it is dealt with. An operation or [`Self::record`] must follow.
    pub fn acknowledge(&mut self) {
        if !self.is_busy() {
            self.publish(Status::Working);
        }
    }

    /// Takes the outcome of a command that a front carried out by itself.
    pub fn record(&mut self, outcome: Result<(), Refusal>) {
        self.at_rest = Status::Idle;
        if outcome.is_err() {
            self.conclude(Ticket::Front(Value::Null), outcome);
        }
        self.settle();
    }

    /// No more operations will come: work already asked for is finished, then the run ends.
    pub fn finish(&mut self) {
        self.finishing.get_or_insert(EndReason::Finished.because("the input ended"));
        self.settle();
    }

    /// Decides to end the connection, and tells the agent to stop what it is doing. The first
    /// reason stands.
    pub fn end(&mut self, ending: Ending) {
        if self.ending.is_none() {
            self.ending = Some(ending);
            let sessions: Vec<_> = self.conversations.iter().map(|c| c.id.clone()).collect();
            sessions.iter().for_each(|session| self.cancel_turn(session));
            self.cancel_questions(|_| true);
        }
    }

    /// The agent is gone: fails whatever still waits, and writes the last event.
    pub fn ended(&mut self, ending: Ending) {
        self.end(ending.clone());
        self.abandon_logins();
        let calls = std::mem::take(&mut self.calls).into_values().map(|call| call.ticket);
        let waiting = std::mem::take(&mut self.waiting).into_iter().map(|(ticket, _)| ticket);
        for ticket in calls.chain(waiting) {
            self.conclude(ticket, Err(Code::Ended.because(&ending.message)));
        }
        self.journal.push(Event::Ended(ending));
    }

    /// Why the connection must end, once it must.
    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    pub fn agent(&self) -> &Agent {
        &self.agent
    }

    /// The oldest open question.
    pub fn question(&self) -> Option<&Question> {
        self.questions.first().map(|parked| &parked.question)
    }

    /// The conversation that operations mean when they name none.
    pub fn current(&self) -> Option<&Conversation> {
        self.conversations.last()
    }

    pub fn conversations(&self) -> &[Conversation] {
        &self.conversations
    }

    /// Whether anything that was asked for is unfinished.
    pub fn is_busy(&self) -> bool {
        !(self.calls.is_empty() && self.waiting.is_empty() && self.questions.is_empty())
    }

    pub fn log(&mut self, source: Source, message: String) {
        self.journal.push(Event::Log { source, message });
    }

    /// Whether `operation` goes ahead of those that wait.
    fn is_urgent(&self, operation: &Operation) -> bool {
        match operation {
            Operation::Cancel { .. } | Operation::Quit {} => true,
            Operation::Answer { .. } | Operation::Decline { .. } => true,
            Operation::Authenticate { .. } => self.login_question().is_some(),
            _ => false,
        }
    }

    /// Whether the meaning of `operation` hangs on a call that is still under way.
    fn must_wait(&self, operation: &Operation) -> bool {
        let elsewhere = matches!(operation, Operation::Prompt { session: Some(session), .. }
            if self.position(session).is_some());
        let decisive = |call: &Call| {
            !matches!(call.purpose, Purpose::Prompt(_) | Purpose::List { .. } | Purpose::Open)
        };
        (self.attaching.is_some() && !elsewhere) || self.calls.values().any(decisive)
    }

    fn perform(&mut self, ticket: Ticket, operation: Operation) {
        if !self.is_urgent(&operation) {
            self.at_rest = Status::Idle;
        }
        let planned = match operation {
            Operation::Prompt { session, text, content } => {
                return self.prompt(ticket, session, text, content);
            }
            Operation::Authenticate { method } => self.authenticate(method),
            Operation::New {} => self.open(Opening::New, None),
            Operation::Load { session } => self.open(Opening::Load, Some(session)),
            Operation::Resume { session } => self.open(Opening::Resume, Some(session)),
            Operation::Fork { session } => self.open(Opening::Fork, session),
            Operation::Close { session } => self.close(session),
            Operation::List {} => self.list(Vec::new(), None),
            Operation::Set { session, option, value } => self.set(session, &option, &value),
            Operation::Answer { question, answer } => match self.answer(question, Some(answer)) {
                Ok(Some(login)) => Ok(login),
                outcome => return self.conclude(ticket, outcome.map(drop)),
            },
            Operation::Decline { question } => {
                let outcome = self.answer(question, None);
                return self.conclude(ticket, outcome.map(drop));
            }
            Operation::Switch { session } => {
                let outcome = self.switch(session);
                return self.conclude(ticket, outcome);
            }
            Operation::Cancel { session } => {
                let outcome = self.cancel(session);
                return self.conclude(ticket, outcome);
            }
            Operation::Quit {} => {
                self.end(EndReason::Finished.because("the user quit"));
                return self.conclude(ticket, Ok(()));
            }
        };
        match planned {
            Ok(call) => self.call(ticket, call),
            Err(refusal) => self.conclude(ticket, Err(refusal)),
        }
    }

    fn conclude(&mut self, ticket: Ticket, outcome: Result<(), Refusal>) {
        match (ticket, outcome) {
            (Ticket::Startup, Ok(())) => {}
            (Ticket::Startup, Err(error)) => {
                let timed_out = error.code == Code::TimedOut;
                let reason = if timed_out { EndReason::TimedOut } else { EndReason::StartFailed };
                self.end(reason.because(error.message));
            }
            (Ticket::Front(id), Ok(())) => self.journal.push(Event::Done { id }),
            (Ticket::Front(id), Err(error)) => {
                // A slip in answering says nothing of how the turn goes.
                let slip = error.code == Code::NoSuchQuestion || !self.questions.is_empty();
                if !slip && error.code != Code::Cancelled {
                    self.at_rest = Status::Error;
                }
                self.refuse(id, error);
            }
        }
    }

    /// Moves on whatever can move, and publishes the status. Every entry point ends with this.
    fn settle(&mut self) {
        while self.ending.is_none() {
            if self.waiting.front().is_some_and(|(_, operation)| !self.must_wait(operation)) {
                let Some((ticket, operation)) = self.waiting.pop_front() else { break };
                self.perform(ticket, operation);
            } else if self.finishing.is_some() && !self.questions.is_empty() {
                self.give_up_questions();
            } else if let Some(ending) = self.finishing.clone().filter(|_| !self.is_busy()) {
                self.end(ending);
            } else {
                break;
            }
        }
        self.publish(self.judge_status());
    }

    fn publish(&mut self, status: Status) {
        if self.ending.is_none() && self.status.replace(status) != Some(status) {
            self.journal.push(Event::Status(status));
        }
    }

    /// Nobody is left to answer, so the turns that ask are cancelled.
    fn give_up_questions(&mut self) {
        let Some(Question { session, message, asks, .. }) = self.question().cloned() else {
            return;
        };
        let advice = match asks {
            Asks::Permission { .. } => "; --permissions answers for you",
            Asks::Login { .. } => "; --login names a way to log in",
            Asks::Form { .. } => "",
        };
        let message = format!("the input ended, so nobody could answer “{message}”{advice}");
        let ending = EndReason::Incomplete.because(message);
        if self.conversations.is_empty() {
            return self.end(ending);
        }
        self.finishing = Some(ending);
        session.iter().for_each(|session| self.cancel_turn(session));
        self.cancel_questions(|question| question.session == session);
    }

    fn judge_status(&self) -> Status {
        let calls = self.calls.values().map(|call| &call.ticket);
        let mut tickets = calls.chain(self.waiting.iter().map(|(ticket, _)| ticket));
        // History that is still arriving must not be taken for the reply to a first prompt.
        let loads = matches!(self.setup.conversation, Start::Load(_));
        match self.question() {
            Some(question) => Status::Blocked { question: question.number },
            None if !self.is_busy() => self.at_rest,
            None if loads || tickets.any(|t| matches!(t, Ticket::Front(_))) => Status::Working,
            None => Status::Starting,
        }
    }

    fn position(&self, session: &SessionId) -> Option<usize> {
        self.conversations.iter().position(|conversation| conversation.id == *session)
    }

    /// The place of the named conversation, or of the current one.
    fn attached(&self, session: Option<SessionId>) -> Result<usize, Refusal> {
        match session {
            Some(session) => self.position(&session).ok_or_else(|| {
                Code::NotAttached.because(format!("conversation {session} is not attached here"))
            }),
            None => self.conversations.len().checked_sub(1).ok_or_else(|| {
                Code::NotAttached.because("no conversation is open; start a new one or load one")
            }),
        }
    }
}

fn too_many() -> Refusal {
    Code::LimitExceeded.because(format!("{MAX_WAITING} are waiting already; let some finish first"))
}
