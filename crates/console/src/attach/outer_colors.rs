//! The outer terminal's colours, which a session's programs are told of when they ask.

use oriel_screen::{Palette, Rgb};

/// Collects the answers to one [`OuterColors::question`].
#[derive(Default)]
pub struct OuterColors {
    palette: Palette,
    has_background: bool,
}

impl OuterColors {
    /// It ends by asking for the terminal's attributes, which every terminal gives.
    pub fn question() -> String {
        let ansi: String = (0..16).map(|index| format!("\x1b]4;{index};?\x07")).collect();
        format!("\x1b]10;?\x07\x1b]11;?\x07{ansi}\x1b[c")
    }

    /// Takes a reply, and says whether it was the last.
    pub fn take(&mut self, reply: &[u8]) -> bool {
        let reply = String::from_utf8_lossy(reply);
        let Some(body) = reply.strip_prefix("\x1b]") else { return reply.ends_with('c') };
        let body = body.trim_end_matches(['\x07', '\x1b', '\\']);
        if let Some((which, color)) = body.rsplit_once(';')
            && let Some(color) = parse(color)
        {
            let index = which.strip_prefix("4;").and_then(|index| index.parse::<usize>().ok());
            match (which, index) {
                ("10", _) => self.palette.foreground = color,
                ("11", _) => {
                    self.palette.background = color;
                    self.has_background = true;
                }
                (_, Some(index @ 0..16)) => self.palette.ansi[index] = color,
                _ => {}
            }
        }
        false
    }

    /// The colours, if the terminal has told any.
    pub fn palette(&self) -> Option<Palette> {
        self.has_background.then(|| self.palette.clone())
    }
}

/// `rgb:R/G/B`, with one to four hexadecimal digits for each.
fn parse(color: &str) -> Option<Rgb> {
    let (_, channels) = color.split_once(':')?;
    let mut levels = channels.split('/').map(|digits| {
        let value = u32::from_str_radix(digits, 16).ok().filter(|_| digits.len() <= 4)?;
        let most = (1 << (4 * digits.len())) - 1;
        Some(((value * 255 + most / 2) / most) as u8)
    });
    Some(Rgb(levels.next()??, levels.next()??, levels.next()??))
}
