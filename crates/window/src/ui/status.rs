//! How a session is named, and what its status means to the person.

use std::borrow::Cow;
use std::path::Path;
use std::time::Instant;

use oriel_protocol::viewer::{Activity, SessionInfo, Unseen};
use oriel_protocol::{Checkout, SessionId, Status, WaitKind};

/// A status at a glance, least urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Badge {
    Idle,
    Exited,
    /// A program such as an editor waits for keys, which is no news.
    Interactive,
    /// Its last command or turn failed, or the program itself did.
    Failed,
    Running,
    /// A job seems to wait at a prompt. That may be a question, or only a REPL.
    Prompting,
    /// An agent is at work.
    Working,
    /// The link to its machine is down.
    LinkDown,
    /// It rang or sent a notification, unseen.
    Rang,
    /// It finished, unseen.
    Done,
    /// It failed, unseen.
    NewlyFailed,
    /// It cannot go on without the person.
    Blocked,
}

impl Badge {
    /// Whether the person has yet to attend to it.
    pub fn is_news(self) -> bool {
        self >= Self::Rang
    }
}

/// An agent's latest use of a session, and until when the window shows it.
#[derive(Clone, Copy)]
pub struct RecentActivity {
    pub kind: Activity,
    pub until: Instant,
}

/// Any session of the host, shown here or not.
pub struct Session {
    pub info: SessionInfo,
    pub title: String,
    pub activity: Option<RecentActivity>,
}

impl Session {
    pub fn new(info: SessionInfo) -> Self {
        let mut session = Self { info: info.clone(), title: String::new(), activity: None };
        session.update(info);
        session
    }

    /// Returns whether anything changed that the window shows.
    pub fn update(&mut self, mut info: SessionInfo) -> bool {
        // A spinner is cut from the title, since each of its steps would cost a frame, and the badge
        // already shows that the program is at work.
        let spinner = |glyph| matches!(glyph, '\u{2800}'..='\u{28ff}' | '◐'..='◓' | '✳' | ' ');
        let blinker = ["[ ! ]", "[ . ]"].iter().find_map(|mark| info.title.strip_prefix(mark));
        info.title =
            blinker.unwrap_or(&info.title).trim_start_matches(spinner).trim_end().to_owned();
        self.title = match &info.name {
            Some(name) => name.clone(),
            None if !info.title.is_empty() => info.title.clone(),
            None if info.status == Status::Idle && !info.reported && !info.cwd.is_empty() => {
                format!("{} · {}", directory_name(&info.cwd), info.foreground)
            }
            None if !info.foreground.is_empty() => info.foreground.clone(),
            None if !info.cwd.is_empty() => directory_name(&info.cwd),
            None => SessionId::local(info.id.number).to_string(),
        };
        if let Some(machine) = info.id.machine {
            self.title = format!("{machine}: {}", self.title);
        }
        let changed = self.info != info;
        self.info = info;
        changed
    }

    pub fn badge(&self) -> Badge {
        let news = match self.info.unseen {
            Some(_) if self.info.failed => Badge::NewlyFailed,
            Some(Unseen::Finished) => Badge::Done,
            Some(Unseen::Rang) => Badge::Rang,
            None => Badge::Idle,
        };
        let status = self.status_badge();
        if status == Badge::LinkDown { status } else { status.max(news) }
    }

    /// The badge that it has once the person has seen it.
    fn status_badge(&self) -> Badge {
        let info = &self.info;
        let asks = info.reported || info.kind.is_some_and(|kind| kind != WaitKind::Input);
        match info.status {
            Status::AwaitingInput if asks => Badge::Blocked,
            Status::AwaitingInput if info.message.is_some() => Badge::Prompting,
            Status::AwaitingInput => Badge::Interactive,
            Status::Running if info.reported => Badge::Working,
            Status::Running => Badge::Running,
            Status::Idle | Status::Exited if info.failed => Badge::Failed,
            Status::Idle => Badge::Idle,
            Status::Unknown => Badge::LinkDown,
            Status::Exited => Badge::Exited,
        }
    }

    /// Whether it belongs in the sidebar: it runs, has a pane, or has failed unseen.
    pub fn is_current(&self) -> bool {
        self.info.status != Status::Exited
            || self.info.in_window
            || self.badge() == Badge::NewlyFailed
    }

