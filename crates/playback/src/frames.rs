//! `--gif` and `--frames`: which screens become frames, and where they go.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::time::Duration;

use oriel_render::Gif;
use oriel_replay::{Header, Player};
use oriel_screen::{Size, Snapshot};

use crate::input::Survey;
use crate::named_files::resolve;
use crate::output_file::{self, OutputFile};
use crate::picture::Pictures;
use crate::timeline::Seconds;
use crate::{Error, Masks};

const IDLE_LIMIT: Duration = Duration::from_secs(5);
/// How long a GIF rests on its last screen before it starts again.
const LAST_FRAME: Duration = Duration::from_secs(3);

/// Which moving pictures to make.
#[derive(Clone, Debug)]
pub struct FrameOptions {
    /// Where to write a looping GIF.
    pub gif: Option<PathBuf>,
    /// Where to write each different screen as a PNG.
    pub directory: Option<PathBuf>,
    /// The most frames a second.
    pub fps: u32,
    /// The GIF's longest pause; by default the recording's own limit, or 5 s.
    pub idle_limit: Option<Duration>,
}

impl Default for FrameOptions {
    fn default() -> Self {
        Self { gif: None, directory: None, fps: 30, idle_limit: None }
    }
}

/// Decides when to take a frame. Each shows all that is drawn within one period of its first change.
pub struct FrameSampler {
    period: Duration,
    masks: Masks,
    changes: Option<Changes>,
    animation: Option<Animation>,
    frame_files: Option<FrameFiles>,
}

/// The times of the changes that no frame shows yet.
#[derive(Clone, Copy, Default)]
struct Changes {
    first: Duration,
    last: Duration,
}

impl FrameSampler {
    /// `None` if neither output was asked for.
    pub fn new(
        options: &FrameOptions,
        masks: &Masks,
        header: &Header,
        survey: Option<Survey>,
        pictures: &Pictures,
    ) -> Result<Option<Self>, Error> {
        let animation = match (&options.gif, survey) {
            (Some(path), Some(survey)) => {
                let idle_limit = options.idle_limit.or(header.idle_limit).unwrap_or(IDLE_LIMIT);
                Some(Animation::create(path, survey.canvas, idle_limit, pictures)?)
            }
            _ => None,
        };
        let frame_files = options.directory.as_deref().map(FrameFiles::new).transpose()?;
        let period = Duration::from_secs(1) / options.fps.max(1);
        let wanted = animation.is_some() || frame_files.is_some();
        Ok(wanted.then_some(Self {
            period,
            masks: masks.clone(),
            changes: None,
            animation,
            frame_files,
        }))
    }

    /// Takes the frames that are due before `player` draws something at `time`.
    pub fn before_drawing(
        &mut self,
        time: Duration,
        player: &mut Player,
        pictures: &mut Pictures,
    ) -> Result<(), Error> {
        self.expire_update(time, player, pictures)?;
        self.change(time, player, pictures)
    }

    /// Takes the last frame. Playing stopped at `end`.
    pub fn finish(
        mut self,
        end: Duration,
        player: &mut Player,
        pictures: &mut Pictures,
    ) -> Result<(), Error> {
        self.expire_update(end, player, pictures)?;
        self.take_frame(self.changes.unwrap_or_default(), player, pictures)?;
        if let Some(animation) = self.animation {
            animation.finish(pictures)?;
        }
        Ok(())
    }

    /// A synchronized update that was left open shows at its deadline, which is a change too.
    fn expire_update(
        &mut self,
        time: Duration,
        player: &mut Player,
        pictures: &mut Pictures,
    ) -> Result<(), Error> {
        if let Some(deadline) = player.deadline().filter(|&deadline| deadline <= time) {
            self.change(deadline, player, pictures)?;
            player.advance(deadline);
        }
        Ok(())
    }

    fn change(
        &mut self,
        time: Duration,
        player: &mut Player,
        pictures: &mut Pictures,
    ) -> Result<(), Error> {
        if let Some(due) = self.changes.take_if(|changes| time >= changes.first + self.period) {
            self.take_frame(due, player, pictures)?;
        }
        self.changes.get_or_insert(Changes { first: time, last: time }).last = time;
        Ok(())
    }

