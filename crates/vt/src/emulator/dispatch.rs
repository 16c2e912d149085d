//! Routes each token to the method that carries it out. `docs/sequences.md` lists them all.

use std::ops::ControlFlow;

use super::edit::Erase;
use super::mode::ModeKind;
use super::rect::Restyle;
use super::{Emulator, Mode, TAB_WIDTH, sgr};
use crate::Event;
use crate::image::is_sixel;
use crate::parser::{Csi, Handler};
use crate::pen::Protection;

impl Handler for Emulator {
    #[inline]
    fn print(&mut self, text: &str, ascii: bool) {
        self.print_run(text, ascii);
    }

    #[inline(always)]
    fn control(&mut self, byte: u8) {
        self.printed = None;
        match byte {
            b'\r' => self.carriage_return(),
            b'\n' | 0x0b | 0x0c => {
                self.modes.remove(Mode::LEADING_MARK);
                self.index();
                if self.modes.contains(Mode::NEWLINE) {
                    self.carriage_return();
                }
            }
            0x07 => self.outbox.event(Event::Bell(1)),
            0x08 => self.left(1),
            b'\t' => self.horizontal_tab(),
            0x0e => self.cursor.charsets.active = 1,
            0x0f => self.cursor.charsets.active = 0,
            _ => {}
        }
    }

    fn escape(&mut self, intermediate: u8, last: u8) {
        self.printed = None;
        match (intermediate, last) {
            (0, b'6' | b'9') => self.index_sideways(last == b'9'),
            (0, b'7') => self.save_cursor(),
            (0, b'8') => self.restore_cursor(),
            (0, b'=' | b'>') => self.modes.set(Mode::APPLICATION_KEYPAD, last == b'='),
            (0, b'D') => self.index(),
            (0, b'E') => {
                self.index();
                self.carriage_return();
            }
            (0, b'H') => self.tabs[self.cursor.col] = true,
            (0, b'M') => self.reverse_index(),
            (0, b'N' | b'O') => self.cursor.charsets.single = Some(last - b'N' + 2),
            (0, b'V' | b'W') => {
                self.guarded |= last == b'V';
                self.cursor.pen.protect(Protection::Iso, last == b'V');
            }
            (0, b'Z') => self.report_attributes(),
            (0, b'c') => self.reset(),
            (0, b'n' | b'o') => self.cursor.charsets.active = last - b'n' + 2,
            (b'#', b'8') => self.fill_with_e(),
            (b'('..=b'+', _) => self.cursor.charsets.designate(intermediate - b'(', last),
            _ => {}
        }
    }

