//! The options of a conversation, such as its model and mode. Agents offer them in two ways,
//! config options and the older modes and models; here both take one shape.

use agent_client_protocol::v1::schema::{
    SessionConfigKind, SessionConfigOption, SessionConfigOptionCategory,
    SessionConfigSelectOptions, SessionModeState,
};
use serde::{Deserialize, Serialize};

use crate::event::Choice;
use crate::operation::{Code, Refusal};

/// One thing that can be set.
#[derive(Clone, Debug, Serialize)]
pub struct AgentOption {
    pub id: String,
    pub name: String,
    pub category: Option<SessionConfigOptionCategory>,
    pub current: String,
    pub choices: Vec<Choice>,
    #[serde(skip)]
    pub setter: Setter,
}

/// Which request sets an option.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setter {
    Select,
    Boolean,
    Mode,
    Model,
}

/// The `models` field, which the protocol has dropped but Gemini CLI still sends.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Models {
    available_models: Vec<Model>,
    current_model_id: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Model {
    model_id: String,
    name: String,
    description: Option<String>,
}

/// What the agent last offered for one conversation.
#[derive(Default)]
pub struct Options {
    pub config: Vec<SessionConfigOption>,
    pub modes: Option<SessionModeState>,
    pub models: Option<Models>,
}

impl Options {
    /// Every option. Modes and models count only where no config option has taken their place.
    pub fn all(&self) -> Vec<AgentOption> {
        let mut all: Vec<_> = self.config.iter().filter_map(from_config).collect();
        if let Some(modes) = &self.modes
            && !all.iter().any(|option| option.is_called("mode"))
        {
            let offered = modes.available_modes.iter();
            all.push(AgentOption {
                id: "mode".to_owned(),
                name: "Mode".to_owned(),
                category: Some(SessionConfigOptionCategory::Mode),
                current: modes.current_mode_id.to_string(),
                choices: offered
                    .map(|mode| Choice::new(&mode.id, &mode.name, mode.description.as_deref()))
                    .collect(),
                setter: Setter::Mode,
            });
        }
        if let Some(models) = &self.models
            && !all.iter().any(|option| option.is_called("model"))
        {
            let choice = |model: &Model| {
                Choice::new(&model.model_id, &model.name, model.description.as_deref())
            };
            all.push(AgentOption {
                id: "model".to_owned(),
                name: "Model".to_owned(),
                category: Some(SessionConfigOptionCategory::Model),
                current: models.current_model_id.clone(),
                choices: models.available_models.iter().map(choice).collect(),
                setter: Setter::Model,
            });
        }
        all
    }

    /// The option with this id, else the first in the category of this name.
    pub fn find(&self, name: &str) -> Result<AgentOption, Refusal> {
        let all = self.all();
        let exact = all.iter().find(|option| option.id == name);
        if let Some(option) = exact.or_else(|| all.iter().find(|option| option.is_called(name))) {
            return Ok(option.clone());
        }
        let ids: Vec<_> = all.iter().map(|option| option.id.as_str()).collect();
        let offered = if ids.is_empty() { "none".to_owned() } else { ids.join(", ") };
        Err(Code::Unsupported
            .because(format!("the agent has no option `{name}`; it has {offered}")))
    }

    /// Notes that the agent has taken this one of its [`Models`].
    pub fn use_model(&mut self, model: String) {
        if let Some(models) = &mut self.models {
            models.current_model_id = model;
        }
    }

    /// Notes that the agent is now in this mode.
    pub fn enter_mode(&mut self, mode: &str) {
        if let Some(modes) = &mut self.modes {
            modes.current_mode_id = mode.to_owned().into();
        }
        for option in &mut self.config {
            if option.category == Some(SessionConfigOptionCategory::Mode)
                && let SessionConfigKind::Select(select) = &mut option.kind
                && offered(&select.options).iter().any(|choice| choice.id == mode)
            {
                select.current_value = mode.to_owned().into();
            }
        }
    }
}

impl AgentOption {
    /// Whether `name` is its id or, for the model and the mode, its category.
    pub fn is_called(&self, name: &str) -> bool {
        let category = match self.category {
            Some(SessionConfigOptionCategory::Mode) => "mode",
            Some(SessionConfigOptionCategory::Model) => "model",
            _ => &self.id,
        };
        name.eq_ignore_ascii_case(&self.id) || name.eq_ignore_ascii_case(category)
    }

    /// The id of the offered value that `word` names.
    pub fn value(&self, word: &str) -> Result<String, Refusal> {
        Choice::named(&self.choices, word).map(|choice| choice.id.clone()).ok_or_else(|| {
            let offered = Choice::ids(&self.choices);
            Code::NotOffered
                .because(format!("`{}` cannot be `{word}`; choose from {offered}", self.id))
        })
    }
}

fn from_config(option: &SessionConfigOption) -> Option<AgentOption> {
    let (current, choices, setter) = match &option.kind {
        SessionConfigKind::Select(select) => {
            (select.current_value.to_string(), offered(&select.options), Setter::Select)
        }
        SessionConfigKind::Boolean(flag) => {
            let choices = vec![Choice::new(true, "on", None), Choice::new(false, "off", None)];
            (flag.current_value.to_string(), choices, Setter::Boolean)
        }
        _ => return None,
    };
    let id = option.id.to_string();
    let name = option.name.clone();
    let category = option.category.clone();
    Some(AgentOption { id, name, category, current, choices, setter })
}

fn offered(options: &SessionConfigSelectOptions) -> Vec<Choice> {
    let values: Vec<_> = match options {
        SessionConfigSelectOptions::Ungrouped(values) => values.iter().collect(),
        SessionConfigSelectOptions::Grouped(groups) => {
            groups.iter().flat_map(|g| &g.options).collect()
        }
        _ => Vec::new(),
    };
    values.iter().map(|v| Choice::new(&v.value, &v.name, v.description.as_deref())).collect()
}
