//! Reading a shell mark (OSC 133), with what our integration adds to it.

use std::borrow::Cow;

use oriel_screen::{MarkKind, Position};
use percent_encoding::percent_decode_str;

#[derive(Debug)]
pub struct Mark<'a> {
    pub kind: MarkKind,
    /// Where the primary screen's cursor was.
    pub at: Position,
    pub exit_code: Option<i32>,
    /// What our integration signs its marks with.
    pub key: Option<&'a str>,
    /// The number of the prompt that it belongs to. A prompt that is only redrawn keeps its number.
    pub serial: Option<u64>,
    pub command_line: Option<Cow<'a, str>>,
    /// Empty if the shell has no true name for its directory.
    pub cwd: Option<Cow<'a, str>>,
    /// The process id of the job that the shell last put in the background.
    pub last_job: Option<u32>,
    /// The shell's standard output or error is not the terminal.
    pub is_redirected: bool,
    /// The shell has put text in the line that it is about to prompt for.
    pub has_draft: bool,
    /// The shell asks whether Ctrl+C has been pressed during its command.
    pub asks_if_interrupted: bool,
    /// Until its next mark of a command's start, the shell prints a prompt of its own.
    pub pauses: bool,
    /// It is an end that a command can print too, so it holds only once the shell confirms it.
    pub is_tentative: bool,
    /// The shell would take each line of a paste for a command of its own.
    pub splits_pastes: bool,
    /// Bash's `SHELLOPTS`.
    pub options: Option<&'a str>,
    /// The shell has lost our hooks, and cannot put them back by itself.
    pub lacks_hooks: bool,
}

impl<'a> Mark<'a> {
    /// `params` is everything after `133;X;`.
    pub fn parse(kind: MarkKind, at: Position, params: &'a str) -> Self {
        // A shell without hooks cannot encode its directory, so that comes last and as it is.
        let (params, plain_cwd) = match params.split_once(";cwd=") {
            Some((params, cwd)) => (params, Some(cwd.into())),
            None => (params, None),
        };
        let value = |name: &str| params.rsplit(';').find_map(|param| param.strip_prefix(name));
        let decoded = |name| value(name).map(|text| percent_decode_str(text).decode_utf8_lossy());
        Self {
            kind,
            at,
            exit_code: params.split(';').next().and_then(|code| code.parse().ok()),
            key: value("oriel="),
            serial: value("n=").and_then(|serial| serial.parse().ok()),
            command_line: decoded("cmdline_url="),
            cwd: decoded("cwd_url=").or(plain_cwd),
            last_job: value("job=").and_then(|pid| pid.parse().ok()).filter(|pid| *pid != 0),
            asks_if_interrupted: value("interrupted=") == Some("?"),
            is_redirected: value("redirected=").is_some(),
            has_draft: value("draft=").is_some(),
            pauses: value("pause=").is_some(),
            splits_pastes: value("splits_pastes=").is_some(),
            options: value("options="),
            lacks_hooks: value("lacks_hooks=").is_some(),
            is_tentative: value("tentative=").is_some(),
        }
    }
}
