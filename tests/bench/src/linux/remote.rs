//! Sessions on another machine, through a real `sshd` and a network with delay and a narrow link.
//!
//! For Oriel the clock stops when a viewer has the frame, and for the others when the bytes leave `ssh`.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};

use oriel_protocol::SessionId;
use oriel_protocol::viewer::{ToHost, ToViewer, Upload};
use oriel_screen::Size;
use oriel_screen::text::shell_quoted;
use oriel_test_support::{Running, TwoMachines, Viewer};

use super::Bench;
use super::table::{Measurement, compare, milliseconds, percentile};

pub const SIZE: Size = Size { cols: 120, rows: 40 };
const KEYS: usize = 40;
/// The time between two keys, as in quick typing.
const KEY_GAP: Duration = Duration::from_millis(50);
const NARROW_LINK: u64 = 1_000_000;
/// How long a flood has run when Ctrl+C is pressed. In a long one tmux comes to drop output.
const FLOOD_SECONDS: [f64; 2] = [0.5, 3.0];
const IDLE_TIME: Duration = Duration::from_secs(20);
pub const ECHOING: &str = "echo READY; exec cat";

/// Something that shows a program on the other machine.
pub enum Client {
    Oriel { viewer: Viewer, session: SessionId },
    Ssh { ssh: Running, unread: Vec<u8> },
}

impl Client {
    /// Runs `script` there with the contender `name`, until it has said that it is ready.
    pub fn start(machines: &TwoMachines, name: &str, script: &str) -> Self {
        let mut client = if name == "oriel" {
            let session = machines.spawn(&["sh", "-c", script]).parse().unwrap();
            let mut viewer = Viewer::connect(&machines.local);
            viewer.send(&ToHost::View { panes: vec![(session, SIZE)], cell_pixels: (9, 20) });
            Self::Oriel { viewer, session }
        } else {
            let mut line = format!("sh -c {}", shell_quoted(script));
            if name == "tmux" {
                line = format!(
                    "tmux -S \"$HOME/tmux.sock\" -f /dev/null new {line} \\; set destroy-unattached on"
                );
            }
            let line =
                shell_quoted(&format!("stty cols {} rows {}; exec {line}", SIZE.cols, SIZE.rows));
            let mut ssh = machines.remote.program("sh");
            ssh.args(["-c", &format!("exec {} -tt {line}", machines.sshd.login)]);
            ssh.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
            Self::Ssh { ssh: Running::start(&mut ssh), unread: Vec::new() }
        };
        client.wait_for("READY");
        client
    }

    fn type_text(&mut self, text: &str) {
        match self {
            Self::Oriel { viewer, session } => viewer.type_text(*session, text),
            Self::Ssh { ssh, .. } => {
                ssh.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap()
            }
        }
    }

    pub fn drop_file(&mut self, path: &Path) {
        let Self::Oriel { viewer, session } = self else { unreachable!("only Oriel uploads") };
        viewer.send(&ToHost::Upload { session: *session, upload: Upload::File(path.into()) });
    }

    pub fn wait_for(&mut self, text: &str) {
        match self {
            Self::Oriel { viewer, session } => drop(viewer.wait_for_text(*session, text)),
            Self::Ssh { ssh, unread } => {
                while !String::from_utf8_lossy(unread).contains(text) {
                    unread.drain(..unread.len().saturating_sub(text.len()));
                    unread.extend(read_some(ssh));
                }
            }
        }
    }

    /// Takes what comes for this long. Something must keep coming.
    fn watch(&mut self, length: Duration) {
        let end = Instant::now() + length;
        match self {
            Self::Oriel { viewer, .. } => viewer.receive(|_, message| {
                (matches!(message, ToViewer::Frames(_)) && Instant::now() >= end).then_some(())
            }),
            Self::Ssh { ssh, .. } => {
                while Instant::now() < end {
                    read_some(ssh);
                }
            }
        }
    }

    /// The median time from a key to its echo.
    pub fn echo_time(&mut self) -> f64 {
        let keys = ('\u{410}'..).take(KEYS).map(String::from);
        let times = keys.map(|key| {
            std::thread::sleep(KEY_GAP);
            milliseconds(|| {
                self.type_text(&key);
                self.wait_for(&key);
            })
        });
        percentile(&times.collect::<Vec<_>>(), 0.5)
    }
}

