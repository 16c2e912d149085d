//! Passes standard input to the recorded program, from a person's terminal or from a pipe.

use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::Status;
use oriel_screen::Size;
use oriel_session::{Cursor, Session, Wait};
use tokio::sync::mpsc::Receiver;
use tokio::time::{Instant, sleep};

use crate::tty::{self, Event};

/// How long piped input waits for the program to ask for it, and perhaps to turn echo off first.
const FIRST_READ: Duration = Duration::from_secs(3);
const RETRY: Duration = Duration::from_millis(50);
/// The most input that is queued for a program that is not reading.
const MAX_QUEUED: usize = 64 << 10;
const END_OF_FILE: &[u8] = if cfg!(windows) { b"\x1a\r" } else { b"\x04" };

/// Passes on keys, and resizes unless the size is `fixed`, until a signal or a hang-up.
pub async fn terminal(
    session: &Arc<Session>,
    events: &mut Receiver<Event>,
    fixed: Option<Size>,
) -> Option<i32> {
    loop {
        match events.recv().await? {
            // As in any terminal, what the program's side cannot take is lost.
            Event::Input(bytes) => _ = session.send_raw(&bytes).await,
            Event::Resized => {
                if let Some(size) = fixed.or_else(tty::size) {
                    session.resize(size).await;
                }
            }
            Event::Ended(signal) => return signal,
        }
    }
}

/// Types what comes from a pipe. After its end, a program that reads lines gets an end of file, as
/// it would from the pipe itself. Returns only if the program cannot take the input.
pub async fn pipe(session: &Arc<Session>) -> oriel_protocol::Error {
    let (sender, mut chunks) = tokio::sync::mpsc::channel(1);
    std::thread::spawn(move || {
        tty::forward(std::io::stdin(), |bytes| _ = sender.blocking_send(bytes.to_vec()))
    });
    let reads = Wait { statuses: vec![Status::AwaitingInput, Status::Idle], ..Wait::default() };
    session.wait(reads, &Cursor::default(), Instant::now() + FIRST_READ).await;
    while let Some(bytes) = chunks.recv().await {
        while session.pty().unwritten() > MAX_QUEUED {
            sleep(RETRY).await;
        }
        match session.send_raw(&bytes).await {
            Err(error) if error.code != oriel_protocol::ErrorCode::SessionExited => return error,
            _ => {}
        }
    }
    loop {
        sleep(RETRY).await;
        let reads_lines = match session.summary().status.status {
            Status::AwaitingInput => session.pty().facts().canonical,
            Status::Idle => session.is_shell() && session.pty().facts().leader_in_foreground,
            Status::Running | Status::Exited | Status::Unknown => false,
        };
        if reads_lines && session.pty().unwritten() == 0 {
            _ = session.send_raw(END_OF_FILE).await;
        }
    }
}
