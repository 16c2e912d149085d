//! Builds the tables of `src/unicode`. The Unicode crates keep their properties private, and are
//! too slow to ask for each character, so this finds them by how a character behaves beside others.

#[path = "src/unicode/property.rs"]
#[expect(dead_code, reason = "only the crate reads roles back")]
mod property;

use std::path::PathBuf;

use property::{Class, Role, SELECTABLE, WIDTH_SHIFT, WITH_ROLES};
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

fn joined(chars: &[char]) -> bool {
    String::from_iter(chars).graphemes(true).nth(1).is_none()
}

fn role(c: char) -> Role {
    let joiner = '\u{200d}';
    let consonant = 'क';
    let linker = '\u{94d}';
    let [l, v, t] = ['\u{1100}', '\u{1161}', '\u{11a8}'];
    match c {
        '\u{3400}'..='\u{9fff}' | '\u{e000}'..='\u{f8ff}' => Role::Other,
        '\u{200d}' => Role::Joiner,
        '\u{1f1e6}'..='\u{1f1ff}' => Role::RegionalIndicator,
        _ if joined(&['a', c]) => match c {
            _ if joined(&[consonant, c, consonant]) => Role::Linker,
            _ if joined(&[consonant, linker, c, consonant]) => Role::Extend,
            _ if joined(&['👨', c, joiner, '👨']) => Role::NonJoiner,
            _ => Role::SpacingMark,
        },
        _ if joined(&[l, c]) || joined(&[c, c]) => match c {
            _ if joined(&[c, 'a']) => Role::Prepend,
            _ if joined(&[c, l]) => Role::L,
            _ if joined(&[t, c]) => Role::T,
            _ if joined(&[v, c]) => Role::V,
            _ if joined(&[c, v]) => Role::Lv,
            _ if joined(&[c, t]) => Role::Lvt,
            _ => Role::Other,
        },
        _ if joined(&[c, consonant]) => Role::BaseLinker,
        _ if !joined(&[c, joiner]) => Role::Control,
        _ if joined(&['👨', joiner, c]) => Role::Pictograph,
        _ if joined(&[consonant, linker, c]) => Role::Consonant,
        _ => Role::Other,
    }
}

/// Programs count with `wcwidth`, so this follows it where it differs from `unicode-width`.
fn width(c: char, role: Role) -> u8 {
    let usual = c.width().unwrap_or(0).min(2) as u8;
    match c {
        '\u{ad}' | '\u{17a4}' | '\u{17d8}' | '\u{a8fa}' | '\u{ff9e}' | '\u{ff9f}' => 1,
        '\u{2d7f}' => 0,
        // These spacing marks are viramas. Only the consonant after one widens the cell.
        '\u{1b44}' | '\u{a9c0}' | '\u{111c0}' | '\u{11235}' | '\u{1134d}' | '\u{116b6}' => 0,
        _ if usual > 0 => usual,
        _ => {
            u8::from(role == Role::Prepend || c.general_category() == GeneralCategory::SpacingMark)
        }
    }
}

/// Whether `c` has both a text and an emoji presentation, between which a selector chooses.
fn is_selectable(c: char, role: Role) -> bool {
    let width_with = |selector| String::from_iter([c, selector]).width();
    match c {
        // `unicode-width` keeps these wide as text, and `wcwidth` does not.
        '〰' | '〽' | '㊗' | '㊙' | '🈂' | '🈚' | '🈯' | '🈷' => true,
        _ if role != Role::Pictograph && !c.is_ascii() => false,
        _ => width_with('\u{fe0e}') != width_with('\u{fe0f}'),
    }
}

fn class(c: char, role: Role) -> Class {
    use Role::{Consonant, Control, Extend, Lv, Lvt, NonJoiner, Other, Pictograph};
    match (role, width(c, role)) {
        // These can change a cluster's width.
        _ if matches!(c, '\u{fe0e}' | '\u{fe0f}') => Class::Special,
        (Extend | NonJoiner, 0) => Class::Mark,
        (Other | Control | Consonant | Pictograph | Lv | Lvt, 1) => Class::Narrow,
        (Other | Control | Consonant | Pictograph | Lv | Lvt, 2) => Class::Wide,
        _ => Class::Special,
    }
}

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed=src/unicode/property.rs");
    // A surrogate never occurs; it takes the place of a control.
    let at = |code: usize| char::from_u32(code as u32).unwrap_or('\0');
    let roles: Vec<_> =
        WITH_ROLES.into_iter().flatten().map(|code| (at(code), role(at(code)))).collect();
    // Two bits for each character of the first four planes.
    let mut classes = vec![0; 0x40000 / 4];
    for code in 0..0x40000 {
        let role = if WITH_ROLES[0].contains(&code) { roles[code].1 } else { Role::Other };
        classes[code / 4] |= (class(at(code), role) as u8) << (code % 4 * 2);
    }
    let entry = |(c, role): (char, Role)| {
        let selectable = if is_selectable(c, role) { SELECTABLE } else { 0 };
        selectable | width(c, role) << WIDTH_SHIFT | role as u8
    };
    let roles: Vec<_> = roles.into_iter().map(entry).collect();
    let folder = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    std::fs::write(folder.join("classes"), classes)?;
    std::fs::write(folder.join("roles"), roles)
}
