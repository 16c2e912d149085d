//! One tool's command line, generated from its schema.

use clap::{Arg, ArgAction, ArgMatches, Command};
use oriel_protocol::Front;
use oriel_protocol::tools::Tool;
use serde_json::{Map, Value};

use super::{switches, values};

/// The ids of the arguments that are not properties of the schema.
const SESSION_WORD: &str = "session-word";
const COMMAND_WORDS: &str = "command-words";
const JSON_ARGUMENTS: &str = "args";

pub struct Flags {
    tool: &'static str,
    name: String,
    description: String,
    properties: Map<String, Value>,
    required: Vec<Value>,
}

fn kebab(name: &str) -> String {
    name.replace('_', "-")
}

impl Flags {
    pub fn of(tool: &Tool) -> Self {
        let (description, mut schema) = tool.describe(Front::Ctl);
        let properties =
            schema.remove("properties").and_then(|value| serde_json::from_value(value).ok());
        let required =
            schema.remove("required").and_then(|value| serde_json::from_value(value).ok());
        Self {
            tool: tool.name,
            name: kebab(tool.name),
            description,
            properties: properties.unwrap_or_default(),
            required: required.unwrap_or_default(),
        }
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.name).about(&self.description);
        if self.properties.contains_key("session") {
            let session = Arg::new(SESSION_WORD).value_name("SESSION").conflicts_with("session");
            command = command.arg(session.help("The same as --session"));
        }
        if self.properties.contains_key("command") {
            let words =
                Arg::new(COMMAND_WORDS).value_name("COMMAND").num_args(1..).trailing_var_arg(true);
            command = command.arg(
                words.conflicts_with("command").help("The same as --command; put -- before it"),
            );
        }
        command = command.args(switches::flags_of(self.tool));
        let json_arguments = Arg::new(JSON_ARGUMENTS).long(JSON_ARGUMENTS).value_name("JSON");
        command.args(self.properties.iter().map(|(name, schema)| flag(name, schema))).arg(
            json_arguments.help(
                "The arguments as one JSON object, or - to read it from stdin; flags override it",
            ),
        )
    }

    /// The property that a word such as `--timeout-ms`, `--timeout_ms=5` or `-s` names.
    fn property(&self, word: &str) -> Option<(&String, &Value)> {
        let name =
            if word == "-s" { "session" } else { word.strip_prefix("--")?.split('=').next()? };
        self.properties.get_key_value(&name.replace('-', "_"))
    }

    /// The tool's name and `words`, with each value joined to its flag as `--flag=value`. That settles,
    /// by the schema, what a parser cannot: whether `-c`, `-1` or `false` is a value.
    pub fn normalized(&self, words: &[String]) -> Vec<String> {
        let mut normal = vec![self.name.clone()];
        let mut trailing = vec!["--".to_owned()];
        let mut wants_session = self.properties.contains_key("session");
        let mut words = words.iter().peekable();
        while let Some(word) = words.next() {
            let negated =
                word.strip_prefix("--no-").and_then(|name| self.property(&format!("--{name}")));
            if word == "--" {
                trailing.extend(words.by_ref().cloned());
            } else if let Some((name, _)) =
                negated.filter(|(_, schema)| schema["type"] == "boolean")
            {
                normal.push(format!("--{}=false", kebab(name)));
            } else if let Some((name, schema)) = self.property(word) {
                wants_session &= name != "session";
                let given = word.split_once('=').map(|(_, value)| value);
                let is_value =
                    |next: &&String| schema["type"] != "boolean" || values::boolean(next).is_some();
                let mut values: Vec<&str> = Vec::new();
                if let Some(value) = given {
                    values.push(value);
                } else if let Some(value) = words.next_if(is_value) {
                    values.push(value);
                }
                let ends_list = |next: &str| {
                    next.starts_with("--") && (name != "command" || self.is_known(next))
                };
                while let Some(next) = words
                    .next_if(|next| given.is_none() && values::is_many(schema) && !ends_list(next))
                {
                    values.push(next);
                }
                let flag = format!("--{}", kebab(name));
                normal.extend(values.iter().map(|value| format!("{flag}={value}")));
                if values.is_empty() {
                    normal.push(flag);
                }
            } else if word == "--args" {
                normal.push(words.next().map_or(word.clone(), |value| format!("{word}={value}")));
            } else if trailing.len() > 1 && !self.is_known(word) {
                trailing.push(word.clone());
            } else if word.starts_with('-') || std::mem::take(&mut wants_session) {
                normal.push(word.clone());
            } else {
                trailing.push(word.clone());
            }
        }
        // With --session given, the first word after the dashes would be taken for the session.
        match (&trailing[1..], self.properties.get("command")) {
            ([], _) => {}
            (words, Some(schema)) if schema["type"] == "string" => {
                normal.push(format!("--command={}", values::shell_line(words)))
            }
            _ => normal.extend(trailing),
        }
        normal
    }

    fn is_known(&self, word: &str) -> bool {
        ["--", "--args"].contains(&word)
            || switches::is_switch(self.tool, word)
            || (word.starts_with("--") && self.property(word).is_some())
    }

    /// The call's arguments, as a JSON object.
    pub fn arguments(&self, matches: &ArgMatches) -> Result<Value, String> {
        let given =
            |id: &str| Some(matches.try_get_many::<String>(id).ok()??.cloned().collect::<Vec<_>>());
        let mut arguments =
            given(JSON_ARGUMENTS).map_or(Ok(Map::new()), |text| parse_json_arguments(&text[0]))?;
        for (name, schema) in &self.properties {
            if let Some(words) = given(name) {
                let value = values::read(name, schema, &words)
                    .map_err(|reason| format!("--{}: {reason}", kebab(name)))?;
                arguments.insert(name.clone(), value);
            }
        }
        if let Some(words) = given(SESSION_WORD) {
            arguments.insert("session".into(), words[0].clone().into());
        }
        if let Some(words) = given(COMMAND_WORDS) {
            arguments.insert("command".into(), words.into());
        }
        let mut required = self.required.iter().filter_map(Value::as_str);
        match required.find(|name| !arguments.contains_key(*name)) {
            Some(name) => {
                Err(format!("{0} needs --{1}; see `oriel ctl {0} --help`", self.name, kebab(name)))
            }
            None => Ok(arguments.into()),
        }
    }
}

