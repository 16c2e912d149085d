//! The history as readers get it: a view of its pages that later output leaves alone.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use super::History;
use crate::store::PackedLine;
use crate::store::page::{Page, Sealed};

/// The pages at one moment. Clones share them.
#[derive(Clone, Debug)]
pub struct Archive {
    sealed: Arc<VecDeque<Arc<Sealed>>>,
    newest: Arc<Page>,
    /// The numbers of the finished lines that readers may see.
    pub range: Range<u64>,
    /// The oldest line within the limit, even if a program has cleared it.
    pub oldest: u64,
}

/// One page of an [`Archive`].
#[derive(Clone, Copy)]
pub enum Leaf<'a> {
    Sealed(&'a Sealed),
    Newest(&'a Page),
}

impl<'a> Leaf<'a> {
    pub fn range(self) -> Range<u64> {
        match self {
            Self::Sealed(page) => page.range.clone(),
            Self::Newest(page) => page.range(),
        }
    }

    pub fn may_have_marks(self) -> bool {
        !matches!(self, Self::Sealed(page) if !page.has_marks)
    }

    /// The text of the finished lines, each ended by a newline.
    pub fn text(self) -> Cow<'a, str> {
        match self {
            Self::Sealed(page) => page.text(),
            Self::Newest(page) => page.text[..page.text.rfind('\n').map_or(0, |at| at + 1)].into(),
        }
    }

    pub fn open(self) -> Cow<'a, Page> {
        match self {
            Self::Sealed(page) => page.open(),
            Self::Newest(page) => Cow::Borrowed(page),
        }
    }
}

/// The pages that hold finished lines of `range`, each with those lines' numbers.
pub(super) fn leaves<'a>(
    sealed: &'a VecDeque<Arc<Sealed>>,
    newest: &'a Page,
    range: Range<u64>,
) -> impl DoubleEndedIterator<Item = (Leaf<'a>, Range<u64>)> + use<'a> {
    let start = sealed.partition_point(|page| page.range.end <= range.start);
    let end = sealed.partition_point(|page| page.range.start < range.end).max(start);
    let leaves = sealed.range(start..end).map(|page| Leaf::Sealed(page));
    leaves.chain([Leaf::Newest(newest)]).filter_map(move |leaf| {
        let part = leaf.range().start.max(range.start)..leaf.range().end.min(range.end);
        (!part.is_empty()).then_some((leaf, part))
    })
}

impl Archive {
    /// The pages that hold visible lines of `range`, each with those lines' numbers.
    pub fn leaves(
        &self,
        range: Range<u64>,
    ) -> impl DoubleEndedIterator<Item = (Leaf<'_>, Range<u64>)> {
        leaves(&self.sealed, &self.newest, range.start.max(self.range.start)..range.end)
    }

    /// The start of the line that goes on in the screen's top row. It may be empty.
    pub fn unfinished(&self) -> PackedLine<'_> {
        self.newest.line(self.range.end)
    }
}

impl History {
    pub fn archive(&mut self) -> Archive {
        Archive {
            range: self.oldest_shown()..self.end().line,
            oldest: self.oldest_kept(),
            sealed: self.sealed.clone(),
            newest: self.shared.get_or_insert_with(|| Arc::new(self.newest.clone())).clone(),
        }
    }
}
