//! Telling the lines of a background job from the echo of what Oriel types past the screen.
//!
//! A job's line may begin anywhere, also in the middle of the echo, and ends at the next line end. It may
//! start with just what the echo would have had next. So each way to divide a line is followed up, and
//! the reading wins that leaves the least unexplained.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::launch::typed::KILL_LINE;
use crate::programs::is_nushell_complaint;

/// The escape sequences and controls that move nothing: styles, erasing, modes, strings, the echo
/// of Ctrl+U, and a blank that is drawn again.
static STILL: LazyLock<Regex> = LazyLock::new(|| {
    let escapes = r"\[[0-9;:?>=< ]*[mKJhlunqc]|[\]P][^\x07\x1b]*(\x07|\x1b\\)|\(B|[=>]";
    Regex::new(&format!(r"\x1b({escapes})|[\x00\x07\x0f]|(?m:^)\^U|\x08 ")).expect("it is valid")
});
/// Those that are left, with which a line editor draws.
static MOVE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\x1b(\[[^@-~]*)?[0-~]|[\x08\r]").expect("it is valid"));
/// So many bytes of what was typed are not in a job's line by chance.
const SURE_BYTES: usize = 16;
/// What it counts against a reading if the echo does not go on where it had stopped.
const JUMP_COST: usize = 2 * SURE_BYTES;
/// All our names start like this.
const OUR_NAMES: &str = "__oriel";
/// What zsh shows in place of the start of a line that is taller than the screen.
const ZSH_CUT: &str = ">....";

/// The text of the lines in `held` that are no echo of `typed`. A line editor may also draw again what
/// the `screen` showed.
pub(super) fn lines_of_jobs(held: &str, typed: &str, screen: &str) -> String {
    let held = STILL.replace_all(held, "");
    let typed = Typed { text: typed.trim_start_matches(KILL_LINE), parts: OnceCell::new() };
    let whole_lines = held.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n'));
    let lines: Vec<_> = whole_lines.map(|line| line.trim_end_matches('\r')).collect();

    let mut printed = String::new();
    let mut before_echo = None;
    let mut rows_up = 0;
    for (line, own) in lines.iter().zip(unexplained_ends(&lines, &typed)) {
        if own.len() < line.len() {
            before_echo.get_or_insert(printed.len());
        }
        // The prompt's rows are drawn again between a move upwards and the echo.
        rows_up += rows_moved_up(line);
        if rows_up > 0 && typed.last_part_in(line).is_some() {
            rows_up = 0;
        }
        let is_redrawn = rows_up > 0 && screen.contains(own.trim());
        rows_up = rows_up.saturating_sub(1);
        let is_scrap =
            own.len() >= SURE_BYTES / 2 && typed.text.contains(own) || own.contains(ZSH_CUT);
        if !own.trim().is_empty() && !is_redrawn && !is_scrap {
            printed += own;
            printed += "\r\n";
        }
    }
    // The shell traces or complains of what it was given, in words that cannot be foreseen.
    if printed.contains(OUR_NAMES) || is_nushell_complaint(&printed) {
        printed.truncate(before_echo.unwrap_or(0));
    }
    printed
}

fn rows_moved_up(line: &str) -> usize {
    let moves = MOVE.find_iter(line).filter_map(|found| found.as_str().strip_prefix("\x1b["));
    let counts = moves.filter_map(|control| control.strip_suffix('A'));
    counts.map(|count| usize::from(count.parse::<u16>().unwrap_or(1))).sum()
}

/// One way to read the lines up to some line.
#[derive(Clone, Copy, Default)]
struct Reading<'a> {
    /// How far the echo has come in what was typed.
    reached: usize,
    /// The bytes that are no echo, and the cost of the jumps.
    cost: usize,
    /// The end of that line that is no echo.
    own: &'a str,
    /// Which reading of the line before it goes on from.
    previous: usize,
}

/// The end of each line that is no echo, by the best reading of them all.
fn unexplained_ends<'a>(lines: &[&'a str], typed: &Typed) -> Vec<&'a str> {
    let mut readings = vec![vec![Reading::default()]];
    for (index, line) in lines.iter().enumerate() {
        let mut next = Vec::new();
        for (previous, before) in readings[index].iter().enumerate() {
            typed.read_line(line, Reading { previous, ..*before }, &mut next);
        }
        next.sort_by_key(|reading| (reading.reached, reading.cost));
        next.dedup_by_key(|reading| reading.reached);
        next.sort_by_key(|reading| reading.cost);
        next.truncate(SURE_BYTES);
        readings.push(next);
    }
    let mut best = 0;
    let mut ends = Vec::new();
    for of_line in readings[1..].iter().rev() {
        ends.push(of_line[best].own);
        best = of_line[best].previous;
    }
    ends.reverse();
    ends
}

