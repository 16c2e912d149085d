//! Dumps and history cross the link deflated, since a narrow link takes far longer than that does.

use std::io::Read;

use flate2::Compression;
use flate2::bufread::{DeflateDecoder, DeflateEncoder};

use crate::packet::MAX_PAYLOAD;

/// Higher levels take twice as long, and save a few percent.
const LEVEL: Compression = Compression::new(3);

/// The payload that holds `text`.
pub fn deflate(text: &str) -> Vec<u8> {
    let mut payload = Vec::new();
    let mut encoder = DeflateEncoder::new(text.as_bytes(), LEVEL);
    encoder.read_to_end(&mut payload).expect("memory can be read");
    payload
}

/// The text that `payload` holds, unless it is damaged or longer than any payload may be.
pub fn inflate(payload: &[u8]) -> Option<String> {
    let mut bytes = Vec::new();
    DeflateDecoder::new(payload).take(MAX_PAYLOAD as u64 + 1).read_to_end(&mut bytes).ok()?;
    (bytes.len() <= MAX_PAYLOAD).then(|| String::from_utf8_lossy(&bytes).into_owned())
}
