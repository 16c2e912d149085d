//! Puts one question to the person, and turns what they type into an answer. A form is asked
//! field by field. Whether an answer is acceptable is not decided here.

use agent_client_protocol::v1::schema::PermissionOptionKind;
use serde_json::{Map, Value};

use super::screen::{Screen, TextStyle};
use super::tools::Tools;
use crate::event::{Choice, Question, QuestionKind};
use crate::form::{Field, FieldType};
use crate::operation::{Answer, Operation};

pub struct Dialog {
    pub question: Question,
    is_introduced: bool,
    /// The screen's count of writes after the current step was asked.
    asked_at: Option<u64>,
    field: usize,
    values: Map<String, Value>,
}

impl Dialog {
    pub fn new(question: Question) -> Self {
        Self { question, is_introduced: false, asked_at: None, field: 0, values: Map::new() }
    }

    /// Prints what the question is about, once.
    pub fn introduce(&mut self, tools: &mut Tools, screen: &mut Screen) {
        if std::mem::replace(&mut self.is_introduced, true) {
            return;
        }
        if let QuestionKind::Permission { tool_call, .. } = &self.question.kind {
            let title = tools.present((**tool_call).clone(), screen);
            self.question.message = title;
        } else {
            tools.print_held(screen);
            screen.paragraph();
            screen.line(TextStyle::Yellow, &self.question.message);
        }
    }

    /// Prints what can be answered at this step, once.
    pub fn ask(&mut self, screen: &mut Screen) {
        if self.asked_at.is_some() {
            return;
        }
        match (self.current_field(), &self.question.kind) {
            (Some(field), _) => {
                screen.line(TextStyle::Bold, &field.title);
                if let Some(description) = &field.description {
                    screen.lines(TextStyle::Plain, "  ", description);
                }
                list(choices(field), screen);
                screen.lines(
                    TextStyle::Dim,
                    "  ",
                    &format!("{} /decline turns the form down.", advice(field)),
                );
            }
            (None, QuestionKind::Form { .. }) => screen.line(TextStyle::Dim, "  Yes or no?"),
            (None, kind) => list(kind.choices(), screen),
        }
        self.asked_at = Some(screen.writes);
    }

    /// Whether other text has come between the question and the place for its answer.
    pub fn is_displaced(&self, screen: &Screen) -> bool {
        self.asked_at != Some(screen.writes)
    }

    pub fn label(&self) -> String {
        match self.question.kind.choices().len() {
            0 => "Answer: ".to_owned(),
            1 => "Choose 1: ".to_owned(),
            count => format!("Choose 1-{count}: "),
        }
    }

    /// Takes one line. It gives an operation once the answer is whole.
    pub fn handle_line(&mut self, line: &str, screen: &mut Screen) -> Option<Operation> {
        let question = self.question.number;
        let word = line.trim();
        let answer = |answer| Some(Operation::Answer { question, answer });
        let QuestionKind::Form { fields } = &self.question.kind else {
            if word.is_empty() {
                return None;
            }
            return answer(Answer::Choice(pick(self.question.kind.choices(), word)));
        };
        if word.eq_ignore_ascii_case("/decline") {
            return Some(Operation::Decline { question });
        }
        let Some(field) = fields.get(self.field) else {
            return if yes_or_no(word)? {
                answer(Answer::Form(Map::new()))
            } else {
                Some(Operation::Decline { question })
            };
        };
        let value = if word.is_empty() { field.default.clone() } else { read(field, word) };
        let value = Some(value).filter(|value| !value.is_null());
        if let Err(fault) = field.check(value.as_ref()) {
            screen.line(TextStyle::Red, &fault);
            return None;
        }
        screen.lines(TextStyle::Plain, "  → ", if word.is_empty() { "(default)" } else { word });
        if let Some(value) = value {
            self.values.insert(field.name.clone(), value);
        }
        if self.field + 1 < fields.len() {
            self.field += 1;
            self.asked_at = None;
            return None;
        }
        answer(Answer::Form(self.values.clone()))
    }

    fn current_field(&self) -> Option<&Field> {
        let QuestionKind::Form { fields } = &self.question.kind else { return None };
        fields.get(self.field)
    }
}

fn list(choices: &[Choice], screen: &mut Screen) {
    for (index, choice) in choices.iter().enumerate() {
        let description =
            choice.description.as_ref().map(|text| format!(": {text}")).unwrap_or_default();
        // One line each, so that a name cannot pass for another entry.
        let entry = format!("  {}. {}{description}", index + 1, choice.name);
        screen.line(TextStyle::Plain, &entry.replace('\n', " "));
    }
}

fn choices(field: &Field) -> &[Choice] {
    match &field.field_type {
        FieldType::OneOf { choices } | FieldType::AnyOf { choices } => choices,
        _ => &[],
    }
}

fn advice(field: &Field) -> String {
    let what = match field.field_type {
        FieldType::Text { .. } => "Type your answer.",
        FieldType::Number | FieldType::Integer => "Type a number.",
        FieldType::Boolean => "Yes or no?",
        FieldType::OneOf { .. } => "Choose one.",
        FieldType::AnyOf { .. } => "Choose any, with commas between them.",
    };
    match &field.default {
        Value::Null if field.required => what.to_owned(),
        Value::Null => format!("{what} Enter skips this."),
        default => format!("{what} Enter takes {default}."),
    }
}

/// The value that `text` stands for, or the text itself for the field to refuse.
fn read(field: &Field, text: &str) -> Value {
    let value = match &field.field_type {
        FieldType::Text { .. } => None,
        FieldType::Number | FieldType::Integer => text.parse().ok().map(Value::Number),
        FieldType::Boolean => yes_or_no(text).map(Value::Bool),
        FieldType::OneOf { choices } => Some(pick(choices, text).into()),
        FieldType::AnyOf { choices } => {
            Some(text.split(',').map(|word| pick(choices, word.trim())).collect())
        }
    };
    value.unwrap_or_else(|| text.into())
}

/// The id of the choice that `word` means by its number, id or name, else `word` itself. Yes and
/// no mean this once, never always.
fn pick(choices: &[Choice], word: &str) -> String {
    let numbered = word.parse::<usize>().ok().and_then(|n| choices.get(n.checked_sub(1)?));
    let once = yes_or_no(word).and_then(|yes| {
        let kind =
            if yes { PermissionOptionKind::AllowOnce } else { PermissionOptionKind::RejectOnce };
        choices.iter().find(|choice| choice.kind == Some(kind))
    });
    let choice = numbered.or(once).or_else(|| Choice::named(choices, word));
    choice.map_or(word, |choice| &choice.id).to_owned()
}

fn yes_or_no(word: &str) -> Option<bool> {
    match word.to_lowercase().as_str() {
        "y" | "yes" | "true" => Some(true),
        "n" | "no" | "false" => Some(false),
        _ => None,
    }
}
