//! Timed screens as an animated GIF, written as they come.
//!
//! Each frame repaints only the rows that changed, and stores only the pixels that then differ from
//! what is showing, with a palette of its own.

pub(crate) mod palette;

use std::borrow::Cow;
use std::io::Write;
use std::time::Duration;

use oriel_screen::{Palette, Size, Snapshot};

use crate::capture::CaptureLayout;
use crate::cpu::rows;
use crate::details::FontUsage;
use crate::{CaptureOptions, Damage, ImageClock, Rect, RenderDetails, RenderError, Scene, paint};
use palette::Indexer;

/// Browsers slow down frames that are shorter than this many hundredths of a second.
const MIN_DELAY: u64 = 2;

/// How long a frame of a program's animation shows at least, however short its own gap.
const IMAGE_PERIOD: Duration = Duration::from_millis(10 * MIN_DELAY);

/// How many shades the edge of a glyph has. Fewer shades compress better.
const SHADES: u8 = 6;

/// The latest frame. It is written once the next one comes, which tells how long it lasts.
struct PendingFrame {
    frame: gif::Frame<'static>,
    /// When it appears, in hundredths of a second.
    start: u64,
}

/// Writes a looping GIF, in constant memory.
pub struct Gif<W: Write> {
    encoder: gif::Encoder<W>,
    layout: CaptureLayout,
    palette: Palette,
    scene: Scene,
    damage: Damage,
    usage: FontUsage,
    /// The picture after the frames so far.
    shown: Vec<u32>,
    /// Where a band of the next picture is painted.
    band: Vec<u32>,
    indexer: Indexer,
    pending: Option<PendingFrame>,
    clock: ImageClock,
    /// The latest screen if it has an animation, and when that next changes.
    moving: Option<(Snapshot, Duration)>,
}

impl<W: Write> Gif<W> {
    /// Starts a GIF with room for screens of size `canvas`. Smaller ones sit at the top left, and
    /// larger ones are cut. Of the options, `scale` and `bundled_only` count.
    pub fn new(
        out: W,
        canvas: Size,
        palette: &Palette,
        options: &CaptureOptions,
    ) -> Result<Self, RenderError> {
        let layout = CaptureLayout::new(canvas, &CaptureOptions { max_width: None, ..*options })?;
        let Rect { width, height, .. } = layout.bounds;
        let mut encoder = gif::Encoder::new(out, width as u16, height as u16, &[])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        let mut scene = Scene::new(&layout.fonts(options));
        scene.glyphs.limit_shades(SHADES);
        Ok(Self {
            encoder,
            palette: palette.clone(),
            scene,
            damage: Damage::default(),
            usage: FontUsage::default(),
            shown: vec![0; layout.bounds.area()],
            band: Vec::new(),
            indexer: Indexer::default(),
            pending: None,
            clock: ImageClock::default(),
            moving: None,
            layout,
        })
    }

    /// Shows `snapshot` from `time` on. A screen that looks like the last one adds nothing.
    pub fn frame(&mut self, time: Duration, snapshot: &Snapshot) -> Result<(), RenderError> {
        self.animate_until(time)?;
        self.draw(time, snapshot)
    }

    /// Adds the frames that the latest screen's animations go through before `end`.
    fn animate_until(&mut self, end: Duration) -> Result<(), RenderError> {
        while let Some((snapshot, due)) = self.moving.take_if(|(_, due)| *due + IMAGE_PERIOD <= end)
        {
            self.draw(due, &snapshot)?;
        }
        Ok(())
    }

    fn draw(&mut self, time: Duration, snapshot: &Snapshot) -> Result<(), RenderError> {
        self.clock.advance(&snapshot.images, time);
        let due = self.clock.next_change(&snapshot.images);
        self.moving = due.map(|due| (snapshot.clone(), due.max(time + IMAGE_PERIOD)));
        let pane = self.layout.pane(snapshot, &self.palette, 0, &self.clock);
        self.layout.compose(&mut self.scene, &pane);
        let changes = self.repaint();
        let area = changes.iter().fold(Rect::default(), |area, change| area.union(*change));
        if area.is_empty() {
            return Ok(());
        }
        self.usage.add(&self.scene, area);
        let start = self.flush(time)?;
        self.indexer.start(area);
        for change in changes {
            self.indexer.add(change, rows(&self.shown, self.layout.bounds, change));
        }
        let indexed = self.indexer.finish();
        let frame = gif::Frame {
            left: area.x as u16,
            top: area.y as u16,
            width: area.width as u16,
            height: area.height as u16,
            transparent: indexed.transparent,
            palette: Some(indexed.palette),
            buffer: Cow::Owned(indexed.pixels),
            ..gif::Frame::default()
        };
        self.pending = Some(PendingFrame { frame, start });
        Ok(())
    }

    /// Ends the file. The last frame lasts until `end`.
    pub fn finish(mut self, end: Duration) -> Result<RenderDetails, RenderError> {
        if self.pending.is_none() {
            // Decoders refuse a GIF that has no frame.
            self.frame(Duration::ZERO, &Snapshot::blank(Size::MIN))?;
        }
        self.animate_until(end)?;
        self.flush(end)?;
        self.encoder.into_inner()?.flush()?;
        Ok(self.usage.details(&self.scene, self.palette, self.layout.padding, self.layout.scale))
    }

    /// Writes the pending frame, to last until `time`, and returns when the next one starts.
    fn flush(&mut self, time: Duration) -> Result<u64, RenderError> {
        let now = ((time.as_millis() + 5) / 10) as u64;
        let Some(PendingFrame { mut frame, start }) = self.pending.take() else { return Ok(now) };
        let end = now.max(start + MIN_DELAY);
        frame.delay = u16::try_from(end - start).unwrap_or(u16::MAX);
        self.encoder.write_frame(&frame)?;
        Ok(end)
    }

    /// Brings `shown` up to date, and returns rectangles around the pixels that changed.
    fn repaint(&mut self) -> Vec<Rect> {
        let stride = self.layout.bounds.width as usize;
        let mut changes = Vec::new();
        for band in self.damage.update(&self.scene) {
            self.band.resize(band.area(), 0);
            paint(&self.scene, &mut self.band, band, band);
            let mut change = Rect::default();
            for (y, new) in (band.y..).zip(self.band.chunks_exact(band.width as usize)) {
                let old = &mut self.shown[y as usize * stride + band.x as usize..][..new.len()];
                if old != new {
                    let same = |(old, new): &(&u32, &u32)| old == new;
                    let before = old.iter().zip(new).take_while(same).count() as i32;
                    let after = old.iter().zip(new).rev().take_while(same).count() as i32;
                    let differing = Rect::between(band.x + before, y, band.right() - after, y + 1);
                    change = change.union(differing);
                    old.copy_from_slice(new);
                }
            }
            if !change.is_empty() {
                changes.push(change);
            }
        }
        changes
    }
}
