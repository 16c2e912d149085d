//! The status judge against recordings whose markers name the true state.

use std::fs::File;
use std::io;
use std::path::Path;

use oriel_host::status::{Judge, Verdict};
use oriel_protocol::Confidence;
use oriel_replay::{Entry, Player, Reader};

use crate::{Case, at, files};

/// The agents' recordings. With reports, every marker must be met precisely. In the files named
/// `no7501` a guess may be wrong, but must not be called precise.
pub fn cases(corpus: &Path) -> io::Result<Vec<Case>> {
    let case = |(name, path): (String, std::path::PathBuf)| {
        let judged = judge(&path)?;
        let reports = !name.contains("no7501");
        let wrong = judged.iter().find(|(truth, verdict)| {
            let expected = match truth.as_str() {
                "working" => "running",
                "blocked" => "awaiting_input",
                _ => "idle",
            };
            let (right, precise) =
                (verdict.status.to_string() == expected, verdict.confidence == Confidence::Precise);
            if reports { !(right && precise) } else { precise && !right }
        });
        let result = match wrong {
            Some((truth, verdict)) => Err(format!("at a {truth:?} marker it says {verdict:?}")),
            None if judged.is_empty() => Err("it has no markers".into()),
            None => Ok(()),
        };
        Ok(Case { name: format!("status/{name}"), result })
    };
    files(&corpus.join("agents"), "cast")?.into_iter().map(case).collect()
}

/// Each marker's label, with the verdict at its time.
fn judge(path: &Path) -> io::Result<Vec<(String, Verdict)>> {
    let unreadable = |error| at(path)(io::Error::other(error));
    let mut reader = Reader::new(File::open(path).map_err(at(path))?).map_err(unreadable)?;
    let (mut player, mut judge, mut judged) =
        (Player::new(reader.size()), Judge::default(), Vec::new());
    while let Some((time, entry)) = reader.next_entry().map_err(unreadable)? {
        player.apply(time, entry);
        judge.follow(time, entry, &player.terminal().take_events());
        if let Entry::Marker(label) = entry {
            judged.push((label.to_owned(), judge.verdict(time)));
        }
    }
    Ok(judged)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each was made with `oriel record --script NAME.steps`, whose `mark is STATE` steps say what
    /// the program was really doing.
    #[test]
    fn our_own_recordings_give_the_state_that_each_marker_names() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("status");
        let mut states = std::collections::BTreeSet::new();
        for (name, path) in files(&folder, "cast").unwrap() {
            for (label, verdict) in judge(&path).unwrap() {
                let Some(truth) = label.strip_prefix("is ") else { continue };
                let judged =
                    format!("{} {}", verdict.confidence, verdict.label().replace("status: ", ""));
                assert_eq!(judged, truth, "{name}: {}", verdict.reason);
                states.insert(truth.to_owned());
            }
        }
        assert!(states.len() >= 8, "{states:?}");
    }
}
