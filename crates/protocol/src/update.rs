//! A snapshot on the wire, as its difference from the one that the viewer has.

use std::collections::HashMap;
use std::io::{self, Read};
use std::sync::Arc;

use bytes::Bytes;
use oriel_screen::{Row, Snapshot};
use serde::{Deserialize, Serialize};

use crate::images::ImageUpdate;
use crate::resources::{LinkId, Packer, Resources};

#[derive(Clone, Debug, Serialize, Deserialize)]
enum RowUpdate {
    /// The row that had this index before.
    Kept(u16),
    /// A new row that refers to no shared resource.
    New(Arc<Row>),
    /// A new row without its links, and the link of each of its spans.
    Linked { row: Row, links: Vec<Option<LinkId>> },
}

/// A snapshot without the rows that the viewer already has, even if they have scrolled.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ScreenUpdate {
    rows: Vec<RowUpdate>,
    resources: Resources,
    images: ImageUpdate,
    rest: Snapshot,
}

impl ScreenUpdate {
    /// What turns `before` into `after`. It decodes any new image that is not yet.
    pub fn between(before: Option<&Snapshot>, after: &Snapshot) -> Self {
        let old = before.map_or(&[][..], |before| &before.rows);
        let places: HashMap<_, u16> = old.iter().map(Arc::as_ptr).zip(0..).collect();
        let mut packer = Packer::new(old);
        let mut rows = Vec::with_capacity(after.rows.len());
        for (index, row) in (0..).zip(&after.rows) {
            rows.push(match places.get(&Arc::as_ptr(row)) {
                Some(&place) => RowUpdate::Kept(place),
                None if old.get(usize::from(index)) == Some(row) => RowUpdate::Kept(index),
                None => RowUpdate::new(row, &mut packer),
            });
        }
        let images = ImageUpdate::between(before.map(|before| &before.images[..]), &after.images);
        let rest = Snapshot { rows: Vec::new(), images: Vec::new(), ..after.clone() };
        Self { rows, resources: packer.finish(), images, rest }
    }

    /// The pixels of its new bitmaps. They are sent in this order, after the packet that holds it.
    pub fn pixels(&self) -> impl Iterator<Item = &Bytes> {
        self.images.pixels()
    }

    /// How many bytes those are.
    pub fn pixel_bytes(&self) -> usize {
        self.pixels().map(Bytes::len).sum()
    }

    pub(crate) fn read_pixels(&mut self, reader: &mut impl Read) -> io::Result<()> {
        self.images.read_pixels(reader)
    }

    /// The new snapshot. Kept rows are the same allocations as in `before`.
    pub fn apply(self, before: Option<&Snapshot>) -> Snapshot {
        let old = before.map_or(&[][..], |before| &before.rows);
        let resources = self.resources.unpack(old);
        let row = |update| match update {
            RowUpdate::Kept(place) => old.get(usize::from(place)).cloned().unwrap_or_default(),
            RowUpdate::New(row) => row,
            RowUpdate::Linked { mut row, links } => {
                for (link, id) in row.links_mut().zip(links) {
                    *link = id.and_then(|id| resources.link(id));
                }
                Arc::new(row)
            }
        };
        let images = self.images.apply(before.map_or(&[], |before| &before.images));
        Snapshot { rows: self.rows.into_iter().map(row).collect(), images, ..self.rest }
    }
}

impl RowUpdate {
    fn new(row: &Arc<Row>, packer: &mut Packer) -> Self {
        if row.spans().all(|(_, span)| span.link.is_none()) {
            return Self::New(row.clone());
        }
        let mut row = Row::clone(row);
        let links = row.links_mut().map(|link| packer.link(link.take()?)).collect();
        Self::Linked { row, links }
    }
}

#[cfg(test)]
mod tests {
    use oriel_screen::{Color, Fit, Link, Size, Style};

    use super::*;
    use crate::packet;

    /// A screen of cells in alternating colours, each with the link that `link` gives it.
    fn linked(size: Size, mut link: impl FnMut() -> Option<Arc<Link>>) -> Snapshot {
        let mut screen = Snapshot::blank(size);
        for row in &mut screen.rows {
            for col in 0..size.cols {
                let style = Style { fg: Color::Indexed(col as u8 % 2), ..Style::default() };
                Arc::make_mut(row).push("x", Fit::Narrow, style, link().as_ref());
            }
        }
        screen
    }

    fn long_link(number: usize) -> Arc<Link> {
        Arc::new(Link { id: String::new(), uri: format!("https://example.org/{number:04000}") })
    }

    #[test]
    fn a_link_crosses_the_wire_once_for_as_long_as_it_is_on_screen() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut before: Option<Snapshot> = None;
        let mut shown = None;
        for step in 0..10 {
            // Equal links are separate allocations, as they are in rows that come from the history.
            let after = linked(Size { cols: 20, rows: 4 }, || {
                random.bool().then(|| long_link(random.usize(..2)))
            });
            let bytes = packet::encode(&ScreenUpdate::between(before.as_ref(), &after));
            assert_eq!(bytes.len() / 4000, if step == 0 { 2 } else { 0 });
            let update: ScreenUpdate = packet::read(&mut &bytes[..], bytes.len()).unwrap();
            shown = Some(update.apply(shown.as_ref()));
            assert_eq!(shown.as_ref(), Some(&after));
            before = Some(after);
        }
    }

    #[test]
    fn a_screen_with_too_many_links_keeps_its_text_and_its_first_links() {
        let mut numbers = 0..;
        let screen = linked(Size { cols: 100, rows: 30 }, || numbers.next().map(long_link));
        let update = ScreenUpdate::between(None, &screen);
        assert!(packet::encode(&update).len() < 5 << 20);
        let shown = update.apply(None);
        assert_eq!(shown.text(), screen.text());
        assert_eq!(shown.rows[0], screen.rows[0]);
    }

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
