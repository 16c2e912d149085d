//! Opening a session's text in the person's pager or editor.
//!
//! The text goes to a private file, which lasts about as long as the program that reads it. That
//! program's session is private too, and goes when it ends.

use std::ffi::OsString;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use oriel_config::{EDITOR_VARIABLES, command_in};
use oriel_files::Readers;
use oriel_link::Arrived;
use oriel_protocol::viewer::{Launch, Readable, Reader};
use oriel_protocol::{Error, ErrorCode, Home, SessionId};
use oriel_screen::{Row, Size, Style};

use super::{open, select};
use crate::blocking;
use crate::state::{Host, Hosted, Pages, Viewer, Visibility};

const DIRECTORY: &str = "reading";
/// An editor's command may only hand the file to a window, and end.
const HANDING_OVER: Duration = Duration::from_secs(30);

/// Removes every file, once no program can be using any. This blocks.
pub(crate) fn remove_files(home: &Home) {
    let _ = std::fs::remove_dir_all(home.state().join(DIRECTORY));
}

/// Removes the files that an earlier host left, after the programs that it left with them have ended.
/// This blocks.
pub(crate) fn remove_old_files(host: &Host) {
    let mut readers = host.sessions();
    readers.retain(|hosted| hosted.exposure.is_private());
    if readers.is_empty() {
        return remove_files(&host.home);
    }
    let entries = std::fs::read_dir(host.home.state().join(DIRECTORY)).into_iter().flatten();
    let old: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    tokio::spawn(remove_after(readers, HANDING_OVER, old));
}

/// Removes `files` once the `readers` have ended and `delay` has passed.
async fn remove_after(readers: Vec<Arc<Hosted>>, delay: Duration, files: Vec<PathBuf>) {
    for hosted in readers {
        hosted.session.ended().await;
    }
    tokio::time::sleep(delay).await;
    for path in files {
        let _ = blocking(move || std::fs::remove_file(path)).await;
    }
}

/// What to open, and where.
pub(super) struct Reading {
    pub session: SessionId,
    pub text: Readable,
    pub reader: Reader,
    pub size: Size,
    pub spot: Option<open::Spot>,
}

pub(super) async fn open(host: &Arc<Host>, viewer: &Viewer, reading: Reading) -> Result<(), Error> {
    let Reading { session, text, reader, size, spot } = reading;
    let Some(target) = host.any_session(session) else { return Ok(()) };
    let failed = |why: String| ErrorCode::SpawnFailed.with(why);
    let mut command = program(host, viewer, reader).map_err(failed)?;
    let is_less = Path::new(&command[0]).file_stem().is_some_and(|name| name == "less");
    if is_less {
        // With colours, and even if `$LESS` says to quit at once on a short text.
        command.extend(["-R", "-+F"].map(String::from));
        command.extend((text == Readable::History).then(|| "+G".to_owned()));
    }
    let home = host.home.clone();
    let written = if text == Readable::History {
        let pages = target.pages().await;
        pages.require_text()?;
        blocking(move || write_file(&home, |out| write_history(&pages, is_less, out))).await
    } else {
        let output = select::last_output(&target).await?;
        blocking(move || write_file(&home, |out| writeln!(out, "{output}"))).await
    };
    let path = written.map_err(|error| failed(format!("Cannot write the text: {error}")))?;

    let command = command.into_iter().map(OsString::from).chain([path.clone().into()]).collect();
    let launch =
        Launch { command, profile: None, cwd: None, beside: Some(session), size, hold: false };
    let opened = open::spawn(host, viewer, launch, spot, Visibility::Private).await;
    let hosted = opened.as_ref().ok().and_then(|id| host.session(*id));
    let may_hand_over = opened.is_ok() && reader == Reader::Editor;
    let delay = if may_hand_over { HANDING_OVER } else { Duration::ZERO };
    tokio::spawn(remove_after(Vec::from_iter(hosted), delay, vec![path]));
    opened.map(drop)
}

/// It is never empty.
fn program(host: &Host, viewer: &Viewer, reader: Reader) -> Result<Vec<String>, String> {
    let value_of =
        |name: &str| Some(viewer.client.environment.get(name)?.to_string_lossy().into_owned());
    let editor = host.settings.current().settings.window.editor.clone();
    let (named, default) = match reader {
        Reader::Editor if !editor.is_empty() => return Ok(editor),
        Reader::Editor => {
            (command_in(&EDITOR_VARIABLES, value_of)?, if cfg!(windows) { "notepad" } else { "vi" })
        }
        Reader::Pager => {
            (command_in(&["PAGER"], value_of)?, if cfg!(windows) { "more.com" } else { "less" })
        }
    };
    // `cat` is how one asks for no pager, and its pane would close at once.
    Ok(named.filter(|command| command[0] != "cat").unwrap_or_else(|| vec![default.into()]))
}

fn write_file(
    home: &Home,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<PathBuf> {
    let path = home.private_dir(DIRECTORY)?.join(format!("{:08x}.txt", fastrand::u32(..)));
    oriel_files::replace(&path, Readers::Owner, |file| {
        let mut out = BufWriter::new(file);
        write(&mut out)?;
        out.flush()
    })?;
    Ok(path)
}

/// The history, and after it what a full-screen program shows.
fn write_history(pages: &Pages, has_colors: bool, out: &mut dyn Write) -> io::Result<()> {
    if pages.arrived == Arrived::Part {
        writeln!(out, "[Oriel: Older lines have not arrived from this session's machine.]")?;
    }
    let alternate = pages.is_alternate().then(|| pages.lines(pages.range()));
    for (_, line) in pages.transcript.lines(0..u64::MAX).chain(alternate.into_iter().flatten()) {
        let is_plain = !has_colors || line.spans().all(|(_, span)| span.style == Style::default());
        writeln!(out, "{}", if is_plain { line.copy_text(0..u32::MAX) } else { styled(&line) })?;
    }
    Ok(())
}

fn styled(line: &Row) -> String {
    let mut out = String::new();
    for (text, span) in line.spans() {
        // Older releases of less show the colons of the fancier underlines as text.
        let Style { fg, bg, attrs, .. } = span.style;
        Style { fg, bg, attrs, ..Style::default() }.write_sgr(&mut out);
        out += text;
    }
    out + "\x1b[m"
}
