//! The model and its waits, driven by a pretended shell and a pretended clock.

mod commands;
mod images;
mod platforms;
mod properties;
mod sieve;
mod waits;

use std::time::Duration;

use oriel_pty::{Blocked, Facts};
use oriel_screen::{Input, Size};

use crate::{CommandId, Model, ModelOptions, Note, Observation, Printed, Typist};

const KEY: &str = "key";
const SIZE: Size = Size { cols: 20, rows: 5 };

/// A model with an integrated shell in it. Each step takes a millisecond.
struct TestShell {
    model: Model,
    now: Duration,
    serial: u64,
}

impl TestShell {
    /// At its first prompt.
    fn new() -> Self {
        Self::with(SIZE, ModelOptions::default())
    }

    fn with(size: Size, options: ModelOptions) -> Self {
        let model = Model::new("bash", "/start".into(), size, options);
        let mut shell = Self { model, now: Duration::ZERO, serial: 0 };
        shell.observe(Observation::Note(Note::Shell { key: Some(KEY.into()) }));
        shell.prompt();
        shell
    }

    fn pass(&mut self, milliseconds: u64) {
        self.now += Duration::from_millis(milliseconds);
        self.model.advance(self.now);
    }

    fn observe(&mut self, observation: Observation) {
        self.pass(1);
        self.model.observe(self.now, observation);
    }

    /// Output, with line ends as a terminal gives them.
    fn print(&mut self, text: &str) {
        self.observe(Observation::Output(&text.replace('\n', "\r\n")));
    }

    fn mark(&self, what: &str) -> String {
        format!("\x1b]133;{what};oriel={KEY};n={}\x07", self.serial)
    }

    fn draw_prompt(&mut self) {
        self.print(&format!("\x1b[?2004h{}$ {}", self.mark("A"), self.mark("B")));
    }

    fn prompt(&mut self) {
        self.serial += 1;
        self.draw_prompt();
    }

    /// An agent gives a command line, which the shell echoes.
    fn submit(&mut self, line: &str) -> CommandId {
        self.observe(Observation::CommandLine(line));
        self.print(&format!("{line}\n\x1b[?2004l\r"));
        self.model.latest_command().unwrap().id
    }

    /// The same, and the shell starts it.
    fn start(&mut self, line: &str) -> CommandId {
        let id = self.submit(line);
        self.print(&self.mark("C"));
        id
    }

    fn finish(&mut self, exit_code: i32) {
        self.print(&format!("{}\x1b]133;L\x07", self.mark(&format!("D;{exit_code}"))));
        self.prompt();
    }

    fn run(&mut self, line: &str, output: &str, exit_code: i32) -> CommandId {
        let id = self.start(line);
        self.print(output);
        self.finish(exit_code);
        id
    }

    fn type_text(&mut self, typist: Typist, text: &str) {
        let inputs = [Input::Text(text.into())];
        let bytes = text.as_bytes();
        self.observe(Observation::Typing { typist, inputs: &inputs, bytes, continues: false });
    }

    /// The kernel finds the job blocked, with nothing in flight, and then there is silence.
    fn block(&mut self, blocked: Blocked) {
        let foreground = "job".into();
        let facts = Facts { foreground, canonical: true, echo: true, blocked, ..Facts::default() };
        self.pass(1);
        if let Some(probe) = self.model.changed_probe(facts) {
            self.model.observe(self.now, Observation::Note(Note::Probe(probe)));
        }
        self.observe(Observation::Drained);
        self.pass(300);
    }

    fn printed(&mut self, id: CommandId) -> Printed {
        self.model.output_of(id).unwrap().read()
    }

    fn output(&mut self, id: CommandId) -> String {
        self.printed(id).lines.join()
    }

    fn exit_code(&self, id: CommandId) -> Option<i32> {
        self.model.command(id).unwrap().exit_code()
    }

    fn has_ended(&self, id: CommandId) -> bool {
        self.model.command(id).unwrap().end.is_some()
    }
}
