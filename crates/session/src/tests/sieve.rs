//! Waits that share one search find what each would find alone.

use fastrand::Rng;
use regex::Regex;

use super::TestShell;
use crate::text::Sieve;
use crate::wait::{Cursor, Wait, Waiter};

const PATTERNS: [&str; 8] = [
    "red",
    "^green$",
    "(?i)BLUE",
    r"a\tb",
    "(?x)r e d # colour",
    "(?P<x>one)",
    "(?P<x>two)",
    "(?x)\nblue",
];
const RARE_LINES: [&str; 7] = ["red", "green", "not green", "blue", "a\tb", "one", "two"];

struct Pair {
    alone: Waiter,
    sifted: Waiter,
    /// What the one that is alone has found.
    found: Option<String>,
}

fn search(waiter: &mut Waiter, shell: &mut TestShell) -> Option<String> {
    Some(waiter.search(&mut shell.model, shell.now)?.run()?.line)
}

#[test]
fn the_sieve_spares_searches_and_hides_no_match() {
    let mut spared = 0;
    for seed in 0..150 {
        let mut random = Rng::with_seed(seed);
        let mut shell = TestShell::new();
        shell.start("flood");
        let mut sieve = Sieve::default();
        let mut pairs: Vec<Pair> = Vec::new();
        for step in 0..60 {
            if step < 2 || random.u8(..15) == 0 {
                let pattern = Regex::new(random.choice(PATTERNS).unwrap()).unwrap();
                let [alone, sifted] = [(); 2].map(|()| {
                    let wait = Wait { pattern: Some(pattern.clone()), ..Wait::default() };
                    Waiter::new(wait, &Cursor::default(), &shell.model, shell.now)
                });
                pairs.push(Pair { alone, sifted, found: None });
            }
            for _ in 0..random.u8(..12) {
                let rare = random.choice(RARE_LINES).filter(|_| random.u8(..100) == 0);
                shell.print(&format!("{}\n", rare.unwrap_or("noise")));
            }
            let is_last = step == 59;
            if random.bool() {
                sieve.pass(&shell.model.text(), shell.now);
            }
            pairs.retain_mut(|pair| {
                pair.found = pair.found.take().or_else(|| search(&mut pair.alone, &mut shell));
                let is_of_use = sieve.enter(pair.sifted.pattern.as_ref().unwrap()) && !is_last;
                if is_of_use && sieve.cleared().is_some_and(|lines| pair.sifted.skip(lines)) {
                    spared += 1;
                    return true;
                }
                assert_eq!(search(&mut pair.sifted, &mut shell), pair.found, "seed {seed}");
                pair.found.is_none()
            });
        }
    }
    assert!(spared > 1000, "{spared}");
}
