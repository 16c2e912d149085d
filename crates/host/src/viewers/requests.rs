//! Sorting a viewer's requests: what is done at once, and what each other one has to wait for.

use std::sync::Arc;

use oriel_config::appearance::OnClose;
use oriel_protocol::handshake::Role;
use oriel_protocol::viewer::{Scroll, ToHost, ToViewer, Upload};
use oriel_protocol::{Error, ErrorCode, Owner, SessionId};
use oriel_screen::copy::Way;
use oriel_screen::{Input, Palette};
use oriel_session::{Loss, is_typing};

use super::close::{close, close_if_idle, close_if_untouched};
use super::find::find;
use super::queue::{Lane, Queue};
use super::{copy_mode, open, pager, remote, reveal, select};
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
            ToHost::Open { launch, restore } => {
                let job = async move {
                    report(&viewer, open::open(&host, &viewer, launch, restore).await);
                };
                self.queue.push(Lane::Spawn, &[], bytes, job).await;
            }
            ToHost::Spawn { launch, place } => {
                let job = async move {
                    let spawned =
                        open::spawn(&host, &viewer, launch, place, Visibility::ByAccess).await;
                    report(&viewer, spawned.map(drop));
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
            ToHost::Raw { session, bytes: raw } => {
                let Some(target) = host.any_session(session) else { return };
                self.typed_in(session).await;
                let send = async move { target.send_raw(&raw).await };
                self.push_input(session, bytes, typing, send).await;
            }
            ToHost::Upload { session, upload } => self.upload(session, upload, bytes).await,
            ToHost::Scroll { session, scroll } => self.scroll(session, scroll).await,
            ToHost::Text { session, selection, token } => {
                let job = async move {
                    viewer.room_for_answers().await;
                    let text =
                        select::text(&host, &viewer, session, selection).await.unwrap_or_default();
                    viewer.send(ToViewer::Text { token, text });
                };
                self.push_read(session, bytes, job).await;
            }
            ToHost::Find { session, pattern, from, backwards } => {
                let job = async move {
                    let way = if backwards { Way::Back } else { Way::Ahead };
                    let (found, count) =
                        find(&host, &viewer, session, &pattern, from, way).await.unzip();
                    viewer.send(ToViewer::Found {
                        session,
                        found,
                        count: count.unwrap_or_default(),
                    });
                };
                self.push_read(session, bytes, job).await;
            }
            ToHost::Copy { session, command } => {
                let job =
                    async move { copy_mode::step(&host, &viewer, session, Some(command)).await };
                self.push_read(session, bytes, job).await;
            }
            ToHost::Read { session, text, reader, size, place } => {
                let reading = pager::Reading { session, text, reader, size, place };
                let job =
                    async move { report(&viewer, pager::open(&host, &viewer, reading).await) };
                self.queue.push(Lane::Spawn, &[], bytes, job).await;
            }
            ToHost::ClearHistory(session) => {
                let Some(target) = host.any_session(session) else { return };
                let job = async move {
                    match target {
                        AnySession::Local(hosted) => hosted.session.clear_history().await,
                        AnySession::Remote(remote) => report(&viewer, remote.clear_history().await),
                    }
                    host.pane_text.clear(&host.home, session).await;
                };
                self.queue.push(Lane::Change(session), &[Lane::Read(session)], 0, job).await;
            }
            ToHost::Share { session, shared } => {
                let Some(target) = host.any_session(session) else { return };
                // In this lane, a history that was cleared just before is gone by then.
                let job = async move {
                    host.share(session, shared);
                    let released = target.release_history().await;
                    // Unsharing has done what matters, even if the session's machine is out of reach.
                    if shared {
                        report(&viewer, released);
                    }
                };
                self.queue.push(Lane::Change(session), &[], 0, job).await;
            }
            ToHost::ShareFromNowOn(session) => {
                let Some(target) = host.any_session(session) else { return };
                let job = async move {
                    let withheld = target.withhold_history().await;
                    report(&viewer, withheld.map(|()| host.share(session, true)));
                };
                self.queue.push(Lane::Change(session), &[], 0, job).await;
            }
            ToHost::Close { session, force } => {
                let Some(target) = host.any_session(session) else { return };
                if force {
                    return close(&host, target);
                }
                let job = async move {
                    match close_if_idle(&host, target).await {
                        Ok(Some(job)) => viewer.send(ToViewer::ConfirmClose { session, job }),
                        Ok(None) => {}
                        // Its machine cannot be asked, so it only leaves the window.
                        Err(error) => {
                            host.viewers.remove_pane(session);
                            report(&viewer, Err(error));
                        }
                    }
                };
                self.push_close(session, job).await;
            }
            ToHost::CloseWindow => self.close_window().await,
            ToHost::SetAccess(change) => {
                let stored = host.set_access(change);
                let job = async move { report(&viewer, stored.await) };
                self.queue.push(Lane::Access, &[], 0, job).await;
            }
        }
    }

    async fn input(
        &mut self,
        session: SessionId,
        input: Input,
        bytes: usize,
        typing: Option<Typing>,
    ) {
        if let Input::Focus(focused) = input {
            self.viewer.set_focus(session, focused);
            self.host.viewers.note_seen(&self.viewer);
            if focused {
                self.host.attention.seen(session);
            }
        }
        let Some(target) = self.host.any_session(session) else { return };
        if is_typing(&input) {
            self.typed_in(session).await;
        } else if input != Input::Focus(false) {
            self.host.viewers.used(&self.viewer, None);
        }
        let send = async move { target.send_for_person(input).await };
        self.push_input(session, bytes, typing, send).await;
    }

    fn tell_of_lost_input(&self, session: SessionId) {
        let hosted = self.host.session(session);
        if hosted.is_some_and(|hosted| hosted.session.loss() == Some(&Loss::Input))
            && self.host.viewers.state().told_of_loss.insert(session)
        {
            self.viewer.send(ToViewer::InputLost);
        }
    }

    async fn upload(&mut self, session: SessionId, upload: Upload, bytes: usize) {
        let Some(target) = self.host.machines.session(session) else { return };
        self.typed_in(session).await;
        let viewer = self.viewer.clone();
        let job = async move {
            let lines_ended = target.keyboard.lines_ended();
            if remote::is_quick(&upload).await {
                return report(&viewer, remote::upload(&target, upload, lines_ended).await);
            }
            tokio::spawn(async move {
                let _turn = target.upload_turn.lock().await;
                report(&viewer, remote::upload(&target, upload, lines_ended).await);
            });
        };
        self.queue.push(Lane::Input(session), &[], bytes, job).await;
    }

    /// Typing scrolls a session to the bottom, and gives it this viewer's size.
    async fn typed_in(&mut self, session: SessionId) {
        if self.queue.is_busy(Lane::Read(session)) {
            self.scroll(session, Scroll::Bottom).await;
        } else {
            self.viewer.set_copy_mode(session, None);
            self.viewer.scroll_to(session, None);
        }
        if self.host.viewers.used(&self.viewer, Some(session)) {
            self.fit(session).await;
        }
    }

    async fn scroll(&mut self, session: SessionId, scroll: Scroll) {
        let host = self.host.clone();
        let viewer = self.viewer.clone();
        let job = async move {
            select::scroll(&host, &viewer, session, scroll).await;
            copy_mode::step(&host, &viewer, session, None).await;
        };
        self.push_read(session, 0, job).await;
    }

    async fn fit(&mut self, session: SessionId) {
        self.queue.push(Lane::Change(session), &[], 0, fit(self.host.clone(), session)).await;
    }

    async fn set_theme(&mut self, palette: Palette) {
        self.viewer.state().appearance.palette = Some(palette);
        for machine in self.host.machines.all() {
            self.host.tell_view(&machine);
        }
        if self.viewer.role == Role::Attach {
            for session in self.viewer.shown() {
                self.fit(session).await;
            }
        }
        for hosted in self.window_sessions() {
            let lane = Lane::Change(hosted.id);
            let job = async move {
                hosted.session.configure(|options| options.palette = palette).await;
            };
            self.queue.push(lane, &[], 0, job).await;
        }
    }

    async fn close_window(&mut self) {
        let on_close = self.host.settings.current().settings.window.on_close;
        let window = self.host.viewers.state().windows.of(self.viewer.id).cloned();
        let pane_count = window.map_or(0, |window| window.whole_layout().sessions().len());
        if on_close == OnClose::Keep && pane_count > 1 {
            return;
        }
        for hosted in self.window_sessions() {
            if hosted.exposure.owner == Owner::Person {
                self.push_close(hosted.id, close_if_untouched(self.host.clone(), hosted)).await;
            }
        }
    }

    /// Those of this machine. Closing a window ends none of another's.
    fn window_sessions(&self) -> Vec<Arc<Hosted>> {
        let ids = self.host.viewers.sessions_in_window(self.viewer.id);
        ids.into_iter().filter_map(|id| self.host.session(id)).collect()
    }

    /// Input follows the session's changes, so that a program hears of a resize before later keys.
    async fn push_input(
        &mut self,
        session: SessionId,
        bytes: usize,
        typing: Option<Typing>,
        send: impl Future<Output = Result<(), Error>> + Send + 'static,
    ) {
        let viewer = self.viewer.clone();
        let job = async move {
            match send.await {
                // Keys that were on their way when the program ended are no error.
                Err(error) if error.code == ErrorCode::SessionExited => {}
                sent => report(&viewer, sent),
            }
            drop(typing);
        };
        self.queue.push(Lane::Input(session), &[Lane::Change(session)], bytes, job).await;
    }

    async fn push_read(
        &mut self,
        session: SessionId,
        bytes: usize,
        job: impl Future<Output = ()> + Send + 'static,
    ) {
        self.queue.push(Lane::Read(session), &[Lane::Change(session)], bytes, job).await;
    }

    /// Closing follows the session's input, which may start a job.
    async fn push_close(
        &mut self,
        session: SessionId,
        job: impl Future<Output = ()> + Send + 'static,
    ) {
        self.queue.push(Lane::Close(session), &[Lane::Input(session)], 0, job).await;
    }
}

fn report(viewer: &Viewer, result: Result<(), Error>) {
    if let Err(error) = result {
        viewer.send(ToViewer::Failed(error));
    }
}

/// Gives a session the size and the appearance of the viewer that decides them.
pub(super) async fn fit(host: Arc<Host>, session: SessionId) {
    if let Some(machine) = session.machine.and_then(|name| host.machines.get(name)) {
        return host.tell_view(&machine);
    }
    let Some(hosted) = host.session(session) else { return };
    // Another viewer may come to decide them meanwhile, and its own turn may be over before this one.
    let mut given = None;
    while let Some((size, appearance)) = host.viewers.fit_of(session)
        && given.replace(size) != Some(size)
    {
        hosted.session.configure(|options| appearance.apply(options)).await;
        hosted.session.resize(size).await;
    }
}
