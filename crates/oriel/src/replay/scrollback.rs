//! `--scrollback`: prints the history as it grows, so that its length has no limit.

use std::io::{self, Write};
use std::ops::{ControlFlow, Range};
use std::sync::mpsc::{self, SyncSender};
use std::thread::{Scope, ScopedJoinHandle};
use std::time::Duration;

use oriel_replay::{Entry, Player};
use oriel_screen::Size;
use oriel_vt::{Options, Transcript};

/// How much output is played between two printings.
const BATCH: usize = 256 << 10;
/// The newest lines can still change: they are on the screen, or a resize may bring them back.
const UNSETTLED: usize = 2 * Size::MAX.rows as usize;

/// The lines are unpacked and written on a thread of their own, while the emulator goes on.
pub struct Scrollback<'scope> {
    /// The first line that has not been printed.
    next_line: u64,
    /// The bytes played since the last printing.
    played: usize,
    jobs: SyncSender<(Transcript, Range<u64>)>,
    printer: Option<ScopedJoinHandle<'scope, io::Result<()>>>,
}

impl<'scope> Scrollback<'scope> {
    pub fn start(
        scope: &'scope Scope<'scope, '_>,
        player: &mut Player,
        out: &'scope mut (impl Write + Send),
    ) -> Self {
        make_room(player);
        let (jobs, queue) = mpsc::sync_channel(2);
        let printer = scope.spawn(move || {
            queue.into_iter().try_for_each(|(transcript, lines)| print(&transcript, lines, out))
        });
        Self { next_line: 0, played: 0, jobs, printer: Some(printer) }
    }

    pub fn play(&mut self, time: Duration, entry: Entry, player: &mut Player) -> io::Result<()> {
        let Entry::Output(mut text) = entry else {
            player.apply(time, entry);
            return Ok(());
        };
        while !text.is_empty() {
            let piece;
            (piece, text) = text.split_at(text.ceil_char_boundary(BATCH - self.played));
            player.apply(time, Entry::Output(piece));
            self.played += piece.len();
            if self.played >= BATCH && !self.hand_over(player, UNSETTLED) {
                return join(self.printer.take());
            }
        }
        Ok(())
    }

    pub fn finish(mut self, player: &mut Player) -> io::Result<()> {
        self.hand_over(player, 0);
        drop(self.jobs);
        join(self.printer)
    }

    /// Has all but the newest `keep` lines printed. False if the printer has failed.
    fn hand_over(&mut self, player: &mut Player, keep: usize) -> bool {
        let transcript = player.terminal().transcript();
        let end = transcript.range().end.saturating_sub(keep as u64).max(self.next_line);
        self.played = 0;
        make_room(player);
        self.jobs.send((transcript, std::mem::replace(&mut self.next_line, end)..end)).is_ok()
    }
}

/// Drops the settled lines, then lets the history hold a batch, even one of nothing but line feeds.
fn make_room(player: &mut Player) {
    for history_lines in [UNSETTLED, 2 * UNSETTLED + BATCH] {
        let options = Options { history_lines, compress_history: false, ..Options::default() };
        player.terminal().set_options(options);
    }
}

fn join(printer: Option<ScopedJoinHandle<io::Result<()>>>) -> io::Result<()> {
    printer.map_or(Ok(()), |printer| printer.join().expect("printing does not panic"))
}

fn print(transcript: &Transcript, lines: Range<u64>, out: &mut impl Write) -> io::Result<()> {
    let (last, mut result) = (transcript.range().end - 1, Ok(()));
    transcript.each_text(lines, |number, text| {
        // The last line is where the cursor waits; empty, it is no line of the output.
        if number < last || !text.is_empty() {
            result = out.write_all(text.as_bytes()).and_then(|()| out.write_all(b"\n"));
        }
        if result.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    result
}
