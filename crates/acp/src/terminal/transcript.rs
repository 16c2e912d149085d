//! Prints the client's events as a conversation that a person can read.

use std::collections::{HashSet, VecDeque};

use agent_client_protocol::v1::schema::{
    ContentBlock, ContentChunk, EmbeddedResourceResource, MessageId, NoticeSeverity, Plan,
    PlanEntryStatus, SessionId, SessionInfo, SessionUpdate, StopReason, UsageUpdate,
};
use oriel_screen::text::excerpt;

use super::dialog::Dialog;
use super::screen::{Screen, TextStyle};
use super::tools::Tools;
use crate::Verbosity;
use crate::event::{Answerer, Choice, Event, Opening, QuestionId, Source};
use crate::operation::Code;
use crate::options::AgentOption;

/// How many different log lines are printed unasked.
const MAX_NOTED: usize = 10;
/// How much of a prompt is repeated.
const MAX_ECHO_BYTES: usize = 4000;

pub struct Transcript {
    pub screen: Screen,
    pub tools: Tools,
    /// The open questions. Only the first is on the screen.
    pub dialogs: VecDeque<Dialog>,
    verbosity: Verbosity,
    /// Whose text came last.
    session: Option<SessionId>,
    streaming: Option<Streaming>,
    options: Vec<AgentOption>,
    usage: Option<UsageUpdate>,
    /// The log lines that have been printed unasked.
    noted: HashSet<String>,
}

/// The message whose chunks are being printed.
struct Streaming {
    style: TextStyle,
    id: Option<MessageId>,
    /// The screen's count of writes just after its last chunk.
    writes: u64,
}

impl Transcript {
    pub fn new(screen: Screen, verbosity: Verbosity) -> Self {
        Self {
            screen,
            tools: Tools::new(verbosity),
            dialogs: VecDeque::new(),
            verbosity,
            session: None,
            streaming: None,
            options: Vec::new(),
            usage: None,
            noted: HashSet::new(),
        }
    }

    /// During a login the agent's standard error is shown, as it may hold an address to open.
    pub fn print(&mut self, event: &Event, logging_in: bool) {
        match event {
            Event::Initialized(hello) => {
                let name = hello.agent.as_ref().map_or("The agent".to_owned(), |agent| {
                    format!("{} {}", agent.title.as_ref().unwrap_or(&agent.name), agent.version)
                });
                self.say(
                    TextStyle::Dim,
                    &format!("{} is connected. /help lists the commands.", name.trim()),
                );
            }
            Event::Authenticated { .. } => self.say(TextStyle::Dim, "Logged in."),
            Event::Opened { session, how } => {
                let how = match how {
                    Opening::New => "New",
                    Opening::Load => "Loaded",
                    Opening::Resume => "Resumed",
                    Opening::Fork => "Forked into",
                };
                self.say(TextStyle::Dim, &format!("{how} conversation {session}"));
                self.session = Some(session.clone());
                self.options = Vec::new();
            }
            Event::MemoryLost { session, message } => {
                let what = format!("Conversation {session} could not be brought back: {message}");
                self.say(
                    TextStyle::Yellow,
                    &format!("{what}\nIts memory is gone. Starting a new conversation."),
                );
            }
            Event::Switched { session } => self.switch_to(session),
            Event::Closed { session } => {
                self.say(TextStyle::Dim, &format!("Closed conversation {session}"))
            }
            Event::Listed { sessions, truncated } => self.list(sessions, *truncated),
            Event::Options { options, .. } => self.options(options),
            Event::Queued { position, .. } => {
                self.say(TextStyle::Dim, &format!("Queued as number {position}."))
            }
            Event::TurnStarted { session, text, .. } => {
                self.switch_to(session);
                self.echo(text);
            }
            Event::Update { session, history, update } => self.update(session, *history, update),
            Event::TurnEnded { stop_reason, .. } => self.end_turn(*stop_reason),
            Event::Question(question) => self.dialogs.push_back(Dialog::new(question.clone())),
            Event::Answered { question, by, choice } => {
                self.answered(*question, *by, choice.as_ref())
            }
            Event::Failed { error, .. } => match error.code {
                // The ending is printed once, instead of once for each operation that it cut off.
                Code::Ended => {}
                Code::Cancelled => {
                    self.say(TextStyle::Dim, &format!("Cancelled: {}.", error.message))
                }
                _ => self.say(TextStyle::Red, &format!("Error: {}", error.message)),
            },
            Event::Log { source, message } => {
                let is_new = *source == Source::Client
                    && self.noted.len() < MAX_NOTED
                    && self.noted.insert(message.clone());
                if is_new || self.verbosity == Verbosity::Full || logging_in {
                    self.say(TextStyle::Dim, &format!("({message})"));
                }
            }
            Event::Ended(_) => self.tools.finish(&mut self.screen),
            Event::Done { .. } | Event::Status(_) => {}
        }
        if let Some(dialog) = self.dialogs.front_mut() {
            dialog.introduce(&mut self.tools, &mut self.screen);
        }
    }

