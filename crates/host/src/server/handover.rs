//! Making way for another host. `oriel_protocol::handover` is the other side.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::Release;
use oriel_protocol::endpoint::Stream;
use oriel_protocol::handover::{Answer, Successor};
use oriel_protocol::handshake::Greeting;
use tokio::io::AsyncWriteExt;
use tokio::task::JoinSet;

use super::shared::{Ending, Server};
use crate::state::{Host, layouts, machine_file, succession};

/// How long calls may take to finish acting, and viewers' input to be written.
const LONGEST_DRAIN: Duration = Duration::from_secs(3);

/// Answers a host that asks for this one's place.
pub(super) async fn answer(
    server: &Server,
    successor: Successor,
    mut writer: &Stream,
) -> io::Result<()> {
    let Successor { release, readable } = successor;
    let own = Release::current();
    let answer: Answer = if own.is_newer_than(&release) {
        Err(format!("it is release {own}, which is newer than this program's {release}"))
    } else {
        succession::check(&server.host, readable).await
    };
    // A successor that has gone meanwhile cannot take over.
    writer.write_all(&Greeting::with(&answer)).await?;
    if answer.is_ok() {
        server.end(Ending::Replaced);
    }
    Ok(())
}

/// Lets the connections come to a point from which another host can go on, and leaves it the rest.
pub(super) async fn make_way(host: &Arc<Host>, connections: &mut JoinSet<()>) {
    host.restarting.send_replace(true);
    let drained = async {
        while connections.join_next().await.is_some() {}
        for machine in host.machines.all() {
            machine.route.finish_typing().await;
        }
    };
    let _ = tokio::time::timeout(LONGEST_DRAIN, drained).await;
    layouts::save(host).await;
    machine_file::save(host).await;
    succession::leave(host).await;
}
