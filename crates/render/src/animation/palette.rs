//! Turns a frame's pixels into indices of at most 256 colours.

use crate::{HashMap, Rect};

/// One frame of a GIF.
pub(crate) struct Indexed {
    pub pixels: Vec<u8>,
    /// Red, green and blue for each index.
    pub palette: Vec<u8>,
    /// The index of pixels that stay as they were.
    pub transparent: Option<u8>,
}

/// Gathers a frame's colours. Its buffers serve one frame after another.
#[derive(Default)]
pub(crate) struct Indexer {
    area: Rect,
    /// For each pixel of `area`, its place in `colors`; 0 where it stays as it was.
    numbers: Vec<u32>,
    colors: Vec<u32>,
    known: HashMap<u32, u32>,
}

impl Indexer {
    /// Starts a frame that covers `area` and changes nothing yet.
    pub fn start(&mut self, area: Rect) {
        self.area = area;
        self.numbers.clear();
        self.numbers.resize(area.area(), 0);
        self.colors = vec![0];
        self.known.clear();
        self.known.insert(0, 0);
    }

    /// Sets the pixels of one part of the frame. Each is opaque, or 0 to stay as it was.
    pub fn add<'a>(&mut self, part: Rect, rows: impl Iterator<Item = &'a [u32]>) {
        let at = part.offset(-self.area.x, -self.area.y);
        let targets = self.numbers.chunks_exact_mut(self.area.width as usize).skip(at.y as usize);
        // Neighbours mostly have the same colour, which then needs no lookup.
        let mut last_color = 0;
        let mut last_number = 0;
        for (numbers, row) in targets.zip(rows) {
            for (number, &color) in numbers[at.x as usize..].iter_mut().zip(row) {
                if color != last_color {
                    last_color = color;
                    last_number = *self.known.entry(color).or_insert_with(|| {
                        self.colors.push(color);
                        self.colors.len() as u32 - 1
                    });
                }
                *number = last_number;
            }
        }
    }

    /// The frame, in its exact colours if there are few enough.
    pub fn finish(&self) -> Indexed {
        let (palette, pixels) = if self.colors.len() <= 256 {
            (self.colors.clone(), self.numbers.iter().map(|&number| number as u8).collect())
        } else {
            let (palette, indices) = self.reduce();
            (palette, self.numbers.iter().map(|&number| indices[number as usize]).collect())
        };
        let palette = palette.iter().flat_map(|color| color.to_be_bytes().into_iter().skip(1));
        Indexed { pixels, palette: palette.collect(), transparent: Some(0) }
    }

    /// Picks 255 colours by cutting the worst box of similar colours in two, again and again.
    /// Returns them after the transparent entry, and the index for each of `colors`.
    fn reduce(&self) -> (Vec<u32>, Vec<u8>) {
        let shade = |(number, color): (usize, &u32)| {
            let [_, channels @ ..] = color.to_be_bytes();
            Shade { number, channels: channels.map(f64::from), count: 0.0 }
        };
        let mut shades: Vec<_> = self.colors.iter().enumerate().map(shade).collect();
        for run in self.numbers.chunk_by(|a, b| a == b) {
            shades[run[0] as usize].count += run.len() as f64;
        }
        let mut boxes = vec![ColorBox::new(&mut shades[1..])];
        while boxes.len() < 255 {
            let worst = (0..boxes.len()).max_by(|&a, &b| boxes[a].error.total_cmp(&boxes[b].error));
            let halves = boxes.swap_remove(worst.unwrap_or_default()).split();
            boxes.extend(halves);
        }
        let mut palette = vec![0];
        let mut indices = vec![0; self.colors.len()];
        for colors in boxes {
            for shade in colors.shades.iter() {
                indices[shade.number] = palette.len() as u8;
            }
            palette.push(self.colors[colors.typical()]);
        }
        (palette, indices)
    }
}

/// One of a frame's colours, and how many of its pixels have it.
struct Shade {
    number: usize,
    channels: [f64; 3],
    count: f64,
}

/// Colours that will share a palette entry.
struct ColorBox<'a> {
    shades: &'a mut [Shade],
    mean: [f64; 3],
    /// The channel in which they vary most, and by how much.
    axis: usize,
    error: f64,
}

impl<'a> ColorBox<'a> {
    fn new(shades: &'a mut [Shade]) -> Self {
        let sum =
            |value: &dyn Fn(&Shade) -> f64| shades.iter().map(|s| s.count * value(s)).sum::<f64>();
        let total = sum(&|_| 1.0);
        let mean = [0, 1, 2].map(|axis| sum(&|shade| shade.channels[axis]) / total);
        let errors =
            [0, 1, 2].map(|axis| sum(&|shade| (shade.channels[axis] - mean[axis]).powi(2)));
        let axis = (0..3).max_by(|&a, &b| errors[a].total_cmp(&errors[b])).unwrap_or_default();
        Self { shades, mean, axis, error: errors[axis] }
    }

    /// Cuts the box in two at its mean. While there are more colours than boxes, the box with the
    /// largest error has colours on both sides, so neither half is empty.
    fn split(self) -> [Self; 2] {
        let Self { shades, mean, axis, .. } = self;
        shades.sort_by_key(|shade| shade.channels[axis] > mean[axis]);
        let (low, high) =
            shades.split_at_mut(shades.partition_point(|s| s.channels[axis] <= mean[axis]));
        [Self::new(low), Self::new(high)]
    }

    /// The colour nearest the mean. One that fills most of the box, like a background, stays exact.
    fn typical(&self) -> usize {
        let distance = |shade: &Shade| {
            shade.channels.iter().zip(self.mean).map(|(a, b)| (a - b).powi(2)).sum::<f64>()
        };
        let nearest = self.shades.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        nearest.map_or(0, |shade| shade.number)
    }
}
