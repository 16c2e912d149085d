//! Plays a recording once, and hands its screens to whichever outputs were asked for.

use std::io::{self, Write};
use std::thread;
use std::time::Duration;

use oriel_replay::{Entry, Header, Player};
use oriel_screen::Snapshot;
use oriel_screen::text::printable;

use crate::frames::FrameSampler;
use crate::moment::Stop;
use crate::read_ahead::ReadAhead;
use crate::scrollback::Scrollback;
use crate::timeline::Timeline;
use crate::{
    Error, FrameOptions, Input, Masks, Moment, PictureOptions, Pictures, Progress, TimelineFormat,
};

/// What to make of a recording.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Where to stop; by default at the end.
    pub at: Option<Moment>,
    /// They apply to every output.
    pub masks: Masks,
    /// What to write while playing.
    pub listing: Option<Listing>,
    /// The animation and the frames.
    pub frames: FrameOptions,
    /// How those, and any later picture, are drawn.
    pub pictures: PictureOptions,
}

/// Text that is written while a recording plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listing {
    /// Every line that the primary screen has shown.
    Scrollback,
    /// Commands, exit codes, status changes and markers.
    Timeline(TimelineFormat),
}

/// Where playing stopped.
pub struct Played {
    /// The screen there, masked.
    pub screen: Snapshot,
    /// How many entries have drawn on it.
    pub revision: u64,
    /// Draws in the recording's colours.
    pub pictures: Pictures,
    /// What the person should be told, though nothing has failed.
    pub warnings: Vec<String>,
    header: Header,
    unmasked: Snapshot,
    stored_hash: Option<String>,
}

impl Played {
    /// The hash that the recording stores, if the unmasked screen has it.
    pub fn verify(&self) -> Result<String, Error> {
        let hash = self.unmasked.hash();
        Err(Error::failed(match &self.stored_hash {
            Some(stored) if *stored == hash => return Ok(hash),
            Some(stored) => format!(
                "the final screen has the hash {hash}, but the recording says {:.40}",
                printable(stored)
            ),
            None if self.header.foreign => {
                "the recording has no hash to verify; only Oriel's own store one".into()
            }
            None => "the recording has no hash to verify, so its end is missing".into(),
        }))
    }
}

/// Plays `input`. A listing goes to `out`.
pub fn play(
    input: &mut Input,
    options: &Options,
    out: &mut (impl Write + Send),
    progress: &mut dyn FnMut(Progress),
) -> Result<Played, Error> {
    // The file is read once beforehand if its largest size or its length must be known: a GIF
    // states its size first, and a time can count back from the end.
    let needs_survey =
        options.frames.gif.is_some() || options.at.as_ref().is_some_and(Moment::is_from_end);
    let survey = if needs_survey { Some(input.survey(progress)?) } else { None };
    let reader = input.open()?;
    let header = reader.header().clone();
    let masks = &options.masks;
    let mut player = Player::new(reader.size());
    let mut pictures =
        Pictures::new(header.palette.clone().unwrap_or_default(), options.pictures.clone());
    let mut stop = Stop::new(options.at.as_ref(), survey.map(|survey| survey.end));
    let mut sampler = FrameSampler::new(&options.frames, masks, &header, survey, &pictures)?;
    let every_screen = sampler.is_some() || matches!(options.listing, Some(Listing::Timeline(_)));
    let mut entries =
        ReadAhead::start(reader, if every_screen { Duration::ZERO } else { stop.hidden_before() });
    let mut revision = 0;
    let mut largest = player.terminal().size();
    let mut warnings = Vec::new();

    thread::scope(|scope| {
        let mut lister = match options.listing {
            Some(Listing::Scrollback) => {
                Lister::Scrollback(Scrollback::start(scope, header.rules, masks, &mut player, out))
            }
            Some(Listing::Timeline(format)) => {
                Lister::Timeline(Timeline::new(&header, format, masks, &mut player, out))
            }
            None => Lister::None,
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
            lister.play(time, entry, &mut player).map_err(Error::Listing)?;
            revision += item.drawn;
            if let Entry::Resize(size) = entry {
                largest.cols = largest.cols.max(size.cols);
                largest.rows = largest.rows.max(size.rows);
            }
            if stop.is_at(time, entry) {
                break;
            }
            progress(input.progress());
        }
        warnings.extend(input.cut_warning(entries.file_end.cut_at));
        let end = stop.time()?;
        if let Some(sampler) = sampler {
            sampler.finish(end, &mut player, &mut pictures)?;
        }
        player.advance(end);
        lister.finish(&mut player, &mut warnings).map_err(Error::Listing)
    })?;
    for mask in &masks.0 {
        mask.require_on_screen(largest).map_err(Error::Invalid)?;
    }
    let unmasked = player.snapshot();
    let screen = masks.screen_of(&mut player);
    let stored_hash = entries.file_end.stored_hash;
    Ok(Played { screen, revision, pictures, warnings, header, unmasked, stored_hash })
}

/// The state of a [`Listing`].
enum Lister<'a> {
    None,
    Scrollback(Scrollback<'a>),
    Timeline(Timeline<'a>),
}

impl Lister<'_> {
    fn play(&mut self, time: Duration, entry: Entry, player: &mut Player) -> io::Result<()> {
        match self {
            Self::None => player.apply(time, entry),
            Self::Scrollback(scrollback) => scrollback.play(time, entry, player)?,
            Self::Timeline(timeline) => timeline.play(time, entry, player)?,
        }
        Ok(())
    }

    fn finish(self, player: &mut Player, warnings: &mut Vec<String>) -> io::Result<()> {
        match self {
            Self::None => Ok(()),
            Self::Scrollback(scrollback) => scrollback.finish(player),
            Self::Timeline(timeline) => timeline.finish(warnings),
        }
    }
}
