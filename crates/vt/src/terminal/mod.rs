//! The emulator's public interface, and synchronized updates (mode 2026).

mod images;

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use oriel_screen::{Input, Modes, Palette, Position, Size, Snapshot};
use serde::{Deserialize, Serialize};

use crate::emulator::{Emulator, Held, Scope};
use crate::parser::Parser;
use crate::store::OlderLines;
use crate::{Chunk, Event, ImageData, Transcript, encode};

static UPDATE_END: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("\x1b[?2026l"));

/// What a terminal takes from its surroundings. Apart from `test_reports` and `cell_pixels`, none
/// of it changes what the screen shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// How many logical lines the history keeps.
    pub history_lines: usize,
    /// Whether the history is compressed. A reader that drops lines as they come saves the time.
    pub compress_history: bool,
    /// Lets programs read checksums of the screen and resize it, as conformance tests must.
    pub test_reports: bool,
    /// Lets programs ask for the clipboard (OSC 52).
    pub clipboard_read: bool,
    /// The colours that queries report.
    pub palette: Palette,
    /// A cell's width and height, for reports and for laying out images. With none, no image shows.
    pub cell_pixels: (u16, u16),
    /// The most rows that the screen may have. One that is only read may be taller than [`Size::MAX`].
    pub max_rows: u16,
}

impl Options {
    /// The nearest size that is allowed.
    pub(crate) fn clamp(&self, size: Size) -> Size {
        let allowed = Size::clamped(size.cols.into(), size.rows.into());
        Size { rows: size.rows.min(self.max_rows).max(Size::MIN.rows), ..allowed }
    }

    /// The `cell_pixels` for playing a recording of the first release, which had no images, and
    /// made one cell of a syllable everywhere.
    pub const FIRST_RELEASE_CELL: (u16, u16) = (0, 0);

    pub(crate) fn is_of_first_release(&self) -> bool {
        self.cell_pixels == Self::FIRST_RELEASE_CELL
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            history_lines: 100_000,
            compress_history: true,
            test_reports: false,
            clipboard_read: false,
            palette: Palette::default(),
            cell_pixels: (8, 16),
            max_rows: Size::MAX.rows,
        }
    }
}

/// A synchronized update that the program has begun and not ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OpenUpdate {
    /// Counts the updates, so that a caller can tell one that stays open from the next.
    pub number: u64,
    /// The bytes fed since the sequence that began it.
    pub unpublished_bytes: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stop {
    AtEnd,
    AtMark,
}

/// Output that rebuilds a terminal, and the bytes of its images, which that output only names.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Dump {
    /// The output.
    pub output: String,
    /// The bytes, which are shared with the terminal.
    pub image_data: ImageData,
}

impl Dump {
    /// Output that holds the bytes too.
    fn whole(self) -> String {
        if self.image_data.is_empty() {
            return self.output;
        }
        let mut out = String::new();
        Emulator::dump_image_data(&self.image_data, &mut out);
        out + &self.output
    }
}

/// A terminal with its whole history, which is saved and restored without being read.
#[derive(Serialize, Deserialize)]
pub struct SavedTerminal {
    size: Size,
    older_lines: OlderLines,
    dump: Dump,
}

impl SavedTerminal {
    /// The bytes of the history and the images, which can be taken out to be saved apart, and put back.
    pub fn chunks_mut(&mut self) -> impl Iterator<Item = &mut Chunk> {
        self.older_lines.chunks_mut().chain(self.dump.image_data.values_mut())
    }
}

impl OlderLines {
    /// The lines that [`Transcript::dump_history`] has written for `cols` columns.
    pub fn from_dump(dump: &str, cols: u16) -> Self {
        let options = Options { history_lines: 1_000_000, ..Options::default() };
        let mut terminal = Terminal::new(Size { cols, rows: 1 }, options);
        terminal.feed(dump);
        let history = &terminal.emulator.history;
        history.lines_before(history.end().line)
    }
}

/// A terminal: feed it a program's output, and read its screen.
///
/// ```
/// use oriel_screen::Size;
/// use oriel_vt::{Options, Terminal};
///
/// let mut terminal = Terminal::new(Size { cols: 20, rows: 2 }, Options::default());
/// terminal.feed("\x1b[1mhello\x1b[m\r\nworld\x1b[6n");
/// assert_eq!(terminal.snapshot().text(), "hello\nworld\n");
/// assert_eq!(terminal.take_replies(), b"\x1b[2;6R");
/// ```
#[derive(Debug)]
pub struct Terminal {
    parser: Parser,
    emulator: Emulator,
    update: OpenUpdate,
    /// What readers see while an update is open.
    held: Option<Box<Held>>,
}

