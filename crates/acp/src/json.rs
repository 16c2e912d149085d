//! The front for programs: one operation a line in, one event a line out.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::client::Client;
use crate::driver::Front;
use crate::lines::{Line, Lines};
use crate::operation::{Code, MAX_LINE, too_long};

pub struct Json {
    lines: Lines,
    out: Vec<u8>,
}

impl Default for Json {
    fn default() -> Self {
        Self { lines: Lines::new(MAX_LINE), out: Vec::new() }
    }
}

/// The one operation that reads the journal instead of acting on the agent.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Events {
    #[serde(default)]
    cursor: u64,
}

impl Json {
    /// Carries out one line. A line that is no operation gives its id, if it has one, and why.
    fn handle_line(
        &mut self,
        line: &str,
        client: &mut Client,
    ) -> Result<(), (Value, serde_json::Error)> {
        let mut fields: Map<_, _> =
            serde_json::from_str(line).map_err(|error| (Value::Null, error))?;
        let id = fields.remove("id").unwrap_or_default();
        let invalid = |error| (id.clone(), error);
        if fields.get("op").is_some_and(|op| op == "events") {
            fields.remove("op");
            let Events { cursor } = serde_json::from_value(fields.into()).map_err(invalid)?;
            self.catch_up(client);
            self.repeat(&id, cursor, client);
        } else {
            let operation = serde_json::from_value(fields.into()).map_err(invalid)?;
            client.operate(id, operation);
        }
        Ok(())
    }

    /// Writes the journal after `cursor` as one line, which is no part of the journal itself.
    fn repeat(&mut self, id: &Value, cursor: u64, client: &Client) {
        let journal = &client.journal;
        let events: Vec<_> = journal.after(cursor).map(|entry| entry.json.as_str()).collect();
        let gap = journal.has_gap(cursor);
        let last = journal.cursor();
        let events = events.join(",");
        let line = format!(
            r#"{{"event":"events","id":{id},"gap":{gap},"cursor":{last},"events":[{events}]}}"#
        );
        self.write(&line);
    }

    fn catch_up(&mut self, client: &mut Client) {
        for entry in client.journal.take_new() {
            self.write(&entry.json);
        }
    }

    fn write(&mut self, line: &str) {
        // JSON escapes the C0 controls but not the C1 ones, which some terminals obey.
        for piece in line.split_inclusive(char::is_control) {
            match piece.chars().next_back().filter(|last| last.is_control()) {
                Some(control) => {
                    self.out.extend(&piece.as_bytes()[..piece.len() - control.len_utf8()]);
                    self.out.extend(format!("\\u{:04x}", u32::from(control)).bytes());
                }
                None => self.out.extend(piece.as_bytes()),
            }
        }
        self.out.push(b'\n');
    }
}

impl Front for Json {
    fn read(&mut self, bytes: &[u8], client: &mut Client) {
        for line in self.lines.push(bytes) {
            match line {
                Line::Text(text) if text.trim().is_empty() => {}
                Line::Text(text) => {
                    if let Err((id, error)) = self.handle_line(&text, client) {
                        client.refuse(
                            id,
                            Code::InvalidRequest.because(format!("not an operation: {error}")),
                        );
                    }
                }
                Line::TooLong => client.refuse(Value::Null, too_long()),
            }
        }
        if bytes.is_empty() {
            client.finish();
        }
    }

    fn show(&mut self, client: &mut Client, out: &mut Vec<u8>) {
        self.catch_up(client);
        out.append(&mut self.out);
    }
}
