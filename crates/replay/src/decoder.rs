//! Where a program's bytes become text.

/// A streaming UTF-8 decoder. What is not UTF-8 becomes U+FFFD, however the bytes were cut.
pub struct Decoder {
    decoder: encoding_rs::Decoder,
    text: String,
}

impl Default for Decoder {
    fn default() -> Self {
        Self { decoder: encoding_rs::UTF_8.new_decoder_without_bom_handling(), text: String::new() }
    }
}

impl Decoder {
    /// The text that `bytes` complete. An unfinished character waits for the next call.
    pub fn decode(&mut self, bytes: &[u8]) -> &str {
        self.run(bytes, false)
    }

    /// Ends the stream: U+FFFD if it stopped inside a character, else nothing.
    pub fn finish(&mut self) -> &str {
        self.run(&[], true);
        self.decoder = Self::default().decoder;
        &self.text
    }

    fn run(&mut self, mut bytes: &[u8], last: bool) -> &str {
        self.text.clear();
        loop {
            // Room for valid text and one pending character; each round makes room for the rest.
            self.text.reserve(bytes.len() + 8);
            let (result, read, _) = self.decoder.decode_to_string(bytes, &mut self.text, last);
            if result == encoding_rs::CoderResult::InputEmpty {
                return &self.text;
            }
            bytes = &bytes[read..];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_cutting_of_any_bytes_gives_the_lossy_text() {
        let mut rng = fastrand::Rng::with_seed(1);
        let alphabet = ["\u{feff}aé漢😀".as_bytes(), b"\xff\xc0"].concat();
        for _ in 0..2000 {
            let bytes: Vec<u8> =
                (0..rng.usize(..40)).map(|_| alphabet[rng.usize(..alphabet.len())]).collect();
            let mut decoder = Decoder::default();
            let mut text = String::new();
            for piece in bytes.chunks(rng.usize(1..30)) {
                text.push_str(decoder.decode(piece));
            }
            text.push_str(decoder.finish());
            assert_eq!(text, String::from_utf8_lossy(&bytes));
        }
    }
}
