//! The loop that keeps the two endpoints open and takes their connections.

use std::fs::File;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::endpoint::{Endpoint, Listener, Stream};
use oriel_protocol::handshake::Greeting;
use oriel_protocol::{ErrorCode, Level};
use tokio::io::AsyncWriteExt;
use tokio::task::JoinSet;

use super::connection;
use super::shared::{Ending, Server};
use crate::blocking;
use crate::state::{Host, layouts, machine_file};

/// How long the host lives with no session and no client.
const IDLE: Duration = Duration::from_secs(10);

/// Adds to `connections` until the host is to end, and then closes the endpoints.
pub(super) async fn accept(
    server: &Arc<Server>,
    viewers: Listener,
    connections: &mut JoinSet<()>,
) -> Ending {
    let host = &server.host;
    let mut changes = host.changes.subscribe();
    let mut ending = server.ending.subscribe();
    let mut signalled = std::pin::pin!(signalled());
    let mut viewers = Some(viewers);
    let mut agents = None;
    let mut spare = spare_descriptor(host).await;
    loop {
        if let Some(ending) = *ending.borrow_and_update() {
            return ending;
        }
        let agents_may_come = host.settings.current().access.observe != Level::Off;
        viewers = set_open(host, Endpoint::Viewer, viewers, true).await;
        agents = set_open(host, Endpoint::Agent, agents, agents_may_come).await;
        server.agents_open.send_replace(agents.is_some());
        let (endpoint, accepted) = tokio::select! {
            accepted = next(viewers.as_ref()) => (Endpoint::Viewer, accepted),
            accepted = next(agents.as_ref()) => (Endpoint::Agent, accepted),
            _ = changes.changed() => continue,
            _ = ending.changed() => continue,
            Some(_) = connections.join_next() => continue,
            () = server.check_endpoints.notified() => {
                viewers = unless_deleted(host, Endpoint::Viewer, viewers).await;
                agents = unless_deleted(host, Endpoint::Agent, agents).await;
                continue;
            }
            () = tokio::time::sleep(IDLE), if connections.is_empty() && is_idle(host) => {
                layouts::save(host).await;
                return Ending::Stopped;
            }
            ending = &mut signalled => {
                if ending == Ending::Stopped {
                    layouts::save(host).await;
                    machine_file::save(host).await;
                    host.viewers.stopping().await;
                }
                return ending;
            }
        };
        match accepted {
            Ok((stream, pid)) => {
                connections.spawn(connection::serve(server.clone(), endpoint, stream, pid));
            }
            Err(error) => {
                let listener = if endpoint == Endpoint::Agent { &agents } else { &viewers };
                tracing::warn!(?endpoint, "cannot accept a connection: {error}");
                drop(spare);
                turn_away(listener.as_ref(), &error).await;
                spare = spare_descriptor(host).await;
            }
        }
    }
}

fn is_idle(host: &Host) -> bool {
    !host.has_sessions() && host.machines.is_empty()
}

/// The next connection. An endpoint that is closed has none.
async fn next(listener: Option<&Listener>) -> io::Result<(Stream, Option<u32>)> {
    match listener {
        Some(listener) => listener.accept().await,
        None => std::future::pending().await,
    }
}

/// Opens or closes an endpoint. Either changes the socket's file.
async fn set_open(
    host: &Host,
    endpoint: Endpoint,
    listener: Option<Listener>,
    wanted: bool,
) -> Option<Listener> {
    if wanted == listener.is_some() {
        return listener;
    }
    if !wanted {
        blocking(move || drop(listener)).await;
        return None;
    }
    let home = host.home.clone();
    let opened = blocking(move || endpoint.listen(&home)).await;
    opened.inspect_err(|error| tracing::warn!(?endpoint, "cannot open an endpoint: {error}")).ok()
}

async fn unless_deleted(
    host: &Host,
    endpoint: Endpoint,
    listener: Option<Listener>,
) -> Option<Listener> {
    let home = host.home.clone();
    blocking(move || listener.filter(|_| endpoint.is_in_place(&home))).await
}

/// A descriptor to hold back, so that a client can still be told when all others are taken.
async fn spare_descriptor(host: &Host) -> Option<File> {
    let directory = host.home.state().to_owned();
    blocking(move || File::open(directory).ok()).await
}

async fn turn_away(listener: Option<&Listener>, error: &io::Error) {
    let refusal = ErrorCode::LimitExceeded
        .with(format!("the host cannot take another client ({error}). Close sessions or clients."));
    let pause = tokio::time::Instant::now() + Duration::from_millis(20);
    let refuse = async {
        let (mut stream, _) = next(listener).await?;
        stream.write_all(&Greeting::with(&Err::<(), _>(refusal))).await?;
        // Closing with the hello unread would reset the connection, and lose the refusal.
        tokio::io::copy(&mut stream, &mut tokio::io::sink()).await
    };
    let _ = tokio::time::timeout_at(pause, refuse).await;
    tokio::time::sleep_until(pause).await;
}

/// Waits for a signal that ends the host. A shutdown sends both, and neither may cut the saving short.
#[cfg(unix)]
async fn signalled() -> Ending {
    use tokio::signal::unix::{SignalKind, signal};
    let arrival = async |kind| match signal(kind) {
        Ok(mut signals) => drop(signals.recv().await),
        Err(_) => std::future::pending().await,
    };
    tokio::select! {
        biased;
        () = arrival(SignalKind::terminate()) => Ending::Stopped,
        () = arrival(SignalKind::hangup()) => Ending::Replaced,
    }
}

#[cfg(windows)]
async fn signalled() -> Ending {
    std::future::pending().await
}
