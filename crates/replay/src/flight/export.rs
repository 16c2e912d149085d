//! Writes a range of a tape as a file that replays to the same screens and tells nothing older.
//!
//! The file opens with only what the screen showed at the start of the range. A terminal knows
//! more: its history, and the shell's screen under a full-screen program. A resize, or that
//! program's exit, can bring some of it back into view. So the export plays its own output beside
//! the true session, and whenever the two screens differ, it writes the true one out again.

use std::io::{self, Write};
use std::time::Duration;

use super::Tape;
use super::block::Record;
use crate::{Entry, Header, Player, Writer};

/// The outcome of an export.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exported {
    /// The time of the file's last event.
    pub duration: Duration,
    /// Whether the start of the range was still retained.
    pub complete: bool,
}

impl Tape {
    /// Writes the retained part of `from..=to` as an asciicast file whose time starts at 0.
    pub fn export(
        &self,
        from: Duration,
        to: Duration,
        header: &Header,
        out: impl Write,
    ) -> io::Result<Exported> {
        let (oldest, now) = self.retained().into_inner();
        let complete = from >= oldest;
        let from = from.clamp(oldest, now);
        let to = to.clamp(from, now);
        // Neither end may fall inside a synchronized update.
        let published = |time| self.seek(time, self.published).published;
        let bytes = published(from)..published(to);

        let mut session = self.seek(from, bytes.start).player;
        let size = session.terminal().size();
        let mut file =
            Export { writer: Writer::new(out, size, header)?, replay: Player::new(size) };
        if bytes.start > 0 {
            file.write(Duration::ZERO, Entry::Output(&session.terminal().dump_shown()))?;
        }
        session.finish();
        let mut clock = Duration::ZERO;
        self.walk(from..=to, bytes, |time, record| {
            let wanted = match record {
                Record::Entry(Entry::Output(_) | Entry::CellPixels(_)) => true,
                Record::Entry(Entry::Resize(_)) | Record::Keyframe { .. } => time > from,
                Record::Entry(_) => time >= from,
            };
            if wanted {
                if let Record::Entry(entry) = record {
                    file.resynchronize(clock, &mut session)?;
                    clock = time.saturating_sub(from);
                    file.write(clock, entry)?;
                }
                self.play(&mut session, clock, record);
            }
            io::Result::Ok(())
        })?;
        session.finish();
        file.replay.finish();
        file.resynchronize(clock, &mut session)?;
        Ok(Exported { duration: file.writer.finish(&session.snapshot().hash())?, complete })
    }
}

/// The file, and the screen that a replay of it shows so far.
struct Export<W: Write> {
    writer: Writer<W>,
    replay: Player,
}

impl<W: Write> Export<W> {
    fn write(&mut self, time: Duration, entry: Entry) -> io::Result<()> {
        self.replay.apply(time, entry);
        self.writer.write(time, entry)
    }

    /// Makes the replay show what `session` shows. Inside a synchronized update, that waits for
    /// its end.
    fn resynchronize(&mut self, time: Duration, session: &mut Player) -> io::Result<()> {
        match self.replay.correction_to(session) {
            Some(output) => self.write(time, Entry::Output(&output)),
            None => Ok(()),
        }
    }
}
