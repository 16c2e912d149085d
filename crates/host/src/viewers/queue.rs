//! The jobs of one viewer that are under way. Each is a task that waits only for those it must follow.

use std::collections::HashMap;
use std::sync::Arc;

use oriel_protocol::SessionId;
use tokio::sync::{Semaphore, watch};

/// The memory that one viewer's waiting jobs may take. While it is used up, the viewer's requests
/// are not read, so that none is ever dropped.
const MAX_BYTES: usize = 64 << 20;
/// About what a job takes, apart from the text that it holds.
const JOB_BYTES: usize = 2048;

/// The jobs in one lane run one after the other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Lane {
    /// Keys and other input for a session.
    Input(SessionId),
    /// Changes to a session: its size, its colours, its history and whether it is shared.
    Change(SessionId),
    /// Scrolling, searching and copying in a session.
    Read(SessionId),
    /// Reading a session's last output, which may have to come from another machine.
    Output(SessionId),
    /// Closing a session.
    Close(SessionId),
    /// Starting sessions, so that their tabs come in the order in which they were asked for.
    Spawn,
    /// Storing changes of access.
    Access,
}

/// Tells when a job has ended: the job holds the sender, and never sends.
#[derive(Clone)]
struct Ending(watch::Receiver<()>);

impl Ending {
    fn has_come(&self) -> bool {
        self.0.has_changed().is_err()
    }

    async fn of_all(endings: Vec<Self>) {
        for mut ending in endings {
            let _ = ending.0.changed().await;
        }
    }
}

/// Tells whether the person still waits for a request.
pub(super) struct Patience(watch::Receiver<()>);

impl Patience {
    pub fn has_run_out(&self) -> bool {
        self.0.has_changed().unwrap_or(true)
    }

    pub async fn run_out(mut self) {
        let _ = self.0.changed().await;
    }
}

pub(super) struct Queue {
    /// The last job of each lane.
    lanes: HashMap<Lane, Ending>,
    /// The jobs of the latest request.
    latest: Vec<Ending>,
    room: Arc<Semaphore>,
    /// Sends when the person stops waiting.
    impatience: watch::Sender<()>,
}

impl Default for Queue {
    fn default() -> Self {
        Self {
            lanes: HashMap::new(),
            latest: Vec::new(),
            room: Arc::new(Semaphore::new(MAX_BYTES)),
            impatience: watch::Sender::new(()),
        }
    }
}

impl Queue {
    /// The jobs from here on belong to a new request.
    pub fn begin_request(&mut self) {
        self.latest.clear();
        self.lanes.retain(|_, last| !last.has_come());
    }

    /// The person's patience with the latest request.
    pub fn patience(&self) -> Patience {
        Patience(self.impatience.subscribe())
    }

    /// The person has turned to something else, so nothing more waits for a session that is slow to start.
    pub fn stop_waiting(&mut self) {
        self.impatience.send_replace(());
        self.lanes.remove(&Lane::Spawn);
    }

    pub fn is_busy(&self, lane: Lane) -> bool {
        self.lanes.get(&lane).is_some_and(|last| !last.has_come())
    }

    /// Runs `job`, which holds `bytes` of text, once the jobs that are now in `lane` and in the lanes
    /// `after` have ended.
    pub async fn push(
        &mut self,
        lane: Lane,
        after: &[Lane],
        bytes: usize,
        job: impl Future<Output = ()> + Send + 'static,
    ) {
        let earlier = after.iter().chain([&lane]).filter_map(|lane| self.lanes.get(lane));
        let ending = self.start(earlier.cloned().collect(), bytes, job).await;
        self.lanes.insert(lane, ending.clone());
        self.latest.push(ending);
    }

    /// Like [`Queue::push`], for a job that may wait for another machine. [`Queue::after_latest`] does not
    /// wait for it, and so neither do the person's keys.
    pub async fn push_unconfirmed(
        &mut self,
        lane: Lane,
        job: impl Future<Output = ()> + Send + 'static,
    ) {
        self.push(lane, &[], 0, job).await;
        self.latest.pop();
    }

    /// Runs `job` once every job so far has ended.
    pub async fn after_all(&self, job: impl Future<Output = ()> + Send + 'static) {
        self.start(self.lanes.values().cloned().collect(), 0, job).await;
    }

    /// Runs `job` once the jobs of the latest request have ended, or the person has stopped waiting.
    pub async fn after_latest(&self, job: impl Future<Output = ()> + Send + 'static) {
        let latest = Ending::of_all(self.latest.clone());
        let patience = self.patience();
        let waiting = async move {
            tokio::select! {
                () = latest => {}
                () = patience.run_out() => {}
            }
            job.await;
        };
        self.start(Vec::new(), 0, waiting).await;
    }

    async fn start(
        &self,
        earlier: Vec<Ending>,
        bytes: usize,
        job: impl Future<Output = ()> + Send + 'static,
    ) -> Ending {
        let cost = (JOB_BYTES + size_of_val(&earlier[..]) + bytes).min(MAX_BYTES);
        let room = self.room.clone().acquire_many_owned(cost as u32).await;
        let (running, ending) = watch::channel(());
        tokio::spawn(async move {
            Ending::of_all(earlier).await;
            job.await;
            drop((running, room));
        });
        Ending(ending)
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;
    use tokio::sync::{mpsc, oneshot};

    use super::*;

    #[tokio::test]
    async fn a_held_job_holds_up_only_what_must_follow_it() {
        let (held, free) = (SessionId::local(1), SessionId::local(2));
        let mut queue = Queue::default();
        let (log, mut logged) = mpsc::unbounded_channel();
        let note = |name| {
            let log = log.clone();
            async move { log.send(name).unwrap() }
        };
        let (release, released) = oneshot::channel::<()>();
        queue.push(Lane::Change(held), &[], 0, released.map(drop)).await;
        queue.push(Lane::Input(held), &[Lane::Change(held)], 0, note("first key")).await;
        queue.push(Lane::Input(held), &[], 0, note("second key")).await;
        queue.after_all(note("sync")).await;
        queue.begin_request();
        queue.push(Lane::Input(free), &[Lane::Change(free)], 0, note("other key")).await;
        queue.after_latest(note("confirm")).await;
        for name in ["other key", "confirm"] {
            assert_eq!(logged.recv().await, Some(name));
        }
        assert!(logged.is_empty());
        assert!(queue.push(Lane::Spawn, &[], MAX_BYTES, async {}).now_or_never().is_none());

        drop(release);
        for name in ["first key", "second key", "sync"] {
            assert_eq!(logged.recv().await, Some(name));
        }
        queue.push(Lane::Spawn, &[], MAX_BYTES, async {}).await;
    }
}
