//! kitty's `a=d`. A capital letter also frees the images that it leaves with no placement.

use std::collections::BTreeSet;

use super::Emulator;
use crate::image::{Anchor, Keys, Piece, Refusal, StoredPlacement};

impl Emulator {
    pub(super) fn delete_images(&mut self, keys: &Keys) -> Result<(), Refusal> {
        let letter = keys.letter('d').unwrap_or('a');
        let frees = letter.is_ascii_uppercase();
        let letter = letter.to_ascii_lowercase();
        if letter == 'f' {
            return self.delete_frame(keys, frees);
        }
        let mut images = self.images_named(letter, keys);
        let placements = match letter {
            'i' | 'n' | 'r' => {
                let id = keys.given('p').filter(|_| letter != 'r');
                self.placements_where(|it| {
                    images.contains(&it.image) && id.is_none_or(|id| it.id == id)
                })
            }
            _ => self.placements_found(letter, keys)?,
        };
        let gallery = self.images.gallery_mut();
        images.extend(placements.iter().map(|serial| gallery.placements[serial].image));
        gallery.remove_placements(|serial, _| placements.contains(&serial));
        gallery.remove_unplaced(|serial, it| images.contains(&serial) && (frees || it.id == 0));
        gallery.drop_unused_data();
        self.remove_stale_strips();
        Ok(())
    }

    /// The images that are meant by their ids or their number.
    fn images_named(&self, letter: char, keys: &Keys) -> BTreeSet<u32> {
        let ids = keys.get('x').max(1)..=keys.get('y');
        match letter {
            'i' | 'n' => self.named_image(keys).into_iter().collect(),
            'r' => {
                let images = self.images.gallery.images.iter();
                let here = images.filter(|(_, image)| image.on_alternate == self.on_alternate());
                here.filter(|(_, image)| ids.contains(&image.id)).map(|(&it, _)| it).collect()
            }
            _ => BTreeSet::new(),
        }
    }

    /// The placements that are meant by where they lie. Placeholders and the images of other
    /// protocols are text, and are never among them.
    fn placements_found(&self, letter: char, keys: &Keys) -> Result<BTreeSet<u32>, Refusal> {
        let col = i64::from(keys.get('x')) - 1;
        let row = i64::from(keys.get('y')) - 1;
        let (row, col, z) = match letter {
            'a' => (None, None, None),
            'c' => (Some(self.cursor.row as i64), Some(self.cursor.col as i64), None),
            'p' => (Some(row), Some(col), None),
            'q' => (Some(row), Some(col), Some(keys.signed('z'))),
            'x' => (None, Some(col), None),
            'y' => (Some(row), None, None),
            'z' => (None, None, Some(keys.signed('z'))),
            _ => return Err(Refusal::Invalid("what to delete is unknown")),
        };
        let is_there = |piece: &Piece| {
            let placement = &self.images.gallery.placements[&piece.placement];
            let strips = self.screen.grid.get(piece.rows.start as usize);
            let mut strips = strips.strips().iter();
            placement.anchor != Anchor::Placeholders
                && !strips.any(|strip| strip.placement == piece.placement && strip.is_inline)
                && row.is_none_or(|row| piece.rows.contains(&row))
                && col.is_none_or(|col| piece.cols.contains(&col))
                && z.is_none_or(|z| placement.z == z)
        };
        Ok(self.pieces_in_view().into_iter().filter(is_there).map(|it| it.placement).collect())
    }

    fn placements_where(&self, test: impl Fn(&StoredPlacement) -> bool) -> BTreeSet<u32> {
        let placements = self.images.gallery.placements.iter();
        placements.filter(|(_, placement)| test(placement)).map(|(&serial, _)| serial).collect()
    }

    /// An image keeps its last frame, unless the whole image may go.
    fn delete_frame(&mut self, keys: &Keys, frees: bool) -> Result<(), Refusal> {
        let serial = self.named_image(keys)?;
        let image = self.image_mut(serial);
        if image.frames.len() > 1 {
            let index = (keys.get('r') as usize).clamp(1, image.frames.len()) - 1;
            image.frames.remove(index);
            image.current -= usize::from(index < image.current);
            image.current = image.current.min(image.frames.len() - 1);
        } else if frees {
            self.images.gallery_mut().remove_images(|other, _| other == serial);
            self.remove_stale_strips();
        }
        self.images.gallery_mut().drop_unused_data();
        Ok(())
    }
}
