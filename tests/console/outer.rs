//! The outer terminal: a PTY and an emulator, with `oriel` running in it.

use std::ffi::OsString;
use std::time::{Duration, Instant};

use oriel_pty::{Launch, Pty, Read, WindowSize};
use oriel_replay::Decoder;
use oriel_screen::{Input, Size, Snapshot};
use oriel_test_support::{Instance, PATIENCE, binary};
use oriel_vt::{Event, Options, Terminal};

/// Runs `oriel`, having noted its process id, and then says how it left the terminal's line modes.
const WRAPPER: &str = r#"before=$(stty -g); echo before
sh -c 'echo $$ >oriel.pid; exec "$0" "$@"' "$0" "$@"
echo "code=$?"; [ "$before" = "$(stty -g)" ] && echo restored || echo broken; read line"#;

pub struct Outer {
    pty: Pty,
    decoder: Decoder,
    terminal: Terminal,
    /// Parts of its replies that it leaves out, to pass for a terminal that can do less.
    pub withheld: &'static [&'static str],
}

fn window(cols: u16, rows: u16) -> WindowSize {
    WindowSize { cols, rows, cell_pixels: (0, 0) }
}

impl Outer {
    /// An 80x24 terminal that runs `oriel` with these arguments.
    pub fn run(oriel: &Instance, arguments: &[&str]) -> Self {
        let command = oriel.command();
        let env = command.get_envs().filter_map(|(name, value)| Some((name.into(), value?.into())));
        let mut argv: Vec<OsString> =
            vec!["sh".into(), "-c".into(), WRAPPER.into(), binary().into()];
        argv.extend(arguments.iter().map(Into::into));
        let launch =
            Launch { argv, cwd: oriel.home().into(), env: env.collect(), size: window(80, 24) };
        Self {
            pty: Pty::spawn(&launch).unwrap(),
            decoder: Decoder::default(),
            terminal: Terminal::new(Size { cols: 80, rows: 24 }, Options::default()),
            withheld: &[],
        }
    }

    /// Reads the program's output until the screen passes `test`.
    #[track_caller]
    pub fn until(&mut self, what: &str, mut test: impl FnMut(&Snapshot) -> bool) -> Snapshot {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let screen = self.terminal.snapshot();
            if test(&screen) {
                return screen;
            }
            assert!(Instant::now() < deadline, "gave up waiting for {what} on:\n{}", screen.text());
            self.read();
        }
    }

    #[track_caller]
    pub fn sees(&mut self, text: &str) -> Snapshot {
        self.until(text, |screen| screen.text().contains(text))
    }

    /// Reads the program's output until it has caused an event that `wanted` gives a value for.
    #[track_caller]
    pub fn event<T>(&mut self, mut wanted: impl FnMut(Event) -> Option<T>) -> T {
        let deadline = Instant::now() + PATIENCE;
        loop {
            if let Some(value) = self.terminal.take_events().into_iter().find_map(&mut wanted) {
                return value;
            }
            assert!(
                Instant::now() < deadline,
                "no such event on:\n{}",
                self.terminal.snapshot().text()
            );
            self.read();
        }
    }

    fn read(&mut self) {
        let mut buffer = [0; 4096];
        if let Read::Data(length) = self.pty.read(&mut buffer, Some(Duration::from_millis(50))) {
            self.terminal.feed(self.decoder.decode(&buffer[..length]));
            let mut replies = String::from_utf8(self.terminal.take_replies()).unwrap();
            for part in self.withheld {
                replies = replies.replace(part, "");
            }
            _ = self.pty.write(replies.as_bytes());
        }
    }

    /// Changes the terminal itself, as its own settings would.
    pub fn feed(&mut self, output: &str) {
        self.terminal.feed(output);
    }

    /// Sends input as this terminal's modes encode it.
    pub fn send(&mut self, input: Input) {
        self.pty.write(&self.terminal.encode(&input)).unwrap();
    }

    /// Presses keys, whose names are set apart by spaces.
    pub fn press(&mut self, keys: &str) {
        for key in keys.split(' ') {
            self.send(Input::Key(key.parse().unwrap()));
        }
    }

    /// Types a line.
    pub fn enter(&mut self, line: &str) {
        self.send(Input::Text(format!("{line}\r")));
    }

    pub fn resize(&mut self, cols: u16, rows: u16) {
        self.terminal.resize(Size { cols, rows });
        self.pty.resize(window(cols, rows));
    }

    /// Waits for `oriel` to exit with `code`, and checks that the terminal is as it was before.
    #[track_caller]
    pub fn ends_cleanly(&mut self, code: i32) -> String {
        let done =
            |screen: &Snapshot| screen.lines().any(|line| ["restored", "broken"].contains(&&*line));
        let screen = self.until("the end", done);
        let text = screen.text();
        assert!(
            text.starts_with("before\n") && text.contains(&format!("code={code}\nrestored\n")),
            "{text}"
        );
        let untouched = Terminal::new(screen.size, Options::default()).snapshot();
        assert_eq!((screen.modes, &screen.title), (untouched.modes, &untouched.title));
        assert_eq!((screen.cursor.visible, screen.cursor.shape), (true, None));
        text
    }
}

/// Sends a signal to the `oriel` that [`Outer::run`] started.
pub fn signal_oriel(oriel: &Instance, name: &str) {
    let pid = std::fs::read_to_string(oriel.home().join("oriel.pid")).unwrap();
    oriel_test_support::signal(pid.trim().parse().unwrap(), name);
}
