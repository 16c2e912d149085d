//! kitty's graphics protocol: `APC G KEYS ; DATA ST`. This has its framing, transmission and placing.

use std::fmt::Write;

use bytes::Bytes;
use oriel_screen::{PixelRect, PixelSize};

use super::{Emulator, Laying, Upload};
use crate::image::{
    Anchor, Checked, Keys, Layout, MAX_CELLS, MAX_GALLERY_BYTES, Payload, Refusal, StoredPlacement,
};

/// What a command that has succeeded tells besides its own keys.
#[derive(Default)]
pub(super) struct Done {
    /// The id of the image, which we may have chosen.
    pub id: u32,
    /// The number of the frame that was sent.
    pub frame: Option<usize>,
}

/// Whether a command that succeeds is to say so.
fn wants_ok(keys: &Keys) -> bool {
    wants_errors(keys) && keys.get('q') == 0
}

/// Whether one that fails is.
fn wants_errors(keys: &Keys) -> bool {
    keys.get('q') < 2 && (keys.get('i'), keys.get('I')) != (0, 0)
}

impl Emulator {
    pub fn kitty_command(&mut self, body: &str) {
        let (control, data) = body.split_once(';').unwrap_or((body, ""));
        let Some(keys) = Keys::parse(control).filter(|_| self.shows_images()) else { return };
        self.printed = None;
        self.images.earn(body.len());
        let continued = |upload: &Upload| upload.keys.as_ref().is_some_and(|it| keys.continues(it));
        let mut upload = self.images.upload.take().filter(continued).unwrap_or_else(|| Upload {
            arguments: control.into(),
            keys: Some(keys.clone()),
            payload: Payload::default(),
        });
        let Some(mut first) = upload.keys.clone() else { return };
        if keys.get('m') == 1 && first.has_data() && first.is_direct() {
            upload.payload.push(data);
            self.images.upload = Some(upload);
            return;
        }
        first.take_quietness(&keys);
        let data = upload.payload.finish(data);
        let outcome = self.carry_out(&first, data);
        self.answer(&first, outcome);
    }

    fn carry_out(&mut self, keys: &Keys, data: Result<Bytes, Refusal>) -> Result<Done, Refusal> {
        if keys.get('i') != 0 && keys.get('I') != 0 {
            return Err(Refusal::Invalid("give an image's id or its number, not both"));
        }
        if keys.has_data() && !keys.is_direct() {
            return Err(Refusal::Unreadable);
        }
        match keys.action() {
            'q' => self.receive(keys, data?).map(|_| Done::default()),
            't' | 'T' => self.transmit(keys, data?),
            'f' => self.add_frame(keys, data?),
            'a' => self.control_animation(keys),
            'c' => self.compose_frames(keys),
            'd' => self.delete_images(keys).map(|()| Done::default()),
            'p' => {
                let image = self.named_image(keys)?;
                self.put(keys, image, false)?;
                if self.images.gallery.has_too_many_placements() {
                    self.tidy_images(MAX_GALLERY_BYTES, None);
                }
                Ok(self.done(image))
            }
            _ => Err(Refusal::Invalid("the action is unknown")),
        }
    }

    /// The reply holds only numbers and words of ours, because a shell may come to read it.
    fn answer(&mut self, keys: &Keys, outcome: Result<Done, Refusal>) {
        let (Done { id, frame }, message) = match outcome {
            Ok(done) if wants_ok(keys) && !matches!(keys.action(), 'a' | 'd') => {
                (done, "OK".into())
            }
            Err(refusal) if wants_errors(keys) => (Done::default(), refusal.to_string()),
            _ => return,
        };
        let frame = frame.unwrap_or(0) as u32;
        let id = keys.given('i').unwrap_or(id);
        let mut named = String::new();
        for (key, value) in [('i', id), ('I', keys.get('I')), ('p', keys.get('p')), ('r', frame)] {
            if value != 0 {
                let _ = write!(named, ",{key}={value}");
            }
        }
        self.outbox.reply(format_args!("\x1b_G{};{message}\x1b\\", &named[1..]));
    }

    pub(super) fn done(&self, image: u32) -> Done {
        let id = self.images.gallery.images.get(&image).map_or(0, |image| image.id);
        Done { id, frame: None }
    }

    fn image_with_id(&self, id: u32) -> Option<u32> {
        self.images.gallery.find_image(self.on_alternate(), |image| id != 0 && image.id == id)
    }

    /// The serial number of the image that a command names by its id or its number.
    pub(super) fn named_image(&self, keys: &Keys) -> Result<u32, Refusal> {
        let found = match keys.given('I') {
            Some(number) => {
                self.images.gallery.find_image(self.on_alternate(), |it| it.number == number)
            }
            None => self.image_with_id(keys.get('i')),
        };
        found.ok_or(Refusal::NotFound("image"))
    }

