//! Prints tool calls: a heading, diffs, output and how each ended. An agent describes a call in
//! many small updates, and each part is printed once.

use std::collections::VecDeque;
use std::time::Duration;

use agent_client_protocol::v1::schema::{
    Diff, ToolCallContent, ToolCallId, ToolCallStatus, ToolCallUpdate,
};
use oriel_screen::text::excerpt;
use serde_json::Value;
use similar::{ChangeTag, TextDiff};

use super::output::Output;
use super::screen::{Screen, TextStyle};
use super::transcript::content_text;
use crate::Verbosity;

/// How many calls are remembered for later updates.
const MAX_CALLS: usize = 128;
const MAX_TITLE_CHARS: usize = 300;
const MAX_DIFF_LINES: usize = 60;
/// After this, a diff is correct but may not be the shortest.
const DIFF_TIME: Duration = Duration::from_millis(100);

/// The latest tool calls.
pub struct Tools {
    calls: VecDeque<ToolCallState>,
    verbosity: Verbosity,
}

struct ToolCallState {
    id: ToolCallId,
    title: String,
    status: ToolCallStatus,
    input: Value,
    content: Vec<ToolCallContent>,
    output: Output,
    /// Whether output has come in pieces that are marked as additions.
    has_deltas: bool,
    exit_code: Option<i64>,
    shown: Shown,
}

/// What has been printed of a call.
#[derive(Default)]
struct Shown {
    title: Option<String>,
    diffs: Vec<Diff>,
    end: bool,
    /// The screen's count of writes just after this call was last printed.
    writes: u64,
}

impl Tools {
    pub fn new(verbosity: Verbosity) -> Self {
        Self { calls: VecDeque::new(), verbosity }
    }

    /// Forgets a call whose id the agent is using anew.
    pub fn restart(&mut self, id: &ToolCallId) {
        self.calls.retain(|call| call.id != *id || !call.shown.end);
    }

    /// Takes an update. A pending call's description is often still changing, so it is held back.
    pub fn update(&mut self, update: ToolCallUpdate, screen: &mut Screen) {
        let verbosity = self.verbosity;
        let call = self.merge(update, screen);
        if call.status != ToolCallStatus::Pending || call.output.has_unprinted() {
            call.print(verbosity, screen);
        }
    }

    /// Prints the calls that were held back, before something else is printed.
    pub fn print_held(&mut self, screen: &mut Screen) {
        for call in &mut self.calls {
            if call.shown.title.is_none() {
                call.print(self.verbosity, screen);
            }
        }
    }

    /// The turn is over: prints what is left of the calls that never ended.
    pub fn finish(&mut self, screen: &mut Screen) {
        for call in self.calls.iter_mut().filter(|call| !call.shown.end) {
            call.output.finish();
            call.print(self.verbosity, screen);
            call.status = ToolCallStatus::Pending;
        }
    }

    /// The title of the newest call that has not ended.
    pub fn active(&self) -> Option<&str> {
        let is_active = |call: &&ToolCallState| {
            call.shown.title.is_none() || call.status == ToolCallStatus::InProgress
        };
        self.calls.iter().rfind(is_active).map(|call| call.title.as_str())
    }

    /// Prints all that is known of a call that needs permission, and gives its title. Nothing is
    /// left out here, since this is what the person approves.
    pub fn present(&mut self, update: ToolCallUpdate, screen: &mut Screen) -> String {
        let id = update.tool_call_id.clone();
        let call = self.merge(update, screen);
        call.shown.title = Some(call.title.clone());
        self.print_held(screen);
        let call = self.merge(ToolCallUpdate::new(id, Default::default()), screen);
        screen.paragraph();
        screen.line(TextStyle::Yellow, &format!("Permission needed: {}", call.title));
        let text = call.text();
        if !text.is_empty() {
            screen.lines(TextStyle::Plain, "  ", &text);
            call.output.replace(&text);
            call.output.skip();
        }
        call.shown.diffs = call.diffs().cloned().collect();
        for diff in &call.shown.diffs {
            print_diff(diff, usize::MAX, screen);
        }
        if call.shown.diffs.is_empty() {
            print_input(&call.input, &format!("{}\n{text}", call.title), screen);
        }
        call.title.clone()
    }

