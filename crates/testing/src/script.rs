//! The scripts of `oriel record --script`: one step to a line.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use oriel_playback::{Detail, Mask, parse_time};
use oriel_screen::{Input, Size};
use oriel_session::key_stroke;
use regex::Regex;

use crate::arguments::{parse_check, parse_pace, plain_pattern};
use crate::{Visibility, mouse};

const STEP_NAMES: [&str; 18] = [
    "wait",
    "wait-gone",
    "keys",
    "text",
    "paste",
    "click",
    "mouse",
    "resize",
    "mask",
    "mask-area",
    "check",
    "exit-code",
    "mark",
    "sleep",
    "pace",
    "hide",
    "show",
    "stop",
];
/// The most that one key can be repeated.
const MAX_REPEAT: usize = 10_000;

/// What to do to a program, parsed from text.
#[derive(Debug, Default)]
pub struct Script {
    /// Each step, after its line's number.
    pub(crate) steps: Vec<(usize, Step)>,
}

#[derive(Debug)]
pub(crate) enum Step {
    Wait(Regex),
    WaitGone(Regex),
    /// Neighbouring `keys`, `text` and `paste` lines, which are typed as one.
    Type(Vec<Input>),
    Click(Regex),
    Mouse(Vec<Input>),
    Resize(Size),
    Mask(Mask),
    Check {
        golden: PathBuf,
        detail: Detail,
    },
    /// Only Rust can write this one, since it takes several lines.
    CheckText(String),
    ExitCode(i32),
    Mark(String),
    Sleep(Duration),
    Pace(Option<Duration>),
    SetVisibility(Visibility),
    Stop,
}

impl Script {
    /// The goldens that it checks.
    pub fn goldens(&self) -> impl Iterator<Item = &Path> {
        self.steps.iter().filter_map(|(_, step)| match step {
            Step::Check { golden, .. } => Some(golden.as_path()),
            _ => None,
        })
    }

    /// How the recording must begin. A program can print before the first step is performed, so a
    /// `hide` that comes before any step that takes time holds from the start.
    pub fn first_visibility(&self) -> Visibility {
        let mut steps = self.steps.iter().map(|(_, step)| step);
        match steps.find(|step| !matches!(step, Step::Pace(_) | Step::Mask(_))) {
            Some(&Step::SetVisibility(visibility)) => visibility,
            _ => Visibility::Shown,
        }
    }
}

impl FromStr for Script {
    type Err = String;

    /// An error starts with `line N: `.
    fn from_str(text: &str) -> Result<Self, String> {
        let mut steps: Vec<(usize, Step)> = Vec::new();
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        for (line, number) in text.split(['\n', '\r']).zip(1..) {
            let line = line.trim_start();
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            match (
                line.parse().map_err(|problem| format!("line {number}: {problem}"))?,
                steps.last_mut(),
            ) {
                (_, Some((_, Step::Stop))) => {
                    return Err(format!("line {number}: nothing can follow stop"));
                }
                (Step::Type(more), Some((_, Step::Type(inputs)))) => inputs.extend(more),
                (step, _) => steps.push((number, step)),
            }
        }
        Ok(Self { steps })
    }
}

impl FromStr for Step {
    type Err = String;

    fn from_str(line: &str) -> Result<Self, String> {
        // Text keeps its blanks: all of them after the one that ends the step's name.
        let (name, exact) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let name = name.to_lowercase();
        let argument = exact.trim();
        Ok(match name.as_str() {
            "text" if !exact.is_empty() => Self::Type(vec![Input::Text(exact.into())]),
            "paste" if !exact.is_empty() => Self::Type(vec![Input::Paste(exact.into())]),
            "stop" | "hide" | "show" if !argument.is_empty() => {
                return Err(format!("{name} takes nothing after it"));
            }
            "stop" => Self::Stop,
            "hide" => Self::SetVisibility(Visibility::Hidden),
            "show" => Self::SetVisibility(Visibility::Shown),
            known if argument.is_empty() && STEP_NAMES.contains(&known) => {
                return Err(format!("{name} needs something after it"));
            }
            "wait" => Self::Wait(parse_pattern(argument)?),
            "wait-gone" => Self::WaitGone(parse_pattern(plain_pattern(exact)?)?),
            "keys" => Self::Type(parse_keys(argument)?),
            "click" => Self::Click(parse_pattern(plain_pattern(exact)?)?),
            "mouse" => Self::Mouse(mouse::parse(argument)?),
            "resize" => Self::Resize(argument.parse()?),
            "mask" => Self::Mask(Mask::pattern(plain_pattern(exact)?)?),
            "mask-area" => Self::Mask(Mask::area(argument)?),
            "check" => parse_check(argument)?,
            "exit-code" => Self::ExitCode(
                argument.parse().map_err(|_| format!("{argument:?} is not an exit code"))?,
            ),
            "mark" => Self::Mark(argument.into()),
            "sleep" => Self::Sleep(parse_time(argument)?),
            "pace" if argument.eq_ignore_ascii_case("off") => Self::Pace(None),
            "pace" => Self::Pace(Some(parse_pace(argument)?)),
            _ => {
                return Err(format!(
                    "{name:?} is not a step; use one of {}",
                    STEP_NAMES.join(", ")
                ));
            }
        })
    }
}

