//! Has fontdue read only some glyphs of a face.
//!
//! fontdue outlines every glyph that a face's character map leads to, which takes longer than drawing a
//! window's first frame. So it is given a copy of the face with a map that leads to just a few.

use fontdue::{Font, FontSettings};
use swash::{FontRef, GlyphId, tag_from_bytes};

/// Reads these `glyphs` of the bundled `face`, for drawing at about `scale` pixels to the em. They keep
/// their ids, and stand for the characters from the space upwards.
pub(super) fn read(face: FontRef<'_>, glyphs: &[GlyphId], scale: f32) -> Font {
    let old_map = face.table(tag_from_bytes(b"cmap")).expect("bundled fonts have a map");
    let start = old_map.as_ptr().addr() - face.data.as_ptr().addr();
    let new_map = character_map(glyphs);
    let mut copy = face.data.to_vec();
    copy[start..][..new_map.len()].copy_from_slice(&new_map);
    let settings = FontSettings { scale, load_substitutions: false, ..FontSettings::default() };
    Font::from_bytes(copy, settings).expect("bundled fonts are valid")
}

/// An OpenType `cmap` table with one subtable, of format 6: a list of glyphs for a range of characters.
fn character_map(glyphs: &[GlyphId]) -> Vec<u8> {
    let count = glyphs.len() as u16;
    // The version, and how many subtables there are.
    let header = [0, 1];
    // Unicode, its basic plane, and the two halves of the subtable's offset.
    let record = [0, 3, 0, 12];
    // The format, its length in bytes, no language, the first character, and how many there are.
    let subtable = [6, 10 + 2 * count, 0, u16::from(b' '), count];
    let words = [&header[..], &record, &subtable, glyphs].concat();
    words.into_iter().flat_map(u16::to_be_bytes).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fonts::Face;

    #[test]
    fn a_glyph_that_is_read_alone_looks_as_it_does_in_the_whole_face() {
        for face in Face::bundled_text() {
            let face = face.font();
            let settings = FontSettings { scale: 64.0, ..FontSettings::default() };
            let whole = Font::from_bytes(face.data, settings).unwrap();
            let mut drawn = 0;
            for id in 0..whole.glyph_count() {
                let (metrics, coverage) = whole.rasterize_indexed(id, 30.0);
                // The others are blank, or no text leads to them.
                if !coverage.is_empty() {
                    let alone = read(face, &[id], 64.0).rasterize_indexed(id, 30.0);
                    assert_eq!(alone, (metrics, coverage), "glyph {id}");
                    drawn += 1;
                }
            }
            assert!(drawn > 1000);
        }
    }
}
