//! What has changed between the frame that a painter drew last and the next.

use std::sync::Arc;

use super::{Ground, Layer, Scene};
use crate::Rect;

/// Remembers the last frame that was painted. The default remembers none.
#[derive(Default)]
pub struct Damage {
    /// The size, ground and epoch, which affect every pixel.
    whole: Option<(Rect, Ground, u64)>,
    layers: Vec<Layer>,
}

impl Damage {
    /// Takes `scene` as painted, and returns the parts to paint for that to be true: bands that do
    /// not overlap, from the top down. There are none if the frame looks the same as the last.
    pub fn update(&mut self, scene: &Scene) -> Vec<Rect> {
        let whole = Some((scene.bounds(), scene.ground().clone(), scene.epoch()));
        let mut rects = match whole == self.whole {
            true => changes(&self.layers, scene.layers()),
            false => vec![scene.bounds()],
        };
        self.whole = whole;
        scene.layers().clone_into(&mut self.layers);
        rects.retain(|rect| !rect.is_empty());
        rects.sort_unstable_by_key(|rect| rect.y);
        rects.dedup_by(|next, band| {
            let overlaps = next.y < band.bottom();
            if overlaps {
                *band = band.union(*next);
            }
            overlaps
        });
        rects
    }
}

/// Pairs layers off in order. Whatever finds no equal partner is damage, where it was or is.
fn changes(old: &[Layer], new: &[Layer]) -> Vec<Rect> {
    let same = |(old, new): &(&Layer, &Layer)| {
        (old.x, old.y, old.bounds) == (new.x, new.y, new.bounds)
            && (Arc::ptr_eq(&old.quads, &new.quads) || old.quads == new.quads)
    };
    let tail = old.iter().rev().zip(new.iter().rev()).take_while(same).count();
    let (old, new) = (&old[..old.len() - tail], &new[..new.len() - tail]);
    let changed = old.iter().zip(new).filter(|pair| !same(pair)).flat_map(|(old, new)| [old, new]);
    let unpaired = old.iter().skip(new.len()).chain(new.iter().skip(old.len()));
    changed.chain(unpaired).map(|layer| layer.bounds).collect()
}
