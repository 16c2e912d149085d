//! The flight recorder against the live terminal that it drove.

use std::time::Duration;

use fastrand::Rng;
use oriel_replay::{Entry, Header, Player, Reader, Recorder, Tape};
use oriel_screen::{Size, Snapshot};
use oriel_vt::{Options, Terminal};

const PIECES: [&str; 36] = [
    "\x1b_Ga=T,i=1,f=24,s=1,v=1,c=3,m=1;AAAA\x1b\\\x1b_Gm=0\x1b\\",
    "\x1b_Gi=2,f=24,s=2,v=1;BBBBCCCC\x1b\\",
    "\x1b_Ga=p,i=2,p=1,r=3,C=1\x1b\\",
    "\x1b_Ga=f,i=2,c=1,f=24,s=1,v=1;DDDD\x1b\\\x1b_Ga=a,i=2,c=2\x1b\\",
    "\x1b_Ga=d,d=C\x1b\\",
    "\x1bPq#2!30~-!9~\x1b\\",
    "word ",
    "a rather long line that wraps ",
    "\r\n",
    "\r\n",
    "\r\n\r\n",
    "漢字",
    "e\u{301}",
    "👩‍💻",
    "\t",
    "\x1b[1;31m",
    "\x1b[44;4:3m",
    "\x1b[m",
    "\x1b[K",
    "\x1b[2J",
    "\x1b[3;4H",
    "\x1b[2L",
    "\x1bM",
    "\x1b[2;4r",
    "\x1b[r",
    "\x1b7",
    "\x1b8",
    "\x1b[?25l",
    "\x1b[?25h",
    "\x1b[?1049h",
    "\x1b[?1049l",
    "\x1b[?2026h",
    "\x1b[?2026l",
    "\x1b[?2026l\x1b[?2026h",
    "\x1b]2;title\x07",
    "\x1b]8;;file:///a\x1b\\link\x1b]8;;\x1b\\",
];

/// A session as the host runs it, one millisecond to an entry.
struct Live {
    terminal: Terminal,
    recorder: Recorder,
    now: Duration,
}

impl Live {
    fn new(size: Size, max_bytes: usize) -> Self {
        let terminal = Terminal::new(size, Options::default());
        Self { terminal, recorder: Recorder::new(size, max_bytes), now: Duration::ZERO }
    }

    fn apply(&mut self, entry: Entry) {
        self.now += Duration::from_millis(1);
        self.recorder.apply(self.now, entry, &mut self.terminal);
    }

    fn print(&mut self, text: &str) {
        self.apply(Entry::Output(text));
    }

    fn tape(&self) -> Tape {
        self.recorder.tape(self.now, &self.terminal)
    }

    fn export(&self, from: Duration, to: Duration) -> String {
        let mut file = Vec::new();
        self.tape().export(from, to, &Header::default(), &mut file).unwrap();
        String::from_utf8(file).unwrap()
    }
}

/// The file's final screen, which must have the hash that the file stores.
fn replay(file: &str) -> Snapshot {
    let mut reader = Reader::new(file.as_bytes()).unwrap();
    let mut player = Player::new(reader.size());
    while let Some((time, entry)) = reader.next_entry().unwrap() {
        player.apply(time, entry);
    }
    player.finish();
    assert_eq!(reader.stored_hash(), Some(&*player.snapshot().hash()), "{file}");
    player.snapshot()
}

fn random_size(random: &mut Rng) -> Size {
    Size { cols: random.u16(2..30), rows: random.u16(1..9) }
}

#[test]
fn any_retained_moment_and_range_has_the_live_screen() {
    let mut wrapped = 0;
    for seed in 0..150 {
        let mut random = Rng::with_seed(seed);
        let max_bytes = random.choice([0, 1500, 4000, 1 << 20]).unwrap();
        let mut live = Live::new(random_size(&mut random), max_bytes);
        let stream: String = (0..400).map(|_| random.choice(PIECES).unwrap()).collect();
        let mut rest = stream.as_str();
        let mut seen = vec![(live.now, live.terminal.snapshot())];
        while !rest.is_empty() {
            if random.u8(..12) == 0 {
                live.apply(Entry::Resize(random_size(&mut random)));
                live.terminal.set_cell_pixels((random.u16(4..20), random.u16(8..40)));
            } else {
                let read;
                (read, rest) = rest.split_at(rest.ceil_char_boundary(random.usize(1..60)));
                live.print(read);
            }
            seen.push((live.now, live.terminal.snapshot()));
        }

        let tape = live.tape();
        wrapped += usize::from(!tape.retained().start().is_zero());
        let whole = replay(&live.export(Duration::ZERO, Duration::MAX));
        assert_eq!(whole.hash(), live.terminal.snapshot().hash(), "seed {seed}");
        let (dropped, kept): (Vec<_>, Vec<_>) =
            seen.iter().partition(|(time, _)| !tape.retained().contains(time));
        assert!(dropped.iter().all(|(time, _)| tape.snapshot_at(*time).is_none()));
        for _ in 0..6 {
            let last = random.usize(..kept.len());
            let &(from, _) = kept[random.usize(..=last)];
            let (to, screen) = kept[last];
            assert_eq!(tape.snapshot_at(*to).unwrap().hash(), screen.hash(), "seed {seed}, {to:?}");
            let replayed = replay(&live.export(from, *to));
            assert_eq!(replayed.text(), screen.text(), "seed {seed}, {from:?} to {to:?}");
            assert_eq!(replayed.hash(), screen.hash(), "seed {seed}, {from:?} to {to:?}");
        }
    }
    assert!(wrapped > 50, "only {wrapped} rings wrapped");
}

