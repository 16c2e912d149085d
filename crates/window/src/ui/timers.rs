//! Everything that changes with time alone: blinking, animated images, and things that expire.

use std::time::{Duration, Instant, SystemTime};

use oriel_render::{BLINK_MS, has_blinking_text};

use super::{Ui, age};

/// The cursor stops blinking this long after the last key, so that an idle window draws nothing.
const BLINK_FOR: Duration = Duration::from_secs(15);

/// Changes to the titles and progress of hidden tabs are gathered for this long into one frame.
pub(super) const REDRAW_DELAY: Duration = Duration::from_millis(500);

/// For this long after a key, the status that it has changed waits, so that its echo is drawn first.
const ECHO_TIME: Duration = Duration::from_millis(10);

/// The times that belong to no other part of the window.
#[derive(Default)]
pub(super) struct Timers {
    /// When to draw changes that could wait.
    deferred_redraw: Option<Instant>,
    /// When input last went to a session.
    pub last_input: Option<Instant>,
    /// When an age in the sidebar will have changed.
    age_change: Option<Instant>,
    /// What the panes' clocks for images count from.
    image_epoch: Option<Instant>,
    /// When an image in view shows its next frame.
    image_frame: Option<Instant>,
    /// The earliest of all the window's other timers.
    next: Option<Instant>,
}

impl Timers {
    /// Until when the echo of the last input has the window to itself, if it still has.
    pub fn echo_deadline(&self, now: Instant) -> Option<Instant> {
        Some(self.last_input? + ECHO_TIME).filter(|&deadline| now < deadline)
    }

    /// Has the bar or the sidebar drawn anew by this time.
    pub fn redraw_by(&mut self, due: Instant) {
        self.deferred_redraw = Some(self.deferred_redraw.map_or(due, |other| other.min(due)));
    }
}

impl Ui {
    fn milliseconds_since_key(&self) -> u64 {
        (self.now - self.keyboard.last_key).as_millis() as u64
    }

    /// Whether blinking things show now. They start over at each key.
    pub fn blink_on(&self) -> bool {
        oriel_render::blink_on(self.milliseconds_since_key())
    }

    pub fn cursor_blinks(&self) -> bool {
        let Some(pane) = self.view.keyboard_session.and_then(|id| self.panes.get(&id)) else {
            return false;
        };
        let cursor = pane.screen.cursor;
        cursor.visible
            && cursor.blink.unwrap_or(self.settings.cursor.blink)
            && self.now < self.keyboard.last_key + BLINK_FOR
    }

    /// Moves the clock on, and does whatever has become due.
    pub fn advance(&mut self, now: Instant) {
        self.now = now;
        self.clock = SystemTime::now();
        self.screens_changed |= self.timers.image_frame.take_if(|due| *due <= now).is_some();
        if self.timers.next.take_if(|due| *due <= now).is_none() {
            return;
        }
        self.dirty = true;
        self.messages.remove_ended(now);
        for session in self.sessions.values_mut() {
            session.activity.take_if(|activity| activity.until <= now);
        }
        if self.timers.deferred_redraw.take_if(|due| *due <= now).is_some() {
            self.refresh_menu();
        }
        self.timers.age_change.take_if(|due| *due <= now);
        self.autoscroll();
        self.stop_waiting_if_overdue();
    }

    /// When [`Ui::advance`] next has something to do. An idle window has no such time.
    pub fn schedule(&mut self) -> Option<Instant> {
        let timers = [
            self.next_blink(),
            self.awaits_screens().then_some(self.view.screens_deadline),
            self.messages.next_end(),
            self.timers.deferred_redraw,
            self.timers.age_change,
            self.mouse.autoscroll,
            self.held.next_deadline(self.now),
        ];
        let activities = self.sessions.values().filter_map(|session| Some(session.activity?.until));
        self.timers.next = timers.into_iter().flatten().chain(activities).min();
        self.timers.next.into_iter().chain(self.timers.image_frame).min()
    }

    /// Brings the animations in view up to date for a frame that is about to be drawn, and asks for the
    /// next, but no sooner than after `least_gap`. So a window that is not drawn has no timer for them.
    pub fn animate_images(&mut self, least_gap: Duration) {
        let epoch = *self.timers.image_epoch.get_or_insert(self.now);
        let changes = self.view.geometry.panes.iter().filter_map(|area| {
            let pane = self.panes.get_mut(&area.session)?;
            pane.clock.advance(&pane.screen.images, self.now - epoch);
            pane.clock.next_change(&pane.screen.images)
        });
        self.timers.image_frame = changes.min().map(|due| (epoch + due).max(self.now + least_gap));
    }

    /// Notes when the ages that the tree has just been given will be out of date.
    pub(super) fn schedule_ages(&mut self) {
        let aging =
            self.sessions.values().filter(|session| self.has_sidebar() && session.has_age());
        let wait = aging.map(|session| age::next_change(session.info.since, self.clock)).min();
        self.timers.age_change = wait.map(|wait| self.now + wait);
    }

    fn next_blink(&self) -> Option<Instant> {
        let blinks = self.cursor_blinks()
            || self.visible_panes().any(|pane| has_blinking_text(&pane.screen));
        let next_phase = self.milliseconds_since_key() / BLINK_MS + 1;
        blinks.then(|| self.keyboard.last_key + Duration::from_millis(next_phase * BLINK_MS))
    }
}
