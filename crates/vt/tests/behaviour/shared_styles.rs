//! Cells keep their colours, links and clusters while they move between rows.

use oriel_screen::Underline;

use crate::fed;

/// A cell that is like no other, with all that a cell does not hold by itself.
fn cell(number: usize) -> String {
    let (high, low) = (number / 256, number % 256);
    let letter = char::from(b'a' + (number % 26) as u8);
    format!("\x1b[48;2;{high};{low};1;58;5;{low}m\x1b]8;;{number}\x07{letter}\u{301}")
}

#[test]
fn scrolling_between_margins_equals_drawing_the_result() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut terminal = fed(12, 5, "\x1b[?69h");
    let mut rows = vec![vec![String::from("\x1b[m\x1b]8;;\x07 "); 12]; 5];
    for step in 0..400 {
        let left = rng.usize(1..6);
        let right = rng.usize(left + 2..=12);
        let fresh: Vec<_> = (left..right).map(|col| cell(12 * step + col)).collect();
        terminal.feed(&format!("\x1b[{};{right}s\x1b[S\x1b[5;{}H", left + 1, left + 1));
        terminal.feed(&fresh.concat());
        for row in 0..5 {
            let below = rows.get(row + 1).map_or(fresh.clone(), |next| next[left..right].to_vec());
            rows[row].splice(left..right, below);
        }
        let drawn: String =
            (1..).zip(&rows).map(|(row, cells)| format!("\x1b[{row}H{}", cells.concat())).collect();
        let expected = fed(12, 5, &drawn).snapshot();
        let shown = terminal.snapshot();
        assert_eq!((shown.text(), shown.styled_runs()), (expected.text(), expected.styled_runs()));
    }
}

#[test]
fn an_open_update_keeps_its_cells_while_others_replace_them() {
    let first = format!("xx\r{}{}", cell(0), cell(1));
    let mut terminal = fed(4, 1, &format!("{first}\x1b[?2026h"));
    for number in 2..100 {
        terminal.feed(&format!("\r{}", cell(number)));
    }
    assert_eq!(terminal.snapshot().rows, fed(4, 1, &first).snapshot().rows);
}

#[test]
fn restyling_keeps_the_shape_of_an_underline_that_it_never_turns_off() {
    for (change, expected) in [
        ("1$r", Underline::Dashed),
        ("4$r", Underline::Dashed),
        ("24$r", Underline::None),
        ("24;4$r", Underline::Single),
        ("4$t", Underline::None),
        ("4;4$t", Underline::Single),
    ] {
        let screen = fed(2, 1, &format!("\x1b[4:5mx\x1b[;;;;{change}")).snapshot();
        let cell = screen.rows[0].cells().next().unwrap();
        assert_eq!(cell.span.style.underline, expected, "{change}");
    }
}

#[test]
fn copying_within_a_row_equals_copying_from_a_row_like_it() {
    let row = "\x1b[41m日\x1b[42ma本\x1b[43m語b";
    for (left, right) in (1..=8).flat_map(|left| (left..=8).map(move |right| (left, right))) {
        for col in 1..=8 {
            let [within, across] = [1, 2].map(|from| {
                let copy = format!("\x1b[{from};{left};{from};{right};1;1;{col}$v");
                fed(8, 2, &format!("{row}{row}{copy}")).snapshot()
            });
            assert_eq!(within, across, "{left} to {right}, at {col}");
        }
    }
}