    /// Checks a command's data. Only decoding shows that all is well, so a program that
    /// listens for errors pays for that.
    pub(super) fn receive(&mut self, keys: &Keys, data: Bytes) -> Result<Checked, Refusal> {
        let image = Checked::kitty(keys, data)?;
        if wants_errors(keys) && !image.format.is_raw() {
            self.images.spend(image.size.area())?;
            if !self.images.gallery.spare.fill(&image) {
                return Err(Refusal::Unreadable);
            }
        }
        Ok(image)
    }

    fn transmit(&mut self, keys: &Keys, data: Bytes) -> Result<Done, Refusal> {
        let image = self.receive(keys, data)?;
        let is_opaque = image.is_opaque;
        let number = keys.get('I');
        let id = if number == 0 { keys.get('i') } else { self.unused_id() };
        if let Some(old) = self.image_with_id(id) {
            self.images.gallery_mut().remove_images(|serial, _| serial == old);
        }
        let serial = self.add_image(image, id, number);
        let placed = if keys.action() == 'T' { self.put(keys, serial, is_opaque) } else { Ok(()) };
        self.image_stored(serial);
        placed.map(|()| Done { id, frame: None })
    }

    fn unused_id(&self) -> u32 {
        let images = self.images.gallery.images.values();
        let used: std::collections::BTreeSet<_> = images.map(|image| image.id).collect();
        (1..).find(|id| !used.contains(id)).unwrap_or_default()
    }

    fn put(&mut self, keys: &Keys, image: u32, is_opaque: bool) -> Result<(), Refusal> {
        let cell = self.cell_size();
        let gallery = &self.images.gallery;
        let stored = &gallery.images[&image];
        let id = if stored.id == 0 { 0 } else { keys.get('p') };
        let replaced = gallery.find_placement(image, id).filter(|_| id != 0);
        let anchor = self.anchor(keys, replaced)?;
        let layout = layout(keys, stored.size, cell)?;
        let placement = StoredPlacement { image, id, anchor, layout, z: keys.signed('z') };
        let serial = self.add_placement(placement);
        if let Some(old) = replaced {
            self.images.gallery_mut().replace_placement(old, serial);
            self.remove_stale_strips();
        }
        if anchor == Anchor::Strips {
            let moves_cursor = keys.get('C') != 1;
            self.lay(serial, Laying { is_inline: false, erases: false, is_opaque, moves_cursor });
            if moves_cursor {
                self.skip_columns(layout.cols);
            }
        }
        Ok(())
    }

    fn anchor(&self, keys: &Keys, replaced: Option<u32>) -> Result<Anchor, Refusal> {
        let parent_id = match (keys.get('U'), keys.get('P')) {
            (0, 0) => return Ok(Anchor::Strips),
            (_, 0) => return Ok(Anchor::Placeholders),
            (0, parent_id) => parent_id,
            _ => return Err(Refusal::Invalid("a virtual placement cannot be relative")),
        };
        let gallery = &self.images.gallery;
        let image = self.image_with_id(parent_id).ok_or(Refusal::NoParent)?;
        let parent = gallery.find_placement(image, keys.get('Q')).ok_or(Refusal::NoParent)?;
        gallery.check_parent(replaced, parent)?;
        Ok(Anchor::Relative { parent, cols: keys.signed('H'), rows: keys.signed('V') })
    }
}

fn layout(keys: &Keys, size: PixelSize, cell: PixelSize) -> Result<Layout, Refusal> {
    let x = keys.get('x');
    let y = keys.get('y');
    let width = keys.given('w').unwrap_or(u32::MAX).min(size.width.saturating_sub(x));
    let height = keys.given('h').unwrap_or(u32::MAX).min(size.height.saturating_sub(y));
    if width == 0 || height == 0 {
        return Err(Refusal::Invalid("the source rectangle lies outside the image"));
    }
    let source = PixelRect { x: x as i32, y: y as i32, width, height };
    let pixels = |key, cell: u32| keys.given(key).map(|cells| cells.min(MAX_CELLS) * cell);
    let width = pixels('c', cell.width);
    let height = pixels('r', cell.height);
    if keys.get('U') != 0 {
        let Layout { cols, rows, .. } = Layout::stretched(source, width, height, (0, 0), cell);
        let width = u32::from(cols) * cell.width;
        let height = u32::from(rows) * cell.height;
        return Ok(Layout::stretched(source, Some(width), Some(height), (0, 0), cell).fitted());
    }
    let left = keys.get('X').min(cell.width - 1);
    let top = keys.get('Y').min(cell.height - 1);
    let width = width.map(|width| width - left);
    let height = height.map(|height| height - top);
    Ok(Layout::stretched(source, width, height, (left, top), cell))
}
