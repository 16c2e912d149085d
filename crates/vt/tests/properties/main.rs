//! Seeded property tests. Set `ORIEL_SEEDS=FIRST..END` to run other seeds, or many more.

mod dump;
mod generate;
mod images;
mod oracle;
mod printout;
mod reflow;
mod stream;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use fastrand::Rng;
use oriel_screen::{Row, Size};
use oriel_vt::{Options, Terminal};

/// Runs `check` for each seed, and names the seed that fails.
fn for_seeds(count: u64, check: impl Fn(&mut Rng)) {
    let chosen = std::env::var("ORIEL_SEEDS").ok().map(|seeds| {
        let (first, end) = seeds.split_once("..").expect("ORIEL_SEEDS is FIRST..END");
        first.parse().unwrap()..end.parse().unwrap()
    });
    for seed in chosen.unwrap_or(0..count) {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| check(&mut Rng::with_seed(seed)))) {
            eprintln!("failed with ORIEL_SEEDS={seed}..{}", seed + 1);
            resume_unwind(panic);
        }
    }
}

fn terminal(size: Size) -> Terminal {
    Terminal::new(size, Options::default())
}

fn all_lines(terminal: &mut Terminal) -> Vec<(u64, Row)> {
    terminal.transcript().lines(0..u64::MAX).collect()
}

/// Checks that the two show the same screen, naming the first row that differs.
#[track_caller]
fn assert_same_screen(left: &mut Terminal, right: &mut Terminal, context: &dyn std::fmt::Debug) {
    let left = left.snapshot();
    let right = right.snapshot();
    for (index, (left, right)) in left.rows.iter().zip(&right.rows).enumerate() {
        assert_eq!(left, right, "row {index} after {context:?}");
    }
    assert_eq!((left.top, left.cursor), (right.top, right.cursor), "after {context:?}");
    assert_eq!(left, right, "after {context:?}");
}
