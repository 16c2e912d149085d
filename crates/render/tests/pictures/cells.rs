//! Styles, cursors and the characters that must meet their neighbours.

use std::collections::HashSet;

use oriel_render::{Backdrop, FontOptions, Label, Scene};
use oriel_screen::{Attrs, Color, CursorShape, Rgb, Style, Underline};

use crate::support::*;

const WHITE: u32 = 0xffff_ffff;

/// Each character alone, white on black, by rows.
fn figures(size: f32, line_height: f32) -> impl FnMut(char) -> Vec<Vec<u32>> {
    let mut scene = Scene::new(&FontOptions { size, line_height, ..FontOptions::default() });
    move |character| {
        let cell = scene.metrics();
        scene.begin(cell.width, cell.height, Backdrop::solid(Rgb::hex(0)));
        scene.label(0, 0, &character.to_string(), Label::new(Rgb::hex(0xffffff)));
        painted(&scene).chunks(cell.width as usize).map(<[u32]>::to_vec).collect()
    }
}

fn sizes() -> impl Iterator<Item = (f32, f32)> {
    [11.0, 13.3, 15.0, 16.0, 18.75, 22.5, 30.0, 45.0]
        .into_iter()
        .flat_map(|size| [(size, 1.0), (size, 1.15)])
}

/// Which pixels along the left, right, top and bottom edge are mostly ink.
fn edges(figure: &[Vec<u32>]) -> [Vec<bool>; 4] {
    let inked = |pixel: &u32| pixel & 0xff > 127;
    let column = |x: usize| figure.iter().map(|row| inked(&row[x])).collect();
    let row = |y: usize| figure[y].iter().map(inked).collect();
    [column(0), column(figure[0].len() - 1), row(0), row(figure.len() - 1)]
}

#[test]
fn every_line_meets_a_straight_one_at_any_size() {
    for (size, line_height) in sizes() {
        let mut draw = figures(size, line_height);
        let straight: Vec<_> = " ─━═│┃║".chars().map(|line| edges(&draw(line))).collect();
        for character in ('─'..='┃').chain('┌'..='╋').chain('═'..='╰').chain('╴'..='╿')
        {
            let figure = edges(&draw(character));
            assert!(figure != straight[0], "{character} reaches no edge at {size}");
            for side in 0..4 {
                let meets = straight.iter().any(|line| line[side] == figure[side]);
                assert!(meets, "{character} has a seam on side {side} at {size}");
            }
        }
    }
}

#[test]
fn complementary_blocks_cover_the_cell_exactly_once() {
    for (size, line_height) in sizes() {
        let mut draw = figures(size, line_height);
        for group in ["█", "▀▄", "▌▐", "▘▝▖▗", "▛▗", "▚▞", "▔▇", "▉▕", "🬀🬻", "🬓🬨", "🬔🬧"]
        {
            let parts: Vec<_> = group.chars().map(|part| draw(part).concat()).collect();
            let once = |at: usize| parts.iter().filter(|part| part[at] == WHITE).count() == 1;
            assert!((0..parts[0].len()).all(once), "{group} at {size}");
        }
    }
}

#[test]
fn powerline_separators_are_solid_along_their_base() {
    for (size, line_height) in sizes() {
        let mut draw = figures(size, line_height);
        for (separator, side) in
            [('\u{e0b0}', 0), ('\u{e0b2}', 1), ('\u{e0b4}', 0), ('\u{e0b6}', 1)]
        {
            let base = &edges(&draw(separator))[side];
            assert!(base[1..base.len() - 1].iter().all(|&inked| inked), "{separator} at {size}");
        }
    }
}

#[test]
fn every_drawn_character_has_a_picture_of_its_own() {
    let mut draw = figures(30.0, 1.0);
    let mut seen = HashSet::new();
    let ranges = ['─'..='▟', '\u{2800}'..='⣿', '\u{e0b0}'..='\u{e0bc}', '\u{1fb00}'..='\u{1fb3b}'];
    // Two of Powerline's slants are the diagonals of box drawing.
    for character in ranges.into_iter().flatten().filter(|c| !matches!(c, '\u{e0b9}' | '\u{e0bb}'))
    {
        assert!(seen.insert(draw(character)), "{character} looks like another");
    }
}

