//! Right-to-left text, combining marks and octants.

use std::collections::HashSet;

use oriel_render::{
    Backdrop, CaptureOptions, CursorStyle, FontOptions, Highlight, Image, Pane, Scene,
};
use oriel_screen::{CursorShape, Fit, Palette, Rgb, Row, Snapshot, Style};

use crate::support::*;

// Letters are escaped, so that this file reads the same in any editor.
const ALEF: &str = "\u{627}";
const BEH: &str = "\u{628}";
const DAL: &str = "\u{62f}";
const LAM: &str = "\u{644}";

/// A screen whose text a program has put in visual order itself.
fn explicit(text: &str) -> Snapshot {
    let mut snapshot = plain(text);
    snapshot.modes.explicit_bidi = true;
    snapshot
}

/// Whether each column of pixels has ink.
fn inked_columns(snapshot: &Snapshot) -> Vec<bool> {
    let rows = cells(snapshot, 1);
    (0..rows[0].len()).map(|x| rows.iter().any(|row| row[x] != background())).collect()
}

#[test]
fn text_is_reordered_and_mirrored_unless_the_program_does_that() {
    let logical = format!("│ {ALEF} ({DAL} 12) {DAL} │ x");
    let visual = format!("│ {DAL} (12 {DAL}) {ALEF} │ x");
    assert_eq!(cells(&plain(&logical), 1), cells(&explicit(&visual), 1));
    assert_ne!(cells(&plain(&logical), 1), cells(&explicit(&logical), 1));
}

#[test]
fn letters_join_without_a_gap_except_at_a_non_joiner() {
    let strokes = |snapshot: &Snapshot| {
        inked_columns(snapshot).chunk_by(|a, b| a == b).filter(|run| run[0]).count()
    };
    let word = BEH.repeat(4);
    assert_eq!(strokes(&plain(&word)), 1);
    let ligature = plain(&format!("{BEH}{LAM}{ALEF}"));
    assert_eq!(strokes(&ligature), 1);
    let capture = oriel_render::capture(&ligature, &Palette::default(), &BUNDLED).unwrap();
    assert!(capture.details.missing.is_empty(), "{:?}", capture.details.missing);
    assert_ne!(cells(&plain(&word), 1), cells(&explicit(&word), 1));
    let parted = plain(&format!("{BEH}\u{200c}{BEH}"));
    assert_eq!(cells(&parted, 1), cells(&explicit(&BEH.repeat(2)), 1));
}

#[test]
fn the_cursor_and_highlights_are_drawn_on_their_cells() {
    let mut scene = Scene::new(&FontOptions { bundled_only: true, ..FontOptions::default() });
    let cell = scene.metrics();
    let mut snapshot = plain(&format!("ab {BEH}{LAM}{ALEF}{DAL}"));
    snapshot.cursor.visible = true;
    snapshot.cursor.col = 4;
    let [red, blue] = [0xff0000, 0x0000ff].map(Rgb::hex);
    let highlight = Highlight { cols: 1..4, background: Some(blue), ..Highlight::default() };
    scene.begin(7 * cell.width, cell.height, Backdrop::solid(Rgb::hex(0)));
    scene.pane(&Pane {
        highlights: &[highlight],
        cursor: Some(CursorStyle { shape: CursorShape::Bar, color: Some(red), hollow: false }),
        ..Pane::new(&snapshot, &Palette::default())
    });
    let top = painted(&scene);
    let with_right_edge = |color| -> Vec<_> {
        (0..7).filter(|col| top[((col + 1) * cell.width - 1) as usize] == pixel(color)).collect()
    };
    assert_eq!(with_right_edge(blue), [1, 2, 6]);
    assert_eq!(with_right_edge(red), [5]);
}

#[test]
fn every_combining_mark_is_drawn_on_its_letter() {
    let marks = ('\u{300}'..='\u{36f}').chain('\u{20d0}'..='\u{20e1}');
    for letter in ['a', 'X', 'λ', '='] {
        let line = |mark: &str| plain(&format!("  {letter}{mark}  "));
        let bare = cells(&line(""), 1);
        for mark in marks.clone().filter(|&mark| mark != '\u{34f}') {
            let marked = line(&mark.to_string());
            assert!(cells(&marked, 1) != bare, "{letter} lacks {mark:?}");
            let ink = inked_columns(&marked);
            let is_near = !ink[..9].contains(&true) && !ink[36..].contains(&true);
            assert!(is_near, "{mark:?} is far from {letter}");
        }
    }
}

