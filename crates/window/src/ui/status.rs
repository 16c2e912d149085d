//! How a session is named, and what its status means to the person.

use std::path::Path;
use std::time::Instant;

use oriel_protocol::viewer::{Activity, SessionInfo, Unseen};
use oriel_protocol::{SessionId, Status, WaitKind};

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
    /// An agent is at work.
    Working,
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
    /// When a program in it last sent a desktop notification.
    pub notified: Option<Instant>,
}

impl Session {
    pub fn new(info: SessionInfo) -> Self {
        let mut session =
            Self { info: info.clone(), title: String::new(), activity: None, notified: None };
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
        let info = &self.info;
        let asks = info.reported || info.kind.is_some_and(|kind| kind != WaitKind::Input);
        let badge = match info.status {
            Status::AwaitingInput if asks => Badge::Blocked,
            Status::AwaitingInput => Badge::Interactive,
            Status::Running if info.reported => Badge::Working,
            Status::Running => Badge::Running,
            Status::Idle | Status::Exited if info.failed => Badge::Failed,
            Status::Idle | Status::Unknown => Badge::Idle,
            Status::Exited => Badge::Exited,
        };
        let news = match info.unseen {
            Some(_) if info.failed => Badge::NewlyFailed,
            Some(Unseen::Finished) => Badge::Done,
            Some(Unseen::Rang) => Badge::Rang,
            None => badge,
        };
        badge.max(news)
    }

    /// The status in a word or two.
    pub fn status_text(&self) -> String {
        match (self.badge(), self.info.kind, self.info.exit_code) {
            (_, _, Some(code)) => return format!("exited {code}"),
            _ if self.info.link_down.is_some() => "link down",
            (Badge::Blocked, Some(WaitKind::Permission), _) => "needs permission",
            (Badge::Blocked, Some(WaitKind::Question), _) => "has a question",
            (Badge::Blocked, Some(WaitKind::Auth), _) => "needs a sign-in",
            (Badge::Blocked, Some(WaitKind::Password), _) => "needs a password",
            (Badge::Blocked, ..) => "needs you",
            (Badge::Done, ..) => "done",
            (Badge::Rang, ..) => "rang",
            (Badge::Working, ..) => "working",
            (Badge::Running, ..) => "running",
            (Badge::Interactive, ..) => "awaits input",
            (Badge::Idle, ..) => "idle",
            (Badge::Failed | Badge::NewlyFailed, ..) => "failed",
            (Badge::Exited, ..) => "exited",
        }
        .into()
    }

    /// Its directory, with `~` for the home directory.
    pub fn directory(&self) -> String {
        let home = std::env::home_dir().unwrap_or_default();
        match Path::new(&self.info.cwd).strip_prefix(&home) {
            Ok(rest) if home.parent().is_some() && self.info.id.machine.is_none() => {
                Path::new("~").join(rest).components().as_path().display().to_string()
            }
            _ => self.info.cwd.clone(),
        }
    }
}

fn directory_name(cwd: &str) -> String {
    match Path::new(cwd) {
        path if std::env::home_dir().is_some_and(|home| home == path) => "~".into(),
        path => path.file_name().map_or(cwd.into(), |name| name.to_string_lossy().into()),
    }
}
