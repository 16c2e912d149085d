//! `--scrollback`: prints the history as it grows, so that its length has no limit.

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::time::Duration;

use oriel_replay::{Entry, Player};
use oriel_screen::Size;

/// How much output is played between two printings.
const BATCH: usize = 256 << 10;
/// The newest lines can still change: they are on the screen, or a resize may bring them back.
const UNSETTLED: u64 = 2 * Size::MAX.rows as u64;

#[derive(Default)]
pub struct Scrollback {
    /// The first line that has not been printed.
    next_line: u64,
    /// The bytes played since the last printing.
    played: usize,
}

impl Scrollback {
    /// A player whose history holds a batch, even one of nothing but line feeds.
    pub fn player(size: Size) -> Player {
        Player::with_history(size, BATCH + 2 * UNSETTLED as usize)
    }

    pub fn play(
        &mut self,
        time: Duration,
        entry: Entry,
        player: &mut Player,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let Entry::Output(mut text) = entry else {
            player.apply(time, entry);
            return Ok(());
        };
        while !text.is_empty() {
            let piece;
            (piece, text) = text.split_at(text.ceil_char_boundary(BATCH - self.played));
            player.apply(time, Entry::Output(piece));
            self.played += piece.len();
            if self.played >= BATCH {
                self.played = 0;
                self.print(player, UNSETTLED, out)?;
            }
        }
        Ok(())
    }

    pub fn finish(mut self, player: &mut Player, out: &mut impl Write) -> io::Result<()> {
        self.print(player, 0, out)
    }

    /// Prints all but the newest `keep` lines.
    fn print(&mut self, player: &mut Player, keep: u64, out: &mut impl Write) -> io::Result<()> {
        let transcript = player.terminal().transcript();
        let lines = self.next_line..transcript.range().end.saturating_sub(keep).max(self.next_line);
        self.next_line = lines.end;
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
}
