//! Moves bytes between standard input and output, the front, the client and the agent.
//!
//! One loop does all of it, so decisions and writes are serial. It waits on every pipe at once,
//! so none holds up another: when our output is not being read we stop reading the agent, which
//! loses nothing, and a cancel still goes through.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::sync::mpsc;
use tokio::time::timeout;

use crate::Setup;
use crate::client::Client;
use crate::event::{EndReason, Ending, Source};
use crate::lines::{Line, Lines};
use crate::operation::MAX_LINE;
use crate::process::{Pipes, Process};

const READ_SIZE: usize = 64 << 10;
/// With this much output unwritten, the agent is not read.
const PAUSE_AGENT_AT: usize = 256 << 10;
/// With this much output unwritten, standard input is not read either.
const PAUSE_INPUT_AT: usize = 2 * MAX_LINE;
/// An agent that leaves this much unread has stopped reading.
const MAX_OUTBOX: usize = 4 * MAX_LINE;
const STDERR_LINES: usize = 20;
const STDERR_LINE_BYTES: usize = 8 << 10;
/// How long an agent has to end by itself once its input is closed.
const GRACE: Duration = Duration::from_secs(2);
/// How long to wait on a pipe that a process outside the agent's group may be holding.
const LINGER: Duration = Duration::from_millis(200);

/// Translates between standard input and output and the client.
pub trait Front {
    /// Takes bytes from standard input. Empty `bytes` mean that it has ended.
    fn read(&mut self, bytes: &[u8], client: &mut Client);

    /// Adds to `out` whatever has happened since the last call.
    fn show(&mut self, client: &mut Client, out: &mut Vec<u8>);

    /// Whether it has room for more input.
    fn wants_input(&self) -> bool {
        true
    }

    /// When it wants `show` to be called even if nothing happens.
    fn deadline(&self) -> Option<Instant> {
        None
    }

    /// Lets it amend how the run ended.
    fn conclude(&self, _: &mut Ending) {}
}

pub async fn drive(setup: Setup, mut front: impl Front) -> io::Result<Ending> {
    let mut signals = signals()?;
    let mut output = Output::start();
    let launched = Process::spawn(&setup);
    let mut client = Client::new(setup);
    let mut ending = match launched {
        Ok((process, pipes)) => {
            converse(process, pipes, &mut client, &mut front, &mut output, &mut signals).await
        }
        Err(ending) => ending,
    };
    front.conclude(&mut ending);
    client.ended(ending.clone());
    front.show(&mut client, &mut output.unwritten);
    let give_up_at = (ending.reason == EndReason::Interrupted).then(|| Instant::now() + LINGER);
    tokio::select! {
        () = output.finish() => {}
        () = until(give_up_at) => {}
        _ = signals.recv() => {}
    }
    Ok(ending)
}

/// Runs until the agent or the client ends, and then stops the agent.
async fn converse(
    mut process: Process,
    pipes: Pipes,
    client: &mut Client,
    front: &mut impl Front,
    output: &mut Output,
    signals: &mut mpsc::Receiver<&'static str>,
) -> Ending {
    let Pipes { mut stdin, mut stdout, mut stderr } = pipes;
    let mut input = read_input();
    let mut stdout_lines = Lines::new(MAX_LINE);
    let mut stdout_buffer = vec![0; READ_SIZE];
    let mut stderr_log = Stderr::new();
    let mut stderr_buffer = vec![0; READ_SIZE];
    let mut input_open = true;
    let mut stdin_open = true;
    let mut stderr_open = true;
    loop {
        front.show(client, &mut output.unwritten);
        if client.outbox.len() > MAX_OUTBOX {
            client.end(EndReason::ProtocolViolation.because("the agent stopped reading its input"));
        }
        if client.ending().is_some() {
            break;
        }
        let has_room = output.unwritten.len() < PAUSE_AGENT_AT;
        let takes_input =
            input_open && front.wants_input() && output.unwritten.len() < PAUSE_INPUT_AT;
        tokio::select! {
            Some(signal) = signals.recv() => {
                client.end(EndReason::Interrupted.because(format!("stopped by {signal}")));
            }
            bytes = input.recv(), if takes_input => {
                input_open = bytes.is_some();
                front.read(&bytes.unwrap_or_default(), client);
            }
            written = stdin.write(client.outbox.as_slices().0), if stdin_open && !client.outbox.is_empty() => {
                // If it has died, its output and exit status will say more than this error.
                stdin_open = written.is_ok();
                client.outbox.drain(..written.unwrap_or(0));
            }
            read = stdout.read(&mut stdout_buffer), if has_room => match read {
                Ok(0) | Err(_) => break,
                Ok(n) => {
                    for line in stdout_lines.push(&stdout_buffer[..n]) {
                        client.receive(line);
                    }
                }
            },
            read = stderr.read(&mut stderr_buffer), if has_room && stderr_open => {
                let n = read.unwrap_or(0);
                stderr_open = n > 0;
                stderr_log.push(&stderr_buffer[..n], client);
            }
            open = output.write_some() => {
                if !open {
                    client.end(EndReason::Interrupted.because("standard output was closed"));
                } else if !has_room {
                    // We had stopped reading the agent, so that time must not count against it.
                    client.extend_deadlines();
                }
            }
            () = process.exited() => break,
            () = until(client.deadline().filter(|_| has_room)) => client.expire(),
            () = until(front.deadline()) => {}
        }
    }

    let grace = match client.ending().map(|ending| ending.reason) {
        Some(EndReason::Interrupted | EndReason::TimedOut) => Duration::ZERO,
        _ => GRACE,
    };
    let _ = timeout(LINGER, stdin.write_all(client.outbox.make_contiguous())).await;
    drop(stdin);
    // The agent's last output is read while it ends, because a full pipe could keep it from ending.
    let mut last_stdout = Vec::new();
    let mut last_stderr = Vec::new();
    let status = {
        let mut stdout = stdout.take(MAX_LINE as u64);
        let mut stderr = stderr.take(MAX_LINE as u64);
        let mut drain = std::pin::pin!(async {
            tokio::join!(stdout.read_to_end(&mut last_stdout), stderr.read_to_end(&mut last_stderr))
        });
        let mut stop = std::pin::pin!(process.stop(grace));
        tokio::select! {
            _ = &mut drain => stop.await,
            status = &mut stop => {
                _ = timeout(LINGER, drain).await;
                status
            }
        }
    };
    // The empty slice ends each stream, which gives its unfinished last line.
    for bytes in [&last_stderr[..], &[]] {
        stderr_log.push(bytes, client);
    }
    if client.ending().is_none() {
        for bytes in [&last_stdout[..], &[]] {
            for line in stdout_lines.push(bytes) {
                client.receive(line);
            }
        }
        // If that completed the work, the front may find that there is no more.
        front.show(client, &mut output.unwritten);
    }
    let ending = client.ending().cloned().unwrap_or_else(|| died(status, client));
    Ending { exit_code: status.and_then(|s| s.code()), stderr: stderr_log.tail.into(), ..ending }
}

