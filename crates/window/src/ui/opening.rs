//! Opening links, files and the settings.

use std::path::Path;

use oriel_protocol::layout::Place;

use super::{Effect, Ui};
use crate::desktop::editor::Editor;
use crate::text::paths::Location;
use crate::text::targets::Destination;

impl Ui {
    /// An unusual scheme needs the person's consent, because any program can print a link, and a scheme
    /// starts whichever application has registered it.
    pub(super) fn open(&mut self, destination: Destination) {
        let is_usual = |url: &str| {
            let scheme = url.split(':').next().unwrap_or_default().to_lowercase();
            matches!(scheme.as_str(), "http" | "https" | "mailto" | "ftp")
        };
        // An opener of the person's own gets every target, unless they have named an editor too.
        let window = &self.settings.window;
        let is_for_editor = window.opener.is_empty() || !window.editor.is_empty();
        match destination {
            Destination::Url(url) if !is_usual(&url) => self.confirm_open(url),
            Destination::Source(path, location) if is_for_editor => {
                self.edit_file(&path, Some(location))
            }
            usual => self.effects.push(Effect::Open(usual)),
        }
    }

    /// Opens a file in the person's editor. Without one, the desktop chooses a program.
    pub(super) fn edit_file(&mut self, path: &Path, location: Option<Location>) {
        match Editor::find(&self.settings.window.editor) {
            Ok(Some(editor)) if editor.has_own_window() => {
                self.effects.push(Effect::Run(editor.command(path, location)));
            }
            Ok(Some(editor)) => self.spawn(Place::Tab, None, editor.command(path, location)),
            Ok(None) => {
                if location.is_some() {
                    self.show_toast("To open files at their line, set window.editor or $EDITOR");
                }
                self.effects.push(Effect::Open(Destination::Path(path.into())));
            }
            Err(why) => self.show_toast(why),
        }
    }
}
