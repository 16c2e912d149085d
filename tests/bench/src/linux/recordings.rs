//! `oriel replay` beside asciinema and agg, and on very long recordings.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use serde_json::json;

use super::process::quietly;
use super::table::{Measurement, compare, milliseconds};
use super::{Bench, read};
use crate::workload::NAMES;

/// With these, agg's pictures have the same size in pixels as ours.
const AGG: [&str; 5] = ["-q", "--font-size", "15", "--line-height", "1.3333"];

/// Writes a recording of `count` events of 4 KiB from a stream, `interval` seconds apart.
fn record(bench: &Bench, stream: &str, count: usize, interval: f64) -> PathBuf {
    let text = read(&bench.stream(stream));
    let mut events = Vec::new();
    let mut rest = text.as_str();
    while !rest.is_empty() && events.len() < count {
        let (event, after) = rest.split_at(rest.floor_char_boundary(4096));
        rest = after;
        events.push(json!(event).to_string());
    }
    let path = bench.scratch.home().join(format!("{stream}-{count}.cast"));
    let mut out = BufWriter::new(File::create(&path).unwrap());
    writeln!(out, "{}", json!({ "version": 2, "width": 120, "height": 40 })).unwrap();
    for (index, event) in events.iter().cycle().take(count).enumerate() {
        writeln!(out, "[{:.3}, \"o\", {event}]", index as f64 * interval).unwrap();
    }
    out.flush().unwrap();
    path
}

pub fn text(bench: &Bench) {
    let mut contenders = bench.contenders(&["oriel", "asciinema"]);
    let help = bench.scratch.program("asciinema").args(["convert", "--help"]).output();
    if help.is_ok_and(|help| !help.status.success()) {
        println!("(this asciinema cannot convert; that needs version 3)");
        contenders.retain(|&name| name != "asciinema");
    }
    let casts = NAMES.map(|name| record(bench, name, usize::from(bench.megabytes) << 8, 0.001));
    compare(bench, "A recording to text, ms", &contenders, |name| {
        let convert = |(stream, cast): (&&str, &PathBuf)| {
            let mut command =
                if name == "oriel" { bench.scratch.command() } else { bench.scratch.program(name) };
            match name {
                "oriel" => command.args(["replay", "--scrollback"]).arg(cast),
                _ => command.args(["convert", "-f", "txt"]).arg(cast).arg("-"),
            };
            Measurement::new(*stream, milliseconds(|| quietly(&mut command)))
        };
        NAMES.iter().zip(&casts).map(convert).collect()
    });
}

pub fn pictures(bench: &Bench) {
    let animations = NAMES.map(|name| (name, "gif", record(bench, name, 30, 0.1)));
    let still = ("color", "png", record(bench, "color", 1, 0.0));
    compare(bench, "A recording to pictures", &bench.contenders(&["oriel", "agg"]), |name| {
        let draw = |(stream, kind, cast): &(&str, &str, PathBuf)| {
            let out = bench.scratch.home().join(format!("{name}.{kind}"));
            let mut command =
                if name == "oriel" { bench.scratch.command() } else { bench.scratch.program(name) };
            match name {
                "oriel" => command.arg("replay").arg(cast).arg(format!("--{kind}")),
                _ => command.args(AGG).arg(cast),
            };
            let time = milliseconds(|| quietly(command.arg(&out)));
            let what =
                if *kind == "gif" { format!("{stream}, 30 frames") } else { "One frame".into() };
            let size = out.metadata().unwrap().len() as f64 / 1e3;
            [
                Measurement::new(format!("{what}, ms"), time),
                Measurement::new(format!("{what}, kB"), size),
            ]
        };
        animations.iter().chain([&still]).flat_map(draw).collect()
    });
}

pub fn long(bench: &Bench) {
    // An event of this stream takes about 5,400 bytes in the file.
    let [large, small] = [185_000, 18_500].map(|count| record(bench, "color", count, 0.001));
    compare(bench, "`oriel replay`, ms", &["1 GB", "100 MB"], |column| {
        let replay = |options: &[&str]| {
            let mut command = bench.scratch.command();
            command.arg("replay").arg(if column == "1 GB" { &large } else { &small }).args(options);
            milliseconds(|| quietly(&mut command))
        };
        let cases = [
            ("The last screen", &[][..]),
            ("`--at 1`", &["--at", "1"]),
            ("`--scrollback`", &["--scrollback"]),
        ];
        cases.map(|(label, options)| Measurement::new(label, replay(options))).into()
    });
    for cast in [large, small] {
        std::fs::remove_file(cast).unwrap();
    }
}
