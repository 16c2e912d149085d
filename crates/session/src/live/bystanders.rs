//! Telling the lines of a background job from the echo of what Oriel types past the screen.
//!
//! The echo comes in one burst, after a wait as long as the round trip. So what a job prints meanwhile
//! stands in front of it.

use std::sync::LazyLock;

use regex::Regex;

static STYLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("\x1b\\[[0-9;:]*[mK]").expect("it is valid"));
/// How a terminal without a line editor may echo the Ctrl+U that our lines start with.
const KILL_ECHO: &str = "^U";

/// The whole lines at the start of `held` that are plain text, and no echo of `typed`.
pub(super) fn lines_before_echo<'a>(held: &'a str, typed: &str) -> &'a str {
    let is_printed = |line: &&str| {
        // While a relay has the terminal, a local job's line ends are not translated.
        let Some(line) = line.strip_suffix('\n') else { return false };
        let text = STYLE.replace_all(line.trim_end_matches('\r'), "");
        let is_drawn = text.contains(|c: char| c.is_control() && c != '\t');
        !is_drawn && !typed.contains(text.trim_start_matches(KILL_ECHO).trim())
    };
    let lines = held.split_inclusive('\n').take_while(is_printed);
    &held[..lines.map(str::len).sum()]
}

#[cfg(test)]
mod tests {
    use super::lines_before_echo;

    #[test]
    fn only_what_comes_before_the_echo_is_a_jobs() {
        let typed = "\x15 test a && eval b\n+more\n";
        for echo in [
            " test a && eval b\r\n+more\r\nanswer\r\n",
            " test a &\r\n& eval b\r\n",
            "^U\r\n test a && eval b\r\n",
            "\x1b[7mtest a\x1b[27m\r\n",
            "\x1b[A$ test a && eval b\r\n",
            "unfinished",
        ] {
            for printed in ["", "UP\n", "Listening\ton 80\r\n\x1b[31mFAILED\x1b[m\r\n"] {
                assert_eq!(lines_before_echo(&format!("{printed}{echo}"), typed), printed);
            }
        }
    }
}
