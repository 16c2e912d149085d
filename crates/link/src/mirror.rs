//! A copy of a remote session's terminal. It has no I/O or clock.
//!
//! It follows the session's output. When it has fallen behind, or the link has been down, it starts
//! again from a dump, and the history above that is fetched afterwards, newest first.

use std::ops::Range;
use std::time::Duration;

use oriel_replay::UpdateTimer;
use oriel_screen::{Size, Snapshot};
use oriel_vt::{Chunk, DataId, ImageData, OlderLines, Options, Terminal, Transcript};

/// About what one cell of the two screens takes.
const CELL_BYTES: usize = 8;

/// What stands in for a screen that has not arrived. It has no cursor, and lies below a search bar.
const NO_SCREEN: &str = "\x1b[?25l\x1b[4H[Oriel: This session's text has not arrived yet.]";

/// How much of a session's text is on this machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrived {
    /// Not even its screen.
    Nothing,
    /// Its screen, but not the oldest of its history.
    Part,
    /// Its screen and its history.
    All,
}

/// The screen of a remote session, and as much of its history as has arrived.
pub struct Mirror {
    terminal: Terminal,
    has_had_dump: bool,
    update_timer: UpdateTimer,
    /// The oldest line that can be fetched.
    first_line: u64,
    /// The history from before a dump. It is shown again once the lines in between have arrived.
    detached: Option<OlderLines>,
    /// The images that the last dump named, and those that have come for the next.
    image_data: ImageData,
    /// The pieces so far of the image that is coming.
    incoming: Vec<u8>,
}

impl Mirror {
    /// A blank one, which keeps `history_lines`.
    pub fn new(size: Size, history_lines: usize) -> Self {
        Self {
            terminal: Terminal::new(size, Options { history_lines, ..Options::default() }),
            update_timer: UpdateTimer::default(),
            has_had_dump: false,
            first_line: 0,
            detached: None,
            image_data: ImageData::new(),
            incoming: Vec::new(),
        }
    }

    /// Starts again from a dump, of a terminal whose history reaches back to `first_line`. It goes
    /// without the images whose bytes have not come.
    pub fn restart(&mut self, time: Duration, size: Size, first_line: u64, dump: &str) {
        let older = self.detached.take().unwrap_or_else(|| self.terminal.older_lines());
        self.image_data.extend(self.terminal.image_data().clone());
        self.terminal = Terminal::new(size, self.terminal.options().clone());
        self.update_timer = UpdateTimer::default();
        self.has_had_dump = true;
        self.first_line = first_line;
        self.detached = Some(older);
        self.terminal.feed_dump(dump, &self.image_data);
        self.image_data = self.terminal.image_data().clone();
        self.feed(time, "");
        self.join_detached();
    }

    /// Takes a piece of an image's bytes, for the next dump.
    pub fn add_image_data(&mut self, piece: &[u8], is_first: bool, is_last: bool) {
        if is_first {
            self.incoming = Vec::new();
        }
        self.incoming.extend_from_slice(piece);
        if is_last && !self.incoming.is_empty() {
            let bytes = std::mem::take(&mut self.incoming).into_boxed_slice();
            self.image_data.insert(DataId::of(&bytes), Chunk(bytes.into()));
        }
    }

    /// Takes the size of a cell by which the session lays out its next images.
    pub fn set_cell_pixels(&mut self, pixels: (u16, u16)) {
        self.terminal.set_cell_pixels(pixels);
    }

    /// Takes the session's next output. The remote host has answered its queries and told its events.
    pub fn feed(&mut self, time: Duration, output: &str) {
        self.terminal.feed(output);
        self.terminal.take_replies();
        self.terminal.take_events();
        self.terminal.spare_pixels().clear();
        self.update_timer.follow(time, &self.terminal);
    }

    /// Takes the session's next size.
    pub fn resize(&mut self, size: Size) {
        self.terminal.resize(size);
    }

    /// When a synchronized update that is open is to be shown anyway.
    pub fn update_deadline(&self) -> Option<Duration> {
        self.update_timer.deadline()
    }

    /// Lets time pass.
    pub fn advance(&mut self, time: Duration) {
        self.update_timer.expire(time, &mut self.terminal);
    }

    /// The lines of the history that are still to be fetched.
    pub fn lacking(&self) -> Range<u64> {
        let lacking = self.terminal.lacking_history(self.first_line);
        let detached_end = self.detached.as_ref().map_or(0, |lines| lines.range().end);
        lacking.start.max(detached_end)..lacking.end
    }

    /// How much of the session's text it has.
    pub fn arrived(&self) -> Arrived {
        if !self.has_had_dump {
            Arrived::Nothing
        } else if self.lacking().is_empty() {
            Arrived::All
        } else {
            Arrived::Part
        }
    }

