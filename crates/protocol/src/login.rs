//! Outliving the login, or the application, that started us.
//!
//! A process that has left its terminal's session is safe from a hang-up. But systemd also ends all
//! processes of a unit, such as a desktop's application or, with `KillUserProcesses`, an SSH login. So
//! the host and the keepers each get a scope of their own under the user's service manager.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::platform;

/// A command that runs `program` detached and in a new scope; `None` where that gains nothing.
pub(crate) fn command_in_own_scope(program: &Path) -> Option<Command> {
    let runtime = platform::user_runtime_dir()?;
    if !runtime.join("systemd/private").exists() {
        return None;
    }
    let cgroup = fs::read_to_string("/proc/self/cgroup").ok()?;
    let user = env::var_os("USER").or_else(|| env::var_os("LOGNAME"));
    let lingers =
        user.is_some_and(|user| Path::new("/var/lib/systemd/linger").join(user).is_file());
    // Unless the user lingers, the manager stops at their last logout, which a login's own scope
    // usually outlasts.
    if !lingers && !cgroup.contains("/user@") {
        return None;
    }
    let mut command = Command::new("systemd-run");
    platform::detach(&mut command);
    command.env("XDG_RUNTIME_DIR", runtime);
    command.args(["--user", "--scope", "--quiet", "--collect", "--"]).arg(program);
    Some(command)
}
