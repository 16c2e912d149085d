//! Parses the usual form of an event's line, in a third of a general JSON parser's time.
//!
//! Terminal output is dense with escapes, and undoing them is most of the cost of a replay.
//! Whatever is not recognized here, damage included, is left to the general parser.

/// Parses `[SECONDS, "C", "DATA"]`. Gives the seconds and the code, and leaves the data in `text`.
pub(super) fn parse<'a>(line: &'a [u8], text: &mut String) -> Option<(f64, &'a str)> {
    let line = simdutf8::basic::from_utf8(line.trim_ascii_end()).ok()?;
    let (seconds, rest) = line.strip_prefix('[')?.strip_suffix("\"]")?.split_once(',')?;
    let (code, rest) = rest.trim_start_matches(' ').strip_prefix('"')?.split_once("\",")?;
    let data = rest.trim_start_matches(' ').strip_prefix('"')?;
    // Without an early exit, this compiles to vector instructions.
    let has_control = data.bytes().fold(false, |found, byte| found | (byte < b' '));
    if has_control || !matches!(code.as_bytes(), [b'a'..=b'z']) {
        return None;
    }
    unescape(data, text)?;
    Some((serde_json::from_str(seconds).ok()?, code))
}

fn unescape(data: &str, text: &mut String) -> Option<()> {
    text.clear();
    let bytes = data.as_bytes();
    let mut done = 0;
    for at in Specials::new(bytes) {
        if at < done {
            continue;
        }
        text.push_str(&data[done..at]);
        let (character, length) = match bytes[at..] {
            [b'\\', b'u', b'0', b'0', b'1', b'b', ..] => ('\x1b', 6),
            [b'\\', b'r', ..] => ('\r', 2),
            [b'\\', b'n', ..] => ('\n', 2),
            [b'\\', b't', ..] => ('\t', 2),
            [b'\\', b'b', ..] => ('\x08', 2),
            [b'\\', same @ (b'\\' | b'"' | b'/'), ..] => (same.into(), 2),
            [b'\\', b'u', first, ..] if first != b'+' => {
                (char::from_u32(u32::from_str_radix(data.get(at + 2..at + 6)?, 16).ok()?)?, 6)
            }
            _ => return None,
        };
        text.push(character);
        done = at + length;
    }
    text.push_str(&data[done..]);
    Some(())
}

/// The places of backslashes and quotes. It marks 64 bytes at a time, because searching anew from
/// each one costs a mispredicted branch every few bytes.
struct Specials<'a> {
    blocks: std::slice::Chunks<'a, u8>,
    /// Where the current block ends.
    end: usize,
    /// A bit for each place in it that is still to come.
    marks: u64,
}

impl<'a> Specials<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        Self { blocks: bytes.chunks(64), end: 0, marks: 0 }
    }
}

impl Iterator for Specials<'_> {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        while self.marks == 0 {
            let mut flags = [0; 64];
            for (flag, &byte) in flags.iter_mut().zip(self.blocks.next()?) {
                *flag = u8::from(byte == b'\\' || byte == b'"');
            }
            // The product gathers the low bit of each of eight bytes in the top byte.
            let gather =
                |eight| (u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
            self.marks =
                u64::from_le_bytes(std::array::from_fn(|index| gather(flags.as_chunks().0[index])));
            self.end += 64;
        }
        let at = self.end - 64 + self.marks.trailing_zeros() as usize;
        self.marks &= self.marks - 1;
        Some(at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_it_accepts_is_what_the_general_parser_reads() {
        let good = [
            "word ", "é", "漢", r"\u001b", r"\u001B", r"\u00e9", r"\r\n", r"\t\b", r"\\", r#"\""#,
            r"\/",
        ];
        let odd = [
            "\"",
            "\\",
            r"\u",
            r"\u+123",
            r"\ud83d\ude00",
            r"\ud83d",
            r"\f",
            "\t",
            "\"]",
            ",",
            "u",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        let mut text = String::new();
        let mut accepted = 0;
        for _ in 0..10_000 {
            let mut pieces = vec!["[", "1.25", ", ", "\"o\"", ",", "\""];
            pieces.extend((0..random.usize(..50)).map(|_| random.choice(good).unwrap()));
            pieces.push("\"]");
            let usual = random.bool();
            if !usual {
                pieces.insert(random.usize(..=pieces.len()), random.choice(odd).unwrap());
            }
            let line = pieces.concat();
            let Some((seconds, code)) = parse(line.as_bytes(), &mut text) else {
                assert!(!usual, "{line}");
                continue;
            };
            assert_eq!(
                serde_json::from_str(&line).ok(),
                Some((seconds, code, text.clone())),
                "{line}"
            );
            accepted += 1;
        }
        assert!(accepted > 5000);
    }
}