    pub fn say(&mut self, style: TextStyle, text: &str) {
        self.tools.print_held(&mut self.screen);
        self.screen.line(style, text);
    }

    /// Repeats what the person sent.
    pub fn echo(&mut self, text: &str) {
        let shown = &text[..text.floor_char_boundary(MAX_ECHO_BYTES)];
        self.screen.paragraph();
        self.screen.lines(TextStyle::Bold, "> ", shown);
        if shown.len() < text.len() {
            self.screen
                .line(TextStyle::Dim, &format!("> … and {} more bytes", text.len() - shown.len()));
        }
    }

    /// Says so when text is about to come from another conversation than the last.
    fn switch_to(&mut self, session: &SessionId) {
        if self.session.as_ref().is_some_and(|last| last != session) {
            self.say(TextStyle::Dim, &format!("In conversation {session}:"));
        }
        self.session = Some(session.clone());
    }

    fn update(&mut self, session: &SessionId, history: bool, update: &SessionUpdate) {
        match update {
            SessionUpdate::UsageUpdate(usage) => {
                self.usage = Some(usage.clone());
                return;
            }
            SessionUpdate::SessionInfoUpdate(info) => {
                if let Some(title) = info.title.value() {
                    self.screen.set_title(title);
                }
                return;
            }
            SessionUpdate::AvailableCommandsUpdate(_) => return,
            _ => self.switch_to(session),
        }
        match update {
            SessionUpdate::AgentMessageChunk(chunk) => self.stream(TextStyle::Plain, "", chunk),
            SessionUpdate::AgentThoughtChunk(chunk) => {
                self.stream(TextStyle::Thought, "Thinking: ", chunk)
            }
            // Outside history this repeats the prompt, which is on the screen already.
            SessionUpdate::UserMessageChunk(chunk) if history => {
                self.stream(TextStyle::Bold, "> ", chunk)
            }
            SessionUpdate::ToolCall(call) => {
                self.tools.restart(&call.tool_call_id);
                self.tools.update(call.clone().into(), &mut self.screen);
            }
            SessionUpdate::ToolCallUpdate(call) => {
                self.tools.update(call.clone(), &mut self.screen)
            }
            SessionUpdate::Plan(plan) => self.plan(plan),
            SessionUpdate::Notice(notice) => {
                let style = if notice.severity == NoticeSeverity::Info {
                    TextStyle::Dim
                } else {
                    TextStyle::Yellow
                };
                self.say(style, &notice.title);
                if let Some(description) = &notice.description {
                    self.say(style, description);
                }
            }
            _ => {}
        }
    }

    fn stream(&mut self, style: TextStyle, label: &str, chunk: &ContentChunk) {
        let text = content_text(&chunk.content);
        let goes_on = self.streaming.as_ref().is_some_and(|last| {
            last.style == style && last.id == chunk.message_id && last.writes == self.screen.writes
        });
        if !goes_on && text.trim().is_empty() {
            return;
        }
        let before = self.screen.writes;
        self.tools.print_held(&mut self.screen);
        if goes_on && before == self.screen.writes {
            self.screen.write(style, &text);
        } else {
            self.screen.paragraph();
            // A single leading space only separated this from earlier text, so it is dropped.
            // Several are indentation, and stay.
            let text = text.trim_start_matches('\n');
            let text = text.strip_prefix(' ').filter(|rest| !rest.starts_with(' ')).unwrap_or(text);
            self.screen.write(style, &format!("{label}{text}"));
        }
        self.streaming =
            Some(Streaming { style, id: chunk.message_id.clone(), writes: self.screen.writes });
    }

