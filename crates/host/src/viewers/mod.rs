//! The viewer endpoint: windows and `oriel attach`.
//!
//! The [`Desk`] knows every viewer, what each has on screen, and every window's layout. Each
//! connection has one task half that carries out the viewer's `requests` in order, and one that
//! sends it `frames` and whatever else has gathered in its outbox. A viewer that stops reading
//! holds up only that half: the outbox is bounded, and frames are made when they can be sent.

mod desk;
mod frames;
mod requests;
mod select;
mod store;
mod viewer;
mod windows;

use std::io;
use std::sync::Arc;

pub(crate) use desk::Desk;
use oriel_protocol::endpoint::Stream;
use oriel_protocol::handshake::Role;
use oriel_protocol::packet;
use oriel_protocol::viewer::{ToHost, ToViewer};
pub(crate) use store::{forget_layouts, keep_layouts, save_layouts};
use viewer::Viewer;

use crate::host::Host;
use crate::server::{Client, Reader};

/// Serves one viewer until it goes. What it leaves unsaid, as in a crash, ends nothing.
pub(crate) async fn serve(
    host: &Arc<Host>,
    role: Role,
    client: Client,
    mut reader: Reader<'_>,
    writer: &Stream,
) -> io::Result<()> {
    let seat = Seat { host, viewer: host.desk.join(role, client) };
    let viewer = &seat.viewer;
    viewer.send(ToViewer::Access(host.settings.current().access));
    host.sessions().iter().for_each(|hosted| viewer.session_changed(hosted.id));
    viewer.send(ToViewer::Synced);
    let listen = async {
        loop {
            let request: ToHost = packet::read_async(&mut reader, packet::MAX_TO_HOST).await?;
            if let Err(error) = requests::handle(host, viewer, request).await {
                viewer.send(ToViewer::Failed(error));
            }
        }
    };
    // A viewer may send its last requests and close at once, so a failed write does not stop the reading.
    let tell = async {
        let _ = frames::send(host, viewer, writer).await;
        std::future::pending().await
    };
    tokio::select! {
        biased;
        ended = listen => ended,
        never = tell => never,
    }
}

/// A viewer's place at the desk, given up however its connection ends.
struct Seat<'a> {
    host: &'a Arc<Host>,
    viewer: Arc<Viewer>,
}

impl Drop for Seat<'_> {
    fn drop(&mut self) {
        let shown = self.viewer.shown();
        self.host.desk.leave(&self.viewer);
        let host = self.host.clone();
        tokio::spawn(async move {
            for session in shown {
                requests::fit(&host, session).await;
            }
        });
    }
}
