//! The file that a recording is written to, less the parts that a script hides.
//!
//! After a hidden part the file holds only what is in view. A resize, or the exit of a full-screen
//! program, can bring more back. So the file is then played beside the true terminal, and corrected
//! whenever their screens differ.

use std::io::{self, Write};
use std::time::Duration;

use oriel_replay::{Entry, Header, Player, Writer};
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
    cut: Option<Cut>,
}

/// The two terminals that have gone on from the end of the last hidden part.
struct Cut {
    /// It began with all that the program's terminal knew.
    truth: Player,
    /// It has been given what the file has.
    replay: Player,
}

impl Cut {
    /// Plays an entry, and gives the output that must follow it in the file.
    fn correction_after(&mut self, time: Duration, entry: Entry) -> Option<String> {
        self.truth.apply(time, entry);
        self.replay.apply(time, entry);
        let correction = self.replay.correction_to(&mut self.truth)?;
        self.replay.apply(time, Entry::Output(&correction));
        Some(correction)
    }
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
        Ok(Self { writer: Ok(writer), hidden: None, skipped: Duration::ZERO, cut: None })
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
        self.append(time, entry);
        if entry.draws()
            && let Some(cut) = &mut self.cut
            && let Some(correction) = cut.correction_after(time, entry)
        {
            self.append(time, Entry::Output(&correction));
        }
    }

    fn append(&mut self, time: Duration, entry: Entry) {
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

    /// Goes on where the hidden part began, with a cut to what `terminal` shows now.
    pub fn show(&mut self, time: Duration, terminal: &Terminal) {
        let Some(hidden) = self.hidden.take() else { return };
        self.skipped += time.saturating_sub(hidden.since);
        if !hidden.has_drawn {
            return;
        }
        if terminal.size() != hidden.screen.size {
            self.append(time, Entry::Resize(terminal.size()));
        }
        // A title is out of sight, so `clear` leaves it and nobody notices what it gives away.
        let titles = Regex::new(DUMPED_TITLE).expect("the pattern is valid");
        let untitled = |dump: String| format!("{RESET}{}", titles.replace_all(&dump, ""));
        let player_of = |output: &str| {
            let mut player = Player::new(terminal.size());
            player.apply(time, Entry::Output(output));
            player
        };
        let shown = untitled(terminal.dump_shown());
        let truth = player_of(&untitled(terminal.dump()));
        self.cut = Some(Cut { truth, replay: player_of(&shown) });
        self.append(time, Entry::Output(&shown));
    }

    /// Ends the file. Its entries lead to `screen`, unless its end is hidden.
    pub fn finish(&mut self, screen: &Snapshot) -> io::Result<()> {
        let last = self.hidden.as_ref().map_or(screen, |hidden| &hidden.screen);
        let writer = std::mem::replace(&mut self.writer, Err(io::ErrorKind::BrokenPipe.into()))?;
        writer.finish(&last.hash()).map(drop)
    }
}
