//! What the host knows about a session that changes while it runs: who may reach it, and what each
//! reader has been told. Each change also goes into the session's shared memory, for the next host.

use std::collections::HashMap;
use std::sync::Mutex;

use oriel_keeper::Log;
use oriel_protocol::handshake::ClientId;
use oriel_session::Cursor;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::lock;

/// The log starts over when it has grown by this much, and by three times its first record.
const LEAST_BYTES: usize = 2048;

/// Someone who is told what is new in a session.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Reader {
    /// All calls of `oriel ctl` count as one reader's.
    Ctl,
    /// One `oriel mcp`.
    Mcp(ClientId),
}

/// Each record of the log is a list of these, in JSON.
#[derive(Serialize, Deserialize)]
pub(super) enum Note {
    Reach(Value),
    Cursor(Reader, Box<Cursor>),
    Left(Reader),
}

#[derive(Default)]
struct Known {
    log: Option<Log>,
    reach: Value,
    cursors: HashMap<Reader, Cursor>,
}

pub(crate) struct Notes(Mutex<Known>);

impl Notes {
    /// Goes on from what `log` holds.
    pub(super) fn new(log: Option<Log>) -> Self {
        let mut known = Known::default();
        let records = log.as_ref().map(|log| [log.first(), log.appended()].concat());
        let mut rest = records.as_deref().unwrap_or_default();
        while let Ok((json, after)) = postcard::take_from_bytes::<&str>(rest) {
            rest = after;
            for note in serde_json::from_str::<Vec<Note>>(json).unwrap_or_default() {
                match note {
                    Note::Reach(reach) => known.reach = reach,
                    Note::Cursor(reader, cursor) => _ = known.cursors.insert(reader, *cursor),
                    Note::Left(reader) => _ = known.cursors.remove(&reader),
                }
            }
        }
        Self(Mutex::new(Known { log, ..known }))
    }

    /// The last [`Notes::set_reach`].
    pub(super) fn reach(&self) -> Value {
        lock(&self.0).reach.clone()
    }

    pub(super) fn set_reach(&self, reach: Value) {
        let mut known = lock(&self.0);
        known.reach = reach.clone();
        known.write(Note::Reach(reach));
    }

    /// What `reader` has been told so far.
    pub fn cursor(&self, reader: Reader) -> Cursor {
        lock(&self.0).cursors.get(&reader).cloned().unwrap_or_default()
    }

    /// Adds what a result tells `reader`.
    pub fn advance(&self, reader: Reader, told: &Cursor) {
        let mut known = lock(&self.0);
        let cursor = known.cursors.entry(reader).or_default();
        cursor.advance(told);
        // With its screens, this would take longer than the rest of the call.
        let note = Note::Cursor(reader, Box::new(cursor.without_screens()));
        known.write(note);
    }

    /// `reader` has gone.
    pub fn forget(&self, reader: Reader) {
        let mut known = lock(&self.0);
        if known.cursors.remove(&reader).is_some() {
            known.write(Note::Left(reader));
        }
    }

    /// What readers have been told no longer holds.
    pub(super) fn forget_all(&self) {
        let mut known = lock(&self.0);
        known.cursors.clear();
        known.start_over(Cursor::clone);
    }

    /// Writes the cursors with their screens, because the next host is about to read them.
    pub(super) fn write_whole(&self) {
        lock(&self.0).start_over(Cursor::clone);
    }
}

impl Known {
    fn write(&mut self, note: Note) {
        let Some(log) = &mut self.log else { return };
        let has_room = log.appended().len() < LEAST_BYTES.max(3 * log.first().len());
        if has_room && log.append(&json(&[note])).is_ok() {
            return;
        }
        if !self.start_over(Cursor::without_screens) {
            // There are thousands of readers. Who may reach the session matters more than they do.
            self.start_over(|_| Cursor::default());
        }
    }

    /// Says whether it all fitted. If not, the log is as it was.
    fn start_over(&mut self, form: fn(&Cursor) -> Cursor) -> bool {
        let Some(log) = &mut self.log else { return true };
        let mut notes = vec![Note::Reach(self.reach.clone())];
        for (reader, cursor) in &self.cursors {
            notes.push(Note::Cursor(*reader, Box::new(form(cursor))));
        }
        log.replace(&json(&notes)).is_ok()
    }
}

fn json(notes: &[Note]) -> String {
    serde_json::to_string(notes).expect("notes are plain data")
}
