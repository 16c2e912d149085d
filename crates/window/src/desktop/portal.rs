//! Follows the desktop's choice of light or dark, which winit does not report on X11 or Wayland.
//! It asks the settings portal through GLib's `gdbus`, which every desktop with a portal has.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

fn gdbus(verb: &str) -> Command {
    let mut command = Command::new("gdbus");
    command.args([verb, "--session", "--dest", "org.freedesktop.portal.Desktop"]);
    command.args(["--object-path", "/org/freedesktop/portal/desktop"]);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    command
}

/// Reports the preference, and each change of it, until it is dropped.
pub struct ThemeWatch(Child);

impl ThemeWatch {
    /// `report` is told whether dark is preferred. Without a session bus there is no watch.
    pub fn start(report: impl Fn(bool) + Send + 'static) -> Option<Self> {
        std::env::var_os("DBUS_SESSION_BUS_ADDRESS")?;
        let mut monitor = gdbus("monitor");
        // If the window is killed, the monitor would otherwise stay until its next write.
        #[cfg(target_os = "linux")]
        // SAFETY: the closure makes one system call, which is safe between fork and exec.
        unsafe {
            use rustix::process::{Signal, set_parent_process_death_signal};
            std::os::unix::process::CommandExt::pre_exec(&mut monitor, || {
                Ok(set_parent_process_death_signal(Some(Signal::TERM))?)
            });
        }
        let mut monitor = monitor.spawn().ok()?;
        let lines = BufReader::new(monitor.stdout.take()?).lines().map_while(Result::ok);
        std::thread::spawn(move || {
            let mut read = gdbus("call");
            read.args(["--method", "org.freedesktop.portal.Settings.Read"]);
            let now = read.args(["org.freedesktop.appearance", "color-scheme"]).output();
            let now = now.map(|output| String::from_utf8_lossy(&output.stdout).into_owned());
            let changes = lines.filter(|line| line.contains("appearance', 'color-scheme'"));
            now.into_iter().chain(changes).filter_map(|text| prefers_dark(&text)).for_each(report);
        });
        Some(Self(monitor))
    }
}

impl Drop for ThemeWatch {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

/// 1 is dark and 2 is light. 0, no preference, is how GNOME says light.
fn prefers_dark(value: &str) -> Option<bool> {
    Some(value.split_once("uint32 ")?.1.starts_with('1'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replies_and_signals_are_understood() {
        assert_eq!(prefers_dark("(<<uint32 1>>,)"), Some(true));
        assert_eq!(
            prefers_dark("('org.freedesktop.appearance', 'color-scheme', <uint32 0>)"),
            Some(false)
        );
        assert_eq!(prefers_dark(""), None);
    }
}
