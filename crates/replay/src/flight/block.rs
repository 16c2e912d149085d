//! A run of timed records, packed in memory.

use std::ops::{AddAssign, SubAssign};
use std::sync::Arc;
use std::time::Duration;

use oriel_screen::Size;
use oriel_vt::Chunk;
use serde::{Deserialize, Serialize};

use crate::entry::{Entry, micros};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Record<'a> {
    /// Output that rebuilds the terminal in a new one. No synchronized update is open in it.
    Keyframe {
        size: Size,
        dump: &'a str,
    },
    Entry(#[serde(borrow)] Entry<'a>),
}

/// Bytes of memory. Images have a bound of their own, so that they do not push the text out.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Usage {
    pub text: usize,
    pub images: usize,
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.text += other.text;
        self.images += other.images;
    }
}

impl SubAssign for Usage {
    fn sub_assign(&mut self, other: Self) {
        self.text -= other.text;
        self.images -= other.images;
    }
}

/// Clones share their bytes until one of them is changed.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Block {
    /// Counts the recorder's blocks, dropped ones included.
    pub number: u64,
    /// The first record's time, in microseconds.
    start: u64,
    /// The last record's time, in microseconds.
    end: u64,
    /// The bytes of output that came before it.
    pub offset: u64,
    /// Whether its first record is a keyframe. No other is.
    pub keyframe: bool,
    /// How many of its bytes carry images, and count against the bound for those.
    pub image_bytes: usize,
    /// The bytes of the images that its keyframe names and the next one does not.
    pub retired_bytes: usize,
    /// Each record, after the time since the one before.
    body: Body,
}

#[derive(Clone, Serialize, Deserialize)]
enum Body {
    Open(#[serde(with = "shared_bytes")] Arc<Vec<u8>>),
    Sealed(Chunk),
    Compressed(Chunk),
}

/// A chunk that takes no more memory than its bytes.
fn exact_chunk(mut bytes: Vec<u8>) -> Chunk {
    bytes.shrink_to_fit();
    Chunk(bytes.into())
}

impl Block {
    pub fn new(number: u64, time: Duration, offset: u64) -> Self {
        let start = micros(time);
        let body = Body::Open(Arc::default());
        Self {
            number,
            start,
            end: start,
            offset,
            keyframe: false,
            image_bytes: 0,
            retired_bytes: 0,
            body,
        }
    }

    /// A block whose first record is a keyframe.
    pub fn with_keyframe(number: u64, time: Duration, offset: u64, size: Size, dump: &str) -> Self {
        let mut block = Self { keyframe: true, ..Self::new(number, time, offset) };
        block.push(time, Record::Keyframe { size, dump });
        block
    }

    pub fn start(&self) -> Duration {
        Duration::from_micros(self.start)
    }

    pub fn end(&self) -> Duration {
        Duration::from_micros(self.end)
    }

    fn bytes(&self) -> &[u8] {
        match &self.body {
            Body::Open(bytes) => bytes,
            Body::Sealed(chunk) | Body::Compressed(chunk) => chunk,
        }
    }

    /// Its bytes, once it is sealed.
    pub fn chunk_mut(&mut self) -> Option<&mut Chunk> {
        match &mut self.body {
            Body::Open(_) => None,
            Body::Sealed(chunk) | Body::Compressed(chunk) => Some(chunk),
        }
    }

    /// The memory that it takes.
    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>() + self.bytes().len()
    }

    /// The memory that dropping it frees.
    pub fn usage(&self) -> Usage {
        let text = self.memory_bytes() - self.image_bytes;
        Usage { text, images: self.image_bytes + self.retired_bytes }
    }

    /// Images are mostly compressed already, and come in too great amounts to try.
    pub fn is_worth_compressing(&self) -> bool {
        !self.is_compressed() && self.image_bytes < self.bytes().len() / 8 + 1
    }

    fn is_compressed(&self) -> bool {
        matches!(self.body, Body::Compressed(_))
    }

    /// Adds a record to a block that is not sealed. Time never runs backwards.
    pub fn push(&mut self, time: Duration, record: Record) {
        let interval = micros(time).saturating_sub(self.end);
        self.end += interval;
        let Body::Open(bytes) = &mut self.body else { panic!("a sealed block takes no record") };
        postcard::to_io(&(interval, record), Arc::make_mut(bytes))
            .expect("writing to memory cannot fail");
    }

    /// Frees the room that was kept for more records.
    pub fn seal(&mut self) {
        if let Body::Open(bytes) = &mut self.body {
            self.body = Body::Sealed(exact_chunk(std::mem::take(Arc::make_mut(bytes))));
        }
    }

    pub fn compress(&mut self) {
        let compressed = lz4_flex::block::compress_prepend_size(self.bytes());
        self.body = Body::Compressed(exact_chunk(compressed));
        self.image_bytes = 0;
    }

    /// The place after the last record, in a block that is not compressed.
    pub fn end_place(&self) -> Place {
        Place { index: self.bytes().len(), micros: self.end }
    }

    /// Calls `visit` with each record, until it fails.
    pub fn try_for_each<E>(
        &self,
        visit: impl FnMut(Duration, Record) -> Result<(), E>,
    ) -> Result<(), E> {
        self.try_for_each_between(None, None, visit)
    }

    /// The same, from one place to another. Without them, from the start and to the end.
    pub fn try_for_each_between<E>(
        &self,
        from: Option<Place>,
        to: Option<Place>,
        mut visit: impl FnMut(Duration, Record) -> Result<(), E>,
    ) -> Result<(), E> {
        let expanded = self.is_compressed().then(|| {
            lz4_flex::block::decompress_size_prepended(self.bytes()).expect("we compressed it")
        });
        let bytes = expanded.as_deref().unwrap_or(self.bytes());
        let from = from.unwrap_or(Place { index: 0, micros: self.start });
        let mut rest = &bytes[from.index..to.map_or(bytes.len(), |to| to.index)];
        let mut clock = from.micros;
        while !rest.is_empty() {
            let ((interval, record), after): ((u64, Record), _) =
                postcard::take_from_bytes(rest).expect("we packed it");
            clock += interval;
            rest = after;
            visit(Duration::from_micros(clock), record)?;
        }
        Ok(())
    }
}

/// A place between two records of a block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Place {
    /// The next record's offset in the uncompressed bytes.
    index: usize,
    /// The time of the record before it.
    micros: u64,
}

/// Saves a block's bytes with one copy, rather than one by one.
mod shared_bytes {
    use std::sync::Arc;

    use serde::{Deserializer, Serializer};

    pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(bytes)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Arc<Vec<u8>>, D::Error> {
        serde_bytes::deserialize(from).map(Arc::new)
    }
}
