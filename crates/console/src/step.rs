//! The interactive player. It loads a recording into a flight recorder, whose keyframes make a step
//! backwards as cheap as one forwards.

use std::io;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use oriel_input::{Decoder, Meaning};
use oriel_playback::Masks;
use oriel_replay::{Entry, Player, Recorder, Tape};
use oriel_screen::{Key, Mods, Size};

use crate::full_screen::FullScreen;
use crate::outer_modes::OuterModes;
use crate::paint::Label;
use crate::tty::{self, Event};

/// The most compressed output that is held. Of a longer recording, the end is kept.
const MAX_BYTES: usize = 256 << 20;
const MAX_MARKERS: usize = 100_000;
const MAX_LABEL_CHARS: usize = 200;
/// Playing shortens longer pauses to this.
const IDLE_LIMIT: Duration = Duration::from_secs(2);
const FRAME_INTERVAL: Duration = Duration::from_millis(16);
const JUMP: Duration = Duration::from_secs(5);
const PAN_ROWS: i16 = 4;
/// How many entries that change nothing a step passes over, so that a key never seems to hang.
const MAX_SKIPPED: usize = 200;
const KEYS: &str = "q quit  Space play  ← → frame  ↑ ↓ marker  PgUp PgDn 5 s  + - speed";

struct Marker {
    time: Duration,
    label: String,
}

/// A recording that is being loaded, to be stepped through afterwards.
pub struct Stepper {
    recorder: Recorder,
    player: Player,
    masks: Masks,
    markers: Vec<Marker>,
    end: Duration,
}

impl Stepper {
    /// An empty stepper, if there is a terminal to show it in.
    pub fn new(size: Size, masks: Masks) -> io::Result<Self> {
        FullScreen::require_terminal()?;
        let recorder = Recorder::new(size, MAX_BYTES);
        let player = Player::new(size);
        Ok(Self { recorder, player, masks, markers: Vec::new(), end: Duration::ZERO })
    }

    /// Adds the next entry.
    pub fn push(&mut self, time: Duration, entry: Entry) {
        self.end = self.end.max(time);
        match entry {
            Entry::Marker(label) if self.markers.len() < MAX_MARKERS => {
                let label = self.masks.apply_to_text(label).chars().take(MAX_LABEL_CHARS).collect();
                self.markers.push(Marker { time, label });
            }
            Entry::Output(_) | Entry::Resize(_) | Entry::CellPixels(_) => {
                self.recorder.apply(time, entry, self.player.terminal());
            }
            _ => {}
        }
    }

    /// Shows it, paused at `start` or at its first frame, until the person quits.
    pub fn play(mut self, start: Option<Duration>) -> io::Result<()> {
        self.player.terminal().publish();
        let tape = self.recorder.tape(self.end, self.player.terminal());
        let mut playback =
            Playback { tape, markers: self.markers, time: self.end, speed: 1.0, playing: false };
        playback.seek(start.unwrap_or_else(|| playback.first_frame()));

        let (sender, events) = mpsc::channel();
        tty::listen(move |event| _ = sender.send(event))?;
        let mut outer = FullScreen::enter()?;
        let mut decoder = Decoder::default();
        loop {
            let began = Instant::now();
            if let Some(screen) = playback.tape.snapshot_at(playback.time) {
                let screen = self.masks.apply(screen, None);
                let fit = describe_fit(screen.size, outer.size());
                let bar = Label::Bar(format!("{} │ {fit}{KEYS}", playback.describe()));
                outer.show(&screen, OuterModes::default(), Some(&bar))?;
            }
            let event = events.recv_timeout(if playback.playing {
                playback.sleep_time()
            } else {
                Duration::MAX
            });
            playback.advance(began.elapsed());
            match event {
                Err(RecvTimeoutError::Timeout) => {}
                Ok(Event::Resized) => outer.resized(),
                Ok(Event::Input(bytes)) => {
                    for token in decoder.push_eagerly(&bytes) {
                        match token.meaning {
                            Meaning::Key(Key::Char('q') | Key::Escape, _)
                            | Meaning::Key(Key::Char('c'), Mods::CTRL) => return Ok(()),
                            Meaning::Key(Key::Char('j'), _) => outer.pan(PAN_ROWS),
                            Meaning::Key(Key::Char('k'), _) => outer.pan(-PAN_ROWS),
                            Meaning::Key(key, _) => playback.press(key),
                            _ => {}
                        }
                    }
                }
                Ok(Event::Ended(_)) | Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
        }
    }
}

/// What the bar says when a screen of `size` does not fit above it in a terminal of size `outer`.
fn describe_fit(size: Size, outer: Size) -> String {
    if size.rows >= outer.rows {
        format!("{size} is cut: j k pan │ ")
    } else if size.cols > outer.cols {
        format!("{size} is cut │ ")
    } else {
        String::new()
    }
}

/// The place in the recording, and how it moves.
struct Playback {
    tape: Tape,
    markers: Vec<Marker>,
    time: Duration,
    speed: f64,
    playing: bool,
}

impl Playback {
    fn end(&self) -> Duration {
        *self.tape.retained().end()
    }

