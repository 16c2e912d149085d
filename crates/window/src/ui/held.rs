//! The person's input, in order, and what it waits for.
//!
//! The host carries out a new tab or a change of focus, and a paste waits for the clipboard. Keys
//! and clicks that follow are held until then, so that they never meet a layout that is about to
//! change, reach the wrong pane, or overtake each other. Another machine may take long, so a click or
//! a key of the window's own ends a wait that has become slow.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use oriel_protocol::viewer::ToHost;
use oriel_render::Point;
use oriel_screen::{KeyAction, Mods, MouseButton};

use super::messages::Topic;
use super::{Assisted, Phase, Typed, Ui};
use crate::input::pointer::Notches;

/// After this long, the person has seen that nothing happens.
const SLOW: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(5);

/// Something that the pointer did, or a change of the keys that alter its meaning.
#[derive(Clone, Copy, Debug)]
pub enum Pointed {
    Moved(Point),
    Left,
    Pressed(MouseButton),
    Released(MouseButton),
    Wheel(Notches),
    Mods(Mods),
}

enum Event {
    Typed(Typed),
    Assisted(Assisted),
    Pointed { pointed: Pointed, time: Instant },
}

/// What the events wait for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Awaited {
    /// An answer that this machine can give.
    Answer,
    /// The closing of a pane, which may be another machine's.
    Closing,
    /// A new pane, which the keys are meant for.
    Pane,
}

impl Awaited {
    pub fn after(request: &ToHost) -> Self {
        match request {
            ToHost::Spawn { .. } | ToHost::Read { .. } => Self::Pane,
            ToHost::Close { .. } => Self::Closing,
            _ => Self::Answer,
        }
    }
}

/// Input that has not been acted on yet.
pub(super) struct Held {
    events: VecDeque<Event>,
    /// How many answers must still come before the events are delivered.
    answers_due: u32,
    /// What the latest of them is, and since when it has been due.
    awaited: Awaited,
    since: Instant,
}

impl Held {
    pub fn new(now: Instant) -> Self {
        Self { events: VecDeque::new(), answers_due: 0, awaited: Awaited::Answer, since: now }
    }

    /// Holds further input until [`Ui::answer_came`] is called.
    pub fn wait_for(&mut self, awaited: Awaited, now: Instant) {
        self.answers_due += 1;
        self.awaited = awaited;
        self.since = now;
    }

    pub fn is_waiting(&self) -> bool {
        self.answers_due > 0
    }

    /// The pane that the keys are meant for is there.
    pub fn pane_came(&mut self) {
        if self.awaited == Awaited::Pane {
            self.awaited = Awaited::Answer;
        }
    }

    /// The answers that are due will not come.
    pub fn expect_no_answers(&mut self) {
        self.answers_due = 0;
    }

    /// It is no longer known which pane the keys and clicks were meant for. Where the pointer went
    /// and what was let go still holds.
    pub fn drop_keys_and_clicks(&mut self) {
        self.events.retain(|event| match event {
            Event::Typed(_) | Event::Assisted(_) => false,
            Event::Pointed { pointed, .. } => {
                !matches!(pointed, Pointed::Pressed(_) | Pointed::Wheel(_))
            }
        });
    }

    /// Whether the next event will add text, not counting releases of keys.
    pub fn has_letter_next(&self) -> bool {
        for event in &self.events {
            match event {
                Event::Typed(Typed::Key(key)) if key.action == KeyAction::Release => {}
                Event::Typed(Typed::Key(key)) => return key.text.is_some() && key.mods.is_empty(),
                _ => return false,
            }
        }
        false
    }

    /// When the wait becomes slow, and after that when it is given up. Keys for a new pane have no
    /// other place to go, so they wait until it comes or fails.
    pub fn next_deadline(&self, now: Instant) -> Option<Instant> {
        let slow_at = Some(self.since + SLOW).filter(|slow_at| now < *slow_at);
        slow_at.or(self.give_up_at()).filter(|_| self.is_waiting())
    }

    fn give_up_at(&self) -> Option<Instant> {
        (self.awaited != Awaited::Pane).then_some(self.since + LONGEST_WAIT)
    }
}

impl Ui {
    pub fn typed(&mut self, typed: Typed) {
        if self.connection.phase != Phase::Closing {
            self.held.events.push_back(Event::Typed(typed));
            self.deliver_held();
        }
    }