    fn merge(&mut self, update: ToolCallUpdate, screen: &mut Screen) -> &mut ToolCallState {
        let known = self.calls.iter().position(|call| call.id == update.tool_call_id);
        let index = known.unwrap_or_else(|| {
            if self.calls.len() == MAX_CALLS {
                self.print_held(screen);
                self.calls.pop_front();
            }
            self.calls.push_back(ToolCallState::new(update.tool_call_id.clone(), self.verbosity));
            self.calls.len() - 1
        });
        self.calls[index].merge(update);
        &mut self.calls[index]
    }
}

impl ToolCallState {
    fn new(id: ToolCallId, verbosity: Verbosity) -> Self {
        Self {
            title: format!("Tool call {id}"),
            id,
            status: ToolCallStatus::Pending,
            input: Value::Null,
            content: Vec::new(),
            output: Output::new(verbosity),
            has_deltas: false,
            exit_code: None,
            shown: Shown::default(),
        }
    }

    fn merge(&mut self, update: ToolCallUpdate) {
        let fields = update.fields;
        let meta = Value::from(update.meta.unwrap_or_default());
        if let Some(title) = fields.title.filter(|title| !title.is_empty()) {
            self.title = title;
        }
        self.status = fields.status.unwrap_or(self.status);
        self.input = fields.raw_input.unwrap_or(self.input.take());
        if let Some(content) = fields.content {
            self.content = content;
            if self.status != ToolCallStatus::Pending && !self.text().is_empty() {
                self.output.replace(&self.text());
            }
        }
        // The Claude and Codex adapters send a command's output in these extension fields.
        if let Some(data) = meta["terminal_output_delta"]["data"].as_str() {
            self.has_deltas = true;
            self.output.append(data);
        }
        match meta["terminal_output"]["data"].as_str() {
            Some(all) if self.has_deltas => self.output.replace(all),
            Some(piece) => self.output.append(piece),
            None => {}
        }
        self.exit_code = meta["terminal_exit"]["exit_code"].as_i64().or(self.exit_code);
        if let Some(raw) =
            fields.raw_output.filter(|_| self.output.is_empty() && self.content.is_empty())
        {
            self.output.append(&readable(&raw).join("\n"));
        }
    }

    fn text(&self) -> String {
        let texts = self.content.iter().filter_map(|part| match part {
            ToolCallContent::Content(part) => {
                Some(unfenced(&content_text(&part.content)).to_owned())
            }
            _ => None,
        });
        texts.collect::<Vec<_>>().join("\n")
    }

    fn diffs(&self) -> impl Iterator<Item = &Diff> {
        self.content.iter().filter_map(|part| match part {
            ToolCallContent::Diff(diff) => Some(diff),
            _ => None,
        })
    }

