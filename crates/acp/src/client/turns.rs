//! Prompts and cancelling. A conversation has one turn at a time, and a queue behind it.

use agent_client_protocol::v1::schema::{
    CancelNotification, ContentBlock, PromptRequest, PromptResponse, SessionId, StopReason,
    TextContent,
};
use agent_client_protocol::{JsonRpcMessage, RawJsonRpcMessage};
use serde_json::json;

use super::calls::{Call, Purpose};
use super::{Client, MAX_WAITING, Ticket, too_many};
use crate::event::{Event, Status};
use crate::operation::{Code, Operation, Refusal};

/// Where a conversation's turn stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TurnState {
    Idle,
    Running,
    /// The agent has been told to stop, and has not yet said that it did.
    Cancelling,
}

/// A prompt that the agent can take.
pub struct Prompt {
    text: String,
    content: Vec<ContentBlock>,
}

impl Client {
    pub(super) fn prompt(
        &mut self,
        ticket: Ticket,
        session: Option<SessionId>,
        text: String,
        content: Vec<ContentBlock>,
    ) {
        let prompt = Prompt { text, content };
        let index = match self.admit(session, &prompt) {
            Ok(index) => index,
            Err(refusal) => return self.conclude(ticket, Err(refusal)),
        };
        let conversation = &mut self.conversations[index];
        if conversation.turn != TurnState::Idle {
            let session = conversation.id.clone();
            let position = conversation.queue.len() + 1;
            self.journal.push(Event::Queued { id: ticket.id(), session, position });
        }
        conversation.queue.push_back((ticket, prompt));
        self.start_turn(index);
    }

    /// Checks a prompt, and gives the index of the conversation that it is for.
    fn admit(&self, session: Option<SessionId>, prompt: &Prompt) -> Result<usize, Refusal> {
        if prompt.text.trim().is_empty() && prompt.content.is_empty() {
            return Err(Code::InvalidRequest.because("the prompt is empty"));
        }
        let takes = &self.agent.capabilities.prompt_capabilities;
        for block in &prompt.content {
            let what = match block {
                ContentBlock::Image(_) if !takes.image => "images",
                ContentBlock::Audio(_) if !takes.audio => "audio",
                ContentBlock::Resource(_) if !takes.embedded_context => "embedded resources",
                _ => continue,
            };
            return Err(
                Code::Unsupported.because(format!("this agent takes no {what} in a prompt"))
            );
        }
        let index = self.attached(session)?;
        if self.conversations[index].queue.len() < MAX_WAITING {
            Ok(index)
        } else {
            Err(too_many())
        }
    }

    /// Sends the next prompt in the queue, unless a turn is under way.
    fn start_turn(&mut self, index: usize) {
        let conversation = &mut self.conversations[index];
        if conversation.turn == TurnState::Idle
            && let Some((ticket, Prompt { text, mut content })) = conversation.queue.pop_front()
        {
            conversation.turn = TurnState::Running;
            let session = conversation.id.clone();
            if !text.is_empty() {
                content.insert(0, ContentBlock::Text(TextContent::new(&text)));
            }
            self.journal.push(Event::TurnStarted {
                id: ticket.id(),
                session: session.clone(),
                text,
            });
            let request = PromptRequest::new(session.clone(), content);
            self.call(ticket, Call::new(request, Purpose::Prompt(session)));
        }
    }

    pub(super) fn turn_ended(
        &mut self,
        ticket: Ticket,
        session: &SessionId,
        outcome: Result<PromptResponse, Refusal>,
    ) {
        // Some agents report the interruption of their own work as an error.
        let stop = match outcome {
            Err(error) if error.code == Code::AgentError && self.is_cancelling(session) => {
                Ok(StopReason::Cancelled)
            }
            outcome => outcome.map(|response| response.stop_reason),
        };
        if let Ok(stop_reason) = stop {
            self.resting_status = match stop_reason {
                StopReason::Cancelled => Status::Idle,
                StopReason::Refusal => Status::Error,
                _ => Status::Done,
            };
            self.journal.push(Event::TurnEnded {
                id: ticket.id(),
                session: session.clone(),
                stop_reason,
            });
        }
        self.conclude(ticket, stop.map(drop));
        if let Some(index) = self.position(session) {
            self.conversations[index].turn = TurnState::Idle;
            self.start_turn(index);
        }
    }

    /// Stops a conversation's turn, its questions and the prompts behind it. Without a name it
    /// also stops what belongs to no conversation: a login, or a form that came with one.
    pub(super) fn cancel(&mut self, session: Option<SessionId>) -> Result<(), Refusal> {
        let named = session.is_some();
        let target = match self.attached(session) {
            Ok(index) => Some(self.conversations[index].id.clone()),
            Err(refusal) if named => return Err(refusal),
            Err(_) => None,
        };
        self.drop_waiting_prompts(|session| session.map_or(!named, |s| Some(s) == target.as_ref()));
        if let Some(session) = &target {
            self.cancel_turn(session);
        }
        if !named {
            let attached: Vec<_> = self.conversations.iter().map(|c| Some(c.id.clone())).collect();
            self.cancel_questions(|question| !attached.contains(&question.session));
            self.abandon_logins();
        }
        Ok(())
    }

    pub(super) fn cancel_turn(&mut self, session: &SessionId) {
        if let Some(index) = self.position(session) {
            let queued = std::mem::take(&mut self.conversations[index].queue);
            if self.conversations[index].turn == TurnState::Running {
                self.conversations[index].turn = TurnState::Cancelling;
                let cancel = CancelNotification::new(session.clone());
                let message =
                    RawJsonRpcMessage::notification(cancel.method().to_owned(), json!(cancel));
                self.send(&message.expect("the parameters are an object"));
            }
            for (ticket, _) in queued {
                self.conclude(ticket, Err(never_sent()));
            }
        }
        self.cancel_questions(|question| question.session.as_ref() == Some(session));
    }

    /// Drops the prompts that have not reached a queue yet, by the conversation that they name.
    pub(super) fn drop_waiting_prompts(&mut self, which: impl Fn(Option<&SessionId>) -> bool) {
        for (ticket, operation) in std::mem::take(&mut self.waiting) {
            match &operation {
                Operation::Prompt { session, .. } if which(session.as_ref()) => {
                    self.conclude(ticket, Err(never_sent()));
                }
                _ => self.waiting.push_back((ticket, operation)),
            }
        }
    }

    /// Whether the agent has yet to confirm a cancel in this conversation.
    pub fn is_cancelling(&self, session: &SessionId) -> bool {
        self.position(session)
            .is_some_and(|index| self.conversations[index].turn == TurnState::Cancelling)
    }
}

fn never_sent() -> Refusal {
    Code::Cancelled.because("a waiting prompt was dropped without being sent")
}
