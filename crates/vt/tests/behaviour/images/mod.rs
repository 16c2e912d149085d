//! Images, in a terminal whose cells are 8 by 16 pixels.

mod animation;
mod bounds;
mod files;
mod inline;
mod kitty;
mod text;

use base64::prelude::{BASE64_STANDARD, Engine};
use oriel_screen::{CellRect, Placement, Position, Size};
use oriel_vt::Terminal;

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const CLEAR: [u8; 4] = [0; 4];

fn base64(bytes: &[u8]) -> String {
    BASE64_STANDARD.encode(bytes)
}

/// A command of kitty's protocol.
fn command(keys: &str, data: &[u8]) -> String {
    format!("\x1b_G{keys};{}\x1b\\", base64(data))
}

/// A command with a red image of this size.
fn red(keys: &str, width: usize, height: usize) -> String {
    command(&format!("{keys},s={width},v={height}"), &RED.repeat(width * height))
}

fn png(width: u32, height: u32, color: png::ColorType, samples: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(color);
    encoder.write_header().unwrap().write_image_data(samples).unwrap();
    bytes
}

/// Each piece's cells as `ROW:COL COLSxROWS`, from the bottom up, joined by `|`.
fn places_of(images: &[Placement]) -> String {
    let place = |CellRect { row, col, rows, cols }| format!("{row}:{col} {cols}x{rows}");
    images.iter().map(|image| place(image.cells)).collect::<Vec<_>>().join("|")
}

fn places(terminal: &mut Terminal) -> String {
    places_of(&terminal.snapshot().images)
}

#[track_caller]
fn only_image(terminal: &mut Terminal) -> Placement {
    let [image] = terminal.snapshot().images.try_into().unwrap();
    image
}

#[track_caller]
fn pixels(terminal: &mut Terminal) -> Vec<[u8; 4]> {
    only_image(terminal).image.bitmap().rgba().as_chunks().0.to_vec()
}

fn cursor(terminal: &mut Terminal) -> (u16, u16) {
    let cursor = terminal.snapshot().cursor;
    (cursor.row, cursor.col)
}

/// Feeds `output`, and gives the replies without their framing and their explanations.
fn ask(terminal: &mut Terminal, output: &str) -> String {
    terminal.take_replies();
    terminal.feed(output);
    let replies = crate::replies(terminal).replace("\x1b_G", "");
    let replies = replies.split_terminator("\x1b\\").map(|reply| reply.split(':').next().unwrap());
    replies.collect::<Vec<_>>().join("|")
}
