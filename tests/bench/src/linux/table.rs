//! Timing, taking turns, and printing the medians.

use std::time::Instant;

use super::Bench;

/// One measured value, which becomes a row of a table.
#[derive(Clone)]
pub struct Measurement {
    label: String,
    value: f64,
}

impl Measurement {
    pub fn new(label: impl Into<String>, value: f64) -> Self {
        Self { label: label.into(), value }
    }
}

pub fn milliseconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

/// The value that `fraction` of `values` do not exceed.
pub fn percentile(values: &[f64], fraction: f64) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[((sorted.len() - 1) as f64 * fraction).round() as usize]
}

/// The median milliseconds of `count` runs of `work`.
pub fn median_time<T>(count: usize, mut work: impl FnMut() -> T) -> f64 {
    percentile(&(0..count).map(|_| milliseconds(&mut work)).collect::<Vec<_>>(), 0.5)
}

/// The value with three significant digits, or with all that it has before the point.
fn rounded(value: f64) -> String {
    let decimals =
        if value == 0.0 { 0.0 } else { (2.0 - value.abs().log10().floor()).clamp(0.0, 3.0) };
    format!("{value:.*}", decimals as usize)
}

/// Lets each of `columns` take its turn at `measure` in every round, and prints the median of each
/// figure that it gives. In brackets is the first column's figure divided by that one.
pub fn compare(
    bench: &Bench,
    title: &str,
    columns: &[&str],
    mut measure: impl FnMut(&str) -> Vec<Measurement>,
) {
    let round = |_| columns.iter().map(|name| measure(name)).collect::<Vec<_>>();
    let rounds: Vec<_> = (0..bench.rounds).map(round).collect();
    let Some(first) = rounds[0].first() else { return };
    println!("\n| {title} | {} |\n|---|{}", columns.join(" | "), "--:|".repeat(columns.len()));
    for (row, Measurement { label, .. }) in first.iter().enumerate() {
        let median = |column: usize| {
            let values: Vec<_> = rounds.iter().map(|round| round[column][row].value).collect();
            percentile(&values, 0.5)
        };
        let cells = (0..columns.len()).map(|column| match median(column) {
            value if column == 0 || value == 0.0 => rounded(value),
            value => format!("{} ({:.2}×)", rounded(value), median(0) / value),
        });
        println!("| {label} | {} |", cells.collect::<Vec<_>>().join(" | "));
    }
}
