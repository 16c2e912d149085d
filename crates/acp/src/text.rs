//! Makes an agent's text safe to print: whatever it holds, a terminal only shows it.

/// `text` with each control character, other than line feed and tab, replaced by a visible
/// symbol. Nothing is hidden, because a person may be asked to approve what they read.
pub fn inert(text: &str) -> String {
    let mut chars = text.chars().peekable();
    let mut out = String::with_capacity(text.len());
    while let Some(c) = chars.next() {
        match c {
            '\n' | '\t' => out.push(c),
            // The line feed may be in the next chunk.
            '\r' if matches!(chars.peek(), None | Some('\n')) => {}
            '\0'..='\x1f' => out.extend(char::from_u32(0x2400 + u32::from(c))),
            // The last two would show what follows them in another order than it runs in.
            '\x7f'..='\u{9f}' | '\u{202d}' | '\u{202e}' => out.push('\u{fffd}'),
            _ => out.push(c),
        }
    }
    out
}

/// The start of `text` as one inert line of at most `limit` characters.
pub fn excerpt(text: &str, limit: usize) -> String {
    let mut chars = text.trim().chars().map(|c| if c.is_whitespace() { ' ' } else { c });
    let mut line: String = chars.by_ref().take(limit).collect();
    if chars.next().is_some() {
        line.pop();
        line.push('…');
    }
    inert(&line)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_control_character_but_line_feed_and_tab_survives() {
        let all: String = ('\0'..'\u{300}').collect();
        let left: String = inert(&all).chars().filter(|c| c.is_control()).collect();
        assert_eq!(left, "\t\n");
        assert_eq!(inert("a\r\nb\rc\x1b[2J"), "a\nb␍c␛[2J");
    }

    #[test]
    fn an_excerpt_is_one_short_line() {
        assert_eq!(excerpt(" a\nb ", 3), "a b");
        assert_eq!(excerpt("äöüß", 3), "äö…");
    }
}
