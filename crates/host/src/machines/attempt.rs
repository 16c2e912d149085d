//! One link to a machine, from starting `ssh` to finding out why it has ended.

use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::FusedFuture;
use oriel_link::greeting::Greeting;
use oriel_link::message::{ToRemote, View};
use oriel_link::{Link, Ssh, is_missing};
use oriel_protocol::MachineName;
use oriel_screen::text::one_line;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

use super::history::History;
use super::receive::Receiver;
use super::watchdog::Watchdog;
use crate::lock;
use crate::state::{Host, Machine, Retry};

/// How long a login, the start of a remote host and its greeting may take.
const LOGIN_PATIENCE: Duration = Duration::from_secs(20);
/// How long `ssh` may take to end once its output has, and to end a master connection.
const EXIT_PATIENCE: Duration = Duration::from_secs(2);
/// How much of the end of what `ssh` says is kept.
const KEPT_ERROR_BYTES: usize = 4096;
/// What `ssh` says when only the person can get it any further.
const REFUSALS: [&str; 3] =
    ["Permission denied", "Host key verification failed", "Too many authentication failures"];
/// How `ssh` names a server that it reaches through a jump host or a proxy command.
const NO_ADDRESS: [&str; 2] = [" by UNKNOWN port 65535", " to UNKNOWN port 65535"];

/// Why there is no link.
pub(super) struct Failure {
    pub reason: String,
    pub retry: Retry,
}

impl Failure {
    pub fn passing(reason: impl ToString) -> Self {
        Self { reason: reason.to_string(), retry: Retry::Soon }
    }

    fn lasting(reason: String) -> Self {
        Self { reason, retry: Retry::NeedsPerson }
    }
}

/// Tells the requests of a link that it has ended, however it does.
struct EndsOnDrop(Arc<Link>);

impl Drop for EndsOnDrop {
    fn drop(&mut self) {
        self.0.end();
    }
}

/// Makes a link, and serves it for as long as it lasts.
pub(super) async fn attempt(host: &Arc<Host>, machine: &Arc<Machine>) -> Failure {
    let mut command = Command::from(lock(&machine.ssh).never_asking(&Ssh::link_script()));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    let mut ssh = match command.spawn() {
        Ok(ssh) => ssh,
        Err(error) => return Failure::lasting(format!("cannot run ssh: {error}")),
    };
    let (Some(input), Some(output), Some(errors)) =
        (ssh.stdin.take(), ssh.stdout.take(), ssh.stderr.take())
    else {
        unreachable!("all three are pipes");
    };
    let said = Mutex::default();
    let mut listening = std::pin::pin!(keep_end_of(errors, &said).fuse());
    let failure = tokio::select! {
        failure = converse(host, machine, input, output) => failure,
        never = async { listening.as_mut().await; std::future::pending().await } => never,
    };
    if let Some(failure) = failure {
        return failure;
    }
    if machine.route.down().is_none() {
        return Failure::passing("the connection has closed");
    }
    let status = tokio::time::timeout(EXIT_PATIENCE, ssh.wait()).await;
    if !listening.is_terminated() {
        let _ = tokio::time::timeout(EXIT_PATIENCE / 10, listening).await;
    }
    let said = String::from_utf8_lossy(&lock(&said)).into_owned();
    explain(machine.name, &said, matches!(status, Ok(Ok(status)) if is_missing(status)))
}

/// Ends the machine's master connection, if it has one.
pub(super) async fn end_master(machine: &Machine) {
    let Some(command) = lock(&machine.ssh).ending_master() else { return };
    let mut command = Command::from(command);
    let _ = tokio::time::timeout(EXIT_PATIENCE, command.kill_on_drop(true).status()).await;
}

/// Gives `None` if the stream has ended, for a reason that `ssh` knows better.
async fn converse(
    host: &Arc<Host>,
    machine: &Arc<Machine>,
    mut input: ChildStdin,
    output: ChildStdout,
) -> Option<Failure> {
    let mut output = BufReader::with_capacity(64 << 10, output);
    let greeting = match tokio::time::timeout(LOGIN_PATIENCE, Greeting::read(&mut output)).await {
        Ok(greeting) => greeting.ok()??,
        Err(_) => return Some(give_up_on_silence(machine).await),
    };
    if let Err(advice) = greeting.check(machine.name) {
        return Some(Failure::lasting(advice));
    }
    input.write_all(Greeting::own().line().as_bytes()).await.ok()?;
    let link = EndsOnDrop(Arc::default());
    let link = &link.0;
    let events_after = *lock(&machine.events_after);
    link.tell(&ToRemote::Hello { machine: machine.name, client: machine.client, events_after });
    *lock(&machine.view) = View::default();

    let watchdog = Watchdog::default();
    let history = History::default();
    let receiver = Receiver::new(host, machine, link, &history, greeting.release);
    tokio::select! {
        biased;
        _ = link.write_to(input) => None,
        ended = receiver.receive_all(&mut output, || watchdog.heard()) => ended.err().map(Failure::passing),
        never = history.keep_fetched(host, machine, link) => never,
        () = watchdog.until_dead(host, machine, link) => Some(give_up_on_silence(machine).await),
    }
}

/// A master connection whose network has gone would keep every later link waiting too.
async fn give_up_on_silence(machine: &Machine) -> Failure {
    end_master(machine).await;
    Failure::passing("it does not answer")
}

async fn keep_end_of(mut errors: ChildStderr, kept: &Mutex<Vec<u8>>) {
    let mut buffer = [0; 1024];
    while let Ok(length @ 1..) = errors.read(&mut buffer).await {
        let mut kept = lock(kept);
        kept.extend_from_slice(&buffer[..length]);
        let excess = kept.len().saturating_sub(KEPT_ERROR_BYTES);
        kept.drain(..excess);
    }
}

fn explain(name: MachineName, said: &str, lacks_oriel: bool) -> Failure {
    if lacks_oriel {
        return Failure::lasting(format!(
            "Oriel is gone there; run `oriel connect {name} --install`"
        ));
    }
    if let Some(refusal) = REFUSALS.into_iter().find(|refusal| said.contains(refusal)) {
        return Failure::lasting(format!("{refusal}; run `oriel connect {name}` to log in again"));
    }
    let last_line = said.lines().map(str::trim).rfind(|line| !line.is_empty());
    let mut reason = one_line(last_line.unwrap_or("the connection has closed"), 200);
    for address in NO_ADDRESS {
        reason = reason.replace(address, "");
    }
    Failure::passing(reason)
}
