//! Requests to the agent: sending them, timing them, and acting on their responses.

use std::time::Instant;

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::schema::{
    AuthMethod, AuthenticateRequest, Implementation, InitializeRequest, InitializeResponse,
    SessionId,
};
use agent_client_protocol::{Error, ErrorCode, JsonRpcRequest, RawJsonRpcId, RawJsonRpcMessage};
use oriel_screen::text::excerpt;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::conversations::Listing;
use super::{Client, Ticket};
use crate::event::{Agent, Answerer, Choice, EndReason, Event, Source};
use crate::operation::{Code, Refusal};

/// The JSON-RPC id of a request that we sent.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct CallId(i64);

/// A request, from when it is planned until its response has been dealt with.
pub struct Call {
    method: String,
    params: Value,
    pub purpose: Purpose,
    pub ticket: Ticket,
    /// When the agent last gave a sign of working on it.
    last_activity: Instant,
}

/// What to do with a response.
pub enum Purpose {
    Initialize,
    /// `retry` is the call that the agent refused because nobody was logged in.
    Authenticate {
        method: String,
        retry: Option<Box<Call>>,
    },
    Open,
    List(Listing),
    Close(SessionId),
    SetOption(SessionId),
    SetMode(SessionId, String),
    SetModel(SessionId, String),
    Prompt(SessionId),
}

impl Call {
    pub fn new(request: impl JsonRpcRequest + Serialize, purpose: Purpose) -> Self {
        Self::of_method(request.method(), json!(request), purpose)
    }

    /// For a request that the protocol's library has no type for.
    pub fn of_method(method: &str, params: Value, purpose: Purpose) -> Self {
        let method = method.to_owned();
        Self { method, params, purpose, ticket: Ticket::Startup, last_activity: Instant::now() }
    }

    /// Whether the timeout applies. Prompts and logins have no time limit.
    fn is_timed(&self) -> bool {
        !matches!(self.purpose, Purpose::Prompt(_) | Purpose::Authenticate { .. })
    }
}

impl Client {
    pub(super) fn initialize(&mut self) {
        // We advertise only what we serve: not files, terminals or a login that runs a command.
        let served = json!({
            "elicitation": {"form": {}},
            "session": {"configOptions": {"boolean": {}}, "notices": {}},
            "_meta": {"terminal_output": true, "terminal_output_delta": true},
        });
        let request = InitializeRequest::new(ProtocolVersion::V1)
            .client_capabilities(serde_json::from_value(served).expect("these fit the schema"))
            .client_info(Implementation::new("oriel", env!("CARGO_PKG_VERSION")));
        self.call(Ticket::Startup, Call::new(request, Purpose::Initialize));
    }

    pub(super) fn call(&mut self, ticket: Ticket, call: Call) {
        self.last_call = CallId(self.last_call.0 + 1);
        let message =
            RawJsonRpcMessage::request(call.method.clone(), call.params.clone(), self.last_call.0);
        self.send(&message.expect("the parameters are an object"));
        self.calls.insert(self.last_call, Call { ticket, last_activity: Instant::now(), ..call });
    }

    pub(super) fn send(&mut self, message: &RawJsonRpcMessage) {
        serde_json::to_writer(&mut self.outbox, message).expect("writing to memory cannot fail");
        self.outbox.push_back(b'\n');
    }

    /// Stops waiting for the calls that `which` picks, and gives them, oldest first.
    pub(super) fn take_calls(&mut self, which: impl Fn(&Call) -> bool) -> Vec<Call> {
        self.calls.extract_if(.., |_, call| which(call)).map(|(_, call)| call).collect()
    }

    /// When the oldest timed call runs out. No time runs out while the person is being asked.
    pub fn deadline(&self) -> Option<Instant> {
        let last_activity = self
            .calls
            .values()
            .filter(|call| call.is_timed())
            .map(|call| call.last_activity)
            .min()?;
        last_activity.checked_add(self.setup.timeout).filter(|_| self.questions.is_empty())
    }