    /// Whether it matters how long it has had its status. At a prompt or in an editor it does not.
    pub fn has_age(&self) -> bool {
        let is_at_rest = matches!(self.status_badge(), Badge::Idle | Badge::Interactive);
        let matters = !is_at_rest || self.info.reported || self.badge() == Badge::Done;
        matters && self.info.status != Status::Unknown
    }

    /// The word that goes before that time.
    pub fn state_word(&self) -> &'static str {
        // The time is that of the status, not of the bell.
        let badge = if self.badge() == Badge::Rang { self.status_badge() } else { self.badge() };
        match badge {
            Badge::LinkDown => "unknown",
            Badge::Blocked | Badge::Prompting => "waiting",
            Badge::Failed | Badge::NewlyFailed => "failed",
            Badge::Done => "done",
            Badge::Working => "working",
            Badge::Running => "running",
            Badge::Exited => "exited",
            Badge::Idle | Badge::Interactive | Badge::Rang => "idle",
        }
    }

    /// What it asks or has last said.
    pub fn message(&self) -> Option<Cow<'_, str>> {
        if let Some(reason) = &self.info.link_down {
            return Some(format!("Link down: {reason}").into());
        }
        let fallback = || (self.badge() == Badge::Blocked).then(|| self.status_text().into());
        self.info.message.as_deref().map(Cow::from).or_else(fallback)
    }

    /// The machine that it runs on, unless that is this one.
    pub fn machine(&self) -> Option<String> {
        self.info.id.machine.map(|machine| machine.to_string())
    }

    /// Its title, for a place that names its machine already.
    pub fn title_without_machine(&self) -> &str {
        let prefix = self.machine().map(|machine| format!("{machine}: ")).unwrap_or_default();
        self.title.strip_prefix(&prefix).unwrap_or(&self.title)
    }

    /// The name of its tab, unless its title begins with that.
    pub fn tab_name(&self) -> Option<&str> {
        let first_part = self.title.split(" · ").next();
        self.info.tab_name.as_deref().filter(|name| Some(*name) != first_part)
    }

    /// Its title, after the name of its tab.
    pub fn full_title(&self) -> String {
        match self.tab_name() {
            Some(name) => format!("{name} · {}", self.title),
            None => self.title.clone(),
        }
    }

    /// All that the sidebar's filter looks through.
    pub fn searchable_text(&self) -> String {
        let checkout = self.info.checkout.as_ref();
        let words = [
            &*self.full_title(),
            &self.info.id.to_string(),
            checkout.map_or("", Checkout::repository_name),
            checkout.and_then(Checkout::head_name).unwrap_or_default(),
            &self.directory(),
            &self.info.foreground,
            self.state_word(),
            &self.status_text(),
            self.info.message.as_deref().unwrap_or_default(),
        ];
        words.join(" ")
    }

    /// The status in a word or two.
    pub fn status_text(&self) -> String {
        match (self.badge(), self.info.kind, self.info.exit_code) {
            (_, _, Some(code)) => return format!("exited {code}"),
            (Badge::Blocked, ..) => self.info.need().unwrap_or("needs you"),
            (Badge::LinkDown, ..) => "link down",
            (Badge::Done, ..) => "done",
            (Badge::Rang, ..) => "rang",
            (Badge::Working, ..) => "working",
            (Badge::Running, ..) => "running",
            (Badge::Interactive | Badge::Prompting, ..) => "awaits input",
            (Badge::Idle, ..) => "idle",
            (Badge::Failed | Badge::NewlyFailed, ..) => "failed",
            (Badge::Exited, ..) => "exited",
        }
        .into()
    }

    /// Its directory, with `~` for the home directory.
    pub fn directory(&self) -> String {
        match self.info.id.machine {
            Some(_) => self.info.cwd.clone(),
            None => with_tilde(Path::new(&self.info.cwd)),
        }
    }
}

/// A path with `~` for the home directory.
pub fn with_tilde(path: &Path) -> String {
    let home = std::env::home_dir().unwrap_or_default();
    match path.strip_prefix(&home) {
        Ok(rest) if home.parent().is_some() => {
            Path::new("~").join(rest).components().as_path().display().to_string()
        }
        _ => path.display().to_string(),
    }
}

fn directory_name(cwd: &str) -> String {
    match Path::new(cwd) {
        path if std::env::home_dir().is_some_and(|home| home == path) => "~".into(),
        path => path.file_name().map_or(cwd.into(), |name| name.to_string_lossy().into()),
    }
}
