//! The packed form of a line: its text, and beside it a record for each change of pen.
//!
//! A record starts with a tag. In a run's record the tag's low bits count the bytes of the pen and
//! its high bits name the optional parts. Then come the bytes of text since the previous record,
//! the pen, and those parts. Text before the first record has the default pen.
//!
//! A link can be long, so it has a record of its own, which follows the first run that uses it. Later
//! runs only say that they have the link that was named last. A row keeps its first link beside its
//! records, so that a logical line needs it once however many rows it wraps over.
//!
//! A tab's record gives its start, in bytes since the previous run's record, and its length.

mod read;
mod write;

pub use self::read::{PackedLine, line_len};
pub use self::write::{Packed, RowLinks, put_link, put_mark, put_row_end, put_strip};
use super::Kind;
use crate::unicode::Joining;

const PEN_BYTES: u8 = 0x0f;
const UNDERLINE_COLOR: u8 = 0x10;
const HAS_LINK: u8 = 0x40;
const CLUSTER: u8 = 0x80;
const LINK: u8 = 0x0a;
const STRIP: u8 = 0x0b;
const TAB_REST: u8 = 0x0c;
const TAB: u8 = 0x0d;
const MARK: u8 = 0x0e;
/// Ends a line's records in a page.
pub const LINE_END: u8 = 0x0f;

/// The kinds of run other than plain text, by the byte that a record with `CLUSTER` ends in.
const KINDS: [Kind; 6] = [
    Kind::Joined(Joining::Clusters),
    Kind::Cluster(1),
    Kind::Cluster(2),
    Kind::Joined(Joining::Emoji),
    Kind::Joined(Joining::Marks),
    Kind::Joined(Joining::Fish),
];
