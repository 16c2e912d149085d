//! Stock `alacritty_terminal`, as a second opinion on each cell.

use alacritty_terminal::event::VoidListener;
use alacritty_terminal::index::{Column, Line, Point};
use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::term::test::TermSize;
use alacritty_terminal::term::{Config, Term};
use alacritty_terminal::vte::ansi;
use oriel_screen::{Attrs, Color, Rgb, Size, Snapshot, Style, Underline};

pub struct Stock {
    term: Term<VoidListener>,
    parser: ansi::Processor,
}

/// What is compared of one cell.
#[derive(PartialEq)]
struct CellContent {
    text: String,
    style: Style,
    link: Option<String>,
}

fn color(color: ansi::Color) -> Color {
    match color {
        ansi::Color::Spec(rgb) => Color::Rgb(Rgb(rgb.r, rgb.g, rgb.b)),
        ansi::Color::Indexed(index) => Color::Indexed(index),
        ansi::Color::Named(name) => {
            u8::try_from(name as usize).map_or(Color::Default, Color::Indexed)
        }
    }
}

fn content(cell: &Cell) -> CellContent {
    let attrs = [
        (Flags::BOLD, Attrs::BOLD),
        (Flags::DIM, Attrs::DIM),
        (Flags::ITALIC, Attrs::ITALIC),
        (Flags::INVERSE, Attrs::INVERSE),
        (Flags::HIDDEN, Attrs::HIDDEN),
        (Flags::STRIKEOUT, Attrs::STRIKE),
    ];
    let style = Style {
        fg: color(cell.fg),
        bg: color(cell.bg),
        underline_color: cell.underline_color().map_or(Color::Default, color),
        underline: match cell.flags & Flags::ALL_UNDERLINES {
            Flags::UNDERLINE => Underline::Single,
            Flags::DOUBLE_UNDERLINE => Underline::Double,
            Flags::UNDERCURL => Underline::Curly,
            Flags::DOTTED_UNDERLINE => Underline::Dotted,
            Flags::DASHED_UNDERLINE => Underline::Dashed,
            _ => Underline::None,
        },
        attrs: attrs
            .iter()
            .filter(|(flag, _)| cell.flags.contains(*flag))
            .map(|&(_, attribute)| attribute)
            .collect(),
    };
    // Alacritty leaves a tab in the blank cell where one began.
    let first = if cell.c == '\t' { ' ' } else { cell.c };
    let text = [first].iter().chain(cell.zerowidth().unwrap_or_default()).collect();
    CellContent { text, style, link: cell.hyperlink().map(|link| link.uri().into()) }
}

impl Stock {
    pub fn new(size: Size) -> Self {
        let size = TermSize::new(size.cols.into(), size.rows.into());
        let config = Config { scrolling_history: 0, ..Config::default() };
        Self { term: Term::new(config, &size, VoidListener), parser: ansi::Processor::new() }
    }

    pub fn feed(&mut self, text: &str) {
        self.parser.advance(&mut self.term, text.as_bytes());
    }

    /// Names the first cell in which `screen` differs, or the cursor.
    pub fn compare(&self, screen: &Snapshot) -> Result<(), String> {
        for (row, line) in (0..).zip(&screen.rows) {
            let cells = line.cells().map(|cell| {
                // Alacritty has no blink and no overline.
                let attrs = cell.span.style.attrs - Attrs::BLINK - Attrs::OVERLINE;
                let link = cell.span.link.as_ref().map(|link| link.uri.clone());
                let style = Style { attrs, ..cell.span.style };
                (cell.col, CellContent { text: cell.text.into(), style, link })
            });
            let blanks =
                (line.width()..screen.size.cols.into()).map(|col| (col, content(&Cell::default())));
            for (col, ours) in cells.chain(blanks) {
                let theirs = content(&self.term.grid()[Line(row)][Column(col as usize)]);
                if ours != theirs {
                    let [ours, theirs] = [ours, theirs].map(|CellContent { text, style, link }| {
                        format!("{text:?} [{style}] {link:?}")
                    });
                    return Err(format!("cell {row}:{col} is {ours}, in Alacritty {theirs}"));
                }
            }
        }
        let ours = (screen.cursor.row.into(), screen.cursor.col.into());
        let Point { line: Line(row), column: Column(col) } = self.term.grid().cursor.point;
        let theirs = (row, col);
        if ours != theirs {
            return Err(format!("the cursor is at {ours:?}, in Alacritty at {theirs:?}"));
        }
        Ok(())
    }
}