impl Terminal {
    /// A blank terminal. A size outside the limits is clamped to them.
    pub fn new(size: Size, options: Options) -> Self {
        Self {
            parser: Parser::default(),
            emulator: Emulator::new(size, options),
            update: OpenUpdate { number: 0, unpublished_bytes: 0 },
            held: None,
        }
    }

    /// The options in force.
    pub fn options(&self) -> &Options {
        &self.emulator.options
    }

    /// Changes the options, and tells a program that asked about new colours or pixel sizes.
    pub fn set_options(&mut self, options: Options) {
        self.emulator.set_options(options);
    }

    /// The screen's size.
    pub fn size(&self) -> Size {
        self.emulator.size()
    }

    /// Resizes the screen, rewrapping the primary one, and gives up on an open update.
    pub fn resize(&mut self, size: Size) {
        self.publish();
        self.emulator.resize(size);
    }

    /// Acts on a program's output. Where it was cut into pieces makes no difference.
    pub fn feed(&mut self, output: &str) {
        self.advance(output, Stop::AtEnd);
    }

    /// Like [`Terminal::feed`], but stops just after the first shell mark or whole image. Gives the
    /// bytes taken.
    pub fn feed_to_mark(&mut self, output: &str) -> usize {
        self.advance(output, Stop::AtMark)
    }

    fn advance(&mut self, output: &str, stop: Stop) -> usize {
        let mut next_end = 0;
        let mut at = 0;
        while at < output.len() {
            let read = self.parser.advance(&output[at..], &mut self.emulator);
            at += read;
            self.update.unpublished_bytes = self.update.unpublished_bytes.saturating_add(read);
            if std::mem::take(&mut self.emulator.update_began) {
                self.update = OpenUpdate { number: self.update.number + 1, unpublished_bytes: 0 };
                // Nobody can look at an update that ends within this text, so it needs no copy.
                if next_end < at {
                    let found = UPDATE_END.find(&output.as_bytes()[at..]);
                    next_end = found.map_or(usize::MAX, |offset| at + offset);
                }
                self.held = (next_end == usize::MAX).then(|| Box::new(self.emulator.hold()));
            }
            if std::mem::take(&mut self.emulator.marked) && stop == Stop::AtMark {
                break;
            }
        }
        if !self.emulator.in_update() {
            self.held = None;
        }
        at
    }

    /// Output that turns off whatever a program may have left on and a shell does not expect: the
    /// alternate screen, reports, margins, character sets, styles. It is empty if nothing is on.
    pub fn repair(&self) -> String {
        self.emulator.repair()
    }

    /// The answers to the program's queries, in order. Past 256 KiB, further ones are dropped.
    pub fn take_replies(&mut self) -> Vec<u8> {
        self.emulator.outbox.take_replies()
    }

    /// The events since the last call, in order. Only the newest 65,536 are kept.
    pub fn take_events(&mut self) -> Vec<Event> {
        self.emulator.outbox.take_events()
    }

    /// The length of the control string and the image that have begun and not ended, which a dump
    /// would hold.
    pub fn open_string_bytes(&self) -> usize {
        let upload = self.emulator.images.upload.as_ref();
        self.parser.open_string_bytes() + upload.map_or(0, |upload| upload.payload.len() / 3 * 4)
    }

    /// The open synchronized update, if any. Until it ends or is published,
    /// [`Terminal::snapshot`] and [`Terminal::transcript`] give the state in which it began.
    pub fn open_update(&self) -> Option<OpenUpdate> {
        self.emulator.in_update().then_some(self.update)
    }

    /// Gives up on the open update, as if the program had ended it.
    pub fn publish(&mut self) {
        self.emulator.end_update();
        self.held = None;
    }

    /// The screen. A row that has not changed is the same allocation as before, also after scrolling.
    pub fn snapshot(&mut self) -> Snapshot {
        match &mut self.held {
            Some(held) => held.snapshot(),
            None => self.emulator.snapshot(),
        }
    }

    /// The primary screen's rows and their place, also while the alternate screen hides them. It then
    /// has no images.
    pub fn primary_snapshot(&mut self) -> Snapshot {
        let mut snapshot = self.snapshot();
        if snapshot.modes.alternate_screen {
            (snapshot.top, snapshot.rows) = self.emulator.primary_rows();
            snapshot.images.clear();
        }
        snapshot
    }

