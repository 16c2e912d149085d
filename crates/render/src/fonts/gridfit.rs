//! Draws the bundled text faces with fontdue, fitted to the pixel grid.
//!
//! fontdue does not hint, and a horizontal stroke that falls between two rows of pixels is a grey
//! smear. So a glyph is drawn several times too large, and shrunk unevenly: the heights at which
//! the font has its horizontal strokes land on whole pixels, and what lies between is stretched.

use std::sync::OnceLock;

use crate::{Rect, Sprite};

/// About how large a glyph is drawn before it is shrunk, in pixels to the em.
const LARGE: f32 = 64.0;

/// Which heights matter for a glyph, besides the baseline and the top of capitals.
#[derive(Clone, Copy)]
pub(super) enum Strokes {
    /// The bar of `e`, and the top of `x`.
    SmallLetters,
    /// The bar of `H`.
    Capitals,
    /// The bars of `-` and `=`, which arrows and other ligatures share.
    Signs,
}

impl Strokes {
    /// `None` for symbols, which are often round, and would only turn lopsided.
    pub fn of(character: char) -> Option<Self> {
        match character {
            '+' | '-' | '=' | '←' | '→' | '–' | '—' | '−' => Some(Self::Signs),
            _ if character.is_uppercase() || character.is_numeric() => Some(Self::Capitals),
            _ if character.is_alphabetic() => Some(Self::SmallLetters),
            _ => character.is_ascii().then_some(Self::Capitals),
        }
    }
}

/// A face's outlines. fontdue reads them all at once, so that waits until one is needed.
pub(super) struct Outlines {
    pub data: &'static [u8],
    font: OnceLock<fontdue::Font>,
}

impl Outlines {
    pub const fn new(data: &'static [u8]) -> Self {
        Self { data, font: OnceLock::new() }
    }

    fn font(&self) -> &fontdue::Font {
        let settings = fontdue::FontSettings { scale: LARGE, ..Default::default() };
        self.font.get_or_init(|| {
            fontdue::Font::from_bytes(self.data, settings).expect("bundled fonts are valid")
        })
    }

    /// A glyph, placed relative to the start of its baseline. Without `strokes`, as designed.
    pub fn draw(&self, id: u16, size: f32, strokes: Option<Strokes>) -> Option<Sprite> {
        let times = (LARGE / size).round().max(1.0);
        let (large, coverage) = self.font().rasterize_indexed(id, size * times);
        let stretch =
            strokes.map_or(Stretch(vec![(0.0, 0.0)]), |strokes| self.stretch(size, strokes));
        // The height, in small pixels above the baseline, of the top of a large row.
        let height_of =
            |row: usize| stretch.apply((large.ymin + (large.height - row) as i32) as f32 / times);
        let column_of = |col: usize| (large.xmin + col as i32).div_euclid(times as i32);
        let (top, bottom) = (height_of(0).ceil() as i32, height_of(large.height).floor() as i32);
        let rect =
            Rect::between(column_of(0), -top, column_of(large.width.max(1) - 1) + 1, -bottom);

        let mut sums = vec![0.0; rect.area()];
        for (index, row) in coverage.chunks_exact(large.width.max(1)).enumerate() {
            let (high, low) = (height_of(index), height_of(index + 1));
            for y in (low.floor() as i32).max(bottom)..(high.ceil() as i32).min(top) {
                let share = (high.min((y + 1) as f32) - low.max(y as f32)) / times;
                let sums = &mut sums[(top - 1 - y) as usize * rect.width as usize..];
                for (col, &coverage) in row.iter().enumerate().filter(|(_, c)| **c > 0) {
                    sums[(column_of(col) - rect.x) as usize] += share * f32::from(coverage);
                }
            }
        }
        let mask: Vec<_> = sums.into_iter().map(|sum| (sum + 0.5) as u8).collect();
        Sprite::cropped(rect, &mask)
    }

    fn stretch(&self, size: f32, strokes: Strokes) -> Stretch {
        let span = |character| {
            let bounds = self.font().metrics(character, size).bounds;
            (bounds.ymin, bounds.ymin + bounds.height)
        };
        let (low, high) = span('-');
        let (thick, whole) = (high - low, (high - low).round().max(1.0));
        // The edges of a stroke, and where they go for it to be centred on `to`.
        let stroke = |centre: f32, to: f32| {
            let to = (to - whole / 2.0).round();
            [(centre - thick / 2.0, to), (centre + thick / 2.0, to + whole)]
        };
        let (small, capital) = (span('x').1, span('H').1);
        let mut knots = vec![(0.0, 0.0)];
        match strokes {
            Strokes::Capitals => knots.extend(stroke(capital * 0.515, capital.round() * 0.515)),
            Strokes::SmallLetters => {
                // Rounding up keeps the counters of small letters open.
                let fitted = (small + 0.8).floor();
                knots.extend(stroke(small / 2.0, fitted / 2.0));
                knots.push((small, fitted));
            }
            Strokes::Signs => {
                let (axis, apart) = ((low + high) / 2.0, (span('=').1 - span('=').0 - thick) / 2.0);
                let fitted = stroke(axis, axis)[0].1 + whole / 2.0;
                let steps = [-1.0, 0.0, 1.0].into_iter();
                knots.extend(
                    steps.flat_map(|step| {
                        stroke(axis + step * apart, fitted + step * apart.round())
                    }),
                );
            }
        }
        knots.push((capital, capital.round()));
        // At tiny sizes there are fewer rows than strokes.
        knots.dedup_by(|next, kept| next.0 <= kept.0 || next.1 < kept.1);
        Stretch(knots)
    }
}

/// Heights as designed and as drawn, both rising.
struct Stretch(Vec<(f32, f32)>);

impl Stretch {
    fn apply(&self, height: f32) -> f32 {
        let next = self.0.partition_point(|knot| knot.0 <= height);
        let (from, to) = self.0[next.saturating_sub(1)];
        let slope =
            self.0.get(next).filter(|_| next > 0).map_or(1.0, |end| (end.1 - to) / (end.0 - from));
        to + (height - from) * slope
    }
}
