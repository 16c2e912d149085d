//! Whether the host, and so every session, outlives a logout.
//!
//! Under systemd that depends on where the host was started: in a login's own scope, which logind
//! kills if `KillUserProcesses` is set, or under the user's service manager, which stops with the
//! last login unless the user lingers.

use std::fs;
use std::path::Path;

use super::Finding::{self, Fine, Note};

pub fn check(host: Option<u32>) -> Finding {
    if !cfg!(target_os = "linux") {
        return Note(
            "sessions outlive their window, but end when you log out of the desktop".into(),
        );
    }
    if !Path::new("/run/systemd/system").exists() {
        return Fine("sessions survive a logout".into());
    }
    // A host that is not running yet would start where this process is.
    let process = host.map_or("self".into(), |pid| pid.to_string());
    let cgroup = fs::read_to_string(format!("/proc/{process}/cgroup")).unwrap_or_default();
    let user = std::env::var("USER").or_else(|_| std::env::var("LOGNAME")).unwrap_or_default();
    let lingers = Path::new("/var/lib/systemd/linger").join(user).is_file();
    let kills_user_processes = kills_user_processes(&logind_settings());
    survival(&cgroup, Logind { lingers, kills_user_processes })
}

/// What logind does when this user logs out.
#[derive(Clone, Copy)]
struct Logind {
    /// The user's service manager outlives their last login.
    lingers: bool,
    /// The processes in a login's scope are killed when it ends.
    kills_user_processes: bool,
}

fn survival(cgroup: &str, logind: Logind) -> Finding {
    let start = "start the host with `systemd-run --user --scope oriel`";
    if cgroup.contains("/session-") && logind.kills_user_processes {
        Note(format!(
            "sessions end at logout (KillUserProcesses); run `loginctl enable-linger` and {start}"
        ))
    } else if cgroup.contains("/user@") && !logind.lingers {
        Note("sessions end at your last logout; to keep them, run `loginctl enable-linger`".into())
    } else if cgroup.contains("/user@") && !cgroup.contains("/run-") {
        Note(format!(
            "the desktop may end sessions at logout, with the application that started the host; to be sure, {start}"
        ))
    } else {
        Fine("sessions survive a logout".into())
    }
}

/// logind's settings files, joined in the order in which they apply.
fn logind_settings() -> String {
    let roots = ["/usr/lib/systemd", "/run/systemd", "/etc/systemd"].map(Path::new);
    let additions = roots
        .iter()
        .flat_map(|root| fs::read_dir(root.join("logind.conf.d")).into_iter().flatten().flatten());
    let mut additions: Vec<_> = additions.map(|entry| entry.path()).collect();
    additions.sort_by_key(|path| path.file_name().map(ToOwned::to_owned));
    let files = roots.iter().map(|root| root.join("logind.conf")).chain(additions);
    files.filter_map(|file| fs::read_to_string(file).ok()).collect::<Vec<_>>().join("\n")
}

/// The last value that is set, else the default, which the stock file shows in a comment.
fn kills_user_processes(settings: &str) -> bool {
    let last = |key: &str| {
        settings
            .lines()
            .rev()
            .find_map(|line| line.trim().strip_prefix(key)?.trim().strip_prefix('='))
    };
    let value = last("KillUserProcesses").or_else(|| last("#KillUserProcesses"));
    value.is_some_and(|value| ["yes", "true", "on", "1"].contains(&value.trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn survival_depends_on_where_the_host_runs() {
        let survives = |cgroup, logind| matches!(survival(cgroup, logind), Fine(_));
        let neither = Logind { lingers: false, kills_user_processes: false };
        let both = Logind { lingers: true, kills_user_processes: true };
        let login = "0::/user.slice/user-1000.slice/session-3.scope";
        let scope = "0::/user.slice/user-1000.slice/user@1000.service/app.slice/run-u7.scope";
        assert!(survives(login, neither) && !survives(login, both));
        assert!(survives(scope, both) && !survives(scope, neither));
    }

    #[test]
    fn a_set_value_beats_the_commented_default() {
        assert!(kills_user_processes("#KillUserProcesses=yes"));
        assert!(!kills_user_processes("KillUserProcesses = no\n#KillUserProcesses=yes"));
    }
}
