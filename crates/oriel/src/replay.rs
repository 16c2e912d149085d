//! `oriel replay`: plays a recording once, and hands its screens to whichever outputs were asked for.

mod frames;
mod golden;
mod input;
mod moment;
mod picture;
mod progress;
mod read_ahead;
mod scrollback;
mod timeline;

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::thread;
use std::time::Duration;

use oriel_console::step::Stepper;
use oriel_protocol::tools::Screen;
use oriel_replay::{Entry, Header, Player};
use oriel_screen::{Size, Snapshot};

use self::frames::FrameSampler;
use self::golden::{Golden, GoldenMode};
use self::input::Input;
use self::moment::{Moment, Stop};
use self::picture::Pictures;
use self::progress::Progress;
use self::read_ahead::ReadAhead;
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
    let mode = if args.update { GoldenMode::Update } else { GoldenMode::Compare };
    let golden = args.expect.as_deref().map(|path| Golden::new(path, mode));
    let mut printed = Vec::new();
    // A golden's text is compared, not printed.
    let sink: Box<dyn Write + Send> = if golden.as_ref().is_some_and(Golden::is_text) {
        Box::new(&mut printed)
    } else {
        Box::new(io::stdout())
    };
    let mut out = BufWriter::with_capacity(64 << 10, sink);

    // The file is read once beforehand if its largest size or its length must be known: a GIF
    // states its size first, and a time can count back from the end.
    let needs_survey = args.gif.is_some() || args.at.as_ref().is_some_and(Moment::is_from_end);
    let survey = if needs_survey { Some(input.survey()?) } else { None };
    let reader = input.open()?;
    let size = reader.size();
    let header = reader.header().clone();
    let mut pictures = Pictures::new(&header, &args);
    let mut stop = Stop::new(args.at.as_ref(), survey.map(|survey| survey.end));
    let mut sampler = FrameSampler::new(&args, &header, survey, &pictures)?;
    let every_screen = sampler.is_some() || args.timeline;
    let mut entries =
        ReadAhead::start(reader, if every_screen { Duration::ZERO } else { stop.hidden_before() });
    let mut player = Player::new(size);
    let lists = args.scrollback || args.timeline;
    let mut progress = if lists && io::stdout().is_terminal() {
        // A progress line would be torn by the listing on the same terminal.
        Progress::hidden()
    } else {
        input.progress()
    };
    let mut revision = 0;

    thread::scope(|scope| {
        let mut listing = if args.scrollback {
            Listing::Scrollback(Scrollback::start(scope, &mut player, &mut out))
        } else if args.timeline {
            Listing::Timeline(Timeline::new(&header, args.json, &mut player, &mut out))
        } else {
            Listing::None
        };
        while let Some(item) = entries.next().map_err(|error| input.failure(error))? {
            let time = item.time;
            let entry = item.entry();
            if stop.is_before(time) {
                break;
            }
            if entry.draws()
                && let Some(sampler) = &mut sampler
            {
                sampler.before_drawing(time, &mut player, &mut pictures)?;
            }
            listing.play(time, entry, &mut player).map_err(Failure::writing)?;
            revision += item.drawn;
            if stop.is_at(time, entry) {
                break;
            }
            progress.show(item.bytes_read);
        }
        drop(progress);
        input.warn_if_cut(entries.file_end.cut_at);
        let end = stop.time()?;
        if let Some(sampler) = sampler {
            sampler.finish(end, &mut player, &mut pictures)?;
        }
        player.advance(end);
        listing.finish(&mut player).map_err(Failure::writing)
    })?;
    let screen = player.snapshot();

    let quiet = args.png.is_some() || args.gif.is_some() || args.frames.is_some() || args.verify;
    let wanted = golden.as_ref().map_or(!quiet, Golden::is_text) || args.json || args.attributes;
    if wanted && !lists {
        print_screen(&screen, revision, &args, &mut out).map_err(Failure::writing)?;
    }
    out.flush().map_err(Failure::writing)?;
    drop(out);

    let needs_picture =
        args.png.is_some() || golden.as_ref().is_some_and(|golden| !golden.is_text());
    let picture = if needs_picture { Some(pictures.capture(&screen)?) } else { None };
    if let (Some(path), Some(png)) = (&args.png, &picture) {
        output_file::write(path, png)?;
    }
    pictures.report_fonts();
    if (picture.is_some() || golden.is_some()) && !lists {
        warn_if_blank(&screen);
    }
    if args.verify {
        verify(entries.file_end.stored_hash.as_deref(), &header, &screen)?;
    }
    if let Some(golden) = golden {
        match &picture {
            Some(png) if !golden.is_text() => golden.check(png)?,
            _ => golden.check(&printed)?,
        }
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
    let from_end = args.at.as_ref().is_some_and(Moment::is_from_end);
    let end = if from_end { Some(input.survey()?.end) } else { None };
    let mut stop = Stop::new(args.at.as_ref(), end);
    let mut reader = input.open()?;
    let mut stepper = Stepper::new(reader.size()).map_err(no_terminal)?;
    let mut progress = input.progress();
    while let Some((time, entry)) = input.next(&mut reader)? {
        stop.is_at(time, entry);
        stepper.push(time, entry);
        progress.show(reader.bytes_read());
    }
    drop(progress);
    input.warn_if_cut(reader.cut_at());
    let start = if args.at.is_some() { Some(stop.time()?) } else { None };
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
        for run in screen.styled_runs() {
            writeln!(out, "{run}")?;
        }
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
