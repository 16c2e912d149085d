//! kitty's animations: adding frames (`a=f`), composing them (`a=c`) and running them (`a=a`).
//!
//! A frame that is drawn over another is worked out at once and kept as plain pixels, so that each
//! frame stands alone.

use bytes::Bytes;
use oriel_screen::{PixelRect, PixelSize, Playback};

use super::Emulator;
use super::kitty::Done;
use crate::image::{
    Blend, Canvas, Format, Frame, Keys, MAX_FRAMES, MAX_GALLERY_BYTES, MAX_IMAGE_BYTES, Refusal,
    StoredImage,
};

const DEFAULT_GAP_MS: u32 = 40;

/// The gap that a command sets, if it sets one. A negative one means none.
fn gap_ms(keys: &Keys) -> Option<u32> {
    keys.given('z').map(|_| keys.signed('z').max(0) as u32)
}

fn blend(keys: &Keys, key: char) -> Blend {
    if keys.get(key) == 1 { Blend::Replace } else { Blend::Over }
}

/// The index of the frame with this number, counted from 1.
fn frame_index(image: &StoredImage, number: u32) -> Result<usize, Refusal> {
    let index = (number as usize).checked_sub(1).filter(|&index| index < image.frames.len());
    index.ok_or(Refusal::NotFound("frame"))
}

impl Emulator {
    pub(super) fn image_mut(&mut self, serial: u32) -> &mut StoredImage {
        self.images.gallery_mut().images.get_mut(&serial).expect("the image has just been found")
    }

    pub(super) fn add_frame(&mut self, keys: &Keys, data: Bytes) -> Result<Done, Refusal> {
        let serial = self.named_image(keys)?;
        let patch = self.receive(keys, data)?;
        let image = &self.images.gallery.images[&serial];
        let size = image.size;
        let edited = frame_index(image, keys.get('r')).ok();
        let index = edited.unwrap_or(image.frames.len());
        let base = match (edited, keys.given('c')) {
            (None, Some(number)) => Some(frame_index(image, number)?),
            _ => edited,
        };
        if patch.size.width > size.width || patch.size.height > size.height {
            return Err(Refusal::Invalid("the frame is larger than the image"));
        }
        let corner = |key| keys.get(key).min(i32::MAX as u32) as i32;
        let place = PixelRect { x: corner('x'), y: corner('y'), ..patch.size.into() };
        let blend = blend(keys, 'X');
        let is_alone = base.is_none() && keys.get('Y') == 0;
        if place == size.into() && (is_alone || patch.is_opaque || blend == Blend::Replace) {
            self.set_frame(serial, index, patch.format, patch.bytes, gap_ms(keys))?;
        } else {
            self.images.spend(patch.size.area())?;
            let spare = &self.images.gallery.spare;
            let pixels = spare.take_or_decode(patch.format, &patch.bytes, patch.size);
            let pixels = pixels.ok_or(Refusal::Unreadable)?;
            let mut canvas = self.canvas(serial, base, keys.get('Y'))?;
            canvas.draw(place, &pixels, patch.size, (0, 0), blend);
            self.set_frame(serial, index, Format::Rgba, canvas.into_rgba(), gap_ms(keys))?;
        }
        Ok(Done { frame: Some(index + 1), ..self.done(serial) })
    }

    pub(super) fn compose_frames(&mut self, keys: &Keys) -> Result<Done, Refusal> {
        let serial = self.named_image(keys)?;
        let image = &self.images.gallery.images[&serial];
        let size = image.size;
        let source = frame_index(image, keys.get('r'))?;
        let target = frame_index(image, keys.get('c'))?;
        let width = keys.given('w').unwrap_or(size.width);
        let height = keys.given('h').unwrap_or(size.height);
        let [x, y, from_x, from_y] = ['x', 'y', 'X', 'Y'].map(|key| keys.get(key));
        if x.max(from_x).saturating_add(width) > size.width
            || y.max(from_y).saturating_add(height) > size.height
        {
            return Err(Refusal::Invalid("a rectangle reaches outside the image"));
        }
        if source == target && x.abs_diff(from_x) < width && y.abs_diff(from_y) < height {
            return Err(Refusal::Invalid("the rectangles overlap"));
        }
        let pixels = self.frame_pixels(serial, source)?;
        let mut canvas = self.canvas(serial, Some(target), 0)?;
        let place = PixelRect { x: x as i32, y: y as i32, width, height };
        canvas.draw(place, &pixels, size, (from_x, from_y), blend(keys, 'C'));
        self.set_frame(serial, target, Format::Rgba, canvas.into_rgba(), None)?;
        Ok(self.done(serial))
    }

    pub(super) fn control_animation(&mut self, keys: &Keys) -> Result<Done, Refusal> {
        let serial = self.named_image(keys)?;
        let image = self.image_mut(serial);
        if let (Ok(index), Some(gap_ms)) = (frame_index(image, keys.get('r')), gap_ms(keys)) {
            image.frames[index].gap_ms = gap_ms;
        }
        image.current = frame_index(image, keys.get('c')).unwrap_or(image.current);
        let is_looping = image.playback == image.loops;
        image.loops = match keys.get('v') {
            0 => image.loops,
            1 => Playback::Forever,
            count => Playback::Times(count - 1),
        };
        image.playback = match keys.get('s') {
            1 => Playback::Stopped,
            // It is still loading, and waits at the last frame for more.
            2 => Playback::Times(1),
            3 => image.loops,
            _ if is_looping => image.loops,
            _ => image.playback,
        };
        Ok(self.done(serial))
    }

    fn frame_pixels(&mut self, serial: u32, index: usize) -> Result<Bytes, Refusal> {
        let image = &self.images.gallery.images[&serial];
        let size = image.size;
        let Frame { data, format, .. } = image.frames[index];
        self.images.spend(size.area())?;
        format.decode(&self.images.gallery.data[&data].0, size).ok_or(Refusal::Unreadable)
    }

    /// A copy of the frame `base`, or else `background`, to draw a frame on.
    fn canvas(
        &mut self,
        serial: u32,
        base: Option<usize>,
        background: u32,
    ) -> Result<Canvas, Refusal> {
        let size: PixelSize = self.images.gallery.images[&serial].size;
        if 4 * size.area() > MAX_IMAGE_BYTES as u64 {
            return Err(Refusal::TooLarge);
        }
        match base {
            Some(index) => Ok(Canvas::of(size, &self.frame_pixels(serial, index)?)),
            None => self.images.spend(size.area()).map(|()| Canvas::filled(size, background)),
        }
    }

    /// Replaces the frame at `index`, or adds one there.
    fn set_frame(
        &mut self,
        serial: u32,
        index: usize,
        format: Format,
        bytes: Bytes,
        gap_ms: Option<u32>,
    ) -> Result<(), Refusal> {
        let gallery = self.images.gallery_mut();
        let mut image = gallery.images[&serial].clone();
        let old_gap = image.frames.get(index).map(|frame| frame.gap_ms);
        let gap_ms = gap_ms.or(old_gap).unwrap_or(DEFAULT_GAP_MS);
        let frame = Frame { data: gallery.add_data(bytes), format, index: 0, gap_ms };
        image.frames.splice(index..index + usize::from(old_gap.is_some()), [frame]);
        let bytes: usize = gallery.data_of([&image].into_iter()).values().map(|it| it.len()).sum();
        if image.frames.len() > MAX_FRAMES || bytes > MAX_GALLERY_BYTES {
            gallery.drop_unused_data();
            return Err(Refusal::TooLarge);
        }
        gallery.images.insert(serial, image);
        self.image_stored(serial);
        Ok(())
    }
}
