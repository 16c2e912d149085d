//! Runs `oriel acp` against the fixture agent, in an instance of its own.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};

use oriel_test_support::{
    ALL_ACCESS, Instance, Output, PATIENCE, Running, require, run, run_with_input,
};
use serde_json::{Value, json};

use crate::script::Script;

const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

/// The interpreter itself. What is in `PATH` may be a version manager's slow wrapper.
static INTERPRETER: LazyLock<String> = LazyLock::new(|| {
    run(Command::new(PYTHON).args(["-c", "import sys; print(sys.executable, end='')"])).success()
});

/// Gives a [`Harness`], or skips the test for want of Python.
macro_rules! harness {
    () => {
        match $crate::harness::Harness::new() {
            Some(harness) => harness,
            None => return,
        }
    };
}
pub(crate) use harness;

/// An instance in which agents may do everything.
pub struct Harness {
    pub oriel: Instance,
}

impl Harness {
    pub fn new() -> Option<Self> {
        require(PYTHON).then(|| Self { oriel: Instance::open() })
    }

    /// The command that launches the agent with this script.
    pub fn agent(&self, script: &Script) -> Vec<String> {
        let (file, path) =
            tempfile::NamedTempFile::new_in(self.oriel.home()).unwrap().keep().unwrap();
        serde_json::to_writer(file, &script.0).unwrap();
        let fixture =
            PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../tests/acp/fixture_agent.py");
        [INTERPRETER.as_str().into(), fixture, path].map(|path| path.display().to_string()).into()
    }

    /// Makes the agent with this script the provider `fixture`.
    pub fn provide(&self, script: &Script) {
        let provider = format!("[acp.providers.fixture]\ncommand = {}", json!(self.agent(script)));
        self.oriel.write_settings(&format!("{provider}\n{ALL_ACCESS}"));
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.oriel.command();
        command.arg("acp").args(args);
        command
    }

    /// Runs the text front to the end of `input`.
    pub fn text(&self, script: &Script, args: &[&str], input: &str) -> Output {
        self.provide(script);
        run_with_input(self.command(&["fixture"]).args(args), input.as_bytes())
    }

    /// Starts the JSON front.
    pub fn json(&self, script: &Script, args: &[&str]) -> JsonFront {
        self.provide(script);
        JsonFront::of(self.command(&[&["fixture", "--json"], args].concat()))
    }
}

/// A running JSON front. Its output is read only as fast as the test asks for events.
pub struct JsonFront {
    pub child: Running,
    lines: Receiver<String>,
    /// Every event read so far.
    pub events: Vec<Value>,
}

impl JsonFront {
    pub fn of(mut command: Command) -> Self {
        let mut child = Running::start(
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()),
        );
        let stdout = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = mpsc::sync_channel(0);
        std::thread::spawn(move || {
            stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { child, lines, events: Vec::new() }
    }

    pub fn send(&mut self, operation: impl ToString) {
        let line = operation.to_string() + "\n";
        self.child.stdin.as_mut().unwrap().write_all(line.as_bytes()).unwrap();
    }

    pub fn prompt(&mut self, text: &str) {
        self.send(json!({"op": "prompt", "id": text, "text": text}));
    }

    /// Reads up to the first event that `wanted` accepts.
    pub fn until(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let line = self.lines.recv_timeout(PATIENCE).unwrap_or_else(|error| {
                panic!(
                    "{error} after {:#}",
                    json!(self.events[self.events.len().saturating_sub(8)..])
                )
            });
            let event: Value = serde_json::from_str(&line).unwrap();
            self.events.push(event.clone());
            if wanted(&event) {
                return event;
            }
        }
    }

    pub fn next(&mut self, kind: &str) -> Value {
        self.until(|event| event["event"] == kind)
    }

    /// Sends an operation, and gives `done` or the code of its failure.
    pub fn call(&mut self, mut operation: Value) -> String {
        operation["id"] = "call".into();
        self.send(operation);
        self.outcome("call")
    }

    pub fn outcome(&mut self, id: &str) -> String {
        let event =
            self.until(|e| e["id"] == id && (e["event"] == "done" || e["event"] == "failed"));
        event["error"]["code"].as_str().unwrap_or("done").to_owned()
    }

    /// What `pointer` finds in each event of this kind so far.
    pub fn seen(&self, kind: &str, pointer: &str) -> Vec<Value> {
        let of_kind = self.events.iter().filter(|event| event["event"] == kind);
        of_kind.filter_map(|event| event.pointer(pointer)).cloned().collect()
    }

    /// Waits for the last event, and gives it with the exit code.
    pub fn ending(&mut self) -> (Value, i32) {
        let ended = self.next("ended");
        assert_eq!(self.lines.recv_timeout(PATIENCE), Err(RecvTimeoutError::Disconnected));
        (ended, self.child.finish())
    }

    /// Ends the input, and checks that the agent got exactly what its script expects.
    pub fn finish(&mut self) {
        drop(self.child.stdin.take());
        let (ended, code) = self.ending();
        assert_eq!(
            (&ended["reason"], &ended["exit_code"], code),
            (&json!("finished"), &json!(0), 0),
            "{ended:#}"
        );
    }
}