/// What was typed. It is all ASCII, so it can be cut anywhere.
struct Typed<'a> {
    text: &'a str,
    /// Where each run of [`SURE_BYTES`] ends in it.
    parts: OnceCell<HashMap<&'a [u8], usize>>,
}

impl Typed<'_> {
    /// Adds each way in which `line` may go on from `reading`.
    fn read_line<'a>(&self, line: &'a str, mut reading: Reading<'a>, ways: &mut Vec<Reading<'a>>) {
        let mut last = "";
        let mut echo_length = 0;
        for piece in MOVE.split(line) {
            last = piece;
            echo_length = self.follow(piece, &mut reading);
        }
        let is_at_line_end = self.text[reading.reached..].starts_with('\n');
        if echo_length == last.len() && is_at_line_end {
            ways.push(Reading { reached: reading.reached + 1, own: "", ..reading });
            if echo_length >= SURE_BYTES {
                return;
            }
        }
        for back in 0..=echo_length.min(SURE_BYTES) {
            let own = &last[echo_length - back..];
            let reached = reading.reached - back;
            ways.push(Reading { reached, cost: reading.cost + own.len(), own, ..reading });
        }
    }

    /// Moves `reading` past the echo that `piece` starts with, and gives the length of that echo.
    fn follow(&self, piece: &str, reading: &mut Reading) -> usize {
        let expected = self.text[reading.reached..].bytes();
        let length = piece.bytes().zip(expected).take_while(|(one, other)| one == other).count();
        let elsewhere = if length < piece.len() { self.last_part_in(piece) } else { None };
        match elsewhere.filter(|(longer, _)| *longer >= length + SURE_BYTES) {
            Some((longer, reached)) => {
                reading.reached = reached;
                reading.cost += JUMP_COST;
                longer
            }
            None => {
                reading.reached += length;
                length
            }
        }
    }

    /// Where the last part of `text` that was surely typed ends: in `text`, and in what was typed.
    fn last_part_in(&self, text: &str) -> Option<(usize, usize)> {
        let index = || self.text.as_bytes().windows(SURE_BYTES).zip(SURE_BYTES..).collect();
        let mut runs = text.as_bytes().windows(SURE_BYTES).enumerate().rev();
        runs.find_map(|(start, run)| {
            Some((start + SURE_BYTES, *self.parts.get_or_init(index).get(run)?))
        })
    }
}

#[cfg(test)]
mod tests {
    use oriel_protocol::Owner;

    use super::lines_of_jobs;
    use crate::launch::{Dialect, typed};

    #[test]
    fn a_line_editors_drawing_is_no_jobs() {
        let typed = " test a && eval 'b; c; d; e' || true";
        for echo in [
            "^U\r\n test a && eval 'b; c; d; e' || true\r\n",
            " test a && eval 'b; c;\r\n d; e' || true\r\n",
            " \x1b[7mtest a && eval 'b; c; d; e' || true\x1b[27m\r\n",
            "\r\x1b[A~/src on main\x1b[K\r\n$ test a && eval 'b; c; d; e' || true\r\x1b[37C\r\n",
        ] {
            for printed in ["", "done\r\n", "Listening\ton 80\r\nFAILED\r\n"] {
                let held = format!("{printed}{echo}{printed}unfinished");
                let lines = lines_of_jobs(&held, typed, "~/src on main\n$");
                assert_eq!(lines, printed.repeat(2), "{echo:?}");
            }
        }
    }

    #[test]
    fn a_trace_of_the_script_is_no_jobs() {
        let held = "UP\nread -r __oriel_text; :\r\n+ echo\r\n+ __oriel_end 0\r\n";
        assert_eq!(lines_of_jobs(held, "read -r __oriel_text; :", ""), "UP\r\n");
    }

    #[test]
    fn lines_are_found_anywhere_in_a_terminals_echo() {
        let typed = typed::loader(Dialect::Bash, "1a2b", "3c4d", Owner::Agent);
        for seed in 0..40 {
            let mut random = fastrand::Rng::with_seed(seed);
            // Lines with next to no echo between them can be read in two ways.
            let stretches = (0..typed.len() - 200).step_by(200);
            let places: Vec<_> = stretches.map(|start| start + random.usize(..190)).collect();
            let line = |_| random.choice(["1\n", "done\n", "_ 200 OK\n"]).unwrap();
            let lines: Vec<_> = places.iter().map(line).collect();
            let mut held = typed.clone();
            for (place, line) in places.into_iter().zip(&lines).rev() {
                held.insert_str(place, line);
            }
            let found = lines_of_jobs(&held.replace('\n', "\r\n"), &typed, "");
            assert_eq!(found, lines.concat().replace('\n', "\r\n"), "seed {seed}");
        }
    }
}
