//! The character sets G0 to G3, of which programs still use DEC's line drawing.

/// DEC Special Graphics, from `_` on.
const GRAPHICS: [char; 32] = [
    ' ', '◆', '▒', '␉', '␌', '␍', '␊', '°', '±', '␤', '␋', '┘', '┐', '┌', '└', '┼', '⎺', '⎻', '─',
    '⎼', '⎽', '├', '┤', '┴', '┬', '│', '≤', '≥', 'π', '≠', '£', '·',
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Charset {
    #[default]
    Ascii,
    Graphics,
    British,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Charsets {
    sets: [Charset; 4],
    /// The set in use.
    pub active: u8,
    /// The set for the next character only.
    pub single: Option<u8>,
}

impl Charsets {
    /// Puts the set that `name` stands for in `slot`. Unknown sets are ASCII.
    pub fn designate(&mut self, slot: u8, name: u8) {
        self.sets[usize::from(slot)] = match name {
            b'0' => Charset::Graphics,
            b'A' => Charset::British,
            _ => Charset::Ascii,
        };
    }

    /// Whether [`Charsets::translate`] would do nothing.
    #[inline]
    pub fn is_transparent(&self) -> bool {
        self.sets[usize::from(self.active & 3)] == Charset::Ascii && self.single.is_none()
    }

    pub fn translate(&mut self, c: char) -> char {
        match (self.sets[usize::from(self.single.take().unwrap_or(self.active))], c) {
            (Charset::Graphics, '_'..='~') => GRAPHICS[c as usize - '_' as usize],
            (Charset::British, '#') => '£',
            _ => c,
        }
    }

    /// Appends the output that turns the initial state into this one.
    pub fn dump(&self, out: &mut String) {
        for (slot, set) in "()*+".chars().zip(self.sets) {
            match set {
                Charset::Ascii => {}
                Charset::Graphics => out.extend(['\x1b', slot, '0']),
                Charset::British => out.extend(['\x1b', slot, 'A']),
            }
        }
        out.push_str(["", "\x0e", "\x1bn", "\x1bo"][usize::from(self.active)]);
        match self.single {
            None => {}
            Some(2) => out.push_str("\x1bN"),
            Some(_) => out.push_str("\x1bO"),
        }
    }
}
