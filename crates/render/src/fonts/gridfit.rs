//! Draws the bundled text faces with fontdue, fitted to the pixel grid.
//!
//! fontdue does not hint, and a horizontal stroke that falls between two rows of pixels is a grey
//! smear. So a glyph is drawn several times too large, and shrunk unevenly: the heights at which
//! the font has its horizontal strokes land on whole pixels, and what lies between is stretched.

use std::sync::OnceLock;

use swash::{FontRef, GlyphId};

use super::partial;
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

/// A face's outlines. Those of ASCII are read together when the first is needed, and any other each
/// time that it is drawn.
pub(super) struct Outlines {
    pub data: &'static [u8],
    ascii: OnceLock<Ascii>,
}

struct Ascii {
    glyphs: Vec<GlyphId>,
    font: fontdue::Font,
}

impl Outlines {
    pub const fn new(data: &'static [u8]) -> Self {
        Self { data, ascii: OnceLock::new() }
    }

    fn face(&self) -> FontRef<'static> {
        FontRef::from_index(self.data, 0).expect("bundled fonts are valid")
    }

    fn ascii(&self) -> &Ascii {
        self.ascii.get_or_init(|| {
            let charmap = self.face().charmap();
            let glyphs: Vec<_> = (' '..='~').map(|character| charmap.map(character)).collect();
            Ascii { font: partial::read(self.face(), &glyphs, LARGE), glyphs }
        })
    }

    fn rasterize(&self, id: GlyphId, size: f32) -> (fontdue::Metrics, Vec<u8>) {
        let ascii = self.ascii();
        if ascii.glyphs.contains(&id) {
            return ascii.font.rasterize_indexed(id, size);
        }
        partial::read(self.face(), &[id], LARGE).rasterize_indexed(id, size)
    }

    /// A glyph, placed relative to the start of its baseline. Without `strokes`, it is not
    /// fitted to the grid.
    pub fn draw(&self, id: GlyphId, size: f32, strokes: Option<Strokes>) -> Option<Sprite> {
        let times = (LARGE / size).round().max(1.0);
        let (large, coverage) = self.rasterize(id, size * times);
        let stretch = match strokes {
            Some(strokes) => self.stretch(size, strokes),
            None => Stretch { knots: vec![Knot::BASELINE] },
        };
        // The height, in small pixels above the baseline, of the top of a large row.
        let height_of =
            |row: usize| stretch.apply((large.ymin + (large.height - row) as i32) as f32 / times);
        let column_of = |col: usize| (large.xmin + col as i32).div_euclid(times as i32);
        let top = height_of(0).ceil() as i32;
        let bottom = height_of(large.height).floor() as i32;
        let rect =
            Rect::between(column_of(0), -top, column_of(large.width.max(1) - 1) + 1, -bottom);

        let mut sums = vec![0.0; rect.area()];
        for (index, row) in coverage.chunks_exact(large.width.max(1)).enumerate() {
            let high = height_of(index);
            let low = height_of(index + 1);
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
        let bottom_and_top = |character| {
            let bounds = self.ascii().font.metrics(character, size).bounds;
            (bounds.ymin, bounds.ymin + bounds.height)
        };
        let (dash_bottom, dash_top) = bottom_and_top('-');
        let thickness = dash_top - dash_bottom;
        let drawn_thickness = thickness.round().max(1.0);
        // The lower and upper edge of a stroke whose centre is designed at one height, and is to be
        // drawn as near to another as whole pixels allow.
        let stroke = |designed: f32, wanted: f32| {
            let drawn = (wanted - drawn_thickness / 2.0).round();
            [
                Knot { designed: designed - thickness / 2.0, drawn },
                Knot { designed: designed + thickness / 2.0, drawn: drawn + drawn_thickness },
            ]
        };
        let (_, x_height) = bottom_and_top('x');
        let (_, cap_height) = bottom_and_top('H');
        let mut knots = vec![Knot::BASELINE];
        match strokes {
            Strokes::Capitals => {
                knots.extend(stroke(cap_height * 0.515, cap_height.round() * 0.515))
            }
            Strokes::SmallLetters => {
                // Rounding up keeps the counters of small letters open.
                let drawn = (x_height + 0.8).floor();
                knots.extend(stroke(x_height / 2.0, drawn / 2.0));
                knots.push(Knot { designed: x_height, drawn });
            }
            Strokes::Signs => {
                let axis = (dash_bottom + dash_top) / 2.0;
                let (equals_bottom, equals_top) = bottom_and_top('=');
                let apart = (equals_top - equals_bottom - thickness) / 2.0;
                let [lower_edge, _] = stroke(axis, axis);
                let drawn_axis = lower_edge.drawn + drawn_thickness / 2.0;
                for step in [-1.0, 0.0, 1.0] {
                    knots.extend(stroke(axis + step * apart, drawn_axis + step * apart.round()));
                }
            }
        }
        knots.push(Knot { designed: cap_height, drawn: cap_height.round() });
        // At tiny sizes there are fewer rows than strokes.
        knots.dedup_by(|next, kept| next.designed <= kept.designed || next.drawn < kept.drawn);
        Stretch { knots }
    }
}

/// A height above the baseline in the font's design, and the height at which it is drawn.
#[derive(Clone, Copy)]
struct Knot {
    designed: f32,
    drawn: f32,
}

impl Knot {
    const BASELINE: Self = Self { designed: 0.0, drawn: 0.0 };
}

/// Maps designed heights to drawn ones, in straight lines between knots that rise in both.
struct Stretch {
    knots: Vec<Knot>,
}

impl Stretch {
    fn apply(&self, height: f32) -> f32 {
        let next = self.knots.partition_point(|knot| knot.designed <= height);
        let start = self.knots[next.saturating_sub(1)];
        let slope = match self.knots.get(next) {
            Some(end) if next > 0 => (end.drawn - start.drawn) / (end.designed - start.designed),
            _ => 1.0,
        };
        start.drawn + (height - start.designed) * slope
    }
}
