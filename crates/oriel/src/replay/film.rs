//! `--gif` and `--frames`: which screens become frames, and where they go.

use std::fs::{self, File};
use std::io::BufWriter;
use std::path::{Path, PathBuf};
use std::time::Duration;

use oriel_render::Gif;
use oriel_replay::{Header, Player};
use oriel_screen::Snapshot;

use super::Args;
use super::input::Survey;
use super::picture::Studio;
use super::timeline::Seconds;
use crate::failure::Failure;
use crate::output_file::{self, OutputFile};

const IDLE_LIMIT: Duration = Duration::from_secs(5);
/// How long a GIF rests on its last screen before it starts again.
const LAST_FRAME: Duration = Duration::from_secs(3);

/// A frame shows all that is drawn within one period of its first change.
pub struct Film {
    period: Duration,
    /// The first and the last change that no frame shows yet.
    changes: Option<(Duration, Duration)>,
    animation: Option<Animation>,
    stills: Option<Stills>,
}

impl Film {
    /// `None` if neither output was asked for.
    pub fn new(
        args: &Args,
        header: &Header,
        survey: Option<Survey>,
        studio: &Studio,
    ) -> Result<Option<Self>, Failure> {
        let animation = args.gif.as_deref().zip(survey).map(|(path, survey)| {
            let (output_file, file) = OutputFile::create(path)?;
            let gif =
                Gif::new(BufWriter::new(file), survey.canvas, &studio.palette, &studio.options);
            let idle_limit = args.idle_limit.or(header.idle_limit).unwrap_or(IDLE_LIMIT);
            Ok::<_, Failure>(Animation {
                gif: gif.map_err(Failure::usage)?,
                output_file,
                idle_limit,
                last: None,
            })
        });
        let animation = animation.transpose()?;
        let stills = args.frames.as_deref().map(Stills::new).transpose()?;
        let period = Duration::from_secs(1) / args.fps;
        let wanted = animation.is_some() || stills.is_some();
        Ok(wanted.then_some(Self { period, changes: None, animation, stills }))
    }

    /// Takes the frames that are due before `player` draws something at `time`.
    pub fn before_drawing(
        &mut self,
        time: Duration,
        player: &mut Player,
        studio: &mut Studio,
    ) -> Result<(), Failure> {
        self.reach(time, player, studio)?;
        self.change(time, player, studio)
    }

    /// Takes the last frame. Playing stopped at `end`.
    pub fn finish(
        mut self,
        end: Duration,
        player: &mut Player,
        studio: &mut Studio,
    ) -> Result<(), Failure> {
        self.reach(end, player, studio)?;
        self.shoot(self.changes.unwrap_or_default(), player, studio)?;
        self.animation.map_or(Ok(()), |animation| animation.finish(studio))
    }

    /// A synchronized update that was left open appears by itself, between entries.
    fn reach(
        &mut self,
        time: Duration,
        player: &mut Player,
        studio: &mut Studio,
    ) -> Result<(), Failure> {
        if let Some(deadline) = player.deadline().filter(|&deadline| deadline <= time) {
            self.change(deadline, player, studio)?;
            player.advance(deadline);
        }
        Ok(())
    }

    fn change(
        &mut self,
        time: Duration,
        player: &mut Player,
        studio: &mut Studio,
    ) -> Result<(), Failure> {
        if let Some(due) = self.changes.take_if(|(first, _)| time >= *first + self.period) {
            self.shoot(due, player, studio)?;
        }
        self.changes.get_or_insert((time, time)).1 = time;
        Ok(())
    }

    fn shoot(
        &mut self,
        (first, last): (Duration, Duration),
        player: &mut Player,
        studio: &mut Studio,
    ) -> Result<(), Failure> {
        let screen = player.snapshot();
        if let Some(animation) = &mut self.animation {
            animation.add(first, &screen)?;
        }
        self.stills.as_mut().map_or(Ok(()), |stills| stills.add(last, screen, studio))
    }
}

struct Animation {
    gif: Gif<BufWriter<File>>,
    output_file: OutputFile,
    idle_limit: Duration,
    /// The latest frame's time in the recording, and in the GIF.
    last: Option<(Duration, Duration)>,
}

impl Animation {
    fn add(&mut self, time: Duration, screen: &Snapshot) -> Result<(), Failure> {
        let after = |(before, shown): (Duration, Duration)| {
            shown + time.saturating_sub(before).min(self.idle_limit)
        };
        let shown = self.last.map_or(Duration::ZERO, after);
        self.last = Some((time, shown));
        self.gif.frame(shown, screen).map_err(|error| self.output_file.failure(error))
    }

    fn finish(self, studio: &mut Studio) -> Result<(), Failure> {
        let end = self.last.unwrap_or_default().1 + LAST_FRAME;
        studio.note_fonts(&self.gif.finish(end).map_err(|error| self.output_file.failure(error))?);
        self.output_file.commit()
    }
}

/// Files named `NUMBER-SECONDSs.png`.
struct Stills {
    directory: PathBuf,
    count: u64,
    /// The latest picture, with its screen.
    last: Option<(Snapshot, Vec<u8>)>,
}

impl Stills {
    /// Removes the frames of an earlier run, which would mix with the new ones, and nothing else.
    fn new(directory: &Path) -> Result<Self, Failure> {
        let clear = || {
            fs::create_dir_all(directory)?;
            fs::read_dir(directory)?.try_for_each(|entry| {
                let entry = entry?;
                let stale = entry.file_name().to_str().is_some_and(Self::is_frame);
                if stale { fs::remove_file(entry.path()) } else { Ok(()) }
            })
        };
        clear().map_err(|error| output_file::cannot_write(directory, error))?;
        Ok(Self { directory: directory.into(), count: 0, last: None })
    }

    fn is_frame(name: &str) -> bool {
        let digits =
            |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        let parts = name.strip_suffix("s.png").and_then(|stem| stem.split_once('-'));
        parts.and_then(|(number, time)| Some((number, time.split_once('.')?))).is_some_and(
            |(number, (whole, millis))| {
                number.len() >= 6
                    && millis.len() == 3
                    && [number, whole, millis].into_iter().all(digits)
            },
        )
    }

    fn add(
        &mut self,
        time: Duration,
        screen: Snapshot,
        studio: &mut Studio,
    ) -> Result<(), Failure> {
        if self.last.as_ref().is_some_and(|(last, _)| *last == screen) {
            return Ok(());
        }
        // Screens can differ in what is not drawn, such as the title.
        let png = studio.capture(&screen)?;
        if self.last.as_ref().is_none_or(|(_, last)| *last != png) {
            self.count += 1;
            let path = self.directory.join(format!("{:06}-{}s.png", self.count, Seconds(time)));
            fs::write(&path, &png).map_err(|error| output_file::cannot_write(&path, error))?;
        }
        self.last = Some((screen, png));
        Ok(())
    }
}
