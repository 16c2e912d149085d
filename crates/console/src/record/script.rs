//! The scripts of `oriel record --script`: one step to a line.

use std::str::FromStr;
use std::time::Duration;

use oriel_screen::{Input, Size};
use oriel_session::key_stroke;
use regex::Regex;

/// Steps, each with its line's number.
#[derive(Debug, Default)]
pub struct Script(pub(super) Vec<(usize, Step)>);

#[derive(Debug)]
pub(super) enum Step {
    Wait(Regex),
    /// Neighbouring `keys`, `text` and `paste` lines, which are typed as one.
    Type(Vec<Input>),
    Resize(Size),
    Mark(String),
    Sleep(Duration),
    Stop,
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
        Ok(Self(steps))
    }
}

impl FromStr for Step {
    type Err = String;

    fn from_str(line: &str) -> Result<Self, String> {
        // Only text keeps its blanks: all of them after the one that ends the step's name.
        let (name, exact) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let (name, argument) = (name.to_lowercase(), exact.trim());
        Ok(match name.as_str() {
            "text" if !exact.is_empty() => Self::Type(vec![Input::Text(exact.into())]),
            "paste" if !exact.is_empty() => Self::Type(vec![Input::Paste(exact.into())]),
            "stop" if argument.is_empty() => Self::Stop,
            "stop" => return Err("stop takes nothing after it".into()),
            "wait" | "keys" | "text" | "paste" | "resize" | "mark" | "sleep"
                if argument.is_empty() =>
            {
                return Err(format!("{name} needs something after it"));
            }
            "wait" => Self::Wait(Regex::new(argument).map_err(|error| error.to_string())?),
            "keys" => {
                let strokes = argument.split_whitespace().map(key_stroke);
                Self::Type(strokes.collect::<Result<Vec<_>, _>>()?.concat())
            }
            "resize" => Self::Resize(argument.parse()?),
            "mark" => Self::Mark(argument.into()),
            "sleep" => Self::Sleep(crate::parse_seconds(argument)?),
            _ => {
                return Err(format!(
                    "{name:?} is not a step; use wait, keys, text, paste, resize, mark, sleep or stop"
                ));
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str =
        "wait ^\\$\ntext  a b \nkeys ctrl+c #\nresize 80x24\nmark two words\nstop\n";

    fn steps(text: &str) -> Vec<String> {
        text.parse::<Script>().unwrap().0.iter().map(|(_, step)| format!("{step:?}")).collect()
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
    fn a_mistake_names_its_line() {
        for line in ["wait (", "wait", "keys entre", "resize 0x0", "sleep soon", "type x", "stop 1"]
        {
            let error = format!("# steps\n\n{line}\n").parse::<Script>().unwrap_err();
            assert!(error.starts_with("line 3: "), "{error}");
        }
        assert!("stop\nkeys q".parse::<Script>().unwrap_err().starts_with("line 2: "));
    }
}
