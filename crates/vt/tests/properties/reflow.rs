//! Resizing and the transcript, against a plain list of the lines that were printed.

use std::ops::ControlFlow;

use fastrand::Rng;
use oriel_screen::{Position, Size};
use oriel_vt::{Direction, Options, Terminal};
use regex::Regex;

use crate::generate::{self, pick};
use crate::{all_lines, for_seeds, terminal};

fn words(rng: &mut Rng) -> String {
    (0..rng.usize(..9)).map(|_| pick(rng, "a|bc |error| |日本|😀|e\u{301}|👨‍👩‍👧|0123456789")).collect()
}

#[test]
fn resizing_neither_loses_nor_doubles_text() {
    for_seeds(300, |rng| {
        let mut narrow = terminal(generate::size(rng));
        let mut wide = terminal(Size { cols: 2000, rows: 3 });
        for _ in 0..40 {
            let style = pick(rng, "||\x1b[1;31m|\x1b[m|\x1b]8;;http://a\x07|\x1b]8;;\x07");
            let output =
                format!("{style}{}{}", words(rng), pick(rng, "|\r\n|\r\n|\r\n\x1b]133;A\x07$"));
            narrow.feed(&output);
            wide.feed(&output);
            if rng.u8(..3) == 0 {
                narrow.resize(generate::size(rng));
            }
            assert_eq!(narrow.cursor_position(), wide.cursor_position());
        }
        assert_eq!(all_lines(&mut narrow), all_lines(&mut wide));
    });
}

#[test]
fn every_reader_of_the_transcript_agrees_with_what_was_printed() {
    for_seeds(6, |rng| {
        let size = Size { cols: rng.u16(5..60), rows: 6 };
        let printed: Vec<String> = (0..3000).map(|_| words(rng)).collect();
        let options = Options { compress_history: rng.u8(..3) > 0, ..Options::default() };
        let mut terminal = Terminal::new(size, options);
        terminal.feed(&printed.join("\r\n"));
        let transcript = terminal.transcript();
        let range = rng.u64(..1500)..rng.u64(2900..3100);
        let expected = (0..).zip(&printed).filter(|(number, _)| range.contains(number));
        let expected: Vec<_> = expected.map(|(n, line)| (n, line.trim_end().to_owned())).collect();

        let lines = transcript.lines(range.clone()).map(|(n, row)| (n, row.text().to_owned()));
        assert_eq!(lines.collect::<Vec<_>>(), expected);
        let mut seen = Vec::new();
        transcript.each_text(range.clone(), |number, text| {
            seen.push((number, text.to_owned()));
            ControlFlow::Continue(())
        });
        assert_eq!(seen, expected);

        for pattern in ["error", "^a", "c$", "^$", "", r"9\s*e", "[^x]*日", r"\bbc\b", "c ", "none"]
        {
            let regex = Regex::new(pattern).unwrap();
            let direction = if rng.bool() { Direction::Backwards } else { Direction::Forwards };
            let mut found = Vec::new();
            transcript.search(&regex, range.clone(), direction, |number, text| {
                found.push((number, text.to_owned()));
                ControlFlow::Continue(())
            });
            if direction == Direction::Backwards {
                found.reverse();
            }
            // A line is tried without the blanks that were printed at its end, and then with them.
            let matching = expected.iter().filter_map(|(number, trimmed)| {
                let mut forms = [trimmed, &printed[*number as usize]].into_iter();
                Some((*number, forms.find(|text| regex.is_match(text))?.clone()))
            });
            assert!(found.into_iter().eq(matching), "{pattern:?}");
        }

        let screen = terminal.snapshot();
        assert_eq!(transcript.view(screen.top, size), screen.rows);
        let up = rng.i64(1..2000);
        let top = transcript.scroll(screen.top, -up, size.cols);
        assert_eq!(transcript.scroll(top, up, size.cols), screen.top);
        let below = transcript.view(transcript.scroll(top, 2, size.cols), size);
        assert_eq!(transcript.view(top, size)[2..], below[..4]);
        let last = transcript.scroll(top, 100_000, size.cols);
        assert_eq!((last.line, last), (2999, transcript.scroll(top, i64::MAX, size.cols)));
        for far in [i64::MIN, -100_000] {
            assert_eq!(transcript.scroll(top, far, size.cols), Position::default());
        }
    });
}
