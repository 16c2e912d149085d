//! Masks: cells that are blanked, because they differ from run to run.

use std::ops::Range;
use std::str::FromStr;
use std::sync::Arc;

use oriel_render::{Rect, hide_images};
use oriel_replay::Player;
use oriel_screen::{Fit, Position, Row, Size, Snapshot, Style};
use oriel_vt::Transcript;
use regex::Regex;

/// The name of the group that narrows a pattern's mask to a part of its match.
const GROUP: &str = "mask";

/// A rectangle of cells, written `ROW,COL,ROWSxCOLS`. It may reach past the screen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Area {
    /// Its rows, from 0.
    pub rows: Range<u32>,
    /// Its columns, from 0.
    pub cols: Range<u32>,
}

impl FromStr for Area {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = || {
            let number = |text: &str| text.trim().parse::<u16>().ok().map(u32::from);
            let length = |text: &str| number(text).filter(|&length| length > 0);
            let (row, rest) = text.split_once(',')?;
            let (col, size) = rest.split_once(',')?;
            let (rows, cols) = size.split_once(['x', 'X', '×'])?;
            let top = number(row)?;
            let left = number(col)?;
            Some(Self { rows: top..top + length(rows)?, cols: left..left + length(cols)? })
        };
        parse().ok_or_else(|| {
            format!("{text:?} is not an area; write it as ROW,COL,ROWSxCOLS, like 0,72,1x8")
        })
    }
}

/// Which cells to blank.
#[derive(Clone, Debug)]
pub enum Mask {
    /// Those of every match in a line, with wrapped rows joined. If the pattern has a group named
    /// `mask`, only that group's.
    Pattern(Regex),
    /// Those of a rectangle.
    Area(Area),
}

impl Mask {
    /// The mask of a regular expression.
    pub fn pattern(pattern: &str) -> Result<Self, String> {
        Regex::new(pattern).map(Self::Pattern).map_err(|error| error.to_string())
    }

    /// The mask of `ROW,COL,ROWSxCOLS`.
    pub fn area(area: &str) -> Result<Self, String> {
        area.parse().map(Self::Area)
    }

    /// Refuses an area that has no cell on a screen of this size.
    pub fn require_on_screen(&self, size: Size) -> Result<(), String> {
        let Self::Area(Area { rows, cols }) = self else { return Ok(()) };
        if rows.start < size.rows.into() && cols.start < size.cols.into() {
            return Ok(());
        }
        Err(format!(
            "the area at row {}, column {} is outside the screen of {} rows and {} columns",
            rows.start, cols.start, size.rows, size.cols
        ))
    }
}

/// Masks that apply together. Each sees the screen as the program drew it, so order does not matter.
#[derive(Clone, Debug, Default)]
pub struct Masks(pub Vec<Mask>);

impl Masks {
    /// The screen with the masked cells blank, unstyled and free of images, and every other cell where
    /// it was. A cursor in a masked cell, or just after a match, is hidden. With the `history`, patterns also
    /// see the start of a line that has partly scrolled off.
    pub fn apply(&self, mut screen: Snapshot, history: Option<&Transcript>) -> Snapshot {
        if self.0.is_empty() {
            return screen;
        }
        for (index, matched) in self.matches_by_row(&screen, history).into_iter().enumerate() {
            let areas: Vec<_> = self.area_columns(index as u32, screen.size).collect();
            if usize::from(screen.cursor.row) == index {
                let col = u32::from(screen.cursor.col);
                // A cursor that follows a match would tell the match's width.
                let at_match = matched.iter().filter(|cols| (cols.start..=cols.end).contains(&col));
                let in_area = areas.iter().filter(|cols| cols.contains(&col));
                if let Some(start) = at_match.chain(in_area).map(|cols| cols.start).min() {
                    screen.cursor.visible = false;
                    screen.cursor.col = start as u16;
                }
            }
            for cols in &matched {
                hide_images(&mut screen.images, cells(&(index as u32..index as u32 + 1), cols));
            }
            let masked = [matched, areas].concat();
            if !masked.is_empty() {
                screen.rows[index] = Arc::new(blank(&screen.rows[index], &masked));
            }
        }
        // A whole area at once leaves fewer pieces of an image than each of its rows would.
        for mask in &self.0 {
            if let Mask::Area(Area { rows, cols }) = mask {
                hide_images(&mut screen.images, cells(rows, cols));
            }
        }
        screen.title = self.apply_to_text(&screen.title);
        screen
    }

