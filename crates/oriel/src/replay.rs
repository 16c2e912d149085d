//! `oriel replay`: plays a recording once, and hands its screens to whichever outputs were asked for.

mod feed;
mod film;
mod golden;
mod input;
mod moment;
mod picture;
mod progress;
mod scrollback;
mod timeline;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::thread;
use std::time::Duration;

use oriel_console::step::Stepper;
use oriel_protocol::tools::Screen;
use oriel_replay::{Entry, Header, Player};
use oriel_screen::{Size, Snapshot};

use self::feed::Feed;
use self::film::Film;
use self::golden::Golden;
use self::input::Input;
use self::moment::{Moment, Stop};
use self::picture::Studio;
use self::scrollback::Scrollback;
use self::timeline::Timeline;
use crate::failure::{Failure, Outcome};
use crate::{output, output_file};

/// Print, draw, check or step through a recording; no host or display is needed
///
/// With no option it prints the final screen, one line per row.
#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// An asciicast file (version 1, 2 or 3), or - for standard input
    file: PathBuf,
    /// Read FILE as raw terminal output for a screen of this size
    #[arg(long, value_name = "COLSxROWS")]
    size: Option<Size>,
    /// Stop at this time (negative counts back from the end), or at the first marker of this name
    #[arg(long, value_name = "SECONDS|MARKER", allow_negative_numbers = true)]
    at: Option<Moment>,
    /// Also print colours, styles and links
    #[arg(long)]
    attributes: bool,
    /// Print the history and then the screen, with wrapped lines joined
    #[arg(long, conflicts_with_all = ["attributes", "json", "timeline"])]
    scrollback: bool,
    /// Print the result of read_screen, or the timeline, as JSON
    #[arg(long)]
    json: bool,
    /// List commands, exit codes, status changes and markers with their times
    #[arg(long, conflicts_with = "attributes")]
    timeline: bool,
    /// Draw the screen as a PNG
    #[arg(long, value_name = "OUT", help_heading = "Pictures")]
    png: Option<PathBuf>,
    /// Draw the recording as an animated GIF
    #[arg(long, value_name = "OUT", help_heading = "Pictures")]
    gif: Option<PathBuf>,
    /// Draw each different screen as a numbered PNG in this directory
    #[arg(long, value_name = "DIR", help_heading = "Pictures")]
    frames: Option<PathBuf>,
    /// Device pixels to a pixel
    #[arg(long, value_name = "1..3", default_value_t = 1, help_heading = "Pictures")]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=3))]
    scale: u8,
    /// The most frames a second for --gif and --frames (a GIF holds at most 50)
    #[arg(long, default_value_t = 30, help_heading = "Pictures")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    fps: u32,
    /// Shorten the GIF's pauses to this [default: the recording's own limit, or 5]
    #[arg(long, value_name = "SECONDS", requires = "gif", help_heading = "Pictures")]
    #[arg(value_parser = oriel_console::parse_seconds)]
    idle_limit: Option<Duration>,
    /// Use no font of this machine, so that pictures are the same on any other
    #[arg(long, help_heading = "Pictures")]
    bundled_fonts: bool,
    /// Check the final screen against the hash stored in the recording
    #[arg(long, conflicts_with_all = ["at", "size"], help_heading = "Checks")]
    verify: bool,
    /// Compare with a golden: the picture if its name ends in .png, else what would be printed
    #[arg(long, value_name = "GOLDEN", help_heading = "Checks")]
    expect: Option<PathBuf>,
    /// Write the golden instead of comparing with it
    #[arg(long, requires = "expect", help_heading = "Checks")]
    update: bool,
    /// Play it in this terminal, with keys to pause and to step back and forth
    #[arg(long, conflicts_with_all = [
        "attributes", "scrollback", "json", "timeline", "png", "gif", "frames", "verify", "expect",
    ])]
    step: bool,
}

