//! Rebuilding a session from the backup that an earlier host has left.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use oriel_replay::Decoder;
use oriel_screen::Size;

use super::{Backup, Checkpoint, Kind, Step, shift_in};
use crate::live::state::State;
use crate::model::{Model, Note, Observation};

/// What a replay has come to, besides the model.
#[derive(Default)]
struct Replay {
    decoder: Decoder,
    last_bytes: [u8; 3],
    checkpoint_bytes: usize,
    unwritten: Vec<u8>,
    /// The output of a talk with a shell that has not come to its end.
    held: String,
}

impl State {
    /// Brings a model that is at its origin up to where the last host was. Gives the decoder with
    /// which to go on reading.
    pub fn go_on_from(&mut self, backup: Option<Backup>) -> Decoder {
        let replay = |backup: &Backup| {
            catch_unwind(AssertUnwindSafe(|| self.replay(backup.log.records()))).ok().flatten()
        };
        let replayed = backup.as_ref().and_then(replay);
        self.backup = backup;
        let (Some(replay), Some(backup)) = (replayed, &mut self.backup) else {
            self.start_blank();
            return Decoder::default();
        };
        backup.last_bytes = replay.last_bytes;
        backup.checkpoint_bytes = replay.checkpoint_bytes;
        backup.revision = self.model.last_told_revision();
        backup.has_spare_memory = replay.checkpoint_bytes > 0;
        self.show(self.now(), &replay.held);
        if !replay.unwritten.is_empty() {
            self.back_up(Step::Unwritten(Vec::new()));
            // A program that has ended needs no input.
            let _ = self.pty.write(&replay.unwritten);
        }
        replay.decoder
    }

    /// Gives `None` if the records do not lead to a whole model.
    fn replay(&mut self, records: &[u8]) -> Option<Replay> {
        let mut replay = Replay::default();
        let mut rest = records;
        while !rest.is_empty() {
            let ((time, kind, bytes), after): ((Duration, Kind, &[u8]), _) =
                postcard::take_from_bytes(rest).ok()?;
            rest = after;
            self.model.advance(time);
            match kind {
                Kind::Output => {
                    shift_in(&mut replay.last_bytes, bytes);
                    replay.held.clear();
                    self.replay_output(time, replay.decoder.decode(bytes));
                }
                Kind::Held => {
                    shift_in(&mut replay.last_bytes, bytes);
                    replay.held.push_str(replay.decoder.decode(bytes));
                }
                Kind::Shown => {
                    replay.held.clear();
                    self.replay_output(time, str::from_utf8(bytes).ok()?);
                }
                Kind::Step => {
                    let Ok(step) = serde_json::from_slice(bytes) else { continue };
                    if matches!(step, Step::Note(Note::Adopted(_))) {
                        replay.held.clear();
                    }
                    if matches!(step, Step::Exit(_)) {
                        self.replay_output(time, replay.decoder.finish());
                    }
                    self.retake(time, step, &mut replay.unwritten);
                }
                Kind::Checkpoint => {
                    let checkpoint: Checkpoint = serde_json::from_slice(bytes).ok()?;
                    for step in checkpoint.steps {
                        self.retake(time, step, &mut replay.unwritten);
                    }
                    (self.model, rest) = Model::restore(rest, self.model.options().clone()).ok()?;
                    self.model.set_typed_lines(checkpoint.typed_lines);
                    // A character has at most four bytes, so these leave the decoder as it was.
                    replay.decoder.decode(&checkpoint.last_bytes);
                    replay.last_bytes = checkpoint.last_bytes;
                    replay.checkpoint_bytes = records.len() - rest.len();
                }
                Kind::Lost => return None,
            }
            // The last host has told of these.
            self.model.take_events();
        }
        Some(replay)
    }

    fn replay_output(&mut self, time: Duration, text: &str) {
        if !text.is_empty() {
            self.model.observe(time, Observation::Output(text));
        }
    }

    /// The program runs on, with a screen that says what has been lost.
    fn start_blank(&mut self) {
        let now = self.now();
        let window = self.pty.size();
        self.model.recover(now);
        if let Ok(size) = Size::checked(window.cols.into(), window.rows.into()) {
            self.model.observe(now, Observation::Resize(size));
        }
        self.restart_backup();
    }
}
