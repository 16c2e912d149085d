//! The parts that need no display.

use std::any::Any;
use std::thread::sleep;
use std::time::Duration;

use oriel_test_support::Instance;
use serde_json::json;

use super::inside::{self, Flooder};
use super::multiplexers::{Oriel, Tmux, Zellij};
use super::process::{self, cpu_during, on_discarding_pty};
use super::table::{Measurement, compare, median_time, milliseconds, percentile};
use super::{Bench, read};
use crate::workload::NAMES;

/// Oriel or tmux, for the parts that treat them alike.
enum Host {
    Oriel(Box<Oriel>),
    Tmux(Tmux),
}

impl Host {
    /// A host that holds one idle session.
    fn new(name: &str) -> Self {
        let mut host = match name {
            "oriel" => Self::Oriel(Box::new(Oriel::new(""))),
            _ => Self::Tmux(Tmux::new()),
        };
        host.spawn(&["cat".into()]);
        host
    }

    fn spawn(&mut self, argv: &[String]) {
        match self {
            Self::Oriel(oriel) => drop(oriel.spawn(argv)),
            Self::Tmux(tmux) => tmux.spawn(argv),
        }
    }

    fn pid(&self) -> u32 {
        match self {
            Self::Oriel(oriel) => oriel.pid(),
            Self::Tmux(tmux) => tmux.pid(),
        }
    }
}

pub fn flood(bench: &Bench) {
    let files = NAMES.map(|name| bench.stream(name));
    let contenders = bench.contenders(&["oriel", "discard", "tmux", "zellij"]);
    compare(bench, "Flood with no window, MB/s", &contenders, |name| {
        let instance = Instance::new();
        let (_terminal, mut flooder) = Flooder::start(&instance, |argv| -> Box<dyn Any> {
            match name {
                "discard" => {
                    Box::new(on_discarding_pty(instance.program(&argv[0]).args(&argv[1..])))
                }
                "zellij" => Box::new(Zellij::new(argv)),
                _ => {
                    let mut host = Host::new(name);
                    host.spawn(argv);
                    Box::new(host)
                }
            }
        });
        NAMES
            .iter()
            .zip(&files)
            .map(|(name, file)| Measurement::new(*name, flooder.flood(file)))
            .collect()
    });
}

pub fn load(bench: &Bench) {
    let color = bench.stream("color").to_string_lossy().into_owned();
    compare(bench, "Over MCP, ms", &["during a flood", "quiet"], |column| {
        let mut oriel = Oriel::new("");
        let other =
            oriel.spawn(&["sh", "-c", "head -n 39 \"$0\"; exec cat", &color].map(String::from));
        let role =
            if column == "quiet" { &["interruptible"][..] } else { &["interruptible", &color] };
        let session = oriel.spawn(&inside::argv(role));
        oriel.call("wait_for", json!({ "session": session, "pattern": "waiting for g" }));
        let mut reads = Vec::new();
        let mut interrupts = Vec::new();
        for _ in 0..100 {
            oriel.call("send_input", json!({ "session": session, "text": "g", "timeout_ms": 0 }));
            for _ in 0..5 {
                sleep(Duration::from_millis(3));
                reads.push(milliseconds(|| oriel.call("read_screen", json!({ "session": other }))));
            }
            let keys = json!({ "session": session, "keys": ["ctrl+c"], "until": "waiting for g" });
            interrupts.push(milliseconds(|| oriel.call("send_input", keys)));
        }
        let mut measurements = Vec::new();
        for (name, times) in
            [("read_screen of another session", reads), ("Ctrl+C to the answer", interrupts)]
        {
            measurements.push(Measurement::new(format!("{name}, median"), percentile(&times, 0.5)));
            measurements.push(Measurement::new(
                format!("{name}, 99th percentile"),
                percentile(&times, 0.99),
            ));
        }
        measurements
    });
}

pub fn memory(bench: &Bench) {
    const LINES: usize = 100_000;
    let text: String =
        read(&bench.stream("color")).split_inclusive('\n').cycle().take(LINES).collect();
    let file = bench.scratch.write("lines", text);
    compare(bench, "100,000 lines of color", &bench.contenders(&["oriel", "tmux"]), |name| {
        let mut host = Host::new(name);
        let ((), mut flooder) = Flooder::start(&bench.scratch, |argv| host.spawn(argv));
        let before = process::memory(host.pid());
        flooder.flood(&file);
        vec![Measurement::new(
            "Bytes a line",
            (process::memory(host.pid()) - before) / LINES as f64,
        )]
    });
}

pub fn idle(bench: &Bench) {
    const SESSIONS: usize = 200;
    compare(bench, "200 idle shells", &bench.contenders(&["oriel", "tmux"]), |name| {
        let mut host = Host::new(name);
        let before = process::memory(host.pid());
        for _ in 0..SESSIONS {
            host.spawn(&[]);
        }
        // Timers that were set while the shells started may wake a server for ten seconds more.
        sleep(Duration::from_secs(12));
        let cpu = cpu_during(&[host.pid()], || sleep(Duration::from_secs(5))) / 5.0;
        let each = (process::memory(host.pid()) - before) / 1e3 / SESSIONS as f64;
        vec![Measurement::new("CPU, ms a second", cpu), Measurement::new("kB a session", each)]
    });
}

pub fn tools(bench: &Bench) {
    let fill = format!("head -n 38 {}", bench.stream("color").display());
    compare(bench, "On a full screen, ms", &bench.contenders(&["oriel", "tmux"]), |name| {
        let (read, shell, run) = if name == "oriel" {
            let mut oriel = Oriel::new("");
            let session = oriel.spawn(&[]);
            // Models get results as text.
            let mut mcp = oriel.instance.mcp();
            mcp.call("run_command", json!({ "session": session, "command": fill }));
            let ctl =
                ["ctl", "read-screen", "--session", session.as_str().unwrap()].map(String::from);
            let run = json!({ "session": session, "command": "true" });
            let read = median_time(100, || mcp.call("read_screen", json!({ "session": session })));
            let shell = median_time(50, || process::quietly(oriel.instance.command().args(&ctl)));
            let run = median_time(50, || mcp.call("run_command", run.clone()));
            (read, shell, run)
        } else {
            let tmux = Tmux::new();
            tmux.spawn(&[]);
            let tmux_path = oriel_test_support::find_program("tmux").unwrap();
            let run = |command: &str| {
                let line = format!("{command}; {} wait-for -S done", tmux_path.display());
                tmux.run(&["send-keys", &line, "Enter"]);
                tmux.run(&["wait-for", "done"]);
                tmux.run(&["capture-pane", "-p"]);
            };
            run(&fill);
            let read = median_time(100, || tmux.run(&["capture-pane", "-p"]));
            (read, read, median_time(50, || run("true")))
        };
        vec![
            Measurement::new("Read the screen", read),
            Measurement::new("The same from a shell", shell),
            Measurement::new("Run `true`", run),
        ]
    });
}
