//! Reads any asciicast version, or raw output, one entry at a time.

use std::io::{Cursor, Read};
use std::time::Duration;

use oriel_screen::Size;
use oriel_screen::text::one_line;
use oriel_vt::Options;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::source::Source;
use super::window_names::WindowNames;
use super::{CELL, HASH, Header, NOTE, ReadError, Rules, event, header};
use crate::{Decoder, Entry};

/// The longest recording, in microseconds: ten years.
const MAX_CLOCK: u64 = 10 * 365 * 86_400 * 1_000_000;
const BYTE_ORDER_MARK: &str = "\u{feff}";

enum Format {
    /// One JSON object whose `stdout` lists intervals and output.
    V1,
    /// A line for each event, with its time.
    V2,
    /// A line for each event, with its interval.
    V3,
    /// Output alone, all at time 0.
    Raw(Decoder),
}

/// An [`Entry`] whose text is in [`Reader::text`].
enum Kind {
    Output,
    Resize(Size),
    Marker,
    /// With its interval from the clock.
    Note(u64),
    Exit(i32),
    CellPixels((u16, u16)),
}

/// A recording being read, in constant memory. It buffers.
pub struct Reader<'a> {
    source: Source<'a>,
    format: Format,
    size: Size,
    header: Header,
    /// The last event's time, in microseconds.
    clock: u64,
    text: String,
    hash: Option<String>,
    cut: Option<u64>,
    ended: bool,
    window_names: WindowNames,
    /// It has the first rules, and the player has yet to be told so.
    must_tell_rules: bool,
}

impl<'a> Reader<'a> {
    /// Reads the header of an asciicast file.
    pub fn new(input: impl Read + Send + 'a) -> Result<Self, ReadError> {
        let mut source = Source::new(input, 1);
        let fields = read_header(&mut source)?;
        let (format, cols, rows) = match fields["version"].as_u64() {
            Some(1) => (Format::V1, &fields["width"], &fields["height"]),
            Some(2) => (Format::V2, &fields["width"], &fields["height"]),
            Some(3) => (Format::V3, &fields["term"]["cols"], &fields["term"]["rows"]),
            _ if fields["version"].is_null() => {
                return Err(ReadError::NotACast("it has no version"));
            }
            Some(_) => return Err(header_fault("only asciicast versions 1, 2 and 3 can be read")),
            None => {
                return Err(header_fault(format!(
                    "the version is written {}; write 1, 2 or 3, with no quotes or decimal point",
                    one_line(&fields["version"].to_string(), 40)
                )));
            }
        };
        let size = match (cols.as_u64(), rows.as_u64()) {
            (Some(cols), Some(rows)) => header::size(cols, rows).map_err(header_fault)?,
            _ => return Err(header_fault("the header needs a size, in whole columns and rows")),
        };
        if matches!(format, Format::V1) && !source.eat(b'[')? {
            return Err(source.damaged("a version 1 file needs a \"stdout\" list"));
        }
        Ok(Self::start(source, format, size, Header::from_json(&fields)))
    }

    /// Reads raw terminal output as a recording.
    pub fn raw(input: impl Read + Send + 'a, size: Size) -> Self {
        Self::start(Source::new(input, 1), Format::Raw(Decoder::default()), size, Header::default())
    }

    fn start(source: Source<'a>, format: Format, size: Size, header: Header) -> Self {
        Self {
            source,
            format,
            size,
            must_tell_rules: header.rules == Rules::First,
            header,
            clock: 0,
            text: String::new(),
            hash: None,
            cut: None,
            ended: false,
            window_names: WindowNames::default(),
        }
    }

    /// The size at the start.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The rest of the header.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The final screen's hash, once reading has passed the place where it is stored.
    pub fn stored_hash(&self) -> Option<&str> {
        self.hash.as_deref()
    }

    /// The line in which the file was cut off, once reading has reached it.
    pub fn cut_at(&self) -> Option<u64> {
        self.cut
    }

