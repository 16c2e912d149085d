//! Images, apart from the terminal that shows them.
//!
//! An image is kept as the bytes that the program sent. Those are checked when they come (`format`),
//! and decoded only when somebody draws them, so an image that nobody looks at costs no pixels and
//! holds up no output. The [`Gallery`] has a terminal's images and their placements. Rows say with
//! their strips where those lie, and `view` makes a snapshot's placements from both.

mod compose;
mod file_request;
mod format;
mod gallery;
mod gif;
mod keys;
mod layout;
mod payload;
mod placeholder;
mod sixel;
mod spare;
mod still;
mod view;

use std::collections::BTreeMap;

use oriel_screen::{BitmapId, PixelSize};
use serde::{Deserialize, Serialize};

pub use self::compose::{Blend, Canvas};
pub use self::file_request::{FileRequest, FileScanner, Medium};
pub use self::format::{Checked, Format};
pub use self::gallery::{Anchor, Frame, Gallery, StoredImage, StoredPlacement};
pub use self::keys::Keys;
pub use self::layout::{Layout, MAX_CELLS};
pub use self::payload::{Payload, push_base64};
pub use self::sixel::{COLOR_REGISTERS, Sixel, is_sixel};
pub use self::spare::SparePixels;
pub use self::view::Piece;
use crate::Chunk;

/// The most pixels along one side of an image.
pub const MAX_SIDE: u32 = 1 << 14;
/// The most pixels in an image, which is enough for 8K.
const MAX_PIXELS: u64 = 1 << 25;
/// The most pixels in all the frames that one screen shows.
const MAX_PIXELS_IN_VIEW: u64 = 1 << 26;
/// The most frames in one image.
pub const MAX_FRAMES: usize = 1024;
/// The most bytes that one image may be sent as.
pub const MAX_IMAGE_BYTES: usize = 48 << 20;
/// The most bytes in all the images of one terminal.
pub const MAX_GALLERY_BYTES: usize = 96 << 20;

/// A digest of the bytes that an image was sent as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DataId(u64);

impl DataId {
    /// The id of `bytes`.
    pub fn of(bytes: &[u8]) -> Self {
        Self(BitmapId::of(PixelSize::default(), bytes).0)
    }
}

/// The bytes of some images. None is empty.
pub type ImageData = BTreeMap<DataId, Chunk>;

/// Why an image or a command is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The data is missing or is no image. One answer for both tells nothing about files.
    Unreadable,
    TooLarge,
    /// The program has used up its share of decoding time.
    TooMuchWork,
    Invalid(&'static str),
    NotFound(&'static str),
    NoParent,
    Cycle,
    TooDeep,
}

/// The words of kitty's protocol.
impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Unreadable => f.write_str("EBADF:the data cannot be read as such an image"),
            Self::TooLarge => f.write_str("EFBIG:the image is too large"),
            Self::TooMuchWork => f.write_str("ENOSPC:too many pixels for so little data"),
            Self::Invalid(what) => write!(f, "EINVAL:{what}"),
            Self::NotFound(what) => write!(f, "ENOENT:there is no such {what}"),
            Self::NoParent => f.write_str("ENOPARENT:there is no such parent placement"),
            Self::Cycle => f.write_str("ECYCLE:the placement would be its own ancestor"),
            Self::TooDeep => f.write_str("ETOODEEP:the placement has too many ancestors"),
        }
    }
}

/// The size, if an image may have it.
fn allowed_size(width: u32, height: u32) -> Result<PixelSize, Refusal> {
    let size = PixelSize { width, height };
    match size.area() {
        0 => Err(Refusal::Unreadable),
        area if area > MAX_PIXELS || width.max(height) > MAX_SIDE => Err(Refusal::TooLarge),
        _ => Ok(size),
    }
}