    /// Gives up on the calls that have run out of time.
    pub fn expire(&mut self) {
        let timeout = self.setup.timeout;
        for call in
            self.take_calls(|call| call.is_timed() && call.last_activity.elapsed() >= timeout)
        {
            let message = format!(
                "the agent did not answer {} within {} s; --timeout gives it longer",
                call.method,
                timeout.as_secs_f64()
            );
            self.fail(call, Code::TimedOut.because(message));
        }
        self.settle();
    }

    /// Restarts every call's timeout.
    pub fn extend_deadlines(&mut self) {
        for call in self.calls.values_mut() {
            call.last_activity = Instant::now();
        }
    }

    pub(super) fn respond(&mut self, id: RawJsonRpcId, response: Result<Value, Error>) {
        let call = match id {
            RawJsonRpcId::Number(number) => self.calls.remove(&CallId(number)),
            _ => None,
        };
        let Some(call) = call else {
            let id = excerpt(&id.to_string(), 40);
            return self
                .log(Source::Client, format!("skipped a response to no open request ({id})"));
        };
        match response {
            Ok(Value::Null) => self.succeed(call, json!({})),
            Ok(result) => self.succeed(call, result),
            // We only ever send what the agent advertised or the protocol requires.
            Err(error) if error.code == ErrorCode::METHOD_NOT_FOUND => {
                let fault =
                    format!("it does not know {}, which it advertised or must have", call.method);
                self.violation(call.ticket, &fault);
            }
            Err(error) if error.code == ErrorCode::AUTH_REQUIRED => self.demand_login(call, &error),
            Err(error) => {
                let message = format!("{} failed: {}", call.method, describe(&error));
                self.fail(call, Code::AgentError.because(message));
            }
        }
    }

    fn succeed(&mut self, call: Call, result: Value) {
        let Call { method, purpose, ticket, .. } = call;
        let mut next_page = None;
        let understood = match purpose {
            Purpose::Initialize => parse(result).and_then(|response| self.initialized(response)),
            Purpose::Authenticate { method, retry } => {
                self.journal.push(Event::Authenticated { method });
                if let Some(call) = retry {
                    self.retry(*call);
                }
                Ok(())
            }
            Purpose::Open => match self.opened(result) {
                Ok(outcome) => return self.conclude(ticket, outcome),
                Err(fault) => Err(fault),
            },
            Purpose::List(listing) => {
                parse(result).map(|page| next_page = self.listed(listing, page))
            }
            Purpose::Close(session) => {
                self.closed(session);
                Ok(())
            }
            Purpose::SetOption(session) => parse(result).map(|set| self.option_set(&session, set)),
            Purpose::SetMode(session, mode) => {
                self.change_options(&session, |options| options.enter_mode(&mode));
                Ok(())
            }
            Purpose::SetModel(session, model) => {
                self.change_options(&session, |options| options.use_model(model));
                Ok(())
            }
            Purpose::Prompt(session) => match parse(result) {
                Ok(response) => return self.turn_ended(ticket, &session, Ok(response)),
                Err(fault) => {
                    let error = format!("the turn ended in a way that cannot be read: {fault}");
                    return self.turn_ended(ticket, &session, Err(Code::AgentError.because(error)));
                }
            },
        };
        match (understood, next_page) {
            (Ok(()), Some(call)) => self.call(ticket, call),
            (Ok(()), None) => self.conclude(ticket, Ok(())),
            (Err(fault), _) => {
                self.violation(ticket, &format!("in its answer to {method}, {fault}"))
            }
        }
    }

    /// Ends a call without a result, and undoes what was waiting for one.
    pub(super) fn fail(&mut self, call: Call, error: Refusal) {
        match call.purpose {
            Purpose::Open => self.open_failed(call.ticket, error),
            Purpose::Prompt(session) => self.turn_ended(call.ticket, &session, Err(error)),
            Purpose::Authenticate { retry: Some(retry), .. } => {
                self.conclude(call.ticket, Err(error));
                self.ask_login(*retry, "Logging in failed. Try again?".to_owned());
            }
            _ => self.conclude(call.ticket, Err(error)),
        }
    }