/// The ending for an agent that went away before anyone had decided to end.
fn died(status: Option<ExitStatus>, client: &Client) -> Ending {
    let when = match client.current() {
        None => " before a conversation was open",
        Some(_) if client.is_busy() => " in the middle of its work",
        Some(_) => "",
    };
    EndReason::AgentExited.because(match status {
        Some(status) => format!("the agent ended{when} ({status})"),
        None => format!("the agent closed its output{when}, and was stopped"),
    })
}

async fn until(deadline: Option<Instant>) {
    match deadline {
        Some(deadline) => tokio::time::sleep_until(deadline.into()).await,
        None => std::future::pending().await,
    }
}

/// The agent's standard error: logged by the line, with the last few kept for the ending.
struct Stderr {
    lines: Lines,
    tail: VecDeque<String>,
}

impl Stderr {
    fn new() -> Self {
        Self { lines: Lines::new(STDERR_LINE_BYTES), tail: VecDeque::new() }
    }

    fn push(&mut self, bytes: &[u8], client: &mut Client) {
        for line in self.lines.push(bytes) {
            let text = match line {
                Line::Text(text) if text.trim().is_empty() => continue,
                Line::Text(text) => text,
                Line::TooLong => format!("(a line of more than {} KiB)", STDERR_LINE_BYTES >> 10),
            };
            if self.tail.len() == STDERR_LINES {
                self.tail.pop_front();
            }
            self.tail.push_back(text.clone());
            client.log(Source::Stderr, text);
        }
    }
}

/// Standard input, read on a thread of its own because a read of it cannot be cancelled.
fn read_input() -> mpsc::Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel(1);
    std::thread::spawn(move || {
        let mut buffer = vec![0; READ_SIZE];
        while let Ok(n @ 1..) = io::stdin().read(&mut buffer)
            && sender.blocking_send(buffer[..n].to_vec()).is_ok()
        {}
    });
    receiver
}

/// Standard output, written on a thread of its own because a write may block.
struct Output {
    unwritten: Vec<u8>,
    /// The thread stops, and closes this, at an empty chunk or an error.
    chunks: mpsc::Sender<Vec<u8>>,
}

impl Output {
    fn start() -> Self {
        let (chunks, mut receiver) = mpsc::channel::<Vec<u8>>(1);
        std::thread::spawn(move || {
            let mut stdout = io::stdout();
            while let Some(chunk) = receiver.blocking_recv().filter(|chunk| !chunk.is_empty())
                && stdout.write_all(&chunk).and_then(|()| stdout.flush()).is_ok()
            {}
        });
        Self { unwritten: Vec::new(), chunks }
    }

    /// Completes when output has been handed over, or with `false` when it cannot be any more.
    async fn write_some(&mut self) -> bool {
        if self.unwritten.is_empty() {
            self.chunks.closed().await;
        }
        let room = self.chunks.reserve().await;
        room.map(|room| room.send(std::mem::take(&mut self.unwritten))).is_ok()
    }

    async fn finish(self) {
        let _ = self.chunks.send(self.unwritten).await;
        let _ = self.chunks.send(Vec::new()).await;
        self.chunks.closed().await;
    }
}

/// The names of the signals that ask us to end, as they arrive.
fn signals() -> io::Result<mpsc::Receiver<&'static str>> {
    let (sender, receiver) = mpsc::channel(1);
    macro_rules! forward {
        ($listener:expr, $name:literal) => {
            let mut listener = $listener?;
            let sender = sender.clone();
            tokio::spawn(async move {
                while listener.recv().await.is_some() && sender.send($name).await.is_ok() {}
            });
        };
    }
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        forward!(signal(SignalKind::hangup()), "SIGHUP");
        forward!(signal(SignalKind::interrupt()), "SIGINT");
        forward!(signal(SignalKind::terminate()), "SIGTERM");
    }
    #[cfg(windows)]
    {
        forward!(tokio::signal::windows::ctrl_c(), "Ctrl+C");
        forward!(tokio::signal::windows::ctrl_close(), "the closing of the console");
    }
    Ok(receiver)
}
