//! Finding the text behind an image that was cut off.
//!
//! A program that is killed or fails in the middle of an image leaves its string open, and whatever is
//! printed next passes for more data. But data has no words, and seldom short lines.

/// A longer line is taken for more of the image. Tools wrap base64 at 64 or 76.
const LONGEST_LINE: usize = 60;
const MAX_BYTES: usize = 4096;

/// Reads along in an image's data, and keeps the lines at its end that may be text.
#[derive(Clone, Debug, Default)]
pub struct ImageTail {
    /// Empty, or a line end and the short lines that have followed it.
    lines: String,
    /// The last character could end a word.
    is_after_word: bool,
}

impl ImageTail {
    /// Reads on in the data. If `text` shows that the image has been cut off, stops there and gives
    /// that offset.
    pub fn read(&mut self, text: &str) -> Option<usize> {
        let bytes = text.as_bytes();
        let end = if text.is_ascii() { None } else { text.find(|c: char| !c.is_ascii()) };
        let ends_word = |at: usize| match at.checked_sub(1) {
            Some(before) => is_word_end(bytes[before]),
            None => self.is_after_word,
        };
        let mut blanks = memchr::memchr_iter(b' ', &bytes[..end.unwrap_or(bytes.len())]);
        let end = blanks.find(|at| ends_word(*at)).or(end);
        self.keep(&text[..end.unwrap_or(text.len())]);
        end
    }

    /// Reads a line feed.
    pub fn end_line(&mut self) {
        if self.lines.len() > MAX_BYTES {
            self.lines.clear();
        }
        self.lines.push_str("\r\n");
        self.is_after_word = false;
    }

    /// What it has kept of the data.
    pub fn lines(&self) -> &str {
        &self.lines
    }

    /// The same without a last line that has not ended, which is as likely to be data.
    pub fn whole_lines(&self) -> &str {
        let lines = &self.lines[..self.lines.rfind('\n').map_or(0, |at| at + 1)];
        if lines.trim().is_empty() { "" } else { lines }
    }

    fn keep(&mut self, mut data: &str) {
        while let Some(line_end) = memchr::memchr(b'\n', data.as_bytes()) {
            self.lengthen_line(&data[..line_end]);
            self.end_line();
            data = &data[line_end + 1..];
        }
        self.lengthen_line(data);
        if let Some(last) = data.bytes().next_back() {
            self.is_after_word = is_word_end(last);
        }
    }

    fn lengthen_line(&mut self, data: &str) {
        let Some(line_end) = self.lines.rfind('\n') else { return };
        let room = LONGEST_LINE - (self.lines.len() - line_end - 1);
        let mut printed = data.chars().filter(|c| !c.is_ascii_control());
        self.lines.extend(printed.by_ref().take(room));
        if printed.next().is_some() {
            self.lines.clear();
        }
    }
}

/// Sixel images that are written by hand have blanks too, but beside numbers and commands.
fn is_word_end(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b':'
}