    fn print(&mut self, verbosity: Verbosity, screen: &mut Screen) {
        let is_over = matches!(self.status, ToolCallStatus::Completed | ToolCallStatus::Failed);
        if self.output.is_empty() {
            self.output.append(&self.text());
        }
        if is_over {
            self.output.finish();
        }
        let same = |a: &Diff, b: &Diff| {
            (&a.path, &a.old_text, &a.new_text) == (&b.path, &b.old_text, &b.new_text)
        };
        let is_new = |diff: &&Diff| !self.shown.diffs.iter().any(|shown| same(shown, diff));
        let diffs: Vec<_> = self.diffs().filter(is_new).cloned().collect();
        let has_unprinted = self.output.has_unprinted() || !diffs.is_empty();
        let renamed = self.shown.title.as_ref() != Some(&self.title);
        if !(renamed || has_unprinted || is_over && !self.shown.end) {
            return;
        }
        if renamed || self.shown.writes != screen.writes {
            screen.line(
                TextStyle::Cyan,
                &format!("● {}", excerpt(&self.title, verbosity.limit(MAX_TITLE_CHARS))),
            );
            self.shown.title = Some(self.title.clone());
        }
        for diff in &diffs {
            print_diff(diff, verbosity.limit(MAX_DIFF_LINES), screen);
        }
        if !diffs.is_empty() {
            self.shown.diffs = self.diffs().cloned().collect();
        }
        self.output.print(screen);
        if is_over && !std::mem::replace(&mut self.shown.end, true) {
            match (self.status, self.exit_code) {
                (_, Some(code)) if code != 0 => {
                    screen.line(TextStyle::Red, &format!("  ✗ exit code {code}"))
                }
                (ToolCallStatus::Failed, _) => screen.line(TextStyle::Red, "  ✗ failed"),
                _ => screen.line(TextStyle::Green, "  ✓ done"),
            }
            self.input = Value::Null;
            self.content = Vec::new();
        }
        self.shown.writes = screen.writes;
    }
}

/// `text` without the Markdown fence that some agents put around all of it.
fn unfenced(text: &str) -> &str {
    if let Some(fenced) = text.strip_prefix("```")
        && let Some((_language, body)) = fenced.split_once('\n')
        && let Some(inside) = body.trim_end().strip_suffix("```")
    {
        inside
    } else {
        text
    }
}

/// The parts of a tool's raw result that are meant for reading, for a call that has no content.
fn readable(raw: &Value) -> Vec<&str> {
    const KEYS: [&str; 6] = ["result", "content", "output", "text", "error", "message"];
    match raw {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(readable).collect(),
        Value::Object(_) => KEYS.iter().flat_map(|&key| readable(&raw[key])).collect(),
        _ => Vec::new(),
    }
}

/// Prints a call's arguments, apart from those that `shown` holds already.
fn print_input(input: &Value, shown: &str, screen: &mut Screen) {
    let arguments = match input.as_object() {
        Some(object) => object.iter().map(|(name, value)| (name.as_str(), value)).collect(),
        None => vec![("input", input)],
    };
    for (name, value) in arguments {
        match value {
            Value::Null => {}
            Value::String(text) if shown.contains(text) => {}
            Value::String(text) => screen.lines(TextStyle::Plain, "  ", &format!("{name}: {text}")),
            other => screen.lines(TextStyle::Plain, "  ", &format!("{name}: {other}")),
        }
    }
}

fn print_diff(diff: &Diff, max_lines: usize, screen: &mut Screen) {
    let note = if diff.old_text.is_none() { " (new)" } else { "" };
    screen.lines(TextStyle::Bold, "  ", &format!("{}{note}", diff.path.display()));
    let old = diff.old_text.as_deref().unwrap_or_default();
    let changes = TextDiff::configure().timeout(DIFF_TIME).diff_lines(old, diff.new_text.as_str());
    let mut lines = Vec::new();
    for hunk in changes.grouped_ops(2) {
        if !lines.is_empty() {
            lines.push((TextStyle::Dim, "  ⋮ ", ""));
        }
        for change in hunk.iter().flat_map(|op| changes.iter_changes(op)) {
            lines.push(match change.tag() {
                ChangeTag::Delete => (TextStyle::Red, "  - ", change.value()),
                ChangeTag::Insert => (TextStyle::Green, "  + ", change.value()),
                ChangeTag::Equal => (TextStyle::Dim, "    ", change.value()),
            });
        }
    }
    for (style, sign, line) in lines.iter().take(max_lines) {
        screen.lines(*style, sign, line);
    }
    if lines.len() > max_lines {
        screen.line(
            TextStyle::Dim,
            &format!("  … {} more lines (--verbose shows all)", lines.len() - max_lines),
        );
    }
}
