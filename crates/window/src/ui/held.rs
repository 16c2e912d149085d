//! The person's input, in order, and what it waits for.
//!
//! The host carries out a new tab or a change of focus, and a paste waits for the clipboard. Keys
//! and clicks that follow are held until then, so that they never meet a layout that is about to
//! change, reach the wrong pane, or overtake each other.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use oriel_render::Point;
use oriel_screen::{KeyAction, Mods, MouseButton};

use super::{Assisted, Phase, Typed, Ui};
use crate::input::pointer::Notches;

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

/// Input that has not been acted on yet.
pub(super) struct Held {
    events: VecDeque<Event>,
    /// How many answers must still come before the events are delivered.
    answers_due: u32,
    give_up_at: Instant,
}

impl Held {
    pub fn new(now: Instant) -> Self {
        Self { events: VecDeque::new(), answers_due: 0, give_up_at: now }
    }

    /// Holds further input until [`Ui::answer_came`] is called.
    pub fn await_answer(&mut self, now: Instant) {
        self.answers_due += 1;
        self.give_up_at = now + LONGEST_WAIT;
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

    pub fn deadline(&self) -> Option<Instant> {
        (self.answers_due > 0).then_some(self.give_up_at)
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
        self.held.answers_due = self.held.answers_due.saturating_sub(1);
        if self.held.answers_due == 0 {
            self.exit_if_done();
        }
        self.deliver_held();
    }

    pub(super) fn stop_waiting_if_overdue(&mut self) {
        if self.held.deadline().is_some_and(|deadline| deadline <= self.now) {
            self.held.answers_due = 1;
            self.held.drop_keys_and_clicks();
            self.show_toast("No answer came in time. What you typed meanwhile was dropped.");
            self.answer_came();
        }
    }

    fn deliver_held(&mut self) {
        while let Some(event) = self.next_event() {
            match (event, self.focus()) {
                (Event::Pointed { pointed, time }, _) => self.follow_pointer(pointed, time),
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
