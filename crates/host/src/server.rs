//! The host's life: election, the two endpoints, the handshake, and the end.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::endpoint::{Endpoint, Listener, Stream};
use oriel_protocol::handshake::{Greeting, Hello, Role};
use oriel_protocol::{Error, ErrorCode, Home, Level, READY, packet};
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::sync::{Notify, watch};
use tokio::task::JoinSet;

use crate::host::Host;
use crate::launch::Environment;
use crate::{control, tools, viewers};

/// How long the host lives with no session and no client.
const IDLE: Duration = Duration::from_secs(10);
/// How long a client may take to say hello.
const HANDSHAKE: Duration = Duration::from_secs(10);

pub(crate) type Reader<'a> = BufReader<&'a Stream>;

/// Who is at the other end of a connection.
pub(crate) struct Client {
    pub pid: Option<u32>,
    pub cwd: Option<PathBuf>,
    pub environment: Environment,
}

/// What connections need of the accept loop.
pub(crate) struct Server {
    pub host: Arc<Host>,
    /// Whether the agent endpoint is open.
    agents_open: watch::Sender<bool>,
    pub stop: Notify,
}

impl Server {
    /// Waits until the agent endpoint is open or closed as the settings say.
    pub async fn endpoints_settled(&self) {
        let wanted = self.host.settings.current().access.observe != Level::Off;
        let mut open = self.agents_open.subscribe();
        let _ = tokio::time::timeout(Duration::from_secs(1), open.wait_for(|open| *open == wanted))
            .await;
    }
}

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
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(async {
            let viewers = Endpoint::Viewer.listen(&home)?;
            // Opening and closing it removes a killed host's socket.
            drop(Endpoint::Agent.listen(&home)?);
            say(READY);
            crate::files::sweep(&home);
            let _connections = accept(Host::new(home.clone()), viewers).await;
            // The lock and the connections go together, so whoever waits on one may start a new host.
            std::process::exit(0)
        })
    };
    serve().map_err(|error: io::Error| error.to_string()).inspect_err(|reason| say(reason))
}

async fn accept(host: Arc<Host>, viewers: Listener) -> JoinSet<()> {
    let server = Arc::new(Server {
        host: host.clone(),
        agents_open: watch::Sender::new(false),
        stop: Notify::new(),
    });
    let watched = host.clone();
    tokio::spawn(async move { watched.settings.watch(|| watched.refresh()).await });
    tokio::spawn(viewers::keep_layouts(host.clone()));
    let mut changes = host.changes.subscribe();
    let mut terminated = std::pin::pin!(terminated());
    let mut connections = JoinSet::new();
    let mut agents = None;
    // Held back, so that a client can still be told when all other descriptors are taken.
    let mut spare = std::fs::File::open(host.home.state());
    loop {
        if host.settings.current().access.observe == Level::Off {
            agents = None;
        } else if agents.is_none() {
            agents = Endpoint::Agent.listen(&host.home).ok();
        }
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
                viewers::save_layouts(&host);
                host.desk.stopping().await;
                break;
            }
        };
        match accepted {
            Ok((stream, pid)) => {
                drop(connections.spawn(connection(server.clone(), endpoint, stream, pid)))
            }
            Err(error) => {
                let listener = agents.as_ref().filter(|_| endpoint == Endpoint::Agent);
                drop(spare);
                turn_away(listener.unwrap_or(&viewers), &error).await;
                spare = std::fs::File::open(host.home.state());
            }
        }
    }
    connections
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

async fn connection(server: Arc<Server>, endpoint: Endpoint, stream: Stream, pid: Option<u32>) {
    let (mut reader, mut writer) = (BufReader::new(&stream), &stream);
    let admitted =
        tokio::time::timeout(HANDSHAKE, admit(&server, endpoint, &mut reader, pid)).await;
    let Ok(admitted) = admitted else { return };
    let verdict = admitted.as_ref().map(drop);
    let (Ok(()), Ok(hello)) = (writer.write_all(&Greeting::with(&verdict)).await, admitted) else {
        return;
    };
    let client = Client {
        pid,
        cwd: hello.cwd.map(Into::into),
        environment: Environment::of_client(hello.env),
    };
    // A connection's failure is its client's end, and concerns nobody else.
    let _ = match hello.role {
        Role::Agent => tools::serve(&server.host, client, reader, writer).await,
        Role::Control => control::serve(&server, pid, reader, writer).await,
        Role::Window | Role::Attach => {
            viewers::serve(&server.host, hello.role, client, reader, writer).await
        }
    };
}

async fn admit(
    server: &Server,
    endpoint: Endpoint,
    reader: &mut Reader<'_>,
    pid: Option<u32>,
) -> Result<Hello, Error> {
    let mut greeting = [0; Greeting::LEN];
    reader.read_exact(&mut greeting).await.map_err(malformed)?;
    Greeting::parse(greeting).map_err(malformed)?.check()?;
    let hello: Hello = packet::read_async(reader, packet::MAX_TO_HOST).await.map_err(malformed)?;
    if (hello.role == Role::Agent) != (endpoint == Endpoint::Agent) {
        return Err(
            ErrorCode::InvalidRequest.with("this endpoint does not serve that kind of client")
        );
    }
    server.host.refresh();
    match hello.role {
        Role::Agent => {}
        Role::Control => server.endpoints_settled().await,
        Role::Window => server.host.refuse_agents(pid, "window").await?,
        Role::Attach => server.host.refuse_agents(pid, "attach").await?,
    }
    Ok(hello)
}

/// The answer to bytes that are no message.
pub(crate) fn malformed(error: io::Error) -> Error {
    ErrorCode::InvalidRequest
        .with(format!("{error}. Talk to the host through `oriel mcp` or `oriel ctl`."))
}
