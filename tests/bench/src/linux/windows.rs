//! The parts that open a window: JetBrains Mono at 15 pixels, in 120x40 cells on X11 and filling the
//! screen on Wayland.

use std::process::Stdio;
use std::thread::sleep;
use std::time::Duration;

use oriel_test_support::{Instance, Running, wait_until};
use serde_json::json;

use super::Bench;
use super::display::{Display, HEIGHT, WIDTH, key};
use super::inside::{self, COLORS, Flooder};
use super::multiplexers::Tmux;
use super::process::{cpu_during, on_discarding_pty, quietly};
use super::table::{Measurement, compare, milliseconds, percentile};
use crate::workload::NAMES;

/// Terminals that draw by the same means on the same kind of display.
struct Class {
    name: &'static str,
    start_display: fn(u64, u64) -> Option<Display>,
    /// `oriel` draws with the CPU, and `oriel-wgpu` with wgpu.
    terminals: &'static [&'static str],
}

const CLASSES: [Class; 3] = [
    Class { name: "CPU on X11", start_display: Display::start, terminals: &["oriel", "xterm"] },
    Class {
        name: "CPU on Wayland",
        start_display: Display::start_wayland,
        terminals: &["oriel", "foot"],
    },
    Class {
        name: "GPU driver on X11",
        start_display: Display::start,
        terminals: &["oriel-wgpu", "alacritty", "kitty"],
    },
];

/// Long enough for a new window to reach its size and finish its first frames.
pub const SETTLE: Duration = Duration::from_millis(500);

/// A home for terminal `name`. Shader and font caches are shared, so that they are warm.
pub fn home(name: &str, settings: &str) -> Instance {
    let painter = if name == "oriel-wgpu" { "gpu" } else { "cpu" };
    let window =
        format!("[window]\nsize = '120x40'\npainter = '{painter}'\n[font]\nsize = 11.25\n");
    Instance::with_settings(&format!("{settings}\n{window}"))
}

pub fn open(
    bench: &Bench,
    display: &Display,
    home: &Instance,
    name: &str,
    argv: &[String],
) -> Running {
    let options = match name {
        "alacritty" => {
            "-o|window.dimensions.columns=120|-o|window.dimensions.lines=40\
             |-o|font.normal.family=JetBrains Mono|-o|font.size=11.25|-e"
        }
        "kitty" => {
            "-o|remember_window_size=no|-o|initial_window_width=120c|-o|initial_window_height=40c\
             |-o|font_family=JetBrains Mono|-o|font_size=11.25|-o|update_check_interval=0"
        }
        "foot" => "--font|JetBrains Mono:pixelsize=15",
        "xterm" => "-geometry|120x40|-fa|JetBrains Mono:pixelsize=15|-e",
        _ => "-e",
    };
    let mut command = if name.starts_with("oriel") { home.command() } else { home.program(name) };
    command.args(options.split('|')).args(argv).env("XDG_CACHE_HOME", bench.scratch.home());
    display.serve(&mut command);
    Running::start(command.stdout(Stdio::null()).stderr(Stdio::null()))
}

/// The window's process and, for Oriel, the host's.
fn pids(home: &Instance, window: &Running) -> Vec<u32> {
    let mut pids = vec![window.id()];
    if let Some(host) = home.host_pid() {
        pids.push(host);
    }
    pids
}

/// Prints a table for each class of terminals.
fn compare_alike(bench: &Bench, title: &str, measure: impl Fn(&Display, &str) -> Vec<Measurement>) {
    for class in CLASSES {
        let contenders = bench.contenders(class.terminals);
        if let Some(display) = (class.start_display)(WIDTH, HEIGHT) {
            let title = format!("{title}; {}", class.name);
            compare(bench, &title, &contenders, |name| measure(&display, name));
        }
    }
}

pub fn flood(bench: &Bench) {
    let files = NAMES.map(|name| bench.stream(name));
    compare_alike(bench, "Flood in a window", |display, name| {
        let home = home(name, "");
        let (window, mut flooder) =
            Flooder::start(&home, |argv| open(bench, display, &home, name, argv));
        sleep(SETTLE);
        let pids = pids(&home, &window);
        let mut speeds = Vec::new();
        let mut costs = Vec::new();
        for (stream, file) in NAMES.iter().zip(&files) {
            let cpu = cpu_during(&pids, || {
                speeds.push(Measurement::new(format!("{stream}, MB/s"), flooder.flood(file)))
            });
            let megabytes = file.metadata().unwrap().len() as f64 / 1e6;
            costs.push(Measurement::new(format!("{stream}, CPU ms a MB"), cpu / megabytes));
        }
        [speeds, costs].concat()
    });
}

