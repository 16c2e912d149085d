//! Programs that the host starts for the person, and the one among them that shows a notification.
//!
//! Each notification has a process of its own, `oriel host notify`, which waits for the click. It can
//! be given the desktop of the latest window, which the host may have been started without.

use std::ffi::OsString;
use std::io;
use std::process::Stdio;

use oriel_protocol::background;
use oriel_protocol::viewer::Notice;
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, Command};
use tokio::sync::oneshot;

use crate::blocking;
use crate::state::host::Host;

/// Starts a program in the environment of the latest window, or else in the host's own.
pub(super) async fn start(host: &Host, argv: Vec<OsString>, stderr: Stdio) -> io::Result<Child> {
    let (program, arguments) = argv.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(stderr);
    if let Some(environment) = host.viewers.desktop_environment() {
        command.env_clear().envs(environment.into_pairs());
    }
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
        let mut child = start(host, argv, Stdio::piped()).await?;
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
