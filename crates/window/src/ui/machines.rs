//! Other machines: connecting them, and uploading to their panes.

use oriel_protocol::layout::Place;
use oriel_protocol::viewer::{ToHost, Upload};
use oriel_protocol::{SessionId, background};

use super::{Command, Ui};
use crate::widget::menu::Item;

/// A larger image would not fit in one message to the host.
const MAX_IMAGE_BYTES: usize = 30 << 20;

impl Ui {
    /// For each SSH profile, the lines that connect and disconnect its machine. Both are always there,
    /// since typing "connect" also matches the second.
    pub(super) fn machine_items(&self) -> Vec<Item<Command>> {
        let mut items = Vec::new();
        for (name, _) in
            self.settings.profiles.iter().filter(|(_, profile)| profile.remote.is_some())
        {
            let item =
                |title, command| Item { detail: "machine".into(), ..Item::new(title, command) };
            items.push(item(format!("Connect: {name}"), Command::Connect(name.clone())));
            items.push(item(format!("Disconnect: {name}"), Command::Disconnect(name.clone())));
        }
        items
    }

    /// Runs `oriel` with these arguments in a tab, where `ssh` can ask the person what it needs to.
    pub(super) fn run_oriel_in_tab(&mut self, arguments: &[&str]) {
        match background::program() {
            Ok(program) => {
                let command = [program.into()].into_iter().chain(arguments.iter().map(Into::into));
                self.spawn(Place::Tab, None, command.collect());
            }
            Err(error) => self.show_toast(format!("Cannot find Oriel's own program: {error}")),
        }
    }

    /// The clipboard holds this PNG, and no text.
    pub fn pasted_image(&mut self, session: SessionId, png: Vec<u8>) {
        if png.len() > MAX_IMAGE_BYTES {
            self.show_toast("This image is too large to paste. Save it, and drop the file.");
        } else if self.overlay.is_none() && !self.is_copying(session) {
            self.send(ToHost::Upload { session, upload: Upload::Image(png) });
        }
        self.answer_came();
    }
}
