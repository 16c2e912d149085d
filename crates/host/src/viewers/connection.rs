//! A viewer's connection, from its first messages to its leaving.

use std::io;
use std::sync::Arc;

use oriel_protocol::endpoint::{self, Stream};
use oriel_protocol::handshake::Role;
use oriel_protocol::packet;
use oriel_protocol::viewer::ToViewer;
use tokio::io::BufReader;
use tokio::sync::Notify;

use super::requests::Requests;
use super::requests::appearance::fit;
use super::restart::restart_windowless;
use super::send::send_all;
use crate::state::{Client, Host, Viewer};

/// Serves one viewer until it goes. What it leaves unsaid, as in a crash, ends nothing, and what it
/// has asked for is still carried out.
pub(crate) async fn serve(
    host: &Arc<Host>,
    role: Role,
    client: Client,
    mut reader: BufReader<&Stream>,
    writer: &Stream,
) -> io::Result<()> {
    let registration = Registration::new(host, role, client);
    let viewer = &registration.viewer;
    viewer.send(ToViewer::Access(host.settings.current().access));
    if role == Role::Attach {
        restart_windowless(host, viewer).await;
    }
    for session in host.all_sessions() {
        viewer.session_changed(session.id());
    }
    viewer.send(ToViewer::Synced);
    let mut requests = Requests::new(host.clone(), viewer.clone());
    let all_sent = Notify::new();
    let receive = async {
        let ended = receive_all(viewer, &mut requests, &mut reader).await;
        if *host.restarting.borrow() {
            requests.finish().await;
            viewer.send(ToViewer::Leaving);
            all_sent.notified().await;
        }
        ended
    };
    // A viewer may send its last requests and close at once, so a failed write does not stop the
    // reading, which then finds out why the connection has ended.
    let send = async {
        let _ = send_all(host, viewer, writer).await;
        viewer.close_outbox();
        all_sent.notify_one();
        std::future::pending().await
    };
    // What the viewer has sent by then is carried out here. The rest fails, and goes to the next host.
    let stop_reading = async {
        host.restart_begins().await;
        endpoint::stop_reading(writer);
        std::future::pending().await
    };
    tokio::select! {
        biased;
        ended = receive => ended,
        never = send => never,
        never = stop_reading => never,
    }
}

async fn receive_all(
    viewer: &Viewer,
    requests: &mut Requests,
    reader: &mut BufReader<&Stream>,
) -> io::Result<()> {
    while let Some(received) = packet::next(reader, packet::MAX_TO_HOST).await? {
        viewer.room_for_answers().await;
        requests.handle(received.message, received.bytes).await;
    }
    Ok(())
}

/// A viewer's place among the host's viewers, which is given up however its connection ends.
pub(crate) struct Registration<'a> {
    host: &'a Arc<Host>,
    pub viewer: Arc<Viewer>,
}

impl<'a> Registration<'a> {
    pub fn new(host: &'a Arc<Host>, role: Role, client: Client) -> Self {
        Self { host, viewer: host.viewers.join(role, client) }
    }
}

impl Drop for Registration<'_> {
    fn drop(&mut self) {
        self.viewer.close_outbox();
        self.host.viewers.leave(&self.viewer);
        for session in self.viewer.shown() {
            tokio::spawn(fit(self.host.clone(), session));
        }
    }
}
