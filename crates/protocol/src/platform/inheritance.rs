//! Reading and setting a Unix process's [`Inheritance`].

use std::fs;

use rustix::fs::Mode;
use rustix::process::{self, Resource, Rlimit};

use crate::inheritance::{Inheritance, Limit};

/// A new one goes at the end.
const RESOURCES: [Resource; 9] = [
    Resource::Cpu,
    Resource::Fsize,
    Resource::Data,
    Resource::Stack,
    Resource::Core,
    Resource::Nproc,
    Resource::Nofile,
    Resource::As,
    Resource::Memlock,
];

/// Linux's namespaces, apart from that of process ids.
const NAMESPACES: [&str; 7] = ["cgroup", "ipc", "mnt", "net", "time", "user", "uts"];
/// The lines of Linux's `/proc/self/status` that a child has only by descent.
const STATUS_KEYS: [&str; 4] = ["Gid:", "Groups:", "CapBnd:", "Seccomp"];

fn namespace(kind: &str) -> Option<String> {
    Some(fs::read_link(format!("/proc/self/ns/{kind}")).ok()?.to_str()?.into())
}

/// It is empty on systems other than Linux.
fn confinement() -> Vec<String> {
    let status = fs::read("/proc/self/status").unwrap_or_default();
    let status = String::from_utf8_lossy(&status);
    let lines = status.lines().filter(|line| STATUS_KEYS.iter().any(|key| line.starts_with(key)));
    NAMESPACES.into_iter().filter_map(namespace).chain(lines.map(String::from)).collect()
}

fn limit_on(resource: Resource) -> Limit {
    let Rlimit { current, maximum } = process::getrlimit(resource);
    Limit { soft: current.unwrap_or(u64::MAX), hard: maximum.unwrap_or(u64::MAX) }
}

pub(crate) fn inheritance() -> Option<Inheritance> {
    // The mask can only be read by setting it. A file that is made meanwhile is private.
    let umask = process::umask(Mode::RWXG | Mode::RWXO);
    process::umask(umask);
    #[cfg(target_os = "linux")]
    let no_new_privileges = rustix::thread::no_new_privs().unwrap_or_default();
    #[cfg(not(target_os = "linux"))]
    let no_new_privileges = false;
    Some(Inheritance {
        umask: umask.as_raw_mode() as _,
        nice: process::getpriority_process(None).ok()?,
        no_new_privileges,
        limits: RESOURCES.map(limit_on).into(),
        confinement: confinement(),
        pid_namespace: namespace("pid"),
    })
}

pub(crate) fn assume(inheritance: &Inheritance) {
    process::umask(Mode::from_raw_mode(inheritance.umask as _));
    let _ = process::setpriority_process(None, inheritance.nice);
    #[cfg(target_os = "linux")]
    if inheritance.no_new_privileges {
        let _ = rustix::thread::set_no_new_privs(true);
    }
    for (resource, wanted) in RESOURCES.into_iter().zip(&inheritance.limits) {
        let hard = wanted.hard.min(limit_on(resource).hard);
        let finite = |limit| Some(limit).filter(|limit| *limit != u64::MAX);
        let limit = Rlimit { current: finite(wanted.soft.min(hard)), maximum: finite(hard) };
        let _ = process::setrlimit(resource, limit);
    }
}
