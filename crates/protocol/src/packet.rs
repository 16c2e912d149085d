//! The bytes on the wire: a little-endian `u32` length, then one message in postcard.

use std::io::{self, Read};

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt};

/// The largest packet that the host reads.
pub const MAX_TO_HOST: usize = 32 << 20;
/// The largest packet that a client reads, and the most pixels of one bitmap, in bytes.
pub const MAX_TO_CLIENT: usize = 448 << 20;

/// Appends `message`'s packet to `out`.
pub fn append(out: &mut Vec<u8>, message: &impl Serialize) {
    let start = out.len();
    out.extend([0; 4]);
    postcard::to_io(message, &mut *out).expect("messages are plain data");
    let length = (out.len() - start - 4) as u32;
    out[start..start + 4].copy_from_slice(&length.to_le_bytes());
}

/// `message`'s packet.
pub fn encode(message: &impl Serialize) -> Vec<u8> {
    let mut out = Vec::new();
    append(&mut out, message);
    out
}

/// Reads one message of at most `limit` bytes.
pub fn read<T: DeserializeOwned>(reader: &mut impl Read, limit: usize) -> io::Result<T> {
    let mut header = [0; 4];
    reader.read_exact(&mut header)?;
    decode(&read_bytes(reader, u32::from_le_bytes(header).into(), limit)?)
}

/// Reads the `length` bytes that a peer has announced, unless those are more than `limit`.
pub(crate) fn read_bytes(reader: &mut impl Read, length: u64, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; allowed_length(length, limit)?];
    reader.read_exact(&mut bytes)?;
    Ok(bytes)
}

/// [`read`], without blocking. Dropping the future loses the stream's place.
pub async fn read_async<T: DeserializeOwned>(
    reader: &mut (impl AsyncRead + Unpin),
    limit: usize,
) -> io::Result<T> {
    decode(&read_body(reader, limit).await?)
}

/// A message, and the bytes that it took.
pub struct Received<T> {
    /// The message.
    pub message: T,
    /// The length of its packet's body.
    pub bytes: usize,
}

/// [`read_async`], but it gives `None` if the peer has closed the stream between two packets.
pub async fn next<T: DeserializeOwned>(
    reader: &mut (impl AsyncBufRead + Unpin),
    limit: usize,
) -> io::Result<Option<Received<T>>> {
    match reader.fill_buf().await {
        Ok([]) => return Ok(None),
        // This is how a peer's closing shows if it has left something of ours unread.
        Err(error) if error.kind() == io::ErrorKind::ConnectionReset => return Ok(None),
        filled => filled?,
    };
    let body = read_body(reader, limit).await?;
    Ok(Some(Received { message: decode(&body)?, bytes: body.len() }))
}

async fn read_body(reader: &mut (impl AsyncRead + Unpin), limit: usize) -> io::Result<Vec<u8>> {
    let mut header = [0; 4];
    reader.read_exact(&mut header).await?;
    let mut body = vec![0; allowed_length(u32::from_le_bytes(header).into(), limit)?];
    reader.read_exact(&mut body).await?;
    Ok(body)
}

fn allowed_length(length: u64, limit: usize) -> io::Result<usize> {
    if length > limit as u64 {
        return Err(malformed(format!("a packet of {length} bytes is over the limit of {limit}")));
    }
    Ok(length as usize)
}

fn decode<T: DeserializeOwned>(body: &[u8]) -> io::Result<T> {
    postcard::from_bytes(body).map_err(|error| malformed(format!("a malformed packet: {error}")))
}

fn malformed(message: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::viewer::ToHost;

    #[test]
    fn messages_survive_the_wire_in_order() {
        let mut wire = encode(&"one");
        append(&mut wire, &"two");
        let mut reader = wire.as_slice();
        assert_eq!(read::<String>(&mut reader, 16).unwrap(), "one");
        assert_eq!(read::<String>(&mut reader, 16).unwrap(), "two");
    }

    #[test]
    fn an_oversized_packet_is_refused_from_its_header() {
        let error = read::<String>(&mut [0xff; 4].as_slice(), MAX_TO_HOST).unwrap_err();
        assert!(error.to_string().contains("over the limit"), "{error}");
    }

    #[test]
    fn random_bodies_decode_or_are_called_malformed() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let body: Vec<u8> = (0..random.usize(..24)).map(|_| random.u8(..) >> 3).collect();
            if let Err(error) = decode::<ToHost>(&body) {
                assert_eq!(error.kind(), io::ErrorKind::InvalidData);
            }
        }
    }
}
