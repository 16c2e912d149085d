//! `wait-for-events --follow`: one call after another, each from where the last has ended.

use std::process::ExitCode;

use oriel_protocol::{Error, Reply};
use serde_json::Value;

use super::results::{Parsed, items};
use super::switches::Switches;
use crate::failure::Outcome;
use crate::output;

/// Prints events as they come, until a call is refused or a given `timeout_ms` passes without one.
pub fn follow(
    mut arguments: Value,
    switches: Switches,
    call: impl Fn(&Value) -> Result<Reply, Error>,
) -> Outcome {
    loop {
        let Parsed { result, text } = Parsed::of(&call(&arguments)?, switches)?;
        let events = items(&result["events"]);
        if result["gap"] == true {
            output::note("oriel: earlier events were lost");
        } else if events.is_empty() && arguments.get("timeout_ms").is_some() {
            return Ok(ExitCode::SUCCESS);
        }
        match text {
            // The first line is the heading, which holds only the cursor.
            Some(text) => text.lines().skip(1).try_for_each(output::line)?,
            None => events.iter().try_for_each(output::line)?,
        }
        arguments["cursor"] = result["cursor"].clone();
    }
}
