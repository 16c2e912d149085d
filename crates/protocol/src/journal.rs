//! The journal's file format, and reading it. Only the host writes it.
//!
//! It is two files of JSON lines, `journal.old.jsonl` and `journal.jsonl`, oldest entry first.

use std::path::PathBuf;
use std::{fmt, fs, io};

use oriel_screen::text::printable;
use serde::{Deserialize, Serialize};

use crate::Home;

/// One thing that an agent did or tried. It never holds input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// Grows by one with each entry.
    pub seq: u64,
    /// When it first happened, in RFC 3339 and UTC.
    pub time: String,
    /// The client's name and process id.
    pub caller: String,
    /// The tool, or what else was tried.
    pub tool: String,
    /// The session, program or profile; empty if there is none.
    pub target: String,
    /// `ok`, `cancelled` or the error's code.
    pub outcome: String,
    /// The command that `run_command` typed or waited for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command_id: Option<u64>,
    /// That command's exit code. The host adds it in place when the command ends.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i32>,
    /// How many times it happened. The host updates it in place, so it comes last.
    pub count: u64,
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { time, caller, tool, target, outcome, count, .. } = self;
        let line = format!("{time}  {caller}  {tool}  {target}  {outcome}");
        f.write_str(&printable(&line))?;
        if let Some(id) = self.command_id {
            write!(f, "  command {id}")?;
        }
        if let Some(code) = self.exit_code {
            write!(f, ", exit code {code}")?;
        }
        if *count > 1 { write!(f, "  ×{count}") } else { Ok(()) }
    }
}

/// The older file and the current one.
pub fn files(home: &Home) -> [PathBuf; 2] {
    ["journal.old.jsonl", "journal.jsonl"].map(|name| home.state().join(name))
}

/// An empty file that exists while the host holds entries that it could not write.
pub fn incomplete_marker(home: &Home) -> PathBuf {
    home.state().join("journal.incomplete")
}

/// Opens a journal file for writing, creating it for this user only.
pub fn open(path: &std::path::Path) -> io::Result<fs::File> {
    crate::platform::private_file().read(true).write(true).create(true).open(path)
}

/// Every entry, oldest first. A line that is still being written is left out.
pub fn read(home: &Home) -> io::Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for path in files(home) {
        let bytes = match fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
            read => read?,
        };
        let lines = bytes.split(|&byte| byte == b'\n');
        entries.extend(lines.filter_map(|line| serde_json::from_slice::<Entry>(line).ok()));
    }
    Ok(entries)
}
