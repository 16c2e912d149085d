//! What the rows of a screen update share, and what is therefore sent only once.
//!
//! A row names a resource by its index in the update's table for that kind. An entry there is either
//! the resource itself, or the place in the viewer's previous screen where it is already. So neither
//! side keeps a cache that could go stale or grow. Links are the only kind.

use std::collections::HashMap;
use std::sync::Arc;

use oriel_screen::{Link, Row};
use serde::{Deserialize, Serialize};

/// The most bytes of new links in one update. Cells whose links do not fit are shown without them.
const MAX_LINK_BYTES: usize = 4 << 20;

/// An index into [`Resources::links`].
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct LinkId(u32);

/// A span in the viewer's previous screen.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct SpanPlace {
    row: u16,
    span: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Resource<T> {
    New(T),
    Kept(SpanPlace),
}

/// The tables of one update.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Resources {
    links: Vec<Resource<Arc<Link>>>,
}

impl Resources {
    /// Looks up the kept entries in the previous screen's rows.
    pub fn unpack(self, old: &[Arc<Row>]) -> Unpacked {
        let find = |resource| match resource {
            Resource::New(link) => Some(link),
            Resource::Kept(SpanPlace { row, span }) => {
                let (_, span) = old.get(usize::from(row))?.spans().nth(span as usize)?;
                span.link.clone()
            }
        };
        Unpacked { links: self.links.into_iter().map(find).collect() }
    }
}

/// The resources that an update's rows name, on the viewer's side.
pub(crate) struct Unpacked {
    links: Vec<Option<Arc<Link>>>,
}

impl Unpacked {
    pub fn link(&self, id: LinkId) -> Option<Arc<Link>> {
        self.links.get(id.0 as usize)?.clone()
    }
}

/// Gathers the resources of an update's new rows, on the host's side.
pub(crate) struct Packer<'a> {
    old: &'a [Arc<Row>],
    /// Where each link is in `old`. It is made only once a new row has a link.
    old_links: Option<HashMap<&'a Link, SpanPlace>>,
    ids: HashMap<Arc<Link>, LinkId>,
    /// The answer for each allocation, which saves hashing a long link again for every span. The
    /// new screen keeps these allocations alive, so no address is used twice.
    ids_by_address: HashMap<*const Link, Option<LinkId>>,
    link_bytes: usize,
    resources: Resources,
}

impl<'a> Packer<'a> {
    /// A packer for a viewer that has the rows `old`.
    pub fn new(old: &'a [Arc<Row>]) -> Self {
        Self {
            old,
            old_links: None,
            ids: HashMap::new(),
            ids_by_address: HashMap::new(),
            link_bytes: 0,
            resources: Resources::default(),
        }
    }

    /// The link's id in this update; `None` if there is no room for it.
    pub fn link(&mut self, link: Arc<Link>) -> Option<LinkId> {
        let address = Arc::as_ptr(&link);
        if let Some(&id) = self.ids_by_address.get(&address) {
            return id;
        }
        let id = self.ids.get(&link).copied().or_else(|| self.add_link(link));
        self.ids_by_address.insert(address, id);
        id
    }

    fn add_link(&mut self, link: Arc<Link>) -> Option<LinkId> {
        let old_links = self.old_links.get_or_insert_with(|| link_places(self.old));
        let resource = match old_links.get(&*link) {
            Some(&place) => Resource::Kept(place),
            None if self.link_bytes >= MAX_LINK_BYTES => return None,
            None => {
                self.link_bytes += link.id.len() + link.uri.len();
                Resource::New(link.clone())
            }
        };
        let id = LinkId(self.resources.links.len() as u32);
        self.resources.links.push(resource);
        self.ids.insert(link, id);
        Some(id)
    }

    pub fn finish(self) -> Resources {
        self.resources
    }
}

/// The first place of each link in `rows`.
fn link_places(rows: &[Arc<Row>]) -> HashMap<&Link, SpanPlace> {
    let mut places = HashMap::new();
    let mut previous = None;
    for (row, spans) in (0..).zip(rows.iter().map(|row| row.spans())) {
        for (span, link) in (0..).zip(spans.map(|(_, span)| &span.link)) {
            if let Some(link) = link
                && previous != Some(Arc::as_ptr(link))
            {
                previous = Some(Arc::as_ptr(link));
                places.entry(&**link).or_insert(SpanPlace { row, span });
            }
        }
    }
    places
}