pub(crate) fn parse_pattern(pattern: &str) -> Result<Regex, String> {
    Regex::new(pattern).map_err(|error| error.to_string())
}

/// Parses names of keys, each perhaps with a count, as in `down*3`.
pub(crate) fn parse_keys(names: &str) -> Result<Vec<Input>, String> {
    let mut inputs = Vec::new();
    for word in names.split_whitespace() {
        let counted =
            word.rsplit_once('*').and_then(|(name, count)| Some((name, count.parse().ok()?)));
        let (name, count) = counted.unwrap_or((word, 1));
        if !(1..=MAX_REPEAT).contains(&count) {
            return Err(format!("the count in {word:?} is outside 1 to {MAX_REPEAT}"));
        }
        inputs.extend(std::iter::repeat_n(key_stroke(name)?, count).flatten());
    }
    Ok(inputs)
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str =
        "wait ^\\$\ntext  a b \nkeys ctrl+c #\nresize 80x24\nmark two words\nstop\n";

    fn steps(text: &str) -> Vec<String> {
        text.parse::<Script>().unwrap().steps.iter().map(|(_, step)| format!("{step:?}")).collect()
    }

    #[test]
    fn a_script_reads_alike_however_it_was_saved() {
        assert_eq!(steps(CLEAN).len(), 5);
        assert!(steps(CLEAN)[1].starts_with("Type([Text(\" a b \"), Key("));
        for saved in [
            CLEAN.replace('\n', "\r\n"),
            CLEAN.replace('\n', "\r"),
            CLEAN.replace('\n', "\n\n  # a comment\n\t"),
            CLEAN.replace("wait ", "Wait   ").replace("keys ctrl+c", "KEYS\tCtrl+C"),
            format!("\u{feff}{}", CLEAN.trim_end()),
        ] {
            assert_eq!(steps(&saved), steps(CLEAN), "{saved:?}");
        }
    }

    #[test]
    fn a_count_repeats_a_key_and_a_star_is_still_a_key() {
        assert_eq!(steps("keys down*3 ctrl+a*1"), steps("keys down down down ctrl+a"));
        assert_eq!(steps("keys **2 alt+*"), steps("keys * * alt+*"));
    }

    #[test]
    fn what_the_refusals_advise_is_accepted_and_wait_takes_any_pattern() {
        assert_eq!(steps("check a --attributes"), steps("check --attributes a"));
        let script = "mask [ ]*\\d+%\nwait-gone a [#]1\nclick [\"]a\"\nclick #1\nwait \"a # b\"";
        assert_eq!(steps(script).len(), 5);
    }

    #[test]
    fn a_mistake_names_its_line() {
        for line in [
            "wait (",
            "wait",
            "keys entre",
            "resize 0x0",
            "sleep soon",
            "type x",
            "stop 1",
            "keys a*0",
            "keys a*99999",
            "mouse 1",
            "mouse 1,2 left right",
            "mouse 1,2 twice",
            "mask (",
            "mask-area 1,2",
            "check",
            "check --attributes",
            "check --colors a.txt",
            "exit-code none",
            "pace fast",
            "hide all",
            "pace 70",
            "mask  \\d+",
            "mask a ",
            "click 'OK'",
            "wait-gone Error # comment",
            "wait-gone \"Error\"",
            "wait-gone /Error/",
            "check a.txt # why",
            "check \"b c.txt\"",
            "check 'b.txt'",
            "check a.txt b.txt",
            "check a.SVG",
            "check --attributes a.png",
        ] {
            let error = format!("# steps\n\n{line}\n").parse::<Script>().unwrap_err();
            assert!(error.starts_with("line 3: "), "{error}");
        }
        assert!("stop\nkeys q".parse::<Script>().unwrap_err().starts_with("line 2: "));
    }
}
