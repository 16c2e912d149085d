//! What the person does on another machine: starting a session there, and uploading to one.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use futures_util::stream::{FuturesOrdered, StreamExt};
use oriel_link::message::Request;
use oriel_protocol::viewer::{Launch, Upload};
use oriel_protocol::{Error, ErrorCode, SessionId};
use oriel_screen::Input;
use oriel_screen::text::{one_line, shell_quoted};

use crate::blocking;
use crate::state::{Host, Machine, RemoteSession};

const MAX_UPLOAD_BYTES: u64 = 256 << 20;
const MAX_QUICK_BYTES: u64 = 1 << 20;
/// An upload goes in pieces, a few at a time, so that keys do not wait long behind it.
const PIECE_BYTES: usize = 32 << 10;
const PIECES_AT_ONCE: usize = 4;
const MAX_PATH_BYTES: usize = 4096;

/// Starts a session on `machine`: beside one of its own, or else as its profile says.
pub(crate) async fn start_on(
    host: &Host,
    machine: &Machine,
    launch: Launch,
) -> Result<SessionId, Error> {
    let profile = host.settings.current().remote_profile(machine.name).cloned().unwrap_or_default();
    let beside =
        launch.beside.filter(|id| id.machine == Some(machine.name) && launch.profile.is_none());
    let command = profile.command.filter(|_| beside.is_none()).unwrap_or_default();
    let request = Request::Spawn {
        command,
        cwd: profile.cwd,
        beside: beside.map(|id| id.number),
        env: profile.env,
        size: launch.size,
    };
    let number = machine.route.ask_for(request).await?;
    Ok(SessionId { machine: Some(machine.name), number })
}

/// Whether later keys should wait for it, since they may submit its path. A large file can take minutes.
pub(super) async fn is_quick(upload: &Upload) -> bool {
    let Upload::File(path) = upload else { return true };
    let path = PathBuf::from(path);
    blocking(move || !path.metadata().is_ok_and(|file| file.len() > MAX_QUICK_BYTES)).await
}

/// Copies a file or an image to a session's machine, and pastes its path there, unless more than
/// `lines_ended` have been ended by then.
pub(super) async fn upload(
    session: &RemoteSession,
    upload: Upload,
    lines_ended: u64,
) -> Result<(), Error> {
    let path = copy(session, upload).await?;
    if session.keyboard.lines_ended() > lines_ended {
        return Err(ErrorCode::SessionBusy.with(format!(
            "Uploaded to {path}. That was not pasted, because you have ended the line since."
        )));
    }
    let is_plain = path.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
    let word = if is_plain { path } else { shell_quoted(&path) };
    session.keyboard.send(Input::Paste(word + " "))
}

/// Gives the path of the copy.
async fn copy(session: &RemoteSession, upload: Upload) -> Result<String, Error> {
    let (name, bytes) = match upload {
        Upload::File(path) => blocking(move || read(&PathBuf::from(path))).await?,
        Upload::Image(png) => ("image.png".into(), png),
    };
    let route = &session.route;
    // All pieces go over one link, since the remote host forgets an upload with its link.
    let link = route.link()?;
    let number = fastrand::u64(..);
    let cut_off = || {
        ErrorCode::MachineUnavailable
            .with(format!("the link to {} dropped during the upload", route.machine))
    };
    let mut on_their_way = FuturesOrdered::new();
    for piece in bytes.chunks(PIECE_BYTES) {
        let asked = link.ask(Request::Upload { upload: number, name: None }, piece)?;
        on_their_way.push_back(asked.answer());
        if on_their_way.len() >= PIECES_AT_ONCE {
            on_their_way.next().await.flatten().ok_or_else(cut_off)??;
        }
    }
    while let Some(answer) = on_their_way.next().await {
        answer.ok_or_else(cut_off)??;
    }
    let asked = link.ask(Request::Upload { upload: number, name: Some(name) }, &[])?;
    let answer = asked.answer().await.ok_or_else(cut_off)??;
    Ok(one_line(answer.value.as_str().ok_or_else(|| route.garbled())?, MAX_PATH_BYTES))
}

/// A file's name and content.
fn read(path: &Path) -> Result<(String, Vec<u8>), Error> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let refuse = |why: &dyn std::fmt::Display| {
        ErrorCode::Unsupported.with(format!("cannot upload {:?}: {why}", one_line(&name, 80)))
    };
    let metadata = path.metadata().map_err(|error| refuse(&error))?;
    if !metadata.is_file() {
        return Err(refuse(&"it is not a plain file"));
    }
    if metadata.len() > MAX_UPLOAD_BYTES {
        return Err(refuse(&format!("it is over {} MiB", MAX_UPLOAD_BYTES >> 20)));
    }
    let mut bytes = Vec::new();
    let file = File::open(path).map_err(|error| refuse(&error))?;
    file.take(MAX_UPLOAD_BYTES).read_to_end(&mut bytes).map_err(|error| refuse(&error))?;
    Ok((name, bytes))
}
