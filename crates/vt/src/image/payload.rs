//! Base64 data that comes in pieces.

use base64::Engine;
use base64::engine::general_purpose::PAD_INDIFFERENT;
use bytes::Bytes;

use super::{MAX_IMAGE_BYTES, Refusal};

fn engine() -> impl Engine {
    let config = PAD_INDIFFERENT.with_decode_allow_trailing_bits(true);
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    return base64::engine::Simd::standard(config);
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    return base64::engine::GeneralPurpose::new(&base64::alphabet::STANDARD, config);
}

pub fn push_base64(out: &mut String, bytes: &[u8]) {
    engine().encode_string(bytes, out);
}

/// Each piece may be padded by itself, or be cut anywhere from one long text.
#[derive(Debug)]
pub struct Payload {
    bytes: Result<Vec<u8>, Refusal>,
    /// The characters after the last whole group of four.
    rest: Vec<u8>,
    max_bytes: usize,
}

impl Default for Payload {
    fn default() -> Self {
        Self::of_at_most(MAX_IMAGE_BYTES)
    }
}

impl Payload {
    pub fn of_at_most(max_bytes: usize) -> Self {
        Self { bytes: Ok(Vec::new()), rest: Vec::new(), max_bytes }
    }

    /// The bytes that it holds.
    pub fn len(&self) -> usize {
        self.bytes.as_ref().map_or(0, Vec::len)
    }

    pub fn push(&mut self, text: &str) {
        let joined;
        let mut text = text.as_bytes();
        if !self.rest.is_empty() {
            joined = [&std::mem::take(&mut self.rest), text].concat();
            text = &joined;
        }
        let (whole, rest) = text.split_at(text.len() / 4 * 4);
        self.decode(whole);
        self.rest = rest.into();
    }

    fn decode(&mut self, text: &[u8]) {
        let Ok(bytes) = &mut self.bytes else { return };
        if engine().decode_vec(text, bytes).is_err() {
            self.bytes = Err(Refusal::Unreadable);
        } else if bytes.len() > self.max_bytes {
            self.bytes = Err(Refusal::TooLarge);
        }
    }

    /// All the data, after its last piece.
    pub fn finish(mut self, last: &str) -> Result<Bytes, Refusal> {
        self.push(last);
        let rest = std::mem::take(&mut self.rest);
        self.decode(&rest);
        Ok(self.bytes?.into_boxed_slice().into())
    }

    /// Two pieces that bring a new payload to this one's state.
    pub fn pieces(&self) -> [String; 2] {
        let mut whole = String::new();
        match (&self.bytes, str::from_utf8(&self.rest)) {
            (Ok(bytes), Ok(rest)) => {
                push_base64(&mut whole, bytes);
                [whole, rest.into()]
            }
            _ => ["!!!!".into(), String::new()],
        }
    }
}
