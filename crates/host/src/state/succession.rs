//! What one host leaves for the next, and how the next takes it over.
//!
//! The sessions are with the keepers at all times, and so is a note of the windows and the news. So a
//! host that is killed leaves almost as much as one that makes way, which only adds the events.

use std::ffi::OsString;
use std::num::NonZero;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use futures_util::future::join_all;
use oriel_keeper::Kept;
use oriel_protocol::{Release, background};
use oriel_session::SAVED_VERSION;
use oriel_session::launch::Environment;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::attention::{self, Unfinished};
use super::host::Host;
use super::keepers::Keepers;
use super::machine_file;
use super::windows::{BeforeExits, Windows};
use super::{custody, spawn};
use crate::{blocking, lock};

/// Any release may read it, so each part is read by itself, and one that cannot be is left out.
#[derive(Serialize, Deserialize)]
pub(super) struct Note {
    release: Release,
    program: OsString,
    windows: Value,
    /// An [`Unstored`] for each of the windows.
    unstored: Value,
    #[serde(default)]
    unseen: Value,
    #[serde(default)]
    held: Value,
    events: Value,
    /// The environment of the latest window.
    #[serde(default)]
    desktop: Value,
    /// The [`Unfinished`] news.
    #[serde(default)]
    news: Value,
}

/// What the layout file leaves out of a window.
#[derive(Serialize, Deserialize)]
struct Unstored {
    for_command: bool,
    before_exits: Option<BeforeExits>,
}

impl Note {
    fn of(host: &Host) -> Self {
        let windows = host.viewers.state().windows.clone();
        let unstored = windows.windows.iter().map(|window| Unstored {
            for_command: window.for_command,
            before_exits: window.before_exits.clone(),
        });
        let desktop = host.viewers.desktop_environment().map(Environment::into_pairs);
        let unseen = json!(host.viewers.state().unseen);
        let held = json!(host.viewers.state().held);
        Self {
            desktop: json!(desktop),
            release: Release::current(),
            program: background::program().unwrap_or_default().into(),
            unstored: json!(unstored.collect::<Vec<_>>()),
            windows: json!(windows),
            unseen,
            held,
            events: Value::Null,
            news: json!(host.attention.unfinished()),
        }
    }

    fn left_with(keepers: &Keepers) -> Option<Self> {
        serde_json::from_str(&keepers.note()).ok()
    }

    fn text(&self) -> String {
        serde_json::to_string(self).expect("it is plain data")
    }
}

/// The program of the last host, if that was a newer release than this one and had another path.
pub(crate) fn newer_program(keepers: &Keepers) -> Option<PathBuf> {
    let note = Note::left_with(keepers)?;
    let is_other = background::program().is_ok_and(|own| own != note.program);
    (note.release.is_newer_than(&Release::current()) && is_other).then(|| note.program.into())
}

/// Takes over all that the last host has left. This blocks.
pub(crate) fn take_over(host: &Arc<Host>) {
    let mut news = Unfinished::default();
    if let Some(note) = Note::left_with(&host.keepers) {
        news = serde_json::from_value(note.news).unwrap_or_default();
        if let Ok(mut windows) = serde_json::from_value::<Windows>(note.windows) {
            let unstored: Vec<Unstored> = serde_json::from_value(note.unstored).unwrap_or_default();
            for (window, unstored) in windows.windows.iter_mut().zip(unstored) {
                window.for_command = unstored.for_command;
                window.before_exits = unstored.before_exits;
            }
            host.viewers.state().windows = windows;
        }
        host.viewers.state().unseen = serde_json::from_value(note.unseen).unwrap_or_default();
        host.viewers.state().held = serde_json::from_value(note.held).unwrap_or_default();
        if let Ok(variables) = serde_json::from_value::<Vec<_>>(note.desktop) {
            host.viewers.state().desktop = Some(Environment::of_client(variables));
        }
        if let Ok(events) = serde_json::from_value(note.events) {
            host.events.restore(events);
        }
    }
    // A later host must not take the same events for the latest.
    host.keepers.leave_note(Note::of(host).text());
    take_found_sessions(host);
    machine_file::load(host);
    host.journal.keep_unfinished_of(|id| host.any_session(id).is_some());
    attention::go_on_with(host, news);
}

/// Rebuilds the sessions that keepers have been found with, on every core. This blocks.
pub(crate) fn take_found_sessions(host: &Arc<Host>) {
    let found: Vec<Kept> = host.keepers.take_found();
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    let helpers = cores.min(found.len()).saturating_sub(1);
    let found = Mutex::new(found.into_iter());
    let runtime = tokio::runtime::Handle::current();
    let work = || {
        let _in_runtime = runtime.enter();
        let next = || lock(&found).next();
        while let Some(kept) = next() {
            if let Err(error) = spawn::inherit(host, kept) {
                tracing::error!("cannot take over a session: {error}");
            }
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..helpers {
            // Without a thread, the others do its share.
            let _ = std::thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
}

/// Leaves a new note whenever the windows or the unfinished news change. Never returns.
pub(crate) async fn keep_noted(host: Arc<Host>) {
    loop {
        tokio::select! {
            () = host.viewers.rearranged.notified() => {}
            () = host.attention.changed.notified() => {}
        }
        let host = host.clone();
        blocking(move || host.keepers.leave_note(Note::of(&host).text())).await;
    }
}

/// Fails, saying what to do, if a host that reads these versions of a backup could not go on with
/// every running session.
pub(crate) async fn check(host: &Arc<Host>, readable: RangeInclusive<u32>) -> Result<(), String> {
    custody::rescue(host).await;
    let is_readable = readable.contains(&SAVED_VERSION);
    let mut at_risk = Vec::new();
    for hosted in host.sessions() {
        let is_safe = custody::is_held(&hosted) && hosted.session.is_backed_up().await;
        if !(is_safe && is_readable) && hosted.session.summary().ended().is_none() {
            at_risk.push(hosted.id);
        }
    }
    if at_risk.is_empty() {
        return Ok(());
    }
    let why = if is_readable {
        "`oriel host status` says why".into()
    } else {
        format!("this program cannot read version {SAVED_VERSION} of a session's backup")
    };
    Err(format!(
        "another host could not go on with {} ({why}). Close that first, or run `oriel host stop`",
        custody::named(&at_risk)
    ))
}

/// Stops every session in this process, and leaves all that the next host needs.
pub(crate) async fn leave(host: &Arc<Host>) {
    let sessions = host.sessions();
    join_all(sessions.iter().map(|hosted| hosted.session.freeze())).await;
    let host = host.clone();
    blocking(move || {
        for hosted in sessions {
            hosted.notes.write_whole();
        }
        let events = json!(host.events.take_saved());
        let note = Note { events, ..Note::of(&host) };
        host.keepers.leave_last_note(note.text());
    })
    .await;
}
