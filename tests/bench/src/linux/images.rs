//! Images, from the first byte that a program writes until the display shows their last rows.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread::sleep;

use base64::prelude::{BASE64_STANDARD, Engine};
use oriel_render::{Image, PlacedTile, Point, Tile};
use oriel_screen::{ImageLayer, Rgb};

use super::Bench;
use super::display::Display;
use super::inside::{COLORS, Flooder};
use super::table::{Measurement, compare, milliseconds};
use super::windows::{SETTLE, home, open};

/// One way of sending pictures.
struct Case {
    title: &'static str,
    /// kitty shows no sixel, and foot nothing else.
    peer: &'static str,
    encode: fn(&Picture) -> String,
    width: u32,
    height: u32,
    frames: u32,
    /// The height at which it shows.
    shown_height: u64,
}

const CASES: [Case; 4] = [
    Case {
        title: "A 4K PNG",
        peer: "kitty",
        encode: as_png,
        width: 3840,
        height: 2160,
        frames: 1,
        shown_height: 1080,
    },
    Case {
        title: "A 1080p sixel",
        peer: "foot",
        encode: as_sixel,
        width: 1920,
        height: 1080,
        frames: 1,
        shown_height: 1080,
    },
    Case {
        title: "30 frames of 640x360, RGB",
        peer: "kitty",
        encode: as_rgb,
        width: 640,
        height: 360,
        frames: 30,
        shown_height: 360,
    },
    Case {
        title: "30 frames of 640x360, sixel",
        peer: "foot",
        encode: as_sixel,
        width: 640,
        height: 360,
        frames: 30,
        shown_height: 360,
    },
];

struct Picture {
    width: u32,
    height: u32,
    rgb: Vec<u8>,
}

impl Picture {
    /// Gradients with some grain, as in a photograph. The bottom quarter is all `marker`.
    fn new(width: u32, height: u32, seed: u32, marker: [u8; 3]) -> Self {
        let mut random = fastrand::Rng::with_seed(seed.into());
        let mut rgb = Vec::new();
        for y in 0..height * 3 / 4 {
            for x in 0..width {
                let grain = random.u32(..32);
                let levels = [x * 200 / width, y * 200 / height, (x + y) / 16 % 100 + seed];
                rgb.extend(levels.map(|level| (level + grain) as u8));
            }
        }
        rgb.extend(marker.repeat((width * (height - height * 3 / 4)) as usize));
        Self { width, height, rgb }
    }

    fn png(&self) -> Vec<u8> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width, self.height);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_deflate_compression(png::DeflateCompression::Level(2));
        encoder.write_header().unwrap().write_image_data(&self.rgb).unwrap();
        file
    }
}

/// Replaces the last image by kitty's protocol, with the data in the stream.
fn by_kitty(keys: &str, data: &[u8]) -> String {
    let mut out = String::new();
    let mut keys = format!("a=T,i=1,p=1,C=1,{keys},");
    let mut chunks = data.chunks(3072).peekable();
    while let Some(chunk) = chunks.next() {
        let more = u8::from(chunks.peek().is_some());
        out += &format!("\x1b_G{keys}q=2,m={more};{}\x1b\\", BASE64_STANDARD.encode(chunk));
        keys.clear();
    }
    out
}

/// The terminal scales it to 200 by 54 cells, which is 1800x1080 pixels.
fn as_png(picture: &Picture) -> String {
    by_kitty("f=100,c=200,r=54", &picture.png())
}

fn as_rgb(picture: &Picture) -> String {
    by_kitty(&format!("f=24,s={},v={}", picture.width, picture.height), &picture.rgb)
}

fn as_sixel(picture: &Picture) -> String {
    let image = Image::decode(&picture.png()).unwrap();
    let bounds = image.bounds();
    let tile = Arc::new(Tile { image, is_opaque: true });
    let placed = PlacedTile { tile, origin: Point::default(), bounds, layer: ImageLayer::OverText };
    oriel_render::sixel(&[placed], bounds, Rgb::hex(0))
}

impl Case {
    /// A small image to warm the terminal up with, and the stream to time. Each ends in one of [`COLORS`].
    fn files(&self, bench: &Bench) -> [PathBuf; 2] {
        let frame = |width, height, seed, marker| {
            format!("\x1b[H{}", (self.encode)(&Picture::new(width, height, seed, marker)))
        };
        let warm_up = frame(400, self.shown_height as u32, 0, COLORS[0]);
        let stream: String = (1..=self.frames)
            .map(|seed| {
                frame(self.width, self.height, seed, COLORS[usize::from(seed == self.frames)])
            })
            .collect();
        [bench.scratch.write("warm-up", warm_up), bench.scratch.write("images", stream)]
    }
}

pub fn run(bench: &Bench) {
    let Some(mut display) = Display::start_wayland(2048, 1280) else { return };
    for case in CASES {
        let [warm_up, stream] = case.files(bench);
        let megabytes = stream.metadata().unwrap().len() as f64 / 1e6;
        let title = format!("{}, {megabytes:.1} MB", case.title);
        display.probe.y = case.shown_height * 15 / 16;
        compare(bench, &title, &bench.contenders(&["oriel", "oriel-wgpu", case.peer]), |name| {
            let home = home(name, "");
            let (_window, mut flooder) =
                Flooder::start(&home, |argv| open(bench, &display, &home, name, argv));
            sleep(SETTLE);
            flooder.flood(&warm_up);
            display.wait_for(COLORS[0]);
            sleep(SETTLE / 5);
            flooder.begin(&stream);
            let time = milliseconds(|| display.wait_for(COLORS[1]));
            vec![Measurement::new("First byte to pixel, ms", time)]
        });
    }
}
