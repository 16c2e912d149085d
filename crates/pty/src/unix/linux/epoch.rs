//! Telling which processes have started since some moment.
//!
//! Start times come in hundredths of a second, which is too coarse for commands that follow each
//! other within a millisecond. Process ids are given out in order, so the latest id serves instead.

use std::time::Duration;

use rustix::param::clock_ticks_per_second;
use rustix::time::{ClockId, clock_gettime};

use super::super::jobs::Process;
use super::{all_pids, process, read_start};

/// A moment among the starts of processes.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub struct Epoch {
    last_pid: u32,
    /// The clock ticks since the boot, for a moment so long ago that ids may have come round again.
    #[serde(default)]
    ticks: u64,
}

fn uptime() -> Duration {
    Duration::try_from(clock_gettime(ClockId::Boottime)).unwrap_or_default()
}

impl Epoch {
    /// The present.
    pub fn now() -> Self {
        let load = read_start("/proc/loadavg").unwrap_or_default();
        let load = String::from_utf8_lossy(&load);
        let last_pid = load.split_whitespace().next_back().and_then(|word| word.parse().ok());
        let ticks = uptime().as_millis() as u64 * clock_ticks_per_second() / 1000;
        Self { last_pid: last_pid.unwrap_or_default(), ticks }
    }

    /// How long ago it was, or up to a clock tick more.
    pub fn age(self) -> Duration {
        uptime().saturating_sub(Duration::from_millis(self.ticks * 1000 / clock_ticks_per_second()))
    }

    /// Whether a process has started since. Within the same tick, its id decides.
    pub(crate) fn precedes(self, process: &Process) -> bool {
        (self.ticks, self.last_pid) < (process.started, process.pid)
    }

    /// The processes that have started since, apart from those in a job that is older. The group of
    /// `shell` is no job.
    pub(crate) fn newer_processes(self, shell: u32) -> Vec<Process> {
        // Ids start over when they run out, so they are compared by their distance from this one.
        let distance = |pid: u32| pid.wrapping_sub(self.last_pid);
        let newer = 1..=distance(Self::now().last_pid);
        let is_newer = |pid: u32| newer.contains(&distance(pid));
        let processes = all_pids().into_iter().filter(|pid| is_newer(*pid)).filter_map(process);
        processes.filter(|process| process.group == shell || is_newer(process.group)).collect()
    }
}
