//! OSC 7577, the Program Resume Protocol.
//!
//! A report is `pid=N:time=SECONDS:argv=BASE64,…[:cwd=BASE64]:mac=HEX`, or has `clear=1` in place of
//! the command. The `mac` is the SHA-256 of what precedes `:mac=`, a colon and the session's token.
//! Only the session's processes have that token, so text that they merely print counts for nothing.

use std::io;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::ResumeCommand;

const MAX_REPORT_BYTES: usize = 8192;
const KNOWN_KEYS: [&str; 7] = ["pid", "time", "argv", "cwd", "clear", "need", "mac"];

/// The secret with which one session's programs sign their reports.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Token(String);

impl Token {
    /// The variable that holds it.
    pub const VARIABLE: &str = "OSC7577_TOKEN";

    /// A new one, from the system's source of randomness.
    pub fn new() -> io::Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
        Ok(Self(hex(&bytes)))
    }

    /// The variable's value.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    fn mac(&self, body: &str) -> String {
        hex(&Sha256::digest(format!("{body}:{}", self.0)))
    }
}

/// A report whose signature is right.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Report {
    /// The process that it is about.
    pub pid: u32,
    /// When it was made, in seconds since the Unix epoch.
    pub time: u64,
    /// `None` withdraws the process's command. So does a command that breaks a rule, since the
    /// earlier one is out of date either way.
    pub command: Option<ResumeCommand>,
}

impl Report {
    pub fn verify(text: &str, token: &Token) -> Option<Self> {
        let (body, mac) = text.rsplit_once(":mac=")?;
        if text.len() > MAX_REPORT_BYTES || mac != token.mac(body) {
            return None;
        }
        Some(Self {
            pid: value(body, "pid")?.parse().ok()?,
            time: value(body, "time")?.parse().ok()?,
            command: command(body).filter(ResumeCommand::is_valid),
        })
    }
}

fn command(body: &str) -> Option<ResumeCommand> {
    let mut needed = value(body, "need").into_iter().flat_map(|keys| keys.split(','));
    if value(body, "clear").is_some() || !needed.all(|key| KNOWN_KEYS.contains(&key)) {
        return None;
    }
    let argv = value(body, "argv")?.split(',').map(decode).collect::<Option<_>>()?;
    let cwd = match value(body, "cwd") {
        Some(encoded) => Some(decode(encoded)?.into()),
        None => None,
    };
    Some(ResumeCommand::new(argv, cwd))
}

fn value<'a>(body: &'a str, key: &str) -> Option<&'a str> {
    body.split(':').find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='))
}

fn decode(encoded: &str) -> Option<String> {
    String::from_utf8(STANDARD_NO_PAD.decode(encoded.trim_end_matches('=')).ok()?).ok()
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn signed(fields: &str, token: &Token) -> String {
        let body = format!("pid=7:time=9:{fields}");
        format!("{body}:mac={}", token.mac(&body))
    }

    #[test]
    fn no_changed_byte_and_no_other_token_passes() {
        let token = Token::new().unwrap();
        let (cwd, encoded) =
            if cfg!(windows) { (r"C:\t", "QzpcdA==") } else { ("/tmp", "L3RtcA==") };
        let text = signed(&format!("argv=dmk=,LVM:cwd={encoded}:later=1"), &token);
        let command = ResumeCommand::new(vec!["vi".into(), "-S".into()], Some(cwd.into()));
        assert_eq!(
            Report::verify(&text, &token),
            Some(Report { pid: 7, time: 9, command: Some(command) })
        );
        assert_eq!(Report::verify(&text, &Token::new().unwrap()), None);
        for index in 0..text.len() {
            let mut changed = text.clone();
            changed.replace_range(index..=index, "~");
            assert_eq!(Report::verify(&changed, &token), None, "{changed}");
        }
    }

    #[test]
    fn a_command_that_breaks_a_rule_withdraws_the_last() {
        let token = Token::new().unwrap();
        let argv = |program: &str| format!("argv={}", STANDARD_NO_PAD.encode(program));
        for fields in [
            "clear=1".into(),
            "argv=dmk:need=later".into(),
            "argv=dmk:cwd=dG1w".into(),
            "argv=dmk,!".into(),
            argv(""),
            argv("./vi"),
            argv("-vi"),
            argv("vi\rreboot"),
            argv("vi\u{202e}"),
        ] {
            assert_eq!(
                Report::verify(&signed(&fields, &token), &token).unwrap().command,
                None,
                "{fields}"
            );
        }
    }
}