    pub fn pointed(&mut self, pointed: Pointed) {
        self.held.events.push_back(Event::Pointed { pointed, time: self.now });
        self.deliver_held();
    }

    pub fn assisted(&mut self, request: Assisted) {
        self.held.events.push_back(Event::Assisted(request));
        self.deliver_held();
    }

    pub(super) fn answer_came(&mut self) {
        if self.held.answers_due == 1 && self.held.awaited == Awaited::Pane {
            // The pane has failed to open.
            self.refuse_keys();
        }
        self.held.answers_due = self.held.answers_due.saturating_sub(1);
        if self.held.answers_due == 0 {
            self.end_toast(Topic::Waiting);
            self.exit_if_done();
        }
        self.deliver_held();
    }

    pub(super) fn stop_waiting_if_overdue(&mut self) {
        let is_overdue = self.held.give_up_at().is_some_and(|time| time <= self.now);
        if !self.held.is_waiting() || !is_overdue {
            return self.follow_slow_wait();
        }
        if self.held.awaited == Awaited::Closing {
            return self.stop_waiting_for_host();
        }
        self.held.answers_due = 1;
        self.held.drop_keys_and_clicks();
        self.refuse_keys();
        self.show_toast("No answer came in time. Anything that you typed meanwhile was dropped.");
        self.answer_came();
    }

    /// Ends a slow wait for the host if the person has turned elsewhere, and otherwise says why it lasts.
    fn follow_slow_wait(&mut self) {
        let is_slow = self.held.is_waiting() && self.held.since + SLOW <= self.now;
        if !is_slow || self.held.awaited == Awaited::Answer {
            return;
        }
        if self.held.events.iter().any(|event| self.turns_elsewhere(event)) {
            self.stop_waiting_for_host();
        } else if self.held.awaited == Awaited::Pane {
            let text = "Your keys wait for the new pane. Click or change tabs to go on without it.";
            self.show_lasting_toast(Topic::Waiting, text.into());
        }
    }

    /// The host confirms at once, but the focus will not be where the keys so far were meant to go.
    fn stop_waiting_for_host(&mut self) {
        self.send(ToHost::StopWaiting);
        self.refuse_keys();
        self.held.awaited = Awaited::Answer;
        self.held.since = self.now;
    }

    /// Whether an event is for the window, and not for the pane that has the focus.
    fn turns_elsewhere(&self, event: &Event) -> bool {
        match event {
            Event::Typed(typed) => self.is_for_window(typed),
            Event::Assisted(_) => true,
            Event::Pointed { pointed, .. } => matches!(pointed, Pointed::Pressed(_)),
        }
    }

    fn deliver_held(&mut self) {
        self.follow_slow_wait();
        while let Some(event) = self.next_event() {
            if self.keyboard.refused_until.is_some() && self.turns_elsewhere(&event) {
                self.keyboard.refused_until = None;
            }
            match (event, self.focus()) {
                (Event::Pointed { pointed, time }, _) => self.follow_pointer(pointed, time),
                (Event::Typed(typed), _) if self.is_refused(&typed) => self.drop_stray_key(),
                (Event::Typed(typed), Some(session)) => self.follow_keyboard(session, typed),
                (Event::Assisted(request), _) => self.follow_reader(request),
                (Event::Typed(_), None) => {}
            }
        }
    }

    /// The next event that need not wait.
    fn next_event(&mut self) -> Option<Event> {
        let has_pane = self.connection.phase == Phase::Open && self.focus().is_some();
        let events = &mut self.held.events;
        if has_pane {
            return events.pop_front_if(|_| self.held.answers_due == 0);
        }
        // Keys wait for a pane, but the rest of the window stays in the pointer's reach.
        let first_pointed = events.iter().position(|event| !matches!(event, Event::Typed(_)));
        events.remove(first_pointed?)
    }

    fn follow_pointer(&mut self, pointed: Pointed, time: Instant) {
        match pointed {
            Pointed::Moved(to) => self.pointer_moved(Some(to)),
            Pointed::Left => self.pointer_moved(None),
            Pointed::Pressed(button) => self.press(button, time),
            Pointed::Released(button) => self.release(button),
            Pointed::Wheel(notches) => self.wheel(notches),
            Pointed::Mods(mods) => self.set_mods(mods),
        }
    }
}
