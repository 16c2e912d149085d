use std::io::Cursor;

use oriel_screen::Playback;
use png::ColorType;

use super::*;
use crate::{fed, replies, screen};

/// A red sixel image, whose height is a multiple of 6.
pub fn sixel(width: usize, height: usize) -> String {
    let bands = vec![format!("!{width}~"); height / 6].join("-");
    format!("\x1bPq\"1;1#1;2;100;0;0{bands}\x1b\\")
}

fn file(arguments: &str, data: &[u8]) -> String {
    format!("\x1b]1337;File=inline=1;{arguments}:{}\x07", base64(data))
}

#[test]
fn sixels_are_painted_colour_by_colour_and_band_by_band() {
    let data = "#1;2;100;0;0#2;1;240;50;100#900;1;0;50;100#1!2@$#2?A#900@\r\n-#1?@";
    let mut terminal = fed(9, 3, &format!("\x1bP9;1q{data}\x1b\\"));
    let rows = pixels(&mut terminal);
    let rows: Vec<_> = rows.chunks(3).collect();
    assert_eq!(rows.len(), 7);
    assert_eq!([rows[0], rows[1]], [[RED, RED, BLUE], [CLEAR, GREEN, CLEAR]]);
    assert_eq!([rows[5], rows[6]], [[CLEAR; 3], [CLEAR, RED, CLEAR]]);
    assert_eq!(pixels(&mut fed(9, 3, "\x1bPq#2@\x1b\\")), [[204, 33, 33, 255]]);
}

#[test]
fn a_sixel_image_has_its_stated_size_and_shape_and_leaves_the_cursor_in_its_last_row() {
    for (output, place, target, after) in [
        (sixel(17, 18), "1:1 3x2", "17x18+0+0", (2, 1)),
        ("\x1bPq\"1;1;9;33~\x1b\\".into(), "1:1 2x3", "9x33+0+0", (3, 1)),
        ("\x1bPq~-~\x1b\\".into(), "1:1 1x2", "1x24+0+0", (2, 1)),
        ("\x1bP9q~---\x1b\\".into(), "1:1 1x1", "1x6+0+0", (2, 1)),
        (sixel(8, 60), "0:1 1x4", "8x60+0+0", (3, 1)),
        (format!("\x1b[?8452h{}", sixel(17, 6)), "1:1 3x1", "17x6+0+0", (1, 4)),
        (format!("\x1b[?7730h{}", sixel(17, 6)), "1:1 3x1", "17x6+0+0", (2, 0)),
        (sixel(17, 6) + "\x1b]133;D\x07\x1b]133;A\x07$ ", "1:1 3x1", "17x6+0+0", (2, 2)),
        (format!("\x1b[?80h{}", sixel(8, 120)), "0:0 1x4", "8x120+0+0", (1, 1)),
    ] {
        let mut terminal = fed(9, 4, &format!("\x1b[2;2H{output}"));
        assert_eq!((&*places(&mut terminal), cursor(&mut terminal)), (place, after), "{output:?}");
        assert_eq!(only_image(&mut terminal).target.to_string(), target);
    }
}

#[test]
fn programs_are_told_of_sixel_and_of_sizes() {
    let queries = "\x1b[?1;1S\x1b[?2;1S\x1b[?2;4S\x1b[?3;1S\x1b[?1;9S\x1b[?80$p\x1b[?1070$p\
        \x1b]1337;ReportCellSize\x07";
    let expected = "\x1b[?1;0;1024S\x1b[?2;0;80;48S\x1b[?2;0;5792;5792S\x1b[?3;1;0S\x1b[?1;2;0S\
        \x1b[?80;2$y\x1b[?1070;3$y\x1b]1337;ReportCellSize=16.0;8.0;1.0\x07";
    assert_eq!(replies(&mut fed(10, 3, queries)), expected);
}

#[test]
fn an_inline_image_replaces_text_and_is_replaced_by_it() {
    let mut terminal = fed(9, 3, &format!("abcdefg\x1b[2G{}", sixel(32, 18)));
    assert_eq!(screen(&mut terminal), "a    fg||");
    terminal.feed(&format!("\x1b[1;3Hx\x1b[2;4H\x1b[K{}", command("a=d,d=A", b"")));
    assert_eq!(places(&mut terminal), "0:1 1x1|1:1 2x1|0:3 2x1");
    assert_eq!(terminal.snapshot().images[2].target.to_string(), "32x18-16+0");
    terminal.feed("\x1b[H\x1b[J");
    assert_eq!(places(&mut terminal), "");
    assert_eq!(screen(&mut fed(9, 1, "abc\r\x1bP9;1q!16@?A\x1b\\")), "abc");
}

