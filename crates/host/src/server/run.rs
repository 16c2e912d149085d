//! The host's life: election, the two endpoints, and the end.

use std::fs::File;
use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::endpoint::{Endpoint, Listener};
use oriel_protocol::handshake::Greeting;
use oriel_protocol::{ErrorCode, Home, Level, READY};
use tokio::io::AsyncWriteExt;
use tokio::sync::{Notify, watch};
use tokio::task::JoinSet;

use super::connection;
use super::shared::Server;
use crate::state::{Host, layouts, outputs};
use crate::{blocking, log};

/// How long the host lives with no session and no client.
const IDLE: Duration = Duration::from_secs(10);
/// How long an ending host waits for the journal's last entries.
const LAST_ENTRIES: Duration = Duration::from_secs(1);

/// Runs the host of `home` until it is idle or told to stop, and then ends the process. If there is
/// one already, it returns at once. Either way it first prints [`READY`], or why it cannot start.
pub fn run(home: Home) -> Result<(), String> {
    // The client that started us may have gone already.
    let say = |line: &str| drop(writeln!(io::stdout(), "{line}"));
    let serve = || {
        let Some(_elected) = home.elect()? else {
            say(READY);
            return Ok(());
        };
        let log = log::start(&home);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let _in_runtime = runtime.enter();
        let viewers = Endpoint::Viewer.listen(&home)?;
        // Opening and closing it removes a killed host's socket.
        drop(Endpoint::Agent.listen(&home)?);
        outputs::remove_unfinished(&home);
        let host = Host::new(home.clone())?;
        say(READY);
        let _connections = runtime.block_on(accept(host, viewers));
        drop(log);
        // The lock and the connections go together, so whoever waits on one may start a new host.
        std::process::exit(0)
    };
    serve().map_err(|error: io::Error| error.to_string()).inspect_err(|reason| say(reason))
}

async fn accept(host: Arc<Host>, viewers: Listener) -> JoinSet<()> {
    let server = Arc::new(Server {
        host: host.clone(),
        agents_open: watch::Sender::new(false),
        stop: Notify::new(),
    });
    tokio::spawn(host.clone().follow_settings());
    tokio::spawn(layouts::keep_saved(host.clone()));
    let mut changes = host.changes.subscribe();
    let mut terminated = std::pin::pin!(terminated());
    let mut connections = JoinSet::new();
    let mut agents = None;
    let mut spare = spare_descriptor(&host).await;
    loop {
        agents = agent_endpoint(&host, agents).await;
        server.agents_open.send_replace(agents.is_some());
        let next_agent = async {
            match &agents {
                Some(agents) => agents.accept().await,
                None => std::future::pending().await,
            }
        };
        let (endpoint, accepted) = tokio::select! {
            accepted = viewers.accept() => (Endpoint::Viewer, accepted),
            accepted = next_agent => (Endpoint::Agent, accepted),
            _ = changes.changed() => continue,
            Some(_) = connections.join_next() => continue,
            () = tokio::time::sleep(IDLE), if connections.is_empty() && !host.has_sessions() => break,
            () = server.stop.notified() => break,
            () = &mut terminated => {
                layouts::save(&host).await;
                host.viewers.stopping().await;
                break;
            }
        };
        match accepted {
            Ok((stream, pid)) => {
                connections.spawn(connection::serve(server.clone(), endpoint, stream, pid));
            }
            Err(error) => {
                let listener = agents.as_ref().filter(|_| endpoint == Endpoint::Agent);
                tracing::warn!(?endpoint, "cannot accept a connection: {error}");
                drop(spare);
                turn_away(listener.unwrap_or(&viewers), &error).await;
                spare = spare_descriptor(&host).await;
            }
        }
    }
    let _ = tokio::time::timeout(LAST_ENTRIES, host.journal.written()).await;
    connections
}

/// Opens or closes the agent endpoint, as the settings say. Either changes the socket's file.
async fn agent_endpoint(host: &Host, listener: Option<Listener>) -> Option<Listener> {
    let wanted = host.settings.current().access.observe != Level::Off;
    if wanted == listener.is_some() {
        return listener;
    }
    if !wanted {
        blocking(move || drop(listener)).await;
        return None;
    }
    let home = host.home.clone();
    let opened = blocking(move || Endpoint::Agent.listen(&home)).await;
    opened.inspect_err(|error| tracing::warn!("cannot open the agent endpoint: {error}")).ok()
}

/// A descriptor to hold back, so that a client can still be told when all others are taken.
async fn spare_descriptor(host: &Host) -> Option<File> {
    let directory = host.home.state().to_owned();
    blocking(move || File::open(directory).ok()).await
}

async fn turn_away(listener: &Listener, error: &io::Error) {
    let refusal = ErrorCode::LimitExceeded
        .with(format!("the host cannot take another client ({error}). Close sessions or clients."));
    let pause = tokio::time::Instant::now() + Duration::from_millis(20);
    let refuse = async {
        let (mut stream, _) = listener.accept().await?;
        stream.write_all(&Greeting::with(&Err::<(), _>(refusal))).await?;
        // Closing with the hello unread would reset the connection, and lose the refusal.
        tokio::io::copy(&mut stream, &mut tokio::io::sink()).await
    };
    let _ = tokio::time::timeout_at(pause, refuse).await;
    tokio::time::sleep_until(pause).await;
}

#[cfg(unix)]
async fn terminated() {
    use tokio::signal::unix::{SignalKind, signal};
    match signal(SignalKind::terminate()) {
        Ok(mut signals) => drop(signals.recv().await),
        Err(_) => std::future::pending().await,
    }
}

#[cfg(windows)]
async fn terminated() {
    std::future::pending().await
}
