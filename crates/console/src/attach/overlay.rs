//! What `attach` adds to a session's screen and sends to the outer terminal, beside the cells.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use oriel_protocol::viewer::{ClipboardKind, Notice};
use oriel_render::{Rect, crop_images, hide_images};
use oriel_screen::copy::{Cells, CopyView};
use oriel_screen::text::one_line;
use oriel_screen::{Attrs, Color, Fit, Row, Snapshot, Style};

/// The screen with copy mode's matches in yellow, and its selection inverted. No image covers either.
pub fn with_copy_view(screen: &Snapshot, view: &CopyView) -> Snapshot {
    let mut screen = screen.clone();
    restyle(&mut screen, &view.matches, |_| Style {
        fg: Color::Indexed(0),
        bg: Color::Indexed(11),
        ..Style::default()
    });
    restyle(&mut screen, &view.selected, |style| Style {
        attrs: style.attrs ^ Attrs::INVERSE,
        ..style
    });
    screen
}

/// Drops columns at the left, half a terminal at a time, until the cursor is within the first `cols`.
pub fn pan_to_cursor(screen: &mut Snapshot, cols: u16) {
    // The cursor may be on a wide character.
    let needed = screen.cursor.col.saturating_add(2).saturating_sub(cols);
    let first = needed.next_multiple_of((cols / 2).max(1));
    let first = first.min(screen.size.cols.saturating_sub(cols)).min(screen.cursor.col);
    if first == 0 {
        return;
    }
    screen.cursor.col -= first;
    let rest = Rect::between(first.into(), 0, screen.size.cols.into(), screen.size.rows.into());
    screen.images = crop_images(&screen.images, rest);
    for row in &mut screen.rows {
        let mut rest = Row::default();
        for cell in row.cells().skip_while(|cell| cell.col + cell.width <= u32::from(first)) {
            if cell.col < u32::from(first) {
                rest.push(" ", Fit::Narrow, cell.span.style, None);
            } else {
                rest.push(cell.text, cell.span.fit, cell.span.style, cell.span.link.as_ref());
            }
        }
        *row = Arc::new(rest);
    }
}

fn restyle(screen: &mut Snapshot, cells: &[Cells], change: impl Fn(Style) -> Style) {
    for (index, cols) in cells {
        let Some(row) = screen.rows.get_mut(usize::from(*index)) else { continue };
        let mut padded = Row::clone(row);
        let blanks = " ".repeat(cols.end.saturating_sub(row.width()) as usize);
        padded.push(&blanks, Fit::Narrow, Style::default(), None);
        let mut new = Row::default();
        for cell in padded.cells() {
            let is_inside = cell.col < cols.end && cols.start < cell.col + cell.width;
            let style = if is_inside { change(cell.span.style) } else { cell.span.style };
            new.push(cell.text, cell.span.fit, style, cell.span.link.as_ref());
        }
        *row = Arc::new(new);
        let y = i32::from(*index);
        hide_images(
            &mut screen.images,
            Rect::between(cols.start as i32, y, cols.end as i32, y + 1),
        );
    }
}

pub fn set_clipboard(kind: ClipboardKind, text: &str) -> String {
    let target = if kind == ClipboardKind::Primary { 'p' } else { 'c' };
    format!("\x1b]52;{target};{}\x07", BASE64_STANDARD.encode(text))
}

/// OSC 9, which more terminals know than any other way to notify.
pub fn notification(notice: &Notice) -> String {
    let text = one_line(&format!("{}: {}", notice.title, notice.body.replace('\n', " · ")), 1000);
    // With a number and a semicolon first, it would be one of ConEmu's commands.
    let guard = if text.starts_with(|first: char| first.is_ascii_digit()) { " " } else { "" };
    format!("\x1b]9;{guard}{text}\x07")
}
