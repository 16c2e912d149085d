//! The host's log, `host.log`.
//!
//! It must never hold input or screen text. So what is logged is ids, paths, error codes and the
//! system's errors, and never a tool's arguments, a result or the message of a refusal.

use std::fs;
use std::io::{self, Write};
use std::panic::PanicHookInfo;
use std::path::PathBuf;

use oriel_protocol::Home;
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};

/// The size at which the log's lines move to `host.old.log`.
const MAX_FILE: u64 = 256 << 10;
/// Lines are dropped while this many wait for the disk.
const MAX_QUEUED_LINES: usize = 256;

/// Starts the thread that writes the log. Dropping the guard writes the lines that still wait.
pub(crate) fn start(home: &Home) -> WorkerGuard {
    let (writer, guard) = NonBlockingBuilder::default()
        .buffered_lines_limit(MAX_QUEUED_LINES)
        .thread_name("log")
        .finish(LogFile { path: home.log() });
    // Its own errors would go out through `eprintln!`, which panics on a full disk.
    tracing_subscriber::fmt().with_writer(writer).log_internal_errors(false).init();
    std::panic::set_hook(Box::new(log_panic));
    guard
}

/// A formatted panic message can quote the text that was being handled, so only a fixed one is kept.
fn log_panic(panic: &PanicHookInfo) {
    let location = panic.location().map(ToString::to_string).unwrap_or_default();
    let message = panic.payload().downcast_ref::<&str>().unwrap_or(&"the message is withheld");
    tracing::error!("panicked at {location}: {message}");
}

/// The process's stderr, which whoever starts the host opens as the file at `path`, for appending.
struct LogFile {
    path: PathBuf,
}

impl LogFile {
    /// Empties a full file in place, because stderr would follow a renamed one.
    fn make_room(&self) -> io::Result<()> {
        if self.path.metadata()?.len() < MAX_FILE {
            return Ok(());
        }
        // Without room for the copy, it is all the more important to empty the file.
        let _ = fs::copy(&self.path, self.path.with_extension("old.log"));
        fs::OpenOptions::new().write(true).open(&self.path)?.set_len(0)
    }
}

/// There is nowhere to report a failure to log, so the line is simply lost.
impl Write for LogFile {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let _ = self.make_room();
        let _ = io::stderr().write_all(line);
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
