//! Images by kitty's graphics protocol. Each tile is sent once, and then only placed.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;
use std::sync::{Arc, Weak};

use base64::prelude::{BASE64_STANDARD, Engine};
use oriel_render::{PixelSize, PlacedTile, Rect, Tile};
use oriel_screen::ImageLayer;

/// Our ids start far from those that programs pick by counting.
const FIRST_ID: u32 = 0x4f00_0000;
/// This many bytes make the 4096 characters that one command may carry.
const CHUNK_BYTES: usize = 3072;

#[derive(Default)]
pub struct KittyImages {
    /// The id of each tile that the terminal has, by its address, which no other tile can get meanwhile.
    sent: HashMap<usize, (Weak<Tile>, u32)>,
    count: u32,
    shown: Vec<PlacedTile>,
    /// Whether the terminal may have moved or dropped what is `shown`.
    is_stale: bool,
}

impl KittyImages {
    pub fn invalidate(&mut self) {
        self.is_stale = true;
    }

    pub fn show(&mut self, tiles: Vec<PlacedTile>, cell: PixelSize, out: &mut String) {
        if std::mem::take(&mut self.is_stale) || tiles != self.shown {
            let before = std::mem::take(&mut self.shown);
            let ids: BTreeSet<_> = before.iter().map(|placed| self.id(&placed.tile, out)).collect();
            for id in ids {
                _ = write!(out, "\x1b_Ga=d,d=i,i={id},q=2\x1b\\");
            }
            for (order, placed) in (0..).zip(&tiles) {
                let id = self.id(&placed.tile, out);
                place(id, placed, order, cell, out);
            }
            self.shown = tiles;
        }
        for (_, (_, id)) in self.sent.extract_if(|_, (tile, _)| tile.strong_count() == 0) {
            free(id, out);
        }
    }

    pub fn remove_all(&mut self, out: &mut String) {
        for (_, id) in std::mem::take(self).sent.into_values() {
            free(id, out);
        }
    }

    /// The id of a tile, which is sent first if the terminal lacks it.
    fn id(&mut self, tile: &Arc<Tile>, out: &mut String) -> u32 {
        let (_, id) = self.sent.entry(Arc::as_ptr(tile).addr()).or_insert_with(|| {
            self.count = (self.count + 1) % FIRST_ID;
            send(FIRST_ID + self.count, tile, out);
            (Arc::downgrade(tile), FIRST_ID + self.count)
        });
        *id
    }
}

fn send(id: u32, tile: &Tile, out: &mut String) {
    // Writing to memory cannot fail.
    let png = tile.image.to_translucent_png().unwrap_or_default();
    let mut keys = format!("a=t,f=100,i={id},");
    let mut chunks = png.chunks(CHUNK_BYTES).peekable();
    while let Some(chunk) = chunks.next() {
        let more = u8::from(chunks.peek().is_some());
        _ = write!(out, "\x1b_G{keys}q=2,m={more};{}\x1b\\", BASE64_STANDARD.encode(chunk));
        keys.clear();
    }
}

/// Places a tile above all that have a lower `order` in its layer.
fn place(id: u32, placed: &PlacedTile, order: i32, cell: PixelSize, out: &mut String) {
    let bottom_of_layer = match placed.layer {
        ImageLayer::UnderBackgrounds => -i32::MAX,
        ImageLayer::UnderText => i32::MIN / 4,
        ImageLayer::OverText => 0,
    };
    let z = bottom_of_layer + order;
    let left = placed.bounds.x as u32;
    let top = placed.bounds.y as u32;
    _ = write!(out, "\x1b[{};{}H", top / cell.height + 1, left / cell.width + 1);
    let offset = format!("X={},Y={}", left % cell.width, top % cell.height);
    let Rect { x, y, width, height } = placed.bounds.offset(-placed.origin.x, -placed.origin.y);
    _ = write!(
        out,
        "\x1b_Ga=p,i={id},x={x},y={y},w={width},h={height},{offset},z={z},C=1,q=2\x1b\\"
    );
}

fn free(id: u32, out: &mut String) {
    _ = write!(out, "\x1b_Ga=d,d=I,i={id},q=2\x1b\\");
}
