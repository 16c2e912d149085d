//! Looking at a host from outside, and checking that it still does its job.

use std::fs;

use oriel_test_support::{Instance, Value, json, run};

/// An instance's running host.
#[derive(Clone, Copy)]
pub struct Host(pub u32);

impl Host {
    pub fn of(oriel: &Instance) -> Self {
        oriel.call("list_sessions", json!({}));
        Self(oriel.host_pid().unwrap())
    }

    fn entries(self, directory: &str) -> Vec<fs::DirEntry> {
        fs::read_dir(format!("/proc/{}/{directory}", self.0)).unwrap().flatten().collect()
    }

    pub fn descriptors(self) -> usize {
        self.entries("fd").len()
    }

    pub fn threads(self) -> usize {
        self.entries("task").len()
    }

    /// Its children, zombies included.
    pub fn children(self) -> usize {
        let stats = fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .filter_map(|entry| fs::read_to_string(entry.path().join("stat")).ok());
        stats
            .filter(|stat| {
                stat.rsplit_once(") ").unwrap().1.split(' ').nth(1) == Some(&self.0.to_string())
            })
            .count()
    }

    /// A figure of `/proc/PID/status`, such as `VmHWM`, in KiB.
    pub fn memory(self, field: &str) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.0)).unwrap();
        status
            .lines()
            .find(|line| line.starts_with(field))
            .unwrap()
            .split_whitespace()
            .nth(1)
            .unwrap()
            .parse()
            .unwrap()
    }

    /// Sets one of its soft limits, such as `nofile`.
    pub fn limit(self, oriel: &Instance, resource: &str, value: impl std::fmt::Display) {
        run(oriel
            .program("prlimit")
            .args([format!("--pid={}", self.0), format!("--{resource}={value}:")]))
        .success();
    }

    /// Asserts that this same process has not panicked and can still run a session.
    #[track_caller]
    pub fn assert_well(self, oriel: &Instance) {
        let session = oriel.spawn(&["cat"]);
        oriel.call(
            "send_input",
            json!({ "session": session, "text": "still well", "timeout_ms": 0 }),
        );
        oriel.wait_for_text(&session, "still well");
        oriel.call("close_session", json!({ "session": session }));
        assert_eq!(oriel.host_pid(), Some(self.0));
        assert!(!oriel.host_log().contains("panicked"), "{}", oriel.host_log());
    }
}

/// Every line that a session keeps.
pub fn all_lines(oriel: &Instance, session: &str) -> Vec<String> {
    let (mut lines, mut from) = (Vec::new(), json!(0));
    loop {
        let arguments =
            json!({ "session": session, "from_line": from, "count": 5000, "max_bytes": 1_000_000 });
        let page = oriel.call("read_scrollback", arguments);
        let texts = page["lines"]
            .as_array()
            .unwrap()
            .iter()
            .map(|line| line["text"].as_str().unwrap().to_owned());
        let before = lines.len();
        lines.extend(texts);
        if lines.len() == before || page["next_line"] == from {
            return lines;
        }
        from = page["next_line"].clone();
    }
}

/// The retained events of one kind.
pub fn events(oriel: &Instance, session: &str, kind: &str) -> Vec<Value> {
    let all = oriel.call(
        "wait_for_events",
        json!({ "session": session, "timeout_ms": 0, "max_bytes": 1_000_000 }),
    );
    assert!(all["gap"] == false && all["more"] == false, "{all}");
    all["events"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|event| event["kind"] == kind)
        .cloned()
        .collect()
}
