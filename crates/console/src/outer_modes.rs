//! The outer terminal's modes, kept equal to those that a session's program has asked for.

use std::fmt::Write;

use oriel_screen::{CursorShape, Modes, MouseTracking, Snapshot};

/// What we have set in the outer terminal. The default is how we found it, and how we leave it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct OuterModes {
    pub modes: Modes,
    /// DECSCUSR's parameter.
    pub cursor_style: u8,
}

impl OuterModes {
    pub fn of(snapshot: &Snapshot) -> Self {
        let cursor_style = snapshot.cursor.shape.map_or(0, |shape| {
            let steady = match shape {
                CursorShape::Block => 2,
                CursorShape::Underline => 4,
                CursorShape::Bar => 6,
            };
            steady - u8::from(snapshot.cursor.blink == Some(true))
        });
        Self { modes: snapshot.modes, cursor_style }
    }

    /// Becomes `new`, and writes what does the same to the terminal. Only changes are written, so a
    /// terminal never sees a sequence that the program would not have sent it itself.
    pub fn change(&mut self, new: Self, out: &mut String) {
        let old = self.modes;
        let modes = new.modes;
        // Resetting any mouse mode ends tracking, so every reset goes first.
        for (wanted, letter) in [(false, 'l'), (true, 'h')] {
            for ((mode, was_set), (_, is_set)) in
                private_modes(old).into_iter().zip(private_modes(modes))
            {
                if was_set != is_set && is_set == wanted {
                    _ = write!(out, "\x1b[?{mode}{letter}");
                }
            }
        }
        if old.explicit_bidi != modes.explicit_bidi {
            out.push_str(if modes.explicit_bidi { "\x1b[8l" } else { "\x1b[8h" });
        }
        if old.application_keypad != modes.application_keypad {
            out.push_str(if modes.application_keypad { "\x1b=" } else { "\x1b>" });
        }
        if old.kitty_keyboard != modes.kitty_keyboard {
            if old.kitty_keyboard != 0 {
                out.push_str("\x1b[<u");
            }
            if modes.kitty_keyboard != 0 {
                _ = write!(out, "\x1b[>{}u", modes.kitty_keyboard);
            }
        }
        if old.modify_other_keys != modes.modify_other_keys {
            _ = write!(out, "\x1b[>4;{}m", modes.modify_other_keys);
        }
        if self.cursor_style != new.cursor_style {
            _ = write!(out, "\x1b[{} q", new.cursor_style);
        }
        *self = new;
    }
}

/// What undoes the modes that a program left in a terminal to which it wrote directly.
pub fn undo(left: &Snapshot) -> String {
    let mut out = String::new();
    OuterModes::of(left).change(OuterModes::default(), &mut out);
    if left.modes.alternate_screen {
        out.push_str("\x1b[?1049l");
    }
    out + "\x1b[m\x1b[?25h"
}

/// The number of each private mode that is passed on, and whether it is set.
///
/// Mouse reports are always asked for in the SGR encoding, which we decode.
fn private_modes(modes: Modes) -> [(u16, bool); 8] {
    [
        (1, modes.application_cursor),
        (5, modes.reverse_video),
        (1000, matches!(modes.mouse, MouseTracking::Press | MouseTracking::Click)),
        (1002, modes.mouse == MouseTracking::Drag),
        (1003, modes.mouse == MouseTracking::Motion),
        (1004, modes.focus_reports),
        (1006, modes.mouse != MouseTracking::Off),
        (2004, modes.bracketed_paste),
    ]
}

#[cfg(test)]
mod tests {
    use oriel_screen::{MouseEncoding, Size};
    use oriel_vt::{Options, Terminal};

    use super::*;

    #[test]
    fn the_outer_terminal_follows_any_modes_and_ends_as_it_began() {
        let mut random = fastrand::Rng::with_seed(1);
        let [mut inner, mut outer] = [(); 2].map(|()| Terminal::new(Size::MIN, Options::default()));
        let initial = outer.modes();
        let mut modes = OuterModes::default();
        for _ in 0..2000 {
            inner.feed(&match random.u8(..7) {
                0 => format!("\x1b[={}u", random.u8(..32)),
                1 => format!("\x1b[>4;{}m", random.u8(..3)),
                2 => format!("\x1b{}", random.choice(['=', '>']).unwrap()),
                3 => format!("\x1b[8{}", random.choice(['h', 'l']).unwrap()),
                _ => {
                    let mode = random.choice([1, 5, 1000, 1002, 1003, 1004, 2004]).unwrap();
                    format!("\x1b[?{mode}{}", random.choice(['h', 'l']).unwrap())
                }
            });
            let mut out = String::new();
            modes.change(OuterModes::of(&inner.snapshot()), &mut out);
            outer.feed(&out);
            let tracking = inner.modes().mouse != MouseTracking::Off;
            let mouse_encoding = if tracking { MouseEncoding::Sgr } else { MouseEncoding::Default };
            assert_eq!(outer.modes(), Modes { mouse_encoding, ..inner.modes() });
        }
        let mut out = String::new();
        modes.change(OuterModes::default(), &mut out);
        outer.feed(&out);
        assert_eq!(outer.modes(), initial);
    }
}
