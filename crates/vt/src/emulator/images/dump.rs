//! Images in a state dump, and the private commands that restore them.
//!
//! The tables name each image's bytes by their id. Those come first, or are carried apart.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::{Emulator, MAX_PIXEL_DEBT, Upload};
use crate::emulator::Scope;
use crate::emulator::restore::OSC;
use crate::image::{Anchor, ImageData, MAX_GALLERY_BYTES, MAX_IMAGE_BYTES, Payload, push_base64};

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("it is plain data")
}

impl Emulator {
    /// Output that gives a terminal `data`, for the dump that follows it.
    pub fn dump_image_data(data: &ImageData, out: &mut String) {
        for bytes in data.values() {
            let _ = write!(out, "\x1b]{OSC};image-data;{};", bytes.len());
            push_base64(out, &lz4_flex::block::compress(bytes));
            out.push_str("\x1b\\");
        }
    }

    pub fn trim_images_command(max_bytes: usize) -> String {
        format!("\x1b]{OSC};trim-images;{max_bytes}\x1b\\")
    }

    /// Appends the tables, and gives the data that they name.
    pub fn dump_images(&self, scope: Scope, out: &mut String) -> ImageData {
        let gallery = &self.images.gallery;
        let (images, placements) = self.dumped_serials(scope);
        for serial in &images {
            let _ =
                write!(out, "\x1b]{OSC};image;{serial};{}\x1b\\", json(&gallery.images[serial]));
        }
        for serial in placements {
            let placement = json(&gallery.placements[&serial]);
            let in_history = scope != Scope::Shown && self.history.placements.contains(&serial);
            let in_history = u8::from(in_history);
            let _ = write!(out, "\x1b]{OSC};placement;{serial},{in_history};{placement}\x1b\\");
        }
        if let Some(upload) = &self.images.upload {
            upload.dump(out);
        }
        if (gallery.serial, self.images.pixel_debt) != (0, 0) {
            let debt = self.images.pixel_debt;
            let _ = write!(out, "\x1b]{OSC};image-counts;{},{debt}\x1b\\", gallery.serial);
        }
        gallery.data_of(images.iter().map(|serial| &gallery.images[serial]))
    }

    /// The images and the placements that a dump holds.
    fn dumped_serials(&self, scope: Scope) -> (BTreeSet<u32>, BTreeSet<u32>) {
        let gallery = &self.images.gallery;
        if scope != Scope::Shown {
            let images = gallery.images.keys().copied().collect();
            return (images, gallery.placements.keys().copied().collect());
        }
        let pieces = self.pieces_in_view();
        let needed = pieces.iter().flat_map(|piece| gallery.lineage(piece.placement));
        let (images, mut placements): (BTreeSet<_>, BTreeSet<_>) =
            needed.map(|(serial, placement)| (placement.image, serial)).unzip();
        // Which of an image's virtual placements a placeholder means depends on all of them.
        let others = gallery.placements.iter().filter(|(_, placement)| {
            placement.anchor == Anchor::Placeholders && images.contains(&placement.image)
        });
        placements.extend(others.map(|(&serial, _)| serial));
        (images, placements)
    }

    /// The private commands for images. `None` if one is unknown or malformed.
    pub fn restore_images(&mut self, name: &str, numbers: &[u64], text: &str) -> Option<()> {
        match (name, numbers) {
            // An image's bytes, which are this many once they are decompressed.
            ("image-data", &[length]) if length <= MAX_IMAGE_BYTES as u64 => {
                let packed = Payload::of_at_most(2 * MAX_IMAGE_BYTES).finish(text).ok()?;
                // No block is denser, so a false length cannot take much memory or time.
                let length = (length as usize).min(packed.len() * 256);
                let bytes = lz4_flex::block::decompress(&packed, length).ok()?;
                self.images.gallery_mut().restore_data(bytes.into_boxed_slice().into());
            }
            ("image", &[serial]) => {
                let image = serde_json::from_str(text).ok()?;
                self.images.gallery_mut().restore_image(serial.try_into().ok()?, image);
            }
            ("placement", &[serial, in_history]) => {
                let serial = serial.try_into().ok()?;
                let placement = serde_json::from_str(text).ok()?;
                self.images.gallery_mut().restore_placement(serial, placement);
                if in_history == 1 {
                    self.history.note_placement(serial);
                }
            }
            // The latest serial number, and the pixels that the program owes.
            ("image-counts", &[serial, debt]) => {
                self.images.gallery_mut().serial = serial.try_into().ok()?;
                self.images.pixel_debt = self.images.pixel_debt.max(debt).min(MAX_PIXEL_DEBT);
            }
            // The host is short of memory: the oldest images go, until this many bytes are left.
            ("trim-images", &[bytes]) => {
                let newest = self.images.gallery.images.keys().next_back().copied();
                self.tidy_images(bytes.min(MAX_GALLERY_BYTES as u64) as usize, newest);
            }
            _ => return None,
        }
        Some(())
    }
}

impl Upload {
    fn dump(&self, out: &mut String) {
        let Self { arguments, keys, payload } = self;
        let [whole, rest] = payload.pieces();
        let _ = match keys {
            Some(_) => write!(out, "\x1b_G{arguments};{whole}\x1b\\\x1b_Gm=1;{rest}\x1b\\"),
            None => write!(
                out,
                "\x1b]1337;MultipartFile={arguments}\x07\
                \x1b]1337;FilePart={whole}\x07\x1b]1337;FilePart={rest}\x07"
            ),
        };
    }
}
