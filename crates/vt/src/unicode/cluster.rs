//! Grapheme clusters: which characters join into one cell, and how wide that cell is.

use unicode_width::UnicodeWidthStr;

use super::property::{ROLES, Role, WITH_ROLES};
use super::{Class, class};

/// The most bytes in one cell. The longest emoji has 35.
pub const MAX_CLUSTER: usize = 64;

static TABLE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/roles"));

/// What the table says of one character.
struct Properties {
    role: Role,
    /// The columns that it takes by itself.
    width: usize,
}

#[inline]
fn look_up(c: char) -> Properties {
    let [low, high] = WITH_ROLES;
    let code = c as usize;
    let entry = match code {
        _ if low.contains(&code) => TABLE[code],
        _ if high.contains(&code) => TABLE[low.len() + code - high.start],
        _ => {
            return Properties {
                role: Role::Other,
                width: 1 + usize::from(class(c) == Class::Wide),
            };
        }
    };
    Properties { role: ROLES[usize::from(entry & 31)], width: usize::from(entry >> 5) }
}

/// The columns that `c` takes by itself.
pub fn width(c: char) -> usize {
    look_up(c).width
}

/// What decides whether the next character goes on with a cluster.
#[derive(Clone, Copy, Debug)]
struct Tail {
    last: Role,
    /// A pictograph has come, and since then only extending characters and perhaps a joiner.
    pictograph: bool,
    /// A linker has come, and since then only what may stand inside a conjunct.
    linked: bool,
}

impl Tail {
    const START: Self = Self { last: Role::Control, pictograph: false, linked: false };

    /// Whether a character of `role` goes on with the cluster, and the tail after it.
    #[inline(always)]
    fn step(self, role: Role) -> (bool, Self) {
        use Role::*;
        let extends = matches!(role, Extend | NonJoiner | Joiner | Linker);
        let continues = match (self.last, role) {
            (Control, _) | (_, Control) => false,
            (Prepend, _) | (_, SpacingMark) | (RegionalIndicator, RegionalIndicator) => true,
            (L, L | V | Lv | Lvt) | (V | Lv, V | T) | (T | Lvt, T) => true,
            (Joiner, Pictograph) => self.pictograph,
            (_, Consonant) => self.linked,
            _ => extends,
        };
        let flag = (self.last, role) == (RegionalIndicator, RegionalIndicator);
        let next = Self {
            last: if flag { Other } else { role },
            pictograph: role == Pictograph || self.pictograph && extends && self.last != Joiner,
            linked: matches!(role, Linker | BaseLinker)
                || self.linked && matches!(role, Extend | Joiner),
        };
        (continues, next)
    }
}

/// A cell's text so far.
#[derive(Clone, Copy, Debug)]
pub struct Cluster {
    /// In bytes.
    pub len: usize,
    pub width: usize,
    /// Whether all its characters are plain.
    pub plain: bool,
    first: char,
    tail: Tail,
}

impl Cluster {
    #[inline]
    pub fn new(first: char) -> Self {
        let Properties { role, width } = look_up(first);
        let plain = class(first) != Class::Special;
        let (_, tail) = Tail::START.step(role);
        Self { len: first.len_utf8(), width, plain, first, tail }
    }

    /// The cluster of a cell, however it came about.
    pub fn of_cell(text: &str, width: usize) -> Self {
        let mut chars = text.chars();
        let first = Self::new(chars.next().unwrap_or(' '));
        let mut tail = first.tail;
        for c in chars {
            (_, tail) = tail.step(look_up(c).role);
        }
        Self { len: text.len(), width, plain: false, tail, ..first }
    }

    /// The cluster once `c` has joined it, if it does. A character of no width always does, and
    /// without `clustering` no other. ASCII and controls never do.
    #[inline(always)]
    pub fn with(self, c: char, clustering: bool) -> Option<Self> {
        if c < '\u{a0}' {
            return None;
        }
        let Properties { role, width: own_width } = look_up(c);
        let len = self.len + c.len_utf8();
        let (continues, tail) = self.tail.step(role);
        let width = match c {
            _ if len > MAX_CLUSTER => return None,
            '\u{fe0e}' | '\u{fe0f}' if clustering && self.len == self.first.len_utf8() => {
                selected_width(self.first, c)
            }
            _ if own_width == 0 => self.width,
            _ if clustering && continues => 2,
            _ => return None,
        };
        Some(Self { len, width, plain: self.plain && class(c) != Class::Special, tail, ..self })
    }

    /// The cluster that `text` starts with, for as long as it does not get narrower. There is none
    /// if the first character has no width.
    #[inline(always)]
    pub fn starting(text: &str) -> Option<Self> {
        let mut chars = text.chars();
        let mut cluster = Some(Self::new(chars.next()?)).filter(|first| first.width > 0)?;
        while let Some(longer) = chars.next().and_then(|c| cluster.with(c, true))
            && longer.width >= cluster.width
        {
            cluster = longer;
        }
        Some(cluster)
    }
}

/// The width of `base` in the presentation, as text or as emoji, that `selector` asks for.
fn selected_width(base: char, selector: char) -> usize {
    let mut bytes = [0; 8];
    let len = base.encode_utf8(&mut bytes).len();
    let len = len + selector.encode_utf8(&mut bytes[len..]).len();
    str::from_utf8(&bytes[..len]).map_or(1, |text| text.width().clamp(1, 2))
}

#[cfg(test)]
mod tests {
    use unicode_segmentation::UnicodeSegmentation;

    use super::*;

    #[test]
    fn the_rules_agree_with_unicode_segmentation() {
        let mut by_role = vec![Vec::new(); ROLES.len()];
        for c in ('\u{a0}'..'\u{20100}').chain('\u{e0000}'..'\u{e0200}') {
            by_role[look_up(c).role as usize].push(c);
        }
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..30_000 {
            // Few roles in each text make the long patterns likely.
            let roles = [(); 3].map(|()| &by_role[rng.usize(..ROLES.len())]);
            let pick = |_| roles[rng.usize(..3)];
            let lists: Vec<_> = (0..6).map(pick).collect();
            let text: String = lists.iter().map(|list| list[rng.usize(..list.len())]).collect();
            let mut tail = Tail::START;
            let starts = text.char_indices().filter_map(|(at, c)| {
                let continues;
                (continues, tail) = tail.step(look_up(c).role);
                (!continues).then_some(at)
            });
            let expected = text.grapheme_indices(true).map(|(at, _)| at);
            assert!(starts.eq(expected), "{}", text.escape_unicode());
        }
    }
}