    #[inline(always)]
    fn csi(&mut self, csi: &Csi, last: u8) -> ControlFlow<()> {
        match (csi.marker, csi.intermediate, last) {
            (0, 0, b'm') => sgr::apply(csi, &mut self.cursor.pen),
            (0, 0, _) => self.plain_csi(csi, last),
            (0, _, _) => self.intermediate_csi(csi, last),
            _ => self.private_csi(csi, last),
        }
        self.printed = None;
        if self.update_began { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn osc(&mut self, body: &str, terminator: &'static str) -> ControlFlow<()> {
        self.printed = None;
        self.command(body, terminator);
        self.flow_after_string()
    }

    fn dcs(&mut self, body: &str) -> ControlFlow<()> {
        self.printed = None;
        if let Some(name) = body.strip_prefix("$q") {
            self.report_setting(name);
        } else if let Some(names) = body.strip_prefix("+q") {
            for name in names.split(';') {
                self.report_capability(name);
            }
        } else if is_sixel(body) {
            self.show_sixel(body);
        }
        self.flow_after_string()
    }

    fn apc(&mut self, body: &str) -> ControlFlow<()> {
        if let Some(command) = body.strip_prefix('G') {
            self.kitty_command(command);
        }
        self.flow_after_string()
    }

    fn shows_images(&self) -> bool {
        !self.options.is_of_first_release()
    }
}

impl Emulator {
    fn flow_after_string(&self) -> ControlFlow<()> {
        if self.marked { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn plain_csi(&mut self, csi: &Csi, last: u8) {
        let count = csi.or(0, 1);
        match last {
            b'@' => self.insert_chars(count),
            b'A' => self.up(count),
            b'B' => self.down(count),
            b'C' => self.right(count),
            b'D' => self.left(count),
            b'E' => {
                self.down(count);
                self.carriage_return();
            }
            b'F' => {
                self.up(count);
                self.carriage_return();
            }
            b'G' | b'`' => self.go_to(self.address().0, count - 1),
            b'H' | b'f' => self.go_to(count - 1, csi.or(1, 1) - 1),
            b'I' => _ = self.tab(count),
            b'J' => self.erase_in_display(csi.get(0), Erase::All),
            b'K' => self.erase_in_line(csi.get(0), Erase::All),
            b'L' => self.insert_lines(count),
            b'M' => self.delete_lines(count),
            b'P' => self.delete_chars(count),
            b'S' => self.scroll_up(count),
            // With more parameters, `T` starts xterm's highlight tracking.
            b'T' | b'^' if csi.params().len() == 1 => {
                self.move_rows_down(self.region.clone(), count);
            }
            b'X' => self.erase_chars(count),
            b'Z' => self.tab_back(count),
            b'a' => self.go_by(0, count),
            b'b' => self.repeat(count),
            b'c' if csi.get(0) == 0 => self.report_attributes(),
            b'd' => self.go_to(count - 1, self.address().1),
            b'e' => self.go_by(count, 0),
            b'g' if csi.get(0) == 0 => self.tabs[self.cursor.col] = false,
            b'g' if csi.get(0) == 3 => self.tabs.fill(false),
            b'h' | b'l' => {
                for &number in csi.params() {
                    self.set_ansi_mode(number, last == b'h');
                }
            }
            b'n' => self.report_status(csi.get(0)),
            b'r' => self.set_region(count, csi.or(1, self.rows)),
            b's' if self.modes.contains(Mode::SIDE_MARGINS) => {
                self.set_margins(count, csi.or(1, self.cols));
            }
            b's' => self.save_cursor(),
            b't' => self.window_operation(csi),
            b'u' => self.restore_cursor(),
            _ => {}
        }
    }

    fn intermediate_csi(&mut self, csi: &Csi, last: u8) {
        let count = csi.or(0, 1);
        match (csi.intermediate, last) {
            (b' ', b'@' | b'A') if self.cursor_within_margins() => {
                self.shift_columns(self.margins.start, count, last == b'A');
            }
            (b' ', b'q') => self.set_cursor_style(csi.get(0)),
            (b'!' | b'"', b'p') => self.soft_reset(),
            (b'"', b'q') => self.cursor.pen.protect(Protection::Dec, csi.get(0) == 1),
            (b'$', b'p') => self.report_mode(csi.params()[0], ModeKind::Ansi),
            (b'$', b'r') => self.restyle_rectangle(csi, Restyle::Set),
            (b'$', b't') => self.restyle_rectangle(csi, Restyle::Toggle),
            (b'$', b'v') => self.copy_rectangle(csi),
            (b'$', b'x') => self.fill_rectangle(csi),
            (b'$', b'z') => self.erase_rectangle(csi),
            (b'$', b'{') => self.erase_rectangle_selectively(csi),
            (b'$', b'|') => self.resize_for_program(csi.or(0, 80), self.rows),
            (b'\'', b'}' | b'~') if self.cursor_within_margins() => {
                self.shift_columns(self.cursor.col, count, last == b'}');
            }
            (b'*', b'x') => self.exact_extent = csi.get(0) == 2,
            (b'*', b'y') if self.options.test_reports => self.report_checksum(csi),
            (b'*', b'|') => self.resize_for_program(self.cols, csi.or(0, self.rows)),
            _ => {}
        }
    }

    fn private_csi(&mut self, csi: &Csi, last: u8) {
        let first = csi.get(0);
        match (csi.marker, csi.intermediate, last) {
            (b'?', 0, b'h' | b'l') => {
                for &number in csi.params() {
                    self.set_private_mode(number, last == b'h');
                }
            }
            (b'?', 0, b'J') => self.erase_in_display(first, Erase::Selective),
            (b'?', 0, b'K') => self.erase_in_line(first, Erase::Selective),
            (b'?', 0, b'S') => self.report_graphics(csi),
            (b'?', 0, b'W') if first == 5 => {
                self.tabs = (0..self.cols).map(|col| col % TAB_WIDTH == 0).collect();
            }
            (b'?', 0, b'm') if first == 4 => {
                self.outbox.reply(format_args!("\x1b[>4;{}m", self.modify_other_keys));
            }
            (b'?', 0, b'n') => self.report_private_status(csi),
            (b'?', 0, b'r') => {
                for &number in csi.params() {
                    self.restore_mode(number);
                }
            }
            (b'?', 0, b's') => {
                for &number in csi.params() {
                    self.save_mode(number);
                }
            }
            (b'?', 0, b'u') => {
                self.outbox.reply(format_args!("\x1b[?{}u", self.modes().kitty_keyboard));
            }
            (b'?', b'$', b'p') => self.report_mode(first as u16, ModeKind::Private),
            (b'>' | b'=', 0, b'c') | (b'>', 0, b'q') if first == 0 => {
                self.report_identity(csi.marker, last);
            }
            (b'>', 0, b'm') if first == 4 || csi.params() == [0] => {
                self.modify_other_keys = csi.get(1).min(2) as u8;
            }
            (b'>', 0, b'n') if first == 4 => self.modify_other_keys = 0,
            (b'>', 0, b'u') => self.push_keyboard(first),
            (b'<', 0, b'u') => self.pop_keyboard(csi.or(0, 1)),
            (b'=', 0, b'u') => self.set_keyboard(first, csi.or(1, 1)),
            _ => {}
        }
    }
}
