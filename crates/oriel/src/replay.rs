//! `oriel replay`: its options, and what it prints and writes of a recording that has been played.

mod progress;

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use oriel_config::appearance::Colors;
use oriel_console::step::Stepper;
use oriel_playback::named_files::NamedFiles;
use oriel_playback::{
    Actual, Detail, FrameOptions, Golden, Input, Listing, Mask, Masks, Moment, Options,
    PictureOptions, Played, Stop, TimelineFormat, is_blank, output_file, play, screen_text,
};
use oriel_protocol::tools::Screen;
use oriel_render::CaptureOptions;
use oriel_screen::Size;

use self::progress::ProgressLine;
use crate::failure::{Failure, Outcome};
use crate::output;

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
    /// Blank the cells that match, and their styles, in every output; may be repeated
    #[arg(long, value_name = "REGEX", value_parser = Mask::pattern, allow_hyphen_values = true)]
    mask: Vec<Mask>,
    /// Blank these cells, counted from 0, in every output; may be repeated
    #[arg(long, value_name = "ROW,COL,ROWSxCOLS", value_parser = Mask::area)]
    mask_area: Vec<Mask>,
    /// Draw the screen as a PNG
    #[arg(long, value_name = "OUT", help_heading = "Pictures")]
    png: Option<PathBuf>,
    /// Draw the screen as an SVG whose text is text
    #[arg(long, value_name = "OUT", help_heading = "Pictures")]
    svg: Option<PathBuf>,
    /// Draw the recording as an animated GIF
    #[arg(long, value_name = "OUT", help_heading = "Pictures")]
    gif: Option<PathBuf>,
    /// Draw each different screen as a numbered PNG in this directory
    #[arg(long, value_name = "DIR", help_heading = "Pictures")]
    frames: Option<PathBuf>,
    /// Draw in a built-in theme, such as nord [default: the recording's colours]
    #[arg(long, value_name = "NAME", value_parser = Colors::named, help_heading = "Pictures")]
    theme: Option<Colors>,
    /// Device pixels to a pixel
    #[arg(long, value_name = "1..3", default_value_t = 1, help_heading = "Pictures")]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=3))]
    scale: u8,
    /// The most frames a second for --gif and --frames (a GIF holds at most 50)
    #[arg(long, default_value_t = 30, help_heading = "Pictures")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    fps: u32,
    /// Shorten the GIF's pauses to this [default: the recording's own limit, or 5]
    #[arg(long, value_name = "TIME", requires = "gif", help_heading = "Pictures")]
    #[arg(value_parser = oriel_playback::parse_time)]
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
        "attributes", "scrollback", "json", "timeline", "png", "svg", "gif", "frames", "theme", "verify", "expect",
    ])]
    step: bool,
}

impl Args {
    fn masks(&self) -> Masks {
        Masks([&self.mask[..], &self.mask_area].concat())
    }

    fn listing(&self) -> Option<Listing> {
        let format = if self.json { TimelineFormat::Json } else { TimelineFormat::Text };
        let timeline = self.timeline.then_some(Listing::Timeline(format));
        timeline.or(self.scrollback.then_some(Listing::Scrollback))
    }

    fn options(&self) -> Options {
        let capture = CaptureOptions {
            scale: self.scale,
            bundled_only: self.bundled_fonts,
            ..CaptureOptions::default()
        };
        Options {
            at: self.at.clone(),
            masks: self.masks(),
            listing: self.listing(),
            frames: FrameOptions {
                gif: self.gif.clone(),
                directory: self.frames.clone(),
                fps: self.fps,
                idle_limit: self.idle_limit,
            },
            pictures: PictureOptions {
                capture,
                theme: <Option<Colors> as Clone>::clone(&self.theme)
                    .clone()
                    .map(|theme| theme.palette),
            },
        }
    }

    /// Refuses to write one file over another that is read or written.
    fn require_distinct_files(&self) -> Result<(), Failure> {
        let mut files = NamedFiles::default();
        files.add_input("the recording", &self.file)?;
        // With --update, both of these are given the same picture.
        let png_is_golden = self.update && self.png == self.expect;
        for (role, path) in [
            ("the golden", self.expect.as_ref()),
            ("the --png file", self.png.as_ref().filter(|_| !png_is_golden)),
            ("the --svg file", self.svg.as_ref()),
            ("the --gif file", self.gif.as_ref()),
        ] {
            if let Some(path) = path {
                files.add(role, path)?;
            }
        }
        if let Some(directory) = &self.frames {
            files.allow_frames_in(directory)?;
        }
        Ok(())
    }

