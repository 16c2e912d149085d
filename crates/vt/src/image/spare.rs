//! Handing an image's pixels from the check that decoded them to whoever first draws them.

use std::sync::{Arc, Mutex};

use bytes::Bytes;
use oriel_screen::PixelSize;

use super::{Checked, Format};

/// The pixels of the image that was last decoded to answer a program. Clones share them.
#[derive(Clone, Debug, Default)]
pub struct SparePixels(Arc<Mutex<Option<Decoded>>>);

#[derive(Debug)]
struct Decoded {
    image: Checked,
    rgba: Bytes,
}

impl SparePixels {
    /// Decodes `image`, and says whether it could.
    pub(crate) fn fill(&self, image: &Checked) -> bool {
        let Some(rgba) = image.format.decode(&image.bytes, image.size) else { return false };
        if let Ok(mut spare) = self.0.lock() {
            *spare = Some(Decoded { image: image.clone(), rgba });
        }
        true
    }

    /// Gives the pixels away if they are this image's, and otherwise decodes it.
    pub(crate) fn take_or_decode(
        &self,
        format: Format,
        bytes: &Bytes,
        size: PixelSize,
    ) -> Option<Bytes> {
        let is_same = |Decoded { image, .. }: &mut Decoded| {
            (image.format, image.size, &image.bytes) == (format, size, bytes)
        };
        let spare = self.0.lock().ok().and_then(|mut spare| spare.take_if(is_same));
        spare.map(|spare| spare.rgba).or_else(|| format.decode(bytes, size))
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.lock().is_ok_and(|spare| spare.is_none())
    }

    /// Frees them. The image is then decoded again when it is drawn.
    pub fn clear(&self) {
        if let Ok(mut spare) = self.0.lock() {
            *spare = None;
        }
    }
}
