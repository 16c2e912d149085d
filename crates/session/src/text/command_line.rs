//! Reading what a shell wrote around a command line. None of it decides when a command ends.

use oriel_replay::{Clip, Entry};
use oriel_screen::Size;
use oriel_vt::Printout;

use crate::model::Command;

/// Of a longer echo only the end is read, where a line editor has drawn it for the last time.
const MAX_BYTES: usize = 256 << 10;
const COMPARED_BYTES: usize = 200;
const MAX_COMPLAINT_LINES: usize = 100;
/// Line editors turn bracketed paste off when they hand a line over.
const LINE_ACCEPTED: &str = "\x1b[?2004l";

/// The command line that was echoed after a prompt of `prompt_width` columns, for a shell whose
/// marks do not tell it.
pub fn echoed(clip: &Clip, size: Size, prompt_width: u32) -> String {
    let margin = " ".repeat(prompt_width as usize % usize::from(size.cols));
    let mut lines = print(&format!("{margin}{}", output_of(clip)), size);
    // A prompt on the right reaches the edge, and a wide gap sets it off.
    if let Some(first) = lines.first_mut()
        && (0..=2)
            .contains(&(i64::from(size.cols) - oriel_screen::unicode::text_width(first) as i64))
        && let Some(gap) = first.rfind("      ")
    {
        first.truncate(gap);
    }
    lines.iter().map(|line| line.trim()).collect::<Vec<_>>().join(" ")
}

/// Whether `shown` may be the line `given`, after a line editor has wrapped and decorated it.
pub fn may_show(shown: &str, given: &str) -> bool {
    let letters = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "");
    let start = &given[..given.floor_char_boundary(COMPARED_BYTES)];
    shown.is_empty() || letters(shown).contains(&letters(start))
}

/// What the shell said after the echo of a line that it did not run.
pub fn complaint(clip: &Clip, command: &Command) -> Vec<String> {
    let output = output_of(clip);
    let accepted = output.rsplit_once(LINE_ACCEPTED);
    let mut lines = print(accepted.map_or(&output, |(_, after)| after), command.size);
    if accepted.is_none() {
        let is_echo = |line: &&String| command.text.contains(line.trim());
        let echo_lines = 1 + lines.iter().skip(1).take_while(is_echo).count();
        lines.drain(..echo_lines.min(lines.len()));
    }
    lines.retain(|line| !line.is_empty());
    lines.truncate(MAX_COMPLAINT_LINES);
    lines
}

fn output_of(clip: &Clip) -> String {
    let mut output = String::new();
    clip.for_each(|_, entry| {
        if let Entry::Output(text) = entry {
            output.push_str(text);
        }
        if output.len() > 2 * MAX_BYTES {
            output.drain(..output.ceil_char_boundary(output.len() - MAX_BYTES));
        }
    });
    output
}

fn print(output: &str, size: Size) -> Vec<String> {
    let mut lines = Vec::new();
    let mut take = |_, text: &str| lines.push(text.trim_end_matches(' ').to_owned());
    let mut printout = Printout::new(size, 0);
    printout.feed(output, &mut take);
    printout.finish(&mut take);
    lines
}