#[test]
fn octants_and_their_kin_fill_every_pattern_of_tiles() {
    let pattern = |character: char| {
        let rows = cells(&plain(&format!("{character} ")), 1);
        let is_set = |tile: usize| rows[rows.len() * (tile / 2 * 2 + 1) / 8][2 + tile % 2 * 4];
        (0..8).map(|tile| u8::from(is_set(tile) == foreground()) << tile).sum::<u8>()
    };
    // These are OCTANT-3, OCTANT-23 and OCTANT-2345678.
    assert_eq!(['\u{1cd00}', '\u{1cd01}', '\u{1cde5}'].map(pattern), [0x04, 0x06, 0xfe]);
    let kin = " ▀▂▄▆█▌▐\u{1cea0}\u{1cea3}\u{1cea8}\u{1ceab}\u{1fb82}\u{1fb85}\u{1fbe6}\u{1fbe7}";
    let all = ('\u{1cd00}'..='\u{1cde5}').chain('▖'..='▟').chain(kin.chars());
    assert_eq!(all.map(pattern).collect::<HashSet<_>>().len(), 256);
}

#[test]
fn devanagari_hangs_from_one_line_and_has_its_reph() {
    let top_ink = |text: &str| {
        let options = CaptureOptions { bundled_only: false, ..BUNDLED };
        let image = picture(&plain(text), &options);
        let rows = image.pixels().chunks(image.bounds().width as usize);
        let inked = rows.map(|row| row.iter().filter(|&&pixel| pixel != background()).count());
        inked.skip_while(|&count| count == 0).collect::<Vec<_>>()
    };
    // Four letters of nine pixels each.
    assert!(top_ink("कमलन").iter().any(|&count| count >= 36));
    // The first consonant becomes a small hook above the line.
    assert!(top_ink("र्क")[0] < 9 && top_ink("र्क")[1] < 9);
}

#[test]
fn a_syllable_looks_the_same_with_a_cell_for_each_letter() {
    let options = CaptureOptions { bundled_only: false, ..BUNDLED };
    let mut row = Row::default();
    for letter in ["a", "क", "ि", "b"] {
        write(&mut row, letter, Style::default());
    }
    let split = picture(&screen_of(vec![row]), &options);
    assert!(split.pixels() == picture(&plain("aकिb"), &options).pixels());
}

#[test]
fn a_syllable_is_drawn_whole_in_the_style_that_marks_a_part_of_it() {
    let options = CaptureOptions { bundled_only: false, ..BUNDLED };
    let marked = Style { attrs: oriel_screen::Attrs::INVERSE, ..Style::default() };
    let draw = |consonant, vowel| {
        let mut row = Row::default();
        write(&mut row, "a", Style::default());
        write(&mut row, "क", consonant);
        write(&mut row, "ि", vowel);
        picture(&screen_of(vec![row]), &options)
    };
    let whole = draw(marked, marked);
    assert!(draw(marked, Style::default()).pixels() == whole.pixels());
    assert!(draw(Style::default(), marked).pixels() == whole.pixels());
}

/// A screen with these cells, drawn with the machine's fonts too.
fn with_system_fonts(cells: &[(&str, Fit)]) -> Image {
    let mut row = Row::default();
    for &(text, fit) in cells {
        row.push(text, fit, Style::default(), None);
    }
    picture(&screen_of(vec![row]), &CaptureOptions { bundled_only: false, ..BUNDLED })
}

#[test]
fn an_emoji_is_drawn_whole_with_a_cell_for_each_part() {
    let flag = with_system_fonts(&[("🇩", Fit::Narrow), ("🇪", Fit::Narrow)]);
    assert!(flag.pixels() == with_system_fonts(&[("🇩🇪", Fit::WideCluster)]).pixels());
    let thumb = with_system_fonts(&[("👍", Fit::Wide), ("🏽", Fit::Wide)]);
    let width = thumb.bounds().width as usize;
    let has_ink =
        |x: &usize| thumb.pixels()[*x..].iter().step_by(width).any(|&p| p != background());
    // One emoji is about two cells wide, and a cell has nine pixels.
    assert!((14..=20).contains(&(0..width).filter(has_ink).count()));
}

#[test]
fn a_tamil_syllable_keeps_its_vowel_and_its_height() {
    let inked_rows = |syllable: &str| {
        let image = with_system_fonts(&[(syllable, Fit::WideCluster)]);
        let rows = image.pixels().chunks(image.bounds().width as usize);
        rows.filter(|row| row.iter().any(|&pixel| pixel != background())).count()
    };
    // Both vowel signs are taller than a small letter. Noto Sans Grantha has the first consonant
    // without its vowel, and the second syllable is twice as wide as its cells.
    for syllable in ["பி", "ணொ"] {
        assert!(inked_rows(syllable) > inked_rows("x") + 1, "{syllable}");
    }
}

#[test]
fn a_stroke_through_arabic_letters_leaves_them_as_they_are() {
    let letters = cells(&plain(&BEH.repeat(3)), 1).concat();
    let struck = cells(&plain(&format!("{BEH}\u{336}").repeat(3)), 1).concat();
    assert_ne!(letters, struck);
    let keeps_ink = |(before, after): (_, _)| before == background() || after != background();
    assert!(letters.into_iter().zip(struck).all(keeps_ink));
}
