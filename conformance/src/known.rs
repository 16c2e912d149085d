//! The list of known differences, and the verdict on a run.

use std::collections::BTreeMap;
use std::io::{self, Write};

use crate::Case;

pub const LIST: &str = include_str!("../known-differences.txt");

/// Each listed case with its reason. A reason starts at the margin and its cases are indented.
fn parse(list: &str) -> BTreeMap<&str, &str> {
    let mut known = BTreeMap::new();
    let mut reason = "";
    for line in list.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')) {
        if line.starts_with(char::is_whitespace) {
            known.insert(line.trim(), reason);
        } else {
            reason = line;
        }
    }
    known
}

fn suite_of(name: &str) -> &str {
    name.split('/').next().unwrap_or(name)
}

/// Which cases a report names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Show {
    /// Those whose result disagrees with the list.
    Surprises,
    /// Those, and the known differences.
    KnownToo,
}

/// The counts of one suite.
#[derive(Default)]
struct Totals {
    agree: usize,
    all: usize,
}

/// Reports on `cases`, and says whether exactly the listed ones differ.
pub fn report(cases: &[Case], list: &str, show: Show, out: &mut impl Write) -> io::Result<bool> {
    let mut known = parse(list);
    let mut totals = BTreeMap::<_, Totals>::new();
    let mut passed = true;
    for Case { name, result } in cases {
        let suite = totals.entry(suite_of(name)).or_default();
        suite.agree += usize::from(result.is_ok());
        suite.all += 1;
        let reason = known.remove(name.as_str());
        passed &= result.is_ok() == reason.is_none();
        match (result, reason) {
            (Err(difference), None) => writeln!(out, "DIFFERS {name}: {difference}")?,
            (Ok(()), Some(_)) => writeln!(out, "FIXED {name}: take it off known-differences.txt")?,
            (Err(difference), Some(reason)) if show == Show::KnownToo => {
                writeln!(out, "known {name}: {reason}\n  {difference}")?;
            }
            _ => {}
        }
    }
    for name in known.keys().filter(|name| totals.contains_key(suite_of(name))) {
        writeln!(out, "MISSING {name}: it is listed in known-differences.txt, but did not run")?;
        passed = false;
    }
    for (suite, Totals { agree, all }) in totals {
        writeln!(out, "{suite}: {agree} of {all}")?;
    }
    Ok(passed)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(results: &[(&str, bool)]) -> bool {
        let case = |&(name, ok): &(&str, bool)| Case {
            name: name.into(),
            result: if ok { Ok(()) } else { Err("differs".into()) },
        };
        let cases: Vec<_> = results.iter().map(case).collect();
        report(
            &cases,
            "# Note\r\nA reason.\r\n  a/1\r\n\r\n  b/1\r\n",
            Show::Surprises,
            &mut io::sink(),
        )
        .unwrap()
    }

    #[test]
    fn exactly_the_listed_cases_of_a_suite_must_differ() {
        assert!(passes(&[("a/1", false), ("a/2", true)]));
        assert!(!passes(&[("a/1", false), ("a/2", false)]), "a new difference");
        assert!(!passes(&[("a/1", true)]), "a difference that is gone");
        assert!(!passes(&[("a/2", true)]), "a listed case that did not run");
    }

    #[test]
    fn every_known_difference_has_a_reason() {
        assert!(parse(LIST).values().all(|reason| reason.ends_with('.')));
    }
}
