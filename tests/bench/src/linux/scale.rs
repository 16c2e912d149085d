//! Each tool at the usual size and at ten times that. No time should grow faster than its job.

use std::path::Path;

use serde_json::{Value, json};

use super::inside::Flooder;
use super::multiplexers::Oriel;
use super::process;
use super::table::{Measurement, compare, median_time, milliseconds};
use super::{Bench, read};

/// The median time of each call on `session`. A call is a note for its label, a tool and arguments.
fn time_calls(
    oriel: &mut Oriel,
    session: &Value,
    count: usize,
    calls: &[(&str, &str, Value)],
) -> Vec<Measurement> {
    let time = |(label, tool, arguments): &(&str, &str, Value)| {
        let mut arguments = arguments.clone();
        arguments["session"] = session.clone();
        let time = median_time(count, || oriel.call(tool, arguments.clone()));
        Measurement::new(format!("`{tool}`{label}"), time)
    };
    calls.iter().map(time).collect()
}

fn time_resize(oriel: &mut Oriel, session: &Value, cols: usize, rows: usize) -> Measurement {
    let mut widths = [cols - 10, cols].into_iter().cycle();
    let resize = || {
        oriel.call(
            "resize_session",
            json!({ "session": session, "cols": widths.next(), "rows": rows }),
        )
    };
    Measurement::new("`resize_session`, until settled", median_time(3, resize))
}

fn history(bench: &Bench, file: &Path) -> Vec<Measurement> {
    let mut oriel = Oriel::new("scrollback_lines = 1000000");
    let (session, mut flooder) = Flooder::start(&bench.scratch, |argv| oriel.spawn(argv));
    flooder.flood(file);
    let calls = [
        ("", "read_screen", json!({})),
        (", a moment ago", "read_screen", json!({ "at": -0.01 })),
        (", the newest lines", "read_scrollback", json!({})),
        (", the oldest lines", "read_scrollback", json!({ "from_line": 0 })),
        (", a literal that is absent", "read_scrollback", json!({ "pattern": "no such text" })),
        (", a regex that is absent", "read_scrollback", json!({ "pattern": r"(?i)^\w+ \d{7}$" })),
        (", a pattern on every line", "read_scrollback", json!({ "pattern": ".", "context": 2 })),
        (", all output", "wait_for", json!({ "pattern": "no such text", "timeout_ms": 0 })),
        ("", "get_session_status", json!({})),
        ("", "capture_screen", json!({})),
        ("", "export_replay", json!({})),
    ];
    let mut measurements = time_calls(&mut oriel, &session, 3, &calls);
    measurements.push(time_resize(&mut oriel, &session, 120, 40));
    measurements.push(Measurement::new("Host memory, MB", process::memory(oriel.pid()) / 1e6));

    let session = oriel.spawn(&[]);
    let call = (
        " that prints them",
        "run_command",
        json!({ "command": format!("cat {}", file.display()) }),
    );
    measurements.extend(time_calls(&mut oriel, &session, 1, &[call]));
    measurements
}

fn screen(bench: &Bench, cols: usize, rows: usize) -> Vec<Measurement> {
    let text = read(&bench.stream("color")).replace("\r\n", " ");
    let file = bench.scratch.write("screen", &text[..text.floor_char_boundary(2 * cols * rows)]);
    let mut oriel = Oriel::new("");
    let (session, mut flooder) = Flooder::start(&bench.scratch, |argv| {
        let arguments = json!({ "command": argv, "cols": cols, "rows": rows });
        oriel.call("spawn_session", arguments)["session"].take()
    });
    flooder.flood(&file);
    let calls = [
        ("", "read_screen", json!({})),
        (
            ", all, with attributes",
            "read_screen",
            json!({ "attributes": true, "max_bytes": 8 << 20 }),
        ),
        (", a moment ago", "read_screen", json!({ "at": -0.0001 })),
        ("", "export_replay", json!({})),
    ];
    let mut measurements = time_calls(&mut oriel, &session, 3, &calls);
    measurements.push(time_resize(&mut oriel, &session, cols, rows));
    measurements
        .push(Measurement::new("A flood of color, MB/s", flooder.flood(&bench.stream("color"))));
    measurements
}

fn sessions(count: usize) -> Vec<Measurement> {
    let mut oriel = Oriel::new("");
    let mut all = Vec::new();
    let spawn = median_time(count, || all.push(oriel.spawn(&["cat".into()])));
    let list = median_time(5, || oriel.call("list_sessions", json!({ "max_bytes": 1 << 20 })));
    let wait = json!({ "sessions": all, "pattern": "absent", "timeout_ms": 0 });
    let wait = median_time(5, || oriel.call("wait_for", wait.clone()));
    let read = median_time(20, || oriel.call("read_screen", json!({ "session": all[0] })));
    let ctl =
        median_time(5, || oriel.instance.call("get_session_status", json!({ "session": all[0] })));
    let close = median_time(count, || oriel.call("close_session", json!({ "session": all.pop() })));
    vec![
        Measurement::new("`spawn_session`", spawn),
        Measurement::new("`list_sessions`", list),
        Measurement::new("`wait_for` on all", wait),
        Measurement::new("`read_screen`", read),
        Measurement::new("`oriel ctl`, a whole run", ctl),
        Measurement::new("`close_session`", close),
    ]
}

fn waiters(bench: &Bench, count: usize) -> Vec<Measurement> {
    let mut oriel = Oriel::new("");
    let (session, mut flooder) = Flooder::start(&bench.scratch, |argv| oriel.spawn(argv));
    let wait = |_| {
        let mut client = oriel.instance.mcp_json();
        let call =
            client.begin_call("wait_for", json!({ "session": session, "pattern": "the end" }));
        // Once a later call is answered, the wait has reached the host.
        client.call("list_sessions", json!({}));
        (client, call)
    };
    let mut clients: Vec<_> = (0..count).map(wait).collect();
    let speed = flooder.flood(&bench.stream("color"));
    let end = bench.scratch.write("end", "the end\r\n");
    let wake = milliseconds(|| {
        flooder.flood(&end);
        for (client, call) in &mut clients {
            assert_eq!(client.finish_call(*call).json["outcome"], "matched");
        }
    });
    vec![
        Measurement::new("A flood of color, MB/s", speed),
        Measurement::new("Until all have their match, ms", wake),
    ]
}

pub fn run(bench: &Bench) {
    let color = read(&bench.stream("color"));
    let lines = |count| {
        let text: String = color.split_inclusive('\n').cycle().take(count).collect();
        bench.scratch.write(&format!("lines-{count}"), text)
    };
    let many = lines(1_000_000);
    let usual = lines(100_000);
    compare(bench, "Lines of history; ms", &["1,000,000", "100,000"], |column| {
        history(bench, if column == "100,000" { &usual } else { &many })
    });
    compare(bench, "A full screen; ms", &["1000x500", "120x40"], |column| match column {
        "120x40" => screen(bench, 120, 40),
        _ => screen(bench, 1000, 500),
    });
    compare(bench, "Sessions; ms", &["500", "50"], |column| sessions(column.parse().unwrap()));
    compare(bench, "Clients that wait on one session", &["50", "5"], |column| {
        waiters(bench, column.parse().unwrap())
    });
}
