//! The session model's status against recordings whose markers name the true state.

use std::fs::File;
use std::io;
use std::path::Path;

use oriel_protocol::Confidence;
use oriel_replay::{Entry, Reader};
use oriel_session::{Model, ModelOptions, Source, Verdict};

use crate::{Case, at, files};

/// The agents' recordings. With reports, every marker must be met precisely. In the files named
/// `no7501` a guess may be wrong, but must not be called precise.
pub fn cases(corpus: &Path) -> io::Result<Vec<Case>> {
    let case = |(name, path): (String, std::path::PathBuf)| {
        let verdicts = verdicts_at_markers(&path)?;
        let reports = !name.contains("no7501");
        let wrong = verdicts.iter().find(|(truth, verdict)| {
            let expected = match truth.as_str() {
                "working" => "running",
                "blocked" => "awaiting_input",
                _ => "idle",
            };
            let right = verdict.status.to_string() == expected;
            let precise = verdict.confidence == Confidence::Precise;
            if reports { !(right && precise) } else { precise && !right }
        });
        let result = match wrong {
            Some((truth, verdict)) => Err(format!("at a {truth:?} marker it says {verdict:?}")),
            None if verdicts.is_empty() => Err("it has no markers".into()),
            None => Ok(()),
        };
        Ok(Case { name: format!("status/{name}"), result })
    };
    files(&corpus.join("agents"), "cast")?.into_iter().map(case).collect()
}

/// Each marker's label, with the verdict at its time.
fn verdicts_at_markers(path: &Path) -> io::Result<Vec<(String, Verdict)>> {
    let unreadable = |error| at(path)(io::Error::other(error));
    let mut reader = Reader::new(File::open(path).map_err(at(path))?).map_err(unreadable)?;
    let options = ModelOptions { source: Source::Recording, ..ModelOptions::default() };
    let mut model = Model::new("", Default::default(), reader.size(), options);
    let mut verdicts = Vec::new();
    while let Some((time, entry)) = reader.next_entry().map_err(unreadable)? {
        model.play(time, entry);
        if let Entry::Marker(label) = entry {
            verdicts.push((label.to_owned(), model.verdict(time)));
        }
    }
    Ok(verdicts)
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
            for (label, verdict) in verdicts_at_markers(&path).unwrap() {
                let Some(truth) = label.strip_prefix("is ") else { continue };
                let found =
                    format!("{} {}", verdict.confidence, verdict.label().replace("status: ", ""));
                assert_eq!(found, truth, "{name}: {}", verdict.reason);
                states.insert(truth.to_owned());
            }
        }
        assert!(states.len() >= 8, "{states:?}");
    }
}
