//! The person's one-shot requests: status, access and stop.

use std::io;

use futures_util::future::join_all;
use oriel_protocol::control::{HostStatus, Request};
use oriel_protocol::endpoint::Stream;
use oriel_protocol::{Error, packet};
use tokio::io::AsyncWriteExt;

use crate::server::{Reader, Server};

pub(crate) async fn serve(
    server: &Server,
    pid: Option<u32>,
    mut reader: Reader<'_>,
    mut writer: &Stream,
) -> io::Result<()> {
    let request = packet::read_async(&mut reader, packet::MAX_TO_HOST).await?;
    let answer = answer(server, pid, request).await;
    let written = writer.write_all(&packet::encode(&answer)).await;
    if matches!((request, answer), (Request::Stop, Ok(_))) {
        server.stop.notify_one();
        // The client learns that the host has gone when this connection closes.
        return std::future::pending().await;
    }
    written
}

async fn answer(server: &Server, pid: Option<u32>, request: Request) -> Result<HostStatus, Error> {
    let host = &server.host;
    match request {
        Request::Status => {}
        Request::SetAccess(change) => {
            host.refuse_agents(pid, "access").await?;
            host.set_access(change)?;
            server.endpoints_settled().await;
        }
        Request::Stop => {
            host.refuse_agents(pid, "host stop").await?;
            host.desk.stopping().await;
            join_all(host.sessions().into_iter().map(|hosted| host.close(hosted))).await;
            crate::viewers::forget_layouts(host);
        }
    }
    Ok(HostStatus {
        pid: std::process::id(),
        version: env!("CARGO_PKG_VERSION").into(),
        sessions: host.sessions().len(),
        viewers: host.desk.viewer_count(),
        access: host.settings.current().access,
    })
}
