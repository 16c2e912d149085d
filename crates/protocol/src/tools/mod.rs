//! The tools. Each is one arguments type, which yields its wire form, its schema and, through the
//! schema, its `ctl` flags. The type's doc comments are the descriptions that a model reads.

mod arguments;
mod repair;
mod results;
mod schema;
mod screen;

use std::sync::OnceLock;

pub use arguments::*;
pub use results::*;
pub use screen::*;
use serde_json::{Map, Value};

use crate::{Error, ErrorCode, Front};

/// How long a wait lasts unless the caller says.
pub const DEFAULT_TIMEOUT_MS: u64 = 30_000;
/// The longest wait over MCP, which stays inside the clients' own call limits.
pub const MAX_MCP_TIMEOUT_MS: u64 = 280_000;
/// The most that `max_bytes` may be.
pub const MAX_RESULT_BYTES: usize = 64 << 20;

/// Implements `Display` for enums of plain variants, with the names that they serialize to.
macro_rules! display_as_serialized {
    ($($name:ty),*) => {$(
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                serde::Serialize::serialize(self, f)
            }
        }
    )*};
}
pub(crate) use display_as_serialized;

/// The access that a tool needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Needs {
    /// `observe`. It changes no session.
    Observe,
    /// `act`.
    Act,
    /// `export`. It changes no session, but writes a file that outlasts the call.
    Export,
}

/// A tool's name and schema.
#[derive(Clone, Copy, Debug)]
pub struct Tool {
    /// Its name, in snake case.
    pub name: &'static str,
    /// The access that it needs.
    pub needs: Needs,
    /// Whether it is a raw method, which only `ctl` offers.
    pub raw: bool,
    schema: fn() -> &'static Map<String, Value>,
}

type FieldError = serde_path_to_error::Error<serde_json::Error>;

macro_rules! tools {
    ($($name:literal $arguments:ident $needs:ident $raw:literal,)*) => {
        /// Every tool and raw method.
        pub const TOOLS: &[Tool] = &[$(Tool {
            name: $name,
            needs: Needs::$needs,
            raw: $raw,
            schema: || {
                static SCHEMA: OnceLock<Map<String, Value>> = OnceLock::new();
                SCHEMA.get_or_init(schema::flat::<$arguments>)
            },
        }),*];

        /// A call whose arguments have the right shape.
        #[derive(Clone, Debug)]
        #[expect(missing_docs, reason = "each holds the arguments type of the same name")]
        pub enum Request {
            $($arguments($arguments)),*
        }

        impl Request {
            fn from_json(tool: &Tool, arguments: Value) -> Result<Self, FieldError> {
                match tool.name {
                    $($name => serde_path_to_error::deserialize(arguments).map(Self::$arguments),)*
                    _ => unreachable!("every tool is listed here"),
                }
            }
        }
    };
}

tools! {
    "list_sessions" ListSessions Observe false,
    "get_session_status" GetSessionStatus Observe false,
    "read_screen" ReadScreen Observe false,
    "read_scrollback" ReadScrollback Observe false,
    "wait_for_events" WaitForEvents Observe false,
    "wait_for" WaitFor Observe false,
    "run_command" RunCommand Act false,
    "send_input" SendInput Act false,
    "prompt_agent" PromptAgent Act false,
    "spawn_session" SpawnSession Act false,
    "resize_session" ResizeSession Act false,
    "close_session" CloseSession Act false,
    "capture_screen" CaptureScreen Observe false,
    "export_replay" ExportReplay Export false,
    "read_metadata" ReadMetadata Observe true,
    "generate_input" GenerateInput Act true,
}

/// Arguments that only `ctl` offers.
const CTL_ONLY: [&str; 2] = ["presentation_time_ms", "render_details"];

impl Tool {
    /// The tool with this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        TOOLS.iter().find(|tool| tool.name == name)
    }

    /// The tools that `front` offers.
    pub fn offered(front: Front) -> impl Iterator<Item = &'static Self> {
        TOOLS.iter().filter(move |tool| front == Front::Ctl || !tool.raw)
    }

    /// Whether it can change a session.
    pub fn acts(&self) -> bool {
        self.needs == Needs::Act
    }

    /// Its description, and the flat JSON Schema of the arguments that `front` offers.
    pub fn describe(&self, front: Front) -> (String, Map<String, Value>) {
        let mut schema = (self.schema)().clone();
        if let (Front::Mcp, Some(Value::Object(properties))) = (front, schema.get_mut("properties"))
        {
            properties.retain(|name, _| !CTL_ONLY.contains(&name.as_str()));
        }
        let description = schema.shift_remove("description").unwrap_or_default();
        (description.as_str().unwrap_or_default().to_owned(), schema)
    }
}

impl Request {
    /// Reads a call's arguments, which are a JSON object.
    pub fn parse(tool: &str, arguments: &str, front: Front) -> Result<Self, Error> {
        let invalid = ErrorCode::InvalidRequest;
        let Some(known) = Tool::offered(front).find(|known| known.name == tool) else {
            let names: Vec<_> = Tool::offered(front).map(|tool| tool.name).collect();
            return Err(invalid.with(format!("no such tool; there are {}", names.join(", "))));
        };
        let mut arguments = serde_json::from_str(arguments)
            .map_err(|_| invalid.with(format!("the arguments of {tool} are one JSON object")))?;
        repair::repair_arguments(&mut arguments, (known.schema)());
        let request = Self::from_json(known, arguments.into()).map_err(|error| {
            let mut reason = match error.path().iter().next() {
                Some(_) => format!("`{}`: {}", error.path(), error.inner()),
                None => error.inner().to_string(),
            };
            reason.truncate(reason.floor_char_boundary(600));
            invalid.with(format!("{reason}. Correct the arguments of {tool} and call again."))
        })?;
        if let (Front::Mcp, Self::CaptureScreen(capture)) = (front, &request)
            && (capture.presentation_time_ms.is_some() || capture.render_details.is_some())
        {
            return Err(invalid.with(format!("only `oriel ctl` takes {}", CTL_ONLY.join(" and "))));
        }
        Ok(request)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn schemas_are_flat_and_described() {
        for tool in TOOLS {
            let (description, schema) = tool.describe(Front::Mcp);
            assert!(!description.is_empty() && !description.contains('\n'), "{}", tool.name);
            assert_eq!(schema["type"], "object");
            assert!(schema["properties"].is_object());
            let text = Value::Object(schema).to_string();
            for banned in ["$ref", "oneOf", "anyOf", "allOf", "null", "\"format\""] {
                assert!(!text.contains(banned), "{} has {banned}: {text}", tool.name);
            }
        }
    }

    #[test]
    fn unknown_tools_arguments_and_values_are_invalid() {
        for (tool, arguments, named) in [
            ("read_metadata", r#"{"session":"s1"}"#, "no such tool"),
            ("read_screen", r#"{"session":"s1","sinse":1}"#, "sinse"),
            ("read_screen", "{}", "session"),
            ("wait_for", r#"{"session":"s1","status":["asleep"]}"#, "asleep"),
            ("capture_screen", r#"{"session":"s1","render_details":true}"#, "oriel ctl"),
        ] {
            let error = Request::parse(tool, arguments, Front::Mcp).unwrap_err();
            assert_eq!(error.code, ErrorCode::InvalidRequest);
            assert!(error.message.contains(named), "{error}");
        }
    }
}
