//! What waits for the person: permission requests, forms and logins. A question is answered by
//! taking it out of the list, so it cannot be answered twice.

use agent_client_protocol::v1::schema::{
    CreateElicitationRequest, ElicitationMode, ElicitationScope, PermissionOptionKind,
    RequestPermissionRequest, SessionId,
};
use agent_client_protocol::{RawJsonRpcId, RawJsonRpcMessage};
use serde_json::{Value, json};

use super::calls::{Call, Purpose, parse};
use super::{Client, MAX_WAITING};
use crate::event::{Answerer, Asks, Choice, Event, Question, Source};
use crate::operation::{Answer, Code, Refusal};
use crate::{Permissions, form};
use oriel_screen::text::excerpt;

/// An open question.
pub struct Parked {
    pub question: Question,
    waits: Waits,
}

enum Waits {
    /// The agent, for the response to this request.
    Agent(RawJsonRpcId),
    /// A call of ours, to be sent again after a login.
    Call(Box<Call>),
}

impl Client {
    pub(super) fn ask_permission(
        &mut self,
        id: RawJsonRpcId,
        request: RequestPermissionRequest,
    ) -> Result<(), String> {
        let choices = request.options.iter().map(|option| Choice {
            kind: Some(option.kind),
            ..Choice::new(&option.option_id, &option.name, None)
        });
        let choices: Vec<_> = choices.collect();
        if choices.is_empty() {
            return Err("it offers no option".to_owned());
        }
        let of_kind = |kind| choices.iter().find(|choice| choice.kind == Some(kind)).cloned();
        // A policy never picks an answer that outlasts this request.
        let decided = match self.setup.permissions {
            Permissions::Ask => None,
            Permissions::Allow => of_kind(PermissionOptionKind::AllowOnce).map(Some),
            Permissions::Deny => Some(of_kind(PermissionOptionKind::RejectOnce)),
        };
        let message =
            request.tool_call.fields.title.clone().unwrap_or_else(|| "Use a tool".to_owned());
        let asks = Asks::Permission { tool_call: Box::new(request.tool_call), choices };
        if let Some(index) = self.park_request(id, Some(request.session_id), message, asks)?
            && let Some(choice) = decided
        {
            let result = permission(choice.as_ref());
            self.unpark(index, Answerer::Policy, choice, result);
        }
        Ok(())
    }

    pub(super) fn ask_form(&mut self, id: RawJsonRpcId, params: Value) -> Result<(), String> {
        if let Some(mode) = params["mode"].as_str().filter(|&mode| mode != "form") {
            self.decline(id, format!("declined a question in {} mode", excerpt(mode, 40)));
            return Ok(());
        }
        let request: CreateElicitationRequest = parse(params.clone())?;
        let ElicitationMode::Form(form) = request.mode else {
            return Err("it is no form".to_owned());
        };
        let session = match form.scope {
            ElicitationScope::Session(scope) => Some(scope.session_id),
            _ => None,
        };
        match form::fields(&form.requested_schema, &params["requestedSchema"]["properties"]) {
            Ok(fields) => {
                self.park_request(id, session, request.message, Asks::Form { fields })?;
            }
            Err(name) => {
                let name = excerpt(&name, 40);
                self.decline(
                    id,
                    format!("declined a form whose field `{name}` has an unknown type"),
                );
            }
        }
        Ok(())
    }

    fn decline(&mut self, id: RawJsonRpcId, message: String) {
        self.send(&RawJsonRpcMessage::response(id, Ok(json!({"action": "decline"}))));
        self.log(Source::Client, message);
    }

    pub(super) fn ask_login(&mut self, call: Call, message: String) {
        let session =
            if let Purpose::Prompt(session) = &call.purpose { Some(session.clone()) } else { None };
        let asks = Asks::Login { choices: self.agent.logins.clone() };
        self.park(Waits::Call(Box::new(call)), session, message, asks);
    }

    fn park_request(
        &mut self,
        id: RawJsonRpcId,
        session: Option<SessionId>,
        message: String,
        asks: Asks,
    ) -> Result<Option<usize>, String> {
        if session.as_ref().is_some_and(|session| self.addressed(session).is_none()) {
            return Err("its conversation is not attached".to_owned());
        }
        if self.questions.len() >= MAX_WAITING {
            return Err(format!("{MAX_WAITING} questions are open already"));
        }
        Ok(self.park(Waits::Agent(id), session, message, asks))
    }

