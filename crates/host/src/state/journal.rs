//! The journal's thread, which writes entries in the order in which they were added.

use std::io;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc;
use std::thread::{self, Thread};
use std::time::Duration;

use oriel_protocol::Home;
use tokio::sync::watch;

use super::journal_file::JournalFile;

/// How many entries may wait for the disk before reads wait too.
const MAX_BACKLOG: u64 = 64;
/// How long reads may gather after a write. Waking the thread for each would cost more than the read.
const GATHERING: Duration = Duration::from_millis(2);

type Job = Box<dyn FnOnce(&mut JournalFile) -> io::Result<()> + Send>;

/// Adding an entry never waits. Whoever adds one must then wait for [`Journal::written`] or
/// [`Journal::keeping_up`] before answering its client, which is what bounds the queue.
pub(crate) struct Journal {
    jobs: mpsc::Sender<Job>,
    added: AtomicU64,
    written: watch::Receiver<u64>,
    thread: Thread,
}

impl Journal {
    pub fn start(home: Home) -> io::Result<Self> {
        let (jobs, queue) = mpsc::channel::<Job>();
        let (progress, written) = watch::channel(0);
        let write = move || {
            let mut file = JournalFile::new(home);
            while let Ok(first) = queue.recv() {
                for job in std::iter::once(first).chain(queue.try_iter()) {
                    if let Err(error) = job(&mut file) {
                        tracing::warn!("cannot write the journal: {error}");
                    }
                    progress.send_modify(|written| *written += 1);
                }
                thread::park_timeout(GATHERING);
            }
        };
        let thread = thread::Builder::new().name("journal".into()).spawn(write)?.thread().clone();
        Ok(Self { jobs, added: AtomicU64::new(0), written, thread })
    }

    /// Adds an entry.
    pub fn add(&self, caller: &str, tool: &str, target: &str, outcome: &str) {
        let [caller, tool, target, outcome] = [caller, tool, target, outcome].map(str::to_owned);
        self.queue(Box::new(move |file| file.add(&caller, &tool, &target, &outcome)));
        self.thread.unpark();
    }

    /// Adds an entry for a read, or counts it in a recent one. `client` names the caller without
    /// its process id, since each `ctl` call is a new process.
    pub fn add_read(&self, client: &str, caller: &str, tool: &str, target: &str) {
        let [client, caller, tool, target] = [client, caller, tool, target].map(str::to_owned);
        self.queue(Box::new(move |file| file.add_read(&client, &caller, &tool, &target)));
    }

    fn queue(&self, job: Job) {
        self.added.fetch_add(1, Ordering::Relaxed);
        // The thread ends only in a panic, which is logged.
        let _ = self.jobs.send(job);
    }

    /// Waits until every entry so far has been written, or has failed to be.
    pub async fn written(&self) {
        self.wait_for_all_but(0).await;
    }

    /// Waits only if the disk has fallen far behind.
    pub async fn keeping_up(&self) {
        self.wait_for_all_but(MAX_BACKLOG).await;
    }

    async fn wait_for_all_but(&self, backlog: u64) {
        let wanted = self.added.load(Ordering::Relaxed).saturating_sub(backlog);
        if *self.written.borrow() < wanted {
            self.thread.unpark();
        }
        let _ = self.written.clone().wait_for(|written| *written >= wanted).await;
    }
}
