//! The numbered, bounded record of events, from which every front reads.

use std::collections::VecDeque;
use std::rc::Rc;

use serde::Serialize;

use crate::event::Event;

const MAX_ENTRIES: usize = 10_000;
const MAX_BYTES: usize = 8 << 20;

/// An event and its place in the journal.
pub struct Entry {
    pub seq: u64,
    pub event: Event,
    /// Both, as one line of JSON.
    pub json: String,
}

/// The latest events. Numbers start at 1 and have no holes.
#[derive(Default)]
pub struct Journal {
    entries: VecDeque<Rc<Entry>>,
    bytes: usize,
    last: u64,
    delivered: u64,
}

impl Journal {
    pub fn push(&mut self, event: Event) {
        #[derive(Serialize)]
        struct Numbered<'a> {
            seq: u64,
            #[serde(flatten)]
            event: &'a Event,
        }
        self.last += 1;
        let json = serde_json::to_string(&Numbered { seq: self.last, event: &event })
            .expect("events hold only what JSON can express");
        self.bytes += json.len();
        self.entries.push_back(Rc::new(Entry { seq: self.last, event, json }));
    }

    /// The entries that the front has not seen yet. Only seen entries are ever dropped.
    pub fn take_new(&mut self) -> Vec<Rc<Entry>> {
        let new = self.after(self.delivered).cloned().collect();
        self.delivered = self.last;
        while (self.entries.len() > MAX_ENTRIES || self.bytes > MAX_BYTES)
            && let Some(oldest) = self.entries.pop_front()
        {
            self.bytes -= oldest.json.len();
        }
        new
    }

    /// The retained entries numbered above `cursor`.
    pub fn after(&self, cursor: u64) -> impl Iterator<Item = &Rc<Entry>> {
        self.entries.range(self.entries.partition_point(|entry| entry.seq <= cursor)..)
    }

    /// Whether entries after `cursor` have been dropped, or it was never given out.
    pub fn has_gap(&self, cursor: u64) -> bool {
        cursor > self.last || cursor < self.last - self.entries.len() as u64
    }

    /// The number of the newest entry.
    pub fn cursor(&self) -> u64 {
        self.last
    }
}
