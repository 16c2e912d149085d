//! Sorting a viewer's requests: what is done at once, and what each other one has to wait for.
//!
//! Those that take more than a step are carried out in `input`, `reading`, `appearance`, `sharing`
//! and `closing`.

pub(super) mod appearance;
mod closing;
mod input;
mod reading;
mod sharing;

use std::sync::Arc;

use oriel_protocol::layout::Place;
use oriel_protocol::viewer::{Readable, ToHost, ToViewer};
use oriel_screen::copy::Way;

use super::queue::{Lane, Queue};
use super::{open, pager, reveal};
use crate::state::{AnySession, Host, Hosted, Viewer, Visibility};

/// The receiving half of a viewer's connection. Its methods wait for nothing but room in the queue.
pub(crate) struct Requests {
    host: Arc<Host>,
    viewer: Arc<Viewer>,
    queue: Queue,
}

/// A message of typing, which counts as carried out once this is dropped.
struct Typing(Arc<Viewer>);

impl Drop for Typing {
    fn drop(&mut self) {
        self.0.state().typing_done += 1;
        self.0.wake.notify_one();
    }
}

impl Requests {
    pub fn new(host: Arc<Host>, viewer: Arc<Viewer>) -> Self {
        Self { host, viewer, queue: Queue::default() }
    }

    /// Waits until every request so far has been carried out.
    pub async fn finish(&self) {
        let (tell, told) = tokio::sync::oneshot::channel();
        self.queue.after_all(async move { _ = tell.send(()) }).await;
        let _ = told.await;
    }

    /// Handles a request whose packet had `bytes`.
    pub async fn handle(&mut self, request: ToHost, bytes: usize) {
        let host = self.host.clone();
        let viewer = self.viewer.clone();
        if !matches!(request, ToHost::Confirm | ToHost::Ready | ToHost::Answer { .. }) {
            self.queue.begin_request();
        }
        let typing = request.is_typing().then(|| Typing(viewer.clone()));
        match request {
            ToHost::Ready => viewer.ready(),
            ToHost::Answer { id, answer } => viewer.answered(id, answer),
            ToHost::Sync => {
                self.queue.after_all(async move { viewer.send(ToViewer::Synced) }).await
            }
            ToHost::Confirm => {
                self.queue.after_latest(async move { viewer.send(ToViewer::Synced) }).await;
            }
            ToHost::StopWaiting => self.queue.stop_waiting(),
            ToHost::Open { launch, restore } => {
                let job = async move {
                    viewer.report(open::open(&host, &viewer, launch, restore).await);
                };
                self.queue.push(Lane::Spawn, &[], bytes, job).await;
            }
            ToHost::Spawn { launch, place } => {
                let spot = self.spot(place);
                let job = async move {
                    let spawned =
                        open::spawn(&host, &viewer, launch, spot, Visibility::ByAccess).await;
                    viewer.report(spawned.map(drop));
                };
                self.queue.push(Lane::Spawn, &[], bytes, job).await;
            }
            ToHost::Edit(edit)
                if edit.brings().iter().any(|id| host.any_session(*id).is_none()) => {}
            ToHost::Edit(edit) => host.viewers.edit(viewer.id, edit),
            ToHost::Reveal { session, activation } => {
                reveal::reveal(&host, &viewer, session, activation)
            }
            ToHost::DroppedOutside(what) => {
                let job = async move { reveal::dropped_outside(&host, &viewer, what).await };
                self.queue.push(Lane::Spawn, &[], 0, job).await;
            }
            ToHost::Resized(size) => host.viewers.arrange(|windows| {
                if let Some(window) = windows.of_mut(viewer.id) {
                    window.size = Some(size);
                }
            }),
            ToHost::View { panes, cell_pixels } => {
                for session in viewer.show(panes, cell_pixels) {
                    self.fit(session).await;
                    self.tell_of_lost_input(session);
                }
                host.viewers.note_seen(&viewer);
            }
            ToHost::Theme(palette) => self.set_theme(palette).await,
            ToHost::Input { session, input } => self.input(session, input, bytes, typing).await,
            ToHost::Raw { session, bytes: raw } => self.raw(session, raw, bytes, typing).await,
            ToHost::Upload { session, upload } => self.upload(session, upload, bytes).await,
            ToHost::Scroll { session, scroll } => self.scroll(session, scroll).await,
            ToHost::Text { session, selection, token } => {
                self.text(session, selection, token).await
            }
            ToHost::Find { session, pattern, from, backwards } => {
                let way = if backwards { Way::Back } else { Way::Ahead };
                self.find(session, pattern, from, way).await;
            }
            ToHost::Copy { session, command } => self.copy_step(session, command, bytes).await,
            ToHost::Read { session, text, reader, size, place } => {
                let reading =
                    pager::Reading { session, text, reader, size, spot: self.spot(place) };
                let job = async move { viewer.report(pager::open(&host, &viewer, reading).await) };
                let lane =
                    if text == Readable::History { Lane::Spawn } else { Lane::Output(session) };
                self.queue.push(lane, &[], bytes, job).await;
            }
            ToHost::ClearHistory(session) => {
                let Some(target) = host.any_session(session) else { return };
                let job = async move {
                    match target {
                        AnySession::Local(hosted) => hosted.session.clear_history().await,
                        AnySession::Remote(remote) => viewer.report(remote.clear_history().await),
                    }
                    host.pane_text.clear(&host.home, session).await;
                };
                self.queue.push(Lane::Change(session), &[Lane::Read(session)], 0, job).await;
            }
            ToHost::Share { session, shared } => self.share(session, shared).await,
            ToHost::ShareFromNowOn(session) => self.share_from_now_on(session).await,
            ToHost::Close { session, force } => self.close(session, force).await,
            ToHost::CloseWindow => self.close_window().await,
            ToHost::SetAccess(change) => {
                let stored = host.set_access(change);
                let job = async move { viewer.report(stored.await) };
                self.queue.push(Lane::Access, &[], 0, job).await;
            }
        }
    }

    fn spot(&self, place: Option<Place>) -> Option<open::Spot> {
        place.map(|place| open::Spot { place, patience: self.queue.patience() })
    }

    /// Those of this machine. Closing a window ends none of another's.
    fn window_sessions(&self) -> Vec<Arc<Hosted>> {
        let ids = self.host.viewers.sessions_in_window(self.viewer.id);
        ids.into_iter().filter_map(|id| self.host.session(id)).collect()
    }
}
