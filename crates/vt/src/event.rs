//! What leaves the emulator besides the screen: events for the host and replies for the program.

use std::collections::VecDeque;
use std::fmt;
use std::io::Write;

use oriel_screen::{ClipboardKind, MarkKind, Position, Progress, Size};

/// This many hold all the events that one read of 64 KiB can cause.
const MAX_EVENTS: usize = 1 << 16;
const MAX_EVENT_BYTES: usize = 8 << 20;
const MAX_REPLY_BYTES: usize = 256 << 10;

/// Something that the program did, other than drawing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// BEL, this many times with no other event in between.
    Bell(u32),
    /// The title changed. It has no control characters.
    Title(String),
    /// The URL of OSC 7, as it was sent.
    Directory(String),
    /// The path of OSC 9;9, which is on a drive of Windows.
    DriveDirectory(String),
    /// A shell mark (OSC 133).
    Mark {
        /// Which mark.
        kind: MarkKind,
        /// Where the primary screen's cursor was.
        at: Position,
        /// Everything after `133;X;`.
        params: String,
    },
    /// OSC 9, 99 or 777. Neither text has control characters.
    Notification {
        /// The title, which may be empty.
        title: String,
        /// The body, which may be empty.
        body: String,
    },
    /// The progress report (OSC 9;4) changed or ended.
    Progress(Option<Progress>),
    /// The body of a program status report (OSC 7501).
    Report(String),
    /// The body of a report of the command that resumes a program (OSC 7577), not yet verified.
    Resume(String),
    /// OSC 52 sets a selection.
    ClipboardStore {
        /// Which one.
        kind: ClipboardKind,
        /// Its new content.
        text: String,
    },
    /// OSC 52 asks for a selection, and the options allow it. Answer with
    /// [`clipboard_reply`](crate::clipboard_reply).
    ClipboardLoad(ClipboardKind),
    /// The program has resized the screen, which only `test_reports` allows.
    ResizeRequest(Size),
    /// The program has cleared the history.
    HistoryCleared,
    /// An image has been taken in, so that the terminal may need more memory.
    ImageStored,
    /// RIS has reset the whole terminal.
    Reset,
}

impl Event {
    fn bytes(&self) -> usize {
        match self {
            Self::Title(text)
            | Self::Directory(text)
            | Self::DriveDirectory(text)
            | Self::Report(text)
            | Self::Resume(text)
            | Self::Mark { params: text, .. }
            | Self::ClipboardStore { text, .. } => text.len(),
            Self::Notification { title, body } => title.len() + body.len(),
            _ => 0,
        }
    }
}

/// Events and replies that nobody has taken yet. Both are bounded.
#[derive(Debug, Default)]
pub struct Outbox {
    events: VecDeque<Event>,
    event_bytes: usize,
    replies: Vec<u8>,
}

impl Outbox {
    /// Queues an event. A full queue drops its oldest, because the newest tell the present state.
    pub fn event(&mut self, event: Event) {
        if let (Event::Bell(more), Some(Event::Bell(count))) = (&event, self.events.back_mut()) {
            *count = count.saturating_add(*more);
            return;
        }
        self.event_bytes += event.bytes();
        self.events.push_back(event);
        while self.events.len() > MAX_EVENTS || self.event_bytes > MAX_EVENT_BYTES {
            self.event_bytes -= self.events.pop_front().map_or(0, |event| event.bytes());
        }
    }

    /// Queues a reply, whole or not at all.
    pub fn reply(&mut self, reply: fmt::Arguments<'_>) {
        if self.replies.len() < MAX_REPLY_BYTES {
            let _ = self.replies.write_fmt(reply);
        }
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        self.event_bytes = 0;
        std::mem::take(&mut self.events).into()
    }

    pub fn take_replies(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.replies)
    }
}
