//! Runs esctest2 inside a session of a throw-away host, and reads its log.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use serde_json::Value;

use crate::{Case, at};

const SETTINGS: &str = "[access]\nobserve = 'all'\nact = 'all'\n[vt]\ntest_reports = true\n";
const OPTIONS: [&str; 4] =
    ["--expected-terminal=xterm", "--xterm-checksum=334", "--max-vt-level=4", "--no-print-logs"];

/// A host in a folder of its own, stopped when dropped.
struct Host {
    oriel: PathBuf,
    home: tempfile::TempDir,
}

impl Host {
    fn run(&self, arguments: &[&str]) -> io::Result<Value> {
        let mut command = Command::new(&self.oriel);
        let output = command.args(arguments).env("ORIEL_HOME", self.home.path()).output();
        let output = output.map_err(at(&self.oriel))?;
        if !output.status.success() {
            let message = [output.stdout, output.stderr].concat();
            return Err(io::Error::other(String::from_utf8_lossy(&message).into_owned()));
        }
        Ok(serde_json::from_slice(&output.stdout)?)
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        let _ = self.run(&["host", "stop", "--json"]);
    }
}

/// The tests in a log. Those that esctest2 skips, or expects xterm to fail, form a suite of their
/// own, in which only an unexpected outcome is a difference.
fn parse(log: &str) -> Vec<Case> {
    let case = |entry: &str| {
        let (name, rest) = entry.split_once('\n').unwrap_or((entry, ""));
        let rest = rest.split("\n*** ").take(2).collect::<String>();
        let excused = rest.contains("Fails as expected") || rest.contains("Skipped because");
        let result = if entry.contains(&format!("*** TEST {name} FAILED")) {
            let cause = rest.lines().rfind(|line| line.starts_with("esctypes."));
            Err(cause.unwrap_or("failed").into())
        } else {
            Ok(())
        };
        Case {
            name: format!("{}/{name}", if excused { "esctest-excused" } else { "esctest" }),
            result,
        }
    };
    log.split("Run test: ").skip(1).map(case).collect()
}

pub fn cases(checkout: &Path, oriel: Option<PathBuf>) -> io::Result<Vec<Case>> {
    let script = checkout.join("esctest").join("esctest.py");
    let script = script.canonicalize().map_err(at(&script))?;
    let beside = env::current_exe()?.with_file_name(format!("oriel{}", env::consts::EXE_SUFFIX));
    let host = Host { oriel: oriel.unwrap_or(beside), home: tempfile::tempdir()? };
    fs::write(host.home.path().join("config.toml"), SETTINGS)?;

    let log = host.home.path().join("esctest.log");
    let script = script.to_string_lossy();
    let logfile = format!("--logfile={}", log.display());
    let spawn = ["ctl", "spawn-session", "--json", "--cols=80", "--rows=25", "--", "python3", "-B"];
    let session = host.run(&[&spawn[..], &[&script, &logfile], &OPTIONS].concat())?;
    let session = format!("--session={}", session["session"].as_str().unwrap_or_default());
    host.run(&["ctl", "wait-for", "--json", &session, "--status=exited", "--timeout-ms=280000"])?;

    let log = String::from_utf8_lossy(&fs::read(&log).map_err(at(&log))?).into_owned();
    if !log.contains(" passed, ") {
        let screen = host.run(&["ctl", "read-screen", "--json", &session])?;
        return Err(io::Error::other(format!("esctest2 did not finish: {}", screen["lines"])));
    }
    Ok(parse(&log))
}
