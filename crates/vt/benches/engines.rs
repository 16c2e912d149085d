//! The emulator's speed and memory beside stock `alacritty_terminal` and `avt`.
//!
//! `cargo bench -p oriel-vt -- [speed] [unusual] [history] [hostile] [PATH…]` runs the parts named, or all.
//! A path is a file of raw output or a folder of them, to use in place of the generated streams. A
//! file called `NAME.COLSxROWS.raw` is played at that size, any other at 120x40.

#[path = "engines/hostile.rs"]
mod hostile;
#[path = "../../../tests/bench/src/workload.rs"]
mod workload;

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use alacritty_terminal::event::VoidListener;
use alacritty_terminal::term::test::TermSize;
use alacritty_terminal::term::{Config, Term};
use alacritty_terminal::vte::ansi::Processor;
use oriel_screen::Size;
use oriel_vt::{Direction, Options, Terminal};
use regex::Regex;

const SIZE: Size = Size { cols: 120, rows: 40 };
/// The peers' history. Oriel keeps its default, which is ten times as much.
const PEER_HISTORY: usize = 10_000;
const ROUNDS: usize = 5;

/// Counts the bytes in use. The count is not atomic, so that it costs the peers next to nothing.
struct Counting;
static IN_USE: AtomicUsize = AtomicUsize::new(0);

fn count(added: usize, removed: usize) {
    IN_USE.store(IN_USE.load(Relaxed).wrapping_add(added).wrapping_sub(removed), Relaxed);
}

