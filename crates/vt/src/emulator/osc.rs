//! Operating system commands: titles, links, the clipboard, shell marks and status reports.

use std::sync::Arc;

use base64::Engine;
use oriel_screen::text::strip_controls;
use oriel_screen::{ClipboardKind, Link, Mark, MarkKind};

use super::{Emulator, Mode, restore};
use crate::Event;

const MAX_TITLE: usize = 1024;
const MAX_URI: usize = 4096;
const MAX_LINK_ID: usize = 256;

/// Decodes base64 text, with or without its padding.
pub fn decode_base64(text: &str) -> Option<String> {
    let engine = base64::engine::general_purpose::STANDARD_NO_PAD;
    let bytes = engine.decode(text.trim_end_matches('=')).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// The text before the first semicolon, and the text after it.
pub fn split(text: &str) -> (&str, &str) {
    text.split_once(';').unwrap_or((text, ""))
}

impl Emulator {
    pub(super) fn command(&mut self, body: &str, end: &str) {
        let (number, args) = split(body);
        match number.parse().unwrap_or(u32::MAX) {
            0 | 2 => self.set_title(args),
            4 => self.indexed_colors(args, end),
            7 => self.outbox.event(Event::Directory(args.into())),
            8 => self.set_link(args),
            9 => self.notify_or_progress(args),
            number @ 10..=12 => self.dynamic_colors(number, args, end),
            52 => self.clipboard(args),
            99 => self.notify_in_parts(args, end),
            104 => self.reset_indexed_colors(args),
            number @ 110..=112 => self.set_dynamic_color(number - 100, None),
            133 => self.mark(args),
            777 => {
                if let Some((title, body)) = args.strip_prefix("notify;").map(split) {
                    self.notify(title, body);
                }
            }
            1337 => self.iterm_command(args, end),
            7501 if args == "?" => self.outbox.reply(format_args!("\x1b]7501;?{end}")),
            7501 => self.outbox.event(Event::Report(args.into())),
            7577 => self.outbox.event(Event::Resume(args.into())),
            restore::OSC => self.restore(args),
            _ => {}
        }
    }

    pub(super) fn set_title(&mut self, title: &str) {
        let title = strip_controls(title, MAX_TITLE);
        if title != self.title {
            self.title.clone_from(&title);
            self.outbox.event(Event::Title(title));
        }
    }

    fn set_link(&mut self, args: &str) {
        let (params, uri) = split(args);
        let id = params.split(':').find_map(|param| param.strip_prefix("id=")).unwrap_or("");
        let valid = (1..=MAX_URI).contains(&uri.len())
            && id.len() <= MAX_LINK_ID
            && !args.contains(char::is_control);
        self.cursor.pen.link = valid.then(|| Arc::new(Link { id: id.into(), uri: uri.into() }));
    }

    fn clipboard(&mut self, args: &str) {
        let Some((targets, data)) = args.split_once(';') else { return };
        let is_primary = targets.contains('p') && !targets.contains('c');
        let kind = if is_primary { ClipboardKind::Primary } else { ClipboardKind::Clipboard };
        if data == "?" {
            if self.options.clipboard_read {
                self.outbox.event(Event::ClipboardLoad(kind));
            }
        } else if let Some(text) = decode_base64(data) {
            self.outbox.event(Event::ClipboardStore { kind, text });
        }
    }

    fn mark(&mut self, args: &str) {
        let (letter, params) = split(args);
        let kind = match letter {
            "A" => MarkKind::Prompt,
            "B" => MarkKind::Input,
            "C" => MarkKind::Output,
            "D" => MarkKind::End,
            "L" => return self.fresh_line(),
            _ => return,
        };
        // Whoever was sending an image has been interrupted.
        self.images.upload = None;
        if matches!(kind, MarkKind::End | MarkKind::Prompt) {
            self.leave_image();
        }
        self.modes.set(Mode::AT_PROMPT, matches!(kind, MarkKind::Prompt | MarkKind::Input));
        if kind != MarkKind::Input {
            self.modes.remove(Mode::ADDS_WIDTHS | Mode::FISH_WIDTHS);
        } else if params.contains("widths=fish") {
            self.modes.insert(Mode::ADDS_WIDTHS | Mode::FISH_WIDTHS);
        } else if params.contains("redraw=") {
            // Only bash and zsh say how they redraw.
            self.modes.insert(Mode::ADDS_WIDTHS);
        }
        if matches!(kind, MarkKind::Output | MarkKind::End) {
            // Another program is about to write.
            self.modes.remove(Mode::KNOWS_GRAPHEMES);
        }
        if kind == MarkKind::Prompt {
            self.start_logical_line();
        }
        let col = self.cursor.col as u32 + u32::from(self.cursor.pending_wrap);
        self.line().replace_mark(Mark { col, kind });
        self.note_redrawn_lines(kind, params);
        self.outbox.event(Event::Mark { kind, at: self.cursor_position(), params: params.into() });
        self.marked = true;
    }
}