    /// The player's screen, masked.
    pub(crate) fn screen_of(&self, player: &mut Player) -> Snapshot {
        let history = (!self.0.is_empty()).then(|| player.terminal().transcript());
        self.apply(player.snapshot(), history.as_ref())
    }

    /// Text that is not in cells, with a blank for each character that a pattern masks.
    pub fn apply_to_text(&self, text: &str) -> String {
        let masked = self.matches(text);
        let is_masked = |offset| masked.iter().any(|bytes| bytes.contains(&offset));
        text.char_indices()
            .map(|(offset, kept)| if is_masked(offset) { ' ' } else { kept })
            .collect()
    }

    /// A line of the history, masked. Areas count only where `screen` shows the line.
    pub(crate) fn apply_to_line(&self, number: u64, line: &Row, screen: Option<&Snapshot>) -> Row {
        let mut masked = self.matched_columns(line);
        if let Some(screen) = screen.filter(|screen| screen.top.line <= number) {
            for (index, Position { line, col: start }) in (0..).zip(screen.row_positions()) {
                if line == number {
                    let columns = self.area_columns(index, screen.size);
                    masked.extend(columns.map(|cols| start + cols.start..start + cols.end));
                }
            }
        }
        blank(line, &masked)
    }

    /// For each row, the columns that patterns mask.
    fn matches_by_row(
        &self,
        screen: &Snapshot,
        history: Option<&Transcript>,
    ) -> Vec<Vec<Range<u32>>> {
        let mut rows = screen.rows.clone();
        // Blanks before the cursor are not stored, but a pattern such as `.*` takes them in.
        if let Some(row) = rows.get_mut(usize::from(screen.cursor.row)) {
            let blanks = u32::from(screen.cursor.col).saturating_sub(row.width());
            Arc::make_mut(row).push(
                &" ".repeat(blanks as usize),
                Fit::Narrow,
                Style::default(),
                None,
            );
        }
        let mut scrolled_off = history.and_then(|history| start_of_top_line(screen, history));
        let mut by_row = Vec::new();
        for rows in rows.split_inclusive(|row| !row.wrapped) {
            let mut line = scrolled_off.take().unwrap_or_default();
            let mut start = line.width();
            for row in rows {
                line.append(row);
            }
            let matched = self.matched_columns(&line);
            for row in rows {
                let end = start + row.width();
                let mut masked = Vec::new();
                for cols in matched.iter().filter(|cols| cols.start < end && start < cols.end) {
                    masked.push(cols.start.max(start) - start..cols.end.min(end) - start);
                }
                by_row.push(masked);
                start = end;
            }
        }
        by_row
    }

    fn area_columns(&self, row: u32, size: Size) -> impl Iterator<Item = Range<u32>> {
        self.0.iter().filter_map(move |mask| match mask {
            Mask::Area(Area { rows, cols }) if rows.contains(&row) => {
                Some(cols.start..cols.end.min(size.cols.into())).filter(|cols| !cols.is_empty())
            }
            _ => None,
        })
    }

    /// The columns of the cells that a match touches.
    fn matched_columns(&self, line: &Row) -> Vec<Range<u32>> {
        // Whether a line ends in blanks depends on their style, and `$` should not. They are
        // searched too, so that a pattern can take in the padding after a value.
        let mut matches = self.matches(line.trimmed());
        if line.trimmed().len() < line.text().len() {
            matches.extend(self.matches(line.text()));
        }
        if matches.is_empty() {
            return Vec::new();
        }
        let cells: Vec<_> = line.cells().collect();
        let columns = |bytes: Range<usize>| {
            let cell_at = |offset| cells[cells.partition_point(|cell| cell.offset <= offset) - 1];
            let last = cell_at(bytes.end - 1);
            cell_at(bytes.start).col..last.col + last.width
        };
        matches.into_iter().map(columns).collect()
    }

    /// The bytes of `text` that the patterns mask. No range is empty.
    fn matches(&self, text: &str) -> Vec<Range<usize>> {
        let mut matches = Vec::new();
        for mask in &self.0 {
            let Mask::Pattern(pattern) = mask else { continue };
            if pattern.capture_names().any(|name| name == Some(GROUP)) {
                let groups = pattern.captures_iter(text).filter_map(|found| found.name(GROUP));
                matches.extend(groups.map(|group| group.range()));
            } else {
                matches.extend(pattern.find_iter(text).map(|found| found.range()));
            }
        }
        matches.retain(|bytes| !bytes.is_empty());
        matches
    }
}

