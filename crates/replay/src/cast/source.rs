//! Cuts a stream into lines or JSON values of bounded length, counting lines as it goes.

use std::io::{self, BufRead, BufReader, Read};

use super::ReadError;

/// The longest line or value.
const MAX_PIECE: usize = 64 << 20;

pub(super) struct Source<'a> {
    input: BufReader<Box<dyn Read + Send + 'a>>,
    /// The line that reading has reached, from 1.
    pub line: u64,
    /// The latest line or value.
    pub piece: Vec<u8>,
    /// The line on which `piece` began.
    pub piece_line: u64,
}

impl<'a> Source<'a> {
    pub fn new(input: impl Read + Send + 'a, line: u64) -> Self {
        let input = BufReader::with_capacity(64 << 10, Box::new(input) as _);
        Self { input, line, piece: Vec::new(), piece_line: line }
    }

    /// A fault in the latest piece, or at the byte that [`Source::peek`] gave.
    pub fn damaged(&self, problem: impl Into<String>) -> ReadError {
        ReadError::Damaged { line: self.piece_line, problem: problem.into() }
    }

    /// Skips white space, and gives the next byte without taking it.
    pub fn peek(&mut self) -> io::Result<Option<u8>> {
        let mut follows_return = false;
        loop {
            match self.input.fill_buf()?.first().copied() {
                Some(blank) if blank.is_ascii_whitespace() => {
                    self.line += u64::from(blank == b'\r' || blank == b'\n' && !follows_return);
                    follows_return = blank == b'\r';
                    self.input.consume(1);
                }
                next => {
                    self.piece_line = self.line;
                    return Ok(next);
                }
            }
        }
    }

    /// Takes the next byte after white space, if it is `byte`.
    pub fn eat(&mut self, byte: u8) -> io::Result<bool> {
        let found = self.peek()? == Some(byte);
        self.input.consume(found.into());
        Ok(found)
    }

    /// Takes whatever has arrived; nothing at the end.
    pub fn take_some(&mut self) -> Result<(), ReadError> {
        self.take_until(|bytes| Some(bytes.len()))
    }

    /// Takes the rest of the line, which may end in LF, CR LF or CR.
    pub fn take_line(&mut self) -> Result<(), ReadError> {
        self.take_until(|bytes| memchr::memchr2(b'\n', b'\r', bytes))
    }

    /// Takes one JSON value. It only finds the end; a parser has still to check what is inside.
    pub fn take_value(&mut self) -> Result<(), ReadError> {
        self.peek()?;
        let mut depth = 0_usize;
        let mut quoted = false;
        let mut escaped = false;
        self.take_until(|bytes| {
            bytes.iter().position(|&byte| {
                match byte {
                    _ if escaped => escaped = false,
                    b'\\' if quoted => escaped = true,
                    b'"' => quoted = !quoted,
                    _ if quoted => return byte == b'\n',
                    b',' | b':' | b']' | b'}' if depth == 0 => return true,
                    b'[' | b'{' => depth += 1,
                    b']' | b'}' => depth -= 1,
                    _ => {}
                }
                false
            })
        })?;
        self.line += memchr::memchr_iter(b'\n', &self.piece).count() as u64;
        Ok(())
    }

    /// Fills `piece` up to the place that `end` finds, or to the end of the stream.
    fn take_until(&mut self, mut end: impl FnMut(&[u8]) -> Option<usize>) -> Result<(), ReadError> {
        self.piece.clear();
        loop {
            let bytes = self.input.fill_buf()?;
            let found = if bytes.is_empty() { Some(0) } else { end(bytes) };
            let length = found.unwrap_or(bytes.len());
            self.piece.extend_from_slice(&bytes[..length]);
            self.input.consume(length);
            if self.piece.len() > MAX_PIECE {
                return Err(
                    self.damaged(format!("longer than the limit of {} MiB", MAX_PIECE >> 20))
                );
            }
            if found.is_some() {
                return Ok(());
            }
        }
    }
}
