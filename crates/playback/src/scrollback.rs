//! `--scrollback`: prints the history as it grows, so that its length has no limit.

use std::io::{self, Write};
use std::ops::{ControlFlow, Range};
use std::sync::mpsc::{self, SyncSender};
use std::thread::{Scope, ScopedJoinHandle};
use std::time::Duration;

use oriel_replay::{Entry, Player, Rules};
use oriel_screen::{Size, Snapshot};
use oriel_vt::{Options, Transcript};

use crate::Masks;

/// How much output is played between two printings.
const BATCH: usize = 256 << 10;
/// The newest lines can still change: they are on the screen, or a resize may bring them back.
const UNSETTLED: usize = 2 * Size::MAX.rows as usize;
/// Going to the first cell and erasing from there, each without its final `J`. This is `clear` in
/// tmux, in screen and on the Linux console. Unlike ED 2, it moves nothing to the history.
const WIPES: [&str; 4] = ["\x1b[H\x1b[", "\x1b[H\x1b[0", "\x1b[1;1H\x1b[", "\x1b[1;1H\x1b[0"];
const LONGEST_WIPE: usize = 9;

/// The lines are unpacked and written on a thread of their own, while the emulator goes on.
pub struct Scrollback<'scope> {
    rules: Rules,
    /// The first line that has not been printed.
    next_line: u64,
    /// The bytes played since the last printing.
    played: usize,
    /// The end of the output so far, in which a wipe may have begun.
    tail: Vec<u8>,
    jobs: SyncSender<Job>,
    printer: Option<ScopedJoinHandle<'scope, io::Result<()>>>,
}

/// Lines to print.
struct Job {
    transcript: Transcript,
    lines: Range<u64>,
    /// The last screen, to which masked areas refer.
    screen: Option<Snapshot>,
}

impl<'scope> Scrollback<'scope> {
    pub fn start(
        scope: &'scope Scope<'scope, '_>,
        rules: Rules,
        masks: &'scope Masks,
        player: &mut Player,
        out: &'scope mut (impl Write + Send),
    ) -> Self {
        make_room(player);
        let (jobs, queue) = mpsc::sync_channel(2);
        let printer = scope.spawn(move || {
            for job in queue {
                print(job, masks, out)?;
            }
            Ok(())
        });
        Self { rules, next_line: 0, played: 0, tail: Vec::new(), jobs, printer: Some(printer) }
    }

    pub fn play(&mut self, time: Duration, entry: Entry, player: &mut Player) -> io::Result<()> {
        let Entry::Output(text) = entry else {
            player.apply(time, entry);
            return Ok(());
        };
        if self.rules == Rules::First {
            return self.play_output(time, text, player);
        }
        let mut start = 0;
        for at in memchr::memchr_iter(b'J', text.as_bytes()) {
            if !self.ends_in_wipe(&text.as_bytes()[..at]) {
                continue;
            }
            self.play_output(time, &text[start..at], player)?;
            start = at;
            if !player.terminal().modes().alternate_screen {
                self.send_to_printer(player, 0, None)?;
                self.play_output(time, "J", player)?;
                start += 1;
                // What is printed next takes the numbers of the lines that were wiped.
                self.next_line = player.terminal().cursor_position().line;
            }
        }
        self.tail.extend(&text.as_bytes()[text.len().saturating_sub(LONGEST_WIPE)..]);
        self.tail.drain(..self.tail.len().saturating_sub(LONGEST_WIPE));
        self.play_output(time, &text[start..], player)
    }

    pub fn finish(mut self, player: &mut Player) -> io::Result<()> {
        let screen = player.terminal().primary_snapshot();
        self.send_to_printer(player, 0, Some(screen))?;
        drop(self.jobs);
        join(self.printer)
    }

    /// Whether the earlier output and then `output` end in one of [`WIPES`].
    fn ends_in_wipe(&self, output: &[u8]) -> bool {
        WIPES.iter().any(|wipe| {
            let (earlier, later) = wipe.split_at(wipe.len().saturating_sub(output.len()));
            output.ends_with(later.as_bytes()) && self.tail.ends_with(earlier.as_bytes())
        })
    }

    fn play_output(
        &mut self,
        time: Duration,
        mut text: &str,
        player: &mut Player,
    ) -> io::Result<()> {
        while !text.is_empty() {
            let piece;
            (piece, text) = text.split_at(text.ceil_char_boundary(BATCH - self.played));
            player.apply(time, Entry::Output(piece));
            self.played += piece.len();
            if self.played >= BATCH {
                self.send_to_printer(player, UNSETTLED, None)?;
            }
        }
        Ok(())
    }

    /// Has all but the newest `keep` lines printed. By the current rules, those that the program
    /// has cleared are among them.
    fn send_to_printer(
        &mut self,
        player: &mut Player,
        keep: usize,
        screen: Option<Snapshot>,
    ) -> io::Result<()> {
        let mut transcript = player.terminal().transcript();
        if self.rules == Rules::Current {
            transcript = transcript.with_cleared_from(self.next_line);
        }
        let end = transcript.range().end.saturating_sub(keep as u64).max(self.next_line);
        self.played = 0;
        make_room(player);
        let start = std::mem::replace(&mut self.next_line, end);
        match self.jobs.send(Job { transcript, lines: start..end, screen }) {
            Ok(()) => Ok(()),
            Err(_) => join(self.printer.take()),
        }
    }
}

/// Drops the settled lines, then lets the history hold a batch, even one of nothing but line feeds.
fn make_room(player: &mut Player) {
    let terminal = player.terminal();
    for history_lines in [UNSETTLED, 2 * UNSETTLED + BATCH] {
        let options = terminal.options().clone();
        terminal.set_options(Options { history_lines, compress_history: false, ..options });
    }
}

fn join(printer: Option<ScopedJoinHandle<io::Result<()>>>) -> io::Result<()> {
    printer.map_or(Ok(()), |printer| printer.join().expect("printing does not panic"))
}

fn print(job: Job, masks: &Masks, out: &mut impl Write) -> io::Result<()> {
    let Job { transcript, lines, screen } = job;
    let last = transcript.range().end - 1;
    let mut print_line = |number: u64, text: &str| {
        // The cursor waits on the last line. If that is empty, it is not part of the output.
        if number == last && text.is_empty() {
            return Ok(());
        }
        out.write_all(text.as_bytes())?;
        out.write_all(b"\n")
    };
    if !masks.0.is_empty() {
        for (number, line) in transcript.lines(lines) {
            print_line(number, &masks.apply_to_line(number, &line, screen.as_ref()).plain_text())?;
        }
        return Ok(());
    }
    let mut result = Ok(());
    transcript.each_text(lines, |number, text| {
        result = print_line(number, text);
        if result.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    result
}
