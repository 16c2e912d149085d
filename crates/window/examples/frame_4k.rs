//! Times a full 4K frame of dense text with both painters.
//!
//! Run it with `cargo run --release -p oriel-window --example frame_4k`.

use std::sync::Arc;
use std::time::{Duration, Instant};

use oriel_render::{Backdrop, FontOptions, Pane, Scene, paint};
use oriel_screen::{Color, Fit, Palette, Row, Size, Snapshot, Style};
use oriel_window::paint::{Offscreen, PaintError};

const WIDTH: u32 = 3840;
const HEIGHT: u32 = 2160;
const FRAMES: usize = 21;

/// A glyph in every cell, in a new colour every eight.
fn dense_screen(size: Size, random: &mut fastrand::Rng) -> Snapshot {
    let row = |_| {
        let mut row = Row::default();
        let mut style = Style::default();
        for col in 0..size.cols {
            if col % 8 == 0 {
                style.fg = Color::Indexed(random.u8(1..16));
            }
            row.push(&random.alphanumeric().to_string(), Fit::Narrow, style, None);
        }
        Arc::new(row)
    };
    Snapshot { rows: (0..size.rows).map(row).collect(), ..Snapshot::blank(size) }
}

fn main() -> Result<(), PaintError> {
    let mut gpu = Offscreen::new()?;
    println!("{}", gpu.description());
    println!("Median ms of {FRAMES} frames of {WIDTH}x{HEIGHT}, with every row new in each");
    println!(
        "{:>5} {:>8} {:>8} {:>12} {:>12} {:>12}",
        "scale", "cells", "layout", "wgpu submit", "wgpu finish", "CPU painter"
    );
    let palette = Palette::default();
    let mut random = fastrand::Rng::with_seed(1);
    let mut pixels = vec![0; (WIDTH * HEIGHT) as usize];
    for scale in [2.0, 1.0] {
        let mut scene = Scene::new(&FontOptions { size: 15.0 * scale, ..FontOptions::default() });
        let cell = scene.metrics();
        let size = Size::clamped((WIDTH / cell.width).into(), (HEIGHT / cell.height).into());
        let mut times: [Vec<Duration>; 4] = Default::default();
        for _ in 0..FRAMES {
            let snapshot = dense_screen(size, &mut random);
            let mut clock = Instant::now();
            let mut lap = |stage: usize| {
                times[stage].push(std::mem::replace(&mut clock, Instant::now()).elapsed())
            };
            scene.begin(WIDTH, HEIGHT, Backdrop::solid(palette.background));
            scene.pane(&Pane::new(&snapshot, &palette));
            lap(0);
            gpu.submit(&scene)?;
            lap(1);
            gpu.wait()?;
            lap(2);
            paint(&scene, &mut pixels, scene.bounds(), scene.bounds());
            lap(3);
        }
        let [layout, submit, finish, cpu] = times.map(|mut times| {
            times.sort();
            times[FRAMES / 2].as_secs_f64() * 1000.0
        });
        println!(
            "{scale:>5} {:>8} {layout:>8.2} {submit:>12.2} {finish:>12.2} {cpu:>12.2}",
            size.to_string()
        );
    }
    Ok(())
}
