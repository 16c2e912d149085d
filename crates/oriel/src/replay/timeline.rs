//! `--timeline`: what happened in a recording, and when.

use std::fmt;
use std::io::{self, Write};
use std::time::Duration;

use oriel_host::status::Narrator;
use oriel_replay::{Entry, Header, Player, marker};
use oriel_screen::text::printable;
use oriel_vt::Options;
use serde_json::json;

/// A time for people, rounded up so that giving it to `--at` includes what happened then.
pub struct Seconds(pub Duration);

impl fmt::Display for Seconds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let millis = self.0.as_micros().div_ceil(1000);
        f.pad(&format!("{}.{:03}", millis / 1000, millis % 1000))
    }
}

pub struct Timeline<'a> {
    out: &'a mut dyn Write,
    json: bool,
    count: u64,
    /// For another program's recording: works out the markers that a session would have written.
    narrator: Option<Box<Narrator>>,
}

impl<'a> Timeline<'a> {
    pub fn new(header: &Header, json: bool, player: &mut Player, out: &'a mut dyn Write) -> Self {
        if header.foreign {
            // A command's text is read from the history.
            player.terminal().set_options(Options::default());
        }
        Self { out, json, count: 0, narrator: header.foreign.then(Box::default) }
    }

    pub fn play(&mut self, time: Duration, entry: Entry, player: &mut Player) -> io::Result<()> {
        player.apply(time, entry);
        match entry {
            Entry::Marker(label) => self.list_marker(time, label),
            Entry::Exit(code) => self.list(time, "ended", &code.to_string()),
            _ => {
                let told = self.narrator.as_mut().map(|n| n.follow(time, player.terminal()));
                told.iter().flatten().try_for_each(|label| self.list_marker(time, label))
            }
        }
    }

    pub fn finish(self) -> io::Result<()> {
        match (self.json, self.count) {
            (true, 0) => writeln!(self.out, "{{\"events\":[]}}"),
            (true, _) => writeln!(self.out, "\n]}}"),
            (false, 0) => writeln!(io::stderr(), "The recording has no commands or markers."),
            (false, _) => Ok(()),
        }
    }

    fn list_marker(&mut self, time: Duration, label: &str) -> io::Result<()> {
        let ours = [marker::COMMAND, marker::EXIT, marker::STATUS]
            .into_iter()
            .find_map(|prefix| Some((prefix.trim_end_matches(": "), label.strip_prefix(prefix)?)));
        let (kind, text) = ours.unwrap_or(("marker", label));
        self.list(time, kind, text)
    }

    fn list(&mut self, time: Duration, kind: &str, text: &str) -> io::Result<()> {
        self.count += 1;
        if self.json {
            let lead = if self.count == 1 { "{\"events\":[" } else { "," };
            let event = json!({"time": time.as_secs_f64(), "kind": kind, "text": text});
            write!(self.out, "{lead}\n{event}")
        } else {
            writeln!(self.out, "{:>9}  {kind}: {}", Seconds(time), printable(text))
        }
    }
}
