//! Running `hooks.on_attention`.

use std::io;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::ErrorCode;
use oriel_protocol::tools::SessionEntry;
use tokio::io::AsyncWriteExt;
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use super::desktop;
use crate::state::host::Host;

const MAX_RUNNING: usize = 8;
const MAX_WAITING: usize = 256;
/// After this, a hook is killed to make room for the next.
const LONGEST_RUN: Duration = Duration::from_secs(30);

/// The sessions, as JSON, that the hook has yet to be run for.
pub(super) struct HookQueue(mpsc::Sender<String>);

impl HookQueue {
    pub fn start(host: Arc<Host>) -> Self {
        let (queue, mut waiting) = mpsc::channel(MAX_WAITING);
        tokio::spawn(async move {
            let mut running = JoinSet::new();
            while let Some(line) = waiting.recv().await {
                if running.len() == MAX_RUNNING {
                    running.join_next().await;
                }
                running.spawn(run_and_report(host.clone(), line));
            }
        });
        Self(queue)
    }

    pub fn push(&self, entry: &SessionEntry) {
        let line = serde_json::to_string(entry).expect("it is plain data") + "\n";
        if self.0.try_send(line).is_err() {
            tracing::warn!("hooks.on_attention is too slow, and was not run for {}", entry.session);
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
    let mut child = desktop::start(host, argv, Stdio::null()).await?;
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
