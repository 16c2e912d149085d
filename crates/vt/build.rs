//! Builds the table behind `unicode::class`: two bits for each character of the first four planes.
//!
//! The Unicode crates keep their properties private, so each character is classed by how it
//! behaves beside others.

use std::path::PathBuf;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthChar;

const NARROW: u8 = 0;
const WIDE: u8 = 1;
const MARK: u8 = 2;
const SPECIAL: u8 = 3;

fn joined(chars: &[char]) -> bool {
    String::from_iter(chars).graphemes(true).nth(1).is_none()
}

fn class(c: char) -> u8 {
    match (c, c.width()) {
        // These change a cluster's width, reach forward, or have a width of our own choosing.
        ('\u{200d}' | '\u{fe0e}' | '\u{fe0f}' | '\u{ad}' | '\u{ff9e}' | '\u{ff9f}', _) => SPECIAL,
        ('\u{3400}'..='\u{9fff}' | '\u{20000}'.., Some(2)) => WIDE,
        // A virama joins the consonants on both sides.
        (_, Some(0)) if joined(&['a', c]) && !joined(&['क', c, 'क']) => MARK,
        // Whatever joins a letter on either side also joins itself, as do flags and Hangul jamo.
        (_, Some(1)) if !joined(&[c, c]) => NARROW,
        (_, Some(2)) if !joined(&[c, c]) => WIDE,
        _ => SPECIAL,
    }
}

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let mut table = vec![0; 0x40000 / 4];
    for code in 0..0x40000 {
        table[code as usize / 4] |= char::from_u32(code).map_or(SPECIAL, class) << (code % 4 * 2);
    }
    let folder = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    std::fs::write(folder.join("classes"), table)
}