#[test]
fn an_export_holds_only_text_that_was_on_screen_or_written_in_its_range() {
    for seed in 0..150 {
        let mut random = Rng::with_seed(seed);
        let size = |random: &mut Rng| Size { cols: random.u16(8..20), rows: random.u16(2..8) };
        let mut live = Live::new(size(&mut random), random.choice([3000, 1 << 20]).unwrap());
        let mut from = Duration::ZERO;
        let mut shown = String::new();
        for step in 0..80 {
            match random.u8(..12) {
                0 => live.apply(Entry::Resize(size(&mut random))),
                1 => {
                    live.print(random.choice(["\x1b[?1049h", "\x1b[?1049l", "\x1b[?47h"]).unwrap())
                }
                2 => live.apply(Entry::Marker(&format!("<{step}>"))),
                _ => live.print(&format!("\r\n<{step}>")),
            }
            if step == 60 {
                from = live.now;
            }
            if step >= 60 {
                shown += &live.terminal.snapshot().text();
            }
        }
        let file = live.export(from, Duration::MAX);
        assert_eq!(replay(&file).hash(), live.terminal.snapshot().hash());
        for word in (0..60).map(|step| format!("<{step}>")) {
            assert!(
                shown.contains(&word) || !file.contains(&word),
                "seed {seed}: {word} in {file}"
            );
        }
    }
}

#[test]
fn a_synchronized_update_that_stays_open_is_shown_after_the_deadline() {
    let mut live = Live::new(Size { cols: 10, rows: 1 }, 1 << 20);
    live.print("old\x1b[?2026h\rnew");
    let opened = live.now;
    assert_eq!(replay(&live.export(Duration::ZERO, Duration::MAX)).text(), "old\n");
    live.now += 2 * oriel_replay::UPDATE_DEADLINE;
    live.terminal.publish();
    assert_eq!(replay(&live.export(Duration::ZERO, Duration::MAX)).text(), "new\n");
    let text_at = |time| live.tape().snapshot_at(time).unwrap().text();
    assert_eq!(text_at(opened), "old\n");
    assert_eq!(text_at(opened + oriel_replay::UPDATE_DEADLINE), "new\n");
}

#[test]
fn memory_stays_bounded_when_no_read_ends_between_synchronized_updates() {
    const MAX_BYTES: usize = 256 << 10;
    let mut live = Live::new(Size { cols: 80, rows: 24 }, MAX_BYTES);
    let mut random = Rng::with_seed(1);
    for _ in 0..1500 {
        let noise: String = (0..1000).map(|_| random.alphanumeric()).collect();
        live.print(&format!("{noise}\x1b[?2026l\x1b[?2026h\x1b[H"));
        assert!(live.recorder.bytes() <= MAX_BYTES);
    }
    let tape = live.tape();
    assert!(live.now - *tape.retained().start() > Duration::from_millis(150));
    let exported =
        tape.export(Duration::ZERO, live.now, &Header::default(), std::io::sink()).unwrap();
    assert!(!exported.complete);
}

#[test]
fn ordinary_output_is_kept_compressed() {
    let mut live = Live::new(Size { cols: 80, rows: 24 }, 256 << 10);
    for line in 0..2000 {
        live.print(&format!("test case {line} ... ok\r\n").repeat(20));
    }
    assert!(live.tape().retained().start().is_zero(), "900 KB should fit in 256");
}

#[test]
fn a_restart_forgets_the_past() {
    let mut live = Live::new(Size { cols: 10, rows: 2 }, 1 << 20);
    live.print("secret\r\n\r\nkept");
    live.apply(Entry::Marker("secret"));
    live.recorder.restart(live.now, &mut live.terminal);
    live.print("!");
    let file = live.export(Duration::ZERO, Duration::MAX);
    assert!(!file.contains("secret"), "{file}");
    assert_eq!(replay(&file).text(), "\nkept!\n");
    assert!(live.tape().snapshot_at(Duration::from_millis(1)).is_none());
}

