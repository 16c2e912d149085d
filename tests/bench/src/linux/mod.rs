//! The command line, and what every part of the benchmark shares.
//!
//! Each part prints Markdown tables. A part that lacks a peer leaves its column out.

mod display;
mod images;
mod inside;
mod multiplexers;
mod process;
mod recordings;
mod remote;
mod remote_scale;
mod scale;
mod screen_tests;
mod sessions;
mod sidebar;
mod table;
mod window_scale;
mod windows;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use clap::{Parser, ValueEnum};
use oriel_test_support::Instance;

use crate::workload;

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    /// Floods with no window, beside a reader that discards, tmux and zellij
    Flood,
    /// Floods in a window, beside Alacritty, kitty, foot and xterm
    WindowFlood,
    /// Key press to changed pixel
    Key,
    /// Start to first prompt
    Start,
    /// Key press and start with the sidebar open on 100 sessions, beside the tab bar
    Sidebar,
    /// The sidebar, its filter, search and copy mode, at the usual size and at ten times that
    WindowScale,
    /// A 4K PNG, a 1080p sixel and streams of frames, beside kitty and foot
    Images,
    /// Ctrl+C and read_screen during a flood
    Load,
    /// Memory for each line of history, beside tmux
    Memory,
    /// 200 idle sessions, beside tmux
    Idle,
    /// 20 spinners in hidden tabs, beside tmux
    Spinners,
    /// read_screen and run_command, beside tmux
    Tools,
    /// replay --scrollback, beside asciinema
    Text,
    /// replay --gif and --png, beside agg
    Pictures,
    /// A scripted test of vim, beside tui-test and VHS
    ScreenTest,
    /// Each tool at the usual size and at ten times that
    Scale,
    /// A recording of 100 MB and one of 1 GB
    LongRecording,
    /// Another machine: a key's echo, Ctrl+C in a flood and idle traffic, beside ssh and tmux
    Remote,
    /// Another machine with 200 sessions, 1,000,000 lines and a large upload
    RemoteScale,
}

/// Measures a release build of Oriel beside the peers on PATH.
#[derive(Parser)]
struct Bench {
    /// The parts to run; by default all
    parts: Vec<Part>,
    /// The binary to measure; by default the one beside this program
    #[arg(long)]
    oriel: Option<PathBuf>,
    /// A folder with the streams plain, color, unicode and tui; by default they are generated
    #[arg(long)]
    streams: Option<PathBuf>,
    /// Megabytes of each stream
    #[arg(long, default_value_t = 32, value_parser = clap::value_parser!(u16).range(1..))]
    megabytes: u16,
    /// How often each contender takes its turn
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// Measure only these contenders, such as oriel,tmux
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
    /// Holds the streams and recordings.
    #[arg(skip)]
    scratch: Instance,
}

impl Bench {
    /// The file of a stream, written on first use.
    fn stream(&self, name: &str) -> PathBuf {
        let path = self.scratch.home().join(name);
        let bytes = usize::from(self.megabytes) << 20;
        if !path.exists() {
            let text = match &self.streams {
                Some(folder) => read(&folder.join(name)),
                None => workload::generate(name, bytes),
            };
            // A stream ends between lines, or between synchronized updates.
            let end = if name == "tui" { "\x1b[?2026l" } else { "\n" };
            let cut =
                text[..text.floor_char_boundary(bytes)].rfind(end).map_or(0, |at| at + end.len());
            self.scratch.write(name, &text[..cut]);
        }
        path
    }

    fn is_wanted(&self, name: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|only| only == name)
    }

    /// Those of `names` that are wanted and installed.
    fn contenders<'a>(&self, names: &[&'a str]) -> Vec<&'a str> {
        let present = |name: &&str| {
            let ours = name.starts_with("oriel") || *name == "discard";
            let found = ours || oriel_test_support::find_program(name).is_some();
            if !found {
                println!("({name} is not installed)");
            }
            found
        };
        names.iter().copied().filter(|name| self.is_wanted(name)).filter(present).collect()
    }
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// The processor, and the version of each peer.
fn describe_machine() {
    let cpu = read(Path::new("/proc/cpuinfo"));
    let model = cpu.lines().find_map(|line| line.strip_prefix("model name")?.split(": ").nth(1));
    let cores = std::thread::available_parallelism().map_or(0, usize::from);
    let peers = [
        "tmux -V",
        "zellij -V",
        "alacritty -V",
        "kitty -v",
        "foot -v",
        "xterm -v",
        "asciinema -V",
        "agg -V",
    ];
    let versions = peers.into_iter().filter_map(|line| {
        let (program, flag) = line.split_once(' ')?;
        let output = std::process::Command::new(program).arg(flag).output().ok()?;
        let printed = String::from_utf8_lossy(&output.stdout);
        let name_and_version: Vec<_> =
            printed.split_whitespace().filter(|word| *word != "version:").take(2).collect();
        Some(name_and_version.join(" "))
    });
    println!(
        "{cores} × {}; {}",
        model.unwrap_or("unknown"),
        versions.collect::<Vec<_>>().join(", ")
    );
}

pub fn main() -> ExitCode {
    if let [_, word, role @ ..] = &env::args().collect::<Vec<_>>()[..]
        && word == "inside"
    {
        return inside::main(role);
    }
    let bench = Bench::parse();
    let oriel = bench.oriel.clone().unwrap_or(env::current_exe().unwrap().with_file_name("oriel"));
    let Ok(oriel) = oriel.canonicalize() else {
        eprintln!("{} is missing; run `cargo build --release` first", oriel.display());
        return 2.into();
    };
    // SAFETY: no other thread has been started.
    unsafe { env::set_var("CARGO_BIN_EXE_oriel", oriel) };
    describe_machine();
    for part in if bench.parts.is_empty() { Part::value_variants() } else { &bench.parts } {
        match part {
            Part::Flood => sessions::flood(&bench),
            Part::WindowFlood => windows::flood(&bench),
            Part::Key => windows::key(&bench),
            Part::Start => windows::start(&bench),
            Part::Sidebar => sidebar::run(&bench),
            Part::WindowScale => window_scale::run(&bench),
            Part::Images => images::run(&bench),
            Part::Load => sessions::load(&bench),
            Part::Memory => sessions::memory(&bench),
            Part::Idle => sessions::idle(&bench),
            Part::Spinners => windows::spinners(&bench),
            Part::Tools => sessions::tools(&bench),
            Part::Text => recordings::text(&bench),
            Part::Pictures => recordings::pictures(&bench),
            Part::ScreenTest => screen_tests::five_steps(&bench),
            Part::Scale => scale::run(&bench),
            Part::LongRecording => recordings::long(&bench),
            Part::Remote => remote::run(&bench),
            Part::RemoteScale => remote_scale::run(&bench),
        }
    }
    ExitCode::SUCCESS
}
