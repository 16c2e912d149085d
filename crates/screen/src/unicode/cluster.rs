//! Grapheme clusters: which characters join into one cell, and how wide that cell is.

use super::property::{ROLES, Role, SELECTABLE, WIDTH_SHIFT, WITH_ROLES};
use super::{Class, class};

/// The most bytes in one cell. The longest emoji has 35.
pub const MAX_CLUSTER: usize = 64;

static TABLE: &[u8; 0x21000] = include_bytes!(concat!(env!("OUT_DIR"), "/roles"));

/// Which characters join the cell before them. One of no width always does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Joining {
    /// No other does, so widths add up as C's `wcwidth` gives them.
    Marks,
    /// A skin tone does too, and U+FE0F widens the sign before it, as fish counts.
    Fish,
    /// The parts of an emoji do too, but each letter of a syllable has a cell of its own.
    Emoji,
    /// Each goes on with its cluster, which takes two columns at most.
    Clusters,
}

/// What the table says of one character.
#[derive(Clone, Copy)]
struct Properties(u8);

impl Properties {
    #[inline(always)]
    fn of(c: char) -> Self {
        let [low, high] = WITH_ROLES;
        let code = c as usize;
        Self(match code {
            _ if low.contains(&code) => TABLE[code],
            _ if high.contains(&code) => TABLE[low.len() + code - high.start],
            _ => (1 + u8::from(class(c) == Class::Wide)) << WIDTH_SHIFT | Role::Other as u8,
        })
    }

    /// Its index in [`ROLES`].
    #[inline(always)]
    fn role(self) -> usize {
        usize::from(self.0) % (1 << WIDTH_SHIFT)
    }

    #[inline(always)]
    fn width(self) -> usize {
        usize::from((self.0 & !SELECTABLE) >> WIDTH_SHIFT)
    }

    #[inline(always)]
    fn is_skin_tone(self) -> bool {
        self.width() == 2 && self.role() == Role::Extend as usize
    }

    /// Whether it takes a column and is no part of an emoji.
    #[inline(always)]
    fn is_letter(self) -> bool {
        let of_emoji = [Role::Pictograph as usize, Role::RegionalIndicator as usize];
        self.width() == 1 && !of_emoji.contains(&self.role())
    }
}

/// The columns that `c` adds to a text in which only characters of no width join a cell.
#[inline]
pub fn width(c: char) -> usize {
    Properties::of(c).width()
}

/// What decides whether the next character goes on with a cluster: the last one's role, and two flags.
#[derive(Clone, Copy, Debug)]
struct Tail(u8);

impl Tail {
    const START: Self = Self(Role::Control as u8);
    /// A pictograph has come, and since then only extending characters and perhaps a joiner.
    const PICTOGRAPH: u8 = 0x20;
    /// A linker has come, and since then only what may stand inside a conjunct.
    const LINKED: u8 = 0x40;
    /// In an entry of [`STEPS`], this says that the character goes on with the cluster.
    const CONTINUES: u8 = 0x80;

    /// Whether a character goes on with the cluster, and the tail after it.
    #[inline(always)]
    fn step(self, next: Properties) -> (bool, Self) {
        let entry = STEPS[usize::from(self.0 & !Self::CONTINUES)][next.role()];
        (entry & Self::CONTINUES != 0, Self(entry))
    }

    /// The rules of Unicode Standard Annex 29, as an entry of [`STEPS`].
    const fn rule(last: Role, flags: u8, role: Role) -> u8 {
        use Role::*;
        let pictograph = flags & Self::PICTOGRAPH != 0;
        let linked = flags & Self::LINKED != 0;
        let extends = matches!(role, Extend | NonJoiner | Joiner | Linker);
        let continues = match (last, role) {
            (Control, _) | (_, Control) => false,
            (Prepend, _) | (_, SpacingMark) | (RegionalIndicator, RegionalIndicator) => true,
            (L, L | V | Lv | Lvt) | (V | Lv, V | T) | (T | Lvt, T) => true,
            (Joiner, Pictograph) => pictograph,
            (_, Consonant) => linked,
            _ => extends,
        };
        let ends_flag = matches!((last, role), (RegionalIndicator, RegionalIndicator));
        let mut entry = if ends_flag { Other } else { role } as u8;
        if matches!(role, Pictograph) || pictograph && extends && !matches!(last, Joiner) {
            entry |= Self::PICTOGRAPH;
        }
        if matches!(role, Linker | BaseLinker) || linked && matches!(role, Extend | Joiner) {
            entry |= Self::LINKED;
        }
        if continues { entry | Self::CONTINUES } else { entry }
    }
}

/// [`Tail::rule`] for each tail and role, because its branches cannot be predicted in real text.
static STEPS: [[u8; 32]; 128] = {
    let mut steps = [[0; 32]; 128];
    let mut index = 0;
    while index < 128 * 32 {
        let (tail, role) = (index / 32, index % 32);
        if tail % 32 < ROLES.len() && role < ROLES.len() {
            steps[tail][role] = Tail::rule(ROLES[tail % 32], tail as u8, ROLES[role]);
        }
        index += 1;
    }
    steps
};

/// A cell's text so far.
#[derive(Clone, Copy, Debug)]
pub struct Cluster {
    /// Its bytes.
    pub len: usize,
    /// Its columns.
    pub width: usize,
    /// It is one character, whose width a selector would choose.
    selectable: bool,
    tail: Tail,
}

impl Cluster {
    /// The cluster of one character.
    #[inline(always)]
    pub fn new(first: char, joining: Joining) -> Self {
        Self::of_char(first.len_utf8(), Properties::of(first), joining)
    }

