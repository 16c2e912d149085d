//! What has changed between the frame that a painter drew last and the next.

use std::sync::Arc;

use super::{Layer, ScaledBackdrop, Scene};
use crate::{Rect, SpriteEpoch};

/// The properties of a frame that affect every one of its pixels.
#[derive(PartialEq)]
struct Basis {
    bounds: Rect,
    backdrop: ScaledBackdrop,
    epoch: SpriteEpoch,
}

/// Remembers the last frame that was painted. The default remembers none.
#[derive(Default)]
pub struct Damage {
    basis: Option<Basis>,
    layers: Vec<Layer>,
}

impl Damage {
    /// Returns the parts of `scene` that differ from the last frame, and remembers it as painted.
    /// The parts are bands that do not overlap, from the top down.
    pub fn update(&mut self, scene: &Scene) -> Vec<Rect> {
        let basis = Some(Basis {
            bounds: scene.bounds(),
            backdrop: scene.scaled_backdrop().clone(),
            epoch: scene.epoch(),
        });
        let mut rects = if basis == self.basis {
            changes(&self.layers, scene.layers())
        } else {
            vec![scene.bounds()]
        };
        self.basis = basis;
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

/// Compares the layers of two frames in order, and returns the bounds of each one, old or new, that
/// has no equal in the other frame.
fn changes(old: &[Layer], new: &[Layer]) -> Vec<Rect> {
    let same = |(old, new): &(&Layer, &Layer)| {
        (old.x, old.y, old.bounds) == (new.x, new.y, new.bounds)
            && (Arc::ptr_eq(&old.quads, &new.quads) || old.quads == new.quads)
    };
    let tail = old.iter().rev().zip(new.iter().rev()).take_while(same).count();
    let old = &old[..old.len() - tail];
    let new = &new[..new.len() - tail];
    let changed = old.iter().zip(new).filter(|pair| !same(pair)).flat_map(|(old, new)| [old, new]);
    let unpaired = old.iter().skip(new.len()).chain(new.iter().skip(old.len()));
    changed.chain(unpaired).map(|layer| layer.bounds).collect()
}
