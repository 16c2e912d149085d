//! A mask to draw a figure on: rectangles on whole pixels, and smooth paths.

use std::ops::Range;

use tiny_skia::{FillRule, LineCap, Path, PathBuilder, Stroke, Transform};

use crate::{Rect, Sprite};

/// Paths are drawn this many times as large and averaged, for more shades along shallow edges.
const OVERSAMPLE: usize = 4;

/// How far the handles of a cubic curve reach for it to be a quarter of a circle of radius 1.
pub(super) const ARC: f32 = 0.552_284_8;

/// How much of each pixel a figure covers, from 0 to 255.
pub(super) struct Mask {
    pub width: i32,
    pub height: i32,
    coverage: Vec<u8>,
}

impl Mask {
    pub fn new(width: u32, height: u32) -> Self {
        Self {
            width: width as i32,
            height: height as i32,
            coverage: vec![0; (width * height) as usize],
        }
    }

    pub fn size(&self) -> (f32, f32) {
        (self.width as f32, self.height as f32)
    }

    /// Sets a rectangle, or as much of it as is on the mask.
    pub fn set(&mut self, x: Range<i32>, y: Range<i32>, coverage: u8) {
        for row in y.start.max(0)..y.end.min(self.height) {
            for col in x.start.max(0)..x.end.min(self.width) {
                self.coverage[(row * self.width + col) as usize] = coverage;
            }
        }
    }

    pub fn fill(&mut self, build: impl FnOnce(&mut PathBuilder)) {
        self.add(path(build), FillRule::EvenOdd);
    }

    pub fn stroke(&mut self, width: f32, line_cap: LineCap, build: impl FnOnce(&mut PathBuilder)) {
        let stroke = Stroke { width, line_cap, ..Stroke::default() };
        self.add(path(build).and_then(|p| p.stroke(&stroke, OVERSAMPLE as f32)), FillRule::Winding);
    }

    /// A straight line, a little longer than asked so that it meets the next cell's.
    pub fn line(&mut self, width: f32, (from_x, from_y): (f32, f32), (to_x, to_y): (f32, f32)) {
        self.stroke(width, LineCap::Square, |path| {
            path.move_to(from_x, from_y);
            path.line_to(to_x, to_y);
        });
    }

    fn add(&mut self, path: Option<Path>, rule: FillRule) {
        let width = self.width as usize;
        let height = self.height as usize;
        let large = tiny_skia::Mask::new((width * OVERSAMPLE) as u32, (height * OVERSAMPLE) as u32);
        let Some(path) = path else { return };
        let Some(mut large) = large else { return };
        let enlarge = Transform::from_scale(OVERSAMPLE as f32, OVERSAMPLE as f32);
        let anti_alias = true;
        large.fill_path(&path, rule, anti_alias, enlarge);
        for (index, coverage) in self.coverage.iter_mut().enumerate() {
            let block =
                &large.data()[(index / width * width * OVERSAMPLE + index % width) * OVERSAMPLE..];
            let samples = block
                .chunks(width * OVERSAMPLE)
                .take(OVERSAMPLE)
                .flat_map(|row| &row[..OVERSAMPLE]);
            let sum: usize = samples.map(|&sample| usize::from(sample)).sum();
            *coverage = (*coverage).max(((sum + OVERSAMPLE.pow(2) / 2) / OVERSAMPLE.pow(2)) as u8);
        }
    }

    pub fn flip_horizontally(&mut self) {
        for row in self.coverage.chunks_mut(self.width.max(1) as usize) {
            row.reverse();
        }
    }

    pub fn flip_vertically(&mut self) {
        // Reversing all pixels flips both ways, so the horizontal flip is then undone.
        self.coverage.reverse();
        self.flip_horizontally();
    }

    /// Cuts off the empty margins. `None` if nothing was drawn.
    pub fn into_sprite(self) -> Option<Sprite> {
        Sprite::cropped(Rect::between(0, 0, self.width, self.height), &self.coverage)
    }
}

fn path(build: impl FnOnce(&mut PathBuilder)) -> Option<Path> {
    let mut builder = PathBuilder::new();
    build(&mut builder);
    builder.finish()
}