    #[inline(always)]
    fn of_char(len: usize, properties: Properties, joining: Joining) -> Self {
        // Half a flag is drawn as a letter in a box, as large as an emoji.
        let is_half_flag = matches!(joining, Joining::Emoji | Joining::Clusters)
            && properties.role() == Role::RegionalIndicator as usize;
        Self {
            len,
            width: properties.width() + usize::from(is_half_flag),
            selectable: properties.0 & SELECTABLE != 0,
            tail: Tail::START.step(properties).1,
        }
    }

    /// The cluster of a cell, however it came about.
    pub fn of_cell(text: &str, width: usize) -> Self {
        let mut chars = super::without_leading_mark(text).chars();
        let mut cluster = Self::new(chars.next().unwrap_or(' '), Joining::Clusters);
        for c in chars {
            (_, cluster.tail) = cluster.tail.step(Properties::of(c));
            cluster.selectable = false;
        }
        Self { len: text.len(), width, ..cluster }
    }

    /// The cluster once `c` has joined it, if it does. ASCII and controls never do.
    #[inline(always)]
    pub fn with(self, c: char, joining: Joining) -> Option<Self> {
        self.with_char(c, c.len_utf8(), Properties::of(c), joining)
    }

    #[inline(always)]
    fn with_char(
        self,
        c: char,
        len: usize,
        properties: Properties,
        joining: Joining,
    ) -> Option<Self> {
        let clustering = match joining {
            Joining::Marks => false,
            Joining::Fish => properties.is_skin_tone(),
            Joining::Emoji => !properties.is_letter(),
            Joining::Clusters => true,
        };
        let (continues, tail) = self.tail.step(properties);
        let has_width = properties.width() > 0;
        let len = self.len + len;
        if has_width && !(continues && clustering) || c < '\u{a0}' || len > MAX_CLUSTER {
            return None;
        }
        let mut width = if has_width { 2 } else { self.width };
        let selects = match c {
            '\u{fe0e}' => clustering,
            '\u{fe0f}' => joining != Joining::Marks,
            _ => false,
        };
        if self.selectable && selects {
            width = 1 + usize::from(c == '\u{fe0f}');
        }
        Some(Self { len, width, selectable: false, tail })
    }
}

/// The cells that a terminal makes of `text`, each with its width. A character of no width that has no
/// cell to join, such as a control, comes by itself.
#[inline]
pub fn clusters(text: &str) -> impl Iterator<Item = (&str, usize)> {
    joined_cells(text, Joining::Clusters)
}

/// Like [`clusters`], for any way of joining.
#[inline]
pub fn joined_cells(mut text: &str, joining: Joining) -> impl Iterator<Item = (&str, usize)> {
    std::iter::from_fn(move || {
        let mut chars = text.chars();
        let mut cluster = Cluster::new(chars.next()?, joining);
        while cluster.width > 0
            && let Some(longer) = chars.next().and_then(|c| cluster.with(c, joining))
        {
            cluster = longer;
        }
        let cell;
        (cell, text) = text.split_at(cluster.len);
        Some((cell, cluster.width))
    })
}

/// The columns that `text` takes in a terminal.
pub fn text_width(text: &str) -> usize {
    clusters(text).map(|(_, width)| width).sum()
}

/// Whole cells at the start of a text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fitted {
    /// Their bytes.
    pub len: usize,
    /// Their columns.
    pub width: usize,
    /// The byte at which the last one starts.
    pub last_start: usize,
}

/// As many of the [`joined_cells`] of `text` as fit in `room` columns. It stops early at a character
/// that has no cell to join, or that would make its cell narrower.
pub fn fit_clusters(text: &str, room: usize, joining: Joining) -> Fitted {
    // Each gets a loop of its own, which need not ask about `joining` for each character.
    match joining {
        Joining::Marks => fit(text, room, Joining::Marks),
        Joining::Fish => fit(text, room, Joining::Fish),
        Joining::Emoji => fit(text, room, Joining::Emoji),
        Joining::Clusters => fit(text, room, Joining::Clusters),
    }
}

#[inline(always)]
fn fit(text: &str, room: usize, joining: Joining) -> Fitted {
    let mut chars = text.char_indices();
    let first = chars.next().map(|(_, c)| Cluster::new(c, joining));
    let Some(mut open) = first.filter(|first| first.width > 0) else { return Fitted::default() };
    // The cells before the open one.
    let mut before = Fitted::default();
    let and = |before: Fitted, cluster: Cluster| Fitted {
        len: before.len + cluster.len,
        width: before.width + cluster.width,
        last_start: before.len,
    };
    while let Some((at, c)) = chars.next() {
        let len = chars.offset() - at;
        let properties = Properties::of(c);
        match open.with_char(c, len, properties, joining) {
            Some(longer) if longer.width >= open.width => open = longer,
            None if properties.width() > 0 && before.width + open.width < room => {
                before = and(before, open);
                open = Cluster::of_char(len, properties, joining);
            }
            _ => break,
        }
    }
    if before.width + open.width <= room { and(before, open) } else { before }
}

#[cfg(test)]
mod tests {
    use unicode_segmentation::UnicodeSegmentation;

    use super::*;

    #[test]
    fn the_rules_agree_with_unicode_segmentation() {
        let mut by_role = vec![Vec::new(); ROLES.len()];
        for c in ('\u{a0}'..'\u{20100}').chain('\u{e0000}'..'\u{e0200}') {
            by_role[Properties::of(c).role()].push(c);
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
                (continues, tail) = tail.step(Properties::of(c));
                (!continues).then_some(at)
            });
            let expected = text.grapheme_indices(true).map(|(at, _)| at);
            assert!(starts.eq(expected), "{}", text.escape_unicode());
        }
    }
}
