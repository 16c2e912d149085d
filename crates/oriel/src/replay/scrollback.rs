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
            for (transcript, lines) in queue {
                print(&transcript, lines, out)?;
            }
            Ok(())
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
            if self.played >= BATCH && !self.send_to_printer(player, UNSETTLED) {
                return join(self.printer.take());
            }
        }
        Ok(())
    }

    pub fn finish(mut self, player: &mut Player) -> io::Result<()> {
        self.send_to_printer(player, 0);
        drop(self.jobs);
        join(self.printer)
    }

    /// Has all but the newest `keep` lines printed. False if the printer has failed.
    fn send_to_printer(&mut self, player: &mut Player, keep: usize) -> bool {
        let transcript = player.terminal().transcript();
        let end = transcript.range().end.saturating_sub(keep as u64).max(self.next_line);
        self.played = 0;
        make_room(player);
        let start = std::mem::replace(&mut self.next_line, end);
        self.jobs.send((transcript, start..end)).is_ok()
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
    let last = transcript.range().end - 1;
    let mut result = Ok(());
    transcript.each_text(lines, |number, text| {
        // The cursor waits on the last line. If that is empty, it is not part of the output.
        if number < last || !text.is_empty() {
            result = out.write_all(text.as_bytes()).and_then(|()| out.write_all(b"\n"));
        }
        if result.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    result
}