fn cells(rows: &Range<u32>, cols: &Range<u32>) -> Rect {
    Rect::between(cols.start as i32, rows.start as i32, cols.end as i32, rows.end as i32)
}

/// The part of the screen's first line that has scrolled off.
fn start_of_top_line(screen: &Snapshot, history: &Transcript) -> Option<Row> {
    let Position { line, col } = screen.top;
    if col == 0 || screen.modes.alternate_screen {
        return None;
    }
    let (_, whole) = history.lines(line..line + 1).next()?;
    let mut start = Row::default();
    for cell in whole.cells().take_while(|cell| cell.col < col) {
        start.push(cell.text, cell.span.fit, Style::default(), None);
    }
    Some(start)
}

/// The row with blanks in `masked`. Half of a wide character counts as all of it.
fn blank(row: &Row, masked: &[Range<u32>]) -> Row {
    let mut is_masked = vec![false; row.width() as usize];
    for cols in masked {
        let end = is_masked.len().min(cols.end as usize);
        is_masked[end.min(cols.start as usize)..end].fill(true);
    }
    let mut blanked = Row::with_capacity(row.text().len());
    for cell in row.cells() {
        let width = cell.width as usize;
        if is_masked[cell.col as usize..][..width].contains(&true) {
            blanked.push(&"  "[..width], Fit::Narrow, Style::default(), None);
        } else {
            blanked.push(cell.text, cell.span.fit, cell.span.style, cell.span.link.as_ref());
        }
    }
    blanked.wrapped = row.wrapped;
    if !row.wrapped {
        blanked.trim_end();
    }
    blanked
}

#[cfg(test)]
mod tests {
    use oriel_vt::{Options, Terminal};

    use super::*;

    fn screen(output: &str) -> Snapshot {
        let mut terminal = Terminal::new(Size { cols: 10, rows: 4 }, Options::default());
        terminal.feed(output);
        terminal.snapshot()
    }

    fn masked(mask: Result<Mask, String>, output: &str) -> Snapshot {
        Masks(vec![mask.unwrap()]).apply(screen(output), None)
    }

    #[test]
    fn a_pattern_is_found_across_a_wrap_and_keeps_the_grid() {
        let text = |pattern, output| masked(Mask::pattern(pattern), output).text();
        assert_eq!(text(r"\d+:\d+", "it is 12:3456 ok"), "it is\n    ok\n\n\n");
        assert_eq!(text("中|e", "a中b e\u{301}c"), "a  b  c\n\n\n\n");
        assert_eq!(text(r"id (?<mask>\d+)", "id 12 x 3"), "id    x 3\n\n\n\n");
        assert_eq!(text(r"\d$", "\x1b[41m1 2   "), "1\n\n\n\n");
        assert_eq!(text("x*", "abc"), "abc\n\n\n\n");
    }

    #[test]
    fn what_is_under_an_area_makes_no_difference_and_all_else_does() {
        let mut random = fastrand::Rng::with_seed(7);
        let around = "\x1b[32m0123456789\r\nabcdefghij\r\nklmnopqrst";
        let hash = |output: &str| masked(Mask::area("1,2,2x4"), output).hash();
        let expected = hash(&format!("{around}\x1b[2;3H"));
        for _ in 0..200 {
            let text = random.choice(["x", "中", "e\u{301}", "\x1b[K\x1b[32m"]).unwrap();
            let erases = text.starts_with('\x1b');
            let place = format!("\x1b[{};{}H", random.u8(2..=3), random.u8(3..=5));
            let cursor = format!("\x1b[2;{}H", random.u8(3..=6));
            let drawn = format!("{around}{place}\x1b[4{};1m{text}{cursor}", random.u8(0..8));
            assert_eq!(hash(&drawn) == expected, !erases, "{drawn:?}");
        }
    }

    #[test]
    fn an_area_needs_four_numbers_and_a_size() {
        assert_eq!("1, 2, 3x4".parse(), Ok(Area { rows: 1..4, cols: 2..6 }));
        for text in ["", "1,2", "1,2,3", "1,2,0x4", "-1,2,3x4", "1,2,3x99999"] {
            assert!(text.parse::<Area>().is_err(), "{text}");
        }
    }
}
