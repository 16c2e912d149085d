//! The client: it decides what may be sent and what an agent's message means.
//!
//! It never waits. Each operation or line is decided at once, in the order of arrival, and leaves
//! messages in the outbox and events in the journal. What waits for the agent is a [`Call`]; what
//! waits for the person is an [`OpenQuestion`].

mod calls;
mod conversations;
mod incoming;
mod lock;
mod questions;
#[cfg(test)]
mod tests;
mod turns;

use std::collections::{BTreeMap, VecDeque};

use agent_client_protocol::v1::schema::SessionId;
use serde_json::Value;

use crate::event::{
    Agent, EndReason, Ending, Event, Opening, Question, QuestionId, QuestionKind, Source, Status,
};
use crate::journal::Journal;
use crate::operation::{Code, Operation, Refusal};
use crate::{Setup, Start};
use calls::{Call, CallId, Purpose};
use conversations::Attaching;
pub use conversations::Conversation;
use questions::OpenQuestion;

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
    calls: BTreeMap<CallId, Call>,
    last_call: CallId,
    /// Operations that depend on the outcome of a call.
    waiting: VecDeque<(Ticket, Operation)>,
    questions: Vec<OpenQuestion>,
    last_question: QuestionId,
    status: Option<Status>,
    /// The status to show once nothing is going on.
    resting_status: Status,
    /// How to end once all work is done; set when the input has ended.
    finishing: Option<Ending>,
    ending: Option<Ending>,
    /// Messages that have not been written to the agent yet.
    pub outbox: VecDeque<u8>,
    pub journal: Journal,
}

/// Who asked for an operation. It travels with the work, and is used up by the one `done` or
/// `failed` event that ends it.
#[derive(Debug)]
enum Ticket {
    /// A step that the command line asks for, which the run cannot do without.
    Startup,
    /// An operation from the front, with the id that the front gave it.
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
        let open = match &setup.conversation {
            Start::New => Operation::New {},
            Start::Load(id) => Operation::Load { session: id.clone().into() },
            Start::Resume(id) => Operation::Resume { session: id.clone().into() },
        };

        let mut waiting = VecDeque::new();
        if let Some(method) = setup.login.clone() {
            waiting.push_back((Ticket::Startup, Operation::Authenticate { method }));
        }
        waiting.push_back((Ticket::Startup, open));
        if let Some(text) = &setup.prompt {
            waiting.push_back((Ticket::Front(Value::Null), Operation::prompt(text)));
        }
        let mut client = Self {
            waiting,
            setup,
            agent: Agent::default(),
            conversations: Vec::new(),
            attaching: None,
            calls: BTreeMap::new(),
            last_call: CallId::default(),
            questions: Vec::new(),
            last_question: QuestionId::default(),
            status: None,
            resting_status: Status::Idle,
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
        self.resting_status = Status::Idle;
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
            for session in &sessions {
                self.cancel_turn(session);
            }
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
        self.questions.first().map(|open| &open.question)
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

    /// Whether the meaning of `operation` depends on a call that is still under way.
    fn must_wait(&self, operation: &Operation) -> bool {
        let names_attached_conversation = matches!(operation, Operation::Prompt { session: Some(session), .. }
            if self.position(session).is_some());
        let blocks_operations = |call: &Call| {
            !matches!(call.purpose, Purpose::Prompt(_) | Purpose::List(_) | Purpose::Open)
        };
        (self.attaching.is_some() && !names_attached_conversation)
            || self.calls.values().any(blocks_operations)
    }

    fn perform(&mut self, ticket: Ticket, operation: Operation) {
        if !self.is_urgent(&operation) {
            self.resting_status = Status::Idle;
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
            Operation::List {} => self.list(conversations::Listing::default()),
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

    /// Reports how an operation ended. A failed step of the start-up ends the run.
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
                // A mistaken answer to a question does not mean that the turn has failed.
                let is_bad_answer =
                    error.code == Code::NoSuchQuestion || !self.questions.is_empty();
                if !is_bad_answer && error.code != Code::Cancelled {
                    self.resting_status = Status::Error;
                }
                self.refuse(id, error);
            }
        }
    }

    /// Starts the operations that need wait no longer, ends the run if it is finished, and
    /// publishes the status. Every entry point ends with this.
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
        self.publish(self.current_status());
    }

    fn publish(&mut self, status: Status) {
        if self.ending.is_none() && self.status.replace(status) != Some(status) {
            self.journal.push(Event::Status(status));
        }
    }

    /// Nobody is left to answer, so the turns that ask are cancelled.
    fn give_up_questions(&mut self) {
        let Some(Question { session, message, kind, .. }) = self.question().cloned() else {
            return;
        };
        let advice = match kind {
            QuestionKind::Permission { .. } => "; --permissions answers for you",
            QuestionKind::Login { .. } => "; --login names a way to log in",
            QuestionKind::Form { .. } => "",
        };
        let message = format!("the input ended, so nobody could answer “{message}”{advice}");
        let ending = EndReason::Incomplete.because(message);
        if self.conversations.is_empty() {
            return self.end(ending);
        }
        self.finishing = Some(ending);
        if let Some(session) = &session {
            self.cancel_turn(session);
        }
        self.cancel_questions(|question| question.session == session);
    }

    fn current_status(&self) -> Status {
        let calls = self.calls.values().map(|call| &call.ticket);
        let mut tickets = calls.chain(self.waiting.iter().map(|(ticket, _)| ticket));
        // History that is still arriving must not be taken for the reply to a first prompt.
        let loads = matches!(self.setup.conversation, Start::Load(_));
        match self.question() {
            Some(question) => Status::Blocked { question: question.number },
            None if !self.is_busy() => self.resting_status,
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
