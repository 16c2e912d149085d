//! Asks the outer terminal how it takes images.

use oriel_render::PixelSize;

/// Tries one pixel by kitty's protocol, and asks for the size of a cell. It ends by asking for the
/// terminal's attributes, which name sixel and which every terminal gives.
pub const QUESTION: &str = "\x1b_Gi=1,a=q,f=24,s=1,v=1;AAAA\x1b\\\x1b[16t\x1b[c";

/// No real cell is larger, and the bound keeps sums of pixels within their types.
const MAX_CELL_SIDE: u16 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    Kitty,
    Sixel,
}

/// How to show images in a terminal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Graphics {
    pub protocol: Protocol,
    pub cell: PixelSize,
}

/// Collects the answers to a [`QUESTION`].
#[derive(Default)]
pub struct Abilities {
    /// Whether it has been put. Until an image shows, nothing is asked.
    pub is_asked: bool,
    protocol: Option<Protocol>,
    cell: Option<(u16, u16)>,
}

impl Abilities {
    /// Takes any reply of the terminal.
    pub fn take(&mut self, reply: &[u8]) {
        let reply = String::from_utf8_lossy(reply);
        let between = |start: &str, end: char| reply.strip_prefix(start)?.strip_suffix(end);
        if reply.starts_with("\x1b_Gi=1;OK") {
            self.protocol = Some(Protocol::Kitty);
        } else if let Some((height, width)) =
            between("\x1b[6;", 't').and_then(|size| size.split_once(';'))
        {
            self.cell = width.parse().ok().zip(height.parse().ok());
        } else if let Some(attributes) = between("\x1b[?", 'c')
            && self.is_asked
            // The first number is the kind of terminal.
            && attributes.split(';').skip(1).any(|attribute| attribute == "4")
        {
            self.protocol.get_or_insert(Protocol::Sixel);
        }
    }

    /// `cell` is the size that the system gives, if any. With no size, no image can be fitted to its cells.
    pub fn graphics(&self, cell: Option<(u16, u16)>) -> Option<Graphics> {
        let (width, height) = cell.or(self.cell)?;
        let is_real = [width, height].iter().all(|side| (1..=MAX_CELL_SIDE).contains(side));
        let cell = PixelSize::new(width.into(), height.into());
        is_real.then_some(Graphics { protocol: self.protocol?, cell })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kittys_protocol_comes_before_sixel_and_either_needs_the_size_of_a_cell() {
        let chosen = |replies: &[&str], cell| {
            let mut abilities = Abilities { is_asked: true, ..Abilities::default() };
            for reply in replies {
                abilities.take(reply.as_bytes());
            }
            abilities.graphics(cell).map(|graphics| (graphics.protocol, graphics.cell.height))
        };
        let [ok, size, sixel] = ["\x1b_Gi=1;OK\x1b\\", "\x1b[6;16;8t", "\x1b[?62;4;22c"];
        assert_eq!(chosen(&[ok, size, sixel], Some((9, 20))), Some((Protocol::Kitty, 20)));
        assert_eq!(
            chosen(&["\x1b_Gi=1;EINVAL\x1b\\", size, sixel], None),
            Some((Protocol::Sixel, 16))
        );
        assert_eq!(chosen(&[ok, sixel], None), None);
        assert_eq!(chosen(&[ok, "\x1b[6;0;0t"], None), None);
        assert_eq!(chosen(&[size, "\x1b[?4;42c"], None), None);
    }
}
