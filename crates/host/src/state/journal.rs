//! The journal's thread, which writes entries in the order in which they were added.
//!
//! Entries that cannot be written wait in memory and are tried again. Meanwhile a marker file says
//! that the journal is incomplete, and if they are lost after all, an entry says so.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, Thread};
use std::time::Duration;
use std::{fs, io};

use oriel_protocol::{Home, SessionId, journal};
use tokio::sync::watch;

use super::hosted::Hosted;
use super::journal_file::{Change, JournalFile, JournaledCommand, NewEntry};
use crate::lock;

/// How many entries may wait for a slow disk before reads wait too.
const MAX_BACKLOG: u64 = 64;
/// How long reads may gather after a write. Waking the thread for each would cost more than the read.
const GATHERING: Duration = Duration::from_millis(2);
/// How many entries are kept while the file cannot be written.
const MAX_UNWRITTEN: usize = 4096;
/// How many are taken at once. It is far fewer, so that none is dropped before a write has failed.
const MAX_BATCH: usize = 256;
const RETRY_PAUSE: Duration = Duration::from_secs(1);

/// How far the thread has come.
#[derive(Default)]
struct Progress {
    /// How many entries it has tried to write.
    tried: u64,
    /// Why some are not in the file, if any are not.
    failure: Option<String>,
}

/// Adding an entry never waits. Whoever adds one must then wait for [`Journal::written`] or
/// [`Journal::keeping_up`] before answering its client, which is what bounds the queue.
pub(crate) struct Journal {
    entries: mpsc::Sender<Change>,
    added: AtomicU64,
    /// The commands whose entries wait for an exit code.
    unfinished: Mutex<Vec<JournaledCommand>>,
    progress: watch::Receiver<Progress>,
    thread: Thread,
}

impl Journal {
    /// This reads the files, for the commands that earlier hosts have left without an exit code.
    pub fn start(home: Home) -> io::Result<Self> {
        let (entries, queue) = mpsc::channel();
        let (told, progress) = watch::channel(Progress::default());
        let file = JournalFile::open(home.clone());
        let unfinished = Mutex::new(file.unfinished());
        let write = move || Writer::new(home, file).run(&queue, &told);
        let thread = thread::Builder::new().name("journal".into()).spawn(write)?.thread().clone();
        Ok(Self { entries, added: AtomicU64::new(0), unfinished, progress, thread })
    }

    /// Adds an entry.
    pub fn add(&self, caller: &str, tool: &str, target: &str, outcome: &str) {
        self.queue(Change::Entry(NewEntry::new(caller, tool, target, outcome)));
        self.thread.unpark();
    }

    /// Adds an entry that names a command, and that [`Journal::end_command`] completes.
    pub fn add_command(&self, caller: &str, tool: &str, command: JournaledCommand) {
        let mut unfinished = lock(&self.unfinished);
        if !unfinished.contains(&command) {
            unfinished.push(command);
        }
        // A quick command ends while this is gathered, and its entry then takes only one write.
        self.queue(Change::Entry(NewEntry::command(caller, tool, command)));
    }

    /// Adds a command's exit code to its entries. For a command without entries, this does nothing.
    pub fn end_command(&self, command: JournaledCommand, exit_code: Option<i32>) {
        let mut unfinished = lock(&self.unfinished);
        if let Some(index) = unfinished.iter().position(|other| *other == command) {
            unfinished.swap_remove(index);
            self.queue(Change::CommandEnd { command, exit_code });
            // The call's answer waits for this entry, which is thus written while the answer is made.
            self.thread.unpark();
        }
    }

    /// Completes the entries of a session's commands from what it knows now. No event tells of one
    /// that ends with its session, or that ended just as a host was killed.
    pub async fn settle(&self, hosted: &Hosted) {
        let mut commands = lock(&self.unfinished).clone();
        commands.retain(|command| command.session == hosted.id);
        for journaled in commands {
            let command = hosted.session.command(journaled.id).await;
            if command.as_ref().is_none_or(|command| command.end.is_some()) {
                self.end_command(journaled, command.and_then(|command| command.exit_code()));
            }
        }
    }

