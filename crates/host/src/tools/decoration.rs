//! Leaving out of a result's output what only decorates the screen, and costs a model many tokens.

use oriel_session::is_rule;

/// A line, or a short stand-in if it is only a rule across the screen.
pub(super) fn without_rules(line: &str) -> &str {
    if is_rule(line) { &line[..line.floor_char_boundary("───".len())] } else { line }
}

/// The same for a row of a full-screen program. A row of a framed box also loses the margin that
/// centres the box, and is left out if it holds nothing but the frame.
pub(super) fn without_frame(row: &str) -> Option<&str> {
    let boxed = row.trim_start();
    let is_framed = boxed.starts_with(is_frame_edge) && boxed.ends_with(is_frame_edge);
    if !is_framed {
        return Some(without_rules(row));
    }
    boxed.contains(|c| c != ' ' && !matches!(c, '─'..='╿')).then_some(boxed)
}

fn is_frame_edge(character: char) -> bool {
    "│┃║┌┐└┘├┤╭╮╰╯╔╗╚╝┏┓┗┛".contains(character)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_says_nothing_is_left_out() {
        for (row, kept) in [
            ("      ┌────────┐", None),
            ("      │        │", None),
            ("      ┌─┤ Title ├─┐", Some("┌─┤ Title ├─┐")),
            ("      │   <Ok>  │", Some("│   <Ok>  │")),
            ("    ├── src", Some("    ├── src")),
            ("    return x", Some("    return x")),
            ("──────────", Some("───")),
        ] {
            assert_eq!(without_frame(row), kept);
        }
    }
}
