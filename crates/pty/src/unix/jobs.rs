//! The processes of a session: finding, naming and ending them.

use std::thread::sleep;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, getpgid, kill_process};

use super::os;

/// How long a job has to finish after a hang-up, and again to vanish after a kill.
const GRACE: Duration = Duration::from_millis(500);

const SHELLS: &[&str] = &["sh", "bash", "dash", "zsh", "fish", "ksh", "ash"];
/// Programs that only start another and wait for it.
const WRAPPERS: &[&str] = &["time", "timeout", "xargs", "flock", "nohup", "env"];
const INTERPRETERS: &[&str] = &["node", "nodejs", "bun", "deno", "python", "ruby", "perl", "php"];

/// A process that has not ended.
pub struct Process {
    pub pid: u32,
    pub parent: u32,
    pub group: u32,
    /// Tells it from a later process with the same id.
    pub started: u64,
    pub stopped: bool,
    /// How many threads it has, or 1 where the system does not say.
    pub threads: u32,
    /// The kernel's short name for it.
    pub command: String,
}

impl Process {
    pub fn is_in_session(&self, session: u32) -> bool {
        session_of(self.pid) == Some(session)
            && os::process(self.pid).is_some_and(|now| now.started == self.started)
    }
}

pub fn session_of(pid: u32) -> Option<u32> {
    // SAFETY: takes and gives only integers. Kernel threads are in session 0, which rustix cannot express.
    u32::try_from(unsafe { libc::getsid(i32::try_from(pid).ok()?) })
        .ok()
        .filter(|&session| session > 0)
}

pub fn group_of(pid: u32) -> Option<u32> {
    let group = getpgid(Some(Pid::from_raw(i32::try_from(pid).ok()?)?)).ok()?;
    u32::try_from(group.as_raw_pid()).ok()
}

/// Every process of a session.
pub fn session(id: u32) -> Vec<Process> {
    os::all_pids()
        .into_iter()
        .filter(|&pid| session_of(pid) == Some(id))
        .filter_map(os::process)
        .collect()
}

pub fn terminate(id: u32) {
    let send = |processes: &[Process], signal| {
        for pid in processes.iter().filter_map(|process| Pid::from_raw(process.pid as i32)) {
            _ = kill_process(pid, signal);
        }
    };
    let start = Instant::now();
    let mut left = session(id);
    send(&left, Signal::HUP);
    // A stopped job would not see the hang-up.
    send(&left, Signal::CONT);
    while !left.is_empty() && start.elapsed() < 2 * GRACE {
        sleep((start.elapsed() / 4).clamp(Duration::from_micros(500), Duration::from_millis(20)));
        // Looked up afresh, since a job may fork while it is being ended.
        left = session(id);
        if start.elapsed() >= GRACE {
            send(&left, Signal::KILL);
        }
    }
}

/// The member after which a process group is named: its leader or, if that is a shell or a wrapper,
/// the program that it runs.
pub fn principal(members: &[Process], group: u32) -> Option<&Process> {
    let mut current = members.iter().find(|process| process.pid == group).or(members.first())?;
    for _ in members {
        let name = name(current);
        let wraps = SHELLS.contains(&&*name) || WRAPPERS.contains(&&*name);
        match members.iter().find(|process| wraps && process.parent == current.pid) {
            Some(child) => current = child,
            None => break,
        }
    }
    Some(current)
}

/// The name of the oldest job among `members` that is new, and does not descend from one that is not.
pub fn name_of_newer(
    mut members: Vec<Process>,
    is_new: impl Fn(&Process) -> bool,
) -> Option<String> {
    members.sort_by_key(|process| process.started);
    let has_parent = |process: &Process| members.iter().any(|other| other.pid == process.parent);
    let group = members.iter().find(|process| is_new(process) && !has_parent(process))?.group;
    members.retain(|process| process.group == group && is_new(process));
    principal(&members, group).map(name)
}

/// What a person would call the process.
pub fn name(process: &Process) -> String {
    let arguments = os::arguments(process.pid);
    let mut words = arguments.split(|&byte| byte == 0).map(String::from_utf8_lossy);
    let program = words.next().unwrap_or_default();
    let script = words.next().unwrap_or_default();
    let name = command_name(&program, &script).unwrap_or(&process.command);
    name.chars().filter(|c| !c.is_control()).take(64).collect()
}

/// The name given by a command's first two words, unless the process has replaced them with a title.
fn command_name<'a>(program: &'a str, script: &'a str) -> Option<&'a str> {
    let base = |path: &'a str| path.rsplit('/').next().unwrap_or(path);
    if program.is_empty() || program.contains(' ') {
        return None;
    }
    // A login shell's name starts with a dash.
    let program = base(program).trim_start_matches('-');
    let family = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    // `node /usr/bin/claude` is an installed command; `python3 app.py` is still Python.
    let installed = script.starts_with('/') && !base(script).contains('.');
    Some(if installed && INTERPRETERS.contains(&family) { base(script) } else { program })
}

/// The process, its ancestors, and the ids of their sessions. It holds [`Pty::pid`](super::Pty::pid)
/// when the process runs inside that terminal.
pub fn lineage(pid: u32) -> Vec<u32> {
    let ancestors = std::iter::successors(Some(pid), |&pid| {
        Some(os::process(pid)?.parent).filter(|&pid| pid > 1)
    });
    let mut ids = Vec::new();
    for id in ancestors.take(256).flat_map(|pid| [Some(pid), session_of(pid)]).flatten() {
        if !ids.contains(&id) {
            ids.push(id);
        }
    }
    ids
}

/// This machine's name.
pub fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

/// A signal's usual name, such as `SIGTERM`.
pub fn signal_name(signal: i32) -> String {
    macro_rules! names {
        ($($name:ident)*) => {
            match signal {
                $(libc::$name => stringify!($name).into(),)*
                _ => format!("SIG{signal}"),
            }
        };
    }
    names!(SIGHUP SIGINT SIGQUIT SIGILL SIGTRAP SIGABRT SIGBUS SIGFPE SIGKILL SIGUSR1 SIGSEGV SIGUSR2 SIGPIPE SIGALRM
        SIGTERM SIGCHLD SIGCONT SIGSTOP SIGTSTP SIGTTIN SIGTTOU SIGURG SIGXCPU SIGXFSZ SIGVTALRM SIGPROF SIGWINCH SIGIO
        SIGSYS)
}

#[cfg(test)]
mod tests {
    use super::command_name;

    #[test]
    fn a_command_is_named_as_its_user_would_name_it() {
        assert_eq!(command_name("-zsh", ""), Some("zsh"));
        assert_eq!(command_name("/usr/bin/vim", "/etc/hosts"), Some("vim"));
        assert_eq!(command_name("node", "/usr/local/bin/claude"), Some("claude"));
        assert_eq!(command_name("/usr/bin/python3.11", "/usr/bin/pip"), Some("pip"));
        assert_eq!(command_name("python3", "/srv/app.py"), Some("python3"));
        assert_eq!(command_name("npm run dev", ""), None);
    }
}
