//! Running `hooks.on_attention`.

use std::io;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::ErrorCode;
use tokio::io::AsyncWriteExt;
use tokio::task::JoinSet;

use super::desktop;
use crate::state::host::Host;

const MAX_RUNNING: usize = 8;
/// After this, a hook is killed to make room for the next.
const LONGEST_RUN: Duration = Duration::from_secs(30);

/// Runs the hook for all that comes into the queue, until the host makes way for the next.
pub(super) async fn keep_running(host: Arc<Host>) {
    let queue = &host.attention.hook;
    let mut running = JoinSet::new();
    loop {
        if running.len() == MAX_RUNNING {
            running.join_next().await;
        }
        let may_start = !*host.restarting.borrow();
        let line = may_start.then(|| queue.pop()).flatten();
        match line {
            Some(line) => {
                host.attention.changed.notify_one();
                running.spawn(run_and_report(host.clone(), line));
            }
            None => queue.added.notified().await,
        }
    }
}

async fn run_and_report(host: Arc<Host>, line: String) {
    let argv = host.settings.current().settings.hooks.on_attention.clone();
    let Some(program) = argv.first() else { return };
    if let Err(error) = run(&host, &argv, &line).await {
        let problem = format!("hooks.on_attention: {program}: {error}");
        tracing::warn!("{problem}");
        host.viewers.warn(ErrorCode::SpawnFailed.with(problem));
    }
}

async fn run(host: &Host, argv: &[String], line: &str) -> io::Result<()> {
    let argv = argv.iter().map(Into::into).collect();
    let mut child = desktop::start(host, argv, Vec::new(), Stdio::null()).await?;
    let feed_and_wait = async {
        if let Some(mut input) = child.stdin.take() {
            // A hook need not read it.
            let _ = input.write_all(line.as_bytes()).await;
        }
        child.wait().await
    };
    match tokio::time::timeout(LONGEST_RUN, feed_and_wait).await {
        Ok(Ok(status)) if status.success() => Ok(()),
        Ok(status) => Err(io::Error::other(status?.to_string())),
        Err(_) => {
            child.kill().await?;
            Err(io::Error::other(format!("killed after {} seconds", LONGEST_RUN.as_secs())))
        }
    }
}