#[test]
fn absurd_font_sizes_still_draw() {
    for (size, line_height) in
        [(0.0, 0.0), (f32::NAN, f32::NAN), (4.0, 3.0), (-1.0, 1.0), (1e9, 0.1)]
    {
        let mut draw = figures(size, line_height);
        for character in "█╬╭⣿\u{e0b5}┈g✻\u{10fffd}".chars() {
            assert!(!draw(character).is_empty());
        }
        assert!(draw('█').concat().iter().all(|&pixel| pixel == WHITE));
    }
}

#[test]
fn every_style_looks_different() {
    use Underline::{Curly, Dashed, Dotted, Double, Single};
    let attrs = Attrs::all()
        .difference(Attrs::BLINK)
        .iter()
        .chain([Attrs::empty(), Attrs::BOLD | Attrs::ITALIC]);
    let underlines = [Single, Double, Curly, Dotted, Dashed].into_iter().flat_map(|underline| {
        [Color::Default, Color::Indexed(1)].map(|underline_color| Style {
            underline,
            underline_color,
            ..Style::default()
        })
    });
    let styles: Vec<_> = attrs.map(with).chain(underlines).collect();
    for scale in 1..=2 {
        let pictures: HashSet<_> =
            styles.iter().map(|&style| cells(&styled("ab", style), scale)).collect();
        assert_eq!(pictures.len(), styles.len());
    }
}

#[test]
fn hidden_text_stays_hidden_under_the_cursor() {
    let [one, other] = ["secret", "qwerty"].map(|text| {
        let mut snapshot = styled(text, with(Attrs::HIDDEN));
        snapshot.cursor.visible = true;
        cells(&snapshot, 1)
    });
    assert!(one == other);
}

#[test]
fn cursors_have_their_shapes_and_cover_a_wide_cell() {
    let inked = |text: &str, col, shape| {
        let mut snapshot = plain(text);
        snapshot.size.cols = 4;
        snapshot.cursor.visible = true;
        snapshot.cursor.col = col;
        snapshot.cursor.shape = Some(shape);
        cells(&snapshot, 1).concat().iter().filter(|&&pixel| pixel == foreground()).count()
    };
    assert_eq!(inked("", 3, CursorShape::Block), 9 * 20);
    assert_eq!(inked("", 3, CursorShape::Bar), 2 * 20);
    assert_eq!(inked("", 3, CursorShape::Underline), 9 * 2);
    for col in [1, 2] {
        assert_eq!(inked(" \u{3000} ", col, CursorShape::Block), 18 * 20);
    }
}

#[test]
fn a_block_cursor_shows_its_character_in_reverse() {
    let mut snapshot = plain("g ");
    snapshot.cursor.visible = true;
    let mut reversed = styled("g", with(Attrs::INVERSE));
    reversed.size = snapshot.size;
    assert!(cells(&snapshot, 1) == cells(&reversed, 1));
}

#[test]
fn the_cursor_shows_on_text_of_its_own_colour() {
    for level in [0, 100, 255] {
        let grey = Rgb(level, level, level);
        let mut snapshot =
            styled("  ", Style { fg: Color::Rgb(grey), bg: Color::Rgb(grey), ..Style::default() });
        snapshot.cursor.visible = true;
        let row = &cells(&snapshot, 1)[0];
        assert!((row[0] & 0xff).abs_diff(row[9] & 0xff) > 127);
    }
}

#[test]
fn signs_join_unless_the_cursor_is_among_them() {
    let last_cell =
        |rows: Vec<Vec<u32>>| rows.iter().map(|row| row[9..].to_vec()).collect::<Vec<_>>();
    let alone = last_cell(cells(&plain(" >"), 1));
    let mut arrow = plain("->");
    assert!(last_cell(cells(&arrow, 1)) != alone);
    arrow.cursor.visible = true;
    assert!(last_cell(cells(&arrow, 1)) == alone);

    let mut scene = Scene::new(&FontOptions { ligatures: false, ..FontOptions::default() });
    scene.begin(18, 20, Backdrop::solid(Rgb::hex(0)));
    for text in ["->", " >"] {
        scene.label(0, 0, text, Label::new(Rgb::hex(0xffffff)));
    }
    assert_eq!(scene.layers()[0].quads[1], scene.layers()[1].quads[0]);
}
