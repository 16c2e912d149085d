//! Cuts a byte stream into lines of bounded length.

/// One line, without its end.
#[derive(Debug, PartialEq)]
pub enum Line {
    Text(String),
    /// It passed the limit, and the rest of it will be dropped.
    TooLong,
}

/// Holds the unfinished line between reads.
pub struct Lines {
    unfinished: Vec<u8>,
    limit: usize,
    dropping: bool,
}

impl Lines {
    pub fn new(limit: usize) -> Self {
        Self { unfinished: Vec::new(), limit, dropping: false }
    }

    /// The lines that `bytes` completes. Empty `bytes` mean the end of the stream.
    pub fn push(&mut self, bytes: &[u8]) -> Vec<Line> {
        let mut lines = Vec::new();
        if bytes.is_empty() && !self.unfinished.is_empty() {
            lines.push(self.take());
        }
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            let content = piece.strip_suffix(b"\n");
            if !self.dropping {
                self.unfinished.extend_from_slice(content.unwrap_or(piece));
                if self.unfinished.len() > self.limit {
                    self.unfinished = Vec::new();
                    self.dropping = true;
                    lines.push(Line::TooLong);
                }
            }
            if content.is_some() && !std::mem::take(&mut self.dropping) {
                lines.push(self.take());
            }
        }
        lines
    }

    fn take(&mut self) -> Line {
        let bytes = std::mem::take(&mut self.unfinished);
        let text = String::from_utf8_lossy(&bytes);
        Line::Text(text.trim_start_matches('\u{feff}').trim_end_matches('\r').to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn how_the_stream_is_cut_changes_nothing() {
        let stream = "\u{feff}é\r\n\n0123456789abc\nlast".as_bytes();
        let text = |text: &str| Line::Text(text.into());
        for size in 1..stream.len() {
            let mut lines = Lines::new(10);
            let chunks = stream.chunks(size).chain([&[][..]]);
            let found: Vec<_> = chunks.flat_map(|chunk| lines.push(chunk)).collect();
            assert_eq!(found, [text("é"), text(""), Line::TooLong, text("last")]);
        }
    }
}