    /// Gives up on the commands of sessions that no longer exist.
    pub fn keep_unfinished_of(&self, exists: impl Fn(SessionId) -> bool) {
        let commands = lock(&self.unfinished).clone();
        for command in commands.into_iter().filter(|command| !exists(command.session)) {
            self.end_command(command, None);
        }
    }

    /// Adds an entry for a read, or counts it in a recent one. `client` names the caller without
    /// its process id, since each `ctl` call is a new process.
    pub fn add_read(&self, client: &str, caller: &str, tool: &str, target: &str) {
        self.queue(Change::Entry(NewEntry::read(client, caller, tool, target)));
    }

    fn queue(&self, change: Change) {
        self.added.fetch_add(1, Ordering::Relaxed);
        // The thread ends only in a panic, which is logged.
        let _ = self.entries.send(change);
    }

    /// Waits until every entry so far has been written, or has failed to be.
    pub async fn written(&self) {
        self.wait_for_all_but(0).await;
    }

    /// Waits only if the disk has fallen far behind.
    pub async fn keeping_up(&self) {
        self.wait_for_all_but(MAX_BACKLOG).await;
    }

    /// Why the file lacks entries, if it does.
    pub fn failure(&self) -> Option<String> {
        self.progress.borrow().failure.clone()
    }

    async fn wait_for_all_but(&self, backlog: u64) {
        let wanted = self.added.load(Ordering::Relaxed).saturating_sub(backlog);
        if self.progress.borrow().tried < wanted {
            self.thread.unpark();
        }
        let _ = self.progress.clone().wait_for(|progress| progress.tried >= wanted).await;
    }
}

struct Writer {
    home: Home,
    file: JournalFile,
    unwritten: VecDeque<Change>,
    /// The marker file has been asked for, or was found.
    is_marked: bool,
}

impl Writer {
    fn new(home: Home, file: JournalFile) -> Self {
        let is_marked = journal::incomplete_marker(&home).exists();
        // The host that left the marker has taken its unwritten entries with it.
        let unwritten = is_marked.then(NewEntry::loss).map(Change::Entry).into_iter().collect();
        Self { file, home, unwritten, is_marked }
    }

    fn run(mut self, queue: &mpsc::Receiver<Change>, progress: &watch::Sender<Progress>) {
        let mut tried = 0;
        loop {
            let failure = self.write_all().err().map(|error| error.to_string());
            let pause = if failure.is_some() { RETRY_PAUSE } else { Duration::MAX };
            progress.send_replace(Progress { tried, failure });
            thread::park_timeout(GATHERING);
            match queue.recv_timeout(pause) {
                Ok(first) => {
                    for change in std::iter::once(first).chain(queue.try_iter().take(MAX_BATCH)) {
                        self.keep(change);
                        tried += 1;
                    }
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    fn keep(&mut self, change: Change) {
        if let Change::CommandEnd { command, exit_code } = change {
            for earlier in &mut self.unwritten {
                earlier.complete(command, exit_code);
            }
        }
        if self.unwritten.len() < MAX_UNWRITTEN {
            self.unwritten.push_back(change);
        } else if let Some(last) = self.unwritten.back_mut() {
            *last = Change::Entry(NewEntry::loss());
        }
    }

    fn write_all(&mut self) -> io::Result<()> {
        while let Some(change) = self.unwritten.front() {
            if let Err(error) = self.file.apply(change) {
                if !std::mem::replace(&mut self.is_marked, true) {
                    tracing::warn!("cannot write the journal: {error}");
                    // It is empty, so it fits on a full disk. If not, callers are still told.
                    let _ = journal::open(&journal::incomplete_marker(&self.home));
                }
                return Err(error);
            }
            self.unwritten.pop_front();
        }
        if std::mem::take(&mut self.is_marked) {
            let _ = fs::remove_file(journal::incomplete_marker(&self.home));
        }
        Ok(())
    }
}
