//! What a recorder and a host need to know of a terminal's images.

use super::{Options, Terminal};
use crate::emulator::{Emulator, Scope};
use crate::{Chunk, ImageData, SparePixels};

impl Terminal {
    /// Whether some of an image has come, and not all.
    pub fn is_receiving_image(&self) -> bool {
        self.parser.is_in_image() || self.emulator.images.upload.is_some()
    }

    /// Whether the output so far ends inside the data of an image.
    pub fn is_inside_image_string(&self) -> bool {
        self.parser.is_in_image()
    }

    /// How many bytes of all the output so far have carried images.
    pub fn image_output_bytes(&self) -> u64 {
        self.parser.image_bytes()
    }

    /// The cell's size in pixels, if the output since the last call has depended on it.
    pub fn take_used_cell_pixels(&mut self) -> Option<(u16, u16)> {
        let is_used = std::mem::take(&mut self.emulator.images.used_cell_size);
        let options = self.options();
        (is_used || options.is_of_first_release()).then_some(options.cell_pixels)
    }

    /// Changes [`Options::cell_pixels`].
    pub fn set_cell_pixels(&mut self, cell_pixels: (u16, u16)) {
        self.set_options(Options { cell_pixels, ..self.options().clone() });
    }

    /// The bytes of its images.
    pub fn image_data(&self) -> &ImageData {
        &self.emulator.images.gallery.data
    }

    /// The part of those that is in view.
    pub fn shown_image_data(&self) -> ImageData {
        self.emulator.dump_images(Scope::Shown, &mut String::new())
    }

    /// The bytes of its images, to put equal ones in their place.
    pub fn image_chunks_mut(&mut self) -> impl Iterator<Item = &mut Chunk> {
        let images = Some(&mut self.emulator.images).filter(|it| !it.gallery.data.is_empty());
        images.into_iter().flat_map(|images| images.gallery_mut().data.values_mut())
    }

    /// The memory that its images take.
    pub fn image_bytes(&self) -> usize {
        self.emulator.images.gallery.bytes()
    }

    /// The pixels that were decoded to answer the program, and wait for somebody to draw them.
    pub fn spare_pixels(&self) -> &SparePixels {
        &self.emulator.images.gallery.spare
    }

    /// Output that makes a terminal forget its oldest images until they take at most `max_bytes`, or
    /// only the newest is left.
    pub fn trim_images(max_bytes: usize) -> String {
        Emulator::trim_images_command(max_bytes)
    }
}
