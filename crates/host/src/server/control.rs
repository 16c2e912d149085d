//! The person's one-shot requests: status, access and stop.

use std::io;

use futures_util::future::join_all;
use oriel_protocol::control::{HostStatus, Request};
use oriel_protocol::endpoint::Stream;
use oriel_protocol::{Error, Release, packet};
use tokio::io::{AsyncWriteExt, BufReader};

use super::shared::{Ending, Server};
use crate::gate;
use crate::state::{Client, conversations, custody, layouts};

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
        Request::Stop => {
            gate::allow_person(host, client, "host stop").await?;
            host.viewers.stopping().await;
            join_all(host.sessions().into_iter().map(|hosted| host.close(hosted))).await;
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
    })
}