    /// The time of the first screen with text on it. Programs set modes and ask questions
    /// before they draw anything.
    fn first_frame(&self) -> Duration {
        let start = *self.tape.retained().start();
        let has_text =
            |time| self.tape.snapshot_at(time).is_some_and(|s| s.lines().any(|l| !l.is_empty()));
        let times = std::iter::successors(Some(start), |&time| self.tape.next_drawn(time));
        times.take(MAX_SKIPPED).find(|&time| has_text(time)).unwrap_or(start)
    }

    fn seek(&mut self, time: Duration) {
        self.time = time.clamp(*self.tape.retained().start(), self.end());
        self.playing &= self.time < self.end();
    }

    /// How long playing may sleep: until the next frame, or the next tick of the clock.
    fn sleep_time(&self) -> Duration {
        let next = self.tape.next_drawn(self.time).unwrap_or(self.end());
        (next - self.time).div_f64(self.speed).clamp(FRAME_INTERVAL, Duration::from_millis(100))
    }

    fn advance(&mut self, elapsed: Duration) {
        if self.playing {
            let next = self.tape.next_drawn(self.time).unwrap_or(self.end());
            self.seek(self.time.max(next.saturating_sub(IDLE_LIMIT)) + elapsed.mul_f64(self.speed));
        }
    }

    fn press(&mut self, key: Key) {
        let now = self.time;
        match key {
            Key::Char(' ') => {
                self.playing = !self.playing;
                self.seek(if now == self.end() { self.first_frame() } else { now });
            }
            Key::Char('+' | '=') => self.speed = (self.speed * 2.0).min(64.0),
            Key::Char('-') => self.speed = (self.speed / 2.0).max(0.125),
            Key::PageUp => self.seek(now.saturating_sub(JUMP)),
            Key::PageDown => self.seek(now + JUMP),
            Key::Right | Key::Char('.') => {
                let next = self.nearest_change(Tape::next_drawn);
                self.pause_at(next.unwrap_or(self.end()));
            }
            Key::Left | Key::Char(',') => {
                let previous = self.nearest_change(Tape::previous_drawn);
                self.pause_at(previous.unwrap_or_else(|| self.first_frame()));
            }
            Key::Down | Key::Char(']') => {
                let next = self.markers.iter().find(|marker| marker.time > now);
                self.pause_at(next.map_or(self.end(), |marker| marker.time));
            }
            Key::Up | Key::Char('[') => {
                let previous = self.markers.iter().rfind(|marker| marker.time < now);
                self.pause_at(previous.map_or_else(|| self.first_frame(), |marker| marker.time));
            }
            Key::Home | Key::Char('g') => self.pause_at(self.first_frame()),
            Key::End | Key::Char('G') => self.pause_at(self.end()),
            _ => {}
        }
    }

    fn pause_at(&mut self, time: Duration) {
        self.playing = false;
        self.seek(time);
    }

    /// The nearest time in one direction at which the screen looks different.
    fn nearest_change(&self, step: fn(&Tape, Duration) -> Option<Duration>) -> Option<Duration> {
        let hash_at = |time| self.tape.snapshot_at(time).map(|screen| screen.hash());
        let here = hash_at(self.time);
        let mut time = self.time;
        for _ in 0..MAX_SKIPPED {
            time = step(&self.tape, time)?;
            if hash_at(time) != here {
                break;
            }
        }
        Some(time)
    }

    fn describe(&self) -> String {
        let state = if self.playing { "playing" } else { "paused" };
        let mut text =
            format!("{state} {:.3}/{:.3} s", self.time.as_secs_f64(), self.end().as_secs_f64());
        if self.speed != 1.0 {
            text += &format!(" ×{}", self.speed);
        }
        let start = *self.tape.retained().start();
        if !start.is_zero() {
            text += &format!(" (too long: only from {:.3} s)", start.as_secs_f64());
        }
        if let Some(marker) = self.markers.iter().rfind(|marker| marker.time <= self.time) {
            text += &format!(" │ {}", marker.label);
        }
        text
    }
}
