//! Prints the client's events as a conversation that a person can read.

use std::collections::{HashSet, VecDeque};

use agent_client_protocol::v1::schema::{
    ContentBlock, ContentChunk, EmbeddedResourceResource, MessageId, NoticeSeverity, Plan,
    PlanEntryStatus, SessionId, SessionInfo, SessionUpdate, StopReason, UsageUpdate,
};

use super::dialog::Dialog;
use super::screen::{Ink, Screen};
use super::tools::Tools;
use crate::event::{Answerer, Choice, Event, Opening, Source};
use crate::operation::Code;
use crate::options::AgentOption;
use oriel_screen::text::excerpt;

/// How many different log lines are printed unasked.
const MAX_NOTED: usize = 10;
/// How much of a prompt is repeated.
const MAX_ECHO_BYTES: usize = 4000;

pub struct Transcript {
    pub screen: Screen,
    pub tools: Tools,
    /// The open questions. Only the first is on the screen.
    pub dialogs: VecDeque<Dialog>,
    verbose: bool,
    /// Whose text came last.
    session: Option<SessionId>,
    /// The message being streamed, and the screen's count of writes after its last chunk.
    streaming: Option<(Ink, Option<MessageId>, u64)>,
    options: Vec<AgentOption>,
    usage: Option<UsageUpdate>,
    noted: HashSet<String>,
}

