//! The file that a recording is written to, less the parts that a script hides.

use std::io::{self, Write};
use std::time::Duration;

use oriel_replay::{Entry, Header, Writer};
use oriel_screen::{Size, Snapshot};
use oriel_vt::Terminal;
use regex::Regex;

/// RIS, after which a terminal is as new.
const RESET: &str = "\x1bc";
/// How a dump sets a title, and saves one.
const DUMPED_TITLE: &str = r"\x1b\]2;[^\x1b]*\x1b\\(\x1b\[22t)?";

pub struct CastFile {
    /// After an error it takes nothing more, and the program runs on.
    writer: io::Result<Writer<Box<dyn Write + Send>>>,
    hidden: Option<Hidden>,
    /// How long earlier hidden parts took. The file's clock is behind by as much.
    skipped: Duration,
}

/// A part that is being left out.
struct Hidden {
    since: Duration,
    /// The last screen that the file shows.
    screen: Snapshot,
    /// Something has been drawn that the file lacks.
    has_drawn: bool,
}

impl CastFile {
    pub fn new(out: Box<dyn Write + Send>, size: Size, header: &Header) -> io::Result<Self> {
        let writer = Writer::new(out, size, header)?;
        Ok(Self { writer: Ok(writer), hidden: None, skipped: Duration::ZERO })
    }

    pub fn write(&mut self, mut time: Duration, entry: Entry) {
        if let Some(hidden) = &mut self.hidden {
            hidden.has_drawn |= entry.draws();
            // Markers hold command lines. Notes hold no text of the program's, and later status
            // depends on them.
            if !matches!(entry, Entry::Note(_) | Entry::Exit(_)) {
                return;
            }
            time = hidden.since;
        }
        let time = time.saturating_sub(self.skipped);
        if let Ok(writer) = &mut self.writer
            && let Err(error) = writer.write(time, entry).and_then(|()| writer.flush())
        {
            self.writer = Err(error);
        }
    }

    /// Leaves out what follows. The file so far leads to `screen`.
    pub fn hide(&mut self, time: Duration, screen: Snapshot) {
        self.hidden.get_or_insert(Hidden { since: time, screen, has_drawn: false });
    }

    /// Goes on where the hidden part began, with a cut to `terminal` as it is now.
    pub fn show(&mut self, time: Duration, terminal: &Terminal) {
        let Some(hidden) = self.hidden.take() else { return };
        self.skipped += time.saturating_sub(hidden.since);
        if !hidden.has_drawn {
            return;
        }
        if terminal.size() != hidden.screen.size {
            self.write(time, Entry::Resize(terminal.size()));
        }
        // A title is out of sight, so `clear` leaves it and nobody notices what it gives away.
        let titles = Regex::new(DUMPED_TITLE).expect("the pattern is valid");
        let cut = format!("{RESET}{}", titles.replace_all(&terminal.dump(), ""));
        self.write(time, Entry::Output(&cut));
    }

    /// Ends the file. Its entries lead to `screen`, unless its end is hidden.
    pub fn finish(&mut self, screen: &Snapshot) -> io::Result<()> {
        let last = self.hidden.as_ref().map_or(screen, |hidden| &hidden.screen);
        let writer = std::mem::replace(&mut self.writer, Err(io::ErrorKind::BrokenPipe.into()))?;
        writer.finish(&last.hash()).map(drop)
    }
}
