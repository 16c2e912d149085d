//! An MCP client over stdio. It shares no code with the server, so it checks the real wire format.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};

use serde_json::{Value, json};

use crate::{PATIENCE, Running};

/// A connection to a server, which is killed when this is dropped.
pub struct McpClient {
    server: Running,
    lines: Receiver<String>,
    /// Messages that arrived while another was awaited.
    set_aside: Vec<Value>,
    last_id: u64,
    /// The server's answer to `initialize`.
    pub info: Value,
}

/// The result of a `tools/call`.
#[derive(Clone, Debug)]
pub struct ToolResult {
    /// Its text blocks, joined.
    pub text: String,
    /// Whether it is a refusal.
    pub is_error: bool,
    /// Its `structuredContent`, or null.
    pub json: Value,
    /// All of it.
    pub raw: Value,
}

impl McpClient {
    /// Starts a server without a word to it.
    pub fn start(command: &mut Command) -> Self {
        let mut server = Running::start(command.stdin(Stdio::piped()).stdout(Stdio::piped()));
        let (sender, lines) = mpsc::channel();
        let stdout = BufReader::new(server.stdout.take().unwrap());
        std::thread::spawn(move || {
            stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { server, lines, set_aside: Vec::new(), last_id: 0, info: Value::Null }
    }

    /// Starts a server and initializes it, on revision 2025-06-18.
    pub fn connect(command: &mut Command) -> Self {
        let mut client = Self::start(command);
        let name = json!({ "name": "test-client", "version": "1" });
        let hello =
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": name });
        client.info = client.request("initialize", hello)["result"].take();
        client.notify("notifications/initialized", json!({}));
        client
    }

    /// The server's process id.
    pub fn pid(&self) -> u32 {
        self.server.id()
    }

    /// Sends one line as it is.
    pub fn send_line(&mut self, line: &str) {
        self.server.stdin.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    /// Sends a notification.
    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_line(
            &json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string(),
        );
    }

    /// Sends a request, and gives its id.
    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send_line(
            &json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params })
                .to_string(),
        );
        self.last_id
    }

    /// Waits for the first message that `wanted` accepts, keeping the others.
    #[track_caller]
    pub fn receive(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.set_aside.iter().position(&wanted) {
                return self.set_aside.remove(index);
            }
            let line = self.lines.recv_timeout(PATIENCE).expect("a message from the MCP server");
            self.set_aside
                .push(serde_json::from_str(&line).expect("only JSON on the server's output"));
        }
    }

    /// Sends a request, and gives the whole response.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        self.receive(|message| message["id"] == id)
    }

    /// Starts a tool call, and gives its id for [`finish_call`](Self::finish_call).
    pub fn begin_call(&mut self, tool: &str, arguments: Value) -> u64 {
        self.send("tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    /// Waits for a call's result.
    #[track_caller]
    pub fn finish_call(&mut self, id: u64) -> ToolResult {
        let mut response = self.receive(|message| message["id"] == id);
        let raw = response["result"].take();
        let Some(blocks) = raw["content"].as_array() else {
            panic!("not a tool result: {response} {raw}")
        };
        let text =
            blocks.iter().filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n");
        ToolResult {
            text,
            is_error: raw["isError"] == true,
            json: raw["structuredContent"].clone(),
            raw,
        }
    }

    /// Calls a tool, which may be refused.
    #[track_caller]
    pub fn try_call(&mut self, tool: &str, arguments: Value) -> ToolResult {
        let id = self.begin_call(tool, arguments);
        self.finish_call(id)
    }

    /// Calls a tool that must succeed.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> ToolResult {
        let result = self.try_call(tool, arguments);
        assert!(!result.is_error, "{tool} was refused: {}", result.text);
        result
    }

    /// Closes the server's input, and gives its exit code once it has ended.
    #[track_caller]
    pub fn close(&mut self) -> i32 {
        self.server.stdin.take();
        self.server.finish()
    }
}
