//! One connection: the handshake, handing it to whoever serves its role, and logging its failure.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::endpoint::{Endpoint, Stream};
use oriel_protocol::handover::{SUCCESSOR, Successor};
use oriel_protocol::handshake::{Admission, Greeting, Hello, Role};
use oriel_protocol::{Error, ErrorCode, Release, packet};
use oriel_session::launch::Environment;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};

use super::shared::Server;
use super::{control, handover};
use crate::state::{Client, Host};
use crate::{blocking, gate, links, tools, viewers};

/// How long a client may take to say hello.
const HANDSHAKE: Duration = Duration::from_secs(10);

/// Serves a connection until it ends. A failure is that client's end, and concerns nobody else.
pub(super) async fn serve(
    server: Arc<Server>,
    endpoint: Endpoint,
    stream: Stream,
    pid: Option<u32>,
) {
    if let Err(error) = try_serve(&server, endpoint, Arc::new(stream), pid).await {
        tracing::warn!(?endpoint, pid, "a connection failed: {error}");
    }
}

async fn try_serve(
    server: &Server,
    endpoint: Endpoint,
    stream: Arc<Stream>,
    pid: Option<u32>,
) -> io::Result<()> {
    let mut reader = BufReader::new(&*stream);
    let mut writer = &*stream;
    let Ok(hello) = tokio::time::timeout(HANDSHAKE, read_hello(&mut reader)).await else {
        return Err(io::Error::other("it did not say hello in time"));
    };
    let admitted = match hello {
        Ok(Opening::Client(hello)) => admit(server, endpoint, hello, pid).await,
        Ok(Opening::Successor(next)) => return handover::answer(server, next, writer).await,
        Err(refusal) => Err(refusal),
    };
    let answer = match &admitted {
        Ok((_, client)) => Ok(admission(&server.host, client).await),
        Err(refusal) => Err(refusal),
    };
    let greeted = writer.write_all(&Greeting::with(&answer)).await;
    // The refusals of a handshake quote nothing that the client sent, so they can be logged.
    let (role, client) = admitted.map_err(io::Error::other)?;
    greeted?;
    match role {
        Role::Agent => tools::serve(&server.host, client, reader, stream.clone()).await,
        Role::Control => control::serve(server, &client, reader, writer).await,
        Role::Link => links::serve(&server.host, &server.peers, client, reader, writer).await,
        Role::Window | Role::Attach => {
            viewers::serve(&server.host, role, client, reader, writer).await
        }
    }
}

/// What a connection begins with.
enum Opening {
    Client(Hello),
    Successor(Successor),
}

async fn read_hello(reader: &mut BufReader<&Stream>) -> Result<Opening, Error> {
    let mut greeting = [0; Greeting::LEN];
    reader.read_exact(&mut greeting).await.map_err(malformed)?;
    let greeting = Greeting::parse(greeting).map_err(malformed)?;
    let opening = if greeting.version == SUCCESSOR {
        packet::read_async(reader, packet::MAX_TO_HOST).await.map(Opening::Successor)
    } else {
        greeting.check()?;
        packet::read_async(reader, packet::MAX_TO_HOST).await.map(Opening::Client)
    };
    opening.map_err(malformed)
}

async fn admission(host: &Arc<Host>, client: &Client) -> Admission {
    let wanted = client.inheritance.as_ref().filter(|wanted| wanted.shares_process_ids());
    let needs_keeper = || wanted.is_some_and(|wanted| !host.keepers.can_give(wanted));
    if needs_keeper() {
        // The client may have started one since it was last here.
        let host = host.clone();
        blocking(move || host.keepers.search_again()).await;
    }
    let needs_keeper = needs_keeper();
    if needs_keeper {
        let host = host.clone();
        blocking(move || host.keepers.make_room()).await;
    }
    Admission { release: Release::current(), needs_keeper }
}

async fn admit(
    server: &Server,
    endpoint: Endpoint,
    hello: Hello,
    pid: Option<u32>,
) -> Result<(Role, Client), Error> {
    if (hello.role == Role::Agent) != (endpoint == Endpoint::Agent) {
        return Err(
            ErrorCode::InvalidRequest.with("this endpoint does not serve that kind of client")
        );
    }
    let environment = Environment::of_client(hello.env);
    let cwd = hello.cwd.map(Into::into);
    let client =
        Client { id: hello.id, pid, link: None, cwd, environment, inheritance: hello.inheritance };
    let host = &server.host;
    host.starts_ended().await;
    // Each of an agent's calls checks the settings for itself.
    if hello.role != Role::Agent {
        host.refresh().await;
    }
    match hello.role {
        Role::Agent => {}
        Role::Control => server.endpoints_settled().await,
        Role::Window => gate::allow_person(host, &client, "window").await?,
        Role::Attach => gate::allow_person(host, &client, "attach").await?,
        Role::Link => gate::allow_person(host, &client, "link").await?,
    }
    Ok((hello.role, client))
}

/// The answer to bytes that are no message.
fn malformed(error: io::Error) -> Error {
    ErrorCode::InvalidRequest
        .with(format!("{error}. Talk to the host through `oriel mcp` or `oriel ctl`."))
}
