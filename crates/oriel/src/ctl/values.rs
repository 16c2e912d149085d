//! The ways in which people spell a value in a shell, read by the type that the schema gives.

use std::path::Path;

use serde_json::{Map, Number, Value};

/// Whether the type takes several words.
pub fn is_many(schema: &Value) -> bool {
    schema["type"] == "array" || schema["type"] == "object"
}

pub fn boolean(word: &str) -> Option<bool> {
    match word.to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

/// A line for a shell: one word is the line itself, and several are quoted so that they stay several.
pub fn shell_line(words: &[String]) -> String {
    if let [line] = words { line.clone() } else { shell_words::join(words) }
}

/// The value of the property `name`, from the words given for its flag.
pub fn read(name: &str, schema: &Value, words: &[String]) -> Result<Value, String> {
    match schema["type"].as_str() {
        Some("array") if name == "command" => command(words).map(Value::from),
        Some("array") => words
            .iter()
            .flat_map(|word| names(word))
            .map(|word| scalar(&schema["items"], &word))
            .collect(),
        Some("object") => object(schema, words).map(Value::from),
        _ => scalar(schema, &words.concat()),
    }
}

fn scalar(schema: &Value, word: &str) -> Result<Value, String> {
    let value = match schema["type"].as_str() {
        Some("boolean") => boolean(word).map(Value::from).ok_or("true or false"),
        Some("integer") => word
            .trim()
            .parse::<i64>()
            .map(Value::from)
            .or(word.parse::<u64>().map(Value::from))
            .or(Err("a whole number")),
        Some("number") => {
            word.trim().parse().ok().and_then(Number::from_f64).map(Value::from).ok_or("a number")
        }
        _ if schema["enum"].is_array() => Ok(word.to_lowercase().replace('-', "_").into()),
        _ => Ok(word.into()),
    };
    value.map_err(|expected| format!("{word:?} is not {expected}"))
}

/// Separate words, a JSON list, or one quoted line that is not itself a file's name.
fn command(words: &[String]) -> Result<Vec<String>, String> {
    match words {
        [one] if !Path::new(one).is_file() => serde_json::from_str(one)
            .or_else(|_| shell_words::split(one))
            .map_err(|error| error.to_string()),
        _ => Ok(words.to_vec()),
    }
}

/// A JSON list, or names between commas or spaces. A comma or a space that is itself a key stays one.
fn names(word: &str) -> Vec<String> {
    serde_json::from_str(word).unwrap_or_else(|_| {
        let parts: Vec<_> =
            word.split(", ").flat_map(|part| part.split([',', ' '])).map(String::from).collect();
        if parts.iter().any(String::is_empty) { vec![word.into()] } else { parts }
    })
}

/// JSON objects or `NAME=VALUE` pairs. Where the schema fixes the names, commas may join the pairs too.
fn object(schema: &Value, words: &[String]) -> Result<Map<String, Value>, String> {
    let fields = &schema["properties"];
    let mut object = Map::new();
    for word in words {
        if word.trim_start().starts_with('{') {
            object.extend(
                serde_json::from_str::<Map<_, _>>(word).map_err(|error| error.to_string())?,
            );
            continue;
        }
        for pair in if fields.is_object() { names(word) } else { vec![word.clone()] } {
            let (name, value) =
                pair.split_once('=').ok_or_else(|| format!("{pair:?} is not NAME=VALUE"))?;
            object.insert(name.into(), scalar(&fields[name], value)?);
        }
    }
    Ok(object)
}
