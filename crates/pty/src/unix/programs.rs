//! How the processes of a session were started.

use super::jobs::{self, Process};
use super::os;
use crate::Program;

/// The process, unless it has ended or is stopped, or its command line cannot be read as text.
pub fn program(pid: u32) -> Option<Program> {
    describe(os::process(pid)?)
}

/// The same for each process of a session, which is named by its [`Pty::pid`](super::Pty::pid).
pub fn programs_in(session: u32) -> Vec<Program> {
    jobs::session(session).into_iter().filter_map(describe).collect()
}

/// What the kernel and what a person would call each process of a session, whoever owns it.
pub fn names_in(session: u32) -> Vec<String> {
    let names = |process: Process| [jobs::name(&process), process.command];
    jobs::session(session).into_iter().flat_map(names).collect()
}

fn describe(process: Process) -> Option<Program> {
    let Process { pid, parent, stopped: false, .. } = process else { return None };
    let line = String::from_utf8(os::all_arguments(pid)).ok()?;
    let argv = line.split_terminator('\0').map(String::from).collect();
    Some(Program { pid, parent, session: jobs::session_of(pid)?, argv, cwd: os::cwd(pid)? })
}