pub fn key(bench: &Bench) {
    compare_alike(bench, "Key press to changed pixel, ms", |display, name| {
        let home = home(name, "");
        display.wait_for([0; 3]);
        let _window = open(bench, display, &home, name, &inside::argv(&["blink"]));
        display.wait_for(COLORS[0]);
        press_keys(display)
    });
}

/// Times keys in a window that shows the `blink` role.
pub fn press_keys(display: &Display) -> Vec<Measurement> {
    let mut rng = fastrand::Rng::with_seed(1);
    display.focus();
    sleep(SETTLE);
    let press = |count: usize| {
        // An uneven pause keeps the presses out of step with any frame clock.
        sleep(Duration::from_micros(rng.u64(40_000..60_000)));
        milliseconds(|| {
            display.press(&[key::A]);
            display.wait_for(COLORS[count % 2]);
        })
    };
    let times: Vec<_> = (1..=30).map(press).collect();
    vec![
        Measurement::new("Median", percentile(&times, 0.5)),
        Measurement::new("90th percentile", percentile(&times, 0.9)),
    ]
}

pub fn start(bench: &Bench) {
    const STARTS: u32 = 5;
    const REFRESH: Duration = Duration::from_micros(16_667);
    let argv =
        ["sh", "-c", r"printf '\033[48;2;255;0;0m%60s\n%60s\n%60s\n%60s\033[m\n$ '; exec cat"];
    compare_alike(bench, "Start, ms", |display, name| {
        let once = |step: u32| {
            let home = home(name, "");
            let mut window = None;
            // This wait ends with a refresh of the display, so the starts are spread over the next.
            display.wait_for([0; 3]);
            sleep(REFRESH * step / STARTS);
            milliseconds(|| {
                window = Some(open(bench, display, &home, name, &argv.map(String::from)));
                display.wait_for(COLORS[0]);
            })
        };
        let time = percentile(&(0..STARTS).map(once).collect::<Vec<_>>(), 0.5);
        vec![Measurement::new("To the first prompt, with no host running", time)]
    });
}

/// Oriel's figure is its host and window; tmux's is its server and an attached client, without the
/// terminal that a person would also need.
pub fn spinners(bench: &Bench) {
    const TABS: usize = 20;
    let Some(display) = Display::start(WIDTH, HEIGHT) else { return };
    let spinner = inside::argv(&["spinner"]);
    let blink = inside::argv(&["blink"]);
    let measure = |pids: &[u32]| {
        sleep(SETTLE);
        vec![Measurement::new(
            "CPU, ms a second",
            cpu_during(pids, || sleep(Duration::from_secs(3))) / 3.0,
        )]
    };
    compare(bench, "20 spinners in hidden tabs", &bench.contenders(&["oriel", "tmux"]), |name| {
        if name == "tmux" {
            let tmux = Tmux::new();
            tmux.spawn(&blink);
            for _ in 0..TABS {
                quietly(tmux.command(&["new-window", "-d"]).args(&spinner));
            }
            let client = on_discarding_pty(&mut tmux.command(&["attach"]));
            return measure(&[tmux.pid(), client.id()]);
        }
        let home = home(name, &format!("shell = {}\n[access]\nobserve = 'all'", json!(spinner)));
        display.wait_for([0; 3]);
        let window = open(bench, &display, &home, name, &blink);
        display.wait_for(COLORS[0]);
        display.focus();
        sleep(SETTLE);
        for count in 2..=TABS + 1 {
            display.press(&[key::CTRL, key::SHIFT, key::T]);
            wait_until("a new tab", || {
                !home.call("list_sessions", json!({}))["sessions"][count - 1].is_null()
            });
        }
        sleep(SETTLE);
        display.press(&[key::ALT, key::ONE]);
        display.wait_for(COLORS[0]);
        measure(&pids(&home, &window))
    });
}
