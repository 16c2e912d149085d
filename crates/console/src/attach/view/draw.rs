//! Drawing the session, with what `attach` has to say over it.

use oriel_screen::{MouseTracking, Snapshot};

use super::View;
use crate::attach::controls::Mode;
use crate::attach::{Error, overlay};
use crate::outer_modes::OuterModes;
use crate::paint::Label;

const COMMANDS: &str = "d detach · [ history · v copy · h pager · n p other sessions · c new shell";

impl View {
    fn label(&self, screen: &Snapshot) -> Option<Label> {
        let prefix = self.controls.prefix;
        let size = self.outer.size();
        let is_cut = screen.size.cols > size.cols || screen.size.rows > size.rows;
        let info = self.connection.sessions.get(&self.session);
        let text = match (self.controls.mode, self.scrolled, self.connection.exited(self.session)) {
            (Mode::Command, ..) => COMMANDS.into(),
            (Mode::History, up, _) => {
                format!("{} lines up · ↑↓ PgUp PgDn · v selects · q leaves", up.unwrap_or(0))
            }
            (Mode::Copy, ..) => {
                self.controls.copy_keys.label(self.copy.as_ref().and_then(|view| view.count))
            }
            _ if self.timers.notice.is_some() => self.notice.clone(),
            _ if info.is_some_and(|info| info.link_down.is_some()) => {
                "link down · takes no input · the session runs on".into()
            }
            _ if is_cut => {
                return Some(Label::Bar(format!(
                    "cut from {} · {prefix} then f fits it here",
                    screen.size
                )));
            }
            (_, Some(up), _) => format!("{up} lines up"),
            (.., Some(info)) => {
                let code = info.exit_code.map_or("an unknown code".into(), |code| code.to_string());
                format!("exited with {code} · {prefix} then d detaches")
            }
            _ => return None,
        };
        if is_cut && self.controls.is_copying() {
            return Some(Label::Bar(format!("{text} · cut from {}", screen.size)));
        }
        // The label must not hide the row that is being selected in.
        let is_on_top = self.copy.is_some() && screen.cursor.row == 0;
        Some(if is_on_top { Label::Bar(text) } else { Label::Corner(text) })
    }

    pub(super) fn draw(&mut self) -> Result<(), Error> {
        let Some(screen) = self.screen.as_ref().filter(|_| self.needs_drawing) else {
            return Ok(());
        };
        self.needs_drawing = false;
        let mut wanted = OuterModes::of(screen);
        let modes = &mut wanted.modes;
        modes.focus_reports = true;
        if self.wheel && modes.mouse == MouseTracking::Off && !modes.alternate_screen {
            modes.mouse = MouseTracking::Click;
        }
        if self.controls.is_copying() {
            // Otherwise `$` would come as Shift+4, which depends on the layout.
            modes.kitty_keyboard = 0;
            modes.modify_other_keys = 0;
        }
        let label = self.label(screen);
        let mut marked = self.copy.as_ref().map(|view| overlay::with_copy_view(screen, view));
        if let Some(marked) = &mut marked {
            overlay::pan_to_cursor(marked, self.outer.size().cols);
        }
        if !screen.images.is_empty() {
            self.outer.ask_about_images().map_err(Error::Terminal)?;
        }
        self.outer
            .show(marked.as_ref().unwrap_or(screen), wanted, label.as_ref())
            .map_err(Error::Terminal)?;
        self.timers.image_frame = self.outer.next_image_frame();
        Ok(())
    }
}
