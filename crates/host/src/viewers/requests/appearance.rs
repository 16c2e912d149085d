//! Giving sessions the size and the colours of the viewer that shows them.

use std::sync::Arc;

use oriel_protocol::SessionId;
use oriel_protocol::handshake::Role;
use oriel_screen::Palette;

use super::Requests;
use crate::state::Host;
use crate::viewers::queue::Lane;

impl Requests {
    pub(super) async fn fit(&mut self, session: SessionId) {
        self.queue.push(Lane::Change(session), &[], 0, fit(self.host.clone(), session)).await;
    }

    pub(super) async fn set_theme(&mut self, palette: Palette) {
        self.viewer.state().appearance.palette = Some(palette.clone());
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
            let palette = palette.clone();
            let job = async move {
                hosted.session.configure(|options| options.palette = palette).await;
            };
            self.queue.push(lane, &[], 0, job).await;
        }
    }
}

/// Gives a session the size and the appearance of the viewer that decides them.
pub(crate) async fn fit(host: Arc<Host>, session: SessionId) {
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
