//! One link, from its greeting to its end.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use oriel_link::greeting::Greeting;
use oriel_link::message::{FromRemote, ToRemote, View};
use oriel_link::packet::{self, MAX_TO_REMOTE, Packet};
use oriel_link::{Outlet, Tally};
use oriel_protocol::SessionId;
use oriel_protocol::endpoint::Stream;
use oriel_protocol::handshake::Role;
use oriel_protocol::viewer::ToHost;
use tokio::io::{AsyncWriteExt, BufReader};

use super::news::News;
use super::peers::Peers;
use super::requests::Requests;
use crate::lock;
use crate::state::{Client, Host, Reader, Viewer};
use crate::viewers::{self, Registration};

/// The other host pings every few seconds. After this much silence it has gone, though `sshd` may not
/// know that for hours.
const SILENCE: Duration = Duration::from_secs(60);

/// Serves a link until it ends, or this host makes way.
pub(crate) async fn serve(
    host: &Arc<Host>,
    peers: &Peers,
    mut client: Client,
    mut reader: BufReader<&Stream>,
    mut writer: &Stream,
) -> io::Result<()> {
    // The other side compares the versions, and hangs up if they do not meet.
    writer.write_all(Greeting::own().line().as_bytes()).await?;
    let opening = async {
        Greeting::read(&mut reader).await?;
        packet::read(&mut reader, MAX_TO_REMOTE, || {}).await
    };
    let Some(Packet { message, .. }) = tokio::time::timeout(SILENCE, opening).await?? else {
        return Ok(());
    };
    let ToRemote::Hello { machine, client: id, events_after } = message? else {
        return Err(io::Error::other("a link did not begin with its hello"));
    };
    // Sessions start in the home, wherever the login has.
    client.cwd = None;
    let replaced = peers.add(&host.home, id, &mut client).await;
    let registration = Registration::new(host, Role::Link, client);
    let viewer = &registration.viewer;
    let replaced_sessions = viewers::restart_windowless(host, viewer).await;
    let outlet = Arc::new(Outlet::default());
    let tally = peers.tally(id);
    outlet.send(&FromRemote::Typed(*lock(&tally)), &[]);
    let news = Arc::new(News::new(host.clone(), viewer.clone(), outlet.clone(), replaced_sessions));
    let mut receiver = Receiver {
        host,
        viewer,
        outlet: &outlet,
        tally: &tally,
        as_viewer: viewers::Requests::new(host.clone(), viewer.clone()),
        requests: Requests::new(host, viewer, &outlet, &news, machine),
    };
    let has_heard = AtomicBool::new(true);
    let silence = async {
        while has_heard.swap(false, Ordering::Relaxed) {
            tokio::time::sleep(SILENCE).await;
        }
    };
    let ended = tokio::select! {
        biased;
        // A link that is cut is nothing to log.
        _ = outlet.write_to(writer) => Ok(()),
        ended = receiver.receive_all(&mut reader, || has_heard.store(true, Ordering::Relaxed)) => ended,
        never = news.keep_told(events_after) => never,
        _ = replaced => Ok(()),
        () = silence => Ok(()),
        () = host.restart_begins() => Ok(()),
    };
    news.stop_streams();
    if *host.restarting.borrow() {
        receiver.as_viewer.finish().await;
    }
    drop(receiver);
    drop(registration);
    peers.point_at_newest_agent(&host.home).await;
    ended
}

struct Receiver<'a> {
    host: &'a Arc<Host>,
    viewer: &'a Viewer,
    outlet: &'a Outlet,
    tally: &'a Mutex<Tally>,
    as_viewer: viewers::Requests,
    requests: Requests,
}

impl Receiver<'_> {
    async fn receive_all(
        &mut self,
        reader: &mut BufReader<&Stream>,
        heard: impl Fn(),
    ) -> io::Result<()> {
        loop {
            match packet::read(reader, MAX_TO_REMOTE, &heard).await {
                Ok(Some(Packet { message, payload, bytes })) => {
                    // The error would quote the message, which may be input.
                    let message = message.map_err(|_| io::Error::other("a malformed message"))?;
                    self.handle(message, payload, bytes).await;
                }
                Err(error) if error.kind() == io::ErrorKind::InvalidData => return Err(error),
                Ok(None) | Err(_) => return Ok(()),
            }
        }
    }

    async fn handle(&mut self, message: ToRemote, payload: Vec<u8>, bytes: usize) {
        let typing_number = match message {
            ToRemote::Input { number, .. } => number,
            ToRemote::Raw { number, .. } => Some(number),
            _ => None,
        };
        let as_viewers = match message {
            ToRemote::View(View { panes, cell_pixels, palette }) => {
                self.viewer.state().appearance.palette = palette;
                let panes =
                    panes.into_iter().map(|(number, size)| (SessionId::local(number), size));
                ToHost::View {
                    panes: panes.collect(),
                    cell_pixels: cell_pixels.unwrap_or_default(),
                }
            }
            ToRemote::Input { session, input, .. } => {
                ToHost::Input { session: SessionId::local(session), input }
            }
            ToRemote::Raw { session, .. } => {
                ToHost::Raw { session: SessionId::local(session), bytes: payload }
            }
            ToRemote::Ping => return self.outlet.send(&FromRemote::Pong, &[]),
            ToRemote::Received { bytes } => return self.outlet.received(bytes),
            ToRemote::Ask { id, request } => return self.requests.start(id, request, payload),
            ToRemote::Cancel { id } => return self.requests.cancel(id),
            ToRemote::Told { id } => return self.requests.confirm(id),
            ToRemote::ForgetUpload { upload } => return self.requests.forget_upload(upload),
            ToRemote::Left { caller } => return self.host.forget_reader(Reader::Mcp(caller)),
            ToRemote::Hello { .. } | ToRemote::Other => return,
        };
        let Some(number) = typing_number else {
            return self.as_viewer.handle(as_viewers, bytes).await;
        };
        if number > lock(self.tally).taken {
            self.as_viewer.handle(as_viewers, bytes).await;
            lock(self.tally).taken = number;
        }
        self.outlet.send(&FromRemote::Typed(*lock(self.tally)), &[]);
    }
}