    fn violation(&mut self, ticket: Ticket, fault: &str) {
        let message = format!("protocol violation by the agent: {fault}");
        self.end(EndReason::ProtocolViolation.because(&message));
        self.conclude(ticket, Err(Code::Ended.because(message)));
    }

    fn initialized(&mut self, response: InitializeResponse) -> Result<(), String> {
        if response.protocol_version != ProtocolVersion::V1 {
            let version = json!(response.protocol_version);
            return Err(format!("it chose ACP version {version}, and Oriel speaks version 1"));
        }
        // Logins of the other kind are left out: they would run a command that the agent chooses.
        let logins = response.auth_methods.iter().filter_map(|method| match method {
            AuthMethod::Agent(login) => {
                Some(Choice::new(&login.id, &login.name, login.description.as_deref()))
            }
            _ => None,
        });
        let agent = response.agent_info;
        let capabilities = response.agent_capabilities;
        self.agent = Agent { agent, capabilities, logins: logins.collect() };
        self.journal.push(Event::Initialized(Box::new(self.agent.clone())));
        Ok(())
    }

    /// Plans a login. If the person was being asked how to log in, this is the answer.
    pub(super) fn authenticate(&mut self, method: String) -> Result<Call, Refusal> {
        let Some(choice) = Choice::named(&self.agent.logins, &method).cloned() else {
            let offered = Choice::ids(&self.agent.logins);
            let message = format!("the agent has no login `{method}`; it offers {offered}");
            return Err(Code::NotOffered.because(message));
        };
        let method = choice.id.clone();
        let asked = self.login_question();
        let retry = asked.and_then(|index| {
            self.close_question(index, Answerer::Person, Some(choice), Value::Null)
        });
        let request = AuthenticateRequest::new(method.clone());
        Ok(Call::new(request, Purpose::Authenticate { method, retry: retry.map(Box::new) }))
    }

    fn demand_login(&mut self, call: Call, error: &Error) {
        let reason = describe(error);
        if self.agent.logins.is_empty() || matches!(call.purpose, Purpose::Authenticate { .. }) {
            let message = format!("{reason}. Log in with the agent's own program, then try again");
            self.fail(call, Code::AuthRequired.because(message));
        } else {
            self.ask_login(call, format!("{reason}. How do you want to log in?"));
        }
    }

    /// Sends again a call that the agent refused to begin, unless it was cancelled since.
    fn retry(&mut self, mut call: Call) {
        if matches!(&call.purpose, Purpose::Prompt(session) if self.is_cancelling(session)) {
            return self.fail(call, Code::Cancelled.because("cancelled before the agent took it"));
        }
        let ticket = std::mem::replace(&mut call.ticket, Ticket::Startup);
        self.call(ticket, call);
    }

    /// Whether the agent is working on a login, during which it may print what to do.
    pub fn is_logging_in(&self) -> bool {
        self.calls.values().any(|call| matches!(call.purpose, Purpose::Authenticate { .. }))
    }

    /// Stops waiting for logins, which an agent may never finish.
    pub(super) fn abandon_logins(&mut self) {
        for call in self.take_calls(|call| matches!(call.purpose, Purpose::Authenticate { .. })) {
            let error = Code::Cancelled.because("the login was cancelled");
            self.conclude(call.ticket, Err(error.clone()));
            if let Purpose::Authenticate { retry: Some(retry), .. } = call.purpose {
                self.fail(*retry, error);
            }
        }
    }
}

pub(super) fn parse<T: DeserializeOwned>(value: Value) -> Result<T, String> {
    serde_json::from_value(value).map_err(|error| excerpt(&error.to_string(), 200))
}

/// An agent's error in words. The message is often generic, and the cause is in the data.
fn describe(error: &Error) -> String {
    let message = error.message.trim_end_matches('.');
    let Some(data) = error.data.as_ref().filter(|data| !data.is_null()) else {
        return excerpt(message, 2000);
    };
    let words = [data, &data["details"], &data["message"]].into_iter().find_map(Value::as_str);
    match words.map_or_else(|| data.to_string(), str::to_owned) {
        detail if message.contains(&detail) => excerpt(message, 2000),
        detail => excerpt(&format!("{message} ({detail})"), 2000),
    }
}
