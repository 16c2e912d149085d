//! Reading arguments as models and their clients really send them.
//!
//! A value is repaired only if it can mean one thing. Any other is left as it is, and is then refused
//! with the name of its field.

use serde_json::{Map, Value};

/// Gemini CLI adds this to every tool's schema, and then passes it on.
const ADDED_BY_CLIENTS: [&str; 1] = ["wait_for_previous"];
/// Leaving one of these strings out picks up an earlier call, whose result an empty one must not get.
const NEVER_EMPTY: [&str; 2] = ["command", "prompt"];
/// Up to this, a float holds every whole number exactly.
const LARGEST_EXACT: f64 = (1u64 << 53) as f64;

/// Repairs a call's arguments by its tool's schema.
pub(super) fn repair_arguments(arguments: &mut Map<String, Value>, schema: &Map<String, Value>) {
    arguments.retain(|name, _| !ADDED_BY_CLIENTS.contains(&name.as_str()));
    repair_fields(arguments, schema);
}

/// A model that fills in every field gives an empty value for one that it does not mean to use.
fn repair_fields(fields: &mut Map<String, Value>, parent: &Map<String, Value>) {
    let required = parent.get("required").and_then(Value::as_array);
    fields.retain(|name, value| {
        let Some(schema) = parent["properties"].get(name) else { return true };
        repair(value, schema);
        match value {
            _ if required.is_some_and(|names| names.iter().any(|other| other == name)) => true,
            Value::Null => false,
            Value::String(text) if text.is_empty() => {
                NEVER_EMPTY.contains(&name.as_str()) && schema["type"] == "string"
            }
            Value::Array(items) => !items.is_empty(),
            Value::Object(entries) => !entries.is_empty(),
            _ => true,
        }
    });
}

fn repair(value: &mut Value, schema: &Value) {
    let Some(kind) = schema["type"].as_str() else { return };
    if let Some(text) = value.as_str()
        && let Some(meant) = unquoted(text, kind)
    {
        *value = meant;
    }
    match (kind, &mut *value) {
        ("string", Value::Number(_) | Value::Bool(_)) => *value = value.to_string().into(),
        ("integer", Value::Number(number)) if number.is_f64() => {
            let float = number.as_f64().unwrap_or(f64::NAN);
            if float.fract() == 0.0 && float.abs() <= LARGEST_EXACT {
                *value = (float as i64).into();
            }
        }
        ("array", Value::Array(items)) => {
            for item in items {
                repair(item, &schema["items"]);
            }
        }
        ("object", Value::Object(fields)) => match schema.as_object() {
            Some(schema) if schema.contains_key("properties") => repair_fields(fields, schema),
            _ => {
                for entry in fields.values_mut() {
                    repair(entry, &schema["additionalProperties"]);
                }
            }
        },
        _ => {}
    }
}

/// What a string means where the schema wants another kind of value.
fn unquoted(text: &str, kind: &str) -> Option<Value> {
    // Several words could be one item or several, and only the caller knows which.
    let is_one_item =
        text.chars().count() == 1 || !text.is_empty() && !text.contains([' ', '\t', '\n', ',']);
    match (kind, serde_json::from_str(text)) {
        ("integer" | "number", Ok(number @ Value::Number(_))) => Some(number),
        ("boolean", Ok(switch @ Value::Bool(_))) => Some(switch),
        ("object", Ok(object @ Value::Object(_))) => Some(object),
        ("array", Ok(list @ Value::Array(_))) => Some(list),
        ("array", _) if is_one_item => Some(vec![text].into()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Front;
    use crate::tools::Request;

    fn parse(tool: &str, arguments: &Value) -> Result<String, String> {
        let request = Request::parse(tool, &arguments.to_string(), Front::Mcp);
        request.map(|request| format!("{request:?}")).map_err(|error| error.message)
    }

    #[test]
    fn what_can_mean_one_thing_is_understood() {
        for (tool, sent, meant) in [
            ("list_sessions", json!({ "wait_for_previous": true }), json!({})),
            (
                "wait_for",
                json!({ "session": "", "sessions": "a", "pattern": "", "status": [], "all": "true" }),
                json!({ "sessions": ["a"], "all": true }),
            ),
            (
                "wait_for",
                json!({ "sessions": r#"["a", "b"]"#, "status": "idle", "timeout_ms": 5000.0, "since": "7" }),
                json!({ "sessions": ["a", "b"], "status": ["idle"], "timeout_ms": 5000, "since": 7 }),
            ),
            (
                "send_input",
                json!({ "session": "a", "text": 42, "keys": ",", "mouse": {}, "until": "", "quiet_ms": "" }),
                json!({ "session": "a", "text": "42", "keys": [","] }),
            ),
            (
                "send_input",
                json!({ "session": "a", "text": "[]", "keys": [1], "mouse": r#"{"row": 1.0, "col": "2", "button": ""}"# }),
                json!({ "session": "a", "text": "[]", "keys": ["1"], "mouse": { "row": 1, "col": 2 } }),
            ),
            (
                "spawn_session",
                json!({ "command": "", "profile": "", "env": { "PORT": 80, "EMPTY": "" }, "cols": null }),
                json!({ "env": { "PORT": "80", "EMPTY": "" } }),
            ),
            (
                "read_scrollback",
                json!({ "session": "a", "command_id": -1.0 }),
                json!({ "session": "a", "command_id": -1 }),
            ),
        ] {
            assert_eq!(parse(tool, &sent).unwrap(), parse(tool, &meant).unwrap());
        }
    }

    #[test]
    fn what_is_repaired_keeps_its_text() {
        let sent = json!({ "command": ["printf", "", "[1]"], "env": { "EMPTY": "" } });
        let request = Request::parse("spawn_session", &sent.to_string(), Front::Mcp);
        let Ok(Request::SpawnSession(spawn)) = request else { panic!("{request:?}") };
        assert_eq!(spawn.command.unwrap(), ["printf", "", "[1]"]);
        assert_eq!(spawn.env.unwrap()["EMPTY"], "");
    }

    #[test]
    fn anything_else_is_refused_by_the_name_of_its_field() {
        for (tool, sent, field) in [
            ("spawn_session", json!({ "command": "npm run dev" }), "`command`"),
            ("wait_for", json!({ "sessions": "a,b" }), "`sessions`"),
            ("wait_for", json!({ "timeout_ms": 0.5 }), "`timeout_ms`"),
            ("wait_for", json!({ "timeout_ms": -1.0 }), "`timeout_ms`"),
            ("wait_for", json!({ "timeout_ms": 1e30 }), "`timeout_ms`"),
            ("wait_for", json!({ "status": "asleep" }), "`status[0]`"),
            ("read_screen", json!({ "session": null }), "`session`"),
            ("send_input", json!({ "session": "a", "submit": "maybe" }), "`submit`"),
            ("send_input", json!({ "session": "a", "mouse": { "row": "top" } }), "`mouse.row`"),
            ("send_input", json!({ "session": "a", "untill": "" }), "`untill`"),
        ] {
            let message = parse(tool, &sent).unwrap_err();
            assert!(message.contains(field), "{sent}: {message}");
        }
    }
}
