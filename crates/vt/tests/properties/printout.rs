//! A printout does not depend on how output was cut, and agrees with the screen on plain edits.

use oriel_screen::{Size, unicode};
use oriel_vt::Printout;

use crate::{all_lines, for_seeds, generate, terminal};

fn lines(size: Size, pieces: &[&str]) -> Vec<(u64, String)> {
    let mut lines = Vec::new();
    let mut take = |number, text: &str| lines.push((number, text.to_owned()));
    let mut printout = Printout::new(size, 0);
    for piece in pieces {
        printout.feed(piece, &mut take);
    }
    printout.finish(&mut take);
    lines
}

#[test]
fn any_output_gives_the_same_lines_however_it_is_cut() {
    for_seeds(1500, |rng| {
        let size = generate::size(rng);
        let stream = generate::stream(rng, 600);
        let whole = lines(size, &[&stream]);
        assert_eq!(whole, lines(size, &generate::chunks(rng, &stream)), "{stream:?}");
        let is_text = |text: &str| !text.contains(|c: char| c.is_control() && c != '\t');
        assert!(whole.iter().all(|(_, text)| is_text(text)), "{stream:?}");
    });
}

#[test]
fn edits_within_a_row_give_what_the_screen_shows() {
    let tokens = "abc|x|日本|é| |\r|\r\n|\x08|\x1b[K|\x1b[1K|\x1b[2K|\x1b[2C|\x1b[2D|\x1b[4G|\x1b[2X|\x1b[P|\x1b[1m";
    for_seeds(1500, |rng| {
        let size = Size { cols: 400, rows: 5 };
        let stream: String = (0..rng.usize(..60)).map(|_| generate::pick(rng, tokens)).collect();
        let mut terminal = terminal(size);
        terminal.feed(&stream);
        let shown: Vec<_> =
            all_lines(&mut terminal).iter().map(|(_, row)| row.trimmed().to_owned()).collect();
        let written = lines(size, &[&stream]);
        // The screen has no blanks at a line's end.
        let written: Vec<_> = written.iter().map(|(_, text)| text.trim_end_matches(' ')).collect();
        assert_eq!(written.join("\n").trim_end(), shown.join("\n").trim_end(), "{stream:?}");
    });
}

#[test]
fn the_screen_the_printout_and_labels_measure_text_alike() {
    for_seeds(1500, |rng| {
        let size = Size { cols: 400, rows: 2 };
        let text = format!("x{}{}", generate::text(rng), generate::text(rng)).replace('\u{9b}', "");
        let width = unicode::text_width(&text);
        let mut terminal = terminal(size);
        terminal.feed(&text);
        assert_eq!(usize::from(terminal.snapshot().cursor.col), width, "{text:?}");
        let output = format!("{text}\x1b[{}G|", width + 2);
        assert_eq!(lines(size, &[&output]), [(0, format!("{text} |"))]);
    });
}
