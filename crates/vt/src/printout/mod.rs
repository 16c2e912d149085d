//! The lines that some output wrote, read without a screen.
//!
//! A screen is a poor record of a command: it turns tabs into blanks, loses what is cleared or drawn
//! over, and depends on the modes that it was found in. A [`Printout`] starts blank and has no modes.
//! It follows the edits with which programs redraw a progress line, and keeps everything else.
//!
//! `strings` takes out the control strings, `dispatch` routes the other tokens, and each `page` is a
//! list of `line`s with a cursor.

mod dispatch;
mod line;
mod page;
mod strings;

use oriel_screen::Size;

use self::dispatch::Pages;
use self::strings::StringFilter;
use crate::Terminal;
use crate::parser::Parser;

/// What became of text on the alternate screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum FullScreen {
    /// There was none, or all of it is in the printout.
    #[default]
    Kept,
    /// Some is missing, because the program wiped it or left that screen.
    Dropped,
}

/// Turns output into numbered lines of text. Each line is given once, unless it changes afterwards.
///
/// ```
/// use oriel_screen::Size;
/// use oriel_vt::Printout;
///
/// let mut lines = Vec::new();
/// let mut take = |_, text: &str| lines.push(text.to_owned());
/// let mut printout = Printout::new(Size { cols: 80, rows: 24 }, 0);
/// printout.feed("a\tb\r\n\x1b[2J10%\r100%\r\n", &mut take);
/// printout.finish(&mut take);
/// assert_eq!(lines, ["a\tb", "100%"]);
/// ```
#[derive(Clone, Debug)]
pub struct Printout {
    strings: StringFilter,
    parser: Parser,
    pages: Pages,
    /// The number of the main page's first line.
    next_number: u64,
}

impl Printout {
    /// A blank printout for a program that believes the terminal to have this size.
    pub fn new(size: Size, first_number: u64) -> Self {
        Self {
            strings: StringFilter::default(),
            parser: Parser::default(),
            pages: Pages::new(size),
            next_number: first_number,
        }
    }

    /// The same, for the output that `terminal` is fed from now on.
    pub fn going_on_from(terminal: &Terminal, first_number: u64) -> Self {
        let mut printout = Self::new(terminal.size(), first_number);
        if terminal.is_inside_image_string() {
            printout.strings = StringFilter::inside_image();
        }
        printout
    }

    /// The terminal has been resized.
    pub fn resize(&mut self, size: Size) {
        self.pages.resize(size);
    }

    /// Takes output, and gives `visit` each line that can no longer change, with its number.
    pub fn feed(&mut self, output: &str, visit: &mut impl FnMut(u64, &str)) {
        self.strings.filter(output, |text| _ = self.parser.advance(text, &mut self.pages));
        while let Some(mut line) = self.pages.main.pop_settled() {
            line.give(&mut self.next_number, visit);
        }
    }

    /// Gives the lines that can still change, as they are now. The cursor's line is given again
    /// next time, because it is not finished. Text on the alternate screen is not given.
    pub fn peek(&mut self, visit: &mut impl FnMut(u64, &str)) {
        let mut number = self.next_number;
        self.pages.main.give(&mut number, visit);
        self.pages.aside.give(&mut number, visit);
    }

    /// The output has ended. Gives the remaining lines, and then those of an alternate screen that
    /// the program never left.
    pub fn finish(&mut self, visit: &mut impl FnMut(u64, &str)) {
        self.strings.finish(|text| _ = self.parser.advance(text, &mut self.pages));
        let size = self.pages.size();
        let pages = [&mut self.pages.main, &mut self.pages.aside, &mut self.pages.alternate];
        for page in pages {
            page.give(&mut self.next_number, visit);
            *page = page::Page::new(size);
        }
    }

    /// Whether an image has been cut off, so that some text behind it may have passed for its data.
    pub fn has_cut_image(&self) -> bool {
        self.strings.has_cut_image
    }

    /// What became of text on the alternate screen so far.
    pub fn full_screen(&self) -> FullScreen {
        self.pages.full_screen
    }
}
