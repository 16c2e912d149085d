//! Makes text from a program or an agent safe to show.
//!
//! Two kinds of character can disturb whatever displays them: control characters, which start escape
//! sequences and lines, and bidi controls, which show text in another order than it runs in. No
//! function here lets either kind through, except for the line feeds and tabs of [`show_controls`].
//! They differ in what takes such a character's place.

use std::borrow::Cow;

use crate::{IMAGE_PLACEHOLDER, placeholder_number};

/// The start of Unicode's Control Pictures, which holds a symbol for each C0 control, in order.
const CONTROL_PICTURES: u32 = 0x2400;

/// Whether `character` embeds, overrides or isolates a direction of writing.
pub fn is_bidi_control(character: char) -> bool {
    matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// All of `text` on one line: control characters become spaces, and bidi controls are removed.
pub fn printable(text: &str) -> String {
    text.chars()
        .filter(|&character| !is_bidi_control(character))
        .map(|character| if character.is_control() { ' ' } else { character })
        .collect()
}

/// A line with a blank for each cell that only stands for part of an image, and without trailing ones.
pub fn without_placeholders(line: &str) -> Cow<'_, str> {
    let Some((first, rest)) = line.split_once(IMAGE_PLACEHOLDER) else { return line.into() };
    let mut text = first.to_owned();
    for piece in rest.split(IMAGE_PLACEHOLDER) {
        text.push(' ');
        text.push_str(piece.trim_start_matches(|mark| placeholder_number(mark).is_some()));
    }
    text.truncate(text.trim_end_matches(' ').len());
    text.into()
}

/// The first `max_bytes` of `text`, made [`printable`], and then "…" if there was more.
pub fn one_line(text: &str, max_bytes: usize) -> String {
    let end = text.floor_char_boundary(max_bytes);
    let mut line = printable(&text[..end]);
    if end < text.len() {
        line.push('…');
    }
    line
}

/// The first `max_chars` characters that remain of `text` once line feeds and tabs have become
/// spaces and all other controls are removed.
///
/// The emulator stores titles this way, so a change here would change how recordings replay.
pub fn strip_controls(text: &str, max_chars: usize) -> String {
    text.chars()
        .map(|character| if matches!(character, '\n' | '\t') { ' ' } else { character })
        .filter(|&character| !character.is_control() && !is_bidi_control(character))
        .take(max_chars)
        .collect()
}

/// `text` with a visible symbol for each control other than line feed and tab. Use it where nothing
/// may be hidden, as when a person is asked to approve what they read.
pub fn show_controls(text: &str) -> String {
    let mut characters = text.chars().peekable();
    let mut shown = String::with_capacity(text.len());
    while let Some(character) = characters.next() {
        match character {
            '\n' | '\t' => shown.push(character),
            // This is half of a CR LF. Text may come in chunks, with the line feed in the next.
            '\r' if matches!(characters.peek(), None | Some('\n')) => {}
            '\0'..='\x1f' => {
                let picture = char::from_u32(CONTROL_PICTURES + u32::from(character));
                shown.push(picture.unwrap_or(char::REPLACEMENT_CHARACTER));
            }
            _ if character.is_control() || is_bidi_control(character) => {
                shown.push(char::REPLACEMENT_CHARACTER);
            }
            _ => shown.push(character),
        }
    }
    shown
}

/// The start of `text`, trimmed, as one line of at most `max_chars` characters. White space becomes
/// spaces, and the other controls are shown as by [`show_controls`].
pub fn excerpt(text: &str, max_chars: usize) -> String {
    let spaced = |character: char| if character.is_whitespace() { ' ' } else { character };
    let mut characters = text.trim().chars().map(spaced);
    let mut line: String = characters.by_ref().take(max_chars).collect();
    if characters.next().is_some() {
        line.pop();
        line.push('…');
    }
    show_controls(&line)
}

/// Quotes `word` for a POSIX shell and for fish. Backslashes go outside the single quotes, because
/// fish interprets them inside.
pub fn shell_quoted(word: &str) -> String {
    let escaped =
        word.chars().map(|c| if matches!(c, '\'' | '\\') { format!("'\\{c}'") } else { c.into() });
    format!("'{}'", escaped.collect::<String>())
}

/// What is pasted for a file: its path as one shell word, and a space. With `is_for_windows` that
/// is a word of `cmd.exe` and PowerShell.
pub fn pasted_path(path: &str, is_for_windows: bool) -> String {
    let is_plain =
        |c: char| c.is_alphanumeric() || "_-+.,:@/".contains(c) || c == '\\' && is_for_windows;
    if path.chars().all(is_plain) {
        format!("{path} ")
    } else if is_for_windows {
        format!("\"{path}\" ")
    } else {
        shell_quoted(path) + " "
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn controls_in(text: &str) -> String {
        let is_unsafe =
            |c: &char| c.is_control() || "\u{202a}\u{202e}\u{2066}\u{2069}".contains(*c);
        text.chars().filter(is_unsafe).collect()
    }

    #[test]
    fn no_function_lets_a_control_through() {
        let all: String = ('\0'..'\u{2100}').collect();
        assert_eq!(controls_in(&one_line(&all, usize::MAX)), "");
        assert_eq!(controls_in(&strip_controls(&all, usize::MAX)), "");
        assert_eq!(controls_in(&excerpt(&all, usize::MAX)), "");
        assert_eq!(controls_in(&show_controls(&all)), "\t\n");
    }

    #[test]
    fn each_function_has_its_own_replacement() {
        let text = "a\r\nb\rc\x1b[2J\u{202e}d";
        assert_eq!(printable(text), "a  b c [2Jd");
        assert_eq!(strip_controls(text, 100), "a bc[2Jd");
        assert_eq!(show_controls(text), "a\nb␍c␛[2J\u{fffd}d");
    }

    #[test]
    fn text_is_cut_between_characters() {
        assert_eq!(one_line("äöü", 5), "äö…");
        assert_eq!(one_line("äöü", 6), "äöü");
        assert_eq!(strip_controls("\x07äöü", 2), "äö");
        assert_eq!(excerpt(" a\nb ", 3), "a b");
        assert_eq!(excerpt("äöüß", 3), "äö…");
    }
}
