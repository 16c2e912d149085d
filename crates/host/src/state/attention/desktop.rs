//! Programs that the host starts for the person, and the one among them that shows a notification.
//!
//! Each notification has a process of its own, `oriel host notify`, which waits for the click. It can
//! be given the desktop of a window or another client, which the host may have been started without.

use std::ffi::OsString;
use std::io;
use std::process::Stdio;

use oriel_protocol::viewer::Notice;
use oriel_protocol::{SessionId, background};
use oriel_session::launch::Environment;
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, Command};
use tokio::sync::oneshot;

use crate::state::host::Host;
use crate::{blocking, lock};

/// The desktop of the client that started a session, or that connected its machine.
fn desktop_of(host: &Host, session: SessionId) -> Vec<(OsString, OsString)> {
    match session.machine.and_then(|name| host.machines.get(name)) {
        Some(machine) => Environment::of_client(lock(&machine.ssh).env().to_vec()).desktop(),
        None => host.session(session).map(|hosted| hosted.desktop.clone()).unwrap_or_default(),
    }
}

/// Starts a program in the environment of the latest window. If there has been none, it gets the host's
/// own, with what `fallback` adds to that.
pub(super) async fn start(
    host: &Host,
    argv: Vec<OsString>,
    fallback: Vec<(OsString, OsString)>,
    stderr: Stdio,
) -> io::Result<Child> {
    let (program, arguments) = argv.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(stderr);
    match host.viewers.desktop_environment() {
        Some(environment) => command.env_clear().envs(environment.into_pairs()),
        None => command.envs(fallback),
    };
    command.env_remove("ORIEL_SESSION").envs(host.home.root().map(|root| ("ORIEL_HOME", root)));
    // CREATE_NO_WINDOW, since the host has no console to share.
    #[cfg(windows)]
    command.creation_flags(0x0800_0000);
    blocking(move || {
        if let Some(home) = std::env::home_dir().filter(|home| home.is_dir()) {
            command.current_dir(home);
        }
        command.spawn()
    })
    .await
}

/// Shows a notification until it is clicked, dismissed or `outdated`, or says why it cannot.
pub(super) async fn show(
    host: &Host,
    notice: &Notice,
    outdated: oneshot::Receiver<()>,
) -> Result<(), String> {
    let run = async {
        let argv = vec![background::program()?.into(), "host".into(), "notify".into()];
        let mut child = start(host, argv, desktop_of(host, notice.session), Stdio::piped()).await?;
        let mut input = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let line = serde_json::to_string(notice)? + "\n";
        // The end of its input takes the notification down.
        let hold_input = async move {
            let _ = input.write_all(line.as_bytes()).await;
            let _ = outdated.await;
            drop(input);
            std::future::pending().await
        };
        tokio::select! {
            output = child.wait_with_output() => output,
            never = hold_input => never,
        }
    };
    let output = run.await.map_err(|error| error.to_string())?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    let why = complaint.trim().trim_start_matches("oriel: ");
    if output.status.success() { Ok(()) } else { Err(why.into()) }
}
