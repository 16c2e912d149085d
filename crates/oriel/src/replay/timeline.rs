//! `--timeline`: what happened in a recording, and when.

use std::fmt;
use std::io::{self, Write};
use std::time::Duration;

use oriel_console::printable;
use oriel_replay::{Entry, Header, Player, marker};
use serde_json::json;

/// A time for people, rounded up so that giving it to `--at` includes what happened then.
pub struct Seconds(pub Duration);

impl fmt::Display for Seconds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let millis = self.0.as_micros().div_ceil(1000);
        f.pad(&format!("{}.{:03}", millis / 1000, millis % 1000))
    }
}

pub struct Timeline {
    json: bool,
    count: u64,
}

impl Timeline {
    pub fn new(_header: &Header, json: bool) -> Self {
        Self { json, count: 0 }
    }

    pub fn play(
        &mut self,
        time: Duration,
        entry: Entry,
        player: &mut Player,
        out: &mut impl Write,
    ) -> io::Result<()> {
        player.apply(time, entry);
        match entry {
            Entry::Marker(label) => self.list_marker(time, label, out),
            Entry::Exit(code) => self.list(time, "ended", &code.to_string(), out),
            _ => Ok(()),
        }
    }

    pub fn finish(self, out: &mut impl Write) -> io::Result<()> {
        match (self.json, self.count) {
            (true, 0) => writeln!(out, "{{\"events\":[]}}"),
            (true, _) => writeln!(out, "\n]}}"),
            (false, 0) => writeln!(io::stderr(), "The recording has no commands or markers."),
            (false, _) => Ok(()),
        }
    }

    fn list_marker(&mut self, time: Duration, label: &str, out: &mut impl Write) -> io::Result<()> {
        let ours = [marker::COMMAND, marker::EXIT, marker::STATUS]
            .into_iter()
            .find_map(|prefix| Some((prefix.trim_end_matches(": "), label.strip_prefix(prefix)?)));
        let (kind, text) = ours.unwrap_or(("marker", label));
        self.list(time, kind, text, out)
    }

    fn list(
        &mut self,
        time: Duration,
        kind: &str,
        text: &str,
        out: &mut impl Write,
    ) -> io::Result<()> {
        self.count += 1;
        if self.json {
            let lead = if self.count == 1 { "{\"events\":[" } else { "," };
            write!(
                out,
                "{lead}\n{}",
                json!({"time": time.as_secs_f64(), "kind": kind, "text": text})
            )
        } else {
            writeln!(out, "{:>9}  {kind}: {}", Seconds(time), printable(text))
        }
    }
}