    /// Whether the last screen's text is a result. By default it is, if nothing else was asked for.
    fn wants_screen_text(&self, golden: Option<&Golden>) -> bool {
        let draws =
            [&self.png, &self.svg, &self.gif, &self.frames].into_iter().any(Option::is_some);
        let by_default = golden.map_or(!draws && !self.verify, Golden::is_text);
        self.listing().is_none() && (by_default || self.json || self.attributes)
    }
}

pub fn run(args: Args) -> Outcome {
    let mut input = Input::new(&args.file, args.size);
    if args.step {
        return step(&args, input);
    }
    args.require_distinct_files()?;
    let golden = args.expect.as_deref().map(|path| Golden::new(path, "add --update"));
    let mut printed = Vec::new();
    // A golden's text is compared, not printed.
    let sink: Box<dyn Write + Send> = if golden.as_ref().is_some_and(Golden::is_text) {
        Box::new(&mut printed)
    } else {
        Box::new(io::stdout())
    };
    let mut out = BufWriter::with_capacity(64 << 10, sink);

    // A progress line would be torn by a listing on the same terminal.
    let lists = args.listing().is_some();
    let mut line = if lists && io::stdout().is_terminal() {
        ProgressLine::hidden()
    } else {
        ProgressLine::new()
    };
    let mut played = play(&mut input, &args.options(), &mut out, &mut |read| line.show(read))?;
    drop(line);
    if args.wants_screen_text(golden.as_ref()) {
        print_screen(&played, &args, &mut out).map_err(Failure::writing)?;
    }
    out.flush().map_err(Failure::writing)?;
    drop(out);

    let picture_golden = golden.as_ref().is_some_and(|golden| !golden.is_text());
    let needs_png = args.png.is_some() || picture_golden;
    let png = if needs_png { played.pictures.png(&played.screen)? } else { Vec::new() };
    if let Some(golden) = &golden {
        golden.remove_evidence();
    }
    if let Some(path) = &args.png {
        output_file::write(path, &png)?;
    }
    if let Some(path) = &args.svg {
        output_file::write(path, played.pictures.svg(&played.screen)?.as_bytes())?;
    }
    output::warn(played.warnings.iter().chain(&played.pictures.warnings()));
    let is_of_blank_screen = !lists && is_blank(&played.screen);
    if (needs_png || args.svg.is_some() || golden.is_some()) && is_of_blank_screen {
        output::warn(["the screen is blank. A full-screen program clears it as it exits; \
             choose an earlier moment with --at SECONDS or --at MARKER."]);
    }
    if args.verify {
        let hash = played.verify()?;
        output::note(format!("verified: the final screen has the stored hash {hash}"));
    }
    if let (Some(golden), Some(path)) = (golden, &args.expect) {
        if picture_golden && let Err(boxes) = played.pictures.require_no_boxes() {
            // A golden that is stored already keeps matching.
            if args.update {
                return Err(boxes.into());
            }
            output::warn([boxes.to_string()]);
        }
        let bytes = if picture_golden { png } else { printed };
        if args.update {
            golden.write(&Actual { bytes, is_of_blank_screen })?;
            output::note(format!("wrote {}", path.display()));
        } else {
            golden.compare(&bytes)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn step(args: &Args, mut input: Input) -> Outcome {
    let no_terminal = |error| Failure::usage(format!("--step needs a terminal: {error}"));
    let mut line = ProgressLine::new();
    let from_end = args.at.as_ref().is_some_and(Moment::is_from_end);
    let end = if from_end { Some(input.survey(&mut |read| line.show(read))?.end) } else { None };
    let mut stop = Stop::new(args.at.as_ref(), end);
    let mut reader = input.open()?;
    let mut stepper = Stepper::new(reader.size(), args.masks()).map_err(no_terminal)?;
    while let Some((time, entry)) = input.next(&mut reader)? {
        stop.is_at(time, entry);
        stepper.push(time, entry);
        line.show(input.progress());
    }
    drop(line);
    output::warn(input.cut_warning(reader.cut_at()));
    let start = if args.at.is_some() { Some(stop.time()?) } else { None };
    stepper.play(start).map_err(no_terminal)?;
    Ok(ExitCode::SUCCESS)
}

fn print_screen(played: &Played, args: &Args, out: &mut impl Write) -> io::Result<()> {
    if args.json {
        let screen = Screen::of(&played.screen, played.revision, args.attributes);
        serde_json::to_writer(&mut *out, &screen)?;
        return writeln!(out);
    }
    let detail = if args.attributes { Detail::Attributes } else { Detail::Characters };
    out.write_all(screen_text(&played.screen, detail).as_bytes())
}
