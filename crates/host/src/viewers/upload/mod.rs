//! Copying a dropped file or a pasted image to a session's machine, and pasting its path there.

mod source;

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use oriel_link::{FileSender, Link, NotSent};
use oriel_protocol::viewer::Upload;
use oriel_protocol::{Error, ErrorCode};
use oriel_screen::Input;
use oriel_screen::text::{one_line, pasted_path};
use tokio::time::Instant;

use self::source::Source;
use crate::state::{Host, RemoteSession, Transfer, Viewer};

const MAX_PATH_BYTES: usize = 4096;
/// How often viewers are told how far it has come.
const PROGRESS_GAP: Duration = Duration::from_millis(200);
/// How long a large file waits for a link that has dropped.
const LINK_PATIENCE: Duration = Duration::from_secs(600);

/// One upload. It shows, and can be cancelled, from when this is made.
pub(super) struct Uploading {
    host: Arc<Host>,
    viewer: Arc<Viewer>,
    session: Arc<RemoteSession>,
    transfer: Arc<Transfer>,
}

impl Uploading {
    pub fn new(host: Arc<Host>, viewer: Arc<Viewer>, session: Arc<RemoteSession>) -> Self {
        Self { host, viewer, transfer: session.uploads.begin(), session }
    }

    /// Returns once later keys may go, which is at once for a large file.
    pub async fn start(self, upload: Upload) {
        let lines_ended = self.session.keyboard.lines_ended();
        let outcome = match Source::open(upload).await {
            Ok(source) if source.is_quick() => self.run(source, lines_ended).await,
            Ok(source) => {
                tokio::spawn(
                    async move { self.viewer.report(self.run(source, lines_ended).await) },
                );
                return;
            }
            Err(error) => Err(error),
        };
        if outcome.is_err() {
            self.session.uploads.failures.send_replace(());
            // Someone who has pressed Ctrl+C knows that the path is missing.
            if self.session.uploads.has(&self.transfer) {
                self.session.keyboard.upload_failed();
            }
        }
        self.viewer.report(outcome);
    }

    /// The path is pasted unless more than `lines_ended` have been ended by then.
    async fn run(&self, source: Source, lines_ended: u64) -> Result<(), Error> {
        self.transfer.total.store(source.length, Ordering::Relaxed);
        let path = tokio::select! {
            biased;
            () = self.transfer.cancelled.notified() => Err(self.stopped("was cancelled")),
            () = self.host.restart_begins(), if !source.is_quick() => {
                Err(self.stopped("was cut off by a restart of Oriel's host"))
            }
            () = self.show_while_session_runs() => Err(self.stopped("has ended with its session")),
            path = self.copy(&source) => path,
        }?;
        let not_pasted = |why: &str| {
            ErrorCode::SessionBusy
                .with(format!("Uploaded to {path}. That was not pasted, because {why}."))
        };
        if self.session.keyboard.lines_ended() > lines_ended {
            return Err(not_pasted("you have ended the line since"));
        }
        let paste = Input::Paste(pasted_path(&path, false));
        self.session.keyboard.send(paste).map_err(|_| not_pasted("the link went down"))
    }

    fn stopped(&self, how: &str) -> Error {
        let machine = self.session.route.machine;
        ErrorCode::MachineUnavailable.with(format!("The upload to {machine} {how}."))
    }

    async fn show_while_session_runs(&self) {
        let id = self.session.id;
        while self.host.machines.session(id).is_some_and(|session| !session.has_exited()) {
            tokio::time::sleep(PROGRESS_GAP).await;
            self.host.viewers.session_changed(id);
        }
    }

    /// Gives the path of the copy. A large file begins again over the next link if one drops. For a
    /// small one that would hold keys back until they had gone stale.
    async fn copy(&self, source: &Source) -> Result<String, Error> {
        let RemoteSession { route, uploads, .. } = &*self.session;
        let _turn = if source.is_quick() { None } else { Some(uploads.turn.lock().await) };
        let mut link = route.link()?;
        loop {
            match self.copy_over(link, source).await {
                Ok(path) => return Ok(path),
                Err(NotSent::Refused(error)) => return Err(error),
                Err(NotSent::LinkLost) if source.is_quick() => {
                    return Err(self.stopped("was cut off when the link dropped"));
                }
                Err(NotSent::LinkLost) => {
                    let next = route.link_by(Instant::now() + LINK_PATIENCE).await;
                    link =
                        next.map_err(|_| self.stopped("was given up, since the link stays down"))?;
                }
            }
        }
    }

    async fn copy_over(&self, link: Arc<Link>, source: &Source) -> Result<String, NotSent> {
        let mut sender = FileSender::new(link, fastrand::u64(..));
        let mut offset = 0;
        while offset < source.length {
            let block = source.block(offset).await?;
            sender.send(&block, |sent| self.transfer.sent.store(sent, Ordering::Relaxed)).await?;
            offset += block.len() as u64;
        }
        let path = sender.finish(&source.name).await?;
        Ok(one_line(path.as_str().ok_or_else(|| self.session.route.garbled())?, MAX_PATH_BYTES))
    }
}

impl Drop for Uploading {
    fn drop(&mut self) {
        self.host.viewers.session_changed(self.session.id);
    }
}