    fn take_frame(
        &mut self,
        Changes { first, last }: Changes,
        player: &mut Player,
        pictures: &mut Pictures,
    ) -> Result<(), Error> {
        let screen = self.masks.screen_of(player);
        if let Some(animation) = &mut self.animation {
            animation.add(first, &screen)?;
        }
        if let Some(files) = &mut self.frame_files {
            files.add(last, screen, pictures)?;
        }
        Ok(())
    }
}

struct Animation {
    gif: Gif<BufWriter<File>>,
    output_file: OutputFile,
    idle_limit: Duration,
    /// The latest frame's time in the recording.
    last_recorded: Option<Duration>,
    /// Its time in the GIF, whose pauses are shortened.
    last_shown: Duration,
}

impl Animation {
    fn create(
        path: &Path,
        canvas: Size,
        idle_limit: Duration,
        pictures: &Pictures,
    ) -> Result<Self, Error> {
        let (output_file, file) = OutputFile::create(path)?;
        let gif = Gif::new(BufWriter::new(file), canvas, &pictures.palette, &pictures.options)
            .map_err(Error::invalid)?;
        Ok(Self { gif, output_file, idle_limit, last_recorded: None, last_shown: Duration::ZERO })
    }

    fn add(&mut self, time: Duration, screen: &Snapshot) -> Result<(), Error> {
        if let Some(before) = self.last_recorded.replace(time) {
            self.last_shown += time.saturating_sub(before).min(self.idle_limit);
        }
        self.gif.frame(self.last_shown, screen).map_err(|error| self.output_file.failure(error))
    }

    fn finish(self, pictures: &mut Pictures) -> Result<(), Error> {
        let end = self.last_shown + LAST_FRAME;
        pictures
            .note_fonts(&self.gif.finish(end).map_err(|error| self.output_file.failure(error))?);
        self.output_file.commit()
    }
}

/// Whether drawing frames into `directory` would remove or replace `file`.
pub(crate) fn is_frame_in(directory: &Path, file: &Path) -> bool {
    let file = resolve(file);
    let name = file.file_name().and_then(|name| name.to_str());
    file.parent() == Some(&resolve(directory)) && name.is_some_and(FrameFiles::is_frame)
}

/// Files named `NUMBER-SECONDSs.png`.
struct FrameFiles {
    directory: PathBuf,
    count: u64,
    /// The latest picture, with its screen.
    last: Option<(Snapshot, Vec<u8>)>,
}

impl FrameFiles {
    /// Removes the frames of an earlier run, which would mix with the new ones, and nothing else.
    fn new(directory: &Path) -> Result<Self, Error> {
        let clear = || -> io::Result<()> {
            fs::create_dir_all(directory)?;
            for entry in fs::read_dir(directory)? {
                let entry = entry?;
                if entry.file_name().to_str().is_some_and(Self::is_frame) {
                    fs::remove_file(entry.path())?;
                }
            }
            Ok(())
        };
        clear().map_err(|error| output_file::cannot_write(directory, error))?;
        Ok(Self { directory: directory.into(), count: 0, last: None })
    }

    fn is_frame(name: &str) -> bool {
        let digits =
            |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        let parts = name.strip_suffix("s.png").and_then(|stem| stem.split_once('-'));
        let Some((number, time)) = parts else { return false };
        let Some((whole, millis)) = time.split_once('.') else { return false };
        number.len() >= 6 && millis.len() == 3 && [number, whole, millis].into_iter().all(digits)
    }

    fn add(
        &mut self,
        time: Duration,
        screen: Snapshot,
        pictures: &mut Pictures,
    ) -> Result<(), Error> {
        if self.last.as_ref().is_some_and(|(last, _)| *last == screen) {
            return Ok(());
        }
        // Screens can differ in what is not drawn, such as the title.
        let png = pictures.png(&screen)?;
        if self.last.as_ref().is_none_or(|(_, last)| *last != png) {
            self.count += 1;
            let path = self.directory.join(format!("{:06}-{}s.png", self.count, Seconds(time)));
            fs::write(&path, &png).map_err(|error| output_file::cannot_write(&path, error))?;
        }
        self.last = Some((screen, png));
        Ok(())
    }
}