    /// The next entry and its time. Input and unknown events are skipped.
    pub fn next_entry(&mut self) -> Result<Option<(Duration, Entry<'_>)>, ReadError> {
        if std::mem::take(&mut self.must_tell_rules) {
            return Ok(Some((Duration::ZERO, Entry::CellPixels(Options::FIRST_RELEASE_CELL))));
        }
        let kind = loop {
            if self.ended {
                return Ok(None);
            }
            let kind = match &mut self.format {
                Format::V1 => self.read_v1_output()?,
                Format::V2 | Format::V3 => self.read_line()?,
                Format::Raw(decoder) => {
                    self.source.take_some()?;
                    self.ended = self.source.piece.is_empty();
                    let bytes = &self.source.piece;
                    let text = if self.ended { decoder.finish() } else { decoder.decode(bytes) };
                    text.clone_into(&mut self.text);
                    Some(Kind::Output)
                }
            };
            if let Some(kind) = kind {
                break kind;
            }
        };
        if matches!(kind, Kind::Output) && self.header.rules == Rules::First {
            self.window_names.reveal(&mut self.text);
        }
        let (ahead, entry) = match kind {
            Kind::Output => (0, Entry::Output(&self.text)),
            Kind::Resize(size) => (0, Entry::Resize(size)),
            Kind::Marker => (0, Entry::Marker(&self.text)),
            Kind::Note(interval) => (interval, Entry::Note(&self.text)),
            Kind::Exit(code) => (0, Entry::Exit(code)),
            Kind::CellPixels(pixels) => (0, Entry::CellPixels(pixels)),
        };
        Ok(Some((Duration::from_micros(self.clock + ahead), entry)))
    }

    /// Reads one element of version 1's `stdout`.
    fn read_v1_output(&mut self) -> Result<Option<Kind>, ReadError> {
        if self.source.eat(b']')? {
            self.ended = true;
            return Ok(None);
        }
        self.source.take_value()?;
        match serde_json::from_slice(&self.source.piece) {
            Ok((interval, text)) => {
                self.clock += self.micros(interval, self.clock)?;
                self.text = text;
                self.source.eat(b',')?;
                Ok(Some(Kind::Output))
            }
            Err(error) => self.cut_or_damaged(&error, "[SECONDS, \"OUTPUT\"]"),
        }
    }

    /// Reads one line of version 2 or 3.
    fn read_line(&mut self) -> Result<Option<Kind>, ReadError> {
        let Some(first) = self.source.peek()? else {
            self.ended = true;
            return Ok(None);
        };
        self.source.take_line()?;
        if first == b'#' {
            return self.read_comment();
        }
        let line = &self.source.piece;
        let parsed = event::parse(line, &mut self.text).map(Ok).unwrap_or_else(|| {
            let (seconds, code);
            (seconds, code, self.text) = serde_json::from_slice(line)?;
            Ok((seconds, code))
        });
        let (seconds, code) = match parsed {
            Ok(event) => event,
            Err(error) => return self.cut_or_damaged(&error, "[SECONDS, \"CODE\", \"DATA\"]"),
        };
        let base = if matches!(self.format, Format::V3) { self.clock } else { 0 };
        self.clock = self.clock.max(base + self.micros(seconds, base)?);
        let kind = match code {
            "o" => Kind::Output,
            "m" => Kind::Marker,
            "r" => Kind::Resize(
                parse_size(&self.text).map_err(|problem| self.source.damaged(problem))?,
            ),
            "x" => {
                Kind::Exit(self.text.parse().map_err(|_| self.source.damaged("not an exit code"))?)
            }
            _ => return Ok(None),
        };
        Ok(Some(kind))
    }

