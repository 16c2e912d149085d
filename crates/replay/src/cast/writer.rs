//! Writes asciicast version 3.

use std::fmt;
use std::io::{self, BufWriter, Write};
use std::time::Duration;

use oriel_screen::Size;

use super::{CELL, HASH, Header, NOTE};
use crate::entry::{Entry, micros};

/// Longer output is written as several events, since readers limit the length of a line.
const MAX_EVENT_BYTES: usize = 1 << 20;

/// A recording being written. It buffers.
pub struct Writer<W: Write> {
    out: BufWriter<W>,
    /// The last event's time, in microseconds.
    clock: u64,
    /// The exit is held back until the end: the format wants it last, but in a session a status
    /// marker follows it.
    exit: Option<(Duration, i32)>,
    cell_pixels: Option<(u16, u16)>,
}

impl<W: Write> Writer<W> {
    /// Writes the header.
    pub fn new(out: W, size: Size, header: &Header) -> io::Result<Self> {
        let mut out = BufWriter::with_capacity(64 << 10, out);
        serde_json::to_writer(&mut out, &header.to_json(size))?;
        out.write_all(b"\n")?;
        Ok(Self { out, clock: 0, exit: None, cell_pixels: None })
    }

    /// Writes one entry.
    pub fn write(&mut self, time: Duration, entry: Entry) -> io::Result<()> {
        match entry {
            Entry::Output(mut text) => {
                while !text.is_empty() {
                    let piece;
                    (piece, text) = text.split_at(text.floor_char_boundary(MAX_EVENT_BYTES));
                    self.event(time, 'o', piece)?;
                }
                Ok(())
            }
            Entry::CellPixels(pixels) if self.cell_pixels.replace(pixels) == Some(pixels) => Ok(()),
            Entry::CellPixels((width, height)) => writeln!(self.out, "{CELL}{width}x{height}"),
            Entry::Resize(size) => self.event(time, 'r', &size.to_string()),
            Entry::Marker(label) => self.event(time, 'm', label),
            Entry::Note(json) => {
                let interval = Seconds(micros(time).saturating_sub(self.clock));
                writeln!(self.out, "{NOTE}{interval} {}", json.replace(['\r', '\n'], " "))
            }
            Entry::Exit(code) => {
                self.exit = Some((time, code));
                Ok(())
            }
        }
    }

    /// Hands on what is buffered, so that a recorder that is killed loses nothing.
    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    /// Ends the file with the final screen's `hash`, and gives the recording's length.
    pub fn finish(mut self, hash: &str) -> io::Result<Duration> {
        writeln!(self.out, "{HASH}{hash}")?;
        if let Some((time, code)) = self.exit {
            self.event(time, 'x', &code.to_string())?;
        }
        self.flush()?;
        Ok(Duration::from_micros(self.clock))
    }

    fn event(&mut self, time: Duration, code: char, data: &str) -> io::Result<()> {
        let interval = micros(time).saturating_sub(self.clock);
        self.clock += interval;
        write!(self.out, "[{}, \"{code}\", ", Seconds(interval))?;
        serde_json::to_writer(&mut self.out, data)?;
        self.out.write_all(b"]\n")
    }
}

/// Microseconds, written as exact seconds so that intervals add up without drift.
struct Seconds(u64);

impl fmt::Display for Seconds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:06}", self.0 / 1_000_000, self.0 % 1_000_000)
    }
}