#[test]
fn stepping_visits_each_time_that_something_was_drawn() {
    let mut live = Live::new(Size { cols: 10, rows: 2 }, 1 << 20);
    let mut drawn = Vec::new();
    for step in 0..200 {
        live.apply(Entry::Marker("not drawn"));
        live.print(&step.to_string().repeat(500));
        drawn.push(live.now);
    }
    let tape = live.tape();
    let walk = |start, step: fn(&Tape, Duration) -> Option<Duration>| -> Vec<_> {
        std::iter::successors(step(&tape, start), |&time| step(&tape, time)).collect()
    };
    assert_eq!(walk(Duration::ZERO, Tape::next_drawn), drawn);
    drawn.reverse();
    assert_eq!(walk(Duration::MAX, Tape::previous_drawn), drawn);
}

#[test]
fn a_clip_holds_exactly_what_came_between_its_bookmarks_or_is_refused() {
    let mut random = fastrand::Rng::with_seed(7);
    let size = oriel_screen::Size { cols: 40, rows: 5 };
    let mut terminal = oriel_vt::Terminal::new(size, oriel_vt::Options::default());
    let mut recorder = Recorder::new(size, 0).keeping_at_least(200_000);
    let mut written = String::new();
    let mut bookmarks = vec![(recorder.bookmark(), 0)];
    for step in 0..400 {
        let text: String =
            (0..random.usize(1..400)).map(|_| format!("{}\r\n", random.u32(..))).collect();
        recorder.apply(Duration::from_secs(step), Entry::Output(&text), &mut terminal);
        written += &text;
        bookmarks.push((recorder.bookmark(), written.len()));
    }
    let mut kept = 0;
    for pair in bookmarks.windows(9) {
        let (from, start) = pair[0];
        let (to, end) = pair[8];
        let Some(clip) = recorder.clip(from, to) else {
            assert_eq!(kept, 0, "only the oldest may be dropped");
            continue;
        };
        let mut text = String::new();
        clip.for_each(|_, entry| {
            if let Entry::Output(output) = entry {
                text += output;
            }
        });
        assert_eq!(text, written[start..end]);
        kept += 1;
    }
    assert!((50..300).contains(&kept), "{kept}");
    let now = Duration::from_secs(400);
    assert!(*recorder.tape(now, &terminal).retained().start() >= Duration::from_secs(390));
    let last = recorder.bookmark();
    recorder.restart(now, &mut terminal);
    assert!(recorder.clip(last, recorder.bookmark()).is_none());
}

#[test]
fn images_have_a_bound_of_their_own_and_outlast_the_wrapping_of_the_ring() {
    let max_bytes = 64 << 10;
    let mut live = Live::new(Size { cols: 20, rows: 5 }, max_bytes);
    let mut random = Rng::with_seed(1);
    let mut show = |live: &mut Live| {
        let data: String = (0..4 * 200 * 200).map(|_| random.alphanumeric()).collect();
        let image = format!("\x1b[H\x1b_Ga=T,f=24,s=200,v=200,r=1;{data}\x1b\\");
        for read in image.as_bytes().chunks(4096) {
            live.print(str::from_utf8(read).unwrap());
        }
    };
    live.print("\r\nbefore\r\x1b[K");
    show(&mut live);
    assert!(live.export(Duration::ZERO, Duration::MAX).contains("before"));

    for _ in 0..30 {
        show(&mut live);
        assert!(live.recorder.bytes() < 24 * max_bytes);
    }
    let oldest = live.tape().snapshot_at(*live.tape().retained().start()).unwrap();
    assert!(oldest.images.len() == 1 && oldest.images != live.terminal.snapshot().images);
    while live.recorder.image_bytes() > 0 {
        live.print(&format!("\x1b[3H{}", "text ".repeat(8)).repeat(90));
    }
    let replayed = replay(&live.export(Duration::ZERO, Duration::MAX));
    assert_eq!((replayed.images.len(), replayed.hash()), (1, live.terminal.snapshot().hash()));
}

#[test]
fn a_recording_of_the_first_release_shows_no_image() {
    let file = |version| {
        let header = format!(r#"{{"version":3,"term":{{"cols":9,"rows":4}},"oriel":{version}}}"#);
        format!("{header}\n[0, \"o\", \"\\u001bPq~-~-~\\u001b\\\\a\"]\n")
    };
    let texts = [1, 2].map(|version| {
        let file = file(version);
        let mut reader = Reader::new(file.as_bytes()).unwrap();
        let mut player = Player::new(reader.size());
        while let Some((time, entry)) = reader.next_entry().unwrap() {
            player.apply(time, entry);
        }
        (player.snapshot().text(), player.snapshot().images.len())
    });
    assert_eq!(texts, [("a\n\n\n\n".into(), 0), ("\n\na\n\n".into(), 1)]);
}
