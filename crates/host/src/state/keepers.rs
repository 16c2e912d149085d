//! The keepers that hold this host's sessions.
//!
//! There is usually one. A process cannot shed restrictions such as `nice` or a hard limit, nor give a
//! child other namespaces or groups. So a client starts another keeper, for its own sessions, if the
//! host and all keepers are more restricted than it, or confined in another way.

use std::io;
use std::sync::{Arc, Mutex};
use std::thread;

use oriel_keeper::{Found, Keeper, Kept, Search};
use oriel_protocol::background::{self, Task};
use oriel_protocol::{Home, Inheritance};
use tokio::sync::Notify;

use crate::lock;

/// The references to a keeper that holds no session and is starting none: the list's and its watcher's.
const UNUSED_REFERENCES: usize = 2;

/// Its methods block, unless they say otherwise.
pub(crate) struct Keepers {
    home: Home,
    connected: Mutex<Vec<Arc<Keeper>>>,
    /// Held while keepers are looked for or started. It is taken before the others.
    searching: Mutex<Stage>,
    /// Told when a keeper has ended.
    ended: Arc<Notify>,
    met_killed_at_start: bool,
    /// The sessions that have been found, until the host takes them.
    found: Mutex<Vec<Kept>>,
    /// It stays locked while it is sent, so that the keepers get the notes in order.
    note: Mutex<Note>,
}

#[derive(Default, PartialEq)]
enum Stage {
    #[default]
    Serving,
    /// The keepers have been told to quit, and no other may be started.
    Ending,
}

#[derive(Default)]
struct Note {
    text: String,
    is_last: bool,
}

impl Keepers {
    /// Connects to the keepers that earlier hosts have left.
    pub fn find(home: &Home) -> io::Result<Self> {
        let search = Keeper::find_all(home, &[])?;
        let keepers = Self {
            home: home.clone(),
            connected: Mutex::default(),
            searching: Mutex::default(),
            ended: Arc::default(),
            met_killed_at_start: search.met_killed,
            found: Mutex::default(),
            note: Mutex::default(),
        };
        keepers.add(search);
        Ok(keepers)
    }

    /// Those that still run. This does not block.
    fn all(&self) -> Vec<Arc<Keeper>> {
        let mut connected = lock(&self.connected);
        connected.retain(|keeper| keeper.is_alive());
        connected.clone()
    }

    fn search(&self) -> io::Result<()> {
        Keeper::find_all(&self.home, &self.all()).map(|search| self.add(search))
    }

    fn add(&self, search: Search) {
        for Found { keeper, sessions, note } in search.found {
            self.watch(keeper.clone());
            let mut latest = lock(&self.note);
            if latest.text.is_empty() {
                latest.text = note;
            } else {
                keeper.set_note(latest.text.clone());
            }
            lock(&self.found).extend(sessions);
            lock(&self.connected).push(keeper);
        }
    }

    fn watch(&self, keeper: Arc<Keeper>) {
        let ended = self.ended.clone();
        let watched = keeper.clone();
        let wait = move || {
            watched.wait_for_end();
            ended.notify_one();
        };
        if let Err(error) = thread::Builder::new().name("keeper".into()).spawn(wait) {
            tracing::warn!("cannot watch a keeper: {error}");
            // This stands for the thread's reference, on which `make_room` counts.
            std::mem::forget(keeper);
        }
    }

    /// Waits, without blocking, until a keeper has ended.
    pub async fn one_ends(&self) {
        self.ended.notified().await;
    }

    /// Whether this host has found, at its start, that a keeper had been killed. This does not block.
    pub fn met_killed_at_start(&self) -> bool {
        self.met_killed_at_start
    }

    /// Makes sure that each keeper can be found by the next host, and connects to new ones.
    pub fn search_again(&self) {
        let _searching = lock(&self.searching);
        for keeper in self.all() {
            keeper.listen_again();
        }
        if let Err(error) = self.search() {
            tracing::warn!("cannot look for keepers: {error}");
        }
    }

    /// If there can be no further keeper, ends the oldest that holds no session.
    pub fn make_room(&self) {
        let _searching = lock(&self.searching);
        self.end_one_if_full();
    }

    fn end_one_if_full(&self) {
        let running = self.all().len();
        if self.home.keeper_sockets().is_ok_and(|sockets| running < sockets.len()) {
            return;
        }
        let mut connected = lock(&self.connected);
        let is_unused = |keeper: &Arc<Keeper>| Arc::strong_count(keeper) == UNUSED_REFERENCES;
        let unused = connected.iter().position(is_unused).map(|index| connected.remove(index));
        drop(connected);
        if let Some(keeper) = unused {
            keeper.quit();
        }
    }

    /// The sessions that keepers were found with, since the last call.
    pub fn take_found(&self) -> Vec<Kept> {
        std::mem::take(&mut lock(&self.found))
    }

    /// Whether a session could be given what is `wanted`, by a keeper that runs or by one that the
    /// host would start. This does not block.
    pub fn can_give(&self, wanted: &Inheritance) -> bool {
        Inheritance::current().is_some_and(|own| own.can_give(wanted))
            || self.giving(Some(wanted)).is_some()
    }

    fn giving(&self, wanted: Option<&Inheritance>) -> Option<Arc<Keeper>> {
        let gives = |keeper: &Arc<Keeper>| wanted.is_none_or(|w| keeper.inheritance().can_give(w));
        self.all().into_iter().find(gives)
    }

    /// The keeper for a new session, which is started if need be. There is none on Windows.
    pub fn for_session(&self, wanted: Option<&Inheritance>) -> Option<Arc<Keeper>> {
        let own = Inheritance::current()?;
        // What nobody can give, the session has to do without.
        let wanted = wanted.map(|wanted| if self.can_give(wanted) { wanted } else { &own });
        let stage = lock(&self.searching);
        if *stage == Stage::Serving && self.giving(wanted).is_none() {
            self.end_one_if_full();
            let started = self.search().and_then(|()| background::start(&self.home, Task::Keeper));
            if let Err(error) = started.and_then(|()| self.search()) {
                tracing::warn!("cannot start a keeper: {error}");
            }
        }
        let is_alike = |keeper: &Arc<Keeper>| {
            wanted.is_none_or(|wanted| keeper.inheritance().is_confined_like(wanted))
        };
        self.giving(wanted).or_else(|| self.all().into_iter().find(is_alike))
    }

    /// What the keepers hold for the next host.
    pub fn note(&self) -> String {
        lock(&self.note).text.clone()
    }

    /// Replaces that, unless this host has left its last note.
    pub fn leave_note(&self, text: String) {
        self.send_note(Note { text, is_last: false });
    }

    pub fn leave_last_note(&self, text: String) {
        self.send_note(Note { text, is_last: true });
    }

    fn send_note(&self, note: Note) {
        let mut latest = lock(&self.note);
        if latest.is_last {
            return;
        }
        if latest.text != note.text {
            for keeper in self.all() {
                keeper.set_note(note.text.clone());
            }
        }
        *latest = note;
    }

    /// Ends the keepers, which hangs up on the sessions that are left.
    pub fn quit(&self) {
        let mut stage = lock(&self.searching);
        *stage = Stage::Ending;
        // This removes the socket of one that was killed, which the next host would warn of.
        let _ = self.search();
        for keeper in self.all() {
            keeper.quit();
        }
    }
}
