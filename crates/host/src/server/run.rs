//! The host's life: election, taking over from the last host, serving, and the end.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use oriel_protocol::endpoint::{Endpoint, Listener};
use oriel_protocol::handover::{Successor, take_post};
use oriel_protocol::{Election, Home, READY, Release};
use oriel_session::READABLE_VERSIONS;
use tokio::task::JoinSet;

use super::shared::{Ending, Server};
use super::{accept, handover, healing};
use crate::state::{
    Host, Keepers, attention, custody, layouts, listing, machine_file, memory, outputs, succession,
};
use crate::{blocking, log, machines};

/// How long an ending host waits for the journal's last entries.
const LAST_ENTRIES: Duration = Duration::from_secs(1);

/// What a host that starts does about one that runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// It leaves that one be, and returns at once.
    IfVacant,
    /// It has that one make way.
    Replacing,
}

/// Runs the host of `home` until it is idle, stopped or replaced, and then ends the process. It first
/// prints [`READY`], or why it cannot start.
pub fn run(home: Home, start: Start) -> Result<(), String> {
    // The client that started us may have gone already.
    let say = |line: &str| drop(writeln!(io::stdout(), "{line}"));
    let try_run = || {
        // As much as can fail comes before the running host is asked to go.
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let _in_runtime = runtime.enter();
        let election = match start {
            Start::IfVacant => Election::try_win(&home)?,
            Start::Replacing => {
                let successor =
                    Successor { release: Release::current(), readable: READABLE_VERSIONS };
                Some(take_post(&home, &successor)?)
            }
        };
        let Some(election) = election else {
            say(READY);
            return Ok(());
        };
        let election = Arc::new(Mutex::new(election));
        let keepers = Keepers::find(&home)?;
        defer_to_newer(&keepers);
        let log = log::start(&home);
        let viewers = Endpoint::Viewer.listen(&home)?;
        // Opening and closing it removes a killed host's socket.
        drop(Endpoint::Agent.listen(&home)?);
        outputs::remove_unfinished(&home);
        let host = Host::new(home.clone(), keepers)?;
        succession::take_over(&host);
        crate::viewers::remove_old_files(&host);
        say(READY);
        let _connections = runtime.block_on(serve(host, viewers, election.clone()));
        drop(log);
        // The lock and the connections go together, so whoever waits on one may start a new host.
        std::process::exit(0)
    };
    try_run().map_err(|error: io::Error| error.to_string()).inspect_err(|reason| say(reason))
}

/// An older client has started us after a newer host was killed. If that one's program is still
/// there, it runs in our place.
fn defer_to_newer(keepers: &Keepers) {
    let Some(program) = succession::newer_program(keepers) else { return };
    let mut command = std::process::Command::new(program);
    command.args(["host", "run"]);
    // Only Unix has keepers.
    #[cfg(unix)]
    let _ = std::os::unix::process::CommandExt::exec(&mut command);
}

async fn serve(host: Arc<Host>, viewers: Listener, election: Arc<Mutex<Election>>) -> JoinSet<()> {
    let server = Arc::new(Server::new(host.clone()));
    tokio::spawn(host.clone().follow_settings());
    tokio::spawn(layouts::keep_saved(host.clone()));
    tokio::spawn(succession::keep_noted(host.clone()));
    tokio::spawn(listing::follow_checkouts(host.clone()));
    tokio::spawn(custody::keep_held(host.clone()));
    tokio::spawn(machine_file::keep_saved(host.clone()));
    machines::reconnect_all(&host);
    tokio::spawn(attention::keep_telling(host.clone()));
    tokio::spawn(memory::keep_trimmed(host.clone()));
    let healing = tokio::spawn(healing::keep_whole(server.clone(), election));
    let mut connections = JoinSet::new();
    let ending = accept::accept(&server, viewers, &mut connections).await;
    healing.abort();
    match ending {
        Ending::Replaced => handover::make_way(&host, &mut connections).await,
        Ending::Stopped => {
            let host = host.clone();
            blocking(move || {
                crate::viewers::remove_files(&host.home);
                host.keepers.quit();
            })
            .await;
        }
    }
    let _ = tokio::time::timeout(LAST_ENTRIES, host.journal.written()).await;
    connections
}