// SAFETY: every call is passed on unchanged to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size(), 0);
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(0, layout.size());
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size, layout.size());
        // SAFETY: as above.
        unsafe { System.realloc(pointer, layout, size) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

type Engine = Box<dyn FnMut(&str)>;

fn oriel(size: Size) -> Engine {
    let mut terminal = Terminal::new(size, Options::default());
    Box::new(move |text| {
        terminal.feed(text);
        black_box((terminal.take_replies(), terminal.take_events()));
    })
}

fn alacritty(size: Size) -> Engine {
    let config = Config { scrolling_history: PEER_HISTORY, ..Config::default() };
    let size = TermSize::new(size.cols.into(), size.rows.into());
    let mut term = Term::new(config, &size, VoidListener);
    let mut parser = <Processor>::new();
    Box::new(move |text| parser.advance(&mut term, text.as_bytes()))
}

fn avt(size: Size) -> Engine {
    let cols = size.cols.into();
    let rows = size.rows.into();
    let mut terminal = avt::Terminal::with_scrollback(cols, rows, Some(PEER_HISTORY)).unwrap();
    Box::new(move |text| terminal.feed(text))
}

fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn megabytes_per_second(mut engine: Engine, mut text: &str, read: usize) -> f64 {
    let bytes = text.len();
    let time = seconds(|| {
        while !text.is_empty() {
            let chunk;
            (chunk, text) = text.split_at(text.floor_char_boundary(read));
            engine(chunk);
        }
    });
    bytes as f64 / 1e6 / time
}

/// The streams at `path`. A short recording is repeated up to 4 MiB.
fn load(path: &Path) -> Vec<(String, Size, String)> {
    if let Ok(folder) = path.read_dir() {
        let mut paths: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
        paths.retain(|path| match path.extension() {
            Some(extension) => extension == "raw",
            None => workload::NAMES.iter().any(|name| path.ends_with(name)),
        });
        paths.sort();
        return paths.iter().flat_map(|path| load(path)).collect();
    }
    let bytes = std::fs::read(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let name = path.file_name().unwrap().to_string_lossy();
    let size = name.split('.').find_map(|part| part.parse().ok()).unwrap_or(SIZE);
    let text = String::from_utf8_lossy(&bytes).repeat((4usize << 20).div_ceil(bytes.len().max(1)));
    vec![(name.split('.').next().unwrap().into(), size, text)]
}

fn speed(streams: &[(String, Size, String)]) {
    println!("| Stream, MB/s | Read | Oriel | alacritty | avt | ×alacritty | ×avt |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for (name, size, text) in streams {
        for read in [64, 4] {
            let engines = [oriel, alacritty, avt];
            let round = |_| engines.map(|new| megabytes_per_second(new(*size), text, read << 10));
            let rounds: Vec<_> = (0..ROUNDS).map(round).collect();
            let [ours, a, b] = [0, 1, 2].map(|i| median(rounds.iter().map(|r| r[i]).collect()));
            let ratios = format!("{:.2} | {:.2}", ours / a, ours / b);
            println!("| {name} | {read} KiB | {ours:.0} | {a:.0} | {b:.0} | {ratios} |");
        }
    }
}

/// Output that takes other paths: clusters, line drawing, scrolling regions and tiny lines.
fn unusual() -> Vec<(String, Size, String)> {
    let cases = [
        ("hindi", "", "नमस्ते |दुनिया |यह |परीक्षण |है |कम्प्यूटर |भाषा |\r\n"),
        ("thai", "", "สวัสดี |ชาวโลก |นี่คือ |การทดสอบ |ที่น่าสนใจ |\r\n"),
        ("emoji", "", "⚠\u{fe0f} |✅ |👨\u{200d}👩\u{200d}👧 |🇩🇪 |👍🏽 |done |warning |\r\n"),
        ("line drawing", "\x1b(0", "qqqqqqqqqqqqqqqqqqqq|lqqqqwqqqqk|x         x|\r"),
        ("region", "\x1b[2;39r", "one |two |three |\r\n"),
        ("yes", "", "y\r\n"),
    ];
    let stream = |(name, start, pieces): (&str, &str, &str)| {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut text = start.to_owned();
        let pieces: Vec<_> = pieces.split('|').collect();
        while text.len() < 4 << 20 {
            text.push_str(pieces[rng.usize(..pieces.len())]);
        }
        (name.into(), SIZE, text)
    };
    cases.map(stream).into()
}

fn history(color: &str) {
    let filled = |lines: usize| {
        let mut terminal =
            Terminal::new(SIZE, Options { history_lines: lines, ..Options::default() });
        for line in color.split_inclusive('\n').cycle().take(lines + 39) {
            terminal.feed(line);
        }
        terminal
    };
    for lines in [0, 100_000] {
        let before = IN_USE.load(Relaxed);
        let mut terminal = filled(lines);
        terminal.snapshot();
        let bytes = IN_USE.load(Relaxed).wrapping_sub(before);
        println!("a full screen and {lines} lines of history: {bytes} bytes");
    }
    for (name, new) in [("alacritty", alacritty as fn(Size) -> Engine), ("avt", avt)] {
        let before = IN_USE.load(Relaxed);
        let mut engine = new(SIZE);
        for line in color.split_inclusive('\n').take(PEER_HISTORY + 39) {
            engine(line);
        }
        println!(
            "{name}: {} bytes a line",
            IN_USE.load(Relaxed).wrapping_sub(before) / PEER_HISTORY
        );
    }

    let mut empty = filled(0);
    let mut full = filled(1_000_000);
    let [none, million] = [&mut empty, &mut full].map(|terminal| {
        let resize = |cols| seconds(|| terminal.resize(Size { cols, rows: 40 }));
        median([100, 120].repeat(50).into_iter().map(resize).collect()) * 1e6
    });
    println!("resize: {none:.0} µs without history, {million:.0} µs with 1,000,000 lines");

    let transcript = full.transcript();
    let regex = Regex::new("no such text").unwrap();
    let all = transcript.range();
    let time = |work: &dyn Fn()| median((0..ROUNDS).map(|_| seconds(work)).collect()) * 1e3;
    let mut text = String::new();
    transcript.each_text(all.clone(), |_, line| {
        text.extend([line, "\n"]);
        ControlFlow::Continue(())
    });
    let pages = text.as_bytes().chunks(32 << 10).map(lz4_flex::block::compress_prepend_size);
    let pages: Vec<_> = pages.collect();
    let unpack = |page: &Vec<u8>| drop(black_box(lz4_flex::block::decompress_size_prepended(page)));
    println!(
        "1,000,000 lines: decompressing {:.1} ms, literal search {:.1} ms, each_text {:.1} ms",
        time(&|| pages.iter().for_each(unpack)),
        time(&|| transcript
            .search(&regex, all.clone(), Direction::Backwards, |_, _| ControlFlow::Break(()))),
        time(&|| transcript.each_text(all.clone(), |_, _| black_box(ControlFlow::Continue(())))),
    );
}

fn main() {
    let parts = ["speed", "unusual", "history", "hostile"];
    let arguments = std::env::args().skip(1).filter(|argument| !argument.starts_with('-'));
    let (named, paths): (Vec<_>, Vec<_>) = arguments.partition(|word| parts.contains(&&**word));
    let wanted = |part: &str| named.is_empty() || named.iter().any(|name| name == part);
    let generated = |name: &str| (name.into(), SIZE, workload::generate(name, 32 << 20));
    let streams = || -> Vec<_> {
        if paths.is_empty() {
            workload::NAMES.map(generated).into()
        } else {
            paths.iter().flat_map(|path| load(&PathBuf::from(path))).collect()
        }
    };
    if wanted("speed") {
        speed(&streams());
    }
    if wanted("unusual") {
        speed(&unusual());
    }
    if wanted("history") {
        let color = streams().into_iter().find(|(name, ..)| name == "color");
        let (_, _, text) = color.unwrap_or_else(|| generated("color"));
        history(&text);
    }
    if wanted("hostile") {
        hostile::run();
    }
}
