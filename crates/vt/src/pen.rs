//! What a cell is written with: its style, link and protection, in a form that compares quickly.

use std::sync::Arc;

use oriel_screen::{Attrs, Color, Link, Rgb, Style, Underline};

// Where each field starts in `Pen::bits`. The lowest eight bits are the `Attrs`.
const FG: u32 = 8;
const BG: u32 = 33;
const UNDERLINE: u32 = 58;
const PROTECTION: u32 = 61;
const COLOR_MASK: u64 = (1 << 25) - 1;
/// Marks a packed colour as RGB. Without it, 0 is the default and the rest are an index plus one.
const DIRECT: u32 = 1 << 24;
/// The bits of a packed colour that is not RGB.
const INDEXED_BITS: u32 = 9;
const INDEXED_MASK: u64 = (1 << INDEXED_BITS) - 1;
/// The bits of `Pen::bits` that hold colours.
const COLORS: u64 = COLOR_MASK << FG | COLOR_MASK << BG;

/// The two ways in which a cell can be kept from erasure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u64)]
pub enum Protection {
    /// DECSCA, which the selective erases respect.
    Dec = 1 << PROTECTION,
    /// SPA, which every erase but the rectangular ones respects.
    Iso = 2 << PROTECTION,
}

/// The default pen is all zeros, and the commonest fields take the lowest bits, so that a stored
/// pen is short.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pen {
    pub bits: u64,
    pub underline_color: u32,
    pub link: Option<Arc<Link>>,
}

fn pack(color: Color) -> u32 {
    match color {
        Color::Default => 0,
        Color::Indexed(index) => u32::from(index) + 1,
        Color::Rgb(Rgb(r, g, b)) => DIRECT | u32::from_be_bytes([0, r, g, b]),
    }
}

fn unpack(code: u32) -> Color {
    match code {
        0 => Color::Default,
        DIRECT.. => Color::Rgb(Rgb::hex(code)),
        _ => Color::Indexed((code - 1) as u8),
    }
}

impl Pen {
    pub const DEFAULT: Self = Self { bits: 0, underline_color: 0, link: None };

    #[inline]
    pub fn is_default(&self) -> bool {
        self.bits == 0 && self.underline_color == 0 && self.link.is_none()
    }

    /// The pen of cells that are erased while this one is in use: only its background.
    #[inline]
    pub fn eraser(&self) -> Self {
        Self { bits: self.bits & COLOR_MASK << BG, ..Self::DEFAULT }
    }

    pub fn style(&self) -> Style {
        use Underline::{Curly, Dashed, Dotted, Double, Single};
        Style {
            fg: unpack((self.bits >> FG & COLOR_MASK) as u32),
            bg: unpack((self.bits >> BG & COLOR_MASK) as u32),
            underline_color: unpack(self.underline_color),
            underline: [Underline::None, Single, Double, Curly, Dotted, Dashed]
                [(self.bits >> UNDERLINE & 7) as usize],
            attrs: Attrs::from_bits_retain(self.bits as u8),
        }
    }

    /// SGR 0, which leaves the link and the protection.
    pub fn reset_style(&mut self) {
        self.bits &= Protection::Dec as u64 | Protection::Iso as u64;
        self.underline_color = 0;
    }

    pub fn set_attrs(&mut self, attrs: Attrs, on: bool) {
        self.set_bits(attrs.bits().into(), on);
    }

    pub fn set_fg(&mut self, color: Color) {
        self.bits = self.bits & !(COLOR_MASK << FG) | u64::from(pack(color)) << FG;
    }

    pub fn set_bg(&mut self, color: Color) {
        self.bits = self.bits & !(COLOR_MASK << BG) | u64::from(pack(color)) << BG;
    }

    pub fn set_underline_color(&mut self, color: Color) {
        self.underline_color = pack(color);
    }

    /// Sets the underline by its number in SGR `4:n`. Unknown shapes are single.
    pub fn set_underline(&mut self, shape: u16) {
        let shape = if shape > 5 { 1 } else { u64::from(shape) };
        self.bits = self.bits & !(7 << UNDERLINE) | shape << UNDERLINE;
    }

    pub fn has(&self, protection: Protection) -> bool {
        self.bits & protection as u64 != 0
    }

    pub fn protect(&mut self, protection: Protection, on: bool) {
        self.set_bits(protection as u64, on);
    }

