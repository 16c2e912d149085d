//! The properties that the build script puts in tables. It shares this file.

/// What a character does in the common case. Text without a `Special` character is *plain*: it can
/// be measured and cut into cells without any context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Starts a cell of one column.
    Narrow,
    /// Starts a cell of two columns.
    Wide,
    /// Joins the cell before it and leaves its width alone.
    Mark,
    /// Depends on its neighbours, or they on it.
    Special,
}

macro_rules! roles {
    ($($(#[$doc:meta])* $name:ident,)+) => {
        /// A character's part in the rules for grapheme clusters, in Unicode Standard Annex 29.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Role { $($(#[$doc])* $name,)+ }

        /// The roles by their numbers.
        pub const ROLES: &[Role] = &[$(Role::$name,)+];
    };
}

roles! {
    Other,
    Control,
    Prepend,
    /// An extending character that may stand inside an Indic conjunct.
    Extend,
    /// One that may not.
    NonJoiner,
    Joiner,
    /// An extending character that joins the next consonant.
    Linker,
    /// Another character that does.
    BaseLinker,
    SpacingMark,
    Consonant,
    Pictograph,
    RegionalIndicator,
    L,
    V,
    T,
    Lv,
    Lvt,
}

/// The code points that the table of roles covers, in its order. The rest are `Other`.
pub const WITH_ROLES: [std::ops::Range<usize>; 2] = [0..0x20000, 0xe0000..0xe1000];

/// An entry of that table has the role in its lowest bits, and the width from this bit on.
pub const WIDTH_SHIFT: u32 = 5;
/// An entry's highest bit says that U+FE0E makes the character narrow, and U+FE0F wide.
pub const SELECTABLE: u8 = 0x80;
