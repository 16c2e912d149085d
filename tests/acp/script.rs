//! Builds scripts for the fixture agent, whose steps `fixture_agent.py` describes.

use serde_json::{Value, json};

/// What the agent expects and sends, in order. Its first conversation is `s1`.
#[derive(Clone, Default)]
pub struct Script(pub Vec<Value>);

impl Script {
    /// Answers `initialize` with these fields.
    pub fn initialized(mut response: Value) -> Self {
        response["protocolVersion"] = 1.into();
        Self::default().expect("initialize", json!({"protocolVersion": 1})).reply(response)
    }

    /// An agent that advertises everything.
    pub fn capable() -> Self {
        let sessions = json!({"list": {}, "resume": {}, "fork": {}, "close": {}});
        Self::initialized(json!({
            "agentInfo": {"name": "fixture", "version": "1.0"},
            "agentCapabilities": {"loadSession": true, "sessionCapabilities": sessions},
        }))
    }

    /// The same, with `s1` open.
    pub fn ready() -> Self {
        Self::capable().opens("s1")
    }

    pub fn step(mut self, step: Value) -> Self {
        self.0.push(step);
        self
    }

    pub fn expect(self, method: &str, params: Value) -> Self {
        self.step(json!({"expect": {"method": method, "params": params}}))
    }

    pub fn reply(self, result: Value) -> Self {
        self.step(json!({"reply": result}))
    }

    pub fn fail(self, code: i32, message: &str) -> Self {
        self.step(json!({"fail": {"code": code, "message": message}}))
    }

    pub fn opens(self, session: &str) -> Self {
        self.expect("session/new", json!({})).reply(json!({"sessionId": session}))
    }

    /// Expects this prompt, whose turn [`Self::stops`] ends.
    pub fn prompted(self, text: &str) -> Self {
        let params = json!({"prompt": [{"type": "text", "text": text}]});
        self.step(json!({"expect": {"method": "session/prompt", "params": params}, "as": "turn"}))
    }

    pub fn stops(self, reason: &str) -> Self {
        self.step(json!({"reply": {"stopReason": reason}, "to": "turn"}))
    }

    pub fn cancelled(self) -> Self {
        self.expect("session/cancel", json!({"sessionId": "s1"}))
    }

    /// Waits for a `list` operation, by which a test lets the script go on.
    pub fn waits_for_list(self) -> Self {
        self.expect("session/list", json!({})).reply(json!({"sessions": []}))
    }

    pub fn update_of(self, session: &str, update: Value) -> Self {
        let params = json!({"sessionId": session, "update": update});
        self.step(json!({"send": {"method": "session/update", "params": params}}))
    }

    pub fn update(self, update: Value) -> Self {
        self.update_of("s1", update)
    }

    pub fn says(self, text: &str) -> Self {
        self.update(chunk("agent_message_chunk", text))
    }

    /// Sends the last step's message this many times.
    pub fn times(mut self, times: usize) -> Self {
        self.0.last_mut().unwrap()["times"] = times.into();
        self
    }

    /// Goes through `other` while the last step is still sending.
    pub fn meanwhile(mut self, other: Self) -> Self {
        self.0.last_mut().unwrap()["meanwhile"] = other.0.into();
        self
    }

    pub fn asks(self, id: &str, method: &str, params: Value) -> Self {
        self.step(json!({"send": {"id": id, "method": method, "params": params}}))
    }

    /// Asks for permission, offering `always`, `once` and `no`.
    pub fn asks_permission(self, id: &str, title: &str) -> Self {
        let params = json!({
            "sessionId": "s1",
            "toolCall": {"toolCallId": id, "title": title},
            "options": [
                {"optionId": "always", "name": "Always allow", "kind": "allow_always"},
                {"optionId": "once", "name": "Allow", "kind": "allow_once"},
                {"optionId": "no", "name": "Reject", "kind": "reject_once"},
            ],
        });
        self.asks(id, "session/request_permission", params)
    }

    /// Asks for a required `size` of 1 to 9, then a `colour` that is red or blue, blue by default.
    pub fn asks_form(self, id: &str) -> Self {
        let properties = json!({
            "size": {"type": "integer", "title": "Size", "minimum": 1, "maximum": 9},
            "colour": {"type": "string", "enum": ["red", "blue"], "default": "blue"},
        });
        let schema = json!({"type": "object", "properties": properties, "required": ["size"]});
        let form = json!({"mode": "form", "sessionId": "s1", "message": "Which box?", "requestedSchema": schema});
        self.asks(id, "elicitation/create", form)
    }

    pub fn answered(self, id: &str, result: Value) -> Self {
        self.step(json!({"expect": {"id": id, "result": result}}))
    }

    pub fn permitted(self, id: &str, option: &str) -> Self {
        self.answered(id, json!({"outcome": {"outcome": "selected", "optionId": option}}))
    }

    pub fn permission_cancelled(self, id: &str) -> Self {
        self.answered(id, json!({"outcome": {"outcome": "cancelled"}}))
    }
}

pub fn chunk(kind: &str, text: &str) -> Value {
    json!({"sessionUpdate": kind, "content": {"type": "text", "text": text}})
}
