//! Random operations against an agent that answers at random, in any order and often wrongly.

use std::collections::BTreeSet;
use std::time::Duration;

use fastrand::Rng;
use serde_json::{Value, json};

use super::*;
use crate::lines::Line;
use crate::{Permissions, Provider};

#[derive(PartialEq)]
enum Response {
    Succeeds,
    MayFail,
}

/// A client, and what each side is owed.
struct Simulation {
    client: Client,
    random: Rng,
    /// The ids of the client's requests that have had no response.
    calls: BTreeSet<u64>,
    /// The ids of the agent's requests, and of operations, that have had no outcome yet.
    requests: BTreeSet<u64>,
    operations: BTreeSet<u64>,
    questions: BTreeSet<QuestionId>,
    last_id: u64,
}

impl Simulation {
    fn pick(&mut self, values: Value) -> Value {
        self.random.choice(values.as_array().unwrap()).unwrap().clone()
    }

    fn session(&mut self) -> Value {
        self.pick(json!(["a", "b", "c"]))
    }

    fn operate(&mut self) {
        let named = self.session();
        let question = self.random.choice(&self.questions).copied().unwrap_or_default();
        let session = self.pick(json!([named, null]));
        let answer = self.pick(json!(["yes", "key", "wrong", {}]));
        let operation = self.pick(json!([
            {"op": "prompt", "session": session, "text": "x"}, {"op": "prompt", "text": "x"},
            {"op": "cancel", "session": session}, {"op": "close", "session": session},
            {"op": "new"}, {"op": "load", "session": named}, {"op": "fork", "session": session},
            {"op": "switch", "session": named}, {"op": "list"}, {"op": "authenticate", "method": "key"},
            {"op": "answer", "question": question, "answer": answer}, {"op": "decline", "question": question},
        ]));
        self.last_id += 1;
        self.operations.insert(self.last_id);
        self.client.operate(self.last_id.into(), serde_json::from_value(operation).unwrap());
    }

    fn ask(&mut self) {
        let session = self.session();
        let old = self.random.u64(..=self.last_id);
        self.last_id += 1;
        let options = json!([{"optionId": "yes", "name": "Yes", "kind": "allow_once"}]);
        let schema = json!({"type": "object", "properties": {}});
        let message = self.pick(json!([
            {"id": self.last_id, "method": "session/request_permission",
                "params": {"sessionId": session, "toolCall": {"toolCallId": "t"}, "options": options}},
            {"id": self.last_id, "method": "elicitation/create",
                "params": {"mode": "form", "requestId": 1, "message": "m", "requestedSchema": schema}},
            {"method": "$/cancel_request", "params": {"requestId": old}},
        ]));
        self.requests.extend(message["id"].as_u64());
        self.send(message);
    }

    fn respond(&mut self, response: Response) {
        let Some(&id) = self.random.choice(&self.calls) else { return };
        self.calls.remove(&id);
        let can = json!({"loadSession": true, "sessionCapabilities": {"list": {}, "fork": {}, "close": {}}});
        let fits_all = json!({
            "protocolVersion": 1, "agentCapabilities": can, "authMethods": [{"id": "key", "name": "Key"}],
            "sessionId": self.session(), "sessions": [], "stopReason": "end_turn",
        });
        let code = self.pick(json!([-32000, -32603]));
        let fails = response == Response::MayFail && self.random.u8(..3) == 0;
        self.send(if fails {
            json!({"id": id, "error": {"code": code, "message": "no"}})
        } else {
            json!({"id": id, "result": fits_all})
        });
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.client.receive(Line::Text(message.to_string()));
    }

    /// Crosses off what the client has settled. Nothing may be settled twice.
    fn account(&mut self) {
        let written: Vec<u8> = self.client.outbox.drain(..).collect();
        for message in serde_json::Deserializer::from_slice(&written).into_iter::<Value>() {
            let message = message.unwrap();
            match (message["id"].as_u64(), message["method"].is_string()) {
                (Some(id), true) => assert!(self.calls.insert(id)),
                (Some(id), false) => assert!(self.requests.remove(&id), "{message}"),
                (None, _) => assert_eq!(message["method"], "session/cancel"),
            }
        }
        for entry in self.client.journal.take_new() {
            let is_once = match &entry.event {
                Event::Done { id } | Event::Failed { id, .. } => {
                    self.operations.remove(&id.as_u64().unwrap())
                }
                Event::Question(question) => self.questions.insert(question.number),
                Event::Answered { question, .. } => self.questions.remove(question),
                _ => true,
            };
            assert!(is_once, "{}", entry.json);
        }
        let turns = self.client.calls.values().filter_map(|call| match &call.purpose {
            Purpose::Prompt(session) => Some(session.to_string()),
            _ => None,
        });
        let turns: Vec<_> = turns.collect();
        assert_eq!(turns.len(), BTreeSet::from_iter(&turns).len(), "two turns in one conversation");
    }
}

#[test]
fn every_operation_request_and_question_is_settled_exactly_once() {
    let lock_directory = tempfile::tempdir().unwrap();
    for seed in 0..150 {
        let client = Client::new(Setup {
            provider: Provider::new("test", Vec::new()),
            cwd: lock_directory.path().into(),
            conversation: Start::New,
            login: None,
            options: Vec::new(),
            prompt: None,
            permissions: [Permissions::Ask, Permissions::Ask, Permissions::Deny][seed % 3],
            timeout: Duration::from_secs(3600),
            tools: None,
            lock_directory: lock_directory.path().into(),
        });
        let random = Rng::with_seed(seed as u64);
        let mut simulation = Simulation {
            client,
            random,
            calls: BTreeSet::new(),
            requests: BTreeSet::new(),
            operations: BTreeSet::new(),
            questions: BTreeSet::new(),
            last_id: 0,
        };
        for step in 0..120 {
            simulation.account();
            match simulation.random.u8(..8) {
                _ if step < 2 => simulation.respond(Response::Succeeds),
                0..3 => simulation.operate(),
                3 => simulation.ask(),
                _ => simulation.respond(Response::MayFail),
            }
        }
        if seed % 2 == 0 {
            // With an agent that answers, the end of the input must bring all work to an end.
            simulation.client.finish();
            simulation.account();
            while simulation.client.ending().is_none() {
                assert!(!simulation.calls.is_empty(), "seed {seed} waits for nothing");
                simulation.respond(Response::Succeeds);
                simulation.account();
            }
            let had_none = simulation.client.conversations.is_empty();
            assert!(had_none || simulation.operations.is_empty(), "seed {seed} ended early");
        }
        simulation.client.ended(EndReason::AgentExited.because("gone"));
        simulation.account();
        assert_eq!(simulation.questions, BTreeSet::new(), "seed {seed}");
        let owed = [&simulation.operations, &simulation.requests];
        assert!(owed.iter().all(|ids| ids.is_empty()), "seed {seed}: {owed:?}");
    }
}
