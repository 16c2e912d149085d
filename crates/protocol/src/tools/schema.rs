//! JSON Schemas cut down to what every MCP client understands.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::{Map, Value};

/// `T`'s schema with no reference, no nullable type and nothing that clients drop anyway.
pub(super) fn flat<T: JsonSchema>() -> Map<String, Value> {
    let settings = SchemaSettings::draft07()
        .with(|settings| settings.inline_subschemas = true)
        .with_transform(RecursiveTransform(simplify));
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    let mut schema = std::mem::take(schema.ensure_object());
    schema.retain(|key, _| key != "$schema" && key != "title");
    schema.entry("properties").or_insert_with(|| Map::new().into());
    schema
}

fn simplify(schema: &mut Schema) {
    let Some(schema) = schema.as_object_mut() else { return };
    schema.retain(|key, _| !["format", "minimum", "maximum", "default"].contains(&key.as_str()));
    if let Some(Value::Array(types)) = schema.get("type") {
        schema["type"] = types.iter().find(|name| *name != "null").cloned().unwrap_or_default();
    }
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
    // A list's own description says what its items are.
    if let Some(Value::Object(items)) = schema.get_mut("items") {
        items.shift_remove("description");
    }
}
