//! Builds screens and reads pixels back.

use std::sync::Arc;

use oriel_render::{CAPTURE_CELL, CaptureOptions, Image, Scene, capture, paint};
use oriel_screen::{
    Attrs, Bitmap, Color, ImageFrame, Palette, PixelSize, Placement, Playback, Rgb, Row, Size,
    Snapshot, Style, Underline,
};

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

/// A bitmap whose pixels `color` gives by column and row, as `0xAARRGGBB` that is not premultiplied.
pub fn bitmap(width: u32, height: u32, mut color: impl FnMut(u32, u32) -> u32) -> Bitmap {
    let mut rgba = Vec::new();
    for y in 0..height {
        for x in 0..width {
            rgba.extend(color(x, y).rotate_left(8).to_be_bytes());
        }
    }
    Bitmap::new(PixelSize { width, height }, rgba).unwrap()
}

/// A bitmap at its own size in a capture, at the top left.
pub fn still(bitmap: Bitmap) -> Placement {
    let (width, height) = CAPTURE_CELL;
    let cell = PixelSize { width: width.into(), height: height.into() };
    Placement::whole(Arc::new(oriel_screen::Image::still(1, bitmap)), 0, 0, cell)
}

/// One cell that goes through these colours, each for so many milliseconds.
pub fn animation(colors: &[u32], gap: u64, playback: Playback) -> Placement {
    let gap = std::time::Duration::from_millis(gap);
    let frame = |&color: &u32| ImageFrame { bitmap: bitmap(9, 20, |_, _| color), gap };
    let frames: Vec<_> = colors.iter().map(frame).collect();
    let first = still(frames[0].bitmap.clone());
    Placement {
        image: Arc::new(oriel_screen::Image {
            id: 1,
            frames,
            current: 0,
            playback,
            stands_for: None,
        }),
        ..first
    }
}
