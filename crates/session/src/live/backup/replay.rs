//! Rebuilding a session from the backup that an earlier host has left.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use oriel_keeper::{Place, Store};
use oriel_replay::Decoder;
use oriel_screen::Size;
use serde::Deserialize;

use super::checkpoint::Checkpoint;
use super::{Backlog, Backup, Kind, Step, shift_in};
use crate::live::state::State;
use crate::model::{Model, Note, Observation, RestoreError, after_version, damaged};

/// What a host could not take over from the last.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Loss {
    /// All that was known of the session, for this reason. Its program runs on.
    Screen(String),
    /// Input that the program had not made room for when that host was killed.
    Input,
}

/// How a session goes on under this host.
#[derive(Default)]
pub(in crate::live) struct Takeover {
    /// What to go on decoding with.
    pub decoder: Decoder,
    pub backlog: Option<Backlog>,
    pub loss: Option<Loss>,
}

/// What became of the input that the terminal had no room for.
#[derive(Default)]
pub(super) enum WaitingInput {
    #[default]
    Nothing,
    /// It was in the last host's own memory.
    Lost,
    /// That host has left it for the next.
    Left(Vec<u8>),
}

#[derive(Deserialize)]
struct Record<'a> {
    time: Duration,
    kind: Kind,
    bytes: &'a [u8],
}

/// The first of some records, and what follows it.
fn next_record(records: &[u8]) -> Result<(Record<'_>, &[u8]), RestoreError> {
    postcard::take_from_bytes(records).map_err(damaged)
}

/// What a replay has come to, besides the model.
#[derive(Default)]
struct Replay {
    decoder: Decoder,
    last_bytes: [u8; 3],
    /// The time of the last record.
    time: Duration,
    input: WaitingInput,
    /// The output of a talk with a shell that has not come to its end.
    held: String,
}

impl State {
    /// Brings a model that is at its origin up to where the last host was.
    pub fn go_on_from(&mut self, mut backup: Option<Backup>) -> Takeover {
        let replayed = match &mut backup {
            Some(backup) => catch_unwind(AssertUnwindSafe(|| self.replay(backup)))
                .unwrap_or_else(|_| Err("an internal error".into())),
            None => Err("it had no backup".into()),
        };
        self.backup = backup;
        // The last host has told of these.
        self.model.take_events();
        match replayed {
            Ok(replay) => self.go_on_after(replay),
            Err(why) => {
                self.start_blank(&why);
                Takeover { loss: Some(Loss::Screen(why)), ..Takeover::default() }
            }
        }
    }

    fn go_on_after(&mut self, replay: Replay) -> Takeover {
        if let Some(backup) = &mut self.backup {
            backup.last_bytes = replay.last_bytes;
            backup.revision = self.model.last_told_revision();
            backup.input_waits = !matches!(replay.input, WaitingInput::Nothing);
            backup.pace.has_spare_memory = !backup.log.first().is_empty();
        }
        self.show(self.now(), &replay.held);
        let mut loss = None;
        match replay.input {
            WaitingInput::Nothing => {}
            WaitingInput::Lost => {
                self.model.input_was_lost(self.now());
                loss = Some(Loss::Input);
            }
            WaitingInput::Left(bytes) => {
                // It may be the person's typing, and no later host must write it again.
                self.restart_backup();
                // A program that has ended needs no input.
                let _ = self.pty.write(&bytes);
            }
        }
        Takeover { decoder: replay.decoder, backlog: self.backlog_since(replay.time), loss }
    }

    /// Fails, saying why, if the records do not lead to a whole model.
    fn replay(&mut self, backup: &mut Backup) -> Result<Replay, String> {
        let mut replay = Replay::default();
        if !backup.log.first().is_empty() {
            let (record, rest) = next_record(backup.log.first()).map_err(|why| why.to_string())?;
            if matches!(record.kind, Kind::Lost) {
                return Err("its history and recording were too large for a backup".into());
            }
            let restored = self.restore_checkpoint(&record, rest, &mut backup.store, &mut replay);
            restored.map_err(|why| why.to_string())?;
        }
        self.replay_records(backup.log.appended(), &mut replay).map_err(|why| why.to_string())?;
        Ok(replay)
    }

    /// `rest` is what follows the checkpoint's record.
    fn restore_checkpoint(
        &mut self,
        record: &Record,
        rest: &[u8],
        store: &mut Store,
        replay: &mut Replay,
    ) -> Result<(), RestoreError> {
        let (places, saved): (Vec<Place>, _) = postcard::take_from_bytes(rest).map_err(damaged)?;
        after_version(saved)?;
        let chunks = store.recover(&places).ok_or_else(|| damaged("its chunks overlap"))?;
        let checkpoint: Checkpoint = serde_json::from_slice(record.bytes).map_err(damaged)?;
        for step in checkpoint.steps {
            self.retake(record.time, step, &mut replay.input);
        }
        (self.model, _) = Model::restore_with(saved, chunks, self.model.options().clone())?;
        self.model.set_typed_lines(checkpoint.typed_lines);
        // A character has at most four bytes, so these leave the decoder as it was.
        replay.decoder.decode(&checkpoint.last_bytes);
        replay.last_bytes = checkpoint.last_bytes;
        replay.time = record.time;
        Ok(())
    }

    fn replay_records(&mut self, mut rest: &[u8], replay: &mut Replay) -> Result<(), RestoreError> {
        while !rest.is_empty() {
            let (Record { time, kind, bytes }, after) = next_record(rest)?;
            rest = after;
            replay.time = replay.time.max(time);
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
                    self.replay_output(time, str::from_utf8(bytes).map_err(damaged)?);
                }
                Kind::Step => {
                    let step = serde_json::from_slice(bytes).map_err(damaged)?;
                    if matches!(step, Step::Note(Note::Adopted(_))) {
                        replay.held.clear();
                    }
                    if matches!(step, Step::Exit(_)) {
                        self.replay_output(time, replay.decoder.finish());
                    }
                    self.retake(time, step, &mut replay.input);
                }
                Kind::Version => _ = after_version(bytes)?,
                Kind::Checkpoint | Kind::Lost => return Err(damaged("a checkpoint is misplaced")),
            }
            // These would pile up.
            self.model.take_events();
        }
        Ok(())
    }

    fn replay_output(&mut self, time: Duration, text: &str) {
        if !text.is_empty() {
            self.model.observe(time, Observation::Output(text));
        }
    }

    /// The program runs on, with a screen that says what has been lost.
    fn start_blank(&mut self, why: &str) {
        let now = self.now();
        let window = self.pty.size();
        self.model.recover(now, why);
        if let Ok(size) = Size::checked(window.cols.into(), window.rows.into()) {
            self.model.observe(now, Observation::Resize(size));
        }
        self.restart_backup();
    }
}
