//! Parses the recording on a thread of its own, a little ahead of the emulator.

use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{mem, thread, vec};

use oriel_replay::{Entry, ReadError, Reader};

const BATCH_BYTES: usize = 128 << 10;
const BATCH_ITEMS: usize = 4096;

/// An entry, or several of output that were joined.
pub struct Item {
    pub time: Duration,
    /// The entry without its text.
    shape: Entry<'static>,
    text: String,
    /// How many of the file's entries in it can change the screen.
    pub drawn: u64,
}

impl Item {
    pub fn entry(&self) -> Entry<'_> {
        with_text(self.shape, &self.text)
    }
}

/// What is known once the whole file has been read.
#[derive(Default)]
pub struct FileEnd {
    pub stored_hash: Option<String>,
    pub cut_at: Option<u64>,
}

enum Message {
    Items(Vec<Item>),
    End(Result<FileEnd, ReadError>),
}

pub struct ReadAhead {
    messages: Receiver<Message>,
    batch: vec::IntoIter<Item>,
    pub file_end: FileEnd,
}

impl ReadAhead {
    /// Neighbouring output from before `join_until` comes as one item. That is quicker, but skips
    /// the screens in between.
    pub fn start(mut reader: Reader<'static>, join_until: Duration) -> Self {
        let (sender, messages) = mpsc::sync_channel(2);
        thread::spawn(move || {
            let mut batch = Vec::new();
            let end = loop {
                match fill(&mut reader, &mut batch, join_until) {
                    Ok(true) if sender.send(Message::Items(mem::take(&mut batch))).is_ok() => {}
                    end => break end,
                }
            };
            let stored_hash = reader.stored_hash().map(String::from);
            let cut_at = reader.cut_at();
            _ = sender.send(Message::Items(batch));
            _ = sender.send(Message::End(end.map(|_| FileEnd { stored_hash, cut_at })));
        });
        Self { messages, batch: Vec::new().into_iter(), file_end: FileEnd::default() }
    }

    /// The next item. A fault in the file comes after everything before it.
    pub fn next(&mut self) -> Result<Option<Item>, ReadError> {
        loop {
            if let Some(item) = self.batch.next() {
                return Ok(Some(item));
            }
            match self.messages.recv().map_err(std::io::Error::other)? {
                Message::Items(items) => self.batch = items.into_iter(),
                Message::End(file_end) => {
                    self.file_end = file_end?;
                    return Ok(None);
                }
            }
        }
    }
}

/// Fills `batch`, and says whether there may be more.
fn fill(
    reader: &mut Reader,
    batch: &mut Vec<Item>,
    join_until: Duration,
) -> Result<bool, ReadError> {
    let mut bytes = 0;
    while bytes < BATCH_BYTES && batch.len() < BATCH_ITEMS {
        let Some((time, entry)) = reader.next_entry()? else { return Ok(false) };
        let shape = with_text(entry, "");
        let text = text_of(entry);
        bytes += text.len();
        match batch.last_mut() {
            Some(last)
                if time < join_until
                    && matches!((last.shape, shape), (Entry::Output(_), Entry::Output(_))) =>
            {
                last.text.push_str(text);
                last.drawn += 1;
            }
            _ => batch.push(Item { time, shape, text: text.into(), drawn: entry.draws().into() }),
        }
    }
    Ok(true)
}

/// `entry` with other text, if it is of a kind that has any.
fn with_text<'a>(entry: Entry, text: &'a str) -> Entry<'a> {
    match entry {
        Entry::Output(_) => Entry::Output(text),
        Entry::Marker(_) => Entry::Marker(text),
        Entry::Note(_) => Entry::Note(text),
        Entry::Resize(size) => Entry::Resize(size),
        Entry::Exit(code) => Entry::Exit(code),
        Entry::CellPixels(pixels) => Entry::CellPixels(pixels),
    }
}

fn text_of(entry: Entry<'_>) -> &str {
    match entry {
        Entry::Output(text) | Entry::Marker(text) | Entry::Note(text) => text,
        Entry::Resize(_) | Entry::Exit(_) | Entry::CellPixels(_) => "",
    }
}
