//! Everything that changes with time alone: blinking, and things that expire.

use std::time::{Duration, Instant};

use oriel_render::{BLINK_MS, has_blinking_text};

use super::Ui;

/// The cursor stops blinking this long after the last key, so that an idle window draws nothing.
const BLINK_FOR: Duration = Duration::from_secs(15);

impl Ui {
    fn milliseconds_since_key(&self) -> u64 {
        (self.now - self.keyboard.last_key).as_millis() as u64
    }

    /// Whether blinking things show now. They start over at each key.
    pub fn blink_on(&self) -> bool {
        oriel_render::blink_on(self.milliseconds_since_key())
    }

    pub fn cursor_blinks(&self) -> bool {
        let Some(pane) = self.keyboard_session.and_then(|id| self.panes.get(&id)) else {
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
        if self.next_timer.take_if(|due| *due <= now).is_none() {
            return;
        }
        self.dirty = true;
        self.toast.take_if(|toast| toast.until <= now);
        for session in self.sessions.values_mut() {
            session.activity.take_if(|activity| activity.until <= now);
        }
        if self.deferred_redraw.take_if(|due| *due <= now).is_some() {
            self.refresh_menu();
        }
        self.autoscroll();
        self.stop_waiting_if_overdue();
    }

    /// When [`Ui::advance`] next has something to do. An idle window has no such time.
    pub fn schedule(&mut self) -> Option<Instant> {
        let timers = [
            self.next_blink(),
            self.awaits_screens().then_some(self.screens_deadline),
            self.toast.as_ref().map(|toast| toast.until),
            self.deferred_redraw,
            self.mouse.autoscroll,
            self.keyboard.deadline(),
        ];
        let activities = self.sessions.values().filter_map(|session| Some(session.activity?.until));
        self.next_timer = timers.into_iter().flatten().chain(activities).min();
        self.next_timer
    }

    fn next_blink(&self) -> Option<Instant> {
        let blinks = self.cursor_blinks()
            || self.visible_panes().any(|pane| has_blinking_text(&pane.screen));
        let next_phase = self.milliseconds_since_key() / BLINK_MS + 1;
        blinks.then(|| self.keyboard.last_key + Duration::from_millis(next_phase * BLINK_MS))
    }
}