    /// Takes the answer to a request for the lines `asked`. If it brings none, no older line is
    /// asked for again.
    pub fn add_history(&mut self, asked: Range<u64>, lines: OlderLines) {
        if self.lacking().end != asked.end {
            return;
        }
        self.terminal.prepend_history(lines, self.first_line);
        if self.lacking().end >= asked.end {
            self.first_line = asked.end;
        }
        self.join_detached();
    }

    fn join_detached(&mut self) {
        let is_lacking = !self.lacking().is_empty();
        if let Some(lines) = self.detached.take_if(|_| !is_lacking)
            && lines.range().end > self.first_line
        {
            self.terminal.prepend_history(lines, self.first_line);
        }
    }

    /// Forgets the history.
    pub fn clear_history(&mut self) {
        self.terminal.clear_history();
        self.detached = None;
        self.first_line = u64::MAX;
    }

    /// The screen, and the history and primary screen of the same instant. Until a screen has arrived,
    /// this one says so.
    pub fn snapshot_and_transcript(&mut self) -> (Snapshot, Transcript) {
        if !self.has_had_dump {
            let mut notice = Terminal::new(self.terminal.size(), Options::default());
            notice.feed(NO_SCREEN);
            return (notice.snapshot(), self.terminal.transcript());
        }
        (self.terminal.snapshot(), self.terminal.transcript())
    }

    /// About how much memory it takes.
    pub fn memory_bytes(&self) -> usize {
        let Size { cols, rows } = self.terminal.size();
        let in_terminal = self.terminal.image_data();
        let spare = self.image_data.iter().filter(|(id, _)| !in_terminal.contains_key(id));
        let images = self.terminal.image_bytes()
            + spare.map(|(_, bytes)| bytes.len()).sum::<usize>()
            + self.incoming.len()
            + self.terminal.open_string_bytes();
        self.terminal.history_bytes() + images + usize::from(cols) * usize::from(rows) * CELL_BYTES
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn output(random: &mut fastrand::Rng) -> String {
        let piece = |random: &mut fastrand::Rng| match random.u32(..400) {
            0 => "\x1b[H\x1b[2J\x1b[3J".to_owned(),
            1..4 => "\x1b[?1049hfull\r\nscreen".to_owned(),
            4..20 => "\x1b[?1049l".to_owned(),
            20..40 => format!("\x1b[3{}m", random.u8(..8)),
            40..50 => "\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x1b\\".to_owned(),
            50..60 => "\x1b]133;A\x1b\\$ ".to_owned(),
            60..80 => "日本語\t".repeat(random.usize(..12)),
            80..84 => "\x1bPq!20~-~-~\x1b\\".to_owned(),
            _ => format!("line {}\r\n", random.u32(..)),
        };
        (0..random.usize(..300)).map(|_| piece(random)).collect()
    }

    fn fetch(mirror: &mut Mirror, remote: &mut Terminal, max_bytes: usize) {
        let asked = mirror.lacking();
        let cols = remote.size().cols;
        let dump = remote.transcript().dump_history(asked.clone(), cols, max_bytes);
        mirror.add_history(asked, OlderLines::from_dump(&dump, cols));
    }

    #[test]
    fn whatever_is_skipped_the_mirror_comes_to_the_same_screen_and_history() {
        for seed in 0..60 {
            let mut random = fastrand::Rng::with_seed(seed);
            let size = Size { cols: 40, rows: 10 };
            let mut remote = Terminal::new(size, Options::default());
            let mut mirror = Mirror::new(size, Options::default().history_lines);
            for _ in 0..12 {
                let text = output(&mut random);
                remote.feed(&text);
                if random.bool() {
                    mirror.feed(Duration::ZERO, &text);
                } else {
                    let first_line = remote.transcript().range().start;
                    mirror.restart(Duration::ZERO, remote.size(), first_line, &remote.dump());
                }
                if random.u8(..4) == 0 {
                    let size = Size { cols: random.u16(10..90), rows: random.u16(2..40) };
                    remote.resize(size);
                    mirror.resize(size);
                }
                if random.bool() && !mirror.lacking().is_empty() {
                    fetch(&mut mirror, &mut remote, random.usize(..3000));
                }
            }
            while !mirror.lacking().is_empty() {
                fetch(&mut mirror, &mut remote, 1000);
            }
            let (screen, history) = mirror.snapshot_and_transcript();
            assert_eq!(screen.hash(), remote.snapshot().hash(), "seed {seed}");
            let lines = |history: Transcript| history.lines(0..u64::MAX).collect::<Vec<_>>();
            let (mirrored, true_lines) = (lines(history), lines(remote.transcript()));
            assert_eq!(mirrored.len(), true_lines.len(), "seed {seed}");
            for (mirrored, true_line) in mirrored.iter().zip(&true_lines) {
                assert_eq!(mirrored, true_line, "seed {seed}");
            }
        }
    }
}
