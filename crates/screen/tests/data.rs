//! Rows, snapshots, and the text forms of sizes, colours and keys.

use std::sync::Arc;

use oriel_screen::{
    Attrs, Color, Fit, Key, KeyEvent, Link, Mark, MarkKind, Mods, Palette, Position, Rgb, Row,
    Size, Snapshot, Style, Underline,
};

const BOLD: Style = Style {
    fg: Color::Default,
    bg: Color::Default,
    underline_color: Color::Default,
    underline: Underline::None,
    attrs: Attrs::BOLD,
};

fn row(cells: &[(&str, Fit, Style)]) -> Row {
    let mut row = Row::default();
    for &(text, fit, style) in cells {
        row.push(text, fit, style, None);
    }
    row
}

fn plain(text: &str) -> Row {
    row(&[(text, Fit::Narrow, Style::default())])
}

#[test]
fn columns_and_offsets_follow_the_cells() {
    let row = row(&[
        ("a", Fit::Narrow, BOLD),
        ("日本", Fit::Wide, BOLD),
        ("e\u{301}", Fit::NarrowCluster, BOLD),
    ]);
    let cells: Vec<_> = row.cells().map(|cell| (cell.text, cell.col, cell.offset)).collect();
    assert_eq!(cells, [("a", 0, 0), ("日", 1, 1), ("本", 3, 4), ("e\u{301}", 5, 7)]);
    assert_eq!((row.width(), row.offset_of(2), row.offset_of(9)), (6, 4, 10));
    assert_eq!((row.col_of(4), row.col_of(8)), (3, 6));
}

#[test]
fn only_unstyled_blanks_are_trimmed() {
    let mut line = row(&[("a ", Fit::Narrow, BOLD), ("  ", Fit::Narrow, Style::default())]);
    line.trim_end();
    assert_eq!(line, row(&[("a", Fit::Narrow, BOLD), (" ", Fit::Narrow, BOLD)]));
}

#[test]
fn wrapped_rows_fit_and_join_into_the_same_line() {
    let mut rng = fastrand::Rng::with_seed(1);
    let cells =
        [("ab", Fit::Narrow), (" ", Fit::Narrow), ("日", Fit::Wide), ("🇩🇪", Fit::WideCluster)];
    for _ in 0..500 {
        let mut line = Row::default();
        for _ in 0..rng.usize(..20) {
            let (text, fit) = cells[rng.usize(..4)];
            line.push(text, fit, if rng.bool() { BOLD } else { Style::default() }, None);
            if rng.u8(..5) == 0 {
                line.marks.push(Mark { col: line.width(), kind: MarkKind::Input });
            }
        }
        let cols = rng.u16(2..12);
        let mut joined = Row::default();
        for row in line.wrap(cols) {
            assert!(row.width() <= cols.into() && (!row.wrapped || row.width() + 1 >= cols.into()));
            joined.append(&row);
        }
        assert_eq!(joined, line);
    }
}

#[test]
fn positions_follow_logical_lines() {
    let mut wrapped = plain("abc");
    wrapped.wrapped = true;
    let screen = Snapshot {
        rows: [wrapped, plain("d"), plain("e")].map(Arc::new).into(),
        top: Position { line: 7, col: 6 },
        ..Snapshot::blank(Size { cols: 3, rows: 3 })
    };
    assert_eq!(screen.position(1, 1), Position { line: 7, col: 10 });
    let lines = screen.logical_lines();
    let lines: Vec<_> = lines.iter().map(|(at, row)| (at.line, row.text())).collect();
    assert_eq!(lines, [(7, "abcd"), (8, "e")]);
}

#[test]
fn the_hash_covers_cells_styles_links_and_the_cursor() {
    let blank = Snapshot::blank(Size { cols: 4, rows: 1 });
    let with = |row: Row| Snapshot { rows: vec![Arc::new(row)], ..blank.clone() };
    let mut linked = Row::default();
    linked.push(
        "a",
        Fit::Narrow,
        BOLD,
        Some(&Arc::new(Link { id: String::new(), uri: "u".into() })),
    );
    let mut moved = blank.clone();
    moved.cursor.col = 1;
    let rows = [plain("a"), row(&[("a", Fit::Narrow, BOLD)]), linked];
    let screens = rows.map(with).into_iter().chain([moved, blank.clone()]);
    assert_eq!(
        screens.map(|screen| screen.hash()).collect::<std::collections::BTreeSet<_>>().len(),
        5
    );
    assert_eq!(Snapshot { title: "other".into(), ..blank.clone() }.hash(), blank.hash());
}

/// Recordings store hashes, so the form that is hashed can never change.
#[test]
fn the_hash_is_taken_over_a_fixed_form() {
    let style = Style { fg: Color::Indexed(1), bg: Color::Rgb(Rgb(1, 2, 3)), ..BOLD };
    let rows = vec![Arc::new(row(&[("a", Fit::Narrow, style), ("日", Fit::Wide, style)]))];
    let screen = Snapshot { rows, ..Snapshot::blank(Size { cols: 4, rows: 1 }) };
    let form = "4x1 0 0 false\na日\n0:0-2 bold fg=1 bg=#010203\n";
    assert_eq!(screen.hash(), format!("{:032x}", xxhash_rust::xxh3::xxh3_128(form.as_bytes())));
}

#[test]
fn a_style_is_written_as_one_sgr() {
    let mut out = String::new();
    let fg = Color::Indexed(9);
    let bg = Color::Rgb(Rgb(1, 2, 3));
    Style { fg, bg, underline: Underline::Curly, underline_color: Color::Indexed(4), ..BOLD }
        .write_sgr(&mut out);
    assert_eq!(out, "\x1b[0;1;4:3;91;48;2;1;2;3;58:5:4m");
}

#[test]
fn sizes_and_colors_parse_or_say_why_not() {
    assert_eq!("120 X 40".parse(), Ok(Size { cols: 120, rows: 40 }));
    assert!("1x1".parse::<Size>().unwrap_err().contains("2x1 to 2000x1000"));
    assert!("wide".parse::<Size>().unwrap_err().contains("COLSxROWS"));
    assert_eq!("#0aFF10".parse(), Ok(Rgb(10, 255, 16)));
    assert!("#+12345".parse::<Rgb>().is_err());
    let colors = [16, 196, 231, 255].map(|index| Palette::default().indexed(index).to_string());
    assert_eq!(colors, ["#000000", "#ff0000", "#ffffff", "#eeeeee"]);
}

#[test]
fn key_names_parse_as_people_write_them() {
    for (name, key, mods) in [
        ("Ctrl+C", Key::Char('c'), Mods::CTRL),
        ("C", Key::Char('c'), Mods::SHIFT),
        ("ctrl++", Key::Char('+'), Mods::CTRL),
        ("cmd+shift+Page_Up", Key::PageUp, Mods::SUPER | Mods::SHIFT),
        ("ArrowLeft", Key::Left, Mods::empty()),
        ("F12", Key::F(12), Mods::empty()),
    ] {
        let event: KeyEvent = name.parse().unwrap();
        assert_eq!((event.key, event.mods), (key, mods), "{name}");
    }
    for name in ["", "f36", "ctrl+", "hyperdrive+a"] {
        assert!(name.parse::<KeyEvent>().is_err(), "{name}");
    }
}
