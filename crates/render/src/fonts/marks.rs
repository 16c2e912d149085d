//! Combining marks that the font of their letter lacks or misplaces. These *loose* marks are drawn by
//! themselves, from any font, and centred on the cell.

use std::sync::Arc;

use swash::text::{BidiClass, Category, Codepoint};

use super::raster::{MAX_CLUSTER, Rasterizer};
use super::shape::is_complex;
use super::{Cluster, Face, FontStyle, Fonts};
use crate::{Pixels, Sprite};

/// The canonical combining class of marks that stand above their letter.
const ABOVE: u8 = 230;

impl Rasterizer {
    /// Whether `mark` is a visible mark that `face` cannot put on `base`.
    pub(super) fn is_loose(&mut self, face: &Face, base: char, mark: char) -> bool {
        let is_mark = matches!(mark.category(), Category::NonspacingMark | Category::EnclosingMark);
        let is_invisible =
            matches!(mark, '\u{34f}' | '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}')
                || matches!(mark, '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..);
        if !is_mark || is_invisible || mark == base {
            return false;
        }
        if face.glyph(mark) == 0 {
            return true;
        }
        // There marks may take room, or change places with their letter.
        if is_complex(base) || is_complex(mark) {
            // But those that go with any script do not belong to its rules.
            let is_general = matches!(mark, '\u{300}'..='\u{36f}' | '\u{20d0}'..='\u{20ff}');
            return is_general && matches!(base.bidi_class(), BidiClass::R | BidiClass::AL);
        }
        // Some fonts give a mark a cell of its own. And where a letter has no anchor for a mark,
        // swash reads one from elsewhere in the font, many ems away.
        let text = String::from_iter([base, mark]);
        let glyphs = self.shape(face, &text, FontStyle::default(), 1.0, &[]);
        glyphs.iter().skip(1).any(|mark| mark.advance > 0.0 || mark.x.abs().max(mark.y.abs()) > 1.5)
    }
}

impl Fonts {
    /// `sprite`, which `face` has drawn for `cluster`, with the marks that it has left out.
    pub(super) fn add_loose_marks(
        &mut self,
        sprite: Sprite,
        face: &Face,
        cluster: Cluster<'_>,
    ) -> Sprite {
        if matches!(sprite.pixels, Pixels::Color(_)) || cluster.text.chars().nth(1).is_none() {
            return sprite;
        }
        let mut top = sprite.rect.y;
        let mut marks = Vec::new();
        for mark in cluster.text.chars().take(MAX_CLUSTER).skip(1) {
            let test =
                |rasterizer: &mut Rasterizer| Some(rasterizer.is_loose(face, cluster.base(), mark));
            if self.rasterizer.catching_panics(test) == Some(true)
                && let Some(mut drawn) = self.draw_mark(mark, cluster.style)
            {
                let ink = &mut drawn.rect;
                ink.x = ((cluster.cols * self.metrics.width) as i32 - ink.width as i32) / 2;
                if mark.combining_class() == ABOVE {
                    ink.y = ink.y.min(top - 1 - ink.height as i32);
                    top = ink.y;
                }
                ink.y = ink.y.min(self.metrics.height as i32 - ink.height as i32).max(0);
                marks.push(drawn);
            }
        }
        marks.push(sprite.clone());
        Sprite::merge(marks).unwrap_or(sprite)
    }

    /// A mark at its own height in the cell, from the first font that has it. It is not hinted, which
    /// can flatten a thin line to nothing.
    fn draw_mark(&mut self, mark: char, style: FontStyle) -> Option<Sprite> {
        let mut attempt = |face: &Arc<Face>| {
            let id = Some(face.glyph(mark)).filter(|&id| id != 0)?;
            self.rasterizer.catching_panics(|rasterizer| {
                rasterizer.glyph(face, id, style, &self.metrics, None)
            })
        };
        let text = [&self.text[style.index()], &self.bundled_text[style.index()]];
        let mut faces = text.into_iter().chain(&self.chosen_fallback).chain(&self.bundled_symbols);
        faces.find_map(&mut attempt).or_else(|| self.system.as_mut()?.find(mark, &mut attempt))
    }
}
