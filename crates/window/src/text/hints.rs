//! Keyboard hints: each target gets a short label, and typing the label picks it.

use super::targets::Target;

/// The letters of labels, with the keyboard's home row first.
const LETTERS: &[u8] = b"asdfjklghqweruiopzxcvnmtyb";

/// Labelled targets, and what has been typed so far.
#[derive(Debug)]
pub struct Hints {
    labelled: Vec<(String, Target)>,
    typed: String,
}

impl Hints {
    /// The lowest target, which is the newest, gets the easiest label. Equal texts share one.
    pub fn new(targets: Vec<Target>) -> Self {
        let mut texts: Vec<String> = Vec::new();
        let mut numbered = Vec::new();
        for target in targets.into_iter().rev() {
            let known = texts.iter().position(|text| *text == target.text);
            let number = known.unwrap_or(texts.len());
            if known.is_none() {
                texts.push(target.text.clone());
            }
            numbered.push((number, target));
        }
        let length = texts.len().saturating_sub(1).checked_ilog(LETTERS.len()).unwrap_or(0) + 1;
        let label = |number: usize| {
            let letter = |place| LETTERS[number / LETTERS.len().pow(place) % LETTERS.len()];
            (0..length).map(letter).map(char::from).collect()
        };
        let labelled = numbered.into_iter().map(|(number, target)| (label(number), target));
        Self { labelled: labelled.collect(), typed: String::new() }
    }

    /// The targets whose labels start with what was typed, each with the rest of its label.
    pub fn remaining(&self) -> impl Iterator<Item = (&str, &Target)> {
        let labelled = self.labelled.iter();
        labelled.filter_map(|(label, target)| Some((label.strip_prefix(&self.typed)?, target)))
    }

    /// Takes a letter, unless no label goes on with it. Gives the target once its label is whole.
    pub fn press(&mut self, letter: char) -> Option<Target> {
        if self.remaining().any(|(rest, _)| rest.starts_with(letter)) {
            self.typed.push(letter);
        }
        self.remaining().find(|(rest, _)| rest.is_empty()).map(|(_, target)| target.clone())
    }

    pub fn back(&mut self) {
        self.typed.pop();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hints(count: usize) -> Hints {
        let target =
            |n: usize| Target { range: Default::default(), text: n.to_string(), destination: None };
        Hints::new((0..count).map(target).collect())
    }

    #[test]
    fn every_target_can_be_reached() {
        for count in [1, 26, 27, 60] {
            let all = hints(count);
            for (label, target) in all.remaining() {
                assert_eq!(label.len(), if count > 26 { 2 } else { 1 });
                let mut fresh = hints(count);
                assert_eq!(label.chars().find_map(|key| fresh.press(key)).as_ref(), Some(target));
            }
        }
    }

    #[test]
    fn a_wrong_letter_is_ignored() {
        let mut hints = hints(3);
        assert_eq!(hints.press('z'), None);
        assert_eq!(hints.press('a').unwrap().text, "2");
    }
}
