//! `--timeline`: what happened in a recording, and when.

use std::fmt;
use std::io::{self, Write};
use std::time::Duration;

use oriel_replay::{Entry, Header, Player, marker};
use oriel_screen::text::printable;
use oriel_session::{Model, ModelOptions, Source};
use serde_json::json;

use crate::Masks;

/// How a timeline is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimelineFormat {
    /// A line for each event.
    Text,
    /// One object, whose `events` each have a `time`, a `kind` and a `text`.
    Json,
}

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
    format: TimelineFormat,
    masks: &'a Masks,
    count: u64,
    /// For another program's recording: works out the markers that a session would have written.
    model: Option<Box<Model>>,
}

impl<'a> Timeline<'a> {
    pub fn new(
        header: &Header,
        format: TimelineFormat,
        masks: &'a Masks,
        player: &mut Player,
        out: &'a mut dyn Write,
    ) -> Self {
        let model = header.foreign.then(|| {
            let options = ModelOptions { source: Source::ForeignRecording, ..Default::default() };
            Box::new(Model::new("", Default::default(), player.terminal().size(), options))
        });
        Self { out, format, masks, count: 0, model }
    }

    pub fn play(&mut self, time: Duration, entry: Entry, player: &mut Player) -> io::Result<()> {
        player.apply(time, entry);
        match entry {
            Entry::Marker(label) => self.list_marker(time, label),
            Entry::Exit(code) => self.list(time, "ended", &code.to_string()),
            _ => {
                let labels = self.derived_markers(time, entry);
                labels.iter().try_for_each(|label| self.list_marker(time, label))
            }
        }
    }

    /// The markers that a session would have written for an entry of another program's recording.
    fn derived_markers(&mut self, time: Duration, entry: Entry) -> Vec<String> {
        let mut labels = Vec::new();
        let Some(model) = &mut self.model else { return labels };
        for piece in pieces(entry) {
            let before = model.bookmark();
            model.play(time, piece);
            model.take_events();
            let Some(recorded) = model.clip(before, model.bookmark()) else { continue };
            recorded.for_each(|_, entry| {
                if let Entry::Marker(label) = entry {
                    labels.push(label.to_owned());
                }
            });
        }
        labels
    }

    pub fn finish(self, warnings: &mut Vec<String>) -> io::Result<()> {
        match (self.format, self.count) {
            (TimelineFormat::Json, 0) => writeln!(self.out, "{{\"events\":[]}}"),
            (TimelineFormat::Json, _) => writeln!(self.out, "\n]}}"),
            (TimelineFormat::Text, 0) => {
                warnings.push("the recording has no commands or markers".into());
                Ok(())
            }
            (TimelineFormat::Text, _) => Ok(()),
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
        let text = self.masks.apply_to_text(text);
        if self.format == TimelineFormat::Json {
            let lead = if self.count == 1 { "{\"events\":[" } else { "," };
            let event = json!({"time": time.as_secs_f64(), "kind": kind, "text": text});
            write!(self.out, "{lead}\n{event}")
        } else {
            writeln!(self.out, "{:>9}  {kind}: {}", Seconds(time), printable(&text))
        }
    }
}

/// An entry, with long output cut into pieces that the model's recorder is sure to hold.
fn pieces(entry: Entry) -> Vec<Entry> {
    const PIECE_BYTES: usize = 16 << 10;
    let Entry::Output(mut text) = entry else { return vec![entry] };
    let mut pieces = Vec::new();
    while !text.is_empty() {
        let (piece, rest) = text.split_at(text.ceil_char_boundary(PIECE_BYTES));
        pieces.push(Entry::Output(piece));
        text = rest;
    }
    pieces
}
