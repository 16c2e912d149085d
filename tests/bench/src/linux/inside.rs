//! The programs that run inside the terminal being measured, as `oriel-bench inside ROLE`.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::mem::ManuallyDrop;
use std::os::fd::FromRawFd;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use oriel_test_support::{Instance, PATIENCE, wait_for};

use super::table::milliseconds;

/// The two colours between which `blink` alternates.
pub const COLORS: [[u8; 3]; 2] = [[255, 0, 0], [0, 255, 0]];

/// The command line that plays `role`.
pub fn argv(role: &[&str]) -> Vec<String> {
    let program = std::env::current_exe().unwrap().to_string_lossy().into_owned();
    [&program, "inside"].iter().chain(role).map(|word| word.to_string()).collect()
}

/// The outside end of a `flood` role.
pub struct Flooder {
    socket: BufReader<UnixStream>,
}

impl Flooder {
    /// Has `start` run the role's command line in a terminal, and waits until it runs.
    pub fn start<T>(instance: &Instance, start: impl FnOnce(&[String]) -> T) -> (T, Self) {
        let path = instance.home().join("flood.sock");
        let listener = UnixListener::bind(&path).unwrap();
        listener.set_nonblocking(true).unwrap();
        let terminal = start(&argv(&["flood", &path.to_string_lossy()]));
        let (stream, _) = wait_for("the terminal to start", || listener.accept().ok());
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        std::fs::remove_file(path).unwrap();
        (terminal, Self { socket: BufReader::new(stream) })
    }

    /// Writes a file to the terminal and then a query, and gives the speed in MB/s, timed until the
    /// terminal answers the query.
    pub fn flood(&mut self, file: &Path) -> f64 {
        self.begin(file);
        self.next_line().parse().expect("a speed")
    }

    /// Returns as the first byte of the file is written.
    pub fn begin(&mut self, file: &Path) {
        writeln!(self.socket.get_mut(), "{}", file.display()).unwrap();
        self.next_line();
    }

    fn next_line(&mut self) -> String {
        let mut line = String::new();
        self.socket.read_line(&mut line).expect("word from the flood");
        line.trim().into()
    }
}

/// Makes the terminal raw, except that Ctrl+C still signals.
fn make_raw() {
    // SAFETY: the structure is plain data, which the calls only read and write.
    unsafe {
        let mut modes = std::mem::zeroed();
        libc::tcgetattr(0, &mut modes);
        libc::cfmakeraw(&mut modes);
        modes.c_lflag |= libc::ISIG;
        libc::tcsetattr(0, libc::TCSANOW, &modes);
    }
}

fn read_until(last: u8) -> io::Result<()> {
    let mut byte = [!last];
    while byte != [last] {
        io::stdin().read_exact(&mut byte)?;
    }
    Ok(())
}

fn flood(out: &mut File, socket: &str) -> io::Result<()> {
    let stream = UnixStream::connect(socket)?;
    for path in BufReader::new(&stream).lines() {
        let data = std::fs::read(path?)?;
        writeln!(&stream)?;
        let time = milliseconds(|| {
            for chunk in data.chunks(64 << 10) {
                out.write_all(chunk)?;
            }
            out.write_all(b"\x1b[6n")?;
            read_until(b'R')
        });
        writeln!(&stream, "{}", data.len() as f64 / 1e3 / time)?;
    }
    Ok(())
}

/// Fills the screen with text, then changes the colour of a patch at each `a`.
fn blink(out: &mut File) -> io::Result<()> {
    let text = "the quick brown fox jumps over the lazy dog ".repeat(2);
    let rows: String = (6..=40).map(|row| format!("\x1b[{row}H{text}")).collect();
    // Wrapping would scroll a terminal that has not reached its size yet.
    out.write_all(format!("\x1b[?25l\x1b[?7l{rows}").as_bytes())?;
    for [r, g, b] in COLORS.iter().cycle() {
        let patch =
            (1..=4).map(|row| format!("\x1b[{row};28H\x1b[48;2;{r};{g};{b}m{:12}\x1b[m", ""));
        out.write_all(patch.collect::<String>().as_bytes())?;
        read_until(b'a')?;
    }
    Ok(())
}

/// At each `g`, writes the file over and over, if there is one, until Ctrl+C; then says so.
fn interruptible(out: &mut File, file: Option<&String>) -> io::Result<()> {
    static INTERRUPTED: AtomicBool = AtomicBool::new(false);
    extern "C" fn note(_: i32) {
        INTERRUPTED.store(true, Relaxed);
    }
    // SAFETY: the handler only stores to an atomic.
    unsafe { libc::signal(libc::SIGINT, note as *const () as libc::sighandler_t) };
    let data = file.map(std::fs::read).transpose()?.unwrap_or_default();
    let mut chunks = data.chunks(64 << 10).cycle();
    loop {
        out.write_all(b"\x18\r\nwaiting for g\r\n")?;
        read_until(b'g')?;
        while !INTERRUPTED.swap(false, Relaxed) {
            match chunks.next() {
                Some(chunk) => drop(out.write(chunk)?),
                // SAFETY: it only sleeps, until a signal at the latest.
                None => drop(unsafe { libc::usleep(100_000) }),
            }
        }
    }
}

/// Turns ten times a second, in the screen and in the title, as coding agents do.
fn spinner(out: &mut File) -> io::Result<()> {
    for glyph in "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏".chars().cycle() {
        std::thread::sleep(Duration::from_millis(100));
        let step = format!("\x1b]2;{glyph} agent\x07\r\x1b[36m{glyph}\x1b[m Working\x1b[K");
        out.write_all(step.as_bytes())?;
    }
    Ok(())
}

pub fn main(role: &[String]) -> ExitCode {
    make_raw();
    // SAFETY: standard output stays open, and is never closed through this handle.
    let out = &mut ManuallyDrop::new(unsafe { File::from_raw_fd(1) });
    let result = match (role.first().map(String::as_str), role.get(1)) {
        (Some("flood"), Some(socket)) => flood(out, socket),
        (Some("blink"), None) => blink(out),
        (Some("interruptible"), file) => interruptible(out, file),
        (Some("spinner"), None) => spinner(out),
        _ => return 2.into(),
    };
    if result.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
