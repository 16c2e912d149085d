//! GIF, whose frames are each drawn over what the last has left.

use std::io::Cursor;
use std::num::NonZero;

use bytes::Bytes;
use gif::{ColorOutput, DecodeOptions, DisposalMethod, MemoryLimit, Repeat};
use oriel_screen::{PixelRect, PixelSize, Playback};

use super::{Blend, Canvas, Checked, Format, MAX_FRAMES, MAX_PIXELS, MAX_PIXELS_IN_VIEW};
use super::{Refusal, allowed_size};

/// Browsers show a frame with next to no delay for this long, and files are made for them.
const DEFAULT_GAP_MS: u32 = 100;

type Decoder = gif::Decoder<Cursor<Bytes>>;

fn options() -> DecodeOptions {
    let mut options = DecodeOptions::new();
    options.set_color_output(ColorOutput::RGBA);
    options.set_memory_limit(MemoryLimit::Bytes(const { NonZero::new(4 * MAX_PIXELS).unwrap() }));
    options.check_frame_consistency(true);
    options
}

/// The most frames of `size` that are taken from one file.
pub fn max_frames(size: PixelSize) -> usize {
    MAX_FRAMES.min((MAX_PIXELS_IN_VIEW / size.area()) as usize)
}

/// Takes the frames up to the first that is damaged or over the limit.
pub fn check(bytes: Bytes) -> Result<Checked, Refusal> {
    let mut options = options();
    options.skip_frame_decoding(true);
    let mut decoder = options.read_info(&bytes[..]).map_err(|_| Refusal::Unreadable)?;
    let size = allowed_size(decoder.width().into(), decoder.height().into())?;
    let mut gaps = Vec::new();
    while gaps.len() < max_frames(size)
        && let Ok(Some(frame)) = decoder.read_next_frame()
    {
        gaps.push(if frame.delay < 2 { DEFAULT_GAP_MS } else { 10 * u32::from(frame.delay) });
    }
    let playback = match (gaps.len(), decoder.repeat()) {
        (0, _) => return Err(Refusal::Unreadable),
        (1, _) => Playback::Stopped,
        (_, Repeat::Infinite) => Playback::Forever,
        (_, Repeat::Finite(repeats)) => Playback::Times(u32::from(repeats) + 1),
    };
    Ok(Checked { format: Format::Gif, bytes, size, is_opaque: false, gaps, playback })
}

/// Decodes the frames of one file, which is quick if they are asked for in order.
pub struct Frames {
    bytes: Bytes,
    size: PixelSize,
    reading: Option<Reading>,
}

struct Reading {
    decoder: Decoder,
    /// What the next frame is drawn over.
    canvas: Canvas,
    next: u32,
}

impl Frames {
    pub fn new(bytes: Bytes, size: PixelSize) -> Self {
        Self { bytes, size, reading: None }
    }

    pub fn get(&mut self, index: u32) -> Option<Bytes> {
        let begun = self.reading.take().filter(|reading| reading.next <= index);
        let mut reading = begun.or_else(|| self.begin())?;
        while reading.next < index {
            reading.next_frame()?;
        }
        self.reading.insert(reading).next_frame()
    }

    fn begin(&self) -> Option<Reading> {
        let decoder = options().read_info(Cursor::new(self.bytes.clone())).ok()?;
        let size = PixelSize { width: decoder.width().into(), height: decoder.height().into() };
        (size == self.size).then(|| Reading { decoder, canvas: Canvas::filled(size, 0), next: 0 })
    }
}

impl Reading {
    fn next_frame(&mut self) -> Option<Bytes> {
        let frame = self.decoder.read_next_frame().ok()??;
        let size = PixelSize { width: frame.width.into(), height: frame.height.into() };
        let place = PixelRect { x: frame.left.into(), y: frame.top.into(), ..size.into() };
        let mut shown = self.canvas.clone();
        shown.draw(place, &frame.buffer, size, (0, 0), Blend::Over);
        match frame.dispose {
            DisposalMethod::Any | DisposalMethod::Keep => self.canvas = shown.clone(),
            DisposalMethod::Background => {
                self.canvas.draw(place, &vec![0; frame.buffer.len()], size, (0, 0), Blend::Replace);
            }
            DisposalMethod::Previous => {}
        }
        self.next += 1;
        Some(shown.into_rgba())
    }
}
