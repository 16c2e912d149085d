//! Collecting control strings, within their bounds.

use std::ops::ControlFlow;

use super::string_kind::{MAX_ARGUMENTS, MAX_STRING};
use super::{CAN, Handler, ImageTail, Parser, State, StringKind};

impl Parser {
    /// The length of the control string that has begun and not ended.
    pub fn open_string_bytes(&self) -> usize {
        self.string.len()
    }

    /// Whether that string carries an image.
    pub fn is_in_image(&self) -> bool {
        match self.state {
            State::String(kind) | State::StringEscape(kind) => kind.is_image(&self.string),
            _ => false,
        }
    }

    /// The bytes of all the strings so far that carried images.
    pub fn image_bytes(&self) -> u64 {
        self.image_bytes + if self.is_in_image() { self.string.len() as u64 } else { 0 }
    }

    /// Keeps `text`, up to one character past the limit, which marks the string as too long.
    fn collect(&mut self, kind: StringKind, mut text: &str) {
        while kind != StringKind::Ignored
            && !text.is_empty()
            && let Some(room) = kind.limit(&self.string).checked_sub(self.string.len())
        {
            let (part, rest) = text.split_at(text.ceil_char_boundary(room + 1));
            self.string.push_str(part);
            text = rest;
        }
        let length = self.string.len();
        if length > MAX_STRING + char::MAX_LEN_UTF8 && length > kind.limit(&self.string) {
            self.drop_string();
            // It will be dropped. A short one that is too long does as well, also in every dump.
            self.string = " ".repeat(MAX_STRING + 1);
        }
    }

    pub(super) fn end_string(
        &mut self,
        kind: StringKind,
        end: &'static str,
        handler: &mut impl Handler,
    ) -> ControlFlow<()> {
        let flow = match kind {
            _ if self.string.len() > kind.limit(&self.string) => ControlFlow::Continue(()),
            StringKind::Osc => handler.osc(&self.string, end),
            StringKind::Dcs => handler.dcs(&self.string),
            StringKind::Apc => handler.apc(&self.string),
            StringKind::Ignored => ControlFlow::Continue(()),
        };
        self.drop_string();
        self.state = State::Ground;
        flow
    }

    pub(super) fn drop_string(&mut self) {
        self.image_bytes = self.image_bytes();
        self.string.clear();
        self.image_tail = None;
        // A chunk of kitty's protocol fits in this.
        self.string.shrink_to(8 << 10);
    }

    /// Reads on in a string, and gives how much of `text` it has taken. `text` has no controls.
    pub(super) fn read_string(
        &mut self,
        kind: StringKind,
        text: &str,
        handler: &mut impl Handler,
    ) -> usize {
        let Some(tail) = &mut self.image_tail else {
            return self.read_up_to_image_data(kind, text, handler);
        };
        if let Some(end) = tail.read(text) {
            self.image_bytes += end as u64;
            self.give_up_image(ImageTail::lines, handler);
            return end;
        }
        for data in text.split(' ') {
            self.collect(kind, data);
        }
        text.len()
    }

    fn read_up_to_image_data(
        &mut self,
        kind: StringKind,
        text: &str,
        handler: &impl Handler,
    ) -> usize {
        let before = self.string.len();
        let room = MAX_ARGUMENTS.saturating_sub(before);
        let (start, rest) = text.split_at(text.ceil_char_boundary(room));
        self.collect(kind, start);
        if handler.shows_images()
            && let Some(data_start) = kind.image_data_start(&self.string)
        {
            self.string.truncate(data_start);
            self.image_tail = Some(ImageTail::default());
            return data_start - before;
        }
        self.collect(kind, rest);
        text.len()
    }

    /// ESC and `next` have come in place of the string's terminator. With CAN, it was meant to be dropped.
    pub(super) fn break_string_off(&mut self, next: u8, handler: &mut impl Handler) {
        if self.image_tail.is_some() && next != CAN {
            self.give_up_image(ImageTail::whole_lines, handler);
        }
        self.drop_string();
        self.state = State::Escape(0);
    }

    /// Prints a sign for the image and for any text that has passed for its data, and then the `text`
    /// that is known to have followed.
    fn give_up_image(&mut self, text: fn(&ImageTail) -> &str, handler: &mut impl Handler) {
        let tail = self.image_tail.take().unwrap_or_default();
        self.drop_string();
        self.state = State::Ground;
        handler.print("\u{fffd}", false);
        self.advance(text(&tail), handler);
    }

    /// Appends the open string, with the line ends that its last lines had.
    pub(super) fn dump_string(&self, out: &mut String) {
        let lines = self.image_tail.as_ref().map_or("", ImageTail::lines);
        let collected = lines.bytes().filter(u8::is_ascii_graphic).count();
        out.push_str(&self.string[..self.string.len() - collected]);
        out.push_str(lines);
    }
}
