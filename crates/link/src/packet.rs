//! The bytes on a link: two little-endian `u32` lengths, a message in JSON, and its payload.

use std::io;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

const LENGTHS_BYTES: usize = 8;
/// The longest message that the local host reads.
pub const MAX_FROM_REMOTE: usize = 256 << 10;
/// The longest message that the remote host reads. It may hold a paste.
pub const MAX_TO_REMOTE: usize = 64 << 20;
/// The longest payload. A dump of the largest screen fits in it.
pub(crate) const MAX_PAYLOAD: usize = 128 << 20;

/// A packet that has been read.
pub struct Packet<T> {
    /// Its message, or why that could not be understood.
    pub message: serde_json::Result<T>,
    /// The bytes that go with it.
    pub payload: Vec<u8>,
    /// Its length on the link.
    pub bytes: usize,
}

/// The packet of `message` and `payload`.
pub fn encode(message: &impl Serialize, payload: &[u8]) -> Vec<u8> {
    let json = serde_json::to_vec(message).expect("messages are plain data");
    let lengths = [json.len(), payload.len()].map(|length| (length as u32).to_le_bytes());
    [lengths.as_flattened(), &json, payload].concat()
}

/// Reads a packet whose message has at most `limit` bytes, and calls `heard` whenever some of it
/// has come. It gives `None` if the stream ends between two packets.
pub async fn read<T: DeserializeOwned>(
    reader: &mut (impl AsyncBufRead + Unpin),
    limit: usize,
    heard: impl Fn(),
) -> io::Result<Option<Packet<T>>> {
    if reader.fill_buf().await?.is_empty() {
        return Ok(None);
    }
    let json_bytes = reader.read_u32_le().await? as usize;
    let payload_bytes = reader.read_u32_le().await? as usize;
    if json_bytes > limit || payload_bytes > MAX_PAYLOAD {
        return Err(io::Error::new(io::ErrorKind::InvalidData, "a packet is over the limit"));
    }
    let message = serde_json::from_slice(&read_bytes(reader, json_bytes, &heard).await?);
    let payload = read_bytes(reader, payload_bytes, &heard).await?;
    Ok(Some(Packet { message, payload, bytes: LENGTHS_BYTES + json_bytes + payload_bytes }))
}

/// Memory is taken as the bytes come, and not when their length is claimed.
async fn read_bytes(
    reader: &mut (impl AsyncBufRead + Unpin),
    length: usize,
    heard: &impl Fn(),
) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while bytes.len() < length {
        let buffered = reader.fill_buf().await?;
        if buffered.is_empty() {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let taken = buffered.len().min(length - bytes.len());
        bytes.extend_from_slice(&buffered[..taken]);
        reader.consume(taken);
        heard();
    }
    Ok(bytes)
}
