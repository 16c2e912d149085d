//! What can go wrong in making or reading a picture.

use crate::MAX_PIXELS;

/// Why there is no picture.
#[derive(Debug, thiserror::Error)]
pub enum RenderError {
    /// The scale is out of range.
    #[error("the scale must be 1, 2 or 3, not {0}")]
    Scale(u8),
    /// The picture would have no pixels.
    #[error("the picture must be at least 1 pixel wide and high")]
    Width,
    /// The picture would be over the pixel budget.
    #[error(
        "the picture would be {width}x{height} pixels, over the limit of {MAX_PIXELS} in all and \
         65535 a side; use a smaller scale or screen"
    )]
    TooLarge {
        /// Its width in device pixels.
        width: u32,
        /// Its height in device pixels.
        height: u32,
    },
    /// A file is not a picture that we can read.
    #[error("{0}")]
    Image(String),
    /// Writing failed.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl From<gif::EncodingError> for RenderError {
    fn from(error: gif::EncodingError) -> Self {
        Self::Io(match error {
            gif::EncodingError::Io(error) => error,
            other => std::io::Error::other(other),
        })
    }
}
