//! `restore.text`: the end of each stored pane's history, in a private file named after its session.
//!
//! A file holds lines of text and the sequences that style them, and nothing else.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::sync::{Arc, LazyLock};

use oriel_files::Readers;
use oriel_protocol::{Home, SessionId};
use oriel_screen::{Row, Style};
use oriel_vt::Transcript;
use regex::Regex;
use tokio::sync::{Mutex, Notify, watch};

use super::hosted::Hosted;
use crate::blocking;

const DIRECTORY: &str = "text";
/// The most bytes in one file.
const MAX_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(crate) struct PaneText {
    /// Told when the panes or the settings have changed.
    pub due: Notify,
    /// For each session that has a file, what tells whether it has changed since. This is locked
    /// while files are written.
    stored: Mutex<BTreeMap<SessionId, watch::Receiver<()>>>,
}

impl PaneText {
    /// Brings the files of `sessions` up to date, and removes all but those of `panes`. A file that
    /// cannot be written holds up no other, and is tried again in the next call.
    pub(super) async fn store(
        &self,
        home: &Home,
        panes: BTreeSet<SessionId>,
        sessions: &[Arc<Hosted>],
    ) -> io::Result<()> {
        let mut outcome = Ok(());
        let mut stored = self.stored.lock().await;
        stored.retain(|id, _| panes.contains(id));
        for hosted in sessions {
            let Hosted { id, session, .. } = hosted.as_ref();
            if stored.get(id).is_some_and(|changes| matches!(changes.has_changed(), Ok(false))) {
                continue;
            }
            let mut changes = session.changes();
            changes.mark_unchanged();
            let (_, transcript) = session.snapshot_and_transcript().await;
            let home = home.clone();
            let id = *id;
            match blocking(move || write(&home, id, &transcript)).await {
                Ok(()) => _ = stored.insert(id, changes),
                Err(error) => outcome = Err(error),
            }
        }
        let home = home.clone();
        blocking(move || remove_others(&home, &panes)).await;
        outcome
    }

    /// Removes a session's file, because its history has been cleared. This needs no room on disk.
    pub async fn clear(&self, home: &Home, id: SessionId) {
        let mut stored = self.stored.lock().await;
        stored.remove(&id);
        let path = home.state().join(DIRECTORY).join(id.to_string());
        // Unless the setting is on, there is no such file.
        let _ = blocking(move || fs::remove_file(path)).await;
    }
}

/// The stored text of a session, as output that ends at the start of a line. Whatever has become of
/// the file, it can do nothing but show text.
pub(crate) fn load(home: &Home, id: SessionId) -> String {
    static HARMLESS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\x1b\[[0-9;:]*m|\P{Cc}+").expect("it is a valid pattern"));
    let mut bytes = Vec::new();
    let file = File::open(home.state().join(DIRECTORY).join(id.to_string()));
    if file.and_then(|file| file.take(MAX_BYTES as u64).read_to_end(&mut bytes)).is_err() {
        return String::new();
    }
    let mut output = String::new();
    for line in String::from_utf8_lossy(&bytes).lines() {
        output.extend(HARMLESS.find_iter(line).map(|found| found.as_str()));
        output.push_str("\x1b[m\r\n");
    }
    output
}

fn write(home: &Home, id: SessionId, transcript: &Transcript) -> io::Result<()> {
    let mut lines = Vec::new();
    let mut room = MAX_BYTES;
    let newest_first = transcript.lines(transcript.range()).rev();
    // The rows below the last text are only the unused part of the screen.
    for (_, row) in newest_first.skip_while(|(_, row)| row.text().trim().is_empty()) {
        let line = styled(&row);
        let Some(left) = room.checked_sub(line.len()) else { break };
        room = left;
        lines.push(line);
    }
    lines.reverse();
    let path = home.private_dir(DIRECTORY)?.join(id.to_string());
    oriel_files::replace(&path, Readers::Owner, |file| file.write_all(lines.concat().as_bytes()))
}

fn styled(row: &Row) -> String {
    let mut line = String::new();
    let mut style = Style::default();
    for (text, span) in row.spans() {
        if span.style != style {
            style = span.style;
            style.write_sgr(&mut line);
        }
        line.push_str(text);
    }
    line + "\n"
}

fn remove_others(home: &Home, panes: &BTreeSet<SessionId>) {
    let Ok(entries) = fs::read_dir(home.state().join(DIRECTORY)) else { return };
    for entry in entries.flatten() {
        let id = entry.file_name().to_str().and_then(|name| name.parse().ok());
        if id.is_none_or(|id| !panes.contains(&id))
            && let Err(error) = fs::remove_file(entry.path())
        {
            tracing::warn!("cannot remove {:?}: {error}", entry.path());
        }
    }
}