#[test]
fn iterm_sizes_an_image_as_its_arguments_say() {
    let picture = png(32, 16, ColorType::Rgba, &RED.repeat(32 * 16));
    for (arguments, place, target, after) in [
        ("name=YQ==;size=9", "0:0 4x1", "32x16+0+0", (0, 4)),
        ("width=8;height=auto", "0:0 8x2", "64x32+0+0", (1, 8)),
        ("height=8px;doNotMoveCursor=1", "0:0 2x1", "16x8+0+0", (0, 0)),
        ("width=20%", "0:0 2x1", "16x8+0+0", (0, 2)),
        ("width=4;height=3", "0:0 4x3", "32x16+0+16", (2, 4)),
        ("width=4;height=3;preserveAspectRatio=0", "0:0 4x3", "32x48+0+0", (2, 4)),
    ] {
        let mut terminal = fed(10, 4, &file(arguments, &picture));
        assert_eq!((&*places(&mut terminal), cursor(&mut terminal)), (place, after), "{arguments}");
        assert_eq!(only_image(&mut terminal).target.to_string(), target, "{arguments}");
    }
    assert_eq!(only_image(&mut fed(2, 4, &file("", &picture))).target.to_string(), "16x8+0+0");
    let download = file("", &picture).replace("inline=1", "inline=0");
    assert_eq!(places(&mut fed(9, 4, &(download + &file("", b"no image")))), "");
}

#[test]
fn iterm_takes_a_tiff_in_parts() {
    let mut tiff = Cursor::new(Vec::new());
    let mut encoder = tiff::encoder::TiffEncoder::new(&mut tiff).unwrap();
    encoder.write_image::<tiff::encoder::colortype::RGBA8>(2, 1, &[RED, BLUE].concat()).unwrap();
    let mut terminal = fed(9, 3, "\x1b]1337;MultipartFile=inline=1\x07");
    for part in base64(tiff.get_ref()).as_bytes().chunks(7) {
        terminal.feed(&format!("\x1b]1337;FilePart={}\x07", str::from_utf8(part).unwrap()));
    }
    assert_eq!(places(&mut terminal), "");
    terminal.feed("\x1b]1337;FileEnd\x07");
    assert_eq!(pixels(&mut terminal), [RED, BLUE]);
}

/// A grey JPEG of two blocks, the left one black and the right one white, with this EXIF orientation.
fn jpeg(orientation: u8) -> Vec<u8> {
    let segment = |kind: u8, body: &[u8]| [&[0xff, kind, 0, body.len() as u8 + 2], body].concat();
    let exif =
        [b"Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0", &[orientation][..], &[0; 6]];
    let codes = |table: u8, values: &[u8]| {
        segment(0xc4, &[&[table, 0, values.len() as u8][..], &[0; 14], values].concat())
    };
    let parts = [
        vec![0xff, 0xd8],
        segment(0xe1, &exif.concat()),
        segment(0xdb, &[&[0][..], &[128; 64]].concat()),
        segment(0xc0, &[8, 0, 8, 0, 16, 1, 1, 0x11, 0]),
        codes(0x00, &[4, 5]),
        codes(0x10, &[0]),
        segment(0xda, &[1, 1, 0, 0, 63, 0]),
        // Each block is a code for a length, a difference (-8, then 16), and the code for its end.
        vec![0b0001_1100, 0b0110_0000, 0b0111_1111, 0xff, 0xd9],
    ];
    parts.concat()
}

#[test]
fn a_jpeg_is_turned_upright() {
    for (orientation, size, first) in
        [(1, "16x8", 0), (2, "16x8", 255), (3, "16x8", 255), (6, "8x16", 0), (8, "8x16", 255)]
    {
        let mut terminal = fed(9, 3, &file("", &jpeg(orientation)));
        assert_eq!(only_image(&mut terminal).image.size().to_string(), size);
        let pixels = pixels(&mut terminal);
        let grey = |level| [level, level, level, 255];
        assert_eq!([pixels[0], pixels[127]], [grey(first), grey(255 - first)], "{orientation}");
    }
}

#[test]
fn a_gif_runs_with_each_frame_drawn_over_what_the_last_has_left() {
    use gif::DisposalMethod::{Background, Keep, Previous};
    let mut bytes = Vec::new();
    let mut encoder = gif::Encoder::new(&mut bytes, 2, 1, &[255, 0, 0, 0, 0, 255]).unwrap();
    encoder.set_repeat(gif::Repeat::Infinite).unwrap();
    for (left, color, dispose, delay) in
        [(0, 0, Keep, 5), (1, 1, Previous, 0), (0, 1, Background, 7), (1, 0, Keep, 7)]
    {
        let frame = gif::Frame::from_indexed_pixels(1, 1, [color], None);
        encoder.write_frame(&gif::Frame { left, dispose, delay, ..frame }).unwrap();
    }
    drop(encoder);
    let expected =
        [([RED, CLEAR], 50), ([RED, BLUE], 100), ([BLUE, CLEAR], 70), ([CLEAR, RED], 70)];
    let mut terminal = fed(9, 3, &file("", &bytes));
    let image = only_image(&mut terminal).image;
    assert_eq!(image.playback, Playback::Forever);
    assert_eq!(image.frames[2].bitmap.rgba()[..4], BLUE);
    assert_eq!(super::animation::frames(&mut terminal), expected.map(|(px, gap)| (px.into(), gap)));
}
