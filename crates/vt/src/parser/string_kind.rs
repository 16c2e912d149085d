//! The kinds of control string, and how long each may be.

use crate::image::{MAX_IMAGE_BYTES, is_sixel};

pub const MAX_STRING: usize = 16 << 10;
const MAX_CLIPBOARD_STRING: usize = 8 << 20;
/// Enough for the largest image in base64, even after LZ4 has made it longer.
const MAX_IMAGE_STRING: usize = MAX_IMAGE_BYTES / 8 * 11;
/// An image's data is looked for only this far into its string.
pub const MAX_ARGUMENTS: usize = 1024;
/// How the commands that carry images start.
const IMAGE_COMMANDS: [&str; 3] = ["1337;File", "1337;MultipartFile", "7799;image"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StringKind {
    Osc,
    Dcs,
    Apc,
    /// PM and SOS, and the window name that programs send to tmux and screen (`ESC k`).
    Ignored,
}

impl StringKind {
    /// The kind of string that ESC and `byte` open, if they open one.
    pub fn opened_by(byte: u8) -> Option<Self> {
        match byte {
            b']' => Some(Self::Osc),
            b'P' => Some(Self::Dcs),
            b'_' => Some(Self::Apc),
            b'X' | b'^' | b'k' => Some(Self::Ignored),
            _ => None,
        }
    }

    /// Whether a string of this kind that starts with `body` carries an image.
    pub fn is_image(self, body: &str) -> bool {
        match self {
            Self::Osc => IMAGE_COMMANDS.iter().any(|command| body.starts_with(command)),
            Self::Dcs => is_sixel(body),
            Self::Apc => matches!(body.as_bytes(), [b'G', b';', ..] | [b'G', _, b'=', ..]),
            Self::Ignored => false,
        }
    }

    /// Where the image's data starts in such a string, if `body` reaches that far. The arguments before
    /// it may be any text.
    pub fn image_data_start(self, body: &str) -> Option<usize> {
        let start = &body[..body.floor_char_boundary(MAX_ARGUMENTS)];
        let separator = match self {
            _ if !self.is_image(start) => return None,
            Self::Osc if start.starts_with("1337;FilePart") => '=',
            Self::Osc if start.starts_with("1337;File") => ':',
            Self::Dcs => 'q',
            Self::Apc => ';',
            Self::Osc | Self::Ignored => return None,
        };
        start.find(separator).map(|at| at + 1)
    }

    /// The most bytes in such a string.
    pub(super) fn limit(self, body: &str) -> usize {
        match self {
            Self::Osc if body.starts_with("52;") => MAX_CLIPBOARD_STRING,
            _ if self.is_image(body) => MAX_IMAGE_STRING,
            _ => MAX_STRING,
        }
    }
}