fn read_some(ssh: &mut Running) -> Vec<u8> {
    let mut buffer = vec![0; 64 << 10];
    let length = ssh.stdout.as_mut().unwrap().read(&mut buffer).unwrap();
    assert!(length > 0, "ssh has ended");
    buffer.truncate(length);
    buffer
}

/// A file on the local machine that no compression makes smaller.
pub fn random_file(machines: &TwoMachines, megabytes: usize) -> PathBuf {
    let mut bytes = vec![0; megabytes * 1_000_000];
    fastrand::Rng::with_seed(1).fill(&mut bytes);
    machines.local.write("random", bytes)
}

pub fn machines_at(round_trip_ms: u64, rate: Option<u64>) -> TwoMachines {
    let machines = TwoMachines::connected().expect("sshd");
    machines.sshd.set_round_trip(Duration::from_millis(round_trip_ms));
    machines.sshd.set_rate(rate);
    machines
}

pub fn run(bench: &Bench) {
    compare(bench, "A key's echo, ms", &bench.contenders(&["oriel", "ssh"]), |name| {
        let at = |round_trip| {
            let machines = machines_at(round_trip, None);
            let time = Client::start(&machines, name, ECHOING).echo_time();
            Measurement::new(format!("{round_trip} ms round trip"), time)
        };
        [0, 100].map(at).into()
    });

    let stream = shell_quoted(&bench.stream("color").to_string_lossy());
    // Ctrl+C can cut an escape sequence, which would swallow the next letter. CAN ends it.
    let stop = r#"printf "\030\nSTOPPED\n"; exec cat"#;
    let flood = format!("trap '{stop}' INT; echo READY; read line; while :; do cat {stream}; done");
    let flooding = |machines: &TwoMachines, name: &str, seconds| {
        let mut client = Client::start(machines, name, &flood);
        client.type_text("\r");
        client.watch(Duration::from_secs_f64(seconds));
        client
    };
    let title = "Ctrl+C in a flood over a link of 1 MB/s, ms";
    compare(bench, title, &bench.contenders(&["oriel", "ssh", "tmux"]), |name| {
        let at = |round_trip, seconds| {
            let machines = machines_at(round_trip, Some(NARROW_LINK));
            let mut client = flooding(&machines, name, seconds);
            let time = milliseconds(|| {
                client.type_text("\x03");
                client.wait_for("STOPPED");
            });
            Measurement::new(format!("{round_trip} ms round trip, after {seconds} s"), time)
        };
        [0, 100].map(|round_trip| FLOOD_SECONDS.map(|seconds| at(round_trip, seconds))).concat()
    });

    compare(bench, "One link for all sessions", &bench.contenders(&["oriel"]), |name| {
        let machines = machines_at(100, Some(NARROW_LINK));
        let mut other = Client::start(&machines, name, ECHOING);
        let _flooded = flooding(&machines, name, FLOOD_SECONDS[0]);
        let label = "Echo in another pane during that flood, at 100 ms, ms";
        let echo = Measurement::new(label, other.echo_time());
        drop(machines);
        vec![
            echo,
            Measurement::new("The same during an upload, ms", echo_during_upload()),
            Measurement::new("Traffic of 20 idle agents, bytes/s", idle_traffic()),
        ]
    });
}

fn echo_during_upload() -> f64 {
    let machines = machines_at(100, Some(NARROW_LINK));
    let mut other = Client::start(&machines, "oriel", ECHOING);
    let mut uploading = Client::start(&machines, "oriel", ECHOING);
    uploading.drop_file(&random_file(&machines, 20));
    other.echo_time()
}

fn idle_traffic() -> f64 {
    let machines = machines_at(0, None);
    for _ in 0..20 {
        let agent = r"printf '\033]7501;state=idle:app=agent\033\\> '; exec cat";
        let session = machines.spawn(&["sh", "-c", agent]);
        machines.local.wait_for_status(&session, "idle");
    }
    let before = machines.sshd.carried_bytes();
    std::thread::sleep(IDLE_TIME);
    (machines.sshd.carried_bytes() - before) as f64 / IDLE_TIME.as_secs_f64()
}