impl Transcript {
    pub fn new(screen: Screen, verbose: bool) -> Self {
        Self {
            screen,
            tools: Tools::new(verbose),
            dialogs: VecDeque::new(),
            verbose,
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
                    Ink::Dim,
                    &format!("{} is connected. /help lists the commands.", name.trim()),
                );
            }
            Event::Authenticated { .. } => self.say(Ink::Dim, "Logged in."),
            Event::Opened { session, how } => {
                let how = match how {
                    Opening::New => "New",
                    Opening::Load => "Loaded",
                    Opening::Resume => "Resumed",
                    Opening::Fork => "Forked into",
                };
                self.say(Ink::Dim, &format!("{how} conversation {session}"));
                (self.session, self.options) = (Some(session.clone()), Vec::new());
            }
            Event::MemoryLost { session, message } => {
                let what = format!("Conversation {session} could not be brought back: {message}");
                self.say(
                    Ink::Yellow,
                    &format!("{what}\nIts memory is gone. Starting a new conversation."),
                );
            }
            Event::Switched { session } => self.turn_to(session),
            Event::Closed { session } => {
                self.say(Ink::Dim, &format!("Closed conversation {session}"))
            }
            Event::Listed { sessions, truncated } => self.list(sessions, *truncated),
            Event::Options { options, .. } => self.options(options),
            Event::Queued { position, .. } => {
                self.say(Ink::Dim, &format!("Queued as number {position}."))
            }
            Event::TurnStarted { session, text, .. } => {
                self.turn_to(session);
                self.echo(text);
            }
            Event::Update { session, history, update } => self.update(session, *history, update),
            Event::TurnEnded { stop_reason, .. } => self.end_turn(*stop_reason),
            Event::Question(question) => self.dialogs.push_back(Dialog::new(question.clone())),
            Event::Answered { question, by, choice } => {
                self.answered(*question, *by, choice.as_ref())
            }
            Event::Failed { error, .. } => match error.code {
                // The ending says it once for all.
                Code::Ended => {}
                Code::Cancelled => self.say(Ink::Dim, &format!("Cancelled: {}.", error.message)),
                _ => self.say(Ink::Red, &format!("Error: {}", error.message)),
            },
            Event::Log { source, message } => {
                let is_news = *source == Source::Client
                    && self.noted.len() < MAX_NOTED
                    && self.noted.insert(message.clone());
                if is_news || self.verbose || logging_in {
                    self.say(Ink::Dim, &format!("({message})"));
                }
            }
            Event::Ended(_) => self.tools.finish(&mut self.screen),
            Event::Done { .. } | Event::Status(_) => {}
        }
        if let Some(dialog) = self.dialogs.front_mut() {
            dialog.introduce(&mut self.tools, &mut self.screen);
        }
    }

    pub fn say(&mut self, ink: Ink, text: &str) {
        self.tools.release(&mut self.screen);
        self.screen.line(ink, text);
    }

    /// Repeats what the person sent.
    pub fn echo(&mut self, text: &str) {
        let shown = &text[..text.floor_char_boundary(MAX_ECHO_BYTES)];
        self.screen.paragraph();
        self.screen.lines(Ink::Bold, "> ", shown);
        if shown.len() < text.len() {
            self.screen.line(Ink::Dim, &format!("> … and {} more bytes", text.len() - shown.len()));
        }
    }

    fn turn_to(&mut self, session: &SessionId) {
        if self.session.as_ref().is_some_and(|last| last != session) {
            self.say(Ink::Dim, &format!("In conversation {session}:"));
        }
        self.session = Some(session.clone());
    }

    fn update(&mut self, session: &SessionId, history: bool, update: &SessionUpdate) {
        match update {
            SessionUpdate::UsageUpdate(usage) => return self.usage = Some(usage.clone()),
            SessionUpdate::SessionInfoUpdate(info) => {
                return info.title.value().iter().for_each(|title| self.screen.set_title(title));
            }
            SessionUpdate::AvailableCommandsUpdate(_) => return,
            _ => self.turn_to(session),
        }
        match update {
            SessionUpdate::AgentMessageChunk(chunk) => self.stream(Ink::Plain, "", chunk),
            SessionUpdate::AgentThoughtChunk(chunk) => {
                self.stream(Ink::Thought, "Thinking: ", chunk)
            }
            // Outside history this repeats the prompt, which is on the screen already.
            SessionUpdate::UserMessageChunk(chunk) if history => {
                self.stream(Ink::Bold, "> ", chunk)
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
                let ink =
                    if notice.severity == NoticeSeverity::Info { Ink::Dim } else { Ink::Yellow };
                [Some(&notice.title), notice.description.as_ref()]
                    .into_iter()
                    .flatten()
                    .for_each(|text| self.say(ink, text));
            }
            _ => {}
        }
    }

    fn stream(&mut self, ink: Ink, label: &str, chunk: &ContentChunk) {
        let text = words(&chunk.content);
        let goes_on = self.streaming.as_ref().is_some_and(|(last_ink, id, at)| {
            (*last_ink, id, *at) == (ink, &chunk.message_id, self.screen.writes)
        });
        if !goes_on && text.trim().is_empty() {
            return;
        }
        let before = self.screen.writes;
        self.tools.release(&mut self.screen);
        if goes_on && before == self.screen.writes {
            self.screen.write(ink, &text);
        } else {
            self.screen.paragraph();
            // One space only joined this to the text before; more are indentation.
            let text = text.trim_start_matches('\n');
            let text = text.strip_prefix(' ').filter(|rest| !rest.starts_with(' ')).unwrap_or(text);
            self.screen.write(ink, &format!("{label}{text}"));
        }
        self.streaming = Some((ink, chunk.message_id.clone(), self.screen.writes));
    }

    fn plan(&mut self, plan: &Plan) {
        self.say(Ink::Bold, "Plan");
        for entry in &plan.entries {
            let (ink, mark) = match entry.status {
                PlanEntryStatus::Completed => (Ink::Dim, 'x'),
                PlanEntryStatus::InProgress => (Ink::Cyan, '>'),
                _ => (Ink::Plain, ' '),
            };
            self.screen.lines(ink, "  ", &format!("[{mark}] {}", entry.content));
        }
    }

    fn end_turn(&mut self, reason: StopReason) {
        self.tools.finish(&mut self.screen);
        match reason {
            StopReason::Cancelled => self.say(Ink::Dim, "Cancelled."),
            StopReason::Refusal => self.say(Ink::Red, "The agent refused to go on."),
            StopReason::MaxTokens => {
                self.say(Ink::Yellow, "The agent stopped at its limit of tokens.")
            }
            StopReason::MaxTurnRequests => {
                self.say(Ink::Yellow, "The agent stopped at its limit of requests.")
            }
            _ => self.screen.end_line(),
        }
        if let Some(UsageUpdate { used, size, cost, .. }) = self.usage.take() {
            let cost = cost.map(|cost| format!(", {:.2} {} so far", cost.amount, cost.currency));
            self.say(
                Ink::Dim,
                &format!("Context: {used} of {size} tokens{}", cost.unwrap_or_default()),
            );
        }
    }

    fn answered(&mut self, question: u64, by: Answerer, choice: Option<&Choice>) {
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
        self.screen.lines(Ink::Plain, "  → ", &outcome);
    }

    /// Prints the model and mode at first, and later whatever changes.
    fn options(&mut self, options: &[AgentOption]) {
        let is_news =
            |option: &&AgentOption| match self.options.iter().find(|old| old.id == option.id) {
                Some(old) => old.current != option.current,
                None => option.is_called("model") || option.is_called("mode"),
            };
        let news = options.iter().filter(is_news).map(|option| {
            let choice = Choice::named(&option.choices, &option.current);
            format!("{}: {}", option.name, choice.map_or(&option.current, |choice| &choice.name))
        });
        let news: Vec<_> = news.collect();
        if !news.is_empty() {
            self.say(Ink::Dim, &news.join(", "));
        }
        self.options = options.to_vec();
    }

    fn list(&mut self, sessions: &[SessionInfo], truncated: bool) {
        for SessionInfo { session_id, updated_at, title, .. } in sessions {
            let [time, title] =
                [updated_at, title].map(|text| excerpt(text.as_deref().unwrap_or_default(), 80));
            self.say(Ink::Plain, format!("  {session_id}  {time}  {title}").trim_end());
        }
        if truncated {
            self.say(Ink::Dim, "The agent has more than these.");
        } else if sessions.is_empty() {
            self.say(Ink::Plain, "The agent has no conversations in this directory.");
        }
    }
}

/// A piece of content as text. What is not text is named.
pub fn words(content: &ContentBlock) -> String {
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