    /// The history and the primary screen.
    pub fn transcript(&mut self) -> Transcript {
        match &mut self.held {
            Some(held) => held.transcript(),
            None => self.emulator.transcript(),
        }
    }

    /// The modes as they are now, also inside an open update.
    pub fn modes(&self) -> Modes {
        self.emulator.modes()
    }

    /// Where the primary screen's cursor is now. Under the alternate screen, that is where it was
    /// saved.
    pub fn cursor_position(&self) -> Position {
        self.emulator.cursor_position()
    }

    /// Whether the last column has just been written. The cursor then stays on it, but the next
    /// character goes behind it.
    pub fn is_wrap_pending(&self) -> bool {
        self.emulator.is_wrap_pending()
    }

    /// The bytes that tell the program of `input`; none if its modes do not ask for it.
    pub fn encode(&self, input: &Input) -> Vec<u8> {
        encode::encode(input, &self.emulator.input_modes())
    }

    /// Forgets the history, and gives up on an open update. Line numbers go on counting.
    pub fn clear_history(&mut self) {
        self.publish();
        self.emulator.forget_history();
    }

    /// Output that rebuilds this terminal in a new one of the same size.
    ///
    /// Of the history it holds only what a resize could pull back. Inside an open update it holds
    /// the update as far as it is drawn, and leaves it open.
    pub fn dump(&self) -> String {
        self.dump_apart().whole()
    }

    /// Like [`Terminal::dump`], without copying any image. [`Terminal::feed_dump`] takes it.
    pub fn dump_apart(&self) -> Dump {
        self.dump_of(Scope::State)
    }

    /// Feeds the output of a [`Dump`], whose images are among `image_data`.
    pub fn feed_dump(&mut self, output: &str, image_data: &ImageData) {
        self.emulator.images.gallery_mut().data.extend(image_data.clone());
        self.feed(output);
        self.emulator.images.gallery_mut().drop_unused_data();
    }

    /// Like [`Terminal::dump`], with the whole history.
    pub fn dump_with_history(&self) -> String {
        self.dump_of(Scope::WithHistory).whole()
    }

    /// Like [`Terminal::dump`], without any text that is not in view: no history, no screen other
    /// than the one shown, and no saved titles.
    pub fn dump_shown(&self) -> String {
        self.dump_of(Scope::Shown).whole()
    }

    /// All that [`Terminal::restore`] needs.
    pub fn saved(&self) -> SavedTerminal {
        let history = &self.emulator.history;
        let older_lines = history.lines_before(history.end().line);
        SavedTerminal { size: self.size(), older_lines, dump: self.dump_of(Scope::AfterHistory) }
    }

    /// The terminal that was saved.
    pub fn restore(saved: SavedTerminal, options: Options) -> Self {
        let mut terminal = Self::new(saved.size, options);
        terminal.emulator.history.restore(saved.older_lines);
        terminal.feed_dump(&saved.dump.output, &saved.dump.image_data);
        // What rebuilding sets off has been told and answered before.
        terminal.take_events();
        terminal.take_replies();
        terminal
    }

    /// The history's compressed bytes, newest first.
    ///
    /// # Safety
    ///
    /// A chunk may be replaced only by one with the same bytes.
    pub unsafe fn chunks_mut(&mut self) -> impl Iterator<Item = &mut Chunk> {
        self.emulator.history.chunks_mut()
    }

    /// The part of the history that [`Terminal::dump`] leaves out.
    pub fn older_lines(&self) -> OlderLines {
        self.emulator.history.older_lines()
    }

    /// The lines from `first` on that the history would show, had it not begun with a dump.
    pub fn lacking_history(&self, first: u64) -> Range<u64> {
        self.emulator.history.lacking(first)
    }

    /// Puts `lines` above the history, if they end where it begins. Those before `first` stay hidden.
    pub fn prepend_history(&mut self, lines: OlderLines, first: u64) {
        self.emulator.history.prepend(lines, first);
    }

    /// About how much memory the history takes.
    pub fn history_bytes(&self) -> usize {
        self.emulator.history.bytes()
    }

    fn dump_of(&self, scope: Scope) -> Dump {
        let mut dump = self.emulator.dump(scope);
        self.parser.dump(&mut dump.output);
        dump
    }
}
