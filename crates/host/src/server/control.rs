//! The person's one-shot requests: status, access, machines and stop.

use std::io;

use futures_util::future::join_all;
use oriel_protocol::control::{HostStatus, Request};
use oriel_protocol::endpoint::Stream;
use oriel_protocol::viewer::Launch;
use oriel_protocol::{Error, Release, packet};
use oriel_screen::Size;
use tokio::io::{AsyncWriteExt, BufReader};

use super::shared::{Ending, Server};
use crate::state::{Client, Host, Machine, conversations, custody, layouts};
use crate::{gate, machines, viewers};

pub(super) async fn serve(
    server: &Server,
    client: &Client,
    mut reader: BufReader<&Stream>,
    mut writer: &Stream,
) -> io::Result<()> {
    // A client that only wanted to start a host asks nothing.
    let Some(received) = packet::next(&mut reader, packet::MAX_TO_HOST).await? else {
        return Ok(());
    };
    let request: Request = received.message;
    let answer = answer(server, client, request.clone()).await;
    let written = writer.write_all(&packet::encode(&answer)).await;
    if matches!((request, answer), (Request::Stop, Ok(_))) {
        server.end(Ending::Stopped);
        // The client learns that the host has gone when this connection closes.
        return std::future::pending().await;
    }
    written
}

async fn answer(server: &Server, client: &Client, request: Request) -> Result<HostStatus, Error> {
    let host = &server.host;
    match request {
        Request::Status => {}
        Request::SetAccess(change) => {
            gate::allow_person(host, client, "access").await?;
            host.set_access(change).await?;
            server.endpoints_settled().await;
        }
        Request::Conversation(conversation) => {
            conversations::note(host, &conversation, client.pid.unwrap_or(conversation.pid)).await;
        }
        Request::MayConnect => gate::allow_person(host, client, "connect").await?,
        Request::Connect { machine, env, opens_shell } => {
            gate::allow_person(host, client, "connect").await?;
            let machine = machines::connect(host, machine, env).await?;
            if opens_shell {
                show_machine(host, &machine).await?;
                // The tab in which the person has logged in is about to end, which is no news.
                for hosted in host.sessions() {
                    if Some(hosted.session.pty().pid()) == client.pid {
                        host.attention.closing(hosted.id);
                    }
                }
            }
        }
        Request::Disconnect(machine) => {
            gate::allow_person(host, client, "disconnect").await?;
            machines::disconnect(host, machine).await?;
        }
        Request::Stop => {
            gate::allow_person(host, client, "host stop").await?;
            host.viewers.stopping().await;
            join_all(host.sessions().into_iter().map(|hosted| host.close(hosted))).await;
            join_all(
                host.machines.all().iter().map(|machine| machines::disconnect(host, machine.name)),
            )
            .await;
            layouts::forget(host).await;
        }
    }
    Ok(HostStatus {
        pid: std::process::id(),
        version: Release::current().to_string(),
        sessions: host.sessions().len(),
        viewers: host.viewers.count(),
        access: host.settings.current().access,
        warnings: custody::warnings(host).await,
        machines: host.machines.all().iter().map(|machine| machine.status()).collect(),
    })
}

/// Brings one of a machine's sessions to the front of the window, or else a new shell there. After
/// logging in again, that is the one which the person was in.
async fn show_machine(host: &Host, machine: &Machine) -> Result<(), Error> {
    let last_focused = host.machines.last_focused(machine.name);
    let mut sessions = last_focused.into_iter().chain(machine.sessions());
    let running = sessions.find(|session| !session.has_exited());
    let session = match running {
        Some(session) => session.id,
        None => {
            let size = Size { cols: 80, rows: 24 };
            let launch = Launch {
                command: Vec::new(),
                profile: None,
                cwd: None,
                beside: None,
                size,
                hold: false,
            };
            viewers::start_on(host, machine, launch).await?
        }
    };
    host.viewers.bring_to_front(session);
    Ok(())
}