    fn read_comment(&mut self) -> Result<Option<Kind>, ReadError> {
        let line = String::from_utf8_lossy(&self.source.piece);
        if let Some(hash) = line.strip_prefix(HASH) {
            self.hash = Some(hash.trim().into());
        } else if let Some(pixels) = line.strip_prefix(CELL) {
            // The file may have been cut off here, and then no image follows.
            return Ok(parse_pair(pixels.trim()).map(Kind::CellPixels));
        } else if let Some(note) = line.strip_prefix(NOTE) {
            let (interval, json) = note.trim_end().split_once(' ').unwrap_or_default();
            let checked = serde_json::from_str::<IgnoredAny>(json);
            match checked.and_then(|_| serde_json::from_str(interval)) {
                Ok(interval) => {
                    json.clone_into(&mut self.text);
                    return Ok(Some(Kind::Note(self.micros(interval, self.clock)?)));
                }
                Err(error) => return self.cut_or_damaged(&error, "a note's SECONDS and JSON"),
            }
        }
        Ok(None)
    }

    /// `seconds` in microseconds, if a recording can go on that long after `base`.
    fn micros(&self, seconds: f64, base: u64) -> Result<u64, ReadError> {
        let micros = (seconds * 1e6).round();
        if micros < 0.0 {
            Err(self.source.damaged("the time is negative"))
        } else if micros > (MAX_CLOCK - base) as f64 {
            Err(self.source.damaged("the time is past the limit of ten years"))
        } else {
            Ok(micros as u64)
        }
    }

    /// JSON that stops short at the end of the file is a cut; anything else is damage.
    fn cut_or_damaged(
        &mut self,
        error: &serde_json::Error,
        form: &str,
    ) -> Result<Option<Kind>, ReadError> {
        let line = self.source.piece_line;
        if error.is_eof() && self.source.peek()?.is_none() {
            self.cut = Some(line);
            self.ended = true;
            return Ok(None);
        }
        Err(json_fault(error, line, form))
    }
}

/// Two numbers with an `x` between them.
fn parse_pair<T: std::str::FromStr>(text: &str) -> Option<(T, T)> {
    let (first, second) = text.split_once('x')?;
    Some((first.parse().ok()?, second.parse().ok()?))
}

fn parse_size(text: &str) -> Result<Size, String> {
    let (cols, rows) = parse_pair(text).ok_or("a resize must be COLSxROWS")?;
    header::size(cols, rows)
}

/// Reads the opening object, stopping before a version 1 file's `stdout` list.
fn read_header(source: &mut Source) -> Result<Value, ReadError> {
    for byte in BYTE_ORDER_MARK.bytes() {
        source.eat(byte)?;
    }
    if !source.eat(b'{')? {
        return Err(ReadError::NotACast(match source.peek()? {
            None => "it is empty",
            Some(0xfe | 0xff) => "it is UTF-16, and must be saved as UTF-8",
            Some(_) => "it does not start with a JSON header",
        }));
    }
    let mut fields = json!({});
    // When `stdout` comes before the size, as it does with sorted keys, it is held in memory and
    // read afterwards.
    let mut held = None;
    while !source.eat(b'}')? {
        let key: String = read_json(source)?;
        if !source.eat(b':')? {
            return Err(source.damaged("expected \":\" in the header"));
        }
        if key != "stdout" {
            fields[key] = read_json(source)?;
        } else if ["version", "width", "height"].iter().all(|key| !fields[key].is_null()) {
            break;
        } else {
            source.take_value()?;
            held = Some(Source::new(Cursor::new(source.piece.split_off(0)), source.piece_line));
        }
        source.eat(b',')?;
    }
    if let Some(held) = held {
        *source = held;
    }
    Ok(fields)
}

fn read_json<T: serde::de::DeserializeOwned>(source: &mut Source) -> Result<T, ReadError> {
    source.take_value()?;
    serde_json::from_slice(&source.piece)
        .map_err(|error| json_fault(&error, source.piece_line, "a header in JSON"))
}

fn header_fault(problem: impl Into<String>) -> ReadError {
    ReadError::Damaged { line: 1, problem: problem.into() }
}

/// Restates a parser's error about a piece that began on `line`.
fn json_fault(error: &serde_json::Error, line: u64, form: &str) -> ReadError {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    let cause: String =
        if error.is_eof() { "it ends early" } else { cause }.chars().take(120).collect();
    ReadError::Damaged {
        line: line + (error.line() as u64).saturating_sub(1),
        problem: format!("expected {form} ({cause})"),
    }
}