pub fn run(args: Args) -> Outcome {
    let mut input = Input::new(&args.file, args.size);
    if args.step {
        return step(&args, input);
    }
    let golden = args.expect.as_deref().map(|path| Golden::new(path, args.update));
    let mut printed = Vec::new();
    // A golden's text is compared, not printed.
    let sink: Box<dyn Write + Send> = match golden.as_ref().is_some_and(Golden::is_text) {
        true => Box::new(&mut printed),
        false => Box::new(io::stdout()),
    };
    let mut out = BufWriter::with_capacity(64 << 10, sink);

    // A GIF states its size first, and a time from the end needs the end.
    let survey = (args.gif.is_some() || args.at.as_ref().is_some_and(Moment::is_from_end))
        .then(|| input.survey())
        .transpose()?;
    let reader = input.open()?;
    let (size, header) = (reader.size(), reader.header().clone());
    let mut studio = Studio::new(&header, args.scale, args.bundled_fonts);
    let mut stop = Stop::new(args.at.as_ref(), survey.map(|survey| survey.end));
    let mut film = Film::new(&args, &header, survey, &studio)?;
    let every_screen = film.is_some() || args.timeline;
    let mut feed = Feed::start(reader, if every_screen { Duration::ZERO } else { stop.unseen() });
    let mut player = Player::new(size);
    let mut progress = input.progress(args.scrollback || args.timeline);
    let mut revision = 0;

    thread::scope(|scope| {
        let mut listing = match (args.scrollback, args.timeline) {
            (true, _) => Listing::Scrollback(Scrollback::start(scope, &mut player, &mut out)),
            (_, true) => {
                Listing::Timeline(Timeline::new(&header, args.json, &mut player, &mut out))
            }
            _ => Listing::None,
        };
        while let Some(item) = feed.next().map_err(|error| input.fault(error))? {
            let (time, entry) = (item.time, item.entry());
            if stop.is_before(time) {
                break;
            }
            if let Some(film) = film.as_mut().filter(|_| entry.draws()) {
                film.before_drawing(time, &mut player, &mut studio)?;
            }
            listing.play(time, entry, &mut player).map_err(Failure::writing)?;
            revision += item.drawn;
            if stop.is_at(time, entry) {
                break;
            }
            progress.show(item.bytes_read);
        }
        drop(progress);
        input.warn_if_cut(feed.ending.cut_at);
        let end = stop.time()?;
        film.map_or(Ok(()), |film| film.finish(end, &mut player, &mut studio))?;
        player.advance(end);
        listing.finish(&mut player).map_err(Failure::writing)
    })?;
    let screen = player.snapshot();

    let quiet = args.png.is_some() || args.gif.is_some() || args.frames.is_some() || args.verify;
    let wanted = golden.as_ref().map_or(!quiet, Golden::is_text) || args.json || args.attributes;
    if wanted && !args.scrollback && !args.timeline {
        print_screen(&screen, revision, &args, &mut out).map_err(Failure::writing)?;
    }
    out.flush().map_err(Failure::writing)?;
    drop(out);

    let picture = (args.png.is_some() || golden.as_ref().is_some_and(|golden| !golden.is_text()))
        .then(|| studio.capture(&screen))
        .transpose()?;
    if let (Some(path), Some(png)) = (&args.png, &picture) {
        output_file::write(path, png)?;
    }
    studio.report_fonts();
    if (picture.is_some() || golden.is_some()) && !args.scrollback && !args.timeline {
        warn_if_blank(&screen);
    }
    if args.verify {
        verify(feed.ending.stored_hash.as_deref(), &header, &screen)?;
    }
    if let Some(golden) = golden {
        golden.check(picture.as_ref().filter(|_| !golden.is_text()).unwrap_or(&printed))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// What is printed while the recording plays.
enum Listing<'a> {
    None,
    Scrollback(Scrollback<'a>),
    Timeline(Timeline<'a>),
}

impl Listing<'_> {
    fn play(&mut self, time: Duration, entry: Entry, player: &mut Player) -> io::Result<()> {
        match self {
            Self::None => player.apply(time, entry),
            Self::Scrollback(scrollback) => scrollback.play(time, entry, player)?,
            Self::Timeline(timeline) => timeline.play(time, entry, player)?,
        }
        Ok(())
    }

    fn finish(self, player: &mut Player) -> io::Result<()> {
        match self {
            Self::None => Ok(()),
            Self::Scrollback(scrollback) => scrollback.finish(player),
            Self::Timeline(timeline) => timeline.finish(),
        }
    }
}

fn step(args: &Args, mut input: Input) -> Outcome {
    let no_terminal = |error| Failure::usage(format!("--step needs a terminal: {error}"));
    let end = args.at.as_ref().filter(|at| at.is_from_end()).map(|_| input.survey()).transpose()?;
    let mut stop = Stop::new(args.at.as_ref(), end.map(|survey| survey.end));
    let mut reader = input.open()?;
    let mut stepper = Stepper::new(reader.size()).map_err(no_terminal)?;
    let mut progress = input.progress(false);
    while let Some((time, entry)) = input.next(&mut reader)? {
        stop.is_at(time, entry);
        stepper.push(time, entry);
        progress.show(reader.bytes_read());
    }
    drop(progress);
    input.warn_if_cut(reader.cut_at());
    let start = args.at.as_ref().map(|_| stop.time()).transpose()?;
    stepper.play(start).map_err(no_terminal)?;
    Ok(ExitCode::SUCCESS)
}

fn print_screen(
    screen: &Snapshot,
    revision: u64,
    args: &Args,
    out: &mut impl Write,
) -> io::Result<()> {
    if args.json {
        serde_json::to_writer(&mut *out, &Screen::of(screen, revision, args.attributes))?;
        return writeln!(out);
    }
    out.write_all(screen.text().as_bytes())?;
    if args.attributes {
        writeln!(out, "attributes (row:columns style):")?;
        screen.styled_runs().iter().try_for_each(|run| writeln!(out, "{run}"))?;
    }
    Ok(())
}

fn warn_if_blank(screen: &Snapshot) {
    if screen.lines().all(str::is_empty) && screen.styled_runs().is_empty() {
        output::note(
            "oriel: the screen is blank. A full-screen program clears it as it exits; \
             choose an earlier moment with --at SECONDS or --at MARKER.",
        );
    }
}

fn verify(stored: Option<&str>, header: &Header, screen: &Snapshot) -> Result<(), Failure> {
    let hash = screen.hash();
    match stored {
        Some(stored) if stored == hash => {
            output::note(format!("verified: the final screen has the stored hash {hash}"));
            Ok(())
        }
        Some(stored) => Err(Failure::failed(format!(
            "the final screen has the hash {hash}, but the recording says {:.40}",
            oriel_screen::text::printable(stored)
        ))),
        None if header.foreign => {
            Err(Failure::failed("the recording has no hash to verify; only Oriel's own store one"))
        }
        None => Err(Failure::failed("the recording has no hash to verify, so its end is missing")),
    }
}
