//! The fields of a form that an agent asks the person to fill in, and which values fit them.

use agent_client_protocol::v1::schema::{
    ElicitationPropertySchema as Property, ElicitationSchema, EnumOption, MultiSelectItems,
    StringFormat,
};
use regex::Regex;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::event::Choice;

/// One entry of a form.
#[derive(Clone, Debug, Serialize)]
pub struct Field {
    pub name: String,
    pub title: String,
    pub description: Option<String>,
    pub required: bool,
    pub default: Value,
    #[serde(flatten)]
    pub field_type: FieldType,
    /// Bounds on a number, on the length of a text, or on how many are chosen.
    pub min: Option<f64>,
    pub max: Option<f64>,
}

/// The type of a field's value.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FieldType {
    Text { pattern: Option<String>, format: Option<StringFormat> },
    Number,
    Integer,
    Boolean,
    OneOf { choices: Vec<Choice> },
    AnyOf { choices: Vec<Choice> },
}

/// The fields of `schema` in the order of `written`, its properties as the agent wrote them.
/// Fails with the name of a required field whose type we do not know.
pub fn fields(schema: &ElicitationSchema, written: &Value) -> Result<Vec<Field>, String> {
    let mut fields = Vec::new();
    for (name, source) in written.as_object().into_iter().flatten() {
        let required = schema.required.iter().flatten().any(|other| other == name);
        let Some((field_type, bounds)) = schema.properties.get(name).and_then(type_and_bounds)
        else {
            if required {
                return Err(name.clone());
            }
            continue;
        };
        let [min, max] = bounds.map(|key| source[key].as_f64());
        fields.push(Field {
            name: name.clone(),
            title: source["title"].as_str().unwrap_or(name).to_owned(),
            description: source["description"].as_str().map(str::to_owned),
            default: source["default"].clone(),
            required,
            field_type,
            min,
            max,
        });
    }
    Ok(fields)
}

/// A property's type, and the keys under which the schema bounds it.
fn type_and_bounds(property: &Property) -> Option<(FieldType, [&'static str; 2])> {
    let plain = |values: &[String]| values.iter().map(|v| Choice::new(v, v, None)).collect();
    let titled = |options: &[EnumOption]| {
        options.iter().map(|o| Choice::new(&o.value, &o.title, o.description.as_deref())).collect()
    };
    let range = ["minimum", "maximum"];
    Some(match property {
        Property::String(text) => {
            let field_type = match (&text.one_of, &text.enum_values) {
                (Some(options), _) => FieldType::OneOf { choices: titled(options) },
                (_, Some(values)) => FieldType::OneOf { choices: plain(values) },
                _ => FieldType::Text { pattern: text.pattern.clone(), format: text.format },
            };
            (field_type, ["minLength", "maxLength"])
        }
        Property::Number(_) => (FieldType::Number, range),
        Property::Integer(_) => (FieldType::Integer, range),
        Property::Boolean(_) => (FieldType::Boolean, range),
        Property::Array(list) => {
            let choices = match &list.items {
                MultiSelectItems::String(items) => plain(&items.values),
                MultiSelectItems::Titled(items) => titled(&items.options),
                _ => return None,
            };
            (FieldType::AnyOf { choices }, ["minItems", "maxItems"])
        }
        _ => return None,
    })
}

/// Checks a whole answer, and says what is wrong with it.
pub fn check(fields: &[Field], values: &Map<String, Value>) -> Result<(), String> {
    if let Some(name) = values.keys().find(|&name| !fields.iter().any(|field| field.name == *name))
    {
        return Err(format!("the form has no field `{name}`"));
    }
    fields.iter().try_for_each(|field| field.check(values.get(&field.name)))
}

impl Field {
    /// Checks this field's value, or its absence.
    pub fn check(&self, value: Option<&Value>) -> Result<(), String> {
        let fault = match value {
            Some(value) => self.fault(value),
            None => self.required.then(|| "is required".to_owned()),
        };
        fault.map_or(Ok(()), |fault| Err(format!("`{}` {fault}", self.name)))
    }

    fn fault(&self, value: &Value) -> Option<String> {
        let offered = |choices: &[Choice], v: &Value| choices.iter().any(|c| json!(c.id) == *v);
        match (&self.field_type, value) {
            (FieldType::Text { pattern, format }, Value::String(text)) => {
                // A pattern that only the agent's dialect understands is the agent's to check.
                let breaks = |pattern: &str| Regex::new(pattern).is_ok_and(|r| !r.is_match(text));
                if let Some(pattern) = pattern.as_deref().filter(|pattern| breaks(pattern)) {
                    return Some(format!("must match {pattern}"));
                }
                if let Some((_, name)) = format.and_then(shape).filter(|(shape, _)| breaks(shape)) {
                    return Some(format!("must be {name}"));
                }
                self.out_of_bounds(text.chars().count() as f64, " characters")
            }
            (FieldType::Number, Value::Number(n)) => self.out_of_bounds(n.as_f64()?, ""),
            (FieldType::Integer, Value::Number(n)) if n.is_i64() => {
                self.out_of_bounds(n.as_f64()?, "")
            }
            (FieldType::Boolean, Value::Bool(_)) => None,
            (FieldType::OneOf { choices }, _) if offered(choices, value) => None,
            (FieldType::AnyOf { choices }, Value::Array(all))
                if all.iter().all(|v| offered(choices, v)) =>
            {
                self.out_of_bounds(all.len() as f64, " of the choices")
            }
            (FieldType::Text { .. }, _) => Some("must be text".to_owned()),
            (FieldType::Number, _) => Some("must be a number".to_owned()),
            (FieldType::Integer, _) => Some("must be a whole number".to_owned()),
            (FieldType::Boolean, _) => Some("must be true or false".to_owned()),
            (FieldType::OneOf { choices }, _) => {
                Some(format!("must be one of {}", Choice::ids(choices)))
            }
            (FieldType::AnyOf { choices }, _) => {
                Some(format!("must be a list from {}", Choice::ids(choices)))
            }
        }
    }

    fn out_of_bounds(&self, size: f64, unit: &str) -> Option<String> {
        match (self.min, self.max) {
            (Some(min), _) if size < min => Some(format!("must be at least {min}{unit}")),
            (_, Some(max)) if size > max => Some(format!("must be at most {max}{unit}")),
            _ => None,
        }
    }
}

/// A rough check of a format, as a pattern that catches a typing mistake, and its name.
fn shape(format: StringFormat) -> Option<(&'static str, &'static str)> {
    Some(match format {
        StringFormat::Email => (r"^[^@\s]+@[^@\s]+$", "an email address"),
        StringFormat::Uri => (r"^[A-Za-z][A-Za-z0-9+.-]*:\S+$", "a URI"),
        StringFormat::Date => (r"^\d{4}-\d\d-\d\d$", "a date, as YYYY-MM-DD"),
        StringFormat::DateTime => {
            (r"^\d{4}-\d\d-\d\d[Tt]\d\d:\d\d:\d\d", "a time, as YYYY-MM-DDThh:mm:ssZ")
        }
        _ => return None,
    })
}
