//! What waits for the person: permission requests, forms and logins. A question is answered by
//! taking it out of the list, so it cannot be answered twice.

use agent_client_protocol::v1::schema::{
    CreateElicitationRequest, ElicitationMode, ElicitationScope, PermissionOptionKind,
    RequestPermissionRequest, SessionId,
};
use agent_client_protocol::{RawJsonRpcId, RawJsonRpcMessage};
use oriel_screen::text::excerpt;
use serde_json::{Value, json};

use super::calls::{Call, Purpose, parse};
use super::{Client, MAX_WAITING};
use crate::event::{Answerer, Choice, Event, Question, QuestionId, QuestionKind, Source};
use crate::operation::{Answer, Code, Refusal};
use crate::{Permissions, form};

/// An open question.
pub struct OpenQuestion {
    pub question: Question,
    waiter: Waiter,
}

/// Who waits for the answer.
enum Waiter {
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
        let kind = QuestionKind::Permission { tool_call: Box::new(request.tool_call), choices };
        if let Some(index) =
            self.open_agents_question(id, Some(request.session_id), message, kind)?
            && let Some(choice) = decided
        {
            let result = permission_response(choice.as_ref());
            self.close_question(index, Answerer::Policy, choice, result);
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
                self.open_agents_question(
                    id,
                    session,
                    request.message,
                    QuestionKind::Form { fields },
                )?;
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
        let kind = QuestionKind::Login { choices: self.agent.logins.clone() };
        self.open_question(Waiter::Call(Box::new(call)), session, message, kind);
    }

    fn open_agents_question(
        &mut self,
        id: RawJsonRpcId,
        session: Option<SessionId>,
        message: String,
        kind: QuestionKind,
    ) -> Result<Option<usize>, String> {
        if session.as_ref().is_some_and(|session| self.addressed(session).is_none()) {
            return Err("its conversation is not attached".to_owned());
        }
        if self.questions.len() >= MAX_WAITING {
            return Err(format!("{MAX_WAITING} questions are open already"));
        }
        Ok(self.open_question(Waiter::Agent(id), session, message, kind))
    }

    /// Gives the new question's index. If the agent sent it before it saw our cancel, the question
    /// is closed at once and has none.
    fn open_question(
        &mut self,
        waiter: Waiter,
        session: Option<SessionId>,
        message: String,
        kind: QuestionKind,
    ) -> Option<usize> {
        let late = self.ending.is_some() || session.as_ref().is_some_and(|s| self.is_cancelling(s));
        self.last_question = self.last_question.next();
        let number = self.last_question;
        let question = Question { number, session, message, kind };
        self.journal.push(Event::Question(question.clone()));
        self.questions.push(OpenQuestion { question, waiter });
        if late {
            self.cancel_questions(|question| question.number == number);
            return None;
        }
        Some(self.questions.len() - 1)
    }

    /// Closes a question. The agent gets `result`; a call that waited for a login is given back.
    pub(super) fn close_question(
        &mut self,
        index: usize,
        by: Answerer,
        choice: Option<Choice>,
        result: Value,
    ) -> Option<Call> {
        let OpenQuestion { question, waiter } = self.questions.remove(index);
        self.journal.push(Event::Answered { question: question.number, by, choice });
        self.extend_deadlines();
        match waiter {
            Waiter::Agent(id) => self.send(&RawJsonRpcMessage::response(id, Ok(result))),
            Waiter::Call(call) => return Some(*call),
        }
        None
    }

    /// Takes the person's answer, or `None` to decline a form. Picking a login gives its call.
    pub(super) fn answer(
        &mut self,
        number: QuestionId,
        answer: Option<Answer>,
    ) -> Result<Option<Call>, Refusal> {
        let index = self.questions.iter().position(|open| open.question.number == number);
        let index = index.ok_or_else(|| {
            Code::NoSuchQuestion.because(format!("question {number} is not open"))
        })?;
        let kind = &self.questions[index].question.kind;
        let (choice, result) = match (kind, answer) {
            (QuestionKind::Form { .. }, None) => (None, json!({"action": "decline"})),
            (QuestionKind::Form { fields }, Some(Answer::Form(values))) => {
                form::check(fields, &values).map_err(|fault| Code::NotOffered.because(fault))?;
                (None, json!({"action": "accept", "content": values}))
            }
            (QuestionKind::Form { .. }, _) => {
                return Err(
                    Code::NotOffered.because("a form takes an object with its fields' values")
                );
            }
            (_, answer) => {
                let picked = |choice: &&Choice| matches!(&answer, Some(Answer::Choice(id)) if *id == choice.id);
                let Some(choice) = kind.choices().iter().find(picked).cloned() else {
                    let offered = Choice::ids(kind.choices());
                    let message = format!("that answer was not offered; choose from {offered}");
                    return Err(Code::NotOffered.because(message));
                };
                if matches!(kind, QuestionKind::Login { .. }) {
                    return self.authenticate(choice.id).map(Some);
                }
                let result = permission_response(Some(&choice));
                (Some(choice), result)
            }
        };
        self.close_question(index, Answerer::Person, choice, result);
        Ok(None)
    }

    pub(super) fn cancel_questions(&mut self, which: impl Fn(&Question) -> bool) {
        while let Some(index) = self.questions.iter().position(|open| which(&open.question)) {
            self.dismiss(index, Answerer::Cancel);
        }
    }

    /// The agent no longer wants an answer to this request, but it is still owed a response.
    pub(super) fn withdraw(&mut self, request: &RawJsonRpcId) {
        let is_that_request =
            |open: &OpenQuestion| matches!(&open.waiter, Waiter::Agent(id) if id == request);
        if let Some(index) = self.questions.iter().position(is_that_request) {
            self.dismiss(index, Answerer::Agent);
        }
    }

    fn dismiss(&mut self, index: usize, by: Answerer) {
        let result = match self.questions[index].question.kind {
            QuestionKind::Form { .. } => json!({"action": "cancel"}),
            _ => permission_response(None),
        };
        if let Some(call) = self.close_question(index, by, None, result) {
            self.fail(
                call,
                Code::Cancelled.because("the agent needs a login, and it was cancelled"),
            );
        }
    }

    /// The place of the oldest open question about logging in.
    pub(super) fn login_question(&self) -> Option<usize> {
        self.questions.iter().position(|open| matches!(open.waiter, Waiter::Call(_)))
    }
}

/// The response to a permission request: a choice, or that it was cancelled.
fn permission_response(choice: Option<&Choice>) -> Value {
    match choice {
        Some(choice) => json!({"outcome": {"outcome": "selected", "optionId": choice.id}}),
        None => json!({"outcome": {"outcome": "cancelled"}}),
    }
}