fn flag(name: &str, schema: &Value) -> Arg {
    let mut help = schema["description"].as_str().unwrap_or_default().to_owned();
    let listed = |names: Vec<&str>| names.join(", ");
    if let Some(choices) = schema["enum"].as_array().or(schema["items"]["enum"].as_array()) {
        help +=
            &format!(" [values: {}]", listed(choices.iter().filter_map(Value::as_str).collect()));
    }
    if let Some(fields) = schema["properties"].as_object() {
        help += &format!(" [names: {}]", listed(fields.keys().map(String::as_str).collect()));
    }
    let flag = Arg::new(name.to_owned())
        .long(kebab(name))
        .short((name == "session").then_some('s'))
        .help(help);
    match schema["type"].as_str() {
        Some("boolean") => flag
            .value_name("BOOL")
            .num_args(0..=1)
            .require_equals(true)
            .default_missing_value("true"),
        Some("integer" | "number") => flag.value_name("N"),
        Some("array") => flag.value_name("WORD").num_args(1..).action(ArgAction::Append),
        Some("object") => flag.value_name("NAME=VALUE").num_args(1..).action(ArgAction::Append),
        _ => flag.value_name(name.to_uppercase()),
    }
}

/// The value of `--args`, where `-` stands for standard input.
fn parse_json_arguments(text: &str) -> Result<Map<String, Value>, String> {
    let text =
        if text == "-" { std::io::read_to_string(std::io::stdin()) } else { Ok(text.into()) };
    let object =
        text.and_then(|text| Ok(serde_json::from_str(text.trim_start_matches('\u{feff}'))?));
    object.map_err(|error| format!("--args takes one JSON object: {error}"))
}