    fn set_bits(&mut self, bits: u64, on: bool) {
        self.bits = if on { self.bits | bits } else { self.bits & !bits };
    }
}

/// A pen comes apart into its [`Flags`] and its *colours*, which here include the link.
impl Pen {
    #[inline]
    pub fn flags(&self) -> Flags {
        let shape = (self.bits >> UNDERLINE & 7) as u16;
        let underline = (2 * shape).saturating_sub(1) << Flags::UNDERLINE;
        let protection = ((self.bits >> PROTECTION) as u16) << Flags::PROTECTION;
        Flags(u16::from(self.bits as u8) | underline | protection)
    }

    /// This pen's colours, with other flags.
    #[inline]
    pub fn with_flags(&self, Flags(flags): Flags) -> Self {
        let shape = u64::from(flags >> Flags::UNDERLINE & 0xf).div_ceil(2);
        let protection = u64::from(flags >> Flags::PROTECTION);
        let flags = u64::from(flags as u8) | shape << UNDERLINE | protection << PROTECTION;
        Self { bits: self.bits & COLORS | flags, ..self.clone() }
    }

    #[inline]
    pub fn has_colors_of(&self, other: &Self) -> bool {
        (self.bits ^ other.bits) & COLORS == 0
            && self.underline_color == other.underline_color
            && self.link == other.link
    }

    /// A hash of the colours, but for the link.
    #[inline]
    pub fn hash_colors(&self) -> u8 {
        let colors = (self.bits & COLORS) ^ u64::from(self.underline_color);
        (colors.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as u8
    }

    /// The colours in 18 bits, if they are only a text colour and a background from the palette.
    #[inline]
    pub fn palette_colors(&self) -> Option<u32> {
        let has_rgb = self.bits & (u64::from(DIRECT) << FG | u64::from(DIRECT) << BG) != 0;
        let has_more = has_rgb | (self.underline_color != 0) | self.link.is_some();
        let fg = self.bits >> FG & INDEXED_MASK;
        let bg = self.bits >> BG & INDEXED_MASK;
        (!has_more).then_some((fg | bg << INDEXED_BITS) as u32)
    }

    /// The inverse of [`Pen::palette_colors`].
    #[inline]
    pub fn of_palette_colors(colors: u32) -> Self {
        let fg = u64::from(colors) & INDEXED_MASK;
        let bg = u64::from(colors >> INDEXED_BITS);
        Self { bits: fg << FG | bg << BG, ..Self::DEFAULT }
    }
}

/// A pen's attributes, underline and protection, in a form that masks can test and change.
///
/// The lowest eight bits are the `Attrs`. One bit then says that there is an underline, and three give
/// its shape, counted from single.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags(pub u16);

impl Flags {
    pub const BITS: u32 = 14;
    pub const NONE: Self = Self(0);
    const UNDERLINE: u32 = 8;
    const SHAPE: u16 = 0b1110 << Self::UNDERLINE;
    const PROTECTION: u32 = 12;

    /// These flags, and that of `protection` if it is `on`.
    #[inline]
    pub fn with(self, protection: Protection, on: bool) -> Self {
        let flag = (protection as u64 >> PROTECTION) as u16;
        Self(self.0 | (flag * u16::from(on)) << Self::PROTECTION)
    }
}

/// A change of attributes and underline, worked out once for any number of cells.
#[derive(Clone, Copy)]
pub struct AttributeChange {
    /// These flags are first turned off.
    pub cleared: Flags,
    /// These are then turned over.
    pub flipped: Flags,
}

impl AttributeChange {
    /// `change` must treat each attribute by itself, and set no underline but the single one.
    pub fn new(change: impl Fn(&mut Pen)) -> Self {
        let mut none = Pen::DEFAULT;
        let mut all = Pen::DEFAULT;
        all.set_attrs(Attrs::all(), true);
        all.set_underline(Underline::Curly as u16);
        let switches = all.flags().0 & !Flags::SHAPE;
        change(&mut none);
        change(&mut all);
        // A flag that ends up the same from off and from on does not depend on what it was.
        let mut cleared = !(none.flags().0 ^ all.flags().0) & switches;
        if all.style().underline != Underline::Curly {
            cleared |= Flags::SHAPE;
        }
        Self { cleared: Flags(cleared), flipped: none.flags() }
    }
}