    fn plan(&mut self, plan: &Plan) {
        self.say(TextStyle::Bold, "Plan");
        for entry in &plan.entries {
            let (style, mark) = match entry.status {
                PlanEntryStatus::Completed => (TextStyle::Dim, 'x'),
                PlanEntryStatus::InProgress => (TextStyle::Cyan, '>'),
                _ => (TextStyle::Plain, ' '),
            };
            self.screen.lines(style, "  ", &format!("[{mark}] {}", entry.content));
        }
    }

    fn end_turn(&mut self, reason: StopReason) {
        self.tools.finish(&mut self.screen);
        match reason {
            StopReason::Cancelled => self.say(TextStyle::Dim, "Cancelled."),
            StopReason::Refusal => self.say(TextStyle::Red, "The agent refused to go on."),
            StopReason::MaxTokens => {
                self.say(TextStyle::Yellow, "The agent stopped at its limit of tokens.")
            }
            StopReason::MaxTurnRequests => {
                self.say(TextStyle::Yellow, "The agent stopped at its limit of requests.")
            }
            _ => self.screen.end_line(),
        }
        if let Some(UsageUpdate { used, size, cost, .. }) = self.usage.take() {
            let cost = cost.map(|cost| format!(", {:.2} {} so far", cost.amount, cost.currency));
            self.say(
                TextStyle::Dim,
                &format!("Context: {used} of {size} tokens{}", cost.unwrap_or_default()),
            );
        }
    }

    fn answered(&mut self, question: QuestionId, by: Answerer, choice: Option<&Choice>) {
        let place = self.dialogs.iter().position(|dialog| dialog.question.number == question);
        let Some(mut dialog) = place.and_then(|place| self.dialogs.remove(place)) else { return };
        dialog.introduce(&mut self.tools, &mut self.screen);
        let outcome = match (by, choice) {
            (Answerer::Person, Some(choice)) => choice.name.clone(),
            (Answerer::Person, None) => "sent".to_owned(),
            (Answerer::Policy, choice) => {
                format!("{} (by --permissions)", choice.map_or("Refused", |c| &c.name))
            }
            (Answerer::Cancel, _) => "cancelled".to_owned(),
            (Answerer::Agent, _) => "withdrawn by the agent".to_owned(),
        };
        self.screen.lines(TextStyle::Plain, "  → ", &outcome);
    }

    /// Prints the model and mode at first, and later whatever changes.
    fn options(&mut self, options: &[AgentOption]) {
        let is_new =
            |option: &&AgentOption| match self.options.iter().find(|old| old.id == option.id) {
                Some(old) => old.current != option.current,
                None => option.is_called("model") || option.is_called("mode"),
            };
        let changes = options.iter().filter(is_new).map(|option| {
            let choice = Choice::named(&option.choices, &option.current);
            format!("{}: {}", option.name, choice.map_or(&option.current, |choice| &choice.name))
        });
        let changes: Vec<_> = changes.collect();
        if !changes.is_empty() {
            self.say(TextStyle::Dim, &changes.join(", "));
        }
        self.options = options.to_vec();
    }

    fn list(&mut self, sessions: &[SessionInfo], truncated: bool) {
        for SessionInfo { session_id, updated_at, title, .. } in sessions {
            let [time, title] =
                [updated_at, title].map(|text| excerpt(text.as_deref().unwrap_or_default(), 80));
            self.say(TextStyle::Plain, format!("  {session_id}  {time}  {title}").trim_end());
        }
        if truncated {
            self.say(TextStyle::Dim, "The agent has more than these.");
        } else if sessions.is_empty() {
            self.say(TextStyle::Plain, "The agent has no conversations in this directory.");
        }
    }
}

/// A piece of content as text. What is not text is named.
pub fn content_text(content: &ContentBlock) -> String {
    match content {
        ContentBlock::Text(text) => text.text.clone(),
        ContentBlock::Image(image) => format!("[image, {}]", image.mime_type),
        ContentBlock::Audio(audio) => format!("[audio, {}]", audio.mime_type),
        ContentBlock::ResourceLink(link) => format!("{} <{}>", link.name, link.uri),
        ContentBlock::Resource(embedded) => match &embedded.resource {
            EmbeddedResourceResource::TextResourceContents(text) => text.text.clone(),
            _ => "[binary resource]".to_owned(),
        },
        _ => "[unknown content]".to_owned(),
    }
}
