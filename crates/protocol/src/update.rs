//! A snapshot on the wire, as its difference from the one that the viewer has.

use std::collections::HashMap;
use std::sync::Arc;

use oriel_screen::{Row, Snapshot};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
enum RowUpdate {
    /// The row that had this index before.
    Kept(u16),
    New(Arc<Row>),
}

/// A snapshot without the rows that the viewer already has, even if they have scrolled.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ScreenUpdate {
    rows: Vec<RowUpdate>,
    rest: Snapshot,
}

impl ScreenUpdate {
    /// What turns `before` into `after`.
    pub fn between(before: Option<&Snapshot>, after: &Snapshot) -> Self {
        let old = before.map_or(&[][..], |before| &before.rows);
        let places: HashMap<_, u16> = old.iter().map(Arc::as_ptr).zip(0..).collect();
        let update = |(index, row): (u16, &Arc<Row>)| match places.get(&Arc::as_ptr(row)) {
            Some(&place) => RowUpdate::Kept(place),
            None if old.get(usize::from(index)) == Some(row) => RowUpdate::Kept(index),
            None => RowUpdate::New(row.clone()),
        };
        let rows = (0..).zip(&after.rows).map(update).collect();
        Self { rows, rest: Snapshot { rows: Vec::new(), ..after.clone() } }
    }

    /// The new snapshot. Kept rows are the same allocations as in `before`.
    pub fn apply(self, before: Option<&Snapshot>) -> Snapshot {
        let row = |update| match update {
            RowUpdate::New(row) => row,
            RowUpdate::Kept(place) => {
                before.and_then(|old| old.rows.get(usize::from(place))).cloned().unwrap_or_default()
            }
        };
        Snapshot { rows: self.rows.into_iter().map(row).collect(), ..self.rest }
    }
}

#[cfg(test)]
mod tests {
    use oriel_screen::{Fit, Size, Style};

    use super::*;

    #[test]
    fn a_viewer_follows_scrolls_and_edits_and_is_sent_only_new_rows() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut before = Snapshot::blank(Size { cols: 20, rows: 8 });
        let mut shown = ScreenUpdate::between(None, &before).apply(None);
        for step in 0..200 {
            let mut after = before.clone();
            after.rows.rotate_left(random.usize(..8));
            let mut row = Row::default();
            row.push(&step.to_string(), Fit::Narrow, Style::default(), None);
            after.rows[random.usize(..8)] = Arc::new(row);
            let update = ScreenUpdate::between(Some(&before), &after);
            assert_eq!(update.rows.iter().filter(|r| matches!(r, RowUpdate::New(_))).count(), 1);
            shown = update.apply(Some(&shown));
            assert_eq!(shown, after);
            before = after;
        }
    }
}