    /// Gives the question's place, unless it crossed a cancel on the way and is closed already.
    fn park(
        &mut self,
        waits: Waits,
        session: Option<SessionId>,
        message: String,
        asks: Asks,
    ) -> Option<usize> {
        let late = self.ending.is_some() || session.as_ref().is_some_and(|s| self.is_cancelling(s));
        self.last_question += 1;
        let number = self.last_question;
        let question = Question { number, session, message, asks };
        self.journal.push(Event::Question(question.clone()));
        self.questions.push(Parked { question, waits });
        if late {
            self.cancel_questions(|question| question.number == number);
        }
        (!late).then(|| self.questions.len() - 1)
    }

    /// Closes a question. The agent gets `result`; a call that waited for a login is given back.
    pub(super) fn unpark(
        &mut self,
        index: usize,
        by: Answerer,
        choice: Option<Choice>,
        result: Value,
    ) -> Option<Call> {
        let Parked { question, waits } = self.questions.remove(index);
        self.journal.push(Event::Answered { question: question.number, by, choice });
        self.extend_deadlines();
        match waits {
            Waits::Agent(id) => self.send(&RawJsonRpcMessage::response(id, Ok(result))),
            Waits::Call(call) => return Some(*call),
        }
        None
    }

    /// Takes the person's answer, or `None` to decline a form. Picking a login gives its call.
    pub(super) fn answer(
        &mut self,
        number: u64,
        answer: Option<Answer>,
    ) -> Result<Option<Call>, Refusal> {
        let index = self.questions.iter().position(|parked| parked.question.number == number);
        let index = index.ok_or_else(|| {
            Code::NoSuchQuestion.because(format!("question {number} is not open"))
        })?;
        let asks = &self.questions[index].question.asks;
        let (choice, result) = match (asks, answer) {
            (Asks::Form { .. }, None) => (None, json!({"action": "decline"})),
            (Asks::Form { fields }, Some(Answer::Form(values))) => {
                form::check(fields, &values).map_err(|fault| Code::NotOffered.because(fault))?;
                (None, json!({"action": "accept", "content": values}))
            }
            (Asks::Form { .. }, _) => {
                return Err(
                    Code::NotOffered.because("a form takes an object with its fields' values")
                );
            }
            (_, answer) => {
                let picked = |choice: &&Choice| matches!(&answer, Some(Answer::Choice(id)) if *id == choice.id);
                let Some(choice) = asks.choices().iter().find(picked).cloned() else {
                    let offered = Choice::ids(asks.choices());
                    let message = format!("that answer was not offered; choose from {offered}");
                    return Err(Code::NotOffered.because(message));
                };
                if matches!(asks, Asks::Login { .. }) {
                    return self.authenticate(choice.id).map(Some);
                }
                let result = permission(Some(&choice));
                (Some(choice), result)
            }
        };
        self.unpark(index, Answerer::Person, choice, result);
        Ok(None)
    }

    pub(super) fn cancel_questions(&mut self, which: impl Fn(&Question) -> bool) {
        while let Some(index) = self.questions.iter().position(|parked| which(&parked.question)) {
            self.dismiss(index, Answerer::Cancel);
        }
    }

    /// The agent no longer wants an answer to this request, but it is still owed a response.
    pub(super) fn withdraw(&mut self, request: &RawJsonRpcId) {
        let its = |parked: &Parked| matches!(&parked.waits, Waits::Agent(id) if id == request);
        if let Some(index) = self.questions.iter().position(its) {
            self.dismiss(index, Answerer::Agent);
        }
    }

    fn dismiss(&mut self, index: usize, by: Answerer) {
        let result = match self.questions[index].question.asks {
            Asks::Form { .. } => json!({"action": "cancel"}),
            _ => permission(None),
        };
        if let Some(call) = self.unpark(index, by, None, result) {
            self.fail(
                call,
                Code::Cancelled.because("the agent needs a login, and it was cancelled"),
            );
        }
    }

    /// The place of the oldest open question about logging in.
    pub(super) fn login_question(&self) -> Option<usize> {
        self.questions.iter().position(|parked| matches!(parked.waits, Waits::Call(_)))
    }
}

/// The response to a permission request: a choice, or that it was cancelled.
fn permission(choice: Option<&Choice>) -> Value {
    match choice {
        Some(choice) => json!({"outcome": {"outcome": "selected", "optionId": choice.id}}),
        None => json!({"outcome": {"outcome": "cancelled"}}),
    }
}
