//! Printing a result, and the exit code that it stands for.

use std::process::ExitCode;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use oriel_protocol::Reply;
use oriel_protocol::tools::Ended;
use serde_json::Value;

use super::switches::{Print, Switches};
use crate::failure::{Failure, Outcome};
use crate::output;

/// What `timeout` exits with when the time is up.
const TIMED_OUT: u8 = 124;

/// A result as an object, and as text if it was asked for in both forms.
pub struct Parsed {
    pub result: Value,
    pub text: Option<String>,
}

impl Parsed {
    pub fn of(reply: &Reply, switches: Switches) -> Result<Self, Failure> {
        let mut body: Value = serde_json::from_str(&reply.body)
            .map_err(|error| Failure::failed(format!("the host's result is no JSON: {error}")))?;
        if switches.print != Print::Text {
            return Ok(Self { result: body, text: None });
        }
        Ok(Self { result: body["result"].take(), text: body["text"].as_str().map(str::to_owned) })
    }
}

/// Prints a result as the switches say, and gives the exit code.
pub fn print(reply: Reply, switches: Switches) -> Outcome {
    if !switches.exit_status && switches.print != Print::Output {
        output::line(with_image(reply, switches.print).trim_end_matches('\n'))?;
        return Ok(ExitCode::SUCCESS);
    }
    let Parsed { result, text } = Parsed::of(&reply, switches)?;
    match switches.print {
        Print::Output => print_output(&result)?,
        Print::Text | Print::Json => output::line(text.unwrap_or(reply.body))?,
    }
    Ok(if switches.exit_status { exit_status(&result).into() } else { ExitCode::SUCCESS })
}

fn with_image(Reply { body, image }: Reply, print: Print) -> String {
    let Some(image) = image.map(|png| BASE64_STANDARD.encode(png)) else { return body };
    match serde_json::from_str::<Value>(&body) {
        Ok(mut result) if print == Print::Json => {
            result["image"] = image.into();
            result.to_string()
        }
        _ => format!("{}\ndata:image/png;base64,{image}", body.trim_end()),
    }
}

/// The items of a list, or none if the value is absent.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// What the output lacks goes to stderr, so that it is never taken for output and never missed.
fn print_output(result: &Value) -> Result<(), Failure> {
    if let Some(sessions) = result["sessions"].as_array() {
        return sessions.iter().try_for_each(print_output);
    }
    let rows = items(&result["lines"]).iter().chain(items(&result["changed"]));
    let mut lines: Vec<_> = rows.filter_map(|row| row.as_str().or(row["text"].as_str())).collect();
    lines.extend(result["output"].as_str());
    let text = lines.join("\n");
    let text = text.trim_end_matches('\n');
    if !text.is_empty() {
        output::line(text)?;
    }
    if let Some(warning) = result["warning"].as_str() {
        output::note(format!("oriel: warning: {warning}"));
    }
    let missing = items(&result["missing"]);
    for what in missing.iter().filter_map(Value::as_str) {
        output::note(format!("oriel: missing: {what}"));
    }
    if missing.is_empty() && result["truncated"] == true {
        output::note("oriel: the output is cut");
    }
    Ok(())
}

/// The exit code that a result stands for. It is 0 only if what was waited for has come about.
fn exit_status(result: &Value) -> u8 {
    let outcome = result["outcome"].as_str();
    if matches!(outcome, Some("timeout" | "running")) || result["settled"] == false {
        return TIMED_OUT;
    }
    if let Some(sessions) = result["sessions"].as_array() {
        return sessions.iter().map(exit_status).find(|&code| code != 0).unwrap_or(0);
    }
    let by_signal = result["signal"].as_i64().map(|signal| 128 + signal);
    match (result["exit_code"].as_i64().or(by_signal), outcome) {
        (None | Some(0), Some("failed")) => 1,
        // Windows has codes that no byte holds, and they must not wrap around to success.
        (Some(code), _) => u8::try_from(code).unwrap_or(u8::MAX),
        (None, _) if result["status"] == "exited" || result["exit_code_unknown"] == true => {
            Ended::NO_CODE
        }
        (None, Some("matched" | "done")) => 0,
        (None, None) if result["matched"] != false => 0,
        (None, _) => Ended::NO_CODE,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_has_come_about_is_a_success() {
        let finished = |code: i64| json!({ "outcome": "finished", "exit_code": code });
        for (result, code) in [
            (finished(3), 3),
            (finished(256), 255),
            (json!({ "outcome": "finished" }), Ended::NO_CODE),
            (json!({ "outcome": "matched" }), 0),
            (json!({ "outcome": "matched", "status": "exited" }), Ended::NO_CODE),
            (json!({ "outcome": "done", "status": "exited" }), Ended::NO_CODE),
            (json!({ "settled": true, "status": "exited" }), Ended::NO_CODE),
            (json!({ "outcome": "exited", "signal": 9 }), 137),
            (json!({ "outcome": "timeout", "exit_code": 0 }), TIMED_OUT),
            (json!({ "outcome": "awaiting_input" }), Ended::NO_CODE),
            (json!({ "outcome": "failed", "exit_code": 0 }), 1),
            (json!({ "outcome": "interrupted" }), Ended::NO_CODE),
            (json!({ "settled": true }), 0),
            (json!({ "settled": true, "matched": false }), Ended::NO_CODE),
            (json!({ "settled": false }), TIMED_OUT),
            (json!({ "exit_code": 0, "sessions": [finished(0), finished(7)] }), 7),
        ] {
            assert_eq!(exit_status(&result), code, "{result}");
        }
    }
}
