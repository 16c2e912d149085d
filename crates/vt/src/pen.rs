//! What a cell is written with: its style, link and protection, in a form that compares quickly.

use std::sync::Arc;

use oriel_screen::{Attrs, Color, Link, Rgb, Style, Underline};

// Where each field starts in `Pen::bits`. The lowest eight bits are the `Attrs`.
const FG: u32 = 8;
const BG: u32 = 33;
const UNDERLINE: u32 = 58;
const COLOR_MASK: u64 = (1 << 25) - 1;
/// Marks a packed colour as RGB. Without it, 0 is the default and the rest are an index plus one.
const DIRECT: u32 = 1 << 24;

/// The two ways in which a cell can be kept from erasure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u64)]
pub enum Protection {
    /// DECSCA, which the selective erases respect.
    Dec = 1 << 61,
    /// SPA, which every erase but the rectangular ones respects.
    Iso = 1 << 62,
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

/// A change of a pen's attributes and underline, worked out once for any number of pens.
pub struct AttributeChange {
    /// What becomes of the bits of a pen that has none of them.
    from_off: u64,
    /// What becomes of those of a pen that has all.
    from_on: u64,
}

impl AttributeChange {
    const ATTRS: u64 = 0xff;
    const SHAPE: u64 = 7 << UNDERLINE;
    /// A shape of underline that no change sets, so it shows where the shape is left alone.
    const CURLY: u64 = 3 << UNDERLINE;

    /// `change` must treat each attribute by itself.
    pub fn new(change: impl Fn(&mut Pen)) -> Self {
        let [from_off, from_on] = [0, Self::ATTRS | Self::CURLY].map(|bits| {
            let mut pen = Pen { bits, ..Pen::DEFAULT };
            change(&mut pen);
            pen.bits
        });
        Self { from_off, from_on }
    }

    #[inline]
    pub fn apply(&self, pen: &mut Pen) {
        let attrs = (pen.bits & self.from_on | !pen.bits & self.from_off) & Self::ATTRS;
        let shape = match (pen.bits & Self::SHAPE, self.from_on & Self::SHAPE) {
            (0, _) => self.from_off & Self::SHAPE,
            (own, Self::CURLY) => own,
            (_, new) => new,
        };
        pen.bits = pen.bits & !(Self::ATTRS | Self::SHAPE) | attrs | shape;
    }
}
