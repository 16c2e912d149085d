//! Sorts the agent's lines into responses, updates and requests, and skips what is none of these.

use agent_client_protocol::v1::schema::{
    CancelRequestNotification, CreateElicitationRequest, RequestPermissionRequest,
    SessionNotification, SessionUpdate,
};
use agent_client_protocol::{
    Error, JsonRpcMessage, RawJsonRpcMessage, RawJsonRpcParams, RawJsonRpcResponse,
};
use oriel_screen::text::excerpt;
use serde_json::Value;

use super::Client;
use super::calls::parse;
use crate::event::{Event, Opening, Source};
use crate::lines::Line;
use crate::operation::MAX_LINE;

impl Client {
    /// Takes one line of the agent's standard output.
    pub fn receive(&mut self, line: Line) {
        let skipped = match line {
            Line::Text(text) if text.trim().is_empty() => None,
            Line::Text(text) => match serde_json::from_str(&text) {
                Ok(message) => self.dispatch(message).err(),
                Err(_) => {
                    Some(format!("skipped a line that is no ACP message: {}", excerpt(&text, 200)))
                }
            },
            Line::TooLong => Some(format!("skipped a line of more than {} MiB", MAX_LINE >> 20)),
        };
        if let Some(message) = skipped {
            self.log(Source::Client, message);
        }
        self.settle();
    }

    /// Acts on one message. If it is skipped or refused, the error says why, for the log.
    fn dispatch(&mut self, message: RawJsonRpcMessage) -> Result<(), String> {
        let value = |params: Option<_>| params.map_or(Value::Null, RawJsonRpcParams::into_value);
        match message {
            RawJsonRpcMessage::Response(RawJsonRpcResponse::Result { id, result }) => {
                self.respond(id, Ok(result))
            }
            RawJsonRpcMessage::Response(RawJsonRpcResponse::Error { id, error }) => {
                self.respond(id, Err(error.into_acp_error()));
            }
            RawJsonRpcMessage::Notification(notification) => {
                return self.notified(&notification.method, value(notification.params));
            }
            RawJsonRpcMessage::Request(request) => {
                let id = request.id;
                let method = &*request.method;
                let params = value(request.params);
                let invalid = |fault| (Error::invalid_params(), fault);
                let outcome = if RequestPermissionRequest::matches_method(method) {
                    parse(params)
                        .and_then(|request| self.ask_permission(id.clone(), request))
                        .map_err(invalid)
                } else if CreateElicitationRequest::matches_method(method) {
                    self.ask_form(id.clone(), params).map_err(invalid)
                } else {
                    Err((Error::method_not_found(), "Oriel does not offer it".to_owned()))
                };
                if let Err((error, fault)) = outcome {
                    self.send(&RawJsonRpcMessage::response(id, Err(error.data(fault.clone()))));
                    return Err(format!("refused the request {}: {fault}", excerpt(method, 80)));
                }
            }
        }
        Ok(())
    }

    fn notified(&mut self, method: &str, params: Value) -> Result<(), String> {
        if SessionNotification::matches_method(method) {
            let kind = excerpt(params["update"]["sessionUpdate"].as_str().unwrap_or("?"), 80);
            let notification = parse(params)
                .map_err(|_| format!("skipped an unknown or malformed update: {kind}"))?;
            self.update(notification)
        } else if CancelRequestNotification::matches_method(method) {
            let notification: CancelRequestNotification = parse(params)?;
            self.withdraw(&notification.request_id.into());
            Ok(())
        } else {
            let message = format!("skipped an unknown notification: {}", excerpt(method, 80));
            self.log(Source::Extension, message);
            Ok(())
        }
    }

    fn update(&mut self, notification: SessionNotification) -> Result<(), String> {
        let SessionNotification { session_id: session, update, .. } = notification;
        let is_unattached = self.position(&session).is_none();
        let Some(conversation) = self.addressed(&session) else {
            let session = excerpt(&session.0, 80);
            return Err(format!("skipped an update for {session}, which is not attached"));
        };
        match update {
            SessionUpdate::ConfigOptionUpdate(new) => {
                self.change_options(&session, |options| options.config = new.config_options);
            }
            SessionUpdate::CurrentModeUpdate(new) => {
                self.change_options(&session, |options| options.enter_mode(&new.current_mode_id.0));
            }
            update => {
                if let SessionUpdate::AvailableCommandsUpdate(new) = &update {
                    conversation.commands = new.available_commands.clone();
                }
                let history =
                    is_unattached && self.attaching.as_ref().is_some_and(|a| a.how != Opening::New);
                if history {
                    self.extend_deadlines();
                }
                self.journal.push(Event::Update { session, history, update: Box::new(update) });
            }
        }
        Ok(())
    }
}
