//! Finding an instance's background processes, and killing them.

use std::fs;
use std::os::unix::ffi::OsStrExt;

use crate::{Instance, is_alive, signal, suspend, wait_until};

impl Instance {
    /// The process ids of its keepers. This reads `/proc`.
    pub fn keeper_pids(&self) -> Vec<u32> {
        let variable = [b"ORIEL_HOME=", self.oriel_home().as_os_str().as_bytes()].concat();
        let is_keeper = |pid: &u32| {
            let read = |name| fs::read(format!("/proc/{pid}/{name}")).unwrap_or_default();
            read("cmdline").ends_with(b"\0host\0keep\0")
                && read("environ").split(|&byte| byte == 0).any(|entry| entry == variable)
        };
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        entries
            .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
            .filter(is_keeper)
            .collect()
    }

    /// Kills its host, as a crash would, and gives its process id. The sessions run on.
    #[track_caller]
    pub fn kill_host(&self) -> u32 {
        let host = self.host_pid().expect("a running host");
        kill(host);
        host
    }

    /// Kills its keepers and its host, as a loss of power would.
    #[track_caller]
    pub fn kill_everything(&self) {
        let host = self.host_pid().expect("a running host");
        // It would give the sessions to a new keeper.
        suspend(host);
        self.kill_keepers();
        kill(host);
    }

    /// Kills its keepers. The sessions run on, but nobody will learn their exit codes.
    #[track_caller]
    pub fn kill_keepers(&self) {
        for keeper in self.keeper_pids() {
            kill(keeper);
        }
    }
}

#[track_caller]
fn kill(pid: u32) {
    signal(pid, "KILL");
    wait_until("a killed process to end", || !is_alive(pid));
}
