//! The interactive player. It loads a recording into a flight recorder, whose keyframes make a step
//! backwards as cheap as one forwards.

use std::io;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use oriel_replay::{Entry, Player, Recorder, Tape};
use oriel_screen::{Key, Mods, Size};

use crate::keys::{Meaning, Tokenizer};
use crate::mirror::Mirror;
use crate::paint::Label;
use crate::stage::Stage;
use crate::tty::{self, Event};

/// The most compressed output that is held. Of a longer recording, the end is kept.
const MAX_BYTES: usize = 256 << 20;
const MAX_MARKERS: usize = 100_000;
/// Playing shortens longer pauses to this.
const IDLE_LIMIT: Duration = Duration::from_secs(2);
const FRAME: Duration = Duration::from_millis(16);
const JUMP: Duration = Duration::from_secs(5);
const PAN_ROWS: i16 = 4;
/// How many entries that change nothing a step passes over, so that a key never seems to hang.
const MAX_SKIPPED: usize = 200;
const KEYS: &str = "q quit  Space play  ← → frame  ↑ ↓ marker  PgUp PgDn 5 s  + - speed";

/// A recording, as it is loaded for stepping.
pub struct Reel {
    recorder: Recorder,
    player: Player,
    markers: Vec<(Duration, String)>,
    end: Duration,
}

impl Reel {
    /// An empty reel, if there is a terminal to show it in.
    pub fn new(size: Size) -> io::Result<Self> {
        Stage::check()?;
        let (recorder, player) = (Recorder::new(size, MAX_BYTES), Player::new(size));
        Ok(Self { recorder, player, markers: Vec::new(), end: Duration::ZERO })
    }

    /// Adds the next entry.
    pub fn push(&mut self, time: Duration, entry: Entry) {
        self.end = self.end.max(time);
        match entry {
            Entry::Marker(label) if self.markers.len() < MAX_MARKERS => {
                self.markers.push((time, label.chars().take(200).collect()));
            }
            _ if entry.draws() => self.recorder.apply(time, entry, self.player.terminal()),
            _ => {}
        }
    }

    /// Shows it, paused at `start` or at its first frame, until the person quits.
    pub fn play(mut self, start: Option<Duration>) -> io::Result<()> {
        self.player.terminal().publish();
        let tape = self.recorder.tape(self.end, self.player.terminal());
        let mut deck =
            Deck { tape, markers: self.markers, time: self.end, speed: 1.0, playing: false };
        deck.go(start.unwrap_or_else(|| deck.first_frame()));

        let (sender, events) = mpsc::channel();
        tty::listen(move |event| _ = sender.send(event))?;
        let (mut stage, mut tokenizer) = (Stage::enter()?, Tokenizer::default());
        loop {
            let began = Instant::now();
            if let Some(screen) = deck.tape.snapshot_at(deck.time) {
                let (size, room) = (screen.size, stage.size());
                let fit = match (size.rows >= room.rows, size.cols > room.cols) {
                    (true, _) => format!("{size} is cut: j k pan │ "),
                    (_, true) => format!("{size} is cut │ "),
                    _ => String::new(),
                };
                let bar = Label::Bar(format!("{} │ {fit}{KEYS}", deck.describe()));
                stage.show(&screen, Mirror::default(), Some(&bar))?;
            }
            let event =
                events.recv_timeout(if deck.playing { deck.pause() } else { Duration::MAX });
            deck.pass(began.elapsed());
            match event {
                Err(RecvTimeoutError::Timeout) => {}
                Ok(Event::Resized) => stage.resized(),
                Ok(Event::Input(bytes)) => {
                    for (meaning, _) in tokenizer.feed(&bytes) {
                        match meaning {
                            Meaning::Key(Key::Char('q') | Key::Escape, _)
                            | Meaning::Key(Key::Char('c'), Mods::CTRL) => return Ok(()),
                            Meaning::Key(Key::Char('j'), _) => stage.pan(PAN_ROWS),
                            Meaning::Key(Key::Char('k'), _) => stage.pan(-PAN_ROWS),
                            Meaning::Key(key, _) => deck.press(key),
                            _ => {}
                        }
                    }
                }
                Ok(Event::Ended(_)) | Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
        }
    }
}

/// The place in the recording, and how it moves.
struct Deck {
    tape: Tape,
    markers: Vec<(Duration, String)>,
    time: Duration,
    speed: f64,
    playing: bool,
}

impl Deck {
    fn end(&self) -> Duration {
        *self.tape.retained().end()
    }

    /// Programs set modes and ask questions before they draw anything.
    fn first_frame(&self) -> Duration {
        let start = *self.tape.retained().start();
        let has_text =
            |time| self.tape.snapshot_at(time).is_some_and(|s| s.lines().any(|l| !l.is_empty()));
        let times = std::iter::successors(Some(start), |&time| self.tape.next_drawn(time));
        times.take(MAX_SKIPPED).find(|&time| has_text(time)).unwrap_or(start)
    }

    fn go(&mut self, time: Duration) {
        self.time = time.clamp(*self.tape.retained().start(), self.end());
        self.playing &= self.time < self.end();
    }

    /// How long playing may sleep: until the next frame, or the next tick of the clock.
    fn pause(&self) -> Duration {
        let next = self.tape.next_drawn(self.time).unwrap_or(self.end());
        (next - self.time).div_f64(self.speed).clamp(FRAME, Duration::from_millis(100))
    }

    fn pass(&mut self, elapsed: Duration) {
        if self.playing {
            let next = self.tape.next_drawn(self.time).unwrap_or(self.end());
            self.go(self.time.max(next.saturating_sub(IDLE_LIMIT)) + elapsed.mul_f64(self.speed));
        }
    }

    fn press(&mut self, key: Key) {
        let now = self.time;
        let mut markers = self.markers.iter().map(|&(time, _)| time);
        let target = match key {
            Key::Char(' ') => {
                self.playing = !self.playing;
                return self.go(if now == self.end() { self.first_frame() } else { now });
            }
            Key::Char('+' | '=') => return self.speed = (self.speed * 2.0).min(64.0),
            Key::Char('-') => return self.speed = (self.speed / 2.0).max(0.125),
            Key::PageUp => return self.go(now.saturating_sub(JUMP)),
            Key::PageDown => return self.go(now + JUMP),
            Key::Right | Key::Char('.') => self.changed(Tape::next_drawn).or(Some(self.end())),
            Key::Left | Key::Char(',') => self.changed(Tape::previous_drawn),
            Key::Down | Key::Char(']') => markers.find(|&time| time > now).or(Some(self.end())),
            Key::Up | Key::Char('[') => markers.rfind(|&time| time < now),
            Key::Home | Key::Char('g') => None,
            Key::End | Key::Char('G') => Some(self.end()),
            _ => return,
        };
        self.playing = false;
        self.go(target.unwrap_or_else(|| self.first_frame()));
    }

    /// The nearest time in one direction at which the screen looks different.
    fn changed(&self, step: fn(&Tape, Duration) -> Option<Duration>) -> Option<Duration> {
        let look = |time| self.tape.snapshot_at(time).map(|screen| screen.hash());
        let (here, mut time) = (look(self.time), self.time);
        for _ in 0..MAX_SKIPPED {
            time = step(&self.tape, time)?;
            if look(time) != here {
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
        if let Some((_, label)) = self.markers.iter().rfind(|(time, _)| *time <= self.time) {
            text += &format!(" │ {label}");
        }
        text
    }
}
