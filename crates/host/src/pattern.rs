//! Regular expressions from agents and from the person, within limits.

use oriel_protocol::{Error, ErrorCode};
use regex::{Regex, RegexBuilder};

const MAX_PATTERN: usize = 4096;
/// The memory that a compiled pattern may take, which also bounds its time for each byte.
const MAX_COMPILED_PATTERN: usize = 1 << 20;

/// Compiles the regular expression in the argument `name`.
pub(crate) fn pattern(name: &str, source: Option<&str>) -> Result<Option<Regex>, Error> {
    let Some(source) = source else { return Ok(None) };
    let too_large = || {
        ErrorCode::LimitExceeded.with(format!("{name} is too large a pattern. Use a simpler one."))
    };
    if source.len() > MAX_PATTERN {
        return Err(too_large());
    }
    match RegexBuilder::new(source).size_limit(MAX_COMPILED_PATTERN).build() {
        Ok(regex) => Ok(Some(regex)),
        Err(regex::Error::CompiledTooBig(_)) => Err(too_large()),
        Err(error) => Err(ErrorCode::InvalidRequest.with(format!(
            "{name} is not a regular expression; escape what you mean literally.\n{error}"
        ))),
    }
}
