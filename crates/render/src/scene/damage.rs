//! What has changed between the frame that a painter drew last and the next.

use std::sync::Arc;

use super::{Layer, Quad, ScaledBackdrop, Scene};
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

/// Compares the layers of two frames in order, and returns rectangles around what differs.
fn changes(old: &[Layer], new: &[Layer]) -> Vec<Rect> {
    let same = |(old, new): &(&Layer, &Layer)| {
        are_placed_alike(old, new)
            && old.bounds == new.bounds
            && (Arc::ptr_eq(&old.quads, &new.quads) || old.quads == new.quads)
    };
    let tail = old.iter().rev().zip(new.iter().rev()).take_while(same).count();
    let old = &old[..old.len() - tail];
    let new = &new[..new.len() - tail];
    let changed = old.iter().zip(new).filter(|pair| !same(pair));
    let unpaired = old.iter().skip(new.len()).chain(new.iter().skip(old.len()));
    let differences = changed.flat_map(|(old, new)| difference(old, new));
    differences.chain(unpaired.map(|layer| layer.bounds)).collect()
}

/// Whether equal quads in these layers would give equal pixels, as far as both show them.
fn are_placed_alike(old: &Layer, new: &Layer) -> bool {
    let key = |layer: &Layer| (layer.x, layer.y, layer.tile.as_ref().map(Arc::as_ptr));
    key(old) == key(new)
}

/// Where each of two layers draws what the other does not. So a letter that is typed into a row
/// damages its own cell and the cursor's, and not the row.
fn difference(old: &Layer, new: &Layer) -> [Rect; 2] {
    if !are_placed_alike(old, new) {
        return [old.bounds, new.bounds];
    }
    let same = |(one, other): &(&Quad, &Quad)| {
        one == other && (old.bounds == new.bounds || shown(old, one) == shown(new, other))
    };
    let head = old.quads.iter().zip(new.quads.iter()).take_while(same).count();
    let rests = old.quads[head..].iter().rev().zip(new.quads[head..].iter().rev());
    let tail = rests.take_while(same).count();
    [old, new].map(|layer| {
        let differing = &layer.quads[head..layer.quads.len() - tail];
        // Most of a row differs under a flood, and then a closer look would save nothing.
        if 2 * differing.len() > layer.quads.len() {
            return layer.bounds;
        }
        differing.iter().fold(Rect::default(), |area, quad| area.union(shown(layer, quad)))
    })
}

/// The pixels of the frame that a quad covers.
fn shown(layer: &Layer, quad: &Quad) -> Rect {
    quad.rect.offset(layer.x, layer.y).intersect(layer.bounds)
}
