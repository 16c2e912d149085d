//! Builds screens and reads pixels back.

use std::sync::Arc;

use oriel_render::{CAPTURE_CELL, CaptureOptions, Image, Scene, capture, paint};
use oriel_screen::{Attrs, Color, Palette, Rgb, Row, Size, Snapshot, Style, Underline};

pub const BUNDLED: CaptureOptions =
    CaptureOptions { scale: 1, max_width: None, presentation_time_ms: 0, bundled_only: true };

pub fn write(row: &mut Row, text: &str, style: Style) {
    row.append(&Row::of_text(text, style));
}

pub fn screen_of(rows: Vec<Row>) -> Snapshot {
    let size = Size::clamped(rows.iter().map(Row::width).max().unwrap().into(), rows.len() as u64);
    Snapshot { rows: rows.into_iter().map(Arc::new).collect(), ..Snapshot::blank(size) }
}

/// A screen just large enough for `text`.
pub fn styled(text: &str, style: Style) -> Snapshot {
    let row = |line| {
        let mut row = Row::default();
        write(&mut row, line, style);
        row
    };
    screen_of(text.split('\n').map(row).collect())
}

pub fn plain(text: &str) -> Snapshot {
    styled(text, Style::default())
}

pub fn with(attrs: Attrs) -> Style {
    Style { attrs, ..Style::default() }
}

pub fn random_row(random: &mut fastrand::Rng) -> Row {
    const WORDS: [&str; 12] =
        ["a", "jW", " ", "   ", "->", "!==", "╭─┼", "▀⣷", "中", "e\u{301}", "✻", "\u{e0b0}"];
    const UNDERLINES: [Underline; 4] =
        [Underline::None, Underline::None, Underline::Single, Underline::Curly];
    let mut row = Row::default();
    for _ in 0..random.usize(..7) {
        let [fg, bg] = [(); 2]
            .map(|()| if random.bool() { Color::Default } else { Color::Indexed(random.u8(..)) });
        let attrs = Attrs::from_bits_truncate(random.u8(..) & random.u8(..));
        let style = Style {
            fg,
            bg,
            attrs,
            underline: random.choice(UNDERLINES).unwrap(),
            ..Style::default()
        };
        write(&mut row, random.choice(WORDS).unwrap(), style);
    }
    row
}

pub fn picture(snapshot: &Snapshot, options: &CaptureOptions) -> Image {
    Image::decode(&capture(snapshot, &Palette::default(), options).unwrap().png).unwrap()
}

/// The pixels of the cells of a capture, without its margin.
pub fn cells(snapshot: &Snapshot, scale: u8) -> Vec<Vec<u32>> {
    let image = picture(snapshot, &CaptureOptions { scale, ..BUNDLED });
    let (cell_width, cell_height) = CAPTURE_CELL;
    let x = usize::from(cell_width) * usize::from(scale);
    let y = usize::from(cell_height / 2) * usize::from(scale);
    let rows: Vec<_> = image.pixels().chunks(image.bounds().width as usize).collect();
    rows[y..rows.len() - y].iter().map(|row| row[x..row.len() - x].to_vec()).collect()
}

pub fn painted(scene: &Scene) -> Vec<u32> {
    let mut pixels = vec![0; scene.bounds().area()];
    paint(scene, &mut pixels, scene.bounds(), scene.bounds());
    pixels
}

pub fn pixel(color: Rgb) -> u32 {
    oriel_render::Rgba::from(color).pixel()
}

pub fn foreground() -> u32 {
    pixel(Palette::default().foreground)
}

pub fn background() -> u32 {
    pixel(Palette::default().background)
}
