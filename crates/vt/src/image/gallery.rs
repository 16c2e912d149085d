//! A terminal's images and their placements, within bounds.
//!
//! Both are named by serial numbers of ours, which tell their age. Dumps hold them as JSON.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;
use oriel_screen::{PixelSize, Playback};
use serde::{Deserialize, Serialize};

use super::{
    Checked, DataId, Format, ImageData, Layout, MAX_FRAMES, MAX_GALLERY_BYTES, Refusal,
    SparePixels, allowed_size, gif,
};
use crate::Chunk;

const MAX_IMAGES: usize = 1024;
const MAX_PLACEMENTS: usize = 2048;
const MAX_FRAMES_IN_ALL: usize = 4 * MAX_FRAMES;
/// The longest chain of placements that are relative to each other.
const MAX_DEPTH: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Frame {
    pub data: DataId,
    pub format: Format,
    /// Which of the frames in the data it is.
    pub index: u32,
    pub gap_ms: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredImage {
    /// The program's id for it. With none, it lasts only as long as its placement.
    pub id: u32,
    /// The program's number for it, which need not be unique.
    pub number: u32,
    /// Each screen has its own ids.
    pub on_alternate: bool,
    pub size: PixelSize,
    pub frames: Vec<Frame>,
    pub current: usize,
    pub playback: Playback,
    /// What `playback` becomes when the animation is started.
    pub loops: Playback,
}

/// What says where a placement lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Anchor {
    /// The strips of rows.
    Strips,
    /// Placeholder characters.
    Placeholders,
    /// Another placement, and this many cells from its corner.
    Relative { parent: u32, cols: i32, rows: i32 },
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct StoredPlacement {
    /// The image's serial number.
    pub image: u32,
    /// The program's id for it, or 0.
    pub id: u32,
    pub anchor: Anchor,
    pub layout: Layout,
    pub z: i32,
}

impl StoredPlacement {
    pub fn parent(&self) -> Option<u32> {
        match self.anchor {
            Anchor::Relative { parent, .. } => Some(parent),
            Anchor::Strips | Anchor::Placeholders => None,
        }
    }
}

/// Each placement's image is here, and so is each frame's data.
#[derive(Clone, Debug, Default)]
pub struct Gallery {
    pub images: BTreeMap<u32, StoredImage>,
    pub placements: BTreeMap<u32, StoredPlacement>,
    pub data: ImageData,
    /// The latest serial number.
    pub serial: u32,
    pub spare: SparePixels,
}

impl Gallery {
    pub fn next_serial(&mut self) -> u32 {
        self.serial = self.serial.wrapping_add(1);
        self.serial
    }

    pub fn bytes(&self) -> usize {
        self.data.values().map(|chunk| chunk.len()).sum()
    }

    /// Keeps `bytes`, which are not empty, until no frame has them.
    pub fn add_data(&mut self, bytes: Bytes) -> DataId {
        let id = DataId::of(&bytes);
        self.data.entry(id).or_insert(Chunk(bytes));
        id
    }

    pub fn add_image(&mut self, image: Checked, id: u32, number: u32, on_alternate: bool) -> u32 {
        let Checked { format, bytes, size, gaps, playback, .. } = image;
        let data = self.add_data(bytes);
        let frames = (0..).zip(gaps).map(|(index, gap_ms)| Frame { data, format, index, gap_ms });
        let frames = frames.collect();
        let loops = Playback::Forever;
        let image =
            StoredImage { id, number, on_alternate, size, frames, current: 0, playback, loops };
        let serial = self.next_serial();
        self.remove_images(|other, _| other == serial);
        self.images.insert(serial, image);
        serial
    }

    /// The newest image of a screen that passes `test`.
    pub fn find_image(
        &self,
        on_alternate: bool,
        test: impl Fn(&StoredImage) -> bool,
    ) -> Option<u32> {
        let mut images = self.images.iter();
        let found = images.rfind(|(_, image)| image.on_alternate == on_alternate && test(image));
        found.map(|(&serial, _)| serial)
    }

    /// The placement of `image` that has the program's `id`. If that is 0, its first.
    pub fn find_placement(&self, image: u32, id: u32) -> Option<u32> {
        let mut all = self.placements.iter();
        let found = all.find(|(_, other)| other.image == image && (id == 0 || other.id == id));
        found.map(|(&serial, _)| serial)
    }

    /// A placement, its parent, and so on. It ends after one more than the longest chain has.
    pub fn lineage(&self, serial: u32) -> impl Iterator<Item = (u32, &StoredPlacement)> {
        let entry = |serial| Some((serial, self.placements.get(&serial)?));
        std::iter::successors(entry(serial), move |(_, child)| entry(child.parent()?))
            .take(MAX_DEPTH + 1)
    }

    /// Whether the placement `child`, or a new one, may be relative to `parent`.
    pub fn check_parent(&self, child: Option<u32>, parent: u32) -> Result<(), Refusal> {
        if self.lineage(parent).any(|(serial, _)| Some(serial) == child) {
            Err(Refusal::Cycle)
        } else if self.lineage(parent).count() > MAX_DEPTH {
            Err(Refusal::TooDeep)
        } else {
            Ok(())
        }
    }

    /// The images that have a placement.
    pub fn placed_images(&self) -> BTreeSet<u32> {
        self.placements.values().map(|placement| placement.image).collect()
    }

    /// Removes the placements that pass `test`, and those that are relative to them.
    pub fn remove_placements(&mut self, test: impl Fn(u32, &StoredPlacement) -> bool) {
        let before = self.placements.len();
        self.placements.retain(|&serial, placement| !test(serial, placement));
        if self.placements.len() == before {
            return;
        }
        let has_root = |serial| self.lineage(serial).any(|(_, above)| above.parent().is_none());
        let orphans: Vec<_> = self.placements.keys().copied().filter(|&s| !has_root(s)).collect();
        let images = orphans.iter().flat_map(|serial| self.placements.remove(serial));
        let images: BTreeSet<_> = images.map(|placement| placement.image).collect();
        self.remove_unplaced(|serial, _| images.contains(&serial));
    }

    /// Removes the placement `old`, and gives its children to `new`.
    pub fn replace_placement(&mut self, old: u32, new: u32) {
        for placement in self.placements.values_mut() {
            if let Anchor::Relative { parent, .. } = &mut placement.anchor
                && *parent == old
            {
                *parent = new;
            }
        }
        self.placements.retain(|&serial, _| serial != old || serial == new);
    }

    /// Removes the images that pass `test`, with their placements.
    pub fn remove_images(&mut self, test: impl Fn(u32, &StoredImage) -> bool) {
        let removed = self.images.extract_if(.., |&serial, image| test(serial, image));
        let removed: BTreeSet<_> = removed.map(|(serial, _)| serial).collect();
        if !removed.is_empty() {
            self.remove_placements(|_, placement| removed.contains(&placement.image));
        }
    }

    /// Removes the images that pass `test` and have no placement.
    pub fn remove_unplaced(&mut self, test: impl Fn(u32, &StoredImage) -> bool) {
        let placed = self.placed_images();
        self.images.retain(|&serial, image| placed.contains(&serial) || !test(serial, image));
    }

    /// The data that the frames of some images have.
    pub fn data_of<'a>(&self, images: impl Iterator<Item = &'a StoredImage>) -> ImageData {
        let ids = images.flat_map(|image| &image.frames).map(|frame| frame.data);
        ids.map(|id| (id, self.data[&id].clone())).collect()
    }

    pub fn drop_unused_data(&mut self) {
        self.data = self.data_of(self.images.values());
    }

    fn frame_count(&self) -> usize {
        self.images.values().map(|image| image.frames.len()).sum()
    }

    pub fn has_too_many_placements(&self) -> bool {
        self.placements.len() > MAX_PLACEMENTS
    }

    /// Removes the oldest of whatever there is too much of, but not the image `kept`. Images that
    /// have no placement go first.
    pub fn shrink_to(&mut self, max_bytes: usize, kept: Option<u32>) {
        if self.has_too_many_placements() {
            // A quarter goes at once, so that a flood of placements seldom comes here.
            let first_kept = self.placements.keys().nth(MAX_PLACEMENTS / 4).copied();
            self.remove_placements(|serial, _| Some(serial) < first_kept);
        }
        self.drop_unused_data();
        while self.bytes() > max_bytes
            || self.images.len() > MAX_IMAGES
            || self.frame_count() > MAX_FRAMES_IN_ALL
        {
            let placed = self.placed_images();
            let others = self.images.keys().copied().filter(|&serial| Some(serial) != kept);
            let Some(oldest) = others.min_by_key(|serial| placed.contains(serial)) else { break };
            self.remove_images(|serial, _| serial == oldest);
            self.drop_unused_data();
        }
    }

    /// Takes an image's bytes from a dump, if there is room for them.
    pub fn restore_data(&mut self, bytes: Bytes) {
        if (1..=MAX_GALLERY_BYTES.saturating_sub(self.bytes())).contains(&bytes.len())
            && self.data.len() < MAX_FRAMES_IN_ALL
        {
            self.add_data(bytes);
        }
    }

    /// Takes an image from a dump, if a program could have made it.
    pub fn restore_image(&mut self, serial: u32, image: StoredImage) {
        let is_sound = |frame: &Frame| {
            self.data.contains_key(&frame.data)
                && (frame.index as usize) < gif::max_frames(image.size)
        };
        if allowed_size(image.size.width, image.size.height).is_ok()
            && image.current < image.frames.len()
            && image.frames.len() <= MAX_FRAMES
            && image.frames.iter().all(is_sound)
            && self.images.len() < MAX_IMAGES
            && self.frame_count() + image.frames.len() <= MAX_FRAMES_IN_ALL
        {
            self.images.entry(serial).or_insert(image);
        }
    }

    /// The same for a placement.
    pub fn restore_placement(&mut self, serial: u32, placement: StoredPlacement) {
        let image = self.images.get(&placement.image);
        if image.is_some_and(|image| placement.layout.is_sound(image.size))
            && self.placements.len() < MAX_PLACEMENTS
        {
            self.placements.insert(serial, placement);
        }
    }
}
