//! `oriel replay`, on files and on what a live host exports.

mod checks;
mod damage;
mod foreign;
mod images;
#[cfg(unix)]
mod live;
mod masks;
mod pictures;
mod svg;
mod text;

use oriel_test_support::{Instance, Output, json, run_with_input};

/// A version 2 recording of a 20x4 screen, with these times, codes and data.
fn cast(events: &[(f64, &str, &str)]) -> String {
    let header = json!({"version": 2, "width": 20, "height": 4});
    let lines = [header].into_iter().chain(events.iter().map(|event| json!(event)));
    lines.map(|line| format!("{line}\n")).collect()
}

/// Replays `file` from standard input.
#[track_caller]
fn replay(oriel: &Instance, file: impl AsRef<[u8]>, options: &[&str]) -> Output {
    run_with_input(oriel.command().args(["replay", "-"]).args(options), file.as_ref())
}
