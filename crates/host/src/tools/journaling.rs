//! What the journal may keep of a call's arguments, and what a caller hears if it cannot be written.

use oriel_protocol::{Error, Format, Reply, SessionId};
use serde_json::Value;

/// The session, profile or program that a call's `arguments` name. Anything but a plain name could
/// hold a secret, such as `TOKEN=abc` or a URL, and is left out. So are a program's arguments.
pub(super) fn target(arguments: &str) -> String {
    let arguments: Value = serde_json::from_str(arguments).unwrap_or_default();
    let program = arguments["command"][0].as_str().and_then(|line| line.split_whitespace().next());
    let named =
        ["session", "profile", "machine"].into_iter().find_map(|key| arguments[key].as_str());
    let named = named.or(program);
    let is_plain = |c: char| c.is_alphanumeric() || "_-+.~/\\".contains(c);
    named
        .filter(|name| name.chars().all(is_plain) || name.parse::<SessionId>().is_ok())
        .unwrap_or_default()
        .to_owned()
}

/// Adds a `warning` to a call's result or refusal.
pub(super) fn add_warning(outcome: &mut Result<Reply, Error>, format: Format, warning: &str) {
    let with_warning = |text: &str| format!("[warning: {warning}]\n{text}");
    match (outcome, format) {
        (Err(error), _) => error.message += &format!(" Also, {warning}."),
        (Ok(reply), Format::Text) => reply.body = with_warning(&reply.body),
        (Ok(reply), Format::Both) => {
            if let Ok(mut both) = serde_json::from_str::<Value>(&reply.body) {
                both["text"] = with_warning(both["text"].as_str().unwrap_or_default()).into();
                reply.body = both.to_string();
            }
        }
        (Ok(reply), Format::Json) => {
            if let Ok(Value::Object(mut fields)) = serde_json::from_str(&reply.body) {
                fields.insert("warning".into(), warning.into());
                reply.body = Value::Object(fields).to_string();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_plain_name_is_kept() {
        for (line, kept) in [
            ("./bin/serve-2.sh --token abc", "./bin/serve-2.sh"),
            ("TOKEN=abc npm start", ""),
            ("TOKEN='a b' npm start", ""),
            ("https://me:abc@example.com/run", ""),
            ("$env:TOKEN='abc';npm start", ""),
            ("echo>abc", ""),
        ] {
            assert_eq!(target(&json!({ "command": [line, "abc"] }).to_string()), kept);
        }
        assert_eq!(target(r#"{"session": "export TOKEN=abc"}"#), "");
        assert_eq!(target(r#"{"profile": "api"}"#), "api");
    }
}
